package java

import (
	"fmt"
	"math"
	"strconv"

	"pushdown/pda"
)

const (
	tooLarge = "the number is too large for its type"
	tooSmall = "the number is too small for its type, and would be zero"
)

// A numeral is enough of a well-formed number, or of its start, to tell whether it is in range.
// It packs into a LexState's Word and Count.
type numeral struct {
	mantissa uint64 // the leading digits, as many as fit; an octal number's are read as decimal
	scale    int    // how many places they stand left of the point
	exponent int    // its magnitude
	marks    uint64
}

// The marks of a numeral.
const (
	begun = 1 << iota
	leadingZero
	hexadecimal
	binary
	hasPoint
	hasExponent
	negativeExponent
	inexact // a digit that did not fit was not zero
	longSuffix
	floatSuffix
	doubleSuffix

	floating = hasPoint | hasExponent | floatSuffix | doubleSuffix
	// farthest bounds scale and exponent. No file holds digits enough to make up for it.
	farthest = 1<<23 - 1
)

func loadNumeral(s *pda.LexState) numeral {
	return numeral{mantissa: s.Word, scale: int(int64(s.Count) >> 40), exponent: int(s.Count >> 16 & farthest), marks: s.Count & 0xFFFF}
}

func sumNumber(s *pda.LexState, piece string) {
	n := loadNumeral(s)
	for _, b := range []byte(piece) {
		n.add(b)
	}
	s.Word, s.Count = n.mantissa, uint64(n.scale)<<40|uint64(n.exponent)<<16|n.marks
}

func (n numeral) has(marks uint64) bool { return n.marks&marks != 0 }

func (n *numeral) add(b byte) {
	switch digit := digitValue(b); {
	case n.marks == 0 && b == '0':
		n.marks = leadingZero
	case n.has(hasExponent) && digit < 10:
		n.exponent = min(n.exponent*10+int(digit), farthest)
	case !n.has(hasExponent) && (digit < 10 || digit < 16 && n.has(hexadecimal)):
		n.addDigit(uint64(digit))
	default:
		n.marks |= markOf(b)
	}
	n.marks |= begun
}

func markOf(b byte) uint64 {
	switch b | 0x20 {
	case 'x':
		return hexadecimal
	case 'b':
		return binary
	case '.':
		return hasPoint
	case 'e', 'p':
		return hasExponent
	case '-':
		return negativeExponent
	case 'l':
		return longSuffix
	case 'f':
		return floatSuffix
	case 'd':
		return doubleSuffix
	}
	return 0
}

func (n *numeral) addDigit(digit uint64) {
	base, room := uint64(10), uint64(1e18)
	if n.has(hexadecimal) {
		base, room = 16, 1<<60
	} else if n.has(binary) {
		base, room = 2, 1<<63
	}
	fits := n.mantissa < room
	if fits {
		n.mantissa = n.mantissa*base + digit
	} else if digit != 0 {
		n.marks |= inexact
	}
	if fits && n.has(hasPoint) {
		n.scale = max(n.scale-1, -farthest)
	} else if !fits && !n.has(hasPoint) {
		n.scale = min(n.scale+1, farthest)
	}
}

func finishNumber(s *pda.LexState, out *pda.Lexeme) {
	n := loadNumeral(s)
	if n.has(floating) {
		out.Fault = n.floatFault()
		return
	}
	// What is greatest as an int, and as a long. A long in octal has three digits more than fit.
	greatest, scale := [2]uint64{1 << 31, 1 << 63}, 0
	if n.has(hexadecimal | binary) {
		greatest = [2]uint64{math.MaxUint32, math.MaxUint64}
	} else if n.has(leadingZero) {
		greatest = [2]uint64{37777777777, 1777777777777777777}
	}
	limit := greatest[0]
	if n.has(longSuffix) {
		limit = greatest[1]
		if n.marks&(leadingZero|hexadecimal|binary) == leadingZero {
			scale = 3
		}
	}
	if n.scale > scale || n.scale == scale && n.mantissa > limit {
		out.Fault = tooLarge
	} else if n.mantissa == limit && !n.has(leadingZero) {
		out.Flags = needsMinus
	}
}

// floatFault rounds as javac does, except that it knows only the first 19 digits and whether more follow.
func (n numeral) floatFault() string {
	format, power := "%d.%de%d", n.scale
	if n.has(hexadecimal) {
		format, power = "0x%x.%dp%d", 4*n.scale
	}
	if n.has(negativeExponent) {
		power -= n.exponent
	} else {
		power += n.exponent
	}
	if n.mantissa == 0 || power > -40 && power < 19 {
		return "" // well within the range of a float
	}
	size, rest := 64, 0
	if n.has(floatSuffix) {
		size = 32
	}
	if n.has(inexact) {
		rest = 1
	}
	switch value, err := strconv.ParseFloat(fmt.Sprintf(format, n.mantissa, rest, power), size); {
	case err != nil:
		return tooLarge
	case value == 0:
		return tooSmall
	}
	return ""
}

// doomed reports whether the number is out of range however it goes on.
func (n numeral) doomed() bool {
	if n.has(binary) {
		return n.scale > 0
	}
	if !n.has(hasExponent) {
		return false
	}
	// More digits only take the exponent further from zero, though a minus may still come before them.
	fault := n.floatFault()
	if n.has(negativeExponent) {
		return fault == tooSmall
	}
	return fault == tooLarge && n.exponent > 0
}
