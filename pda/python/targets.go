package python

import (
	"pushdown/pda"
	"pushdown/pda/python/pycheck"
)

// The Flags of an expression. Only its contents rise into a larger one.
const (
	yields uint64 = 1 << iota
	awaits
	assigns // has an assignment expression

	isAssignable
	isDeletable
	isSingle // a name, an attribute or a subscript
	isString
	_ // isName
	isStarred
	isParenthesised
	isDotted      // names and attributes only
	isDottedCall  // as a decorator had to be before 3.9
	beginsInGroup // as "(a).b" does, which CPython's parser cannot annotate

	// A sequence's List holds the elements that bind names, and its Word counts those before a star.
	isOpenSequence // the elements so far, or a tuple without parentheses
	hasStar
	starInTuple // at any depth of tuples
	starInIndex // CPython cannot annotate such a subscript without giving it a value

	mayBeGenerator // on an opening parenthesis

	isName      = pycheck.IsName
	contents    = yields | awaits | assigns
	targetFlags = isAssignable | isDeletable
)

// maxBeforeStar is how many targets CPython can unpack ahead of a starred one.
const maxBeforeStar = 255

func (c checker) name() pda.Value {
	name := c.Arg(0).Word
	c.use(name)
	if name == debugName {
		return pda.Value{Flags: isDotted}
	}
	return pda.Value{Word: name, Flags: targetFlags | isSingle | isName | isDotted}
}

// trailer returns the flags that an attribute, subscript or call takes from its parts.
func (c checker) trailer() uint64 {
	flags, object := c.Inherited(), c.Arg(0).Flags
	if object&beginsInGroup != 0 || object&(isParenthesised|isSingle) == isParenthesised|isSingle {
		flags |= beginsInGroup
	}
	return flags
}

func (c checker) attribute() pda.Value {
	flags := c.trailer() | c.Arg(0).Flags&isDotted
	if c.Arg(1).Word != debugName {
		flags |= targetFlags | isSingle
	}
	return pda.Value{Flags: flags}
}

func (c checker) subscript() pda.Value {
	flags := c.trailer() | targetFlags | isSingle
	if c.Arg(1).Flags&starInTuple != 0 {
		flags |= starInIndex
	}
	return pda.Value{Flags: flags}
}

func (c checker) slices() pda.Value {
	return pda.Value{Flags: c.Inherited() | (c.Arg(0).Flags|c.Arg(1).Flags)&starInTuple}
}

func (c checker) starredSlice() pda.Value { return pda.Value{Flags: c.Inherited() | starInTuple} }

func (c checker) call() pda.Value {
	if c.Arg(0).Flags&isDotted != 0 {
		return pda.Value{Flags: c.Inherited() | isDottedCall}
	}
	return pda.Value{Flags: c.trailer()}
}

func (c checker) firstKeyword() pda.Value {
	c.settleOpening(0)
	c.refuseDebug(c.Arg(1).Word)
	return pda.Value{Map: (*pda.Map)(nil).Put(c.Arg(1).Word, 1)}
}

func (c checker) keyword() pda.Value {
	name, earlier := c.Arg(1).Word, c.Arg(0).Map
	c.refuseDebug(name)
	c.FailIf(earlier.Get(name) != 0, "a keyword argument is repeated")
	return pda.Value{Flags: c.Inherited(), Map: earlier.Put(name, 1)}
}

func (c checker) text() pda.Value { return pda.Value{Flags: isString} }

func (c checker) group() pda.Value {
	v := c.Arg(0)
	v.Flags = v.Flags&^(isDotted|isDottedCall|beginsInGroup) | isParenthesised
	return v
}

func (c checker) starred() pda.Value {
	v := c.Arg(0)
	v.Flags = v.Flags&(contents|isAssignable|isName) | isStarred | starInTuple
	return v
}

var noElements = pda.Value{Flags: targetFlags | isOpenSequence}

