package python2

import (
	"pushdown/pda"
	"pushdown/pda/lex"
	"pushdown/pda/python/pycheck"
	"pushdown/pda/python/pylex"
)

// The Flags of an expression. Only the first rises into a larger one.
const (
	yields uint64 = 1 << iota
	isAssignable
	isDeletable
	isSingle // a name, an attribute or a subscript
	isString
	isDotted
	isPairOrTriple

	isName      = pycheck.IsName
	targetFlags = isAssignable | isDeletable
)

// maxArguments does not count those after * and **.
const maxArguments = 255

var noneName, debugName = lex.Hash("None"), lex.Hash("__debug__")

func isConstant(name uint64) bool { return name == noneName || name == debugName }

func (c checker) refuseConstant(name uint64) {
	c.FailIf(isConstant(name), "cannot assign to None or __debug__")
}

// named returns the flags of a name or attribute.
func named(name uint64) uint64 {
	if isConstant(name) {
		return isDeletable
	}
	return targetFlags | isSingle
}

func (c checker) name() pda.Value {
	name := c.Arg(0).Word
	c.record(name, used)
	return pda.Value{Word: name, Flags: named(name) | isName}
}

func (c checker) attribute() pda.Value { return pda.Value{Flags: c.Inherited() | named(c.Arg(0).Word)} }
func (c checker) subscript() pda.Value {
	return pda.Value{Flags: c.Inherited() | targetFlags | isSingle}
}

func (c checker) text() pda.Value {
	const both = pylex.Unicode | pylex.HighBytes
	before, next := c.Arg(0).Flags, c.Arg(1).Flags
	if c.Arg(1).Word == pda.Unfinished {
		next = pylex.StringKind(c.Lexer())
	}
	c.FailIf(before&both != both && (before|next)&both == both, "a byte string beyond ASCII cannot be joined to a unicode string")
	return pda.Value{Flags: before | next | isString}
}

// extend counts the elements in Word, as far as tuple needs.
func (c checker) extend(sequence, element pda.Value) pda.Value {
	flags := sequence.Flags&element.Flags&targetFlags | c.Inherited()
	length := min(sequence.Word+1, 4)
	if flags&targetFlags == 0 || !c.In(function|nested) {
		return pda.Value{Word: length, Flags: flags}
	}
	if element.Flags&isName != 0 || element.List != nil {
		sequence.List = sequence.List.Push(element)
	}
	return pda.Value{Word: length, Flags: flags, List: sequence.List}
}

func (c checker) sequence() pda.Value {
	empty := pda.Value{Flags: targetFlags}
	if !c.Has(0) {
		return empty
	}
	return c.extend(empty, c.Arg(0))
}

func (c checker) append() pda.Value { return c.extend(c.Arg(0), c.Arg(1)) }

func (c checker) tuple() pda.Value {
	v := c.Arg(0)
	if v.Word == 2 || v.Word == 3 {
		v.Flags |= isPairOrTriple
	}
	return v
}

func (c checker) bind(name uint64) {
	c.refuseConstant(name)
	c.record(name, bound)
}

func (c checker) bindName() { c.bind(c.Arg(0).Word) }
func (c checker) assign()   { c.VisitTarget(isAssignable, c.bind, "cannot assign to this expression") }

func (c checker) augment() {
	c.VisitTarget(isSingle, c.bind, "only a name, attribute or subscript can be updated in place")
}

func (c checker) delete() {
	c.VisitTarget(isDeletable, func(name uint64) { c.record(name, bound|deleted) }, "cannot delete this expression")
}

// The value of a call's arguments counts them in its Word, and has the keywords as its Map.

func (c checker) firstArgument() pda.Value {
	return pda.Value{Word: 1, Flags: c.settle().Flags & yields}
}

func (c checker) argument() pda.Value {
	v := c.First()
	v.Word++
	c.FailIf(v.Word == maxArguments+1, "a call can have at most 255 arguments")
	return v
}

func (c checker) firstKeyword() pda.Value {
	c.Scope.List = c.Arg(0).List
	c.uncount()
	return c.addKeyword(pda.Value{Word: 1}, c.Arg(1))
}

func (c checker) keyword() pda.Value { return c.addKeyword(c.argument(), c.Arg(1)) }

// beforeInnerKeyword leaves the arguments on the scope's List, so that a keyword in parentheses is
// judged as soon as it is read.
func (c checker) beforeInnerKeyword() pda.Value {
	c.Scope.List = c.Scope.List.Push(c.argument())
	return pda.Value{}
}

func (c checker) innerKeyword() pda.Value {
	arguments := c.Scope.List.Top
	c.Scope.List = c.Scope.List.Rest
	return c.addKeyword(arguments, c.Arg(0))
}

func (c checker) addKeyword(arguments, name pda.Value) pda.Value {
	c.refuseConstant(name.Word)
	c.FailIf(arguments.Map.Get(name.Word) != 0, "a keyword argument is repeated")
	arguments.Map = arguments.Map.Put(name.Word, 1)
	return arguments
}

func (c checker) groupedKeyword() pda.Value {
	c.FailIf(c.Arg(0).Flags&isName == 0, "a keyword argument must be a name")
	return c.Arg(0)
}
