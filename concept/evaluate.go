package concept

import (
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// EvaluateOptions configure an evaluation.
type EvaluateOptions struct {
	Top     int   // the length of each row's list; 0 for 10
	Threads int   // 0 for every processor; the result does not depend on it
	Memory  int64 // in bytes; 0 for three quarters of the machine's
}

// Quality says how well one method foresaw the test entries. A hit is a listed
// column that the row has rated in the test, whatever the rating.
type Quality struct {
	Precision float64 // hits over Top, averaged over the rows that are tested
	Recall    float64 // hits over the row's test entries, averaged likewise
	RMSE      float64 // the root mean square error of the ratings, or NaN if none are predicted
}

// Evaluation compares a model with the baselines that it should beat.
type Evaluation struct {
	K             int // the concepts of the model that was tested
	Top           int
	Rows, Entries int // that were tested

	Model      Quality
	Popularity Quality // lists what most rows have rated, and predicts the mean
	Biases     Quality // the mean plus a bias for each row and each column
	Remarks    []matrix.Remark
}

// Evaluate tests the model on ratings that it has not seen. train is the matrix
// that it was fitted to, which the baselines learn from. test has the same rows
// and columns, and after them may have new ones, which are cold starts. An entry
// that is also in train is left out, with a remark. If test is a [matrix.Table],
// its rows and columns are matched by name instead.
func (m *Model) Evaluate(ctx context.Context, train, test matrix.Matrix, opts EvaluateOptions) (*Evaluation, error) {
	top, err := listLength(opts.Top)
	if err != nil {
		return nil, err
	}
	ctx = run.Begin(ctx, opts.Memory)
	defer run.End(ctx)
	e := &Evaluation{K: m.K(), Top: top}
	values, err := dataset.Values(test)
	if err != nil {
		return nil, err
	}
	rows, cols := m.Dims()
	own, schema := size{float64(rows), float64(cols), float64(m.Rated())}, dataset.SchemaOf(values)
	other := size{float64(rows + schema.Rows), float64(cols + schema.Cols), float64(dataset.Stored(values))}
	lists := own.lists(top) + own.catalogue(m.K())
	run.Foresee(ctx, own.whole()+other.whole()+own.evaluating(other)+lists)
	if values != test {
		test, e.Remarks, err = m.align(ctx, matrix.TableOf(test))
	}
	if err != nil {
		return nil, err
	}
	seen, err := ratedOf(ctx, train, m.facts.Zeros)
	if err != nil {
		return nil, err
	}
	held, err := ratedOf(ctx, test, m.facts.Zeros)
	if err != nil {
		return nil, err
	}
	switch {
	case seen.Cols != cols || !slices.Equal(seen.Offsets, m.offsets) || !slices.Equal(seen.Indices, m.indices):
		return nil, &matrix.ShapeError{Problem: "the training matrix is not the one that the model was fitted to"}
	case held.Rows < rows || held.Cols < cols:
		return nil, matrix.ShapeErrorf("the test matrix is %d × %d, but needs the model's %d rows and %d columns", held.Rows, held.Cols, rows, cols)
	}
	if err := run.Check(ctx, "the test", own.evaluating(sizeOf(held.CSR))+lists); err != nil {
		return nil, err
	}
	t := &trial{model: m, test: m.unseen(held.CSR), top: top}
	e.Entries = t.test.Stored()
	switch repeats := held.Stored() - e.Entries; {
	case e.Entries == 0:
		return nil, &matrix.ShapeError{Problem: "every test entry is also in the training data, so it tests nothing"}
	case repeats > 0:
		e.Remarks = append(e.Remarks, matrix.Decision.Remark("test-overlaps", "%d of the test entries are also in the training data, and are left out", repeats))
	}
	if err := t.learnBaselines(ctx, seen.CSR, opts.Threads); err != nil {
		return nil, err
	}
	return e, t.run(ctx, e, run.Workers(ctx, opts.Threads, deskBytes(m.K())+own.lists(top)))
}

// Holdout tests a fit on a share of each row's ratings in a, the matrix that the model was
// fitted to with those options. The model has seen them all, so the test is of a second fit,
// to the rest. That takes the model's preprocessing, and makes its other choices anew.
func (m *Model) Holdout(ctx context.Context, a matrix.Matrix, share float64, fit Options, opts EvaluateOptions) (*Evaluation, error) {
	ctx = run.Begin(ctx, opts.Memory)
	defer run.End(ctx)
	rated, err := Rated(a, fit.Zeros)
	if err != nil {
		return nil, err
	}
	train, test, err := Split(rated, share, fit.Seed)
	if err != nil {
		return nil, err
	}
	fit.ColumnTitles, fit.RowTitles, fit.Preprocess = nil, nil, m.Options().Preprocess
	second, err := Fit(ctx, train, fit)
	if err != nil {
		return nil, err
	}
	if fit.Progress != nil {
		fit.Progress("testing", 0, 0)
	}
	return second.Evaluate(ctx, train, test, opts)
}

// unseen returns the entries of test that the fit did not have.
func (m *Model) unseen(test *entries) *entries {
	kept := dataset.NewSparse(test.Rows, test.Cols, test.Stored())
	for i := range test.Rows {
		indices, values := test.Row(i)
		for t, j := range indices {
			if i >= m.facts.Rows || !has(m.ratedBy(i), j) {
				kept.Indices, kept.Values = append(kept.Indices, j), append(kept.Values, values[t])
			}
		}
		kept.Offsets = append(kept.Offsets, len(kept.Values))
	}
	return kept
}

func has(sorted []int32, j int32) bool {
	_, found := slices.BinarySearch(sorted, j)
	return found
}

// The methods on trial.
const (
	byModel = iota
	byPopularity
	byBiases
	methods
)

// trial is an evaluation under way.
type trial struct {
	model *Model
	test  *entries
	top   int

	scale
	unit                    float64   // the spread of the ratings
	rowBiases, columnBiases []float64 // of the baseline, in that unit
	popular, liked          []Item    // every column, by its count and by its bias
}

func (t *trial) learnBaselines(ctx context.Context, train *entries, threads int) error {
	standard, scale, unit, err := standardize(train)
	if err != nil {
		return err
	}
	s, err := newAlternation(standard, threads, func() {}).biases(ctx)
	if err != nil {
		return err
	}
	t.scale, t.unit, t.rowBiases, t.columnBiases = scale, unit, s.rows.biases, s.columns.biases
	counts := make([]float64, train.Cols)
	for _, j := range train.Indices {
		counts[j]++
	}
	order := func(scores []float64) []Item {
		l := newLeaders(len(scores), 1)
		l.heap = make([]candidate, 0, len(scores))
		l.scan(scores, 0, refiner{})
		return l.final(nil)
	}
	t.popular, t.liked = order(counts), order(t.columnBiases)
	return nil
}

// tally holds sums: of precisions, of recalls, and of squared errors in the trial's unit.
type tally [methods]struct{ precision, recall, squares float64 }

func (t *trial) run(ctx context.Context, e *Evaluation, threads int) error {
	var tested []int
	for i := range t.test.Rows {
		if t.test.Offsets[i+1] > t.test.Offsets[i] {
			tested = append(tested, i)
		}
	}
	batches := slices.Collect(slices.Chunk(tested, batchOfLists))
	tallies, desks, catalogue := make([]tally, len(batches)), make([]*desk, par.Threads(threads)), newCatalogue(t.model)
	err := par.Try(ctx, threads, len(batches), func(worker, task int) error {
		if desks[worker] == nil {
			desks[worker] = catalogue.newDesk(RankOptions{Top: t.top})
		}
		profiles := make([]*Profile, len(batches[task]))
		for at, i := range batches[task] {
			profiles[at] = t.profile(i)
		}
		for at, list := range desks[worker].recommend(profiles) {
			t.judge(&tallies[task], batches[task][at], profiles[at], list.final(nil))
		}
		return nil
	})
	e.Rows = len(tested)
	for method, q := range [methods]*Quality{&e.Model, &e.Popularity, &e.Biases} {
		squares := 0.0
		for _, sums := range tallies {
			q.Precision, q.Recall, squares = q.Precision+sums[method].precision, q.Recall+sums[method].recall, squares+sums[method].squares
		}
		q.Precision, q.Recall, q.RMSE = q.Precision/float64(e.Rows), q.Recall/float64(e.Rows), t.unit*math.Sqrt(squares/float64(e.Entries))
		if t.model.predictor == nil {
			q.RMSE = math.NaN()
		}
	}
	return err
}

// profile returns that of a known row, or of a row that has rated nothing.
func (t *trial) profile(i int) *Profile {
	if p, err := t.model.Row(i); err == nil {
		return p
	}
	return &Profile{model: t.model, row: -1, vector: make([]float64, t.model.K())}
}

// judge adds the outcome for row i.
func (t *trial) judge(sums *tally, i int, p *Profile, recommended []Item) {
	indices, values := t.test.Row(i)
	for method, list := range [methods][]Item{recommended, t.popular, t.liked} {
		listed, hits := 0, 0.0
		for _, item := range list {
			if j := int32(item.Index); !has(p.rated, j) {
				if has(indices, j) {
					hits++
				}
				if listed++; listed == t.top {
					break
				}
			}
		}
		sums[method].precision += hits / float64(t.top)
		sums[method].recall += hits / float64(len(indices))
	}
	if t.model.predictor == nil {
		return
	}
	biasOf := func(biases []float64, at int) float64 {
		if at >= len(biases) {
			return 0
		}
		return t.unit * biases[at]
	}
	for at, j := range indices {
		predicted, err := p.Score(int(j))
		if err != nil { // a new column
			predicted = t.clip(t.Mean + p.bias)
		}
		baseline := t.clip(t.Mean + biasOf(t.rowBiases, i) + biasOf(t.columnBiases, int(j)))
		for method, guess := range [methods]float64{predicted, t.Mean, baseline} {
			miss := (values[at] - guess) / t.unit
			sums[method].squares += miss * miss
		}
	}
}
