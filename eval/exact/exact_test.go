package exact

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pushdown/pda"
	"pushdown/pda/golang"
)

type trialFunc func(context.Context, *pda.Language, Options) (*Report, error)

func run(t *testing.T, trial trialFunc, language *pda.Language, o Options) *Report {
	t.Helper()
	o.Seed = 1
	report, err := trial(t.Context(), language, o)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// pass runs a trial that must find nothing, and in which the named count must reach least.
func pass(t *testing.T, trial trialFunc, language *pda.Language, o Options, count string, least int) {
	t.Helper()
	if report := run(t, trial, language, o); report.Failures > 0 || report.Counts[count] < least {
		var out strings.Builder
		report.Print(&out)
		t.Error(out.String())
	}
}

func TestGoAgreesWithItsParser(t *testing.T) {
	pass(t, Corpus, golang.Language, Options{Limit: 40}, "valid and accepted", 30)
	pass(t, Mutants, golang.Language, Options{Limit: 1_000}, "mutants that the judge refuses", 1_000)
	pass(t, Walks, golang.Language, Options{Limit: 60}, "parsed", 60)
}

// flawedGo is Go with a lexer that tamper has its way with.
func flawedGo(tamper func(tables *pda.Tables, lexeme *pda.Lexeme)) *pda.Language {
	a := *golang.Language.Load()
	a.Lexer = tampered{a.Lexer, func(lexeme *pda.Lexeme) { tamper(a.Tables, lexeme) }}
	return withAutomaton(golang.Language, &a)
}

type tampered struct {
	pda.Lexer
	tamper func(*pda.Lexeme)
}

func (l tampered) Scan(s *pda.LexState, text string, out *pda.Lexeme) int {
	defer l.tamper(out)
	return l.Lexer.Scan(s, text, out)
}

func TestTrialsFindPlantedFlaws(t *testing.T) {
	lax := flawedGo(func(tables *pda.Tables, lexeme *pda.Lexeme) {
		if lexeme.Terminal == tables.Literal("]") {
			lexeme.Alternative = tables.Literal(")")
		}
	})
	strict := flawedGo(func(tables *pda.Tables, lexeme *pda.Lexeme) {
		if lexeme.Terminal == tables.Literal(")") {
			lexeme.Fault = "never closed"
		}
	})
	file := filepath.Join(t.TempDir(), "a.go")
	if err := os.WriteFile(file, []byte("package p\nvar x = f(a[0])"), 0o600); err != nil {
		t.Fatal(err)
	}
	for kind, report := range map[string]*Report{
		"falsely refused":      run(t, Corpus, strict, Options{Paths: []string{file}}),
		"falsely accepted":     run(t, Mutants, lax, Options{Paths: []string{file}, Limit: 10_000}),
		"refused by the judge": run(t, Walks, lax, Options{Limit: 10}),
	} {
		if report.Counts[kind] == 0 || report.Failures == 0 || len(report.Examples) == 0 {
			t.Errorf("no text was %s: %+v", kind, report)
		}
	}
	if ending, ok := newFinisher(strict, dialects["go"]).finish("package p; import ("); ok {
		t.Errorf("a dead end was finished by %q", ending)
	}
}

func TestEndingsAreShortest(t *testing.T) {
	f := newFinisher(golang.Language, dialects["go"])
	for text, want := range map[string]string{
		"package p":                       "",
		"package p; var x = f(a[1 + ":     "z])",
		"package p; func f() { x.y ":      "++}",
		"package p; var s = g(\"\\u00":    "00\")",
		"package p; func f() { if x {} e": "lse{}}",
	} {
		ending, ok := f.finish(text)
		if got := strings.ReplaceAll(ending, " ", ""); !ok || len(got) != len(want) {
			t.Errorf("%q: got %q, want the like of %q", text, ending, want)
		}
	}
}
