package client

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"pushdown/completion"
	"pushdown/internal/source"
	"pushdown/lsp"
	"pushdown/pda/resume"
)

// A Document is an open buffer. One goroutine owns it.
type Document struct {
	URI     uri.URI
	Text    *source.Text
	Version int32

	client *Client
}

// Open opens a buffer. languageID is the editor's name of its language.
func (c *Client) Open(address uri.URI, languageID, text string) (*Document, error) {
	d := c.Adopt(address, text)
	return d, c.Notify(protocol.MethodTextDocumentDidOpen, &protocol.DidOpenTextDocumentParams{
		TextDocument: protocol.TextDocumentItem{URI: address, LanguageID: protocol.LanguageKind(languageID), Version: d.Version, Text: text},
	})
}

// Adopt returns a buffer that was opened by other means, such as a notebook's cell.
func (c *Client) Adopt(address uri.URI, text string) *Document {
	return &Document{URI: address, Text: source.New(text), Version: 1, client: c}
}

// Identifier names the document in a message.
func (d *Document) Identifier() protocol.TextDocumentIdentifier {
	return protocol.TextDocumentIdentifier{URI: d.URI}
}

// Close closes the buffer.
func (d *Document) Close() error {
	return d.client.Notify(protocol.MethodTextDocumentDidClose, &protocol.DidCloseTextDocumentParams{TextDocument: d.Identifier()})
}

// Edit makes the edits one after another, and sends them as one change.
func (d *Document) Edit(edits ...completion.Edit) error {
	var changes []protocol.TextDocumentContentChangeEvent
	for _, edit := range edits {
		changes = append(changes, &protocol.TextDocumentContentChangePartial{Range: d.Range(edit.Range), Text: edit.Text})
		d.Text = d.Text.Replace(edit.Range, edit.Text)
	}
	return d.Change(changes...)
}

// SetText sends the whole of a new text.
func (d *Document) SetText(text string) error {
	d.Text = source.New(text)
	return d.Change(&protocol.TextDocumentContentChangeWholeDocument{Text: text})
}

// Change sends changes as they are, and leaves Text to the caller.
func (d *Document) Change(changes ...protocol.TextDocumentContentChangeEvent) error {
	d.Version++
	return d.client.Notify(protocol.MethodTextDocumentDidChange, &protocol.DidChangeTextDocumentParams{
		TextDocument:   protocol.VersionedTextDocumentIdentifier{TextDocumentIdentifier: d.Identifier(), Version: d.Version},
		ContentChanges: changes,
	})
}

// Verify fails unless Pushdown's server holds the same text and version.
func (d *Document) Verify(ctx context.Context) error {
	var got lsp.Checksum
	if err := d.client.Send(lsp.MethodChecksum, map[string]any{"textDocument": d.Identifier()}).Wait(ctx, &got); err != nil {
		return err
	}
	if got != (lsp.Checksum{Version: d.Version, SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(d.Text.String())))}) {
		return fmt.Errorf("the server's copy of %s, at version %d, differs from the editor's, at %d", d.URI, got.Version, d.Version)
	}
	return nil
}

// Position converts to the protocol's columns.
func (d *Document) Position(p source.Position) protocol.Position {
	return protocol.Position{Line: uint32(p.Line), Character: uint32(len(utf16.Encode([]rune(d.Text.Line(p.Line)[:p.Byte]))))}
}

// Range converts to the protocol's columns.
func (d *Document) Range(r source.Range) protocol.Range {
	return protocol.Range{Start: d.Position(r.Start), End: d.Position(r.End)}
}

