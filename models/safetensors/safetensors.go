// Package safetensors reads the weights of a Hugging Face checkpoint, in one file or in shards.
// Only headers are held in memory; values are read on demand, as float32.
package safetensors

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/x448/float16"
)

// A checkpoint has a SingleFile, or an IndexFile that names its shards.
const (
	SingleFile = "model.safetensors"
	IndexFile  = "model.safetensors.index.json"
)

// maxHeaderBytes is the format's own limit.
const maxHeaderBytes = 100_000_000

var elementBytes = map[string]int64{"BF16": 2, "F16": 2, "F32": 4}

// A Checkpoint is a set of open weight files.
type Checkpoint struct {
	Tensors map[string]Tensor
	files   []*os.File
}

// A Tensor is a range of a file. It may be read from several goroutines.
type Tensor struct {
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
	data    *io.SectionReader
}

// Files returns the names of the weight files of the checkpoint in dir.
func Files(dir string) ([]string, error) {
	if _, err := os.Stat(filepath.Join(dir, SingleFile)); err == nil {
		return []string{SingleFile}, nil
	}
	encoded, err := os.ReadFile(filepath.Join(dir, IndexFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is neither %s nor %s", SingleFile, IndexFile)
	} else if err != nil {
		return nil, err
	}
	var index struct {
		Shards map[string]string `json:"weight_map"`
	}
	if err := json.Unmarshal(encoded, &index); err != nil {
		return nil, fmt.Errorf("%s: %w", IndexFile, err)
	}
	names := slices.Compact(slices.Sorted(maps.Values(index.Shards)))
	for _, name := range names {
		if !filepath.IsLocal(name) || filepath.Base(name) != name {
			return nil, fmt.Errorf("%s names %q, which is not in the model's folder", IndexFile, name)
		}
	}
	return names, nil
}

// Open reads the headers of the checkpoint in dir.
func Open(dir string) (*Checkpoint, error) {
	names, err := Files(dir)
	if err != nil {
		return nil, err
	}
	c := &Checkpoint{Tensors: map[string]Tensor{}}
	for _, name := range names {
		if err := c.add(filepath.Join(dir, name)); err != nil {
			c.Close()
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return c, nil
}

func (c *Checkpoint) add(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	c.files = append(c.files, file)
	info, err := file.Stat()
	if err != nil {
		return err
	}
	tensors, err := parse(file, info.Size())
	maps.Copy(c.Tensors, tensors)
	return err
}

func parse(file io.ReaderAt, size int64) (map[string]Tensor, error) {
	r := io.NewSectionReader(file, 0, size)
	var length int64
	if err := binary.Read(r, binary.LittleEndian, &length); err != nil || length < 0 || length > min(maxHeaderBytes, size-8) {
		return nil, errors.New("not a safetensors file (perhaps only a Git LFS pointer to one)")
	}
	var header map[string]json.RawMessage
	if err := json.NewDecoder(io.LimitReader(r, length)).Decode(&header); err != nil {
		return nil, fmt.Errorf("damaged header: %w", err)
	}
	delete(header, "__metadata__")
	tensors, base := map[string]Tensor{}, 8+length
	for name, encoded := range header {
		var t Tensor
		if err := json.Unmarshal(encoded, &t); err != nil {
			return nil, fmt.Errorf("damaged header: %w", err)
		}
		start, end := t.Offsets[0], t.Offsets[1]
		if start < 0 || end < start || end > size-base {
			return nil, errors.New("the file is cut short")
		}
		bytes := float64(elementBytes[t.Type]) // A float cannot wrap around.
		if bytes == 0 {
			return nil, fmt.Errorf("%s holds %s values, and only BF16, F16 and F32 are supported", name, t.Type)
		}
		for _, dimension := range t.Shape {
			bytes *= float64(max(dimension, 0))
		}
		if bytes != float64(end-start) {
			return nil, fmt.Errorf("damaged header: the size of %s does not fit its shape", name)
		}
		t.data = io.NewSectionReader(file, base+start, end-start)
		tensors[name] = t
	}
	return tensors, nil
}

// Close closes the files.
func (c *Checkpoint) Close() {
	for _, file := range c.files {
		file.Close()
	}
}

// Read fills dst with the tensor's elements from index first on, in row-major order.
// It refuses values that are not finite, which no working model has.
func (t Tensor) Read(first int, dst []float32) error {
	width := elementBytes[t.Type]
	raw := make([]byte, int64(len(dst))*width)
	if _, err := t.data.ReadAt(raw, int64(first)*width); err != nil {
		return fmt.Errorf("reading weights: %w", err)
	}
	switch t.Type {
	case "BF16":
		for i := range dst {
			dst[i] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(raw[2*i:])) << 16)
		}
	case "F16":
		for i := range dst {
			dst[i] = float16.Frombits(binary.LittleEndian.Uint16(raw[2*i:])).Float32()
		}
	case "F32":
		for i := range dst {
			dst[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
		}
	}
	for _, v := range dst {
		if v*0 != 0 {
			return errors.New("the weights hold an infinity or a NaN")
		}
	}
	return nil
}
