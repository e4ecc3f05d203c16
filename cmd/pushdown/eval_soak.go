package main

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"pushdown/eval/corpus"
	"pushdown/eval/soak"
	"pushdown/pda"
	"pushdown/pda/languages"
)

func evalSoakCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "soak [PATH...]",
		Short: "Work the server with random edits, requests and cancels",
		Long: "Edits several files at random, by default from each language's standard library, while asking for\n" +
			"ghost text, the dropdown and code actions. Fails unless the server's text stays equal to the editor's,\n" +
			"each request gets one reply, memory stays flat, and the compilers agree with the suggestions.\n" +
			"Build with -race to look for data races too.",
		Example: "  go run -race ./cmd/pushdown eval soak --duration 10m",
	}
	options := soak.Options{Model: modelFlags(command), Files: map[*pda.Language][]corpus.File{}}
	flags := command.Flags()
	flags.DurationVar(&options.Duration, "duration", time.Minute, "how long to run")
	flags.Uint64Var(&options.Seed, "seed", 1, "decides the files and the edits")
	names := flags.StringSlice("lang", languages.Names(), "the languages")
	babble := flags.Bool("babble", false, "use a quick, seeded model that writes nonsense, in place of a real one")
	command.RunE = func(command *cobra.Command, paths []string) error {
		for _, name := range *names {
			language, err := languages.Named(name)
			if err != nil {
				return err
			}
			if options.Files[language], err = corpus.List(language, paths...); err != nil {
				return err
			}
		}
		if *babble {
			options.Model = nil
		}
		report, err := soak.Run(command.Context(), options)
		if err != nil {
			return err
		}
		printSoak(command.OutOrStdout(), report)
		return report.Err()
	}
	return command
}

func printSoak(out io.Writer, r *soak.Report) {
	fmt.Fprintf(out, "%d edits; the server's text was equal in all %d comparisons\n", r.Edits, r.Comparisons)
	fmt.Fprintf(out, "%d requests, %d of them cancelled: %d replies and %d strays\n", r.Requests, r.Cancels, r.Replies, r.Strays)
	fmt.Fprintf(out, "%d requests were invoked at a random place and left to finish: %d (%.1f%%) were answered\n",
		r.Awaited, r.Answered, 100*float64(r.Answered)/float64(max(r.Awaited, 1)))
	fmt.Fprintf(out, "%d suggestions:\n  %d parse\n  %d parse once a later statement is added\n", r.Suggestions, r.Parse, r.Waiting)
	fmt.Fprintf(out, "  %d are in local scope in a file that is broken elsewhere, where the compiler cannot judge them\n  %d are invalid\n", r.Broken, len(r.Invalid))
	for _, invalid := range r.Invalid {
		fmt.Fprintf(out, "    %s:%d: %q with %q, in %s scope: %s\n", invalid.File, invalid.Line, invalid.Text, invalid.Suggested, invalid.Scope, invalid.Complaint)
	}
	fmt.Fprintln(out, "heap MB  resident MB  goroutines")
	for _, m := range r.Memory {
		fmt.Fprintf(out, "%7.1f  %11.0f  %10d\n", float64(m.Heap)/1e6, float64(m.Resident)/1e6, m.Goroutines)
	}
}
