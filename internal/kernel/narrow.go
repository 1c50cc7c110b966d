package kernel

import (
	"math"
	"unsafe"

	"github.com/eckart-go/eckart/matrix"
)

// Narrow holds the kernels that multiply in less precision than the rows have.
// They pack for the tile of float32, two rows at a time and in whole vectors.
// Those that are nil are left to the portable code of [Mix] and [Table.Quantize].
type Narrow struct {
	// Shorts is a Strip over words that each hold one column of two rows, as
	// 16-bit integers. It is nil where they multiply no faster than float32.
	Shorts Strip[float32, float64]

	mix64    mixFunc[float64]
	mix32    mixFunc[float32]
	quantize func(k, n int, src []float32, stride int, dst []float32, panel int, shift, scale, dither []float32, offsets []int32)
	axpyEach func(alpha float64, x, factors, y []float64)
}

type mixFunc[F matrix.Float] func(k, n int, src []F, stride int, dst []float32, panel int, shift, scale, turns []float64)

// inPairs has a kernel pack as many of the first pairs of rows as it can
// without reading past the last row, and returns how many that was.
func (t Tile) inPairs(rows, n, stride int, pack func(first, pairs, padded int)) (done int) {
	if end, padded := (rows-1)*stride+n, RoundUp(n, t.Lanes); end >= padded {
		done = ((end-padded)/stride + 1) / 2
		for p := 0; p < done; p += sweepRows / 2 {
			pack(p, min(sweepRows/2, done-p), padded)
		}
	}
	return done
}

// Mix packs the rows × n matrix (src(p, j) - shift[j]) · scale[j] in float32.
// Before the rounding, each two rows are multiplied by a 2 × 2 matrix, the next
// four of turns. A row of zeros follows an odd last one. Shift and scale fill
// whole vectors, and the columns that pad the last one hold any values.
func Mix[F matrix.Float](table *Table, dst []float32, rows, n int, src []F, stride int, shift, scale, turns []float64) {
	t, k, done := table.Float32.Tile, RoundUp(rows, 2), 0
	_, _, _, _, _ = dst[t.PackedLen(k, n)-1], src[(rows-1)*stride+n-1], shift[RoundUp(n, t.Lanes)-1], scale[RoundUp(n, t.Lanes)-1], turns[2*k-1]
	mix := (*mixFunc[F])(unsafe.Pointer(&table.Narrow.mix32))
	if unsafe.Sizeof(F(0)) == 8 {
		mix = (*mixFunc[F])(unsafe.Pointer(&table.Narrow.mix64))
	}
	if *mix != nil {
		done = t.inPairs(rows, n, stride, func(p, pairs, padded int) {
			(*mix)(pairs, padded, src[2*p*stride:], stride, dst[2*p*t.Cols:], t.PanelStep(k), shift, scale, turns[4*p:])
		})
	}
	for p := 2 * done; p < rows; p += 2 {
		upper, lower, turn := src[p*stride:][:n], src[min(p+1, rows-1)*stride:][:n], [4]float64(turns[2*p:])
		if p+1 == rows {
			turn[1], turn[3] = 0, 0
		}
		for left := 0; left < n; left += t.Cols {
			to := dst[t.Column(k, left)+p*t.Cols:]
			for j := left; j < min(left+t.Cols, n); j++ {
				x, y := (float64(upper[j])-shift[j])*scale[j], (float64(lower[j])-shift[j])*scale[j]
				to[j-left], to[j-left+t.Cols] = float32(turn[0]*x+turn[1]*y), float32(turn[2]*x+turn[3]*y)
			}
		}
	}
}

// Quantize packs for Shorts the integers nearest to
// (src(p, j) - shift[j]) · scale[j] + dither[offsets[p] + j], which must fit in
// 16 bits. The padding is that of [Mix].
func (table *Table) Quantize(dst []float32, rows, n int, src []float32, stride int, shift, scale, dither []float32, offsets []int32) {
	t, k, done := table.Float32.Tile, (rows+1)/2, 0
	_, _, _, _, _ = dst[t.PackedLen(k, n)-1], src[(rows-1)*stride+n-1], shift[RoundUp(n, t.Lanes)-1], scale[RoundUp(n, t.Lanes)-1], offsets[rows-1]
	if table.Narrow.quantize != nil {
		done = t.inPairs(rows, n, stride, func(p, pairs, padded int) {
			table.Narrow.quantize(pairs, padded, src[2*p*stride:], stride, dst[p*t.Cols:], t.PanelStep(k), shift, scale, dither, offsets[2*p:])
		})
	}
	for p := done; p < k; p++ {
		for j := range n {
			var word uint32
			for i := 2 * p; i < min(2*p+2, rows); i++ {
				x := float32(math.FMA(float64(src[i*stride+j]-shift[j]), float64(scale[j]), float64(dither[int(offsets[i])+j])))
				word |= uint32(uint16(int16(math.RoundToEven(float64(x))))) << (i % 2 * 16)
			}
			dst[t.Column(k, j)+p*t.Cols] = math.Float32frombits(word)
		}
	}
}

// AxpyEach adds alpha x[i] factors[i] to y[i] over x.
func (t *Narrow) AxpyEach(alpha float64, x, factors, y []float64) {
	t.axpyEach(alpha, x, factors[:len(x)], y[:len(x)])
}

func axpyEach(alpha float64, x, factors, y []float64) {
	for i, v := range x {
		y[i] += alpha * (v * factors[i])
	}
}
