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
// With Implicit the values count events, such as plays or purchases. The model is
// then fitted to 1 where there was an event and 0 elsewhere, and trusts a cell the
// more, the higher its count.
//
// The rated entries of a sparse matrix are those that it stores. In a dense one
// NaN marks what is unrated; if it has no NaN, 0 does. [Zeros] changes that.
package concept

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/linear"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/matrix"
)

// Options configure a fit. The zero value keeps the number of concepts, up to
// 100, that best ranks entries which were set aside. If the matrix is too small
// or too full for that, and under TFIDF, it keeps 90% of the energy, with that cap.
type Options struct {
	// At most one of these says how many concepts to keep.
	K      int
	Energy float64 // the fewest whose squared strengths reach this share of ‖A‖²

	// PredictRatings fits biases and K factors, by default 20, to the rated
	// entries, by alternating least squares. It does not go with Energy,
	// Preprocess or Solver.
	PredictRatings bool
	// Implicit fits K factors, by default 32, to counts of events, by the
	// confidence-weighted alternating least squares of Hu, Koren and Volinsky. A 0 is
	// no event. It goes with no more of the other options than PredictRatings does.
	Implicit bool
	// Regularization is the penalty on the factors' squares. Under PredictRatings it is
	// in the units of the ratings and, if 0, the one that best predicts a tenth of them
	// from the rest. Under Implicit, 0 is for the one that best recommends a fifth of the events.
	Regularization float64
	// Confidence is how much more a cell with the median count weighs than an empty one,
	// which weighs 1, under Implicit. If 0, it is chosen as the Regularization is.
	Confidence float64

	Zeros Zeros
	// Wide says that each column is an item. Without it, a table that seems to
	// list one rating in each row gives a [*matrix.AmbiguityError].
	Wide bool

	// ColumnTitles and RowTitles give longer names to the columns and rows of a
	// stream, by their own names. The model keeps them.
	ColumnTitles, RowTitles map[string]string

	// Preprocess is by default none, but for rows that were read from text files. Those
	// get Log1p, TFIDF and Normalize l2, unless RawCounts is set.
	Preprocess matrix.Preprocess
	RawCounts  bool
	Sign       matrix.Sign // applies to the columns of V; those of U follow

	// Tol is the relative error allowed in a singular value, as in package svd.
	// Under PredictRatings it is the relative gain in a sweep that ends the fit,
	// by default 1e-5. So it is under Implicit, by default 1e-4.
	Tol    float64
	Solver matrix.Solver
	Seed   uint64

	Threads  int   // 0 for every processor; the result does not depend on it
	Memory   int64 // in bytes; 0 for three quarters of the machine's
	Progress matrix.Progress
}

const (
	scorePrefix    = "C"
	defaultFactors = 20
)

// Entries says what the fit takes the values of a list for. Put it in the Expect of the
// options that read the list, as [Model.Contract] does for new rows.
func (o Options) Entries() matrix.Entries {
	switch {
	case o.Implicit:
		return matrix.EventCounts
	case o.PredictRatings:
		return matrix.Ratings
	}
	return ""
}

func (o Options) problem() solve.Problem {
	return solve.Problem{
		K: o.K, Share: o.Energy, ShareOption: "Energy", Tol: o.Tol, Solver: o.Solver, Sign: o.Sign,
		Seed: o.Seed, Threads: o.Threads, Progress: o.Progress,
	}
}

func (o Options) check() error {
	switch {
	case !(o.Regularization >= 0 && o.Regularization <= math.MaxFloat64):
		return matrix.OptionErrorf("Regularization", "%g is out of range; give a positive number", o.Regularization)
	case !(o.Confidence == 0 || o.Confidence >= 1/mostConfidence && o.Confidence <= mostConfidence):
		return matrix.OptionErrorf("Confidence", "%g is out of range; give from %g to %g", o.Confidence, 1/mostConfidence, mostConfidence)
	case o.Implicit:
		if err := o.checkImplicit(); err != nil {
			return err
		}
	case o.Confidence != 0:
		return matrix.OptionErrorf("Confidence", "it goes with Options.Implicit")
	case !o.PredictRatings && o.Regularization != 0:
		return matrix.OptionErrorf("Regularization", "it goes with Options.PredictRatings or Options.Implicit")
	case !o.PredictRatings:
	case o.Energy != 0:
		return matrix.OptionErrorf("Energy", "the energy of the unrated entries is unknown, so give the number of concepts to predict ratings")
	case o.Solver != matrix.SolverAuto:
		return matrix.OptionErrorf("Solver", "ratings are always predicted by alternating least squares")
	case o.Preprocess != matrix.Preprocess{}:
		return matrix.OptionErrorf("PredictRatings", "ratings are predicted as they are, with no preprocessing")
	}
	return cmp.Or(o.problem().Check(), steps.CheckPortable(o.Preprocess))
}

// Fit finds the concepts of a. If a is a [matrix.Table], the model keeps the
// names of its rows and columns.
func Fit(ctx context.Context, a matrix.Matrix, opts Options) (*Model, error) {
	return FitStream(ctx, matrix.TableOf(a).Stream(), opts)
}

