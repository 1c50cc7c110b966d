package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// small returns guarded integers, whose sums and products are exact, so that
// every kernel must agree with its twin to the bit.
func small[T matrix.Number](t *testing.T, random *rand.Rand, n, limit int) []T {
	values := testkit.Guarded[T](t, n)
	for i := range values {
		values[i] = T(random.IntN(limit))
	}
	return values
}

// raggedSizes calls test with every width up to two panels and a bit.
func raggedSizes(tile Tile, test func(random *rand.Rand, k, n, stride int)) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := 1; n < 2*tile.Cols+tile.Lanes+2; n++ {
		test(random, 1+random.IntN(21), n, n+random.IntN(3))
	}
}

func testPacking[F matrix.Float](t *testing.T, table *Products[F]) {
	twin := portableProducts[F](table.Tile)
	raggedSizes(table.Tile, func(random *rand.Rand, k, n, stride int) {
		src, turned := small[F](t, random, (k-1)*stride+n, 99), small[F](t, random, (n-1)*(k+1)+k, 99)
		shift, scale, weights := small[float64](t, random, n, 9), small[float64](t, random, k, 9), small[float64](t, random, k, 3)
		packs := map[string]func(*Products[F], []F){
			"Pack":           func(table *Products[F], dst []F) { table.Pack(dst, k, n, src, stride) },
			"PackTransposed": func(table *Products[F], dst []F) { table.PackTransposed(dst, k, n, turned, k+1) },
		}
		if wide, ok := any(src).([]float64); ok {
			packs["PackCentred"] = func(table *Products[F], dst []F) {
				PackCentred(any(table).(*Products[float64]), any(dst).([]float64), k, n, wide, stride, shift, scale)
			}
		}
		for name, pack := range packs {
			got, want := small[F](t, random, table.PackedLen(k, n), 99), make([]F, table.PackedLen(k, n))
			pack(table, got)
			pack(&twin, want)
			for p := range k {
				for j := range RoundUp(n, table.Lanes) {
					if at := table.Column(k, j) + p*table.Cols; got[at] != want[at] {
						t.Fatalf("%s of %d × %d: (%d, %d) = %g, want %g", name, k, n, p, j, got[at], want[at])
					}
				}
			}
		}
		got, want := NewTally(n), NewTally(n)
		copy(got.Origin, small[float64](t, random, n, 99))
		copy(want.Origin, got.Origin)
		table.Tally(got, src, stride, weights)
		twin.Tally(want, src, stride, weights)
		sameBits := func(x, y float64) bool { return math.Float64bits(x) == math.Float64bits(y) }
		if !slices.Equal(got.Sum, want.Sum) || !slices.Equal(got.Squares, want.Squares) || !slices.EqualFunc(got.Varies, want.Varies, sameBits) {
			t.Fatalf("Tally of %d × %d = %v, want %v", k, n, got, want)
		}
	})
}

// checkStrip multiplies m rows of a by n packed columns, and compares c with
// the sums that product gives. The gaps between the rows of c must not change.
func checkStrip[F, C matrix.Float](t *testing.T, random *rand.Rand, strip Strip[F, C], s Shape, a, b []F, product func(i, j int) C) {
	for _, beta := range []C{0, -3} {
		c := small[C](t, random, (s.M-1)*s.CRow+s.N, 99)
		want := slices.Clone(c)
		for i := range s.M {
			for j := range s.N {
				want[i*s.CRow+j] = 2*product(i, j) + beta*c[i*s.CRow+j]
				if beta == 0 {
					c[i*s.CRow+j] = C(math.NaN())
				}
			}
		}
		if strip(s, 2, a, b, beta, c); !slices.Equal(c, want) {
			t.Fatalf("%+v, beta %g: got %v, want %v", s, beta, c, want)
		}
	}
}

func testStrip[F, C matrix.Float](t *testing.T, tile Tile, strip Strip[F, C]) {
	raggedSizes(tile, func(random *rand.Rand, k, n, stride int) {
		for _, m := range []int{1 + random.IntN(tile.Rows), tile.Rows} {
			s := Shape{M: m, N: n, K: k, ARow: k + 1, AStep: 1, BStep: RoundUp(n, tile.Lanes), BPanel: tile.Cols, CRow: stride, Ahead: 1 << 30}
			if n%2 == 0 {
				s.ARow, s.AStep = 1, m+1
			}
			a, b := small[F](t, random, (m-1)*s.ARow+(k-1)*s.AStep+1, 99), small[F](t, random, k*s.BStep, 99)
			checkStrip(t, random, strip, s, a, b, func(i, j int) (sum C) {
				for p := range k {
					sum += C(a[i*s.ARow+p*s.AStep] * b[p*s.BStep+j])
				}
				return sum
			})
		}
	})
}

func testBytes(t *testing.T, table *Bytes) {
	raggedSizes(table.Tile, func(random *rand.Rand, rows, n, stride int) {
		src, flip, k := small[uint8](t, random, (rows-1)*stride+n, 256), uint8(n%2*128), table.Words(rows)
		packed := small[float32](t, random, table.PackedLen(k, n), 99)
		table.Pack(packed, rows, n, src, stride, flip)
		s := Shape{M: min(n, table.Rows), N: n, K: k, ARow: 1, AStep: table.Cols, BStep: table.Cols, BPanel: table.PanelStep(k), CRow: stride}
		checkStrip(t, random, table.Multiply, s, packed, packed, func(i, j int) (sum float64) {
			for p := range rows {
				sum += float64(src[p*stride+i]^flip) * (float64(src[p*stride+j]^flip) - table.Bias)
			}
			return sum
		})
	})
}

// The tests of package blas cover the vector kernels of every table.
func TestProducts(t *testing.T) {
	for _, set := range Supported() {
		t.Run(set.Name, func(t *testing.T) {
			testPacking(t, For[float64](set))
			testPacking(t, For[float32](set))
			testStrip(t, set.Float64.Tile, set.Float64.Multiply)
			testStrip(t, set.Float32.Tile, set.Float32.Multiply)
			testBytes(t, &set.Bytes)
		})
	}
}
