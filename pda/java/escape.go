package java

import (
	"unicode/utf16"

	"pushdown/pda"
	"pushdown/pda/lex"
)

// A lexer decodes \u escapes, which may spell any character anywhere, ahead of the scanner.
// What it has read of one is kept in the top of Mode.
type lexer struct{ *lex.Scanner }

const (
	scannerMask     = 1<<lex.ScannerBits - 1
	malformedEscape = `a \u escape must have four hexadecimal digits, even in a comment`

	highSurrogates = 0xD800
	lowSurrogates  = 0xDC00
	lastSurrogate  = 0xDFFF
)

// The phases of an escape. One more follows afterU for each of the first three digits.
const (
	outside = iota
	quoted  // after a backslash that keeps the next one from beginning an escape
	afterBackslash
	afterU
)

type escape struct {
	phase int
	value rune // of the digits so far
	high  rune // the first half of a letter in a name, or zero
	odd   bool // the scanner's last character was a backslash that is not the second of a pair
}

func (e escape) pack() uint64 {
	bits := uint64(e.phase) | uint64(e.value)<<4
	if e.odd {
		bits |= 1 << 3
	}
	if e.high != 0 {
		bits |= uint64(e.high-highSurrogates+1) << 16
	}
	return bits << lex.ScannerBits
}

// takeEscape moves the escape out of s, leaving a state that the scanner can use.
func takeEscape(s *pda.LexState) escape {
	bits := s.Mode >> lex.ScannerBits
	s.Mode &= scannerMask
	e := escape{phase: int(bits & 7), odd: bits&(1<<3) != 0, value: rune(bits >> 4 & 0xFFF)}
	if high := rune(bits >> 16); high != 0 {
		e.high = highSurrogates + high - 1
	}
	return e
}

func (l *lexer) Scan(s *pda.LexState, text string, out *pda.Lexeme) int {
	for i := 0; ; {
		if s.Mode <= scannerMask {
			i += l.Scanner.Scan(s, text[i:], out)
		}
		if out.Terminal != pda.NoLexeme || i == len(text) {
			return i
		}
		e, used := l.step(s, takeEscape(s), text[i], out)
		s.Mode |= e.pack()
		if used {
			i++
		}
		if out.Terminal != pda.NoLexeme {
			return i
		}
	}
}

// step offers one byte to an escape. A byte that is not used must be read again.
func (l *lexer) step(s *pda.LexState, e escape, b byte, out *pda.Lexeme) (next escape, used bool) {
	next = e
	switch digit := digitValue(b); {
	case e.phase == quoted && b == '\\':
		return escape{}, l.Put(s, '\\', out)
	case e.phase == outside && b == '\\':
		next.phase = afterBackslash
	case e.phase >= afterBackslash && e.phase <= afterU && b == 'u':
		next.phase = afterU
	case e.phase >= afterU && digit < 16:
		next.phase, next.value = e.phase+1, e.value<<4|rune(digit)
	case e.phase >= afterU || e.high != 0:
		out.Terminal, out.Fault = pda.Invalid, malformedEscape
		return e, true
	case e.phase == afterBackslash && !l.Put(s, '\\', out):
		return e, false
	case e.phase == afterBackslash && !e.odd:
		return escape{phase: quoted}, false
	default:
		return escape{}, false
	}
	lo, hi := l.bounds(s, next)
	switch {
	case lo > hi:
		out.Terminal = pda.Invalid
		return e, true
	case next.phase < afterU+4:
		used = l.Expect(s, lo, hi, out)
	case lo < hi:
		next, used = escape{high: next.value}, l.Expect(s, lo, hi, out)
	default:
		next, used = escape{odd: lo == '\\' && !e.odd}, l.Put(s, lo, out)
	}
	if !used {
		return e, false
	}
	return next, true
}

// bounds returns the least and greatest character that an escape can still become. In code, a
// pair of surrogates is one character; elsewhere it makes no difference.
func (l *lexer) bounds(s *pda.LexState, e escape) (lo, hi rune) {
	missing := 4 * (4 - max(e.phase-afterU, 0))
	lo = e.value << missing
	hi = lo | (1<<missing - 1)
	switch {
	case e.high != 0 && (hi < lowSurrogates || lo > lastSurrogate):
		return 1, 0
	case e.high != 0:
		return utf16.DecodeRune(e.high, max(lo, lowSurrogates)), utf16.DecodeRune(e.high, min(hi, lastSurrogate))
	case lo >= highSurrogates && hi < lowSurrogates && l.Region(s) == pda.Code:
		return utf16.DecodeRune(lo, lowSurrogates), utf16.DecodeRune(hi, lastSurrogate)
	}
	return lo, hi
}

func (l *lexer) End(s *pda.LexState, out *pda.Lexeme) {
	// A blank settles an escape without being used, unless it makes the escape malformed.
	for s.Mode > scannerMask && out.Terminal == pda.NoLexeme {
		e, _ := l.step(s, takeEscape(s), ' ', out)
		s.Mode |= e.pack()
	}
	if out.Terminal == pda.NoLexeme {
		l.Scanner.End(s, out)
	}
}

func (l *lexer) Pending(s *pda.LexState) []pda.Terminal {
	plain := pda.LexState{Mode: s.Mode}
	if e := takeEscape(&plain); e.phase >= afterBackslash || e.high != 0 {
		lo, hi := l.bounds(&plain, e)
		return l.PendingBefore(&plain, lo, hi)
	}
	return l.Scanner.Pending(&plain)
}

// Doomed implements [pda.Foreseer].
func (l *lexer) Doomed(s *pda.LexState, version pda.Version) bool {
	return l.Scanner.Doomed(s, version) || s.Count != 0 && loadNumeral(s).doomed()
}

// digitValue returns 16 or more for a byte that is no hexadecimal digit.
func digitValue(b byte) byte {
	if b <= '9' {
		return b - '0'
	}
	return min((b|0x20)-'a', 6) + 10
}
