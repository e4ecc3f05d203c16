package models

import (
	"fmt"
	"math"
)

// rope holds the settings of the rotary position embedding.
type rope struct {
	Kind    string  `json:"rope_type"`
	OldKind string  `json:"type"`
	Theta   float64 `json:"rope_theta"`
	Portion float64 `json:"partial_rotary_factor"`

	// Llama 3 slows by Factor the rotations that make fewer than Low turns in its first context length,
	// keeps those that make more than High, and blends between.
	Factor       float64 `json:"factor"`
	Low          float64 `json:"low_freq_factor"`
	High         float64 `json:"high_freq_factor"`
	FirstContext float64 `json:"original_max_position_embeddings"`
}

func (r rope) check() error {
	switch {
	case r.Kind != "default" && r.Kind != "llama3":
		return unsupported("it scales positions by the %q method, and only llama3 is implemented", r.Kind)
	case r.Portion != 1:
		return unsupported("it rotates only a part of each attention head")
	case r.Theta <= 0 || r.Kind == "llama3" && (r.Factor <= 0 || r.High <= r.Low || r.FirstContext <= 0):
		return fmt.Errorf("%s has impossible rope settings", configFile)
	}
	return nil
}

// tables returns the cosines and sines of each rotation, as [position][headSize/2].
func (r rope) tables(positions, headSize int) (cos, sin []float32) {
	pairs := headSize / 2
	cos, sin = make([]float32, positions*pairs), make([]float32, positions*pairs)
	for pair := range pairs {
		frequency := math.Pow(r.Theta, -float64(pair)/float64(pairs))
		if r.Kind == "llama3" {
			turns := r.FirstContext * frequency / (2 * math.Pi)
			kept := min(max((turns-r.Low)/(r.High-r.Low), 0), 1)
			frequency *= kept + (1-kept)/r.Factor
		}
		for position := range positions {
			s, c := math.Sincos(float64(position) * frequency)
			cos[position*pairs+pair], sin[position*pairs+pair] = float32(c), float32(s)
		}
	}
	return cos, sin
}
