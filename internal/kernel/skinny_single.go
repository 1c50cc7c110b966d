package kernel

import (
	"unsafe"

	"github.com/eckart-go/eckart/matrix"
)

// SingleCols divides the columns in every product of [Single].
const SingleCols = 48

// The routines. Strides are in bytes.
type (
	// singleFunc works on rows × cols entries at a, and on Width vectors: v has
	// a row for each, and t a column. It prefetches half as many entries as it
	// has, from each of first and second.
	singleFunc[T matrix.Float] func(a *float32, aStride, rows, cols int, v *float32, vStride int, t *T, first, second *float32)
	narrowFunc                 func(a *byte, aStride, rows, cols int, centre, offset, unit, weights *float64, dst *float32, dstStride int)
)

// Single multiplies a float32 matrix by Width vectors in float32, and makes
// such matrices.
type Single struct {
	lanes  int // divides the cols of narrow
	narrow [2]narrowFunc
	dot    singleFunc[float64]
	axpy   singleFunc[float32]
}

// Ahead is two runs of entries for a product to prefetch, each half as many as
// it multiplies. It may be nil.
type Ahead [2][]float32

// Dot adds a vᵀ to t, whose rows have no gaps between them.
func (k *Single) Dot(t []float64, a, v *matrix.Dense[float32], ahead *Ahead) {
	k.dot.run(t, a, v, ahead)
}

// Axpy adds tᵀa to v.
func (k *Single) Axpy(v *matrix.Dense[float32], t []float32, a *matrix.Dense[float32], ahead *Ahead) {
	k.axpy.run(t, a, v, ahead)
}

func (routine singleFunc[T]) run(t []T, a, v *matrix.Dense[float32], ahead *Ahead) {
	if v.Rows != Width || v.Cols != a.Cols || a.Cols%SingleCols != 0 || len(t) != a.Rows*Width {
		panic("kernel: shapes do not agree")
	}
	first, second := &a.Data[0], &a.Data[0]
	if ahead != nil {
		first, second = unsafe.SliceData(ahead[0]), unsafe.SliceData(ahead[1])
	}
	routine(&a.Data[0], 4*a.Stride, a.Rows, a.Cols, &v.Data[0], 4*v.Stride, &t[0], first, second)
}

// flush is added to each entry and taken away again, which leaves a multiple of
// 2⁻⁶⁴. Subnormal numbers would slow some CPUs a hundredfold.
const flush = 0x1p-11

// Narrow sets dst = diag(weights) (a - 1 centreᵀ - 1 offsetᵀ) diag(unit), which
// it rounds once to float32. Entries far below 2⁻⁶⁴ become 0. The type of a must
// be a floating-point one.
func (k *Single) Narrow(dst *matrix.Dense[float32], a Dense, centre, offset, unit, weights []float64) {
	if dst.Rows != a.Rows || dst.Cols != a.Cols || len(weights) != a.Rows || len(centre) != a.Cols || len(offset) != a.Cols || len(unit) != a.Cols {
		panic("kernel: shapes do not agree")
	}
	run := func(k *Single, from, to int) {
		if from < to {
			k.narrow[a.kind](a.at(0, from), a.stride, a.Rows, to-from, &centre[from], &offset[from], &unit[from], &weights[0], &dst.Data[from], 4*dst.Stride)
		}
	}
	whole := a.Cols - a.Cols%k.lanes
	run(k, 0, whole)
	run(&portableSingle, whole, a.Cols)
}

// Transpose sets dst = srcᵀ.
func (t *Products[F]) Transpose(dst, src *matrix.Dense[F]) {
	if dst.Rows != src.Cols || dst.Cols != src.Rows {
		panic("kernel: shapes do not agree")
	}
	for i := 0; i < src.Rows; i += t.turned {
		end, done := min(i+t.turned, src.Rows), 0
		if end == i+t.turned && src.Cols >= 4 {
			done = src.Cols &^ 3
			t.transpose(done, src.Data[i*src.Stride:], src.Stride, dst.Data[i:], dst.Stride)
		}
		for j := done; j < src.Cols; j++ {
			for r := i; r < end; r++ {
				dst.Data[j*dst.Stride+r] = src.Data[r*src.Stride+j]
			}
		}
	}
}

var portableSingle = Single{
	lanes:  1,
	narrow: [2]narrowFunc{narrowTile[float64], narrowTile[float32]},
	dot:    dotSingle,
	axpy:   axpySingle,
}

func narrowTile[T matrix.Float](a *byte, aStride, rows, cols int, centre, offset, unit, weights *float64, dst *float32, dstStride int) {
	centres, offsets, units := unsafe.Slice(centre, cols), unsafe.Slice(offset, cols), unsafe.Slice(unit, cols)
	for i, w := range unsafe.Slice(weights, rows) {
		out := row(dst, i, dstStride, cols)
		for j, x := range row((*T)(unsafe.Pointer(a)), i, aStride, cols) {
			out[j] = float32((float64(x)-centres[j]-offsets[j])*units[j]*w + flush - flush)
		}
	}
}

func dotSingle(a *float32, aStride, rows, cols int, v *float32, vStride int, t *float64, _, _ *float32) {
	const run = SingleCols // so many terms are summed in float32
	out := unsafe.Slice(t, rows*Width)
	for g := 0; g < Width; g += 4 {
		v0, v1, v2, v3 := fourRows(v, g, vStride, cols)
		for i := range rows {
			entries, sums := row(a, i, aStride, cols), out[i*Width+g:][:4]
			for from := 0; from < cols; from += run {
				var s0, s1, s2, s3 float32
				for j := from; j < from+run; j++ {
					d := entries[j]
					s0, s1, s2, s3 = s0+d*v0[j], s1+d*v1[j], s2+d*v2[j], s3+d*v3[j]
				}
				sums[0], sums[1], sums[2], sums[3] = sums[0]+float64(s0), sums[1]+float64(s1), sums[2]+float64(s2), sums[3]+float64(s3)
			}
		}
	}
}

func axpySingle(a *float32, aStride, rows, cols int, v *float32, vStride int, t *float32, _, _ *float32) {
	for j := range cols {
		var s0, s1, s2, s3, s4, s5, s6, s7 float32
		for i := range rows {
			d, f := row(a, i, aStride, cols)[j], row(t, i, 4*Width, Width)
			s0, s1, s2, s3 = s0+d*f[0], s1+d*f[1], s2+d*f[2], s3+d*f[3]
			s4, s5, s6, s7 = s4+d*f[4], s5+d*f[5], s6+d*f[6], s7+d*f[7]
		}
		for g, s := range [Width]float32{s0, s1, s2, s3, s4, s5, s6, s7} {
			row(v, g, vStride, cols)[j] += s
		}
	}
}
