package golang

import "pushdown/pda"

// The flags of an expression, a list of them, or a type.
const (
	isName    = 1 << iota // of a list: every item is one
	isNumber              // a literal
	isString              // a literal
	isCall                // perhaps in parentheses
	isReceive             // perhaps in parentheses
	hasTwo                // items, or more
	hasThree              // items, or more
	defines               // the targets of := rather than of =

	likeOperator // a type that begins with * or (, and so could continue an expression
	isLiteral    // a type literal or a ~ term, perhaps in parentheses
	surelyType   // a constraint with a literal where go/parser looks for one
)

func check(r *pda.Reduction) pda.Value { return pda.Value{Flags: judge(r, r.Arg(0).Flags)} }

func judge(r *pda.Reduction, flags uint64) uint64 {
	switch r.Action {
	case actPass, actAssign:
		return flags
	case actCall:
		return isCall
	case actReceive:
		return isReceive
	case actParentheses:
		return flags &^ isName
	case actValues:
		if flags&hasTwo != 0 {
			flags |= hasThree
		}
		return flags&(hasThree|r.Arg(1).Flags&isName) | hasTwo
	case actDefine:
		if flags&isName == 0 {
			r.Fail("only names can stand before :=")
		}
		return flags | defines
	case actTypeLiteral:
		return isLiteral
	case actParenthesizedType:
		return flags&isLiteral | likeOperator
	case actPointerType:
		return literalIn(flags) | likeOperator
	case actUnion:
		return flags | literalIn(r.Arg(1).Flags)
	case actGenericAlias:
		if flags&(likeOperator|isLiteral|surelyType) == likeOperator {
			r.Fail("these brackets read as an array length; add a comma after the type parameter")
		}
	case actExpressionStatement:
		// A bare string is the idiom for a deliberate compile error, found in Go's own library.
		if flags&(isCall|isReceive|isString) == 0 {
			r.Fail("only a call or a receive can be a statement")
		}
	case actReceiveCase:
		if flags&isReceive == 0 {
			r.Fail("a case of select must send or receive")
		}
	case actRangeTargets:
		if flags&hasThree != 0 {
			r.Fail("range assigns at most two variables")
		}
	case actTypeGuard:
		if r.Has(0) && flags&(defines|hasTwo) != defines {
			r.Fail("a type switch can only define one name, with :=")
		}
	case actRange:
		if flags&isNumber != 0 {
			r.Require(122)
		}
	}
	return 0
}

func literalIn(part uint64) uint64 {
	if part&isLiteral != 0 {
		return surelyType
	}
	return 0
}
