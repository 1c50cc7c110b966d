package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func eachNarrowShape(t *testing.T, check func(t *testing.T, table *Table, rows, n, stride int)) {
	for _, table := range Supported() {
		for _, shape := range [][3]int{{1, 1, 1}, {2, 8, 8}, {7, 3, 3}, {9, 24, 24}, {18, 49, 50}, {33, 103, 103}, {20, 160, 171}} {
			t.Run(fmt.Sprint(table.Name, shape), func(t *testing.T) { check(t, table, shape[0], shape[1], shape[2]) })
		}
	}
}

func uniform[F matrix.Float](t *testing.T, random *rand.Rand, n int, size float64) []F {
	values := testkit.Guarded[F](t, n)
	for i := range values {
		values[i] = F(size * (random.Float64() - 0.5))
	}
	return values
}

func checkMix[F matrix.Float](t *testing.T, table *Table, rows, n, stride int) {
	random, tile, k := rand.New(rand.NewPCG(1, 2)), table.Float32.Tile, RoundUp(rows, 2)
	src, turns := uniform[F](t, random, (rows-1)*stride+n, 2), uniform[float64](t, random, 2*k, 2)
	shift, scale := uniform[float64](t, random, RoundUp(n, tile.Lanes), 2), uniform[float64](t, random, RoundUp(n, tile.Lanes), 2)
	dst := testkit.Guarded[float32](t, tile.PackedLen(k, n))
	Mix(table, dst, rows, n, src, stride, shift, scale, turns)
	for p := range k {
		for j := range n {
			want := 0.0
			for i := p &^ 1; i < min(p&^1+2, rows); i++ {
				want += turns[2*p+i%2] * (float64(src[i*stride+j]) - shift[j]) * scale[j]
			}
			if got := float64(dst[tile.Column(k, j)+p*tile.Cols]); !(math.Abs(got-want) <= 0x1p-24*math.Abs(want)+0x1p-48) {
				t.Fatalf("entry (%d, %d) is %g, not %g", p, j, got, want)
			}
		}
	}
}

func TestMix(t *testing.T) {
	eachNarrowShape(t, checkMix[float64])
	eachNarrowShape(t, checkMix[float32])
}

func TestQuantizedProductsAreExact(t *testing.T) {
	eachNarrowShape(t, func(t *testing.T, table *Table, rows, n, stride int) {
		const period = 50
		random, tile, k := rand.New(rand.NewPCG(3, 4)), table.Float32.Tile, (rows+1)/2
		padded := RoundUp(n, tile.Lanes)
		src, dither := uniform[float32](t, random, (rows-1)*stride+n, 2), uniform[float32](t, random, period+padded, 1)
		shift, scale := uniform[float32](t, random, padded, 2), uniform[float32](t, random, padded, 6000)
		offsets := make([]int32, rows)
		for i := range offsets {
			offsets[i] = random.Int32N(period + 1)
		}
		dst := testkit.Guarded[float32](t, tile.PackedLen(k, n))
		table.Quantize(dst, rows, n, src, stride, shift, scale, dither, offsets)
		entry := func(p, j int) float64 {
			return float64(int16(math.Float32bits(dst[tile.Column(k, j)+p/2*tile.Cols]) >> (p % 2 * 16)))
		}
		for p := range 2 * k {
			for j := range n {
				want := 0.0
				if p < rows {
					want = float64(src[p*stride+j]-shift[j])*float64(scale[j]) + float64(dither[int(offsets[p])+j])
				}
				if !(math.Abs(entry(p, j)-want) <= 0.5+0x1p-24*math.Abs(want)) {
					t.Fatalf("entry (%d, %d) is %g, for %g", p, j, entry(p, j), want)
				}
			}
		}
		m := min(tile.Rows, n)
		check := func(multiply Strip[float32, float64], k int, surplus func(j int) float64) {
			c := make([]float64, m*n)
			multiply(Shape{M: m, N: n, K: k, ARow: 1, AStep: tile.Cols, BStep: tile.Cols, BPanel: tile.PanelStep((rows + 1) / 2), CRow: n}, 1, dst, dst, 0, c)
			for at, got := range c {
				want := surplus(at/n) + surplus(at%n)
				for p := range 2 * k {
					want += entry(p, at/n) * entry(p, at%n)
				}
				if got != want {
					t.Fatalf("product (%d, %d) is %g, not %g", at/n, at%n, got, want)
				}
			}
		}
		if table.Narrow.Shorts != nil {
			check(table.Narrow.Shorts, k, func(int) float64 { return 0 })
		}
		if table.Narrow.Folded != nil && k >= 4 {
			check(table.Narrow.Folded, k&^3, func(j int) (sum float64) {
				for p := 0; p < 2*(k&^3); p += 4 {
					sum += entry(p, j)*entry(p+2, j) + entry(p+1, j)*entry(p+3, j)
				}
				return sum
			})
		}
	})
}

func checkAxpyEach[F matrix.Float](t *testing.T, table *Table, _, n, _ int) {
	random := rand.New(rand.NewPCG(5, 6))
	x, factors, y := uniform[F](t, random, n, 2), uniform[float64](t, random, n, 2), uniform[float64](t, random, n, 2)
	want := make([]float64, n)
	for i := range want {
		want[i] = y[i] + 0.3*float64(x[i])*factors[i]
	}
	For[F](table).AxpyEach(0.3, x, factors, y)
	testkit.Near(t, "y", y, want, 0x1p-50)
}

func TestAxpyEach(t *testing.T) {
	eachNarrowShape(t, checkAxpyEach[float64])
	eachNarrowShape(t, checkAxpyEach[float32])
}
