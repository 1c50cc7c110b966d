package krylov

import (
	"context"
	"math"
	"testing"

	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// Rough steps that leave most of the basis unread must keep it orthogonal.
func TestRoughBasisDoesNotDrift(t *testing.T) {
	const length, steps, width = 2000, 24, sweep.Width
	for name, value := range map[string]func(j float64) float64{
		"power":     func(j float64) float64 { return 1 / (1 + j) },
		"flat":      func(j float64) float64 { return 1 - j/length },
		"outlier":   func(j float64) float64 { return 1e-5*(1-j/length) + math.Pow(0, j) },
		"two bands": func(j float64) float64 { return math.Mod(j, 2) + 0.02*j/length },
		// The space closes in a step that would be spared.
		"seven values": func(j float64) float64 { return 1 + math.Mod(j, 7) },
	} {
		b := &vectors[float32]{
			orthogonalizer: orthogonalizer[float32]{sweep.NewSingleProjector(1), source{threads: 1}},
			multiply: func(_ context.Context, dst, x *matrix.Dense[float32], count int) (float64, error) {
				for g := range count {
					for j, v := range x.Row(g) {
						dst.Row(g)[j] = v * float32(value(float64(j)))
					}
				}
				return 1, nil
			},
		}
		b.resize(plan{length: length, width: width, capacity: steps * width}, 0)
		err, spared := b.begin(0, width, 0), 0
		for at := 0; at < steps*width && err == nil; at += width {
			if b.drift.spares() {
				spared++
			}
			_, _, err = b.extend(t.Context(), span{coupled: max(at-width, 0), at: at, count: width, next: width})
		}
		if err != nil {
			t.Fatal(err)
		}
		q, worst := rowsOf(b.q, 0, (steps+1)*width), 0.0
		gram := b.Inner(q, q)
		for i := range gram.Rows {
			for _, overlap := range gram.Row(i)[:i] {
				worst = max(worst, math.Abs(overlap))
			}
		}
		t.Log(name, worst, spared)
		if worst > 1e-5 || name == "power" && spared == 0 {
			t.Errorf("%s: an overlap of %g, with %d steps spared", name, worst, spared)
		}
	}
}
