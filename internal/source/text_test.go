package source

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestEditsAgreeWithAString(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	want := strings.Repeat("one\ntwo\r\n\rfour\n", 400)
	text := New(want)
	pieces := []string{"", "x", "\n", "\r", "\r\n", "é\nz", strings.Repeat("many\n", 300)}
	for range 600 {
		start := random.IntN(len(want) + 1)
		r := Range{text.PositionAt(start), text.PositionAt(start + random.IntN(1+random.IntN(2)*500))}
		piece := pieces[random.IntN(len(pieces))]
		want = text.Slice(Range{End: r.Start}) + piece + text.Slice(Range{r.End, text.End()})
		edited, fresh := text.Replace(r, piece), New(want)
		if head, _ := Common(edited, fresh); edited.String() != want || edited.Size() != len(want) ||
			edited.Lines() != fresh.Lines() || head != fresh.Lines() {
			t.Fatalf("replacing %v by %q differs from a fresh text", r, piece)
		}
		head, tail := Common(text, edited)
		if head < r.Start.Line-1 || head+tail < min(text.Lines(), edited.Lines())-(r.End.Line-r.Start.Line+2) {
			t.Fatalf("replacing %v by %q leaves only %d + %d common lines", r, piece, head, tail)
		}
		for i := range tail {
			if text.Line(text.Lines()-1-i) != edited.Line(edited.Lines()-1-i) {
				t.Fatalf("line %d from the end is not common", i)
			}
		}
		text = edited
	}
}
