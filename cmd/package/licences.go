package main

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"pushdown/internal/fetch"
)

const (
	serverPackage = "./cmd/pushdown"
	// licencesFolder has a folder for each component, with its licence and notices as published.
	licencesFolder = "licenses"
)

// The npm package that holds ONNX Runtime's library has no licence files. Microsoft's wheels of the
// same release do, and this is the smallest.
const noticesURL = "https://files.pythonhosted.org/packages/59/bf/a1d282b4c753ba3e9b31f4c11abd2bc2390513dc5e3792ca3b78e42401c3/onnxruntime-1.31.1-cp313-cp313-win_amd64.whl"

var noticesDigest = fetch.Digest{Size: 14888304, SHA256: "0558f29d5f6ac09957390c9c5495931485ee8ae7f0ce781ccee86a0ae5c2348b"}

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|third-?party-?notices)`)

// writeServerLicences covers ONNX Runtime and the modules that are linked into the server.
// The licence of golang.org/x is also that of Go's standard library.
func writeServerLicences(ctx context.Context, dir string) error {
	modules, err := output(ctx, ".", "go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", serverPackage)
	if err != nil {
		return err
	}
	for line := range strings.Lines(modules) {
		if name, source, ok := strings.Cut(strings.TrimSpace(line), " "); ok {
			if err := copyLicences(dir, name, os.DirFS(source)); err != nil {
				return err
			}
		}
	}
	return writeRuntimeLicences(ctx, dir)
}

func writeRuntimeLicences(ctx context.Context, dir string) error {
	path, err := fetch.Home("runtime", "notices.whl")
	if err != nil {
		return err
	}
	unlock, err := fetch.Lock(ctx, path)
	if err != nil {
		return err
	}
	defer unlock()
	if err := (fetch.Client{}).Download(ctx, noticesURL, path, noticesDigest, func(int64) {}); err != nil {
		return fmt.Errorf("fetching ONNX Runtime's notices: %w", err)
	}
	wheel, err := zip.OpenReader(path)
	if err != nil {
		return err
	}
	defer wheel.Close()
	files, err := fs.Sub(wheel, "onnxruntime")
	if err != nil {
		return err
	}
	return copyLicences(dir, "onnxruntime", files)
}

// writeExtensionLicences covers the npm packages that are bundled into the extension.
func writeExtensionLicences(ctx context.Context, dir string) error {
	packages, err := output(ctx, extensionSource, "npm", "ls", "--omit=dev", "--all", "--parseable")
	for line := range strings.Lines(packages) {
		source := strings.TrimSpace(line)
		if _, name, ok := strings.Cut(filepath.ToSlash(source), "/node_modules/"); ok {
			err = errors.Join(err, copyLicences(dir, strings.ReplaceAll(name, "/node_modules/", "/"), os.DirFS(source)))
		}
	}
	return err
}

// copyLicences copies the licence files at the top of a component. One that has none stops the release.
func copyLicences(dir, component string, files fs.FS) error {
	entries, err := fs.ReadDir(files, ".")
	found := false
	for _, entry := range entries {
		if !entry.IsDir() && licenceName.MatchString(entry.Name()) {
			found = true
			err = errors.Join(err, copyFile(filepath.Join(dir, component, entry.Name()), files, entry.Name()))
		}
	}
	if err == nil && !found {
		return fmt.Errorf("%s has no licence file, so it cannot be shipped", component)
	}
	return err
}
