// Package editor imitates what an editor does to code as it is typed: it closes brackets and
// quotes, and guesses each new line's indentation.
package editor

import (
	"errors"
	"slices"
	"strings"

	"pushdown/internal/source"
	"pushdown/pda"
)

const (
	openers = "([{"
	closers = ")]}"
)

// A File is a valid file with what the automaton knows of each line.
type File struct {
	*source.Text
	Language *pda.Language

	machine *pda.Machine
	starts  []pda.State
}

// Read scans a valid file.
func Read(l *pda.Language, text string) (*File, error) {
	f := &File{Text: source.New(text), Language: l, machine: l.NewMachine(pda.Options{History: true})}
	for i := range f.Lines() {
		f.starts = append(f.starts, f.machine.Save())
		if !f.machine.Feed(f.Line(i)) {
			return nil, errors.New("the file does not parse")
		}
	}
	return f, nil
}

// Region returns the kind of text at a position.
func (f *File) Region(p source.Position) pda.Region {
	f.machine.Restore(f.starts[p.Line])
	f.machine.Feed(f.Line(p.Line)[:p.Byte])
	return f.machine.Region()
}

// IsCode reports whether a line begins with code, rather than a comment, a long string or nothing.
func (f *File) IsCode(line int) bool {
	const longestMark = 3
	content := f.Content(line)
	indent := len(source.Indentation(content))
	inside := f.Region(source.Position{Line: line, Byte: min(indent+longestMark, len(content))})
	return indent < len(content) && f.Region(source.Position{Line: line}) == pda.Code && (inside == pda.Code || inside == pda.ShortString)
}

// Continues reports whether a line carries on a statement that began above.
func (f *File) Continues(line int) bool {
	f.machine.Restore(f.starts[line])
	indent := source.Indentation(f.Line(line))
	// The first byte of a name settles the indentation.
	return !f.machine.Feed(indent+"x") || !f.machine.BetweenUnits()
}

// IsClause reports whether a line begins as "else" does.
func (f *File) IsClause(line int) bool {
	words := strings.FieldsFunc(f.Line(line), func(r rune) bool { return strings.ContainsRune(" \t\r\n:({}", r) })
	return len(words) > 0 && slices.Contains([]string{"else", "elif", "except", "finally", "catch", "case", "default"}, words[0]) &&
		(words[0] != "case" && words[0] != "default" || strings.ContainsAny(f.Line(line), ":>") && !strings.Contains(f.Line(line), " = "))
}

// Last returns the last line of what begins on a line: its continuation lines, body and clauses.
func (f *File) Last(line int) int {
	last, depth := line, len(source.Indentation(f.Line(line)))
	for i := line + 1; i < f.Lines(); i++ {
		if !f.IsCode(i) {
			if f.Region(source.Position{Line: i}) != pda.Code {
				last = i
			}
			continue
		}
		indent := len(source.Indentation(f.Line(i)))
		closes := strings.IndexByte(closers, f.Line(i)[indent]) >= 0
		if indent < depth || indent == depth && !closes && (!f.Language.Offside || !f.IsClause(i)) ||
			indent == depth && closes && f.Unmatched(source.Range{Start: source.Position{Line: line, Byte: depth + 1}, End: source.Position{Line: i, Byte: depth + 1}}) != "" {
			break
		}
		last = i
	}
	return last
}

// Unmatched returns the quote and brackets in r that close what was opened before it. An editor
// has typed those by itself when the user reaches r's start.
func (f *File) Unmatched(r source.Range) string {
	var unmatched []byte
	quoted := f.Region(r.Start) == pda.ShortString
	depth := 0
	for _, b := range []byte(f.Slice(r)) {
		before := f.machine.Region()
		f.machine.Feed(string([]byte{b}))
		switch {
		case quoted && strings.IndexByte(f.Language.Quotes, b) >= 0 && f.machine.Region() == pda.Code:
			unmatched, quoted = append(unmatched, b), false
		case before != pda.Code:
		case strings.IndexByte(openers, b) >= 0:
			depth++
		case strings.IndexByte(closers, b) >= 0 && depth > 0:
			depth--
		case strings.IndexByte(closers, b) >= 0:
			unmatched = append(unmatched, b)
		}
	}
	return string(unmatched)
}

// AutoClosed returns the quote and brackets that an editor has added after the cursor for those
// opened on its line.
func (f *File) AutoClosed(cursor source.Position) string {
	var open []byte
	f.machine.Restore(f.starts[cursor.Line])
	for _, b := range []byte(f.Line(cursor.Line)[:cursor.Byte]) {
		before := f.machine.Region()
		f.machine.Feed(string([]byte{b}))
		after, kind := f.machine.Region(), strings.IndexByte(openers, b)
		isQuote, last := strings.IndexByte(f.Language.Quotes, b) >= 0, len(open)-1
		switch {
		case last >= 0 && open[last] == b && (isQuote && after == pda.Code || before == pda.Code):
			open = open[:last]
		case before != pda.Code:
		case isQuote && after != pda.Code:
			open = append(open, b)
		case kind >= 0:
			open = append(open, closers[kind])
		}
	}
	slices.Reverse(open)
	return string(open)
}

// Indentation returns the indentation that a line has while it is typed. Editors cannot know
// that a Python line is a clause until its colon, and until then leave it level with the body above.
func (f *File) Indentation(line int) string {
	if f.Language.Offside && f.IsClause(line) {
		for above := line - 1; above >= 0; above-- {
			if f.IsCode(above) && !f.Continues(above) {
				if strings.HasSuffix(f.Content(above), f.Language.BlockOpener) {
					break
				}
				return source.Indentation(f.Line(above))
			}
		}
	}
	return source.Indentation(f.Line(line))
}

// Typing returns the buffer, and the cursor in it, when the user has typed as far as p. The rest
// of the statement is yet to come, but for its closers; the rest of the file is there.
func (f *File) Typing(p source.Position) (*source.Text, source.Position) {
	last := f.Last(p.Line)
	rest := source.Range{Start: p, End: source.Position{Line: last, Byte: len(f.Content(last))}}
	typed := f.Indentation(p.Line) + strings.TrimLeft(f.Line(p.Line)[:p.Byte], " \t")
	whole := source.Range{Start: source.Position{Line: p.Line}, End: rest.End}
	return f.Replace(whole, typed+f.Unmatched(rest)), source.Position{Line: p.Line, Byte: len(typed)}
}
