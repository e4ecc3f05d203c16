package pylex

import (
	"math/bits"

	"pushdown/pda"
	"pushdown/pda/lex"
)

// A literal's value is kept modulo a prime, so that 16, 0x10 and 1.6e1 are equal, and so are
// "ab" and "a" '\x62'. A string is a number whose digits are its characters.
const (
	modulus     = 0xd1b54a32d192ed2d
	stringRadix = 0x9e3779b97f4a7c15
)

// Above its digits, a number counts those after the point, and its exponent.
const (
	scaleShift       = 16
	exponentShift    = 31
	counterMask      = 1<<15 - 1
	negativeExponent = 1 << 46
)

func multiplyAdd(a, b, c uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	lo, carry := bits.Add64(lo, c, 0)
	return bits.Rem64(hi+carry, lo, modulus)
}

func power(base, exponent uint64) uint64 {
	result := uint64(1)
	for ; exponent > 0; exponent >>= 1 {
		if exponent&1 != 0 {
			result = multiplyAdd(result, base, 0)
		}
		base = multiplyAdd(base, base, 0)
	}
	return result
}

// Negate returns the Word of a number's negative.
func Negate(number uint64) uint64 { return multiplyAdd(number, modulus-1, 0) }

// Concatenate returns the Word of two adjacent strings, given the second one's lexeme.
func Concatenate(first uint64, second pda.Value) uint64 {
	return multiplyAdd(first, power(stringRadix, second.Flags>>lengthShift), second.Word)
}

func countDigit(s *pda.LexState, at, radix, value uint64) {
	if at == inInteger && s.Count&digitsMask <= maxDigits {
		s.Count++
	}
	if s.Count&inPattern == 0 {
		return
	}
	if at == inExponent {
		exponent := s.Count >> exponentShift & counterMask
		s.Count += (min(exponent*10+value, counterMask) - exponent) << exponentShift
		return
	}
	if at == inFraction && s.Count>>scaleShift&counterMask < counterMask {
		s.Count += 1 << scaleShift
	}
	s.Word = multiplyAdd(s.Word, radix, value)
}

func numberValue(s *pda.LexState) uint64 {
	if s.Word == 0 {
		return 0
	}
	// By Fermat's little theorem, exponents count modulo one less than the modulus.
	up, down := s.Count>>exponentShift&counterMask, s.Count>>scaleShift&counterMask
	if s.Count&negativeExponent != 0 {
		up, down = 0, down+up
	}
	return multiplyAdd(s.Word, power(10, modulus-1+up-down), 0)
}

// A string counts its characters above the escape that it is reading.
const (
	escapeMask  = 1<<21 - 1
	lengthShift = 24
	lengthMask  = scratchMask &^ (1<<lengthShift - 1)
)

// addCharacter extends the value of a string, if that is being kept.
func addCharacter(s *pda.LexState, r rune) {
	if s.Count&inPattern == 0 {
		return
	}
	for _, b := range []byte(string(r)) {
		addByte(s, b)
	}
}

func addByte(s *pda.LexState, b byte) {
	if s.Count&inPattern != 0 {
		s.Word = multiplyAdd(s.Word, stringRadix, uint64(b)+1)
		s.Count = s.Count&^lengthMask | (s.Count+1<<lengthShift)&lengthMask
	}
}

// BeginPattern makes literals carry their values, and has names remembered with their prefixes.
// They go in an entry of Context, whose List holds the prefixes of the name being read.
func BeginPattern(s *pda.LexState) {
	s.Count |= inPattern
	s.Context = s.Context.Push(pda.Value{})
}

// EndPattern undoes BeginPattern.
func EndPattern(s *pda.LexState) {
	s.Count &^= inPattern
	s.Context = s.Context.Rest
}

func prefixKey(prefix, name uint64) uint64 { return prefix + lex.HashByte(name, 0) }

// notePrefixes reads bytes that extend the name whose hash is Word.
func notePrefixes(s *pda.LexState, text string) {
	pattern, hash := s.Context.Top, s.Word
	for _, b := range []byte(text) {
		hash = lex.HashByte(hash, b)
		pattern.List = pattern.List.Push(pda.Value{Word: hash})
	}
	s.Context = s.Context.Rest.Push(pattern)
}

func notePatternName(s *pda.LexState, name uint64) {
	known := s.Context.Top.Map
	for prefix := s.Context.Top.List; prefix != nil; prefix = prefix.Rest {
		known = known.Put(prefixKey(prefix.Top.Word, name), 1)
	}
	s.Context = s.Context.Rest.Push(pda.Value{Map: known})
}
