package fetch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	partialSuffix = ".partial"
	lockPoll      = 50 * time.Millisecond
)

// Home returns the absolute path of the cache, or of something in it. It creates nothing.
func Home(elements ...string) (string, error) {
	home := os.Getenv("PUSHDOWN_HOME")
	if home == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("%w; set PUSHDOWN_HOME to a folder for Pushdown's files", err)
		}
		home = filepath.Join(cache, "pushdown")
	}
	return filepath.Abs(filepath.Join(home, filepath.Join(elements...)))
}

// Lock waits until no other process or goroutine is writing path. The lock ends with the process.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, fmt.Errorf("%w; set PUSHDOWN_HOME to a folder that you can write to", err)
	}
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil
}

// Install creates the folder dir atomically, unless sound reports that it is already as it should be.
// fill completes a staging folder, which starts as whatever an earlier attempt or an unsound dir held.
func Install(ctx context.Context, dir string, sound func() bool, fill func(staging string) error) error {
	if sound() {
		return nil
	}
	unlock, err := Lock(ctx, dir)
	if err != nil {
		return err
	}
	defer unlock()
	if sound() { // The previous holder of the lock did the work.
		return nil
	}
	staging := dir + partialSuffix
	if _, err := os.Stat(dir); err == nil {
		if err := errors.Join(os.RemoveAll(staging), os.Rename(dir, staging)); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(staging, 0o755); err != nil {
		return err
	}
	if err := fill(staging); err != nil {
		_ = os.Remove(staging) // Only if it is empty.
		return err
	}
	return os.Rename(staging, dir)
}

// Uninstall deletes dir and any unfinished installation of it, and reports whether there was either.
func Uninstall(ctx context.Context, dir string) (found bool, err error) {
	staging := dir + partialSuffix
	_, dirErr := os.Stat(dir)
	if _, err := os.Stat(staging); err != nil && dirErr != nil {
		return false, nil
	}
	unlock, err := Lock(ctx, dir)
	if err != nil {
		return true, err
	}
	defer unlock()
	return true, errors.Join(os.RemoveAll(dir), os.RemoveAll(staging))
}

// IsPartial reports whether path names something unfinished.
func IsPartial(path string) bool { return filepath.Ext(path) == partialSuffix }
