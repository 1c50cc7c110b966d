package pca

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/eckart-go/eckart/internal/analysis/heldout"
	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// Summary is all that a PCA needs to know of some rows: their count, their
// mean, and a columns × columns matrix. Summaries of shards, or of rows that
// arrive over time, merge exactly, and any K, scaling or centring can be fitted
// from one without the rows. It never changes.
type Summary struct {
	rows    *solve.Summary
	input   matrix.Contract
	steps   steps.List
	reading []matrix.Remark
}

// Summarize reads a stream once. Of the options it uses Preprocess (without
// TFIDF, which depends on all the rows), Missing, Threads, Memory and Solver:
// the QR factor by default, or with [matrix.SolverCovariance] the scatter,
// which is faster but may not reach the tolerance for small components.
func Summarize(ctx context.Context, stream matrix.Stream, opts Options) (*Summary, error) {
	problem, err := opts.problem()
	err = cmp.Or(err, steps.CheckPortable(opts.Preprocess), convention.CheckChoice("Solver", opts.Solver, matrix.SolverQR, matrix.SolverCovariance))
	if err != nil {
		return nil, err
	}
	if opts.Missing.Fills() {
		return nil, errFillsSummary
	}
	if opts.Matrix.relates() {
		return nil, errMatrixSummary
	}
	if opts.Preprocess.TFIDF {
		return nil, &matrix.OptionError{Option: "TFIDF", Problem: "its factors depend on all the rows, so summaries that use it could not be merged"}
	}
	ctx = run.Begin(ctx, opts.Memory)
	defer run.End(ctx)
	data, err := dataset.Open(ctx, stream)
	if err == nil {
		err = steps.CheckRows(opts.Preprocess, data)
	}
	if err != nil {
		return nil, err
	}
	if data.Schema().Variants != nil {
		return nil, errSumsUpCalls
	}
	if err := opts.checkGenotypes(data.Schema()); err != nil {
		return nil, err
	}
	list, changed := steps.Over(data, opts.Preprocess)
	summary, err := solve.Summarize(ctx, changed, problem)
	if err != nil {
		return nil, err
	}
	input := fitted.ContractOf(data.Schema(), list)
	input.Values = opts.Preprocess.Values
	return &Summary{summary, input, list, data.Remarks()}, nil
}

// Merge returns the summary of all the rows of the parts. They must have the
// same preprocessing and the same columns, in any order if they are named. Columns
// of lists must have the same name; see [Summary.WithField].
func Merge(parts ...*Summary) (*Summary, error) {
	if len(parts) == 0 || slices.ContainsFunc(parts, (*Summary).empty) {
		return nil, errNoSummary
	}
	inner, all := make([]*solve.Summary, len(parts)), Summary{input: parts[0].input, steps: parts[0].steps}
	all.input.Sources = nil
	for i, part := range parts {
		all.input.Coding = cmp.Or(all.input.Coding, part.input.Coding)
		switch {
		case !slices.Equal(part.input.Steps, all.input.Steps):
			return nil, matrix.ShapeErrorf("parts 1 and %d were preprocessed differently", i+1)
		case cmp.Or(part.input.Coding, all.input.Coding) != all.input.Coding:
			return nil, matrix.ShapeErrorf(
				"part %d differs from those before it in the base of its indices, or the size or depth of its pictures; read them all alike", i+1)
		}
		places, _ := columns.Pair(part.input.LabelNames, all.input.LabelNames, false) // labels may share a name
		all.input.LabelNames = slices.Concat(all.input.LabelNames, columns.Unpaired(part.input.LabelNames, places))
		all.input.Sources = slices.Concat(all.input.Sources, part.input.Sources)
		rows := *part.rows
		var err error
		if rows.Names, err = fitted.NumberLike(all.input, rows.Names, part.input.Genes); err != nil {
			return nil, fmt.Errorf("parts 1 and %d: %w", i+1, err)
		}
		inner[i], all.reading = &rows, append(all.reading, part.reading...)
		if all.input.Field = cmp.Or(all.input.Field, part.input.Field); columns.OtherField(all.input.Field, part.input.Field) {
			stop := columns.AskFields("summaries", []string{all.input.Field, part.input.Field})
			stop.Readings[0].Use = fmt.Sprintf("Summary.WithField(%q) on part %d", all.input.Field, i+1)
			return nil, stop
		}
	}
	cols := all.input.Cols
	if err := run.Check(context.Background(), "merging the summaries", 8*float64(len(parts))*float64(cols)*float64(cols)+solve.MergeMemory(cols)); err != nil {
		return nil, err
	}
	merged, err := solve.Merge(0, inner...)
	if err != nil {
		return nil, err
	}
	all.rows, all.input.Names = merged, merged.Names
	return &all, nil
}

var (
	errNoSummary     = &matrix.ShapeError{Problem: "a summary is missing; make one with Summarize or LoadSummary"}
	errMatrixSummary = &matrix.OptionError{Option: "Matrix", Problem: "a summary is of rows, not of a covariance matrix"}
	errFillsSummary  = &matrix.OptionError{Option: "Missing", Problem: "filling gaps needs all the rows at once, so it does not go with summaries; choose drop"}
)

func (s *Summary) empty() bool { return s == nil || s.rows == nil }

