package lsp

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"pushdown/completion"
	"pushdown/internal/source"
)

// typingWindow covers the pause after a key with which editors open the menu unasked: 250 ms in Helix.
const typingWindow = 400 * time.Millisecond

// dropdownParams does not embed protocol.CompletionParams, whose decoder would skip the extra field.
type dropdownParams struct {
	TextDocument protocol.TextDocumentIdentifier `json:"textDocument"`
	Position     protocol.Position               `json:"position"`
	Context      protocol.CompletionContext      `json:"context"`
	Invoked      *bool                           `json:"invoked"`
}

func (p *dropdownParams) invoked(typedAt time.Time) bool {
	if p.Invoked != nil {
		return *p.Invoked
	}
	return p.Context.TriggerKind <= protocol.CompletionTriggerKindInvoked && time.Since(typedAt) > typingWindow
}

func (s *server) dropdown(ctx context.Context, params *dropdownParams) (*protocol.CompletionList, error) {
	list := &protocol.CompletionList{Items: []protocol.CompletionItem{}}
	v, request, silence := s.locate(protocol.TextDocumentPositionParams{TextDocument: params.TextDocument, Position: params.Position})
	request.Invoked = params.invoked(s.takeTypingTime(params.TextDocument.URI))
	// A menu that is open goes on being filled as the user types.
	open := params.Context.TriggerKind == protocol.CompletionTriggerKindTriggerForIncompleteCompletions
	if silence != "" || v.settings.dropdown == dropdownOff || v.settings.dropdown == dropdownOnRequest && !request.Invoked && !open {
		return list, nil
	}
	var j *job
	if !s.client.showsGhostText && (request.Invoked || !v.settings.manualOnly) {
		j = s.startMenuJob(v, request)
	}
	budget, cancel := context.WithTimeout(ctx, time.Duration(v.settings.dropdownWaitMs)*time.Millisecond)
	defer cancel()
	jsonrpc2.Async(ctx)

	word, words := s.engine.Words(v.File, request.Cursor)
	var suggestions []completion.Suggestion
	if j != nil && request.Invoked {
		suggestions = j.wait(budget)
	} else if j != nil {
		result, _ := s.engine.Ready(j.request) // which may be an invoked one that ran out of time
		suggestions = result.Suggestions
	}
	// The words are only the best for what is typed so far, and the model's line holds only for this text.
	list.IsIncomplete = j != nil || len(words) > 0
	if v.current.Err() != nil {
		return list, nil
	}
	if len(suggestions) > 0 && (s.client.insertsLines || !strings.Contains(suggestions[0].Text, "\n")) {
		list.Items = append(list.Items, v.lineItem(suggestions[0].Edit, request.Cursor))
		// Editors rank an exact match first, though accepting it would do nothing.
		words = slices.DeleteFunc(words, func(w completion.Word) bool { return w.Text == v.Text.Slice(word) })
	}
	if len(words) > 0 {
		list.Items = appendWords(list.Items, v.editorRange(v.Text, word), words)
	}
	return list, nil
}

func appendWords(items []protocol.CompletionItem, replaced protocol.Range, words []completion.Word) []protocol.CompletionItem {
	for _, word := range words {
		kind := protocol.CompletionItemKindVariable
		if word.Keyword {
			kind = protocol.CompletionItemKindKeyword
		}
		items = append(items, protocol.CompletionItem{
			Label: word.Text, Kind: kind, SortText: rank(len(items)), TextEdit: &protocol.TextEdit{Range: replaced, NewText: word.Text},
		})
	}
	return items
}

func rank(i int) protocol.Optional[string] { return protocol.NewOptional(fmt.Sprintf("%04d", i)) }

// lineItem makes a menu item of a suggestion. It is plain text, never a snippet, which editors would indent again.
func (v *view) lineItem(edit completion.Edit, cursor source.Position) protocol.CompletionItem {
	// Editors filter a menu by the word at the cursor, so the item begins there if it can.
	line := v.Text.Content(cursor.Line)
	word := len(strings.TrimRightFunc(line[:cursor.Byte], isWordRune))
	whole := line[:edit.Range.Start.Byte] + edit.Text
	if strings.HasPrefix(whole, line[:word]) {
		edit.Range.Start.Byte, edit.Text = word, whole[word:]
	}
	label, _, more := strings.Cut(strings.TrimSpace(edit.Text), "\n")
	filter := label
	if typed := line[edit.Range.Start.Byte:cursor.Byte]; !strings.HasPrefix(label, typed) {
		filter = typed
	}
	item := protocol.CompletionItem{
		Label: label, Kind: protocol.CompletionItemKindText, Detail: protocol.NewOptional("Pushdown"),
		SortText: rank(0), Preselect: protocol.NewOptional(true), FilterText: protocol.NewOptional(filter), TextEdit: v.textEdit(edit),
		InsertTextFormat: protocol.InsertTextFormatPlainText, InsertTextMode: protocol.InsertTextModeAsIs,
	}
	if more {
		item.Label += " …"
		item.Documentation = &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: whole}
	}
	return item
}
