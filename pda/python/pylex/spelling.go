package pylex

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"pushdown/pda"
	"pushdown/pda/lex"
)

// CanBecome reports whether the name being read begins the given one, from earlier in the pattern.
func CanBecome(s *pda.LexState, name uint64) bool {
	if s.Word != 0 && s.Context.Top.Map.Get(prefixKey(s.Word, name)) == 0 {
		return false
	}
	return partial(s) == 0 || CanSpell(s, Spelling(s, name))
}

// Spelling returns the letters of a name from earlier in the pattern, or nothing if there was none such.
func Spelling(s *pda.LexState, name uint64) string {
	var letters []byte
	for hash, b := uint64(0), '0'; hash != name && b <= 0xFF; b++ {
		if longer := lex.HashByte(hash, byte(b)); s.Context.Top.Map.Get(prefixKey(longer, name)) != 0 {
			letters, hash, b = append(letters, byte(b)), longer, 0
		}
	}
	return string(letters)
}

// CanSpell reports whether the name being read begins the spelling, which is in NFKD.
func CanSpell(s *pda.LexState, spelling string) bool {
	for hash := uint64(0); hash != s.Word; spelling = spelling[1:] {
		if spelling == "" {
			return false
		}
		hash = lex.HashByte(hash, spelling[0])
	}
	return partial(s) == 0 || canBegin(partial(s), spelling)
}

// canBegin reports whether an unfinished character can become the first of text, which is in NFKD.
func canBegin(p lex.Partial, text string) bool {
	lo, hi := p.Range()
	if first, size := utf8.DecodeRuneInString(text); size > 0 && first >= lo && first <= hi {
		return true
	}
	all := decompositions()
	i, _ := slices.BinarySearchFunc(all, lo, func(d decomposition, r rune) int { return cmp.Compare(d.letter, r) })
	for ; i < len(all) && all[i].letter <= hi; i++ {
		if strings.HasPrefix(text, all[i].parts) {
			return true
		}
	}
	return false
}

type decomposition struct {
	letter rune
	parts  string
}

// decompositions lists, in order, the letters of names that NFKD changes.
var decompositions = sync.OnceValue(func() (all []decomposition) {
	for _, span := range nameContinue.R32 {
		for r := rune(span.Lo); r <= rune(span.Hi); r++ {
			if letter := string(r); !norm.NFKD.IsNormalString(letter) {
				all = append(all, decomposition{r, norm.NFKD.String(letter)})
			}
		}
	}
	return all
})
