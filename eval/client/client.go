// Package client is a small editor that speaks LSP to a server, in this process or in another.
//
// It keeps its own account of requests, so that a caller can send many without waiting and learn
// of any reply that matches none. Its documents use byte positions, as the rest of the project does.
package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"pushdown/lsp"
)

// exitPatience is how long a server gets to answer shutdown.
const exitPatience = 10 * time.Second

// Options describe the editor. The zero value shows ghost text and declares nothing else.
type Options struct {
	Name         string
	Capabilities string // JSON
	Settings     any    // the initializationOptions
	Root         string // the workspace folder
	ProcessID    int
	// OnMessage hears the server's notifications, in order, and gives the results of its requests.
	// For a notification it must not block.
	OnMessage func(method string, params []byte) any
}

// A Client is a session with a server. It is safe for concurrent use.
type Client struct {
	Initialized protocol.InitializeResult

	options Options
	stream  jsonrpc2.Stream
	wait    func() error  // for the server to end
	ended   chan struct{} // closed when the server's output ends
	lastID  atomic.Int64
	pending sync.Map // jsonrpc2.ID to *Reply
	strays  atomic.Int64
}

// Spawn starts a server's command, and initializes it.
func Spawn(ctx context.Context, command *exec.Cmd, options Options) (*Client, error) {
	return connect(ctx, options, func(in, out *os.File) (func() error, error) {
		defer in.Close()
		defer out.Close()
		command.Stdin, command.Stdout = in, out
		return command.Wait, command.Start()
	})
}

// InProcess runs Pushdown's server on a goroutine, and initializes it.
func InProcess(ctx context.Context, config lsp.Config, options Options) (*Client, error) {
	return connect(ctx, options, func(in, out *os.File) (func() error, error) {
		served := make(chan error, 1)
		go func() {
			defer in.Close()
			defer out.Close()
			served <- lsp.Serve(ctx, in, out, config)
		}()
		return func() error { return <-served }, nil
	})
}

// connect gives start the server's ends of two pipes, which are then its to close.
func connect(ctx context.Context, options Options, start func(in, out *os.File) (wait func() error, err error)) (*Client, error) {
	serverIn, out, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	in, serverOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, serverIn.Close(), out.Close())
	}
	wait, err := start(serverIn, serverOut)
	if err != nil {
		return nil, errors.Join(err, in.Close(), out.Close())
	}
	c := &Client{options: options, wait: sync.OnceValue(wait), ended: make(chan struct{})}
	c.stream = jsonrpc2.NewHeaderStream(struct {
		io.Reader
		io.WriteCloser
	}{in, out})
	go c.read(in)
	if err := c.initialize(ctx); err != nil {
		return nil, errors.Join(err, c.Hangup())
	}
	return c, nil
}

func (c *Client) initialize(ctx context.Context) error {
	capabilities := c.options.Capabilities
	if capabilities == "" {
		capabilities = `{"textDocument": {"inlineCompletion": {}}}`
	}
	params := map[string]any{
		"processId": nil, "rootUri": nil, "clientInfo": protocol.ClientInfo{Name: c.options.Name},
		"capabilities": protocol.LSPAny(capabilities), "initializationOptions": c.options.Settings,
	}
	if c.options.Root != "" {
		params["rootUri"] = uri.File(c.options.Root)
	}
	if c.options.ProcessID != 0 {
		params["processId"] = c.options.ProcessID
	}
	if err := c.Send(protocol.MethodInitialize, params).Wait(ctx, &c.Initialized); err != nil {
		return fmt.Errorf("initialize: %w", err)
	}
	return c.Notify(protocol.MethodInitialized, struct{}{})
}

