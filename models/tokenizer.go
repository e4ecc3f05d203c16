package models

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dlclark/regexp2/v2"
	"golang.org/x/text/unicode/norm"
)

const (
	// maxMemoBytes holds the distinct segments of a few hundred files. Past it, the memo starts again.
	maxMemoBytes = 4 << 20
	// memoOverhead is roughly what a map entry costs beyond its text and tokens.
	memoOverhead = 64
)

// A Tokenizer is byte-level byte-pair encoding, as a tokenizer.json describes it.
// One goroutine owns it, though its Vocabulary may be shared.
type Tokenizer struct {
	vocabulary Vocabulary
	controls   map[string]TokenID
	opening    []TokenID // what the model expects at the start of a text

	composes  bool              // whether text is put in Unicode's form NFC
	splitters []*regexp2.Regexp // applied in turn; matches and the gaps between them are words
	bpe       bpe

	memo      map[string][]TokenID // by segment
	memoBytes int
}

// Vocabulary says what each token means.
func (t *Tokenizer) Vocabulary() *Vocabulary { return &t.vocabulary }

// Encode returns the ids that the reference tokenizer gives for text, except that the spelling of a
// control token stays text.
//
// The tokens' pieces join to give text again, with two exceptions that the reference shares.
// A tokenizer that normalises, as Qwen2's does, gives the NFC form: "e" with a combining acute comes
// back as "é". And a byte that has no token is left out: SmolLM2 has none for six control characters
// and for some bytes that start no assigned character. So do not derive offsets in text from the
// lengths of pieces without comparing the bytes.
func (t *Tokenizer) Encode(text string) []TokenID {
	tokens := make([]TokenID, 0, len(text)/3+1)
	for text != "" {
		segment := text[:segmentLength(text)]
		text = text[len(segment):]
		known, ok := t.memo[segment]
		if !ok {
			known = t.encodeSegment(segment)
			t.remember(segment, known)
		}
		tokens = append(tokens, known...)
	}
	return tokens
}

// segmentLength cuts text where an ASCII letter is followed by another kind of ASCII character.
// Every pattern in wordPatterns ends a word there and none looks across, nor does NFC. So segments
// are encoded apart, and text that was seen before costs a map look-up for each.
func segmentLength(text string) int {
	afterLetter := false
	for i := range len(text) {
		isLetter := (text[i]|0x20)-'a' < 26
		if afterLetter && !isLetter && text[i] < 0x80 {
			return i
		}
		afterLetter = isLetter
	}
	return len(text)
}

func (t *Tokenizer) remember(segment string, tokens []TokenID) {
	cost := len(segment) + 4*cap(tokens) + memoOverhead
	if cost > maxMemoBytes {
		return
	}
	if t.memoBytes += cost; t.memoBytes > maxMemoBytes {
		clear(t.memo)
		t.memoBytes = cost
	}
	t.memo[strings.Clone(segment)] = tokens // A substring would keep its whole buffer alive.
}

func (t *Tokenizer) encodeSegment(segment string) []TokenID {
	if t.composes {
		segment = norm.NFC.String(segment)
	}
	words := []string{segment}
	for _, splitter := range t.splitters {
		var finer []string
		for _, word := range words {
			finer = appendSplit(finer, word, splitter)
		}
		words = finer
	}
	var tokens []TokenID
	for _, word := range words {
		tokens = t.bpe.appendTokens(tokens, word)
	}
	return tokens
}

// appendSplit cuts text before and after each match. Bytes that are not UTF-8 are kept as they are.
func appendSplit(words []string, text string, splitter *regexp2.Regexp) []string {
	runes, offsets := make([]rune, 0, len(text)), make([]int, 0, len(text)+1)
	for offset, r := range text {
		runes, offsets = append(runes, r), append(offsets, offset)
	}
	offsets = append(offsets, len(text))
	start := 0
	cut := func(end int) {
		if end > start {
			words, start = append(words, text[start:end]), end
		}
	}
	// Matching fails only by timing out or by deep backtracking, and these patterns do neither.
	_ = splitter.FindRunesMatches(runes, 0, func(match regexp2.MatchView) bool {
		index, length, _ := match.GroupRange(0)
		cut(offsets[index])
		cut(offsets[index+length])
		return true
	})
	cut(len(text))
	return words
}

// fit adapts the vocabulary to a model, whose output may be padded with unused ids, and which names its own end tokens.
func (t *Tokenizer) fit(c *config) error {
	v := &t.vocabulary
	if len(v.Pieces) > c.Vocabulary {
		return fmt.Errorf("%s has %d tokens, and the model only %d", tokenizerFile, len(v.Pieces), c.Vocabulary)
	}
	v.Pieces = append(v.Pieces, make([]string, c.Vocabulary-len(v.Pieces))...)
	for _, end := range c.Ends {
		if end >= 0 && int(end) < len(v.Pieces) && v.Pieces[end] == "" && !slices.Contains(v.Ends, end) {
			v.Ends = append(v.Ends, end)
		}
	}
	if len(v.Ends) == 0 {
		return errors.New("neither the config nor the tokenizer names a token that ends the text")
	}
	return nil
}
