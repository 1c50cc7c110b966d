package krylov

import (
	"math"
	"testing"
)

func TestTheForecastGoesByTheRecentRate(t *testing.T) {
	var h history
	var remaining float64
	for step := 1; step <= 100; step++ { // a digit in each of the first steps, and then one in 20
		digits := float64(min(step, 5)) + float64(step)/20
		remaining = h.remaining(step, math.Pow(10, -digits), 1000)
	}
	if math.Abs(remaining-60) > 1e-6 {
		t.Errorf("three digits take %g steps, want 60", remaining)
	}
	if remaining = h.remaining(200, 1, 1000); !math.IsInf(remaining, 1) {
		t.Errorf("without progress they take %g steps", remaining)
	}
}
