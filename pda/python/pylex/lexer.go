// Package pylex is the lexer of Python 3 and Python 2.
//
// It is a state machine with one function for each place in the text. Each function is given
// text that is not empty, and returns the bytes that it used: none, if it only moved to another
// place. Context holds the indentation levels and, above them, the open replacement fields.
// The text of an f-string yields no lexeme; only its quotes and fields do.
package pylex

import (
	"slices"
	"unicode/utf8"

	"pushdown/pda"
	"pushdown/pda/lex"
)

// CPython 3 counts brackets. Python 2 runs out of parser stack, at the latest by its number.
const (
	maxBrackets  = 200
	maxBrackets2 = 98
)

// A Lexer is the pda.Lexer of one of the two languages.
type Lexer struct {
	python2 bool

	// The grammar's terminals. Those that it lacks are zero.
	name, number, imaginary, newline, indent, dedent   pda.Terminal
	text, bytes, formatStart, templateStart, formatEnd pda.Terminal
	lambda, print, dot, colon, openBrace, closeBrace   pda.Terminal

	keywords, gluedKeywords, operators *lex.Trie
	words                              []word // by keyword node
	single                             [utf8.RuneSelf]pda.Terminal
	dotCandidates, numbers, inLine     []pda.Terminal
	only                               [][]pda.Terminal // each terminal alone, for Pending

	characters, encodings func() wordList
}

// New returns the lexer for a grammar of Python 3 or, if it has a print statement, of Python 2.
func New(tables *pda.Tables) *Lexer {
	token := func(name string) pda.Terminal { return pda.Terminal(max(slices.Index(tables.Terminals, name), 0)) }
	literals := tables.Literals()
	l := &Lexer{
		name: token("NAME"), number: token("NUMBER"), imaginary: token("IMAGINARY"),
		newline: token("NEWLINE"), indent: token("INDENT"), dedent: token("DEDENT"),
		text: token("STRING"), bytes: token("BYTES"),
		formatStart: token("FSTRING_START"), templateStart: token("TSTRING_START"), formatEnd: token("FSTRING_END"),
		lambda: literals["lambda"], print: literals["print"], dot: literals["."], colon: literals[":"],
		openBrace: literals["{"], closeBrace: literals["}"],
	}
	l.python2 = l.print != pda.NoLexeme
	l.characters, l.encodings = loadWords(characterNames, l.python2), loadWords(encodingNames, l.python2)
	keywords, operators := map[string]pda.Terminal{}, map[string]pda.Terminal{}
	for spelling, t := range literals {
		if nameBytes[spelling[0]] {
			keywords[spelling] = t
		} else {
			operators[spelling] = t
		}
	}
	l.addWords(keywords)
	l.operators = lex.NewTrie(operators)
	for _, b := range []byte("()[]{},;~`") {
		l.single[b] = operators[string(b)]
	}
	l.numbers = []pda.Terminal{l.number, l.imaginary}
	l.dotCandidates = slices.Concat(l.operators.Candidates(l.operators.Step(lex.Root, '.')), l.numbers)
	for t := range tables.Terminals {
		l.only = append(l.only, []pda.Terminal{pda.Terminal(t)})
		if t := pda.Terminal(t); t >= pda.FirstTerminal && t != l.indent && t != l.dedent {
			l.inLine = append(l.inLine, t)
		}
	}
	return l
}

var margin = (*pda.List)(nil).Push(pda.Value{})

// Begin implements pda.Lexer.
func (l *Lexer) Begin() pda.LexState { return pda.LexState{Mode: atFileStart, Context: margin} }

// Scan implements pda.Lexer.
func (l *Lexer) Scan(s *pda.LexState, text string, out *pda.Lexeme) int {
	used := 0
	for used < len(text) && out.Terminal == pda.NoLexeme {
		rest := text[used:]
		switch place(s) {
		case inCode:
			used += l.code(s, rest, out)
		case inIndent:
			used += l.indentation(s, rest, out)
		case inName:
			used += l.word(s, rest, out)
		case afterNumber:
			if move(s, inCode, 0); nameBytes[rest[0]] {
				move(s, inGluedKeyword, rootStep)
			}
		case inGluedKeyword:
			used += l.gluedKeyword(s, rest[0], out)
		case inOperator:
			used += l.operator(s, rest[0], out)
		case inComment, inFinalComment:
			used += l.comment(s, rest, out)
		case afterBackslash, afterBackslashCR, afterContinuation:
			used += l.continuation(s, rest[0], out)
		case atFileStart, inHeadIndent, inHeadComment, inCookie:
			used += l.head(s, rest, out)
		case inNumber:
			used += l.digit(s, rest[0], out)
		case afterQuote, afterTwoQuotes:
			used += l.openingQuotes(s, rest[0], out)
		case inString:
			used += l.stringText(s, rest, out)
		case afterOpenBrace, afterCloseBrace:
			used += l.brace(s, rest[0], out)
		default:
			used += l.escape(s, rest[0], out)
		}
	}
	if s.Mode&owedFlags != 0 && out.Terminal >= pda.FirstTerminal {
		payOwed(s, out)
	}
	return used
}

