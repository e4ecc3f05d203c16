package python

import (
	"pushdown/pda"
	"pushdown/pda/lex"
	"pushdown/pda/python/pycheck"
)

// What a scope knows about a name.
const (
	used uint64 = 1 << iota
	bound
	imported
	declaredGlobal
	declaredNonlocal
	renamed // its mangled form is nonlocal in its place
	wanted  // as nonlocal, by an inner scope
	typeVariable
	loopVariable // of this comprehension
	walrusTarget // in this comprehension

	oneWalrus = 1 << 16 // counts the name's assignment expressions
)

var (
	debugName     = lex.Hash("__debug__")
	classDictName = lex.Hash("__classdict__")
	futureName    = lex.Hash("__future__")

	// classCells are the variables that a class gives to the functions in it.
	classCells = []string{"__class__", "__classdict__", "__conditional_annotations__"}
	features   = append([]string{"barry_as_FLUFL", "generator_stop", "annotations"}, pycheck.Features...)
)

// keepsNames reports whether the scope remembers its names. A module or class needs them only for
// a rare declaration, and would carry the effect of every edit to its end.
func (c checker) keepsNames() bool {
	return c.In(defScope) || !c.In(scopeKinds&^classScope) && c.History()
}

func (c checker) use(name uint64) {
	if c.keepsNames() && c.Scope.Map.Get(name)&(used|bound) == 0 {
		c.Note(name, used)
	}
}

func (c checker) refuseDebug(name uint64) { c.FailIf(name == debugName, "cannot assign to __debug__") }

func (c checker) bind(name uint64) {
	c.refuseDebug(name)
	if c.In(comprehensionScope) {
		c.FailIf(c.Scope.Map.Get(name)&walrusTarget != 0, rebindsLoopVariable)
		c.Note(name, loopVariable)
	} else if c.keepsNames() {
		c.Note(name, bound)
	}
}

func (c checker) bindName() { c.bind(c.Arg(0).Word) }

func (c checker) dropStrayNames() {
	if !c.In(strayWalrus) {
		return
	}
	names := c.Scope.Map
	c.Scope.Map, c.Scope.Flags = nil, c.Scope.Flags&^strayWalrus
	for name, facts := range names.All() {
		c.Note(name, facts%oneWalrus)
	}
}

func (c checker) global() {
	if !c.In(defScope) {
		c.NeedHistory()
	}
}

func (c checker) declareName(as uint64) {
	name := c.Arg(0).Word
	facts := c.Scope.Map.Get(name)
	c.FailIf(facts&(used|bound) != 0, "the name is a parameter, or is used before this declaration")
	c.FailIf(facts&(declaredGlobal|declaredNonlocal)&^as != 0, "a name cannot be both global and nonlocal")
	if c.keepsNames() {
		c.Note(name, as)
	}
}

const noBinding = "no enclosing function binds the nonlocal name"

func (c checker) globalName() {
	c.FailIf(c.In(defScope) && c.Scope.Map.Get(c.Arg(0).Word)&wanted != 0, noBinding)
	c.declareName(declaredGlobal)
}

func (c checker) nonlocal() {
	c.spell()
	if c.Scope.List == nil || c.Scope.List.Rest == nil {
		c.Fail("'nonlocal' outside a nested function")
	} else {
		c.global()
	}
}

func (c checker) nonlocalName() {
	name := c.Arg(0).Word
	c.refuseDebug(name)
	c.declareName(declaredNonlocal)
	outside := c.mangle(name, c.spelling(name))
	if outside != name && c.keepsNames() {
		c.Note(name, renamed)
		c.Note(outside, declaredNonlocal)
	}
	if c.Scope.Map.Get(name)&typeVariable != 0 || !c.mayBeBound(outside, c.Scope.List) {
		c.Fail(noBinding)
	} else if c.keepsNames() {
		c.Scope.Flags |= owesNames
	}
}

// mayBeBound reports whether one of the scopes binds the name, or still can.
func (c checker) mayBeBound(name uint64, scopes *pda.List) bool {
	for ; scopes != nil; scopes = scopes.Rest {
		switch scope, facts := scopes.Top, scopes.Top.Map.Get(name); {
		case scope.Flags&defScope != 0:
			return facts&declaredGlobal == 0
		case scope.Flags&classScope != 0 && c.OneOf(name, classCells):
			return true
		case facts&typeVariable != 0:
			return false
		}
	}
	return false
}

// endDefinition hands the nonlocal names that the function or class does not bind to the scope
// around it, which may bind them further down.
func (c checker) endDefinition() {
	inner := c.Pop()
	if inner.Flags&mangles != 0 {
		c.collected()
	}
	if inner.Flags&owesNames == 0 {
		return
	}
	isDef, outwards := inner.Flags&defScope != 0, c.Scope.List.Push(*c.Scope)
	for name, facts := range inner.Map.All() {
		switch {
		case facts&(declaredNonlocal|wanted) == 0, facts&renamed != 0 && isDef, facts&(renamed|wanted) == renamed:
		case facts&declaredNonlocal == 0 && isDef && facts&(bound|imported) != 0:
		case facts&typeVariable != 0 || !c.mayBeBound(name, outwards):
			c.Fail(noBinding)
		case c.In(defScope) && c.Scope.Map.Get(name)&(bound|declaredNonlocal) != 0:
		case c.In(classScope) && c.OneOf(name, classCells):
		default:
			c.Note(name, wanted)
			c.Scope.Flags |= owesNames
		}
	}
}

func (c checker) dottedName() pda.Value { return pda.Value{Word: c.Arg(0).Word, Flags: isDotted} }

func (c checker) importName() {
	name := c.Arg(0).Word
	if c.refuseDebug(name); c.keepsNames() {
		c.Note(name, imported)
	}
}

func (c checker) from() {
	if module := c.Arg(0); module.Word == futureName && module.Flags&isDotted == 0 {
		c.FailIf(c.In(pycheck.PastFutures|scopeKinds), "imports from __future__ must come first in the file")
		c.Scope.Flags |= importingFutures
	}
}

func (c checker) importAll() {
	c.FailIf(c.In(scopeKinds), "'import *' is allowed only at module level")
	c.FailIf(c.In(importingFutures), "no such feature in __future__")
}

func (c checker) importedName() pda.Value {
	name := c.Arg(0).Word
	if c.In(importingFutures) {
		c.FailIf(!c.OneOf(name, features), "no such feature in __future__")
		switch name {
		case lex.Hash("annotations"):
			c.Require(307)
		case lex.Hash("barry_as_FLUFL"):
			c.Scope.Flags |= diamondOperator
		}
	}
	return c.Arg(0)
}

func (c checker) notEqual() { c.FailIf(c.In(diamondOperator), "with barry_as_FLUFL, != is written <>") }
func (c checker) diamond()  { c.FailIf(!c.In(diamondOperator), "<> is written != in Python 3") }
