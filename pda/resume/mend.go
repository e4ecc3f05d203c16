package resume

import (
	"iter"
	"slices"
	"strings"

	"pushdown/internal/source"
	"pushdown/pda"
)

// mendable reports whether some plain ending of the cursor's line makes the whole file valid.
// The buffer is then sound apart from that line, and local scope is no way out.
func (s *Site) mendable() bool { return s.mendedBy(s.readings[0].endings) }

// opensText is mendable for the endings that open a long string or comment. One of those can also
// hide sound code down to a stray mark, so it counts only where the very next line is no code.
func (s *Site) opensText() bool {
	r := s.readings[0]
	return s.mendedBy(func(yield func(string) bool) {
		for _, mark := range r.longMarks() {
			for _, lead := range append([]string{"", " = ", "x = "}, r.missingIndents()...) {
				if !yield(lead + mark) {
					return
				}
			}
		}
	})
}

func (s *Site) mendedBy(endings iter.Seq[string]) bool {
	r := s.readings[0]
	if r.above.patched || r.above.faults > 0 {
		return false
	}
	for ending := range endings {
		after := r.read(r.above.state, source.TrimBreak(r.line)+ending+"\n")
		if !after.state.Dead() && after.fault == 0 && r.probe(after.place, r.cursor.Line+1, &r.budget) == nil {
			return true
		}
	}
	return false
}

// longMarks lists what may open or close a string or comment of several lines.
func (r *reading) longMarks() []string {
	marks := strings.Fields(r.language.BlockComment[0] + " " + r.language.BlockComment[1])
	for quote := range strings.SplitSeq(r.language.Quotes, "") {
		marks = append(marks, quote, strings.Repeat(quote, 3))
	}
	return marks
}

// missingIndents lists what would bring a blank cursor's line to the level of a block.
func (r *reading) missingIndents() []string {
	var rests []string
	for _, indent := range r.indents(r.above.outline) {
		if rest, ok := strings.CutPrefix(indent, source.TrimBreak(r.line)); ok {
			rests = append(rests, rest)
		}
	}
	return rests
}

// endings yields what the cursor's line may lack: the end of an element; the rest of a mark that opens or closes a long
// string or comment; an opening, above lines that are further in; or, on a continuation line, its lists' brackets.
func (r *reading) endings(yield func(string) bool) {
	typed := source.TrimBreak(r.line)
	if r.hint.firm && r.above.nesting > 0 && (!yield(",") || !yield(": x,")) {
		return
	}
	for _, mark := range r.longMarks() {
		for n := 1; n < len(mark); n++ {
			if strings.HasSuffix(typed, mark[:n]) && !yield(mark[n:]) {
				return
			}
		}
	}
	if !r.openings(typed, yield) {
		return
	}
	above := r.above.outline
	if above == nil || r.above.nesting == 0 || r.closers(r.above.place, 1) == "}" ||
		columns(typed) < above.indent || columns(typed) == above.indent && !r.continues(above) {
		return
	}
	for _, filler := range append([]string{"", "x", " x", "x(x"}, strings.Split(r.language.Quotes, "")...) {
		after := r.read(r.above.state, typed+filler)
		if after.state.Dead() || after.region != pda.Code {
			continue
		}
		// A brace might make up for one that is missing elsewhere, so those prove nothing.
		closers, _, _ := strings.Cut(r.closers(after.place, maxMendedLists), "}")
		for n := range len(closers) + 1 {
			for _, last := range []string{"", ",", ";", r.language.BlockOpener} {
				if !yield(filler + closers[:n] + last) {
					return
				}
			}
		}
	}
}

// openings yields the endings that make the cursor's line a header or the start of a list, if the next line is further in.
func (r *reading) openings(typed string, yield func(string) bool) bool {
	next := r.cursor.Line + 1
	if typed == "" || r.nextCode(next) != next || next == r.text.Lines() || columns(r.text.Line(next)) <= columns(typed) {
		return true
	}
	endings := []string{"(x,", " = [x,", "x(x,", " x(x x,"}
	// A blank line may be short of the level at which its header belongs.
	leads := []string{""}
	for _, rest := range r.missingIndents() {
		if rest != "" && columns(typed+rest) < columns(r.text.Line(next)) {
			leads, endings = append(leads, rest), append(endings, rest+"x(x,")
		}
	}
	for _, standIn := range r.language.Recovery.StandIns {
		if rest, ok := strings.CutPrefix(standIn.Text, strings.TrimLeft(typed, " \t")); ok {
			for _, lead := range leads {
				endings = append(endings, lead+rest)
			}
		}
	}
	return !slices.ContainsFunc(endings, func(ending string) bool { return !yield(ending) })
}

// leavesOutCloser reports whether a suggestion that ends at p has not closed a block or list that
// ends here: the cursor is level with its opener, and nothing below is further in or closes it.
func (r *reading) leavesOutCloser(p place) bool {
	if r.hint.firm || r.closingLines() == nil || p.nesting < r.above.nesting {
		return false
	}
	next := r.nextCode(r.cursor.Line + 1)
	if next == r.text.Lines() {
		return true
	}
	below := r.text.Line(next)
	code := strings.TrimSpace(below)
	return columns(below) < columns(r.line) || columns(below) == columns(r.line) && !isCloser(code[0]) && !r.isLabel(code)
}

const maxMendedLists = 4
