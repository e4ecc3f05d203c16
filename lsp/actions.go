package lsp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"pushdown/completion"
)

const (
	actionKind     = protocol.CodeActionKindRefactorRewrite
	commandPerform = "pushdown.server.perform"
)

var errChanged = jsonrpc2.NewError(protocol.CodeContentModified, "the file has changed: ask for the action again")

// A ticket travels with a listed action, and ties it to the text that it was listed for.
type ticket struct {
	URI      uri.URI           `json:"uri"`
	Revision int               `json:"revision"`
	Action   completion.Action `json:"action"` // its line counts from the document's first
}

func (s *server) listActions(ctx context.Context, params *protocol.CodeActionParams) ([]protocol.CommandOrCodeAction, error) {
	listed := []protocol.CommandOrCodeAction{}
	wanted := len(params.Context.Only) == 0 || slices.ContainsFunc(params.Context.Only, func(kind protocol.CodeActionKind) bool {
		return kind == "" || strings.HasPrefix(string(actionKind)+".", string(kind)+".")
	})
	v, request, silence := s.locate(protocol.TextDocumentPositionParams{TextDocument: params.TextDocument, Position: params.Range.Start})
	if !wanted || silence != "" {
		return listed, nil
	}
	jsonrpc2.Async(ctx)
	for _, action := range completion.Actions(v.File, request.Cursor.Line) {
		action.Line -= v.line
		data := encode(ticket{URI: v.uri, Revision: v.revision, Action: action})
		command := protocol.Command{Title: action.Title(), Command: commandPerform, Arguments: []protocol.LSPAny{data}}
		switch {
		case s.client.resolvesEdits:
			listed = append(listed, &protocol.CodeAction{Title: action.Title(), Kind: new(actionKind), Data: data})
		case s.client.takesActions:
			listed = append(listed, &protocol.CodeAction{Title: action.Title(), Kind: new(actionKind), Command: command})
		default:
			listed = append(listed, &command)
		}
	}
	return listed, nil
}

func (s *server) resolveAction(ctx context.Context, action *protocol.CodeAction) (_ *protocol.CodeAction, err error) {
	if action.Data != nil {
		action.Edit, err = s.perform(ctx, action.Data, nil)
	}
	return action, err
}

func (s *server) executeCommand(ctx context.Context, params *protocol.ExecuteCommandParams) (any, error) {
	var argument protocol.LSPAny
	if len(params.Arguments) > 0 {
		argument = params.Arguments[0]
	}
	switch params.Command {
	case CommandDownload:
		return nil, s.downloadCommand(ctx, argument, params.WorkDoneToken)
	case commandPerform:
		edit, err := s.perform(ctx, argument, params.WorkDoneToken)
		if edit == nil {
			return nil, err
		}
		var result protocol.ApplyWorkspaceEditResult
		_, err = s.conn.Call(ctx, protocol.MethodWorkspaceApplyEdit, &protocol.ApplyWorkspaceEditParams{Label: new("Generate code"), Edit: *edit}, &result)
		if err == nil && !result.Applied {
			err = errChanged
		}
		return nil, err
	}
	return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "unknown command %q", params.Command)
}

// perform returns the edit of a ticket's action. With no edit and no error, the user has been told why.
func (s *server) perform(ctx context.Context, data protocol.LSPAny, token protocol.ProgressToken) (*protocol.WorkspaceEdit, error) {
	t, err := decode[ticket](data)
	if err != nil {
		return nil, err
	}
	v, silence := s.snapshot(t.URI)
	if silence != "" || v.revision != t.Revision || t.Action.Line < 0 || t.Action.Line >= v.own.Lines() {
		return nil, errChanged
	}
	t.Action.Line += v.line
	jsonrpc2.Async(ctx)

	work, cancel := context.WithCancel(v.current)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	bar := s.beginProgress(t.Action.Title(), token, cancel)
	suggestion, err := s.engine.Perform(work, v.File, t.Action, func(tokens int) { bar.report(fmt.Sprintf("token %d", tokens), nil) })
	bar.end()
	if err == nil && !v.intact(suggestion.Range) {
		err = inMagic
	}
	switch {
	case v.current.Err() != nil:
		return nil, errChanged
	case work.Err() != nil:
		return nil, protocol.ErrRequestCancelled
	case err != nil:
		if _, silent := errors.AsType[completion.Silence](err); !silent {
			s.status.requestFailed(err)
		}
		s.tell(protocol.MessageTypeWarning, "no code was generated: "+err.Error())
		return nil, nil
	}
	return s.workspaceEdit(v, v.textEdit(suggestion.Edit)), nil
}

func (s *server) workspaceEdit(v *view, edit *protocol.TextEdit) *protocol.WorkspaceEdit {
	if !s.client.versionsEdits {
		return &protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{v.uri: {*edit}}}
	}
	document := protocol.OptionalVersionedTextDocumentIdentifier{TextDocumentIdentifier: protocol.TextDocumentIdentifier{URI: v.uri}, Version: &v.version}
	return &protocol.WorkspaceEdit{DocumentChanges: []protocol.DocumentChange{
		&protocol.TextDocumentEdit{TextDocument: document, Edits: []protocol.TextDocumentEditElement{edit}},
	}}
}
