package infill

import (
	"cmp"
	"math/rand/v2"
	"regexp"
	"strings"

	"pushdown/eval/judge"
	"pushdown/internal/source"
	"pushdown/pda"
)

// A Span is the bytes of a text from Start up to End.
type Span struct{ Start, End int }

// Planted is a file with one syntax error in it.
type Planted struct {
	Text string
	// Keep is where the span that the planter left alone now lies.
	Keep  Span
	Kind  string
	Above bool
	// Distance is in lines from the span's first or last, so at least 1.
	Distance int

	broken, original string // the line as it is and as it was
	margin           int    // the bytes between that line and the nearer end of the file
}

// Remove takes the error out of Text, or out of Text edited within the lines of Keep.
func (p Planted) Remove(edited string) string {
	start := p.margin
	if !p.Above {
		start = len(edited) - p.margin - len(p.broken)
	}
	return edited[:start] + p.original + edited[start+len(p.broken):]
}

// A Planter breaks valid files in the ways that people do.
type Planter struct {
	language  *pda.Language
	inspector *pda.Inspector
	judge     *judge.Judge
	random    *rand.Rand
}

// NewPlanter returns a planter whose errors the judge confirms and the seed decides.
func NewPlanter(l *pda.Language, j *judge.Judge, seed uint64) *Planter {
	return &Planter{l, pda.NewInspector(l.Load()), j, rand.New(rand.NewPCG(seed, 1))}
}

// distances are the bands, equally likely, of how many lines away an error is planted.
var distances = [...][2]int{{1, 3}, {4, 10}, {11, 40}, {41, 200}}

// Plant breaks one line of a valid text, above or below the statements that keep begins and ends in.
// It returns false if it finds no way to.
func (p *Planter) Plant(text string, keep Span, above bool) (Planted, bool, error) {
	const maxTries, maxVerdicts = 200, 8
	lines := source.New(text)
	first, last := lines.PositionAt(keep.Start).Line, lines.PositionAt(keep.End).Line
	related := p.related(lines, first, last)
	kind, verdicts := breakage{}, 0
	for try := 0; try < maxTries && verdicts < maxVerdicts; try++ {
		// A kind that suits few lines gets several tries, or it would hardly be seen.
		if try%10 == 0 {
			kind = breakages[p.random.IntN(len(breakages))]
		}
		band := distances[p.random.IntN(len(distances))]
		distance := band[0] + p.random.IntN(band[1]-band[0]+1)
		line := last + distance
		if above {
			line = first - distance
		}
		if line < 0 || line >= lines.Lines() || related[line] {
			continue
		}
		original := lines.Content(line)
		indent := source.Indentation(original)
		code := strings.TrimRight(original[len(indent):], " \t")
		if code == "" || strings.HasPrefix(code, p.language.LineComment) {
			continue
		}
		broken := kind.apply(p, indent, code)
		if broken == indent+code {
			continue
		}
		start := len(lines.Slice(source.Range{End: source.Position{Line: line}}))
		planted := Planted{
			Text: text[:start] + broken + text[start+len(original):], Keep: keep, Kind: kind.name, Above: above,
			Distance: distance, broken: broken, original: original, margin: len(text) - start - len(original),
		}
		if grown := len(broken) - len(original); above {
			planted.Keep, planted.margin = Span{keep.Start + grown, keep.End + grown}, start
		}
		verdicts++
		if broken, err := p.isBroken(planted); broken || err != nil {
			return planted, broken, err
		}
		try += 9 - try%10
	}
	return Planted{}, false, nil
}

// related returns the lines near first and last that belong to the same statements as they do:
// those with no boundary of a statement in between, and those with the other halves of their brackets.
func (p *Planter) related(text *source.Text, first, last int) map[int]bool {
	furthest := distances[len(distances)-1][1]
	m := p.language.NewMachine(pda.Options{History: true})
	var before []pda.State // each line, and the end of the file
	for line := range min(text.Lines(), last+furthest+1) {
		before = append(before, m.Save())
		if !m.Feed(text.Line(line)) {
			return nil
		}
		m.Forgive()
	}
	before = append(before, m.Save())
	isBoundary := func(line int) bool {
		m.Restore(before[line])
		return m.Region() == pda.Code && m.Feed(source.Indentation(text.Line(line))+"x") && m.BetweenUnits()
	}
	related := map[int]bool{}
	for line := first; line > max(first-furthest, 0) && !isBoundary(line); line-- {
		related[line-1] = true
	}
	for line := last + 1; line < len(before)-1 && !isBoundary(line); line++ {
		related[line] = true
	}
	nesting := func(line int) int { return p.inspector.Nesting(before[line]) }
	outermost := nesting(first)
	for line := first + 1; line <= last+1; line++ {
		outermost = min(outermost, nesting(line))
	}
	for line, open := first-1, nesting(first); line >= 0 && open > outermost; line-- {
		if nesting(line) < open {
			related[line], open = true, nesting(line)
		}
	}
	for line, open := last+1, nesting(last+1); line < len(before)-1 && open > outermost; line++ {
		if nesting(line+1) < open {
			related[line], open = true, nesting(line+1)
		}
	}
	return related
}

