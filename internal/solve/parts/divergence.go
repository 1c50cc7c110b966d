package parts

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// divergence minimizes Σ a log(a/y) - a + y, where y is the entry of W H. It makes
// the multiplicative updates of Lee and Seung (2001), each from a point that momentum
// has carried on (Hien, Leplat and Gillis, "Block majorization minimization with
// extrapolation and application to β-NMF", 2024). An iteration is one pass over the rows.
//
// Those updates take hundreds of steps to raise an entry that has once been near zero, and
// meanwhile seem to have converged. So some iterations are careful: they also find each
// entry's curvature, which gives it a Newton step to rise by, and the true residual.
type divergence struct {
	Problem
	data       *dataset.Set
	w, lastW   *block
	h, lastH   *block    // transposed, so that both factors have k columns
	ahead      *block    // h with its momentum
	squares    *block    // of the entries of h
	partTotals []float64 // the column sums of h
	tally      *tally    // of the last pass
	workers    []*worker
}

// leastDivergence minimizes the divergence.
func (p Problem) leastDivergence(ctx context.Context, d *dataset.Set, a *sweep.Operator, svd *solve.Spectrum, r *Result) error {
	const carefulEvery = 4 // iterations
	w, h := sweep.NewVectors(p.K, r.Rows), sweep.NewVectors(p.K, svd.Right.Cols)
	if err := start(ctx, p.Threads, a.Halves(), svd, w, h); err != nil {
		return err
	}
	s := &divergence{Problem: p, data: d, w: filled(w, p.K), h: filled(h, p.K), workers: make([]*worker, par.Threads(p.Threads))}
	s.lastW, s.lastH, s.ahead, s.squares, s.tally = s.w.Clone(), s.h.Clone(), s.h.Clone(), s.h.Clone(), newTally(h.Cols, p.K)
	for trigger := p.Tol; ; trigger /= 2 {
		for residual := math.Inf(1); residual > trigger && r.Iterations < p.Iterations; {
			careful := r.Iterations%carefulEvery == carefulEvery-1
			if err := s.iterate(ctx, momentum(r.Iterations), careful); err != nil {
				return err
			}
			if r.Iterations++; careful {
				residual = s.tally.residual(s.partTotals)
			}
			p.Progress.Report("iteration", r.Iterations, 0)
		}
		if err := s.judge(ctx, r); err != nil || r.Residual <= p.Tol || r.Iterations == p.Iterations {
			return err
		}
	}
}

// filled returns k vectors as columns, with their means in place of the zeros, which
// a multiplicative update would never leave.
func filled(vectors *block, k int) *block {
	for c := range k {
		row := vectors.Row(c)
		mean := max(sum(row), 0x1p-20) / float64(len(row))
		for i, v := range row {
			if v <= least*mean {
				row[i] = mean
			}
		}
	}
	return vectors.Slice(0, k, 0, vectors.Cols).Transpose()
}

// least is the smallest share that a part may have of a row or a column. So no value
// gets a mean of zero, and no entry becomes subnormal.
const least = 0x1p-50

// iterate updates both factors.
func (s *divergence) iterate(ctx context.Context, weight float64, careful bool) error {
	s.partTotals = columnSums(s.h)
	carry(s.ahead.Data, s.h.Data, s.lastH.Data, weight)
	// A part can grow as its scores shrink at no cost, so nothing would ever slow that down.
	scales := columnSums(s.ahead)
	for j := range s.ahead.Rows {
		row := s.ahead.Row(j)
		for c, total := range s.partTotals {
			row[c] *= total / scales[c]
		}
	}
	if careful {
		square(s.squares.Data, s.h.Data)
	}
	err := s.pass(ctx, func(own *worker, b matrix.Block, w, last *block) {
		ahead, g := own.scratch(w.Rows, careful)
		carry(ahead.Data, w.Data, last.Data, weight)
		own.toRows(g, b, ahead, s.h, s.squares)
		for i := range w.Rows {
			own.steps += dataset.Weight(b, i) * g.stepSquare(i, ahead.Row(i), s.partTotals)
			g.update(i, w.Row(i), last.Row(i), ahead.Row(i), s.partTotals)
		}
		own.toColumns(b, w, s.ahead, careful)
	})
	if err != nil {
		return err
	}
	t := s.tally
	g := t.careful(careful)
	for j := range s.h.Rows {
		t.steps += g.stepSquare(j, s.ahead.Row(j), t.totals)
		g.update(j, s.h.Row(j), s.lastH.Row(j), s.ahead.Row(j), t.totals)
	}
	return nil
}

