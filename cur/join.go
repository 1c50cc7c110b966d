package cur

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

type block = *matrix.Dense[float64]

// frame is A seen from orthonormal bases of the chosen columns and rows:
// C = Qc Tc, Rᵀ = Qr Tr and core = Qcᵀ A Qr. For any U, the error A - C U R is
// the sum of two orthogonal parts: A - Qc core Qrᵀ, which is outside the frame,
// and Qc (core - Tc U Trᵀ) Qrᵀ, whose norm is that of a small matrix.
type frame struct {
	threads          int
	rows             int // of A
	tc, qr, tr, core block
	beyond           float64 // ‖A Qr - Qc core‖
	// A sparse R touches few columns, and Qr has rows for those alone.
	support support
}

// join finds U and the error.
func (r *Result) join(ctx context.Context, a matrix.Matrix, opts Options) (err error) {
	f := frame{threads: opts.Threads, support: supportOf(r.r)}
	f.rows, _ = a.Dims()
	f.qr, f.tr = dense.QR(f.threads, f.support.transpose(r.r))
	if err := f.project(ctx, a, r.c); err != nil {
		return err
	}
	if opts.Method == MethodTextbook {
		r.u, err = f.textbookMiddle(ctx, a, r.rowIndices, r.columnIndices)
	} else {
		r.u, err = f.bestMiddle(ctx, &r.remarks)
	}
	if err != nil {
		return err
	}
	inside := f.inside(r.u)
	if !(inside <= math.MaxFloat64) {
		return outOfRange()
	}
	// Pythagoras gives the part outside, unless it is so small that
	// subtraction leaves fewer than half its digits.
	kept := blas.Norm(f.core.Data) / r.norm
	lost := (1 - kept) * (1 + kept)
	outside := r.norm * math.Sqrt(max(lost, 0))
	rounding := roundingLevel(a.Dims())
	r.doubt = r.norm * min(math.Sqrt(2*rounding), 2*rounding*r.norm/math.Hypot(inside, outside))
	if lost < 1e-8 && inside < 1e-4*r.norm {
		outside, r.doubt, err = f.outside(ctx, a, opts.Seed)
	}
	r.distance = math.Hypot(inside, outside)
	// A large U magnifies the rounding of the factors on either side of it.
	r.doubt += rounding * (r.norm + blas.Norm(f.tc.Data)*blas.Norm(r.u.Data)*blas.Norm(f.tr.Data))
	return err
}

func outOfRange() error {
	return &matrix.ShapeError{Problem: "the middle matrix is beyond the range of float64; rescale the data"}
}

func (f *frame) product(tx, ty blas.Op, x, y block) block {
	return blas.Product(f.threads, tx, ty, x, y)
}

// runValues is about how many values of a tall matrix are worked on at a time.
const runValues = 1 << 17

// project finds all that depends on Qc without forming it, from the triangle of
//
//	[C  A Qr] = Q [Tc core; 0 rest]
//
// which it updates a run of rows at a time.
func (f *frame) project(ctx context.Context, a, columns matrix.Matrix) error {
	_, c := columns.Dims()
	width := c + f.qr.Cols
	step := min(max(runValues/width, width), f.rows)
	space, triangle := matrix.NewDense[float64](step, width, nil), matrix.NewDense[float64](min(width, f.rows), width, nil)
	restricted := &matrix.CSR[float64]{}
	for from := 0; from < f.rows; from += step {
		if err := ctx.Err(); err != nil {
			return err
		}
		both := space.Slice(0, min(step, f.rows-from), 0, width)
		for i := range both.Rows {
			columns.CopyRow(both.Row(i)[:c], from+i)
		}
		f.multiply(both.Slice(0, both.Rows, c, width), a, from, restricted)
		if f.rows < width { // the triangle is cut short, and this run is the only one
			_, triangle = dense.QR(f.threads, both)
		} else {
			dense.UpdateR(f.threads, triangle, both)
		}
	}
	top := min(c, f.rows)
	f.tc, f.core = triangle.Slice(0, top, 0, c).Clone(), triangle.Slice(0, top, c, width).Clone()
	f.beyond = blas.Norm(triangle.Data[top*width:])
	return nil
}

