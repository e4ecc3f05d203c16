package lsp_test

import (
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"

	"pushdown/eval/client"
	"pushdown/lsp"
	"pushdown/models/modeltest"
)

const (
	asked   = protocol.CompletionTriggerKindInvoked
	refresh = protocol.CompletionTriggerKindTriggerForIncompleteCompletions
)

func (b *buffer) menu(trigger protocol.CompletionTriggerKind) (list protocol.CompletionList) {
	b.e.t.Helper()
	if b.e.must(b.Menu(b.cursor, trigger).Wait(b.e.ctx, &list)); list.Items == nil {
		b.e.t.Fatal("the menu has no list of items")
	}
	return list
}

func labels(list protocol.CompletionList) (labels []string) {
	for _, item := range list.Items {
		labels = append(labels, item.Label)
	}
	return labels
}

// modelLine returns the text after accepting the model's item, or "" if there is none.
func (b *buffer) modelLine(list protocol.CompletionList) string {
	if len(list.Items) == 0 || list.Items[0].Kind != protocol.CompletionItemKindText {
		return ""
	}
	if list.Items[0].InsertTextFormat != protocol.InsertTextFormatPlainText || !list.IsIncomplete {
		b.e.t.Errorf("the model's line must be plain text, in a list that is asked for again: %+v", list)
	}
	return b.apply(list.Items[0].TextEdit.(*protocol.TextEdit))
}

func noGhostText(object string) client.Options {
	return client.Options{Capabilities: `{}`, Settings: protocol.LSPAny(object)}
}

func TestDropdownNeverWaitsForTheModel(t *testing.T) {
	model := sumModel()
	holdUp(model)
	e := start(t, model, settings(`{"dropdownWaitMs": 10000}`))
	b := e.open("a.go", "package p\n\nfunc f(réponse int) {\n\t_ = \"😀\"; r▮\n}\n")
	list := b.menu(asked)
	if got := labels(list); !slices.Equal(got, []string{"réponse", "return"}) {
		t.Fatalf("got %q; range cannot begin a statement", got)
	}
	if got := b.apply(list.Items[1].TextEdit.(*protocol.TextEdit)); !strings.Contains(got, "\"😀\"; return\n") || list.Items[1].Kind != protocol.CompletionItemKindKeyword {
		t.Errorf("got %q from %+v", got, list.Items[1])
	}
}

func TestInvokedDropdownWaitsForTheLine(t *testing.T) {
	e := start(t, modeltest.Saying("\tn := len(it", "ems) + len(\"${1:x} $0\")\n"), noGhostText(`{"dropdownWaitMs": 10000}`))
	b := e.open("a.go", strings.Replace(sumFile, "▮", "it▮", 1))
	list := b.menu(asked)
	if got, want := b.modelLine(list), strings.Replace(sumDone, "(items)", `(items) + len("${1:x} $0")`, 1); got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
	if filter, _ := list.Items[0].FilterText.Get(); !strings.HasPrefix(filter, "items") || !slices.Contains(labels(list), "items") {
		t.Errorf("the line must begin with the typed word, and the words must follow: %+v", list)
	}
}

func TestLineComesBeforeTheTypedWord(t *testing.T) {
	e := start(t, modeltest.Saying("y = 1\nself.y", " = y\n"), noGhostText(`{"dropdownWaitMs": 10000}`))
	list := e.open("a.py", "y = 1\nself.y▮\n").menu(asked)
	if got := labels(list); !slices.Equal(got, []string{"y = y"}) || list.Items[0].Preselect != protocol.NewOptional(true) {
		t.Fatalf("got %+v", list)
	}
}

func TestInvokedDropdownKeepsToItsBudget(t *testing.T) {
	model := sumModel()
	held := holdUp(model)
	e := start(t, model, noGhostText(`{"dropdownWaitMs": 1}`))
	b := e.open("a.go", sumFile)
	if list := b.menu(asked); b.modelLine(list) != "" || !list.IsIncomplete || !slices.Contains(labels(list), "items") {
		t.Fatalf("got %+v, want only words", list)
	}
	held.open()
	e.await(lsp.MethodStatus, `"latencyMs"`)
	if got := b.modelLine(b.menu(refresh)); got != sumDone {
		t.Fatalf("got %q", got)
	}
}

func TestAutomaticDropdownGetsTheLineLater(t *testing.T) {
	model := sumModel()
	held := holdUp(model)
	e := start(t, model, noGhostText(`{"dropdownWaitMs": 10000}`))
	b := e.open("a.go", sumFile)
	for _, key := range []string{"i", "t"} {
		b.insert(key)
		if list := b.menu(refresh); b.modelLine(list) != "" || !list.IsIncomplete {
			t.Fatalf("got %+v, want only words", list)
		}
		e.receive(held.entered)
	}
	b.menu(refresh)
	b.insert("e")
	held.open()
	e.await(lsp.MethodStatus, `"latencyMs"`) // Neither asking again nor typing has stopped the model.
	if got := b.modelLine(b.menu(refresh)); got != sumDone {
		t.Fatalf("got %q", got)
	}
}

func TestMenuItemOfSeveralLines(t *testing.T) {
	const done = "def f(a):\r\n    if a:\r\n        x = 1\r\n    else:\r\n        x = 2\r\n"
	for _, c := range []struct{ name, capabilities, want string }{
		{"helix", `{}`, done},
		{"Neovim", `{}`, ""},
		{"Neovim", `{"textDocument": {"completion": {"completionItem": {"insertTextModeSupport": {"valueSet": [1, 2]}}}}}`, done},
		{"indenting", `{"textDocument": {"completion": {"insertTextMode": 2}}}`, ""},
	} {
		options := noGhostText(`{"dropdownWaitMs": 10000}`)
		options.Name, options.Capabilities = c.name, c.capabilities
		e := start(t, modeltest.Saying("x = 1\n    els", "e:\n        x = 2\n"), options)
		b := e.open("a.py", "def f(a):\r\n    if a:\r\n        x = 1\r\n        els▮\r\n")
		if got := b.modelLine(b.menu(asked)); got != c.want {
			t.Errorf("%s with %s: got %q, want %q", c.name, c.capabilities, got, c.want)
		}
	}
}

func TestDropdownModes(t *testing.T) {
	e := start(t, sumModel(), settings(`{"dropdown": "onRequest"}`))
	if characters := e.Initialized.Capabilities.CompletionProvider.TriggerCharacters; len(characters) != 0 {
		t.Errorf("got the trigger characters %q", characters)
	}
	b := e.open("a.go", sumFile)
	stated := func(invoked bool) (list protocol.CompletionList) {
		e.must(e.Send(protocol.MethodTextDocumentCompletion,
			map[string]any{"textDocument": b.Identifier(), "position": b.Position(b.cursor), "invoked": invoked}).Wait(e.ctx, &list))
		return list
	}
	check := func(when string, list protocol.CompletionList, want bool) {
		t.Helper()
		if slices.Contains(labels(list), "items") != want {
			t.Errorf("%s: got %q", when, labels(list))
		}
	}
	check("after a dot", b.menu(protocol.CompletionTriggerKindTriggerCharacter), false)
	check("said to be automatic", stated(false), false)
	b.insert("i")
	check("while typing", b.menu(asked), false)
	check("asked for", b.menu(asked), true)
	b.insert("t")
	check("while it is open", b.menu(refresh), true)
	b.insert("e")
	check("said to be invoked", stated(true), true)
	e.configure(`{"dropdown": "off"}`)
	check("turned off", b.menu(asked), false)
}
