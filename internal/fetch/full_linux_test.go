package fetch

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// A limit on the size of files makes writes fail part-way, as a full disk does.
func TestFullDiskInstallsNothingAndResumes(t *testing.T) {
	url, ranges := serve(t, whole)
	dir := filepath.Join(t.TempDir(), "model")
	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 900_000, Max: usual.Max}); err != nil {
		t.Fatal(err)
	}
	err := install(t.Context(), url, dir)
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	if _, statErr := os.Stat(dir); !errors.Is(err, syscall.EFBIG) || statErr == nil {
		t.Fatalf("got %v; looking for the folder gave %v", err, statErr)
	}
	if err := install(t.Context(), url, dir); err != nil || len(ranges()) != 2 || ranges()[1] != "bytes=900000-" {
		t.Errorf("got %v, having asked for %q", err, ranges())
	}
}
