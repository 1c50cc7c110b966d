package shift

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/internal/solve/shift/ldl"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// vectors is a matrix whose rows are vectors.
type vectors = matrix.Dense[float64]

// pair is a unit vector x, and what the matrix itself says of it.
type pair struct {
	vector          []float64
	value, distance float64
	residual, limit float64 // ‖Ax - value x‖, and what it may be
	// The rounding of the value. It goes by the rows where x is large, so that a few
	// huge entries elsewhere cost a small value no digits.
	noise float64
	error float64
}

// stack copies the vectors of some pairs, with spare rows after them.
func stack(n int, pairs []pair, spare int) *vectors {
	x := matrix.NewDense[float64](len(pairs)+spare, n, nil)
	for i, p := range pairs {
		copy(x.Row(i), p.vector)
	}
	return x
}

// limit returns the residual that a value may have, if its product has terms of a
// size. The residuals of a cluster add up, and must leave room for a count.
func (s *search) limit(value, terms float64) float64 {
	if terms = max(terms, s.typical, math.Abs(s.shift)); s.stalls > 1 { // the rounding of other rows may be in the way
		terms = max(terms, s.norm/64)
	}
	return max(s.Tol*math.Abs(value)/max(6, 2*math.Sqrt(float64(s.K))), math.Ldexp(16*eps*terms, 3*s.stalls))
}

// multiply sets y = A x, and returns ‖|A||x|‖. The sums are compensated, since a
// hub's row is long and cancels.
func (s *Solver) multiply(y, x []float64) float64 {
	var squares float64
	for i := range y {
		var sum, lost, size float64
		columns, values := s.a.Row(i)
		for t, v := range values {
			term := float64(v * x[columns[t]])
			total := sum + term
			part := total - sum
			sum, lost, size = total, lost+((sum-(total-part))+(term-part)), size+math.Abs(term)
		}
		y[i], squares = sum+lost, squares+size*size
	}
	return math.Sqrt(squares)
}

// invert applies the shifted inverse on the complement of the pairs found.
func (s *search) invert(ctx context.Context, dst, x *vectors) error {
	for from := 0; from < x.Rows; from += ldl.Width {
		b, y := x.Slice(from, from+ldl.Width, 0, x.Cols), dst.Slice(from, from+ldl.Width, 0, x.Cols)
		refine := s.stalls > 0 || s.factor.Growth > 1e4
		if s.block == nil && (refine || len(s.found) > 0) {
			s.block = sweep.NewVectors(ldl.Width, x.Cols)
		}
		if len(s.found) > 0 {
			s.deflate(s.block, b)
			b = s.block
		}
		err := s.factor.Solve(ctx, y, b)
		if err == nil && refine {
			err = s.refine(ctx, y, b)
		}
		if err != nil {
			return err
		}
		if len(s.found) > 0 {
			s.deflate(y, y)
		}
	}
	return nil
}

// deflate sets dst to x without its parts along the pairs found.
func (s *search) deflate(dst, x *vectors) {
	par.Do(s.Threads, x.Rows, func(_, g int) {
		y := dst.Row(g)
		copy(y, x.Row(g))
		for _, p := range s.found {
			blas.Axpy(-blas.Dot(p.vector, y), p.vector, y)
		}
	})
}

// refine corrects a solution y by one step of iterative refinement.
func (s *search) refine(ctx context.Context, y, b *vectors) error {
	excess := sweep.NewVectors(y.Rows, y.Cols)
	par.Do(s.Threads, y.Rows, func(_, g int) {
		s.multiply(excess.Row(g), y.Row(g))
		blas.Axpy(-s.shift, y.Row(g), excess.Row(g))
		blas.Axpy(-1, b.Row(g), excess.Row(g))
	})
	err := s.factor.Solve(ctx, excess, excess)
	for g := range y.Rows {
		blas.Axpy(-1, excess.Row(g), y.Row(g))
	}
	return err
}

