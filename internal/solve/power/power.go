// Package power finds eigenpairs by power iteration: multiply a vector by the
// matrix, scale it to unit length, and repeat.
package power

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// DefaultSteps is the usual limit on the steps of one run.
const DefaultSteps = 10000

// patience is how many plain steps are taken before a run tries a remedy.
const patience = 32

// Options say which pairs to find, and how.
type Options struct {
	K int // from 1 to the size of the matrix
	// Direction is 1 for the largest values, -1 for the smallest, and 0 for
	// those of largest size.
	Direction float64
	Tol       float64   // relative, and positive
	Start     []float64 // the first vector, finite and not zero; nil for all ones
	Seed      uint64    // for every later start
	MaxSteps  int       // in one run; 0 for DefaultSteps
	Trace     func(Step)
	Progress  matrix.Progress

	// For the advice of a failure: how the caller's user allows more steps, and a
	// solver to use instead. Each is empty if there is none.
	MoreSteps string
	Other     matrix.Solver
}

// Step is the state of a run after a product with the matrix.
type Step struct {
	Run, Number     int       // from 1, and from 0 for the start
	Vector          []float64 // of unit length; the receiver's own
	Value, Residual float64   // xᵀAx, and ‖Ax - Value x‖ with earlier pairs removed
	Remark          string    // what was done, if it was not a plain step
	Deflated        bool      // the pair has converged, and is removed from the matrix
}

// Result holds the pairs, best first.
type Result struct {
	Values, Errors []float64
	Vectors        *matrix.Dense[float64] // as rows
	// Next is the value after the last, or NaN if it is only known to be far from it.
	Next float64
}

// iteration is the state that runs share.
type iteration struct {
	Options
	multiply func(ctx context.Context, dst, x *matrix.Dense[float64]) error
	n        int
	random   *rand.Rand
	goal     float64 // the relative residual at which a run stops
	norm     float64 // the longest product so far, which stands for ‖A‖
	runs     int
	hurried  bool // a run ran out of steps between the tolerance and the goal
	stuck    bool // and more steps would not have helped it

	found [][]float64 // the deflated vectors
	// The steps use sign·A + shift·I, which has the same vectors.
	sign, shift float64
}

func newIteration(a matrix.Operator, opts Options, goal float64) *iteration {
	n, _ := a.Dims()
	opts.MaxSteps = cmp.Or(opts.MaxSteps, DefaultSteps)
	return &iteration{Options: opts, multiply: a.Mul, n: n, random: rand.New(rand.NewPCG(opts.Seed, 0)), goal: goal, sign: cmp.Or(opts.Direction, 1)}
}

// refine calls solve with a goal a little inside the tolerance. If the errors
// that add up on the way spoil that, it calls it again, untraced, with the goal
// of rounding level.
func refine(a matrix.Operator, opts Options, solve func(*iteration) (*Result, error)) (*Result, error) {
	var worst float64
	var it *iteration
	for _, goal := range []float64{opts.Tol / 16, 0} {
		it = newIteration(a, opts, goal)
		r, err := solve(it)
		if err != nil {
			return nil, err
		}
		worst = 0
		for i, e := range r.Errors {
			if !(e <= 8*it.rounding()) {
				worst = max(worst, e/math.Abs(r.Values[i]))
			}
		}
		if worst <= opts.Tol {
			return r, nil
		}
		opts.Trace = nil
	}
	cause := "the values are too sensitive to rounding"
	if it.stuck {
		cause = "the largest values are too close in size, so more steps do not help"
	} else if it.hurried {
		return nil, it.outOfSteps(worst)
	}
	if worst < 1 {
		return nil, it.failure(worst, cause, "raise Options.Tol above that")
	}
	return nil, it.failure(worst, cause)
}

// rounding returns the absolute error of a product with a unit vector.
func (it *iteration) rounding() float64 {
	return (4 + math.Sqrt(float64(it.n))) * convention.Eps * it.norm
}

// same reports whether two values agree within the tolerance.
func (it *iteration) same(a, b float64) bool {
	return math.Abs(a-b) <= it.Tol*math.Abs(a)+2*it.rounding()
}

func (it *iteration) firstStart() []float64 {
	if it.Start == nil {
		return slices.Repeat([]float64{1}, it.n)
	}
	return slices.Clone(it.Start)
}

func (it *iteration) randomStart() []float64 {
	x := make([]float64, it.n)
	for i := range x {
		x[i] = it.random.NormFloat64()
	}
	return x
}

