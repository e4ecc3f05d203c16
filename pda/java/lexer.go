package java

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"pushdown/pda"
	"pushdown/pda/lex"
)

// The lexer's conditions.
const (
	code            = iota
	beforeComponent // of a record; the grammar says so
	textBlock
	ended // javac reads nothing after a control-Z
)

// The classes beyond ASCII, which patterns spell \x80 to \x87. Those beyond 16 bits are apart,
// since a character literal cannot hold one.
var classes = []*unicode.RangeTable{
	lex.Span(0xFEFF, 0xFEFF), identifierIgnorable,
	{R16: identifierStart.R16}, {R16: identifierPart.R16},
	{R32: identifierStart.R32}, {R32: identifierPart.R32},
	lex.Span(0x10000, unicode.MaxRune), lex.Span(0x80, 0xFFFF),
}

const (
	ignorable = `\x00-\x08\x0e-\x1b\x7f\x80\x81` // dropped from a name or keyword
	astral    = `\x84-\x86`

	oldEscape   = `\\[btnfr"'\\0-7]`
	newEscape   = `\\[btnfr"'\\0-7s]`
	inComment   = `([^*]|\*+[^*/])*\**`
	inTextBlock = `([^"\\]|` + newEscape + `|\\[\r\n])`

	digits    = `\d([\d_]*\d)?`
	hexDigits = `[\da-fA-F]([\da-fA-F_]*[\da-fA-F])?`
	exponent  = `[eE][-+]?` + digits
	number    = `(0([0-7_]*[0-7])?|[1-9]([\d_]*\d)?|0[xX]` + hexDigits + `|0[bB][01]([01_]*[01])?)[lL]?` +
		`|((` + digits + `\.(` + digits + `)?|\.` + digits + `)(` + exponent + `)?|` + digits + exponent +
		`|0[xX](` + hexDigits + `\.?|(` + hexDigits + `)?\.` + hexDigits + `)[pP][-+]?` + digits + `)[fFdD]?|` + digits + `[fFdD]`
)

// contextual gives the terminal that each contextual keyword is when it is read as a name.
var contextual = map[string]pda.Terminal{
	"var": tokRestrictedName, "record": tokRestrictedName, "sealed": tokRestrictedName, "permits": tokRestrictedName,
	"yield": tokYieldName, "module": tokModuleName, "open": tokModuleName,
	"when": tokName, "requires": tokName, "transitive": tokName, "exports": tokName, "opens": tokName,
	"to": tokName, "uses": tokName, "provides": tokName, "with": tokName, "non": tokName,
}

func newLexer(tables *pda.Tables) pda.Lexer {
	rules := slices.Concat(literalRules(tables), []*lex.Rule{
		nameRule(`[A-Za-z_$\x82\x84][\w$\x82-\x85`+ignorable+`]*`, pda.Lexeme{Terminal: tokName}),
		{Pattern: number, Lexeme: pda.Lexeme{Terminal: tokNumber}, Malformed: "malformed number", Sum: sumNumber, Finish: finishNumber},
		{Pattern: `>>`, Lexeme: pda.Lexeme{Terminal: tokGluedGreater}, LookAhead: true},
		{Pattern: `-s`, Lexeme: pda.Lexeme{Terminal: tables.Literal("-"), Alternative: tokHyphen}, LookAhead: true},
		characterRule(`[^'\\\r\n`+astral+`]|`+oldEscape+`|\\[0-3]?[0-7]{2}`, 0),
		characterRule(`\\s`, 1500),
		stringRule(oldEscape, 0),
		stringRule(newEscape, 1500),
		{Pattern: `"""`, Lexeme: pda.Lexeme{Terminal: tokTextBlockStart, Since: 1500}, Then: textBlock, Region: pda.LongString},
		{Pattern: `\x1a`, Lexeme: pda.Lexeme{Terminal: tokControlZ}, Then: ended},
		{Pattern: `\x80`, Lexeme: pda.Lexeme{
			Terminal: tokByteOrderMark, Fault: "javac refuses a byte order mark; save the file as UTF-8 without one",
		}},
	})
	return &lexer{lex.NewScanner(lex.Description{Classes: classes, Escape: '\\', Conditions: []lex.Condition{
		code:            {Rules: slices.Concat(rules, blankRules(code)), AtEnd: pda.EndOfFile},
		beforeComponent: {Rules: slices.Concat([]*lex.Rule{deprecation}, rules, blankRules(beforeComponent)), AtEnd: pda.EndOfFile},
		textBlock: {Rules: []*lex.Rule{{
			Pattern: `[ \t\f]*[\r\n]("{0,2}` + inTextBlock + `)*"""`, Lexeme: pda.Lexeme{Terminal: tokTextBlock}, Region: pda.LongString,
			Malformed: "a text block must begin with a line break, hold only valid escapes, and be closed",
		}}},
		ended: {Rules: []*lex.Rule{{Pattern: `(?s).`, Then: ended, Region: pda.BlockComment}}, AtEnd: pda.EndOfFile},
	}})}
}

