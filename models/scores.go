package models

import (
	"iter"
	"math"
	"slices"

	"pushdown/pda"
)

// shortlist is how many tokens one scan of the vocabulary ranks. Decoding seldom looks further.
const shortlist = 16

// A distribution is one row of a pass's output, ranked only as far as it is read.
type distribution struct {
	logProbabilities []float32
	ranked           []rankKey // the likeliest tokens, in order
	rest             minHeap   // all others, once the shortlist is used up
}

func (d *distribution) Score(token TokenID, _ pda.Label) float32 { return d.logProbabilities[token] }

func (d *distribution) Keep() Scores {
	return &distribution{logProbabilities: slices.Clone(d.logProbabilities)}
}

func (d *distribution) Ranked() iter.Seq[TokenID] {
	return func(yield func(TokenID) bool) {
		for i := range d.logProbabilities {
			if i == len(d.ranked) {
				d.rankMore()
			}
			if !yield(TokenID(uint32(d.ranked[i]))) {
				return
			}
		}
	}
}

// A rankKey sorts by falling score, then by rising token, which is its low half.
type rankKey = uint64

func rankKeyOf(token int, logProbability float32) rankKey {
	// A log-probability is never positive, and the bits of a float's magnitude sort as it does.
	return rankKey(math.Float32bits(logProbability)<<1)<<32 | rankKey(token)
}

func (d *distribution) rankMore() {
	if d.ranked == nil {
		d.ranked = make([]rankKey, 0, shortlist+1)
		worst := rankKey(math.MaxUint64)
		for token, score := range d.logProbabilities {
			if key := rankKeyOf(token, score); key < worst {
				at, _ := slices.BinarySearch(d.ranked, key)
				if d.ranked = slices.Insert(d.ranked, at, key); len(d.ranked) >= shortlist {
					d.ranked, worst = d.ranked[:shortlist], d.ranked[shortlist-1]
				}
			}
		}
		return
	}
	if d.rest == nil {
		d.rest = make(minHeap, 0, len(d.logProbabilities))
		for token, score := range d.logProbabilities {
			if key := rankKeyOf(token, score); key > d.ranked[shortlist-1] {
				d.rest = append(d.rest, key)
			}
		}
		d.rest.establish()
	}
	d.ranked = append(d.ranked, d.rest.pop())
}
