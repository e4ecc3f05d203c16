package typing

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pushdown/eval/corpus"
	"pushdown/eval/judge"
	"pushdown/internal/source"
	"pushdown/pda/golang"
)

func TestTheTypistEndsWithTheTrueFiles(t *testing.T) {
	files, err := corpus.List(golang.Language)
	if err != nil {
		t.Fatal(err)
	}
	compiler, err := judge.Open("go")
	if err != nil {
		t.Fatal(err)
	}
	// This reference only ever foresees one more letter, an e.
	reference := func(_ context.Context, _ *Buffer, text *source.Text, cursor source.Position) (string, error) {
		return text.Line(cursor.Line)[:cursor.Byte] + "e", nil
	}
	script, err := Plan(t.Context(), []Source{{golang.Language, compiler, files}}, 9, 1, reference)
	if err != nil {
		t.Fatal(err)
	}
	counts, final := map[Class]int{}, map[string]*source.Text{}
	for _, step := range script.Steps {
		counts[step.Class]++
		final[step.Buffer.Name] = step.Text
		if step.Class == TypeThrough && !strings.HasSuffix(step.Text.Line(step.Cursor.Line)[:step.Cursor.Byte], "e") {
			t.Errorf("%q is no type-through", step.Text.Line(step.Cursor.Line))
		}
	}
	if counts[ColdOpen] != 9 || counts[Jump] != 9 || counts[TypeThrough] == 0 || counts[Miss] < counts[TypeThrough] {
		t.Errorf("the classes are %v", counts)
	}
	for name, text := range final {
		want, err := files[slices.IndexFunc(files, func(f corpus.File) bool { return f.Name == name })].Read()
		if head, _ := source.Common(text, source.New(want)); err != nil || text.String() != want {
			t.Errorf("%s differs at line %d: %q", name, head+1, text.Line(head))
		}
	}
}

func TestASupersededRequestIsTimedUntilTheNextAnswer(t *testing.T) {
	at := func(ms int) time.Time { return time.Unix(1, 0).Add(time.Duration(ms) * time.Millisecond) }
	r := Recording{Answers: []Answer{
		{Superseded: true, sent: at(0), arrived: at(100)}, {}, {sent: at(100), arrived: at(250)},
	}}
	if r.latency(0) != 250*time.Millisecond || r.latency(2) != 150*time.Millisecond {
		t.Errorf("got %v and %v", r.latency(0), r.latency(2))
	}
}

func TestThePeerTypesThroughFromItsCache(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		var request struct{ Prompt string }
		_ = json.NewDecoder(r.Body).Decode(&request)
		text := map[string]string{"x =": " f(1)", "x = g": "(2)"}[request.Prompt]
		fmt.Fprintf(w, "data: {\"content\": %q}\n\ndata: {\"stop\": true}\n\n", text)
	}))
	defer server.Close()
	peer := &Peer{address: server.URL, http: server.Client(), answers: map[string]string{}, supersede: func() {}}
	for _, c := range []struct {
		typed, tail, want string
		requests          int32
	}{{"x = ", "", "x = f(1)", 1}, {"x = f(", ")", "x = f(1)", 1}, {"x = g", "", "x = g(2)", 2}, {"x = ", "", "x = f(1)", 2}} {
		reply, _ := peer.Ask(&Step{Text: source.New(c.typed + c.tail), Cursor: source.Position{Byte: len(c.typed)}})
		answer, err := reply(t.Context())
		if err != nil || len(answer.Versions) == 0 || answer.Versions[0].String() != c.want || requests.Load() != c.requests {
			t.Fatalf("%q: got %v, %v after %d requests", c.typed, answer.Versions, err, requests.Load())
		}
	}
}
