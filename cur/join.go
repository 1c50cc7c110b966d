package cur

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/par"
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
	threads              int
	qc, tc, qr, tr, core block
	// A sparse R touches few columns, and Qr has rows for those alone.
	support support
}

// join finds U and the error.
func (r *Result) join(ctx context.Context, a matrix.Matrix, opts Options) (err error) {
	f := frame{threads: opts.Threads, support: supportOf(r.r)}
	f.qc, f.tc = dense.QR(f.threads, dataset.Widen(f.threads, r.c))
	f.qr, f.tr = dense.QR(f.threads, dataset.Widen(f.threads, f.support.restrict(&matrix.CSR[float64]{}, r.r)).Transpose())
	if err := f.project(ctx, a); err != nil {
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

// project sets the core. Each part of the rows adds up its own, a run at a time.
func (f *frame) project(ctx context.Context, a matrix.Matrix) error {
	const run, mostParts, mostValues = 1024, 64, 1 << 22
	m, c, r := f.qc.Rows, f.qc.Cols, f.qr.Cols
	parts := min((m+run-1)/run, mostParts, max(1, mostValues/(c*r)))
	threads := max(1, par.Threads(f.threads)/parts) // within a part
	cores, share := make([]block, parts), (m+parts-1)/parts
	err := par.Try(ctx, f.threads, parts, func(_, part int) error {
		cores[part] = matrix.NewDense[float64](c, r, nil)
		products, space := matrix.NewDense[float64](min(run, m), r, nil), &matrix.CSR[float64]{}
		for from, end := min(part*share, m), min((part+1)*share, m); from < end && ctx.Err() == nil; from += run {
			to := min(from+run, end)
			y := products.Slice(0, to-from, 0, r)
			sweep.Multiply(threads, y, f.support.restrict(space, matrix.Block{Values: a}.Slice(from, to).Values), f.qr)
			blas.Gemm(threads, blas.T, blas.N, 1, f.qc.Slice(from, to, 0, c), y, 1, cores[part])
		}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	f.core = cores[0]
	for _, core := range cores[1:] {
		blas.Axpy(1, core.Data, f.core.Data)
	}
	return nil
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
	for cutoff := roundingLevel(f.qc.Rows, f.qr.Rows); cutoff < 1e-7; cutoff *= 10 {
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

// outside returns ‖A - Qc core Qrᵀ‖ from the entries, a few rows at a time. If
// A is sparse and they are too many to visit, it estimates the norm, to within doubt.
func (f *frame) outside(ctx context.Context, a matrix.Matrix, seed uint64) (norm, doubt float64, err error) {
	const (
		fewEntries = 1 << 26
		// The estimate's standard deviation is at most 1/√(2 probes) of the norm,
		// so the norm is at most 1 + slack times an estimate that is four of them low.
		probes, slack = 64, 0.55
	)
	m, n := a.Dims()
	right := f.support.expand(f.product(blas.N, blas.T, f.core, f.qr))
	load := func(dst block, from int) {
		for i := range dst.Rows {
			a.CopyRow(dst.Row(i), from+i)
		}
	}
	if float64(m)*float64(n) > max(fewEntries, probes*float64(dataset.Stored(a))) {
		// For a normal z, the mean of ‖E z‖² is ‖E‖².
		random, z := rand.New(rand.NewPCG(seed, 3)), matrix.NewDense[float64](n, probes, nil)
		for i := range z.Data {
			z.Data[i] = random.NormFloat64() / math.Sqrt(probes)
		}
		right = f.product(blas.N, blas.N, right, z)
		load = func(dst block, from int) {
			sweep.Multiply(1, dst, matrix.Block{Values: a}.Slice(from, from+dst.Rows).Values, z)
		}
		doubt = slack
	}
	step, packed := max(8, dataset.SegmentRows(right.Cols)), blas.Prepack(blas.N, right)
	lengths, spaces := make([]float64, (m+step-1)/step), make([]block, par.Threads(f.threads))
	err = par.Try(ctx, f.threads, len(lengths), func(worker, task int) error {
		if spaces[worker] == nil {
			spaces[worker] = matrix.NewDense[float64](min(step, m), right.Cols, nil)
		}
		from, to := task*step, min((task+1)*step, m)
		residual := spaces[worker].Slice(0, to-from, 0, right.Cols)
		load(residual, from)
		blas.GemmPacked(1, -1, f.qc.Slice(from, to, 0, f.qc.Cols), packed, 1, residual)
		lengths[task] = blas.Norm(residual.Data)
		return nil
	})
	norm = blas.Norm(lengths)
	return norm, doubt * norm, err
}
