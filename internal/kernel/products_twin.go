package kernel

import (
	"math"

	"github.com/eckart-go/eckart/matrix"
)

// portableProducts returns the portable twins. All but the strips suit any tile.
func portableProducts[F matrix.Float](tile Tile) Products[F] {
	return Products[F]{
		Tile: tile, Multiply: multiply[F, F],
		pack: panels[F](tile).pack, centre: panels[F](tile).centre, tally: tally[F],
		transpose: transpose[F], turned: 2,
		dot: dot[F], dot4: dot4[F], axpy: axpy[F], axpy4: axpy4[F], scale: scale[F], axpyEach: axpyEach[F],
	}
}

func multiply[F, C matrix.Float](s Shape, alpha C, a, b []F, beta C, c []C) {
	second := a[(s.M-1)*s.ARow:]
	for j := 0; j < s.N; j += 4 {
		sums := multiplyTile(s.K, a, second, s.AStep, b[j/4*s.BPanel:], s.BStep)
		for i := range s.M {
			row := c[i*s.CRow+j:][:min(4, s.N-j)]
			for v := range row {
				if sum := alpha * C(sums[i][v]); beta == 0 {
					row[v] = sum
				} else {
					row[v] = sum + beta*row[v]
				}
			}
		}
	}
}

func multiplyTile[F matrix.Float](k int, first, second []F, aStep int, b []F, bStep int) [2][4]F {
	var s0, s1, s2, s3, t0, t1, t2, t3 F
	for i, j := 0, 0; k > 0; i, j, k = i+aStep, j+bStep, k-1 {
		x, y, row := first[i], second[i], b[j:j+4:j+4]
		s0 += x * row[0]
		t0 += y * row[0]
		s1 += x * row[1]
		t1 += y * row[1]
		s2 += x * row[2]
		t2 += y * row[2]
		s3 += x * row[3]
		t3 += y * row[3]
	}
	return [2][4]F{{s0, s1, s2, s3}, {t0, t1, t2, t3}}
}

// panels packs for a tile of any size.
type panels[F matrix.Float] Tile

func (t panels[F]) pack(k, n int, src []F, stride int, dst []F, panel int) {
	for j := 0; j < n; j += t.Cols {
		cols, to := min(t.Cols, n-j), dst[j/t.Cols*panel:]
		for p := range k {
			row := to[p*t.Cols:][:t.Cols]
			clear(row[copy(row, src[p*stride+j:][:cols]):])
		}
	}
}

func (t panels[F]) centre(k, n int, src []F, stride int, dst []F, panel int, shift, scale []F) {
	for j := 0; j < n; j += t.Cols {
		shift, to := shift[j:min(j+t.Cols, n)], dst[j/t.Cols*panel:]
		for p, factor := range scale[:k] {
			row, from := to[p*t.Cols:][:t.Cols], src[p*stride+j:][:len(shift)]
			for i, v := range from {
				row[i] = (v - shift[i]) * factor
			}
			clear(row[len(shift):])
		}
	}
}

func tally[F matrix.Float](k, n int, src []F, stride int, weights, origin, sum, squares, varies []float64) {
	for j, from := range origin[:n] {
		var first, second float64
		var seen uint64
		for p, w := range weights[:k] {
			d := float64(src[p*stride+j]) - from
			first += w * d
			second += w * d * d
			seen |= math.Float64bits(w * d)
		}
		sum[j] += first
		squares[j] += second
		varies[j] = math.Float64frombits(math.Float64bits(varies[j]) | seen)
	}
}

func transpose[F matrix.Float](k int, src []F, stride int, dst []F, width int) {
	second := src[stride:][:k]
	for p, v := range src[:k] {
		dst[p*width], dst[p*width+1] = v, second[p]
	}
}

func dot[F matrix.Float](x, y []F) F {
	var s0, s1, s2, s3 F
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		s0 += x[0] * y[0]
		s1 += x[1] * y[1]
		s2 += x[2] * y[2]
		s3 += x[3] * y[3]
	}
	for i, v := range x {
		s0 += v * y[i]
	}
	return (s0 + s1) + (s2 + s3)
}

func dot4[F matrix.Float](a []F, stride int, x []F) (s0, s1, s2, s3 F) {
	a0, a1, a2, a3 := a[:len(x)], a[stride:][:len(x)], a[2*stride:][:len(x)], a[3*stride:][:len(x)]
	for i, v := range x {
		s0 += a0[i] * v
		s1 += a1[i] * v
		s2 += a2[i] * v
		s3 += a3[i] * v
	}
	return s0, s1, s2, s3
}

func axpy[F matrix.Float](alpha F, x, y []F) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] += alpha * v
	}
}

func axpy4[F matrix.Float](s0, s1, s2, s3 F, a []F, stride int, y []F) {
	a0, a1, a2, a3 := a[:len(y)], a[stride:][:len(y)], a[2*stride:][:len(y)], a[3*stride:][:len(y)]
	for i, v := range y {
		y[i] = v + s0*a0[i] + s1*a1[i] + s2*a2[i] + s3*a3[i]
	}
}

func scale[F matrix.Float](alpha F, x []F) {
	for i := range x {
		x[i] *= alpha
	}
}
