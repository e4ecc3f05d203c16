// Package baseline takes the grammar out of the engine, to show what it adds.
package baseline

import (
	"pushdown/pda"
	"pushdown/pda/grammar"
)

// Unconstrained returns l with an automaton that accepts every text. Users never get one.
func Unconstrained(l *pda.Language) (*pda.Language, error) {
	g, err := grammar.Compile("anything", `
%token WORD
%start file: word*
%start statement: word*
%start function: word*
%unit word
word: WORD`)
	if err != nil {
		return nil, err
	}
	automaton := &pda.Automaton{Tables: g.Tables, Lexer: skipAll{}}
	return &pda.Language{Spec: l.Spec, Load: func() *pda.Automaton { return automaton }}, nil
}

type skipAll struct{}

func (skipAll) Begin() pda.LexState                                  { return pda.LexState{} }
func (skipAll) Scan(_ *pda.LexState, text string, _ *pda.Lexeme) int { return len(text) }
func (skipAll) End(_ *pda.LexState, out *pda.Lexeme)                 { out.Terminal = pda.EndOfFile }
func (skipAll) Pending(*pda.LexState) []pda.Terminal                 { return nil }
func (skipAll) Region(*pda.LexState) pda.Region                      { return pda.Code }
