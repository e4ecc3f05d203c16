package resume

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"pushdown/internal/source"
)

// A rival is a trivial line in place of the cursor's, and what the suffix made of it.
type rival struct {
	first *obstacle
	// textEnd is where it leaves any long string or comment that it is in.
	textEnd int
}

// allRivals returns the first obstacles of the rivals, its witnesses' too, that have a say about
// a reading that goes from p to o. One that hides more lines in a string or comment has none,
// unless the reading dies on the first of them: that is then likely to be prose.
func (r *reading) allRivals(p place, o *obstacle) []*obstacle {
	rivals := slices.Clone(r.findRivals())
	for _, witness := range r.witnesses {
		rivals = append(rivals, witness.findRivals()...)
	}
	var all []*obstacle
	textEnd := r.textEnd(p)
	prose := o.fault == 0 && r.lineOf(o) <= r.nextCode(textEnd) && r.looksLikeProse(r.lineOf(o))
	for _, rival := range rivals {
		if rival.textEnd <= textEnd || prose {
			all = append(all, rival.first)
		}
	}
	if slices.Contains(all, nil) {
		return all
	}
	for _, delimiter := range r.delimiters() {
		after := r.read(r.above.state, source.Indentation(r.line)+delimiter+"\n")
		if after.state.Dead() || after.inLongText() && !prose {
			continue
		}
		// It turns all later code into text and text into code, unless it reads some code too.
		if first := r.probe(after.place, r.cursor.Line+1, &r.budget); r.lineOf(first) > r.textEnd(after.place)+1 || first == nil {
			all = append(all, first)
		}
	}
	return all
}

// prosePattern matches a line with the mark of a comment, or with a run of plain words.
var prosePattern = regexp.MustCompile(`^\s*(\*|\pL[\pL'-]*,?\s+[\pL'-]+,?\s+[\pL'-]+[^(;=]*$|\p{Lu}.*[.:]\s*$)`)

func (r *reading) looksLikeProse(line int) bool {
	return line < r.text.Lines() && len(r.text.Line(line)) <= maxEditedLine && prosePattern.MatchString(r.text.Line(line))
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
		if r.rivals = append(r.rivals, rival{o, r.textEnd(after.place)}); o == nil && !after.inLongText() {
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
