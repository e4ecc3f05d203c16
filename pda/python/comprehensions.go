package python

import (
	"pushdown/pda"
	"pushdown/pda/python/pycheck"
)

// A comprehension's element is read before the "for" that gives it a scope of its own. So each
// opening bracket keeps the names that were known before it, to go back to, and whatever is allowed
// only inside or only outside a comprehension waits in the element's contents.

// Outside an async function, "await" is valid only if an open parenthesis becomes a generator
// expression. A scope counts those parentheses, and the outer ones that are barred from it.
// The top of its Flags has the count at the first such "await" that is still unsettled.
const (
	barred      = pycheck.BracketMark
	neededShift = 48
)

const (
	misplacedAwait       = "'await' or 'async for' outside an async function"
	yieldInComprehension = "'yield' inside a comprehension"
	rebindsLoopVariable  = "an assignment expression cannot rebind a comprehension's loop variable"
	misplacedWalrus      = "an assignment expression cannot be used in an annotation, or in a comprehension in a class body"
)

func (c checker) open() pda.Value { return pda.Value{Map: c.Scope.Map} }

func (c checker) openParenthesis() pda.Value {
	pycheck.OpenBrackets.Set(c.Scope, pycheck.OpenBrackets.Of(c.Scope)+1)
	return pda.Value{Flags: mayBeGenerator, Map: c.Scope.Map}
}

// settleOpening notes that the bracket's kind is now known.
func (c checker) settleOpening(element uint64) {
	if c.Arg(0).Flags&mayBeGenerator != 0 {
		open := pycheck.OpenBrackets.Of(c.Scope) - 1
		pycheck.OpenBrackets.Set(c.Scope, open)
		barred.Set(c.Scope, min(barred.Of(c.Scope), open))
		if c.Scope.Flags>>neededShift > open {
			c.Scope.Flags &= 1<<neededShift - 1
		}
		if element&awaits != 0 {
			c.await()
		}
	}
}

func (c checker) settle() pda.Value {
	element := c.Arg(1)
	c.settleOpening(element.Flags)
	return element
}

// await also reads the "async" of a comprehension. Both are allowed in any generator expression.
func (c checker) await() pda.Value {
	switch open := pycheck.OpenBrackets.Of(c.Scope); {
	case c.mayAwait():
	case open == barred.Of(c.Scope):
		c.Fail(misplacedAwait)
	case c.Scope.Flags>>neededShift == 0:
		c.Scope.Flags |= open << neededShift
	}
	return pda.Value{Flags: awaits}
}

// barGenerators reads something that keeps every open parenthesis from holding a generator expression.
func (c checker) barGenerators() {
	c.FailIf(c.Scope.Flags>>neededShift != 0, misplacedAwait)
	barred.Set(c.Scope, pycheck.OpenBrackets.Of(c.Scope))
}

func (c checker) walrus() pda.Value {
	name := c.Arg(0).Word
	c.refuseDebug(name)
	c.FailIf(c.In(noWalrus), misplacedWalrus)
	c.FailIf(c.In(inIterable|inLoopTarget), "an assignment expression cannot be used in a comprehension's iterable or target")
	scope, outer := c.Scope, c.Scope.List
	for ; scope.Flags&(comprehensionScope|collector) != 0; scope, outer = &outer.Top, outer.Rest {
		c.FailIf(scope.Map.Get(name)&loopVariable != 0, rebindsLoopVariable)
	}
	if c.In(classScope) {
		c.barGenerators()
	}
	if c.countWalrus(name); c.In(comprehensionScope) {
		c.Note(name, walrusTarget)
	}
	return pda.Value{Flags: assigns}
}

func (c checker) countWalrus(name uint64) {
	facts := c.Scope.Map.Get(name) + oneWalrus
	if c.keepsNames() {
		facts |= bound
	}
	c.Scope.Map = c.Scope.Map.Put(name, facts)
	c.Scope.Flags |= strayWalrus
}

// comprehension moves the element into a new scope. It returns whether that is a generator's.
func (c checker) comprehension() pda.Value {
	opening, element := c.Arg(0), c.Arg(1).Flags
	c.settleOpening(0)
	flags := comprehensionScope | c.Scope.Flags&noWalrus
	if c.In(classScope) {
		flags |= noWalrus
	}
	if opening.Flags&mayBeGenerator != 0 || c.mayAwait() {
		flags |= canAwait
	}
	c.FailIf(element&yields != 0, yieldInComprehension)

	var assigned *pda.Map
	if element&assigns != 0 {
		c.FailIf(c.In(classScope), misplacedWalrus)
		for name, facts := range c.Scope.Map.All() {
			if facts/oneWalrus != opening.Map.Get(name)/oneWalrus {
				assigned = assigned.Put(name, walrusTarget|oneWalrus)
			}
		}
	}
	c.Scope.Map = opening.Map
	c.enterComprehension(flags, assigned)
	return pda.Value{Flags: opening.Flags | element&(awaits|assigns)}
}

func (c checker) enterComprehension(flags uint64, names *pda.Map) {
	outer := *c.Scope
	c.enter(flags, names)
	pycheck.OpenBrackets.Set(c.Scope, pycheck.OpenBrackets.Of(&outer))
	barred.Set(c.Scope, barred.Of(&outer))
}

func (c checker) comprehensionFor() { c.Scope.Flags |= inLoopTarget }

// iterable returns what endIterable needs, since iterables nest.
func (c checker) iterable() pda.Value {
	before := c.Scope.Flags & inIterable
	c.Scope.Flags = c.Scope.Flags&^inLoopTarget | inIterable
	return pda.Value{Word: before, Flags: c.Inherited()}
}

func (c checker) endIterable() { c.Scope.Flags = c.Scope.Flags&^inIterable | c.Arg(0).Word }

// firstIterable sets the comprehension's scope aside: this iterable is evaluated outside it.
func (c checker) firstIterable() pda.Value {
	inner := c.Pop()
	c.Scope.Flags |= inIterable
	return pda.Value{Word: inner.Flags &^ inLoopTarget, Flags: c.First().Flags, Map: inner.Map}
}

// endFirstIterable returns, as Word, the contents that belong to the outer scope.
func (c checker) endFirstIterable() pda.Value {
	inner := c.Arg(0)
	c.Scope.Flags = c.Scope.Flags&^inIterable | inner.Word&inIterable
	c.enterComprehension(inner.Word, inner.Map)
	return pda.Value{Word: c.Arg(1).Flags & contents, Flags: inner.Flags}
}

func (c checker) endComprehension() pda.Value {
	inner, start, flags := c.Pop(), c.Arg(0), c.Inherited()
	if flags&assigns != 0 {
		for name, facts := range inner.Map.All() {
			if facts >= oneWalrus {
				c.countWalrus(name)
			}
		}
	}
	if start.Flags&mayBeGenerator != 0 {
		flags &^= awaits
	} else if flags&awaits != 0 {
		c.await()
	}
	return pda.Value{Flags: flags | start.Word}
}
