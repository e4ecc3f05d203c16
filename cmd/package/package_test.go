package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pushdown/pda/languages"
	"pushdown/runtime"
)

func TestTargetsAreVSCodes(t *testing.T) {
	for platform, want := range map[string]string{"linux/amd64": "linux-x64", "darwin/arm64": "darwin-arm64", "windows/amd64": "win32-x64"} {
		goos, goarch, _ := strings.Cut(platform, "/")
		if got := target(goos, goarch); got != want {
			t.Errorf("%s is %s, want %s", platform, got, want)
		}
	}
}

func TestNoticesAreOfThePinnedRuntime(t *testing.T) {
	if !strings.Contains(noticesURL, "/onnxruntime-"+runtime.Version+"-") {
		t.Errorf("noticesURL is not a wheel of ONNX Runtime %s", runtime.Version)
	}
}

func TestExtensionServesEveryLanguage(t *testing.T) {
	manifest, err := os.ReadFile("../../" + extensionSource + "/package.json")
	if err != nil {
		t.Fatal(err)
	}
	for _, language := range languages.All {
		if !slices.ContainsFunc(language.EditorIDs, func(id string) bool { return bytes.Contains(manifest, []byte(`"onLanguage:`+id+`"`)) }) {
			t.Errorf("the extension's activationEvents lack %s", language.Name)
		}
	}
}

func TestArchivesKeepTheExecutableBit(t *testing.T) {
	files := fstest.MapFS{"pushdown": {Mode: 0o755}, "LICENSE": {Mode: 0o644}}
	want := map[string]fs.FileMode{"pushdown": 0o755, "LICENSE": 0o644}

	var packed bytes.Buffer
	if err := packTar(&packed, files); err != nil {
		t.Fatal(err)
	}
	unzipped, err := gzip.NewReader(&packed)
	if err != nil {
		t.Fatal(err)
	}
	got, members := map[string]fs.FileMode{}, tar.NewReader(unzipped)
	for header, err := members.Next(); err == nil; header, err = members.Next() {
		got[header.Name] = header.FileInfo().Mode()
	}
	if !maps.Equal(got, want) {
		t.Errorf("tar holds %v, want %v", got, want)
	}

	packed.Reset()
	clear(got)
	if err := packZip(&packed, files); err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.File {
		got[file.Name] = file.Mode()
	}
	if !maps.Equal(got, want) {
		t.Errorf("zip holds %v, want %v", got, want)
	}
}

func TestLicencesAreCopiedOrMissed(t *testing.T) {
	dir := t.TempDir()
	if err := copyLicences(dir, "example.org/a", fstest.MapFS{"License.txt": {}, "NOTICE": {}, "a.go": {}}); err != nil {
		t.Fatal(err)
	}
	got, _ := fs.Glob(os.DirFS(dir), "*/*/*")
	if want := []string{"example.org/a/License.txt", "example.org/a/NOTICE"}; !slices.Equal(got, want) {
		t.Errorf("copied %v, want %v", got, want)
	}
	if err := copyLicences(dir, "example.org/b", fstest.MapFS{"b.go": {}}); err == nil || !strings.Contains(err.Error(), "example.org/b") {
		t.Errorf("a component with no licence gave %v", err)
	}
}
