package python2

import (
	"pushdown/pda"
	"pushdown/pda/python/pycheck"
)

// The Flags of a scope, beside those of pycheck. A lambda or comprehension counts as a function.
const (
	function = pycheck.Function

	class  uint64 = 1 << (pycheck.OwnFlags + iota)
	nested        // in a function
	returnsValue
	unoptimised  // has "import *", or "exec" without "in"
	childHasFree // an inner scope uses a name that is not its own

	sawDocstring
	importingFutures
	importingPrint // which stays a keyword to the end of that statement
)

// What a scope knows about a name.
const (
	used uint64 = 1 << iota
	bound
	parameter
	global
	deleted
	shared   // an inner scope uses it
	freeName // stands for some free name, further in
)

const (
	valueInGenerator = "a generator cannot return a value"
	hasFreeVariables = "a function with 'import *' or a bare 'exec' cannot have free variables, nor hold a function that has"
	deletesShared    = "cannot delete a variable that a nested scope uses"
)

func (c checker) enter(kind uint64, names *pda.Map) {
	if c.In(function | nested) {
		kind |= nested
	}
	c.Push(kind|c.Scope.Flags&pycheck.Unreachable, names)
}

func (c checker) function() {
	c.header()
	c.lambda()
}

func (c checker) lambda() { c.enter(function, nil) }

func (c checker) class() {
	c.header()
	c.enter(class, nil)
}

// resume returns to the scope that was set aside for a default or a first iterable.
func (c checker) resume() { c.Push(c.Arg(0).Flags, c.Arg(0).Map) }

// endScope tells the enclosing scope which of its names the inner one uses. It passes on the
// contents of what was evaluated outside.
func (c checker) endScope() pda.Value {
	if inner := c.Pop(); inner.Flags&nested != 0 {
		noneMayBeFree := inner.Flags&unoptimised != 0 || c.insideUnoptimised()
		for name, facts := range inner.Map.All() {
			// A class hides no name from the functions in it.
			if facts&(bound|global) == 0 || facts&shared != 0 && inner.Flags&class != 0 {
				c.FailIf(noneMayBeFree && c.Scope.Map.Get(name)&global == 0, hasFreeVariables)
				c.record(name, shared)
			}
		}
		if inner.Flags&childHasFree != 0 {
			c.record(0, freeName)
		}
	}
	return pda.Value{Flags: c.Arg(0).Flags & yields}
}

// insideUnoptimised looks at every open function, since a free name will count against them all.
func (c checker) insideUnoptimised() bool {
	for scopes := c.Scope.List; scopes != nil; scopes = scopes.Rest {
		// Facts that wait in brackets are on this list too, and have only low flags.
		if scopes.Top.Flags&unoptimised != 0 {
			return true
		}
	}
	return c.In(unoptimised)
}

// record learns facts about a name. In a bracket that may yet hold a comprehension, whose facts they
// would be, they wait on top of the scope's List.
func (c checker) record(name, facts uint64) {
	switch known := c.Scope.Map.Get(name); {
	case !c.In(function | nested):
	case pycheck.OpenBrackets.Of(c.Scope) > 0:
		c.Scope.List = c.Scope.List.Push(pda.Value{Word: name, Flags: facts})
	case facts == freeName:
		c.FailIf(c.In(unoptimised), hasFreeVariables)
		c.Scope.Flags |= childHasFree
	case c.In(nested) || facts&^(used|bound) != 0:
		all := known | facts
		c.FailIfCompiled(c.In(function) && all != known && all&(shared|deleted|global) == shared|deleted, deletesShared)
		if c.Note(name, facts); facts == shared && known&global == 0 {
			c.record(0, freeName)
		}
	}
}

func (c checker) open() pda.Value {
	pycheck.OpenBrackets.Set(c.Scope, pycheck.OpenBrackets.Of(c.Scope)+1)
	return pda.Value{List: c.Scope.List}
}

// settle notes that the bracket holds no comprehension.
func (c checker) settle() pda.Value {
	if c.uncount() == 0 {
		waiting := c.Scope.List
		c.Scope.List = c.Arg(0).List
		c.replay(waiting)
	}
	if c.Arg(1).Flags&yields != 0 {
		c.yield()
	}
	return c.Arg(1)
}

func (c checker) comprehension() {
	c.uncount()
	waiting := c.Scope.List
	c.Scope.List = c.Arg(0).List
	c.lambda()
	c.replay(waiting)
}

func (c checker) uncount() uint64 {
	pycheck.OpenBrackets.Set(c.Scope, pycheck.OpenBrackets.Of(c.Scope)-1)
	return pycheck.OpenBrackets.Of(c.Scope)
}

// replay records the facts that have waited since the opening bracket.
func (c checker) replay(waiting *pda.List) {
	for end := c.Arg(0).List; waiting != end; waiting = waiting.Rest {
		c.record(waiting.Top.Word, waiting.Top.Flags)
	}
}

// yield is judged once no bracket around it can give it a comprehension's scope.
func (c checker) yield() pda.Value {
	if pycheck.OpenBrackets.Of(c.Scope) == 0 {
		c.FailIfCompiled(!c.In(function), "'yield' outside a function")
		c.FailIf(c.In(returnsValue), valueInGenerator)
		if c.In(function | pycheck.Unreachable) {
			c.BecomeGenerator()
		}
	}
	return pda.Value{Flags: yields}
}

func (c checker) returnKeyword() { c.FailIfCompiled(!c.In(function), "'return' outside a function") }

// returning also judges code outside a function, where "if 0" lets both return and yield stand.
func (c checker) returning() {
	if c.In(function | pycheck.Unreachable) {
		c.FailIf(c.In(pycheck.HasYield), valueInGenerator)
		c.Scope.Flags |= returnsValue
	}
}

func (c checker) continueLoop() {
	c.FailIfCompiled(c.In(pycheck.InFinally), "'continue' cannot leave a finally block")
	c.LeaveLoop()
}

func (c checker) parameter() {
	name := c.Arg(0).Word
	c.refuseConstant(name)
	c.FailIf(c.Scope.Map.Get(name)&parameter != 0, "a parameter's name is repeated")
	c.Note(name, bound|parameter)
}

func (c checker) global() {
	c.FailIf(c.Scope.Map.Get(c.Arg(0).Word)&parameter != 0, "a parameter cannot be global")
	c.record(c.Arg(0).Word, global)
}

// exec reads the form without "in", where a tuple may still give the namespaces.
func (c checker) exec() {
	if c.Arg(0).Flags&isPairOrTriple == 0 {
		c.unoptimise()
	}
}

func (c checker) unoptimise() {
	if c.In(function) {
		c.FailIf(c.In(childHasFree), hasFreeVariables)
		c.Scope.Flags |= unoptimised
	}
}
