package concept

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/linear"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// SolverALS is alternating least squares, the engine of PredictRatings and Implicit.
const SolverALS matrix.Solver = "als"

const (
	defaultGain = 1e-5
	// leastPenalty, for standardized ratings, keeps the regressions well-conditioned.
	leastPenalty = 1e-6

	// The penalty is chosen on a share of the ratings. Few ratings are split again
	// and again, until enough are tested.
	validationShare               = 0.1
	enoughTested, mostValidations = 500, 20
)

// ratingFacts is what meta.json holds of a model that predicts ratings.
type ratingFacts struct {
	scale
	penalties
	ZeroIsRating bool `json:"zero_is_rating"`
}

// predictor is the rest of such a model.
type predictor struct {
	ratingFacts
	rowBiases, columnBiases []float64
	baseline                []float64 // the mean plus each column's bias
}

func (m *Model) setPredictor(rowBiases, columnBiases []float64) {
	p := &predictor{ratingFacts: *m.facts.Ratings, rowBiases: rowBiases, columnBiases: columnBiases}
	p.baseline = slices.Clone(columnBiases)
	floats.AddConst(p.Mean, p.baseline)
	m.predictor = p
	m.setDesign(p.penalties, p.baseline)
}

// regression is how a model of factors places new rows.
type regression struct {
	penalties
	offsets []float64
	design  func() (*design, error) // of all the columns
}

func (m *Model) setDesign(p penalties, offsets []float64) {
	m.regression = &regression{p, offsets, sync.OnceValues(func() (*design, error) {
		if err := run.Take(context.Background(), "placing new rows", 8*float64(m.K()+1)*float64(len(offsets))); err != nil {
			return nil, err
		}
		return newDesign(m.Components(), m.values, offsets, p), nil
	})}
}

// placeOne places a single row, with a design of just the columns that it has rated.
func (m *Model) placeOne(coordinates []float64, indices []int32, values []float64) (bias float64) {
	n := len(indices)
	vectors, offsets, places := matrix.NewDense[float64](m.K(), n, nil), make([]float64, n), make([]int32, n)
	for t, j := range indices {
		offsets[t], places[t] = m.regression.offsets[j], int32(t)
		for c := range vectors.Rows {
			vectors.Row(c)[t] = m.Components().At(c, int(j))
		}
	}
	d := newDesign(vectors, m.values, offsets, m.regression.penalties)
	bias, _ = d.place(coordinates, places, values, d.newWorkspace(n))
	return bias
}

// fitRatings fits biases and factors to the rated entries.
func (m *Model) fitRatings(ctx context.Context, r rated, input matrix.Contract, opts Options) error {
	k, tol := cmp.Or(opts.K, min(defaultFactors, r.Rows, r.Cols)), cmp.Or(opts.Tol, defaultGain)
	need := sizeOf(r.CSR).alternating(k, sizeOf(r.CSR).folds())
	if err := cmp.Or(convention.CheckK(k, r.Rows, r.Cols), run.Check(ctx, "predicting ratings", need)); err != nil {
		return err
	}
	standard, scale, unit, err := standardize(r.CSR)
	if err != nil {
		return err
	}
	f := &ratingFit{opts: opts, k: k, random: rand.New(rand.NewPCG(opts.Seed, fitStream)), remarks: &m.facts.Remarks}
	penalty := opts.Regularization / unit
	if opts.Regularization > 0 && !(penalty >= leastPenalty && penalty <= 1/leastPenalty/leastPenalty) {
		const inward = 1.06 // more than rounding to two digits can move a bound
		return matrix.OptionErrorf("Regularization",
			"%g is out of range; for these ratings give from %.2g to %.2g", opts.Regularization, leastPenalty*unit*inward, unit/leastPenalty/leastPenalty/inward)
	}
	s, p, err := f.solve(ctx, standard, penalty, tol)
	if err != nil {
		return err
	}
	m.noteUnsupported(s.columns.strengths, p.Factor)

	for _, v := range [][]float64{s.columns.strengths, s.errors, s.columns.biases, s.rows.biases, s.rows.coordinates.Data} {
		blas.Scale(unit, v)
	}
	if m.facts.Norm = blas.Norm(s.columns.strengths); math.IsInf(m.facts.Norm, 0) {
		return &matrix.ShapeError{Problem: "the ratings are too far apart for float64; rescale them"}
	}
	p.Factor *= unit
	m.setFactors(s, input, opts.Sign, tol)
	m.facts.Ratings = &ratingFacts{scale, p, r.reading != ZerosUnrated && scale.Low <= 0 && scale.High >= 0}
	m.setPredictor(s.rows.biases, s.columns.biases)
	// Dormant factors give a row or a column no direction.
	m.measure(opts.Threads, slices.Repeat([]float64{p.Factor}, r.Rows), slices.Repeat([]float64{p.Factor}, r.Cols))
	return nil
}

