package pda

import "regexp"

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
