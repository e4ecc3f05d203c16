// Package grammartest checks a language's generated tables.
package grammartest

import (
	"os"
	"reflect"
	"testing"

	"pushdown/pda"
	"pushdown/pda/grammar"
)

// Fresh fails unless the grammar at path compiles to the tables that l embeds.
func Fresh(t *testing.T, path string, l *pda.Language) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	g, err := grammar.Compile(path, string(text))
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(g.Tables, l.Load().Tables) {
		t.Errorf("the tables of %s are stale: run go generate ./pda/...", path)
	}
}
