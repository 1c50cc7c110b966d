package eigen

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// mostEliminated is the size up to which a chain is made dense if iteration left its vector in doubt.
const mostEliminated = 10000

// addDistribution gives a stochastic matrix its stationary distribution.
func (p *problem) addDistribution(ctx context.Context, r *Result, found *pairs) error {
	if p.n < 2 || math.Abs(found.values[0]-1) > 2*p.Tol+found.errors[0] || !nonnegative(p.a) {
		return nil
	}
	byRow, byColumn := make([]float64, p.n), make([]float64, p.n)
	for i := range p.n {
		for j, x := range nonzeros(p.a, i) {
			byRow[i] += x
			byColumn[j] += x
		}
	}
	sumToOne := func(sums []float64) bool { return max(1-slices.Min(sums), slices.Max(sums)-1) <= 2*p.Tol }
	if !sumToOne(byColumn) {
		if sumToOne(byRow) {
			r.remarks = append(r.remarks, matrix.Warning.Remark("rows-sum-to-one",
				"the rows sum to 1, so the first vector is constant; transpose the matrix for its stationary distribution"))
		}
		return nil
	}
	direct := found.solver == matrix.SolverDense
	doubtful := direct || found.repeated || p.K > 1 && found.values[0]-found.values[1] <= found.errors[0]+found.errors[1]
	affordable := direct || p.n <= smallSparse || doubtful && p.n <= mostEliminated
	var err error
	switch order := drainOrder(p.a); {
	case order == nil:
		r.remarks = append(r.remarks, matrix.Warning.Remark("several-distributions", "the value 1 is repeated, so the matrix has more than one stationary distribution"))
	case p.symmetric && p.largest == 0:
		r.distribution = slices.Repeat([]float64{1 / float64(p.n)}, p.n)
	case affordable && (p.n <= tiny || run.Check(ctx, "the stationary distribution", 8*float64(p.n)*float64(p.n+4*panel)) == nil):
		r.distribution, err = eliminate(ctx, p.Threads, p.a, order)
	case doubtful:
		r.remarks = append(r.remarks, matrix.Warning.Remark("distribution-uncertain",
			"the chain has one stationary distribution, but mixes too slowly for the first vector to give it, and is too large to solve directly").See("Tol"))
	default:
		r.distribution = slices.Clone(found.vectors.Row(0))
		sign := math.Copysign(1, floats.Sum(r.distribution))
		for i, x := range r.distribution {
			r.distribution[i] = max(sign*x, 0) // a zero may have been rounded either way
		}
		floats.Scale(1/floats.Sum(r.distribution), r.distribution)
	}
	return err
}

// drainOrder lists the states so that each but the first can step to an earlier one,
// where a[i][j] is the step from j to i. It returns nil if no state can be reached from
// all, which is just if there are several closed classes, and so several distributions.
func drainOrder(a matrix.Matrix) []int {
	n, _ := a.Dims()
	seen, order := make([]bool, n), make([]int, 0, n)
	search := func(root int) {
		seen[root], order = true, append(order[:0], root)
		for at := 0; at < len(order); at++ {
			for j := range nonzeros(a, order[at]) {
				if !seen[j] {
					seen[j], order = true, append(order, j)
				}
			}
		}
	}
	for i := range n {
		if !seen[i] {
			search(i)
		}
	}
	// If any state is reached from all, the root of the last search is.
	if len(order) < n {
		clear(seen)
		search(order[0])
	}
	if len(order) < n {
		return nil
	}
	return order
}

// panel is how many states are eliminated between two matrix products.
const panel = 64

// eliminate finds the distribution by taking the states out of the chain, the last in
// drainOrder first (Grassmann, Taksar and Heyman, 1985). Nothing is subtracted, so even the
// least probability keeps its digits, however slowly the chain mixes.
func eliminate(ctx context.Context, threads int, a matrix.Matrix, order []int) ([]float64, error) {
	n := len(order)
	rank, steps := make([]int, n), matrix.NewDense[float64](n, n, nil) // from row to column
	for k, state := range order {
		rank[state] = k
	}
	for i := range n {
		for j, x := range nonzeros(a, i) {
			steps.Row(rank[j])[rank[i]] = x
		}
	}
	leaving := make([]float64, n) // for an earlier state, which the order keeps above 0
	bypass := func(i, k, from int) {
		if x := steps.Row(i)[k]; x != 0 {
			blas.Axpy(x, steps.Row(k)[from:k], steps.Row(i)[from:k])
		}
	}
	for hi := n; hi > 1; hi -= panel {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		lo := max(hi-panel, 1)
		for k := hi - 1; k >= lo; k-- {
			row := steps.Row(k)[:k]
			leaving[k] = floats.Sum(row)
			for j := range row {
				row[j] /= leaving[k]
			}
			for i := lo; i < k; i++ {
				bypass(i, k, 0)
			}
		}
		for i := range lo {
			for k := hi - 1; k > lo; k-- {
				bypass(i, k, lo)
			}
		}
		blas.Gemm(threads, blas.N, blas.N, 1, steps.Slice(0, lo, lo, hi), steps.Slice(lo, hi, 0, lo), 1, steps.Slice(0, lo, 0, lo))
	}
	weights, distribution := balanceFlows(steps, leaving), make([]float64, n)
	for k, state := range order {
		distribution[state] = weights[k]
	}
	floats.Scale(1/floats.Sum(weights), distribution)
	return distribution, nil
}

// balanceFlows weighs each state so that as much leaves it for the earlier ones as
// comes from them. The weights have exponents of their own until the end, since the way
// between two likely states may lead through some that are beyond the range of float64.
func balanceFlows(steps *matrix.Dense[float64], leaving []float64) []float64 {
	n := len(leaving)
	weights, exponents := make([]float64, n), make([]int, n) // of the inflow, until a state's turn
	weights[0], leaving[0] = 1, 1
	top := 0
	for k := range n {
		if weights[k] == 0 {
			continue
		}
		divisor, down := math.Frexp(leaving[k])
		weight, up := math.Frexp(weights[k] / divisor)
		exponent := exponents[k] + up - down
		weights[k], exponents[k], top = weight, exponent, max(top, exponent)
		for j := k + 1; j < n; j++ {
			flow := weight * steps.Row(k)[j]
			switch {
			case flow == 0:
			case weights[j] == 0 || exponent > exponents[j]:
				weights[j], exponents[j] = flow+math.Ldexp(weights[j], exponents[j]-exponent), exponent
			default:
				weights[j] += math.Ldexp(flow, exponent-exponents[j])
			}
		}
	}
	for k := range weights {
		weights[k] = math.Ldexp(weights[k], exponents[k]-top)
	}
	return weights
}
