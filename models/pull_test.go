package models

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// A fakeHub serves one set of files under every id but the catalogue's first.
type fakeHub struct {
	files   map[string][]byte
	options Options // with a stand-in for ONNX Runtime, which a pull does not load
	home    string

	mutex    sync.Mutex
	requests []string // the last element of each path
	token    string
}

func newFakeHub(t *testing.T, files map[string][]byte) *fakeHub {
	h := &fakeHub{files: files, home: isolate(t)}
	h.options = Options{Model: "owner/tiny", Library: filepath.Join(writeFolder(t, map[string][]byte{"library": nil}), "library")}
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	t.Setenv("HF_ENDPOINT", server.URL+"/")
	t.Setenv("HF_HUB_OFFLINE", "")
	return h
}

func (h *fakeHub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.requests, h.token = append(h.requests, path.Base(r.URL.Path)), r.Header.Get("Authorization")
	switch {
	case strings.Contains(r.URL.Path, Catalogue[0].Name):
		w.WriteHeader(http.StatusForbidden)
	case strings.HasSuffix(r.URL.Path, "/tree/main"):
		var listing []object
		for name, content := range h.files {
			entry := object{"path": name, "size": len(content), "oid": fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content)))}
			if path.Ext(name) == ".safetensors" {
				entry["oid"], entry["lfs"] = "of the pointer", object{"oid": fmt.Sprintf("%x", sha256.Sum256(content))}
			}
			listing = append(listing, entry)
		}
		_ = json.NewEncoder(w).Encode(listing)
	default:
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(h.files[path.Base(r.URL.Path)]))
	}
}

// pull returns the requests that it made.
func (h *fakeHub) pull(t *testing.T) (requests []string, err error) {
	err = Pull(t.Context(), h.options, nil)
	h.mutex.Lock()
	defer h.mutex.Unlock()
	requests, h.requests = h.requests, nil
	return requests, err
}

func (h *fakeHub) path(t *testing.T, pattern string) string {
	t.Helper()
	found := must(filepath.Glob(filepath.Join(h.home, pattern)))
	if len(found) != 1 {
		t.Fatalf("%s matches %v", pattern, found)
	}
	return found[0]
}

func TestPullInstallsListsAndRemoves(t *testing.T) {
	h := newFakeHub(t, tinyModel(nil))
	writeFile(t, filepath.Join(os.Getenv("HF_HOME"), "token"), []byte("made-up\n"))
	if _, err := Open(t.Context(), h.options); !errors.Is(err, ErrNotInstalled) || len(h.requests) != 0 {
		t.Fatalf("got %v after the requests %v", err, h.requests)
	}
	last := map[string]Progress{}
	if err := Pull(t.Context(), h.options, func(p Progress) { last[p.Step] = p }); err != nil {
		t.Fatal(err)
	}
	for _, step := range []string{"Downloading owner/tiny", "Converting to ONNX"} {
		if p := last[step]; p.Done != p.Total || p.Total == 0 {
			t.Errorf("%s ended at %+v", step, p)
		}
	}
	if h.token != "Bearer made-up" {
		t.Errorf("the token was %q", h.token)
	}
	h.requests = nil
	if requests := must(h.pull(t)); len(requests) != 0 {
		t.Errorf("pulling again asked for %v", requests)
	}
	if stored := must(List()); len(stored) != 1 || stored[0].Name != "owner/tiny" || stored[0].Bytes <= int64(len(h.files["model.safetensors"])) {
		t.Errorf("got %v", stored)
	}
	if _, err := Installed(Options{}); !errors.Is(err, ErrNotInstalled) || !strings.Contains(err.Error(), "ONNX Runtime") {
		t.Errorf("with no runtime, got %v", err)
	}
	if err := Remove(t.Context(), "owner/tiny"); err != nil || diskUsage(h.home) != 0 {
		t.Errorf("got %v, with %d bytes left", err, diskUsage(h.home))
	}
	wantError(t, Remove(t.Context(), "owner/tiny"), "holds nothing")
}

func TestPullFollowsAnIndexToShards(t *testing.T) {
	files := tinyModel(nil)
	files["part-1.safetensors"], files["unrelated.safetensors"] = files["model.safetensors"], nil
	files["model.safetensors.index.json"] = []byte(`{"weight_map": {"model.norm.weight": "part-1.safetensors"}}`)
	delete(files, "model.safetensors")
	if requests := must(newFakeHub(t, files).pull(t)); requests[len(requests)-1] != "part-1.safetensors" || len(requests) != 5 {
		t.Errorf("asked for %v", requests)
	}
}

func TestPullRepairsOnlyWhatIsDamaged(t *testing.T) {
	h := newFakeHub(t, tinyModel(nil))
	must(h.pull(t))
	for pattern, want := range map[string][]string{"models/*/*/model.safetensors": {"main", "model.safetensors"}, "graphs/*/*/weights.bin": nil} {
		content := must(os.ReadFile(h.path(t, pattern)))
		content[len(content)-2]++
		writeFile(t, h.path(t, pattern), content)
		_, err := Verify(h.options)
		wantError(t, err, "does not match", "pushdown pull owner/tiny")
		if requests := must(h.pull(t)); !slices.Equal(requests, want) {
			t.Errorf("asked for %v, want %v", requests, want)
		}
		must(Verify(h.options))
	}
}

