package models

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"pushdown/internal/fetch"
	"pushdown/models/safetensors"
	"pushdown/runtime"
	"pushdown/runtime/onnx"
)

// converterVersion must go up with every change to the graph that is written.
const converterVersion = 2

// graphDir returns the folder for the source's graph. Its name changes with the converter, the
// device and the source's files, so a graph that is out of date is never found.
func (s source) graphDir(device runtime.Device) (string, error) {
	graphs, err := s.graphs()
	if err != nil {
		return "", err
	}
	weights, err := safetensors.Files(s.dir)
	if err != nil {
		return "", err
	}
	stamp := sha256.New()
	for _, name := range append(weights, configFile) {
		info, err := os.Stat(filepath.Join(s.dir, name))
		if err != nil {
			return "", err
		}
		fmt.Fprintln(stamp, name, info.Size(), info.ModTime().UnixNano())
	}
	return filepath.Join(graphs, fmt.Sprintf("v%d-%s-%.8x", converterVersion, device, stamp.Sum(nil))), nil
}

// convert returns the path of the checkpoint's graph, writing it first unless the cache has one that passes check.
func (s source) convert(ctx context.Context, c checkpoint, device runtime.Device, check func(manifest, string) error, progress func(done, total int64)) (string, error) {
	dir, err := s.graphDir(device)
	if err != nil {
		return "", err
	}
	sound := func() bool {
		m, ok := readManifest(dir)
		return ok && check(m, dir) == nil
	}
	err = fetch.Install(ctx, dir, sound, func(staging string) error {
		// Starting empty leaves alone the files that a running server has mapped.
		err := cmp.Or(os.RemoveAll(staging), os.Mkdir(staging, 0o755))
		if err == nil {
			err = s.writeConversion(ctx, c, staging, progress)
		}
		if err != nil {
			_ = os.RemoveAll(staging) // A conversion does not resume.
		}
		return err
	})
	if damage, ok := errors.AsType[weightsError](err); ok {
		return "", s.unusable(damage)
	} else if err != nil {
		return "", fmt.Errorf("converting %s: %w", s.name, err)
	}
	return filepath.Join(dir, onnx.GraphFile), nil
}

func (s source) writeConversion(ctx context.Context, c checkpoint, dir string, progress func(done, total int64)) error {
	graphs := filepath.Dir(dir)
	others, _ := os.ReadDir(graphs)
	for _, other := range others {
		if other.IsDir() && !fetch.IsPartial(other.Name()) {
			_ = os.RemoveAll(filepath.Join(graphs, other.Name())) // Out of date. Windows keeps one that is in use.
		}
	}
	if s.folder {
		if err := os.WriteFile(filepath.Join(graphs, sourceFile), []byte(s.dir), 0o644); err != nil {
			return err
		}
	}
	if err := writeGraph(ctx, c, dir, progress); err != nil {
		return err
	}
	files := map[string]fetch.Digest{}
	for _, name := range []string{onnx.GraphFile, onnx.WeightsFile} {
		digest, err := fetch.DigestOf(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		files[name] = digest
	}
	return writeManifest(dir, files)
}

func (s source) badGraph(err error) error {
	return fmt.Errorf("the converted copy of %s cannot be used: %w; run `pushdown pull %s` to repair it", s.name, err, s.name)
}