// FitSummary gives the model that [Fit] gives for the summarized rows. The
// preprocessing and the solver are those of the summary.
func FitSummary(ctx context.Context, s *Summary, opts Options) (*Model, error) {
	problem, err := opts.problem()
	switch {
	case err != nil:
		return nil, err
	case opts.Matrix.relates():
		return nil, errMatrixSummary
	case s.empty():
		return nil, errNoSummary
	case opts.Choose == RuleCV:
		return nil, errNoRowsToValidate
	case opts.Missing.Fills():
		return nil, errFillsSummary
	case s.checkSteps(opts.Preprocess) != nil:
		return nil, s.checkSteps(opts.Preprocess)
	case opts.Solver == matrix.SolverKrylov || opts.Solver == matrix.SolverDense || opts.Solver == matrix.SolverPower:
		return nil, matrix.OptionErrorf("Solver", "%q needs the rows, and a summary does not hold them", opts.Solver)
	}
	ctx = run.Begin(ctx, opts.Memory)
	defer run.End(ctx)
	spectrum, err := solve.FromSummary(ctx, s.rows, problem)
	if err != nil {
		return nil, err
	}
	m := newModel(spectrum, s.input, s.steps, opts)
	m.facts.Reading = s.reading
	if !opts.NoHeldOut {
		if m.heldOut, err = heldout.Plan(ctx, nil, problem, spectrum); err != nil {
			return nil, err
		}
	}
	defer run.Leave(ctx, spectrum.Bytes())
	return m.finish(ctx, matrix.Schema{Cols: s.input.Cols, Element: s.rows.Element, Coding: s.input.Coding}, opts)
}

// Dims returns the number of summarized rows and of columns.
func (s *Summary) Dims() (rows, cols int) {
	rows, cols, _ = s.rows.Size()
	return rows, cols
}

// Contract describes the rows, as a model of them would.
func (s *Summary) Contract() matrix.Contract { return fitted.WithScores(s.input, "", 0) }

// Names returns the names of the columns, or nil if they have none.
func (s *Summary) Names() []string { return slices.Clone(s.rows.Names) }

// WithField returns the summary as if its rows had come from a column of lists of
// this name. It lets vectors of one kind be merged, whatever their files called them.
func (s *Summary) WithField(name string) *Summary {
	if s.empty() {
		return s
	}
	renamed := *s
	renamed.input.Field = name
	return &renamed
}

// Options returns the summary's Preprocess and Solver, with which more rows can
// be summarized for merging.
func (s *Summary) Options() Options {
	return Options{Preprocess: s.steps.Preprocess(), Solver: s.rows.Solver()}
}

// Remarks says how the rows were read, and which were left out.
func (s *Summary) Remarks() []matrix.Remark {
	kept, _ := s.Dims()
	return slices.Concat(s.reading, s.rows.Dropped.Remarks(kept))
}

// Complete returns options under which more rows can be summarized and merged with
// s: they get its preprocessing, and its solver unless they name one. Other
// preprocessing is an error.
func (s *Summary) Complete(opts Options) (Options, error) {
	if s.empty() {
		return opts, errNoSummary
	}
	like, err := s.Options(), s.checkSteps(opts.Preprocess)
	like.Preprocess.Values = cmp.Or(opts.Preprocess.Values, s.input.Values)
	opts.Preprocess, opts.Solver = like.Preprocess, cmp.Or(opts.Solver, like.Solver)
	return opts, err
}

// Add returns the summary of the rows of s and those of a stream, which it reads
// once with the options that [Summary.Complete] gives.
func (s *Summary) Add(ctx context.Context, stream matrix.Stream, opts Options) (*Summary, error) {
	opts, err := s.Complete(opts)
	if err != nil {
		return nil, err
	}
	more, err := Summarize(ctx, stream, opts)
	if err != nil {
		return nil, err
	}
	return Merge(s, more)
}

func (s *Summary) checkSteps(p matrix.Preprocess) error {
	err := steps.CheckPortable(p)
	if asked := steps.Select(p); err == nil && asked != nil && asked.Preprocess() != s.steps.Preprocess() {
		return &matrix.ShapeError{Problem: "it was made with other preprocessing; summarize its rows again with the steps that you want"}
	}
	return err
}

// Variances returns the variance of the summarized rows along each row of
// directions, and the sum of their columns' variances. The divisor is n.
func (s *Summary) Variances(directions *matrix.Dense[float64]) (along []float64, total float64, err error) {
	if s.empty() {
		return nil, 0, errNoSummary
	}
	if err := fitted.CheckBare(s.input, directions); err != nil {
		return nil, 0, err
	}
	// The scatter is FᵀF for a factor F.
	var left, right *matrix.Dense[float64]
	_, cols, count := s.rows.Size()
	if f := s.rows.Factor; f != nil {
		left = blas.Product(0, blas.N, blas.T, directions, f.F)
		right = left
		for i := range f.F.Rows {
			total += blas.Dot(f.F.Row(i), f.F.Row(i))
		}
	} else {
		left, right = blas.Product(0, blas.N, blas.N, directions, s.rows.Moments.Scatter), directions
		for j := range cols {
			total += s.rows.Moments.Scatter.At(j, j)
		}
	}
	for i := range left.Rows {
		along = append(along, max(0, blas.Dot(left.Row(i), right.Row(i)))/count)
	}
	return along, total / count, nil
}
