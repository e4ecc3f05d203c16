package exact

import (
	"container/heap"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"pushdown/internal/source"
	"pushdown/pda"
)

// maxExpansions bounds one search. With no side check in the way, it takes one for each terminal.
const maxExpansions = 3_000

// A finisher searches for a short ending of a viable text. The tables give each place's exact
// distance from the end of the file; the search goes to the nearest place first, and backs up
// where a side check or the lexer is in the way. It belongs to one goroutine.
type finisher struct {
	machine  *pda.Machine
	ruler    *ruler
	language *pda.Language
	dialect  dialect
	literals []string
}

func newFinisher(language *pda.Language, d dialect) *finisher {
	machine := language.NewMachine(pda.Options{History: true})
	return &finisher{machine, newRuler(ReadRules(machine.Tables)), language, d, literals(language)}
}

// A place is a text that the search has reached.
type place struct {
	state  pda.State
	ending string
	// A settled place is between lexemes, and is left by a whole one. Others are left by a byte.
	settled bool
	rank    int
}

type frontier []*place

func (f frontier) Len() int           { return len(f) }
func (f frontier) Less(i, j int) bool { return f[i].rank < f[j].rank }
func (f frontier) Swap(i, j int)      { f[i], f[j] = f[j], f[i] }
func (f *frontier) Push(p any)        { *f = append(*f, p.(*place)) }
func (f *frontier) Pop() any {
	last := (*f)[len(*f)-1]
	*f = (*f)[:len(*f)-1]
	return last
}

// finish returns what makes text a valid file, if it finds it.
func (f *finisher) finish(text string) (string, bool) {
	f.machine.Begin(pda.File)
	f.machine.Feed(text)
	return f.search(text, f.machine.Save(), func(p *place) bool {
		f.machine.Restore(p.state)
		return f.machine.End()
	})
}

// search returns a continuation of text, whose state is start, that reaches the goal.
func (f *finisher) search(text string, start pda.State, goal func(*place) bool) (string, bool) {
	m := f.machine
	open, seen := frontier{{state: start}}, map[uint64]bool{}
	try := func(from pda.State, ending, step string) {
		if !m.Allows(from, step) {
			return
		}
		p := place{ending: ending + step, settled: f.settle()}
		var key uint64
		if p.settled {
			p.ending, p.state = p.ending+" ", m.Save()
			key = p.state.Hash()
		} else {
			m.Allows(from, step)
			p.state, key = m.Save(), f.outline()
		}
		if !seen[key] {
			seen[key] = true
			// Length breaks ties, and in time outweighs an approach that leads nowhere.
			p.rank = f.distance(p.settled)*16 + len(p.ending)
			heap.Push(&open, &p)
		}
	}
	var lexemes []string
	for expansions := 0; len(open) > 0 && expansions < maxExpansions; expansions++ {
		p := heap.Pop(&open).(*place)
		if goal(p) {
			return p.ending, true
		}
		if !p.settled {
			try(p.state, p.ending, "")
			for _, step := range slices.Concat(nextBytes(text+p.ending), f.dialect.closers) {
				try(p.state, p.ending, step)
			}
			continue
		}
		if lexemes == nil {
			lexemes = f.lexemes(text)
		}
		gaps := map[uint64]bool{}
		for _, gap := range append([]string{""}, f.lineBreaks(text+p.ending)...) {
			if !m.Allows(p.state, gap) {
				continue
			}
			if from := m.Save(); !gaps[from.Hash()] {
				gaps[from.Hash()] = true
				for _, lexeme := range lexemes {
					try(from, p.ending+gap, lexeme)
				}
			}
		}
	}
	return "", false
}

// settle feeds a space, and reports whether that leaves the machine between lexemes.
func (f *finisher) settle() bool {
	m := f.machine
	if !m.Feed(" ") || !m.Viable() || m.Region() != pda.Code {
		return false
	}
	for r := range m.Readings() {
		if m.Lexer.Pending(&r.Lex) != nil {
			return false
		}
	}
	return true
}

// outline identifies the machine's state but for the spelling of the pending lexeme, of which there is no end.
func (f *finisher) outline() (sum uint64) {
	for r := range f.machine.Readings() {
		hash := fold(fold(0, r.Lex.Mode), min(r.Lex.Count, 16))
		for _, state := range r.Stack {
			hash = fold(hash, uint64(state))
		}
		sum += hash
	}
	return sum
}

// distance returns the fewest terminals that the machine still needs.
func (f *finisher) distance(settled bool) int {
	best := unreachable
	for r := range f.machine.Readings() {
		best = min(best, f.ruler.distance(r.Stack))
	}
	if !settled {
		best++
	}
	return best
}

var namePattern = regexp.MustCompile(`[\pL_][\pL\pN_]*`)

// lexemes lists the steps of a search. A side check may call for a name that the text has used.
func (f *finisher) lexemes(text string) []string {
	lexemes := slices.Concat(f.dialect.plain, f.literals)
	for _, name := range namePattern.FindAllString(text, -1) {
		if !slices.Contains(lexemes, name) {
			lexemes = append(lexemes, name)
			if f.dialect.binding != "" {
				lexemes = append(lexemes, name+f.dialect.binding)
			}
		}
	}
	return lexemes
}

// lineBreaks lists the ways to begin a line after text, where they differ.
func (f *finisher) lineBreaks(text string) []string {
	breaks := []string{"\n"}
	if !f.language.Offside {
		return breaks
	}
	for _, line := range strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' || r == '\f' }) {
		same := "\n" + source.Indentation(line)
		for _, lineBreak := range []string{same, same + " "} {
			if !slices.Contains(breaks, lineBreak) {
				breaks = append(breaks, lineBreak)
			}
		}
	}
	return breaks
}

var (
	asciiBytes        = append(byteRange(' ', '~'), "\n")
	continuationBytes = byteRange(0x80, 0xBF)
)

func byteRange(first, last int) (bytes []string) {
	for b := first; b <= last; b++ {
		bytes = append(bytes, string([]byte{byte(b)}))
	}
	return bytes
}

// nextBytes lists the bytes that are worth trying after text: a character is finished, but none is begun.
func nextBytes(text string) []string {
	if r, size := utf8.DecodeLastRuneInString(text); r == utf8.RuneError && size == 1 {
		return slices.Concat(continuationBytes, asciiBytes)
	}
	return asciiBytes
}
