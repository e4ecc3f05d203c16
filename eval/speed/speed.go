// Package speed times the automaton on real code: scanning, checking one candidate, and the full
// token mask. llguidance_peer.py gives the same tokens and grammar to llguidance.
package speed

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"pushdown/eval/corpus"
	"pushdown/eval/exact"
	"pushdown/models"
	"pushdown/pda"
)

const (
	scanBytes = 8 << 20
	// maxMaskedFileBytes keeps one large file from being the whole sample of masks.
	maxMaskedFileBytes = 16 << 10
)

// Options select the code that is timed.
type Options struct {
	Paths     []string // as for corpus.List
	Seed      uint64
	Tokens    int // whole files are taken until they hold this many
	Tokenizer *models.Tokenizer
}

// A Report holds one language's timings.
type Report struct {
	Language   string `json:"language"`
	Vocabulary int    `json:"vocabulary"`
	// ReadyMS covers loading the language, sorting the vocabulary, and the first mask.
	ReadyMS   float64 `json:"readyMs"`
	ScanBytes int     `json:"scanBytes"`
	ScanMBs   float64 `json:"scanMBs"`
	Tokens    int     `json:"tokens"`
	// The mean times to check the token that really follows, and one from elsewhere in the sample.
	TrueCheckNS  float64 `json:"trueCheckNs"`
	OtherCheckNS float64 `json:"otherCheckNs"`
	// The masks start cold, and their times include building the tables that they need.
	Masks Times `json:"masks"`
	// CodeMasks leaves out the tokens in comments, where one mask serves again and again.
	CodeMasks Times `json:"codeMasks"`

	Workload *Workload `json:"workload,omitempty"`
}

// Times sums up durations, in microseconds.
type Times struct {
	Count  int     `json:"count"`
	Median float64 `json:"medianUs"`
	P99    float64 `json:"p99Us"`
	Mean   float64 `json:"meanUs"`
	Worst  float64 `json:"worstUs"`
}

func summarize(micros []float64) Times {
	slices.Sort(micros)
	n := len(micros)
	t := Times{Count: n, Median: micros[n/2], P99: micros[n*99/100], Worst: micros[n-1]}
	for _, us := range micros {
		t.Mean += us / float64(n)
	}
	return t
}

func (t Times) String() string {
	return fmt.Sprintf("median %.2f µs, p99 %.0f µs, mean %.1f µs, worst %.0f µs, of %d", t.Median, t.P99, t.Mean, t.Worst, t.Count)
}

// A Workload is what a peer needs to do the same job.
type Workload struct {
	Terminals []string `json:"terminals"`
	// Each production is a rule followed by its symbols. Numbers beyond Terminals are rules.
	Productions [][]int            `json:"productions"`
	Start       [][]int            `json:"start"` // the symbols of a file, without its end
	Files       [][]models.TokenID `json:"files"`
	Allowed     []int              `json:"allowed"` // the size of the mask before each token
	InComment   []bool             `json:"inComment"`
}

// Print writes the report for a reader.
func (r *Report) Print(out io.Writer) {
	fmt.Fprintf(out, "%s, %d tokens of code, vocabulary of %d\n", r.Language, r.Tokens, r.Vocabulary)
	fmt.Fprintf(out, "  ready      %.0f ms\n", r.ReadyMS)
	fmt.Fprintf(out, "  scan       %.1f MB/s over %.1f MB\n", r.ScanMBs, float64(r.ScanBytes)/1e6)
	fmt.Fprintf(out, "  candidate  %.0f ns for the true token, %.0f ns for another\n", r.TrueCheckNS, r.OtherCheckNS)
	fmt.Fprintf(out, "  mask       %s\n  in code    %s\n", r.Masks, r.CodeMasks)
}

// A step is a token of real code, and the state before it.
type step struct {
	state pda.State
	token models.TokenID
}

