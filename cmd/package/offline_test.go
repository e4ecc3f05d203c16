//go:build integration && linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pushdown/internal/fetch"
)

// The archive and a model's published files must be enough on a machine that never had a network.
func TestArchiveWorksOffline(t *testing.T) {
	t.Chdir("../..")
	r, err := prepare(t.Context(), t.TempDir(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	archive, err := r.buildArchive(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	machine := t.TempDir()
	if _, err := output(t.Context(), machine, "tar", "-xzf", archive); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"LICENSE", "licenses/onnxruntime/LICENSE", "licenses/onnxruntime/ThirdPartyNotices.txt", "editors/nvim/plugin/pushdown.lua", "docs/install.md"} {
		if _, err := os.Stat(filepath.Join(machine, r.name(), name)); err != nil {
			t.Error(err)
		}
	}

	installed, err := fetch.Home("models", "HuggingFaceTB", "SmolLM2-135M")
	if err != nil {
		t.Fatal(err)
	}
	published := map[string]string{}
	for _, name := range []string{"config.json", "tokenizer.json", "model.safetensors"} {
		published[name] = filepath.Join(installed, name)
	}
	if err := stage(filepath.Join(machine, "model"), published); err != nil {
		t.Fatalf("%v: run `pushdown pull SmolLM2-135M`", err)
	}
	source := "import json\n\n\ndef load(path):\n    with open(path) as file:\n        return json.lo\n"
	if err := os.WriteFile(filepath.Join(machine, "a.py"), []byte(source), 0o644); err != nil {
		t.Fatal(err)
	}

	offline := func(arguments ...string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "unshare", append([]string{"--map-root-user", "--net", filepath.Join(machine, r.name(), "pushdown")}, arguments...)...)
		cmd.Dir, cmd.Env = machine, []string{"PUSHDOWN_HOME=" + filepath.Join(machine, "cache")}
		printed, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", cmd, err, printed)
		}
		return string(printed)
	}
	if got := offline("--version"); !strings.HasSuffix(got, " "+r.version+"\n") {
		t.Errorf("the version is %q, want %s", got, r.version)
	}
	if got := offline("complete", "--model", "./model", "a.py:6:23"); !strings.Contains(got, "ad(file)") {
		t.Errorf("the suggestion is %q, want the rest of json.load(file)", got)
	}
}
