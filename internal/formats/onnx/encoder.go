package onnx

import (
	"context"
	"encoding/json"
	"io"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/fitted/encoder"
	"github.com/eckart-go/eckart/internal/fitted/stage"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// The names of the graph's ends.
const input, output value = "rows", "scores"

func refusal(problem string) error {
	return &matrix.ModelError{Problem: problem + "; apply it with 'eckart transform' or the library"}
}

// Write writes the graph that takes a float32 batch of a contract's rows to their scores.
func Write(ctx context.Context, w io.Writer, c matrix.Contract, e encoder.Encoder) error {
	outline, lacking := e.Steps.Outline()
	if lacking != "" {
		return refusal("the model's step " + lacking + " cannot be written as ONNX")
	}
	if outline.Filters() && c.Codes != "" {
		return refusal("the model filters cells and quantizes, and ONNX's bytes cannot mark a cell that is left out")
	}
	size := 64 * float64(c.Cols)
	for _, layer := range e.Layers {
		size += 4 * float64(layer.Weights.Rows+1) * float64(layer.Weights.Cols+1)
	}
	if size > math.MaxInt32 {
		return refusal("the model is larger than the 2 GiB of an ONNX file")
	}
	const copies = 7 // in float64, and in each message around it
	if err := run.Check(ctx, "writing ONNX", copies*size); err != nil {
		return err
	}
	g := new(graph)
	x, passes := g.steps(input, outline)
	x, err := g.layers(x, e)
	if err != nil {
		return err
	}
	if e.UnitOutput {
		x = g.unit(x)
	}
	if passes != "" {
		x = g.op("Where", passes, x, g.scalar(math.NaN()))
	}
	x, dataType, cols := g.quantize(x, e.Quantizer, len(c.Scores))
	if g.node("Cast", integer("to", dataType), output, x); g.overflow {
		return errRange
	}
	var metadata []string
	if c.Names != nil {
		names, _ := json.Marshal(c.Names) // every string has a spelling
		metadata = []string{"columns", string(names)}
	}
	_, err = w.Write(g.model(batch(input, float32s, c.Cols), batch(output, dataType, cols), metadata...))
	return err
}

var errRange = refusal("the model's means or weights are beyond the range of float32")

// layers takes the mean off before anything is multiplied, so that a large one costs no
// digits. What float32 cannot hold of it goes into the first bias, and the scale into the weights.
func (g *graph) layers(x value, e encoder.Encoder) (value, error) {
	if slices.ContainsFunc(e.Mean, func(mean float64) bool { return mean != 0 }) {
		x = g.op("Sub", x, g.vector(e.Mean))
	}
	for l, layer := range e.Layers {
		weights := layer.Weights.Transpose()
		if layer.Transposed {
			weights = layer.Weights.Clone()
		}
		bias := make([]float64, weights.Rows)
		copy(bias, layer.Bias)
		for i := range weights.Rows {
			for j, row := 0, weights.Row(i); j < len(row); j++ {
				factor, rest := 1.0, 0.0
				if l == 0 {
					factor, rest = 1/e.Scale[j], e.Mean[j]-float64(float32(e.Mean[j]))
				}
				if layer.Gain != nil {
					factor *= layer.Gain[i]
				}
				if factor != 0 && factor < 1e-30 { // the weights would lose their digits
					return "", errRange
				}
				row[j] *= factor
				bias[i] -= rest * row[j]
			}
		}
		x = g.opWith("Gemm", integer("transB", 1), x, g.floats(weights.Data, weights.Rows, weights.Cols), g.vector(bias))
		switch operator, known := activations[layer.Activation]; {
		case layer.Activation == "silu":
			x = g.op("Mul", x, g.op("Sigmoid", x))
		case known:
			x = g.op(operator, x)
		case layer.Activation != "":
			return "", refusal("the model's activation " + layer.Activation + " cannot be written as ONNX")
		}
	}
	return x, nil
}

var activations = map[string]string{"relu": "Relu", "tanh": "Tanh", "sigmoid": "Sigmoid"}

// quantize returns the codes, still as floats, with the type and the number that they are to have.
func (g *graph) quantize(x value, q stage.Quantizer, k int) (_ value, dataType, cols int) {
	switch q.Codes {
	case matrix.CodesInt8:
		return g.op("Clip", g.op("Round", g.op("Div", x, g.vector(q.Step))), g.scalar(-stage.MaxCode), g.scalar(stage.MaxCode)), int8s, k
	case matrix.CodesBit:
		bits, octets := g.count(g.op("Greater", x, g.vector(q.Center))), (k+7)/8
		if k%8 != 0 {
			bits = g.op("Pad", bits, g.indices(0, 0, 0, 8*octets-k))
		}
		places := g.vector([]float64{128, 64, 32, 16, 8, 4, 2, 1})
		return g.op("MatMul", g.op("Reshape", bits, g.indices(0, octets, 8)), places), uint8s, octets
	}
	return x, float32s, k
}
