package solve

import (
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/internal/solve/moments"
	"github.com/eckart-go/eckart/matrix"
)

// Outside these lengths a column's squares overflow or lose digits to underflow.
const minLength, maxLength = 1e-140, 1e150

// exactRounding is about what float64 products leave in a scatter.
const exactRounding = 128 * eps

// shortfall is the covariance engine's failure to reach the tolerance.
type shortfall struct {
	matrix.AccuracyError
	// exactWillDo says that float64 products would have been enough.
	exactWillDo bool
}

func (s *shortfall) Unwrap() error { return &s.AccuracyError }

func (j job) shortfall(reached float64, exactWillDo bool) error {
	return &shortfall{matrix.AccuracyError{
		Solver: matrix.SolverCovariance, Tolerance: j.Tol, Reached: min(reached, 1),
		Advice: "use the qr solver, also for summaries, or ask for fewer components or a looser tolerance",
	}, exactWillDo}
}

// describeMoments returns the columns of m, and false if their squares are out of range.
func (j job) describeMoments(m *moments.Moments) (Columns, bool) {
	spread := make([]float64, len(m.Mean))
	inRange := !math.IsInf(m.Rounding, 0)
	for i := range spread {
		spread[i] = math.Sqrt(m.Scatter.Row(i)[i])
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

// solveMoments finishes the covariance engine, or returns a shortfall.
func (j job) solveMoments(ctx context.Context, m *moments.Moments) (*Spectrum, error) {
	c, inRange := j.describeMoments(m)
	if !inRange {
		return nil, j.shortfall(1, false)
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
	var s *Spectrum
	build := func(squares []float64) {
		values := make([]float64, min(c.Rows, len(c.Norms)))
		for i := range min(len(values), len(squares)) {
			values[i] = math.Sqrt(max(squares[i], 0))
		}
		s = j.whole(matrix.SolverCovariance, c, values, 0)
	}
	build(nil)
	j.Progress.Report("decomposing", 0, 0)
	_, vectors, err := dense.Eigen(ctx, j.Threads, j.gram(m, c, active), func(squares []float64) (from, to int) {
		build(squares)
		return 0, min(len(s.Values), len(active))
	})
	if err != nil {
		return nil, err
	}
	s.Right = matrix.NewDense[float64](len(s.Values), len(c.Norms), nil)
	for i := range s.Right.Rows {
		if i >= len(active) {
			s.Right.Row(i)[zero[i-len(active)]] = 1
			continue
		}
		for a, v := range vectors.Row(i) {
			s.Right.Row(i)[active[a]] = v
		}
	}
	if reached := j.assess(s, m, len(active), m.Rounding); reached > j.Tol {
		return nil, j.shortfall(reached, m.Rounding > exactRounding && j.assess(s, m, len(active), exactRounding) <= j.Tol)
	}
	if j.Covariance {
		s.Gram = j.gram(m, c, columns.Count(len(c.Norms)))
	}
	return s, nil
}

// assess fills in the errors of a spectrum whose first active values come from
// a scatter with the given rounding. It returns the worst relative error.
//
// Entry (a, b) of the scatter is off by about r·dₐd_b, where d holds the
// centred columns' lengths. With u = d∘v, that moves the eigenvalue λ of a unit
// vector v by r(λ + ‖u‖₁‖u‖₂), and ‖u‖₁‖u‖₂ is at most ‖d‖·max d for a vector
// that is not at hand. The eigensolver adds roundings of the largest λ.
func (j job) assess(s *Spectrum, m *moments.Moments, active int, r float64) (worst float64) {
	if active == 0 {
		return 0
	}
	d, u := make([]float64, len(s.Scale)), make([]float64, len(s.Scale))
	for a := range d {
		d[a] = math.Sqrt(m.Scatter.Row(a)[a]) / s.Scale[a]
	}
	all := append(s.Values[:len(s.Values):len(s.Values)], s.Rest...)
	unseen, solver := blas.Norm(d)*slices.Max(d), eps*all[0]*all[0]*(8+math.Sqrt(float64(active)))
	// errorOf converts the error of σ² into that of σ.
	errorOf := func(value, weight float64) float64 {
		square := r*(value*value+weight) + solver
		if value*value <= square {
			return math.Sqrt(square)
		}
		return square / (value + math.Sqrt(value*value-square))
	}
	for i, value := range s.Values[:min(len(s.Values), active)] {
		sum := 0.0
		for a, v := range s.Right.Row(i) {
			u[a] = d[a] * v
			sum += math.Abs(u[a])
		}
		s.Errors[i] = errorOf(value, sum*blas.Norm(u))
		worst = max(worst, s.Errors[i]/value)
	}
	if !j.Statistical && len(s.Values) < min(len(all), active) {
		// An SVD reports the next value, as the error of its approximation.
		s.NextError, s.TailError = errorOf(s.Next, unseen), 0
		worst = max(worst, s.NextError/s.Next)
		for _, value := range all[len(s.Values):min(len(all), active)] {
			s.TailError = math.Hypot(s.TailError, errorOf(value, unseen))
		}
	}
	// The rank is known if no other value could lie on either side of the threshold.
	s.RankKnown = true
	for _, value := range all[min(len(s.Values), active):min(len(all), active)] {
		s.RankKnown = s.RankKnown && math.Abs(value-s.Threshold) > errorOf(value, unseen)
	}
	if !s.RankKnown {
		cutByRank := j.K == 0 && len(s.Values) >= s.Rank
		if s.Rank = min(s.Rank, len(s.Values)); cutByRank && (j.Share == 0 || j.Share == 1) {
			return 1
		}
	}
	return worst
}