// ByteRange converts a server's range, and fails if it is not exactly a range of text.
func ByteRange(text *source.Text, r protocol.Range) (source.Range, error) {
	var ends [2]source.Position
	for i, p := range []protocol.Position{r.Start, r.End} {
		if int(p.Line) >= text.Lines() {
			return source.Range{}, fmt.Errorf("the range %v is outside the file", r)
		}
		units := utf16.Encode([]rune(text.Content(int(p.Line))))
		if column := int(p.Character); column > len(units) || column < len(units) && units[column]&0xfc00 == 0xdc00 {
			return source.Range{}, fmt.Errorf("the range %v ends outside its line or inside a character", r)
		}
		ends[i] = source.Position{Line: int(p.Line), Byte: len(string(utf16.Decode(units[:p.Character])))}
	}
	return source.Range{Start: ends[0], End: ends[1]}, nil
}

// Rest tells the server that the cursor has come to rest, as a plugin does after a jump.
func (d *Document) Rest(cursor source.Position) error {
	return d.client.Notify(lsp.MethodCursor, new(d.at(cursor)))
}

// A Query is a request for ghost text that has been sent.
type Query struct {
	*Reply
	Text   *source.Text // when it was sent
	Cursor source.Position
}

// Suggest asks for ghost text, and does not wait.
func (d *Document) Suggest(cursor source.Position, invoked bool) *Query {
	trigger := protocol.InlineCompletionTriggerKindAutomatic
	if invoked {
		trigger = protocol.InlineCompletionTriggerKindInvoked
	}
	return d.SuggestIn(cursor, protocol.InlineCompletionContext{TriggerKind: trigger})
}

// SuggestIn is Suggest with any context.
func (d *Document) SuggestIn(cursor source.Position, context protocol.InlineCompletionContext) *Query {
	return &Query{Text: d.Text, Cursor: cursor, Reply: d.client.Send(protocol.MethodTextDocumentInlineCompletion,
		&protocol.InlineCompletionParams{TextDocumentPositionParams: d.at(cursor), Context: context})}
}

func (d *Document) at(cursor source.Position) protocol.TextDocumentPositionParams {
	return protocol.TextDocumentPositionParams{TextDocument: d.Identifier(), Position: d.Position(cursor)}
}

// Suggestions waits for the answer, as edits of q.Text. It fails on a reply that some editor would mishandle.
func (q *Query) Suggestions(ctx context.Context) ([]completion.Suggestion, error) {
	var list lsp.InlineList
	if err := q.Wait(ctx, &list); err != nil {
		return nil, err
	}
	if list.Items == nil {
		return nil, errors.New("the reply has no list of items")
	}
	var suggestions []completion.Suggestion
	for _, item := range list.Items {
		if item.Range == nil || strings.Contains(item.InsertText, "\r") {
			return nil, errors.New("an item has no range, or has a carriage return")
		}
		r, err := ByteRange(q.Text, *item.Range)
		if err != nil {
			return nil, err
		}
		if r.Start.Line != q.Cursor.Line || r.End.Line != q.Cursor.Line || r.Start.Byte > q.Cursor.Byte || r.End.Byte < q.Cursor.Byte {
			return nil, fmt.Errorf("the range %v is not in one line around the cursor at %v", r, q.Cursor)
		}
		suggestion := completion.Suggestion{Edit: completion.Edit{Range: r, Text: item.InsertText}, Scope: resume.File}
		if item.Scope == resume.Local.String() {
			suggestion.Scope = resume.Local
		}
		suggestions = append(suggestions, suggestion)
	}
	return suggestions, nil
}

// Menu asks for the dropdown, and does not wait. The reply is a protocol.CompletionList.
func (d *Document) Menu(cursor source.Position, trigger protocol.CompletionTriggerKind) *Reply {
	return d.client.Send(protocol.MethodTextDocumentCompletion,
		&protocol.CompletionParams{TextDocumentPositionParams: d.at(cursor), Context: protocol.CompletionContext{TriggerKind: trigger}})
}

// Actions asks for the code actions at a line, and does not wait.
func (d *Document) Actions(line int) *Reply {
	at := protocol.Position{Line: uint32(line)}
	return d.client.Send(protocol.MethodTextDocumentCodeAction,
		&protocol.CodeActionParams{TextDocument: d.Identifier(), Range: protocol.Range{Start: at, End: at}})
}
