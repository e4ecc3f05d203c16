package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"pushdown/internal/source"
	"pushdown/pda"
	"pushdown/pda/resume"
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
			return printReport(command.OutOrStdout(), describeNext(language, machine), asJSON)
		},
	}
	command.Flags().StringVar(&name, "lang", "", "the file's language (default: by extension and #! line)")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

// machineAt returns a machine that has read the text up to a place, and past any errors on the lines above.
func machineAt(language *pda.Language, path string, text *source.Text, at source.Position) (*pda.Machine, error) {
	prefix := text.Slice(source.Range{End: at})
	fault := language.CheckPrefix(prefix, 0)
	if fault == nil {
		machine := language.NewMachine(pda.Options{History: true})
		machine.Feed(prefix)
		return machine, nil
	}
	document := resume.NewDocument(language, pda.Options{History: true}, nil)
	document.Update(text)
	site, err := document.At(at)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", formatLocation(path, text, at), err)
	}
	if !site.Machine.Allows(site.LineStart, text.Line(at.Line)[:at.Byte]) {
		return nil, fmt.Errorf("nothing can follow at %s; the first error is at %s: %w",
			formatLocation(path, text, at), formatLocation(path, text, text.PositionAt(fault.Offset)), fault)
	}
	return site.Machine, nil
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

func (r nextReport) Print(out io.Writer) {
	fmt.Fprintln(out, "state:", r.State)
	if len(r.Finishing) > 0 {
		fmt.Fprintln(out, "finishing:", strings.Join(r.Finishing, " "))
	}
	if len(r.Next) > 0 {
		fmt.Fprintln(out, "next:", strings.Join(r.Next, " "))
	}
}
