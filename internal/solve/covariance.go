package solve

import (
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/internal/solve/moments"
	"github.com/eckart-go/eckart/matrix"
)

// Outside these lengths a column's squares overflow or lose digits to underflow.
const minLength, maxLength = 1e-140, 1e150

// shortfall is the covariance engine's failure to reach the tolerance.
type shortfall struct {
	matrix.AccuracyError
	// wider, if not nil, allows only products that would have been enough.
	wider *moments.Narrowing
}

func (s *shortfall) Unwrap() error { return &s.AccuracyError }

func (j job) shortfall(reached float64, wider *moments.Narrowing) error {
	return &shortfall{matrix.AccuracyError{
		Solver: matrix.SolverCovariance, Tolerance: j.Tol, Reached: min(reached, 1),
		Advice: "use the qr solver, also for summaries, or ask for fewer components or a looser tolerance",
	}, wider}
}

// describeMoments returns the columns of m, and false if their squares are out of range.
func (j job) describeMoments(m *moments.Moments) (Columns, bool) {
	spread := m.Squares()
	inRange := !math.IsInf(m.Rounding, 0)
	for i := range spread {
		spread[i] = math.Sqrt(spread[i])
		size := spread[i]
		if size == 0 || !j.Center {
			size = max(size, math.Abs(m.Mean[i]))
		}
		inRange = inRange && (size == 0 || size >= minLength && size*math.Sqrt(m.Count) <= maxLength)
	}
	c := j.describe(m.Rows, m.Count, m.Mean, spread)
	return c, inRange && c.Norm > 0 // all zeros may be underflow
}

// gram returns AᵀA, restricted to some columns.
func (j job) gram(m *moments.Moments, c Columns, active []int) *matrix.Dense[float64] {
	g := matrix.NewDense[float64](len(active), len(active), nil)
	for a, ca := range active {
		row, scatter := g.Row(a), m.Scatter.Row(ca)
		for b, cb := range active {
			row[b] = scatter[cb]
		}
		if j.Center && !j.Scale {
			continue
		}
		for b, cb := range active {
			if !j.Center {
				row[b] += m.Count * (m.Mean[ca] * m.Mean[cb])
			}
			row[b] /= c.Scale[ca] * c.Scale[cb]
		}
	}
	return g
}

// solveMoments finishes the covariance engine, or returns a shortfall. If d is
// not nil it has the rows, with which narrow products may be refined.
func (j job) solveMoments(ctx context.Context, m *moments.Moments, d *dataset.Set) (*Spectrum, error) {
	c, inRange := j.describeMoments(m)
	if !inRange {
		return nil, j.shortfall(1, nil)
	}
	// A column of zeros gives an exact zero value, which must not be blurred
	// by rounding and so force the QR engine: images have many.
	var active, zero []int
	for i, norm := range c.Norms {
		if norm > 0 {
			active = append(active, i)
		} else {
			zero = append(zero, i)
		}
	}
	build := func(squares []float64) *Spectrum {
		values := make([]float64, min(c.Rows, len(c.Norms)))
		for i := range min(len(values), len(squares)) {
			values[i] = math.Sqrt(max(squares[i], 0))
		}
		return j.whole(matrix.SolverCovariance, c, values, 0)
	}
	spare := 0
	if m.Noise != nil {
		spare = spareVectors
	}
	j.Progress.Report("decomposing", 0, 0)
	eigen, err := dense.NewSpectrum(ctx, j.Threads, j.gram(m, c, active), j.likelyK()+spare)
	if err != nil {
		return nil, err
	}
	squares, s := eigen.Values, build(eigen.Values)
	vectors, err := eigen.Vectors(ctx, dense.Range{To: min(len(s.Values)+spare, len(active))})
	if err != nil {
		return nil, err
	}
	right := matrix.NewDense[float64](max(len(s.Values), vectors.Rows), len(c.Norms), nil)
	for i := range right.Rows {
		if i >= len(active) {
			right.Row(i)[zero[i-len(active)]] = 1
			continue
		}
		for a, v := range vectors.Row(i) {
			right.Row(i)[active[a]] = v
		}
	}

	// Products that are narrower than the input must not blur what is discarded either.
	diagonal, holdTail := m.Squares(), m.Noise != nil && (j.native() == moments.Double || slices.ContainsFunc(m.Noise, moments.Noise.OfShorts))
	reach := func(rounding float64, noise []moments.Noise, refined int, holdTail bool) float64 {
		s.Right = right
		e := newScatterError(s, len(active), diagonal, rounding, noise)
		e.refined = refined
		return j.assess(s, e, holdTail)
	}
	reached := reach(m.Rounding, m.Noise, 0, holdTail)
	if p := right.Rows; reached > j.Tol && m.Noise != nil && d != nil && 4*p <= min(len(active), c.Rows) && reach(m.Rounding, m.Noise, p, holdTail) <= j.Tol {
		j.Progress.Report("refining", 0, 0)
		var ritz []float64
		if ritz, right, err = j.refine(ctx, d, m, c, right); err != nil {
			return nil, err
		}
		for i := copy(squares, ritz); i < len(squares); i++ {
			squares[i] = min(squares[i], ritz[p-1])
		}
		if s = build(squares); len(s.Values) < p {
			reached = reach(m.Rounding, m.Noise, p, holdTail)
		}
	}
	if reached > j.Tol {
		var wider *moments.Narrowing
		switch single := moments.Always(moments.Single); {
		case m.Noise == nil:
		case holdTail && j.native() == moments.Single &&
			reach(exactRounding, moments.Predict(moments.Single, j.schema.Element, c.Rows, diagonal), 0, false) <= j.Tol/4:
			wider = &single
		case reach(exactRounding, nil, 0, false) <= j.Tol:
			wider = new(moments.Narrowing)
		}
		return nil, j.shortfall(reached, wider)
	}
	s.Right = right.Slice(0, len(s.Values), 0, right.Cols)
	if j.Covariance {
		s.Gram = j.gram(m, c, columns.Count(len(c.Norms)))
	}
	return s, nil
}
