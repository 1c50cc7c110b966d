package solve

import (
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// chunking is how a shard's rows are taken by the passes of the Krylov engine.
type chunking struct {
	Missing Missing
	Rows    int // held at a time
}

// spreadPass is the [dataset.Pass] that gives a spread.
type spreadPass struct{ Chunks chunking }

// productPass is the [dataset.Pass] that gives a product.
type productPass struct {
	Chunks         chunking
	X              *matrix.Dense[float64] // vectors as columns
	Origin, Offset []float64              // their sum is taken off each row; nil for no centring
}

// spread describes the columns of some rows.
type spread struct {
	Rows           int
	Count          float64
	Origin, Offset []float64 // the mean is their sum, as in a Factor
	Length         []float64 // of each centred column
	Dropped        Dropped
}

// product is Y = AᵀA X for some rows A, weighted and centred.
type product struct {
	Rows int
	Y    *matrix.Dense[float64]
}

// each visits the operator of each chunk of complete rows that has any
// weight, and counts the rows.
func (p chunking) each(ctx context.Context, d *dataset.Set, opts sweep.Options, visit func(*sweep.Operator) error) (n int, _ Dropped, err error) {
	drop := &dropper{policy: p.Missing}
	err = d.Each(ctx, dataset.Segments{Threads: 1, Rows: p.Rows}, func(_ int, b matrix.Block, first int) error {
		b, err := drop.clean(b, first)
		if err != nil {
			return err
		}
		if n += b.Len(); b.Len() == 0 || b.Weights != nil && slices.Max(b.Weights) == 0 {
			return nil
		}
		op, err := sweep.New(ctx, b, opts)
		if err != nil {
			return err
		}
		return visit(op)
	}, nil)
	return n, drop.result(d), err
}

func (p spreadPass) Run(ctx context.Context, d *dataset.Set, threads int) (_ dataset.Part, err error) {
	cols := d.Schema().Cols
	s := &spread{Origin: make([]float64, cols), Offset: make([]float64, cols), Length: make([]float64, cols)}
	s.Rows, s.Dropped, err = p.Chunks.each(ctx, d, sweep.Options{Threads: threads, Center: true}, func(op *sweep.Operator) error {
		origin, offset := op.MeanParts()
		s.merge(&spread{Count: op.Count, Origin: origin, Offset: offset, Length: op.Norms})
		return nil
	})
	return s, err
}

func (s *spread) Merge(_ int, other dataset.Part) (dataset.Part, error) {
	s.merge(other.(*spread))
	return s, nil
}

// merge is the diagonal of [Factor.absorb].
func (s *spread) merge(other *spread) {
	s.Rows += other.Rows
	s.Dropped.add(other.Dropped)
	if other.Count == 0 {
		return
	}
	if s.Count == 0 {
		copy(s.Origin, other.Origin)
	}
	share := other.Count / (s.Count + other.Count)
	weight := math.Sqrt(s.Count * share)
	for j, gap := range meanGaps(other.Origin, other.Offset, s.Origin, s.Offset) {
		s.Offset[j] += share * gap
		s.Length[j] = math.Hypot(math.Hypot(s.Length[j], other.Length[j]), weight*gap)
	}
	s.Count += other.Count
}

// meanGaps subtracts the second mean from the first, the large parts first.
func meanGaps(origin, offset, fromOrigin, fromOffset []float64) []float64 {
	gaps := make([]float64, len(origin))
	for j := range gaps {
		gaps[j] = (origin[j] - fromOrigin[j]) + (offset[j] - fromOffset[j])
	}
	return gaps
}

// Run centres each chunk on its own mean, which cancels nothing. About the
// common mean, a gap g away, its scatter is larger by count·g gᵀ.
func (p productPass) Run(ctx context.Context, d *dataset.Set, threads int) (_ dataset.Part, err error) {
	total := &product{Y: matrix.NewDense[float64](p.X.Rows, p.X.Cols, nil)}
	y, along := matrix.NewDense[float64](p.X.Rows, p.X.Cols, nil), make([]float64, p.X.Cols)
	total.Rows, _, err = p.Chunks.each(ctx, d, sweep.Options{Threads: threads, Center: p.Origin != nil}, func(op *sweep.Operator) error {
		if err := op.MulGram(ctx, y, p.X); err != nil {
			return err
		}
		if p.Origin != nil {
			origin, offset := op.MeanParts()
			gaps := meanGaps(origin, offset, p.Origin, p.Offset)
			blas.Gemv(blas.T, op.Count, p.X, gaps, 0, along)
			for j, gap := range gaps {
				blas.Axpy(gap, along, y.Row(j))
			}
		}
		blas.Axpy(1, y.Data, total.Y.Data)
		return nil
	})
	return total, err
}

func (p *product) Merge(_ int, other dataset.Part) (dataset.Part, error) {
	p.Rows += other.(*product).Rows
	blas.Axpy(1, other.(*product).Y.Data, p.Y.Data)
	return p, nil
}
