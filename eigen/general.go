package eigen

import (
	"cmp"
	"context"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// defectiveAbove is the condition number of an eigenvalue, the secant of the
// angle between its left and right vectors, past which the vectors are no basis
// to rely on. A defective pair that rounding has split has about 1/√ε, or 7e7.
const defectiveAbove = 1e6

// generalBand is how many vectors have their moduli taken at a time.
const generalBand = 256

// general is the eigenpairs of a matrix that is not symmetric. Vectors are rows;
// a complex pair's two rows hold the real and imaginary parts of the first's.
type general struct {
	re, im      []float64
	left, right *matrix.Dense[float64]
}

// solveGeneral runs gonum's QR algorithm, which cannot be interrupted: after a
// cancellation it finishes in the background.
func (p *problem) solveGeneral(ctx context.Context) (*pairs, error) {
	n := p.n
	if err := p.denseFits(ctx); err != nil {
		return nil, err
	}
	g := general{make([]float64, n), make([]float64, n), matrix.NewDense[float64](n, n, nil), matrix.NewDense[float64](n, n, nil)}
	work, done := dataset.Widen(p.Threads, p.a), make(chan int, 1)
	go func() {
		solve := func(scratch []float64, size int) int {
			return lapack64.Geev(lapack.LeftEVCompute, lapack.RightEVCompute, matrix.ToGonum(work).RawMatrix(), g.re, g.im,
				matrix.ToGonum(g.left).RawMatrix(), matrix.ToGonum(g.right).RawMatrix(), scratch, size)
		}
		size := []float64{0}
		solve(size, -1)
		done <- solve(make([]float64, int(size[0])), int(size[0]))
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case missing := <-done:
		if missing > 0 {
			return nil, &matrix.AccuracyError{Solver: matrix.SolverDense, Tolerance: p.Tol, Reached: 1, Advice: "the QR algorithm did not converge; the transpose has the same values, and may fare better"}
		}
	}
	if dataset.CheckFinite(matrix.NewDense(2, n, slices.Concat(g.re, g.im)), 0) != nil {
		return nil, &matrix.ShapeError{Problem: "the eigenvalues are beyond the range of float64; divide the matrix by a constant"}
	}
	g.left = g.left.Transpose()
	g.right = g.right.Transpose()
	for i := range n {
		p.a.CopyRow(work.Row(i), i)
	}
	errors, conditions := g.estimateErrors(p.Threads, work)
	return p.pick(g, errors, conditions), ctx.Err()
}

// unpack writes the complex vector of value i, from rows laid out as g's.
func (g general) unpack(dst []complex128, packed *matrix.Dense[float64], i int) []complex128 {
	for j, x := range packed.Row(i) {
		switch {
		case g.im[i] > 0:
			dst[j] = complex(x, packed.Row(i + 1)[j])
		case g.im[i] < 0:
			dst[j] = complex(packed.Row(i - 1)[j], -x)
		default:
			dst[j] = complex(x, 0)
		}
	}
	return dst
}

// estimateErrors returns each value's error and condition number, and
// destroys a. To first order the error is yᴴr/yᴴx, with r the residual of the right
// vector x, and y the left one. Bounding r entry by entry keeps the estimate
// realistic for a matrix whose rows differ in scale.
func (g general) estimateErrors(threads int, a *matrix.Dense[float64]) (errors, conditions []float64) {
	n, norm := a.Rows, blas.Norm(a.Data)
	products, sizes := matrix.NewDense[float64](n, n, nil), matrix.NewDense[float64](n, n, nil)
	x, y, ax := make([]complex128, n), make([]complex128, n), make([]complex128, n)
	blas.Gemm(threads, blas.N, blas.T, 1, g.right, a, 0, products)
	for i, v := range a.Data {
		a.Data[i] = math.Abs(v)
	}
	moduli := matrix.NewDense[float64](min(generalBand, n), n, nil)
	for from := 0; from < n; from += generalBand {
		count := min(generalBand, n-from)
		for i := range count {
			for j, v := range g.unpack(x, g.right, from+i) {
				moduli.Row(i)[j] = cmplx.Abs(v)
			}
		}
		blas.Gemm(threads, blas.N, blas.T, 1, moduli.Slice(0, count, 0, n), a, 0, sizes.Slice(from, from+count, 0, n))
	}
	errors, conditions = make([]float64, n), make([]float64, n)
	defective := 0.0
	for i := range n {
		x, y, ax = g.unpack(x, g.right, i), g.unpack(y, g.left, i), g.unpack(ax, products, i)
		var overlap complex128
		var doubt float64
		for j := range n {
			overlap += cmplx.Conj(y[j]) * x[j]
			residual := cmplx.Abs(ax[j] - complex(g.re[i], g.im[i])*x[j])
			doubt += cmplx.Abs(y[j]) * (2*residual + denseRounding(n)*sizes.Row(i)[j])
		}
		if conditions[i] = 1 / cmplx.Abs(overlap); doubt != 0 {
			errors[i] = doubt * conditions[i]
		}
		if conditions[i] > defectiveAbove {
			defective++
		}
	}
	for i := range n {
		// A value of a Jordan block of size m moves as the m-th root of a change,
		// which is m times what its slope says.
		if conditions[i] > defectiveAbove {
			errors[i] *= defective
		}
		if limit := min(2*norm, math.MaxFloat64); !(errors[i] <= limit) { // every value is within the norm of 0
			errors[i] = limit
		}
	}
	return errors, conditions
}

// pick returns the pairs that were asked for.
func (p *problem) pick(g general, errors, conditions []float64) *pairs {
	order := columns.Count(p.n) // stable sorts keep conjugates together
	descending := func(i, j int) int {
		return cmp.Or(cmp.Compare(g.re[j], g.re[i]), cmp.Compare(math.Abs(g.im[j]), math.Abs(g.im[i])), cmp.Compare(i, j))
	}
	merit := func(i int) float64 { return p.Which.merit(g.re[i], g.im[i]) }
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(merit(j), merit(i)), descending(i, j)) })
	found := &pairs{solver: matrix.SolverDense}
	if p.n > 1 {
		first, second := order[0], order[1]
		found.repeated = math.Hypot(g.re[first]-g.re[second], g.im[first]-g.im[second]) <= errors[first]+errors[second]
	}
	if p.K < p.n {
		last, next := order[p.K-1], order[p.K]
		found.remarks = convention.Tie(p.K, merit(last), merit(next), p.Tol, errors[last]+errors[next])
	}
	order = order[:p.K]
	slices.SortFunc(order, descending)
	var worst float64
	for _, i := range order {
		worst = max(worst, conditions[i])
		found.values, found.imag, found.errors = append(found.values, g.re[i]+0), append(found.imag, g.im[i]), append(found.errors, errors[i])
	}
	if worst > defectiveAbove {
		found.remarks = append(found.remarks, matrix.Warning.Remark("defective",
			"the matrix is defective or nearly so: its eigenvectors are close to dependent, and a change in its entries "+
				"can move an eigenvalue %.0e times as much", min(worst, 1/convention.Eps)))
	}
	if !p.NoVectors {
		p.addVectors(found, g, order)
	}
	return found
}

