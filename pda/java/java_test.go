package java

import (
	"strings"
	"testing"

	"pushdown/pda"
	"pushdown/pda/grammar/grammartest"
)

const casesPath = "testdata/cases.txt"

func TestTablesAreFresh(t *testing.T) { grammartest.Fresh(t, "java.ebnf", Language) }

func TestCases(t *testing.T) { grammartest.RunCases(t, Language, grammartest.ReadCases(t, casesPath)) }

func TestStartSymbols(t *testing.T) {
	m := Language.NewMachine(pda.Options{})
	accepts := func(start pda.Start, text string) bool {
		m.Begin(start)
		return m.Feed(text) && m.End()
	}
	if !accepts(pda.Statement, "int x = 1;") || accepts(pda.Statement, "f(); g();") ||
		!accepts(pda.Function, "@A static void f() {}") || !accepts(pda.Function, "Main() {}") ||
		accepts(pda.Function, "Other() {}") || accepts(pda.Function, "int x;") {
		t.Error("a start symbol took the wrong text")
	}
}

func TestAByteOrderMarkIsNamedAndCanBeForgiven(t *testing.T) {
	if err := Language.Check("\ufeffclass A {}", 0); err == nil || !strings.Contains(err.Message, "byte order mark") {
		t.Errorf("got %v, want a message that names the byte order mark", err)
	}
	m := Language.NewMachine(pda.Options{})
	m.Feed("\ufeffclass A {\n")
	if m.Forgive(); !m.Feed("}") || !m.End() {
		t.Error("the text after the mark was refused")
	}
}

func TestRegions(t *testing.T) {
	for text, want := range map[string]pda.Region{
		"x /": pda.Code, "// a\\": pda.LineComment, "// a\r": pda.Code, `// \u000a`: pda.Code, "/** a": pda.BlockComment,
		`"`: pda.ShortString, `""`: pda.Code, `"\u00`: pda.ShortString, `"""`: pda.LongString, "\"\"\"\n\"\"": pda.LongString,
	} {
		m := Language.NewMachine(pda.Options{})
		if !m.Feed("Object o = "+text) || m.Region() != want {
			t.Errorf("after %q: region %d, want %d", text, m.Region(), want)
		}
	}
}

func TestStatesConverge(t *testing.T) {
	grammartest.Converges(t, Language, "class A { void f() {\n", "\n", "f();", "a<b> c;", "x = 1e999;", "class B {}", "a: {}", "f(); g();")
	grammartest.Converges(t, Language, "class A { void f() {\n", " {\n", "while (a)", "for (int i : x)", "label:")
	grammartest.Converges(t, Language, "class A {\n", "\n", "int a;", "B() {}", "static {}", "final final class B {}", "enum E {}")
	grammartest.Converges(t, Language, "class A {\n", " {\n", "void f()", "@A public <T> T g(int a) throws E", "static int h()")
	grammartest.Converges(t, Language, "enum E {\n", ",\n", "A", "@A B(1)")
	grammartest.Converges(t, Language, "class A { int[] a = {a,\n", ",\n", "a", "1", "f()")
	grammartest.Converges(t, Language, "package a; class Z {}\n", "\n", "class A {}", "enum B {}", "class A {} class B {}")
}

func TestDeepNestingStaysWithinTheLimits(t *testing.T) {
	for _, pair := range [][2]string{
		{"(", ")"}, {"f(a < b, ", ")"}, {"(A) ", ""}, {"(a) -> ", ""}, {"a < b ? -1 : ", ""}, {"a < b && ", ""},
		{"f((A<B> a) -> { if (a) {} else if (", ") {} })"}, {"new A() { int a = ", "; }"},
		{"switch (a) { case B(C c) -> ", "; }"},
	} {
		if err := Language.Check("Object o = "+nest(pair[0], pair[1])+";", 0); err != nil {
			t.Errorf("nested %s: %v", pair, err)
		}
	}
	for _, statement := range []string{
		"x = (" + nest("A<B, ", ">") + ") y;", "x = " + nest("A<", ">") + "::new;", nest("if (a) {} else ", "") + "();",
		"x = y instanceof " + strings.Replace(nest("A(", ")"), "x", "", 1) + ";",
	} {
		if err := Language.Check("void f() { "+statement+" }", 0); err != nil {
			t.Errorf("nested %.30s: %v", statement, err)
		}
	}
}

func nest(opener, closer string) string {
	const depth = 1000
	return strings.Repeat(opener, depth) + "x" + strings.Repeat(closer, depth)
}

func TestVersionPattern(t *testing.T) {
	for manifest, want := range map[string]string{
		"<version>1.9</version><maven.compiler.source>1.8</maven.compiler.source>": "8",
		"<release>${java.version}</release><java.version>21</java.version>":        "21",
		"<source>src/main</source><release> 17 </release>":                         "17",
	} {
		if match := Language.VersionPattern.FindStringSubmatch(manifest); match == nil || match[1] != want {
			t.Errorf("%s: got %q, want version %s", manifest, match, want)
		}
	}
}

func FuzzEveryPrefixOfAValidFileIsViable(f *testing.F) {
	for _, c := range grammartest.ReadCases(f, casesPath) {
		f.Add(c.Text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if viable := grammartest.ViableLength(t, Language, text, 0); viable < len(text) && Language.Check(text, 0) == nil {
			t.Errorf("accepted %q, but not its first %d bytes", text, viable+1)
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		newLexer(pda.MustDecodeTables(encodedTables))
	}
}
