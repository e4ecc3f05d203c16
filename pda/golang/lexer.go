package golang

import (
	"maps"
	"regexp"
	"slices"
	"unicode"

	"pushdown/pda"
	"pushdown/pda/lex"
)

// The lexer's conditions.
const (
	fileStart    = iota
	lineStart    // where a //line directive may stand
	code         // where a line break is only a blank
	afterOperand // where it is a semicolon
	lineRest     // in a comment that has yielded its semicolon
	blockRest
)

// Beyond ASCII, patterns know letters (\x80), digits (\x81), the byte order mark (\x82) and the rest.
var classes = []*unicode.RangeTable{
	unicode.Letter, unicode.Digit, lex.Span(0xFEFF, 0xFEFF), lex.Span(0x80, unicode.MaxRune),
}

const (
	banned     = `\x00\x82` // even in comments and literals
	inLine     = `[^\n` + banned + `]`
	inBlock    = `([^*` + banned + `]|\*+[^*/` + banned + `])*\**`
	inBlockTop = `([^*\n` + banned + `]|\*+[^*/\n` + banned + `])*\**`

	hex       = `[0-9a-fA-F]`
	codePoint = `([0-9a-cefA-CEF]` + hex + `|[dD][0-7])` + hex + `{2}` // four digits, and no surrogate
	escape    = `\\([abfnrtv\\]|[0-3][0-7]{2}|x` + hex + `{2}|u` + codePoint +
		`|U00(00` + codePoint + `|(0[1-9a-fA-F]|10)` + hex + `{4}))`

	digits    = `\d(_?\d)*`
	hexDigits = hex + `(_?` + hex + `)*`
	oldNumber = `0[0-7]*|[1-9]\d*|0[xX]` + hex + `+|\d+i|(\d+\.\d*|\.\d+)([eE][-+]?\d+)?i?|\d+[eE][-+]?\d+i?`
	exponent  = `[eE][-+]?` + digits
	number    = `(0(_?[0-7])*|[1-9](_?\d)*|0[bB](_?[01])+|0[oO](_?[0-7])+|0[xX]_?` + hexDigits +
		`|(` + digits + `\.(` + digits + `)?|\.` + digits + `)(` + exponent + `)?|` + digits + exponent +
		`|0[xX](_?` + hexDigits + `(\.(` + hexDigits + `)?)?|\.` + hexDigits + `)[pP][-+]?` + digits + `)i?|` + digits + `i`

	// position is a line or column that a directive may give: 1 to 2^30.
	position = `0*([1-9]\d{0,8}|10([0-6]\d{7}|7([0-2]\d{6}|3([0-6]\d{5}|7([0-3]\d{4}|4(0\d{3}|1([0-7]\d\d|8([01]\d|2[0-4]))))))))`
)

func newLexer(tables *pda.Tables) pda.Lexer {
	semicolon := pda.Lexeme{Terminal: tables.Literal(";")}
	tokens := tokenRules(tables)
	lineComment := &lex.Rule{Pattern: `//` + inLine + `*\n?`, Then: lineStart, Region: pda.LineComment}
	inCode := slices.Concat(
		tokens,
		directiveRules(`/\*`, inBlock, `\*/`, code, pda.BlockComment),
		[]*lex.Rule{
			{Pattern: `[ \t\r]`, Then: code},
			{Pattern: `\n`, Then: lineStart},
			blockComment(`/\*`+inBlock+`\*/`, pda.Lexeme{}, code),
			lineComment,
		})
	atLineStart := slices.Concat(directiveRules(`//`, inLine+`*`, `\r?\n?`, lineStart, pda.LineComment), inCode)
	return lex.NewScanner(lex.Description{Classes: classes, Conditions: []lex.Condition{
		fileStart: {AtEnd: pda.EndOfFile, Rules: append([]*lex.Rule{{Pattern: `\x82`, Then: code}}, atLineStart...)},
		lineStart: {AtEnd: pda.EndOfFile, Rules: atLineStart},
		code:      {AtEnd: pda.EndOfFile, Rules: inCode},
		afterOperand: {AtEnd: semicolon.Terminal, Rules: slices.Concat(
			tokens,
			directiveRules(`/\*`, inBlockTop, `\*/`, afterOperand, pda.BlockComment),
			[]*lex.Rule{
				{Pattern: `[ \t\r]`, Then: afterOperand},
				{Pattern: `\n`, Lexeme: semicolon, Then: lineStart},
				{Pattern: `//`, Lexeme: semicolon, Then: lineRest},
				blockComment(`/\*`+inBlockTop+`\*/`, pda.Lexeme{}, afterOperand),
				blockComment(`/\*`+inBlockTop+`\n`, semicolon, blockRest),
			})},
		lineRest:  {Rules: []*lex.Rule{{Pattern: inLine + `*\n?`, Then: lineStart, Region: pda.LineComment}}},
		blockRest: {Rules: []*lex.Rule{blockComment(inBlock+`\*/`, pda.Lexeme{}, code)}},
	}})
}

