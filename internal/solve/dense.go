package solve

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run/budget"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/matrix"
)

// denseMemory returns the bytes that the dense engine needs beside the data.
func (j job) denseMemory(n int) float64 {
	cols := j.schema.Cols
	k := j.fixedK(j.schema.Sparse, n, cols)
	if k == 0 {
		k = min(n, cols)
	}
	return dense.SVDMemory(n, cols, k, dense.SVDOptions{Left: j.Left, Right: !j.ValuesOnly, Full: j.Full})
}

// solveDense decomposes a copy of all the rows.
func (j job) solveDense(ctx context.Context, stream matrix.Stream, all matrix.Block) (*Spectrum, error) {
	if err := budget.Check("the dense solver", dataset.Bytes(all.Values)+j.denseMemory(all.Len()), j.Memory); err != nil {
		return nil, err
	}
	all, dropped, err := j.completeRows(stream, all)
	if err != nil {
		return nil, err
	}
	a := dense.Copy(j.Threads, all.Values)
	c, err := j.standardize(a, all)
	if err != nil {
		return nil, err
	}
	s, err := j.decompose(ctx, matrix.SolverDense, c, a, 0)
	if err == nil {
		dropped.note(s)
	}
	return s, err
}

// completeRows applies the policy on missing values to all the rows.
func (j job) completeRows(stream matrix.Stream, all matrix.Block) (matrix.Block, Dropped, error) {
	if j.Missing == MissingError {
		return all, Dropped{}, dataset.CheckFinite(all.Values, 0)
	}
	drop := &dropper{policy: j.Missing}
	all, err := drop.clean(all, 0)
	if err != nil {
		return all, Dropped{}, err
	}
	dropped := drop.result(stream)
	return all, dropped, dropped.check(j.Missing, all.Len())
}

// standardize turns a, a copy of the values of all, into A.
func (j job) standardize(a *matrix.Dense[float64], all matrix.Block) (Columns, error) {
	count, mean := float64(a.Rows), make([]float64, a.Cols)
	changed := j.Statistical || all.Weights != nil
	if changed {
		f := centre(j.Threads, a, all.Weights)
		count, mean = f.Count, f.Mean()
	}
	if err := j.checkSize(a.Rows, a.Cols, count); err != nil {
		return Columns{}, err
	}
	c := j.describe(a.Rows, count, mean, columnNorms(j.Threads, a))
	if changed && !j.Center {
		eachRow(j.Threads, a, func(i int, row []float64) {
			if all.Values.CopyRow(row, i); all.Weights != nil {
				blas.Scale(math.Sqrt(all.Weights[i]), row)
			}
		})
	}
	if j.Scale {
		divideColumns(j.Threads, a, c.Scale)
	}
	return c, checkRange(c.Norm, c.rawNorm())
}
