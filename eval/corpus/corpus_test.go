package corpus

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"pushdown/pda"
)

var golang = &pda.Language{Spec: pda.Spec{Name: "go", Extensions: []string{".go"}}}

func describe(t *testing.T, files []File) (lines []string) {
	for _, f := range files {
		text, err := f.Read()
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, fmt.Sprint(filepath.ToSlash(f.Name), " ", text, " ", f.Invalid))
	}
	return lines
}

func TestListsFoldersArchivesAndRows(t *testing.T) {
	t.Chdir(t.TempDir())
	tree := fstest.MapFS{"b.go": {Data: []byte("B")}, "a/a.go": {Data: []byte("A")}, "c.txt": {}}
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, err := range []error{
		writer.AddFS(tree), writer.Close(), os.CopyFS("dir", tree), os.Mkdir("empty", 0o700),
		os.WriteFile("src.zip", archive.Bytes(), 0o600),
		os.WriteFile("set.jsonl", []byte(`{"name": "r", "valid": false, "text": "R"}`+"\n"), 0o600),
		os.WriteFile("other.jsonl", []byte(`{"prompt": "P"}`), 0o600),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	files, err := List(golang, "dir", "src.zip", "set.jsonl")
	want := []string{"dir/a/a.go A false", "dir/b.go B false", "src.zip/a/a.go A false", "src.zip/b.go B false", "set.jsonl/r R true"}
	if got := describe(t, files); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	if a, b := describe(t, Sample(files, 3, 7)), describe(t, Sample(files, 3, 7)); len(a) != 3 || !slices.Equal(a, b) {
		t.Errorf("one seed gave %q and %q", a, b)
	}
	for _, path := range []string{"missing", "empty", "other.jsonl"} {
		if _, err := List(golang, path); err == nil {
			t.Errorf("listed %s", path)
		}
	}
}

func TestDefaultsToTheStandardLibrary(t *testing.T) {
	if files, err := List(golang); len(files) < 1000 {
		t.Errorf("got %d files, %v", len(files), err)
	}
}
