package resume

import (
	"slices"
	"strings"

	"pushdown/internal/source"
	"pushdown/pda"
)

// A Scope is how much a suggestion promises.
type Scope uint8

// The scopes, weakest first.
const (
	// None allows no stop.
	None Scope = iota
	// Local promises a complete statement that is valid in its place and adds no error.
	Local
	// File promises that the whole file parses.
	File
)

func (s Scope) String() string { return [...]string{"none", "local", "file"}[s] }

// A Site is the automaton's view of one cursor. It serves until it is [Site.Outdated].
type Site struct {
	// LineStart is the state before the first byte of the cursor's line, with old faults forgiven.
	LineStart pda.State
	// Machine has the options that LineStart needs. The caller may use it freely between calls.
	Machine *pda.Machine

	document *Document
	version  int
	cursor   source.Position
	hint     hint
	line     string // the cursor's, with its line break
	// literal reads the text above as it stands, repaired only where the automaton died.
	// Guess, if there is one, also undoes an error that has yet to surface. Either may be nil.
	literal, guess *reading
	// budget is the bytes that probes may still read.
	budget int
	scopes map[stop]Scope
}

type stop struct {
	state uint64
	from  int
}

// probeRounds is how many times over one site's probes may read the file. A probe that joins no
// earlier one is rare, and mostly follows a suggestion that opens a string or a class.
const probeRounds = 12

func (d *Document) newSite(cursor source.Position) (*Site, error) {
	s := &Site{
		Machine: d.lent, document: d, version: d.version, cursor: cursor, hint: d.hintAt(cursor.Line),
		line: d.text.Line(cursor.Line), budget: probeRounds*d.text.Size() + searchBudget, scopes: map[stop]Scope{},
	}
	if err := d.extend(cursor.Line, s.hint); err != nil {
		return nil, err
	}
	above := d.trail.checkpoints[cursor.Line]
	if d.read(above.state, s.typed()).tooDeep {
		return nil, errTooDeep
	}
	s.literal = &reading{Site: s, Document: d, above: above}
	s.addGuess()
	switch {
	case s.guess == nil:
		s.LineStart = above.state
	case s.literal == nil:
		s.LineStart = s.guess.above.state
	default:
		s.LineStart = above.state.WithGuess(s.guess.above.state)
	}
	return s, nil
}

func (s *Site) typed() string { return s.line[:s.cursor.Byte] }

// hintAt describes a line. Editors leave a blank line at any indentation, so the code below has a say.
func (d *Document) hintAt(line int) hint {
	text := d.text.Content(line)
	h := hint{line: line, indent: source.Indentation(text), closed: closed(strings.TrimSpace(text))}
	if next := d.nextCode(line + 1); h.indent == text && next < d.text.Lines() {
		below := source.Indentation(d.text.Line(next))
		if isCloser(d.text.Line(next)[len(below)]) && columns(below) >= columns(text) {
			h.indent = unknownIndent
		} else if columns(below) > columns(text) {
			h.indent = below
		}
	}
	return h
}

// nextCode returns the first line from this one on that looks like code, or the number of lines.
func (d *Document) nextCode(line int) int {
	for end := min(line+lookback, d.text.Lines()); line < end; line++ {
		if d.code(place{}, d.text.Line(line)) != "" {
			return line
		}
	}
	return d.text.Lines()
}

// Outdated reports whether the caller must ask [Document.At] again: the text has changed, or a
// side check has turned out to need the file's history. An outdated site allows no stop.
func (s *Site) Outdated() bool { return s.version != s.document.version || s.document.missedHistory() }

// Stop returns the scope of a suggestion that ends in state, where the real suffix begins at
// byte from of the cursor's line.
func (s *Site) Stop(state pda.State, from int) Scope {
	if s.Outdated() || state.Dead() || from < 0 || from > len(s.line) {
		return None
	}
	key := stop{state.Hash(), from}
	scope, known := s.scopes[key]
	if known {
		return scope
	}
	switch {
	case s.guess == nil:
		scope = s.literal.judge(state, from)
	case s.literal == nil:
		scope = s.guess.judge(state, from)
	default:
		literal, guess := state.Split()
		if scope = s.literal.judge(literal, from); scope == None {
			scope = s.guess.judge(guess, from)
		}
	}
	if s.Outdated() {
		return None
	}
	s.scopes[key] = scope
	return scope
}

// BeginsUnit reports whether a line at or above the cursor starts a statement or declaration,
// or could if it is blank. That is not known of a line that is broken.
func (s *Site) BeginsUnit(line int) (begins, known bool) {
	d := s.document
	if s.Outdated() || line < 0 || line > s.cursor.Line || d.extend(s.cursor.Line, s.hint) != nil {
		return false, false
	}
	before := d.trail.checkpoints[line]
	if line < s.cursor.Line && d.trail.checkpoints[line+1].patch != nil {
		return false, false
	}
	if line == s.cursor.Line && s.guess != nil {
		before = s.guess.above
	}
	text := d.text.Content(line)
	indent, code := source.Indentation(text), d.code(before.place, text)
	if code == "" {
		return slices.ContainsFunc(d.indents(before.outline), func(i string) bool { return d.beginsUnit(before.place, i) }), true
	}
	continues := func(clause string) bool { return strings.HasPrefix(code, clause) }
	return !isCloser(code[0]) && !slices.ContainsFunc(d.language.Clauses, continues) && d.beginsUnit(before.place, indent), true
}
