package resume

import (
	"slices"
	"sync"

	"pushdown/internal/source"
	"pushdown/pda"
)

// A reading is one account of the text above the cursor, and the gate for what follows from it.
//
// A suggestion whose probe meets an obstacle is in local scope only if the obstacle is not its
// own doing. Two independent tests decide that. The suggestion must leave the brackets as the
// indentation below expects them ([reading.fits]). And no rival, a trivial line put in place
// of the cursor's, may get further through the suffix: that would show the fault to be here.
type reading struct {
	*Site
	*Document
	above checkpoint
	own   shape // of the cursor's line

	rivals    []rival
	hasRivals bool
	// witnesses are the other readings that are sound enough for their rivals to count here.
	witnesses []*reading
	// allOrNothing rules out local scope: the reading is inside a string or comment that may be a mistake.
	allOrNothing bool
}

// Bounds on one verdict.
const (
	// maxObstacles is how many old faults a verdict looks past.
	maxObstacles = 2000
	// maxSequels is how many statements may be waiting for a later one.
	maxSequels = 4
	// horizon is how far below the cursor the layout is consulted.
	horizon = 400
	// clearLead is how many lines further than a suggestion a rival must get.
	clearLead = 3
)

func (s *Site) newReading(above checkpoint) *reading {
	r := &reading{Site: s, Document: s.document, above: above}
	r.own = r.ownShape()
	return r
}

func (r *reading) judge(state pda.State, from int) Scope {
	if r.machine.Restore(state); state.Dead() || r.machine.Faults() != 0 {
		return None
	}
	rest := r.read(state, r.bytes[from:])
	if rest.state.Dead() || r.budget < 0 {
		return None
	}
	scope := File
	if r.above.patched || r.above.faults > 0 || r.read(r.above.state, r.typed()).fault != 0 || rest.fault != 0 {
		scope = Local
	}
	if rest.fault != 0 && !r.hadOnLine(state, from, rest.fault) {
		return None
	}
	o := r.probe(rest.place, r.cursor.Line+1, &r.budget)
	switch {
	case o == nil:
		return scope
	case r.allOrNothing || r.leavesOutCloser(rest.place) || !r.excuses(rest.place, o):
		return None
	// This comes last, since a string that is never closed is read to the end of the file.
	case o.fault == 0 && r.lineOf(o) == r.nextCode(r.cursor.Line+1) && r.mayOpenText():
		return None
	}
	return Local
}

// hadOnLine reports whether the rest of the cursor's line raises a fault without the suggestion too.
// One that comes before the next word is no old mistake: it says that what is typed is unfinished.
func (r *reading) hadOnLine(state pda.State, from int, fault uint64) bool {
	rest, without := source.TrimBreak(r.bytes[from:]), r.read(r.above.state, r.bytes[:from])
	word := len(firstWord(rest))
	for word < len(rest) && !isWord(rest[word]) {
		word++
	}
	return r.read(state, rest[:word]).fault == 0 &&
		r.read(state, rest).fault == fault && r.read(without.state, rest).fault == fault
}

// excuses reports whether all the obstacles from o on were there before the suggestion.
func (r *reading) excuses(after place, o *obstacle) bool {
	fits := sync.OnceValue(func() bool { return r.fits(after, o) })
	if o.fault == 0 && !fits() || o.fault != 0 && r.isOwnMember(after, o) {
		return false
	}
	return r.passes(o, r.allRivals(after, o), fits, maxSequels)
}

// isOwnMember reports whether fault o lies directly inside a bracket that the suggestion opened,
// where it may come of a name in the header, as a constructor's does. No stand-in can tell.
func (r *reading) isOwnMember(after place, o *obstacle) bool {
	if o.before.nesting != after.nesting || r.opensNothing(after) ||
		after.state.Hash() == r.read(r.above.state, r.line).state.Hash() {
		return false
	}
	p := after
	for line := r.cursor.Line + 1; line < r.lineOf(o) && p.nesting >= after.nesting; line++ {
		p = r.readLine(p.state, line).place
	}
	return p.nesting == after.nesting
}

