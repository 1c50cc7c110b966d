package kernel

import (
	"math"

	"github.com/eckart-go/eckart/matrix"
)

// Narrow holds the kernels that multiply in 16-bit integers. They use the tile of
// float32, and are all nil where integers would be no faster.
type Narrow struct {
	// Shorts is a Strip over words that each hold one column of two rows, as
	// 16-bit integers.
	Shorts Strip[float32, float64]
	// Folded, if not nil, is faster than Shorts, and than [Bytes.Multiply], whose
	// words are then the same. It trades half the multiplications for additions
	// (Winograd, "A new algorithm for inner product", 1968), and so adds to entry
	// (i, j) a term of column i and one of column j. A column of zeros has none.
	// Both operands must be panels, K a multiple of 4, and the integers of at most
	// 15 bits. It prefetches a[Ahead], which moves on with a.
	Folded Strip[float32, float64]

	quantize func(k, n int, src []float32, stride int, dst []float32, panel int, shift, scale, dither []float32, offsets []int32)
}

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
	if mix := For[F](table).mix; mix != nil {
		done = t.inPairs(rows, n, stride, func(p, pairs, padded int) {
			mix(pairs, padded, src[2*p*stride:], stride, dst[2*p*t.Cols:], t.PanelStep(k), shift, scale, turns[4*p:])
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
func (t *Products[F]) AxpyEach(alpha float64, x []F, factors, y []float64) {
	whole := len(x) &^ 7
	t.axpyEach(alpha, x[:whole], factors[:whole], y[:whole])
	axpyEach(alpha, x[whole:], factors[whole:], y[whole:])
}

func axpyEach[F matrix.Float](alpha float64, x []F, factors, y []float64) {
	for i, v := range x {
		y[i] += alpha * (float64(v) * factors[i])
	}
}
