package python

import "pushdown/pda"

// A scope is a pda.Value. Its List holds the enclosing scopes, its Map the names that it has met,
// its Word the counters below, and its Flags these. The module has none of the first group.
const (
	defScope uint64 = 1 << iota
	lambdaScope
	classScope
	comprehensionScope
	annotationScope // also the value of a type alias, a bound, or the bases of a generic class
	patternScope
	collector // not a scope: it gathers names on the side of one

	canAwait
	hasYield
	returnsValue
	owesNames   // some name is nonlocal here or in an inner scope
	strayWalrus // Map has entries that are not needed after this statement

	noWalrus
	inIterable
	inLoopTarget

	inLoop
	inExceptGroup     // anywhere in this scope
	loopInExceptGroup // the innermost loop is outside it
	inTry
	inFinally

	sawStatement
	pastFutures
	importingFutures
	diamondOperator

	scopeKinds = defScope | lambdaScope | classScope | comprehensionScope | annotationScope | patternScope
	blockFlags = inLoop | inExceptGroup | loopInExceptGroup | inTry | inFinally
)

// A counter is a field of a scope's Word, named by its shift.
type counter uint

const (
	openParentheses counter = 16 * iota // those that may yet hold a generator expression
	openBlocks
	deepestBlock
)

func (n counter) of(v *pda.Value) uint64 { return v.Word >> n & 0xFFFF }

func (n counter) set(v *pda.Value, value uint64) { v.Word = v.Word&^(0xFFFF<<n) | value&0xFFFF<<n }

func (c checker) in(flags uint64) bool { return c.scope.Flags&flags != 0 }

func (c checker) enter(flags uint64, names *pda.Map) {
	outer := *c.scope
	outer.List = nil
	*c.scope = pda.Value{Flags: flags | outer.Flags&(diamondOperator|inIterable), List: c.scope.List.Push(outer), Map: names}
}

// pop leaves the innermost scope, and returns it.
func (c checker) pop() pda.Value {
	inner := *c.scope
	*c.scope = inner.List.Top
	c.scope.List, inner.List = inner.List.Rest, nil
	return inner
}

func (c checker) leave() pda.Value {
	c.pop()
	return pda.Value{}
}

// collect begins a list of parameters. Their defaults belong to the current scope, so the names
// wait beside it.
func (c checker) collect() { c.scope.List = c.scope.List.Push(pda.Value{Flags: collector}) }

func (c checker) collected() *pda.Map {
	names := c.scope.List.Top.Map
	c.scope.List = c.scope.List.Rest
	return names
}

func (c checker) declare(role uint64, repeated string) {
	name, names := c.Arg(0).Word, c.collected()
	c.refuseDebug(name)
	c.failIf(names.Get(name)&role != 0, repeated)
	c.scope.List = c.scope.List.Push(pda.Value{Flags: collector, Map: names.Put(name, names.Get(name)|role)})
}

func (c checker) parameter() { c.declare(bound, "a parameter's name is repeated") }

func (c checker) typeParameter() {
	c.failIf(c.Arg(0).Word == classDictName, "a type parameter cannot be named __classdict__")
	c.declare(typeVariable, "a type parameter's name is repeated")
}

func (c checker) function() {
	names, kind := c.collected(), defScope
	if c.Has(0) {
		kind |= canAwait
	}
	c.header()
	c.enter(kind, names)
}

func (c checker) class() {
	names := c.collected()
	c.header()
	c.enter(classScope, names)
}

func (c checker) alias() {
	c.collected()
	c.enterAnnotation()
}

func (c checker) enterAnnotation() { c.enter(annotationScope|noWalrus, nil) }

func (c checker) lambda() {
	c.collected()
	c.enter(lambdaScope, nil)
}

// endLambda passes on the contents of the defaults, but not of the body.
func (c checker) endLambda() pda.Value {
	c.pop()
	return c.Arg(0)
}

// header ends the first line of a compound statement, and keeps only the mark of its block.
func (c checker) header() pda.Value {
	c.scope.Flags |= sawStatement | pastFutures
	c.dropStrayNames()
	return c.Arg(0)
}

func (c checker) statement() pda.Value {
	docstring := c.Arg(0).Flags&isString != 0 && !c.in(sawStatement)
	if !docstring && !c.in(importingFutures) {
		c.scope.Flags |= pastFutures
	}
	c.scope.Flags = c.scope.Flags&^importingFutures | sawStatement
	c.dropStrayNames()
	return pda.Value{}
}

const valueInAsyncGenerator = "an asynchronous generator cannot return a value"

func (c checker) returnKeyword() {
	c.failIf(!c.in(defScope), "'return' outside a function")
	c.failIf(c.in(inExceptGroup), "'return' cannot leave an except* block")
}

func (c checker) returning() {
	if c.in(defScope) && c.in(canAwait) {
		c.failIf(c.in(hasYield), valueInAsyncGenerator)
		c.scope.Flags |= returnsValue
	}
}

func (c checker) yield() pda.Value {
	switch {
	case c.in(comprehensionScope):
		c.Fail(yieldInComprehension)
	case c.in(annotationScope):
		c.Fail("'yield' cannot be used in an annotation or a type")
	case !c.in(defScope | lambdaScope):
		c.Fail("'yield' outside a function")
	case !c.in(hasYield):
		c.failIf(c.in(returnsValue), valueInAsyncGenerator)
		c.scope.Flags |= hasYield
		c.reach(deepestBlock.of(c.scope))
	}
	return pda.Value{Flags: yields}
}

func (c checker) yieldFrom() { c.failIf(c.in(canAwait), "'yield from' inside an async function") }

func (c checker) mayAwait() bool { return c.in(canAwait) || !c.in(scopeKinds) && c.Notebook() }

func (c checker) async() {
	c.failIf(!c.mayAwait(), "'async for' or 'async with' outside an async function")
}
