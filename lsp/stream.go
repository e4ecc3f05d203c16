package lsp

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strconv"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// maxMessage is far above any source file that people edit, and bounds what one message can allocate.
const maxMessage = 64 << 20

// Codec is the protocol's JSON for a jsonrpc2 connection.
type Codec struct{}

// Marshal implements jsonrpc2.Codec.
func (Codec) Marshal(value any) ([]byte, error) { return protocol.Marshal(value) }

// Unmarshal implements jsonrpc2.Codec.
func (Codec) Unmarshal(data []byte, value any) error { return protocol.Unmarshal(data, value) }

// A stream reads messages as the library's does, but answers a malformed or oversized one and
// goes on, where the library's would end the session. It leaves writing to the library.
type stream struct {
	jsonrpc2.Stream
	in   *bufio.Reader
	log  *slog.Logger
	stop context.CancelCauseFunc // called when the input ends
}

func newStream(in io.Reader, out io.Writer, log *slog.Logger, stop context.CancelCauseFunc) *stream {
	writeOnly := struct {
		io.ReadCloser
		io.Writer
	}{io.NopCloser(nil), out}
	return &stream{Stream: jsonrpc2.NewHeaderStream(writeOnly), in: bufio.NewReader(in), log: log, stop: stop}
}

func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		message, size, err := s.read()
		if refusal, ok := errors.AsType[*jsonrpc2.Error](err); ok {
			s.log.Warn("skipped a message", "cause", refusal.Message)
			if _, err = s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, refusal)); err == nil {
				continue
			}
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			s.stop(nil)
		} else if err != nil {
			s.stop(err)
		}
		return message, size, err
	}
}

// read returns a *jsonrpc2.Error for a message that was skipped.
func (s *stream) read() (jsonrpc2.Message, int64, error) {
	size, err := s.readHeader()
	if err != nil {
		return nil, 0, err
	}
	if size > maxMessage {
		if _, err := io.CopyN(io.Discard, s.in, size); err != nil {
			return nil, 0, err
		}
		return nil, 0, jsonrpc2.Errorf(jsonrpc2.InvalidRequest, "a message of %d bytes is over the limit of %d MiB", size, maxMessage>>20)
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(s.in, body); err != nil {
		return nil, 0, err
	}
	message, err := jsonrpc2.DecodeMessage(body)
	if errors.Is(err, jsonrpc2.ErrInvalidRequest) {
		return nil, 0, jsonrpc2.ErrInvalidRequest
	} else if err != nil {
		return nil, 0, jsonrpc2.ErrParse
	}
	return message, size, nil
}

// readHeader returns the size of the body. Without one, no later message can be found.
func (s *stream) readHeader() (int64, error) {
	size := int64(-1)
	for {
		line, err := s.in.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return 0, err
		}
		name, value, _ := strings.Cut(strings.TrimSpace(string(line)), ":")
		if strings.EqualFold(name, "Content-Length") {
			size, err = strconv.ParseInt(strings.TrimSpace(value), 10, 64)
		}
		if err != nil || name == "" && size < 0 {
			return 0, fmt.Errorf("%w: an editor must start this command and speak LSP to it", jsonrpc2.ErrInvalidHeader)
		}
		if name == "" {
			return size, nil
		}
	}
}
