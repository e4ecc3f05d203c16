package exact

import (
	"testing"

	"pushdown/pda"
	"pushdown/pda/java"
	"pushdown/pda/python"
	"pushdown/pda/python2"
)

func TestHardEndingsAreFound(t *testing.T) {
	for language, texts := range map[*pda.Language][]string{
		java.Language: {
			"module a {} /*\xf0",
			"T record(A a.b.\\",
		},
		python2.Language: {
			"[a, {b: (yield",
			"def f():\n exec a\n {b + c for del",
			"def f():\n exec a\n g(*`lambda b: 0 != (c",
			"def f():\n exec a\n g(*`lambda b: 0 != (c, d",
		},
		python.Language: {
			"match a:\n case (b, c, [d, *e], {1: f}) |",
			"match a:\n case C(b, c, d as e) | a \\",
			"match a:\n case [b, c, d] | C(e={}",
			"def f():\n class A:\n  nonlocal a, b\n  for c in d: e\n g, {~(*",
			"def f():\n class A: nonlocal __a",
			"[lambda: (await a @ [z :",
			"def f():\n while a:\n   class A: nonlocal b\n class B(c=u'\\N{EN",
		},
	} {
		f := newFinisher(language, dialects[language.Name])
		for _, text := range texts {
			if ending, ok := f.finish(text); !ok || language.Check(text+ending, 0) != nil {
				t.Errorf("%s: %q was not finished: %q", language.Name, text, ending)
			}
		}
	}
}
