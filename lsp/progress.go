package lsp

import (
	"context"
	"crypto/rand"
	"time"

	"go.lsp.dev/protocol"
)

const (
	// progressInterval spares the editor a redraw for each token or block.
	progressInterval = 100 * time.Millisecond
	// createPatience bounds the wait for an editor that never answers the request for a token.
	createPatience = 5 * time.Second
)

// A progress shows one piece of work. It has its own goroutine, so the work never waits for the editor.
type progress struct {
	reports  chan protocol.WorkDoneProgressReport
	ended    chan struct{}
	finished chan struct{} // nil unless the end must be sent before the request's reply
}

// beginProgress shows work under the request's token, or a new one if that is nil.
// The user can cancel it unless cancel is nil.
func (s *server) beginProgress(title string, token protocol.ProgressToken, cancel context.CancelFunc) *progress {
	p := &progress{reports: make(chan protocol.WorkDoneProgressReport, 1), ended: make(chan struct{})}
	if token != nil {
		p.finished = make(chan struct{})
		go func() {
			defer close(p.finished)
			s.showProgress(p, title, token, cancel)
		}()
	} else if s.client.showsProgress {
		go func() {
			ctx, release := context.WithTimeout(s.ctx, createPatience)
			defer release()
			token := protocol.String("pushdown/" + rand.Text())
			if _, err := s.conn.Call(ctx, protocol.MethodWindowWorkDoneProgressCreate, &protocol.WorkDoneProgressCreateParams{Token: token}, nil); err == nil {
				s.showProgress(p, title, token, cancel)
			}
		}()
	}
	return p
}

func (s *server) showProgress(p *progress, title string, token protocol.ProgressToken, cancel context.CancelFunc) {
	if cancel != nil {
		s.progresses.Store(token, cancel)
		defer s.progresses.Delete(token)
	}
	send := func(value any) {
		s.notify(protocol.MethodProgress, &protocol.ProgressParams{Token: token, Value: encode(value)})
	}
	send(protocol.WorkDoneProgressBegin{Kind: "begin", Title: title, Cancellable: new(cancel != nil)})
	defer send(protocol.WorkDoneProgressEnd{Kind: "end"})
	for reports, pause := p.reports, (<-chan time.Time)(nil); ; {
		select {
		case report := <-reports:
			send(report)
			reports, pause = nil, time.After(progressInterval)
		case <-pause:
			reports = p.reports
		case <-p.ended:
			return
		case <-s.ctx.Done():
			return
		}
	}
}

// report replaces the last report, if that has not been sent yet.
func (p *progress) report(message string, percentage *uint32) {
	select {
	case <-p.reports:
	default:
	}
	select {
	case p.reports <- protocol.WorkDoneProgressReport{Kind: "report", Message: &message, Percentage: percentage}:
	default:
	}
}

func (p *progress) end() {
	if close(p.ended); p.finished != nil {
		<-p.finished
	}
}

func (s *server) cancelProgress(params *protocol.WorkDoneProgressCancelParams) {
	cancelIn(&s.progresses, params.Token)
}
