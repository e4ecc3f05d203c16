//go:build integration

package java_test

import (
	"archive/zip"
	"io/fs"
	"testing"

	"pushdown/eval/judge"
	"pushdown/pda/grammar/grammartest"
	"pushdown/pda/java"
)

func openJudge(t testing.TB) *judge.Judge {
	j, err := judge.Open("java")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { j.Close() })
	return j
}

func TestCasesAgreeWithJavac(t *testing.T) {
	j := openJudge(t)
	grammartest.HoldToJudge(t, grammartest.ReadCases(t, "testdata/cases.txt"), func(text string) bool {
		verdict, err := j.Check(text)
		if err != nil {
			t.Fatal(err)
		}
		return verdict.Valid
	})
}

// BenchmarkAttr reads javac's type checker, which has far more code than comments.
func BenchmarkAttr(b *testing.B) {
	library, err := openJudge(b).Library()
	if err != nil {
		b.Fatal(err)
	}
	archive, err := zip.OpenReader(library)
	if err != nil {
		b.Fatal(err)
	}
	defer archive.Close()
	text, err := fs.ReadFile(archive, "jdk.compiler/com/sun/tools/javac/comp/Attr.java")
	if err != nil {
		b.Fatal(err)
	}
	grammartest.Benchmark(b, java.Language, string(text))
}
