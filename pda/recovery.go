package pda

import (
	"regexp"
	"strings"
)

// Recovery is what reading a broken file needs to know about a language. Its texts are
// whole lines, without indentation or line break. They are never shown or suggested.
type Recovery struct {
	// StandIns replace a line that cannot be read. The likelier come first.
	StandIns []StandIn
	// Filler is a statement that is valid in any block.
	Filler string
	// Sequels are the later statements that an earlier one may need, as "try" needs "finally".
	Sequels []string

	// TreeGrammar names the tree-sitter grammar.
	TreeGrammar string
	// TreeHeaders are the kinds of node whose header decides what their body may hold.
	TreeHeaders []string
}

// A StandIn is a valid line that does to its surroundings what a broken line was meant to do.
type StandIn struct {
	// For matches the lines that it may replace, with their ends trimmed.
	For  *regexp.Regexp
	Text string
}

// StandInsFor returns stand-ins for the lines that match pattern.
func StandInsFor(pattern string, texts ...string) []StandIn {
	matcher := regexp.MustCompile(pattern)
	standIns := make([]StandIn, len(texts))
	for i, text := range texts {
		standIns[i] = StandIn{matcher, text}
	}
	return standIns
}

// An Inspector tells which brackets a saved state has open. It is read-only.
type Inspector struct {
	lexer Lexer
	// spelling is the literal whose shift enters each LR state, or empty.
	spelling []string
	// nests is +1 for the states entered by an opening bracket, and -1 by a closing one.
	nests []int8
}

// The brackets of every language, in matching order.
const (
	Openers = "([{"
	Closers = ")]}"
)

// NewInspector returns the Inspector of a's states.
func NewInspector(a *Automaton) *Inspector {
	t := a.Tables
	in := &Inspector{lexer: a.Lexer, spelling: make([]string, len(t.States)), nests: make([]int8, len(t.States))}
	for spelling, terminal := range t.Literals() {
		enter := func(move int16) {
			if move <= 0 {
				return
			}
			in.spelling[move] = spelling
			if len(spelling) == 1 {
				in.nests[move] = int8(strings.Count(Openers, spelling) - strings.Count(Closers, spelling))
			}
		}
		for at := int(terminal); at < len(t.Moves); at += t.Width {
			enter(t.Moves[at])
			if fork := int(-t.Moves[at]) - len(t.Productions); fork >= 0 {
				for _, move := range t.Forks[fork] {
					enter(move)
				}
			}
		}
	}
	return in
}

// Nesting returns the number of open brackets in s, which must be alive.
func (in *Inspector) Nesting(s State) int {
	nesting := 0
	for n := s.heads.base; n != nil; n = n.below {
		nesting += int(in.nests[n.state])
	}
	return nesting
}

// A Bracket is one that is still open.
type Bracket struct {
	Closer byte
	// ID is equal for brackets that were opened in the same situation.
	ID uint64
}

// Open returns the open brackets of s, which must be alive, innermost first.
func (in *Inspector) Open(s State) []Bracket {
	var open []Bracket
	closed := 0
	for n := s.heads.base; n != nil; n = n.below {
		if closed -= int(in.nests[n.state]); closed < 0 {
			closed = 0
			open = append(open, Bracket{Closers[strings.Index(Openers, in.spelling[n.state])], n.hash})
		}
	}
	return open
}

// Region returns the kind of text that follows s, which must be alive.
func (in *Inspector) Region(s State) Region { return in.lexer.Region(&s.heads.lex) }

// LastLiteral returns the last lexeme of s, which must be alive, if it is a keyword or operator.
func (in *Inspector) LastLiteral(s State) string { return in.spelling[s.heads.entered] }

// WithGuess returns a state that follows the readings of both s and guess. Whatever is fed
// to it, [State.Split] tells the two apart again.
func (s State) WithGuess(guess State) State {
	for h := guess.heads; h != nil; h = h.next {
		r := h.registers
		r.base = markGuess(r.base)
		s = s.with(r)
	}
	return s
}

// markGuess copies a stack onto a marked bottom, whose value is neither read nor hashed.
func markGuess(n *node) *node {
	marked := *n
	if n.below == nil {
		marked.value.Flags = 1
	} else {
		marked.below = markGuess(n.below)
	}
	return &marked
}

// Split separates the readings that descend from a guess from the others. Either may be dead.
func (s State) Split() (literal, guess State) {
	for h := s.heads; h != nil; h = h.next {
		bottom := h.base
		for bottom.below != nil {
			bottom = bottom.below
		}
		if bottom.value.Flags == 0 {
			literal = literal.with(h.registers)
		} else {
			guess = guess.with(h.registers)
		}
	}
	return literal, guess
}

func (s State) with(r registers) State {
	return State{&savedHead{registers: r, next: s.heads, sum: s.Hash() + mix(r.hash(), r.faults)}}
}
