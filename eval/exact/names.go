package exact

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pushdown/pda"
)

var namePattern = regexp.MustCompile(`[\pL_][\pL\pN_]*`)

// namesIn lists the names that a side check may want bound after text.
func namesIn(text string) []string {
	names := namePattern.FindAllString(text, -1)
	for i, class := range slices.Clone(names) {
		if i == 0 || names[i-1] != "class" {
			continue
		}
		for _, name := range names[i:] {
			if strings.HasPrefix(name, "__") { // Python mangles it
				names = append(names, "_"+strings.TrimLeft(class, "_")+name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// bindings lists the phrases that bind one of the names.
func (f *finisher) bindings(names []string) (phrases []string) {
	for _, name := range names {
		for _, format := range f.dialect.bindings {
			phrases = append(phrases, fmt.Sprintf(format, name))
		}
	}
	return phrases
}

// A nameList is the form of a phrase that holds any number of names.
type nameList struct{ opening, afterEach, closing string }

// fill returns the phrase with each of the names that the machine allows in it after from, if there is one.
func (f *finisher) fill(from pda.State, list nameList, names []string) (string, bool) {
	m, phrase := f.machine, list.opening
	if !m.Allows(from, phrase) {
		return "", false
	}
	state := m.Save()
	for _, name := range names {
		if item := name + " " + list.afterEach + " "; m.Allows(state, item) {
			phrase, state = phrase+item, m.Save()
		}
	}
	return phrase + list.closing, phrase != list.opening && m.Allows(state, list.closing)
}

// assignAll tries to end the file after p by assigning to the names in one open block after
// another, from the innermost. If it does, it adds those lines to p's ending.
func (f *finisher) assignAll(text string, p *place, names []string) bool {
	if !p.settled || f.dialect.assignment == (nameList{}) {
		return false
	}
	m, state, ending := f.machine, p.state, p.ending
	breaks := f.lineBreaks(text + ending)
	slices.SortStableFunc(breaks, func(a, b string) int { return len(b) - len(a) })
	for _, lineBreak := range breaks {
		list := f.dialect.assignment
		list.opening = lineBreak
		line, ok := f.fill(state, list, names)
		if !ok {
			continue
		}
		state, ending = m.Save(), ending+line
		if m.End() {
			p.ending = ending
			return true
		}
	}
	return false
}
