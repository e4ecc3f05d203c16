package lines

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"pushdown/eval/editor"
	"pushdown/internal/source"
	"pushdown/pda"
)

// The cursors of one file lie within a stretch of lines, so that they share most of a prompt.
const (
	cursorsPerFile = 5
	stretchLines   = 60
	largestFile    = 300 << 10
)

// A Kind is a kind of line.
type Kind string

// The kinds of line. One that fits several is of the first.
const (
	Decorator    Kind = "decorator"
	ElseLike     Kind = "else-like"
	Continuation Kind = "continuation"
	Header       Kind = "header"
	Assignment   Kind = "assignment"
	Call         Kind = "call"
	Other        Kind = "other"
)

var (
	kinds             = []Kind{Header, Call, Assignment, Continuation, Decorator, ElseLike}
	assignmentPattern = regexp.MustCompile(`^[^("']* [-+*/|&:]?= `)
	callPattern       = regexp.MustCompile(`^[\w.]+\(`)
)

func kindOf(f *editor.File, line int) Kind {
	code := strings.TrimSpace(f.Content(line))
	switch {
	case f.Language.Decorator != "" && strings.HasPrefix(code, f.Language.Decorator):
		return Decorator
	case f.IsClause(line):
		return ElseLike
	case strings.ContainsAny(code[:1], ")]}"):
		return Other
	case f.Continues(line) && !followsDecorator(f, line):
		return Continuation
	case strings.HasSuffix(code, f.Language.BlockOpener) && !assignmentPattern.MatchString(code) || strings.HasPrefix(code, "for "):
		return Header
	case assignmentPattern.MatchString(code):
		return Assignment
	case callPattern.MatchString(code):
		return Call
	}
	return Other
}

func followsDecorator(f *editor.File, line int) bool {
	return line > 0 && f.Language.Decorator != "" && strings.HasPrefix(strings.TrimSpace(f.Line(line-1)), f.Language.Decorator)
}

// sampleCursors returns a few cursors, in order, on lines of code that wanted takes. At least one
// character of the line follows each, and at least typed characters precede it.
func sampleCursors(f *editor.File, random *rand.Rand, typed int, wanted func(line int) bool) []source.Position {
	var cursors []source.Position
	first := -1
	for _, line := range random.Perm(f.Lines()) {
		if first >= 0 && (line < first || line >= first+stretchLines) || !f.IsCode(line) {
			continue
		}
		content := strings.TrimRight(f.Content(line), " \t")
		from := len(source.Indentation(content)) + typed
		if from >= len(content) {
			continue
		}
		p := source.Position{Line: line, Byte: from + random.IntN(len(content)-from)}
		if region := f.Region(p); !utf8.RuneStart(content[p.Byte]) || region != pda.Code && region != pda.ShortString || !wanted(line) {
			continue
		}
		if first < 0 {
			first = max(line-stretchLines/2, 0)
		}
		if cursors = append(cursors, p); len(cursors) == cursorsPerFile {
			break
		}
	}
	slices.SortFunc(cursors, func(a, b source.Position) int { return a.Line - b.Line })
	return cursors
}
