package models

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"pushdown/internal/fetch"
)

// The cache keeps publishers' files in models/OWNER/NAME, and what is converted from them in graphs/.
const (
	modelsFolder = "models"
	graphsFolder = "graphs"
)

// hubID matches a Hugging Face id. No part starts with a dot, so one cannot lead out of the cache.
var hubID = regexp.MustCompile(`^\w[\w.-]*/\w[\w.-]*$`)

// A source is the place of a model's own files, which may not exist yet.
type source struct {
	name   string // a Hugging Face id, or the folder's absolute path
	dir    string
	folder bool // the user's own, which is only ever read
}

// resolve finds what a name stands for. With no name and no model installed, that is the catalogue's first.
func resolve(name string) (source, error) {
	if name = cmp.Or(name, os.Getenv("PUSHDOWN_MODEL")); name == "" {
		installed, err := pulledNames()
		if err != nil {
			return source{}, err
		}
		return hubSource(append(installed, Catalogue[0].Name)[0])
	}
	if entry, ok := catalogued(name); ok {
		return hubSource(entry.Name)
	}
	if hubID.MatchString(name) && !fetch.IsPartial(name) {
		if s, err := hubSource(name); err != nil || isDir(s.dir) || !isDir(name) {
			return s, err
		}
	}
	if rest, ok := strings.CutPrefix(name, "~/"); ok { // An editor's settings pass through no shell.
		home, err := os.UserHomeDir()
		if err != nil {
			return source{}, err
		}
		name = filepath.Join(home, rest)
	}
	if !isDir(name) && !strings.ContainsAny(name, `/\`) {
		return source{}, fmt.Errorf("unknown model %q: name a folder, a Hugging Face id, or one of %s", name, catalogueBut(""))
	}
	dir, err := filepath.Abs(name)
	return source{name: dir, dir: dir, folder: true}, err
}

func hubSource(id string) (source, error) {
	dir, err := fetch.Home(modelsFolder, filepath.FromSlash(id))
	return source{name: id, dir: dir}, err
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// present returns nil if the source's folder exists.
func (s source) present() error {
	switch {
	case isDir(s.dir):
		return nil
	case s.folder:
		return fmt.Errorf("there is no folder %s: name the one that holds the model's %s", s.dir, configFile)
	}
	return fmt.Errorf("the model %s is %w: run `pushdown pull %s`", s.name, ErrNotInstalled, s.name)
}

// graphs returns the folder of the source's conversions.
func (s source) graphs() (string, error) {
	key := strings.ReplaceAll(s.name, "/", "--")
	if s.folder {
		key = fmt.Sprintf("folder-%.8x", sha256.Sum256([]byte(s.dir)))
	}
	return fetch.Home(graphsFolder, key)
}

// An unsupportedError describes a sound model that Pushdown cannot run.
type unsupportedError string

func (e unsupportedError) Error() string { return string(e) }

func unsupported(format string, arguments ...any) error {
	return unsupportedError(fmt.Sprintf(format, arguments...))
}

// unusable turns a fault found in the model's files into an error that says what to do.
func (s source) unusable(err error) error {
	if _, ok := errors.AsType[unsupportedError](err); ok {
		return fmt.Errorf("the model %s is not supported: %w; choose another, such as %s", s.name, err, catalogueBut(s.name))
	}
	if s.folder {
		return fmt.Errorf("the model in %s is incomplete or damaged: %w; copy or download it again", s.dir, err)
	}
	return fmt.Errorf("the model %s is damaged: %w; run `pushdown pull %s` to repair it", s.name, err, s.name)
}
