package typing

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"pushdown/internal/source"
)

// A Side is a completion engine with the client that drives it.
type Side interface {
	// Arrive tells it of a file that is opened, or of a cursor that has moved.
	Arrive(step *Step) error
	// Ask sends a key and its request, which supersedes the one before. The reply waits for the answer.
	Ask(step *Step) (reply func(context.Context) (Answer, error), err error)
	// Close ends the engine's process, and returns its state.
	Close() (*os.ProcessState, error)
}

// An Answer is a side's reply to one key.
type Answer struct {
	// Versions are the files that accepting the suggestion might give, the likeliest first.
	// There is none if nothing was suggested.
	Versions []*source.Text
	// Superseded is set if the side gave up because of the next key.
	Superseded bool

	sent, arrived time.Time
}

// A Recording is what one side did with a script.
type Recording struct {
	Answers []Answer // by step
	Process *os.ProcessState
}

// Replay plays a script against a side in real time, and closes the side.
func Replay(ctx context.Context, script *Script, side Side, progress func()) (*Recording, error) {
	r := &Recording{Answers: make([]Answer, len(script.Steps))}
	errs := make([]error, len(script.Steps))
	var waiting sync.WaitGroup
	due := time.Now()
	for i := range script.Steps {
		step := &script.Steps[i]
		due = due.Add(step.Gap)
		select {
		case <-time.After(time.Until(due)):
		case <-ctx.Done():
		}
		if errs[i] = ctx.Err(); errs[i] != nil {
			break
		}
		progress()
		if step.Class == "" {
			if errs[i] = side.Arrive(step); errs[i] != nil {
				break
			}
			continue
		}
		sent := time.Now()
		reply, err := side.Ask(step)
		if errs[i] = err; err != nil {
			break
		}
		waiting.Go(func() {
			answer, err := reply(ctx)
			answer.sent, answer.arrived = sent, time.Now()
			r.Answers[i], errs[i] = answer, err
		})
	}
	waiting.Wait()
	var err error
	r.Process, err = side.Close()
	return r, errors.Join(append(errs, err)...)
}

// latency is the time from a step's key to the first completed answer from then on.
func (r *Recording) latency(step int) time.Duration {
	answer := r.Answers[step]
	for _, later := range r.Answers[step:] {
		if !later.Superseded && !later.sent.IsZero() {
			return later.arrived.Sub(answer.sent)
		}
	}
	return answer.arrived.Sub(answer.sent)
}
