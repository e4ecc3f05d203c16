package fetch

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var (
	content = bytes.Repeat([]byte("0123456789"), 100_000)
	digest  = Digest{Size: int64(len(content)), SHA256: fmt.Sprintf("%x", sha256.Sum256(content))}
	proxied atomic.Int32
)

// TestMain sets the proxy, which net/http reads only once. It is bypassed for loopback addresses.
func TestMain(m *testing.M) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		proxied.Add(1)
		whole(w, r)
	}))
	defer proxy.Close()
	for name, value := range map[string]string{"HTTP_PROXY": proxy.URL, "http_proxy": proxy.URL, "NO_PROXY": "", "no_proxy": ""} {
		os.Setenv(name, value)
	}
	m.Run()
}

func whole(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
}

func send(body []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(len(content)))
		_, _ = w.Write(body)
	}
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func stall(w http.ResponseWriter, r *http.Request) {
	send(content[:4000])(w, r)
	w.(http.Flusher).Flush()
	<-r.Context().Done()
}

// serve gives the answers in turn, and the last for ever. ranges tells what each request asked for.
func serve(t *testing.T, answers ...http.HandlerFunc) (url string, ranges func() []string) {
	var mutex sync.Mutex
	var asked []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		answer := answers[min(len(asked), len(answers)-1)]
		asked = append(asked, r.Header.Get("Range"))
		mutex.Unlock()
		answer(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL, func() []string {
		mutex.Lock()
		defer mutex.Unlock()
		return slices.Clone(asked)
	}
}

func ignore(int64) {}

func TestDownload(t *testing.T) {
	wrong := slices.Clone(content)
	wrong[77]++
	type answers = []http.HandlerFunc
	for name, test := range map[string]struct {
		partial []byte
		answers answers
		ranges  []string
		failure string
	}{
		"whole":             {answers: answers{whole}, ranges: []string{""}},
		"body cut":          {answers: answers{send(content[:4000]), whole}, ranges: []string{"", "bytes=4000-"}},
		"stalled":           {answers: answers{stall, whole}, ranges: []string{"", "bytes=4000-"}},
		"busy server":       {answers: answers{status(503), whole}, ranges: []string{"", ""}},
		"earlier run":       {partial: content[:123], answers: answers{whole}, ranges: []string{"bytes=123-"}},
		"range ignored":     {partial: content[:123], answers: answers{send(content)}, ranges: []string{"bytes=123-"}},
		"bad earlier run":   {partial: wrong[:123], answers: answers{whole}, ranges: []string{"bytes=123-", ""}},
		"long earlier run":  {partial: append(wrong, 0), answers: answers{whole}, ranges: []string{""}},
		"one byte wrong":    {answers: answers{send(wrong)}, ranges: []string{""}, failure: "does not match"},
		"not found":         {answers: answers{status(404)}, ranges: []string{""}, failure: "404 Not Found"},
		"never gets longer": {answers: answers{send(content[:9])}, ranges: []string{"", "bytes=9-", "bytes=9-", "bytes=9-"}, failure: "check the connection"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), "file")
			if test.partial != nil {
				if err := os.WriteFile(path+partialSuffix, test.partial, 0o644); err != nil {
					t.Fatal(err)
				}
			}
			url, ranges := serve(t, test.answers...)
			var done int64
			err := Client{Patience: time.Second}.Download(t.Context(), url, path, digest, func(n int64) { done = n })
			got, readErr := os.ReadFile(path)
			if test.failure == "" && (err != nil || !bytes.Equal(got, content) || done != digest.Size) {
				t.Errorf("got %d bytes, progress %d and the error %v", len(got), done, err)
			}
			if test.failure != "" && (err == nil || !strings.Contains(err.Error(), test.failure) || readErr == nil) {
				t.Errorf("got the error %v, and %d bytes under the final name", err, len(got))
			}
			if !slices.Equal(ranges(), test.ranges) {
				t.Errorf("asked for %q, want %q", ranges(), test.ranges)
			}
		})
	}
}

func TestCancelledDownloadKeepsItsPart(t *testing.T) {
	url, _ := serve(t, stall)
	path := filepath.Join(t.TempDir(), "file")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := Client{}.Download(ctx, url, path, digest, func(int64) { cancel() })
	if part, _ := os.ReadFile(path + partialSuffix); !errors.Is(err, context.Canceled) || len(part) == 0 {
		t.Errorf("got %v, with %d bytes kept", err, len(part))
	}
}

func TestProxyIsUsed(t *testing.T) {
	url, ranges := serve(t, status(500))
	url = strings.Replace(url, "127.0.0.1", "0.0.0.0", 1) // The same server, by a name that is not exempt.
	err := Client{}.Download(t.Context(), url, filepath.Join(t.TempDir(), "file"), digest, ignore)
	if err != nil || proxied.Load() == 0 || len(ranges()) != 0 {
		t.Errorf("got %v, with %d requests through the proxy and %d around it", err, proxied.Load(), len(ranges()))
	}
}

func TestGitBlobDigest(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	hello := Digest{Size: 6, GitBlob: "ce013625030ba8dba906f756967f9e9ca394464a"} // echo hello | git hash-object --stdin
	for text, matches := range map[string]bool{"hello\n": true, "hellO\n": false} {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		if err := hello.Verify(path); (err == nil) != matches {
			t.Errorf("%q: %v", text, err)
		}
	}
}

// install puts the file at url in dir.
func install(ctx context.Context, url, dir string) error {
	return Install(ctx, dir, func() bool { return digest.Verify(filepath.Join(dir, "file")) == nil }, func(staging string) error {
		return Client{}.Download(ctx, url, filepath.Join(staging, "file"), digest, ignore)
	})
}

func TestInstallsAtOnceShareOneDownload(t *testing.T) {
	url, ranges := serve(t, whole)
	dir := filepath.Join(t.TempDir(), "model")
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if err := install(t.Context(), url, dir); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if err := digest.Verify(filepath.Join(dir, "file")); err != nil || len(ranges()) != 1 {
		t.Errorf("got %v after %d requests", err, len(ranges()))
	}
}
