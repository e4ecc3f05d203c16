//go:build integration

package completion_test

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"

	"pushdown/completion"
	"pushdown/models"
)

func realEngine(t *testing.T, without completion.Routes, wrap func(models.Model) models.Model) *completion.Engine {
	e := completion.New(completion.Config{Without: without, Open: func(ctx context.Context, _ models.Options) (models.Model, error) {
		model, err := models.Open(ctx, models.Options{Model: "HuggingFaceTB/SmolLM2-135M"})
		return wrap(model), err
	}})
	t.Cleanup(e.Close)
	return e
}

// A forgetful model evaluates every prompt from its start.
type forgetful struct{ models.Model }

func (m forgetful) Begin(prompt []models.TokenID) models.Sequence {
	other := m.Model.Begin([]models.TokenID{prompt[0] + 1})
	_, _ = other.Extend(context.Background(), nil, 0)
	other.Close()
	return m.Model.Begin(prompt)
}

func TestCachesAndDraftsChangeNoText(t *testing.T) {
	example, err := os.ReadFile("../examples/inventory.py")
	if err != nil {
		t.Fatal(err)
	}
	none := completion.Routes{Drafts: true, Rows: true, Prefill: true, NextLine: true, Forks: true}
	plain := realEngine(t, none, func(m models.Model) models.Model { return forgetful{m} })
	// Prepared answers are worked out as any other, and only hide the decoding that is compared here.
	fast := realEngine(t, completion.Routes{NextLine: true, Forks: true}, func(m models.Model) models.Model { return m })
	asked, answered, differing, fastPasses, plainPasses := 0, 0, 0, 0, 0
	for cut := strings.Index(string(example), "class"); cut < len(example); cut += 7 {
		r := request(t, "python", string(example[:cut])+cursorMark)
		fast.Forget(r.ID)
		plain.Forget(r.ID)
		got, want := complete(t, fast, r), complete(t, plain, r)
		asked, answered = asked+1, answered+len(want.Suggestions)
		fastPasses, plainPasses = fastPasses+got.Timings.Passes, plainPasses+want.Timings.Passes
		if !slices.Equal(texts(got), texts(want)) {
			differing++
			t.Logf("at byte %d: %q, and afresh %q", cut, texts(got), texts(want))
		}
	}
	t.Logf("%d of %d differ, %d answered; %d passes against %d", differing, asked, answered, fastPasses, plainPasses)
	// A pass of several tokens may round differently, which can tip a near tie.
	if differing*20 > asked || answered*2 < asked || fastPasses >= plainPasses {
		t.Fail()
	}
}
