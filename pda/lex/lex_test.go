package lex

import (
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestPartialAgreesWithTheStandardLibrary(t *testing.T) {
	for want := rune(0); want <= unicode.MaxRune; want += 257 {
		if !utf8.ValidRune(want) {
			continue
		}
		var p Partial
		var got rune
		for _, b := range []byte(string(want)) {
			if p, got = p.Add(b); got == Incomplete {
				if lo, hi := p.Range(); want < lo || want > hi || unicode.IsLetter(want) && !Overlaps(unicode.Letter, lo, hi) {
					t.Fatalf("%U is outside %U-%U, or its letters were missed", want, lo, hi)
				}
			}
		}
		if got != want || p != 0 {
			t.Fatalf("decoded %U as %U", want, got)
		}
	}
	if _, r := Partial(0xED).Add(0xA0); r != Malformed {
		t.Error("took the start of a surrogate")
	}
	if Overlaps(unicode.Letter, 0x2200, 0x22FF) || Overlaps(unicode.Upper, 0x101, 0x101) {
		t.Error("found letters where there are none")
	}
}
