// Package runtime runs a decoder's graph on ONNX Runtime.
//
// The shared library is pinned by hash, fetched once and loaded at run time, so the program builds
// and starts without it. A [Session] holds one graph and one key-value buffer, which is bound as both
// past and present: a pass writes its tokens in place, and rolling back is only a smaller [Pass.Past].
package runtime

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"pushdown/internal/fetch"
)

// Version is the pinned release of ONNX Runtime.
const Version = "1.31.1"

// ErrNotInstalled is the cause of an error that a pull would cure.
var ErrNotInstalled = errors.New("not installed")

// archive is Microsoft's npm package onnxruntime-node, which holds the C library of every platform.
var archive = fetch.Digest{Size: 115391311, SHA256: "d7a3de2b1bba92614abc74af909cc0ba4f4dd5347735418794edeb58cfef2d22"}

// A build is the library for one platform.
type build struct {
	folder, name string // under package/bin/napi-v6 in the archive
	size         int64
	sha256       string
}

var builds = map[string]build{
	"linux/amd64":   {"linux/x64", "libonnxruntime.so.1", 47552704, "f19a4da48c4c65e0cdccff82354482f657fa91a3455b66174195b94ca55b0e6f"},
	"linux/arm64":   {"linux/arm64", "libonnxruntime.so.1", 25266408, "152fb7d2f4f06acc5a38627fbca3e56ba2a9b984cb060d2ac500ac272afbb9ba"},
	"darwin/arm64":  {"darwin/arm64", "libonnxruntime.1.dylib", 45331560, "9a362365243b56da98a2ad65128a32d6f8066d1f39ce697e0fce997adf0586dc"},
	"windows/amd64": {"win32/x64", "onnxruntime.dll", 31736672, "beb6e1edba0e74c132453fe4df113da2ea2b99ef8ea7dfc25696a872efd11c45"},
	"windows/arm64": {"win32/arm64", "onnxruntime.dll", 32835936, "14d1cd398fa5bc8b5c61bdfba899f17b40550012ec2884955ce656a5d8a8ff77"},
}

const platform = runtime.GOOS + "/" + runtime.GOARCH

func thisBuild() (build, error) {
	b, ok := builds[platform]
	if !ok {
		return b, fmt.Errorf("no ONNX Runtime %s is published for %s: install one and name its library in PUSHDOWN_ONNXRUNTIME", Version, platform)
	}
	return b, nil
}

func (b build) verify(path string) error {
	return fetch.Digest{Size: b.size, SHA256: b.sha256}.Verify(path)
}

// FindLibrary returns the absolute path of the library to load: the named one, the one in
// PUSHDOWN_ONNXRUNTIME, one beside the executable, or the cached one, in that order.
func FindLibrary(named string) (string, error) {
	if path, err := suppliedLibrary(named); path != "" || err != nil {
		return path, err
	}
	b, dir, err := cachedBuild()
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, b.name)
	// Loading a truncated library would crash the process.
	if info, err := os.Stat(path); err != nil || info.Size() != b.size {
		return "", fmt.Errorf("ONNX Runtime %s is %w", Version, ErrNotInstalled)
	}
	return path, nil
}

// suppliedLibrary returns the library that the user or a release archive supplies, if any.
func suppliedLibrary(named string) (string, error) {
	if named = cmp.Or(named, os.Getenv("PUSHDOWN_ONNXRUNTIME")); named != "" {
		if !isFile(named) {
			return "", fmt.Errorf("there is no file %s: name ONNX Runtime's shared library, or leave the setting empty to use Pushdown's own", named)
		}
		return filepath.Abs(named)
	}
	executable, err := os.Executable()
	if err == nil {
		executable, err = filepath.EvalSymlinks(executable)
	}
	if path := filepath.Join(filepath.Dir(executable), builds[platform].name); err == nil && isFile(path) {
		return path, nil
	}
	return "", nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func cachedBuild() (b build, dir string, err error) {
	if b, err = thisBuild(); err != nil {
		return b, "", err
	}
	dir, err = fetch.Home("runtime", Version+"-"+runtime.GOOS+"-"+runtime.GOARCH)
	return b, dir, err
}

// Install makes [FindLibrary] succeed, downloading the pinned library if it is needed and is missing or damaged.
func Install(ctx context.Context, named string, progress func(done, total int64)) error {
	if path, err := suppliedLibrary(named); path != "" || err != nil {
		return err
	}
	_, err := installPinned(ctx, progress)
	return err
}

// FetchLibrary copies this platform's pinned library into dir, by way of the cache, and returns its
// path there. An executable in dir will find it. progress may be nil.
func FetchLibrary(ctx context.Context, dir string, progress func(done, total int64)) (string, error) {
	cached, err := installPinned(ctx, progress)
	if err != nil {
		return "", err
	}
	library, err := os.Open(cached)
	if err != nil {
		return "", err
	}
	defer library.Close()
	path := filepath.Join(dir, filepath.Base(cached))
	return path, writeLibrary(path, library)
}

func installPinned(ctx context.Context, progress func(done, total int64)) (string, error) {
	b, dir, err := cachedBuild()
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, b.name)
	registry := cmp.Or(os.Getenv("npm_config_registry"), os.Getenv("NPM_CONFIG_REGISTRY"), "https://registry.npmjs.org")
	url := strings.TrimRight(registry, "/") + "/onnxruntime-node/-/onnxruntime-node-" + Version + ".tgz"
	err = fetch.Install(ctx, dir, func() bool { return b.verify(path) == nil }, func(staging string) error {
		tarball := filepath.Join(staging, "package.tgz")
		if err := (fetch.Client{}).Download(ctx, url, tarball, archive, func(done int64) {
			if progress != nil {
				progress(done, archive.Size)
			}
		}); err != nil {
			return err
		}
		if err := b.extract(tarball, filepath.Join(staging, b.name)); err != nil {
			return err
		}
		return os.Remove(tarball)
	})
	if err != nil {
		return "", fmt.Errorf("fetching ONNX Runtime: %w", err)
	}
	return path, nil
}

func (b build) extract(tarball, path string) error {
	file, err := os.Open(tarball)
	if err != nil {
		return err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	for members := tar.NewReader(unzipped); ; {
		header, err := members.Next()
		if err != nil {
			return fmt.Errorf("looking for %s in %s: %w", b.name, tarball, err)
		}
		if header.Name == "package/bin/napi-v6/"+b.folder+"/"+b.name {
			return cmp.Or(writeLibrary(path, members), b.verify(path))
		}
	}
}

func writeLibrary(path string, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	// A new file, since a running server may have the old one mapped.
	_ = os.Remove(path)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Sync(), file.Close())
}
