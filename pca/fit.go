// Package pca finds the principal components of dense or sparse data, in
// memory or from a stream of rows, and encodes new rows with them.
//
// With X the rows after any preprocessing and w their weights, a fit is the
// truncated SVD of
//
//	diag(√w) (X - 1 meanᵀ) diag(1/scale) ≈ U diag(s) Vᵀ.
//
// The components are the rows of Vᵀ, in descending order of s, and component i
// explains the variance sᵢ²/(n - 1), where n is the sum of the weights. Each sᵢ
// is within the tolerance of the true value, relatively, or within rounding of
// the largest; a fit that cannot promise that fails.
package pca

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/analysis/heldout"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/linear"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/matrix"
)

// Options configure a fit. The zero value is the usual PCA.
type Options struct {
	// At most one of these says how many components to keep. With none, dense
	// data with at most 2,000 rows or columns keeps its numerical rank, and
	// other data 50 components.
	K        int
	Variance float64 // the fewest that explain this share of the total
	Choose   Rule    // those that stand out from noise
	// DefaultK, if not 0, is how many to keep with none of those, or as many as there are.
	DefaultK int

	Matrix Matrix // what the numbers are
	// Observations is how many rows a covariance matrix came from. Without it
	// the model has 0 rows, and its singular values are standard deviations.
	Observations int

	Genotypes GenotypeOptions // for the rows of a PLINK .bed or a VCF

	Preprocess matrix.Preprocess
	NoCenter   bool // leave the means in
	Scale      bool // divide each column by its standard deviation
	Population bool // divide variances by n, not n - 1
	Whiten     bool // give every score a variance of 1
	UnitOutput bool // bring each row of scores to length 1
	Sign       matrix.Sign
	Missing    Missing
	Covariance bool // keep the covariance matrix for [Model.Covariance]
	// NoHeldOut leaves out what [LimitHeldOut] needs: a copy of small data, or
	// a sample of large data that has under 20 rows for each column.
	NoHeldOut bool

	// Tol is the relative error allowed in a singular value. The default is
	// 1e-6, or 1e-4 for float32 and float16 data.
	Tol float64
	// RankTol, if not 0, makes the numerical rank count the singular values
	// above RankTol times the largest.
	RankTol float64
	Solver  matrix.Solver
	Seed    uint64 // for the Krylov engine's start

	Threads  int   // 0 for every processor; the result does not depend on it
	Memory   int64 // in bytes; 0 for three quarters of the machine's
	Progress matrix.Progress
}

func (o Options) problem() (solve.Problem, error) {
	p := solve.Problem{
		Center: !o.NoCenter, Scale: o.Scale, Statistical: true, DDOF: 1,
		K: o.K, Share: o.Variance, ShareOption: "Variance", All: o.Choose != "",
		Tol: o.Tol, RankTol: o.RankTol, Solver: o.Solver, Sign: o.Sign,
		Missing: map[Missing]solve.Missing{MissingDrop: solve.MissingDrop, MissingDropFew: solve.MissingDropFew}[o.Missing],
		Tail:    true, Covariance: o.Covariance,
		Seed: o.Seed, Threads: o.Threads, Progress: o.Progress,
	}
	if o.Population {
		p.DDOF = 0
	}
	if o.Missing.Fills() { // only rows with no values at all are left to drop
		p.Missing = solve.MissingDrop
	}
	return p, cmp.Or(p.Check(), fitted.CheckMissing(o.Missing), o.checkRule(), o.checkMatrix(), steps.Check(o.Preprocess))
}

// Need returns about how many bytes a fit to such rows needs beside those that it
// holds, if they store so many entries. It errs on the high side.
func (o Options) Need(schema matrix.Schema, stored int) float64 {
	problem, _ := o.problem() // whose fault the call itself reports
	return steps.Memory(o.Preprocess, schema, stored) + solve.Memory(problem, o.analysed(schema))
}

// analysed describes the rows after the steps, as far as that is known before.
func (o Options) analysed(schema matrix.Schema) matrix.Schema {
	schema.Cols = min(schema.Cols, cmp.Or(o.Preprocess.TopVariable, schema.Cols))
	schema.Sparse = schema.Sparse && !o.Preprocess.CLR && !o.Preprocess.VST
	return schema
}

// Fit finds the principal components of the rows of x. If x is a [matrix.Table],
// the fit uses its weights and keeps its names.
func Fit(ctx context.Context, x matrix.Matrix, opts Options) (*Model, error) {
	return FitStream(ctx, matrix.TableOf(x).Stream(), opts)
}

// FitStream is [Fit] for a stream of rows. Tall data takes one pass, in memory
// that does not grow with the rows, and a second only if it proves too
// ill-conditioned for the fastest engine.
func FitStream(ctx context.Context, stream matrix.Stream, opts Options) (*Model, error) {
	problem, err := opts.problem()
	if err != nil {
		return nil, err
	}
	ctx = run.Begin(ctx, opts.Memory)
	defer run.End(ctx)
	stream = steps.Whole(opts.Preprocess, stream)
	return dataset.Use(ctx, stream, func(data *dataset.Set) (*Model, error) { return fitSet(ctx, stream, data, opts, problem) })
}

