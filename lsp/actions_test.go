package lsp_test

import (
	"errors"
	"strings"
	"testing"

	"go.lsp.dev/protocol"

	"pushdown/eval/client"
	"pushdown/models/modeltest"
)

const (
	resolving = `{"window": {"workDoneProgress": true}, "workspace": {"workspaceEdit": {"documentChanges": true}},
		"textDocument": {"codeAction": {"resolveSupport": {"properties": ["edit"]}}}}`
	commentFile = "package p\r\n\r\nfunc f(items []int) {\r\n\t// Print 😀 the items▮\r\n}\r\n"
	commentDone = "package p\r\n\r\nfunc f(items []int) {\r\n\t// Print 😀 the items\r\n\tprint(items)\r\n}\r\n"
)

func commentModel() *modeltest.Model { return modeltest.Saying("the items\n", "\tprint(items)\n}\n") }

// actions lists the code actions at the cursor, with a bare command as an action that has only that.
func (b *buffer) actions() (actions []protocol.CodeAction) {
	b.e.t.Helper()
	var listed []protocol.CommandOrCodeAction
	if b.e.must(b.Actions(b.cursor.Line).Wait(b.e.ctx, &listed)); listed == nil {
		b.e.t.Fatal("the list of actions is null")
	}
	for _, action := range listed {
		switch action := action.(type) {
		case *protocol.Command:
			actions = append(actions, protocol.CodeAction{Title: action.Title, Command: *action})
		case *protocol.CodeAction:
			actions = append(actions, *action)
		}
	}
	return actions
}

func (b *buffer) action(title string) *protocol.CodeAction {
	b.e.t.Helper()
	for _, action := range b.actions() {
		if action.Title == title {
			return &action
		}
	}
	b.e.t.Fatalf("%q is not offered", title)
	return nil
}

func (b *buffer) resolve(title string) *client.Reply {
	b.e.t.Helper()
	return b.e.Send(protocol.MethodCodeActionResolve, b.action(title))
}

// resolved returns the text after a resolved action, whose one edit must name the buffer's version.
func (b *buffer) resolved(reply *client.Reply) string {
	b.e.t.Helper()
	var action protocol.CodeAction
	if b.e.must(reply.Wait(b.e.ctx, &action)); action.Edit == nil {
		b.e.t.Fatalf("the action has no edit:\n%s", b.e.transcript())
	}
	change := action.Edit.DocumentChanges[0].(*protocol.TextDocumentEdit)
	if len(action.Edit.DocumentChanges) != 1 || len(change.Edits) != 1 || change.TextDocument.URI != b.URI || *change.TextDocument.Version != b.Version {
		b.e.t.Fatalf("got %+v, want one edit of version %d", change, b.Version)
	}
	return b.apply(change.Edits[0].(*protocol.TextEdit))
}

const fromComment = "Generate code from comment"

func TestActionByResolve(t *testing.T) {
	e := start(t, commentModel(), client.Options{Capabilities: resolving})
	b := e.open("a.go", commentFile)
	e.must(b.SetText(b.Text.String()))
	if got := b.resolved(b.resolve(fromComment)); got != commentDone {
		t.Errorf("got %q", got)
	}
	e.await(protocol.MethodProgress, `"begin"`, fromComment, `"cancellable":true`)
}

func TestImplementFunction(t *testing.T) {
	const stub = "def area(width):\n    \"\"\"Return the width.\"\"\"\n"
	e := start(t, modeltest.Saying("the width.\"\"\"\n", "    return width\n"), client.Options{Capabilities: resolving})
	b := e.open("a.py", stub+"    pass▮\n")
	if got := b.resolved(b.resolve("Implement function")); got != stub+"    return width\n" {
		t.Errorf("got %q", got)
	}
}

