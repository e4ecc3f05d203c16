package resume

import (
	"cmp"
	"slices"
	"strings"

	"pushdown/internal/source"
	"pushdown/pda"
)

// guesses are the readings that the text above a cursor might have been meant to have, best
// first. They depend on the cursor's line only through the hint, so they outlast keystrokes.
type guesses struct {
	at       hint
	readings []checkpoint
	searched bool
}

// maxGuesses is how many of them the suffix is asked to choose between.
const maxGuesses = 6

// withGuesses looks for an error above that the automaton has not yet died of, and reads around it.
//
// It cannot be sure: a bracket or string left open above may be one that the suggestion will
// close. So the literal reading stays too, unless what is typed is plainly a new statement.
func (s *Site) withGuesses(literal *reading) []*reading {
	d, above, readings := s.document, literal.above, []*reading{literal}
	between := func() bool { return d.beginsUnit(above.place, source.Indentation(s.line)) }
	typedFails := !s.takesTyped(above)
	leftOpen := typedFails && above.region == pda.Code && !between() ||
		!d.suits(above, s.hint) && len(d.sequels(above.place, d.indents(above.outline))) == 0
	misfit := above.misfits != nil && s.cursor.Line-int(above.misfits.line) <= lookback
	if !typedFails && !leftOpen && !misfit && !above.inLongText() && !above.lost {
		return readings
	}
	literalReach := literal.reach()
	if literalReach > d.text.Lines() && !(typedFails && leftOpen) {
		return readings
	}
	unclosed := above.inLongText() && literal.diesInLongText()
	// The first guess is the least change. The best is the one that the suffix likes most, which
	// may be making up for something that the suggestion will supply.
	var first, best *reading
	tried := 0
	for _, c := range slices.Concat(s.reposition(above), d.guessesAt(s.hint)) {
		tidier := !above.inLongText() &&
			(above.lost || typedFails || leftOpen && (d.suits(c, s.hint) || !d.rests(above) && d.rests(c)) ||
				c.misfits.total() < above.misfits.total())
		if tried < maxGuesses && (tidier || above.inLongText()) && s.takesTyped(c) {
			tried++
			guess := s.newReading(c)
			// Where the layout shows that something is wrong, the suffix need only not object.
			if guess.reach() > literalReach || tidier && guess.reach() == literalReach ||
				unclosed && tried == 1 {
				if first = cmp.Or(first, guess); best == nil || guess.reach() > best.reach() {
					best = guess
				}
				guess.witnesses = []*reading{literal}
			}
		}
	}
	if first == nil {
		return readings
	}
	literal.allOrNothing = above.inLongText()
	if s.hint.firm && leftOpen {
		literal.witnesses = []*reading{best}
	}
	if s.hint.firm && leftOpen && s.hint.closed == 0 && !between() && (typedFails || above.nesting > best.above.nesting) {
		readings = nil
	}
	return slices.Compact(append(readings, first, best))
}

// diesInLongText reports whether the string or comment around the cursor seems to have no end of its own.
func (r *reading) diesInLongText() bool {
	o := r.probe(r.above.place, r.cursor.Line+1, &r.budget)
	return o != nil && o.before.inLongText()
}

// takesTyped reports whether the bytes before the cursor can follow c, at some indentation.
func (s *Site) takesTyped(c checkpoint) bool {
	d, typed := s.document, s.typed()
	takes := func(text string) bool {
		d.machine.Restore(c.state)
		alive := d.machine.Feed(text)
		d.machine.Forgive()
		return alive && d.machine.Viable()
	}
	code := strings.TrimLeft(typed, " \t")
	if takes(typed) || code == "" {
		return true
	}
	return d.language.Offside && slices.Contains(d.clauseWords(), firstWord(code)) &&
		slices.ContainsFunc(d.indents(c.outline), func(indent string) bool { return takes(indent + code) })
}

func (d *Document) guessesAt(h hint) []checkpoint {
	if d.guesses.searched && d.guesses.at == h {
		return d.guesses.readings
	}
	d.guesses = guesses{at: h, searched: true}
	search, above := d.newSearch(h.line, h), d.trail.checkpoints[h.line]
	search.run()
	seen := map[uint64]bool{above.state.Hash(): true}
	for _, t := range search.found {
		// A guess must leave the layout in better order than it found it.
		if hash := t.last.state.Hash(); !seen[hash] && t.last.region == pda.Code && t.last.misfits.total() <= above.misfits.total() {
			seen[hash] = true
			d.guesses.readings = append(d.guesses.readings, t.last)
		}
	}
	return d.guesses.readings
}

// reposition reads only the headers around the cursor and the innermost body, for when the
// trail has lost its way. It returns one checkpoint or none.
func (s *Site) reposition(above checkpoint) []checkpoint {
	d := s.document
	if d.locator == nil || !above.lost {
		return nil
	}
	at, line := d.trail.checkpoints[0], s.cursor.Line
	skip := func(patch string, line int) {
		if next, _ := d.advance(at, line, &patch); !next.state.Dead() {
			at = next
		}
	}
	for _, header := range d.locator.Enclosing(d.text, s.cursor.Line) {
		text := d.text.Slice(header) + "\n"
		if at.outline == nil && d.read(at.state, text).state.Dead() {
			text = d.language.FunctionHost[0] + "\n" + text
		}
		skip(text, header.Start.Line)
		line = header.End.Line + 1
	}
	if s.cursor.Line-line > lookback {
		line = s.cursor.Line
	}
	for ; line < s.cursor.Line; line++ {
		skip(d.text.Line(line), line)
	}
	at.patched = true
	return []checkpoint{at}
}
