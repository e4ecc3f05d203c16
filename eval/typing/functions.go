package typing

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"pushdown/completion"
	"pushdown/eval/corpus"
	"pushdown/eval/editor"
	"pushdown/internal/source"
	"pushdown/pda"
)

// A FunctionReport holds the times of writing whole functions under their comments.
type FunctionReport struct {
	Asked  int `json:"asked"`
	Tokens int `json:"tokens"`
	Passes int `json:"passes"`
	// For each function that was answered, in milliseconds.
	Ours []float64 `json:"pushdownMs"`
	Peer []float64 `json:"peerMs"`
}

// Functions removes one commented function from each of some files, and has both sides write it
// again greedily. Each has the context cached, and the peer writes as many tokens as the engine did.
func Functions(ctx context.Context, engine *completion.Engine, peer *Peer, l *pda.Language, files []corpus.File, count int, seed uint64) (*FunctionReport, error) {
	report := &FunctionReport{}
	for _, file := range corpus.Sample(files, 0, seed) {
		if report.Asked == count {
			break
		}
		content, err := file.Read()
		if err != nil {
			return nil, err
		}
		text, line, ok := withoutFunction(l, content)
		if !ok {
			continue
		}
		cursor := source.Position{Line: line, Byte: len(text.Content(line))}
		request := completion.Request{File: completion.File{ID: file.Name, Language: l, Text: text}, Cursor: cursor, Invoked: true}
		prompt := strings.TrimRight(text.Slice(source.Range{Start: source.Position{Line: completion.Window(text, line)}, End: cursor}), " ")
		if _, err := peer.Generate(ctx, prompt, "\x00", 1); err != nil {
			return nil, err
		}
		<-engine.Prepare(request.File, cursor)

		began := time.Now()
		result, err := engine.Complete(ctx, request)
		ours := time.Since(began)
		if report.Asked++; err != nil {
			return nil, err
		}
		if len(result.Suggestions) == 0 {
			continue
		}
		began = time.Now()
		if _, err := peer.Generate(ctx, prompt, "\x00", result.Timings.Tokens); err != nil {
			return nil, err
		}
		report.Peer, report.Ours = append(report.Peer, time.Since(began).Seconds()*1000), append(report.Ours, ours.Seconds()*1000)
		report.Tokens, report.Passes = report.Tokens+result.Timings.Tokens, report.Passes+result.Timings.Passes
	}
	return report, nil
}

// withoutFunction cuts a file's last top-level function that has a comment down to its first word.
func withoutFunction(l *pda.Language, content string) (text *source.Text, line int, ok bool) {
	f, err := editor.Read(l, content)
	if err != nil {
		return nil, 0, false
	}
	for line = f.Lines() - 1; line > 0; line-- {
		above := f.Content(line - 1)
		if strings.HasPrefix(f.Line(line), l.FunctionLead) && strings.HasPrefix(above, l.LineComment+" ") && len(strings.Fields(above)) > 4 {
			last := f.Last(line)
			rest := source.Range{Start: source.Position{Line: line, Byte: len(l.FunctionLead)}, End: source.Position{Line: last, Byte: len(f.Content(last))}}
			return f.Replace(rest, ""), line, true
		}
	}
	return nil, 0, false
}

// Print writes the medians.
func (r *FunctionReport) Print(out io.Writer) {
	median := func(times []float64) float64 {
		return (&Tally{Latencies: slices.Sorted(slices.Values(times))}).Percentile(0.5)
	}
	fmt.Fprintf(out, "%d of %d functions answered, %d tokens in %d passes\np50: Pushdown %.0f ms, llama.cpp %.0f ms\n",
		len(r.Ours), r.Asked, r.Tokens, r.Passes, median(r.Ours), median(r.Peer))
}
