// Code generated from go.ebnf; DO NOT EDIT.

package golang

import (
	_ "embed"

	"pushdown/pda"
)

//go:embed tables.bin
var encodedTables []byte

const (
	tokName = pda.FirstTerminal + iota
	tokNumber
	tokRune
	tokString
)

const (
	actExpressionStatement = pda.Action(1 + iota)
	actCall
	actRange
	actPass
	actParentheses
	actTypeGuard
	actRangeTargets
	actReceive
	actAssign
	actDefine
	actValues
	actTypeLiteral
	actReceiveCase
	actUnion
	actParenthesizedType
	actGenericAlias
	actPointerType
)
