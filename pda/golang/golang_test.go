package golang

import (
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pushdown/pda"
	"pushdown/pda/grammar/grammartest"
)

const casesPath = "testdata/cases.txt"

func parses(text string) bool {
	_, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	return err == nil
}

func TestTablesAreFresh(t *testing.T) { grammartest.Fresh(t, "go.ebnf", Language) }

func TestCases(t *testing.T) {
	cases := grammartest.ReadCases(t, casesPath)
	grammartest.RunCases(t, Language, cases)
	grammartest.HoldToJudge(t, cases, parses)
}

func TestStartSymbols(t *testing.T) {
	m := Language.NewMachine(pda.Options{})
	accepts := func(start pda.Start, text string) bool {
		m.Begin(start)
		return m.Feed(text) && m.End()
	}
	if !accepts(pda.Statement, "x := 1\n") || accepts(pda.Statement, "f(); g()") ||
		!accepts(pda.Function, "// f\nfunc (T) f() {}") || accepts(pda.Function, "func f()") {
		t.Error("a start symbol took the wrong text")
	}
}

func TestRegions(t *testing.T) {
	for text, want := range map[string]pda.Region{
		"x /": pda.Code, "x // a": pda.LineComment, "// a\n": pda.Code, "x /* a\n": pda.BlockComment, "/*line ": pda.BlockComment,
		`"a`: pda.ShortString, `"a"`: pda.Code, `'`: pda.ShortString, "`a\n": pda.LongString,
	} {
		m := Language.NewMachine(pda.Options{})
		if !m.Feed("package p; var _ = "+text) || m.Region() != want {
			t.Errorf("after %q: region %d, want %d", text, m.Region(), want)
		}
	}
}

func TestStatesConverge(t *testing.T) {
	grammartest.Converges(t, Language, "package p\nfunc f() {\n", "\n", "f()", "a, b := 1, 2", "x.y", "if a {}", "f()\ng()")
	grammartest.Converges(t, Language, "package p\nfunc f() {\n", " {\n", "if a", "if x := f(); <-x")
	grammartest.Converges(t, Language, "package p\n", " {\n", "func f()", "func (T) g(a, b *int) []T")
	grammartest.Converges(t, Language, "package p\ntype T struct {\n", "\n", "a int", "B", "c, d *[]T")
	grammartest.Converges(t, Language, "package p\nvar _ = T{a,\n", ",\n", "a", "1", "f()", "a: {}")
	grammartest.Converges(t, Language, "package p\nconst (\n", "\nb\n", "a = 1", "a T = iota\nc")
}

func TestDeepNestingStaysWithinTheLimits(t *testing.T) {
	for _, pair := range [][2]string{
		{"(", ")"}, {"f(", ")"}, {"T[", "]"}, {"T{a: ", "}"}, {"func(a [n]T) { return ", " }"},
		{"func() { if a {} else if ", " {} }"}, {"func() { switch ", ".(type) {} }"},
	} {
		text := "package p; var _ = " + strings.Repeat(pair[0], 1000) + "x" + strings.Repeat(pair[1], 1000)
		if err := Language.Check(text, 0); err != nil {
			t.Errorf("nested %s: %v", pair, err)
		}
	}
}

func TestVersionPattern(t *testing.T) {
	match := Language.VersionPattern.FindStringSubmatch("module go 1.2\r\n// go 1.3\r\ngo 1.21.4\r\ntoolchain go1.26.0\r\n")
	if match == nil || match[1] != "1.21" {
		t.Errorf("got %q, want version 1.21", match)
	}
}

func FuzzAgainstGoParser(f *testing.F) {
	for _, c := range grammartest.ReadCases(f, casesPath) {
		f.Add(c.Text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		viable := grammartest.ViableLength(t, Language, text, 0)
		if Language.Check(text, 0) == nil && (!parses(text) || viable < len(text)) {
			t.Errorf("accepted %q, though go/parser refuses it or only %d bytes are viable", text, viable)
		}
	})
}

func BenchmarkHTTPServer(b *testing.B) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		b.Fatal(err)
	}
	text, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), "src", "net", "http", "server.go"))
	if err != nil {
		b.Fatal(err)
	}
	grammartest.Benchmark(b, Language, string(text))
}
