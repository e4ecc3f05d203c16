// Package editortest holds what the tests that drive real editors share: a server built
// from this tree, and the judging of the files that the editors save.
package editortest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pushdown/eval/judge"
)

// model is the one that the tests need installed.
const model = "HuggingFaceTB/SmolLM2-135M"

// InstallServer builds pushdown and puts it first on PATH, set to use the model, for the rest of the test.
func InstallServer(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	Run(t, "go", "build", "-buildvcs=false", "-o", dir, "pushdown/cmd/pushdown")
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("PUSHDOWN_MODEL", model)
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

const unfinished = `def add(a, b):
    """Return the sum of a and b."""
    pass


class Point:
    def __init__(self, x, y):
        self.x = x
        self.y
`

// UnfinishedFile writes a Python file with a stub on line 3 and a last line to complete, and returns its path.
func UnfinishedFile(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "point.py")
	if err := os.WriteFile(path, []byte(unfinished), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// RequireFinished ends the test unless the model has filled both gaps of an UnfinishedFile, and CPython parses it.
func RequireFinished(t *testing.T, path string) {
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
	want := strings.NewReplacer("pass", "return a + b", "self.y", "self.y = y").Replace(unfinished)
	if string(text) != want {
		t.Fatalf("the file is\n%s\nwant\n%s", text, want)
	}
}
