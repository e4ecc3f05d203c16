package infill

import (
	"path/filepath"
	"strings"
	"testing"

	"pushdown/eval/corpus"
	"pushdown/eval/judge"
	"pushdown/pda"
	"pushdown/pda/languages"
)

func open(t *testing.T, name string) (*pda.Language, *judge.Judge) {
	l, err := languages.Named(name)
	if err != nil {
		t.Fatal(err)
	}
	j, err := judge.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { j.Close() })
	return l, j
}

// checkRun cuts a language's standard library, or a part of it. The sample is too small to
// hold the local figures to their targets, so it guards them against a clear fall.
func checkRun(t *testing.T, name, part string, cuts int) {
	l, j := open(t, name)
	library, err := j.Library()
	if err != nil {
		t.Fatal(err)
	}
	files, err := corpus.List(l, filepath.Join(library, part))
	if err != nil {
		t.Fatal(err)
	}
	r, err := Run(t.Context(), l, j, files, Options{Seed: 1, Cuts: cuts})
	if err != nil {
		t.Fatal(err)
	}
	for what, c := range map[string]struct {
		share   Share
		percent int
	}{
		"true middles in file scope":     {r.Clean, 100},
		"true middles with an error":     {r.Planted, 93},
		"wrong middles in file scope":    {r.FileKept, 100},
		"wrong middles in a broken file": {r.OneLine.Kept, 93},
	} {
		if c.share.Total < cuts/4 || 100*c.share.Good < c.percent*c.share.Total {
			t.Errorf("%s: %s: %v, want %d%%", name, what, c.share, c.percent)
		}
	}
}

func TestGo(t *testing.T) { checkRun(t, "go", "encoding", 300) }

func TestPlantedErrorsAreRealAndRemovable(t *testing.T) {
	l, j := open(t, "go")
	function := "func f(a []int) {\r\n\tfor _, x := range a {\r\n\t\tg(x, \"é\")\r\n\t}\r\n}\r\n"
	text := "package p\r\n" + strings.Repeat(function, 5) + "var kept = 1\r\n" + strings.Repeat(function, 5)
	start := strings.Index(text, "kept")
	planter, kinds := NewPlanter(l, j, 1), map[string]bool{}
	for i := range 200 {
		p, found, err := planter.Plant(text, Span{start, start + len("kept")}, i%2 == 0)
		if !found {
			t.Fatal("no error was planted", err)
		}
		kinds[p.Kind] = true
		if verdict, _ := j.Check(p.Text); verdict.Valid || p.Text[p.Keep.Start:p.Keep.End] != "kept" {
			t.Fatalf("%s: the text is valid, or the span is lost:\n%s", p.Kind, p.Text)
		}
		edited := p.Text[:p.Keep.Start] + "other" + p.Text[p.Keep.End:]
		if got := p.Remove(edited); got != strings.Replace(text, "kept", "other", 1) {
			t.Fatalf("%s: removing the error leaves:\n%s", p.Kind, got)
		}
	}
	// Indentation means nothing in Go.
	if len(kinds) != len(breakages)-1 {
		t.Errorf("only these kinds were planted: %v", kinds)
	}
}