func (c *Client) read(in *os.File) {
	defer close(c.ended)
	defer in.Close()
	for {
		message, _, err := c.stream.Read(context.Background())
		if err != nil {
			return
		}
		switch message := message.(type) {
		case *jsonrpc2.Response:
			if waiting, ok := c.pending.LoadAndDelete(message.ID()); ok {
				waiting.(*Reply).arrive(message.Result(), message.Err())
			} else {
				c.strays.Add(1)
			}
		case *jsonrpc2.Notification:
			c.hear(strings.Clone(message.Method()), bytes.Clone(message.Params()))
		case *jsonrpc2.Call:
			// The message's bytes are only borrowed.
			id, method, params := message.ID(), strings.Clone(message.Method()), bytes.Clone(message.Params())
			go func() {
				result, err := protocol.Marshal(c.hear(method, params))
				_ = c.write(jsonrpc2.NewResponse(id, result, err)) // It fails only once the server has gone.
			}()
		}
	}
}

func (c *Client) hear(method string, params []byte) any {
	if c.options.OnMessage == nil {
		return nil
	}
	return c.options.OnMessage(method, params)
}

func (c *Client) write(message jsonrpc2.Message) error {
	_, err := c.stream.Write(context.Background(), message)
	return err
}

// Notify sends a notification.
func (c *Client) Notify(method string, params any) error {
	raw, err := marshalParams(params)
	if err != nil {
		return err
	}
	return c.write(jsonrpc2.NewNotification(method, raw))
}

// Send sends a request, and does not wait for its reply.
func (c *Client) Send(method string, params any) *Reply {
	r := &Reply{client: c, id: c.lastID.Add(1), arrived: make(chan struct{}), Sent: time.Now()}
	raw, err := marshalParams(params)
	if err == nil {
		c.pending.Store(jsonrpc2.NewNumberID(r.id), r)
		err = c.write(jsonrpc2.NewCall(jsonrpc2.NewNumberID(r.id), method, raw))
	}
	if err != nil {
		c.pending.Delete(jsonrpc2.NewNumberID(r.id))
		r.arrive(nil, err)
	}
	return r
}

func marshalParams(params any) ([]byte, error) {
	if params == nil {
		return nil, nil
	}
	return protocol.Marshal(params)
}

// Strays counts the replies that answered no request, such as a second reply to one.
func (c *Client) Strays() int { return int(c.strays.Load()) }

// Ended is closed once the server has closed its output.
func (c *Client) Ended() <-chan struct{} { return c.ended }

// Close ends the session in good order, and returns the server's error.
func (c *Client) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), exitPatience)
	defer cancel()
	err := c.Send(protocol.MethodShutdown, nil).Wait(ctx, nil)
	if err == nil {
		err = c.Notify(protocol.MethodExit, nil)
	}
	return errors.Join(err, c.Hangup())
}

// Hangup closes the server's input, as an editor that crashes does, and waits for the server to end.
func (c *Client) Hangup() error {
	_ = c.stream.Close() // It may be closed already.
	<-c.ended
	return c.wait()
}

// A Reply is the future answer to a request.
type Reply struct {
	Sent    time.Time
	Latency time.Duration // set once Wait has returned the answer

	client  *Client
	id      int64
	arrived chan struct{}
	result  []byte
	err     error
}

func (r *Reply) arrive(result []byte, err error) {
	r.Latency, r.result, r.err = time.Since(r.Sent), result, err
	close(r.arrived)
}

// Wait decodes the answer into result, which may be nil.
func (r *Reply) Wait(ctx context.Context, result any) error {
	select {
	case <-r.arrived:
	case <-r.client.ended:
	case <-ctx.Done():
	}
	select {
	case <-r.arrived:
	default:
		return errors.Join(errors.New("the server did not reply"), ctx.Err())
	}
	if r.err != nil || result == nil {
		return r.err
	}
	return protocol.Unmarshal(r.result, result)
}

// Cancel asks the server to give up. The request is still answered.
func (r *Reply) Cancel() error {
	return r.client.Notify(protocol.MethodCancelRequest, &protocol.CancelParams{ID: protocol.Integer(r.id)})
}
