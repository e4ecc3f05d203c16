package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"pushdown/eval/exact"
	"pushdown/eval/speed"
	"pushdown/models"
	"pushdown/pda"
	"pushdown/pda/languages"
)

func evalGrammarCommand() *cobra.Command {
	corpus := trialCommand("corpus [PATH...]", "Check that real files, and all their prefixes, are accepted",
		exact.Corpus, 0, "how many files to sample (default: all)")
	corpus.Flags().String("tokenizer", "", "a tokenizer.json: check the prefix at each token, not at each byte")
	walks := trialCommand("walks", "Check that random walks can be finished, and then parse",
		exact.Walks, 2_000, "how many walks to take")
	walks.Args = cobra.NoArgs
	return commandGroup("grammar", "Hold the automaton to the real compilers, and time it", []*cobra.Command{
		corpus,
		trialCommand("mutants [PATH...]", "Check that damaged files that the compiler refuses are refused",
			exact.Mutants, 20_000, "how many mutants the compiler is to refuse"),
		walks,
		speedCommand(),
	})
}

type trialFunc func(context.Context, *pda.Language, exact.Options) (*exact.Report, error)

func trialCommand(use, summary string, trial trialFunc, limit int, limitUsage string) *cobra.Command {
	var options exact.Options
	var name string
	var asJSON bool
	command := &cobra.Command{
		Use: use, Short: summary,
		RunE: func(command *cobra.Command, paths []string) error {
			language, err := languages.Named(name)
			if err != nil {
				return err
			}
			if options.Limit < min(limit, 1) {
				return errors.New("--limit must be above zero")
			}
			if flag := command.Flag("tokenizer"); flag != nil && flag.Changed {
				if options.Tokenizer, err = models.LoadTokenizer(flag.Value.String()); err != nil {
					return err
				}
			}
			options.Paths = paths
			report, err := trial(command.Context(), language, options)
			if err != nil {
				return err
			}
			if err := printReport(command.OutOrStdout(), report, asJSON); err != nil || report.Failures == 0 {
				return err
			}
			return errReported
		},
	}
	command.Flags().StringVar(&name, "lang", "", "the language (required)")
	command.Flags().Uint64Var(&options.Seed, "seed", 1, "the seed of all random choices")
	command.Flags().IntVar(&options.Limit, "limit", limit, limitUsage)
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	_ = command.MarkFlagRequired("lang") // it fails only for a flag that does not exist
	return command
}

func speedCommand() *cobra.Command {
	var options speed.Options
	var names []string
	var tokenizer string
	var asJSON, withWorkload bool
	command := &cobra.Command{
		Use: "speed [PATH...]", Short: "Time scanning, candidate checks and the full token mask on real code",
		RunE: func(command *cobra.Command, paths []string) (err error) {
			if options.Tokens < 1 {
				return errors.New("--limit must be above zero")
			}
			if options.Tokenizer, err = models.LoadTokenizer(tokenizer); err != nil {
				return err
			}
			options.Paths = paths
			for _, name := range names {
				language, err := languages.Named(name)
				if err != nil {
					return err
				}
				report, err := speed.Measure(command.Context(), language, options)
				if err != nil {
					return err
				}
				if !withWorkload {
					report.Workload = nil
				}
				if err := printReport(command.OutOrStdout(), report, asJSON); err != nil {
					return err
				}
			}
			return nil
		},
	}
	command.Flags().StringSliceVar(&names, "lang", languages.Names(), "the languages")
	command.Flags().StringVar(&tokenizer, "tokenizer", "", "a tokenizer.json (required)")
	command.Flags().Uint64Var(&options.Seed, "seed", 1, "the seed of all random choices")
	command.Flags().IntVar(&options.Tokens, "limit", 50_000, "about how many tokens to check and mask")
	command.Flags().BoolVar(&asJSON, "json", false, "print a line of JSON for each language")
	command.Flags().BoolVar(&withWorkload, "workload", false, "add the grammar and the tokens to the JSON, for a peer")
	_ = command.MarkFlagRequired("tokenizer") // it fails only for a flag that does not exist
	return command
}

func printReport(out io.Writer, report interface{ Print(io.Writer) }, asJSON bool) error {
	if !asJSON {
		report.Print(out)
		return nil
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(report)
}
