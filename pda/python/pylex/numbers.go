package pylex

import (
	"pushdown/pda"
	"pushdown/pda/lex"
)

// The steps of a number.
const (
	beforeNumber uint64 = iota
	afterZero
	inZeros
	inOldOctal   // 017, which Python 3 takes only as the start of a float
	inZeroPadded // 019, which both do
	inInteger
	afterPoint
	inFraction
	afterSmallE // which may yet begin "else"
	afterCapitalE
	afterExponentSign
	inExponent
	afterRadix
	inRadixDigits

	numberStepMask = 1<<4 - 1
	owesDigit      = 1 << 4 // after an underscore
	radixShift     = 5
)

// Zero is the flag of the number 0.
const Zero = 1 << 21

const (
	invalidNumber = "invalid number"
	maxDigits     = 4300
	digitsMask    = 1<<16 - 1 // of Count
)

func digitValue(b byte) uint64 {
	switch {
	case b >= '0' && b <= '9':
		return uint64(b - '0')
	case b|0x20 >= 'a' && b|0x20 <= 'f':
		return uint64(b|0x20-'a') + 10
	}
	return 16
}

func radixOf(step uint64) uint64 {
	if radix := step >> radixShift; radix != 0 {
		return radix
	}
	return 10
}

// isDecimal reports whether a number at that step can still become imaginary.
func isDecimal(step uint64) bool { return step>>radixShift == 0 }

// digit reads one byte of a number.
func (l *Lexer) digit(s *pda.LexState, b byte, out *pda.Lexeme) int {
	whole := step(s)
	at, radix, lower := whole&numberStepMask, radixOf(whole), b|0x20
	complete := at != afterRadix && (at < afterSmallE || at > afterExponentSign)
	switch value := digitValue(b); {
	case value < radix:
		at = afterDigit(at, value)
		countDigit(s, at, radix, value)
	case whole&owesDigit != 0:
		return refuse(out, invalidNumber)
	case b == '_' && !l.python2 && (complete && at != afterPoint || at == afterRadix):
		s.Mode |= owesUnderscores
		at |= owesDigit
	case at == afterZero && (lower == 'x' || lower == 'o' || lower == 'b'):
		at = afterRadix | [...]uint64{'x': 16, 'o': 8, 'b': 2}[lower]<<radixShift
	case b == '.' && at <= inInteger:
		at = afterPoint
	case b == 'e' && at <= inFraction:
		at = afterSmallE
	case b == 'E' && at <= inFraction:
		at = afterCapitalE
	case (b == '+' || b == '-') && (at == afterSmallE || at == afterCapitalE):
		if at = afterExponentSign; b == '-' {
			s.Count |= negativeExponent
		}
	case b == 'l' && at == afterSmallE:
		l.endNumber(s, l.number, out)
		move(s, inGluedKeyword, uint64(l.gluedKeywords.Step(lex.Root, 'e')))
		return 0
	case !complete:
		return refuse(out, invalidNumber)
	case lower == 'j' && radix == 10:
		l.endNumber(s, l.imaginary, out)
		return 1
	case at == inZeroPadded || at == inOldOctal && !l.python2:
		return refuse(out, "a decimal integer cannot begin with 0; an octal one begins with 0o")
	case lower == 'l' && l.python2 && (at <= inInteger || at == inRadixDigits):
		l.endNumber(s, l.number, out)
		return 1
	default:
		l.endNumber(s, l.number, out)
		return 0
	}
	move(s, inNumber, whole>>radixShift<<radixShift|at)
	return 1
}

func afterDigit(at, value uint64) uint64 {
	switch {
	case at == beforeNumber && value == 0:
		return afterZero
	case at == beforeNumber || at == inInteger:
		return inInteger
	case at <= inZeros && value == 0:
		return inZeros
	case at <= inOldOctal && value < 8:
		return inOldOctal
	case at <= inZeroPadded:
		return inZeroPadded
	case at <= inFraction:
		return inFraction
	case at <= inExponent:
		return inExponent
	}
	return inRadixDigits
}

func (l *Lexer) endNumber(s *pda.LexState, t pda.Terminal, out *pda.Lexeme) {
	if t == l.number && step(s) == inInteger && s.Count&digitsMask > maxDigits && !l.python2 {
		out.Fault = "a decimal integer may have at most 4,300 digits"
	}
	if step(s) == afterZero {
		out.Flags = Zero
	}
	out.Terminal, out.Word = t, numberValue(s)
	reset(s, afterNumber)
}
