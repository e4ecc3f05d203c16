package resume

import (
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
const maxGuesses = 8

// withGuesses looks for an error above that the automaton has not yet died of, and reads around it.
//
// It cannot be sure: a bracket or string left open above may be one that the suggestion will
// close. So the literal reading stays too, unless what is typed is plainly a new statement.
func (s *Site) withGuesses(literal *reading) []*reading {
	d, above, readings := s.document, literal.above, []*reading{literal}
	if above.inLongText() {
		return s.withTextAsCode(literal)
	}
	own := s.hint
	own.indent = source.Indentation(s.line)
	between := func() bool { return d.beginsUnit(above.place, own.indent) }
	typedFails := !s.takesTyped(above)
	leftOpen := typedFails && !between() ||
		(!d.suits(above, s.hint) || !own.firm && !d.rests(above) && !d.suits(above, own)) &&
			len(d.sequels(above.place, d.indents(above.outline))) == 0
	misfit := above.misfits != nil && s.cursor.Line-int(above.misfits.line) <= lookback
	if !typedFails && !leftOpen && !misfit && !above.lost {
		return readings
	}
	literalReach := literal.reach()
	if literalReach > d.text.Lines() && (!typedFails || !leftOpen) {
		return readings
	}
	if !own.firm { // with so little to go on, a guess must at least read the next line
		literalReach = max(literalReach, min(d.nextCode(s.cursor.Line+1)+1, d.text.Lines()))
	}
	guesses := s.choose(slices.Concat(s.reposition(above), d.guessesAt(s.hint)), func(guess *reading) bool {
		c := guess.above
		// Where the layout shows that something is wrong, the suffix need only not object.
		evident := above.lost || typedFails || c.misfits.total() < above.misfits.total()
		if !evident && (!leftOpen || !d.suits(c, s.hint) && (d.rests(above) || !d.rests(c))) {
			return false
		}
		return guess.reach() > literalReach || guess.reach() == literalReach && (evident || own.firm || literalReach == d.text.Lines())
	})
	for _, guess := range guesses {
		guess.witnesses = readings
	}
	if len(guesses) > 0 && own.firm && leftOpen {
		best := guesses[len(guesses)-1]
		literal.witnesses = []*reading{best}
		beginsWithWord := firstWord(s.line[len(own.indent):]) != ""
		if own.closed == 0 && !between() && (typedFails || beginsWithWord && above.nesting > best.above.nesting) {
			return guesses
		}
	}
	return slices.Concat(readings, guesses)
}

// withTextAsCode is withGuesses inside a long string or comment, which may have been opened by mistake.
func (s *Site) withTextAsCode(literal *reading) []*reading {
	d, readings := s.document, []*reading{literal}
	if literal.reach() > d.text.Lines() {
		return readings
	}
	endless := literal.textEnd(literal.above.place) == d.text.Lines()
	endedReach := 0
	if ended, can := literal.endText(); can {
		endedReach = min(d.lineOf(d.probe(ended, s.cursor.Line+1, &s.budget)), d.text.Lines()+1)
	}
	guesses := s.choose(d.guessesAt(s.hint), func(guess *reading) bool {
		// One line of prose may happen to parse, but hardly two.
		isCode, last := guess.above.region == pda.Code, guess.above.outline
		holdsCode := isCode && last != nil &&
			d.trail.checkpoints[last.line].inLongText() && d.trail.checkpoints[max(last.line-1, 0)].inLongText()
		literal.allOrNothing = literal.allOrNothing || holdsCode
		// Unless code is typed, the cursor's line may simply be where the text is to end.
		return holdsCode || endless && isCode ||
			guess.reach() > literal.reach()+clearLead && (isCode && s.hint.firm || guess.reach() > endedReach)
	})
	return slices.Concat(readings, guesses)
}

// choose returns up to two of the candidates that take what is typed and are plausible. The first
// is the least change. The last is the one that the suffix likes most, though it may be making up
// for something that the suggestion will supply.
func (s *Site) choose(candidates []checkpoint, plausible func(*reading) bool) []*reading {
	var chosen []*reading
	tried := 0
	for _, c := range candidates {
		if tried == maxGuesses || !s.takesTyped(c) {
			continue
		}
		tried++
		if guess := s.newReading(c); plausible(guess) && (chosen == nil || guess.reach() > chosen[len(chosen)-1].reach()) {
			chosen = append(chosen[:min(len(chosen), 1)], guess)
		}
	}
	return chosen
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
		// A guess must leave the layout in no worse order, where the text as it stands has one.
		if hash := t.last.state.Hash(); !seen[hash] &&
			(above.inLongText() || t.last.region == pda.Code && t.last.misfits.total() <= above.misfits.total()) {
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
