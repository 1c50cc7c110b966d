package parts

import (
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// Nonnegative minimizes xᵀG x - 2 bᵀx over x ≥ 0, for a positive semidefinite G, by
// the active-set method (Lawson and Hanson, "Solving least squares problems", 1974,
// chapter 23). The answer is exact but for rounding. It is room for one thread.
type Nonnegative struct {
	free     []int  // the entries that may be positive
	cholesky *block // the lower factor of G among those
	barred   []bool // free, or of no use until x changes
	trial    []float64
}

// NewNonnegative returns room for problems of k entries.
func NewNonnegative(k int) *Nonnegative {
	return &Nonnegative{cholesky: matrix.NewDense[float64](k, k, nil), barred: make([]bool, k), trial: make([]float64, k)}
}

// Solve sets x to the minimum.
func (n *Nonnegative) Solve(x []float64, g *block, b []float64) {
	n.guess(x, g, b)
	n.settle(x, g, b)
	// In exact arithmetic no set comes twice; the limit is against a cycle by rounding.
	for range 20 * len(x) {
		c := n.steepest(x, g, b)
		if c < 0 {
			return
		}
		if n.barred[c] = true; !n.admit(g, c) {
			continue
		}
		if z := n.unconstrained(b); !(z[len(z)-1] > 0) {
			n.free = n.free[:len(z)-1]
			continue
		}
		n.settle(x, g, b)
	}
}

// guess sets x by a little coordinate descent, and frees its positive entries. Most often
// they are the right ones, and so need not be found one by one.
func (n *Nonnegative) guess(x []float64, g *block, b []float64) {
	const sweeps = 3
	slopes := n.trial
	clear(x)
	copy(slopes, b)
	for range sweeps {
		for c, v := range x {
			if row := g.Row(c); (v > 0 || slopes[c] > 0) && row[c] > 0 {
				x[c] = max(v+slopes[c]/row[c], 0)
				blas.Axpy(v-x[c], row, slopes)
			}
		}
	}
	n.free = n.free[:0]
	for c, v := range x {
		if v > 0 && !n.admit(g, c) {
			x[c] = 0
		}
	}
}

// settle moves x to the minimum over the free entries, and lets go of those that reach 0 on the way.
func (n *Nonnegative) settle(x []float64, g *block, b []float64) {
	for n.unconstrained(b); !n.approach(x, g); {
		n.unconstrained(b)
	}
}

// steepest returns the entry that gains most by leaving 0, or -1 if none gains more than rounding.
func (n *Nonnegative) steepest(x []float64, g *block, b []float64) int {
	best, most := -1, 0.0
	for c, barred := range n.barred {
		row := g.Row(c)
		if barred || row[c] == 0 {
			continue
		}
		slope := b[c]
		for _, l := range n.free {
			slope -= row[l] * x[l]
		}
		if slope > 0 && slope > 4*float64(len(n.free)+1)*convention.Eps*b[c] && slope/math.Sqrt(row[c]) > most {
			best, most = c, slope/math.Sqrt(row[c])
		}
	}
	return best
}

// admit frees an entry, unless its column of G depends on those of the others.
func (n *Nonnegative) admit(g *block, c int) bool {
	row := n.cholesky.Row(len(n.free))
	for i, l := range n.free {
		row[i] = g.At(c, l)
	}
	known := n.forward(row[:len(n.free)])
	pivot := g.At(c, c) - blas.Dot(known, known)
	if !(pivot > 4*float64(len(known))*convention.Eps*g.At(c, c)) {
		return false
	}
	row[len(known)], n.free = math.Sqrt(pivot), append(n.free, c)
	return true
}

// forward solves with the lower factor, in place.
func (n *Nonnegative) forward(z []float64) []float64 {
	for i := range z {
		row := n.cholesky.Row(i)
		for l, v := range z[:i] {
			z[i] -= row[l] * v
		}
		z[i] /= row[i]
	}
	return z
}

// unconstrained sets the trial to the minimum over the free entries, whatever their signs.
func (n *Nonnegative) unconstrained(b []float64) []float64 {
	z := n.trial[:len(n.free)]
	for i, c := range n.free {
		z[i] = b[c]
	}
	n.forward(z)
	for i := len(z) - 1; i >= 0; i-- {
		row := n.cholesky.Row(i)
		z[i] /= row[i]
		for l, v := range row[:i] {
			z[l] -= v * z[i]
		}
	}
	return z
}

// approach moves x towards the trial, and reports whether it got there. Otherwise
// an entry has reached 0, and is no longer free.
func (n *Nonnegative) approach(x []float64, g *block) bool {
	blocking, share := -1, math.Inf(1)
	for i, c := range n.free {
		if z := n.trial[i]; z < 0 && x[c]/(x[c]-z) < share {
			blocking, share = i, x[c]/(x[c]-z)
		}
	}
	if blocking < 0 {
		clear(n.barred)
		for i, c := range n.free {
			x[c], n.barred[c] = n.trial[i], true
		}
		return true
	}
	for i, c := range n.free {
		x[c] = max(x[c]+share*(n.trial[i]-x[c]), 0)
	}
	later := slices.Clone(n.free[blocking+1:])
	x[n.free[blocking]], n.free = 0, n.free[:blocking]
	for _, c := range later {
		if !n.admit(g, c) {
			x[c] = 0
		}
	}
	return false
}