// multiply writes rows of A Qr, starting at from. Sparse rows are copied to
// space, so it takes them in parts if they store many entries.
func (f *frame) multiply(dst block, a matrix.Matrix, from int, space *matrix.CSR[float64]) {
	rows := matrix.Block{Values: a}.Slice(from, from+dst.Rows).Values
	if half := dst.Rows / 2; half > 0 && f.support.place != nil && dataset.Stored(rows) > runValues {
		f.multiply(dst.Slice(0, half, 0, dst.Cols), a, from, space)
		f.multiply(dst.Slice(half, dst.Rows, 0, dst.Cols), a, from+half, space)
		return
	}
	sweep.Multiply(f.threads, dst, f.support.restrict(space, rows), f.qr)
}

// inside returns ‖core - Tc U Trᵀ‖.
func (f *frame) inside(u block) float64 {
	miss := f.core.Clone()
	blas.Gemm(f.threads, blas.N, blas.T, -1, f.product(blas.N, blas.N, f.tc, u), f.tr, 1, miss)
	return blas.Norm(miss.Data)
}

// factors is the SVD X diag(values) Yᵀ of a small matrix, with vectors as rows.
type factors struct {
	values []float64
	x, y   block
}

func (f *frame) factor(ctx context.Context, a block) (s factors, err error) {
	s.values, s.x, s.y, err = dense.SVD(ctx, a.Clone(), dense.SVDOptions{Threads: f.threads, Left: true, Right: true})
	return s, err
}

// above returns the terms whose values exceed cutoff times the largest.
func (s factors) above(cutoff float64) factors {
	rank := 0
	for rank < len(s.values) && s.values[rank] > cutoff*s.values[0] {
		rank++
	}
	return factors{s.values[:rank], s.x.Slice(0, rank, 0, s.x.Cols), s.y.Slice(0, rank, 0, s.y.Cols)}
}

// roundingLevel is the relative size up to which a singular value of a matrix
// with so many rows and columns is rounding.
func roundingLevel(m, n int) float64 {
	return convention.Eps * (4 + math.Sqrt(float64(m)) + math.Sqrt(float64(n)))
}

// bestMiddle returns C⁺ A R⁺ = Tc⁺ core Tr⁺ᵀ.
//
// Inverting a singular value s of C or R lowers the error by about s, but makes
// U so large that its own rounding adds about ε/s. The two meet near √ε, so
// cutoffs up to there are tried, and a higher one is kept if it does clearly better.
func (f *frame) bestMiddle(ctx context.Context, remarks *[]matrix.Remark) (block, error) {
	allC, err := f.factor(ctx, f.tc)
	if err != nil {
		return nil, err
	}
	allR, err := f.factor(ctx, f.tr)
	if err != nil {
		return nil, err
	}
	var best block
	var least float64
	var kept, tried [2]int
	for cutoff := roundingLevel(f.rows, f.qr.Rows); cutoff < 1e-7; cutoff *= 10 {
		c, r := allC.above(cutoff), allR.above(cutoff)
		ranks := [2]int{len(c.values), len(r.values)}
		if best != nil && ranks == tried {
			continue
		}
		tried = ranks
		inner := f.product(blas.N, blas.T, f.product(blas.N, blas.N, c.x, f.core), r.x)
		for i := range inner.Rows {
			for j, v := range inner.Row(i) {
				inner.Row(i)[j] = v / c.values[i] / r.values[j]
			}
		}
		u := f.product(blas.N, blas.N, f.product(blas.T, blas.N, c.y, inner), r.y)
		if miss := f.inside(u); best == nil || miss < least/2 {
			best, least, kept = u, miss, ranks
		}
	}
	if kept != [2]int{len(allC.values), len(allR.values)} {
		*remarks = append(*remarks, matrix.Warning.Remark("redundant-choice",
			"some of the choice is redundant: the chosen columns have numerical rank %d, and the chosen rows %d", kept[0], kept[1]))
	}
	return best, nil
}

