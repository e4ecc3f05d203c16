package lsp

import (
	"context"
	"os"
)

// watchProcess calls ended once a process that is alive now has ended.
func watchProcess(_ context.Context, pid int, ended func()) {
	process, err := os.FindProcess(pid)
	if err != nil {
		return
	}
	go func() {
		// On Windows any process can be waited for, not only a child.
		if _, err := process.Wait(); err == nil {
			ended()
		}
	}()
}
