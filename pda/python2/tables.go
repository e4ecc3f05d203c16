// Code generated from python2.ebnf; DO NOT EDIT.

package python2

import (
	_ "embed"

	"pushdown/pda"
)

//go:embed tables.bin
var encodedTables []byte

const (
	tokName = pda.FirstTerminal + iota
	tokNumber
	tokImaginary
	tokString
	tokNewline
	tokIndent
	tokDedent
)

const (
	actEndScope = pda.Action(1 + iota)
	actHeader
	actEndTry
	actName
	actFunction
	actStatement
	actEndBlock
	actEndTryBody
	actWrapTry
	actClass
	actSettle
	actFirstArgument
	actArgument
	actFirst
	actBind
	actCondition
	actTry
	actFinally
	actOpen
	actFirstKeyword
	actKeyword
	actResume
	actParameter
	actBreak
	actContinue
	actLoop
	actMark
	actGroupedKeyword
	actBeforeInnerKeyword
	actInnerKeyword
	actLambda
	actSuspend
	actAugment
	actExec
	actReturn
	actReturning
	actFrom
	actImportAll
	actSequence
	actAppend
	actAssign
	actDelete
	actImportModule
	actDottedName
	actGlobal
	actWithItem
	actComprehension
	actYield
	actImportedName
	actAttribute
	actSubscript
	actString
	actTuple
)
