package solve

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run"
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

// checkDense reports whether the dense engine fits, with the rows that it needs.
func (j job) checkDense(ctx context.Context, d *dataset.Set) error {
	need := j.denseMemory(j.schema.Rows)
	if d.Held() == nil {
		need += d.HeldBytes()
	}
	return run.Check(ctx, "the dense solver", need)
}

// solveDense decomposes a copy of all the rows.
func (j job) solveDense(ctx context.Context, d *dataset.Set) (*Spectrum, error) {
	if err := j.checkDense(ctx, d); err != nil {
		return nil, err
	}
	table, err := d.Hold(ctx)
	if err != nil {
		return nil, err
	}
	all, dropped, err := j.completeRows(d, table.Block)
	if err != nil {
		return nil, err
	}
	s, err := j.solveCopy(ctx, all)
	if err == nil {
		dropped.note(s)
	}
	return s, err
}

// solveCopy decomposes a copy of complete rows.
func (j job) solveCopy(ctx context.Context, all matrix.Block) (*Spectrum, error) {
	a := dense.Copy(j.Threads, all.Values)
	c, err := j.standardize(a, all)
	if err != nil {
		return nil, err
	}
	return j.decompose(ctx, matrix.SolverDense, c, a, 0)
}

// completeRows applies the policy on missing values to all the rows.
func (j job) completeRows(d *dataset.Set, all matrix.Block) (matrix.Block, Dropped, error) {
	if j.Missing == MissingError {
		return all, Dropped{}, dataset.CheckFinite(all.Values, 0)
	}
	drop := &dropper{policy: j.Missing}
	all, err := drop.clean(all, 0)
	if err != nil {
		return all, Dropped{}, err
	}
	dropped := drop.result(d)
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
