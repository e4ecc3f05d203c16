package models

import (
	"math"
	"slices"
)

// maxRotation matches the largest block that shares a quantisation scale.
const maxRotation = 128

// A rotation turns the residual stream into another basis, by a Hadamard transform on each block of this many channels.
//
// A few channels of a trained model are far larger than the others, and in int8 one of them takes the
// precision of its whole block. Rotated, it is spread evenly over the block. RMS normalisation without a gain commutes with
// a rotation, so the gains and the rotation both fold into the weights, and a pass costs no more than before
// (Ashkboos et al., QuaRot, 2024).
type rotation int

// rotationFor takes the largest power of two that divides the width.
func rotationFor(width int) rotation { return rotation(min(width&-width, maxRotation)) }

// apply rotates in place. A channel is span adjacent values: 1 to rotate each row of a matrix, and
// the length of a row to rotate each column. The transform is its own inverse.
func (r rotation) apply(values []float32, span int) {
	scale := float32(1 / math.Sqrt(float64(r)))
	for block := range slices.Chunk(values, int(r)*span) {
		for half := span; half < len(block); half *= 2 {
			for start := 0; start < len(block); start += 2 * half {
				low, high := block[start:][:half], block[start+half:][:half]
				for i, a := range low {
					low[i], high[i] = a+high[i], a-high[i]
				}
			}
		}
		for i := range block {
			block[i] *= scale
		}
	}
}
