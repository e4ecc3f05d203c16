package models

import (
	"cmp"
	"context"
	"slices"

	"pushdown/models/safetensors"
	"pushdown/runtime"
	"pushdown/runtime/onnx"
)

// A weightsError is a fault in the checkpoint, as opposed to one in writing the graph.
type weightsError struct{ error }

// A graphWriter lays out the decoder that Llama and Qwen2 share.
type graphWriter struct {
	*onnx.Graph
	checkpoint checkpoint
	read       func(t safetensors.Tensor, first int, dst []float32) error
	rotation   rotation
	cos, sin   string
	unitGain   string
	err        error // the first in reading a vector
}

// writeGraph writes the checkpoint into dir as a graph that a [runtime.Session] can run.
// Progress counts the bytes of int8 weights.
func writeGraph(ctx context.Context, c checkpoint, dir string, progress func(done, total int64)) error {
	graph, err := onnx.Create(dir)
	if err != nil {
		return err
	}
	var done, total int64
	for name, shape := range c.tensorShapes() {
		if len(shape) == 2 && name != headName+".weight" { // Only one of the head and the embedding is read.
			total += int64(shape[0]) * int64(shape[1])
		}
	}
	w := &graphWriter{Graph: graph, checkpoint: c, rotation: rotationFor(c.Width), read: func(t safetensors.Tensor, first int, dst []float32) error {
		if err := t.Read(first, dst); err != nil {
			return weightsError{err}
		}
		if len(t.Shape) == 2 {
			done += int64(len(dst))
			progress(done, total)
		}
		return ctx.Err()
	}}
	w.decoder()
	return cmp.Or(w.err, w.Close())
}

func (w *graphWriter) decoder() {
	c := w.checkpoint
	residual := w.Input(runtime.EmbeddingsInput, onnx.Float32, 1, "new", c.Width)
	w.Input(runtime.PositionsInput, onnx.Int64, 1, "new")
	w.Input(runtime.MaskInput, onnx.Float32, 1, 1, "new", "total")
	w.Input(runtime.LastSlotInput, onnx.Int32, 1)
	w.Input(runtime.TotalInput, onnx.Int32, 1)
	w.Input(runtime.RowsInput, onnx.Int64, "rows")
	// The operator wants a row for every slot, though no position passes the capacity.
	cos, sin := c.Rope.tables(maxSlots, c.HeadSize)
	w.cos, w.sin = w.Constant(cos, maxSlots, c.HeadSize/2), w.Constant(sin, maxSlots, c.HeadSize/2)
	w.unitGain = w.Constant(slices.Repeat([]float32{1}, c.Width), c.Width)

	x := w.Op("SimplifiedLayerNormalization", onnx.Attributes{"axis": -1, "epsilon": c.Epsilon}, residual, w.unitGain)
	for layer := range c.Layers {
		attended := w.attention(layer, x)
		if layer == c.Layers-1 {
			// The cache is now complete, so the rest is computed only for the rows that are wanted.
			attended, residual = w.wantedRows(attended), w.wantedRows(residual)
		}
		x, residual = w.addAndNorm(residual, w.toStream(attended, layerName(layer, "self_attn.o_proj")))
		x, residual = w.addAndNorm(residual, w.feedForward(layer, x))
	}
	// Normalising here is vectorised, and leaves Go nothing to do but look a score up.
	w.Node("LogSoftmax", onnx.Attributes{"axis": -1}, []string{w.fromStream(x, finalNormName, c.head())}, runtime.ScoresOutput)
	w.Output(runtime.ScoresOutput, onnx.Float32, 1, "rows", c.Vocabulary)
}

func (w *graphWriter) attention(layer int, x string) string {
	c := w.checkpoint
	past, present := runtime.CacheNames(layer)
	for i := range past {
		w.Input(past[i], onnx.Float32, 1, c.KVHeads, "slots", c.HeadSize)
		w.Output(present[i], onnx.Float32, 1, c.KVHeads, "present_slots", c.HeadSize)
	}
	qkv := w.fromStream(x, layerName(layer, "input_layernorm"),
		layerName(layer, "self_attn.q_proj"), layerName(layer, "self_attn.k_proj"), layerName(layer, "self_attn.v_proj"))
	attended := w.Name()
	w.Node("com.microsoft.GroupQueryAttention", onnx.Attributes{"num_heads": c.Heads, "kv_num_heads": c.KVHeads, "do_rotary": 1},
		[]string{qkv, "", "", past[0], past[1], runtime.LastSlotInput, runtime.TotalInput, w.cos, w.sin, runtime.PositionsInput, runtime.MaskInput},
		attended, present[0], present[1])
	return attended
}

func (w *graphWriter) feedForward(layer int, x string) string {
	norm := layerName(layer, "post_attention_layernorm")
	gate := w.fromStream(x, norm, layerName(layer, "mlp.gate_proj"))
	silu := w.Op("com.microsoft.QuickGelu", onnx.Attributes{"alpha": float32(1)}, gate) // x·sigmoid(alpha·x)
	up := w.fromStream(x, norm, layerName(layer, "mlp.up_proj"))
	return w.toStream(w.Op("Mul", nil, silu, up), layerName(layer, "mlp.down_proj"))
}

func (w *graphWriter) wantedRows(x string) string {
	return w.Op("Gather", onnx.Attributes{"axis": 1}, x, runtime.RowsInput)
}

func (w *graphWriter) addAndNorm(residual, delta string) (normalised, sum string) {
	normalised, sum = w.Name(), w.Name()+"_sum"
	w.Node("com.microsoft.SkipSimplifiedLayerNormalization", onnx.Attributes{"epsilon": w.checkpoint.Epsilon},
		[]string{residual, delta, w.unitGain}, normalised, "", "", sum)
	return normalised, sum
}

// fromStream applies linear layers to the normalised residual stream as one, with their outputs side by side.
// Their weights take on the norm's gain, and undo the stream's rotation.
func (w *graphWriter) fromStream(x, norm string, names ...string) string {
	gain := w.vector(norm + ".weight")
	var parts []onnx.Matrix
	var bias []float32
	for _, name := range names {
		bias = append(bias, w.vector(name+".bias")...)
		parts = append(parts, w.matrix(name, func(rows []float32, columns int) {
			for row := range slices.Chunk(rows, columns) {
				for i := range row {
					row[i] *= gain[i]
				}
			}
			w.rotation.apply(rows, 1)
		}))
	}
	return w.Linear(x, bias, parts...)
}

// toStream applies a linear layer whose output is added to the residual stream, and so is rotated like it.
func (w *graphWriter) toStream(x, name string) string {
	bias := w.vector(name + ".bias")
	w.rotation.apply(bias, 1)
	return w.Linear(x, bias, w.matrix(name, w.rotation.apply))
}

// matrix returns a layer's weight, which passes through adjust as it is read.
func (w *graphWriter) matrix(name string, adjust func(rows []float32, columns int)) onnx.Matrix {
	t := w.checkpoint.Tensors[name+".weight"]
	columns := t.Shape[1]
	return onnx.Matrix{Rows: t.Shape[0], Columns: columns, Read: func(row int, dst []float32) error {
		err := w.read(t, row*columns, dst)
		adjust(dst, columns)
		return err
	}}
}

// vector returns a one-dimensional tensor, or nil for a bias that the model does not have.
func (w *graphWriter) vector(name string) []float32 {
	t, ok := w.checkpoint.Tensors[name]
	if !ok {
		return nil
	}
	values := make([]float32, t.Shape[0])
	w.err = cmp.Or(w.err, w.read(t, 0, values))
	return values
}
