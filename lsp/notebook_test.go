package lsp_test

import (
	"fmt"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"pushdown/eval/client"
	"pushdown/models/modeltest"
)

const (
	firstCell = "%matplotlib inline\nsales = [1, 2]"
	lastCell  = "!ls\r\nawait ready()\r\nprint(sum(sa▮))"
	cellDone  = "!ls\r\nawait ready()\r\nprint(sum(sales))"
)

func salesModel() *modeltest.Model { return modeltest.Saying("print(sum(sa", "les))\n") }

func cell(name string) uri.URI { return uri.MustParse("vscode-notebook-cell:/notes/n.ipynb#" + name) }

func expectPrompt(t *testing.T, model *modeltest.Model, has string, lacks ...string) {
	t.Helper()
	prompts := model.Prompts()
	last := prompts[len(prompts)-1]
	for _, text := range lacks {
		if !strings.Contains(last, has) || strings.Contains(last, text) {
			t.Errorf("the prompt %q must have %q and lack %q", last, has, text)
		}
	}
}

func TestBareCells(t *testing.T) {
	model := salesModel()
	e := start(t, model, client.Options{})
	e.openAs(uri.MustParse("vscode-notebook-cell:/notes/other.ipynb#a"), "python", "foreign = 1")
	e.openAs(cell("title"), "markdown", "# Heading")
	first := e.openAs(cell("z"), "python", firstCell)
	b := e.openAs(cell("a"), "python", lastCell)
	e.openAs(cell("m"), "python", "later = 1")
	b.expect(cellDone)
	expectPrompt(t, model, "sales = [1, 2]", "matplotlib", "!ls", "Heading", "foreign", "later")
	first.expectSilence("notebook command")

	e.must(first.Close())
	b.expect(cellDone)
	expectPrompt(t, model, "await ready()", "[1, 2]")
}

func TestNotebookSync(t *testing.T) {
	model := salesModel()
	model.Scripts = append(model.Scripts, modeltest.Script{After: "# Show the total\n", Text: "total = 3\n"})
	e := start(t, model, client.Options{Capabilities: resolving})
	item := func(name, text string) string {
		return fmt.Sprintf(`{"uri": %s, "languageId": "python", "version": 1, "text": %s}`, quote(cell(name)), quote(text))
	}
	slot := func(name string) string { return `{"kind": 2, "document": ` + quote(cell(name)) + `}` }
	change := func(cells string) {
		e.notify(protocol.MethodNotebookDocumentDidChange, `{"notebookDocument": {"uri": "file:///notes/n.ipynb", "version": 2}, "change": {"cells": `+cells+`}}`)
	}
	text, cursor := unmark(lastCell)
	e.notify(protocol.MethodNotebookDocumentDidOpen, `{"notebookDocument": {"uri": "file:///notes/n.ipynb", "notebookType": "jupyter-notebook",
		"version": 1, "cells": [`+slot("z")+`,`+slot("a")+`]}, "cellTextDocuments": [`+item("a", text)+`,`+item("z", firstCell)+`]}`)
	b := &buffer{e.Adopt(cell("a"), text), e, cursor}
	b.expect(cellDone)
	expectPrompt(t, model, "sales = [1, 2]", "matplotlib")

	change(`{"structure": {"array": {"start": 0, "deleteCount": 1, "cells": [` + slot("new") + `]},
		"didOpen": [` + item("new", "salt = 0") + `], "didClose": [{"uri": ` + quote(cell("z")) + `}]},
		"textContent": [{"document": {"uri": ` + quote(cell("new")) + `, "version": 2},
		"changes": [{"range": {"start": {"line": 0, "character": 7}, "end": {"line": 0, "character": 8}}, "text": "42"}]}]}`)
	b.expect(cellDone)
	expectPrompt(t, model, "salt = 42", "[1, 2]")

	change(`{"structure": {"array": {"start": 99, "deleteCount": 99, "cells": [` + slot("end") + `]}, "didOpen": [` + item("end", "# Show the total") + `]}}`)
	end := &buffer{Document: e.Adopt(cell("end"), "# Show the total"), e: e}
	if got := end.resolved(end.resolve(fromComment)); got != "# Show the total\ntotal = 3" {
		t.Errorf("got %q", got)
	}

	e.notify(protocol.MethodNotebookDocumentDidClose, `{"notebookDocument": {"uri": "file:///notes/n.ipynb"}, "cellTextDocuments": []}`)
	b.expectSilence("not open")
}
