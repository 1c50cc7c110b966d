package concept

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// entries holds rated entries and no others. Its offsets start at 0.
type entries = matrix.CSR[float64]

// Zeros says what a 0 means.
type Zeros string

// The meanings. By default a 0 is a rating if a sparse matrix stores it, and is
// unrated in a dense one with no NaN. Beside NaNs it is a rating, unless zeros
// are so many that they too may mark what is unrated: that is a [*matrix.AmbiguityError].
const (
	ZerosAuto    Zeros = ""
	ZerosRated   Zeros = "rated"
	ZerosUnrated Zeros = "unrated"
)

// rated is the rated entries of a matrix, and how they were told from the rest.
type rated struct {
	*matrix.CSR[float64]
	blanks, zeros int
	reading       Zeros // that was asked for or guessed
	guessed       bool
	shared        bool // the arrays are those of the matrix
}

// ownPattern returns the entries with offsets and indices of their own.
func (r rated) ownPattern(ctx context.Context) (*entries, error) {
	if !r.shared {
		return r.CSR, nil
	}
	if err := run.Take(ctx, ratedTask, sizeOf(r.CSR).pattern()); err != nil {
		return nil, err
	}
	return &entries{Rows: r.Rows, Cols: r.Cols, Offsets: slices.Clone(r.Offsets), Indices: slices.Clone(r.Indices), Values: r.Values}, nil
}

const ratedTask = "the rated entries"

// doubt reports a guess about the zeros that the values speak against.
func (r rated) doubt(predicting bool) error {
	const many = 0.05
	var saw string
	switch {
	case !r.guessed:
		return nil
	case r.reading == ZerosUnrated:
		// Unless ratings are predicted, the concepts are the same either way.
		if !predicting || slices.Min(r.Values) > 0 || slices.Max(r.Values) < 0 {
			return nil
		}
		saw = "no cell is empty, and 0 lies between the lowest rating and the highest"
	default:
		graded := slices.ContainsFunc(r.Values, func(v float64) bool { return v != 0 && v != 1 })
		if share := float64(r.zeros) / float64(r.Stored()); share < many || r.zeros <= r.blanks && (share <= 0.5 || !graded) {
			return nil
		}
		saw = "the table has " + run.Counted(r.blanks, "empty cell") + " and " + run.Counted(r.zeros, "zero")
	}
	return &matrix.AmbiguityError{Saw: saw, Readings: []matrix.Reading{
		{If: "0 means unrated", Use: "Options.Zeros unrated"},
		{If: "0 is a rating", Use: "Options.Zeros rated"},
	}}
}

func (r rated) remarks(predicting bool) []matrix.Remark {
	switch {
	case r.guessed && r.reading == ZerosRated:
		return []matrix.Remark{matrix.Decision.Remark("zeros-rated", "empty cells mark what is unrated, so those that hold 0 count as rated").See("Zeros")}
	case r.guessed && predicting:
		return []matrix.Remark{matrix.Decision.Remark("zeros-unrated", "the table has no empty cell, so its zeros are taken as unrated").See("Zeros")}
	}
	return nil
}

// Rated returns a copy of the entries of a that a fit takes as rated.
func Rated(a matrix.Matrix, zeros Zeros) (*matrix.CSR[float64], error) {
	ctx := run.Begin(context.Background(), 0)
	defer run.End(ctx)
	r, err := plainlyRated(ctx, a, zeros)
	if err == nil && r.shared {
		if err = run.Take(ctx, ratedTask, sizeOf(r.CSR).values()); err == nil {
			r.CSR, err = r.ownPattern(ctx)
		}
		if err == nil {
			r.Values = slices.Clone(r.Values)
		}
	}
	if err != nil {
		return nil, err
	}
	run.Leave(ctx, sizeOf(r.CSR).whole())
	return r.CSR, nil
}

// plainlyRated is ratedOf, but refuses a doubtful guess.
func plainlyRated(ctx context.Context, a matrix.Matrix, zeros Zeros) (rated, error) {
	r, err := ratedOf(ctx, a, zeros)
	if err == nil {
		err = r.doubt(false)
	}
	return r, err
}

// ratedOf returns the rated entries of a, of which there must be some. It copies
// them unless they are all of a sparse matrix.
func ratedOf(ctx context.Context, a matrix.Matrix, reading Zeros) (rated, error) {
	if reading != ZerosAuto && reading != ZerosRated && reading != ZerosUnrated {
		return rated{}, matrix.OptionErrorf("Zeros", "it is rated or unrated, and not %q", reading)
	}
	a, err := dataset.Values(a)
	if err != nil {
		return rated{}, err
	}
	schema := dataset.SchemaOf(a)
	var space []float64
	var blanks, zeros int
	for i := range schema.Rows {
		_, space = dataset.StoredRow(space, a, i)
		for _, v := range space {
			switch {
			case v == 0:
				zeros++
			case math.IsNaN(v):
				blanks++
			case math.IsInf(v, 0):
				column, value := dataset.NonFinite(a, i)
				return rated{}, &matrix.CellError{Row: i, Column: column, Value: value}
			}
		}
	}
	r := rated{blanks: blanks, zeros: zeros, reading: reading, guessed: reading == ZerosAuto && !schema.Sparse && zeros > 0}
	switch {
	case r.guessed && blanks > 0:
		r.reading = ZerosRated
	case r.guessed:
		r.reading = ZerosUnrated
	}
	count := dataset.Stored(a) - blanks
	if r.reading == ZerosUnrated {
		count -= zeros
	}
	if count == 0 {
		return rated{}, &matrix.ShapeError{Problem: "nothing is rated: every cell is empty or zero"}
	}
	if all, ok := a.(*entries); ok && count == len(all.Values) {
		r.CSR, r.shared = all, true
		return r, nil
	}
	if err := run.Take(ctx, ratedTask, size{rows: float64(schema.Rows), entries: float64(count)}.whole()); err != nil {
		return rated{}, err
	}
	r.CSR = dataset.NewSparse(schema.Rows, schema.Cols, count)
	for i := range schema.Rows {
		space = appendRated(r.CSR, space, a, i, r.reading != ZerosUnrated)
	}
	return r, nil
}

