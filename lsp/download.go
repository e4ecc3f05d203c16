package lsp

import (
	"context"
	"errors"
	"fmt"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"pushdown/models"
)

// CommandDownload downloads the configured model, or the one that its argument names.
const CommandDownload = "pushdown.server.download"

// cacheStore is the Store of the user's cache.
type cacheStore struct{}

func (cacheStore) Installed(o models.Options) (string, error) { return models.Installed(o) }

func (cacheStore) Open(ctx context.Context, o models.Options) (models.Model, error) {
	return models.Open(ctx, o)
}

func (cacheStore) Pull(ctx context.Context, o models.Options, progress func(models.Progress)) error {
	return models.Pull(ctx, o, progress)
}

// offerDownload asks the user about a missing model, without waiting for the answer.
func (s *server) offerDownload(missing Status) {
	if s.client.offersDownload {
		return
	}
	if !s.client.asksQuestions {
		s.tell(protocol.MessageTypeInfo, missing.Message)
		return
	}
	question := "Pushdown needs a model to suggest code. Download " + missing.Model
	if missing.DownloadBytes > 0 {
		question += fmt.Sprintf(" (%d MB)", missing.DownloadBytes/1e6)
	}
	go func() {
		yes := protocol.MessageActionItem{Title: "Download"}
		var answer protocol.MessageActionItem
		_, err := s.conn.Call(s.ctx, protocol.MethodWindowShowMessageRequest, &protocol.ShowMessageRequestParams{
			Type: protocol.MessageTypeInfo, Message: question + "?", Actions: []protocol.MessageActionItem{yes, {Title: "Not now"}},
		}, &answer)
		if err != nil || answer != yes {
			return
		}
		if err := s.download(s.ctx, missing.Model, nil); err != nil && !errors.Is(err, protocol.ErrRequestCancelled) {
			s.tell(protocol.MessageTypeError, err.Error())
		}
	}()
}

func (s *server) downloadCommand(ctx context.Context, argument protocol.LSPAny, token protocol.ProgressToken) error {
	var name string
	if argument != nil && protocol.Unmarshal(argument, &name) != nil {
		return jsonrpc2.NewError(jsonrpc2.InvalidParams, "the argument must be a model's name")
	}
	jsonrpc2.Async(ctx)
	return s.download(ctx, name, token)
}

// download pulls the named model, or the configured one, and then starts to use what is configured.
func (s *server) download(ctx context.Context, name string, token protocol.ProgressToken) error {
	if !s.status.setDownloading(true) {
		return requestFailure("a download is already running")
	}
	s.mu.Lock()
	options := s.settings.model
	s.mu.Unlock()
	if name != "" {
		options.Model = name
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	bar := s.beginProgress("Downloading the model", token, cancel)
	err := s.contain(func() error {
		return s.config.Store.Pull(ctx, options, func(p models.Progress) {
			bar.report(p.Step, new(uint32(min(100*p.Done/max(p.Total, 1), 100))))
		})
	})
	bar.end()
	s.status.setDownloading(false)
	switch {
	case ctx.Err() != nil:
		return protocol.ErrRequestCancelled
	case err != nil:
		return requestFailure(err.Error())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.configure()
	return nil
}

func requestFailure(message string) error {
	return jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), message)
}
