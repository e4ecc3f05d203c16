package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	goruntime "runtime"
)

// buildArchive packs the server, the Neovim plugin and the manual under one top folder.
func (r release) buildArchive(context.Context) (string, error) {
	root := filepath.Join(r.work, "archive")
	contents := map[string]string{".": r.server, "docs": "docs", "LICENSE": "LICENSE"}
	// The plugin keeps its place, since it looks for the server two folders up.
	for _, folder := range []string{"editors/nvim/doc", "editors/nvim/lua", "editors/nvim/plugin"} {
		contents[folder] = folder
	}
	if err := stage(filepath.Join(root, r.name()), contents); err != nil {
		return "", err
	}
	extension, pack := ".tar.gz", packTar
	if goruntime.GOOS == "windows" {
		extension, pack = ".zip", packZip
	}
	file, err := os.Create(filepath.Join(r.out, r.name()+extension))
	if err != nil {
		return "", err
	}
	return file.Name(), errors.Join(pack(file, os.DirFS(root)), file.Close())
}

func packTar(w io.Writer, files fs.FS) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(files), archive.Close(), compressed.Close())
}

func packZip(w io.Writer, files fs.FS) error {
	archive := zip.NewWriter(w)
	return errors.Join(archive.AddFS(files), archive.Close())
}

// buildExtension bundles the extension and packs it with the server.
func (r release) buildExtension(ctx context.Context) (string, error) {
	for _, arguments := range [][]string{{"ci", "--no-audit", "--no-fund", "--loglevel=error"}, {"run", "build"}} {
		if _, err := output(ctx, extensionSource, "npm", arguments...); err != nil {
			return "", err
		}
	}
	root := filepath.Join(r.work, "extension")
	contents := map[string]string{"server": r.server, "LICENSE": "LICENSE"}
	for _, name := range []string{"package.json", "README.md", ".vscodeignore", "out/extension.js"} {
		contents[name] = filepath.Join(extensionSource, name)
	}
	if err := errors.Join(stage(root, contents), writeExtensionLicences(ctx, filepath.Join(root, licencesFolder))); err != nil {
		return "", err
	}
	vsce, err := filepath.Abs(filepath.Join(extensionSource, "node_modules/@vscode/vsce/vsce"))
	if err != nil {
		return "", err
	}
	path := filepath.Join(r.out, r.name()+".vsix")
	_, err = output(ctx, root, "node", vsce, "package", "--no-dependencies", "--allow-missing-repository",
		"--target", target(goruntime.GOOS, goruntime.GOARCH), "--out", path)
	return path, err
}

// stage copies files and folders into root. The keys of contents are their paths there.
// Files in a folder keep their executable bit.
func stage(root string, contents map[string]string) error {
	for name, source := range contents {
		info, err := os.Stat(source)
		if err != nil {
			return err
		}
		if path := filepath.Join(root, name); info.IsDir() {
			err = os.CopyFS(path, os.DirFS(source))
		} else {
			err = copyFile(path, os.DirFS(filepath.Dir(source)), filepath.Base(source))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func copyFile(path string, from fs.FS, name string) error {
	content, err := fs.ReadFile(from, name)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o644)
}
