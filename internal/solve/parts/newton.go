package parts

import (
	"context"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// pairs returns how many entries determine a Hessian.
func (p Problem) pairs() int { return p.K * (p.K + 1) / 2 }

// firstStage returns how many multiplicative iterations come before the Newton steps. Their
// cost grows as k, and that of a Newton step as k², so for many parts they are given longer.
func (p Problem) firstStage() int { return 12 + p.K*p.K/25 }

// takeHessians makes the tallies hold the whole Hessian of each column, if there is room.
func (s *divergence) takeHessians(ctx context.Context) {
	// The total and one worker's tally, and that worker's products of scores.
	if run.Take(ctx, "the Hessians", 8*float64(s.pairs())*float64(2*s.h.Rows+s.slabRows())) == nil {
		s.newton, s.steps, s.tally = true, 0, newTally(s.h.Rows, s.K, s.pairs())
		clear(s.workers)
	}
}

// newtonStep gives each row of W a Newton step, and then each row of Hᵀ. The scores then nearly solve
// their problem, so as under [squares] only the parts have momentum. That starts anew if the loss has risen,
// or if the step went uphill.
func (s *divergence) newtonStep(ctx context.Context) error {
	s.lookAhead(momentum(s.steps))
	err := s.pass(ctx, s.ahead, func(own *worker, w, _ *block) {
		for i := range w.Rows {
			own.counts.refine(w.Row(i), own.segment.Values, own.first+i)
		}
		own.toColumns(w, true)
	})
	if err != nil {
		return err
	}
	const taskColumns = 256
	t, tasks := s.tally, (s.h.Rows+taskColumns-1)/taskColumns
	steps, uphill := make([]float64, tasks), make([]float64, tasks)
	par.Do(s.Threads, tasks, func(_, task int) {
		c := newColumnStep(s.K)
		for j := task * taskColumns; j < min((task+1)*taskColumns, s.h.Rows); j++ {
			x, last, from := s.h.Row(j), s.lastH.Row(j), s.ahead.Row(j)
			steps[task] += t.stepSquare(j, from, t.totals)
			copy(last, x)
			c.take(x, from, t, j)
			for l, ratio := range t.ratios.Row(j) {
				uphill[task] += (t.totals[l] - ratio) * (x[l] - last[l])
			}
		}
	})
	t.steps += sum(steps)
	risen := s.loss + 0x1p-46*t.volume // by more than rounding
	if s.loss, s.steps = t.divergence(s.partTotals), s.steps+1; s.loss > risen || sum(uphill) > 0 {
		s.steps = 0
	}
	return nil
}

// columnStep is one thread's room for the Newton steps of the rows of Hᵀ.
type columnStep struct {
	hessian *block
	b       []float64
	solver  *Nonnegative
}

func newColumnStep(k int) columnStep {
	return columnStep{matrix.NewDense[float64](k, k, nil), make([]float64, k), NewNonnegative(k)}
}

// take sets x to the Newton step from a point at which the tally has the derivatives of column j.
// The column's values are not at hand to try the step on. So no entry may fall by more than half.
// Then no mean does, which is enough for the divergence to fall: see [Counts.improve].
func (s columnStep) take(x, from []float64, t *tally, j int) {
	k, ratios, second := len(x), t.ratios.Row(j), t.curvatures.Row(j)
	for c, rest := 0, second[k:]; c < k; c, rest = c+1, rest[c:] {
		for l, v := range rest[:c] {
			s.hessian.Row(c)[l], s.hessian.Row(l)[c] = v, v
		}
		ridge := damping * second[c]
		s.hessian.Row(c)[c] = second[c] + ridge
		s.b[c] = ratios[c] - t.totals[c] + (ratios[c]+ridge*from[c])/2 // the Hessian times the point is the ratio
	}
	s.solver.Solve(x, s.hessian, s.b)
	floor := least * blas.Dot(from, ratios) / float64(k)
	for c, total := range t.totals {
		if total > 0 {
			x[c] = max(x[c]+from[c]/2, floor/total)
		} else { // no row uses the part, so any will do, and this one may yet come back
			x[c] = from[c]
		}
	}
}
