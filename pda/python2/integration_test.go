//go:build integration

package python2_test

import (
	"os"
	"path/filepath"
	"testing"

	"pushdown/eval/judge"
	"pushdown/pda/grammar/grammartest"
	"pushdown/pda/python2"
)

func openJudge(t testing.TB) *judge.Judge {
	j, err := judge.Open(python2.Language.Name)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { j.Close() })
	return j
}

func TestCasesAgreeWithCPython(t *testing.T) {
	j := openJudge(t)
	grammartest.HoldToJudge(t, python2.Cases(t), func(text string) bool {
		verdict, err := j.Check(text)
		if err != nil {
			t.Fatal(err)
		}
		return verdict.Valid
	})
}

// BenchmarkArgparse reads a module that has far more code than comments.
func BenchmarkArgparse(b *testing.B) {
	library, err := openJudge(b).Library()
	if err != nil {
		b.Fatal(err)
	}
	text, err := os.ReadFile(filepath.Join(library, "argparse.py"))
	if err != nil {
		b.Fatal(err)
	}
	grammartest.Benchmark(b, python2.Language, string(text))
}
