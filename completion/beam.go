package completion

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"

	"pushdown/models"
)

const (
	beamWidth = 3
	// beamMargin drops a beam whose log-probability is this far below the best one's.
	beamMargin = 8
)

type beam struct {
	hypothesis
	parent int
}

// search is beam search. Live beams compete by raw log-probability; each that finishes with an
// answer narrows the search by one. Answers differ in length, so they compete by their mean.
// With none, the error is a Silence.
func (d *decoder) search(ctx context.Context, progress func(tokens int)) (*stop, error) {
	first, err := d.heal(ctx)
	if err != nil {
		return nil, err
	}
	var best *stop
	bestMean, width := math.Inf(-1), beamWidth
	pool := d.expand(nil, beam{hypothesis: d.task.begin()}, first)
	// Beams move in step, so they must agree on how much of the prompt was respelled.
	length := len(pool[0].inputs)
	pool = slices.DeleteFunc(pool, func(b beam) bool { return !b.done && len(b.inputs) != length })
	for started := false; ; started = true {
		slices.SortStableFunc(pool, func(a, b beam) int { return cmp.Compare(b.logp, a.logp) })
		var live []beam
		for _, b := range pool {
			if len(live) >= width || len(live) > 0 && b.logp < live[0].logp-beamMargin {
				break
			}
			if !b.done {
				live = append(live, b)
			} else if s, _ := d.task.settle(b.hypothesis); s != nil {
				if mean := b.logp / float64(b.tokens); mean > bestMean {
					best, bestMean = s, mean
				}
				width--
			}
		}
		if len(live) == 0 {
			break
		}
		if !started {
			d.rewind(live[0].inputs[:length-1])
		}
		scores, err := d.extendBeams(ctx, live)
		if err != nil {
			return nil, err
		}
		pool = nil
		for i, b := range live {
			pool = d.expand(pool, beam{b.hypothesis, i}, candidates(scores[i][0], b.inputs))
		}
		if d.timings.Tokens++; progress != nil {
			progress(d.timings.Tokens)
		}
	}
	if best == nil {
		return nil, NothingValid
	}
	return best, nil
}

// expand adds the best successors of b to pool.
func (d *decoder) expand(pool []beam, b beam, choices iter.Seq[candidate]) []beam {
	added := 0
	for next := range d.successors(b.hypothesis, choices) {
		pool = append(pool, beam{next, b.parent})
		if added++; added > beamWidth || next.logp < b.logp-beamMargin {
			break
		}
	}
	return pool
}

func (d *decoder) extendBeams(ctx context.Context, live []beam) ([][]models.Scores, error) {
	parents, in := make([]int, len(live)), make([][]models.Input, len(live))
	for i, b := range live {
		parents[i], in[i] = b.parent, b.inputs[len(b.inputs)-1:]
	}
	d.sequence.Reorder(parents)
	return d.extend(ctx, in, 1)
}
