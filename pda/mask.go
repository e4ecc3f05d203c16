package pda

import (
	"math/bits"
	"slices"
)

// A Mask is a set of tokens: bit i%64 of word i/64 stands for token i.
type Mask []uint64

// Has reports whether the token is in the set.
func (m Mask) Has(token int) bool { return m[token>>6]>>(token&63)&1 != 0 }

// Count returns the number of tokens in the set.
func (m Mask) Count() (n int) {
	for _, word := range m {
		n += bits.OnesCount64(word)
	}
	return n
}

// A Masker finds at once all the tokens of a vocabulary that may follow a state. It belongs to
// one goroutine.
//
// What the lexer makes of a token depends only on its Mode, so that work is done once for each
// mode, when it is first met: the tokens are grouped by the terminals that they yield and the
// ones that they leave pending (masktable.go). A mask then walks a trie of those terminal
// sequences with stacks of bare LR states, and never looks at a single token's bytes.
type Masker struct {
	tables *Tables
	lexer  Lexer
	trie   *tokenTrie
	cache  *maskTables

	mask  Mask
	state uint64 // the hash of the state that mask is for
	// The stacks of a walk are linked cells. Both slices grow and shrink with its recursion.
	cells  []cell
	stacks []int32
}

type cell struct {
	state uint16
	below int32
}

// NewMasker prepares to mask a vocabulary, given as each token's bytes. It keeps pieces.
func NewMasker(l *Language, pieces []string) *Masker {
	a := l.Load()
	return &Masker{tables: a.Tables, lexer: a.Lexer, trie: newTokenTrie(pieces), mask: make(Mask, (len(pieces)+63)/64)}
}

// Mask returns the tokens for which [Machine.Allows] holds, were there no side checks and no
// limits: check the chosen token again. A token without bytes is never in it. The result is
// read-only, and valid until the next call.
func (k *Masker) Mask(s State) Mask {
	if s.Hash() == k.state { // as all through a comment
		return k.mask
	}
	k.state = s.Hash()
	if k.cache == nil || k.cache.bytes > maxMaskTableBytes {
		k.cache = newMaskTables(k.trie, k.lexer, len(k.mask))
	}
	clear(k.mask)
	for h := s.heads; h != nil; h = h.next {
		if h.faults != 0 {
			continue
		}
		k.cells = slices.Grow(k.cells[:0], h.base.depth+1)[:h.base.depth+1]
		for n := h.base; n != nil; n = n.below {
			k.cells[n.depth] = cell{n.state, int32(n.depth - 1)}
		}
		k.stacks = append(k.stacks[:0], int32(h.base.depth))
		for _, p := range k.cache.parts(h.lex.Mode) {
			k.walkPart(p, h.lex)
		}
	}
	return k.mask
}

// A tableWalk is a table, and the real state of the lexer where its tokens begin.
type tableWalk struct {
	*maskTable
	lex LexState
}

func (k *Masker) walkPart(p *maskPart, lex LexState) {
	cells, shifted := len(k.cells), 0
	if p.lead.terminal != NoLexeme {
		shifted++
	}
	if shifted == 0 || k.shiftAll(p.lead, 0, 1) {
		w := tableWalk{k.cache.tableOf(p), lex}
		k.walk(&w, &w.sequences[0], shifted, shifted) // the stacks after a lead follow the first
	}
	k.cells, k.stacks = k.cells[:cells], k.stacks[:1]
}

// walk marks the tokens whose terminals begin with a sequence of the given length, which has been shifted.
func (k *Masker) walk(w *tableWalk, at *sequence, length, from int) {
	cells, end := len(k.cells), len(k.stacks)
	var shiftable, refused terminalSet
	for _, g := range w.groups[at.groups.from:at.groups.to] {
		if g.pending == nil || g.pending.meets(&shiftable) || k.shiftsAny(g.pending, &shiftable, &refused, from) {
			g.tokens.addTo(k.mask)
		}
	}
	for i := at.children.from; i < at.children.to; i++ {
		if child := &w.sequences[i]; k.shiftAll(child.last, from, end) {
			k.walk(w, child, length+1, end)
		}
		k.cells, k.stacks = k.cells[:cells], k.stacks[:end]
	}
	for _, node := range w.undecided[at.undecided.from:at.undecided.to] {
		k.decide(w, node, length, from)
		k.cells, k.stacks = k.cells[:cells], k.stacks[:end]
	}
}

