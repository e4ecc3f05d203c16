package completion

import (
	"context"
	"hash/maphash"
	"slices"
	"strings"

	"pushdown/internal/source"
	"pushdown/models"
)

// A pass of several tokens costs little more than a pass of one. So each pass also scores a
// draft of the tokens to come, and those that prove to be the model's own choice are free.
// Drafts decide how many passes a text takes, and never what it is.

const (
	maxDraft = 7
	// worthDrafting is the chance of being reached at which a token saves as much as it costs.
	worthDrafting = 0.17
	// maxNgrams keeps the table near 10 MB. Past it, the table starts again.
	maxNgrams = 400_000
	// studyReach is how many lines on each side of a cursor are learned.
	studyReach = 1000
)

var ngramOrders = [...]int{1, 2, 3, 5}

// A drafter guesses the model's next token, from the prompt and from n-gram counts over the open
// files and the model's own past text. It learns how far to trust each kind of guess.
type drafter struct {
	ngrams  map[uint64]tally
	studied map[uint64]bool // hashes of lines
	records [guessKinds]struct{ right, made float32 }
}

// A tally finds the usual follower of an n-gram by majority vote, the latest winning a tie.
type tally struct {
	token       models.TokenID
	lead, total uint16
}

// A guess's kind is the length of its match in the prompt, or an n-gram's order and tally's grade.
type guess struct {
	token models.TokenID
	kind  int
	prior float32
}

const (
	tallyGrades = 6
	guessKinds  = maxDraft + len(ngramOrders)*tallyGrades
)

func newDrafter() *drafter { return &drafter{ngrams: map[uint64]tally{}, studied: map[uint64]bool{}} }

// draft guesses the tokens after h, as far as they are worth their cost and the task would take them.
func (d *decoder) draft(h hypothesis) []models.Input {
	var draft []models.Input
	seen := d.history(h)
	for reached := float32(1); len(draft) < maxDraft && h.tokens < d.task.budget && !d.without.Drafts; {
		token, chance := d.model.drafter.best(seen)
		if reached *= chance; reached < worthDrafting {
			break
		}
		next, ok := d.step(h, candidate{token: token, after: h.inputs})
		if !ok || next.done {
			break
		}
		h, seen, draft = next, append(seen, token), append(draft, next.inputs[len(next.inputs)-1])
	}
	return draft
}

// history returns all the tokens up to the end of h. It is valid until the next call.
func (d *decoder) history(h hypothesis) []models.TokenID {
	d.seen = slices.Grow(d.seen[:d.fixed], len(h.inputs)+maxDraft)
	for _, input := range h.inputs {
		d.seen = append(d.seen, input.Token)
	}
	return d.seen
}

func (x *drafter) best(seen []models.TokenID) (token models.TokenID, chance float32) {
	const priorWeight = 10
	for _, g := range x.guesses(seen) {
		record := x.records[g.kind]
		if p := (record.right + priorWeight*g.prior) / (record.made + priorWeight); p > chance {
			token, chance = g.token, p
		}
	}
	return token, chance
}

func (x *drafter) guesses(seen []models.TokenID) []guess {
	guesses := make([]guess, 0, 1+len(ngramOrders))
	if token, length := echo(seen); length > 0 {
		guesses = append(guesses, guess{token, length - 1, float32(length) / float32(length+2)})
	}
	for i, key := range ngramKeys(seen) {
		t, ok := x.ngrams[key]
		if !ok {
			break
		}
		// Unanimous, clear or contested; and seen seldom or often.
		grade := 0
		if t.lead < t.total {
			if grade++; t.lead*3 < t.total {
				grade++
			}
		}
		prior := float32(ngramOrders[i]) / float32(ngramOrders[i]+2+2*grade)
		if t.total > 2 {
			grade += tallyGrades / 2
		}
		guesses = append(guesses, guess{t.token, maxDraft + i*tallyGrades + grade, prior})
	}
	return guesses
}

// echo returns what followed the latest longest match of seen's end, and that match's length.
func echo(seen []models.TokenID) (token models.TokenID, longest int) {
	last := len(seen) - 1
	for end := last - 1; end >= 0 && longest < maxDraft; end-- {
		n := 0
		for n <= end && n < maxDraft && seen[end-n] == seen[last-n] {
			n++
		}
		if n > longest {
			token, longest = seen[end+1], n
		}
	}
	return token, longest
}

// ngramKeys returns the hashes of seen's last tokens, one for each order.
func ngramKeys(seen []models.TokenID) (keys [len(ngramOrders)]uint64) {
	var hash uint64
	back := 0
	for i, order := range ngramOrders {
		for ; back < min(order, len(seen)); back++ {
			hash = chain(hash, seen[len(seen)-1-back])
		}
		keys[i] = hash + uint64(order)
	}
	return keys
}

// chain extends the hash of a sequence of tokens.
func chain(hash uint64, token models.TokenID) uint64 {
	return (hash ^ hash>>29 + uint64(token) + 1) * 0x9e3779b97f4a7c15
}

// observe learns that the model chose token after seen.
func (x *drafter) observe(seen []models.TokenID, token models.TokenID) {
	for _, g := range x.guesses(seen) {
		record := &x.records[g.kind]
		if record.made++; g.token == token {
			record.right++
		}
	}
	x.count(seen, token)
}

func (x *drafter) count(seen []models.TokenID, token models.TokenID) {
	const saturated = 200
	if len(x.ngrams) > maxNgrams {
		clear(x.ngrams)
		clear(x.studied)
	}
	for _, key := range ngramKeys(seen) {
		t := x.ngrams[key]
		if t.total == saturated {
			t.lead, t.total = t.lead/2, t.total/2
		}
		if t.total++; t.token == token {
			t.lead++
		} else if t.lead <= 1 {
			t.token, t.lead = token, 1
		} else {
			t.lead--
		}
		x.ngrams[key] = t
	}
}

var lineSeed = maphash.MakeSeed()

// study counts the n-grams of the lines around a cursor that it has not met before.
func (x *drafter) study(ctx context.Context, model models.Model, text *source.Text, cursorLine int) {
	const longestLine = 400
	for i := max(cursorLine-studyReach, 0); i < min(cursorLine+studyReach, text.Lines()-1) && ctx.Err() == nil; i++ {
		line := lineText(text, i)
		key := maphash.String(lineSeed, line)
		if i == cursorLine || len(line) > longestLine || isBlank(line) || x.studied[key] {
			continue
		}
		x.studied[key] = true
		// The start of the next line shows where this one ends, in the tokens that the model would use.
		next := text.Content(i + 1)
		tokens := model.Encode(strings.Join([]string{"", line, next[:min(len(source.Indentation(next))+1, len(next))]}, "\n"))
		for at := 1; at < len(tokens)-1; at++ {
			x.count(tokens[:at], tokens[at])
		}
	}
}
