package python2

import (
	"pushdown/pda"
	"pushdown/pda/lex"
	"pushdown/pda/python/pycheck"
	"pushdown/pda/python/pylex"
)

var futureName = lex.Hash("__future__")

// header ends the first line of a compound statement, and keeps only the mark of its block.
func (c checker) header() pda.Value {
	c.Scope.Flags |= pycheck.PastFutures
	return c.Arg(0)
}

// condition is header for an if or while.
func (c checker) condition() pda.Value {
	mark := c.header()
	if c.Arg(1).Flags&pylex.Zero != 0 {
		c.Scope.Flags |= pycheck.Unreachable
	}
	return mark
}

func (c checker) statement() pda.Value {
	if c.Arg(0).Flags&isString != 0 && !c.In(sawDocstring) {
		c.Scope.Flags |= sawDocstring
	} else if !c.In(importingFutures) {
		c.Scope.Flags |= pycheck.PastFutures
	}
	if c.In(importingPrint) {
		pylex.UsePrintFunction(c.Lexer())
	}
	if c.Scope.Flags &^= importingFutures | importingPrint; c.In(pycheck.PastFutures) {
		c.Scope.Flags |= sawDocstring
	}
	return pda.Value{}
}

func (c checker) dottedName() pda.Value { return pda.Value{Word: c.Arg(0).Word, Flags: isDotted} }

func (c checker) importModule() {
	if module := c.Arg(0); module.Flags&isDotted != 0 {
		c.record(module.Word, bound)
	} else {
		c.bind(module.Word)
	}
}

func (c checker) from() {
	if module := c.Arg(0); module.Word == futureName && module.Flags&isDotted == 0 {
		c.FailIf(c.In(pycheck.PastFutures|function|class), "imports from __future__ must come first in the file")
		c.Scope.Flags |= importingFutures
	}
}

func (c checker) importAll() {
	c.FailIf(c.In(importingFutures), "no such feature in __future__")
	c.unoptimise()
}

func (c checker) importedName() pda.Value {
	if name := c.Arg(0).Word; c.In(importingFutures) {
		c.FailIf(!c.OneOf(name, pycheck.Features), "no such feature in __future__")
		switch name {
		case lex.Hash("print_function"):
			c.Scope.Flags |= importingPrint
		case lex.Hash("unicode_literals"):
			pylex.UseUnicodeLiterals(c.Lexer())
		}
	}
	return c.Arg(0)
}