func blankRules(then int) []*lex.Rule {
	return []*lex.Rule{
		{Pattern: `[ \t\f\r\n]`, Then: then},
		{Pattern: `//[^\r\n]*[\r\n]?`, Then: then, Region: pda.LineComment},
		{Pattern: `/\*` + inComment + `\*/`, Then: then, Region: pda.BlockComment, Malformed: "the comment is not closed"},
	}
}

var deprecation = &lex.Rule{
	Pattern: `/\*\*(` + inComment + `[\r\n])?[ \t\f]*\**[ \t\f]*@deprecated(\s|\*/)`, Eager: true, Region: pda.BlockComment,
	Lexeme: pda.Lexeme{Terminal: pda.Invalid, Fault: "javac takes @deprecated for a modifier, which a record's component cannot have"},
}

// literalRules returns the rules of the keywords and operators.
func literalRules(tables *pda.Tables) []*lex.Rule {
	rules := []*lex.Rule{{
		Pattern: spell("const") + "|" + spell("goto"),
		Lexeme:  pda.Lexeme{Terminal: pda.Invalid, Fault: "const and goto are reserved words"},
	}}
	literals := tables.Literals()
	for _, text := range slices.Sorted(maps.Keys(literals)) {
		r := &lex.Rule{Pattern: spell(text), Lexeme: pda.Lexeme{Terminal: literals[text]}}
		switch asName := contextual[text]; {
		case text == "non":
			r = nameRule(r.Pattern+"-", pda.Lexeme{Terminal: asName, Alternative: r.Terminal})
			r.LookAhead = true
		case asName != pda.NoLexeme:
			r = nameRule(r.Pattern, pda.Lexeme{Terminal: asName, Alternative: r.Terminal})
		case text != "_" && !unicode.IsLetter(rune(text[0])):
			r.Pattern = regexp.QuoteMeta(text)
		}
		rules = append(rules, r)
	}
	return rules
}

// spell returns the pattern of a keyword.
func spell(keyword string) string {
	const gap = `[` + ignorable + `]*`
	return strings.Join(strings.Split(keyword, ""), gap) + gap
}

func nameRule(pattern string, lexeme pda.Lexeme) *lex.Rule {
	return &lex.Rule{
		Pattern: pattern, Lexeme: lexeme, Sum: sumName,
		Finish: func(s *pda.LexState, out *pda.Lexeme) { out.Word = s.Word },
	}
}

// sumName hashes a name. A character beyond ASCII is always a piece of its own.
func sumName(s *pda.LexState, piece string) {
	if piece != "" && piece[0] >= utf8.RuneSelf {
		if r, _ := utf8.DecodeRuneInString(piece); unicode.Is(identifierIgnorable, r) {
			return
		}
	}
	hash := s.Word
	for _, b := range []byte(piece) {
		if b > ' ' && b != unicode.MaxASCII {
			hash = lex.HashByte(hash, b)
		}
	}
	s.Word = hash
}

func characterRule(content string, since pda.Version) *lex.Rule {
	return &lex.Rule{
		Pattern: `'(` + content + `)'`, Lexeme: pda.Lexeme{Terminal: tokCharacter, Since: since}, Region: pda.ShortString,
		Malformed: "a character literal must hold one 16-bit character or one valid escape",
	}
}

func stringRule(escape string, since pda.Version) *lex.Rule {
	return &lex.Rule{
		Pattern: `"([^"\\\r\n]|` + escape + `)*"`, Lexeme: pda.Lexeme{Terminal: tokString, Since: since}, Region: pda.ShortString,
		Malformed: "the string is not closed, or holds an invalid escape",
	}
}
