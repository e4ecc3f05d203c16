package pylex

import "pushdown/pda"

const (
	byteOrderMark = "\ufeff"
	notUTF8       = "source must be UTF-8: save the file in that encoding, and say so in its coding line"
)

func (l *Lexer) head(s *pda.LexState, text string, out *pda.Lexeme) int {
	if text[0] == byteOrderMark[step(s)] {
		if move(s, atFileStart, step(s)+1); step(s) == 3 {
			reset(s, inIndent)
		}
		return 1
	}
	if step(s) > 0 {
		return refuse(out, "")
	}
	reset(s, inIndent)
	return 0
}
