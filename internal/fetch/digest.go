package fetch

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"os"
)

// A Digest identifies a file's content by one of two hashes, in hexadecimal.
type Digest struct {
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256,omitempty"`
	// GitBlob is git's object id, which is all that Hugging Face publishes for small files.
	GitBlob string `json:"gitBlob,omitempty"`
}

// DigestOf reads the file at path and returns its size and SHA-256.
func DigestOf(path string) (Digest, error) {
	size, sum, err := hashFile(sha256.New(), path)
	return Digest{Size: size, SHA256: sum}, err
}

// Verify returns nil if the file at path has this digest.
func (d Digest) Verify(path string) error {
	h, want := sha256.New(), d.SHA256
	if want == "" {
		h, want = sha1.New(), d.GitBlob
		fmt.Fprintf(h, "blob %d\x00", d.Size)
	}
	_, sum, err := hashFile(h, path)
	if err == nil && sum != want {
		return fmt.Errorf("%s does not match its hash", path)
	}
	return err
}

func hashFile(h hash.Hash, path string) (size int64, sum string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, "", err
	}
	defer file.Close()
	size, err = io.Copy(h, file)
	return size, hex.EncodeToString(h.Sum(nil)), err
}