func blockComment(pattern string, yields pda.Lexeme, then int) *lex.Rule {
	return &lex.Rule{
		Pattern: pattern, Lexeme: yields, Then: then, Region: pda.BlockComment,
		Malformed: "the comment is not closed, or holds a NUL or a byte order mark",
	}
}

// directiveRules refuses a comment that begins "line " and has a colon, unless it ends in a
// valid :line or :line:column.
func directiveRules(opener, body, closer string, then int, region pda.Region) []*lex.Rule {
	bad := pda.Lexeme{Terminal: pda.Invalid, Fault: "a line directive must end in a line number above zero"}
	head := opener + `line ` + body + `:`
	return []*lex.Rule{
		{Pattern: head + position + `:` + position + closer, Then: then, Region: region},
		{Pattern: head + `\d+:\d+` + closer, Lexeme: bad, Region: region},
		{Pattern: head + position + closer, Then: then, Region: region},
		{Pattern: head + body + closer, Lexeme: bad, Region: region},
	}
}

func tokenRules(tables *pda.Tables) []*lex.Rule {
	endsStatement := []string{"break", "continue", "fallthrough", "return", "++", "--", ")", "]", "}"}
	var rules []*lex.Rule
	literals := tables.Literals()
	for _, text := range slices.Sorted(maps.Keys(literals)) {
		r := &lex.Rule{Pattern: regexp.QuoteMeta(text), Lexeme: pda.Lexeme{Terminal: literals[text]}, Then: code}
		if slices.Contains(endsStatement, text) {
			r.Then = afterOperand
		}
		rules = append(rules, r)
	}
	for _, r := range []*lex.Rule{
		{Pattern: `[A-Za-z_\x80][\w\x80\x81]*`, Lexeme: pda.Lexeme{Terminal: tokName, Flags: isName}},
		{Pattern: oldNumber, Lexeme: pda.Lexeme{Terminal: tokNumber, Flags: isNumber}},
		{Pattern: number, Lexeme: pda.Lexeme{Terminal: tokNumber, Flags: isNumber, Since: 113}, Malformed: "malformed number"},
		{
			Pattern: `(0[bB](_?[01])+|0[oO](_?[0-7])+)\.`,
			Lexeme:  pda.Lexeme{Terminal: pda.Invalid, Since: 113, Fault: "a binary or octal literal cannot have a fraction"},
		},
		{
			Pattern: `'([^'\\\n` + banned + `]|\\'|` + escape + `)'`, Lexeme: pda.Lexeme{Terminal: tokRune},
			Region: pda.ShortString, Malformed: "a rune literal must hold one character or one valid escape",
		},
		{
			Pattern: `"([^"\\\n` + banned + `]|\\"|` + escape + `)*"`, Lexeme: pda.Lexeme{Terminal: tokString, Flags: isString},
			Region: pda.ShortString, Malformed: "the string is not closed, or holds an invalid escape or character",
		},
		{
			Pattern: "`[^`" + banned + "]*`", Lexeme: pda.Lexeme{Terminal: tokString},
			Region: pda.LongString, Malformed: "the string is not closed, or holds a NUL or a byte order mark",
		},
	} {
		r.Then = afterOperand
		rules = append(rules, r)
	}
	return rules
}