// textbookMiddle returns Y (Σ⁺)² Xᵀ, where X Σ Yᵀ is the intersection.
func (f *frame) textbookMiddle(ctx context.Context, a matrix.Matrix, rowIndices, columnIndices []int) (block, error) {
	w := matrix.NewDense[float64](len(rowIndices), len(columnIndices), nil)
	for at, i := range rowIndices {
		for c, j := range columnIndices {
			w.Row(at)[c] = a.At(i, j)
		}
	}
	s, err := f.factor(ctx, w)
	if err != nil {
		return nil, err
	}
	s = s.above(roundingLevel(w.Dims()))
	for i, value := range s.values {
		if math.IsInf(value*value, 0) {
			return nil, outOfRange()
		}
		blas.Scale(1/value, s.x.Row(i))
		blas.Scale(1/value, s.y.Row(i))
	}
	return f.product(blas.T, blas.N, s.y, s.x), nil
}

// With so many probes, an estimated norm has a standard deviation of at most
// 1/√(2 probes) of the true one, which is therefore at most 1 + slack times an
// estimate that is four of them low.
const probes, slack = 64, 0.55

// canVisit reports whether a matrix has few enough entries, zeros included, to visit all.
func canVisit(m, n, stored int) bool {
	return float64(m)*float64(n) <= max(1<<26, probes*float64(stored))
}

// outside returns ‖A - Qc core Qrᵀ‖, whose orthogonal parts are f.beyond and
// A - A Qr Qrᵀ. It sums the second from the entries, a few rows at a time. If A is
// sparse and they are too many to visit, it estimates the norm, to within doubt.
func (f *frame) outside(ctx context.Context, a matrix.Matrix, seed uint64) (norm, doubt float64, err error) {
	if m, n := a.Dims(); canVisit(m, n, dataset.Stored(a)) {
		basis := f.support.expand(f.qr)
		norm, err = f.sumRows(ctx, n, func(dst block, from int) {
			for i := range dst.Rows {
				a.CopyRow(dst.Row(i), from+i)
			}
			blas.Gemm(1, blas.N, blas.T, -1, blas.Product(1, blas.N, blas.N, dst, basis), basis, 1, dst)
		})
		return math.Hypot(norm, f.beyond), 0, err
	}
	// For a normal z, the mean of ‖E z‖² is ‖E‖².
	random, z := rand.New(rand.NewPCG(seed, 3)), matrix.NewDense[float64](len(f.support.place), sweep.Width, nil)
	for range probes / z.Cols {
		for i := range z.Data {
			z.Data[i] = random.NormFloat64() / math.Sqrt(probes)
		}
		f.support.deflate(z, f.qr)
		part, err := f.sumRows(ctx, z.Cols, func(dst block, from int) {
			sweep.Multiply(1, dst, matrix.Block{Values: a}.Slice(from, from+dst.Rows).Values, z)
		})
		if err != nil {
			return 0, 0, err
		}
		norm = math.Hypot(norm, part)
	}
	return math.Hypot(norm, f.beyond), slack * norm, nil
}

// sumRows returns the norm of a matrix with A's rows and this width, of which
// fill writes some rows at a time.
func (f *frame) sumRows(ctx context.Context, width int, fill func(dst block, from int)) (float64, error) {
	step := min(max(sweep.Width, dataset.SegmentRows(width)), f.rows)
	workers := run.Workers(ctx, f.threads, 16*float64(step*width))
	lengths, spaces := make([]float64, par.Pieces(f.rows, step)), make([]block, workers)
	err := par.Try(ctx, workers, len(lengths), func(worker, task int) error {
		if spaces[worker] == nil {
			spaces[worker] = matrix.NewDense[float64](step, width, nil)
		}
		rows := spaces[worker].Slice(0, min(step, f.rows-task*step), 0, width)
		fill(rows, task*step)
		lengths[task] = blas.Norm(rows.Data)
		return nil
	})
	return blas.Norm(lengths), err
}