// shiftsAny reports whether a stack can shift one of the terminals, and notes what it learns of each.
func (k *Masker) shiftsAny(terminals, shiftable, refused *terminalSet, from int) bool {
	cells, end := len(k.cells), len(k.stacks)
	for i := range terminals {
		for rest := terminals[i] &^ refused[i]; rest != 0; rest &= rest - 1 {
			t := Terminal(i*64 + bits.TrailingZeros64(rest))
			shifted := k.shiftAll(reading{t, NoLexeme}, from, end)
			k.cells, k.stacks = k.cells[:cells], k.stacks[:end]
			if shifted {
				shiftable.add(t)
				return true
			}
			refused.add(t)
		}
	}
	return false
}

// decide runs the real lexer down to a node whose byte needs its Context, and goes on with the
// table for the rest of those tokens. The first lexemes on the way have been shifted already.
func (k *Masker) decide(w *tableWalk, node int32, shifted, from int) {
	lex, text := w.lex, k.trie.text(node)[w.depth:]
	for lexeme := range k.cache.scan(&lex, text) {
		if shifted--; shifted >= 0 {
			continue
		}
		end := len(k.stacks)
		if !k.shiftAll(lexeme, from, end) {
			return
		}
		from = end
	}
	rest := tableWalk{k.cache.tableBelow(node, lex.Mode), lex}
	k.walk(&rest, &rest.sequences[0], 0, from)
}

// shiftAll appends what the stacks from index from up to end become by a lexeme, and reports whether there is any.
func (k *Masker) shiftAll(lexeme reading, from, end int) bool {
	for _, top := range k.stacks[from:end] {
		k.follow(k.cells[top], 0, lexeme.terminal, end)
		if lexeme.alternative != NoLexeme {
			k.follow(k.cells[top], 0, lexeme.alternative, end)
		}
	}
	return len(k.stacks) > end
}

// follow is Machine.follow without values. It takes the table's move unless it is given one,
// and appends the stacks that result, except those already there from index from on.
func (k *Masker) follow(top cell, move int16, t Terminal, from int) {
	moves, width, productions := k.tables.Moves, k.tables.Width, k.tables.Productions
	if move == 0 {
		move = moves[int(top.state)*width+int(t)]
	}
	for move < 0 {
		if fork := int(-move) - len(productions); fork >= 0 {
			for _, move := range k.tables.Forks[fork] {
				k.follow(top, move, t, from)
			}
			return
		}
		p := &productions[-move]
		if p.Length == 0 {
			top.below = k.push(top)
		}
		for n := p.Length; n > 1; n-- {
			top.below = k.cells[top.below].below
		}
		top.state = uint16(moves[int(k.cells[top.below].state)*width+int(p.Rule)])
		move = moves[int(top.state)*width+int(t)]
	}
	if move == 0 {
		return
	}
	stack := k.push(cell{uint16(move), k.push(top)})
	for _, other := range k.stacks[from:] {
		if k.same(stack, other) {
			return
		}
	}
	k.stacks = append(k.stacks, stack)
}

func (k *Masker) push(c cell) int32 {
	k.cells = append(k.cells, c)
	return int32(len(k.cells) - 1)
}

func (k *Masker) same(a, b int32) bool {
	for a != b && a >= 0 && b >= 0 && k.cells[a].state == k.cells[b].state {
		a, b = k.cells[a].below, k.cells[b].below
	}
	return a == b
}

// A terminalSet has room for the most terminals that the grammar compiler allows.
type terminalSet [4]uint64

func (s *terminalSet) add(t Terminal) { s[t>>6] |= 1 << (t & 63) }

func (s *terminalSet) meets(other *terminalSet) bool {
	return s[0]&other[0]|s[1]&other[1]|s[2]&other[2]|s[3]&other[3] != 0
}
