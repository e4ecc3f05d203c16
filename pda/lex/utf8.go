package lex

import (
	"sort"
	"unicode"
	"unicode/utf8"
)

// A Partial is the first bytes of a character, in 24 bits. Zero is none.
type Partial uint32

// What Partial.Add returns in place of a character.
const (
	Incomplete rune = -1
	Malformed  rune = -2
)

// Add reads one more byte, and returns the new state with the character, if it is whole.
func (p Partial) Add(b byte) (Partial, rune) {
	buffer, n := p.bytes()
	buffer[n] = b
	if !utf8.FullRune(buffer[:n+1]) {
		return p | Partial(b)<<(8*n), Incomplete
	}
	r, size := utf8.DecodeRune(buffer[:n+1])
	if r == utf8.RuneError && size == 1 {
		return 0, Malformed
	}
	return 0, r
}

func (p Partial) bytes() (buffer [utf8.UTFMax]byte, n int) {
	for ; p != 0; p >>= 8 {
		buffer[n] = byte(p)
		n++
	}
	return buffer, n
}

// Range returns the least and greatest character that p, which is not zero, can become.
func (p Partial) Range() (lo, hi rune) { return p.finish(0x80, 1), p.finish(0xBF, -1) }

func (p Partial) finish(first, step int) rune {
	for b := first; ; b += step {
		switch longer, r := p.Add(byte(b)); r {
		case Malformed:
		case Incomplete:
			return longer.finish(first, step)
		default:
			return r
		}
	}
}

// Overlaps reports whether table has a character from lo to hi. A lexer asks it of a character
// that is only partly read, so as to refuse it at the first hopeless byte.
func Overlaps(table *unicode.RangeTable, lo, hi rune) bool {
	at := func(i int) unicode.Range32 {
		if i >= len(table.R16) {
			return table.R32[i-len(table.R16)]
		}
		r := table.R16[i]
		return unicode.Range32{Lo: uint32(r.Lo), Hi: uint32(r.Hi), Stride: uint32(r.Stride)}
	}
	count := len(table.R16) + len(table.R32)
	i := sort.Search(count, func(i int) bool { return at(i).Hi >= uint32(lo) })
	if i == count {
		return false
	}
	r := at(i)
	first := r.Lo
	if uint32(lo) > first {
		first += (uint32(lo) - first + r.Stride - 1) / r.Stride * r.Stride
	}
	return first <= uint32(hi)
}
