// Package nmf finds the parts that add up to rows of amounts, such as counts, pixels
// or spectra. This is non-negative matrix factorization:
//
//	A ≈ W H
//
// The k rows of H are the parts, W holds each row's scores, and neither has a
// negative entry. The fit starts from the SVD of A, so it is the same every time,
// and descends to a local minimum. The SVD also gives the least error that any matrix
// of rank k has, which bounds what another minimum could gain.
package nmf

import (
	"cmp"
	"context"
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/linear"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/internal/solve/parts"
	"github.com/eckart-go/eckart/matrix"
)

// Loss names what a fit minimizes, over the entries a of A and y of W H.
type Loss string

// The losses.
const (
	Frobenius Loss = "frobenius" // Σ (a - y)²; the default
	KL        Loss = "kl"        // Σ a log(a/y) - a + y, the Kullback-Leibler divergence, which suits counts
)

// Options configure a fit. Only K must be given.
type Options struct {
	K    int // the number of parts
	Loss Loss

	// Preprocess is by default none, but for rows that were read from text files. Under
	// Frobenius those get Log1p, TFIDF and Normalize l2, unless RawCounts is set.
	Preprocess matrix.Preprocess
	RawCounts  bool

	// Tol is the [Model.Residual] at which the fit stops. The default is 1e-4, or 1e-3 under KL.
	Tol float64
	// Iterations, if not 0, stops the fit after so many. If they do not reach Tol, the model
	// says so in [Model.Converged] and in a remark. Otherwise a fit that has not reached Tol
	// after 10,000 gives a [*matrix.AccuracyError].
	Iterations int

	Threads  int   // 0 for every processor; the result does not depend on it
	Memory   int64 // in bytes; 0 for three quarters of the machine's
	Progress matrix.Progress
}

// mostIterations is several times what ordinary data needs. It is a variable for the tests.
var mostIterations = 10_000

func (o Options) check() error {
	switch {
	case o.K == 0:
		return matrix.OptionErrorf("K", "give the number of parts; it has no default, because the parts of a smaller fit are not among those of a larger one")
	case o.K < 0:
		return matrix.OptionErrorf("K", "%d is out of range; give 1 or more", o.K)
	case o.Iterations < 0:
		return matrix.OptionErrorf("Iterations", "%d is out of range; give 1 or more", o.Iterations)
	}
	return cmp.Or(convention.CheckChoice("Loss", o.Loss, Frobenius, KL), convention.CheckTolerance("Tol", o.Tol), steps.CheckPortable(o.Preprocess))
}

func (o Options) problem() parts.Problem {
	tol := 1e-4
	if o.Loss == KL {
		tol = 1e-3
	}
	return parts.Problem{K: o.K, KL: o.Loss == KL, Tol: cmp.Or(o.Tol, tol), Iterations: cmp.Or(o.Iterations, mostIterations), Threads: o.Threads, Progress: o.Progress}
}

// forDocuments returns the options with the default weights of documents. KL models the counts themselves.
func (o Options) forDocuments(schema matrix.Schema) (_ Options, remarks []matrix.Remark) {
	o.Preprocess, remarks = steps.ForDocuments(o.Preprocess, schema, o.RawCounts || o.Loss == KL)
	return o, remarks
}

// Need returns about how many bytes a fit to such rows needs beside those that it
// holds, if they store so many entries. It errs on the high side.
func (o Options) Need(schema matrix.Schema, stored int) float64 {
	o, _ = o.forDocuments(schema)
	o.K = min(max(o.K, 1), schema.Cols) // a fault that the fit itself reports
	return steps.Memory(o.Preprocess, schema, stored) + o.problem().Memory(schema)
}

// Fit finds the parts of the rows of a, which may be dense or sparse. If a is a
// [matrix.Table], the model keeps its names. A negative or missing value gives a
// [*matrix.CellError].
func Fit(ctx context.Context, a matrix.Matrix, opts Options) (*Model, error) {
	if _, err := dataset.Values(a); err != nil {
		return nil, err
	}
	return FitStream(ctx, matrix.TableOf(a).Stream(), opts)
}

// FitStream is [Fit] for a stream of rows. Rows that do not fit in memory are read
// from a file in every iteration, but their scores are held. A row with a weight
// counts so many times.
func FitStream(ctx context.Context, stream matrix.Stream, opts Options) (*Model, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	ctx = run.Begin(ctx, opts.Memory)
	defer run.End(ctx)
	return dataset.Use(ctx, steps.Whole(opts.Preprocess, stream), func(data *dataset.Set) (*Model, error) { return fit(ctx, data, opts) })
}

