package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func TestMultiplyTile(t *testing.T) {
	for _, table := range Supported() {
		for _, values := range []string{"wide", "narrow", "common"} {
			t.Run(table.Name+"/"+values, func(t *testing.T) {
				testTile[float64](t, &table.Sliced, values)
				testTile[float32](t, &table.Sliced, values)
			})
		}
	}
}

// Small integers make every sum exact, so each level must match to the bit.
func testTile[F matrix.Float](t *testing.T, k *Sliced, values string) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, shape := range [][3]int{{1, 1, 0}, {1, 1, 1}, {3, 50, 7}, {1 << 16 / LineStep, 1 << 16 / LineStep, 30}} {
		y, x := integers[F](t, random, Width*shape[0]), integers[F](t, random, Width*shape[1])
		a, entries := SparseTile{Slices: testkit.Guarded[Slice](t, shape[2]), Common: -3}, 0
		for i := range a.Slices {
			a.Slices[i].Steps = uint16(1 + random.IntN(1+10*i))
			entries += SliceLanes * int(a.Slices[i].Steps)
		}
		a.Lines = testkit.Guarded[uint16](t, entries)
		switch values {
		case "wide":
			a.Wide = integers[float64](t, random, entries)
		case "narrow":
			a.Narrow = integers[float32](t, random, entries)
		}
		want, e := slices.Clone(y), 0
		for i := range a.Slices {
			s := &a.Slices[i]
			for lane := range s.Lines {
				s.Lines[lane] = LineStep * uint16(shape[0]-1-random.IntN(shape[0])*min(i, 1))
			}
			for range SliceLanes * s.Steps {
				a.Lines[e] = LineStep * uint16(shape[1]-1-random.IntN(shape[1])*min(i, 1))
				value := a.Common
				if a.Wide != nil {
					value = a.Wide[e]
				} else if a.Narrow != nil {
					value = float64(a.Narrow[e])
				}
				for g := range Width {
					want[int(s.Lines[e%SliceLanes])/LineStep*Width+g] += F(value) * x[int(a.Lines[e])/LineStep*Width+g]
				}
				e++
			}
		}
		if MultiplyTile(k, y, &a, x, x[len(x)-entries%len(x):]); !slices.Equal(y, want) {
			t.Errorf("the product of %v in %T is wrong", shape, F(0))
		}
	}
	if tiny := math.Float64frombits(2 + random.Uint64N(9)); math.Float64bits(tiny/2) == 0 {
		t.Error("subnormal numbers still count as zero after a product")
	}
}

func TestTurnLines(t *testing.T) {
	for _, table := range Supported() {
		t.Run(table.Name, func(t *testing.T) {
			testTurn[float64](t, &table.Sliced)
			testTurn[float32](t, &table.Sliced)
		})
	}
}

func testTurn[F matrix.Float](t *testing.T, k *Sliced) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{1, 2, 7} {
		lines, factor, offset := integers[F](t, random, n*Width), integers[float64](t, random, n), integers[float64](t, random, n)
		shifts, want, wantTotals := [Width]F(integers[F](t, random, Width)), slices.Clone(lines), [Width]F{}
		for e := range want {
			f, u := F(factor[e/Width]), F(offset[e/Width])
			want[e] = (want[e] + u*shifts[e%Width]) * f
			wantTotals[e%Width] += u * want[e]
		}
		if totals := TurnLines(k, lines, factor, offset, shifts); totals != wantTotals || !slices.Equal(lines, want) {
			t.Errorf("%d lines of %T are wrong", n, F(0))
		}
	}
}

func integers[F matrix.Float](t *testing.T, random *rand.Rand, n int) []F {
	values := testkit.Guarded[F](t, n)
	for i := range values {
		values[i] = F(random.IntN(19) - 9)
	}
	return values
}
