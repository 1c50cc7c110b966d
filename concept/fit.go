// Package concept reads a matrix of ratings or counts by its hidden concepts,
// and answers queries in their space: what to recommend, and what is alike.
//
// By default the concepts are the leading singular vectors, A ≈ U diag(s) Vᵀ,
// with zeros for what is unrated. A row q, known or new, then lies at q V, and
// q V Vᵀ scores every column for it. That ranks well, but a score is no rating.
// With PredictRatings the model is instead fitted to the rated entries alone:
//
//	rating(i, j) ≈ mean + bias(i) + bias(j) + (U diag(s) Vᵀ)(i, j)
//
// The rated entries of a sparse matrix are those that it stores. In a dense one
// NaN marks what is unrated; if it has no NaN, 0 does.
package concept

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted/linear"
	"github.com/eckart-go/eckart/internal/fitted/prep"
	"github.com/eckart-go/eckart/internal/run/budget"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/matrix"
)

// Options configure a fit. The zero value keeps 90% of the energy.
type Options struct {
	// At most one of these says how many concepts to keep.
	K      int
	Energy float64 // the fewest whose squared strengths reach this share of ‖A‖²

	// PredictRatings fits biases and K factors, by default 20, to the rated
	// entries, by alternating least squares. It does not go with Energy,
	// Preprocess or Solver.
	PredictRatings bool
	// Regularization is the penalty on the factors' squares under
	// PredictRatings, in the units of the ratings. If 0, it is the one that best
	// predicts a tenth of the ratings from the rest.
	Regularization float64

	// ColumnTitles and RowTitles give longer names to the columns and rows of a
	// stream, by their own names. The model keeps them.
	ColumnTitles, RowTitles map[string]string

	Preprocess matrix.Preprocess
	Sign       matrix.Sign // applies to the columns of V; those of U follow

	// Tol is the relative error allowed in a singular value, as in package svd.
	// Under PredictRatings it is the relative gain in a sweep that ends the fit,
	// by default 1e-5.
	Tol    float64
	Solver matrix.Solver
	Seed   uint64

	Threads  int   // 0 for every processor; the result does not depend on it
	Memory   int64 // in bytes; 0 for three quarters of the machine's
	Progress matrix.Progress
}

const (
	defaultEnergy  = 0.9
	defaultFactors = 20
)

func (o Options) problem() solve.Problem {
	p := solve.Problem{
		K: o.K, Share: o.Energy, ShareOption: "Energy", Tol: o.Tol, Solver: o.Solver, Sign: o.Sign,
		Seed: o.Seed, Threads: o.Threads, Memory: o.Memory, Progress: o.Progress,
	}
	if o.K == 0 && o.Energy == 0 {
		p.Share = defaultEnergy
	}
	return p
}

func (o Options) check() error {
	refuse := func(option, problem string) error { return &matrix.OptionError{Option: option, Problem: problem} }
	switch {
	case !(o.Regularization >= 0 && o.Regularization <= math.MaxFloat64):
		return refuse("Regularization", fmt.Sprintf("%g is out of range; give a positive number", o.Regularization))
	case !o.PredictRatings && o.Regularization != 0:
		return refuse("Regularization", "it applies only to the prediction of ratings")
	case !o.PredictRatings:
	case o.Energy != 0:
		return refuse("Energy", "the energy of the unrated entries is unknown, so give the number of concepts to predict ratings")
	case o.Solver != matrix.SolverAuto:
		return refuse("Solver", "ratings are always predicted by alternating least squares")
	case o.Preprocess != matrix.Preprocess{}:
		return refuse("PredictRatings", "ratings are predicted as they are, with no preprocessing")
	}
	return cmp.Or(o.problem().Check(), prep.Check(o.Preprocess))
}

// Fit finds the concepts of a. Its rows and columns have no names.
func Fit(ctx context.Context, a matrix.Matrix, opts Options) (*Model, error) {
	if err := dataset.Validate(a); err != nil {
		return nil, err
	}
	return FitStream(ctx, dataset.StreamOf(a), opts)
}

