package python

import (
	"strings"

	"pushdown/pda"
	"pushdown/pda/lex"
	"pushdown/pda/python/pylex"
)

// In a class C the name __a stands for _C__a. That matters where a nonlocal name is looked up in
// a function around the class. The hash of "_C" waits in a collector, under that function's scope.

// spell has the lexer remember the next name, for spelling.
func (c checker) spell() { pylex.BeginPattern(c.Lexer()) }

func (c checker) spelling(name uint64) string {
	defer pylex.EndPattern(c.Lexer())
	return pylex.Spelling(c.Lexer(), name)
}

// inPlainFunction reports whether the scope is a function that no class holds. Elsewhere the names
// outside a class are mangled too.
func (c checker) inPlainFunction() bool {
	for outer := c.Scope.List; outer != nil; outer = outer.Rest {
		if outer.Top.Flags&classScope != 0 {
			return false
		}
	}
	return c.In(defScope)
}

func (c checker) classKeyword() {
	if c.inPlainFunction() {
		c.spell()
	}
}

// className gives the hash of the class's prefix, if that can matter.
func (c checker) className() pda.Value {
	name := c.Arg(0).Word
	if c.bind(name); c.inPlainFunction() {
		if stem := strings.TrimLeft(c.spelling(name), "_"); stem != "" {
			return pda.Value{Word: lex.Hash("_" + stem)}
		}
	}
	return pda.Value{}
}

// mangle returns what a nonlocal name of a class or method is called outside the class.
func (c checker) mangle(name uint64, spelling string) uint64 {
	if !strings.HasPrefix(spelling, "__") || strings.HasSuffix(spelling, "__") {
		return name
	}
	class, outer := *c.Scope, c.Scope.List
	if c.In(defScope) {
		class, outer = outer.Top, outer.Rest
	}
	if class.Flags&mangles == 0 || class.Map.Get(name)&typeVariable != 0 {
		return name
	}
	hash := outer.Rest.Top.Word
	for _, b := range []byte(spelling) {
		hash = lex.HashByte(hash, b)
	}
	return hash
}
