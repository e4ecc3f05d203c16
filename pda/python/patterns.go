package python

import (
	"slices"

	"pushdown/pda"
	"pushdown/pda/lex"
	"pushdown/pda/python/pycheck"
	"pushdown/pda/python/pylex"
)

// A case's pattern is read in a scope of its own, whose Map has the names captured so far. Inside
// an alternative, a collector has the names that the first alternative bound, and the depth of
// brackets at the bar as its Word. A pattern's value
// holds its own names as a target's does, and the keys or attributes that it has tested as its Map.

const (
	captured       = bound        // and not by an earlier alternative
	irrefutable    = isAssignable // matches anything
	differentNames = "the alternatives of a pattern must bind the same names"
)

var wildcard = lex.Hash("_")

func (c checker) nextCase() {
	c.FailIf(c.Arg(0).Flags&irrefutable != 0, "the case above matches anything, so no case can follow it")
	c.enter(patternScope, nil)
	pylex.BeginPattern(c.Lexer())
}

func (c checker) endPattern() pda.Value {
	for name, facts := range c.Pop().Map.All() {
		if facts&used != 0 {
			c.use(name)
		}
	}
	pylex.EndPattern(c.Lexer())
	pattern := c.Arg(0)
	pycheck.EachName(&pattern, c.bind)
	return pda.Value{Flags: pattern.Flags & irrefutable}
}

func (c checker) caseHeader() pda.Value {
	if pattern := c.header(); !c.Has(1) {
		return pattern
	}
	return pda.Value{}
}

// missingNames lists what the innermost alternative has yet to bind, if the pattern is in one.
func (c checker) missingNames() (missing []uint64, inAlternative bool) {
	required := c.Scope.List.Top
	if required.Flags&collector == 0 {
		return nil, false
	}
	for name := range required.Map.All() {
		if c.Scope.Map.Get(name)&captured == 0 {
			missing = append(missing, name)
		}
	}
	return missing, true
}

// bracketsInAlternative counts those that have been opened since the bar.
func (c checker) bracketsInAlternative() uint64 {
	return pylex.Depth(c.Lexer()) - c.Scope.List.Top.Word
}

func (c checker) beforeCapture() {
	missing, inAlternative := c.missingNames()
	c.FailIf(inAlternative && len(missing) == 0, differentNames)
}

// beforeRest reads "**", after which a mapping can bind only one more name.
func (c checker) beforeRest() {
	missing, inAlternative := c.missingNames()
	c.FailIf(inAlternative && (len(missing) == 0 || len(missing) > 1 && c.bracketsInAlternative() == 1), differentNames)
}

// leadingName refuses a wildcard for an alternative that must bind a name. Any other name may yet be a class.
func (c checker) leadingName() pda.Value {
	if c.Arg(0).Word == wildcard {
		missing, _ := c.missingNames()
		c.FailIf(len(missing) > 0 && c.bracketsInAlternative() == 0, differentNames)
	}
	return c.Arg(0)
}

func (c checker) starName() pda.Value {
	if c.OneOf(c.Arg(0).Word, []string{"_"}) {
		return pda.Value{}
	}
	return c.capture()
}

func (c checker) capturePattern() pda.Value {
	if c.Arg(0).Word == wildcard {
		return pda.Value{Flags: irrefutable}
	}
	return c.capture()
}

func (c checker) capture() pda.Value {
	name := c.Arg(0).Word
	if name == pda.Unfinished {
		missing, inAlternative := c.missingNames()
		canBecome := func(name uint64) bool { return pylex.CanBecome(c.Lexer(), name) }
		c.FailIf(inAlternative && !slices.ContainsFunc(missing, canBecome), differentNames)
		return pda.Value{Flags: irrefutable}
	}
	c.refuseDebug(name)
	c.FailIf(name == wildcard, "cannot capture as _")
	c.FailIf(c.Scope.Map.Get(name)&captured != 0, "a pattern cannot bind a name twice")
	required := c.Scope.List.Top
	c.FailIf(required.Flags&collector != 0 && required.Map.Get(name) == 0, differentNames)
	c.Note(name, captured)
	return pda.Value{Word: name, Flags: isName | irrefutable}
}

func (c checker) patternName() {
	c.FailIf(c.Arg(0).Word == wildcard, "_ cannot begin a value or class pattern")
	c.keyName()
}

