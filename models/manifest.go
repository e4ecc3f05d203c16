package models

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"pushdown/internal/fetch"
)

const (
	manifestFile   = "pushdown.json"
	manifestFormat = 1
)

// A manifest records the files of a folder in the cache, so that damage can be found offline.
type manifest struct {
	Format int                     `json:"format"`
	Files  map[string]fetch.Digest `json:"files"`
}

func writeManifest(dir string, files map[string]fetch.Digest) error {
	encoded, err := json.MarshalIndent(manifest{Format: manifestFormat, Files: files}, "", "\t")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, manifestFile), encoded, 0o644)
}

// readManifest reports false if dir has no manifest in a format that this release knows.
func readManifest(dir string) (m manifest, ok bool) {
	err := readJSON(filepath.Join(dir, manifestFile), &m)
	return m, err == nil && m.Format == manifestFormat
}

// checkSizes is the check that is cheap enough for every start.
func (m manifest) checkSizes(dir string) error {
	for name, digest := range m.Files {
		info, err := os.Stat(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		if info.Size() != digest.Size {
			return fmt.Errorf("%s has %d bytes instead of %d", name, info.Size(), digest.Size)
		}
	}
	return nil
}

func (m manifest) checkHashes(dir string) error {
	for name, digest := range m.Files {
		if err := digest.Verify(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}

func readJSON(path string, v any) error {
	encoded, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(encoded, v); err != nil {
		return fmt.Errorf("%s: %w", filepath.Base(path), err)
	}
	return nil
}
