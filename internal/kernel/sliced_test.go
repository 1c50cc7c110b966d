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
	integers := func(lines int) []F {
		panel := testkit.Guarded[F](t, lines*Width)
		for i := range panel {
			panel[i] = F(random.IntN(41) - 20)
		}
		return panel
	}
	for _, shape := range [][3]int{{1, 1, 0}, {1, 1, 1}, {3, 50, 7}, {1 << 16, 1 << 16, 30}} {
		y, x := integers(shape[0]), integers(shape[1])
		a, entries := SparseTile{Slices: testkit.Guarded[Slice](t, shape[2]), Common: -3}, 0
		for i := range a.Slices {
			a.Slices[i].Steps = uint16(1 + random.IntN(1+10*i))
			entries += SliceLanes * int(a.Slices[i].Steps)
		}
		a.Lines = testkit.Guarded[uint16](t, entries)
		switch values {
		case "wide":
			a.Wide = testkit.Guarded[float64](t, entries)
		case "narrow":
			a.Narrow = testkit.Guarded[float32](t, entries)
		}
		want, e := slices.Clone(y), 0
		for i := range a.Slices {
			s := &a.Slices[i]
			for lane := range s.Lines {
				s.Lines[lane] = uint16(shape[0] - 1 - random.IntN(shape[0])*min(i, 1))
			}
			for range SliceLanes * s.Steps {
				a.Lines[e] = uint16(shape[1] - 1 - random.IntN(shape[1])*min(i, 1))
				value := a.Common
				if a.Wide != nil {
					value = float64(random.IntN(19) - 9)
					a.Wide[e] = value
				} else if a.Narrow != nil {
					value = float64(random.IntN(19) - 9)
					a.Narrow[e] = float32(value)
				}
				for g := range Width {
					want[int(s.Lines[e%SliceLanes])*Width+g] += F(value) * x[int(a.Lines[e])*Width+g]
				}
				e++
			}
		}
		if MultiplyTile(k, y, &a, x); !slices.Equal(y, want) {
			t.Errorf("the product of %v in %T is wrong", shape, F(0))
		}
	}
	if tiny := math.Float64frombits(2 + random.Uint64N(9)); math.Float64bits(tiny/2) == 0 {
		t.Error("subnormal numbers still count as zero after a product")
	}
}