// FitStream is [Fit] for a stream, which it holds in memory. The first label
// column names the rows.
func FitStream(ctx context.Context, stream matrix.Stream, opts Options) (*Model, error) {
	if err := cmp.Or(opts.check(), dataset.CheckSchema(stream)); err != nil {
		return nil, err
	}
	all, err := dataset.Collect(ctx, stream, opts.Memory)
	switch {
	case err != nil:
		return nil, err
	case all.Weights != nil:
		return nil, &matrix.ShapeError{Problem: "concepts are fitted to rows without weights"}
	}
	r, err := ratedOf(all.Values, opts.Memory)
	if err != nil {
		return nil, dataset.Locate(stream, err)
	}
	m := &Model{facts: facts{Rows: r.Rows, Rated: r.Stored(), Sign: linear.SignName(opts.Sign)}, offsets: r.Offsets, indices: r.Indices}
	names := slices.Clone(stream.Schema().Names)
	if len(all.Labels) > 0 {
		m.facts.RowNames = slices.Clone(all.Labels[0])
	}
	switch {
	case opts.PredictRatings:
		err = m.fitRatings(ctx, r, names, opts)
	case r.blanks:
		err = m.fitSingular(ctx, dataset.StreamOf(r.CSR), names, opts)
		if cell, ok := errors.AsType[*matrix.CellError](err); ok {
			cell.Place = "" // the copy does not know it
		}
	default:
		err = m.fitSingular(ctx, dataset.InMemory(stream, all), names, opts)
	}
	if err != nil {
		return nil, dataset.Locate(stream, err)
	}
	m.facts.ColumnTitles = m.entitle(names, opts.ColumnTitles, "ColumnTitles", "column")
	m.facts.RowTitles = m.entitle(m.facts.RowNames, opts.RowTitles, "RowTitles", "row")
	return m, nil
}

// fitSingular takes the concepts from the SVD of a stream in memory.
func (m *Model) fitSingular(ctx context.Context, stream matrix.Stream, names []string, opts Options) error {
	steps, stream, err := prep.Fit(ctx, stream, opts.Preprocess, opts.Threads, opts.Memory)
	if err != nil {
		return err
	}
	all, err := dataset.Collect(ctx, stream, opts.Memory)
	if err != nil {
		return err
	}
	s, err := solve.Solve(ctx, dataset.InMemory(stream, all), opts.problem())
	if err != nil {
		return err
	}
	k := len(s.Values)
	if s.Norm == 0 {
		return &matrix.ShapeError{Problem: "every value is zero, so there are no concepts"}
	}
	if err := budget.Check("the rows' coordinates", dataset.Bytes(all.Values)+8*float64(k)*float64(s.Rows+3*len(s.Mean)), opts.Memory); err != nil {
		return err
	}
	m.facts.Norm, m.facts.Solver, m.facts.Tol, m.values, m.errors = s.Norm, s.Solver, s.Tol, s.Values, s.Errors
	m.facts.Warnings = linear.ConvertWarnings[linear.Warning](s.Warnings)
	spec := linear.Spec{Names: names, Mean: s.Mean, Scale: s.Scale, Components: s.Right.Slice(0, k, 0, s.Right.Cols)}
	if m.coordinates, err = linear.New(spec).Transform(ctx, opts.Threads, all.Values, nil); err != nil {
		return err
	}
	spec.Steps = steps
	m.linear = linear.New(spec)
	m.measure(opts.Threads, dataset.Lengths(opts.Threads, all.Values), s.Norms)
	return nil
}

// entitle returns the title of each name, and warns if none has one.
func (m *Model) entitle(names []string, titles map[string]string, option, noun string) []string {
	if titles == nil {
		return nil
	}
	list, found := make([]string, len(names)), false
	for i, name := range names {
		list[i] = titles[name]
		found = found || list[i] != ""
	}
	if !found {
		m.warn(option, "no "+noun+" has a name among those of the titles")
		return nil
	}
	return list
}

func (m *Model) warn(option, text string) {
	m.facts.Warnings = append(m.facts.Warnings, linear.Warning{Text: text, Option: option})
}

// measure sets the lengths of the rows and columns in concept space, from their
// lengths in the data.
func (m *Model) measure(threads int, rowNorms, columnNorms []float64) {
	m.rowLengths = dataset.Lengths(threads, m.coordinates)
	for i, norm := range rowNorms {
		m.rowLengths[i] = m.significant(m.rowLengths[i], norm)
	}
	scaled := m.Components().Transpose()
	m.columnLengths = make([]float64, scaled.Rows)
	for j, norm := range columnNorms {
		row := scaled.Row(j)
		for c, value := range m.values {
			row[c] *= value
		}
		m.columnLengths[j] = m.significant(blas.Norm(row), norm)
	}
}

// significant returns the length that a vector of the given norm keeps in
// concept space, or 0 if that is within the error of the concepts: its
// direction is then noise, and so would be any cosine.
func (m *Model) significant(length, norm float64) float64 {
	const largestDoubt = 1e-4
	if norm == 0 || length <= min(max(m.facts.Tol, 1e-12), largestDoubt)*norm {
		return 0
	}
	return length
}
