package lines

import (
	"sync"

	"pushdown/models"
	"pushdown/pda"
	"pushdown/pda/grammar"
)

// unconstrained returns l with an automaton that accepts every text. Users never get one.
func unconstrained(l *pda.Language) (*pda.Language, error) {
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

// A sharedModel lets the server and the baseline take turns at one model, and so at one cache.
type sharedModel struct {
	models.Model
	encoding, decoding sync.Mutex
}

func (m *sharedModel) Encode(text string) []models.TokenID {
	m.encoding.Lock()
	defer m.encoding.Unlock()
	return m.Model.Encode(text)
}

func (m *sharedModel) Begin(prompt []models.TokenID) models.Sequence {
	m.decoding.Lock()
	return turn{m.Model.Begin(prompt), &m.decoding}
}

// Close leaves the model to its owner.
func (*sharedModel) Close() error { return nil }

type turn struct {
	models.Sequence
	held *sync.Mutex
}

func (t turn) Close() {
	t.Sequence.Close()
	t.held.Unlock()
}