// Measure times a language. For ReadyMS to be true, the process must not have used it before.
func Measure(ctx context.Context, language *pda.Language, o Options) (*Report, error) {
	pieces := o.Tokenizer.Vocabulary().Pieces
	began := time.Now()
	machine, masker := language.NewMachine(pda.Options{}), pda.NewMasker(language, pieces)
	masker.Mask(machine.Save())
	r := &Report{Language: language.Name, Vocabulary: len(pieces), ReadyMS: in(time.Millisecond, time.Since(began))}

	texts, err := sample(ctx, language, o)
	if err != nil {
		return nil, err
	}
	r.scan(machine, texts)
	r.Workload = newWorkload(machine.Tables)
	var steps []step
	for _, text := range texts {
		if len(steps) >= o.Tokens || len(text) > maxMaskedFileBytes || text == "" {
			continue
		}
		tokens := o.Tokenizer.Encode(text)
		r.Workload.Files = append(r.Workload.Files, tokens)
		machine.Begin(pda.File)
		for _, token := range tokens {
			machine.Forgive()
			steps = append(steps, step{machine.Save(), token})
			region := machine.Region()
			r.Workload.InComment = append(r.Workload.InComment, region == pda.LineComment || region == pda.BlockComment)
			machine.Feed(pieces[token])
		}
	}
	if r.Tokens = len(steps); r.Tokens == 0 {
		return nil, fmt.Errorf("the corpus has no valid file of at most %d bytes", maxMaskedFileBytes)
	}
	r.check(machine, steps, pieces, o.Seed)
	return r, r.mask(ctx, masker, steps)
}

// sample returns about scanBytes of valid files.
func sample(ctx context.Context, language *pda.Language, o Options) (texts []string, err error) {
	files, err := corpus.List(language, o.Paths...)
	if err != nil {
		return nil, err
	}
	size := 0
	for _, file := range corpus.Sample(files, 0, o.Seed) {
		if size >= scanBytes || ctx.Err() != nil {
			break
		}
		text, err := file.Read()
		if err != nil {
			return nil, err
		}
		if language.Check(text, 0) == nil {
			texts, size = append(texts, text), size+len(text)
		}
	}
	return texts, ctx.Err()
}

func (r *Report) scan(machine *pda.Machine, texts []string) {
	began := time.Now()
	for _, text := range texts {
		machine.Begin(pda.File)
		for line := range strings.Lines(text) {
			machine.Feed(line)
		}
		machine.End()
		r.ScanBytes += len(text)
	}
	r.ScanMBs = float64(r.ScanBytes) / in(time.Microsecond, time.Since(began))
}

func (r *Report) check(machine *pda.Machine, steps []step, pieces []string, seed uint64) {
	candidates := make([]string, len(steps))
	for i, s := range steps {
		candidates[i] = pieces[s.token]
	}
	mean := func() float64 {
		began := time.Now()
		for i, s := range steps {
			machine.Allows(s.state, candidates[i])
		}
		return in(time.Nanosecond, time.Since(began)) / float64(len(steps))
	}
	r.TrueCheckNS = mean()
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(steps), func(i, j int) { candidates[i], candidates[j] = candidates[j], candidates[i] })
	r.OtherCheckNS = mean()
}

func (r *Report) mask(ctx context.Context, masker *pda.Masker, steps []step) error {
	times := make([]float64, len(steps))
	var inCode []float64 // never empty, since a file begins in code
	for i, s := range steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		began := time.Now()
		mask := masker.Mask(s.state)
		times[i] = in(time.Microsecond, time.Since(began))
		if !mask.Has(int(s.token)) {
			return errors.New("a mask lacks the token that really follows")
		}
		r.Workload.Allowed = append(r.Workload.Allowed, mask.Count())
		if !r.Workload.InComment[i] {
			inCode = append(inCode, times[i])
		}
	}
	r.Masks, r.CodeMasks = summarize(times), summarize(inCode)
	return nil
}

func newWorkload(tables *pda.Tables) *Workload {
	w, rules := &Workload{Terminals: tables.Terminals}, exact.ReadRules(tables)
	for p, symbols := range rules.Symbols {
		switch {
		case slices.Contains(rules.File, p):
			w.Start = append(w.Start, symbols[:len(symbols)-1])
		case symbols != nil && !slices.Contains(symbols, int(pda.EndOfFile)):
			w.Productions = append(w.Productions, append([]int{int(tables.Productions[p].Rule)}, symbols...))
		}
	}
	return w
}

func in(unit, d time.Duration) float64 { return float64(d) / float64(unit) }
