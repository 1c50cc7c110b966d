package rules

import (
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
)

// Gavish and Donoho give 2.858 for square matrices, and the limit for thin ones is √2.
func TestOmega(t *testing.T) {
	testkit.Near(t, "ω", []float64{omega(1), omega(1e-9)}, []float64{2.858, 1.4142}, 5e-4)
}
