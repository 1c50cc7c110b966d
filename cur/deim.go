package cur

import (
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

const (
	// stretch is how many entries of each vector make a task.
	stretch = 4096
	// tie is the relative gap within which two entries count as equal, and the
	// first is taken, so that rounding does not choose among equal rows.
	tie = 1e-9
)

// deim returns an index for each of the independent rows of vectors, which it
// destroys. Index j is where vector j differs most from the combination of the
// earlier vectors that agrees with it at the earlier indices. That is Gaussian
// elimination with partial pivoting, and each vector is replaced by its residual.
func deim(ctx context.Context, threads int, vectors *matrix.Dense[float64]) ([]int, error) {
	n := vectors.Cols
	var pivots []int
	weights, peaks := make([]float64, vectors.Rows), make([]float64, par.Pieces(n, stretch))
	for j := range vectors.Rows {
		residual := vectors.Row(j)
		// Residual l is zero at the pivots before its own, so the system is triangular.
		for l, p := range pivots {
			rest := residual[p]
			for e := range l {
				rest -= weights[e] * vectors.At(e, p)
			}
			weights[l] = rest / vectors.At(l, p)
		}
		err := par.Try(ctx, threads, len(peaks), func(_, task int) error {
			from, to := task*stretch, min((task+1)*stretch, n)
			blas.Gemv(blas.T, -1, vectors.Slice(0, j, from, to), weights, 1, residual[from:to])
			for _, p := range pivots {
				if from <= p && p < to {
					residual[p] = 0
				}
			}
			peak := 0.0
			for _, x := range residual[from:to] {
				if math.Abs(x) > peak {
					peak = math.Abs(x)
				}
			}
			peaks[task] = peak
			return nil
		})
		if err != nil {
			return nil, err
		}
		bar := slices.Max(peaks) * (1 - tie)
		reaches := func(x float64) bool { return math.Abs(x) >= bar }
		from := stretch * slices.IndexFunc(peaks, reaches)
		pivots = append(pivots, from+slices.IndexFunc(residual[from:], reaches))
	}
	return pivots, nil
}
