package pylex

import "pushdown/pda"

// A replacement field's entry in Context has the bracket depth inside it as its Word. Its Flags
// are those of Mode with which the text resumes, and these.
const (
	specDepthMask = 1<<2 - 1 // fields within this string
	quotesShift   = 2        // a bit for each of the four kinds of quote that enclose the field
	quotesMask    = (1<<4 - 1) << quotesShift
	shortQuotes   = 3 << quotesShift
	oneString     = 1 << 6 // counts the enclosing strings
	stringsMask   = (1<<16 - 1) * oneString
)

const (
	maxSpecDepth = 3
	maxStrings   = 149
)

func quoteBit(s *pda.LexState) uint64 {
	return 1 << (quotesShift + s.Mode&(doubleQuoted|long)/doubleQuoted)
}

// enclosingField returns the Flags of the innermost open field, or zero.
func enclosingField(s *pda.LexState) uint64 {
	if s.Mode&inField == 0 || s.Context == nil {
		return 0
	}
	return s.Context.Top.Flags
}

// brace reads the byte after a brace in the text of an f-string.
func (l *Lexer) brace(s *pda.LexState, b byte, out *pda.Lexeme) int {
	switch opening := place(s) == afterOpenBrace; {
	case opening && b == '{' || !opening && b == '}':
		move(s, inString, 0)
		return 1
	case opening:
		l.openField(s, out)
		return 0
	}
	return refuse(out, "a single } in an f-string must be written }}")
}

func (l *Lexer) openField(s *pda.LexState, out *pda.Lexeme) {
	if undecided(s, out) {
		return
	}
	outer := enclosingField(s)
	flags := s.Mode&(stringFlags|inField) | outer&(quotesMask|stringsMask) | quoteBit(s)
	if s.Mode&inSpec == 0 {
		flags += oneString + 1
	} else {
		flags |= afterField | min(outer&specDepthMask+1, maxSpecDepth)
		if outer&specDepthMask == maxSpecDepth {
			out.Fault = "replacement fields are nested too deeply in a format specification"
		} else if flags&specDepthMask == maxSpecDepth {
			s.Mode |= owesFreeFields
		}
	}
	out.Terminal = l.openBrace
	l.countBracket(s, '{', out)
	s.Context = s.Context.Push(pda.Value{Word: Depth(s), Flags: flags})
	reset(s, inCode)
	s.Mode |= inField
}

// atFieldLevel reports whether no bracket is open inside the field, or that this is undecided.
func atFieldLevel(s *pda.LexState, out *pda.Lexeme) bool {
	return undecided(s, out) || Depth(s) == s.Context.Top.Word
}

// endExpression reads the colon or brace b if it ends a field's expression.
func (l *Lexer) endExpression(s *pda.LexState, b byte, out *pda.Lexeme) bool {
	switch {
	case !atFieldLevel(s, out):
		return false
	case out.Terminal == pda.Undecided:
	case b == '}':
		l.closeField(s, out)
	default:
		out.Terminal = l.colon
		s.Mode |= enclosingField(s)&stringFlags&^afterField | inSpec
		move(s, inString, 0)
	}
	return true
}

func (l *Lexer) closeField(s *pda.LexState, out *pda.Lexeme) {
	if undecided(s, out) {
		return
	}
	resumed := enclosingField(s) & (stringFlags | inField)
	out.Terminal, s.Context = l.closeBrace, s.Context.Rest
	l.countBracket(s, '}', out)
	reset(s, inString)
	s.Mode = s.Mode&^inField | resumed
}

// noteString judges the opening quotes of a string inside a field.
func noteString(s *pda.LexState, out *pda.Lexeme) {
	field := enclosingField(s)
	if field&quoteBit(s) != 0 {
		s.Mode |= owesFreeFields
	}
	if s.Mode&(formatted|long) == formatted && field&stringsMask == maxStrings*oneString {
		out.Fault = "too many nested f-strings: the limit is 149"
	}
}

// noteBackslash judges a backslash, which older releases allow in a field's own specification only.
func noteBackslash(s *pda.LexState) {
	if field := enclosingField(s); field != 0 && (s.Mode&inSpec == 0 || field&stringsMask > oneString) {
		s.Mode |= owesFreeFields
	}
}

// noteLineEnd judges a line break or a comment inside brackets.
func noteLineEnd(s *pda.LexState, b byte) {
	if field := enclosingField(s); field != 0 && b == '#' || field&shortQuotes != 0 {
		s.Mode |= owesFreeFields
	}
}
