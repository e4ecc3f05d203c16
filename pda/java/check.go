package java

import (
	"pushdown/pda"
	"pushdown/pda/lex"
)

// The flags of numbers, types and lists of modifiers.
const (
	annotated  uint64 = 1 << iota // a type or list that holds an annotation
	needsMinus                    // 2147483648 or 9223372036854775808L

	// Each modifier has an action, and the flag firstModifier << action. Its lexeme cannot carry
	// the flag, since a keyword is also checked while it is unfinished.
	firstModifier
	sealed = firstModifier << actSealed
	static = firstModifier << actStatic
)

// check keeps the name of the innermost class in Side's Word. The name around it waits in the
// Word of the class's header.
func check(r *pda.Reduction) pda.Value {
	first := r.Arg(0)
	switch r.Action {
	case actPass:
		return first
	case actType:
		return pda.Value{Flags: first.Flags | r.Arg(1).Flags}
	case actAnnotated:
		return pda.Value{Flags: annotated}
	case actPublic, actProtected, actPrivate, actStatic, actAbstract, actFinal, actStrictfp, actSealed,
		actNative, actSynchronized, actTransient, actVolatile, actDefault:
		return pda.Value{Flags: firstModifier << r.Action}
	case actModifier:
		added := r.Arg(1).Flags
		if first.Flags&added != 0 {
			r.Fail("repeated modifier")
		}
		return pda.Value{Flags: (first.Flags | added) &^ annotated}
	case actEnter:
		outer := r.Side().Word
		r.Side().Word = r.Arg(1).Word
		return pda.Value{Word: outer, Flags: first.Flags & sealed}
	case actLeave:
		r.Side().Word = first.Word
	case actPermits:
		if first.Flags&sealed == 0 {
			r.Fail("only a sealed class or interface can have a permits clause")
		}
		return first
	case actConstructor:
		class := r.Side().Word
		if class == 0 {
			class = lex.Hash(hostClass)
		}
		if first.Word != class {
			r.Fail("a method needs a return type, and a constructor the name of its class")
		}
	case actStaticField:
		if first.Flags&static == 0 {
			r.Fail("a field of a record must be static")
		}
	case actRecordType:
		if first.Flags&annotated != 0 {
			r.Fail("a record pattern cannot have annotations")
		}
	case actBeforeComponent:
		lex.Enter(r.Lexer(), beforeComponent)
	case actNumber:
		if first.Flags&needsMinus != 0 {
			r.Fail(tooLarge)
		}
	case actForget: // a value that stayed on the stack would keep states from converging
	}
	return pda.Value{}
}
