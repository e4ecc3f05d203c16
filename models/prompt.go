package models

import "slices"

// infillMarkers lists the spellings of the prefix, suffix and middle markers that models are trained on.
var infillMarkers = [][3]string{
	{"<|fim_prefix|>", "<|fim_suffix|>", "<|fim_middle|>"}, // Qwen2.5-Coder
	{"<fim_prefix>", "<fim_suffix>", "<fim_middle>"},       // StarCoder's vocabulary
}

// A promptFormat is a model's way of laying out the text around the cursor.
type promptFormat struct {
	opening                []TokenID // starts every prompt
	boundary               TokenID   // between documents; stands for an empty one
	infills                bool
	prefix, suffix, middle TokenID
}

// promptFormatOf takes a model whose vocabulary has infilling markers to be trained on them.
func promptFormatOf(t *Tokenizer) promptFormat {
	f := promptFormat{opening: t.opening, boundary: t.vocabulary.Ends[0]}
	for _, spellings := range infillMarkers {
		prefix, hasPrefix := t.controls[spellings[0]]
		suffix, hasSuffix := t.controls[spellings[1]]
		middle, hasMiddle := t.controls[spellings[2]]
		if hasPrefix && hasSuffix && hasMiddle {
			f.infills, f.prefix, f.suffix, f.middle = true, prefix, suffix, middle
		}
	}
	return f
}

func (f promptFormat) frame(p Prompt) []TokenID {
	if f.infills {
		return slices.Concat(f.opening, []TokenID{f.prefix}, p.Prefix, []TokenID{f.suffix}, p.Suffix, []TokenID{f.middle}, p.Line)
	}
	if framed := slices.Concat(f.opening, p.Prefix, p.Line); len(framed) > 0 {
		return framed
	}
	return []TokenID{f.boundary}
}
