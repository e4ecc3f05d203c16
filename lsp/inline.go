package lsp

import (
	"context"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"pushdown/completion"
	"pushdown/internal/source"
)

// CommandSelectPlaceholder is the plugins' own command, which a suggestion with an empty body carries.
const CommandSelectPlaceholder = "pushdown.selectPlaceholder"

// An InlineList is the protocol's list of inline completions, with each one's scope.
type InlineList struct {
	Items []InlineItem `json:"items"`
}

// An InlineItem is one suggestion of ghost text.
type InlineItem struct {
	InsertText string           `json:"insertText"`
	Range      *protocol.Range  `json:"range"`
	Command    protocol.Command `json:"command,omitzero"`
	Scope      string           `json:"scope"`
}

func (s *server) inlineCompletion(ctx context.Context, params *protocol.InlineCompletionParams) (*InlineList, error) {
	list := &InlineList{Items: []InlineItem{}}
	v, request, silence := s.locate(params.TextDocumentPositionParams)
	request.Invoked = params.Context.TriggerKind == protocol.InlineCompletionTriggerKindInvoked
	if silence == "" && v.settings.manualOnly && !request.Invoked {
		silence = manualOnly
	}
	if silence != "" {
		s.status.answered(s.spelling(params.TextDocument.URI), 0, silence)
		return list, nil
	}
	if request.Invoked {
		request.Alternatives = v.settings.alternatives
	}
	if selected := params.Context.SelectedCompletionInfo; selected != (protocol.SelectedCompletionInfo{}) {
		r := byteRange(v.own, selected.Range)
		request.Selected = &completion.Edit{Range: source.Range{Start: v.inFile(r.Start), End: v.inFile(r.End)}, Text: selected.Text}
	}
	j := s.startJob(v, request)
	jsonrpc2.Async(ctx)
	defer j.cancel()
	for _, suggestion := range j.wait(ctx) {
		list.Items = append(list.Items, s.inlineItem(v, suggestion))
	}
	return list, nil
}

func (s *server) inlineItem(v *view, suggestion completion.Suggestion) InlineItem {
	item := InlineItem{InsertText: suggestion.Text, Range: new(v.editorRange(v.Text, suggestion.Range)), Scope: suggestion.Scope.String()}
	if suggestion.Placeholder != nil && s.client.selectsPlaceholder {
		placeholder := v.editorRange(v.Text.Replace(suggestion.Range, suggestion.Text), *suggestion.Placeholder)
		item.Command = protocol.Command{
			Title: "Select placeholder", Command: CommandSelectPlaceholder, Arguments: []protocol.LSPAny{encode(v.uri), encode(placeholder)},
		}
	}
	return item
}
