package python

import (
	"pushdown/pda"
	"pushdown/pda/python/pycheck"
)

// The Flags of a scope, beside those of pycheck. The module is of none of the kinds.
const (
	defScope = pycheck.Function
	canAwait = pycheck.CanAwait

	lambdaScope uint64 = 1 << (pycheck.OwnFlags + iota)
	classScope
	comprehensionScope
	annotationScope // also the value of a type alias, a bound, or the bases of a generic class
	patternScope
	collector // not a scope: it gathers names on the side of one

	returnsValue
	mangles     // a class whose private names an enclosing function must bind in full
	owesNames   // some name is nonlocal here or in an inner scope
	strayWalrus // Map has entries that are not needed after this statement

	noWalrus
	inIterable
	inLoopTarget

	sawStatement
	importingFutures
	diamondOperator

	scopeKinds = defScope | lambdaScope | classScope | comprehensionScope | annotationScope | patternScope
)

func (c checker) enter(flags uint64, names *pda.Map) {
	c.Push(flags|c.Scope.Flags&(diamondOperator|inIterable), names)
}

func (c checker) leave() pda.Value {
	c.Pop()
	return pda.Value{}
}

// collect begins a list of parameters. Their defaults belong to the current scope, so the names
// wait beside it.
func (c checker) collect() { c.Scope.List = c.Scope.List.Push(pda.Value{Flags: collector}) }

func (c checker) collected() *pda.Map {
	names := c.Scope.List.Top.Map
	c.Scope.List = c.Scope.List.Rest
	return names
}

func (c checker) declare(role uint64, repeated string) {
	name, names := c.Arg(0).Word, c.collected()
	c.refuseDebug(name)
	c.FailIf(names.Get(name)&role != 0, repeated)
	c.Scope.List = c.Scope.List.Push(pda.Value{Flags: collector, Map: names.Put(name, names.Get(name)|role)})
}

func (c checker) parameter() { c.declare(bound, "a parameter's name is repeated") }

func (c checker) typeParameter() {
	c.FailIf(c.Arg(0).Word == classDictName, "a type parameter cannot be named __classdict__")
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
	if prefix := c.Arg(0).Word; prefix == 0 {
		c.enter(classScope, names)
	} else {
		c.Scope.List = c.Scope.List.Push(pda.Value{Flags: collector, Word: prefix})
		c.enter(classScope|mangles, names)
	}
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
	c.Pop()
	return c.Arg(0)
}

// header ends the first line of a compound statement, and keeps only the mark of its block.
func (c checker) header() pda.Value {
	c.Scope.Flags |= sawStatement | pycheck.PastFutures
	c.dropStrayNames()
	return c.Arg(0)
}

func (c checker) statement() pda.Value {
	docstring := c.Arg(0).Flags&isString != 0 && !c.In(sawStatement)
	if !docstring && !c.In(importingFutures) {
		c.Scope.Flags |= pycheck.PastFutures
	}
	c.Scope.Flags = c.Scope.Flags&^importingFutures | sawStatement
	c.dropStrayNames()
	return pda.Value{}
}

const valueInAsyncGenerator = "an asynchronous generator cannot return a value"

func (c checker) returnKeyword() {
	c.FailIf(!c.In(defScope), "'return' outside a function")
	c.FailIf(c.In(pycheck.InExceptGroup), "'return' cannot leave an except* block")
}

func (c checker) returning() {
	if c.In(defScope) && c.In(canAwait) {
		c.FailIf(c.In(pycheck.HasYield), valueInAsyncGenerator)
		c.Scope.Flags |= returnsValue
	}
}

func (c checker) yield() pda.Value {
	switch {
	case c.In(comprehensionScope):
		c.Fail(yieldInComprehension)
	case c.In(annotationScope):
		c.Fail("'yield' cannot be used in an annotation or a type")
	case !c.In(defScope | lambdaScope):
		c.Fail("'yield' outside a function")
	case !c.In(pycheck.HasYield):
		c.FailIf(c.In(returnsValue), valueInAsyncGenerator)
		c.BecomeGenerator()
	}
	c.barGenerators()
	return pda.Value{Flags: yields}
}

func (c checker) yieldFrom() { c.FailIf(c.In(canAwait), "'yield from' inside an async function") }

func (c checker) mayAwait() bool { return c.In(canAwait) || !c.In(scopeKinds) && c.Notebook() }

func (c checker) async() {
	c.FailIf(!c.mayAwait(), "'async for' or 'async with' outside an async function")
}

func (c checker) forHeader() pda.Value {
	c.requireIfStarred(c.Arg(1), 309)
	return c.header()
}

func (c checker) continueLoop() {
	if c.LeaveLoop(); c.In(pycheck.InFinally) {
		c.Require(308)
	}
}

// except enters two blocks: one for the handlers, and one to clean up after this one.
func (c checker) except() pda.Value { return c.OpenBlocks(2, 0) }

func (c checker) exceptGroup() pda.Value {
	c.Scope.Flags |= pycheck.InExceptGroup | pycheck.LoopInExceptGroup
	return c.Arg(0)
}
