package pylex

import (
	"slices"
	"unicode/utf8"

	"pushdown/pda"
	"pushdown/pda/lex"
)

// The Flags of a string in Python 2, where the two cannot be joined. They are also bits of Count.
const (
	Unicode   = 1 << 22 // a unicode string
	HighBytes = 1 << 23 // a byte string that is not ASCII
)

var ordinaryText = byteSet(func(b byte) bool {
	return b >= ' ' && b < utf8.RuneSelf && b != '"' && b != '\'' && b != '\\' && b != '{' && b != '}'
})

func quote(s *pda.LexState) byte {
	if s.Mode&doubleQuoted != 0 {
		return '"'
	}
	return '\''
}

func (l *Lexer) stringTerminal(s *pda.LexState) pda.Terminal {
	switch {
	case s.Mode&formatted != 0:
		return l.formatEnd
	case s.Mode&binary != 0 && !l.python2:
		return l.bytes
	}
	return l.text
}

func (l *Lexer) openString(s *pda.LexState, prefix *word, quote byte, out *pda.Lexeme) {
	s.Mode |= prefix.stringFlags
	if quote == '"' {
		s.Mode |= doubleQuoted
	}
	if s.Mode&(unicodeLiterals|binary) == unicodeLiterals {
		s.Mode |= wide
	}
	if s.Mode&formatted != 0 {
		out.Terminal = prefix.opens
	}
	noteString(s, out)
	move(s, afterQuote, 0)
}

func (l *Lexer) openingQuotes(s *pda.LexState, b byte, out *pda.Lexeme) int {
	switch {
	case place(s) == afterQuote && b == quote(s):
		move(s, afterTwoQuotes, 0)
		return 1
	case place(s) == afterQuote:
		move(s, inString, 0)
	case b == quote(s):
		s.Mode |= long
		noteString(s, out)
		move(s, inString, 0)
		return 1
	default:
		l.closeString(s, out)
	}
	return 0
}

func (l *Lexer) closeString(s *pda.LexState, out *pda.Lexeme) {
	out.Terminal, out.Word, out.Flags = l.stringTerminal(s), s.Word, s.Count&lengthMask
	if l.python2 {
		out.Flags = StringKind(s)
	}
	reset(s, inCode)
}

// StringKind returns the Flags that the Python 2 string being read is sure to have.
func StringKind(s *pda.LexState) uint64 {
	isRead := func(prefix string) bool { return s.Word == lex.Hash(prefix) }
	if s.Mode&wide != 0 || place(s) == inName && slices.ContainsFunc([]string{"u", "U", "ur", "uR", "Ur", "UR"}, isRead) {
		return Unicode
	}
	return s.Count & HighBytes
}

func (l *Lexer) stringText(s *pda.LexState, text string, out *pda.Lexeme) int {
	i := 0
	if s.Mode&(stepMask|partialMask) == 0 && s.Count&inPattern == 0 {
		for i < len(text) && ordinaryText[text[i]] {
			i++
		}
		if i == len(text) {
			return i
		}
	}
	b, quotes := text[i], step(s)
	if b == quote(s) && s.Mode&partialMask == 0 {
		if s.Mode&long == 0 || quotes == 2 {
			l.closeString(s, out)
		} else {
			move(s, inString, quotes+1)
		}
		return i + 1
	}
	for range quotes {
		addByte(s, quote(s))
	}
	move(s, inString, 0)
	switch {
	case b >= utf8.RuneSelf && s.Mode&binary != 0 && !l.python2:
		return i + refuse(out, "a bytes literal can contain only ASCII characters")
	case b >= utf8.RuneSelf || b == 0 || s.Mode&partialMask != 0:
		l.noteHighByte(s)
		addByte(s, b)
		return i + textByte(s, b, out)
	case b == '\\':
		noteBackslash(s)
		move(s, inEscape, 0)
	case (b == '\n' || b == '\r') && s.Mode&long == 0:
		return i + refuse(out, "the string is not closed on its line")
	case b == '{' && s.Mode&(inSpec|afterField) == inSpec:
		l.openField(s, out)
	case b == '{' && s.Mode&formatted != 0:
		move(s, afterOpenBrace, 0)
	case b == '}' && s.Mode&inSpec != 0:
		l.closeField(s, out)
	case b == '}' && s.Mode&formatted != 0:
		move(s, afterCloseBrace, 0)
	default:
		addByte(s, b)
	}
	return i + 1
}

func (l *Lexer) noteHighByte(s *pda.LexState) {
	if l.python2 {
		s.Count |= HighBytes
	}
}
