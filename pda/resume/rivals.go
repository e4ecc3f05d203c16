package resume

import (
	"slices"
	"strings"
	"unicode"

	"pushdown/internal/source"
)

// A rival is a trivial line in place of the cursor's, and what the suffix made of it.
type rival struct {
	first *obstacle
	// textEnd is where it leaves any long string or comment that it is in.
	textEnd   int
	unchanged bool // it is the line as it stands
}

// allRivals returns the first obstacles of the rivals, its witnesses' too, that have a say about
// a reading that goes from p to o. One that hides more lines in a string or comment has none.
func (r *reading) allRivals(p place, o *obstacle) []*obstacle {
	rivals := slices.Clone(r.findRivals())
	for _, witness := range r.witnesses {
		rivals = append(rivals, witness.findRivals()...)
	}
	var all []*obstacle
	textEnd := r.textEnd(p)
	for _, rival := range rivals {
		if rival.textEnd <= textEnd || o.before.inLongText() || rival.unchanged && rival.first == nil {
			all = append(all, rival.first)
		}
	}
	if ended, can := r.endText(); can && (o.before.inLongText() || !r.hides(ended, r.lineOf(o))) {
		all = append(all, r.probe(ended, r.cursor.Line+1, &r.budget))
	}
	return all
}

// endText returns the place after a cursor's line that only ends the string or comment that it is in.
func (r *reading) endText() (ended place, can bool) {
	if !r.above.inLongText() {
		return place{}, false
	}
	for _, end := range r.longMarks() {
		if after := r.read(r.above.state, end+"\n"); !after.state.Dead() && !after.inLongText() {
			return after.place, true
		}
	}
	return place{}, false
}

// hides reports whether a reading at p takes a line not far below for part of a string or comment.
func (r *reading) hides(p place, line int) bool {
	if line > min(r.cursor.Line+horizon, r.text.Lines()) {
		return false
	}
	for i := r.cursor.Line + 1; i < line && !p.state.Dead(); i++ {
		p = r.readLine(p.state, i).place
	}
	return p.inLongText()
}

// reach returns the furthest line on which a rival meets its first obstacle.
func (r *reading) reach() int {
	reach := r.cursor.Line
	for _, rival := range r.findRivals() {
		reach = max(reach, min(r.lineOf(rival.first), r.text.Lines()+1))
	}
	return reach
}

func (r *reading) findRivals() []rival {
	if r.hasRivals {
		return r.rivals
	}
	r.hasRivals = true
	seen, closedLine := map[uint64]bool{}, r.closedLine()
	for text := range r.rivalLines {
		after := r.read(r.above.state, text)
		if after.state.Dead() || seen[after.state.Hash()] {
			continue
		}
		seen[after.state.Hash()] = true
		o := r.probe(after.place, r.cursor.Line+1, &r.budget)
		// A rival that makes up for a bracket missing elsewhere proves nothing.
		if text != r.line && text != closedLine && !r.fits(after.place, o) {
			continue
		}
		if r.rivals = append(r.rivals, rival{o, r.textEnd(after.place), text == r.line}); o == nil && !after.inLongText() {
			break
		}
	}
	return r.rivals
}

// closedLine returns the cursor's line with its innermost list closed, or as it is if it is in none.
func (r *reading) closedLine() string {
	text := source.TrimBreak(r.line)
	if after := r.read(r.above.state, text); r.hint.firm && !after.state.Dead() {
		if closer := r.closers(after.place, 1); closer != "}" {
			return text + closer + "\n"
		}
	}
	return r.line
}

// closingLines returns the closers that belong on the cursor's line: it holds no other code,
// and is level with the line that opened the block or list above it.
func (r *reading) closingLines() []string {
	indent, last := columns(r.line), r.above.outline
	opening := last.within(indent)
	if opening == nil || opening == last || opening.indent != indent || r.language.Offside && !isOpener(opening.last) ||
		opening.nesting >= r.above.nesting || r.hint.firm && r.hint.closed == 0 {
		return nil
	}
	closers := r.closers(r.above.place, r.above.nesting-opening.nesting)
	return []string{closers, closers + ",", closers + ";", closers + "()", closers + r.language.BlockOpener}
}

// rivalLines yields the trivial lines that might be what the cursor's is meant to be.
func (r *reading) rivalLines(yield func(string) bool) {
	if !yield(r.line) || !yield("\n") || !yield(r.closedLine()) {
		return
	}
	indent, code := source.Indentation(r.line), strings.TrimSpace(r.line)
	lines := []string{r.language.Recovery.Filler, "x", "x,"}
	// A single word may be the start of any header, and so may a line that has a body under it.
	anyHeader := !strings.ContainsFunc(code, func(c rune) bool { return !unicode.IsLetter(c) })
	if next := r.cursor.Line + 1; r.nextCode(next) == next && next < r.text.Lines() &&
		columns(r.text.Line(next)) > columns(indent)+1 && r.code(r.above.place, r.line) != "" {
		lines = append(lines, "x(", "x = [", "x = {")
		anyHeader = anyHeader || !r.language.Offside
	}
	for _, standIn := range r.language.Recovery.StandIns {
		if standIn.For.MatchString(code) || anyHeader && standIn.For.MatchString("") {
			lines = append(lines, standIn.Text)
		}
	}
	lines = append(lines, r.closingLines()...)
	indents := []string{indent}
	if !r.hint.firm && r.language.Offside {
		indents = r.indents(r.above.outline)
	}
	for _, indent := range indents {
		for _, line := range lines {
			if !yield(indent + line + "\n") {
				return
			}
		}
	}
}
