package speed

import (
	"slices"
	"testing"

	"pushdown/pda"
	"pushdown/pda/grammar"
)

func TestWorkloadHoldsTheGrammarOfTheTables(t *testing.T) {
	g, err := grammar.Compile("toy.ebnf", `
%token NAME
%start file: item?
%start statement: item ';'
%start function: NAME
item: NAME | '(' item ')'
`)
	if err != nil {
		t.Fatal(err)
	}
	w := newWorkload(g.Tables)
	name, left, right := int(pda.FirstTerminal), int(g.Tables.Literal("(")), int(g.Tables.Literal(")"))
	item := w.Productions[0][0]
	for _, c := range [][2][][]int{
		{w.Productions, {{item, name}, {item, left, item, right}}},
		{w.Start, {{}, {item}}},
	} {
		if slices.SortFunc(c[0], slices.Compare); !slices.EqualFunc(c[0], c[1], slices.Equal) {
			t.Errorf("got %v, want %v", c[0], c[1])
		}
	}
}
