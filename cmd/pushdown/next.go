package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"pushdown/internal/source"
	"pushdown/pda"
)

// nextReport is what next prints.
type nextReport struct {
	Language  string   `json:"language"`
	State     string   `json:"state"`
	Finishing []string `json:"finishing"`
	Next      []string `json:"next"`
}

func nextCommand() *cobra.Command {
	var name string
	var asJSON bool
	command := &cobra.Command{
		Use:   "next FILE:LINE:COL",
		Short: "Show the automaton's state and the valid next terminals",
		Long: `Prints the grammar rule being read at a place, what the lexeme that touches it can still
become ("finishing"), and the terminals that can follow ("next"). Lines and columns count from 1.`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			path, text, at, err := readLocation(args[0])
			if err != nil {
				return err
			}
			language, err := languageOf(name, path, text)
			if err != nil {
				return err
			}
			machine, err := machineAt(language, path, text, at)
			if err != nil {
				return err
			}
			report := describeNext(language, machine)
			if !asJSON {
				report.print(command.OutOrStdout())
				return nil
			}
			encoder := json.NewEncoder(command.OutOrStdout())
			encoder.SetEscapeHTML(false)
			return encoder.Encode(report)
		},
	}
	command.Flags().StringVar(&name, "lang", "", "the file's language (default: by extension and #! line)")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func machineAt(language *pda.Language, path string, text *source.Text, at source.Position) (*pda.Machine, error) {
	prefix := text.Slice(source.Range{End: at})
	if fault := language.CheckPrefix(prefix, 0); fault != nil {
		return nil, fmt.Errorf("%s: %w", formatLocation(path, text, text.PositionAt(fault.Offset)), fault)
	}
	machine := language.NewMachine(pda.Options{History: true})
	machine.Feed(prefix)
	return machine, nil
}

func describeNext(language *pda.Language, machine *pda.Machine) nextReport {
	spell := func(terminals []pda.Terminal) []string {
		names := make([]string, len(terminals))
		for i, t := range terminals {
			names[i] = machine.Tables.Terminals[t]
		}
		return names
	}
	next := machine.Next()
	return nextReport{language.Name, machine.Tables.Labels[next.Label], spell(next.Finishing), spell(next.Following)}
}

func (r nextReport) print(out io.Writer) {
	fmt.Fprintln(out, "state:", r.State)
	if len(r.Finishing) > 0 {
		fmt.Fprintln(out, "finishing:", strings.Join(r.Finishing, " "))
	}
	if len(r.Next) > 0 {
		fmt.Fprintln(out, "next:", strings.Join(r.Next, " "))
	}
}
