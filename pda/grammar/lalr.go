package grammar

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// maxStates keeps a state within the tables' 16 bits, with room to spare.
const maxStates = 20_000

type item struct{ production, dot int }

type state struct {
	kernel, items []item
	next          map[int]int // by symbol
	parent, via   int         // the shortest way here, for labels and messages; parent is -1 at a start
	lookaheads    map[int]*terminalSet
}

type terminalSet [maxTerminals / 64]uint64

func (s *terminalSet) has(t int) bool { return s[t/64]>>(t%64)&1 != 0 }

func (s *terminalSet) include(other *terminalSet) (grew bool) {
	for i, bits := range other {
		grew = grew || bits&^s[i] != 0
		s[i] |= bits
	}
	return grew
}

// An automaton is the LR(0) machine of a grammar, with LALR(1) lookaheads.
// Its first states are the start states, so no move leads to state 0.
type automaton struct {
	*flat
	states []*state
}

func build(g *flat) (*automaton, error) {
	a := &automaton{flat: g}
	index := map[string]int{}
	add := func(kernel []item, parent, via int) int {
		slices.SortFunc(kernel, func(x, y item) int { return cmp.Or(x.production-y.production, x.dot-y.dot) })
		key := fmt.Sprint(kernel)
		if _, known := index[key]; !known {
			index[key] = len(a.states)
			a.states = append(a.states, &state{
				kernel: kernel, items: a.closure(kernel), parent: parent, via: via,
				next: map[int]int{}, lookaheads: map[int]*terminalSet{},
			})
		}
		return index[key]
	}
	for _, start := range g.starts {
		var kernel []item
		for _, p := range g.symbols[start].productions {
			kernel = append(kernel, item{p, 0})
		}
		add(kernel, -1, 0)
	}
	for i := 0; i < len(a.states); i++ {
		if len(a.states) > maxStates {
			return nil, g.errorAt(1, "the grammar needs more than %d states", maxStates)
		}
		kernels := map[int][]item{}
		for _, it := range a.states[i].items {
			if symbol, ok := a.after(it); ok {
				kernels[symbol] = append(kernels[symbol], item{it.production, it.dot + 1})
			}
		}
		for _, symbol := range slices.Sorted(maps.Keys(kernels)) {
			a.states[i].next[symbol] = add(kernels[symbol], i, symbol)
		}
	}
	a.addLookaheads()
	return a, nil
}

// after returns the symbol after an item's dot.
func (a *automaton) after(it item) (symbol int, ok bool) {
	if symbols := a.productions[it.production].symbols; it.dot < len(symbols) {
		return symbols[it.dot], true
	}
	return 0, false
}

func (a *automaton) closure(kernel []item) []item {
	items := slices.Clone(kernel)
	seen := make([]bool, len(a.symbols))
	for i := 0; i < len(items); i++ {
		if symbol, ok := a.after(items[i]); ok && !seen[symbol] {
			seen[symbol] = true
			for _, p := range a.symbols[symbol].productions {
				items = append(items, item{p, 0})
			}
		}
	}
	return items
}

// addLookaheads follows DeRemer and Pennello, "Efficient Computation of LALR(1) Look-Ahead
// Sets" (1982): it finds what can follow each move over a rule, by the relations "reads" and
// "includes", and hands that to the reductions which lead to the move.
func (a *automaton) addLookaheads() {
	type move struct{ state, symbol int }
	type flow struct{ to, from *terminalSet }
	nullable := a.derivable(func(int) bool { return false })
	follow := map[move]*terminalSet{}
	for i, s := range a.states {
		for symbol := range s.next {
			if symbol >= a.terminals {
				follow[move{i, symbol}] = &terminalSet{}
			}
		}
	}
	var reads, includes, lookbacks []flow
	for m, set := range follow {
		target := a.states[m.state].next[m.symbol]
		for symbol := range a.states[target].next {
			if symbol < a.terminals {
				set[symbol/64] |= 1 << (symbol % 64)
			} else if nullable[symbol] {
				reads = append(reads, flow{set, follow[move{target, symbol}]})
			}
		}
		for _, p := range a.symbols[m.symbol].productions {
			at, symbols := m.state, a.productions[p].symbols
			for i, symbol := range symbols {
				if symbol >= a.terminals && !slices.ContainsFunc(symbols[i+1:], func(s int) bool { return !nullable[s] }) {
					includes = append(includes, flow{follow[move{at, symbol}], set})
				}
				at = a.states[at].next[symbol]
			}
			if a.states[at].lookaheads[p] == nil {
				a.states[at].lookaheads[p] = &terminalSet{}
			}
			lookbacks = append(lookbacks, flow{a.states[at].lookaheads[p], set})
		}
	}
	for _, flows := range [][]flow{reads, includes, lookbacks} {
		for grew := true; grew; {
			grew = false
			for _, f := range flows {
				grew = f.to.include(f.from) || grew
			}
		}
	}
}
