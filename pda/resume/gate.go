package resume

import (
	"slices"
	"strings"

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

	rivals    []*obstacle // the first obstacle of each, once found
	hasRivals bool
}

// Bounds on one verdict.
const (
	// maxObstacles is how many old faults and missing sequels a verdict looks past.
	maxObstacles = 2000
	// horizon is how far below the cursor the layout is consulted.
	horizon = 400
)

func (r *reading) judge(state pda.State, from int) Scope {
	if r.machine.Restore(state); state.Dead() || r.machine.Faults() != 0 {
		return None
	}
	rest := r.read(state, r.line[from:])
	if rest.state.Dead() || r.budget < 0 {
		return None
	}
	scope := File
	old := r.read(r.above.state, r.line[:from])
	if r.above.patched || r.above.faults > 0 || r.read(r.above.state, r.typed()).fault != 0 || rest.fault != 0 {
		scope = Local
	}
	if rest.fault != 0 && rest.fault != r.read(old.state, r.line[from:]).fault {
		return None
	}
	o := r.probe(rest.place, r.cursor.Line+1, &r.budget)
	switch {
	case o == nil:
		return scope
	case r.excuses(rest.place, o):
		return Local
	}
	return None
}

// excuses reports whether all the obstacles from o on were there before the suggestion.
func (r *reading) excuses(after place, o *obstacle) bool {
	first := o
	fits := func() bool { return r.fits(after, first) }
	if o.fault == 0 && !fits() {
		return false
	}
	rivals := r.allRivals()
	for range maxObstacles {
		if o == nil {
			return true
		}
		if o.fault == 0 {
			if next, needed := r.afterSequel(o); needed {
				o = next
				continue
			}
		}
		line, shared, alike := r.lineOf(o), false, true
		for i := range rivals {
			for rivals[i] != nil && rivals[i].fault != 0 && r.lineOf(rivals[i]) < line {
				rivals[i] = r.beyond(rivals[i], &r.budget)
			}
			switch rival := rivals[i]; {
			case r.lineOf(rival) > line || r.lineOf(rival) == line && o.fault == 0 && rival.fault != 0:
				return false
			case r.lineOf(rival) == line && rival.fault != 0:
				shared = shared || rival.fault == o.fault
				alike = alike && rival.resume.state.Hash() == o.resume.state.Hash()
			}
		}
		if o.fault == 0 {
			return first.fault == 0 || fits()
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

// afterSequel supplies the later statement that a reading died for want of, if that is why it did.
func (r *reading) afterSequel(o *obstacle) (next *obstacle, needed bool) {
	for _, p := range r.sequels(r.onNewLine(o.resume, o.fromEnd == 0), r.levels()) {
		if next := r.probe(p, r.lineOf(o), &r.budget); r.lineOf(next) > r.lineOf(o) || p.state.Hash() != o.resume.state.Hash() && next.fault == 0 {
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
		if sibling == nil || sibling.indent != indent || !r.beginsUnit(r.before(sibling), r.indentOf(sibling)) {
			continue
		}
		old := r.probe(r.before(sibling), next, &r.budget)
		for n := 0; n < maxObstacles && r.lineOf(old) < line && old.fault != 0; n++ {
			old = r.beyond(old, &r.budget)
		}
		if r.lineOf(old) > next || old.fault != 0 {
			return r.lineOf(old) == line && old.fault == o.fault
		}
	}
	return false
}

// before returns the place before the line of a level.
func (r *reading) before(l *level) place {
	// Warm may have repaired the lines above with the cursor's own in view. This cannot fail: At did it.
	_ = r.extend(r.cursor.Line, r.hint)
	return r.trail.checkpoints[l.line].place
}

// allRivals returns the first obstacles of the rivals of both readings.
func (r *reading) allRivals() []*obstacle {
	var all []*obstacle
	for _, each := range []*reading{r.literal, r.guess} {
		if each != nil {
			all = append(all, each.findRivals()...)
		}
	}
	return all
}

// reach returns the furthest line on which a rival meets its first obstacle.
func (r *reading) reach() int {
	reach := r.cursor.Line
	for _, o := range r.findRivals() {
		reach = max(reach, min(r.lineOf(o), r.text.Lines()+1))
	}
	return reach
}

func (r *reading) findRivals() []*obstacle {
	if r.hasRivals {
		return r.rivals
	}
	r.hasRivals = true
	seen := map[uint64]bool{}
	for text := range r.rivalLines {
		after := r.read(r.above.state, text)
		if after.state.Dead() || seen[after.state.Hash()] {
			continue
		}
		seen[after.state.Hash()] = true
		o := r.probe(after.place, r.cursor.Line+1, &r.budget)
		// A rival that makes up for a bracket missing elsewhere proves nothing.
		if text != r.line && !r.fits(after.place, o) {
			continue
		}
		if r.rivals = append(r.rivals, o); o == nil {
			break
		}
	}
	return r.rivals
}

// rivalLines yields the trivial lines that might be what the cursor's is meant to be.
func (r *reading) rivalLines(yield func(string) bool) {
	if !yield(r.line) || !yield("\n") {
		return
	}
	recovery, indent, code := &r.language.Recovery, source.Indentation(r.line), strings.TrimSpace(r.line)
	indents := []string{indent}
	if code == "" && r.language.Offside {
		indents = r.indents(r.above.outline)
	}
	for _, indent := range indents {
		if !yield(indent + recovery.Filler + "\n") {
			return
		}
		for _, standIn := range recovery.StandIns {
			if (standIn.For.MatchString(code) || standIn.For.MatchString("")) && !yield(indent+standIn.Text+"\n") {
				return
			}
		}
	}
}

// fits reports whether a reading that is at p after the cursor's line, and goes on to o, has
// finished the cursor's statement in the way that the layout below expects.
func (r *reading) fits(p place, o *obstacle) bool {
	last := r.text.Lines()
	failed := r.lineOf(o)
	if o != nil && o.fault != 0 {
		failed = last + 1
	}
	own, statement := r.ownShape(), r.statement()
	outline, first, inside := r.above.outline, true, false
	if strings.TrimSpace(r.line) != "" {
		outline = outline.then(own, r.cursor.Line)
	}
	for line := r.cursor.Line + 1; line <= min(failed, r.cursor.Line+horizon) && !p.state.Dead(); line++ {
		if line == last {
			return (first || line < failed) && r.opensNothing(p) && r.complete(r.onNewLine(p, true), "")
		}
		text := r.text.Line(line)
		if code := r.code(p, text); code != "" {
			s, indent := shapeOf(p, text, code), source.Indentation(text)
			complete := func() bool { return r.complete(p, indent) }
			if first && s.indent <= own.indent && p.nesting == statement.nesting && r.opensNothing(p) && complete() {
				return true // it left the blocks as it found them
			}
			agrees := outline.fits(s) || s.indent == own.indent && s.nesting == own.nesting
			if s.indent <= statement.indent && (isCloser(code[0]) || r.beginsUnit(p, indent) || line == failed) {
				return agrees && (line < failed || complete())
			}
			if first {
				// The error may lie within the cursor's statement or its body, short of any such line.
				first = false
				opened := p.nesting > own.nesting || r.language.Offside
				inside = agrees && (s.indent <= own.indent || opened || !r.beginsUnit(p, indent)) &&
					(line < failed || opened && r.beginsUnit(p, indent))
			}
			if line == failed && isCloser(code[0]) && s.indent <= own.indent {
				return false
			}
		}
		p = r.readLine(p.state, line).place
	}
	return inside
}

// ownShape is the shape of the cursor's line.
func (r *reading) ownShape() shape {
	s := shape{indent: columns(r.line), nesting: r.above.nesting - r.hint.closed}
	if outline := r.above.outline; strings.TrimSpace(r.line) == "" && outline != nil {
		// A blank line may be at any indentation: take it to carry on from the line above.
		s.indent = max(s.indent, outline.indent)
	}
	return s
}

// statement is the shape of the first line of the statement that the cursor is in.
func (r *reading) statement() shape {
	own := r.ownShape()
	if r.hint.closed > 0 && r.above.outline.within(own.indent) == nil ||
		slices.ContainsFunc(r.levels(), func(indent string) bool { return r.beginsUnit(r.above.place, indent) }) {
		return own
	}
	for l := r.above.outline.within(own.indent); l != nil; l = l.outer {
		if r.beginsUnit(r.before(l), r.indentOf(l)) {
			return l.shape
		}
	}
	return own
}

// opensNothing reports whether every bracket open at p was open above the cursor's line.
func (r *reading) opensNothing(p place) bool {
	open := r.inspector.Open(p.state)
	return len(open) == 0 || slices.Contains(r.inspector.Open(r.above.state), open[0])
}

// complete reports whether p is after a whole statement, which may be waiting for a later one.
func (r *reading) complete(p place, indent string) bool {
	if p.region != pda.Code {
		return false
	}
	return r.beginsUnit(p, indent) || r.language.Offside && r.beginsUnit(p, "") || len(r.sequels(p, r.levels())) > 0
}
