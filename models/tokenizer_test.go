package models

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
)

func loadSpec(t testing.TB, spec object) (*Tokenizer, error) {
	return LoadTokenizer(filepath.Join(writeFolder(t, map[string][]byte{tokenizerFile: must(json.Marshal(spec))}), tokenizerFile))
}

var testMerges = []string{"b c", "a b", "a a", "aa aa", "Ġ Ġ", "Ġ a", "' s", ": Ċ", "1 2", "Ã ©"}

func TestEncode(t *testing.T) {
	tokenizer := must(loadSpec(t, tinyTokenizer(testMerges...)))
	for text, want := range map[string]string{
		"abc":      "a|bc",      // by rank
		"aaaaaaa":  "aaaa|aa|a", // leftmost first
		"b   a":    "b|  | a",   // the last space goes with the word
		"b's:\n12": "b|'s|:\n|1|2",
		"e\u0301":  "é",
		"\xffab":   "\xff|ab",
	} {
		for range 2 { // The second time it is remembered.
			var pieces []string
			for _, token := range tokenizer.Encode(text) {
				pieces = append(pieces, tokenizer.Vocabulary().Pieces[token])
			}
			if got := strings.Join(pieces, "|"); got != want {
				t.Errorf("%q gave %q, want %q", text, got, want)
			}
		}
	}
}

func TestNoMergeMakesAControlToken(t *testing.T) {
	for _, wholeWords := range []bool{false, true} {
		spec := tinyTokenizer("< >")
		spec["added_tokens"] = []object{{"id": 256, "content": "<>", "special": true}}
		spec["model"].(object)["ignore_merges"] = wholeWords
		if got := must(loadSpec(t, spec)).Encode("<>"); !slices.Equal(got, []TokenID{'<', '>'}) {
			t.Errorf("got %v", got)
		}
	}
}

func TestHugeInputKeepsTheMemoBounded(t *testing.T) {
	tokenizer := must(loadSpec(t, tinyTokenizer(testMerges...)))
	var distinct strings.Builder
	for i := range 60_000 {
		distinct.WriteString(strconv.Itoa(i) + "x")
	}
	for _, text := range []string{strings.Repeat("a", 1<<20), strings.Repeat(" ", 1<<20) + "x", distinct.String()} {
		if spell(tokenizer.Vocabulary(), tokenizer.Encode(text)) != text {
			t.Errorf("%.20q was changed", text)
		}
		held := 0
		for segment, tokens := range tokenizer.memo {
			held += len(segment) + 4*len(tokens) + memoOverhead
		}
		if held > maxMemoBytes {
			t.Errorf("the memo holds %d bytes", held)
		}
	}
}

// FuzzEncode holds cutting into segments to the result of not cutting, under every word pattern.
func FuzzEncode(f *testing.F) {
	var tokenizers []*Tokenizer
	for _, pattern := range wordPatterns {
		spec := tinyTokenizer(append(testMerges, "a Ġ", "a '", "a 1", "a Ċ", "( a")...)
		spec["pre_tokenizer"].(object)["pretokenizers"].([]object)[0]["pattern"] = object{"Regex": pattern}
		tokenizers = append(tokenizers, must(loadSpec(f, spec)))
	}
	for _, seed := range []string{"a  a's a'Ll a12 a\n\n (a):\r\n", `"<|endoftext|><|fim_middle|>"`, "ae\u0301 \xc3a\xa9"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, tokenizer := range tokenizers {
			got, v := tokenizer.Encode(text), tokenizer.Vocabulary()
			if want := tokenizer.encodeSegment(text); !slices.Equal(got, want) {
				t.Errorf("got %v, and %v in one segment", got, want)
			}
			if spell(v, got) != norm.NFC.String(text) || slices.ContainsFunc(got, func(id TokenID) bool { return v.Pieces[id] == "" }) {
				t.Errorf("%v is not the text", got)
			}
		}
	})
}

func FuzzTokenizerFile(f *testing.F) {
	f.Add([]byte(`{"added_tokens":[{"id":3,"content":"<s>"}],"pre_tokenizer":{"type":"ByteLevel"},
		"model":{"type":"BPE","vocab":{"a":0,"b":1,"ab":2},"merges":[["a","b"],"a b"]}}`))
	f.Fuzz(func(t *testing.T, encoded []byte) {
		var spec tokenizerSpec
		if json.Unmarshal(encoded, &spec) != nil {
			return
		}
		if tokenizer, err := spec.build(); err == nil {
			for _, token := range tokenizer.Encode("ab <s> ba") {
				if tokenizer.Vocabulary().Pieces[token] == "" {
					t.Errorf("text became the control token %d", token)
				}
			}
		}
	})
}

func TestOtherTokenizersAreRefused(t *testing.T) {
	for want, change := range map[string]object{
		"is Unigram":           {"model": object{"type": "Unigram", "vocab": [][]any{{"a", 0.5}}}},
		"not byte-level":       {"pre_tokenizer": object{"type": "Metaspace"}},
		"ByteLevel step":       {"pre_tokenizer": object{"type": "ByteLevel", "add_prefix_space": true}},
		"into words":           {"pre_tokenizer": object{"type": "ByteLevel", "use_regex": false}},
		"by Lowercase":         {"normalizer": object{"type": "Sequence", "normalizers": []object{{"type": "Lowercase"}}}},
		"ordinary text":        {"added_tokens": []object{{"id": 300, "content": "    "}}},
		"impossible token id":  {"added_tokens": []object{{"id": -1, "content": "<s>"}}},
		"its vocabulary lacks": {"model": object{"type": "BPE", "merges": []string{"a b"}}},
	} {
		spec := tinyTokenizer()
		for key, value := range change {
			spec[key] = value
		}
		_, err := loadSpec(t, spec)
		wantError(t, err, want)
	}
}

func TestFrame(t *testing.T) {
	const end, prefix, suffix, middle = 256, 257, 258, 259
	plain, opened := tinyTokenizer(), tinyTokenizer()
	plain["added_tokens"] = plain["added_tokens"].([]object)[:1]
	opened["added_tokens"] = plain["added_tokens"]
	opened["post_processor"] = object{"type": "TemplateProcessing", "single": []object{{"SpecialToken": object{"id": "<|endoftext|>"}}, {"Sequence": object{"id": "A"}}}}
	full := Prompt{Prefix: []TokenID{1}, Line: []TokenID{2}, Suffix: []TokenID{3}}
	for _, test := range []struct {
		spec   object
		prompt Prompt
		want   []TokenID
	}{
		{tinyTokenizer(), full, []TokenID{prefix, 1, suffix, 3, middle, 2}},
		{plain, full, []TokenID{1, 2}},
		{plain, Prompt{Suffix: full.Suffix}, []TokenID{end}},
		{opened, full, []TokenID{end, 1, 2}},
	} {
		if got := promptFormatOf(must(loadSpec(t, test.spec))).frame(test.prompt); !slices.Equal(got, test.want) {
			t.Errorf("got %v, want %v", got, test.want)
		}
	}
}
