package lsp_test

import (
	"bytes"
	"context"
	"encoding/json"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"pushdown/completion"
	"pushdown/eval/client"
	"pushdown/internal/source"
	"pushdown/lsp"
	"pushdown/models"
	"pushdown/models/modeltest"
)

// patience only turns a hang into a failure. No test depends on how fast the server is.
const patience = 30 * time.Second

// A file and the model that completes it, for tests that are not about the text.
const (
	sumFile = "package p\n\nfunc f(items []int) {\n\tn := len(▮)\n}\n"
	sumDone = "package p\n\nfunc f(items []int) {\n\tn := len(items)\n}\n"
)

func sumModel() *modeltest.Model { return modeltest.Saying("\tn := len(", "items)\n") }

// An editor is a client that records all that the server sends and logs.
type editor struct {
	*client.Client
	t    testing.TB
	ctx  context.Context
	root string

	mu       sync.Mutex // guards the rest
	heard    []message
	read     map[string]int // by method, how much of heard await has passed
	news     chan struct{}  // closed at the next message
	log      bytes.Buffer
	settings any // the configuration section
}

type message struct {
	method string
	params []byte
}

// start connects an editor to a server with one model.
func start(t testing.TB, model models.Model, options client.Options) *editor {
	return startWith(t, client.FixedStore{Model: model}, options)
}

func startWith(t testing.TB, store lsp.Store, options client.Options) *editor {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	e := &editor{t: t, ctx: ctx, root: t.TempDir(), read: map[string]int{}, news: make(chan struct{})}
	answer := options.OnMessage
	options.Root, options.OnMessage = e.root, func(method string, params []byte) any {
		e.mu.Lock()
		e.heard = append(e.heard, message{method, params})
		close(e.news)
		e.news = make(chan struct{})
		settings := e.settings
		e.mu.Unlock()
		if answer != nil {
			return answer(method, params)
		}
		if method == protocol.MethodWorkspaceConfiguration {
			return []any{settings}
		}
		return nil
	}
	var err error
	e.Client, err = client.InProcess(ctx, lsp.Config{Store: store, Log: e}, options)
	e.must(err)
	t.Cleanup(func() {
		select {
		case <-e.Ended():
		default:
			e.must(e.Close())
		}
		if e.Strays() != 0 {
			t.Errorf("%d replies answered no request", e.Strays())
		}
	})
	return e
}

func (e *editor) Write(line []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.log.Write(line)
}

// transcript is all that the server has logged or sent of its own accord.
func (e *editor) transcript() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	text := e.log.String()
	for _, m := range e.heard {
		text += m.method + " " + string(m.params) + "\n"
	}
	return text
}

func (e *editor) must(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}

// await returns the parameters of the next message of a method that hold all the fragments.
func (e *editor) await(method string, fragments ...string) []byte {
	e.t.Helper()
	for {
		e.mu.Lock()
		heard, from, news := e.heard, e.read[method], e.news
		e.mu.Unlock()
		for i := from; i < len(heard); i++ {
			found := heard[i].method == method
			for _, fragment := range fragments {
				found = found && bytes.Contains(heard[i].params, []byte(fragment))
			}
			if found {
				e.mu.Lock()
				defer e.mu.Unlock()
				e.read[method] = i + 1
				return heard[i].params
			}
		}
		select {
		case <-news:
		case <-e.ctx.Done():
			e.t.Fatalf("no %s with %q in:\n%s", method, fragments, e.transcript())
		}
	}
}

// settle returns once the server has handled all that was sent.
func (e *editor) settle() { _ = e.Send("test/unknown", nil).Wait(e.ctx, nil) }

func (e *editor) count(method string) int {
	e.settle()
	return strings.Count("\n"+e.transcript(), "\n"+method+" ")
}

func (e *editor) notify(method, params string) {
	e.t.Helper()
	e.must(e.Notify(method, protocol.LSPAny(params)))
}

func (e *editor) configure(section string) {
	e.notify(protocol.MethodWorkspaceDidChangeConfiguration, `{"settings": {"pushdown": `+section+`}}`)
}

// A buffer is a document with a cursor.
type buffer struct {
	*client.Document
	e      *editor
	cursor source.Position
}

func unmark(marked string) (string, source.Position) {
	text := strings.Replace(marked, "▮", "", 1)
	return text, source.New(text).PositionAt(max(strings.Index(marked, "▮"), 0))
}

func (e *editor) open(name, marked string) *buffer {
	e.t.Helper()
	languageID := map[string]string{".go": "go", ".py": "python"}[filepath.Ext(name)]
	return e.openAs(uri.File(filepath.Join(e.root, name)), languageID, marked)
}

func (e *editor) openAs(address uri.URI, languageID, marked string) *buffer {
	e.t.Helper()
	text, cursor := unmark(marked)
	d, err := e.Open(address, languageID, text)
	e.must(err)
	return &buffer{d, e, cursor}
}

// insert types text, which has no line break, at the cursor.
func (b *buffer) insert(text string) {
	b.e.t.Helper()
	b.e.must(b.Edit(completion.Edit{Range: source.Range{Start: b.cursor, End: b.cursor}, Text: text}))
	b.cursor.Byte += len(text)
}

// accepted returns the text after each of a query's suggestions.
func (e *editor) accepted(q *client.Query) (texts []string) {
	e.t.Helper()
	edits, err := q.Suggestions(e.ctx)
	e.must(err)
	for _, edit := range edits {
		texts = append(texts, q.Text.Replace(edit.Range, edit.Text).String())
	}
	return texts
}

// expect asks for ghost text as typing does, and checks the text after accepting it.
func (b *buffer) expect(want string) {
	b.e.t.Helper()
	if got := b.e.accepted(b.Suggest(b.cursor, false)); len(got) != 1 || got[0] != want {
		b.e.t.Fatalf("got %.500q, want %.500q\n%s", got, want, b.e.transcript())
	}
}

// expectSilence asks for ghost text as typing does, and checks the reason for getting none.
func (b *buffer) expectSilence(reason string) {
	b.e.t.Helper()
	b.e.expectNone(b.Suggest(b.cursor, false))
	b.e.await(lsp.MethodStatus, `"silence"`, reason)
}

func (e *editor) expectNone(q *client.Query) {
	e.t.Helper()
	if got := e.accepted(q); len(got) != 0 {
		e.t.Fatalf("got %.500q, want nothing", got)
	}
}

// apply returns the buffer's text after an edit.
func (b *buffer) apply(edit *protocol.TextEdit) string {
	b.e.t.Helper()
	r, err := client.ByteRange(b.Text, edit.Range)
	b.e.must(err)
	return b.Text.Replace(r, edit.NewText).String()
}

// A gate holds up a model's passes until it is opened.
type gate struct {
	entered chan struct{} // receives when a pass waits
	opened  chan struct{}
	passes  atomic.Int64
}

func holdUp(model *modeltest.Model) *gate {
	g := &gate{entered: make(chan struct{}), opened: make(chan struct{})}
	model.BeforePass = func(ctx context.Context) error {
		g.passes.Add(1)
		for {
			select {
			case g.entered <- struct{}{}:
			case <-g.opened:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	return g
}

func (g *gate) open() { close(g.opened) }

func (e *editor) receive(events <-chan struct{}) {
	e.t.Helper()
	select {
	case <-events:
	case <-e.ctx.Done():
		e.t.Fatalf("the awaited event never came:\n%s", e.transcript())
	}
}

func quote(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func settings(object string) client.Options {
	return client.Options{Settings: protocol.LSPAny(object)}
}
