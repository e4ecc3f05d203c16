package python

import "pushdown/pda"

// A comprehension's element is read before the "for" that gives it a scope of its own. So each
// opening bracket keeps the names that were known before it, to go back to, and whatever is allowed
// only inside or only outside a comprehension waits in the element's contents.

const (
	yieldInComprehension = "'yield' inside a comprehension"
	rebindsLoopVariable  = "an assignment expression cannot rebind a comprehension's loop variable"
	misplacedWalrus      = "an assignment expression cannot be used in an annotation, or in a comprehension in a class body"
)

func (c checker) open() pda.Value { return pda.Value{Map: c.scope.Map} }

func (c checker) openParenthesis() pda.Value {
	openParentheses.set(c.scope, openParentheses.of(c.scope)+1)
	return pda.Value{Flags: mayBeGenerator, Map: c.scope.Map}
}

// settleOpening notes that the bracket's kind is now known.
func (c checker) settleOpening(element uint64) {
	if c.Arg(0).Flags&mayBeGenerator != 0 {
		openParentheses.set(c.scope, openParentheses.of(c.scope)-1)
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
	c.failIf(!c.mayAwait() && openParentheses.of(c.scope) == 0, "'await' or 'async for' outside an async function")
	return pda.Value{Flags: awaits}
}

func (c checker) walrus() pda.Value {
	name := c.Arg(0).Word
	c.refuseDebug(name)
	c.failIf(c.in(noWalrus), misplacedWalrus)
	c.failIf(c.in(inIterable|inLoopTarget), "an assignment expression cannot be used in a comprehension's iterable or target")
	scope, outer := c.scope, c.scope.List
	for ; scope.Flags&(comprehensionScope|collector) != 0; scope, outer = &outer.Top, outer.Rest {
		c.failIf(scope.Map.Get(name)&loopVariable != 0, rebindsLoopVariable)
	}
	if c.countWalrus(name); c.in(comprehensionScope) {
		c.note(name, walrusTarget)
	}
	return pda.Value{Flags: assigns}
}

func (c checker) countWalrus(name uint64) {
	facts := c.scope.Map.Get(name) + oneWalrus
	if c.keepsNames() {
		facts |= bound
	}
	c.scope.Map = c.scope.Map.Put(name, facts)
	c.scope.Flags |= strayWalrus
}

// comprehension moves the element into a new scope. It returns whether that is a generator's.
func (c checker) comprehension() pda.Value {
	opening, element := c.Arg(0), c.Arg(1).Flags
	c.settleOpening(0)
	flags := comprehensionScope | c.scope.Flags&noWalrus
	if c.in(classScope) {
		flags |= noWalrus
	}
	if opening.Flags&mayBeGenerator != 0 || c.mayAwait() {
		flags |= canAwait
	}
	if element&awaits != 0 && c.in(comprehensionScope) && opening.Flags&mayBeGenerator == 0 {
		c.Require(311)
	}
	c.failIf(element&yields != 0, yieldInComprehension)

	var assigned *pda.Map
	if element&assigns != 0 {
		c.failIf(c.in(classScope), misplacedWalrus)
		for name, facts := range c.scope.Map.All() {
			if facts/oneWalrus != opening.Map.Get(name)/oneWalrus {
				assigned = assigned.Put(name, walrusTarget|oneWalrus)
			}
		}
	}
	c.scope.Map = opening.Map
	c.enterComprehension(flags, assigned)
	return pda.Value{Flags: opening.Flags | element&(awaits|assigns)}
}

func (c checker) enterComprehension(flags uint64, names *pda.Map) {
	waiting := openParentheses.of(c.scope)
	c.enter(flags, names)
	openParentheses.set(c.scope, waiting)
}

func (c checker) comprehensionFor() { c.scope.Flags |= inLoopTarget }

// iterable returns what endIterable needs, since iterables nest.
func (c checker) iterable() pda.Value {
	before := c.scope.Flags & inIterable
	c.scope.Flags = c.scope.Flags&^inLoopTarget | inIterable
	return pda.Value{Word: before, Flags: c.Inherited()}
}

func (c checker) endIterable() { c.scope.Flags = c.scope.Flags&^inIterable | c.Arg(0).Word }

// firstIterable sets the comprehension's scope aside: this iterable is evaluated outside it.
func (c checker) firstIterable() pda.Value {
	inner := c.pop()
	c.scope.Flags |= inIterable
	return pda.Value{Word: inner.Flags &^ inLoopTarget, Flags: c.first().Flags, Map: inner.Map}
}

// endFirstIterable returns, as Word, the contents that belong to the outer scope.
func (c checker) endFirstIterable() pda.Value {
	inner := c.Arg(0)
	c.scope.Flags = c.scope.Flags&^inIterable | inner.Word&inIterable
	c.enterComprehension(inner.Word, inner.Map)
	return pda.Value{Word: c.Arg(1).Flags & contents, Flags: inner.Flags}
}

func (c checker) endComprehension() pda.Value {
	inner, start, flags := c.pop(), c.Arg(0), c.Inherited()
	if flags&assigns != 0 {
		for name, facts := range inner.Map.All() {
			if facts >= oneWalrus {
				c.countWalrus(name)
			}
		}
	}
	if start.Flags&mayBeGenerator != 0 {
		flags &^= awaits
	}
	return pda.Value{Flags: flags | start.Word}
}
