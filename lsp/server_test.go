package lsp_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"pushdown/eval/client"
	"pushdown/internal/source"
	"pushdown/lsp"
	"pushdown/models"
)

func frame(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }

func request(id int, method, params string) string {
	return frame(fmt.Sprintf(`{"jsonrpc": "2.0", "id": %d, "method": %q, "params": %s}`, id, method, params))
}

var (
	hello = request(1, "initialize", `{"capabilities": {}}`)
	exit  = frame(`{"jsonrpc": "2.0", "method": "exit"}`)
)

// serve runs a server on raw input, and returns what it wrote and logged.
func serve(t *testing.T, input ...io.Reader) (string, error) {
	out := &editor{}
	err := lsp.Serve(t.Context(), io.MultiReader(input...), out, lsp.Config{Store: client.FixedStore{Model: sumModel()}, Log: out})
	return out.transcript(), err
}

func expectInOrder(t *testing.T, output string, fragments ...string) {
	t.Helper()
	rest := output
	for _, fragment := range fragments {
		var found bool
		if _, rest, found = strings.Cut(rest, fragment); !found {
			t.Fatalf("no %s in its place in:\n%s", fragment, output)
		}
	}
}

func TestLifecycle(t *testing.T) {
	output, err := serve(t, strings.NewReader(request(0, "shutdown", "null")+hello+request(2, "initialize", `{}`)+
		request(3, "textDocument/hover", `{}`)+request(4, "shutdown", "null")+request(5, "textDocument/completion", `{}`)+exit))
	if err != nil {
		t.Error(err)
	}
	expectInOrder(t, output, `"id":0`, "-32002", `"id":1`, `"positionEncoding":"utf-16"`, `"inlineCompletionProvider":true`,
		`"id":2`, "-32600", `"id":3`, "-32601", `"id":4,"result":null`, `"id":5`, "-32600")

	if _, err := serve(t, strings.NewReader(hello+exit)); !errors.Is(err, lsp.ErrNoShutdown) {
		t.Errorf("exit without shutdown gave %v", err)
	}
}

func TestMalformedMessages(t *testing.T) {
	const oversized = 64<<20 + 1
	output, err := serve(t, strings.NewReader(hello+frame(`{"hunter2": `)+frame(`{"jsonrpc": "2.0"}`)+frame(``)+frame(`[]`)+
		request(2, "textDocument/inlineCompletion", `{"position": "hunter2"}`)+request(3, "textDocument/completion", `5`)+
		frame(`{"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": ["hunter2"]}}`)+
		request(4, "workspace/executeCommand", `{"command": "pushdown.server.perform"}`)+
		fmt.Sprintf("Content-Length: %d\r\n\r\n", oversized)), bytes.NewReader(make([]byte, oversized)),
		strings.NewReader("content-type: x\n"+request(5, "shutdown", "null")+"Content-Length: 100\r\n\r\n{"))
	if err != nil || strings.Contains(output, "hunter2") {
		t.Errorf("got %v and:\n%s", err, output)
	}
	expectInOrder(t, output, `"id":null`, "-32700", `"id":null`, "-32600", `"id":null`, `"id":null`, `"id":2`, "-32602", `"id":3`, "-32602",
		"ignored a notification", `"id":4`, "-32602", "over the limit of 64 MiB", `"id":5,"result":null`)

	for _, input := range []string{"hello\n\n", "Content-Length: -4\r\n\r\n", "Content-Length: many\r\n\r\n", strings.Repeat("x", 1<<20)} {
		if _, err := serve(t, strings.NewReader(input)); !errors.Is(err, jsonrpc2.ErrInvalidHeader) {
			t.Errorf("%.30q gave %v", input, err)
		}
	}
}

func FuzzServe(f *testing.F) {
	const document = `"textDocument": {"uri": "file:///a.go", "languageId": "go", "version": 1, "text": "package p\n// 😀\n"}`
	notification := func(method, params string) string {
		return frame(`{"jsonrpc": "2.0", "method": "` + method + `", "params": {` + params + `}}`)
	}
	f.Add(exit, "textDocument/didChange", document+`, "contentChanges": [{"range": {"start": {"line": 1, "character": 4}, "end": {"line": 9, "character": 0}}, "text": "\r"}]`)
	f.Add("Content-Length: 2\n\n{}", "workspace/didChangeConfiguration", `"settings": {"pushdown": {"exclude": ["", "!", "**/["], "versions": {"go": "1"}}}`)
	f.Add("", "notebookDocument/didChange", `"change": {"cells": {"structure": {}}}`)
	f.Fuzz(func(t *testing.T, raw, method, params string) {
		output, _ := serve(t, strings.NewReader(hello+notification("textDocument/didOpen", document)+notification(method, params)+raw))
		if strings.Contains(output, "msg=panic") {
			t.Fatal(output)
		}
	})
}