func fit(ctx context.Context, data *dataset.Set, opts Options) (*Model, error) {
	schema := data.Schema()
	opts, weighted := opts.forDocuments(schema)
	rows, err := settle(ctx, data, opts)
	if err != nil {
		return nil, err
	}
	err = rows.Each(ctx, dataset.Segments{Threads: opts.Threads, Rows: rows.PassRows()}, func(_ int, b matrix.Block, first int) error {
		return checkSigns(b.Values, first)
	}, nil)
	if err != nil {
		return nil, err
	}
	prepared, err := steps.Fit(ctx, rows, steps.Options{Preprocess: opts.Preprocess, Threads: opts.Threads})
	if err != nil {
		return nil, err
	}
	problem := opts.problem()
	r, err := parts.Fit(ctx, prepared.Rows, problem)
	if err != nil {
		return nil, err
	}
	if opts.Iterations == 0 && !(r.Residual <= problem.Tol) {
		return nil, &matrix.AccuracyError{Solver: "NMF", Tolerance: problem.Tol, Reached: r.Residual, Advice: "the parts still change after " +
			run.Counted(r.Iterations, "iteration") + "; lower Options.K, loosen Options.Tol, or give Options.Iterations to take the parts as they are after so many"}
	}
	f := facts{
		Rows: r.Rows, Loss: cmp.Or(opts.Loss, Frobenius), Tol: problem.Tol, Iterations: r.Iterations, Residual: r.Residual,
		Norm: r.Norm, Error: r.Error, Best: r.Best, BestError: r.BestError, Divergence: r.Divergence,
	}
	f.Add(append(weighted, remarksOn(r, problem, schema.Names)...)...)
	f.Reading = append(data.Remarks(), prepared.Remarks()...)
	input, cols := fitted.ContractOf(schema, prepared.List), r.Parts.Cols
	input.Values, input.Counts = opts.Preprocess.Values, schema.Counts
	run.Leave(ctx, convention.ModelMemory(opts.K, cols))
	return newModel(f, r.Shares, linear.Spec{
		Input: input, Prefix: Prefix, Steps: prepared.List, Mean: make([]float64, cols), Scale: slices.Repeat([]float64{1}, cols), Components: r.Parts,
	}), nil
}

// settle returns the rows ready for many passes. It counts them before it holds
// them, because their scores need room first.
func settle(ctx context.Context, d *dataset.Set, opts Options) (_ *dataset.Set, err error) {
	run.Foresee(ctx, opts.Need(d.Schema(), 0))
	if schema := d.Schema(); schema.Sparse {
		d, err = d.Unlabelled(ctx, opts.Threads)
	} else if schema.Rows == 0 {
		err = d.Peek(ctx, dataset.SegmentRows(schema.Cols)) // which spares a small table the temporary file
	}
	if err == nil && d.Schema().Rows == 0 || run.Refused(err) && d != nil {
		_, err = d.Index(ctx)
	}
	if err != nil {
		return nil, err
	}
	schema := d.Schema()
	if schema.Rows == 0 {
		return nil, matrix.ShapeErrorf("the data has no rows")
	}
	need := opts.Need(schema, schema.Stored)
	run.Foresee(ctx, need)
	held, err := d.TryHold(ctx, need)
	if err == nil && !held {
		_, err = d.Index(ctx)
	}
	return d, err
}

// checkSigns reports the first negative value of x, whose row 0 is row first of the data.
func checkSigns(x matrix.Matrix, first int) error {
	var indices []int32
	var values []float64
	for i := range dataset.SchemaOf(x).Rows {
		indices, values = dataset.StoredRow(values, x, i)
		for j, v := range values {
			if v >= 0 || v != v {
				continue
			}
			if indices != nil {
				j = int(indices[j])
			}
			return &matrix.CellError{Row: first + i, Column: j, Value: v,
				Problem: "is negative, and parts only add up; give amounts that are not centred, or use a PCA or an SVD"}
		}
	}
	return nil
}

func remarksOn(r *parts.Result, p parts.Problem, names []string) (remarks []matrix.Remark) {
	const nearlyAll = .9
	j := dataset.Largest(r.Norms)
	if share := (r.Norms[j] / r.Norm) * (r.Norms[j] / r.Norm); !p.KL && len(r.Norms) > 2 && share > nearlyAll {
		remarks = append(remarks, matrix.Warning.Remark("dominant-column",
			"column %s has %.3g%% of the sum of squares, so the others hardly shape the parts; if that comes from its unit, bring the columns to a like size, or use Options.Log1p",
			columns.Name(names, j), 100*share))
	}
	if !(r.Residual <= p.Tol) {
		remarks = append(remarks, matrix.Warning.Remark("not-converged",
			"stopped after %s with a residual of %.2g, above the tolerance of %.2g; more iterations would still change the parts",
			run.Counted(r.Iterations, "iteration"), r.Residual, p.Tol).See("Iterations"))
	}
	if used := slices.Index(r.Shares, 0); used >= 0 {
		remarks = append(remarks, matrix.Warning.Remark("parts-empty", "only %d of the %d parts are used; the others are zero", used, len(r.Shares)).See("K"))
	}
	return remarks
}
