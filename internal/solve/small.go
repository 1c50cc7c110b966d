package solve

import (
	"cmp"
	"context"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// Up to smallSide rows and columns, choosing an engine and reading the rows
// through a stream is a noticeable part of the whole.
const smallSide = 64

// Small is [Solve] for a valid matrix that is not empty and a problem that has
// been checked, if the job is so small that no account of memory is needed and
// the engine is sure. Otherwise it returns nil and no error.
func Small(ctx context.Context, a matrix.Matrix, p Problem) (*Spectrum, error) {
	j := newJob(p, dataset.SchemaOf(a))
	if !j.plainlyDense() {
		return nil, nil
	}
	if err := cmp.Or(convention.CheckK(j.K, j.schema.Rows, j.schema.Cols), dataset.CheckFinite(a, 0)); err != nil {
		return nil, dataset.Locate(matrix.Table{}, err)
	}
	s, err := j.solveCopy(ctx, matrix.Block{Values: a})
	if err != nil {
		return nil, err
	}
	return j.finish(s), nil
}

// plainlyDense reports a small job for which Solve is sure to choose the dense
// engine, and to leave out no row.
func (j job) plainlyDense() bool {
	m, n := j.schema.Rows, j.schema.Cols
	chosen := j.Solver == matrix.SolverDense || j.Solver == matrix.SolverAuto && !j.Statistical && (j.Left || m < n)
	return chosen && max(m, n) <= smallSide && !j.schema.Sparse && j.Missing == MissingError
}
