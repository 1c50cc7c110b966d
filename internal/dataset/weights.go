package dataset

import "github.com/eckart-go/eckart/matrix"

// Weight returns the weight of row i, which is 1 in a block without weights.
func Weight(b matrix.Block, i int) float64 {
	if b.Weights == nil {
		return 1
	}
	return b.Weights[i]
}

// FitWeight is [Weight] in a fit that drops the rows with gaps: for those it is 0.
func FitWeight(b matrix.Block, i int) float64 {
	if column, _ := NonFinite(b.Values, i); column >= 0 {
		return 0
	}
	return Weight(b, i)
}
