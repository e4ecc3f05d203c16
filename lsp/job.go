package lsp

import (
	"context"
	"errors"
	"time"

	"pushdown/completion"
)

// A job is one call of the engine's Complete. It may outlive the request that started it.
type job struct {
	view     *view
	request  completion.Request
	ctx      context.Context // ends when the job is superseded
	cancel   context.CancelFunc
	finished chan struct{}
	result   completion.Result // set when finished
}

// startJob supersedes the last job. An edit supersedes the new one.
func (s *server) startJob(v *view, request completion.Request) *job {
	if s.job != nil {
		s.job.cancel()
	}
	ctx, cancel := context.WithCancel(v.current)
	return s.run(&job{view: v, request: request, ctx: ctx, cancel: cancel})
}

// startMenuJob is startJob for the dropdown, where a line is shown only by a request that comes
// after it is ready. So neither asking again nor typing on in the line starts the model afresh.
func (s *server) startMenuJob(v *view, request completion.Request) *job {
	last := s.job
	sameLine := last != nil && last.ctx.Err() == nil && last.view.uri == v.uri && last.request.Cursor.Line == request.Cursor.Line
	switch {
	case sameLine && last.request.Cursor == request.Cursor && (last.request.Invoked || !request.Invoked) &&
		last.view.latest == v.latest && last.view.settings == v.settings:
		return last
	case request.Invoked:
		return s.startJob(v, request)
	case sameLine && !last.request.Invoked:
		return s.run(&job{view: v, request: request, ctx: last.ctx, cancel: last.cancel})
	case last != nil:
		last.cancel()
	}
	ctx, cancel := context.WithCancel(s.ctx)
	return s.run(&job{view: v, request: request, ctx: ctx, cancel: cancel})
}

// run is called on the read loop, and each job waits for the one before it to return, so the
// engine sees them in wire order however goroutines are scheduled.
func (s *server) run(j *job) *job {
	started, previous := time.Now(), s.job
	s.job, j.finished = j, make(chan struct{})
	s.mu.Lock()
	s.wantModel()
	s.mu.Unlock()
	go func() {
		defer close(j.finished)
		if previous != nil {
			<-previous.finished
		}
		if j.ctx.Err() != nil || j.view.current.Err() != nil {
			return
		}
		var result completion.Result
		err := s.contain(func() (err error) {
			result, err = s.engine.Complete(j.ctx, j.request)
			return err
		})
		if j.ctx.Err() != nil || errors.Is(err, completion.ErrSuperseded) {
			return
		}
		if err != nil {
			result = completion.Result{Silence: completion.Silence(err.Error())}
			s.status.requestFailed(err)
		}
		j.result = result
		s.status.answered(j.view.uri, time.Since(started), result.Silence)
	}()
	return j
}

// wait returns the job's suggestions, or none as soon as it is superseded or ctx ends.
func (j *job) wait(ctx context.Context) []completion.Suggestion {
	select {
	case <-j.finished:
		if j.ctx.Err() == nil {
			return j.result.Suggestions
		}
	case <-j.ctx.Done():
	case <-ctx.Done():
	}
	return nil
}
