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

// divergence minimizes Σ a log(a/y) - a + y, where y is the entry of W H. It first makes
// the multiplicative updates of Lee and Seung (2001), each from a point that momentum
// has carried on (Hien, Leplat and Gillis, "Block majorization minimization with
// extrapolation and application to β-NMF", 2024). An iteration is one pass over the rows.
//
// Those updates take hundreds of steps to raise an entry that has once been near zero, and
// meanwhile seem to have converged. So some iterations are careful: they also find each
// entry's curvature, which gives it a Newton step to rise by, and the true residual.
//
// They also crawl where parts are much alike, as with measurements. So a second stage takes
// Newton steps in all the entries of a row at once, if there is room for the columns' Hessians.
type divergence struct {
	Problem
	data       *dataset.Set
	w, lastW   *block
	h, lastH   *block    // transposed, so that both factors have k columns
	ahead      *block    // h with its momentum
	partTotals []float64 // the column sums of h
	tally      *tally    // of the last pass
	workers    []*worker

	newton bool    // the second stage has begun
	steps  int     // since its momentum was restarted
	loss   float64 // at its last step
}

// leastDivergence minimizes the divergence.
func (p Problem) leastDivergence(ctx context.Context, d *dataset.Set, a *sweep.Operator, svd *solve.Spectrum, r *Result) error {
	const carefulEvery = 4 // iterations
	w, h := sweep.NewVectors(p.K, r.Rows), sweep.NewVectors(p.K, svd.Right.Cols)
	if err := start(ctx, p.Threads, a.Halves(), svd, w, h); err != nil {
		return err
	}
	s := &divergence{Problem: p, data: d, w: filled(w, p.K), h: filled(h, p.K), workers: make([]*worker, par.Threads(p.Threads)), loss: math.Inf(1)}
	s.lastW, s.lastH, s.ahead, s.tally = s.w.Clone(), s.h.Clone(), newLines(h.Cols, p.K), newTally(h.Cols, p.K, p.K)
	for trigger := p.Tol; ; trigger /= 2 {
		for residual := math.Inf(1); residual > trigger && r.Iterations < p.Iterations; {
			if r.Iterations == p.firstStage() {
				s.takeHessians(ctx)
			}
			var err error
			if s.newton {
				err = s.newtonStep(ctx)
			} else {
				err = s.multiplyStep(ctx, momentum(r.Iterations), r.Iterations%carefulEvery == carefulEvery-1)
			}
			if err != nil {
				return err
			}
			if r.Iterations++; s.tally.measured {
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

// lookAhead carries the parts on by their momentum.
func (s *divergence) lookAhead(weight float64) {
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
}

// multiplyStep makes the multiplicative updates of both factors.
func (s *divergence) multiplyStep(ctx context.Context, weight float64, careful bool) error {
	s.lookAhead(weight)
	err := s.pass(ctx, s.ahead, func(own *worker, w, last *block) {
		ahead, g := own.scratch(careful)
		carry(ahead.Data, w.Data, last.Data, weight)
		own.toRows(g, ahead)
		for i := range w.Rows {
			own.steps += own.weight(i) * g.stepSquare(i, ahead.Row(i), s.partTotals)
			g.update(i, w.Row(i), last.Row(i), ahead.Row(i), s.partTotals)
		}
		own.toColumns(w, careful)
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
	err := s.pass(ctx, s.h, func(own *worker, w, _ *block) {
		exact, spare := own.scratch(false)
		for i := range w.Rows {
			own.counts.Solve(exact.Row(i), own.segment.Values, own.first+i)
		}
		own.toColumns(exact, true)
		own.multiply(spare.ratios, blas.N, exact, gram)
		for i := range w.Rows {
			own.squares += own.weight(i) * blas.Dot(exact.Row(i), spare.ratios.Row(i))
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

// pass visits each slab with its scores, and adds up the workers' tallies in order.
func (s *divergence) pass(ctx context.Context, h *block, visit func(own *worker, w, last *block)) error {
	s.tally.clear()
	rows, curvatures := s.data.PassRows(), s.tally.curvatures.Cols
	work := 8 * (float64(s.K+curvatures)*float64(s.h.Rows+s.slabRows()) + 2*float64(s.slabRows())*(float64(s.K)+s.data.RowEntries()) + 3*float64(s.K)*s.data.RowEntries())
	return s.data.Each(ctx, dataset.Segments{Threads: s.Threads, Rows: rows, Work: work}, func(id int, b matrix.Block, first int) error {
		if s.workers[id] == nil {
			s.workers[id] = &worker{tally: newTally(s.h.Rows, s.K, curvatures), counts: NewCounts(h, s.partTotals)}
		}
		own := s.workers[id]
		own.counts.columns, own.counts.totals = h, s.partTotals
		var w, last block
		own.eachSlab(b, h, func(from, to int) {
			visit(own, view(&w, to-from, s.K, s.w.Data[(first+from)*s.K:]), view(&last, to-from, s.K, s.lastW.Data[(first+from)*s.K:]))
		})
		return nil
	}, func(id int) error {
		s.tally.merge(s.workers[id].tally)
		s.workers[id].clear()
		return nil
	})
}

// slabRows returns the most rows that a worker has at a time.
func (s *divergence) slabRows() int {
	if s.data.Schema().Sparse {
		return 1
	}
	return min(s.data.PassRows(), s.w.Rows)
}

func columnSums(m *block) []float64 {
	sums := make([]float64, m.Cols)
	for i := range m.Rows {
		blas.Axpy(1, m.Row(i), sums)
	}
	return sums
}
