package main

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"pushdown/models"
)

//go:embed reference.py
var script string

// ask runs a command of reference.py.
func ask[Answer any](ctx context.Context, command, folder string, request any) (answer Answer, err error) {
	encoded, err := json.Marshal(request)
	if err != nil {
		return answer, err
	}
	python := exec.CommandContext(ctx, cmp.Or(os.Getenv("PUSHDOWN_PARITY_PYTHON"), "python3"), "-c", script, command, folder)
	python.Stdin, python.Stderr = bytes.NewReader(encoded), os.Stderr
	if encoded, err = python.Output(); err != nil {
		return answer, fmt.Errorf("the reference failed; does PUSHDOWN_PARITY_PYTHON have the packages in requirements.txt? %w", err)
	}
	return answer, json.Unmarshal(encoded, &answer)
}

// oddTexts strings together the things on which tokenizers tend to differ.
func oddTexts(n int) []string {
	parts := []string{
		" ", "  ", "    ", "\t", "\n", "\r\n", "\r", "\v", "\f", "\u00a0", "\u0085", "\u2028", "\u3000", "\u200b", "\ufeff", "\x00", "\x04", "\x1c", "\x7f",
		"a", "s", "t", "l", "Z", "the", "return", "self", "'", "'s", "'LL", "'Re", "'\u017f", "\"", "_", "(", "):", "==", "#", "//", "`", "@", "[", "{",
		"0", "7", "2024", "½", "²", "٣", "Ⅷ", "é", "e\u0301", "\u0301", "\u0338", "\u212b", "\u212a", "ß", "İ", "ж", "中文", "한", "\u1112\u1161", "नमस्ते", "😀", "👩\u200d💻", "\U000e0041",
		"<|endoftext|>", "<|fim_middle|>", "<file_sep>", "<|im_end|>",
	}
	random, texts := rand.New(rand.NewPCG(1, 1)), make([]string, n)
	for i := range texts {
		var text strings.Builder
		for range random.IntN(16) {
			text.WriteString(parts[random.IntN(len(parts))])
		}
		texts[i] = text.String()
	}
	return texts
}

// compareTokens returns the number of ids in the texts, or an error if one is not the reference's.
func compareTokens(ctx context.Context, folder string, texts []string) (count int, err error) {
	tokenizer, err := models.LoadTokenizer(filepath.Join(folder, "tokenizer.json"))
	if err != nil {
		return 0, err
	}
	want, err := ask[[][]models.TokenID](ctx, "tokenize", folder, texts)
	if err != nil {
		return 0, err
	}
	for i, text := range texts {
		if got := tokenizer.Encode(text); !slices.Equal(got, want[i]) {
			return 0, fmt.Errorf("%+.100q gives %.200s, and the reference %.200s", text, fmt.Sprint(got), fmt.Sprint(want[i]))
		}
		count += len(want[i])
	}
	return count, nil
}

// A prediction holds, for each token after the first, the model's choice in its place and its own log-probability.
type prediction struct {
	Best             []models.TokenID
	LogProbabilities []float64
}

type quality struct{ accuracy, perplexity float64 }

type comparison struct {
	predictions     int
	ours, reference quality
	agreement       float64 // the share of predictions with the same best token
	meanError       float64 // of a log-probability
}

// compareScores has both sides predict window tokens from the middle of each text, away from licences and imports.
func compareScores(ctx context.Context, name string, texts []string, window int) (c comparison, err error) {
	model, err := models.Open(ctx, models.Options{Model: name})
	if err != nil {
		return c, err
	}
	defer model.Close()
	var sequences [][]models.TokenID
	var truth []models.TokenID
	var ours, reference prediction
	for _, text := range texts {
		tokens := model.Encode(text)
		tokens = tokens[max(len(tokens)-window, 0)/2:][:min(window, len(tokens))]
		if len(tokens) < 2 {
			continue
		}
		sequences, truth = append(sequences, tokens), append(truth, tokens[1:]...)
		if err := ours.extend(ctx, model, tokens); err != nil {
			return c, err
		}
	}
	if len(truth) == 0 {
		return c, errors.New("the files are too short to score")
	}
	folder, err := models.Folder(name)
	if err != nil {
		return c, err
	}
	answers, err := ask[[]prediction](ctx, "score", folder, sequences)
	if err != nil {
		return c, err
	}
	for _, answer := range answers {
		reference.Best = append(reference.Best, answer.Best...)
		reference.LogProbabilities = append(reference.LogProbabilities, answer.LogProbabilities...)
	}
	c = comparison{predictions: len(truth), ours: ours.quality(truth), reference: reference.quality(truth), agreement: shareEqual(ours.Best, reference.Best)}
	for i := range truth {
		c.meanError += math.Abs(ours.LogProbabilities[i]-reference.LogProbabilities[i]) / float64(len(truth))
	}
	return c, nil
}

// extend scores tokens in several passes, so that the cache takes part.
func (p *prediction) extend(ctx context.Context, model models.Model, tokens []models.TokenID) error {
	const passTokens = 50
	sequence := model.Begin(nil)
	defer sequence.Close()
	following := tokens[1:]
	for chunk := range slices.Chunk(tokens[:len(tokens)-1], passTokens) {
		var in []models.Input
		for _, token := range chunk {
			in = append(in, models.Input{Token: token})
		}
		rows, err := sequence.Extend(ctx, [][]models.Input{in}, len(in))
		if err != nil {
			return err
		}
		for i, scores := range rows[0] {
			for token := range scores.Ranked() {
				p.Best = append(p.Best, token)
				break
			}
			p.LogProbabilities = append(p.LogProbabilities, float64(scores.Score(following[i], 0)))
		}
		following = following[len(chunk):]
	}
	return nil
}

func (p *prediction) quality(truth []models.TokenID) quality {
	var sum float64
	for _, score := range p.LogProbabilities {
		sum += score
	}
	return quality{accuracy: shareEqual(p.Best, truth), perplexity: math.Exp(-sum / float64(len(truth)))}
}

func shareEqual(a, b []models.TokenID) float64 {
	equal := 0
	for i := range a {
		if a[i] == b[i] {
			equal++
		}
	}
	return float64(equal) / float64(len(a))
}
