package models

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/dlclark/regexp2/v2"
)

// wordPatterns are the ways of splitting text into words for which segmentLength is known to be right.
var wordPatterns = []string{gpt2Words, qwen2Words, llama3Words}

const (
	gpt2Words   = `'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`
	qwen2Words  = `(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`
	llama3Words = `(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`
)

// endMarkers are the control tokens that follow the end of a file or of a filled-in middle in training.
var endMarkers = []string{
	"<|endoftext|>", "<|end_of_text|>", "<|im_end|>",
	"<|file_sep|>", "<|repo_name|>", "<|fim_pad|>", "<file_sep>", "<repo_name>", "<fim_pad>",
}

// A tokenizerSpec is what Pushdown reads of tokenizer.json.
type tokenizerSpec struct {
	AddedTokens []struct {
		ID      TokenID
		Content string
		Special bool
	} `json:"added_tokens"`
	Normalizer    stage
	PreTokenizer  stage `json:"pre_tokenizer"`
	PostProcessor stage `json:"post_processor"`
	Model         struct {
		Type         string
		Vocab        map[string]TokenID
		Merges       []mergePair
		IgnoreMerges bool   `json:"ignore_merges"`
		WordPrefix   string `json:"continuing_subword_prefix"`
		WordSuffix   string `json:"end_of_word_suffix"`
	}
}

// A stage is a normaliser, pre-tokenizer or post-processor, with the fields of every kind that is read.
type stage struct {
	Type                                   string
	Normalizers, Pretokenizers, Processors []stage

	Pattern          struct{ Regex string }
	Behavior         string
	Invert           bool
	IndividualDigits bool  `json:"individual_digits"`
	AddPrefixSpace   bool  `json:"add_prefix_space"`
	UseRegex         *bool `json:"use_regex"`
	Single           []struct{ SpecialToken *struct{ ID string } }
}

// flatten lists the stages of a sequence, or the stage itself, or nothing for an absent one.
func (s stage) flatten() []stage {
	if s.Type != "Sequence" && s.Type != "" {
		return []stage{s}
	}
	var stages []stage
	for _, inner := range slices.Concat(s.Normalizers, s.Pretokenizers, s.Processors) {
		stages = append(stages, inner.flatten()...)
	}
	return stages
}

// LoadTokenizer reads a tokenizer.json. It refuses one that it would not follow exactly.
func LoadTokenizer(path string) (*Tokenizer, error) {
	var spec tokenizerSpec
	err := readJSON(path, &spec)
	// Other kinds give the fields other types, and that is not damage.
	if kind := spec.Model.Type; kind != "BPE" && kind != "" {
		return nil, unsupported("its tokenizer is %s, and only byte-level BPE is implemented", kind)
	}
	if err != nil {
		return nil, err
	}
	return spec.build()
}

