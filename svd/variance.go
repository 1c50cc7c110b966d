package svd

import (
	"context"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Variances makes a pass over some rows. It returns the variance of each of their
// scores, and the sum of their preprocessed columns' variances, with the divisor n.
// An SVD does not centre, so these do not follow from its values.
func (m *Model) Variances(ctx context.Context, stream matrix.Stream, threads int) (scores []float64, total float64, err error) {
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	data, err := dataset.Open(ctx, fitted.Whole(m.linear.Input, stream))
	if err != nil {
		return nil, 0, err
	}
	binding, err := fitted.Bind(m.linear.Input, data.Schema())
	if err != nil {
		return nil, 0, err
	}
	each := 8 * 4 * float64(m.Components().Cols)
	if err := run.Take(ctx, "the variances", 2*each); err != nil {
		return nil, 0, err
	}
	type spreads struct{ scores, columns spread }
	var all spreads
	parts := make([]spreads, par.Threads(threads))
	work := func(worker int, b matrix.Block, first int) error {
		x, err := binding.Values(b.Values)
		var z *matrix.Dense[float64]
		if err == nil {
			z, err = m.Transform(ctx, x, TransformOptions{Threads: 1})
		}
		if err == nil {
			x, err = m.linear.Steps.Apply(1, x, 0)
		}
		if err == nil {
			parts[worker] = spreads{spreadOf(z, b.Weights), spreadOf(x, b.Weights)}
		}
		return binding.Blame(err, first)
	}
	commit := func(worker int) error {
		all.scores.merge(parts[worker].scores)
		all.columns.merge(parts[worker].columns)
		return nil
	}
	segments := dataset.Segments{Threads: run.Workers(ctx, threads, each), Rows: dataset.TurnRows(data.Schema())}
	if err := data.Each(ctx, segments, work, commit); err != nil {
		return nil, 0, err
	}
	if all.scores.count == 0 {
		return nil, 0, matrix.ShapeErrorf("the data has no rows, or comes only once and was read before")
	}
	for _, square := range all.columns.squares {
		total += square / all.columns.count
	}
	blas.Scale(1/all.scores.count, all.scores.squares)
	return all.scores.squares, total, nil
}

// spread holds the weighted means of some columns, and their sums of squared deviations.
type spread struct {
	count         float64
	mean, squares []float64
}

func spreadOf(x matrix.Matrix, weights []float64) spread {
	rows, cols := x.Dims()
	s := spread{mean: make([]float64, cols), squares: make([]float64, cols)}
	var space []float64
	visit := func(use func(weight float64, indices []int32, values []float64)) {
		for i := range rows {
			var indices []int32
			indices, space = dataset.StoredRow(space, x, i)
			use(dataset.Weight(matrix.Block{Weights: weights}, i), indices, space)
		}
	}
	sparse, stored := dataset.SchemaOf(x).Sparse, make([]float64, cols)
	visit(func(weight float64, indices []int32, values []float64) {
		if s.count += weight; !sparse {
			blas.Axpy(weight, values, s.mean)
		}
		for t, j := range indices {
			s.mean[j] += weight * values[t]
			stored[j] += weight
		}
	})
	if s.count == 0 {
		return s
	}
	blas.Scale(1/s.count, s.mean)
	visit(func(weight float64, indices []int32, values []float64) {
		for j, v := range values {
			if sparse {
				j = int(indices[j])
			}
			s.squares[j] += weight * (v - s.mean[j]) * (v - s.mean[j])
		}
	})
	if sparse {
		for j, mean := range s.mean {
			s.squares[j] += (s.count - stored[j]) * mean * mean
		}
	}
	return s
}

// merge adds other rows, by the formula of Chan, Golub and LeVeque (1979).
func (s *spread) merge(other spread) {
	if s.count == 0 {
		*s = other
		return
	}
	share := other.count / (s.count + other.count)
	for j, mean := range other.mean {
		gap := mean - s.mean[j]
		s.mean[j] += gap * share
		s.squares[j] += other.squares[j] + gap*gap*s.count*share
	}
	s.count += other.count
}
