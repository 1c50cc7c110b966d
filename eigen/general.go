package eigen

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/cmplx"
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/internal/solve/dense/general"
	"github.com/eckart-go/eckart/matrix"
)

// solveGeneral finds the pairs of a matrix that is not symmetric.
func (p *problem) solveGeneral(ctx context.Context) (*pairs, error) {
	if err := p.denseFits(ctx); err != nil {
		return nil, err
	}
	g, err := general.NewPlan(p.Threads).Solve(ctx, p.a, !p.NoVectors, denseRounding(p.n))
	if errors.Is(err, general.ErrStalled) {
		return nil, &matrix.AccuracyError{Solver: matrix.SolverDense, Tolerance: p.Tol, Reached: 1, Advice: err.Error() + "; the transpose has the same values, and may fare better"}
	} else if err != nil {
		return nil, err
	}
	return p.pick(g), nil
}

// pick returns the pairs that were asked for.
func (p *problem) pick(g *general.Pairs) *pairs {
	order := columns.Count(p.n) // stable sorts keep conjugates together
	descending := func(i, j int) int {
		return cmp.Or(cmp.Compare(g.Re[j], g.Re[i]), cmp.Compare(math.Abs(g.Im[j]), math.Abs(g.Im[i])), cmp.Compare(i, j))
	}
	merit := func(i int) float64 { return p.merit(g.Re[i], g.Im[i]) }
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(merit(j), merit(i)), descending(i, j)) })
	found := &pairs{solver: matrix.SolverDense}
	if p.K < p.n {
		last, next := order[p.K-1], order[p.K]
		// Values that are hardly known are not known to be tied.
		largest := max(slices.Max(g.Re), -slices.Min(g.Re), slices.Max(g.Im))
		found.remarks = convention.Tie(p.K, merit(last), merit(next), p.Tol, min(g.Errors[last]+g.Errors[next], p.Tol*largest))
	}
	order = order[:p.K]
	slices.SortFunc(order, descending)
	var worst float64
	for _, i := range order {
		worst = max(worst, g.Conditions[i])
		found.values, found.imag, found.errors = append(found.values, g.Re[i]+0), append(found.imag, g.Im[i]), append(found.errors, g.Errors[i])
	}
	if worst > general.Defective {
		found.remarks = append(found.remarks, matrix.Warning.Remark("defective",
			"the matrix is defective or nearly so: its eigenvectors are close to dependent, and a change in its entries "+
				"can move an eigenvalue %.0e times as much", min(worst, 1/convention.Eps)))
	}
	if !p.NoVectors {
		p.addVectors(found, g, order)
	}
	return found
}

func (p *problem) addVectors(found *pairs, g *general.Pairs, order []int) {
	found.vectors = matrix.NewDense[float64](p.K, p.n, nil)
	if slices.ContainsFunc(found.imag, func(im float64) bool { return im != 0 }) {
		found.vectorsImag = matrix.NewDense[float64](p.K, p.n, nil)
	}
	x := make([]complex128, p.n)
	for row, i := range order {
		fixPhase(g.Vector(x, i), p.Sign, p.Tol)
		re := found.vectors.Row(row)
		for j, v := range x {
			re[j] = real(v)
		}
		if g.Im[i] != 0 {
			im := found.vectorsImag.Row(row)
			for j, v := range x {
				im[j] = imag(v)
			}
		}
	}
}

// fixPhase is the sign rule for a complex unit vector: the entry that it picks
// becomes real and positive.
func fixPhase(x []complex128, rule matrix.Sign, tol float64) {
	var top float64
	for _, v := range x {
		if square := real(v)*real(v) + imag(v)*imag(v); square > top {
			top = square
		}
	}
	top = math.Sqrt(top)
	tol = min(tol, 1e-3)
	least := (1 - max(tol, 4*convention.Eps)) * top
	if rule == matrix.SignFirst {
		least = tol * top
	}
	at := slices.IndexFunc(x, func(v complex128) bool { return general.Modulus(v) >= least })
	size := cmplx.Abs(x[at])
	turn := complex(real(x[at])/size, -imag(x[at])/size)
	for j := range x {
		x[j] = x[j]*turn + 0 // no negative zeros
	}
	x[at] = complex(size, 0)
}
