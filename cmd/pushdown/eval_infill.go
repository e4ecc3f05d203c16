package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"pushdown/eval/corpus"
	"pushdown/eval/infill"
	"pushdown/eval/judge"
	"pushdown/pda/languages"
)

func evalInfillCommand() *cobra.Command {
	var (
		name    string
		asJSON  bool
		options infill.Options
	)
	command := &cobra.Command{
		Use:   "infill --lang L [PATH...]",
		Short: "Cut middles out of real files and check which the automaton allows",
		Long: "Cuts middles out of valid files, by default the language's standard library, with and without an\n" +
			"error planted elsewhere. True middles should be allowed, and the language's compiler should\n" +
			"agree with every wrong one that is. Needs no model.",
		RunE: func(command *cobra.Command, paths []string) error {
			if options.Cuts < 1 {
				return errors.New("--limit must be at least 1")
			}
			language, err := languages.Named(name)
			if err != nil {
				return err
			}
			files, err := corpus.List(language, paths...)
			if err != nil {
				return err
			}
			compiler, err := judge.Open(language.Name)
			if err != nil {
				return err
			}
			defer compiler.Close()
			report, err := infill.Run(command.Context(), language, compiler, files, options)
			if err != nil {
				return err
			}
			if asJSON {
				return json.NewEncoder(command.OutOrStdout()).Encode(report)
			}
			printInfill(command.OutOrStdout(), report)
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVar(&name, "lang", "", "the language")
	flags.Uint64Var(&options.Seed, "seed", 1, "decides the files, cuts and errors")
	flags.IntVar(&options.Cuts, "limit", 5000, "the number of cuts")
	flags.BoolVar(&asJSON, "json", false, "print JSON, with every failing case")
	cobra.CheckErr(command.MarkFlagRequired("lang"))
	return command
}

func printInfill(out io.Writer, r *infill.Report) {
	row := func(name string, value any) { fmt.Fprintf(out, "  %-62s %v\n", name, value) }
	fmt.Fprintf(out, "%s: true middles, from %d files\n", r.Language, r.Files)
	row("allowed in file scope", r.Clean)
	row("allowed with an error planted", r.Planted)
	for _, kind := range slices.Sorted(maps.Keys(r.Kinds)) {
		row("  "+kind, *r.Kinds[kind])
	}
	fmt.Fprintf(out, "%d wrong middles, each with and without the error\n", r.Wrong)
	row("file scope: parse", r.FileKept)
	local := func(cuts string, counts infill.Local) {
		row("local scope, "+cuts+": parse once the error is removed", counts.Kept)
		row("  besides, parse with a later statement or closer", counts.Waiting)
		row("  with nothing planted: parse with one of those", counts.Unplanted)
	}
	local("one-line cuts", r.OneLine)
	local("longer cuts", r.OverLines)
}
