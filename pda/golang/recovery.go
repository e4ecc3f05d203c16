package golang

import (
	"slices"

	"pushdown/pda"
)

var recovery = pda.Recovery{
	StandIns: slices.Concat(
		pda.StandInsFor(`^package\b`, "package p"),
		pda.StandInsFor(`^(case|default)\b|:$`, "default:"),
		pda.StandInsFor(`^}.*{$|^}\s*else\b`, "} else if x {", "}, {", "}, func() {"),
		pda.StandInsFor(`^(switch|select)\b`, "switch {", "switch x.(type) {", "select {"),
		pda.StandInsFor(`^$|^(if|for|func)\b|{$`, "if x {", "func f() {", "switch {"),
		pda.StandInsFor(`\bstruct\b`, "type T struct {", "x struct {", "var _ = []struct {"),
		pda.StandInsFor(`\binterface\b`, "type T interface {"),
		pda.StandInsFor(`\bfunc\b`, "var _ = func() {", "f(func() {", "func() {", "x: func() {"),
		pda.StandInsFor(`{$`, "var _ = T{", "f(T{", "T{"),
		pda.StandInsFor(`\($`, "f(", "var _ = f(", "import (", "const (", "var (", "type ("),
		pda.StandInsFor(`,$`, "x,", "f(x,"),
		pda.StandInsFor(`^}`, "}", "})", "},", "}()", "}),"),
		pda.StandInsFor(`^\)`, ")", "),", ") {"),
	),
	Filler:      "_ = x",
	TreeGrammar: "go",
	TreeHeaders: []string{
		"function_declaration", "method_declaration", "type_declaration", "const_declaration", "var_declaration",
	},
}
