package lex

import (
	"slices"
	"testing"
	"unicode"

	"pushdown/pda"
)

const (
	keyword = pda.FirstTerminal + iota
	name
	quotation
	gluedPlus
	plus
)

var toy = NewScanner(Description{
	Classes: []*unicode.RangeTable{unicode.Letter, Span(0x80, unicode.MaxRune)},
	Conditions: []Condition{{AtEnd: pda.EndOfFile, Rules: []*Rule{
		{Pattern: `if`, Lexeme: pda.Lexeme{Terminal: keyword}},
		{
			Pattern: `[a-z\x80]+`, Lexeme: pda.Lexeme{Terminal: name},
			Sum:    func(s *pda.LexState, piece string) { s.Count += uint64(len(piece)) },
			Finish: func(s *pda.LexState, out *pda.Lexeme) { out.Word = s.Count },
		},
		{Pattern: `"[^"]*"`, Lexeme: pda.Lexeme{Terminal: quotation, Since: 200}, Region: pda.ShortString, Malformed: "open"},
		{Pattern: `\+\+`, Lexeme: pda.Lexeme{Terminal: gluedPlus}, LookAhead: true},
		{Pattern: `\+`, Lexeme: pda.Lexeme{Terminal: plus}},
		{Pattern: ` |#.*\n?`},
	}}},
})

func scan(pieces ...string) (s pda.LexState, lexemes []pda.Lexeme) {
	s = toy.Begin()
	for _, piece := range pieces {
		for {
			var out pda.Lexeme
			if piece = piece[toy.Scan(&s, piece, &out):]; out.Terminal == pda.NoLexeme {
				break
			}
			if lexemes = append(lexemes, out); out.Terminal == pda.Invalid {
				return s, lexemes
			}
		}
	}
	return s, lexemes
}

func TestLexemesDoNotDependOnHowTextIsDivided(t *testing.T) {
	const text = `if  iffé++"×" #×` + "\n名×"
	want := []pda.Lexeme{
		{Terminal: keyword}, {Terminal: name, Word: 5}, {Terminal: gluedPlus}, {Terminal: plus},
		{Terminal: quotation, Since: 200}, {Terminal: name, Word: 3}, {Terminal: pda.Invalid},
	}
	for cut := range len(text) {
		if _, got := scan(text[:cut], text[cut:]); !slices.Equal(got, want) {
			t.Errorf("cut at %d: got %v, want %v", cut, got, want)
		}
	}
}

func TestPendingAndEnd(t *testing.T) {
	for text, want := range map[string]struct {
		pending []pda.Terminal
		atEnd   pda.Terminal
	}{
		"a ":     {nil, pda.EndOfFile},
		"# a":    {nil, pda.EndOfFile},
		"i":      {[]pda.Terminal{keyword, name}, name},
		"if\xc3": {[]pda.Terminal{name}, pda.Invalid},
		"+":      {[]pda.Terminal{gluedPlus, plus}, plus},
		`"a`:     {[]pda.Terminal{quotation}, pda.Invalid},
	} {
		s, _ := scan(text)
		if got := toy.Pending(&s); !slices.Equal(got, want.pending) {
			t.Errorf("%q: pending %v, want %v", text, got, want.pending)
		}
		if doomed := toy.Doomed(&s, 100); doomed != (text == `"a`) {
			t.Errorf("%q: doomed is %v", text, doomed)
		}
		var out pda.Lexeme
		if toy.End(&s, &out); out.Terminal != want.atEnd {
			t.Errorf("%q: ends with %v, want %v", text, out.Terminal, want.atEnd)
		}
	}
}
