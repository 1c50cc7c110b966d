package eigen

import (
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/matrix"
)

// denseRounding is the error of a dense solver, relative to the norm. Rounding
// errors add up at random, so it grows as the root of the size.
func denseRounding(n int) float64 { return (8 + 2*math.Sqrt(float64(n))) * convention.Eps }

func (p *problem) solveDense(ctx context.Context, found *pairs) error {
	if err := p.denseFits(ctx); err != nil {
		return err
	}
	work := dense.Copy(p.Threads, p.a)
	if p.largest > 0 {
		for m := range mismatches(p.a, 0, p.n) {
			work.Row(min(m.i, m.j))[max(m.i, m.j)] = m.entry/2 + m.mirror/2
		}
	}
	p.Progress.Report("decomposing", 0, 2)
	expected := p.K
	if p.NoVectors {
		expected = 0
	}
	s, err := dense.NewSpectrum(ctx, p.Threads, work, expected)
	if err != nil {
		return err
	}
	p.Progress.Report("decomposing", 1, 2)
	wanted, last, next := p.ranges(s.Values)
	doubt := denseRounding(p.n) * max(s.Values[0], -s.Values[p.n-1])
	*found = pairs{
		solver: matrix.SolverDense, spectrum: s.Values,
		values: s.Values, errors: slices.Repeat([]float64{doubt}, p.K),
	}
	if p.K < p.n {
		found.values = slices.Concat(s.Values[wanted[0].From:wanted[0].To], s.Values[wanted[1].From:wanted[1].To])
		found.remarks = convention.Tie(p.K, last, next, p.Tol, 2*doubt)
	}
	if !p.NoVectors {
		found.vectors, err = s.Vectors(ctx, wanted[:]...)
	}
	return err
}

// ranges returns where the wanted ones are among all the values, which descend, with
// the merits of the worst of them and of the best of the others.
func (p *problem) ranges(values []float64) (wanted [2]dense.Range, last, next float64) {
	if p.K == p.n {
		return [2]dense.Range{{To: p.n}, {From: p.n, To: p.n}}, 0, 0
	}
	o := p.Options
	o.Near = min(max(o.Near, values[p.n-1]), values[0]) // or a far target would round the distances
	merit := func(i int) float64 { return o.merit(values[i], 0) }
	top, bottom := 0, p.n
	if p.Which == Nearest { // they are what is left between top and bottom
		for bottom-top > p.K {
			if next = min(merit(top), merit(bottom-1)); merit(bottom-1) == next {
				bottom--
			} else {
				top++
			}
		}
		return [2]dense.Range{{From: top, To: bottom}, {From: p.n, To: p.n}}, min(merit(top), merit(bottom-1)), next
	}
	for top+p.n-bottom < p.K { // they lie before top, and from bottom on
		if last = max(merit(top), merit(bottom-1)); merit(top) == last {
			top++
		} else {
			bottom--
		}
	}
	return [2]dense.Range{{To: top}, {From: bottom, To: p.n}}, last, max(merit(top), merit(bottom-1))
}