// noteUnsupported tells of the factors that are negligible beside a unit.
func (m *Model) noteUnsupported(strengths []float64, unit float64) {
	if used := slices.IndexFunc(strengths, func(v float64) bool { return v < 0.01*unit }); used >= 0 {
		m.facts.Add(matrix.Decision.Remark("concepts-unsupported",
			"the ratings support %d of the %d concepts; the regularization shrinks the rest to nearly nothing", used, len(strengths)).See("K"))
	}
}

// setFactors takes the concepts from an alternation.
func (m *Model) setFactors(s solution, input matrix.Contract, sign matrix.Sign, tol float64) {
	coordinates, v := s.rows.coordinates.Transpose(), s.columns.vectors
	convention.FixSigns(1, v, coordinates, sign, tol)
	m.values, m.errors, m.coordinates = s.columns.strengths, s.errors, coordinates.Transpose()
	m.facts.Solver, m.facts.Tol = SolverALS, tol
	m.linear = linear.New(linear.Spec{Input: input, Prefix: scorePrefix, Mean: make([]float64, v.Cols), Scale: slices.Repeat([]float64{1}, v.Cols), Components: v})
}

// ratingFit is one fit of standardized ratings, or of implicit feedback.
type ratingFit struct {
	opts    Options
	k       int
	random  *rand.Rand
	remarks *fitted.Remarks
}

func (f *ratingFit) alternation(ratings *entries, stage string) alternation {
	sweeps := 0
	return newAlternation(ratings, f.opts.Threads, func() {
		sweeps++
		f.opts.Progress.Report(stage, sweeps, 0)
	})
}

// solve fits the ratings with a penalty on the factors that it chooses if it is 0.
func (f *ratingFit) solve(ctx context.Context, ratings *entries, penalty, tol float64) (s solution, p penalties, err error) {
	whole := f.alternation(ratings, "fitting ratings")
	if s, err = whole.biases(ctx); err != nil {
		return s, p, err
	}
	columns, err := whole.start(ctx, f.k, s.columns.biases, f.random)
	if err == nil && penalty == 0 {
		// If all that the biases leave were noise, spread evenly, this would be
		// its largest singular value: the penalty that just fits none of it.
		noise := math.Sqrt(s.rows.loss/float64(ratings.Rows)) + math.Sqrt(s.rows.loss/float64(ratings.Cols))
		columns, penalty, err = f.validate(ctx, ratings, columns, max(noise, leastPenalty))
	}
	if err != nil {
		return s, p, err
	}
	p = penaltiesFor(penalty)
	s, err = whole.converge(ctx, columns, p, tol)
	return s, p, err
}

// fold is one split of the ratings, and its latest fit.
type fold struct {
	alternation
	test    *entries
	columns half
}

// validate lowers the penalty from above the noise, each fit starting from the
// one before, until the predictions of ratings that were set aside get worse.
// It returns the best penalty and a fit for it.
func (f *ratingFit) validate(ctx context.Context, ratings *entries, columns half, noise float64) (half, float64, error) {
	const (
		step, steps  = 0.8, 32
		roughGain    = 1e-3
		clearlyWorse = 1.002
	)
	var folds []*fold
	tested := 0
	for tested < enoughTested && len(folds) < mostValidations {
		train, test := split(ratings, validationShare, f.random)
		folds, tested = append(folds, &fold{f.alternation(train, "choosing the regularization"), test, columns}), tested+test.Stored()
	}
	if tested < enoughTested/2 {
		f.remarks.Add(matrix.Decision.Remark("few-ratings", "there are few ratings, so the regularization is the best over %d splits of them", len(folds)).See("Regularization"))
	}
	best, chosen, least := columns, noise, math.Inf(1)
	for i := range steps {
		penalty, miss := max(noise*math.Pow(step, float64(i-2)), leastPenalty), 0.0
		for _, fold := range folds {
			s, err := fold.converge(ctx, fold.columns, penaltiesFor(penalty), roughGain)
			if err != nil {
				return best, 0, err
			}
			fold.columns, miss = s.columns, miss+s.squaredError(fold.test)
		}
		if miss < least {
			best, chosen, least = folds[0].columns, penalty, miss
		}
		if miss > clearlyWorse*least || miss == 0 {
			break
		}
	}
	// The noise grows as the root of the number of ratings.
	return best, chosen / math.Sqrt(1-validationShare), nil
}
