package kernel

import "math"

// Pairwise holds the loops that make a matrix of kernel values or distances,
// beside its matrix products. A kernel takes whole runs, and its twin the rest.
type Pairwise struct {
	exp    func(x, y []float64, offset, less float64, table *float64)
	addMin func(sum, x []float64, most float64)
}

// PairwiseRun divides the elements that a kernel of [Pairwise] takes.
const PairwiseRun = 32

// The exponential is 2ⁿ(1 + p(r)) for t = n ln 2 + r (Cody and Waite, Software
// Manual for the Elementary Functions, 1980), where p is the series of eʳ - 1.
// With |r| ≤ ln 2/2, the first term left out is under 2⁻⁵⁶ of the sum.
const (
	expLeast = -700            // keeps 2ⁿ normal
	expRound = 0x1.8p52 + 1023 // adding it leaves n, with an exponent's bias, in the last bits
	ln2High  = 0x1.62e42feep-1 // so short that its product with n is exact
	expTerms = 13
)

// expTable holds each constant as a whole vector, in the order that gen gives them.
var expTable = func() (table [5 + expTerms][8]float64) {
	constants := [len(table)]float64{expLeast, math.Log2E, expRound, -ln2High, ln2High - math.Ln2}
	for i, factorial := 1, 1.0; i <= expTerms; i++ {
		factorial *= float64(i)
		constants[len(table)-i] = 1 / factorial
	}
	for i, c := range constants {
		for lane := range table[i] {
			table[i][lane] = c
		}
	}
	return table
}()

// Exp replaces each x by exp(x + (y + offset)) - less, with the exponent held
// between -700 and 0. If less is near 1, a small exponent loses no digits to it.
func (k *Pairwise) Exp(x, y []float64, offset, less float64) {
	n := len(x) / PairwiseRun * PairwiseRun
	k.exp(borrow(x[:n]), borrow(y[:n]), offset, less, &expTable[0][0])
	exp(x[n:], y[n:], offset, less, nil)
}

func exp(x, y []float64, offset, less float64, _ *float64) {
	for i := range x {
		if t := min(max(x[i]+(y[i]+offset), expLeast), 0); t > -math.Ln2/2 {
			x[i] = math.Expm1(t) + (1 - less)
		} else {
			x[i] = math.Exp(t) - less
		}
	}
}

// AddMin adds to each sum the lesser of x and most.
func (k *Pairwise) AddMin(sum, x []float64, most float64) {
	n := len(sum) / PairwiseRun * PairwiseRun
	k.addMin(borrow(sum[:n]), borrow(x[:n]), most)
	addMin(sum[n:], x[n:], most)
}

func addMin(sum, x []float64, most float64) {
	for i := range sum {
		sum[i] += min(x[i], most)
	}
}
