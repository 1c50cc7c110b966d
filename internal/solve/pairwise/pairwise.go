// Package pairwise finds the leading eigenpairs of H K H, where K has an entry for
// each pair of n objects and H = I - 11ᵀ/n centres. With kernel values that is
// kernel PCA (Schölkopf, Smola and Müller, 1998), and with -d²/2 for distances d
// it is classical scaling (Gower, 1966).
package pairwise

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/matrix"
)

type block = matrix.Dense[float64]

// Matrix is a symmetric K, which is made a panel of columns at a time.
type Matrix interface {
	Len() int
	// Panel prepares the columns of at most [PanelCols] objects. The panel may live in
	// *room, which it grows as needed.
	Panel(objects []int, room *[]float64) (Panel, error)
	// PanelBytes returns what the panels of so many objects take.
	PanelBytes(objects int) float64
	// Trace returns the sum of the diagonal, and about how far the rounding of the
	// entries can move an eigenvalue.
	Trace() (trace, noise float64)
}

// Panel fills dst with its rows from one on. It is safe for concurrent use.
type Panel func(dst *block, from int)

// Problem says what to find.
type Problem struct {
	K         int // the most values; only the positive ones are kept
	Landmarks int // if not 0 and fewer than the objects, approximate K from so many columns
	// Indefinite asks for what is known of the negative eigenvalues.
	Indefinite bool
	// Floor is the size up to which an eigenvalue comes from the rounding of the input.
	Floor    float64
	Tol      float64
	Seed     uint64
	Threads  int
	Progress matrix.Progress
}

// Negative describes the eigenvalues below 0.
type Negative struct {
	Least float64 `json:"least"`       // or 0 if none was found
	Error float64 `json:"least_error"` // of Least
	// Count and Sum are known only if every eigenvalue was computed.
	Counted bool    `json:"counted"`
	Count   int     `json:"count"`
	Sum     float64 `json:"sum"`
}

// Result holds the axes, in descending order of their values. An object whose
// entries with the reference objects are c lies at c Weightsᵀ - Offset.
type Result struct {
	Values, Errors []float64
	Scores         *block // a row for each axis, whose squares add up to its value
	Reference      []int
	Weights        *block // a row for each axis, and a column for each reference object
	Offset         []float64

	Trace    float64 // of H K H
	Next     float64 // the first value left out, or 0
	Negative Negative
	Below    []float64 // the negative eigenvalues if they were counted, the least first
	Solver   matrix.Solver
	// Approximate says that the axes come from landmarks. Trace is then an
	// estimate, Errors are measured residuals, and Negative is the landmarks' own.
	Approximate bool

	grand float64 // the mean of K among the reference objects
}

// SolverLandmarks names the Nyström approximation.
const SolverLandmarks matrix.Solver = "landmarks"

// All the eigenvalues are computed for so many objects: where that is as fast as
// iterating, and where it takes under a second to count the negative ones.
const alwaysDense, denseToCount = 300, 1500

// Need returns about the least memory that [Solve] takes for n objects with so many
// columns. If they are sparse they have so many entries, and otherwise that is 0. It errs on the high side.
func (p Problem) Need(n, cols, entries int) float64 {
	k, rows := float64(p.K), float64(n)
	panel := func(objects int) float64 {
		if entries > 0 { // and the directions by which [factored] multiplies
			return SparsePanelBytes(objects, cols, 2*float64(entries)) + 8*float64(cols)*max(2*k, 32)
		}
		return 8 * float64(cols+2) * float64(objects+PanelCols+PieceRows)
	}
	work := 8*rows*(3*k+200) + dense.EigenMemory(p.K+64, p.K+64) + panel(min(n, PanelCols))
	if m := p.Landmarks; m > 0 && m < n {
		work = landmarkBytes(m) + panel(m) + panel(PanelCols)
	} else if 2*p.K > n {
		work = max(work, dense.EigenMemory(n, p.K)+panel(n))
	}
	return 8*rows*(3*k+4) + work
}

// Solve finds the positive eigenvalues that are algebraically largest.
func Solve(ctx context.Context, a Matrix, p Problem) (r *Result, err error) {
	n := a.Len()
	if err := run.Take(ctx, "the axes", 8*float64(n)*float64(3*p.K+4)); err != nil {
		return nil, err
	}
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	points, _ := a.(*Points)
	linear := points != nil && points.Linear()
	small := n <= alwaysDense || 8*p.K > n || p.Indefinite && n <= denseToCount
	switch {
	case p.Landmarks > 0 && p.Landmarks < n && !linear:
		r, err = approximate(ctx, a, p)
	case small && (2*p.K > n || denseBytes(a, n, p.K) < float64(run.Free(ctx))):
		r, err = decompose(ctx, a, columns.Count(n), p)
	case linear:
		r, err = iterate(ctx, a, factored{points, p.Threads}, p)
	default:
		r, err = iterate(ctx, a, newTriangle(ctx, a, p), p)
	}
	if err != nil {
		return nil, err
	}
	if k := positive(r.Values, p.Floor); k > 0 && k < len(r.Values) {
		r.Values, r.Errors, r.Offset = r.Values[:k], r.Errors[:k], r.Offset[:k]
		r.Scores, r.Weights = r.Scores.Slice(0, k, 0, n), r.Weights.Slice(0, k, 0, r.Weights.Cols)
	}
	if r.Negative.Least >= -p.Floor {
		r.Negative, r.Below = Negative{Error: max(r.Negative.Error, p.Floor), Counted: r.Negative.Counted}, nil
	}
	for i := range r.Values {
		if convention.NeedsFlip(r.Scores.Row(i), matrix.SignLargest, p.Tol) {
			convention.Negate(r.Scores.Row(i))
			convention.Negate(r.Weights.Row(i))
			r.Offset[i] = -r.Offset[i]
		}
	}
	return r, nil
}