// admit takes the best pairs in the span of those found and of some Ritz vectors of
// the inverse, and keeps the ones that have converged.
func (s *search) admit(ctx context.Context, ritz *vectors) error {
	if ritz.Rows == 0 {
		return nil
	}
	x, err := s.extend(ctx, ritz)
	if err != nil {
		return err
	}
	products := matrix.NewDense[float64](x.Rows, x.Cols, nil)
	par.Do(s.Threads, x.Rows, func(_, i int) { s.multiply(products.Row(i), x.Row(i)) })
	values, weights, err := dense.Eigen(ctx, s.Threads, blas.Product(s.Threads, blas.N, blas.T, x, products), nil)
	if err != nil {
		return err
	}
	blas.Gemm(s.Threads, blas.N, blas.N, 1, weights, x, 0, products)
	pairs, mixed := make([]pair, x.Rows), max(values[0], -values[x.Rows-1])
	par.Do(s.Threads, x.Rows, func(_, i int) { pairs[i] = s.examine(products.Row(i), x.Row(i), mixed) })
	slices.SortStableFunc(pairs, func(p, q pair) int { return cmp.Compare(p.distance, q.distance) })
	s.found = s.found[:0]
	for _, p := range pairs {
		passed := slices.ContainsFunc(s.sides, func(d *side) bool { return min(d.start, d.front) < p.value && p.value < max(d.start, d.front) })
		if p.residual <= p.limit && (len(s.found) <= s.K || passed) {
			s.found = append(s.found, p)
		}
	}
	return ctx.Err()
}

// extend returns an orthonormal basis of the pairs found and of the inverse times the
// Ritz vectors. That product damps the parts along far values, which A magnifies.
func (s *search) extend(ctx context.Context, ritz *vectors) (*vectors, error) {
	x, size := stack(ritz.Cols, s.found, ritz.Rows), len(s.found)
	in, out := sweep.NewVectors(ldl.Width, x.Cols), sweep.NewVectors(ldl.Width, x.Cols)
	along := make([]float64, x.Rows)
	for from := 0; from < ritz.Rows; from += ldl.Width {
		count := min(ldl.Width, ritz.Rows-from)
		for g := range count {
			copy(in.Row(g), ritz.Row(from+g))
		}
		if err := s.invert(ctx, out, in); err != nil {
			return nil, err
		}
		for g := range count {
			if orthonormalize(out.Row(g), x.Slice(0, size, 0, x.Cols), along) {
				copy(x.Row(size), out.Row(g))
				size++
			}
		}
	}
	if size == 0 {
		return nil, s.failure(1)
	}
	return x.Slice(0, size, 0, x.Cols), nil
}

// orthonormalize repeats Gram-Schmidt until it cancels little, and reports whether
// anything of y was left.
func orthonormalize(y []float64, basis *vectors, along []float64) bool {
	const rounds = 4
	before := blas.Norm(y)
	for range rounds {
		blas.Gemv(blas.N, 1, basis, y, 0, along)
		blas.Gemv(blas.T, -1, basis, along, 1, y)
		length := blas.Norm(y)
		if !(length > 0x1p-1000 && length <= math.MaxFloat64) {
			break
		}
		if blas.Scale(1/length, y); length > 0.7*before {
			return true
		}
		before = 1
	}
	return false
}

// examine makes a pair of x, which was mixed with vectors of values up to a size.
func (s *search) examine(x, work []float64, mixed float64) pair {
	terms := s.multiply(work, x)
	value := blas.Dot(x, work)
	blas.Axpy(-value, x, work)
	residual := blas.Norm(work)
	value += blas.Dot(x, work) // what the long sum lost
	return pair{
		vector: x, value: value, distance: s.distance(value), residual: residual,
		limit: s.limit(value, max(terms, mixed)), noise: 4 * eps * (terms + s.typical),
	}
}
