package concept

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/matrix"
)

const (
	// biasPenalty shrinks a bias as if so many more ratings had been average.
	biasPenalty = 5
	// dormant is the strength, over the penalty, that a factor is kept at when
	// the ratings do not support it. From 0 it could never grow again.
	dormant   = 1e-6
	maxSweeps = 5000
)

// penaltiesFor returns the penalties for standardized ratings. Ratings that are
// clean enough for a light penalty on the factors need no more on the biases.
func penaltiesFor(factor float64) penalties {
	return penalties{Factor: factor, Bias: min(factor, biasPenalty)}
}

// unit returns the strength at which a factor begins to matter. The scores of
// implicit feedback are near 1, whatever the penalty.
func (p penalties) unit() float64 {
	if p.confidence != 0 {
		return min(p.Factor, 1)
	}
	return p.Factor
}

// half is one side of a model of ratings, the rows or the columns.
type half struct {
	vectors   *matrix.Dense[float64] // k orthonormal rows
	strengths []float64
	biases    []float64
}

// alternation fits implicit feedback or else standardized ratings, minimizing
//
//	Σ residual² + λ (‖P‖² + ‖Q‖²) + λb (‖row biases‖² + ‖column biases‖²)
//
// where P Qᵀ is the part beyond the biases. Each half of a sweep solves for one
// side. An SVD then balances the two sides, which brings the penalty on the
// factors down to its least, 2 λ Σ s, and saves many sweeps (Hastie, Mazumder,
// Lee and Zadeh, 2015).
type alternation struct {
	byRow, byColumn *entries
	threads         int
	report          func()
}

func newAlternation(ratings *entries, threads int, report func()) alternation {
	return alternation{ratings, ratings.Transpose(), threads, report}
}

func (h half) design(p penalties) *design {
	strengths := slices.Clone(h.strengths)
	for c, s := range strengths {
		strengths[c] = max(s, dormant*p.unit())
	}
	return newDesign(h.vectors, strengths, h.biases, p)
}

// balance returns the half of some placed rows, whose coordinates it destroys.
func (a alternation) balance(ctx context.Context, p placement) (h half, err error) {
	h = half{vectors: matrix.NewDense[float64](0, p.coordinates.Rows, nil), biases: p.biases}
	if p.coordinates.Cols > 0 {
		h.strengths, h.vectors, _, err = dense.SVD(ctx, p.coordinates, dense.SVDOptions{Threads: a.threads, Left: true})
	}
	return h, err
}

// start returns columns with k random, dormant factors.
func (a alternation) start(ctx context.Context, k int, biases []float64, random *rand.Rand) (half, error) {
	p := placement{coordinates: matrix.NewDense[float64](len(biases), k, nil), biases: biases}
	for i := range p.coordinates.Data {
		p.coordinates.Data[i] = random.NormFloat64()
	}
	h, err := a.balance(ctx, p)
	clear(h.strengths)
	return h, err
}

// step solves for the rows of ratings, given the other side.
func (a alternation) step(ctx context.Context, ratings *entries, other half, p penalties) (h half, loss float64, err error) {
	placed, err := other.design(p).placeAll(ctx, a.threads, ratings)
	if err != nil {
		return h, 0, err
	}
	h, err = a.balance(ctx, placed)
	return h, placed.loss, err
}

// solution is a converged alternation.
type solution struct {
	columns half
	rows    placement // solved last, as a new row would be
	errors  []float64 // of the strengths
}

// converge sweeps until the objective gains less than tol of itself and no
// factor is still growing. Weak factors are first given a chance to grow.
func (a alternation) converge(ctx context.Context, columns half, p penalties, tol float64) (s solution, err error) {
	const growing = 1.02
	columns.strengths = slices.Clone(columns.strengths)
	for c, strength := range columns.strengths {
		columns.strengths[c] = max(strength, p.unit())
	}
	history, last, gain := [][]float64{columns.strengths}, math.Inf(1), 0.0
	for range maxSweeps {
		a.report()
		rows, _, err := a.step(ctx, a.byRow, columns, p)
		if err != nil {
			return s, err
		}
		var loss float64
		if columns, loss, err = a.step(ctx, a.byColumn, rows, p); err != nil {
			return s, err
		}
		objective := loss + 2*p.Factor*floats.Sum(columns.strengths) + p.Bias*(blas.Dot(rows.biases, rows.biases)+blas.Dot(columns.biases, columns.biases))
		settled := last-objective <= max(tol, 16*convention.Eps)*objective
		gain = (last - objective) / objective
		for c, before := range history[len(history)-1] {
			if growth := columns.strengths[c] / max(before, dormant*p.unit()); growth > growing {
				settled, gain = false, max(gain, growth-1)
			}
		}
		history, last = append(history, columns.strengths), objective
		if settled {
			s = solution{columns: columns, errors: drift(history)}
			s.rows, err = newDesign(columns.vectors, columns.strengths, columns.biases, p).placeAll(ctx, a.threads, a.byRow)
			return s, err
		}
	}
	return s, &matrix.AccuracyError{Solver: SolverALS, Tolerance: tol, Reached: gain, Advice: "it was still improving after " + run.Grouped(maxSweeps) + " sweeps; raise Options.Regularization or Options.Tol"}
}

// drift estimates how far the strengths have yet to go, from the most that any
// moved in the later half of the sweeps. The factor, about 1/(√2 - 1), allows for
// an approach as slow as 1/√sweeps. Neighbours can change places, so all share it.
func drift(history [][]float64) []float64 {
	now, then := history[len(history)-1], history[(len(history)-1)/2]
	return slices.Repeat([]float64{2.5 * floats.Distance(now, then, math.Inf(1))}, len(now))
}

// biases fits the biases alone.
func (a alternation) biases(ctx context.Context) (solution, error) {
	columns := half{vectors: matrix.NewDense[float64](0, a.byRow.Cols, nil), biases: make([]float64, a.byRow.Cols)}
	return a.converge(ctx, columns, penaltiesFor(biasPenalty), 1e-6)
}

// squaredError returns the sum of the squared errors of the predictions of test.
func (s solution) squaredError(test *entries) (sum float64) {
	vectors := s.columns.vectors.Transpose()
	for i := range test.Rows {
		indices, values := test.Row(i)
		for t, j := range indices {
			miss := values[t] - s.rows.biases[i] - s.columns.biases[j] - blas.Dot(s.rows.coordinates.Row(i), vectors.Row(int(j)))
			sum += miss * miss
		}
	}
	return sum
}
