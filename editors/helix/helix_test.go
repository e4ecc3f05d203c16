//go:build integration

// Package helix_test runs languages.toml in real Helix, in a tmux of its own.
package helix_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"pushdown/editors/internal/editortest"
)

func TestDropdownAndAction(t *testing.T) {
	editortest.InstallServer(t)
	path := editortest.UnfinishedFile(t)
	h := startHelix(t, path)

	// Until the server has started, and then the model has loaded, a request may get nothing.
	h.await(`Implement function`, "Escape", "3G", "Space", "a")
	h.press("Enter")
	h.await(`return a \+ b`)

	h.press("g", "e", "A")
	h.await(`y = y +text`, "C-x")
	h.await(`self\.y = y`, "Tab")
	h.press("Enter", "Escape")
	h.await(`NOR`)
	h.press(":write", "Enter")
	h.await(`written`)
	editortest.RequireFinished(t, path)
}

type helix struct {
	t      *testing.T
	socket string
}

func startHelix(t *testing.T, path string) helix {
	// Only Pushdown is on Helix's PATH, so that other servers add nothing to its menus.
	server, err := exec.LookPath("pushdown")
	if err != nil {
		t.Fatal(err)
	}
	editor, err := exec.LookPath("hx")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "helix"), os.DirFS(".")); err != nil {
		t.Fatal(err)
	}
	h := helix{t, filepath.Join(dir, "tmux")}
	h.tmux("-f", os.DevNull, "new-session", "-d", "-x", "100", "-y", "30", "-c", filepath.Dir(path),
		"env", "PATH="+filepath.Dir(server), "XDG_CONFIG_HOME="+dir, editor, "--log", filepath.Join(dir, "log"), path)
	t.Cleanup(func() {
		if err := exec.Command("tmux", "-S", h.socket, "kill-server").Run(); err != nil {
			t.Error(err)
		}
	})
	h.await(`NOR`)
	return h
}

func (h helix) tmux(args ...string) string {
	return editortest.Run(h.t, "tmux", append([]string{"-S", h.socket}, args...)...)
}

func (h helix) press(keys ...string) {
	for _, key := range keys {
		h.tmux("send-keys", key)
		if key == "Escape" {
			time.Sleep(200 * time.Millisecond) // A key right after it would be read as Alt and that key.
		}
	}
}

// await waits for the screen to match, and presses the keys again every few seconds until it does.
func (h helix) await(pattern string, keys ...string) {
	h.t.Helper()
	want := regexp.MustCompile(pattern)
	var screen string
	var pressed time.Time
	for start := time.Now(); time.Since(start) < 2*time.Minute; time.Sleep(50 * time.Millisecond) {
		if screen = h.tmux("capture-pane", "-p"); want.MatchString(screen) {
			return
		}
		if time.Since(pressed) > 3*time.Second {
			h.press(keys...)
			pressed = time.Now()
		}
	}
	h.t.Fatalf("the screen never matched %s:\n%s", pattern, screen)
}
