package heldout

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/matrix"
)

// byFolds measures each tenth of the rows by a fit to the others. The tenths are
// contiguous, so that a row of a time series is not judged by its neighbours.
func (f fit) byFolds(ctx context.Context, all matrix.Block) Residuals {
	n, cols := all.Values.Dims()
	folds, q := min(10, n), matrix.NewDense[float64](f.k, n, nil)
	for fold := range folds {
		from, to := fold*n/folds, (fold+1)*n/folds
		s, err := f.refit(ctx, dataset.Select(all, func(i int) bool { return i < from || i >= to }))
		if err != nil { // too few rows are left, or ctx has ended
			return Residuals{Method: None}
		}
		y := matrix.NewDense[float64](to-from, cols, nil)
		for i := range y.Rows {
			row := y.Row(i)
			all.Values.CopyRow(row, from+i)
			for j, v := range row {
				row[j] = (v - s.Mean[j]) / s.Scale[j] / f.unit
			}
		}
		basis := s.Right.Slice(0, max(1, min(s.Rank, s.Right.Rows)), 0, cols)
		scores := blas.Product(f.Threads, blas.N, blas.T, y, basis)
		blas.Gemm(f.Threads, blas.N, blas.N, -1, scores, basis, 1, y)
		for i := range y.Rows {
			left := blas.Dot(y.Row(i), y.Row(i))
			for c := f.k - 1; c >= 0; c-- {
				if q.Row(c)[from+i] = left; c < basis.Rows {
					left += math.Pow(scores.Row(i)[c], 2)
				}
			}
		}
	}
	return describe(Folds, q, all.Weights)
}

// foldMemory returns the bytes that the folds of n rows need beside those: the
// rows of a fit, the residuals, and an engine that suits any of them.
func (f fit) foldMemory(n, cols int) float64 {
	engine := solve.Memory(solve.Problem{K: f.k, Solver: matrix.SolverDense}, matrix.Schema{Rows: n, Cols: cols})
	return 8*float64(n*(cols+f.k)) + engine
}

// refit solves the fit's problem for other rows, as closely as a limit needs.
func (f fit) refit(ctx context.Context, rows matrix.Block) (*solve.Spectrum, error) {
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	if err := run.Take(ctx, "a fold", dataset.Bytes(rows.Values)); err != nil {
		return nil, err
	}
	return solve.Solve(ctx, dataset.Of(rows), solve.Problem{
		Center: f.Center, Scale: f.Scale, Statistical: true, DDOF: f.DDOF,
		K: min(f.k, rows.Len()), Tol: 1e-4, Seed: f.Seed, Threads: f.Threads,
	})
}
