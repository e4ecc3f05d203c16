package resume

import (
	"slices"
	"strings"
	"unicode"

	"pushdown/internal/source"
)

// allRivals returns the first obstacles of the reading's rivals and its witnesses'.
func (r *reading) allRivals() []*obstacle {
	all := slices.Clone(r.findRivals())
	for _, witness := range r.witnesses {
		all = append(all, witness.findRivals()...)
	}
	if slices.Contains(all, nil) {
		return all
	}
	// A delimiter turns code into text and text into code, so it must read a long way to count.
	for _, delimiter := range r.delimiters() {
		if after := r.read(r.above.state, source.Indentation(r.line)+delimiter+"\n"); !after.state.Dead() {
			if o := r.probe(after.place, r.cursor.Line+1, &r.budget); r.lineOf(o) > min(r.cursor.Line+lookahead, r.text.Lines()) {
				all = append(all, o)
			}
		}
	}
	return all
}

// delimiters lists the marks of long strings and comments that the cursor's line may be meant to hold.
func (r *reading) delimiters() []string {
	var delimiters []string
	code, comment := strings.TrimSpace(r.line), r.language.BlockComment
	for quote := range strings.SplitSeq(r.language.Quotes, "") {
		if r.above.inLongText() || code == "" || strings.Contains(code, quote) {
			delimiters = append(delimiters, strings.Repeat(quote, 3))
		}
	}
	switch {
	case comment[0] == "":
	case r.above.inLongText():
		delimiters = append(delimiters, comment[1])
	case strings.HasPrefix(comment[0], code):
		delimiters = append(delimiters, comment[0])
	}
	return delimiters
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