func (spec *tokenizerSpec) build() (*Tokenizer, error) {
	t := &Tokenizer{controls: map[string]TokenID{}, memo: map[string][]TokenID{}}
	for _, read := range []func(*Tokenizer) error{spec.readSplitting, spec.readPieces, spec.readControls, spec.readMerges} {
		if err := read(t); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (spec *tokenizerSpec) readSplitting(t *Tokenizer) error {
	stages := spec.PreTokenizer.flatten()
	if len(stages) == 0 || stages[len(stages)-1].Type != "ByteLevel" || spec.Model.WordPrefix+spec.Model.WordSuffix != "" {
		return unsupported("its tokenizer is not byte-level BPE, the only kind that is implemented")
	}
	for _, s := range spec.Normalizer.flatten() {
		if s.Type != "NFC" {
			return unsupported("its tokenizer normalises text by %s, and only NFC is implemented", s.Type)
		}
		t.composes = true
	}
	var patterns []string
	for i, s := range stages {
		switch {
		case s.Type == "Digits" && s.IndividualDigits:
			patterns = append(patterns, `\p{N}`)
		case s.Type == "Split" && s.Behavior == "Isolated" && !s.Invert && slices.Contains(wordPatterns, s.Pattern.Regex):
			patterns = append(patterns, s.Pattern.Regex)
		case s.Type == "ByteLevel" && !s.AddPrefixSpace && i == len(stages)-1:
			if s.UseRegex == nil || *s.UseRegex {
				patterns = append(patterns, gpt2Words)
			}
		default:
			return unsupported("its tokenizer has a %s step with settings that are not implemented", s.Type)
		}
	}
	if !slices.ContainsFunc(patterns, func(p string) bool { return slices.Contains(wordPatterns, p) }) {
		return unsupported("its tokenizer does not split text into words")
	}
	for _, pattern := range patterns {
		t.splitters = append(t.splitters, regexp2.MustCompile(pattern))
	}
	return nil
}

// byteSpellings returns the character by which a byte-level vocabulary writes each byte:
// the printable ones of Latin-1 stand for themselves, and the others count up from U+0100.
func byteSpellings() (spellings [256]rune) {
	next := rune(0x100)
	for b := range rune(len(spellings)) {
		if spellings[b] = b; b <= ' ' || 0x7F <= b && b <= 0xA0 || b == 0xAD {
			spellings[b] = next
			next++
		}
	}
	return spellings
}

func (spec *tokenizerSpec) readPieces(t *Tokenizer) error {
	vocab := spec.Model.Vocab
	lowest, highest := TokenID(0), TokenID(0)
	for _, id := range vocab {
		lowest, highest = min(lowest, id), max(highest, id)
	}
	for _, added := range spec.AddedTokens {
		lowest, highest = min(lowest, added.ID), max(highest, added.ID)
	}
	if lowest < 0 || highest >= maxDimension {
		return fmt.Errorf("%s has an impossible token id", tokenizerFile)
	}
	bytes := map[rune]byte{}
	for b, spelling := range byteSpellings() {
		bytes[spelling] = byte(b)
	}
	t.vocabulary.Pieces = make([]string, highest+1)
	var piece []byte
	for spelling, id := range vocab {
		piece = piece[:0]
		for _, r := range spelling {
			b, ok := bytes[r]
			if !ok { // No text can produce this token.
				piece = piece[:0]
				break
			}
			piece = append(piece, b)
		}
		t.vocabulary.Pieces[id] = string(piece)
	}
	return nil
}

// readControls takes every added token for a control token: Qwen2.5 does not mark its infilling markers as special.
func (spec *tokenizerSpec) readControls(t *Tokenizer) error {
	v := &t.vocabulary
	for _, added := range spec.AddedTokens {
		bracketed := strings.HasPrefix(added.Content, "<") && strings.HasSuffix(added.Content, ">")
		if !added.Special && !bracketed {
			return unsupported("its tokenizer has an added token, %q, that stands for ordinary text", added.Content)
		}
		if added.Content != "" {
			t.controls[added.Content], v.Pieces[added.ID], v.Markers = added.ID, "", append(v.Markers, added.Content)
		}
	}
	for _, marker := range endMarkers {
		if id, ok := t.controls[marker]; ok {
			v.Ends = append(v.Ends, id)
		}
	}
	for _, s := range spec.PostProcessor.flatten() {
		for _, part := range s.Single { // The template of a text, such as "<|begin_of_text|> $A".
			if part.SpecialToken == nil {
				break
			}
			id, ok := t.controls[part.SpecialToken.ID]
			if !ok {
				return fmt.Errorf("%s starts a text with %q, which is not a control token", tokenizerFile, part.SpecialToken.ID)
			}
			t.opening = append(t.opening, id)
		}
	}
	return nil
}

// readMerges leaves control tokens out of every table, so that no text can become one.
func (spec *tokenizerSpec) readMerges(t *Tokenizer) error {
	vocab, pairs, pieces := spec.Model.Vocab, spec.Model.Merges, t.vocabulary.Pieces
	t.bpe.merges = make(map[[2]TokenID]merge, len(pairs))
	for rank, pair := range pairs {
		left, hasLeft := vocab[pair[0]]
		right, hasRight := vocab[pair[1]]
		result, hasResult := vocab[pair[0]+pair[1]]
		if !hasLeft || !hasRight || !hasResult {
			return fmt.Errorf("%s merges %q and %q, which its vocabulary lacks", tokenizerFile, pair[0], pair[1])
		}
		if pieces[result] != "" {
			t.bpe.merges[[2]TokenID{left, right}] = merge{uint32(rank), result}
		}
	}
	for b, spelling := range byteSpellings() {
		t.bpe.bytes[b] = noToken
		if id, ok := vocab[string(spelling)]; ok && pieces[id] != "" {
			t.bpe.bytes[b] = id
		}
	}
	if spec.Model.IgnoreMerges {
		t.bpe.whole = make(map[string]TokenID, len(pieces))
		for id, piece := range pieces {
			t.bpe.whole[piece] = TokenID(id) // Control tokens go under "", and no word is empty.
		}
	}
	return nil
}

// A mergePair is written as two strings, or in older files as "left right".
type mergePair [2]string

func (p *mergePair) UnmarshalJSON(encoded []byte) error {
	if encoded[0] != '"' {
		return json.Unmarshal(encoded, (*[2]string)(p))
	}
	var joined string
	err := json.Unmarshal(encoded, &joined)
	p[0], p[1], _ = strings.Cut(joined, " ")
	return err
}
