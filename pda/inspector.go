package pda

import (
	"slices"
	"strings"
)

// The brackets of every language, in matching order.
const (
	openers = "([{"
	closers = ")]}"
)

// An Inspector tells which brackets a saved state has open. It is read-only.
// The states that it is given must be alive.
type Inspector struct {
	automaton *Automaton
	// By LR state: the symbol that enters it, the brackets that symbol leaves unmatched, and their sum.
	symbol   []int
	brackets []string
	nests    []int8
}

// NewInspector returns the Inspector of a's states. It takes a few milliseconds.
func NewInspector(a *Automaton) *Inspector {
	t := a.Tables
	symbols, rules := readRules(t)
	// A rule may hold one half of a pair, and all its alternatives then do, so any one tells.
	unmatched := map[int]string{}
	for terminal, name := range t.Terminals {
		if unmatched[terminal] = ""; len(name) == 3 && strings.ContainsAny(name, openers+closers) {
			unmatched[terminal] = name[1:2]
		}
	}
	unknown := func(symbol int) bool { _, known := unmatched[symbol]; return !known }
	for known := 0; known < len(unmatched); {
		known = len(unmatched)
		for i, body := range rules {
			if rule := int(t.Productions[i].Rule); body != nil && unknown(rule) && !slices.ContainsFunc(body, unknown) {
				unmatched[rule] = cancelPairs(body, unmatched)
			}
		}
	}
	in := &Inspector{automaton: a, symbol: symbols}
	for _, symbol := range symbols {
		brackets := unmatched[symbol]
		closing := len(brackets) - len(strings.TrimLeft(brackets, closers))
		in.brackets, in.nests = append(in.brackets, brackets), append(in.nests, int8(len(brackets)-2*closing))
	}
	return in
}

// readRules recovers from the moves the symbol that enters each state, and each production's
// symbols: they end every path to a state that reduces it.
func readRules(t *Tables) (symbols []int, rules [][]int) {
	symbols, rules = make([]int, len(t.States)), make([][]int, len(t.Productions))
	parents, seen := make([]uint16, len(t.States)), make([]bool, len(t.States))
	queue := slices.Clone(t.Starts[:])
	var visit func(state uint16, symbol int, move int16)
	visit = func(state uint16, symbol int, move int16) {
		switch index := int(-move); {
		case move > 0 && !seen[move]:
			seen[move], parents[move], symbols[move] = true, state, symbol
			queue = append(queue, uint16(move))
		case index >= len(t.Productions):
			for _, branch := range t.Forks[index-len(t.Productions)] {
				visit(state, symbol, branch)
			}
		case index > 0 && rules[index] == nil:
			rules[index] = make([]int, t.Productions[index].Length)
			for i := range slices.Backward(rules[index]) {
				rules[index][i], state = symbols[state], parents[state]
			}
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		state := queue[0]
		visit(state, 0, -t.States[state].Sole)
		for symbol, move := range t.Moves[int(state)*t.Width:][:t.Width] {
			if move != 0 {
				visit(state, symbol, move)
			}
		}
	}
	return symbols, rules
}

// cancelPairs returns the closers and then the openers that symbols leave unmatched.
func cancelPairs(symbols []int, unmatched map[int]string) string {
	var left []byte
	for _, symbol := range symbols {
		for _, b := range []byte(unmatched[symbol]) {
			if n := len(left) - 1; n >= 0 && strings.IndexByte(closers, b) >= 0 && strings.IndexByte(openers, left[n]) >= 0 {
				left = left[:n]
			} else {
				left = append(left, b)
			}
		}
	}
	return string(left)
}

// Nesting returns the number of open brackets in s.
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

// Open returns the open brackets of s, innermost first.
func (in *Inspector) Open(s State) []Bracket {
	var open []Bracket
	closed := 0
	for n := s.heads.base; n != nil; n = n.below {
		for _, b := range slices.Backward([]byte(in.brackets[n.state])) {
			if kind := strings.IndexByte(openers, b); kind < 0 {
				closed++
			} else if closed > 0 {
				closed--
			} else {
				open = append(open, Bracket{closers[kind], n.below.hash + uint64(kind)})
			}
		}
	}
	return open
}

// Region returns the kind of text that follows s.
func (in *Inspector) Region(s State) Region { return in.automaton.Lexer.Region(&s.heads.lex) }

// LastLiteral returns the last lexeme of s if it is a keyword or operator.
func (in *Inspector) LastLiteral(s State) string {
	if name := in.automaton.Tables.Terminals[in.symbol[s.heads.entered]]; name[0] == '\'' {
		return name[1 : len(name)-1]
	}
	return ""
}