func (c checker) extend(sequence, element pda.Value) pda.Value {
	flags := sequence.Flags&^targetFlags | sequence.Flags&element.Flags&targetFlags | element.Flags&(contents|starInTuple)
	if element.Flags&isStarred != 0 {
		if flags&hasStar != 0 || sequence.Word > maxBeforeStar {
			flags &^= isAssignable
		}
		flags |= hasStar
	}
	if flags&targetFlags == 0 {
		return pda.Value{Flags: flags}
	}
	if (element.Flags&isName != 0 || element.List != nil) && (c.keepsNames() || c.In(inLoopTarget)) {
		sequence.List = sequence.List.Push(element)
	}
	return pda.Value{Word: min(sequence.Word+1, maxBeforeStar+1), Flags: flags, List: sequence.List}
}

// sequence reads the comma after an element.
func (c checker) sequence() pda.Value {
	if v := c.Arg(0); v.Flags&isOpenSequence != 0 {
		return v
	}
	return c.extend(noElements, c.Arg(0))
}

func (c checker) append() pda.Value        { return c.extend(c.Arg(0), c.Arg(1)) }
func (c checker) emptySequence() pda.Value { return closed(noElements) }
func (c checker) singleton() pda.Value     { return asList(c.extend(noElements, c.Arg(0))) }
func (c checker) endList() pda.Value       { return asList(c.Arg(0)) }
func (c checker) endSequence() pda.Value   { return closed(c.Arg(0)) }

func asList(sequence pda.Value) pda.Value {
	sequence.Flags &^= starInTuple
	return closed(sequence)
}

func closed(sequence pda.Value) pda.Value {
	return pda.Value{Flags: sequence.Flags &^ (isOpenSequence | hasStar), List: sequence.List}
}

// nextTarget and starTarget count the targets of a for loop, each of which is checked as it is read.
func (c checker) nextTarget() pda.Value {
	return pda.Value{Word: c.Arg(0).Word + 1, Flags: c.First().Flags}
}

func (c checker) starTarget() pda.Value {
	earlier := c.First()
	c.FailIf(earlier.Flags&hasStar != 0, "only one target can be starred")
	c.FailIf(earlier.Word > maxBeforeStar, "too many targets before the starred one")
	return pda.Value{Flags: earlier.Flags | hasStar}
}

func (c checker) assign() { c.VisitTarget(isAssignable, c.bind, "cannot assign to this expression") }
func (c checker) delete() { c.VisitTarget(isDeletable, c.bind, "cannot delete this expression") }
func (c checker) augment() {
	c.VisitTarget(isSingle, c.bind, "only a name, attribute or subscript can be updated in place")
}

// annotate returns the target if it is bound only by being given a value, as "(a): int" is.
func (c checker) annotate() pda.Value {
	target := c.Arg(0)
	c.FailIf(target.Flags&(isSingle|beginsInGroup) != isSingle, "only a single name, attribute or subscript can be annotated")
	c.Require(306)
	if target.Flags&(isName|isParenthesised) == isName {
		declared := c.Scope.Map.Get(target.Word)&(declaredGlobal|declaredNonlocal) != 0
		c.FailIf(declared && c.In(scopeKinds), "a global or nonlocal name cannot be annotated")
		c.bind(target.Word)
	}
	c.enterAnnotation()
	if target.Flags&(isName|isParenthesised) != isName|isParenthesised {
		return pda.Value{Flags: target.Flags & starInIndex}
	}
	return target
}

func (c checker) endAnnotated() pda.Value {
	c.Pop()
	return c.Arg(0)
}

func (c checker) bareAnnotation() {
	c.FailIf(c.Arg(0).Flags&starInIndex != 0, "a subscript with a star cannot be annotated without a value")
}

func (c checker) annotatedValue() {
	target := c.Arg(0)
	pycheck.EachName(&target, c.bind)
	if c.Arg(1).Flags&isOpenSequence != 0 {
		c.Require(308)
	}
}

func (c checker) requireIfStarred(v pda.Value, since pda.Version) {
	if v.Flags&hasStar != 0 {
		c.Require(since)
	}
}

func (c checker) augmentedValue() { c.requireIfStarred(c.Arg(0), 309) }
func (c checker) returnedValue()  { c.requireIfStarred(c.Arg(0), 308) }

func (c checker) decorator() {
	if c.Arg(0).Flags&(isDotted|isDottedCall) == 0 {
		c.Require(309)
	}
}
