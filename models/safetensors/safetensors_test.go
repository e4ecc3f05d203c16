package safetensors

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func file(header string, data ...byte) []byte {
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), []byte(header), data)
}

// Each holds 1.5 and -2.
var shards = map[string][]byte{
	"a.safetensors": file(`{"__metadata__":{"format":"pt"},"bf16":{"dtype":"BF16","shape":[2],"data_offsets":[0,4]}}`, 0xC0, 0x3F, 0, 0xC0),
	"b.safetensors": file(`{"f16":{"dtype":"F16","shape":[1,2],"data_offsets":[0,4]},"f32":{"dtype":"F32","shape":[2],"data_offsets":[4,12]}}`,
		0, 0x3E, 0, 0xC0, 0, 0, 0xC0, 0x3F, 0, 0, 0, 0xC0),
	IndexFile: []byte(`{"weight_map":{"bf16":"a.safetensors","f16":"b.safetensors","f32":"b.safetensors"}}`),
}

func open(t *testing.T, files map[string][]byte) (*Checkpoint, error) {
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	c, err := Open(dir)
	if err == nil {
		t.Cleanup(c.Close)
	}
	return c, err
}

func TestReadsEveryTypeFromShards(t *testing.T) {
	c, err := open(t, shards)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"bf16", "f16", "f32"} {
		got := make([]float32, 3)
		if c.Tensors[name].Read(0, got[:2]) != nil || c.Tensors[name].Read(1, got[2:]) != nil || !slices.Equal(got, []float32{1.5, -2, -2}) {
			t.Errorf("%s holds %v", name, got)
		}
		if c.Tensors[name].Read(0, got) == nil {
			t.Errorf("%s was read past its end", name)
		}
	}
}

func TestRefusesBadFiles(t *testing.T) {
	for want, files := range map[string]map[string][]byte{
		"neither":          {},
		"Git LFS":          {SingleFile: []byte("version https://git-lfs.github.com/spec/v1\n")},
		"cut short":        {SingleFile: shards["a.safetensors"][:len(shards["a.safetensors"])-1]},
		"damaged header":   {SingleFile: file(`{"a":`)},
		"fit its shape":    {SingleFile: file(`{"a":{"dtype":"F32","shape":[4294967296,4294967296],"data_offsets":[0,0]}}`)},
		"I8 values":        {SingleFile: file(`{"a":{"dtype":"I8","shape":[1],"data_offsets":[0,1]}}`, 0)},
		"not in the model": {IndexFile: []byte(`{"weight_map":{"a":"../a.safetensors"}}`)},
		"a.safetensors":    {IndexFile: shards[IndexFile]},
		"NaN":              {SingleFile: file(`{"a":{"dtype":"BF16","shape":[1],"data_offsets":[0,2]}}`, 0xFF, 0xFF)},
	} {
		c, err := open(t, files)
		if err == nil {
			err = c.Tensors["a"].Read(0, make([]float32, 1))
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, content := range shards {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		tensors, _ := parse(bytes.NewReader(content), int64(len(content)))
		for name, tensor := range tensors {
			err := tensor.Read(0, make([]float32, tensor.data.Size()/elementBytes[tensor.Type]))
			if err != nil && tensor.data.Size() > 0 && !strings.Contains(err.Error(), "NaN") {
				t.Errorf("%s was accepted and cannot be read: %v", name, err)
			}
		}
	})
}