// deflate removes the found vectors from x. For exact eigenvectors, doing so
// after each product is the same as multiplying by A - Σ λ v vᵀ.
func (it *iteration) deflate(x []float64) {
	for range 2 { // the second time removes the rounding errors of the first
		for _, v := range it.found {
			blas.Axpy(-blas.Dot(v, x), v, x)
		}
	}
}

func (it *iteration) product(ctx context.Context, y, x []float64) error {
	if err := cmp.Or(ctx.Err(), it.multiply(ctx, matrix.NewDense(it.n, 1, y), matrix.NewDense(it.n, 1, x))); err != nil {
		return err
	}
	length := blas.Norm(y)
	if !(length <= math.MaxFloat64) {
		return &matrix.ShapeError{Problem: "a product with the matrix is not finite"}
	}
	it.norm = max(it.norm, length)
	return nil
}

// normalize scales x to unit length, and returns the length it had.
func normalize(x []float64) float64 {
	length := blas.Norm(x)
	if length > 0 {
		for i := range x {
			x[i] /= length
		}
	}
	return length
}

// state is a unit vector x with its deflated product A x = value·x + r.
type state struct {
	x, r            []float64
	value, residual float64
}

// evaluate scales s.x to unit length and fills in the rest of s.
func (it *iteration) evaluate(ctx context.Context, s *state) error {
	it.deflate(s.x)
	normalize(s.x)
	if s.r == nil {
		s.r = make([]float64, it.n)
	}
	if err := it.product(ctx, s.r, s.x); err != nil {
		return err
	}
	it.deflate(s.r)
	s.value = blas.Dot(s.x, s.r)
	blas.Axpy(-s.value, s.x, s.r)
	s.residual = blas.Norm(s.r)
	return nil
}

// shifted returns what becomes of an eigenvalue in the matrix that the steps use.
func (it *iteration) shifted(value float64) float64 { return it.sign*value + it.shift }

// growth returns the length of the next step's product.
func (it *iteration) growth(s *state) float64 { return math.Hypot(it.shifted(s.value), s.residual) }

func (it *iteration) advance(s *state) {
	blas.Scale(it.shifted(s.value), s.x)
	blas.Axpy(it.sign, s.r, s.x)
}

// converged reports whether a run may stop. At its last step the tolerance itself
// will do, since the errors of the result are checked again.
func (it *iteration) converged(s *state, step int, c course) bool {
	if s.residual <= max(it.goal*math.Abs(s.value), it.rounding()) {
		return true
	}
	late := step >= it.MaxSteps && s.residual <= it.Tol*math.Abs(s.value)
	it.hurried, it.stuck = it.hurried || late, it.stuck || late && c.flat(it.MaxSteps)
	return late
}

func (it *iteration) trace(number int, s *state, remark string, deflated bool) {
	if it.Trace != nil {
		it.Trace(Step{it.runs, number, slices.Clone(s.x), s.value, s.residual, remark, deflated})
	}
}

// course holds the least residual in each half of a run's steps.
type course [2]float64

func (c *course) note(s *state, step, steps int) {
	if half := min(1, 2*step/steps); c[half] == 0 || s.residual < c[half] {
		c[half] = s.residual
	}
}

// flat reports whether many steps did not help, for then more would not.
func (c *course) flat(steps int) bool {
	const many, gain = 1000, 0.99
	return steps >= many && c[1] > gain*c[0]
}

// stalled is the error of a run that used all its steps.
func (it *iteration) stalled(s *state, c course, cause string) error {
	reached := s.residual / math.Abs(s.value)
	if !(reached > it.Tol && reached < 1) { // not even the sign of the value is right
		reached = 1
	}
	if c.flat(it.MaxSteps) {
		return it.failure(reached, cause+", so more steps do not help")
	}
	return it.outOfSteps(reached)
}

func (it *iteration) outOfSteps(reached float64) error {
	cause := "it stopped after " + run.Counted(it.MaxSteps, "step")
	return it.failure(reached, cause, cmp.Or(it.MoreSteps, "raise Options.Tol"))
}

func (it *iteration) failure(reached float64, cause string, cures ...string) error {
	if it.Other != "" {
		cures = append(cures, fmt.Sprint("use Options.Solver ", it.Other))
	}
	advice := strings.TrimSuffix(cause+"; "+strings.Join(cures, ", or "), "; ")
	return &matrix.AccuracyError{Solver: matrix.SolverPower, Tolerance: it.Tol, Reached: reached, Advice: advice}
}
