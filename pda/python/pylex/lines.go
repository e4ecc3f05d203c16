package pylex

import (
	"unicode/utf8"

	"pushdown/pda"
	"pushdown/pda/lex"
)

const (
	maxIndents = 99
	tabSize    = 8
)

// columns measures indentation twice: with tab stops, and with tabs one column wide.
// Python 3 wants both to give the same blocks.
type columns uint64

const oneColumn columns = 1<<32 | 1

func (c columns) wide() uint32   { return uint32(c >> 32) }
func (c columns) narrow() uint32 { return uint32(c) }

// measure adds the blanks that begin text to the columns in Word, and returns their number.
func measure(s *pda.LexState, text string) int {
	c, i := columns(s.Word), 0
	for ; i < len(text); i++ {
		if b := text[i]; b == ' ' {
			c += oneColumn
		} else if b == '\t' {
			c += columns(tabSize-c.wide()%tabSize)<<32 | 1
		} else if b == '\f' {
			c = 0
		} else {
			break
		}
	}
	s.Word = uint64(c)
	return i
}

func (l *Lexer) indentation(s *pda.LexState, text string, out *pda.Lexeme) int {
	i := measure(s, text)
	if i == len(text) {
		return i
	}
	switch b := text[i]; {
	case b == '\n' || b == '\r':
		reset(s, inIndent)
	case b == '#':
		reset(s, inComment)
	case b == '\\' && !l.python2:
		// The first indented backslash fixes the indentation of the whole logical line.
		if s.Count&scratchMask == 0 {
			s.Count |= uint64(columns(s.Word).wide())
		}
		s.Mode |= continuingIndent
		move(s, afterBackslash, 0)
	default:
		l.settleIndentation(s, out)
		return i
	}
	return i + 1
}

// settleIndentation is called at a line's first lexeme, once for each block that ends there.
func (l *Lexer) settleIndentation(s *pda.LexState, out *pda.Lexeme) {
	if undecided(s, out) {
		return
	}
	here, block := columns(s.Word), columns(s.Context.Top.Word)
	if fixed := s.Count & scratchMask; fixed != 0 {
		here = columns(fixed) * oneColumn
	}
	switch {
	case here.wide() < block.wide():
		if s.Context = s.Context.Rest; here.wide() > columns(s.Context.Top.Word).wide() {
			refuse(out, "the indentation matches no outer block")
		} else {
			out.Terminal = l.dedent
		}
		return
	case here.wide() > block.wide():
		level := s.Context.Top.Flags + 1
		if level == maxIndents+1 {
			out.Fault = "too many levels of indentation: the limit is 99"
		}
		if here.narrow() <= block.narrow() && !l.python2 {
			s.Mode |= owesTabFault
		}
		s.Context, out.Terminal = s.Context.Push(pda.Value{Word: uint64(here), Flags: level}), l.indent
	case here != block && !l.python2:
		s.Mode |= owesTabFault
	}
	reset(s, inCode)
}

// endLine reads a line break or the start of a comment. A lone CR is a line break too, so the
// LF of a CRLF is simply a blank line.
func (l *Lexer) endLine(s *pda.LexState, b byte, out *pda.Lexeme) {
	switch {
	case undecided(s, out):
	case Depth(s) > 0:
		noteLineEnd(s, b)
		if b == '#' {
			move(s, inComment, 0)
		}
	case b == '#':
		move(s, inFinalComment, 0)
	default:
		out.Terminal = l.newline
		move(s, inIndent, 0)
	}
}

func (l *Lexer) comment(s *pda.LexState, text string, out *pda.Lexeme) int {
	i := 0
	if s.Mode&partialMask == 0 {
		for i < len(text) && text[i]-' ' < utf8.RuneSelf-' ' {
			i++
		}
		if i == len(text) {
			return i
		}
		if text[i] == '\n' || text[i] == '\r' {
			if place(s) == inFinalComment {
				out.Terminal = l.newline
			} else if undecided(s, out) || Depth(s) > 0 {
				move(s, inCode, 0)
				return i
			}
			move(s, inIndent, 0)
			return i + 1
		}
	}
	return i + textByte(s, text[i], out)
}

// textByte reads a byte of a comment or string that has no meaning of its own.
func textByte(s *pda.LexState, b byte, out *pda.Lexeme) int {
	if b >= utf8.RuneSelf {
		refuseIfASCIIOnly(s)
	}
	return characterByte(s, b, out)
}

func characterByte(s *pda.LexState, b byte, out *pda.Lexeme) int {
	if b == 0 {
		return refuse(out, "source code cannot contain a NUL byte")
	}
	p, r := partial(s).Add(b)
	if r == lex.Malformed {
		return refuse(out, "")
	}
	setPartial(s, anonymous(p))
	return 1
}

// anonymous replaces an unfinished character by a standard one that owes the same bytes,
// which keeps the modes few.
func anonymous(p lex.Partial) lex.Partial {
	const owingOne, owingTwo = 0xC2, 0xE1
	switch lead := byte(p); {
	case p == 0:
		return 0
	case lead < 0xE0 || lead < 0xF0 && p > 0xFF || p > 0xFFFF:
		return owingOne
	case p > 0xFF || lead > 0xE0 && lead < 0xF0 && lead != 0xED:
		return owingTwo
	}
	return p
}

func (l *Lexer) continuation(s *pda.LexState, b byte, out *pda.Lexeme) int {
	switch at := place(s); {
	case at == afterBackslash && b == '\r':
		move(s, afterBackslashCR, 0)
	case at != afterContinuation && b == '\n':
		move(s, afterContinuation, 0)
	case at == afterBackslash:
		return refuse(out, "a backslash outside a string must end its line")
	case s.Mode&continuingIndent != 0:
		s.Mode &^= continuingIndent
		move(s, inIndent, 0)
		return 0
	default:
		move(s, inCode, 0)
		return 0
	}
	return 1
}
