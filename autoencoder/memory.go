package autoencoder

import (
	"cmp"

	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// memory returns the bytes that a fit takes beside its rows: the most of the PCA,
// of training, and of applying the result.
func (o Options) memory(schema matrix.Schema) float64 {
	widths := mirror(schema.Cols, o.Hidden, min(o.K, schema.Cols))
	batch := cmp.Or(o.Batch, defaultBatch)
	if schema.Rows > 0 {
		batch = min(batch, schema.Rows)
	}
	// The weights in use, their gradient, two moments, the best weights and those
	// in float64; and the values, slopes and gradients of a batch.
	weights, passes := 32*parameters(widths), 1.5
	if o.linear() { // float64 throughout, and a second network for the components
		weights, passes = 64*parameters(widths), 2
	}
	training := weights + passes*carryMemory(widths, batch) + 8*float64(schema.Cols)*float64(o.K+32)
	// The PCA reads a few rows at a time, if that is all that fits.
	pca := solve.Memory(solve.Problem{K: o.K, Statistical: true}, matrix.Schema{Rows: min(schema.Rows, schema.Cols), Cols: schema.Cols})
	applying := 8*parameters(widths) + packedMemory(widths) + 2*convention.WorkMemory(o.K, schema.Cols)
	return max(training, pca, applying)
}

// carryMemory returns the bytes of a float64 pass with so many rows.
func carryMemory(widths []int, rows int) (bytes float64) {
	for _, width := range widths {
		bytes += 8 * float64(rows) * (float64(width) + 16)
	}
	return bytes
}

// packedMemory returns the bytes of the weights as the products take them, with
// their columns padded to whole panels.
func packedMemory(widths []int) (bytes float64) {
	for l, out := range widths[1:] {
		bytes += 8 * (float64(widths[l]) + 1) * (float64(out) + 24)
	}
	return bytes
}
