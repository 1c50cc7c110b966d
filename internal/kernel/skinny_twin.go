package kernel

import (
	"math"
	"unsafe"

	"github.com/eckart-go/eckart/matrix"
)

// row returns the n values that start i strides after first.
func row[T matrix.Number](first *T, i, stride, n int) []T {
	return unsafe.Slice((*T)(unsafe.Add(unsafe.Pointer(first), i*stride)), n)
}

func fourRows[F matrix.Float](first *F, i, stride, n int) (r0, r1, r2, r3 []F) {
	return row(first, i, stride, n), row(first, i+1, stride, n), row(first, i+2, stride, n), row(first, i+3, stride, n)
}

func dotTile[T matrix.Number](a *byte, aStride, rows, cols, _, _ int, centre, v *float64, vStride int, t *float64, tStride int) {
	c := unsafe.Slice(centre, cols)
	for g := 0; g < Width; g += 4 {
		v0, v1, v2, v3 := fourRows(v, g, vStride, cols)
		for i := range rows {
			var s0, s1, s2, s3 float64
			for j, x := range row((*T)(unsafe.Pointer(a)), i, aStride, cols) {
				d := float64(x) - c[j]
				s0, s1, s2, s3 = s0+d*v0[j], s1+d*v1[j], s2+d*v2[j], s3+d*v3[j]
			}
			out := row(t, i, tStride, Width)[g:]
			out[0], out[1], out[2], out[3] = out[0]+s0, out[1]+s1, out[2]+s2, out[3]+s3
		}
	}
}

func axpyTile[T matrix.Number](a *byte, aStride, rows, cols, _, _ int, centre, v *float64, vStride int, t *float64, tStride int) {
	for j, c := range unsafe.Slice(centre, cols) {
		var s0, s1, s2, s3, s4, s5, s6, s7 float64
		for i := range rows {
			d, f := float64(row((*T)(unsafe.Pointer(a)), i, aStride, cols)[j])-c, row(t, i, tStride, Width)
			s0, s1, s2, s3 = s0+d*f[0], s1+d*f[1], s2+d*f[2], s3+d*f[3]
			s4, s5, s6, s7 = s4+d*f[4], s5+d*f[5], s6+d*f[6], s7+d*f[7]
		}
		for g, s := range [Width]float64{s0, s1, s2, s3, s4, s5, s6, s7} {
			row(v, g, vStride, cols)[j] += s
		}
	}
}

func momentsTile[T matrix.Number](a *byte, aStride, rows, cols int, centre, unit, weights, sums *float64, sumsStride int) {
	units := unsafe.Slice(unit, cols)
	for j, c := range unsafe.Slice(centre, cols) {
		var sum, squares, sizes float64
		for i, w := range unsafe.Slice(weights, rows) {
			d := (float64(row((*T)(unsafe.Pointer(a)), i, aStride, cols)[j]) - c) * units[j]
			sum, squares, sizes = sum+w*d, squares+w*d*d, sizes+math.Abs(w*d)
		}
		for g, s := range [...]float64{sum, squares, sizes} {
			row(sums, g, sumsStride, cols)[j] += s
		}
	}
}

func gather[T matrix.Float](offsets *int, rows int, indices *int32, values *byte, _ int, x *float64, xStride int, t *float64, tStride int, start *[Width]float64) {
	bounds := unsafe.Slice(offsets, rows+1)
	columns, entries := unsafe.Slice(indices, bounds[rows]), unsafe.Slice((*T)(unsafe.Pointer(values)), bounds[rows])
	for i := range rows {
		s0, s1, s2, s3, s4, s5, s6, s7 := start[0], start[1], start[2], start[3], start[4], start[5], start[6], start[7]
		for e := bounds[i]; e < bounds[i+1]; e++ {
			d, f := float64(entries[e]), row(x, int(columns[e]), xStride, Width)
			s0, s1, s2, s3 = s0+d*f[0], s1+d*f[1], s2+d*f[2], s3+d*f[3]
			s4, s5, s6, s7 = s4+d*f[4], s5+d*f[5], s6+d*f[6], s7+d*f[7]
		}
		*(*[Width]float64)(row(t, i, tStride, Width)) = [Width]float64{s0, s1, s2, s3, s4, s5, s6, s7}
	}
}

func scatter[T matrix.Float](offsets *int, rows int, indices *int32, values *byte, _ int, x *float64, xStride int, t *float64, tStride int, total *[Width]float64) {
	bounds := unsafe.Slice(offsets, rows+1)
	columns, entries := unsafe.Slice(indices, bounds[rows]), unsafe.Slice((*T)(unsafe.Pointer(values)), bounds[rows])
	for i := range rows {
		f := row(t, i, tStride, Width)
		for g := range total {
			total[g] += f[g]
		}
		for e := bounds[i]; e < bounds[i+1]; e++ {
			d, s := float64(entries[e]), row(x, int(columns[e]), xStride, Width)
			s[0], s[1], s[2], s[3] = s[0]+d*f[0], s[1]+d*f[1], s[2]+d*f[2], s[3]+d*f[3]
			s[4], s[5], s[6], s[7] = s[4]+d*f[4], s[5]+d*f[5], s[6]+d*f[6], s[7]+d*f[7]
		}
	}
}
