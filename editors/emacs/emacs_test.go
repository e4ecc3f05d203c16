//go:build integration

// Package emacs_test runs pushdown.el in real Emacs.
package emacs_test

import (
	"testing"

	"pushdown/editors/internal/editortest"
)

func TestDropdownAndAction(t *testing.T) {
	editortest.InstallServer(t)
	path := editortest.UnfinishedFile(t)
	editortest.Run(t, "emacs", "-Q", "--batch", "-l", "pushdown.el", "-l", "scenario.el", path, "-f", "scenario-run")
	editortest.RequireFinished(t, path)
}
