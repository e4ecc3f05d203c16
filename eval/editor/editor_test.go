package editor

import (
	"strings"
	"testing"

	"pushdown/internal/source"
	"pushdown/pda/languages"
)

// at reads a file with a cursor mark in it.
func at(t *testing.T, language, marked string) (*File, source.Position) {
	l, err := languages.Named(language)
	if err != nil {
		t.Fatal(err)
	}
	before, after, _ := strings.Cut(marked, "▮")
	f, err := Read(l, before+after)
	if err != nil {
		t.Fatal(err)
	}
	return f, source.New(before).End()
}

func TestTypingShowsTheBufferAsAnEditorHasIt(t *testing.T) {
	for _, c := range [][3]string{
		{"python", "f(g('a▮)'), 2)\nx = 1\n", "f(g('a▮'))\nx = 1\n"},
		{"python", "if a▮:\n    b()\nelse:\n    c()\nd()\n", "if a▮\nd()\n"},
		{"python", "if a:\n    b()\nel▮se:\n    c()\nd()\n", "if a:\n    b()\n    el▮\nd()\n"},
		{"python", "x = [\n    a▮(1),\n    b,\n]\n", "x = [\n    a▮\n    b,\n]\n"},
		{"go", "package p\nfunc f() {\n\tif g(▮1) {\n\t\th()\n\t}\n}\n", "package p\nfunc f() {\n\tif g(▮)\n}\n"},
		{"go", "package p\nfunc f() {\n\tif a {\n\t} e▮lse {\n\t\th()\n\t}\n}\n", "package p\nfunc f() {\n\tif a {\n\t} e▮\n}\n"},
	} {
		f, p := at(t, c[0], c[1])
		text, cursor := f.Typing(p)
		if got := text.Replace(source.Range{Start: cursor, End: cursor}, "▮").String(); got != c[2] {
			t.Errorf("got %q, want %q", got, c[2])
		}
	}
}

func TestAutoClosed(t *testing.T) {
	for marked, want := range map[string]string{
		"f(a[1], {'(▮': 2})\n": "'})",
		"f('', \"a\"▮)\n":      ")",
		"f(1)▮\n":              "",
	} {
		if f, p := at(t, "python", marked); f.AutoClosed(p) != want {
			t.Errorf("%q: got %q, want %q", marked, f.AutoClosed(p), want)
		}
	}
}
