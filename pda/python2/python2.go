// Package python2 is Python 2.7, as CPython judges a file of it.
//
// It has the lexer of Python 3 and the same design, but the compiler's rules are others: they are
// mostly about which names a function shares with those inside it (scope.go).
package python2

import (
	"regexp"
	"slices"
	"sync"

	"pushdown/pda"
	"pushdown/pda/python"
	"pushdown/pda/python/pycheck"
	"pushdown/pda/python/pylex"
)

//go:generate go run pushdown/pda/grammar/generate python2.ebnf

// Language is Python 2. It shares its extensions with Python 3, so a setting or a "#!" line chooses it.
var Language = &pda.Language{
	Spec: spec(),
	Load: sync.OnceValue(func() *pda.Automaton {
		tables := pda.MustDecodeTables(encodedTables)
		return &pda.Automaton{Tables: tables, Lexer: pylex.New(tables), Check: check, Inherited: yields}
	}),
}

func spec() pda.Spec {
	s := python.Language.Spec
	s.Name, s.Extensions, s.EditorIDs = "python2", []string{".py", ".pyw"}, []string{"python", "python2"}
	s.Interpreter = regexp.MustCompile(`^#!.*\b(python|pypy)2[.\d]*(\s|$)`)
	s.VersionFile, s.VersionPattern = "", nil

	newer := regexp.MustCompile(`^(async|match|case|except\*) `).MatchString
	s.Clauses = slices.DeleteFunc(slices.Clone(s.Clauses), newer)
	s.Recovery.StandIns = slices.DeleteFunc(slices.Clone(s.Recovery.StandIns), func(in pda.StandIn) bool { return newer(in.Text) })
	return s
}

// A checker runs one action.
type checker struct{ pycheck.Checker }

// Actions either give their rule a value, or only look at it and pass its contents on.
var (
	builders = [...]func(checker) pda.Value{
		actFirst: checker.First, actHeader: checker.header, actCondition: checker.condition, actStatement: checker.statement,
		actName: checker.name, actAttribute: checker.attribute, actSubscript: checker.subscript, actString: checker.text,
		actTuple: checker.tuple, actSequence: checker.sequence, actAppend: checker.append,
		actFirstArgument: checker.firstArgument, actArgument: checker.argument,
		actFirstKeyword: checker.firstKeyword, actKeyword: checker.keyword, actGroupedKeyword: checker.groupedKeyword,
		actBeforeInnerKeyword: checker.beforeInnerKeyword, actInnerKeyword: checker.innerKeyword,
		actOpen: checker.open, actSettle: checker.settle, actYield: checker.yield,
		actSuspend: checker.Pop, actEndScope: checker.endScope,
		actDottedName: checker.dottedName, actImportedName: checker.importedName,
		actLoop: checker.Loop, actMark: checker.Mark, actTry: checker.Try, actEndTryBody: checker.EndTryBody, actFinally: checker.Finally,
	}
	observers = [...]func(checker){
		actAssign: checker.assign, actAugment: checker.augment, actDelete: checker.delete, actBind: checker.bindName,
		actFunction: checker.function, actLambda: checker.lambda, actClass: checker.class, actParameter: checker.parameter,
		actComprehension: checker.comprehension, actResume: checker.resume,
		actGlobal: checker.global, actExec: checker.exec, actReturn: checker.returnKeyword, actReturning: checker.returning,
		actImportModule: checker.importModule, actFrom: checker.from, actImportAll: checker.importAll,
		actBreak: checker.LeaveLoop, actContinue: checker.continueLoop, actWithItem: checker.WithItem,
		actEndBlock: checker.EndBlock, actWrapTry: checker.WrapTry, actEndTry: checker.EndTry,
	}
)

func check(r *pda.Reduction) pda.Value {
	c := checker{pycheck.Checker{Reduction: r, Scope: r.Side(), Python2: true}}
	if int(r.Action) < len(builders) && builders[r.Action] != nil {
		return builders[r.Action](c)
	}
	observers[r.Action](c)
	return pda.Value{Flags: r.Inherited()}
}
