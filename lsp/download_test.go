package lsp_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"go.lsp.dev/protocol"

	"pushdown/eval/client"
	"pushdown/lsp"
	"pushdown/models"
)

// A store has one model, which can be missing, and counts what is done with it.
type store struct {
	models.Model
	missing              atomic.Bool
	opens, closes, pulls atomic.Int64
	options              atomic.Pointer[models.Options] // of the last Open
	closed               chan struct{}                  // receives after a Close
	download             func(context.Context) error
}

func newStore(model models.Model) *store {
	return &store{Model: model, closed: make(chan struct{}, 16)}
}

func missingStore() *store {
	s := newStore(sumModel())
	s.missing.Store(true)
	return s
}

func (s *store) Installed(models.Options) (string, error) {
	if name := models.Catalogue[0].Name; s.missing.Load() {
		return name, fmt.Errorf("%s is %w: run `pushdown pull`", name, models.ErrNotInstalled)
	}
	return "scripted", nil
}

func (s *store) Open(_ context.Context, options models.Options) (models.Model, error) {
	if _, err := s.Installed(options); err != nil {
		return nil, err
	}
	s.opens.Add(1)
	s.options.Store(&options)
	return s, nil
}

func (s *store) Close() error {
	s.closes.Add(1)
	s.closed <- struct{}{}
	return nil
}

func (s *store) Pull(ctx context.Context, _ models.Options, progress func(models.Progress)) error {
	s.pulls.Add(1)
	progress(models.Progress{Step: "Downloading weights", Done: 1, Total: 4})
	if s.download != nil {
		if err := s.download(ctx); err != nil {
			return err
		}
	}
	s.missing.Store(false)
	return nil
}

const asking = `{"window": {"showMessage": {}, "workDoneProgress": true}, "textDocument": {"inlineCompletion": {}}}`

func answering(title string) client.Options {
	return client.Options{Capabilities: asking, OnMessage: func(string, []byte) any { return protocol.MessageActionItem{Title: title} }}
}

func (e *editor) download() *client.Reply {
	return e.Send(protocol.MethodWorkspaceExecuteCommand, &protocol.ExecuteCommandParams{Command: lsp.CommandDownload})
}

// This runs on the real, empty cache, with every download address a mock that counts.
func TestNoModelYet(t *testing.T) {
	var requests atomic.Int64
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.WriteHeader(http.StatusNotFound)
	}))
	defer mock.Close()
	for name, value := range map[string]string{
		"PUSHDOWN_HOME": t.TempDir(), "PUSHDOWN_MODEL": "", "HF_HUB_OFFLINE": "", "HF_ENDPOINT": mock.URL, "npm_config_registry": mock.URL,
	} {
		t.Setenv(name, value)
	}
	e := startWith(t, nil, answering("Not now"))
	e.await(lsp.MethodStatus, `"state":"missing"`, `"downloadBytes"`, "pushdown pull")
	e.open("notes.txt", "text")
	if e.count(protocol.MethodWindowShowMessageRequest) != 0 {
		t.Error("the download was offered before a supported file was open")
	}
	for _, name := range []string{"a.go", "b.go"} {
		b := e.open(name, sumFile)
		b.expectSilence("not installed")
		if got := labels(b.menu(asked)); !slices.Contains(got, "items") {
			t.Errorf("the dropdown has %q", got)
		}
	}
	e.await(protocol.MethodWindowShowMessageRequest, models.Catalogue[0].Name, "MB")
	if e.count(protocol.MethodWindowShowMessageRequest) != 1 || e.count(protocol.MethodWindowShowMessage) != 0 || requests.Load() != 0 {
		t.Fatalf("want one message and no request, got %d requests and:\n%s", requests.Load(), e.transcript())
	}
	if err := e.download().Wait(e.ctx, nil); err == nil || !strings.Contains(err.Error(), "Other models") || requests.Load() == 0 {
		t.Errorf("the download that was asked for made %d requests, and gave %v", requests.Load(), err)
	}
}

func TestAcceptedOffer(t *testing.T) {
	store, finish := missingStore(), make(chan struct{})
	store.download = func(context.Context) error { <-finish; return nil }
	e := startWith(t, store, answering("Download"))
	b := e.open("a.go", sumFile)
	e.await(lsp.MethodStatus, `"state":"downloading"`)
	e.await(protocol.MethodProgress, "Downloading weights", `"percentage":25`)
	b.expectSilence("not installed")
	if err := e.download().Wait(e.ctx, nil); err == nil || !strings.Contains(err.Error(), "already running") {
		t.Errorf("a second download gave %v", err)
	}
	close(finish)
	e.await(lsp.MethodStatus, `"state":"ready"`)
	b.expect(sumDone)
}

func TestPluginTakesOverTheOffer(t *testing.T) {
	store := missingStore()
	store.download = func(ctx context.Context) error {
		if store.pulls.Load() == 1 {
			<-ctx.Done()
		}
		return ctx.Err()
	}
	e := startWith(t, store, client.Options{Capabilities: `{"window": {"showMessage": {}}, "experimental": {"pushdown": {"offersDownload": true}}}`})
	b := e.open("a.go", sumFile)
	b.expectSilence("not installed")
	cancelled := e.download()
	e.must(cancelled.Cancel())
	if err := cancelled.Wait(e.ctx, nil); !errors.Is(err, protocol.ErrRequestCancelled) {
		t.Errorf("got %v", err)
	}
	e.must(e.download().Wait(e.ctx, nil))
	b.expect(sumDone)
	if e.count(protocol.MethodWindowShowMessageRequest)+e.count(protocol.MethodWindowShowMessage) != 0 {
		t.Errorf("the server made its own offer:\n%s", e.transcript())
	}
}

func TestPullFromATerminal(t *testing.T) {
	store := missingStore()
	e := startWith(t, store, client.Options{})
	b := e.open("a.go", sumFile)
	e.await(protocol.MethodWindowShowMessage, "pushdown pull")
	b.expectSilence("not installed")
	store.missing.Store(false)
	if b.expect(sumDone); store.pulls.Load() != 0 {
		t.Error("the server downloaded unasked")
	}
}

func TestManyWindows(t *testing.T) {
	store := newStore(sumModel())
	var windows []*editor
	for range 5 {
		e := startWith(t, store, settings(`{"idleReleaseSeconds": 1}`))
		e.open("notes.txt", "text▮").expectSilence("no grammar")
		windows = append(windows, e)
	}
	if store.opens.Load() != 0 {
		t.Fatal("a model was loaded before a supported file was opened")
	}
	for _, e := range windows {
		e.open("a.go", sumFile)
		e.await(lsp.MethodStatus, `"state":"ready"`)
	}
	for _, e := range windows {
		e.await(lsp.MethodStatus, `"state":"idle"`)
	}
	if opens, closes := store.opens.Load(), store.closes.Load(); opens != 5 || closes != 5 {
		t.Fatalf("%d models were loaded and %d released", opens, closes)
	}
	windows[0].open("b.go", sumFile).expect(sumDone)
}
