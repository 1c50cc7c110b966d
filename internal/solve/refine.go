package solve

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/internal/solve/moments"
	"github.com/eckart-go/eckart/matrix"
)

// spareVectors is how many vectors after the wanted ones a refinement takes, to
// widen the gap to those that it leaves out.
const spareVectors = 16

// refine makes a pass in float64 that finds the Ritz pairs of AᵀA in the span of
// the rows of v. For p vectors it costs 2p/cols of an exact scatter.
func (j job) refine(ctx context.Context, d *dataset.Set, m *moments.Moments, c Columns, v *matrix.Dense[float64]) (squares []float64, vectors *matrix.Dense[float64], err error) {
	p, cols := v.Dims()
	scaled := v.Clone()
	divideColumns(1, scaled, c.Scale)
	packed, low := blas.Prepack(blas.T, scaled), make([]float64, cols)
	if j.Center {
		copy(low, m.MeanLow)
	}
	type space struct{ centred, scores, gram *matrix.Dense[float64] }
	rows := max(dataset.SegmentRows(cols), 64)
	spaces := make([]*space, run.Workers(ctx, j.Threads, 16*float64(rows+p)*float64(cols)))
	total, drop := matrix.NewDense[float64](p, p, nil), &dropper{policy: j.Missing}
	err = d.Each(ctx, dataset.Segments{Threads: len(spaces), Rows: rows}, func(worker int, b matrix.Block, first int) error {
		b, err := drop.clean(b, first)
		if err != nil {
			return err
		}
		if spaces[worker] == nil {
			spaces[worker] = &space{matrix.NewDense[float64](rows, cols, nil), matrix.NewDense[float64](rows, p, nil), matrix.NewDense[float64](p, p, nil)}
		}
		own := spaces[worker]
		centred, scores := own.centred.Slice(0, b.Len(), 0, cols), own.scores.Slice(0, b.Len(), 0, p)
		for i := range b.Len() {
			row := centred.Row(i)
			b.Values.CopyRow(row, i)
			blas.Axpy(-1, c.Mean, row)
			blas.Axpy(-1, low, row)
		}
		blas.GemmPacked(1, 1, centred, packed, 0, scores)
		for i, weight := range b.Weights {
			blas.Scale(math.Sqrt(weight), scores.Row(i))
		}
		blas.Syrk(1, blas.T, 1, scores, 0, own.gram)
		return nil
	}, func(worker int) error {
		blas.Axpy(1, spaces[worker].gram.Data, total.Data)
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	squares, turn, err := dense.Eigen(ctx, j.Threads, total, nil)
	if err != nil {
		return nil, nil, err
	}
	return squares, blas.Product(j.Threads, blas.N, blas.N, turn, v), nil
}
