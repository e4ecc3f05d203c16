package pylex

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"pushdown/pda"
	"pushdown/pda/lex"
)

var nameBytes = byteSet(func(b byte) bool {
	return b == '_' || b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z'
})

func byteSet(has func(byte) bool) (set [256]bool) {
	for b := range set {
		set[b] = has(byte(b))
	}
	return set
}

// A word says what a name is, if it ends at some node of the keyword trie.
type word struct {
	keyword, softKeyword pda.Terminal
	opens                pda.Terminal // as the prefix of a string
	stringFlags          uint64
}

func (l *Lexer) addWords(keywords map[string]pda.Terminal) {
	prefixes := map[string]word{
		"": {opens: l.text, stringFlags: wide}, "u": {opens: l.text, stringFlags: wide}, "r": {opens: l.text, stringFlags: raw},
		"b": {opens: l.bytes, stringFlags: binary}, "f": {opens: l.formatStart, stringFlags: formatted | wide},
		"t": {opens: l.templateStart, stringFlags: formatted | wide},
	}
	for _, kind := range []string{"b", "f", "t"} {
		w := word{opens: prefixes[kind].opens, stringFlags: prefixes[kind].stringFlags&^wide | raw}
		prefixes[kind+"r"], prefixes["r"+kind] = w, w
	}
	glued := "and else for if in is not or"
	if l.python2 {
		glued += " as"
		prefixes = map[string]word{}
		for prefix, flags := range map[string]uint64{"": 0, "r": raw, "u": wide, "ur": wide | raw, "b": binary, "br": binary | raw} {
			prefixes[prefix] = word{opens: l.text, stringFlags: flags}
		}
	}

	words, terminals := map[string]word{}, maps.Clone(keywords)
	for prefix, w := range prefixes {
		capitals, split := strings.ToUpper(prefix), len(prefix)/2
		for _, spelling := range []string{prefix, capitals, prefix[:split] + capitals[split:], capitals[:split] + prefix[split:]} {
			words[spelling], terminals[spelling] = w, w.opens
		}
	}
	for spelling, t := range keywords {
		if spelling == "match" || spelling == "case" || spelling == "type" {
			words[spelling] = word{softKeyword: t}
		} else {
			words[spelling] = word{keyword: t}
		}
	}
	l.keywords, l.words = lex.NewTrie(terminals, l.name), make([]word, stepMask>>stepShift+1)
	for spelling, w := range words {
		node := lex.Root
		for _, b := range []byte(spelling) {
			node = l.keywords.Step(node, b)
		}
		l.words[node] = w
	}

	terminals = map[string]pda.Terminal{}
	for spelling := range strings.FieldsSeq(glued) {
		terminals[spelling] = keywords[spelling]
	}
	l.gluedKeywords = lex.NewTrie(terminals)
}

// word reads a name, a keyword or the prefix of a string.
func (l *Lexer) word(s *pda.LexState, text string, out *pda.Lexeme) int {
	if s.Mode&partialMask != 0 {
		return l.foreignLetter(s, text[0], out)
	}
	i, node, hash := 0, lex.Node(step(s)), s.Word
	for ; node != lex.Off && i < len(text) && nameBytes[text[i]]; i++ {
		node, hash = l.keywords.Step(node, text[i]), lex.HashByte(hash, text[i])
	}
	for ; i < len(text) && nameBytes[text[i]]; i++ {
		hash = lex.HashByte(hash, text[i])
	}
	if s.Count&inPattern != 0 {
		notePrefixes(s, text[:i])
	}
	if i == len(text) || text[i] >= utf8.RuneSelf {
		s.Word = hash
		if move(s, inName, uint64(node)); i == len(text) {
			return i
		}
		return i + l.foreignLetter(s, text[i], out)
	}

	if s.Count&inPattern != 0 {
		notePatternName(s, hash)
	}
	s.Word = 0
	move(s, inCode, 0)
	switch w := &l.words[node]; {
	case w.opens != pda.NoLexeme && (text[i] == '"' || text[i] == '\''):
		l.openString(s, w, text[i], out)
		return i + 1
	case w.keyword == pda.NoLexeme || w.keyword == l.print && s.Mode&printFunction != 0:
		out.Terminal, out.Alternative, out.Word = l.name, w.softKeyword, hash
		if s.Count&scratchMask != 0 {
			endForeignName(s, out)
		}
	case w.keyword == l.lambda && s.Mode&inField != 0 && atFieldLevel(s, out):
		if out.Terminal != pda.Undecided {
			refuse(out, "a lambda in a replacement field needs parentheses")
		}
	default:
		out.Terminal = w.keyword
	}
	return i
}

// foreignLetter reads one byte of a name's character outside ASCII. The step stays at the root
// until the name's first character is whole.
func (l *Lexer) foreignLetter(s *pda.LexState, b byte, out *pda.Lexeme) int {
	const message = "invalid character in a name"
	if l.python2 {
		return refuse(out, message)
	}
	refuseIfASCIIOnly(s)
	letters, node := nameContinue, lex.Off
	if lex.Node(step(s)) == lex.Root {
		letters, node = nameStart, lex.Root
	}
	p, r := partial(s).Add(b)
	lo, hi := r, r
	if r == lex.Incomplete {
		lo, hi = p.Range()
	}
	if r == lex.Malformed || !lex.Overlaps(letters, lo, hi) {
		return refuse(out, message)
	}
	if r != lex.Incomplete {
		// Names are compared in NFKC, and are equal there if they are in NFKD.
		letter := norm.NFKD.String(string(r))
		if s.Count&inPattern != 0 {
			notePrefixes(s, letter)
		}
		for _, b := range []byte(letter) {
			s.Word = lex.HashByte(s.Word, b)
		}
		s.Count |= 1
		node = lex.Off
	}
	setPartial(s, p)
	move(s, inName, uint64(node))
	return 1
}

func endForeignName(s *pda.LexState, out *pda.Lexeme) {
	s.Count &^= scratchMask
	if out.Word == lex.Hash("None") || out.Word == lex.Hash("True") || out.Word == lex.Hash("False") {
		out.Fault = "a name cannot be another spelling of None, True or False"
	}
}

// gluedKeyword reads one of the few keywords that may follow a number with no space between.
func (l *Lexer) gluedKeyword(s *pda.LexState, b byte, out *pda.Lexeme) int {
	node := lex.Node(step(s))
	if next := l.gluedKeywords.Step(node, b); next != lex.Off {
		move(s, inGluedKeyword, uint64(next))
		return 1
	}
	if nameBytes[b] || b >= utf8.RuneSelf || l.gluedKeywords.Terminal(node) == pda.NoLexeme {
		return refuse(out, invalidNumber)
	}
	out.Terminal = l.gluedKeywords.Terminal(node)
	move(s, inCode, 0)
	return 0
}

// rangeTable makes a table from the first and last character of each range.
func rangeTable(bounds ...uint32) *unicode.RangeTable {
	var table unicode.RangeTable
	for pair := range slices.Chunk(bounds, 2) {
		table.R32 = append(table.R32, unicode.Range32{Lo: pair[0], Hi: pair[1], Stride: 1})
	}
	return &table
}
