package solve

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// Pass is what [SolveRemote] asks of every shard of the rows: a Summary for the
// one-pass engines, and for the Krylov engine a Spread or, given X, a Product.
type Pass struct {
	Solver  matrix.Solver
	Exact   bool // multiply float32 rows in float64
	Missing Missing

	X              *matrix.Dense[float64] // vectors as columns
	Origin, Offset []float64              // their sum is taken off each row; nil for no centring
}

// Part is the result of a pass over some rows. One of its fields is set.
type Part struct {
	Summary *Summary
	Spread  *Spread
	Product *Product
}

// Spread describes the columns of some rows.
type Spread struct {
	Rows           int
	Count          float64
	Origin, Offset []float64 // the mean is their sum, as in a Factor
	Length         []float64 // of each centred column
	Dropped        Dropped
}

// Product is Y = AᵀA X for some rows A, weighted and centred.
type Product struct {
	Rows int
	Y    *matrix.Dense[float64]
}

// Run makes the pass over one shard. The Krylov engine holds chunk rows at a time.
func (p Pass) Run(ctx context.Context, stream matrix.Stream, threads, chunk int) (*Part, error) {
	switch {
	case p.Solver != matrix.SolverKrylov:
		// Whether the summary fits is for the solver's machine to say.
		j := newJob(Problem{K: 1, Missing: p.Missing, Threads: threads, Memory: math.MaxInt64}, stream.Schema())
		summary, err := j.summarize(ctx, stream, p.Solver, p.Exact)
		return &Part{Summary: summary}, err
	case p.X == nil:
		spread, err := p.measure(ctx, stream, threads, chunk)
		return &Part{Spread: spread}, err
	}
	product, err := p.multiply(ctx, stream, threads, chunk)
	return &Part{Product: product}, err
}

// eachChunk visits the operator of each chunk of complete rows that has any
// weight, and counts the rows.
func (p Pass) eachChunk(ctx context.Context, stream matrix.Stream, chunk int, opts sweep.Options, visit func(*sweep.Operator) error) (n int, _ Dropped, err error) {
	drop := &dropper{policy: p.Missing}
	err = dataset.Segments{Stream: stream}.Each(ctx, 1, chunk, func(_ int, b matrix.Block, first int) error {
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
	return n, drop.result(stream), err
}

func (p Pass) measure(ctx context.Context, stream matrix.Stream, threads, chunk int) (s *Spread, err error) {
	cols := stream.Schema().Cols
	s = &Spread{Origin: make([]float64, cols), Offset: make([]float64, cols), Length: make([]float64, cols)}
	s.Rows, s.Dropped, err = p.eachChunk(ctx, stream, chunk, sweep.Options{Threads: threads, Center: true}, func(op *sweep.Operator) error {
		origin, offset := op.MeanParts()
		s.merge(&Spread{Count: op.Count(), Origin: origin, Offset: offset, Length: op.Norms()})
		return nil
	})
	return s, err
}

// Mean returns the mean of the rows.
func (s *Spread) Mean() []float64 { return (&Factor{Origin: s.Origin, Offset: s.Offset}).Mean() }

// merge is the diagonal of [Factor.absorb].
func (s *Spread) merge(other *Spread) {
	s.Rows += other.Rows
	s.Dropped = Dropped{s.Dropped.Count + other.Dropped.Count, cmp.Or(s.Dropped.First, other.Dropped.First)}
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

// multiply centres each chunk on its own mean, which cancels nothing. About the
// common mean, a gap g away, its scatter is larger by count·g gᵀ.
func (p Pass) multiply(ctx context.Context, stream matrix.Stream, threads, chunk int) (total *Product, err error) {
	total = &Product{Y: matrix.NewDense[float64](p.X.Rows, p.X.Cols, nil)}
	y, along := matrix.NewDense[float64](p.X.Rows, p.X.Cols, nil), make([]float64, p.X.Cols)
	total.Rows, _, err = p.eachChunk(ctx, stream, chunk, sweep.Options{Threads: threads, Center: p.Origin != nil}, func(op *sweep.Operator) error {
		if err := op.MulGram(ctx, y, p.X); err != nil {
			return err
		}
		if p.Origin != nil {
			origin, offset := op.MeanParts()
			gaps := meanGaps(origin, offset, p.Origin, p.Offset)
			blas.Gemv(blas.T, op.Count(), p.X, gaps, 0, along)
			for j, gap := range gaps {
				blas.Axpy(gap, along, y.Row(j))
			}
		}
		blas.Axpy(1, y.Data, total.Y.Data)
		return nil
	})
	return total, err
}

// MergeParts returns the part of all the rows of some parts of one pass. It may
// change the first.
func MergeParts(threads int, parts ...*Part) (*Part, error) {
	total := parts[0]
	if total.Summary != nil && len(parts) > 1 {
		summaries := make([]*Summary, len(parts))
		for i, part := range parts {
			summaries[i] = part.Summary
		}
		summary, err := Merge(threads, summaries...)
		return &Part{Summary: summary}, err
	}
	for _, part := range parts[1:] {
		if total.Spread != nil {
			total.Spread.merge(part.Spread)
			continue
		}
		total.Product.Rows += part.Product.Rows
		blas.Axpy(1, part.Product.Y.Data, total.Product.Y.Data)
	}
	return total, nil
}
