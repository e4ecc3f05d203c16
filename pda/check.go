package pda

import (
	"cmp"
	"strings"
	"unicode/utf8"
)

// An Error says where and why a text is refused.
type Error struct {
	Offset  int // in bytes
	Message string
}

func (e *Error) Error() string { return e.Message }

// Check judges a whole file, and returns nil if it is valid.
func (l *Language) Check(text string, version Version) *Error {
	m := l.NewMachine(Options{Version: version, History: true})
	if m.feedJudging(text) && m.End() {
		return nil
	}
	return m.locate(text)
}

// CheckPrefix is Check for a file that may be unfinished.
func (l *Language) CheckPrefix(text string, version Version) *Error {
	m := l.NewMachine(Options{Version: version, History: true})
	if m.feedJudging(text) && m.Viable() {
		return nil
	}
	return m.locate(text)
}

// feedJudging stops at the line of the first fault, which a later syntax error would otherwise hide.
func (m *Machine) feedJudging(text string) bool {
	for line := range strings.Lines(text) {
		if !m.Feed(line) || m.Faults() != 0 {
			return false
		}
	}
	return true
}

// locate explains why the machine, fed text since it was restored, is dead or not viable.
func (m *Machine) locate(text string) *Error {
	if m.Faults() != 0 {
		fault := *m.heads[0].firstFault
		fault.Offset = skipBlanks(text, fault.Offset)
		return &fault
	}
	r := m.refusal
	if len(m.heads) > 0 {
		r = refusal{after: m.heads[0].lexemeEnd, found: len(text), message: "no valid program continues this way"}
	}
	// The culprit begins after the last good lexeme, and is reported on the line where it was found.
	lineStart := strings.LastIndexByte(text[:max(r.found-1, 0)], '\n') + 1
	offset := skipBlanks(text, max(r.after, lineStart))
	switch {
	case r.terminal == Invalid && !utf8.ValidString(text[lineStart:skipLine(text, r.found)]):
		return &Error{offset, "the file is not UTF-8; save it in that encoding"}
	case r.terminal == Invalid:
		return &Error{offset, cmp.Or(r.message, "invalid character or literal")}
	case r.message != "":
		return &Error{offset, r.message}
	case r.terminal == EndOfFile:
		return &Error{len(strings.TrimRight(text, "\r\n")), "unexpected end of file"}
	}
	return &Error{offset, "unexpected " + m.Tables.Terminals[r.terminal]}
}

func skipBlanks(text string, offset int) int {
	offset = min(offset, len(text))
	return len(text) - len(strings.TrimLeft(text[offset:], " \t"))
}

func skipLine(text string, offset int) int {
	if i := strings.IndexByte(text[offset:], '\n'); i >= 0 {
		return offset + i
	}
	return len(text)
}
