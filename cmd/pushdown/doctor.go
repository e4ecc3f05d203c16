package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	goruntime "runtime"
	"time"

	"github.com/spf13/cobra"

	"pushdown/internal/fetch"
	"pushdown/models"
	"pushdown/runtime"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the cache, ONNX Runtime and the model, without using the network",
		Args:  cobra.NoArgs,
	}
	options := modelFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		healthy := true
		report := func(subject string, check func(models.Options) (string, error)) {
			verdict := "ok"
			finding, err := check(*options)
			if err != nil {
				healthy, verdict, finding = false, "FAIL", err.Error()
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%-4s  %-7s  %s\n", verdict, subject, finding)
		}
		fmt.Fprintf(cmd.OutOrStdout(), "pushdown %s on %s/%s\n", version, goruntime.GOOS, goruntime.GOARCH)
		report("cache", diagnoseCache)
		report("device", diagnoseDevice)
		report("runtime", diagnoseRuntime)
		report("model", diagnoseModel)
		if healthy {
			report("run", func(o models.Options) (string, error) { return diagnoseRun(cmd.Context(), o) })
		}
		if !healthy {
			return errReported
		}
		return nil
	}
	return cmd
}

func diagnoseCache(models.Options) (string, error) {
	home, err := fetch.Home()
	if err != nil {
		return "", err
	}
	probe, err := os.CreateTemp(home, "doctor")
	if errors.Is(err, os.ErrNotExist) {
		return home + " (not created yet)", nil
	} else if err != nil {
		return "", fmt.Errorf("%w; set PUSHDOWN_HOME to a folder that you can write to", err)
	}
	return home, errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func diagnoseDevice(o models.Options) (string, error) {
	device, err := runtime.ChooseDevice(o.Device)
	if o.Threads == 0 {
		o.Threads = runtime.DefaultThreads()
	}
	return fmt.Sprintf("%s, on %d of %d processors", device, o.Threads, goruntime.NumCPU()), err
}

func diagnoseRuntime(o models.Options) (string, error) {
	library, err := runtime.FindLibrary(o.Library)
	if errors.Is(err, runtime.ErrNotInstalled) {
		return "", fmt.Errorf("%w: `pushdown pull` fetches it", err)
	} else if err != nil {
		return "", err
	}
	release, err := runtime.Load(library)
	return fmt.Sprintf("ONNX Runtime %s from %s", release, library), err
}

func diagnoseModel(o models.Options) (string, error) {
	name, err := models.Verify(models.Options{Model: o.Model, Device: string(runtime.CPU)})
	return name + ", with its files intact", err
}

// diagnoseRun loads the model and lets it write a few tokens.
func diagnoseRun(ctx context.Context, o models.Options) (string, error) {
	const steps = 8
	start := time.Now()
	model, err := models.Open(ctx, o)
	if err != nil {
		return "", err
	}
	defer model.Close()
	loading := time.Since(start)
	prompt := model.Frame(models.Prompt{Line: model.Encode("def main():")})
	last := len(prompt) - 1
	sequence, next := model.Begin(prompt[:last]), prompt[last]
	defer sequence.Close()
	for step := range steps + 1 {
		if step == 1 { // The first pass also reads the prompt.
			start = time.Now()
		}
		scores, err := sequence.Extend(ctx, [][]models.Input{{{Token: next}}}, 1)
		if err != nil {
			return "", err
		}
		for next = range scores[0][0].Ranked() {
			break
		}
	}
	perToken := time.Since(start) / steps
	return fmt.Sprintf("loaded in %v, then %v a token", loading.Round(time.Millisecond), perToken.Round(100*time.Microsecond)), nil
}
