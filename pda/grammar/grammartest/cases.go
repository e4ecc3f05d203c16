package grammartest

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"pushdown/pda"
)

// A Kind is what is expected of a case.
type Kind string

// The kinds of case.
const (
	Complete   Kind = "complete"   // valid
	Unfinished Kind = "unfinished" // viable, but not valid as it is
	Refused    Kind = "refused"    // by the judge too
	Stricter   Kind = "stricter"   // refused, as by the whole compiler, though the judge takes it
	Newer      Kind = "newer"      // valid, but not before the version that the line begins with
)

// A Case is one text and its verdict.
type Case struct {
	Kind     Kind
	Text     string
	Since    pda.Version
	Hopeless int // if not zero, the length of the shortest prefix that must be refused
}

// ReadCases reads a file with a case on each line. A heading such as
//
//	== refused in class A { … }
//
// gives the kind of the cases below it, and optionally the text around each. In a case, ⏎ is a
// line break, ‹hex› a byte, and ‸ follows the byte at which it must be refused.
func ReadCases(t testing.TB, path string) []Case {
	t.Helper()
	data, err := os.ReadFile(filepath.FromSlash(path))
	if err != nil {
		t.Fatal(err)
	}
	var cases []Case
	var kind, host string
	for line := range strings.Lines(string(data)) {
		line = strings.TrimRight(line, "\r\n")
		if heading, ok := strings.CutPrefix(line, "== "); ok {
			kind, host, _ = strings.Cut(heading, " in ")
			continue
		}
		if line == "" {
			continue
		}
		c := Case{Kind: Kind(kind)}
		if c.Kind == Newer {
			version, rest, _ := strings.Cut(line, " ")
			if c.Since, err = pda.ParseVersion(version); err != nil {
				t.Fatal(err)
			}
			line = rest
		}
		before, after, _ := strings.Cut(host, "…")
		text := decode(t, before+line+after)
		c.Text, c.Hopeless = strings.Replace(text, "‸", "", 1), max(strings.Index(text, "‸"), 0)
		cases = append(cases, c)
	}
	return cases
}

func decode(t testing.TB, text string) string {
	before, rest, found := strings.Cut(strings.ReplaceAll(text, "⏎", "\n"), "‹")
	if !found {
		return before
	}
	hex, after, _ := strings.Cut(rest, "›")
	b, err := strconv.ParseUint(hex, 16, 8)
	if err != nil {
		t.Fatal(err)
	}
	return before + string([]byte{byte(b)}) + decode(t, after)
}

// RunCases holds a language to its cases.
func RunCases(t *testing.T, l *pda.Language, cases []Case) {
	t.Helper()
	for _, c := range cases {
		valid := c.Kind == Complete || c.Kind == Newer
		if err := l.Check(c.Text, c.Since); (err == nil) != valid {
			t.Errorf("%s case %q: got error %v", c.Kind, c.Text, err)
		}
		if viable := ViableLength(t, l, c.Text, c.Since); (valid || c.Kind == Unfinished) && viable < len(c.Text) {
			t.Errorf("%s case %q: refused the prefix %q", c.Kind, c.Text, c.Text[:viable+1])
		}
		older := max(c.Since, 1) - 1
		if c.Kind == Newer && l.Check(c.Text, older) == nil {
			t.Errorf("%q is accepted before version %d", c.Text, c.Since)
		}
		if viable := ViableLength(t, l, c.Text, older); c.Hopeless != 0 && viable != c.Hopeless-1 {
			t.Errorf("%s case %q: viable up to %q, want %q", c.Kind, c.Text, c.Text[:viable], c.Text[:c.Hopeless-1])
		}
	}
}

// ViableLength feeds text a byte at a time and returns how much of it is viable. It fails if the
// state there is not the one that feeding it all at once gives.
func ViableLength(t testing.TB, l *pda.Language, text string, version pda.Version) int {
	t.Helper()
	m := l.NewMachine(pda.Options{Version: version, History: true})
	state, n := m.Save(), 0
	for ; n < len(text) && m.Allows(state, text[n:n+1]); n++ {
		state = m.Save()
	}
	m.Begin(pda.File)
	if m.Feed(text[:n]); m.Save().Hash() != state.Hash() {
		t.Errorf("the state after %q depends on how it is divided", text[:n])
	}
	return n
}

// HoldToJudge fails unless the language's compiler, as valid, agrees with each case's kind.
func HoldToJudge(t *testing.T, cases []Case, valid func(text string) bool) {
	t.Helper()
	for _, c := range cases {
		if want := c.Kind != Refused && c.Kind != Unfinished; valid(c.Text) != want {
			t.Errorf("%s case %q: the judge disagrees", c.Kind, c.Text)
		}
	}
}

// Converges fails unless the state is the same after each of the texts, put between before and after.
func Converges(t *testing.T, l *pda.Language, before, after string, texts ...string) {
	t.Helper()
	var first pda.State
	for i, text := range texts {
		m := l.NewMachine(pda.Options{})
		m.Feed(before + text + after)
		m.Forgive()
		if i == 0 {
			first = m.Save()
		}
		if state := m.Save(); state.Dead() || state.Hash() != first.Hash() {
			t.Errorf("after %q the state is dead, or differs from that after %q", text, texts[0])
		}
	}
}

// Benchmark measures scanning a valid text, and checking its next four bytes as a candidate at
// every fourth byte.
func Benchmark(b *testing.B, l *pda.Language, text string) {
	m := l.NewMachine(pda.Options{})
	b.Run("scan", func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		for b.Loop() {
			if m.Begin(pda.File); !m.Feed(text) || !m.End() {
				b.Fatal("the text was refused")
			}
		}
	})
	b.Run("candidate", func(b *testing.B) {
		const size = 4
		var states []pda.State
		m.Begin(pda.File)
		for at := 0; at+size <= len(text); at += size {
			states = append(states, m.Save())
			m.Feed(text[at : at+size])
		}
		for i := 0; b.Loop(); i = (i + 1) % len(states) {
			if !m.Allows(states[i], text[i*size:][:size]) {
				b.Fatal("a candidate was refused")
			}
		}
	})
}
