package main

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pushdown/internal/source"
	"pushdown/pda"
	"pushdown/pda/languages"
)

type checkOptions struct {
	language string
	prefix   bool
	version  pda.Version
}

// A checkResult is the line that check prints for one file.
type checkResult struct {
	line string
	ok   bool
}

func checkCommand() *cobra.Command {
	var options checkOptions
	var version string
	command := &cobra.Command{
		Use:   "check FILE...",
		Short: "Say whether files parse",
		Long: fmt.Sprintf(`Prints a line for each file, in order: "FILE: ok" or "FILE:LINE:COL: message".
Exits with 1 if any file fails. Files are UTF-8, of at most %d MiB; "-" is standard input.`, maxSourceBytes>>20),
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) (err error) {
			if options.language != "" {
				if _, err = languages.Named(options.language); err != nil {
					return err
				}
			}
			if version != "" {
				if options.version, err = pda.ParseVersion(version); err != nil {
					return err
				}
			}
			if i := slices.Index(paths, standardInput); i >= 0 && slices.Contains(paths[i+1:], standardInput) {
				return fmt.Errorf("standard input can be read only once: give %q once", standardInput)
			}
			return options.checkAll(command, paths)
		},
	}
	command.Flags().StringVar(&options.language, "lang", "", "the files' language (default: by extension and #! line)")
	command.Flags().BoolVar(&options.prefix, "prefix", false, "accept files that are unfinished but can be continued")
	command.Flags().StringVar(&version, "lang-version", "", "refuse syntax newer than this release, such as 3.9")
	return command
}

// checkAll checks files in parallel, and prints each result once those before it are printed.
func (o checkOptions) checkAll(command *cobra.Command, paths []string) error {
	ctx := command.Context()
	queue := make(chan chan checkResult, runtime.GOMAXPROCS(0))
	go func() {
		defer close(queue)
		for _, path := range paths {
			result := make(chan checkResult, 1)
			select {
			case queue <- result:
				go func() { result <- o.check(path) }()
			case <-ctx.Done():
				return
			}
		}
	}()
	var failure error
	for pending := range queue {
		select {
		case result := <-pending:
			fmt.Fprintln(command.OutOrStdout(), result.line)
			if !result.ok {
				failure = errReported
			}
		case <-ctx.Done():
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return failure
}

func (o checkOptions) check(path string) checkResult {
	// A fault of the whole file is put at its start, so that tools can read every line alike.
	unusable := func(err error) checkResult { return checkResult{line: fmt.Sprintf("%s:1:1: %v", path, err)} }
	content, err := readSource(path)
	if err != nil {
		return unusable(err)
	}
	text := source.New(content)
	language, err := languageOf(o.language, path, text)
	if err != nil {
		return unusable(err)
	}
	judge := language.Check
	if o.prefix {
		judge = language.CheckPrefix
	}
	if fault := judge(content, o.version); fault != nil {
		line := formatLocation(path, text, text.PositionAt(fault.Offset)) + ": " + fault.Message
		if text.Lines() > 1 && !strings.Contains(content, "\n") {
			line += " (the lines end in CR alone, which not every language takes as a line break)"
		}
		return checkResult{line: line}
	}
	return checkResult{line: path + ": ok", ok: true}
}
