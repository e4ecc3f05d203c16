package runtime

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"pushdown/internal/fetch"
)

const fakeLibrary = "not really a library"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fakeRegistry pins a tiny package in place of the real one, serves it, and counts the requests.
func fakeRegistry(t *testing.T) *atomic.Int32 {
	var tarball bytes.Buffer
	zipped := gzip.NewWriter(&tarball)
	members := tar.NewWriter(zipped)
	for _, member := range [][2]string{{"other/libfake.so", "another platform's"}, {"this/libfake.so", fakeLibrary}} {
		check(t, members.WriteHeader(&tar.Header{Name: "package/bin/napi-v6/" + member[0], Size: int64(len(member[1]))}))
		_, err := members.Write([]byte(member[1]))
		check(t, err)
	}
	check(t, errors.Join(members.Close(), zipped.Close()))
	realArchive, realBuilds := archive, builds
	t.Cleanup(func() { archive, builds = realArchive, realBuilds })
	archive = fetch.Digest{Size: int64(tarball.Len()), SHA256: fmt.Sprintf("%x", sha256.Sum256(tarball.Bytes()))}
	builds = map[string]build{platform: {"this", "libfake.so", int64(len(fakeLibrary)), fmt.Sprintf("%x", sha256.Sum256([]byte(fakeLibrary)))}}

	requests := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = w.Write(tarball.Bytes())
	}))
	t.Cleanup(server.Close)
	t.Setenv("npm_config_registry", server.URL)
	t.Setenv("PUSHDOWN_HOME", t.TempDir())
	t.Setenv("PUSHDOWN_ONNXRUNTIME", "")
	return requests
}

func TestLibraryIsFetchedOnceAndRepaired(t *testing.T) {
	requests := fakeRegistry(t)
	for want := range int32(2) {
		if _, err := FindLibrary(""); !errors.Is(err, ErrNotInstalled) {
			t.Fatalf("got %v", err)
		}
		check(t, Install(t.Context(), "", nil))
		check(t, Install(t.Context(), "", nil))
		path, err := FindLibrary("")
		check(t, err)
		if got, _ := os.ReadFile(path); string(got) != fakeLibrary || requests.Load() != want+1 {
			t.Fatalf("got %q after %d requests", got, requests.Load())
		}
		check(t, os.Truncate(path, 3))
	}
}

func TestLibraryBesideTheExecutableNeedsNoCache(t *testing.T) {
	requests := fakeRegistry(t)
	executable, err := os.Executable()
	check(t, err)
	executable, err = filepath.EvalSymlinks(executable)
	check(t, err)
	bundled, err := FetchLibrary(t.Context(), filepath.Dir(executable), nil)
	check(t, err)
	defer os.Remove(bundled)
	t.Setenv("PUSHDOWN_HOME", t.TempDir())
	check(t, Install(t.Context(), "", nil))
	if got, err := FindLibrary(""); got != bundled || requests.Load() != 1 {
		t.Errorf("got %q, %v after %d requests", got, err, requests.Load())
	}
}

func TestNamedLibrary(t *testing.T) {
	fakeRegistry(t)
	t.Setenv("ORT_DISABLE_TELEMETRY", "0")
	named := filepath.Join(t.TempDir(), "mine.so")
	t.Setenv("PUSHDOWN_ONNXRUNTIME", named)
	if _, err := FindLibrary(""); err == nil || errors.Is(err, ErrNotInstalled) {
		t.Errorf("a missing file gave %v, though no pull would bring it", err)
	}
	check(t, os.WriteFile(named, []byte(fakeLibrary), 0o644))
	if got, err := FindLibrary(""); got != named {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := Load(named); err == nil || !strings.Contains(err.Error(), "cannot use "+named) {
		t.Errorf("loading it gave %v", err)
	}
	if os.Getenv("ORT_DISABLE_TELEMETRY") != "1" {
		t.Error("telemetry was not turned off before loading")
	}
}

func TestChooseDevice(t *testing.T) {
	t.Setenv("PUSHDOWN_DEVICE", "cuda")
	for name, want := range map[string]string{"auto": "cpu<nil>", "cpu": "cpu<nil>", "": "cuda is not supported yet", "webgpu": "not supported yet", "tpu": "unknown device"} {
		device, err := ChooseDevice(name)
		if got := fmt.Sprintf("%s%v", device, err); !strings.Contains(got, want) {
			t.Errorf("%q gave %s", name, got)
		}
	}
}
