package soak

import (
	"context"
	"errors"
	"strings"

	"go.lsp.dev/protocol"

	"pushdown/completion"
	"pushdown/eval/client"
	"pushdown/eval/infill"
	"pushdown/internal/source"
	"pushdown/pda/resume"
)

// A snapshot is a buffer as it was when a request was sent.
type snapshot struct {
	language *language
	name     string
	text     *source.Text
	broken   bool
}

func (b *buffer) snapshot() snapshot { return snapshot{b.language, b.name, b.Text, b.broken} }

// ask sends a request for ghost text or the dropdown, and leaves it to its fate.
func (s *session) ask(b *buffer, cursor source.Position) error {
	if s.chance(0.25) {
		return s.meddle(s.menu(b, cursor))
	}
	return s.meddle(s.suggest(b, cursor, s.chance(0.3), new(int)))
}

// meddle lets a moment pass, and sometimes cancels.
func (s *session) meddle(reply *client.Reply) error {
	if s.pause(); !s.chance(0.3) {
		return nil
	}
	s.Cancels++
	return reply.Cancel()
}

// await asks for ghost text and lets the request finish.
func (s *session) await(b *buffer, cursor source.Position) error {
	s.Awaited++
	s.suggest(b, cursor, true, &s.Answered)
	return s.collect()
}

func (s *session) suggest(b *buffer, cursor source.Position, invoked bool, answered *int) *client.Reply {
	then, query := b.snapshot(), b.Suggest(cursor, invoked)
	s.expect(func(ctx context.Context) error {
		suggestions, err := query.Suggestions(ctx)
		if len(suggestions) > 0 {
			*answered++
		}
		for _, suggestion := range suggestions {
			err = errors.Join(err, s.judge(then, suggestion.Edit, suggestion.Scope))
		}
		return err
	})
	return query.Reply
}

func (s *session) menu(b *buffer, cursor source.Position) *client.Reply {
	then, reply := b.snapshot(), b.Menu(cursor, protocol.CompletionTriggerKind(1+s.random.IntN(3)))
	s.expect(func(ctx context.Context) error {
		var list protocol.CompletionList
		if err := reply.Wait(ctx, &list); err != nil || len(list.Items) == 0 || list.Items[0].Kind != protocol.CompletionItemKindText {
			return err
		}
		edit, _ := list.Items[0].TextEdit.(*protocol.TextEdit)
		return s.judgeTextEdit(then, edit)
	})
	return reply
}

// act lists the code actions at a comment or some other line, and performs one.
func (s *session) act(b *buffer) error {
	line := s.random.IntN(b.Text.Lines())
	for line > 0 && !strings.Contains(b.Text.Line(line), b.language.LineComment) {
		line--
	}
	var actions []protocol.CodeAction
	listing := b.Actions(line)
	s.expect(func(ctx context.Context) error { return listing.Wait(ctx, &actions) })
	if err := s.collect(); err != nil || len(actions) == 0 {
		return err
	}
	then, address, reply := b.snapshot(), b.URI, s.client.Send(protocol.MethodCodeActionResolve, &actions[s.random.IntN(len(actions))])
	s.expect(func(ctx context.Context) error {
		var action protocol.CodeAction
		err := reply.Wait(ctx, &action)
		if errors.Is(err, protocol.ErrRequestCancelled) || errors.Is(err, protocol.ErrContentModified) {
			return nil
		}
		if err != nil || action.Edit == nil {
			return err
		}
		if edits := action.Edit.Changes[address]; len(edits) == 1 {
			return s.judgeTextEdit(then, &edits[0])
		}
		return errors.New("a code action must make one edit, of its own file")
	})
	if s.chance(0.2) {
		return s.collect()
	}
	// Keystrokes come before actions, so one that is left alone would only be finished by the next wait.
	s.pause()
	if s.chance(0.5) {
		s.Cancels++
		return reply.Cancel()
	}
	return s.retype(b)
}

// judgeTextEdit judges an edit that does not state its scope, and so may have the weaker one.
func (s *session) judgeTextEdit(then snapshot, edit *protocol.TextEdit) error {
	if edit == nil {
		return errors.New("the model's item has no plain edit")
	}
	r, err := client.ByteRange(then.text, edit.Range)
	if err != nil {
		return err
	}
	return s.judge(then, completion.Edit{Range: r, Text: edit.NewText}, resume.Local)
}

func (s *session) judge(then snapshot, edit completion.Edit, scope resume.Scope) error {
	s.Suggestions++
	after := then.text.Replace(edit.Range, edit.Text).String()
	verdict, err := then.language.judge.Check(after)
	if err != nil {
		return err
	}
	waiting := false
	if !verdict.Valid && scope == resume.Local && !then.broken {
		last := edit.Range.Start.Line + strings.Count(edit.Text, "\n")
		waiting, err = infill.Waits(then.language.Language, then.language.judge, after, last)
	}
	switch {
	case verdict.Valid:
		s.Parse++
	case scope == resume.Local && then.broken:
		s.Broken++
	case waiting:
		s.Waiting++
	default:
		line := edit.Range.Start.Line
		s.Invalid = append(s.Invalid, Invalid{then.name, line + 1, then.text.Content(line), edit.Text, scope, verdict.Message})
	}
	return err
}
