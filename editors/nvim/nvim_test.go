//go:build integration

// Package nvim_test runs the plugin's scenarios, which are in test/, in real Neovim.
package nvim_test

import (
	"testing"

	"pushdown/editors/internal/editortest"
)

func TestWithScriptedServer(t *testing.T) {
	runSuites(t, "ghost_text", "mappings", "commands")
}

func TestWithRealServer(t *testing.T) {
	editortest.InstallServer(t)
	runSuites(t, "real_server", "install")
}

func runSuites(t *testing.T, suites ...string) {
	for _, suite := range suites {
		t.Run(suite, func(t *testing.T) {
			t.Log(editortest.Run(t, "nvim", "--clean", "-l", "test/run.lua", suite))
		})
	}
}
