package pda

import (
	"iter"
	"slices"
)

// A reading is what the parser needs of a lexeme.
type reading struct{ terminal, alternative Terminal }

// A modeGraph is a lexer without its Context, as a finite automaton over bytes. It learns each
// step from the lexer when that step is first taken.
type modeGraph struct {
	lexer  Lexer
	lexeme Lexeme

	ids      map[uint64]int32
	modes    []mode      // the first few stand for stepUnknown and the other outcomes
	yields   [][]reading // the first is empty
	yieldIDs map[[2]int32]int32
	pendings map[terminalSet]*terminalSet
	bytes    int // roughly, of memory held
}

// What a step may lead to in place of a mode.
const (
	stepUnknown = iota
	stepInvalid
	stepUndecided
	firstMode
)

// stepBlock divides the bytes into four, since most modes are within a character and see only one quarter.
const stepBlock = 64

type mode struct {
	blocks       [256 / stepBlock]*[stepBlock]modeStep
	value        uint64
	pending      *terminalSet // shared among equal sets; nil if the lexer is committed to nothing
	knowsPending bool
}

type modeStep struct{ next, yields int32 }

func newModeGraph(lexer Lexer) modeGraph {
	return modeGraph{
		lexer: lexer, ids: map[uint64]int32{}, modes: make([]mode, firstMode),
		yields: [][]reading{nil}, yieldIDs: map[[2]int32]int32{}, pendings: map[terminalSet]*terminalSet{},
	}
}

func (g *modeGraph) id(value uint64) int32 {
	id, ok := g.ids[value]
	if !ok {
		id = int32(len(g.modes))
		g.ids[value], g.modes = id, append(g.modes, mode{value: value})
		g.bytes += 96
	}
	return id
}

func (g *modeGraph) step(from int32, b byte) modeStep {
	if block := g.modes[from].blocks[b/stepBlock]; block != nil && block[b%stepBlock].next != stepUnknown {
		return block[b%stepBlock]
	}
	return g.learn(from, b)
}

func (g *modeGraph) learn(from int32, b byte) modeStep {
	var step modeStep
	lex := LexState{Mode: g.modes[from].value}
	for lexeme := range g.scan(&lex, string([]byte{b})) {
		switch lexeme.terminal {
		case Invalid:
			step.next = stepInvalid
		case Undecided:
			step.next = stepUndecided
		default:
			step.yields = g.extend(step.yields, lexeme)
		}
	}
	if step.next == stepUnknown {
		step.next = g.id(lex.Mode)
	}
	block := &g.modes[from].blocks[b/stepBlock]
	if *block == nil {
		*block = new([stepBlock]modeStep)
		g.bytes += 8 * stepBlock
	}
	(*block)[b%stepBlock] = step
	return step
}

// extend returns the index of a list of yields with one more.
func (g *modeGraph) extend(yields int32, lexeme reading) int32 {
	key := [2]int32{yields, int32(lexeme.terminal)<<16 | int32(lexeme.alternative)}
	id, ok := g.yieldIDs[key]
	if !ok {
		id = int32(len(g.yields))
		g.yieldIDs[key], g.yields = id, append(g.yields, append(slices.Clip(g.yields[yields]), lexeme))
	}
	return id
}

// scan yields the lexemes of text, up to one that is Invalid or Undecided.
func (g *modeGraph) scan(lex *LexState, text string) iter.Seq[reading] {
	return func(yield func(reading) bool) {
		for {
			g.lexeme = Lexeme{}
			text = text[g.lexer.Scan(lex, text, &g.lexeme):]
			if t := g.lexeme.Terminal; t == NoLexeme || !yield(reading{t, g.lexeme.Alternative}) || t < FirstTerminal {
				return
			}
		}
	}
}

func (g *modeGraph) learnPending(m *mode) {
	m.knowsPending = true
	terminals := g.lexer.Pending(&LexState{Mode: m.value})
	if terminals == nil {
		return
	}
	var set terminalSet
	for _, t := range terminals {
		set.add(t)
	}
	if g.pendings[set] == nil {
		g.pendings[set] = new(set)
	}
	m.pending = g.pendings[set]
}