// carry sets dst to x plus weight times its last step. A falling entry falls by
// the same ratio instead, and so stays positive.
func carry(dst, x, last []float64, weight float64) {
	for i, v := range x {
		if dst[i] = v; v > 0 {
			dst[i] += weight * (v - last[i]) * (v / max(v, last[i]))
		}
	}
}

// judge fills in the result. It gives each row its exact scores, as a model will,
// so only the parts are left with a residual.
func (s *divergence) judge(ctx context.Context, r *Result) error {
	s.partTotals = columnSums(s.h)
	gram := blas.Product(s.Threads, blas.T, blas.N, s.h, s.h)
	err := s.pass(ctx, func(own *worker, b matrix.Block, w, _ *block) {
		exact, spare := own.scratch(w.Rows, false)
		counts := NewCounts(s.h, s.partTotals)
		for i := range w.Rows {
			counts.Solve(exact.Row(i), b.Values, i)
		}
		own.toColumns(b, exact, s.h, true)
		blas.Gemm(1, blas.N, blas.N, 1, exact, gram, 0, spare.ratios)
		for i := range w.Rows {
			own.squares += dataset.Weight(b, i) * blas.Dot(exact.Row(i), spare.ratios.Row(i))
		}
	})
	if err != nil {
		return err
	}
	t := s.tally
	for j := range s.h.Rows {
		t.steps += t.stepSquare(j, s.h.Row(j), t.totals)
	}
	r.Divergence, r.Residual = t.divergence(s.partTotals), t.residual(s.partTotals)
	r.Error = math.Sqrt(max(r.Norm*r.Norm-2*t.products+t.squares, 0))
	r.Parts, r.Shares = s.h.Transpose(), make([]float64, s.K)
	for c := range r.Shares {
		r.Shares[c] = t.totals[c] * s.partTotals[c] / t.volume
	}
	return nil
}

// pass visits the rows with their scores, and adds up the workers' tallies in order.
func (s *divergence) pass(ctx context.Context, visit func(own *worker, b matrix.Block, w, last *block)) error {
	s.tally.clear()
	rows := s.data.PassRows()
	work := 8 * (float64(s.K)*float64(2*s.h.Rows+4*rows) + 2*float64(rows)*s.data.RowEntries())
	return s.data.Each(ctx, dataset.Segments{Threads: s.Threads, Rows: rows, Work: work}, func(id int, b matrix.Block, first int) error {
		if s.workers[id] == nil {
			s.workers[id] = &worker{tally: newTally(s.h.Rows, s.K)}
		}
		rowsOf := func(m *block) *block { return matrix.NewDense(b.Len(), s.K, m.Data[first*s.K:][:b.Len()*s.K]) }
		visit(s.workers[id], b, rowsOf(s.w), rowsOf(s.lastW))
		return nil
	}, func(id int) error {
		s.tally.merge(s.workers[id].tally)
		s.workers[id].clear()
		return nil
	})
}

func columnSums(m *block) []float64 {
	sums := make([]float64, m.Cols)
	for i := range m.Rows {
		blas.Axpy(1, m.Row(i), sums)
	}
	return sums
}

func square(dst, x []float64) {
	for i, v := range x {
		dst[i] = v * v
	}
}