// FitStream is [Fit] for a stream, which it holds in memory. The label column
// of its schema's ID names the rows.
func FitStream(ctx context.Context, stream matrix.Stream, opts Options) (*Model, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	if opts.Implicit {
		opts.Zeros = ZerosUnrated
	}
	ctx = run.Begin(ctx, opts.Memory)
	defer run.End(ctx)
	all, err := dataset.Collect(ctx, stream)
	switch {
	case err != nil && stream != nil:
		return nil, run.Then(err, stream.Schema(), opts.Need)
	case err != nil:
		return nil, err
	case all.Weights != nil:
		return nil, &matrix.ShapeError{Problem: "concepts are fitted to rows without weights"}
	}
	schema := all.Schema()
	opts, weighted := opts.forDocuments(schema)
	run.Foresee(ctx, opts.Need(schema, dataset.Stored(all.Values)))
	if !opts.Wide {
		if err := checkLayout(ctx, all); err != nil {
			return nil, err
		}
	}
	r, err := ratedOf(ctx, all.Values, opts.Zeros)
	if err == nil {
		err = r.doubt(opts.PredictRatings)
	}
	if err != nil {
		return nil, dataset.Locate(all, err)
	}
	s, names := sizeOf(r.CSR), nameBytes*float64(len(all.Names)+len(all.RowNames()))
	if err := run.Take(ctx, "the names", names); err != nil {
		return nil, err
	}
	m := &Model{facts: facts{Rows: r.Rows, Rated: r.Stored(), Zeros: r.reading, Sign: linear.SignName(opts.Sign)}}
	m.facts.RowNames, m.facts.Reading = slices.Clone(all.RowNames()), all.Remarks()
	m.facts.Add(append(weighted, r.remarks(opts.PredictRatings)...)...)
	input := fitted.ContractOf(schema, steps.Select(opts.Preprocess))
	if m.facts.ColumnTitles, err = entitle(input.Names, opts.ColumnTitles, "ColumnTitles", "column"); err != nil {
		return nil, err
	}
	if m.facts.RowTitles, err = entitle(m.facts.RowNames, opts.RowTitles, "RowTitles", "row"); err != nil {
		return nil, err
	}
	switch {
	case opts.PredictRatings:
		err = m.fitRatings(ctx, r, input, opts)
	case opts.Implicit:
		err = m.fitImplicit(ctx, r.CSR, input, opts)
	case r.blanks > 0:
		err = m.fitSingular(ctx, dataset.Of(matrix.Block{Values: r.CSR}), r.CSR, input, opts)
	default:
		err = m.fitSingular(ctx, dataset.Of(all.Block), r.CSR, input, opts)
	}
	if cell, ok := errors.AsType[*matrix.CellError](err); ok {
		cell.Place = all.Locate(cell.Row, cell.Column)
	}
	if err == nil {
		r.CSR, err = r.ownPattern(ctx)
	}
	if err != nil {
		return nil, err
	}
	m.offsets, m.indices = r.Offsets, r.Indices
	m.setAxes()
	run.Leave(ctx, s.model(m.K())+s.pattern()+names)
	return m, nil
}

// fitSingular takes the concepts from the SVD of rows in memory.
func (m *Model) fitSingular(ctx context.Context, data *dataset.Set, r *entries, input matrix.Contract, opts Options) error {
	fit, err := steps.Fit(ctx, data, steps.Options{Preprocess: opts.Preprocess, Threads: opts.Threads})
	if err != nil {
		return err
	}
	list, data := fit.List, fit.Rows
	m.facts.Add(fit.Remarks()...)
	all, err := data.Hold(ctx)
	if err != nil {
		return err
	}
	run.Foresee(ctx, opts.fitting(data.Schema(), sizeOf(r))+sizeOf(r).pattern())
	s, err := spectrum(ctx, data, r, list, input.Tokenizer != "", opts)
	if err != nil {
		return err
	}
	k := len(s.Values)
	if s.Norm == 0 {
		return &matrix.ShapeError{Problem: "every value is zero, so there are no concepts"}
	}
	scratch := placingScratch(data.Schema())
	run.Foresee(ctx, sizeOf(r).pattern())
	if err := run.Take(ctx, "the rows' coordinates", sizeOf(r).placing(k)+scratch); err != nil {
		return err
	}
	m.facts.Norm, m.facts.Solver, m.facts.Tol, m.values, m.errors = s.Norm, s.Solver, s.Tol, s.Values, s.Errors
	m.facts.Add(s.Remarks...)
	spec := linear.Spec{Input: input, Prefix: scorePrefix, Mean: s.Mean, Scale: s.Scale, Components: s.Right.Slice(0, k, 0, s.Right.Cols)}
	if m.coordinates, err = linear.New(spec).Transform(ctx, run.Workers(ctx, opts.Threads, scratch), all.Values, nil); err != nil {
		return err
	}
	spec.Steps = list
	m.linear = linear.New(spec)
	m.measure(opts.Threads, dataset.Lengths(opts.Threads, all.Values), s.Norms)
	return nil
}

// entitle returns the title of each name, of which some must have one.
func entitle(names []string, titles map[string]string, option, noun string) ([]string, error) {
	if titles == nil {
		return nil, nil
	}
	list, found := make([]string, len(names)), false
	for i, name := range names {
		list[i] = titles[name]
		found = found || list[i] != ""
	}
	if !found {
		return nil, matrix.OptionErrorf(option, "no %s has a name among those of the titles; give the titles of the %ss, or none", noun, noun)
	}
	return list, nil
}

// measure sets the lengths of the rows and columns in concept space, from their
// lengths in the data.
func (m *Model) measure(threads int, rowNorms, columnNorms []float64) {
	m.rowLengths = dataset.Lengths(threads, m.coordinates)
	for i, norm := range rowNorms {
		m.rowLengths[i] = m.significant(m.rowLengths[i], norm)
	}
	vector := make([]float64, m.K())
	m.columnLengths = make([]float64, len(columnNorms))
	for j, norm := range columnNorms {
		m.columnLengths[j] = m.significant(blas.Norm(m.columnVector(vector, j)), norm)
	}
}

// columnVector writes where column j lies, and returns dst.
func (m *Model) columnVector(dst []float64, j int) []float64 {
	for c, strength := range m.values {
		dst[c] = m.Components().At(c, j) * strength
	}
	return dst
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
