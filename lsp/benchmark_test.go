package lsp_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pushdown/completion"
	"pushdown/eval/client"
	"pushdown/internal/source"
	"pushdown/lsp"
	"pushdown/models/modeltest"
)

// BenchmarkInitialize runs from the start of a server in this process to the reply, on the real cache.
func BenchmarkInitialize(b *testing.B) {
	for b.Loop() {
		c, err := client.InProcess(b.Context(), lsp.Config{}, client.Options{})
		if b.StopTimer(); err != nil || c.Close() != nil {
			b.Fatal(err)
		}
		b.StartTimer()
	}
}

// BenchmarkDropdown runs from a keystroke's edit to the decoded menu.
func BenchmarkDropdown(b *testing.B) {
	benchmarkKeystroke(b, func(buffer *buffer) {
		if len(buffer.menu(refresh).Items) == 0 {
			b.Fatal("the menu is empty")
		}
	})
}

// BenchmarkOverhead runs from a keystroke's edit to the decoded ghost text. It has all but a real
// model's work: each suggestion is decoded afresh, from a scripted one.
func BenchmarkOverhead(b *testing.B) {
	benchmarkKeystroke(b, func(buffer *buffer) {
		if suggestions, err := buffer.Suggest(buffer.cursor, false).Suggestions(b.Context()); err != nil || len(suggestions) == 0 {
			b.Fatal("no suggestion: ", err)
		}
	})
}

// benchmarkKeystroke types in the middle of a Python file, by turns a letter that begins one name and another.
func benchmarkKeystroke(b *testing.B, request func(*buffer)) {
	for _, lines := range []int{200, 20_000} {
		b.Run(fmt.Sprint(lines, " lines"), func(b *testing.B) {
			var file strings.Builder
			for i := range lines / 5 {
				if i == lines/10 {
					file.WriteString("def count(items, name):\n    return len(n▮)\n")
				}
				fmt.Fprintf(&file, "def step%d(items, name):\n    if name in items:\n        return items[name] + %[1]d\n    return None\n\n", i)
			}
			model := &modeltest.Model{Scripts: []modeltest.Script{{After: "return len(i", Text: "tems)\n"}, {After: "return len(n", Text: "ame)\n"}}}
			e := start(b, model, client.Options{})
			buffer := e.open("a.py", file.String())
			letter := source.Range{Start: source.Position{Line: buffer.cursor.Line, Byte: buffer.cursor.Byte - 1}, End: buffer.cursor}
			request(buffer)
			var times []time.Duration
			for b.Loop() {
				began := time.Now()
				e.must(buffer.Edit(completion.Edit{Range: letter, Text: []string{"i", "n"}[len(times)%2]}))
				request(buffer)
				times = append(times, time.Since(began))
			}
			slices.Sort(times)
			b.ReportMetric(float64(times[len(times)/2])/1e6, "p50-ms")
			b.ReportMetric(float64(times[len(times)*95/100])/1e6, "p95-ms")
		})
	}
}
