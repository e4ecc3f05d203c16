// Command parity compares Pushdown's tokenizer and converted model with the publisher's, as the
// tokenizers and transformers libraries run them. It exits with status 1 if they disagree.
//
//	go run ./eval/parity [-model MODEL] [-tokens N] FILE...
//
// The reference runs in the Python named by PUSHDOWN_PARITY_PYTHON, or else python3, which
// needs the packages in requirements.txt.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"

	"pushdown/models"
)

const (
	accuracyTolerance   = 0.005 // half a point
	perplexityTolerance = 0.01
	oddTextCount        = 5000
)

func main() {
	model := flag.String("model", "", "a catalogue name, Hugging Face id or folder")
	tokens := flag.Int("tokens", 512, "tokens to score from the middle of each file; with 0, a folder needs only its tokenizer.json")
	flag.Parse()
	if err := run(context.Background(), *model, *tokens, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "parity:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, model string, window int, paths []string) error {
	var files []string
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		files = append(files, string(content))
	}
	if len(files) == 0 {
		return errors.New("name some source files")
	}
	folder, err := models.Folder(model)
	if err != nil {
		return err
	}
	count, err := compareTokens(ctx, folder, append(oddTexts(oddTextCount), files...))
	if err != nil {
		return err
	}
	fmt.Printf("tokenizer: the same %d ids for %d files and %d generated texts\n", count, len(files), oddTextCount)
	if window == 0 {
		return nil
	}
	c, err := compareScores(ctx, model, files, window)
	if err != nil {
		return err
	}
	change := c.ours.perplexity/c.reference.perplexity - 1
	fmt.Printf("predictions: %d, with the same best token in %.1f%% and log-probabilities %.3f apart on average\n", c.predictions, 100*c.agreement, c.meanError)
	fmt.Printf("accuracy:    %.2f%% against %.2f%% in PyTorch\n", 100*c.ours.accuracy, 100*c.reference.accuracy)
	fmt.Printf("perplexity:  %.4f against %.4f in PyTorch (%+.2f%%)\n", c.ours.perplexity, c.reference.perplexity, 100*change)
	if math.Abs(c.ours.accuracy-c.reference.accuracy) <= accuracyTolerance && math.Abs(change) <= perplexityTolerance {
		return nil
	}
	return errors.New("accuracy must agree within half a point, and perplexity within 1%")
}
