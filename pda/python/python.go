// Package python is Python 3, as CPython 3.14's compile judges it.
//
// The side checks follow the compiler's symbol table in a single pass. A reading's Side is the
// innermost scope (scope.go), which knows its open blocks and the names that it has
// met (names.go). An expression's value says what may be done to it (targets.go), and what it
// contains that a comprehension around it would care about (comprehensions.go).
package python

import (
	"regexp"
	"sync"

	"pushdown/pda"
	"pushdown/pda/python/pycheck"
	"pushdown/pda/python/pylex"
)

//go:generate go run pushdown/pda/grammar/generate python.ebnf

// Language is Python 3.
var Language = &pda.Language{
	Spec: pda.Spec{
		Name:        "python",
		Extensions:  []string{".py", ".pyi", ".pyw"},
		EditorIDs:   []string{"python"},
		Interpreter: regexp.MustCompile(`^#!.*\b(python|pypy)(3[.\d]*\w?)?(\s|$)`),

		VersionFile:    "pyproject.toml",
		VersionPattern: regexp.MustCompile(`(?m)^\s*requires-python\s*=\s*["'](?:[^"']*,)?\s*(?:>=?|~=|===?)\s*(3\.\d+)`),

		LineComment: "#",
		Quotes:      `"'`,
		Indent:      "    ",
		Offside:     true,
		BlockOpener: ":",
		EmptyBody:   "pass",
		Decorator:   "@",
		Clauses:     []string{"else:", "elif x", "except:", "finally:", "case x"},
		StubBody:    regexp.MustCompile(`^r?\s*(pass|\.\.\.|raise NotImplementedError(\(\s*\))?)?$`),

		FunctionLead:  "def ",
		Recovery:      recovery,
		NotebookMagic: regexp.MustCompile(`^\s*(([\w.,\s]+=\s*)?(%%?[A-Za-z]|![^=])|\?|[\w.*]+\?\??\s*$)`),
	},
	Load: sync.OnceValue(func() *pda.Automaton {
		tables := pda.MustDecodeTables(encodedTables)
		return &pda.Automaton{Tables: tables, Lexer: pylex.New(tables), Check: check, Inherited: contents}
	}),
}

// A checker runs one action.
type checker struct{ pycheck.Checker }

// Actions either give their rule a value, or only look at it and pass its contents on.
var (
	builders = [...]func(checker) pda.Value{
		actFirst: checker.First, actHeader: checker.header, actStatement: checker.statement,

		actName: checker.name, actAttribute: checker.attribute, actSubscript: checker.subscript, actCall: checker.call,
		actString: checker.text, actGroup: checker.group, actStarred: checker.starred,
		actSequence: checker.sequence, actAppend: checker.append, actSingleton: checker.singleton,
		actEmptySequence: checker.emptySequence, actEndSequence: checker.endSequence, actEndList: checker.endList,
		actSlices: checker.slices, actStarredSlice: checker.starredSlice,
		actNextTarget: checker.nextTarget, actStarTarget: checker.starTarget,
		actAnnotate: checker.annotate, actEndAnnotated: checker.endAnnotated,
		actFirstKeyword: checker.firstKeyword, actKeyword: checker.keyword,

		actOpen: checker.open, actOpenParenthesis: checker.openParenthesis, actSettle: checker.settle,
		actComprehension: checker.comprehension, actFirstIterable: checker.firstIterable,
		actEndFirstIterable: checker.endFirstIterable, actEndComprehension: checker.endComprehension,
		actIterable: checker.iterable, actWalrus: checker.walrus, actAwait: checker.await, actYield: checker.yield,
		actEndLambda: checker.endLambda, actLeave: checker.leave, actDottedName: checker.dottedName,
		actImportedName: checker.importedName, actClassName: checker.className,

		actLoop: checker.Loop, actForHeader: checker.forHeader, actWith: checker.Mark, actTry: checker.Try,
		actEndTryBody: checker.EndTryBody, actExcept: checker.except, actExceptGroup: checker.exceptGroup,
		actFinally: checker.Finally,

		actCaseHeader: checker.caseHeader, actEndPattern: checker.endPattern, actAsPattern: checker.asPattern,
		actAlternative: checker.alternative, actLiteralAlternative: checker.literalAlternative, actOrPattern: checker.orPattern,
		actLeadingName: checker.leadingName, actStarName: checker.starName,
		actCapturePattern: checker.capturePattern, actCapture: checker.capture, actSubpatterns: checker.subpatterns,
		actStarPattern: checker.starPattern, actWholePattern: checker.wholePattern, actLiteralPattern: checker.nothing,
		actKey: checker.key, actFirstAttributeKey: checker.firstAttributeKey, actAttributeKey: checker.attributeKey,
		actNegate: checker.negate, actComplex: checker.complex, actConjugate: checker.conjugate, actConcatenate: checker.concatenate,
		actTextKey: checker.textKey, actBytesKey: checker.bytesKey, actNoneKey: checker.noneKey, actTrueKey: checker.trueKey,
	}
	observers = [...]func(checker){
		actAssign: checker.assign, actTarget: checker.assign, actDelete: checker.delete, actAugment: checker.augment,
		actAugmentedValue: checker.augmentedValue, actAnnotatedValue: checker.annotatedValue,
		actBareAnnotation: checker.bareAnnotation, actReturnedValue: checker.returnedValue, actDecorator: checker.decorator,
		actNotEqual: checker.notEqual, actDiamond: checker.diamond,

		actCollect: checker.collect, actParameter: checker.parameter, actTypeParameter: checker.typeParameter,
		actFunction: checker.function, actClass: checker.class, actEndDefinition: checker.endDefinition,
		actLambda: checker.lambda, actAlias: checker.alias,
		actEnterAnnotation: checker.enterAnnotation,
		actReturn:          checker.returnKeyword, actReturning: checker.returning, actYieldFrom: checker.yieldFrom, actAsync: checker.async,

		actBind: checker.bindName, actGlobal: checker.global, actGlobalName: checker.globalName,
		actNonlocal: checker.nonlocal, actNonlocalName: checker.nonlocalName,
		actSpell: checker.spell, actClassKeyword: checker.classKeyword,
		actImport: checker.importName, actFrom: checker.from, actImportAll: checker.importAll,

		actComprehensionFor: checker.comprehensionFor, actEndIterable: checker.endIterable,

		actBreak: checker.LeaveLoop, actContinue: checker.continueLoop, actWithItem: checker.WithItem,
		actEndBlock: checker.EndBlock, actWrapTry: checker.WrapTry, actEndTry: checker.EndTry,

		actCase: checker.nextCase, actBeforeCapture: checker.beforeCapture, actBeforeRest: checker.beforeRest,
		actPatternName: checker.patternName, actKeyName: checker.keyName,
	}
)

func check(r *pda.Reduction) pda.Value {
	c := checker{pycheck.Checker{Reduction: r, Scope: r.Side()}}
	if int(r.Action) < len(builders) && builders[r.Action] != nil {
		return builders[r.Action](c)
	}
	observers[r.Action](c)
	return pda.Value{Flags: r.Inherited()}
}

func (c checker) nothing() pda.Value { return pda.Value{} }
