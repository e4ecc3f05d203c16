package lsp

import (
	"unicode/utf16"

	"go.lsp.dev/protocol"

	"pushdown/internal/source"
)

// bytePosition converts from UTF-16. As the protocol asks, a position past the end of its line
// or of the text falls back to that end. One inside a surrogate pair falls back to its start.
func bytePosition(text *source.Text, p protocol.Position) source.Position {
	if int64(p.Line) >= int64(text.Lines()) {
		return text.End()
	}
	line, units := text.Content(int(p.Line)), int64(p.Character)
	for offset, r := range line {
		if units -= int64(utf16.RuneLen(r)); units < 0 {
			return source.Position{Line: int(p.Line), Byte: offset}
		}
	}
	return source.Position{Line: int(p.Line), Byte: len(line)}
}

// byteRange converts from UTF-16, and puts the ends in order.
func byteRange(text *source.Text, r protocol.Range) source.Range {
	start, end := bytePosition(text, r.Start), bytePosition(text, r.End)
	if end.Line < start.Line || end.Line == start.Line && end.Byte < start.Byte {
		start, end = end, start
	}
	return source.Range{Start: start, End: end}
}

// utf16Position converts from bytes.
func utf16Position(text *source.Text, p source.Position) protocol.Position {
	units := 0
	for _, r := range text.Line(p.Line)[:p.Byte] {
		units += utf16.RuneLen(r)
	}
	return protocol.Position{Line: uint32(p.Line), Character: uint32(units)}
}