// isBroken reports whether the judge refuses the text both with and without the kept span:
// a closer too many would mend a file whose span, once cut, holds one.
func (p *Planter) isBroken(planted Planted) (bool, error) {
	text, keep := planted.Text, planted.Keep
	verdict, err := p.judge.Check(text)
	if err == nil && !verdict.Valid && strings.ContainsAny(text[keep.Start:keep.End], "()[]{}"+p.language.Quotes+p.language.BlockComment[1]) {
		verdict, err = p.judge.Check(text[:keep.Start] + text[keep.End:])
	}
	return err == nil && !verdict.Valid, err
}

// A breakage rewrites a line, given as its indentation and its code. It may return it unchanged.
type breakage struct {
	name  string
	apply func(p *Planter, indent, code string) string
}

var lexemes = regexp.MustCompile(`[\pL\pN_]+|\S`)

var breakages = []breakage{
	{"stray sign", func(p *Planter, indent, code string) string {
		at := p.lexeme(code).Start
		return indent + code[:at] + p.pick("$ ", "? ", "= = ", ", , ", "\\ ") + code[at:]
	}},
	{"missing lexeme", func(p *Planter, indent, code string) string {
		gone := p.lexeme(code)
		return indent + code[:gone.Start] + code[gone.End:]
	}},
	{"half a line", func(p *Planter, indent, code string) string { return indent + code[:p.lexeme(code).End] }},
	{"missing line", func(*Planter, string, string) string { return "" }},
	{"unclosed bracket", func(p *Planter, indent, code string) string {
		return indent + withoutLast(code, p.pick(")", "]", "}"))
	}},
	{"unfinished call", func(p *Planter, indent, code string) string {
		return lineAbove(p.pick("f(", "x = f(1,", "x = y["), indent, code)
	}},
	{"extra closer", func(p *Planter, indent, code string) string {
		return indent + code + p.pick(")", "]", "}", "\n"+indent+"}")
	}},
	{"unclosed string", func(p *Planter, indent, code string) string {
		return indent + withoutLast(code, p.pick(strings.Split(p.language.Quotes, "")...))
	}},
	{"unclosed long text", func(p *Planter, indent, code string) string {
		quote := p.pick(strings.Split(p.language.Quotes, "")...)
		return lineAbove(p.pick(strings.Repeat(quote, 3), cmp.Or(p.language.BlockComment[0], quote)), indent, code)
	}},
	{"broken header", func(p *Planter, indent, code string) string {
		opener := p.language.BlockOpener
		if head, found := strings.CutSuffix(code, opener); found {
			return indent + head + p.pick("", "( "+opener, "$ "+opener)
		}
		return indent + code
	}},
	{"wrong indentation", func(p *Planter, indent, code string) string {
		if !p.language.Offside {
			return indent + code
		}
		return p.pick(indent+" ", indent+p.language.Indent, indent[:max(len(indent)-1, 0)]) + code
	}},
	{"misplaced statement", func(p *Planter, indent, code string) string {
		return lineAbove(p.pick("break", "return", "else", "1 = x", "f(a=1, a=2)"), indent, code)
	}},
}

func (p *Planter) pick(choices ...string) string { return choices[p.random.IntN(len(choices))] }

// lexeme picks a word or sign of code, or all of it if it has none.
func (p *Planter) lexeme(code string) Span {
	all := lexemes.FindAllStringIndex(code, -1)
	if all == nil {
		return Span{0, len(code)}
	}
	found := all[p.random.IntN(len(all))]
	return Span{found[0], found[1]}
}

// lineAbove adds a line level with another, unless that is a closer and so not level with its block.
func lineAbove(added, indent, code string) string {
	if strings.ContainsAny(code[:1], ")]}") {
		return indent + code
	}
	return indent + added + "\n" + indent + code
}

func withoutLast(code, sign string) string {
	if at := strings.LastIndex(code, sign); at >= 0 {
		return code[:at] + code[at+len(sign):]
	}
	return code
}
