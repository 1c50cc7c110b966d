package parts

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// start turns the k right singular vectors into H, and sets w to the Wᵀ that goes with
// it in A/‖A‖. Of each singular pair it keeps the positive entries or the negative ones,
// whichever weigh more (Boutsidis and Gallopoulos, "SVD based initialization: a head start
// for nonnegative matrix factorization", 2008). The parts have length 1.
func start[F matrix.Float](ctx context.Context, threads int, products sweep.Halves[F], s *solve.Spectrum, w, h *matrix.Dense[F]) error {
	convert(threads, h, s.Right)
	unit, err := products(ctx, sweep.Forward, w, h)
	if err != nil {
		return err
	}
	par.Do(threads, s.Right.Rows, func(_, c int) {
		u, v := w.Row(c), h.Row(c)
		blas.Scale(F(unit/s.Norm), u)
		uAbove, uBelow := signedLengths(u)
		length, vBelow := signedLengths(v)
		sign := 1.0
		if uBelow*vBelow > uAbove*length || length == 0 {
			sign, length = -1, vBelow
		}
		blas.Scale(F(sign*length), u)
		blas.Scale(F(sign/length), v)
		kernel.Rectify(u)
		kernel.Rectify(v)
	})
	return nil
}

// decompose finds the singular values and the right vectors. If the iteration will
// arrange a sparse matrix, it does that first, so that both gain by it.
func (p Problem) decompose(ctx context.Context, a *sweep.Operator, schema matrix.Schema) (_ *solve.Spectrum, err error) {
	problem := solve.Problem{K: p.K, Threads: p.Threads, Progress: p.Progress}
	var arranged sweep.Halves[float32]
	if schema.Sparse && !p.KL {
		if arranged, err = a.RoughHalves(ctx, p.likelyProducts(), float64(run.Free(ctx))-solve.Memory(problem, schema)); err != nil {
			return nil, err
		}
	}
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	if arranged == nil {
		defer a.Shed() // what the solver arranges is paid for only until it ends
	}
	return solve.FromOperator(ctx, solve.Operator{
		Operator: a, Columns: solve.Columns{Rows: schema.Rows, Statistics: a.Statistics},
		Schema: matrix.Schema{Rows: schema.Rows, Cols: schema.Cols, Sparse: schema.Sparse}, Stored: a.Stored(),
	}, problem)
}

// width returns the number of vectors in a block that holds k.
func (p Problem) width() int { return kernel.RoundUp(p.K, sweep.Width) }

// likelyProducts is those of a short fit, counted as the operator does.
func (p Problem) likelyProducts() int { return 30 * p.width() / sweep.Width }

// signedLengths returns the lengths of the positive and of the negative entries.
func signedLengths[F matrix.Float](x []F) (above, below float64) {
	for _, entry := range x {
		v := float64(entry)
		up := (v + math.Abs(v)) / 2
		above, below = above+up*up, below+(v-up)*(v-up)
	}
	return math.Sqrt(above), math.Sqrt(below)
}
