package kernel

import (
	"math"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
)

// everywhere runs a check at every level and at ragged sizes.
func everywhere(t *testing.T, check func(k *Table, n int, normal func(seed uint64) []float32)) {
	for _, table := range Supported() {
		for _, n := range []int{1, 7, 8, 9, 31, 64, 101} {
			check(table, n, func(seed uint64) []float32 {
				x := testkit.Guarded[float32](t, n)
				copy(x, testkit.Normal[float32](seed, 1, n).Data)
				return x
			})
		}
	}
}

func TestAdamFollowsThePaper(t *testing.T) {
	const steps, rate = 5, 0.01
	everywhere(t, func(k *Table, n int, normal func(uint64) []float32) {
		w, m, v := normal(0), testkit.Guarded[float32](t, n), testkit.Guarded[float32](t, n)
		moved, mean, square := make([]float64, n), make([]float64, n), make([]float64, n)
		for step := 1; step <= steps; step++ {
			g := normal(uint64(step))
			k.Neural.Adam(w, g, m, v, step, rate)
			for i, g := range g {
				mean[i] = 0.9*mean[i] + 0.1*float64(g)
				square[i] = 0.999*square[i] + 0.001*float64(g)*float64(g)
				moved[i] -= rate * mean[i] / (1 - math.Pow(0.9, float64(step))) / (math.Sqrt(square[i]/(1-math.Pow(0.999, float64(step)))) + 1e-8)
			}
		}
		for i, start := range normal(0) {
			if want := float64(start) + moved[i]; math.Abs(float64(w[i])-want) > steps*0x1p-23*(math.Abs(want)+steps*rate) {
				t.Fatalf("%s, %d weights: weight %d is %v, want %v", k.Name, n, i, w[i], want)
			}
		}
	})
}

func TestIdleMomentsStayNormal(t *testing.T) {
	for _, table := range Supported() {
		w, g, m, v := make([]float32, 9), make([]float32, 9), make([]float32, 9), make([]float32, 9)
		for i := range m {
			m[i], v[i] = 1e-12, 1e-36
		}
		for step := range 10_000 {
			table.Neural.Adam(w, g, m, v, 10_000+step, 1e-3)
		}
		for i := range m {
			if m[i] < 0x1p-126 || v[i] < 0x1p-126 || math.Abs(float64(w[i])) > 1e-5 {
				t.Fatalf("%s: moments %g and %g, weight %g", table.Name, m[i], v[i], w[i])
			}
		}
	}
}

func TestRectifyAndGate(t *testing.T) {
	everywhere(t, func(k *Table, n int, normal func(uint64) []float32) {
		x, delta, before := normal(1), normal(2), normal(2)
		k.Neural.Rectify(x)
		k.Neural.Gate(delta, x)
		for i, v := range normal(1) {
			if v < 0 {
				v, before[i] = 0, 0
			}
			if x[i] != v || delta[i] != before[i] {
				t.Fatalf("%s, %d values: value %d gives %v and %v, want %v and %v", k.Name, n, i, x[i], delta[i], v, before[i])
			}
		}
		x[0] = float32(math.NaN())
		if k.Neural.Rectify(x); !math.IsNaN(float64(x[0])) {
			t.Fatalf("%s hides a NaN", k.Name)
		}
	})
}

func TestStandardizeBytes(t *testing.T) {
	everywhere(t, func(k *Table, n int, normal func(uint64) []float32) {
		dst, mean, factor, src := normal(1), normal(2), normal(3), testkit.Guarded[uint8](t, n)
		for i := range src {
			src[i] = uint8(255 - 37*i)
		}
		k.Neural.StandardizeBytes(dst, src, mean, factor)
		for i, got := range dst {
			if want := (float32(src[i]) - mean[i]) * factor[i]; got != want {
				t.Fatalf("%s, %d values: value %d is %v, want %v", k.Name, n, i, got, want)
			}
		}
	})
}
