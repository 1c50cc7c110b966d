package bridge

import (
	"context"

	"github.com/eckart-go/eckart/cur"
	"github.com/eckart-go/eckart/eigen"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/svd"
)

// prepare fills in the options, and opens the rows.
func prepare[O any](ctx context.Context, j *job, opts *O) (matrix.Dataset, error) {
	if err := apply(j.Options, opts); err != nil {
		return nil, err
	}
	return j.open(ctx, matrix.Contract{})
}

// result is what every decomposition has.
type result interface {
	ErrorEstimates() []float64
	Solver() matrix.Solver
	Remarks() []matrix.Remark
}

func (j *job) setResult(r result, values []float64) {
	setVector(&j.reply, "values", values)
	setVector(&j.reply, "error_estimates", r.ErrorEstimates())
	setValue(&j.reply, "solver", r.Solver())
	j.say(r.Remarks())
}

func (j *job) svd(ctx context.Context) error {
	opts := svd.Options{Threads: j.Threads}
	rows, err := prepare(ctx, j, &opts)
	if err != nil {
		return err
	}
	r, err := svd.DecomposeStream(ctx, rows, opts)
	if err != nil {
		return err
	}
	if m, n := r.Dims(); !opts.NoU && !opts.Full {
		if err := run.Check(ctx, "the singular vectors as columns", 8*float64(m+n)*float64(r.K())); err != nil {
			return err
		}
	}
	j.setResult(r, r.SingularValues())
	j.setDense("u", r.U())
	j.setDense("v", r.V())
	j.setFloat("frobenius_error", r.FrobeniusError())
	return nil
}

func (j *job) eigh(ctx context.Context) error {
	opts := eigen.Options{Threads: j.Threads, Symmetry: eigen.SymmetryRequired}
	rows, err := prepare(ctx, j, &opts)
	if err != nil {
		return err
	}
	if opts.Symmetry != eigen.SymmetryYes && opts.Symmetry != eigen.SymmetryRequired {
		return matrix.OptionErrorf("Symmetry", "%q does not go with eigh; give yes, or leave it out", opts.Symmetry)
	}
	r, err := eigen.DecomposeStream(ctx, rows, opts)
	if err != nil {
		return err
	}
	j.setResult(r, r.Eigenvalues())
	j.setDense("vectors", r.Vectors())
	return nil
}

func (j *job) cur(ctx context.Context) error {
	opts := cur.Options{Threads: j.Threads}
	rows, err := prepare(ctx, j, &opts)
	if err != nil {
		return err
	}
	table, err := dataset.Collect(ctx, rows)
	if err != nil {
		return err
	}
	r, err := cur.Decompose(ctx, table, opts)
	if err != nil {
		return err
	}
	j.setResult(r, r.SingularValues())
	j.setMatrix("c", r.C())
	j.setDense("u", r.U())
	j.setMatrix("r", r.R())
	setVector(&j.reply, "row_indices", r.RowIndices())
	setVector(&j.reply, "column_indices", r.ColumnIndices())
	j.setFloat("frobenius_error", r.FrobeniusError())
	j.setFloat("best_frobenius_error", r.BestFrobeniusError())
	return nil
}

// setMatrix adds a dense matrix, or the arrays of a sparse one.
func (r *reply) setMatrix(name string, m matrix.Matrix) {
	switch m := m.(type) {
	case *matrix.Dense[float64]:
		r.setDense(name, m)
	case *matrix.CSR[float64]:
		setVector(r, name+"_shape", []int{m.Rows, m.Cols})
		setVector(r, name+"_offsets", m.Offsets)
		setVector(r, name+"_indices", m.Indices)
		setVector(r, name+"_values", m.Values)
	default:
		r.setDense(name, dataset.Widen(1, m))
	}
}