// keyName notes the use of a name, for endPattern to pass on.
func (c checker) keyName() { c.Note(c.Arg(0).Word, used) }

// subpatterns joins the patterns so far, with their keys, and the next one.
func (c checker) subpatterns() pda.Value {
	v := c.Arg(0)
	if v.Flags&isName != 0 {
		v = pda.Value{List: (*pda.List)(nil).Push(v)}
	}
	if next := c.Arg(1); next.Flags&isName != 0 || next.List != nil {
		v.List = v.List.Push(next)
	}
	v.Flags &= hasStar
	return v
}

// wholePattern makes one pattern of the subpatterns, forgetting their keys and stars.
func (c checker) wholePattern() pda.Value { return pda.Value{List: c.subpatterns().List} }

func (c checker) asPattern() pda.Value {
	return pda.Value{Flags: c.Arg(0).Flags & irrefutable, List: c.subpatterns().List}
}

func (c checker) starPattern() pda.Value {
	v := c.subpatterns()
	c.FailIf(v.Flags&hasStar != 0, "a sequence pattern can have only one starred name")
	v.Flags |= hasStar
	return v
}

func (c checker) alternative() pda.Value {
	first := c.Arg(0)
	c.FailIf(first.Flags&irrefutable != 0, "this alternative matches anything, so no other can follow it")
	var names *pda.Map
	pycheck.EachName(&first, func(name uint64) {
		names, c.Scope.Map = names.Put(name, captured), c.Scope.Map.Put(name, c.Scope.Map.Get(name)&^captured)
	})
	c.Scope.List = c.Scope.List.Push(pda.Value{Word: pylex.Depth(c.Lexer()), Flags: collector, Map: names})
	return c.wholePattern()
}

func (c checker) literalAlternative() pda.Value {
	c.FailIf(c.Arg(0).List != nil, differentNames)
	return c.Arg(0)
}

func (c checker) orPattern() pda.Value {
	for name := range c.collected().All() {
		c.FailIf(c.Scope.Map.Get(name)&captured == 0, differentNames)
		c.Note(name, captured)
	}
	return pda.Value{Flags: c.Arg(1).Flags & irrefutable, List: c.Arg(0).List}
}

func (c checker) test(key uint64, repeated string) pda.Value {
	v := c.Arg(0)
	c.FailIf(v.Map.Get(key) != 0, repeated)
	return pda.Value{List: v.List, Map: v.Map.Put(key, 1)}
}

func (c checker) key() pda.Value {
	return c.test(lex.HashByte(c.Arg(1).Word, 0), "a mapping pattern's key is repeated")
}

func (c checker) firstAttributeKey() pda.Value {
	// CPython's parser has by then taken the "_" for one more positional pattern.
	c.FailIf(c.Has(0) && c.Arg(1).Word == wildcard, "_ cannot be the first keyword after positional patterns")
	return c.attributeKey()
}

func (c checker) attributeKey() pda.Value {
	c.refuseDebug(c.Arg(1).Word)
	return c.test(c.Arg(1).Word, "a class pattern's attribute is repeated")
}

// The Words of two literals are equal if their values are. These set the types apart.
var (
	imaginaryUnit = lex.Hash("complex")
	textOrigin    = lex.Hash("str")
	bytesOrigin   = lex.Hash("bytes")
	noneWord      = lex.Hash("None")
)

func (c checker) negate() pda.Value { return pda.Value{Word: pylex.Negate(c.Arg(0).Word)} }

func (c checker) complex() pda.Value {
	return pda.Value{Word: c.Arg(0).Word + c.Arg(1).Word*imaginaryUnit}
}

func (c checker) conjugate() pda.Value {
	return pda.Value{Word: c.Arg(0).Word + pylex.Negate(c.Arg(1).Word)*imaginaryUnit}
}

func (c checker) concatenate() pda.Value {
	return pda.Value{Word: pylex.Concatenate(c.Arg(0).Word, c.Arg(1))}
}

func (c checker) textKey() pda.Value  { return pda.Value{Word: textOrigin + c.Arg(0).Word} }
func (c checker) bytesKey() pda.Value { return pda.Value{Word: bytesOrigin + c.Arg(0).Word} }
func (c checker) noneKey() pda.Value  { return pda.Value{Word: noneWord} }
func (c checker) trueKey() pda.Value  { return pda.Value{Word: 1} }
