package completion

import (
	"slices"
	"strings"

	"pushdown/internal/source"
	"pushdown/pda"
)

// tabWidth is how many of a model's spaces stand for one tab.
const tabWidth = 4

// width returns the width of a line's indentation.
func width(line string) int {
	indent := source.Indentation(line)
	return len(indent) + (tabWidth-1)*strings.Count(indent, "\t")
}

// indentUnit returns one level of indentation, as the nearest block has it.
func indentUnit(l *pda.Language, text *source.Text, line int) string {
	for distance := range lookAround {
		for _, i := range []int{line - distance, line + distance} {
			if i < 1 || i >= text.Lines() {
				continue
			}
			header, body := lineText(text, i-1), text.Content(i)
			unit, deeper := strings.CutPrefix(source.Indentation(body), source.Indentation(header))
			if deeper && unit != "" && !isBlank(body) && !isComment(l, header) &&
				strings.HasSuffix(trimEnd(header), l.BlockOpener) {
				return unit
			}
		}
	}
	if typed := source.Indentation(lineText(text, line)); strings.HasPrefix(typed, "\t") {
		return "\t"
	}
	return l.Indent
}

// restyle writes the model's indentation in the file's style.
func (t *task) restyle(indent string) string {
	if t.unit[0] != '\t' {
		return strings.ReplaceAll(indent, "\t", t.unit)
	}
	// A file that aligns with spaces after its tabs, or mixes the two, is followed as it is.
	if indent == t.indent || strings.HasPrefix(indent, "\t") && !t.language.Offside {
		return indent
	}
	return strings.Repeat("\t", width(indent)/tabWidth) + strings.Repeat(" ", width(indent)%tabWidth)
}

// reindent returns the typed part of the cursor's line at the indentation where it belongs.
// Where indentation is syntax, the editor's guess at it is provisional: "else" belongs further
// out, and a body further in.
func (t *task) reindent(lineStart pda.State, typed string) string {
	indent := source.Indentation(typed)
	code := typed[len(indent):]
	fits := func(indent, code string) bool {
		return readTyped(t.machine, lineStart, indent+code)
	}
	if !t.language.Offside || !isBlank(t.tail) && code == "" {
		return typed
	}
	probe := code
	if code == "" {
		probe = "x"
	} else if clause := t.clauseBegunBy(code); clause != "" {
		probe = clause
	}
	if fits(indent, probe) {
		return typed
	}
	levels := t.outerLevels()
	outer := slices.DeleteFunc(slices.Clone(levels), func(level string) bool { return width(level) >= width(indent) })
	for i := range levels {
		levels[i] += t.unit
	}
	for _, level := range slices.Concat(outer, levels) {
		if fits(level, probe) {
			return level + code
		}
	}
	return typed
}

// clauseBegunBy returns the clause that the user seems to be typing, if no name nearby fits as well.
func (t *task) clauseBegunBy(code string) string {
	const enoughToTell = 2
	i := slices.IndexFunc(t.language.Clauses, func(clause string) bool { return strings.HasPrefix(clause, code) })
	if i < 0 || len(code) < enoughToTell {
		return ""
	}
	if code == leadingWord(code) && code != leadingWord(t.language.Clauses[i]) {
		for line := max(t.cursor.Line-lookAround/4, 0); line < t.cursor.Line; line++ {
			word := leadingWord(strings.TrimSpace(lineText(t.text, line)))
			if strings.HasPrefix(word, code) && !t.beginsClause(word) {
				return ""
			}
		}
	}
	return t.language.Clauses[i]
}

func (t *task) beginsClause(code string) bool {
	return slices.ContainsFunc(t.language.Clauses, func(clause string) bool { return leadingWord(clause) == leadingWord(code) })
}

// outerLevels lists the indentation of the line above and of the lines that enclose it, innermost first.
func (t *task) outerLevels() []string {
	var levels []string
	for i := t.cursor.Line - 1; i >= 0 && t.cursor.Line-i < 10*lookAround; i-- {
		line := lineText(t.text, i)
		if isBlank(line) || isComment(t.language, line) || len(levels) > 0 && width(line) >= width(levels[len(levels)-1]) {
			continue
		}
		if levels = append(levels, source.Indentation(line)); width(line) == 0 {
			return levels
		}
	}
	return append(levels, "")
}
