// Code generated from java.ebnf; DO NOT EDIT.

package java

import (
	_ "embed"

	"pushdown/pda"
)

//go:embed tables.bin
var encodedTables []byte

const (
	tokName = pda.FirstTerminal + iota
	tokNumber
	tokCharacter
	tokString
	tokTextBlockStart
	tokTextBlock
	tokModuleName
	tokRestrictedName
	tokYieldName
	tokGluedGreater
	tokHyphen
	tokByteOrderMark
	tokControlZ
)

const (
	actForget = pda.Action(1 + iota)
	actAnnotated
	actLeave
	actConstructor
	actModifier
	actPass
	actEnter
	actNative
	actSynchronized
	actTransient
	actVolatile
	actDefault
	actFinal
	actType
	actPermits
	actBeforeComponent
	actStatic
	actPublic
	actProtected
	actPrivate
	actAbstract
	actStrictfp
	actNumber
	actStaticField
	actSealed
	actRecordType
)
