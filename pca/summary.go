package pca

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted/prep"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// Summary is all that a PCA needs to know of some rows: their count, their
// mean, and a columns × columns matrix. Summaries of shards, or of rows that
// arrive over time, merge exactly, and any K, scaling or centring can be fitted
// from one without the rows. It never changes.
type Summary struct {
	rows       *solve.Summary
	preprocess matrix.Preprocess
}

// Summarize reads a stream once. Of the options it uses Preprocess (without
// TFIDF, which depends on all the rows), Missing, Threads, Memory and Solver:
// the QR factor by default, or with [matrix.SolverCovariance] the scatter,
// which is faster but may not reach the tolerance for small components.
func Summarize(ctx context.Context, stream matrix.Stream, opts Options) (*Summary, error) {
	problem, err := opts.problem()
	err = cmp.Or(err, dataset.CheckSchema(stream), convention.CheckChoice("Solver", opts.Solver, matrix.SolverQR, matrix.SolverCovariance))
	if err != nil {
		return nil, err
	}
	if opts.Missing.fills() {
		return nil, errFillsSummary
	}
	if opts.Preprocess.TFIDF {
		return nil, &matrix.OptionError{Option: "TFIDF", Problem: "its factors depend on all the rows, so summaries that use it could not be merged"}
	}
	summary, err := solve.Summarize(ctx, prep.Steps{Preprocess: opts.Preprocess}.Stream(stream), problem)
	if err != nil {
		return nil, err
	}
	return &Summary{summary, opts.Preprocess}, nil
}

// Merge returns the summary of all the rows of the parts. They must have the
// same preprocessing and the same columns, in any order if they are named.
func Merge(parts ...*Summary) (*Summary, error) {
	if len(parts) == 0 || slices.ContainsFunc(parts, (*Summary).empty) {
		return nil, errNoSummary
	}
	inner := make([]*solve.Summary, len(parts))
	for i, part := range parts {
		if inner[i] = part.rows; part.preprocess != parts[0].preprocess {
			return nil, &matrix.ShapeError{Problem: fmt.Sprintf("parts 1 and %d were preprocessed differently", i+1)}
		}
	}
	merged, err := solve.Merge(0, inner...)
	if err != nil {
		return nil, err
	}
	return &Summary{merged, parts[0].preprocess}, nil
}

var (
	errNoSummary    = &matrix.ShapeError{Problem: "a summary is missing; make one with Summarize or LoadSummary"}
	errFillsSummary = &matrix.OptionError{Option: "Missing", Problem: "filling gaps needs all the rows at once, so it does not go with summaries; choose drop"}
)

func (s *Summary) empty() bool { return s == nil || s.rows == nil }

// FitSummary gives the model that [Fit] gives for the summarized rows. The
// preprocessing and the solver are those of the summary.
func FitSummary(ctx context.Context, s *Summary, opts Options) (*Model, error) {
	problem, err := opts.problem()
	switch {
	case err != nil:
		return nil, err
	case s.empty():
		return nil, errNoSummary
	case opts.Missing.fills():
		return nil, errFillsSummary
	case opts.Preprocess != matrix.Preprocess{} && opts.Preprocess != s.preprocess:
		return nil, &matrix.ShapeError{Problem: "the summary was made with other preprocessing; summarize the rows again with the steps wanted"}
	case opts.Solver == matrix.SolverKrylov || opts.Solver == matrix.SolverDense || opts.Solver == matrix.SolverPower:
		return nil, &matrix.OptionError{Option: "Solver", Problem: fmt.Sprintf("%q needs the rows, and a summary does not hold them", opts.Solver)}
	}
	spectrum, err := solve.SolveSummary(ctx, s.rows, problem)
	if err != nil {
		return nil, err
	}
	return newModel(ctx, spectrum, s.rows.Names, prep.Steps{Preprocess: s.preprocess}, opts)
}

// Dims returns the number of summarized rows and of columns.
func (s *Summary) Dims() (rows, cols int) {
	rows, cols, _ = s.rows.Size()
	return rows, cols
}

// Names returns the names of the columns, or nil if they have none.
func (s *Summary) Names() []string { return slices.Clone(s.rows.Names) }

// Options returns the summary's Preprocess and Solver, with which more rows can
// be summarized for merging.
func (s *Summary) Options() Options {
	return Options{Preprocess: s.preprocess, Solver: s.rows.Solver()}
}

// Warnings says which rows were left out.
func (s *Summary) Warnings() []matrix.Warning {
	kept, _ := s.Dims()
	return s.rows.Dropped.Warnings(kept)
}
