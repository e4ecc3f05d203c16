package pylex

import "pushdown/pda"

// A fault may be certain in the middle of a lexeme, or in a comment. It waits in Mode for the next lexeme.

const (
	underscores pda.Version = 306 // in numbers
	freeFields  pda.Version = 312 // a replacement field may hold any expression
)

func owedVersion(s *pda.LexState) pda.Version {
	switch {
	case s.Mode&owesFreeFields != 0:
		return freeFields
	case s.Mode&owesUnderscores != 0:
		return underscores
	}
	return 0
}

func payOwed(s *pda.LexState, out *pda.Lexeme) {
	out.Since = owedVersion(s)
	switch {
	case s.Mode&owesTabFault != 0:
		out.Fault = "tabs and spaces are mixed inconsistently in the indentation"
	case s.Mode&owesCookieFault != 0:
		out.Fault = "source must be UTF-8, and the coding line names another encoding or an unknown one"
	case s.Mode&owesEncodingFault != 0:
		out.Fault = `source must be UTF-8: beyond ASCII, its coding line must be "# coding: utf-8"`
	}
	s.Mode &^= owedFlags
}

// Doomed implements pda.Foreseer.
func (l *Lexer) Doomed(s *pda.LexState, version pda.Version) bool {
	return s.Mode&owedFaults != 0 || version != 0 && version < owedVersion(s)
}
