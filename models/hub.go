package models

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pushdown/internal/fetch"
	"pushdown/models/safetensors"
)

// A repository is a model on Hugging Face, or on the mirror in HF_ENDPOINT.
type repository struct {
	client   fetch.Client
	endpoint string
	id       string
	files    map[string]fetch.Digest
}

func openRepository(ctx context.Context, id string) (*repository, error) {
	if hubFlag("HF_HUB_OFFLINE") {
		return nil, errors.New("HF_HUB_OFFLINE forbids downloads: unset it, or name a folder that holds the model")
	}
	patience, _ := time.ParseDuration(os.Getenv("HF_HUB_DOWNLOAD_TIMEOUT") + "s") // Unset gives the default.
	r := &repository{
		client:   fetch.Client{Token: hubToken(), Patience: max(patience, 0)},
		endpoint: strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/"),
		id:       id,
		files:    map[string]fetch.Digest{},
	}
	var listing []struct {
		Path, OID string
		Size      int64
		LFS       *struct{ OID string }
	}
	if err := r.client.JSON(ctx, r.endpoint+"/api/models/"+id+"/tree/main", &listing); err != nil {
		return nil, err
	}
	for _, file := range listing {
		r.files[file.Path] = fetch.Digest{Size: file.Size, GitBlob: file.OID}
		if file.LFS != nil {
			r.files[file.Path] = fetch.Digest{Size: file.Size, SHA256: file.LFS.OID}
		}
	}
	return r, nil
}

// hubFlag reads a variable as Hugging Face's own tools do.
func hubFlag(name string) bool {
	return slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(os.Getenv(name)))
}

// hubToken returns HF_TOKEN, or the token that `hf auth login` saved.
func hubToken() string {
	if hubFlag("HF_HUB_DISABLE_IMPLICIT_TOKEN") {
		return ""
	}
	if token := os.Getenv("HF_TOKEN"); token != "" {
		return strings.TrimSpace(token)
	}
	user, _ := os.UserHomeDir() // With no home there is no saved token.
	home := cmp.Or(os.Getenv("HF_HOME"), filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(user, ".cache")), "huggingface"))
	saved, _ := os.ReadFile(cmp.Or(os.Getenv("HF_TOKEN_PATH"), filepath.Join(home, "token")))
	return strings.TrimSpace(string(saved))
}

func (r *repository) has(name string) bool {
	_, ok := r.files[name]
	return ok
}

// copyTo downloads the model into dir. The small files come first, so that a model that could
// not be run is refused before its weights are fetched.
func (r *repository) copyTo(ctx context.Context, dir string, progress func(Progress)) error {
	small := []string{configFile, tokenizerFile}
	if r.has(generationFile) {
		small = append(small, generationFile)
	}
	if !r.has(safetensors.SingleFile) {
		if !r.has(safetensors.IndexFile) {
			return unsupported("it has no weights in the safetensors format")
		}
		small = append(small, safetensors.IndexFile)
	}
	if err := r.download(ctx, dir, small, func(int64, int64) {}); err != nil {
		return err
	}
	weights := []string{safetensors.SingleFile}
	_, configErr := readConfig(dir)
	_, err := LoadTokenizer(filepath.Join(dir, tokenizerFile))
	if err = cmp.Or(configErr, err); err == nil && !r.has(safetensors.SingleFile) {
		weights, err = safetensors.Files(dir)
	}
	if err != nil { // The files are as published, so they are not damaged.
		return unsupportedError(err.Error())
	}
	if err := r.download(ctx, dir, weights, step(progress, "Downloading "+r.id)); err != nil {
		return err
	}
	c, err := openCheckpoint(dir)
	if err != nil {
		return unsupportedError(err.Error())
	}
	c.Close()
	recorded := map[string]fetch.Digest{}
	for _, name := range slices.Concat(small, weights) {
		recorded[name] = r.files[name]
	}
	return writeManifest(dir, recorded)
}

func (r *repository) download(ctx context.Context, dir string, names []string, progress func(done, total int64)) error {
	var finished, total int64
	for _, name := range names {
		if !r.has(name) {
			return unsupported("it has no %s", name)
		}
		total += r.files[name].Size
	}
	for _, name := range names {
		url := r.endpoint + "/" + r.id + "/resolve/main/" + name
		if err := r.client.Download(ctx, url, filepath.Join(dir, name), r.files[name], func(done int64) {
			progress(finished+done, total)
		}); err != nil {
			return err
		}
		finished += r.files[name].Size
	}
	return nil
}
