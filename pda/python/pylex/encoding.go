package pylex

import (
	"slices"
	"unicode"
	"unicode/utf8"

	"pushdown/pda"
)

// A comment on one of the first two lines may name the file's encoding. Only UTF-8 is read, but
// a file of ASCII alone is the same in most others.

const (
	byteOrderMark = "\ufeff"
	cookieLead    = "coding"
)

// The steps of inHeadIndent, and those of inHeadComment beyond the bytes of cookieLead.
const (
	afterCR          = 1
	beforeCookieName = uint64(len(cookieLead)) + 1
)

// The step of inCookie is the length of the name so far, and these.
const (
	cookieLengthMask = 1<<6 - 1
	owesSeparator    = 1 << 6
	irregular        = 1 << 7 // has a leading or doubled separator
)

// suffixed lists the encodings whose names may go on after a hyphen, as "utf-8-unix" does.
var suffixed = []string{"utf_8", "latin_1", "iso_8859_1", "iso_latin_1"}

func (l *Lexer) head(s *pda.LexState, text string, out *pda.Lexeme) int {
	switch place(s) {
	case atFileStart:
		return l.fileStart(s, text[0], out)
	case inHeadIndent:
		return headIndentation(s, text)
	case inHeadComment:
		return l.headComment(s, text[0], out)
	}
	return l.cookie(s, text[0], out)
}

func (l *Lexer) fileStart(s *pda.LexState, b byte, out *pda.Lexeme) int {
	seen := step(s)
	switch {
	case b == byteOrderMark[seen] && seen == 2:
		s.Mode |= afterByteOrderMark
		move(s, inHeadIndent, 0)
		return 1
	case b == byteOrderMark[seen]:
		move(s, atFileStart, seen+1)
		return 1
	case seen > 0:
		// The bytes so far begin a name instead.
		reset(s, inName)
		move(s, inName, rootStep)
		for _, b := range []byte(byteOrderMark[:seen]) {
			l.foreignLetter(s, b, out)
		}
		return 0
	case l.python2:
		s.Mode |= asciiOnly
	}
	move(s, inHeadIndent, 0)
	return 0
}

func headIndentation(s *pda.LexState, text string) int {
	crlf := step(s) == afterCR && text[0] == '\n'
	if move(s, inHeadIndent, 0); crlf {
		return 1
	}
	if blanks := measure(s, text); blanks > 0 {
		return blanks
	}
	switch b := text[0]; {
	case b == '#':
		s.Word = 0
		move(s, inHeadComment, 0)
	case s.Mode&onSecondLine != 0 || b != '\n' && b != '\r':
		s.Mode = s.Mode&lastingFlags | inIndent
		return 0
	default:
		s.Word, s.Mode = 0, s.Mode|onSecondLine
		if b == '\r' {
			move(s, inHeadIndent, afterCR)
		}
	}
	return 1
}

func (l *Lexer) headComment(s *pda.LexState, b byte, out *pda.Lexeme) int {
	seen := step(s)
	switch {
	case b >= utf8.RuneSelf || b == 0 || s.Mode&partialMask != 0:
		s.Mode |= afterHighByte
		move(s, inHeadComment, 0)
		return characterByte(s, b, out)
	case b == '\n' || b == '\r':
		if s.Mode&afterHighByte != 0 {
			refuseIfASCIIOnly(s)
		}
		move(s, inHeadIndent, 0)
		return 0
	case seen == beforeCookieName && isCookieByte(b):
		move(s, inCookie, 0)
		return 0
	case seen == beforeCookieName && (b == ' ' || b == '\t'):
	case seen < beforeCookieName-1 && b == cookieLead[seen], seen == beforeCookieName-1 && (b == ':' || b == '='):
		move(s, inHeadComment, seen+1)
	case seen > 0:
		move(s, inHeadComment, 0)
		return 0
	}
	return 1
}

func isCookieByte(b byte) bool { return nameBytes[b] || b == '-' || b == '.' }

// cookie reads the encoding's name, in which case and runs of separators do not count.
// Word is its place in the list of names.
func (l *Lexer) cookie(s *pda.LexState, b byte, out *pda.Lexeme) int {
	if undecided(s, out) {
		return 0
	}
	names, flags := l.encodings(), step(s)&^cookieLengthMask
	if s.Mode&afterByteOrderMark != 0 {
		names = wordList{"utf_8" + utf8Mark}
	}
	at := cursor{int(s.Word), int(step(s) & cookieLengthMask)}
	separator, known := b == '-' || b == '_', true
	switch {
	case !isCookieByte(b) || separator && flags == 0 && slices.Contains(suffixed, names.text(at)):
		_, isUTF8 := names.next(at, utf8Mark[0])
		_, isOther := names.next(at, otherMark[0])
		endCookie(s, isUTF8, isUTF8 || isOther)
		return 0
	case separator && at.length == 0:
		flags = irregular
	case separator && flags&owesSeparator != 0:
		flags |= irregular
	case separator:
		flags |= owesSeparator
	default:
		if flags&owesSeparator != 0 {
			at, known = names.next(at, '_')
		}
		if flags &^= owesSeparator; known {
			at, known = names.next(at, byte(unicode.ToLower(rune(b))))
		}
	}
	if !known || flags&irregular != 0 && s.Mode&afterByteOrderMark != 0 {
		endCookie(s, false, false)
		return 0
	}
	s.Word = uint64(at.index)
	move(s, inCookie, flags|uint64(at.length))
	return 1
}

func endCookie(s *pda.LexState, isUTF8, known bool) {
	s.Mode &^= asciiOnly
	if !known {
		s.Mode |= owesCookieFault
	} else if !isUTF8 {
		if s.Mode |= asciiOnly; s.Mode&afterHighByte != 0 {
			refuseIfASCIIOnly(s)
		}
	}
	reset(s, inComment)
}

// refuseIfASCIIOnly is called at a byte beyond ASCII. A file gets this fault once.
func refuseIfASCIIOnly(s *pda.LexState) {
	if s.Mode&asciiOnly != 0 {
		s.Mode = s.Mode&^asciiOnly | owesEncodingFault
	}
}