type brokenStore struct{ client.FixedStore }

func (brokenStore) Pull(context.Context, models.Options, func(models.Progress)) error {
	panic("hunter2")
}

func TestPanicInTheServer(t *testing.T) {
	e := startWith(t, brokenStore{client.FixedStore{Model: sumModel()}}, client.Options{})
	if err := e.download().Wait(e.ctx, nil); err == nil || !strings.Contains(err.Error(), "internal error") {
		t.Errorf("got %v", err)
	}
	e.open("a.go", sumFile).expect(sumDone)
	if log := e.transcript(); !strings.Contains(log, "brokenStore.Pull") || strings.Contains(log, "hunter2") {
		t.Errorf("the log must have the stack and not the value:\n%s", log)
	}
}

func TestEditsOutOfRange(t *testing.T) {
	e := start(t, sumModel(), client.Options{})
	for _, c := range []struct {
		from, to protocol.Position
		want     string
	}{
		{protocol.Position{Character: 99}, protocol.Position{Character: 99}, "a😀bX\r\nc"},
		{protocol.Position{Line: 1}, protocol.Position{Line: 1<<32 - 1}, "a😀b\r\nX"},
		{protocol.Position{Line: 7}, protocol.Position{Line: 8}, "a😀b\r\ncX"},
		{protocol.Position{Line: 1}, protocol.Position{Character: 1}, "aXc"},
		{protocol.Position{Character: 2}, protocol.Position{Character: 3}, "aXb\r\nc"},
	} {
		b := e.open("a.go", "a😀b\r\nc")
		e.must(b.Change(&protocol.TextDocumentContentChangePartial{Range: protocol.Range{Start: c.from, End: c.to}, Text: "X"}))
		b.Text = source.New(c.want)
		if err := b.Verify(e.ctx); err != nil {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestUnreadableEdit(t *testing.T) {
	e := start(t, sumModel(), client.Options{})
	b := e.open("a.go", sumFile)
	for _, change := range []string{`{"range": {"start": {"line": -1, "character": 0}, "end": {"line": 0, "character": 0}}, "text": "x"}`, `{"text": 5}`} {
		e.notify(protocol.MethodTextDocumentDidChange, `{"textDocument": {"uri": `+quote(b.URI)+`, "version": 2}, "contentChanges": [`+change+`]}`)
		b.insert("")
		b.expectSilence("missed an edit")
		e.must(b.SetText(b.Text.String()))
		b.expect(sumDone)
	}
}

func TestShutdownAnswersEveryRequest(t *testing.T) {
	model := sumModel()
	held := holdUp(model)
	e := start(t, model, client.Options{})
	b := e.open("a.go", sumFile)
	q := b.Suggest(b.cursor, false)
	e.receive(held.entered)
	e.must(e.Send(protocol.MethodShutdown, nil).Wait(e.ctx, nil))
	e.expectNone(q)
	e.must(e.Hangup())
}

func TestInputClosesMidGeneration(t *testing.T) {
	model, entered, stuck := sumModel(), make(chan struct{}, 1), make(chan struct{})
	defer close(stuck)
	model.BeforePass = func(context.Context) error { // Like a load, it cannot be interrupted.
		entered <- struct{}{}
		<-stuck
		return context.Canceled
	}
	e := start(t, model, settings(`{"manualOnly": true}`))
	b := e.open("a.go", sumFile)
	b.Suggest(b.cursor, true)
	e.receive(entered)
	if e.must(e.Hangup()); e.ctx.Err() != nil {
		t.Fatal("the server outlived its editor")
	}
}

// TestMain lets the test binary stand in for an editor's process, which lives until its input closes.
func TestMain(m *testing.M) {
	if os.Getenv("PUSHDOWN_TEST_PARENT") != "" {
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	m.Run()
}

func TestParentDies(t *testing.T) {
	parent := exec.Command(os.Args[0])
	parent.Env = append(os.Environ(), "PUSHDOWN_TEST_PARENT=1")
	lifeline, err := parent.StdinPipe()
	if err = errors.Join(err, parent.Start()); err != nil {
		t.Fatal(err)
	}
	e := start(t, sumModel(), client.Options{ProcessID: parent.Process.Pid})
	e.open("a.go", sumFile).expect(sumDone)
	e.must(errors.Join(lifeline.Close(), parent.Wait()))

	// To this server the process was never alive, as in a container.
	remote := start(t, sumModel(), client.Options{ProcessID: parent.Process.Pid})
	e.receive(e.Ended())
	e.must(e.Hangup())
	remote.open("a.go", sumFile).expect(sumDone)
}
