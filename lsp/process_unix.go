//go:build !windows

package lsp

import (
	"context"
	"errors"
	"syscall"
	"time"
)

const processPoll = 500 * time.Millisecond

// watchProcess calls ended once a process that is alive now has ended.
func watchProcess(ctx context.Context, pid int, ended func()) {
	alive := func() bool { return !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) }
	if !alive() {
		return
	}
	go func() {
		for tick := time.Tick(processPoll); alive(); {
			select {
			case <-tick:
			case <-ctx.Done():
				return
			}
		}
		ended()
	}()
}
