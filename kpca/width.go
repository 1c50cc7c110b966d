package kpca

import (
	"fmt"
	"math"
	"slices"

	"github.com/eckart-go/eckart/matrix"
)

// A row is alone if all the others together count for less than half of itself.
// Above flat, the exponential is a straight line to within half a percent.
const alone, flat = 0.5, 0.99

// likeness sums up the kernel's values for a few rows with all the others.
type likeness struct {
	company     []float64 // the sum for each of the few
	pairs, high int
}

func (l *likeness) add(entries []float64) {
	if l.company == nil {
		l.company = make([]float64, len(entries))
	}
	for c, v := range entries {
		if !math.IsNaN(v) {
			l.company[c], l.pairs = l.company[c]+v, l.pairs+1
		}
		if v > flat {
			l.high++
		}
	}
}

// judge warns of a kernel that is too narrow or too wide to show anything, given
// its γ and the default.
func (l *likeness) judge(o Options, gamma, usual float64) []matrix.Remark {
	if l.pairs == 0 || o.Kernel != RBF && o.Kernel != Sigmoid {
		return nil
	}
	company, mostlyHigh := slices.Sorted(slices.Values(l.company)), 10*l.high > 9*l.pairs
	cure := fmt.Sprintf("use Options.Gamma %.3g, which suits the size of the numbers", usual) // Python has another default
	switch {
	case o.Kernel == RBF && company[len(company)/2] < alone && gamma > 2*usual:
		if !o.Scale {
			cure = "scale the columns with Options.Scale, or " + cure
		}
		return []matrix.Remark{matrix.Warning.Remark("kernel-too-narrow",
			"with γ = %.3g, most rows have a kernel value of about 0 with every other, so the components single out a few close rows and say nothing of the rest; %s", gamma, cure)}
	case !mostlyHigh:
		return nil
	case gamma > usual/2 && gamma < 2*usual:
		cure = "look for a wild value, or give another Options.Gamma"
	}
	result := map[Kernel]string{RBF: "are those of ordinary PCA", Sigmoid: "come from a few extreme rows"}[o.Kernel]
	return []matrix.Remark{matrix.Warning.Remark("kernel-too-wide", "with γ = %.3g, nearly every pair of rows has a kernel value of about 1, so the components %s; %s", gamma, result, cure)}
}