// passes compares a reading's obstacles with its rivals', one at a time, supplying some sequels.
func (r *reading) passes(o *obstacle, rivals []*obstacle, fits func() bool, sequels int) bool {
	for range maxObstacles {
		if o == nil {
			return true
		}
		if o.fault == 0 && sequels > 0 {
			if next, needed := r.afterSequel(o); needed && r.passes(next, slices.Clone(rivals), fits, sequels-1) {
				return true
			}
		}
		line, shared, alike := r.lineOf(o), false, true
		for i := range rivals {
			for rivals[i] != nil && rivals[i].fault != 0 && r.lineOf(rivals[i]) < line {
				rivals[i] = r.beyond(rivals[i], &r.budget)
			}
			switch rival := rivals[i]; {
			case r.outruns(rival, o):
				return false
			case r.lineOf(rival) == line && rival.fault != 0:
				shared = shared || rival.fault == o.fault
				alike = alike && rival.after.state.Hash() == o.after.state.Hash()
			}
		}
		if o.fault == 0 {
			return fits()
		}
		if !shared && !r.hadFault(o) {
			return false
		}
		if shared && alike && fits() {
			return true // from here on it is a rival's equal
		}
		o = r.beyond(o, &r.budget)
	}
	return false
}

// outruns reports whether a rival shows that obstacle o can be avoided. One that dies soon after
// it shows little, and one that dies of a string has only hidden code inside another.
func (r *reading) outruns(rival, o *obstacle) bool {
	switch ahead := r.lineOf(rival) - r.lineOf(o); {
	case rival == nil:
		return true
	case rival.before.inLongText():
		return false
	case rival.fault != 0:
		return ahead > 0 || ahead == 0 && o.fault == 0
	default:
		return ahead > clearLead || ahead > 0 && rival.fromEnd == 0 && o.fault != 0
	}
}

// afterSequel supplies the later statement that a reading died for want of, if that is why it did.
func (r *reading) afterSequel(o *obstacle) (next *obstacle, needed bool) {
	for _, p := range r.sequels(r.onNewLine(o.before, o.fromEnd == 0), r.levels()) {
		if next := r.probe(p, r.lineOf(o), &r.budget); r.lineOf(next) > r.lineOf(o) || p.state.Hash() != o.before.state.Hash() && next.fault == 0 {
			return next, true
		}
	}
	return nil, false
}

// onNewLine ends the file's last line, which has no line break.
func (r *reading) onNewLine(p place, atEnd bool) place {
	if atEnd {
		if ended := r.read(p.state, "\n"); !ended.state.Dead() && ended.fault == 0 {
			return ended.place
		}
		return place{state: p.state, region: pda.ShortString}
	}
	return p
}

// levels lists the indentations at which the suggestion may have left a statement.
func (r *reading) levels() []string {
	own := source.Indentation(r.line)
	return append([]string{own, own + r.language.Indent}, r.indents(r.above.outline)...)
}

// hadFault reports whether the buffer has a fault when it is read without the cursor's statement.
func (r *reading) hadFault(o *obstacle) bool {
	line := r.lineOf(o)
	for next := r.nextCode(r.cursor.Line + 1); next <= min(line, r.cursor.Line+horizon, r.text.Lines()-1); next = r.nextCode(next + 1) {
		indent := columns(r.text.Line(next))
		sibling := r.above.outline.within(indent)
		if sibling == nil || sibling.indent != indent || !r.beginsUnit(r.before(sibling), r.indentOf(sibling)) ||
			r.readLine(r.before(sibling).state, next).inLongText() {
			continue
		}
		old := r.probe(r.before(sibling), next, &r.budget)
		for n := 0; n < maxObstacles && r.lineOf(old) < line && old.fault != 0; n++ {
			old = r.beyond(old, &r.budget)
		}
		if r.lineOf(old) > line || r.lineOf(old) == line && old.fault != 0 {
			return r.lineOf(old) == line && old.fault == o.fault
		}
	}
	// No other reading gets there. A fault within one line of a later statement is that line's own.
	return o.fromEnd > 0 && r.beginsUnit(o.before, source.Indentation(r.text.Line(line)))
}

// before returns the place before the line of a level.
func (r *reading) before(l *level) place {
	// Warm may have repaired the lines above with the cursor's own in view. This cannot fail: At did it.
	_ = r.extend(r.cursor.Line, r.hint)
	return r.trail.checkpoints[l.line].place
}