func fitSet(ctx context.Context, stream matrix.Stream, data *dataset.Set, opts Options, problem solve.Problem) (*Model, error) {
	if err := opts.checkGenotypes(data.Schema()); err != nil {
		return nil, err
	}
	if opts.Choose == RuleCV {
		if data.Remote() != nil {
			return nil, errNoRowsToValidate
		}
		data.Repeat(ctx)
	}
	if data.Schema().Variants != nil {
		return fitGenotypes(ctx, data, opts, problem)
	}
	if opts.Matrix.relates() {
		return fitCovariance(ctx, data, opts, problem)
	}
	err := opts.readAhead(ctx, data)
	var gaps filling
	if filled, done := stream.(*imputed); done {
		gaps = filled.filling
	} else if err == nil && opts.Missing.Fills() {
		gaps, err = fill(ctx, data, opts, problem)
		data = gaps.of(data)
	}
	if err != nil {
		return nil, err
	}
	if opts.Choose == RuleCV && opts.Missing == MissingFit && gaps.change != nil {
		return nil, opts.Choose.refuse("the gaps were filled from the other cells, which would give away those that it holds out; choose with Options.Missing drop or mean, and give the result as Options.K")
	}
	schema := data.Schema()
	if opts.Choose != "" && schema.Sparse && schema.Rows < opts.analysed(schema).Cols && opts.Solver == matrix.SolverAuto {
		return nil, opts.Choose.refuse("it needs the whole spectrum, which for wide sparse data takes a dense copy; name the dense solver to allow that")
	}
	if schema.Sparse { // it is held, and perhaps copied, before the solver speaks for itself
		run.Foresee(ctx, solve.Memory(problem, opts.analysed(schema)))
	}
	fit, err := opts.preprocess(ctx, data, &problem)
	if err != nil {
		return nil, opts.explain(ctx, data, err)
	}
	spectrum, err := solve.Solve(ctx, fit.Rows, problem)
	if err != nil {
		return nil, opts.explain(ctx, data, err)
	}
	spectrum.Remarks = slices.Concat(gaps.remarks, fit.Remarks(), spectrum.Remarks)
	input := fitted.ContractOf(schema, fit.List)
	input.Values = opts.Preprocess.Values
	input.Counts = schema.Counts || opts.Preprocess.VST || opts.Preprocess.MinCells > 0 || steps.Filters(opts.Preprocess)
	m := newModel(rescaled(spectrum, fit.Scale), input, fit.List, opts)
	m.facts.Reading = data.Remarks()
	if err := opts.checkRows(ctx, data, spectrum.Rows+spectrum.Dropped); err != nil {
		return nil, err
	}
	if m.validation, err = opts.crossValidate(ctx, fit.Rows, problem, spectrum); err != nil {
		return nil, err
	}
	if !opts.NoHeldOut {
		if m.heldOut, err = heldout.Plan(ctx, fit.Rows, problem, spectrum); err != nil {
			return nil, err
		}
	}
	defer run.Leave(ctx, spectrum.Bytes()+m.heldOut.Bytes())
	return m.finish(ctx, schema, opts)
}

// readAhead holds rows that come only once, if they prove so few that the fit may
// want another look at them.
func (o Options) readAhead(ctx context.Context, data *dataset.Set) error {
	schema := data.Schema()
	if data.Again() || schema.Sparse || schema.Cols > 2000 { // the solver holds these two kinds
		return nil
	}
	rows := o.squareRows(data)
	if !o.NoHeldOut {
		rows = max(rows, heldout.Rows(schema.Cols))
	}
	if rows == 0 {
		return nil
	}
	if err := data.Peek(ctx, rows+1); !run.Refused(err) {
		return err
	}
	return nil
}

func newModel(s *solve.Spectrum, input matrix.Contract, list steps.List, opts Options) *Model {
	f := facts{
		Rows: s.Rows, Dropped: s.Dropped, Count: s.Count, DDOF: 1,
		Center: !opts.NoCenter, Scale: opts.Scale, Whiten: opts.Whiten, Sign: linear.SignName(opts.Sign),
		Solver: s.Solver, Tol: s.Tol, Rank: s.Rank, RankKnown: s.RankKnown,
		Tail: s.Tail, TailEstimated: s.TailEstimated,
	}
	f.Add(s.Remarks...)
	if opts.Population {
		f.DDOF = 0
	}
	f.TotalVariance = f.variance(s.Norm)
	m := &Model{facts: f, values: s.Values, errors: s.Errors, rest: s.Rest, columnVariance: f.variances(s.Norms), covariance: s.Gram}
	if s.Gram != nil {
		for i := range s.Gram.Data {
			s.Gram.Data[i] /= f.Count - f.DDOF
		}
	}
	m.setMap(linear.Spec{Input: input, Prefix: scorePrefix, Steps: list, Mean: s.Mean, Scale: s.Scale, Components: s.Right, UnitOutput: opts.UnitOutput})
	return m
}

// finish checks a new model, cuts it by the rule, and adds the advice.
func (m *Model) finish(ctx context.Context, schema matrix.Schema, opts Options) (_ *Model, err error) {
	if total := m.facts.TotalVariance; math.IsInf(total, 0) || m.values[0] > 0 && total < 1e-300 {
		return nil, &matrix.OptionError{Option: "Scale", Problem: "the variances are beyond the range of float64; scale the columns, or multiply the data by a constant"}
	}
	if opts.Choose != "" {
		if err := run.Take(ctx, "the components", dataset.Bytes(m.Components())); err != nil {
			return nil, err
		}
		if m, err = m.choose(ctx, opts); err != nil {
			return nil, err
		}
	}
	m.advise(schema)
	return m, nil
}
