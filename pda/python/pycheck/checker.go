// Package pycheck holds the side checks that Python 3 and Python 2 have in common: the stack of
// scopes, the nesting of blocks, and the names that a target binds.
//
// A reading's Side is the innermost scope. Its List holds the enclosing ones, its Map what is known
// of its names, and its Word the counters.
package pycheck

import (
	"slices"

	"pushdown/pda"
	"pushdown/pda/lex"
	"pushdown/pda/python/pylex"
)

// The Flags of a scope. A language adds its own from 1<<OwnFlags up.
const (
	Function uint64 = 1 << (8 + iota)
	HasYield
	CanAwait
	PastFutures // no import from __future__ may follow

	InLoop
	InTry
	InFinally         // and in no loop within it
	InExceptGroup     // anywhere in this scope
	LoopInExceptGroup // the innermost loop is outside it
	Unreachable       // under Python 2's "if 0", which is parsed but not compiled

	OwnFlags = 8 + iota
)

// A Counter is a field of a scope's Word.
type Counter uint

// The counters, as shifts.
const (
	OpenBrackets Counter = 16 * iota // those that may yet turn out to hold a generator expression
	openBlocks
	deepestBlock
	BracketMark // a number of the open brackets, counted from the outside
)

// Of returns the counter's value in a scope.
func (n Counter) Of(scope *pda.Value) uint64 { return scope.Word >> n & 0xFFFF }

// Set changes the counter's value in a scope.
func (n Counter) Set(scope *pda.Value, value uint64) {
	scope.Word = scope.Word&^(0xFFFF<<n) | value&0xFFFF<<n
}

// A Checker runs one action.
type Checker struct {
	*pda.Reduction
	Scope   *pda.Value
	Python2 bool
}

// FailIf raises a fault if the text is wrong.
func (c Checker) FailIf(wrong bool, message string) {
	if wrong {
		c.Fail(message)
	}
}

// FailIfCompiled is FailIf for a fault that only generating the code would find.
func (c Checker) FailIfCompiled(wrong bool, message string) {
	c.FailIf(wrong && !c.In(Unreachable), message)
}

// First passes on the first marked value, with the contents of the whole rule.
func (c Checker) First() pda.Value {
	v := c.Arg(0)
	v.Flags |= c.Inherited()
	return v
}

// In reports whether the scope has any of the flags.
func (c Checker) In(flags uint64) bool { return c.Scope.Flags&flags != 0 }

// Push opens a scope.
func (c Checker) Push(flags uint64, names *pda.Map) {
	outer := *c.Scope
	outer.List = nil
	*c.Scope = pda.Value{Flags: flags, List: c.Scope.List.Push(outer), Map: names}
}

// Pop leaves the innermost scope, and returns it.
func (c Checker) Pop() pda.Value {
	inner := *c.Scope
	*c.Scope = inner.List.Top
	c.Scope.List, inner.List = inner.List.Rest, nil
	return inner
}

// Note adds to what the scope knows about a name.
func (c Checker) Note(name, facts uint64) {
	if known := c.Scope.Map.Get(name); known&facts != facts {
		c.Scope.Map = c.Scope.Map.Put(name, known|facts)
	}
}

// IsName is the flag of a value whose Word is a name. The List of a larger target or pattern holds
// the parts that have names in them.
const IsName = 1 << 7

// EachName visits the names that a target or a pattern binds.
func EachName(v *pda.Value, visit func(name uint64)) {
	if v.Flags&IsName != 0 {
		visit(v.Word)
	}
	for part := v.List; part != nil; part = part.Rest {
		EachName(&part.Top, visit)
	}
}

// VisitTarget visits the names of the first marked value, which must have the needed flag.
func (c Checker) VisitTarget(needed uint64, visit func(name uint64), otherwise string) {
	if target := c.Arg(0); target.Flags&needed == 0 {
		c.Fail(otherwise)
	} else {
		EachName(&target, visit)
	}
}

// OneOf reports whether a name is one of the spellings or, if it is unfinished, can become one.
func (c Checker) OneOf(name uint64, spellings []string) bool {
	return slices.ContainsFunc(spellings, func(spelling string) bool {
		if name == pda.Unfinished {
			return pylex.CanSpell(c.Lexer(), spelling)
		}
		return lex.Hash(spelling) == name
	})
}

// Features lists what both languages can import from __future__.
var Features = []string{
	"nested_scopes", "generators", "division", "absolute_import", "with_statement", "print_function", "unicode_literals",
}
