// Command package builds this platform's release archive and .vsix. Run it from the repository's root.
//
// The server uses cgo, so each platform builds its own. Both products hold the server with ONNX
// Runtime beside it, where the server looks first, and the licences of all that they contain.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	goruntime "runtime"
	"strings"

	"pushdown/runtime"
)

const extensionSource = "editors/vscode"

func main() {
	out := flag.String("out", "dist", "folder for the archive and the .vsix")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *out)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "package:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out string) error {
	if _, err := exec.LookPath("npm"); err != nil {
		return fmt.Errorf("%w: the .vsix needs Node.js 20 or later", err)
	}
	work, err := os.MkdirTemp("", "pushdown-package")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	r, err := prepare(ctx, work, out)
	if err != nil {
		return err
	}
	for _, build := range []func(context.Context) (string, error){r.buildArchive, r.buildExtension} {
		path, err := build(ctx)
		if err != nil {
			return err
		}
		fmt.Println(path)
	}
	return nil
}

// A release is one version for this platform.
type release struct {
	version string
	work    string // for staging
	out     string // absolute
	server  string // the folder that both products hold
}

// prepare builds the server's folder in work.
func prepare(ctx context.Context, work, out string) (r release, err error) {
	r = release{work: work, server: filepath.Join(work, "server")}
	if r.version, err = readVersion(); err != nil {
		return r, err
	}
	if r.out, err = filepath.Abs(out); err != nil {
		return r, err
	}
	if err := errors.Join(os.MkdirAll(r.out, 0o755), os.Mkdir(r.server, 0o755)); err != nil {
		return r, err
	}
	if _, err := output(ctx, ".", "go", "build", "-trimpath", "-ldflags=-s -w -X main.version="+r.version, "-o", r.server, serverPackage); err != nil {
		return r, err
	}
	if _, err := runtime.FetchLibrary(ctx, r.server, nil); err != nil {
		return r, err
	}
	return r, writeServerLicences(ctx, filepath.Join(r.server, licencesFolder))
}

// readVersion takes the release's version from the extension's manifest, the one place that states it.
func readVersion() (string, error) {
	text, err := os.ReadFile(filepath.Join(extensionSource, "package.json"))
	if err != nil {
		return "", fmt.Errorf("%w: run this command from the repository's root", err)
	}
	var manifest struct{ Version string }
	err = json.Unmarshal(text, &manifest)
	return manifest.Version, err
}

// name is the products' file name, less the extension.
func (r release) name() string {
	return "pushdown-" + r.version + "-" + target(goruntime.GOOS, goruntime.GOARCH)
}

// target names a platform as VS Code does.
func target(goos, goarch string) string {
	return strings.NewReplacer("windows", "win32", "amd64", "x64").Replace(goos + "-" + goarch)
}

// output runs a program in dir and returns what it printed.
func output(ctx context.Context, dir, program string, arguments ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, arguments...)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	printed, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s%s: %w", printed, cmd, err)
	}
	return strings.TrimSpace(string(printed)), nil
}
