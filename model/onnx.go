package model

import (
	"context"
	"io"

	"github.com/eckart-go/eckart/categorical"
	"github.com/eckart-go/eckart/internal/fitted/encoder"
	"github.com/eckart-go/eckart/internal/formats/onnx"
	"github.com/eckart-go/eckart/matrix"
)

// WriteONNX writes a linear model, or an autoencoder's encoder, as an ONNX graph with
// its preprocessing. The input "rows" is a float32 batch in the order of the contract's
// columns. The output "scores" is float32, int8, or bits packed eight to a uint8.
// The graph checks nothing, so it needs complete rows that the model would take.
//
// Any other model, or one that has the step vst, gives a *matrix.ModelError.
func WriteONNX(ctx context.Context, w io.Writer, m Model) error {
	e, ok := encoder.Of(m)
	if _, counts := m.(*categorical.Model); counts {
		return &matrix.ModelError{Problem: "a model of counts or categories cannot be written as ONNX; apply it with 'eckart transform' or the library"}
	}
	if !ok {
		return &matrix.ModelError{Problem: "this model is not a fixed series of layers, so it cannot be written as ONNX: an NMF, a model of implicit feedback or one that predicts ratings solves a regression for each row, and kpca and mds compare it with other rows; apply it with 'eckart transform' or the library"}
	}
	return onnx.Write(ctx, w, m.Contract(), e)
}

func init() {
	encoder.Register(func(l leading) encoder.Encoder {
		e, ok := encoder.Of(l.Model)
		if ok {
			last := &e.Layers[0]
			last.Weights = last.Weights.Slice(0, l.scores, 0, last.Weights.Cols)
		}
		return e
	})
}
