package soak

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"go.lsp.dev/uri"

	"pushdown/completion"
	"pushdown/eval/client"
	"pushdown/internal/source"
)

// maxPending is how many replies may be outstanding between steps.
const maxPending = 40

// noise is what scrambling inserts: the characters that columns, line breaks and lexers get wrong.
var noise = []string{"", "", "😀", "μ", "\n", "\r\n", "\r", "\t", "    ", "(", ")", "{", "}", "\"", "'", "`", "\\", "#", "/*", "x = 1\n", "\ufeff"}

// A buffer holds a valid file between steps.
type buffer struct {
	*client.Document
	language *language
	name     string
	slot     int
	broken   bool // for now, elsewhere than at the cursor
}

func (s *session) step(b *buffer) (err error) {
	switch n := s.random.IntN(20); {
	case n < 12:
		err = s.retype(b)
	case n < 16:
		err = s.scramble(b)
	case n < 19:
		err = s.act(b)
	default:
		err = s.reopen(b)
	}
	if err == nil && len(s.pending) > maxPending {
		err = s.settle()
	}
	return err
}

func (s *session) chance(probability float64) bool { return s.random.Float64() < probability }

// pause lets the server get some way, or no way, into a request.
func (s *session) pause() {
	time.Sleep(time.Duration(s.random.IntN(1<<s.random.IntN(16))) * time.Microsecond)
}

func (s *session) reopen(b *buffer) (err error) {
	if b.Document != nil {
		if err := b.Close(); err != nil {
			return err
		}
	}
	f := b.language.files[s.random.IntN(len(b.language.files))]
	if b.name = f.name; s.chance(0.3) && !strings.Contains(f.text, "\r") {
		f.text = strings.ReplaceAll(f.text, "\n", "\r\n")
	}
	// The folder is the language's name, so that a setting can tell dialects apart.
	address := uri.URI(fmt.Sprintf("soak:/%s/%d%s", b.language.Name, b.slot, b.language.Extensions[0]))
	b.Document, err = s.client.Open(address, b.language.EditorIDs[0], f.text)
	return err
}

func (s *session) edit(b *buffer, edits ...completion.Edit) error {
	s.Edits += len(edits)
	return b.Edit(edits...)
}

// position picks a place between two characters of a line.
func (s *session) position(text *source.Text, line int) source.Position {
	content := text.Content(line)
	offset := s.random.IntN(len(content) + 1)
	for offset < len(content) && !utf8.RuneStart(content[offset]) {
		offset++
	}
	return source.Position{Line: line, Byte: offset}
}

// retype cuts the end off a line, types some of it again with requests in between, and puts back the rest.
func (s *session) retype(b *buffer) error {
	cursor := s.position(b.Text, s.random.IntN(b.Text.Lines()))
	cut := b.Text.Content(cursor.Line)[cursor.Byte:]
	ending := b.language.ending(b.Text.Content(cursor.Line))
	defer func() { b.broken = false }()
	if err := s.edit(b, completion.Edit{Range: source.Range{Start: cursor, End: source.Position{Line: cursor.Line, Byte: cursor.Byte + len(cut)}}}); err != nil {
		return err
	}
	for keys := s.random.IntN(8); keys > 0 && cut != ""; keys-- {
		_, size := utf8.DecodeRuneInString(cut)
		if err := s.edit(b, completion.Edit{Range: source.Range{Start: cursor, End: cursor}, Text: cut[:size]}); err != nil {
			return err
		}
		cursor.Byte, cut = cursor.Byte+size, cut[size:]
		b.broken = cursor.Byte < ending
		if err := s.ask(b, cursor); err != nil {
			return err
		}
	}
	if b.broken = cursor.Byte < ending; !b.broken && s.chance(0.5) {
		if err := s.await(b, cursor); err != nil {
			return err
		}
	}
	return s.edit(b, completion.Edit{Range: source.Range{Start: cursor, End: cursor}, Text: cut})
}

// ending returns how much of a line a statement above it needs: a leading closer, or a clause such
// as "except". With less of the line, the file is unfinished elsewhere than at the cursor.
func (l *language) ending(line string) int {
	indent := source.Indentation(line)
	for _, start := range slices.Concat(l.Clauses, []string{")", "]", "}"}) {
		if strings.HasPrefix(line[len(indent):], start) {
			return len(indent) + len(start)
		}
	}
	return 0
}

// scramble makes batches of random edits with requests among them, and then restores the file.
func (s *session) scramble(b *buffer) error {
	original := b.Text.String()
	b.broken = true
	defer func() { b.broken = false }()
	for range 1 + s.random.IntN(5) {
		var edits []completion.Edit
		for text := b.Text; len(edits) == 0 || s.chance(0.4); {
			edit := s.randomEdit(text)
			edits, text = append(edits, edit), text.Replace(edit.Range, edit.Text)
		}
		if err := s.edit(b, edits...); err != nil {
			return err
		}
		line := min(edits[0].Range.Start.Line+s.random.IntN(4), b.Text.Lines()-1)
		if err := s.ask(b, s.position(b.Text, line)); err != nil {
			return err
		}
	}
	if err := s.compare(b); err != nil {
		return err
	}
	if s.chance(0.5) {
		return s.edit(b, completion.Edit{Range: source.Range{End: b.Text.End()}, Text: original})
	}
	s.Edits++
	return b.SetText(original)
}

func (s *session) randomEdit(text *source.Text) completion.Edit {
	first := s.random.IntN(text.Lines())
	r := source.Range{Start: s.position(text, first), End: s.position(text, min(first+s.random.IntN(3), text.Lines()-1))}
	if r.End.Line == first && r.End.Byte < r.Start.Byte {
		r.End = r.Start
	}
	return completion.Edit{Range: r, Text: noise[s.random.IntN(len(noise))]}
}
