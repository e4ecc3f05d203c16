package models

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"pushdown/runtime"
)

const (
	configFile     = "config.json"
	generationFile = "generation_config.json"
	tokenizerFile  = "tokenizer.json"
)

const (
	// maxCapacity bounds a sequence. On a CPU a longer prompt costs seconds to read, and every later token waits on it.
	maxCapacity = 2048
	// maxSlots bounds the prompt plus the tokens of all beams.
	maxSlots = 4 * maxCapacity
	// maxDimension is far above the size of any real model, and keeps products of sizes from overflowing.
	maxDimension = 1 << 20
	// headMultiple is what ONNX Runtime's rotary attention demands of a head's size.
	headMultiple = 16
)

// families maps a model_type to the function that checks and completes its config.
var families = map[string]func(*config) error{"llama": configureLlama, "qwen2": configureQwen2}

// A config is what Pushdown reads of config.json.
type config struct {
	ModelType     string   `json:"model_type"`
	Width         int      `json:"hidden_size"`
	InnerWidth    int      `json:"intermediate_size"`
	Layers        int      `json:"num_hidden_layers"`
	Heads         int      `json:"num_attention_heads"`
	KVHeads       int      `json:"num_key_value_heads"`
	HeadSize      int      `json:"head_dim"`
	Vocabulary    int      `json:"vocab_size"`
	MaxPositions  int      `json:"max_position_embeddings"`
	Epsilon       float32  `json:"rms_norm_eps"`
	Activation    string   `json:"hidden_act"`
	Tied          bool     `json:"tie_word_embeddings"`
	Ends          tokenIDs `json:"eos_token_id"`
	Quantization  any      `json:"quantization_config"`
	AttentionBias bool     `json:"attention_bias"`
	MLPBias       bool     `json:"mlp_bias"`
	SlidingWindow bool     `json:"use_sliding_window"`

	// Version 5 of transformers gathers in rope_parameters what earlier ones kept in the others.
	Rope          rope    `json:"rope_parameters"`
	RopeScaling   *rope   `json:"rope_scaling"`
	RopeTheta     float64 `json:"rope_theta"`
	RotaryPortion float64 `json:"partial_rotary_factor"`

	// Which linear layers add a bias; the family says.
	qkvBias, outputBias, mlpBias bool
}

// tokenIDs is written as one id or a list of them.
type tokenIDs []TokenID

func (ids *tokenIDs) UnmarshalJSON(encoded []byte) error {
	if encoded[0] != '[' && string(encoded) != "null" {
		encoded = fmt.Appendf(nil, "[%s]", encoded)
	}
	return json.Unmarshal(encoded, (*[]TokenID)(ids))
}

func readConfig(dir string) (*config, error) {
	// These defaults are those of transformers.
	c := &config{MaxPositions: maxCapacity, Epsilon: 1e-6, Activation: "silu", RopeTheta: 10_000, RotaryPortion: 1}
	err := readJSON(filepath.Join(dir, configFile), c)
	configure, known := families[c.ModelType]
	// Another architecture may give a field another type, and that is not damage.
	if !known && (err == nil || c.ModelType != "") {
		return nil, unsupported("its architecture is %q, and only llama and qwen2 are implemented", c.ModelType)
	}
	if err != nil {
		return nil, err
	}
	var generation struct {
		Ends tokenIDs `json:"eos_token_id"`
	}
	if err := readJSON(filepath.Join(dir, generationFile), &generation); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	c.Ends = append(c.Ends, generation.Ends...)
	c.KVHeads = cmp.Or(c.KVHeads, c.Heads)
	c.HeadSize = cmp.Or(c.HeadSize, c.Width/max(c.Heads, 1))
	if c.RopeScaling != nil {
		c.Rope = *c.RopeScaling
	}
	c.Rope.Kind = cmp.Or(c.Rope.Kind, c.Rope.OldKind, "default")
	c.Rope.Theta = cmp.Or(c.Rope.Theta, c.RopeTheta)
	c.Rope.Portion = cmp.Or(c.Rope.Portion, c.RotaryPortion)
	return c, cmp.Or(c.check(), c.Rope.check(), configure(c))
}

func (c *config) check() error {
	for _, size := range []int{c.Width, c.InnerWidth, c.Layers, c.Heads, c.KVHeads, c.HeadSize, c.Vocabulary, c.capacity()} {
		if size <= 0 || size > maxDimension {
			return fmt.Errorf("%s lacks a size or gives an impossible one", configFile)
		}
	}
	switch {
	case c.Heads%c.KVHeads != 0:
		return fmt.Errorf("%s divides %d attention heads into %d groups", configFile, c.Heads, c.KVHeads)
	case c.HeadSize%headMultiple != 0:
		return unsupported("its attention heads have size %d, and ONNX Runtime needs a multiple of %d", c.HeadSize, headMultiple)
	case c.Activation != "silu":
		return unsupported("its activation is %q, and only silu is implemented", c.Activation)
	case c.Quantization != nil:
		return unsupported("its weights are already quantised, and Pushdown needs the original ones")
	}
	return nil
}

func (c *config) capacity() int { return min(c.MaxPositions, maxCapacity) }

func (c *config) shape() runtime.Shape {
	return runtime.Shape{Layers: c.Layers, KVHeads: c.KVHeads, HeadSize: c.HeadSize, Width: c.Width, Vocabulary: c.Vocabulary}
}
