package grammar

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"pushdown/pda"
)

// A Grammar is a compiled grammar, with the names that its language's Go code refers to.
type Grammar struct {
	Tables  *pda.Tables
	Tokens  []string // those of %token, numbered from pda.FirstTerminal
	Actions []string // numbered from 1
}

// Compile compiles the text of a grammar. Its errors name the file, the line and the rule.
func Compile(name, text string) (*Grammar, error) {
	f, err := parse(name, text)
	if err != nil {
		return nil, err
	}
	g, err := flatten(f)
	if err != nil {
		return nil, err
	}
	a, err := build(g)
	if err != nil {
		return nil, err
	}
	tables, err := a.tables()
	if err != nil {
		return nil, err
	}
	return &Grammar{Tables: tables, Tokens: f.tokens, Actions: g.actions[1:]}, nil
}

func (a *automaton) tables() (*pda.Tables, error) {
	t := &pda.Tables{Width: len(a.symbols), Moves: make([]int16, len(a.states)*len(a.symbols))}
	for _, s := range a.symbols[:a.terminals] {
		t.Terminals = append(t.Terminals, s.name)
	}
	for _, p := range a.productions {
		t.Productions = append(t.Productions, p.Production)
	}
	for i := range t.Starts {
		t.Starts[i] = uint16(i)
	}
	undeclared := conflicts{}
	for i, s := range a.states {
		t.States = append(t.States, a.describe(t, i))
		row := t.Moves[i*t.Width:]
		for symbol, target := range s.next {
			row[symbol] = int16(target)
		}
		reductions := slices.Sorted(maps.Keys(s.lookaheads))
		for terminal := range a.terminals {
			var moves []int16
			if row[terminal] != 0 {
				moves = append(moves, row[terminal])
			}
			for _, p := range reductions {
				if s.lookaheads[p].has(terminal) {
					moves = append(moves, int16(-p))
				}
			}
			switch {
			case len(moves) == 1:
				row[terminal] = moves[0]
			case len(moves) > 1:
				a.checkDeclared(i, terminal, moves, undeclared)
				row[terminal] = addFork(t, moves)
			}
		}
	}
	errs := undeclared.errors(a)
	if len(t.Productions)+len(t.Forks) > math.MaxInt16 {
		errs = append(errs, a.errorAt(1, "the grammar has too many forks"))
	}
	for _, fork := range a.forks {
		if !fork.used {
			errs = append(errs, a.errorAt(fork.line, "this %%fork matches no conflict"))
		}
	}
	return t, errors.Join(errs...)
}

func addFork(t *pda.Tables, moves []int16) int16 {
	i := slices.IndexFunc(t.Forks, func(fork []int16) bool { return slices.Equal(fork, moves) })
	if i < 0 {
		i, t.Forks = len(t.Forks), append(t.Forks, moves)
	}
	return int16(-len(t.Productions) - i)
}

func (a *automaton) describe(t *pda.Tables, i int) pda.StateInfo {
	s := a.states[i]
	name := a.label(i)
	if !slices.Contains(t.Labels, name) {
		t.Labels = append(t.Labels, name)
	}
	info := pda.StateInfo{Label: pda.Label(slices.Index(t.Labels, name))}
	if len(s.next) == 0 && len(s.items) == 1 && len(s.lookaheads) == 1 {
		info.Sole = int16(s.items[0].production)
	}
	for symbol := range s.next {
		if r := a.symbols[symbol].rule; r != nil && !strings.HasSuffix(a.symbols[symbol].name, "+") {
			info.BeginsUnit = info.BeginsUnit || slices.Contains(a.units, r.name)
		}
	}
	return info
}

// label names a state after the rule of its kernel items. A helper rule gives way to the rule
// that called for it.
func (a *automaton) label(i int) string {
	owner := func(it item) *flatSymbol { return &a.symbols[a.productions[it.production].Rule] }
	items := a.states[i].kernel
	for range a.symbols { // helpers may call each other in a circle
		if named := slices.IndexFunc(items, func(it item) bool { return !owner(it).helper }); named >= 0 {
			return owner(items[named]).rule.name
		}
		helper := int(a.productions[items[0].production].Rule)
		for range items[0].dot {
			i = a.states[i].parent
		}
		items = slices.DeleteFunc(slices.Clone(a.states[i].items), func(it item) bool {
			symbol, ok := a.after(it)
			return !ok || symbol != helper || it.dot == 0 && int(a.productions[it.production].Rule) == helper
		})
	}
	return owner(items[0]).rule.name
}

// conflicts groups the undeclared conflicts by the rules that they could reduce.
type conflicts map[string]*conflict

type conflict struct {
	state, terminal int // the first example
	line            int
	terminals       []string
}

func (a *automaton) checkDeclared(state, terminal int, moves []int16, undeclared conflicts) {
	var rules []string
	line := 0
	for _, move := range moves {
		if move < 0 {
			r := a.symbols[a.productions[-move].Rule].rule
			rules, line = append(rules, r.name), r.line
		}
	}
	name := a.symbols[terminal].name
	for _, fork := range a.forks {
		if slices.Contains(fork.terminals, name) &&
			!slices.ContainsFunc(rules, func(r string) bool { return !slices.Contains(fork.rules, r) }) {
			fork.used = true
			return
		}
	}
	slices.Sort(rules)
	key := strings.Join(slices.Compact(rules), " ")
	if undeclared[key] == nil {
		undeclared[key] = &conflict{state: state, terminal: terminal, line: line}
	}
	if c := undeclared[key]; !slices.Contains(c.terminals, name) {
		c.terminals = append(c.terminals, name)
	}
}

func (undeclared conflicts) errors(a *automaton) []error {
	var errs []error
	for _, rules := range slices.Sorted(maps.Keys(undeclared)) {
		c := undeclared[rules]
		var path, readings []string
		for s := a.states[c.state]; s.parent >= 0; s = a.states[s.parent] {
			path = append(path, a.symbols[s.via].name)
		}
		slices.Reverse(path)
		s := a.states[c.state]
		for _, it := range s.items {
			symbol, shifts := a.after(it)
			if set := s.lookaheads[it.production]; shifts && symbol == c.terminal || !shifts && set != nil && set.has(c.terminal) {
				readings = append(readings, a.format(it))
			}
		}
		const shown = 6
		errs = append(errs, a.errorAt(c.line, "conflict after %s, before %s:\n\t%s\n  rewrite the rules, or declare: %%fork %s : %s",
			strings.Join(path, " "), a.symbols[c.terminal].name, strings.Join(readings[:min(shown, len(readings))], "\n\t"),
			rules, strings.Join(c.terminals, " ")))
	}
	return errs
}

func (a *automaton) format(it item) string {
	p := a.productions[it.production]
	var names []string
	for _, symbol := range p.symbols {
		names = append(names, a.symbols[symbol].name)
	}
	return fmt.Sprintf("%s: %s", a.symbols[p.Rule].name, strings.Join(slices.Insert(names, it.dot, "•"), " "))
}
