package pylex

import (
	"pushdown/pda"
	"pushdown/pda/lex"
)

// The low bits of Mode say what is being read.
const (
	inCode   uint64 = iota // between the lexemes of a line
	inIndent               // Word holds the columns
	inName                 // the step is a keyword node
	afterNumber
	inGluedKeyword // the "if" of "1if"
	inOperator
	inComment
	inFinalComment // one that ends a logical line
	afterBackslash
	afterBackslashCR
	afterContinuation

	atFileStart // the step counts the bytes of a byte order mark
	inHeadIndent
	inHeadComment // the step counts the bytes of "coding:"
	inCookie

	inNumber // the step is a numberStep

	afterQuote
	afterTwoQuotes
	inString // the step counts the closing quotes seen
	afterOpenBrace
	afterCloseBrace
	inEscape
	afterEscapedCR
	inHexEscape // the step counts the digits owed
	inOctalEscape
	beforeCharacterName
	inCharacterName

	placeMask = 1<<6 - 1
)

// Above the place come a step within it, and the first bytes of a character.
const (
	stepShift    = 6
	stepMask     = (1<<10 - 1) << stepShift
	rootStep     = uint64(lex.Root)
	partialShift = 16
	partialMask  = (1<<24 - 1) << partialShift
)

// The rest of Mode is flags.
const (
	doubleQuoted uint64 = 1 << (40 + iota)
	long
	raw
	wide // \u is an escape
	binary
	formatted
	inSpec     // the text is a format specification
	afterField // of that specification; CPython then reads "{{" as one brace again

	continuingIndent // the backslash stands in a line's indentation
	onSecondLine
	afterByteOrderMark
	afterHighByte

	inField // the top of Context is a replacement field
	asciiOnly
	unicodeLiterals
	printFunction

	owesUnderscores
	owesFreeFields
	owesEncodingFault
	owesCookieFault
	owesTabFault

	stringFlags  = doubleQuoted | long | raw | wide | binary | formatted | inSpec | afterField
	lastingFlags = inField | asciiOnly | unicodeLiterals | printFunction | owedFlags
	owedFlags    = owesUnderscores | owesFreeFields | owedFaults
	owedFaults   = owesEncodingFault | owesCookieFault | owesTabFault
)

// Count holds the number of open brackets above what the pending lexeme counts.
const (
	depthShift  = 48
	oneBracket  = 1 << depthShift
	inPattern   = 1 << 47
	scratchMask = inPattern - 1
)

func place(s *pda.LexState) uint64 { return s.Mode & placeMask }
func step(s *pda.LexState) uint64  { return s.Mode & stepMask >> stepShift }

// Depth returns the number of open brackets.
func Depth(s *pda.LexState) uint64 { return s.Count >> depthShift }

func partial(s *pda.LexState) lex.Partial { return lex.Partial(s.Mode & partialMask >> partialShift) }

func setPartial(s *pda.LexState, p lex.Partial) {
	s.Mode = s.Mode&^partialMask | uint64(p)<<partialShift
}

// move changes the place within a lexeme.
func move(s *pda.LexState, place, step uint64) {
	s.Mode = s.Mode&^(placeMask|stepMask) | place | step<<stepShift
}

// reset forgets the lexeme that has ended.
func reset(s *pda.LexState, place uint64) {
	s.Mode, s.Word, s.Count = s.Mode&lastingFlags|place, 0, s.Count&^scratchMask
}

// UsePrintFunction makes print an ordinary name from here on.
func UsePrintFunction(s *pda.LexState) { s.Mode |= printFunction }

// UseUnicodeLiterals gives unprefixed strings the escapes of u"" from here on.
func UseUnicodeLiterals(s *pda.LexState) { s.Mode |= unicodeLiterals }

func refuse(out *pda.Lexeme, message string) int {
	out.Terminal, out.Fault = pda.Invalid, message
	return 0
}

// undecided yields Undecided if the lexer has been given no Context.
func undecided(s *pda.LexState, out *pda.Lexeme) bool {
	if s.Context == nil {
		out.Terminal = pda.Undecided
	}
	return s.Context == nil
}