func (p *problem) addVectors(found *pairs, g general, order []int) {
	found.vectors = matrix.NewDense[float64](p.K, p.n, nil)
	if slices.ContainsFunc(found.imag, func(im float64) bool { return im != 0 }) {
		found.vectorsImag = matrix.NewDense[float64](p.K, p.n, nil)
	}
	x := make([]complex128, p.n)
	for row, i := range order {
		fixPhase(g.unpack(x, g.right, i), p.Sign, p.Tol)
		for j, v := range x {
			if found.vectors.Row(row)[j] = real(v); g.im[i] != 0 {
				found.vectorsImag.Row(row)[j] = imag(v)
			}
		}
	}
}

// fixPhase is the sign rule for a complex vector: the entry that it picks
// becomes real and positive.
func fixPhase(x []complex128, rule matrix.Sign, tol float64) {
	var top float64
	for _, v := range x {
		top = max(top, cmplx.Abs(v))
	}
	tol = min(tol, 1e-3)
	least := (1 - tol) * top
	if rule == matrix.SignFirst {
		least = tol * top
	}
	at := slices.IndexFunc(x, func(v complex128) bool { return cmplx.Abs(v) >= least })
	size := cmplx.Abs(x[at])
	turn := complex(real(x[at])/size, -imag(x[at])/size)
	for j := range x {
		x[j] = x[j]*turn + 0 // no negative zeros
	}
	x[at] = complex(size, 0)
}
