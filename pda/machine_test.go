package pda_test

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"pushdown/pda"
	"pushdown/pda/grammar"
	"pushdown/pda/lex"
)

// toy has a soft keyword, a fork that needs unbounded lookahead, a side check and a version.
var toy = &pda.Language{Load: sync.OnceValue(func() *pda.Automaton {
	g, err := grammar.Compile("toy.ebnf", `
%token NAME
%start file: statement*
%start statement: statement
%start function: function
%unit statement
%fork atom parameters : ')' ','

statement: sum ';' | function | 'let' NAME ';' %since 2.0
function: '(' parameters ')' '=>' sum ';'
parameters: ($parameters ',')? $NAME => parameter
sum: sum '+' atom | atom
atom: NAME | '(' _list<sum> ')'
_list<X>: X (',' X)*
`)
	if err != nil {
		panic(err)
	}
	literals := g.Tables.Literals()
	delete(literals, "let")
	return &pda.Automaton{
		Tables: g.Tables,
		Lexer:  &toyLexer{lex.NewTrie(literals), g.Tables.Literal("let")},
		Check: func(r *pda.Reduction) pda.Value {
			seen, name := r.Arg(0).Map, r.Arg(1).Word
			if seen.Get(name) != 0 {
				r.Fail("repeated parameter")
			}
			return pda.Value{Map: seen.Put(name, 1)}
		},
	}
})}

type toyLexer struct {
	operators *lex.Trie
	let       pda.Terminal
}

func (*toyLexer) Begin() pda.LexState             { return pda.LexState{} }
func (*toyLexer) Region(*pda.LexState) pda.Region { return pda.Code }

func (l *toyLexer) Scan(s *pda.LexState, text string, out *pda.Lexeme) int {
	for i, b := range []byte(text) {
		switch {
		case s.Mode == 0 && b >= 'a' && b <= 'z':
			s.Word = lex.HashByte(s.Word, b)
		case s.Word != 0:
			l.End(s, out)
			return i
		case s.Mode != 0 || b != ' ' && b != '\n':
			node := l.operators.Step(max(lex.Node(s.Mode), lex.Root), b)
			if s.Mode = uint64(node); l.operators.Final(node) {
				s.Mode, out.Terminal = 0, max(l.operators.Terminal(node), pda.Invalid)
				return i + 1
			}
		}
	}
	return len(text)
}

func (l *toyLexer) End(s *pda.LexState, out *pda.Lexeme) {
	switch {
	case s.Mode != 0:
		out.Terminal = pda.Invalid
	case s.Word == 0:
		out.Terminal = pda.EndOfFile
	default:
		out.Terminal, out.Word, s.Word = pda.FirstTerminal, s.Word, 0
		if out.Word == lex.Hash("let") {
			out.Alternative = l.let
		}
	}
}

func (l *toyLexer) Pending(s *pda.LexState) []pda.Terminal {
	if s.Word != 0 {
		return []pda.Terminal{pda.FirstTerminal}
	}
	return l.operators.Candidates(lex.Node(s.Mode))
}

func TestCompleteUnfinishedAndRefused(t *testing.T) {
	const complete, unfinished, refused = "complete", "unfinished", "refused"
	for text, want := range map[string]string{
		"":                      complete,
		"a + (b, c);":           complete,
		"(a, b) => a + b;":      complete,
		"(a, a);":               complete,
		"let x; let; let+let;":  complete,
		"(a, b) =":              unfinished,
		"(a, a) ":               unfinished,
		"let x":                 unfinished,
		"a b":                   refused,
		"(a, a) =":              refused,
		"(a + b) =>":            refused,
		"(a, a) => a;":          refused,
		"a; ?":                  refused,
		strings.Repeat("(", 99): unfinished,
	} {
		got := refused
		if toy.Check(text, 0) == nil {
			got = complete
		} else if toy.CheckPrefix(text, 0) == nil {
			got = unfinished
		}
		if got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
}

func TestErrorsSayWhereAndWhy(t *testing.T) {
	for text, want := range map[string]pda.Error{
		"a;\nb + ;":                         {Offset: 7, Message: "unexpected ';'"},
		"a +\n":                             {Offset: 3, Message: "unexpected end of file"},
		"(a, a) => a;\n;":                   {Offset: 4, Message: "repeated parameter"},
		"a \xe9;":                           {Offset: 2, Message: "the file is not UTF-8; save it in that encoding"},
		"let x;":                            {Offset: 5, Message: "this syntax is newer than the project's language version"},
		strings.Repeat("(", pda.MaxDepth+5): {Offset: pda.MaxDepth, Message: "nested too deeply: the limit is 20000 open constructs"},
	} {
		if got := toy.Check(text, 100); got == nil || *got != want {
			t.Errorf("%.20q: got %#v, want %#v", text, got, want)
		}
	}
}

func TestSavingAtEveryByteChangesNothing(t *testing.T) {
	const text = "(a, b) => (a, (b)) + let;\nlet x;\n(a, b);"
	whole, stepped := toy.NewMachine(pda.Options{}), toy.NewMachine(pda.Options{})
	for i := range text {
		if !stepped.Allows(stepped.Save(), text[i:i+1]) {
			t.Fatalf("refused %q", text[:i+1])
		}
		whole.Begin(pda.File)
		whole.Feed(text[:i+1])
		if whole.Save().Hash() != stepped.Save().Hash() {
			t.Fatalf("states differ after %q", text[:i+1])
		}
	}
}

func TestStatesConvergeAfterAStatement(t *testing.T) {
	after := func(text string) uint64 {
		m := toy.NewMachine(pda.Options{})
		m.Feed(text)
		return m.Save().Hash()
	}
	if after("a; (b) => c;") != after("x; y; let z;") || after("a; (b") == after("a; (c") {
		t.Error("states must be equal exactly where their futures are")
	}
}

func TestForgivenFaultsLeaveTheParseIntact(t *testing.T) {
	m := toy.NewMachine(pda.Options{})
	if !m.Feed("(a, a) => ") || m.Faults() == 0 || m.Viable() {
		t.Fatal("a repeated parameter must be a fault, not a syntax error")
	}
	if m.Forgive(); !m.Feed("a;") || !m.End() {
		t.Error("the text after a forgiven fault was refused")
	}
}

func TestNextAndLabel(t *testing.T) {
	m := toy.NewMachine(pda.Options{})
	m.Feed("a + (b + c, d")
	next := m.Next()
	var following []string
	for _, terminal := range next.Following {
		following = append(following, m.Tables.Terminals[terminal])
	}
	if want := []string{"')'", "','", "'+'"}; !slices.Equal(following, want) || len(next.Finishing) != 1 {
		t.Errorf("got %v after finishing %v, want %v after a name", following, next.Finishing, want)
	}
	if m.Feed(",") && m.Tables.Labels[m.Label()] != "atom" {
		t.Errorf("a list's comma is labelled %s, want its parent, atom", m.Tables.Labels[m.Label()])
	}
	if m.BetweenUnits() || !m.Feed("e);") || !m.BetweenUnits() {
		t.Error("a unit can begin after a statement, and only there")
	}
}

func TestStartSymbols(t *testing.T) {
	m := toy.NewMachine(pda.Options{})
	accepts := func(start pda.Start, text string) bool {
		m.Begin(start)
		return m.Feed(text) && m.End()
	}
	if !accepts(pda.Statement, "a;") || accepts(pda.Statement, "a; b;") ||
		!accepts(pda.Function, "(a) => a;") || accepts(pda.Function, "(a);") {
		t.Error("a start symbol took the wrong text")
	}
}