func TestActionByCommand(t *testing.T) {
	for capabilities, literal := range map[string]bool{
		`{}`: false, `{"textDocument": {"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}}}`: true,
	} {
		e := start(t, commentModel(), client.Options{Capabilities: capabilities, OnMessage: func(string, []byte) any {
			return protocol.ApplyWorkspaceEditResult{Applied: true}
		}})
		b := e.open("a.go", commentFile)
		action := b.action(fromComment)
		if (action.Kind != nil) != literal {
			t.Errorf("with %s: got %+v", capabilities, action)
		}
		e.must(e.Send(protocol.MethodWorkspaceExecuteCommand, map[string]any{
			"command": action.Command.Command, "arguments": action.Command.Arguments, "workDoneToken": 7,
		}).Wait(e.ctx, nil))
		if !strings.Contains(e.transcript(), `{"token":7,"value":{"kind":"end"}}`) {
			t.Errorf("the progress did not end before the reply:\n%s", e.transcript())
		}
		var applied protocol.ApplyWorkspaceEditParams
		e.must(protocol.Unmarshal(e.await(protocol.MethodWorkspaceApplyEdit), &applied))
		if got := b.apply(&applied.Edit.Changes[b.URI][0]); got != commentDone {
			t.Errorf("got %q", got)
		}
	}
}

func TestListingCostsNoModelWork(t *testing.T) {
	store := newStore(commentModel())
	e := startWith(t, store, settings(`{"manualOnly": true}`))
	b := e.open("a.go", commentFile)
	b.action(fromComment)
	all := len(b.actions())
	for only, want := range map[protocol.CodeActionKind]int{"refactor": all, "refactor.rewrite": all, "refactor.re": 0, "source.fixAll": 0} {
		var listed []protocol.CommandOrCodeAction
		at := b.Position(b.cursor)
		e.must(e.Send(protocol.MethodTextDocumentCodeAction, &protocol.CodeActionParams{
			TextDocument: b.Identifier(), Range: protocol.Range{Start: at, End: at}, Context: protocol.CodeActionContext{Only: []protocol.CodeActionKind{only}},
		}).Wait(e.ctx, &listed))
		if len(listed) != want {
			t.Errorf("only %s: got %d actions, want %d", only, len(listed), want)
		}
	}
	if e.must(e.Close()); store.opens.Load() != 0 {
		t.Error("the model was loaded")
	}
}

func TestActionNeverEditsAChangedBuffer(t *testing.T) {
	model := commentModel()
	held := holdUp(model)
	e := start(t, model, client.Options{Capabilities: resolving, Settings: map[string]bool{"manualOnly": true}})
	b := e.open("a.go", commentFile)
	check := func(when string, reply *client.Reply) {
		t.Helper()
		if err := reply.Wait(e.ctx, nil); !errors.Is(err, protocol.ErrContentModified) {
			t.Errorf("%s: got %v", when, err)
		}
	}

	listed := b.action(fromComment)
	e.must(b.Close())
	b = e.open("a.go", "\r\n"+commentFile) // with the same version
	check("reopened", e.Send(protocol.MethodCodeActionResolve, listed))

	listed = b.action(fromComment)
	b.insert("!")
	check("edited before", e.Send(protocol.MethodCodeActionResolve, listed))

	running := b.resolve(fromComment)
	e.receive(held.entered)
	b.insert("!")
	check("edited meanwhile", running)
}

func TestCancelAction(t *testing.T) {
	model := commentModel()
	held := holdUp(model)
	e := start(t, model, client.Options{Capabilities: resolving})
	b := e.open("a.go", commentFile)
	for _, byProgress := range []bool{true, false} {
		running := b.resolve(fromComment)
		var begun protocol.WorkDoneProgressCancelParams
		e.must(protocol.Unmarshal(e.await(protocol.MethodProgress, fromComment), &begun))
		if byProgress {
			e.must(e.Notify(protocol.MethodWindowWorkDoneProgressCancel, &begun))
		} else {
			e.must(running.Cancel())
		}
		if err := running.Wait(e.ctx, nil); !errors.Is(err, protocol.ErrRequestCancelled) {
			t.Fatalf("got %v", err)
		}
		e.await(protocol.MethodProgress, quote(begun.Token), `"end"`)
	}
	held.open()
	if got := b.resolved(b.resolve(fromComment)); got != commentDone {
		t.Errorf("got %q", got)
	}
}

func TestActionThatFindsNothing(t *testing.T) {
	e := start(t, &modeltest.Model{}, client.Options{Capabilities: resolving})
	var action protocol.CodeAction
	if e.must(e.open("a.go", commentFile).resolve(fromComment).Wait(e.ctx, &action)); action.Edit != nil {
		t.Errorf("got the edit %+v", action.Edit)
	}
	e.await(protocol.MethodWindowShowMessage, "no code was generated")
}
