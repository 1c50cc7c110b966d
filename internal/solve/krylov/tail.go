package krylov

import (
	"math"

	"github.com/eckart-go/eckart/internal/blas"
)

// quadrature estimates the sums of powers of the eigenvalues that are left out,
// without a product of its own. The first block Z is random, so the trace of
// f(G) is proportional to the mean of that of Zᵀf(G)Z; and that is the sum of f
// over the Ritz values, each weighted by its vector's squared overlap with Z
// (Golub and Meurant, Matrices, Moments and Quadrature, 2010).
type quadrature struct {
	first [][]float64 // the vectors of Z, in the first rows of Q; nil unless they are random
	sums  [3]float64  // over the Ritz pairs that were dropped
}

func newQuadrature(width int) quadrature {
	q := quadrature{first: make([][]float64, width)}
	for g := range q.first {
		q.first[g] = make([]float64, width)
		q.first[g][g] = 1
	}
	return q
}

// drop adds all but the first keep pairs to the sums. The kept vectors become the rows of Q.
func (q *quadrature) drop(r *ritz, keep int) {
	for g, z := range q.first {
		q.first[g] = make([]float64, keep)
		for i, vector := range r.vectors {
			overlap := blas.Dot(z, vector[:len(z)])
			if i < keep {
				q.first[g][i] = overlap
				continue
			}
			for p := range q.sums {
				q.sums[p] += overlap * overlap * math.Pow(max(r.values[i], 0), float64(p+1))
			}
		}
	}
}
