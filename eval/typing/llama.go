package typing

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"pushdown/completion"
	"pushdown/internal/source"
)

const (
	peerLineTokens = 72 // Pushdown's budget for a line
	peerStartLimit = 2 * time.Minute
)

// A Peer is llama.cpp's server, driven as llama.vim drives it: the prompt cache on, the current
// line last, and earlier answers kept in the client for typing through. Beyond llama.vim, it has
// no debounce, keeps a generation that the user is typing into, and drops any other at once.
type Peer struct {
	command *exec.Cmd
	address string
	http    *http.Client

	mu        sync.Mutex        // guards the rest, and the text of generations
	answers   map[string]string // by prompt
	running   *generation
	supersede context.CancelFunc
}

type generation struct {
	prompt, text  string
	cancel        context.CancelFunc
	started, done chan struct{} // closed at its first token, and at its end
	err           error
}

// StartPeer starts a llama-server command on a free port of the loopback, and waits until it has run its model.
func StartPeer(ctx context.Context, command *exec.Cmd) (*Peer, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	port := listener.Addr().(*net.TCPAddr).Port
	command.Args = append(command.Args, "--host", "127.0.0.1", "--port", strconv.Itoa(port))
	if err := errors.Join(listener.Close(), command.Start()); err != nil {
		return nil, fmt.Errorf("starting the peer: %w", err)
	}
	p := &Peer{
		command: command, address: fmt.Sprintf("http://127.0.0.1:%d/completion", port),
		http: &http.Client{Transport: &http.Transport{}}, answers: map[string]string{}, supersede: func() {},
	}
	for began := time.Now(); ; time.Sleep(100 * time.Millisecond) {
		if _, err = p.Generate(ctx, warmUp, "\n", peerLineTokens); err == nil {
			return p, nil
		}
		if ctx.Err() != nil || time.Since(began) > peerStartLimit {
			_, _ = p.Close()
			return nil, fmt.Errorf("the peer does not answer; try its command by hand: %w", err)
		}
	}
}

// Generate decodes greedily until stop, or for at most limit tokens.
func (p *Peer) Generate(ctx context.Context, prompt, stop string, limit int) (string, error) {
	var text strings.Builder
	err := p.stream(ctx, prompt, stop, limit, func(piece string) { text.WriteString(piece) })
	return text.String(), err
}

func (p *Peer) stream(ctx context.Context, prompt, stop string, limit int, receive func(string)) error {
	body, err := json.Marshal(map[string]any{
		"prompt": prompt, "stop": []string{stop}, "n_predict": limit, "cache_prompt": true, "stream": true,
		"samplers": []string{"top_k"}, "top_k": 1, "temperature": 0,
	})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := p.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the peer answered %s", response.Status)
	}
	lines := bufio.NewScanner(response.Body)
	lines.Buffer(nil, 1<<20) // the last event repeats the prompt
	for lines.Scan() {
		var event struct {
			Content string
			Stop    bool
		}
		if data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data: ")); ok {
			if err := json.Unmarshal(data, &event); err != nil {
				return err
			}
			if receive(event.Content); event.Stop {
				return nil
			}
		}
	}
	return errors.Join(errors.New("the peer's answer was cut short"), lines.Err())
}

// Arrive does nothing: llama.vim sends no prompt before a key.
func (*Peer) Arrive(*Step) error { return nil }

// Ask implements Side.
func (p *Peer) Ask(step *Step) (func(context.Context) (Answer, error), error) {
	start := source.Position{Line: completion.Window(step.Text, step.Cursor.Line)}
	typed := step.Text.Slice(source.Range{Start: start, End: step.Cursor})
	// A prompt that ends in blanks derails a model, so it is left to write them again.
	prompt := strings.TrimRight(typed, " \t")
	if strings.HasSuffix(prompt, "\n") {
		prompt = typed[:max(len(typed)-1, len(prompt))]
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	p.supersede()
	var current context.Context
	current, p.supersede = context.WithCancel(context.Background())
	return func(ctx context.Context) (Answer, error) {
		var own *generation
		for {
			p.mu.Lock()
			rest, known := p.recall(typed)
			g := p.running
			var wait chan struct{}
			switch {
			case current.Err() != nil:
			case g != nil && g != own && !g.mayGive(typed) && g.hasStarted():
				g.cancel()
				p.running = nil
				wait = g.started
			case known:
			case g != nil && !g.hasStarted():
				// The server cannot drop a prompt that it has taken, and would queue every later one.
				wait = g.started
			case g != nil:
				wait = g.done
			case own == nil:
				own = p.begin(prompt)
				wait = own.done
			}
			p.mu.Unlock()
			switch {
			case current.Err() != nil:
				return Answer{Superseded: true}, nil
			case known:
				return placed(step, rest), nil
			case wait == nil: // it did not write the blanks again
				return placed(step, strings.TrimLeft(own.text, " \t")), own.err
			}
			select {
			case <-wait:
			case <-current.Done():
			case <-ctx.Done():
				return Answer{}, ctx.Err()
			}
		}
	}, nil
}

func (g *generation) hasStarted() bool {
	select {
	case <-g.started:
		return true
	default:
		return false
	}
}

// mayGive reports whether g's text so far agrees with what is typed. One that is far behind the
// typist would most likely go another way.
func (g *generation) mayGive(typed string) bool {
	said := g.prompt + g.text
	return strings.HasPrefix(said, typed) && strings.HasPrefix(typed, g.prompt) || said == strings.TrimRight(typed, " \t")
}

// recall returns the rest of the latest answer that what is typed leads into.
func (p *Peer) recall(typed string) (string, bool) {
	for end := len(typed); end > 0; end-- {
		if text, ok := p.answers[typed[:end]]; ok && strings.HasPrefix(text, typed[end:]) {
			return text[len(typed)-end:], true
		}
		if typed[end-1] == '\n' {
			break
		}
	}
	return "", false
}

func (p *Peer) begin(prompt string) *generation {
	ctx, cancel := context.WithCancel(context.Background())
	g := &generation{prompt: prompt, cancel: cancel, started: make(chan struct{}), done: make(chan struct{})}
	start := sync.OnceFunc(func() { close(g.started) })
	p.running = g
	go func() {
		defer close(g.done)
		defer start()
		defer cancel()
		err := p.stream(ctx, prompt, "\n", peerLineTokens, func(piece string) {
			p.mu.Lock()
			defer p.mu.Unlock()
			g.text += piece
			start()
		})
		p.mu.Lock()
		defer p.mu.Unlock()
		if err == nil {
			p.answers[prompt] = g.text
		} else if ctx.Err() == nil {
			g.err = err
		}
		if p.running == g {
			p.running = nil
		}
	}()
	return g
}

// placed gives the peer's text the benefit of the doubt: it may replace the closers after the cursor, or go before them.
func placed(step *Step, text string) Answer {
	tail := step.Text.Content(step.Cursor.Line)[step.Cursor.Byte:]
	if strings.TrimSpace(text) == "" || text == tail {
		return Answer{}
	}
	end := source.Position{Line: step.Cursor.Line, Byte: step.Cursor.Byte + len(tail)}
	answer := Answer{Versions: []*source.Text{step.Text.Replace(source.Range{Start: step.Cursor, End: end}, text)}}
	if tail != "" {
		answer.Versions = append(answer.Versions, step.Text.Replace(source.Range{Start: step.Cursor, End: step.Cursor}, text))
	}
	return answer
}

// Close implements Side.
func (p *Peer) Close() (*os.ProcessState, error) {
	err := p.command.Process.Kill()
	_ = p.command.Wait() // it reports the kill
	return p.command.ProcessState, err
}