// appendRated adds row i of a to dst, and returns the scratch space.
func appendRated(dst *entries, space []float64, a matrix.Matrix, i int, keepZeros bool) []float64 {
	indices, values := dataset.StoredRow(space, a, i)
	for t, v := range values {
		if math.IsNaN(v) || v == 0 && !keepZeros {
			continue
		}
		j := int32(t)
		if indices != nil {
			j = indices[t]
		}
		dst.Indices, dst.Values = append(dst.Indices, j), append(dst.Values, v)
	}
	dst.Offsets = append(dst.Offsets, len(dst.Values))
	return values
}

// Split deals the rated entries of a into two matrices of its shape, for
// [Model.Evaluate]. Each row gives the share holdout of its entries to test, at
// random, but always keeps one. To say what a 0 means, give it the result of [Rated].
func Split(a matrix.Matrix, holdout float64, seed uint64) (train, test *matrix.CSR[float64], err error) {
	if !(holdout > 0 && holdout < 1) {
		return nil, nil, matrix.OptionErrorf("Holdout", "%g is out of range; give a share between 0 and 1, such as 0.2", holdout)
	}
	ctx := run.Begin(context.Background(), 0)
	defer run.End(ctx)
	r, err := plainlyRated(ctx, a, ZerosAuto)
	if err == nil {
		err = run.Check(ctx, "splitting the ratings", sizeOf(r.CSR).split(holdout))
	}
	if err != nil {
		return nil, nil, err
	}
	if train, test = split(r.CSR, holdout, rand.New(rand.NewPCG(seed, holdoutStream))); test.Stored() > 0 {
		run.Leave(ctx, sizeOf(r.CSR).split(holdout))
		return train, test, nil
	}
	for i := range r.Rows {
		if r.Offsets[i+1]-r.Offsets[i] > 1 {
			return nil, nil, matrix.OptionErrorf("Holdout", "%g of so few ratings is none; raise it to 0.5", holdout)
		}
	}
	return nil, nil, matrix.OptionErrorf("Holdout", "each row keeps one rating, and none has a second to hold out; leave it out")
}

// Each use of a seed draws from its own stream.
const (
	holdoutStream = iota + 1
	fitStream
	choiceStream
)

func split(all *entries, share float64, random *rand.Rand) (train, test *entries) {
	// Each row rounds its share at random; this leaves six standard deviations.
	likely := int(share*float64(all.Stored()) + 3*math.Sqrt(float64(all.Rows)))
	train, test = dataset.NewSparse(all.Rows, all.Cols, all.Stored()), dataset.NewSparse(all.Rows, all.Cols, likely)
	for i := range all.Rows {
		indices, values := all.Row(i)
		// Rounding at random keeps the share right over many short rows.
		wanted := min(int(share*float64(len(values))+random.Float64()), len(values)-1)
		for t, v := range values {
			to := train
			if random.IntN(len(values)-t) < wanted {
				to, wanted = test, wanted-1
			}
			to.Indices, to.Values = append(to.Indices, indices[t]), append(to.Values, v)
		}
		train.Offsets, test.Offsets = append(train.Offsets, len(train.Values)), append(test.Offsets, len(test.Values))
	}
	return train, test
}

// scale describes a set of ratings.
type scale struct {
	Mean float64 `json:"mean"`
	Low  float64 `json:"lowest"`
	High float64 `json:"highest"`
}

// clip brings a prediction into the range of the ratings.
func (s scale) clip(v float64) float64 { return min(max(v, s.Low), s.High) }

// standardize returns the ratings less their mean, in units of their spread.
func standardize(all *entries) (standard *entries, s scale, unit float64, err error) {
	s = scale{Low: slices.Min(all.Values), High: slices.Max(all.Values)}
	count, width := float64(len(all.Values)), s.High-s.Low
	if width > math.MaxFloat64/count {
		return nil, s, 0, &matrix.ShapeError{Problem: "the ratings are too far apart for float64; rescale them"}
	}
	sum := 0.0
	for _, v := range all.Values {
		sum += v - s.Low
	}
	s.Mean = s.Low + sum/count
	standard = &entries{Rows: all.Rows, Cols: all.Cols, Offsets: all.Offsets, Indices: all.Indices, Values: make([]float64, len(all.Values))}
	if width == 0 {
		return standard, s, 1, nil
	}
	squares := 0.0
	for _, v := range all.Values {
		deviation := (v - s.Mean) / width
		squares += deviation * deviation
	}
	unit = width * math.Sqrt(squares/count)
	for t, v := range all.Values {
		standard.Values[t] = (v - s.Mean) / unit
	}
	return standard, s, unit, nil
}
