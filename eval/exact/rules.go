package exact

import (
	"math"
	"slices"

	"pushdown/pda"
)

// unreachable is a distance that survives being added to.
const unreachable = math.MaxInt32

// Rules is the grammar that a set of LR tables stands for, read back from the tables so that it
// cannot differ from what the automaton runs.
type Rules struct {
	*pda.Tables
	// Symbols holds each production's right side, as columns of Moves.
	Symbols [][]int
	// File lists the productions of a whole file, each of which ends in EndOfFile.
	File []int

	entrance []int    // the symbol by which each state is entered
	kernels  [][]item // by state
}

// An item is a production of which the first dot symbols have been read.
type item struct{ production, dot int }

// ReadRules recovers the productions: a state that reduces one is reached only through its symbols.
func ReadRules(t *pda.Tables) *Rules {
	r := &Rules{
		Tables: t, Symbols: make([][]int, len(t.Productions)),
		entrance: make([]int, len(t.States)), kernels: make([][]item, len(t.States)),
	}
	sources := make([][]int, len(t.States))
	reductions := make([][]int, len(t.States))
	for state, info := range t.States {
		note := func(symbol int, move int16) {
			if move > 0 {
				r.entrance[move], sources[move] = symbol, append(sources[move], state)
			} else if move < 0 && !slices.Contains(reductions[state], int(-move)) {
				reductions[state] = append(reductions[state], int(-move))
			}
		}
		note(0, -info.Sole)
		for symbol := range t.Width {
			for _, move := range r.moves(state, symbol) {
				note(symbol, move)
			}
		}
	}
	var retrace func(state int, it item)
	retrace = func(state int, it item) {
		if it.dot == 0 || slices.Contains(r.kernels[state], it) {
			return
		}
		r.kernels[state] = append(r.kernels[state], it)
		r.Symbols[it.production][it.dot-1] = r.entrance[state]
		for _, source := range sources[state] {
			retrace(source, item{it.production, it.dot - 1})
		}
	}
	complete := func(state, production int) {
		if r.Symbols[production] == nil {
			r.Symbols[production] = make([]int, t.Productions[production].Length)
		}
		retrace(state, item{production, len(r.Symbols[production])})
	}
	for state, productions := range reductions {
		for _, p := range productions {
			complete(state, p)
		}
	}
	// The start productions are never reduced, and go back to a start state. Any of the right length will do.
	for state, symbol := range r.entrance {
		if symbol != int(pda.EndOfFile) {
			continue
		}
		start, length := state, 0
		for ; len(sources[start]) > 0; length++ {
			start = sources[start][0]
		}
		p := 1
		for r.Symbols[p] != nil || int(t.Productions[p].Length) != length {
			p++
		}
		if complete(state, p); start == int(t.Starts[pda.File]) {
			r.File = append(r.File, p)
		}
	}
	return r
}

// moves returns an entry of the table, with a fork written out.
func (r *Rules) moves(state, symbol int) []int16 {
	at := state*r.Width + symbol
	if fork := -int(r.Moves[at]) - len(r.Productions); fork >= 0 {
		return r.Forks[fork]
	}
	return r.Moves[at : at+1]
}

// target returns the state that symbol leads to, or zero.
func (r *Rules) target(state, symbol int) int { return int(max(slices.Max(r.moves(state, symbol)), 0)) }

func (r *Rules) ends(production int) bool {
	return slices.Contains(r.Symbols[production], int(pda.EndOfFile))
}

// A ruler measures how many terminals a stack is from the end of a file, side checks aside.
// It belongs to one goroutine.
type ruler struct {
	*Rules
	shortest []int             // by symbol
	exits    map[[2]int][]exit // by state and the symbol just read in it
	known    map[[2]uint64]int // by the hash of a stack and the symbol just read on it
	prefixes []uint64          // the hash of each prefix of the stack being measured
}

// An exit finishes a rule that began pops entries further down, or the file if pops is negative.
type exit struct{ pops, rule, cost int }

func newRuler(r *Rules) *ruler {
	m := &ruler{Rules: r, shortest: make([]int, r.Width), exits: map[[2]int][]exit{}, known: map[[2]uint64]int{}}
	for symbol := range m.shortest {
		if m.shortest[symbol] = unreachable; symbol < len(r.Terminals) {
			m.shortest[symbol] = 1
		}
	}
	for changed := true; changed; {
		changed = false
		for p := 1; p < len(r.Productions); p++ {
			if length, rule := m.rest(item{p, 0}), r.Productions[p].Rule; length < m.shortest[rule] {
				m.shortest[rule], changed = length, true
			}
		}
	}
	return m
}

func (m *ruler) rest(it item) (length int) {
	for _, symbol := range m.Symbols[it.production][it.dot:] {
		length += m.shortest[symbol]
	}
	return length
}

func (m *ruler) distance(stack []uint16) int {
	const maxKnown = 1 << 20
	if len(stack) == 1 {
		return 0
	}
	if len(m.known) > maxKnown {
		clear(m.known)
	}
	m.prefixes = m.prefixes[:0]
	var hash uint64
	for _, state := range stack {
		hash = fold(hash, uint64(state))
		m.prefixes = append(m.prefixes, hash)
	}
	return m.after(stack[:len(stack)-1], m.entrance[stack[len(stack)-1]])
}

// after is the distance once symbol has been read on top of stack.
func (m *ruler) after(stack []uint16, symbol int) int {
	key := [2]uint64{m.prefixes[len(stack)-1], uint64(symbol)}
	best, ok := m.known[key]
	if ok {
		return best
	}
	best = unreachable
	for _, e := range m.exitsFrom(int(stack[len(stack)-1]), symbol) {
		if e.pops < 0 {
			best = min(best, e.cost)
		} else {
			best = min(best, e.cost+m.after(stack[:len(stack)-e.pops], e.rule))
		}
	}
	m.known[key] = best
	return best
}

// exitsFrom follows the rules that begin in state, which may be circular, to those that began below it.
func (m *ruler) exitsFrom(state, symbol int) []exit {
	exits, ok := m.exits[[2]int{state, symbol}]
	if ok {
		return exits
	}
	costs := map[int]int{}
	var visit func(symbol, cost int)
	visit = func(symbol, cost int) {
		if old, seen := costs[symbol]; seen && old <= cost {
			return
		}
		costs[symbol] = cost
		for _, it := range m.kernels[m.target(state, symbol)] {
			e := exit{it.dot - 1, int(m.Productions[it.production].Rule), cost + m.rest(it)}
			if m.ends(it.production) {
				e.pops = -1
			}
			i := slices.IndexFunc(exits, func(old exit) bool { return old.pops == e.pops && old.rule == e.rule })
			switch {
			case e.pops == 0:
				visit(e.rule, e.cost)
			case i < 0:
				exits = append(exits, e)
			default:
				exits[i].cost = min(exits[i].cost, e.cost)
			}
		}
	}
	visit(symbol, 0)
	m.exits[[2]int{state, symbol}] = exits
	return exits
}

func fold(hash, value uint64) uint64 { return (hash ^ hash>>29 + value + 1) * 0x9e3779b97f4a7c15 }
