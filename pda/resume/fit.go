package resume

import (
	"regexp"
	"slices"
	"strings"

	"pushdown/internal/source"
	"pushdown/pda"
)

// prose matches a line with the mark of a comment, a run of plain words, or a sentence.
var prose = regexp.MustCompile(`^(\*|\pL[\pL'-]*,?\s+[\pL'-]+,?\s+[\pL'-]+[^(;={]*$|\p{Lu}.*[.:]$|\pL+:? \pL+ \pL+ \pL+ .*[^{;]$)`)

// fits reports whether a reading that is at p after the cursor's line, and goes on to o, has
// finished the cursor's statement in the way that the layout below expects.
func (r *reading) fits(p place, o *obstacle) bool {
	if p.inLongText() && p.state.Hash() == r.above.state.Hash() && r.textEnd(p) <= min(r.lineOf(o), r.text.Lines()-1) {
		return true // it stayed within a comment or string, which ends well
	}
	return r.laidOut(p, o) && r.settles(p, o)
}

// settles reports whether the cursor's statement, or its header, ends before obstacle o.
func (r *reading) settles(p place, o *obstacle) bool {
	if o == nil || o.fault != 0 {
		return true
	}
	for line := r.cursor.Line + 1; line < r.text.Lines(); line++ {
		text := r.text.Line(line)
		if line > r.cursor.Line+horizon || r.code(p, text) != "" && r.atRest(p, source.Indentation(text)) {
			return true
		}
		next := r.readLine(p.state, line).place
		// A string or comment that begins here may be what is broken.
		if (next.state.Dead() || next.inLongText()) && r.atRest(p, "") {
			return true
		}
		if next.state.Dead() {
			return closed(r.code(p, text)) > 0 && r.opensNothing(p)
		}
		p = next
	}
	return r.complete(r.onNewLine(p, true), "")
}

// laidOut follows the suffix to the first line that is level with one above the cursor, where
// the two must be inside as many brackets.
func (r *reading) laidOut(p place, o *obstacle) bool {
	opensText := p.region == pda.LongString && p.state.Hash() != r.read(r.above.state, r.line).state.Hash()
	failed, end := r.lineOf(o), min(r.text.Lines(), r.cursor.Line+horizon)
	if o != nil && o.fault != 0 {
		failed = end
	}
	var below *level // the outline of the suffix alone
	var floor shape  // its outermost level
	rest := p        // after the last code
	for line := r.cursor.Line + 1; line < end && line <= failed && !p.state.Dead(); line++ {
		text := r.text.Line(line)
		if code := r.code(p, text); code != "" {
			s, indent := shapeOf(p, text, code), source.Indentation(text)
			switch {
			case below == nil && line == failed && (opensText || len(code) <= maxEditedLine && prose.MatchString(code)):
				return false // the line may be meant to be inside a string or comment
			case below == nil && r.leavesAsFound(p, s, code, indent),
				r.language.Offside && line < failed && p.nesting == 0 && r.beginsUnit(p, indent):
				return true
			case below == nil && (line == failed && !r.atRest(p, indent) && !isCloser(code[0]) || r.lacksHeader(p, line)):
				return false
			case r.isLabel(code):
				if below == nil && line < failed && !r.opensNothing(p) {
					return true
				}
			case below.within(s.indent) != nil:
				if !below.fits(s) {
					return true // the suffix is at odds with itself, so the rest of it tells nothing
				}
				below = below.then(s, line)
			case below != nil && p.nesting != floor.nesting:
				return true // likewise
			case line == failed:
				return r.precedesBroken(p, s, code, below == nil)
			default:
				if agrees, known := r.agrees(s); !r.language.Offside && (known || !agrees) {
					return agrees
				}
				below, floor = below.then(s, line), s
			}
		}
		if p = r.readLine(p.state, line).place; p.region == pda.Code && !p.state.Dead() {
			rest = p
		}
	}
	switch {
	case failed < r.text.Lines() || end < r.text.Lines() || p.inLongText():
		return below != nil || r.atRest(rest, "")
	case below == nil:
		return r.opensNothing(rest) && r.complete(r.onNewLine(rest, true), "")
	}
	return r.opensNothing(rest)
}

// textEnd returns the first line below the cursor that a reading at p begins outside a long
// string or comment, or the number of lines if none is near.
func (r *reading) textEnd(p place) int {
	for line := r.cursor.Line + 1; line < min(r.cursor.Line+lookback, r.text.Lines()); line++ {
		if !p.inLongText() {
			return line
		}
		p = r.readLine(p.state, line).place
	}
	return r.text.Lines()
}

// agrees compares a line below the cursor with those above. It is known if one is level with it.
func (r *reading) agrees(s shape) (agrees, known bool) {
	outline := r.above.outline
	if r.hint.firm && !r.isLabel(strings.TrimSpace(r.line)) {
		if s.indent == r.own.indent && s.nesting == r.own.nesting {
			return true, true
		}
		if s.indent >= r.own.indent {
			// The suggestion may be several lines, whose last is not indented as its first.
			l := outline.within(s.indent)
			return s.indent > r.own.indent && s.nesting >= r.own.nesting || l != nil && l.indent == s.indent && outline.fits(s),
				s.indent == r.own.indent
		}
	}
	l := outline.within(s.indent)
	if l != nil && l.indent == s.indent && (s.nesting == l.nesting || !r.continues(l)) {
		return s.nesting == l.nesting, s.indent <= r.own.indent
	}
	for l != nil && r.continues(l) {
		l = l.outer
	}
	return l == nil || s.nesting >= l.nesting, false
}

