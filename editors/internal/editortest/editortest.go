// Package editortest holds what the tests that drive real editors share: a server built
// from this tree, and the judging of the files that the editors save.
package editortest

import (
	"os"
	"os/exec"
	"testing"

	"pushdown/eval/judge"
)

// Model is the one that the tests need installed.
const Model = "HuggingFaceTB/SmolLM2-135M"

// InstallServer builds pushdown and puts it first on PATH, set to use Model, for the rest of the test.
func InstallServer(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	Run(t, "go", "build", "-buildvcs=false", "-o", dir, "pushdown/cmd/pushdown")
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("PUSHDOWN_MODEL", Model)
}

// Run returns a program's output, and ends the test if the program fails.
func Run(t *testing.T, program string, args ...string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
	return string(output)
}

// ParsedPython returns a file's text, and ends the test unless CPython parses it.
func ParsedPython(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	python, err := judge.Open("python")
	if err != nil {
		t.Fatal(err)
	}
	defer python.Close()
	if verdict, err := python.Check(string(text)); err != nil || !verdict.Valid {
		t.Fatalf("CPython refuses the file: %+v, %v\n%s", verdict, err, text)
	}
	return string(text)
}
