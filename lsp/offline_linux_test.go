//go:build integration

package lsp_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.lsp.dev/protocol"

	"pushdown/eval/client"
	"pushdown/internal/fetch"
)

// The calls by which a process reaches a network, starts another, or changes a file system.
const (
	networkCalls = "socket,socketpair,connect,bind,sendto,sendmsg,sendmmsg"
	changeCalls  = "?creat,?mkdir,mkdirat,?rename,renameat,renameat2,?link,linkat,?symlink,symlinkat,?unlink,unlinkat,?rmdir,truncate,?mknod,mknodat"
)

var (
	tracedCall = regexp.MustCompile(`^\d+ +(\w+)\(`)
	forWriting = regexp.MustCompile(`O_WRONLY|O_RDWR|O_CREAT|O_TRUNC`)
	quotedPath = regexp.MustCompile(`"([^"]*)"`)
)

// The real binary serves the real model under strace, with every download address a mock that counts.
func TestServingStaysOfflineAndInTheCache(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	e := &editor{t: t, ctx: ctx, root: t.TempDir()}
	binary, trace := filepath.Join(t.TempDir(), "pushdown"), filepath.Join(t.TempDir(), "trace")
	if output, err := exec.CommandContext(ctx, "go", "build", "-o", binary, "pushdown/cmd/pushdown").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	var requests atomic.Int64
	mock := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer mock.Close()
	cache, err := fetch.Home()
	e.must(err)

	server := exec.CommandContext(ctx, "strace", "-f", "--seccomp-bpf", "-o", trace, "-e", "trace=execve,?open,openat,openat2,"+networkCalls+","+changeCalls,
		binary, "serve", "--stdio", "--model", "HuggingFaceTB/SmolLM2-135M")
	// The server must turn the runtime's telemetry off by itself.
	server.Env = append(os.Environ(), "ORT_DISABLE_TELEMETRY=", "HF_ENDPOINT="+mock.URL, "npm_config_registry="+mock.URL, "HTTPS_PROXY="+mock.URL)
	server.Dir, server.Stderr = e.root, e
	if e.Client, err = client.Spawn(ctx, server, client.Options{Capabilities: resolving, Root: e.root}); err != nil {
		t.Fatalf("%v\n%s", err, e.transcript())
	}
	b := e.open("a.py", "import os\n\n\ndef area(width, height):\n    return width * ▮\n")
	if got := e.accepted(b.Suggest(b.cursor, true)); len(got) == 0 {
		t.Errorf("the model suggested nothing:\n%s", e.transcript())
	}
	b.menu(asked)
	b = e.open("b.py", "numbers = [1, 2, 3]\n# Print the sum of the numbers▮\n")
	b.resolved(b.resolve(fromComment))
	e.must(e.Notify(protocol.MethodTextDocumentDidSave, &protocol.DidSaveTextDocumentParams{TextDocument: b.Identifier()}))
	e.must(e.Close())

	calls, err := os.ReadFile(trace)
	if e.must(err); !strings.Contains(string(calls), "libonnxruntime") || !strings.Contains(string(calls), "tokenizer.json") {
		t.Fatal("the trace does not show the model loading")
	}
	for line := range strings.Lines(string(calls)) {
		if !isHarmless(line, binary, cache) {
			t.Errorf("the server called %s", line)
		}
	}
	if requests.Load() != 0 {
		t.Errorf("the server made %d requests", requests.Load())
	}
}

func isHarmless(line, binary, cache string) bool {
	call := tracedCall.FindStringSubmatch(line)
	switch {
	case call == nil: // a signal, an exit, or the end of a call whose start has its own line
		return true
	case call[1] == "execve":
		return strings.Contains(line, `execve("`+binary+`"`)
	case strings.Contains(networkCalls, call[1]):
		return false
	case strings.HasPrefix(call[1], "open") && !forWriting.MatchString(line):
		return true
	}
	for _, path := range quotedPath.FindAllStringSubmatch(line, -1) {
		if !strings.HasPrefix(filepath.Clean(path[1]), cache+"/") {
			return false
		}
	}
	return true
}

func TestTraceIsRead(t *testing.T) {
	for line, want := range map[string]bool{
		`12 openat(AT_FDCWD, "/etc/hosts", O_RDONLY) = 3`:                true,
		`12 openat(AT_FDCWD, "/cache/a.lock", O_RDONLY|O_CREAT) = 3`:     true,
		`12 openat(AT_FDCWD, "/tmp/log", O_WRONLY <unfinished ...>`:      false,
		`12 renameat(AT_FDCWD, "/cache/a", AT_FDCWD, "/cache/../b") = 0`: false,
		`12 socket(AF_INET, SOCK_STREAM, IPPROTO_IP) = 3`:                false,
		`12 execve("/bin/sh", ["sh"], 0x7ffd /* 2 vars */) = 0`:          false,
	} {
		if isHarmless(line, "/pushdown", "/cache") != want {
			t.Errorf("%s: want harmless to be %v", line, want)
		}
	}
}