// continues reports whether a level's line only carries on the one before, and so may sit anywhere.
func (r *reading) continues(l *level) bool {
	before := r.before(l)
	closes := closed(strings.TrimSpace(r.text.Line(int(l.line)))) > 0
	isElement := r.betweenElements(before) && r.closers(before, 1) != ")"
	return !closes && !isElement && !r.beginsUnit(before, r.indentOf(l))
}

// leavesAsFound reports whether p is after a whole statement in the cursor's own block.
// That will do even if the block was left open above.
func (r *reading) leavesAsFound(p place, next shape, code, indent string) bool {
	// A closer that is level with the cursor's statement wants it to be a header.
	if next.indent > r.own.indent ||
		next.indent == r.own.indent && isCloser(code[0]) && r.hint.firm && r.hint.indent != unknownIndent {
		return false
	}
	return p.nesting == r.statementNesting() && r.opensNothing(p) && r.complete(p, indent)
}

// lacksHeader reports whether the first line below is a body, and the suggestion opened none.
func (r *reading) lacksHeader(p place, line int) bool {
	indent := source.Indentation(r.text.Line(line))
	refuses := func(p place) bool { return r.read(p.state, indent+"x").state.Dead() }
	if r.language.Offside && refuses(p) && !refuses(r.above.place) && r.above.region == pda.Code {
		return true // it has left the block that the line belongs to
	}
	if columns(indent) <= r.own.indent+1 || p.nesting > r.own.nesting || r.hint.firm && r.code(r.above.place, r.line) == "" {
		return false
	}
	if r.language.Offside && p.nesting == 0 {
		return refuses(p)
	}
	if strings.TrimSpace(r.text.Line(r.cursor.Line+1)) == "" || p.state.Hash() == r.opening {
		return false
	}
	if r.betweenElements(p) {
		// Elements are often aligned further in than the line that opened their list.
		sibling := r.above.outline
		return sibling != nil && sibling.indent == r.own.indent && sibling.nesting == p.nesting && r.betweenElements(r.above.place)
	}
	return r.beginsUnit(p, indent) && r.inspector.LastLiteral(p.state) != ":"
}

// precedesBroken judges a line that ends a body and on which the reading died. The line is to
// blame if the layout holds, and it is not a closer that the reading had no place for.
// Unless it comes first, a closer may also fail because the line before it is unfinished.
func (r *reading) precedesBroken(p place, s shape, code string, first bool) bool {
	if first && !isCloser(code[0]) && r.betweenElements(p) && s.indent < r.own.indent && !r.complete(p, "") {
		return false // the list has ended, and has no closer
	}
	if isCloser(code[0]) {
		if r.read(p.state, code[:1]).state.Dead() && (first || r.atRest(p, "") || code[:1] != r.closers(p, 1)) {
			return false
		}
		s.nesting = p.nesting - 1
	} else if agrees, _ := r.agrees(s); agrees {
		return true
	} else {
		s.nesting -= unmatched(code)
	}
	agrees, _ := r.agrees(s)
	return agrees
}

// ownShape is the shape of the cursor's line.
func (r *reading) ownShape() shape {
	s := shape{indent: columns(r.line), nesting: r.above.nesting - r.hint.closed}
	if outline := r.above.outline; !r.hint.firm && outline != nil {
		// Its indentation is yet to be settled: take it to carry on from the line above.
		expected := outline.indent
		if isOpener(outline.last) || outline.last == ':' {
			expected += columns(r.language.Indent)
		}
		s.indent = max(s.indent, expected)
	}
	return s
}

// statementNesting is the number of brackets around the statement that the cursor is in.
func (r *reading) statementNesting() int32 {
	own := r.own
	if slices.ContainsFunc(r.levels(), func(indent string) bool { return r.beginsUnit(r.above.place, indent) }) {
		return own.nesting
	}
	for l := r.above.outline.within(own.indent); l != nil; l = l.outer {
		if r.beginsUnit(r.before(l), r.indentOf(l)) {
			return l.nesting
		}
	}
	return own.nesting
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
	whole := r.beginsUnit(p, indent)
	if r.language.Offside {
		whole = whole || r.beginsUnit(p, "")
	} else if whole && p.nesting > 0 {
		// A statement can begin after a header too, but there its block cannot end.
		whole = !r.read(p.state, r.closers(p, 1)).state.Dead()
	}
	return whole || len(r.sequels(p, r.levels())) > 0
}

// atRest reports whether p is after a whole statement or header, or an element of a list begun above.
func (r *reading) atRest(p place, indent string) bool {
	return r.complete(p, indent) || r.betweenElements(p) && r.opensNothing(p)
}