func TestFailedPullSaysWhatToDo(t *testing.T) {
	h := newFakeHub(t, tinyModel(nil))
	h.options.Model = ""
	_, err := h.pull(t)
	wantError(t, err, "cannot download "+Catalogue[0].Name, "403", "HF_TOKEN", Catalogue[1].Name, Catalogue[2].Name)

	closed := httptest.NewServer(nil)
	closed.Close()
	t.Setenv("HF_ENDPOINT", closed.URL)
	_, err = h.pull(t)
	wantError(t, err, "check the connection")

	t.Setenv("HF_HUB_OFFLINE", "true")
	_, err = h.pull(t)
	wantError(t, err, "HF_HUB_OFFLINE")
}

func TestUnsupportedModelIsRefusedBeforeItsWeights(t *testing.T) {
	for want, changes := range map[string]object{
		`"gpt2"`:            {"model_type": "gpt2", "hidden_size": []int{1}},
		"sliding-window":    {"use_sliding_window": true},
		`"yarn"`:            {"rope_scaling": object{"type": "yarn"}},
		`"dynamic"`:         {"rope_parameters": object{"rope_type": "dynamic"}},
		"only a part":       {"partial_rotary_factor": 0.5},
		`"gelu"`:            {"hidden_act": "gelu"},
		"already quantised": {"quantization_config": object{"bits": 4}},
		"multiple of 16":    {"head_dim": 24},
		"lacks a size":      {"num_attention_heads": 0},
	} {
		h := newFakeHub(t, tinyModel(changes))
		requests, err := h.pull(t)
		wantError(t, err, want, "not supported", Catalogue[1].Name)
		if slices.Contains(requests, "model.safetensors") || diskUsage(h.home) != 0 {
			t.Errorf("%s: asked for %v and left %d bytes", want, requests, diskUsage(h.home))
		}
	}
}

func TestDamagedFolderIsNamed(t *testing.T) {
	weights := tinyModel(nil)["model.safetensors"]
	for want, changed := range map[string]map[string][]byte{
		"cut short":        {"model.safetensors": weights[:len(weights)/2]},
		"NaN":              {"model.safetensors": append(weights[:len(weights)-2:len(weights)-2], 0xFF, 0xFF)},
		"config.json: ":    {configFile: []byte("{")},
		"tokenizer.json: ": {tokenizerFile: nil},
		"has the shape":    tinyModel(object{"intermediate_size": 48}),
		"the weights lack": tinyModel(object{"num_hidden_layers": 3}),
		"no part of":       tinyModel(object{"model_type": "llama"}),
	} {
		h := newFakeHub(t, nil)
		h.options.Model = writeFolder(t, tinyModel(nil))
		for name, content := range changed {
			writeFile(t, filepath.Join(h.options.Model, name), content)
		}
		_, err := h.pull(t)
		wantError(t, err, want, h.options.Model)
	}
}

func TestFolderIsOnlyRead(t *testing.T) {
	h := newFakeHub(t, nil)
	folder := writeFolder(t, tinyModel(nil))
	size := diskUsage(folder)
	h.options.Model = folder

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := Pull(ctx, h.options, func(Progress) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled conversion gave %v", err)
	}
	if requests := must(h.pull(t)); len(requests) != 0 || must(List())[0].Name != folder {
		t.Errorf("asked for %v and listed %v", requests, must(List()))
	}
	before := h.path(t, "graphs/*/*/model.onnx")
	writeFile(t, filepath.Join(folder, configFile), tinyModel(object{"rope_theta": 5})[configFile])
	must(h.pull(t))
	if h.path(t, "graphs/*/*/model.onnx") == before {
		t.Error("the graph outlived a change to the folder")
	}
	if err := Remove(t.Context(), folder); err != nil || len(must(List())) != 0 || diskUsage(folder) < size || len(must(os.ReadDir(folder))) != 3 {
		t.Errorf("got %v, and the folder holds %v", err, must(os.ReadDir(folder)))
	}
}

func TestNamesResolve(t *testing.T) {
	h := newFakeHub(t, tinyModel(nil))
	expect := func(name, want string) {
		t.Helper()
		if got, _ := Installed(Options{Model: name}); got != want {
			t.Errorf("%q is %q, want %q", name, got, want)
		}
	}
	expect("", Catalogue[0].Name)
	for _, name := range []string{"a/other", Catalogue[2].Name, Catalogue[1].Name} {
		h.options.Model = name
		must(h.pull(t))
		expect("", name)
	}
	t.Setenv("PUSHDOWN_MODEL", "smollm2-135m")
	expect("", Catalogue[2].Name)
	t.Chdir(h.home)
	expect("models/a", filepath.Join(h.home, "models", "a"))
	expect("models/b", "models/b")
	for name, want := range map[string]string{"nonesuch": "unknown model", "../nonesuch": "there is no folder", "a/b": "pushdown pull a/b"} {
		_, err := Installed(Options{Model: name})
		wantError(t, err, want)
	}
	_, err := Installed(Options{Threads: -1})
	wantError(t, err, "-1 threads")
}