func denseBytes(a Matrix, n, k int) float64 { return dense.EigenMemory(n, k) + a.PanelBytes(n) }

// decompose finds every eigenvalue for some of the objects, in rising order.
func decompose(ctx context.Context, a Matrix, objects []int, p Problem) (*Result, error) {
	n := len(objects)
	if err := run.Check(ctx, "the matrix of all pairs", denseBytes(a, n, p.K)); err != nil {
		return nil, err
	}
	panels, err := panelsOf(a, objects)
	if err != nil {
		return nil, err
	}
	k, means := matrix.NewDense[float64](n, n, nil), make([]float64, n)
	if err := panels.fillRows(ctx, p.Threads, k, objects); err != nil {
		return nil, err
	}
	size := 0.0
	for i := range n {
		means[i], size = floats.Sum(k.Row(i))/float64(n), math.Hypot(size, blas.Norm(k.Row(i)))
	}
	if !(size <= math.MaxFloat64) {
		return nil, errOverflow
	}
	grand, trace := floats.Sum(means)/float64(n), 0.0
	for i := range n {
		for j, row := i, k.Row(i); j < n; j++ {
			row[j] -= means[i] + means[j] - grand
		}
		trace += k.At(i, i)
	}
	_, noise := a.Trace()
	noise = noise*float64(n)/float64(a.Len()) + convention.Eps*size*(8+math.Sqrt(float64(n)))
	values, vectors, err := dense.Eigen(ctx, p.Threads, k, func(values []float64) (from, to int) { return 0, positive(values[:p.K], noise) })
	if err != nil {
		return nil, err
	}
	r := &Result{Reference: objects, Trace: trace, grand: grand, Solver: matrix.SolverDense, Negative: Negative{Error: noise, Counted: true}}
	for _, v := range values {
		if v < -noise {
			r.Negative.Least, r.Negative.Count, r.Negative.Sum = v, r.Negative.Count+1, r.Negative.Sum+v
		}
	}
	r.Below = slices.Clone(values[n-r.Negative.Count:])
	slices.Reverse(r.Below)
	if p.K < n {
		r.Next = values[p.K]
	}
	return r, r.setAxes(values[:p.K], make([]float64, p.K), vectors, means, noise, p.Tol)
}

var (
	errOverflow = &matrix.ShapeError{Problem: "the values for pairs of rows are beyond the range of float64; scale the columns, or divide the data by a constant"}
	errAlike    = &matrix.ShapeError{Problem: "the rows do not differ by more than rounding, so there are no axes"}
)

// positive returns how many of the descending values are more than noise.
func positive(values []float64, noise float64) int {
	if at := slices.IndexFunc(values, func(v float64) bool { return v <= noise }); at >= 0 {
		return at
	}
	return len(values)
}

// setAxes keeps the positive eigenpairs, given the means of the columns of K.
func (r *Result) setAxes(values, errors []float64, vectors *block, means []float64, noise, tol float64) error {
	k := positive(values, noise)
	if k == 0 {
		return errAlike
	}
	if noise > tol*values[0] {
		return &matrix.AccuracyError{Solver: r.Solver, Tolerance: tol, Reached: noise / values[0],
			Advice: "the rows differ too little beside their size; look for a wild value, scale the columns, or loosen Options.Tol"}
	}
	r.Values, r.Errors, r.Offset = values[:k], errors[:k], make([]float64, k)
	r.Scores = vectors.Slice(0, k, 0, vectors.Cols)
	r.Weights = matrix.NewDense[float64](k, vectors.Cols, nil)
	for i, value := range r.Values {
		centre(r.Scores.Row(i))
		blas.Axpy(1/math.Sqrt(value), r.Scores.Row(i), r.Weights.Row(i))
		blas.Scale(math.Sqrt(value), r.Scores.Row(i))
		r.Errors[i], r.Offset[i] = errors[i]+noise, blas.Dot(r.Weights.Row(i), means)
	}
	return nil
}

func centre(v []float64) { floats.AddConst(-floats.Sum(v)/float64(len(v)), v) }
