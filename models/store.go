package models

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"pushdown/internal/fetch"
)

// sourceFile, among a folder's conversions, holds the folder's path.
const sourceFile = "source.txt"

// A Stored model takes up room in the cache.
type Stored struct {
	Name  string // a Hugging Face id, or a folder that was converted
	Bytes int64
}

// List returns what the cache holds: pulled models in order of preference, then converted folders.
func List() ([]Stored, error) {
	names, err := pulledNames()
	if err != nil {
		return nil, err
	}
	graphs, err := cacheFS(graphsFolder)
	if err != nil {
		return nil, err
	}
	notes, _ := fs.Glob(graphs, "*/"+sourceFile) // The pattern is well formed.
	for _, note := range notes {
		if dir, err := fs.ReadFile(graphs, note); err == nil {
			names = append(names, string(dir))
		}
	}
	var stored []Stored
	for _, name := range names {
		s, err := resolve(name)
		if err != nil {
			return nil, err
		}
		converted, err := s.graphs()
		if err != nil {
			return nil, err
		}
		bytes := diskUsage(converted)
		if !s.folder {
			bytes += diskUsage(s.dir)
		}
		stored = append(stored, Stored{Name: name, Bytes: bytes})
	}
	return stored, nil
}

// Folder returns where a model's own files are, such as its tokenizer.json. The name is read as [Options.Model] is.
func Folder(name string) (string, error) {
	s, err := resolve(name)
	if err != nil {
		return "", err
	}
	return s.dir, s.present()
}

// Remove deletes a model from the cache, even one that is partly downloaded.
// Of a folder, it deletes only what was converted from it.
func Remove(ctx context.Context, name string) error {
	if name == "" {
		return fmt.Errorf("name the model to remove: `pushdown models` lists them")
	}
	s, err := resolve(name)
	if err != nil {
		return err
	}
	graphs, err := s.graphs()
	if err != nil {
		return err
	}
	found := isDir(graphs)
	if !s.folder {
		pulled, err := fetch.Uninstall(ctx, s.dir)
		if err != nil {
			return err
		}
		found = found || pulled
	}
	if !found {
		return fmt.Errorf("the cache holds nothing of %s: `pushdown models` lists what it holds", s.name)
	}
	return os.RemoveAll(graphs)
}

// pulledNames returns the ids of the models in the cache, the catalogue's first and in its order.
func pulledNames() ([]string, error) {
	pulled, err := cacheFS(modelsFolder)
	if err != nil {
		return nil, err
	}
	ids, _ := fs.Glob(pulled, "*/*") // The pattern is well formed.
	ids = slices.DeleteFunc(ids, func(id string) bool {
		info, err := fs.Stat(pulled, id)
		return err != nil || !info.IsDir() || fetch.IsPartial(id) || !hubID.MatchString(id)
	})
	var names []string
	for _, entry := range Catalogue {
		if i := slices.Index(ids, entry.Name); i >= 0 {
			names, ids = append(names, entry.Name), slices.Delete(ids, i, i+1)
		}
	}
	return append(names, ids...), nil
}

func cacheFS(folder string) (fs.FS, error) {
	dir, err := fetch.Home(folder)
	return os.DirFS(dir), err
}

// diskUsage adds up the files under dir that can be read.
func diskUsage(dir string) (bytes int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return nil
	})
	return bytes
}
