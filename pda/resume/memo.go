package resume

import (
	"math"

	"pushdown/pda"
)

// A place is a state between two lines, and what the layout needs to know of it.
type place struct {
	state   pda.State
	nesting int32
	region  pda.Region
}

// A move is the result of reading some text. Its state is dead after a syntax error.
type move struct {
	place
	fault   uint64 // the digest of the faults raised, which the state has been forgiven
	tooDeep bool
}

// A step is a remembered move over one line.
type step struct {
	move
	from uint64 // the hash of the state before the line
	// obstacle is the first from this line on, if probed.
	obstacle *obstacle
	probed   bool
	next     *step // a less recently used step of the same line
}

// An obstacle is a line that a reading cannot pass cleanly. Nil is a clean end of the file.
type obstacle struct {
	// fromEnd locates the line, which edits above do not move. Zero is the end of the file.
	fromEnd int
	fault   uint64 // zero for a syntax error
	// before and after are on either side of the line. After a syntax error there is nothing.
	before, after place
}

// ways is how many steps a line keeps: the buffer's own, and a few that suggestions lead to.
const ways = 4

// A memo holds each line's steps, in a gap buffer whose gap follows the edits.
type memo struct {
	above, below []*step // below is in reverse
	// probedFrom is a line above which no step is probed.
	probedFrom int
	path       []*step // scratch for probe
}

func (m *memo) slot(line int) **step {
	if line < len(m.above) {
		return &m.above[line]
	}
	return &m.below[len(m.above)+len(m.below)-1-line]
}

// replace follows an edit. Steps stay true wherever their line moves; obstacles above it do not.
func (m *memo) replace(line, removed, added int) {
	for i := m.probedFrom; i < line; i++ {
		for s := *m.slot(i); s != nil; s = s.next {
			s.obstacle, s.probed = nil, false
		}
	}
	m.probedFrom = max(m.probedFrom-removed, line) + added
	for len(m.above) > line {
		m.below = append(m.below, pop(&m.above))
	}
	for len(m.above) < line {
		m.above = append(m.above, pop(&m.below))
	}
	for range removed {
		pop(&m.below)
	}
	m.above = append(m.above, make([]*step, added)...)
}

func pop(steps *[]*step) *step {
	last := len(*steps) - 1
	s := (*steps)[last]
	(*steps)[last], *steps = nil, (*steps)[:last]
	return s
}

func (d *Document) placeOf(s pda.State) place {
	if s.Dead() {
		return place{}
	}
	return place{s, int32(d.inspector.Nesting(s)), d.inspector.Region(s)}
}

// read feeds text to a state.
func (d *Document) read(from pda.State, text string) move {
	m := d.machine
	m.Restore(from)
	if !m.Feed(text) {
		return move{tooDeep: m.OverLimit()}
	}
	// A fault that only some readings have must stay with them, in case the others die.
	fault := m.Faults()
	if fault != 0 {
		m.Forgive()
	}
	to := d.placeOf(m.Save())
	if to.nesting > MaxNesting {
		return move{tooDeep: true}
	}
	return move{place: to, fault: fault}
}

// readLine is read for a line of the buffer, from memory if it can.
func (d *Document) readLine(from pda.State, line int) *step {
	first, hash := d.memo.slot(line), from.Hash()
	link := first
	for n := 1; *link != nil && (*link).from != hash && n < ways; n++ {
		link = &(*link).next
	}
	s := *link
	if s != nil {
		*link = s.next
	}
	if s == nil || s.from != hash {
		s = &step{move: d.read(from, d.text.Line(line)), from: hash}
	}
	s.next, *first = *first, s
	return s
}

// lineOf returns the line of an obstacle. The end of the file is the line after the last.
func (d *Document) lineOf(o *obstacle) int {
	if o == nil {
		return math.MaxInt
	}
	return d.text.Lines() - o.fromEnd
}

// probe reads from a line on, to the first obstacle. It ends where it joins an earlier probe,
// and takes the bytes that it reads from the budget.
func (d *Document) probe(from place, line int, budget *int) (found *obstacle) {
	d.memo.probedFrom = min(d.memo.probedFrom, line)
	path := d.memo.path[:0]
	for ; ; line++ {
		fromEnd := d.text.Lines() - line
		if fromEnd <= 0 {
			found = d.end(from)
			break
		}
		s := d.readLine(from.state, line)
		if s.probed {
			found = s.obstacle
			break
		}
		*budget -= len(d.text.Line(line))
		path = append(path, s)
		if s.state.Dead() || s.fault != 0 {
			found = &obstacle{fromEnd, s.fault, from, s.place}
			break
		}
		from = s.place
	}
	for _, s := range path {
		s.obstacle, s.probed = found, true
	}
	clear(path)
	d.memo.path = path
	return found
}

func (d *Document) end(from place) *obstacle {
	m := d.machine
	if m.Restore(from.state); m.End() {
		return nil
	}
	return &obstacle{fault: m.Faults(), before: from}
}

// beyond returns the obstacle after a fault.
func (d *Document) beyond(o *obstacle, budget *int) *obstacle {
	if o.fromEnd == 0 {
		return nil
	}
	return d.probe(o.after, d.lineOf(o)+1, budget)
}
