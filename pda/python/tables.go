// Code generated from python.ebnf; DO NOT EDIT.

package python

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
	tokBytes
	tokFstringStart
	tokTstringStart
	tokFstringEnd
	tokNewline
	tokIndent
	tokDedent
)

const (
	actEndDefinition = pda.Action(1 + iota)
	actFunction
	actEndTry
	actEndBlock
	actDecorator
	actBind
	actCollect
	actLeave
	actStatement
	actEndTryBody
	actWrapTry
	actHeader
	actFirst
	actClass
	actEnterAnnotation
	actForHeader
	actTry
	actFinally
	actWith
	actCase
	actClassName
	actWalrus
	actEndLambda
	actAugmentedValue
	actBareAnnotation
	actAnnotatedValue
	actReturnedValue
	actBreak
	actContinue
	actLoop
	actExcept
	actAsync
	actTarget
	actSequence
	actAppend
	actCaseHeader
	actClassKeyword
	actTypeParameter
	actLambda
	actAugment
	actEndAnnotated
	actAlias
	actReturn
	actReturning
	actFrom
	actImportAll
	actGlobal
	actNonlocal
	actSpell
	actNonlocalName
	actNextTarget
	actWithItem
	actStarred
	actEndPattern
	actSettle
	actParameter
	actAssign
	actAnnotate
	actDelete
	actImport
	actDottedName
	actGlobalName
	actStarTarget
	actExceptGroup
	actName
	actAttribute
	actCall
	actSubscript
	actAsPattern
	actOpen
	actFirstKeyword
	actKeyword
	actNotEqual
	actDiamond
	actYield
	actYieldFrom
	actImportedName
	actGroup
	actEmptySequence
	actEndSequence
	actSingleton
	actEndList
	actEndComprehension
	actSlices
	actOrPattern
	actBeforeCapture
	actCapture
	actSubpatterns
	actAwait
	actString
	actEndFirstIterable
	actStarredSlice
	actLiteralPattern
	actAlternative
	actLiteralAlternative
	actStarPattern
	actStarName
	actOpenParenthesis
	actFirstIterable
	actEndIterable
	actComplex
	actConjugate
	actTextKey
	actBytesKey
	actNoneKey
	actTrueKey
	actCapturePattern
	actWholePattern
	actIterable
	actNegate
	actConcatenate
	actLeadingName
	actBeforeRest
	actPatternName
	actComprehension
	actComprehensionFor
	actKey
	actFirstAttributeKey
	actKeyName
	actAttributeKey
)