func (l *Lexer) code(s *pda.LexState, text string, out *pda.Lexeme) int {
	i := 0
	for text[i] == ' ' {
		if i++; i == len(text) {
			return i
		}
	}
	b := text[i]
	switch {
	case b >= '0' && b <= '9':
		move(s, inNumber, beforeNumber)
		return i
	case nameBytes[b] || b >= utf8.RuneSelf:
		move(s, inName, rootStep)
		return i + l.word(s, text[i:], out)
	case s.Mode&inField != 0 && (b == ':' || b == '}') && l.endExpression(s, b, out):
	case l.single[b] != pda.NoLexeme:
		out.Terminal = l.single[b]
		l.countBracket(s, b, out)
	case b == '\n' || b == '\r' || b == '#':
		l.endLine(s, b, out)
	case b == '"' || b == '\'':
		l.openString(s, &l.words[lex.Root], b, out)
	case b == '\t' || b == '\f':
	case b == '\\':
		noteBackslash(s)
		move(s, afterBackslash, 0)
	default:
		move(s, inOperator, rootStep)
		return i + l.operator(s, b, out)
	}
	return i + 1
}

func (l *Lexer) countBracket(s *pda.LexState, b byte, out *pda.Lexeme) {
	switch b {
	case '(', '[', '{':
		if s.Count += oneBracket; Depth(s) == maxBrackets+1 {
			out.Fault = "too many nested brackets: the limit is 200"
		} else if Depth(s) == maxBrackets2+1 && l.python2 {
			out.Fault = "too many nested brackets: the limit is 98"
		}
	case ')', ']', '}':
		if Depth(s) > 0 {
			s.Count -= oneBracket
		}
	}
}

func (l *Lexer) operator(s *pda.LexState, b byte, out *pda.Lexeme) int {
	node := lex.Node(step(s))
	next := l.operators.Step(node, b)
	switch {
	case next == lex.Off && b >= '0' && b <= '9' && l.operators.Terminal(node) == l.dot:
		move(s, inNumber, inFraction)
		return 0
	case next == lex.Off:
		out.Terminal = max(l.operators.Terminal(node), pda.Invalid)
		move(s, inCode, 0)
		return 0
	case l.operators.Final(next) && l.operators.Terminal(next) != l.dot:
		out.Terminal = l.operators.Terminal(next)
		move(s, inCode, 0)
	default:
		move(s, inOperator, uint64(next))
	}
	return 1
}

// End implements pda.Lexer. Like CPython, it first gives the last line a line break.
func (l *Lexer) End(s *pda.LexState, out *pda.Lexeme) {
	if at := place(s); l.python2 || at != afterContinuation && at != afterBackslashCR {
		if l.Scan(s, l.finalLineBreak(), out); out.Terminal != pda.NoLexeme {
			return
		}
	}
	switch {
	case place(s) >= afterQuote:
		refuse(out, "the string is never closed")
	case place(s) == afterContinuation || place(s) == afterBackslashCR:
		refuse(out, "the file ends in a line continuation")
	case undecided(s, out):
	case Depth(s) == 0 && s.Context.Rest != nil:
		s.Context, out.Terminal = s.Context.Rest, l.dedent
	default:
		out.Terminal = pda.EndOfFile
		payOwed(s, out)
	}
}

// finalLineBreak is doubled for Python 2, where the end of the file also ends a continued line.
func (l *Lexer) finalLineBreak() string {
	if l.python2 {
		return "\n\n"
	}
	return "\n"
}

// Pending implements pda.Lexer.
func (l *Lexer) Pending(s *pda.LexState) []pda.Terminal {
	node := lex.Node(step(s))
	switch at := place(s); {
	case at == inName:
		return l.keywords.Candidates(node)
	case at == inGluedKeyword:
		return l.gluedKeywords.Candidates(node)
	case at == inOperator && l.operators.Terminal(node) == l.dot:
		return l.dotCandidates
	case at == inOperator:
		return l.operators.Candidates(node)
	case at == afterBackslash && l.python2: // too late to indent
		return l.inLine
	case at == inFinalComment:
		return l.only[l.newline]
	case at == inNumber && !isDecimal(step(s)):
		return l.only[l.number]
	case at == inNumber:
		return l.numbers
	case at >= afterQuote && s.Mode&formatted == 0:
		return l.only[l.stringTerminal(s)]
	}
	return nil
}

// Region implements pda.Lexer.
func (l *Lexer) Region(s *pda.LexState) pda.Region {
	switch at := place(s); {
	case at == inComment || at == inFinalComment || at == inHeadComment || at == inCookie:
		return pda.LineComment
	case at < afterQuote || at == afterTwoQuotes || at == afterOpenBrace:
		return pda.Code
	case s.Mode&long != 0:
		return pda.LongString
	}
	return pda.ShortString
}
