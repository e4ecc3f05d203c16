package completion

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"
	"strings"

	"pushdown/models"
)

const (
	// leastBranch is how probable a runner-up must be, against the winner, to start an alternative.
	leastBranch = 0.02
	// retries is how many runners-up are followed for a user who asked, when the best path fails.
	retries = 3
)

// A branch is a runner-up that greedy decoding passed over.
type branch struct {
	hypothesis
	regret float64 // its log-probability less the winner's
}

// greedy returns the line that the model likes best, and up to alternatives more that differ
// from it where the model was least sure. With none to return, the error is a Silence.
func (d *decoder) greedy(ctx context.Context, alternatives int) ([]*stop, error) {
	first, err := d.heal(ctx)
	if err != nil {
		return nil, err
	}
	var branches []branch
	h, err := d.follow(ctx, d.choose(d.task.begin(), first, &branches), &branches)
	if d.hint = h.text; err != nil {
		return nil, err
	}
	best, silence := d.task.settle(h)
	var lines []*stop
	if best != nil {
		lines = append(lines, best)
	}
	slices.SortStableFunc(branches, func(a, b branch) int { return cmp.Compare(b.regret, a.regret) })
	for _, b := range branches[:min(len(branches), alternatives+retries)] {
		if len(lines) > alternatives {
			break
		}
		if h, err = d.follow(ctx, b.hypothesis, nil); err != nil {
			return nil, err
		}
		s, _ := d.task.settle(h)
		if s != nil && !slices.ContainsFunc(lines, func(other *stop) bool { return other.line == s.line }) {
			lines = append(lines, s)
		}
	}
	if len(lines) == 0 {
		return nil, silence
	}
	return lines, nil
}

// follow decodes h to its end. Each pass also scores a draft of the tokens to come, and those
// that turn out to be the model's own choice cost no pass.
func (d *decoder) follow(ctx context.Context, h hypothesis, branches *[]branch) (hypothesis, error) {
	for !h.done {
		draft := d.draft(h)
		rows, err := d.advance(ctx, slices.Concat(h.inputs, draft), 1+len(draft))
		if err != nil {
			return h, err
		}
		for i, scores := range rows {
			h = d.choose(h, candidates(scores, h.inputs), branches)
			if h.done || i == len(draft) || h.inputs[len(h.inputs)-1] != draft[i] {
				break
			}
		}
	}
	return h, nil
}

// choose returns h's best successor. In the first line it notes the runner-up, if the user asked.
func (d *decoder) choose(h hypothesis, choices iter.Seq[candidate], branches *[]branch) hypothesis {
	d.timings.Tokens++
	var best hypothesis
	found := false
	for next := range d.successors(h, choices) {
		if found {
			if regret := next.logp - best.logp; regret > math.Log(leastBranch) {
				*branches = append(*branches, branch{next, regret})
			}
			break
		}
		best, found = next, true
		if branches == nil || !d.task.insistent || h.lines > 0 || math.Exp(next.logp-h.logp) > 1-leastBranch {
			break
		}
	}
	return best
}

// maxDraft is where a longer pass stops being nearly free.
const maxDraft = 7

// draft guesses the tokens after h, as far as the task would take them.
func (d *decoder) draft(h hypothesis) []models.Input {
	guess := d.echo(h)
	if rest, ok := strings.CutPrefix(d.hint, h.text+h.indent); ok && rest != "" {
		guess = d.model.Encode(rest)
	}
	var draft []models.Input
	for _, token := range guess[:min(len(guess), maxDraft, max(d.task.budget-h.tokens, 0))] {
		next, ok := d.step(h, candidate{token: token, after: h.inputs})
		if !ok || next.done {
			break
		}
		h, draft = next, append(draft, next.inputs[len(next.inputs)-1])
	}
	return draft
}

// echo returns what followed the latest longest match of h's last tokens in the prompt. The
// longer the match, the likelier it is to go on, and the more tokens are worth their cost.
func (d *decoder) echo(h hypothesis) []models.TokenID {
	seen := slices.Grow(slices.Clone(d.prompt.tokens[:d.fixed]), len(h.inputs))
	for _, input := range h.inputs {
		seen = append(seen, input.Token)
	}
	var guess []models.TokenID
	longest, last := 0, len(seen)-1
	for end := last - 1; end >= 0 && longest < maxDraft; end-- {
		n := 0
		for n <= end && n < maxDraft && seen[end-n] == seen[last-n] {
			n++
		}
		if n > longest {
			longest, guess = n, seen[end+1:min(end+1+n, len(seen))]
		}
	}
	return guess
}
