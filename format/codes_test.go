package format

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/matrix"
)

func poisson(r *rand.Rand, mean float64) (n float64) {
	if mean > 50 {
		return max(0, math.Round(mean+math.Sqrt(mean)*r.NormFloat64()))
	}
	for t := r.ExpFloat64(); t < mean; t += r.ExpFloat64() {
		n++
	}
	return n
}

func oneOf(levels ...float64) func(*rand.Rand, float64) float64 {
	return func(r *rand.Rand, _ float64) float64 { return levels[r.IntN(len(levels))] }
}

// families draw a cell of a column whose own parameter u lies between 0 and 1.
var families = map[string]func(r *rand.Rand, u float64) float64{
	"normal":         func(r *rand.Rand, _ float64) float64 { return r.NormFloat64() },
	"rounded normal": func(r *rand.Rand, u float64) float64 { return math.Round(10*u + 3*r.NormFloat64()) },
	"measurements":   func(r *rand.Rand, u float64) float64 { return math.Round(100*(1+u)+15*r.NormFloat64()) / 10 },
	"counts":         func(r *rand.Rand, u float64) float64 { return poisson(r, 6*u) },
	"spread counts":  func(r *rand.Rand, u float64) float64 { return poisson(r, math.Exp(5*u-2+1.5*r.NormFloat64())) },
	"many zeros":     func(r *rand.Rand, u float64) float64 { return float64(r.IntN(2)) * poisson(r, 100*u) },
	"lognormal":      func(r *rand.Rand, u float64) float64 { return math.Round(math.Exp(4*u + 2*r.NormFloat64())) },
	"cauchy":         func(r *rand.Rand, _ float64) float64 { return math.Round(r.NormFloat64() / r.NormFloat64()) },
	"top-coded":      func(r *rand.Rand, u float64) float64 { return min(999, math.Round(math.Exp(4+2*u+r.NormFloat64()))) },
	"saturated":      func(r *rand.Rand, u float64) float64 { return max(-1, min(1, u*2*r.NormFloat64())) },
	"percentages":    func(r *rand.Rand, u float64) float64 { return min(100, math.Round(60+40*u+10*r.NormFloat64())) },
	"pixels": func(r *rand.Rand, u float64) float64 {
		return max(0, min(255, math.Round(600*u-300+150*r.NormFloat64())))
	},
	"mixture": func(r *rand.Rand, u float64) float64 {
		return math.Round(float64(r.IntN(8)/7)*200*u + 2*r.NormFloat64())
	},
	"1 to 5":     oneOf(1, 2, 3, 4, 5),
	"1 to 9":     func(r *rand.Rand, u float64) float64 { return max(1, min(9, math.Round(3+4*u+2*r.NormFloat64()))) },
	"-1 to 1":    oneOf(-1, 0, 1),
	"two states": oneOf(0, 99),
	"doses":      oneOf(0, 1, 10, 100, 1000),
	"ratings":    oneOf(0, 1, 3, 9),
	"prices":     oneOf(0.99, 1.99, 4.99, 9.99, 99.99),
}

func drawTable(r *rand.Rand, family string, rows, cols int) *matrix.Dense[float64] {
	x := matrix.NewDense[float64](rows, cols, nil)
	for j := range cols {
		u := r.Float64()
		for i := range rows {
			x.Row(i)[j] = families[family](r, u)
		}
	}
	return x
}

func codesIn(x *matrix.Dense[float64]) []float64 {
	codes, _ := findCodes(x, func(float64) bool { return false })
	slices.Sort(codes)
	return codes
}

func TestRealValuesAreRarelyTakenForCodes(t *testing.T) {
	for family := range families {
		r, alarms := rand.New(rand.NewPCG(1, 2)), 0
		for range 50 {
			for _, shape := range [][2]int{{8, 3}, {30, 10}, {300, 8}, {20, 100}} {
				if codesIn(drawTable(r, family, shape[0], shape[1])) != nil {
					alarms++
				}
			}
		}
		if alarms > 6 { // a mixture may have a small cluster just at 99
			t.Errorf("%s: %d of 200 tables raise an alarm", family, alarms)
		}
	}
}

func TestPlantedCodesAreFound(t *testing.T) {
	for family, sets := range map[string][][]float64{
		"1 to 5":       {{99}, {9}, {-1}, {-9, -8}, {97, 98, 99}, {-99, 99, 999}},
		"normal":       {{-99}, {-999.9}, {9999}, {-200}, {9.96921e36}},
		"measurements": {{-1}, {-9}, {99.9}, {-32768}},
		"counts":       {{-9}, {999}},
		"lognormal":    {{-999}},
	} {
		for _, want := range sets {
			r := rand.New(rand.NewPCG(3, 4))
			x := drawTable(r, family, 200, 6)
			for i := range x.Data {
				if r.IntN(12) == 0 {
					x.Data[i] = want[r.IntN(len(want))]
				}
			}
			if got := codesIn(x); !slices.Equal(got, want) {
				t.Errorf("%s: found %v, want %v", family, got, want)
			}
		}
	}
}

func TestEveryFormatStopsAtACode(t *testing.T) {
	x := drawTable(rand.New(rand.NewPCG(5, 6)), "1 to 5", 500, 3)
	x.Row(499)[1] = -999.9
	for _, extension := range []string{"csv", "npy", "npz", "parquet", "arrow", "xlsx"} {
		name := filepath.Join(t.TempDir(), "x."+extension)
		if err := Write(name, matrix.Table{Block: matrix.Block{Values: x}, Names: []string{"a", "b", "c"}}, WriteOptions{}); err != nil {
			t.Fatal(err)
		}
		_, err := Read(t.Context(), Options{}, name)
		e, ok := errors.AsType[*CodeError](err)
		if _, ambiguous := errors.AsType[*matrix.AmbiguityError](err); !ok || !ambiguous {
			t.Fatalf("%s: got %v", extension, err)
		}
		if all, err := Read(t.Context(), Options{NA: e.Codes}, name); err != nil || !math.IsNaN(all.At(499, 1)) {
			t.Errorf("%s with NA %v: %v", extension, e.Codes, err)
		}
		for _, opts := range []Options{{Real: e.Codes}, {Real: []string{"all"}}, {Expect: matrix.Contract{Cols: 3}}} {
			if all, err := Read(t.Context(), opts, name); err != nil || all.At(499, 1) != -999.9 {
				t.Errorf("%s with %+v: %v", extension, opts, err)
			}
		}
	}
}

// With little memory the sample is small, and these rows fill it many times.
func TestTheSampleReachesTheEndOfALongPipe(t *testing.T) {
	const rows = 400_000
	for _, last := range []int{5, 99} {
		var text strings.Builder
		for i := range rows {
			if i > rows-1000 {
				fmt.Fprintf(&text, "%d,%d\n", i%4, last)
			} else {
				fmt.Fprintf(&text, "%d,%d\n", i%4, 1+i%5)
			}
		}
		all, err := Read(t.Context(), Options{Stdin: strings.NewReader(text.String()), Memory: 32 << 20}, "-")
		if _, stopped := errors.AsType[*CodeError](err); stopped != (last == 99) || !stopped && all.Len() != rows {
			t.Errorf("ending in %d: %d rows, %v", last, all.Len(), err)
		}
	}
}
