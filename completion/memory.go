package completion

import (
	"strings"
	"sync"

	"pushdown/internal/source"
)

// memory holds the latest answer, to serve a user who types into it.
//
// An answer is kept as a new version of the cursor's line. While the other lines stay as they
// were, that version gives the very file that passed the gate, so it needs no second check.
type memory struct {
	mu      sync.Mutex // guards the rest
	request Request
	lines   []*stop
	decoded string // what the model last wrote on that line, finished or not
}

func (m *memory) remember(r Request, lines []*stop, decoded string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.request, m.lines, m.decoded = r, lines, decoded
}

func (m *memory) clear() { m.remember(Request{}, nil, "") }

func (m *memory) forget(id string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.request.ID == id {
		m.request, m.lines, m.decoded = Request{}, nil, ""
	}
}

// hint returns text that the model is likely to write again, as a source of drafts.
func (m *memory) hint(r Request) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.request.ID != r.ID {
		return ""
	}
	return m.decoded
}

// recall returns the remembered line if r continues it. It returns none, and true, if the
// user has typed all of it.
func (m *memory) recall(r Request) ([]*stop, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	old := m.request
	if len(m.lines) == 0 || !sameOtherLines(old, r) {
		return nil, false
	}
	s := m.lines[0]
	typedBefore, _ := splitLine(old.Text, old.Cursor)
	typed, tail := splitLine(r.Text, r.Cursor)
	rest, continues := strings.CutPrefix(s.line, typed)
	switch {
	case !continues || !strings.HasPrefix(typed, typedBefore) || !r.Invoked && s.confidence < r.MinConfidence:
		return nil, false
	case rest == tail:
		return nil, true
	}
	return m.lines[:1], strings.HasSuffix(rest, tail) || onlyClosers(r.Language, tail) && holdsInOrder(rest, tail)
}

func sameOtherLines(a, b Request) bool {
	if a.ID != b.ID || a.Language != b.Language || a.Version != b.Version ||
		a.Cursor.Line != b.Cursor.Line || a.Text.Lines() != b.Text.Lines() {
		return false
	}
	head, tail := source.Common(a.Text, b.Text)
	return head == a.Text.Lines() || head == a.Cursor.Line && head+tail == a.Text.Lines()-1
}
