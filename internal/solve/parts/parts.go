// Package parts factors a matrix with no negative entry as A ≈ W H, where W and H
// have none either. The k rows of H are the parts, and W holds the rows' scores.
package parts

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

type block = matrix.Dense[float64]

// Problem says what to find.
type Problem struct {
	K          int
	KL         bool    // minimize the Kullback-Leibler divergence, and not the squared error
	Tol        float64 // for [Result.Residual]
	Iterations int     // the most
	Threads    int
	Progress   matrix.Progress
}

// Result is the parts, and what is known of the fit.
type Result struct {
	// Parts has rows of length 1, or under KL of sum 1, in the order of their
	// shares. A part that no row uses is zero.
	Parts *block
	// Shares are of ‖A‖², or under KL of the sum of A.
	Shares []float64

	Rows       int
	Norm       float64   // ‖A‖
	Error      float64   // ‖A - W H‖
	Best       float64   // the least error of any matrix of rank k
	BestError  float64   // how far Best may be off
	Norms      []float64 // of the columns
	Divergence float64   // only under KL

	// Residual is the distance from the Karush-Kuhn-Tucker conditions: the length
	// of the steps that the entries of W and H would take, each on its own and
	// measured by what it does to W H, over the error. See [relative].
	Residual   float64
	Iterations int
}

// relative returns the residual from its square and the loss, both as shares of the
// data's size. Where a fit is nearly exact, the steps shrink only as fast as the
// error, so that counts as at least a hundredth of the data.
func relative(square, loss float64) float64 { return math.Sqrt(square / max(loss, 1e-4)) }

// Memory returns the bytes that [Fit] needs beside any rows that are held.
func (p Problem) Memory(schema matrix.Schema) float64 {
	return p.factorMemory(schema) + passMemory(schema) + solve.Memory(solve.Problem{K: p.K}, schema)
}

// passMemory is for one segment of [dataset.Set.PassRows], as it is read, changed and divided.
func passMemory(schema matrix.Schema) float64 {
	return 32 * float64(max(min(max(8*schema.Cols, 1<<16), 1<<19), schema.Cols))
}

func (p Problem) factorMemory(schema matrix.Schema) float64 {
	k, rows, cols := float64(p.width()), float64(schema.Rows), float64(schema.Cols)
	if p.KL { // the start, each factor with its last value, and the sums over the columns
		return 8 * k * (3*rows + 11*cols + 4*k)
	}
	// Each factor and its product, the first and the last parts, and the sums behind a Gram matrix.
	return 8 * k * (2.25*rows + 4.25*cols + 4*k)
}

// Fit factors rows whose number is known, and none of whose values is negative.
// It holds them if they fit, and otherwise reads them in every iteration.
func Fit(ctx context.Context, d *dataset.Set, p Problem) (*Result, error) {
	schema := d.Schema()
	if err := convention.CheckK(p.K, schema.Rows, schema.Cols); err != nil {
		return nil, err
	}
	run.Foresee(ctx, p.Memory(schema))
	held, err := d.TryHold(ctx, p.Memory(schema))
	if err == nil && !held {
		d, err = d.Settled(ctx, p.Threads)
	}
	if err != nil {
		return nil, err
	}
	run.Foresee(ctx, solve.Memory(solve.Problem{K: p.K}, schema))
	if err := run.Take(ctx, "holding the factors", p.factorMemory(schema)); err != nil {
		return nil, err
	}
	a, err := operatorOf(ctx, d, p.Threads)
	if err != nil {
		return nil, dataset.Locate(d, err)
	}
	if a.Norm == 0 {
		return nil, matrix.ShapeErrorf("every value is zero, so there are no parts to find")
	}
	spectrum, err := p.decompose(ctx, a, schema)
	if err != nil {
		return nil, err
	}
	run.Foresee(ctx, 0)
	if err := run.Take(ctx, "multiplying the rows", a.Workspace(p.width())); err != nil {
		return nil, err
	}
	r := &Result{Rows: schema.Rows, Norm: a.Norm, Norms: a.Norms, Best: spectrum.Distance(), BestError: spectrum.TailError}
	if p.KL {
		err = p.leastDivergence(ctx, d, a, spectrum, r)
	} else {
		err = p.leastSquares(ctx, a, spectrum, r)
	}
	if err != nil {
		return nil, err
	}
	r.arrange(p.KL)
	return r, nil
}

func operatorOf(ctx context.Context, d *dataset.Set, threads int) (*sweep.Operator, error) {
	schema, opts := d.Schema(), sweep.Options{Threads: threads}
	if d.Held() != nil {
		table, err := d.Hold(ctx)
		if err != nil {
			return nil, err
		}
		return sweep.New(ctx, table.Block, opts)
	}
	index, err := d.Index(ctx)
	if err != nil {
		return nil, err
	}
	if schema.Sparse {
		return sweep.NewSparseIndexed(ctx, d.Abilities(), schema.Cols, schema.Stored, opts)
	}
	return sweep.NewIndexed(ctx, index, schema.Cols, opts)
}

// arrange sorts and scales the parts.
func (r *Result) arrange(toSum bool) {
	order := columns.Count(len(r.Shares))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(r.Shares[b], r.Shares[a]) })
	parts, shares := matrix.NewDense[float64](len(order), r.Parts.Cols, nil), make([]float64, len(order))
	for c, from := range order {
		part := r.Parts.Row(from)
		if shares[c] = r.Shares[from]; shares[c] <= convention.Eps*convention.Eps {
			shares[c] = 0
		} else if toSum {
			blas.Axpy(1/sum(part), part, parts.Row(c))
		} else {
			blas.Axpy(1/blas.Norm(part), part, parts.Row(c))
		}
	}
	r.Parts, r.Shares = parts, shares
	r.Best = min(r.Best, r.Error) // which rounding could turn round
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

// momentum is the weight of the last step in the next one, after so many without
// a restart (O'Donoghue and Candès, "Adaptive restart for accelerated gradient
// schemes", 2015).
func momentum(steps int) float64 { return float64(steps) / float64(steps+3) }
