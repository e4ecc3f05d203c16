package pylex

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"pushdown/pda"
)

// belowPlane16 is added to the step of a \U escape that began 001, where only 0 can follow.
const belowPlane16 = 1 << 4

// notText is a byte that UTF-8 never has.
const notText = 0xFF

// escape reads one byte after a backslash in a string.
func (l *Lexer) escape(s *pda.LexState, b byte, out *pda.Lexeme) int {
	switch place(s) {
	case inEscape:
		return l.escapeLetter(s, b)
	case afterEscapedCR:
		if move(s, inString, 0); b != '\n' {
			return 0
		}
	case inHexEscape:
		return l.hexDigit(s, b, out)
	case inOctalEscape:
		if b < '0' || b > '7' {
			l.endEscape(s)
			return 0
		}
		l.escapeDigit(s, 8, uint64(b-'0'))
	case beforeCharacterName:
		if b != '{' {
			return refuse(out, `\N must be followed by a character's name in braces`)
		}
		move(s, inCharacterName, 0)
	default:
		return l.characterName(s, b, out)
	}
	return 1
}

func (l *Lexer) escapeLetter(s *pda.LexState, b byte) int {
	const letters, meanings = `abfnrtv\'"`, "\a\b\f\n\r\t\v\\'\""
	cooked, isWide := s.Mode&raw == 0, s.Mode&wide != 0
	move(s, inString, 0)
	switch known := strings.IndexByte(letters, b); {
	case b == '\r':
		move(s, afterEscapedCR, 0)
	case b == 'x' && cooked:
		move(s, inHexEscape, 2)
	case b == 'u' && isWide:
		move(s, inHexEscape, 4)
	case b == 'U' && isWide:
		move(s, inHexEscape, 8)
	case b == 'N' && isWide && cooked:
		move(s, beforeCharacterName, 0)
	case b >= '0' && b <= '7' && cooked:
		move(s, inOctalEscape, 3)
		return 0
	case b == '\n' && cooked:
	case known >= 0 && cooked:
		addByte(s, meanings[known])
	case known >= 0 || b == '\n':
		addByte(s, '\\')
		addByte(s, b)
	default:
		addByte(s, '\\')
		return 0
	}
	return 1
}

func (l *Lexer) hexDigit(s *pda.LexState, b byte, out *pda.Lexeme) int {
	owed, value := step(s), digitValue(b)
	switch {
	case value > 15:
		return refuse(out, "the escape has too few hexadecimal digits")
	case owed > 6 && value > 0 || owed == 6 && value > 1:
		return refuse(out, `the escape is beyond \U0010FFFF`)
	}
	move(s, inHexEscape, owed&^belowPlane16)
	if l.escapeDigit(s, 16, value); owed == 6 && value == 1 {
		move(s, inHexEscape, step(s)|belowPlane16)
	}
	return 1
}

func (l *Lexer) escapeDigit(s *pda.LexState, radix, value uint64) {
	s.Count = s.Count&^escapeMask | (s.Count&escapeMask*radix+value)&escapeMask
	if move(s, place(s), step(s)-1); step(s) == 0 {
		l.endEscape(s)
	}
}

func (l *Lexer) endEscape(s *pda.LexState) {
	r := rune(s.Count & escapeMask)
	if s.Mode&wide == 0 {
		r &= 0xFF
	}
	if r >= utf8.RuneSelf {
		l.noteHighByte(s)
	}
	s.Count &^= escapeMask
	addCharacter(s, r)
	move(s, inString, 0)
}

// characterName reads a byte of the name in \N{...}. Its place in the list of names is kept as
// another escape's value is, and stands for the character.
func (l *Lexer) characterName(s *pda.LexState, b byte, out *pda.Lexeme) int {
	if undecided(s, out) {
		return 0
	}
	at, known := l.characters().next(cursor{int(s.Count & escapeMask), int(step(s))}, byte(unicode.ToUpper(rune(b))))
	if !known || b >= utf8.RuneSelf {
		return refuse(out, "no Unicode character has this name")
	}
	s.Count = s.Count&^escapeMask | uint64(at.index)
	if move(s, inCharacterName, uint64(at.length)); b == '}' {
		addByte(s, notText)
		l.endEscape(s)
	}
	return 1
}
