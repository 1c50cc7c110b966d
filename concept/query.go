package concept

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Profile is a row, known or new, placed in a model's concept space. It never
// changes, and is safe for concurrent use.
type Profile struct {
	model        *Model
	row          int // -1 for a query
	vector       []float64
	length, bias float64
	rated        []int32
	remarks      []matrix.Remark
}

func checkIndex(noun string, i, n int) error {
	if i < 0 || i >= n {
		return matrix.ShapeErrorf("there is no %s with index %d; the indices are from 0 to %d", noun, i, n-1)
	}
	return nil
}

// Row returns the profile of row i of the fit.
func (m *Model) Row(i int) (*Profile, error) {
	if err := checkIndex("row", i, m.facts.Rows); err != nil {
		return nil, err
	}
	p := &Profile{model: m, row: i, vector: m.coordinates.Row(i), length: m.rowLengths[i], rated: m.ratedBy(i)}
	if m.predictor != nil {
		p.bias = m.predictor.rowBiases[i]
	}
	return p, nil
}

// Query returns the profile of a new row, which has rated the columns with these
// indices so. It is placed just as the rows of the fit are, preprocessing included.
// Under PredictRatings an empty query is a cold start, which gets the biases.
func (m *Model) Query(ratings map[int]float64) (*Profile, error) {
	indices, values := make([]int32, 0, len(ratings)), make([]float64, 0, len(ratings))
	for _, j := range slices.Sorted(maps.Keys(ratings)) {
		if err := checkIndex("column", j, m.Components().Cols); err != nil {
			return nil, err
		}
		if ratings[j] != 0 || m.facts.Implicit == nil { // a count of 0 is no event
			indices, values = append(indices, int32(j)), append(values, ratings[j])
		}
	}
	p, err := m.place(indices, values)
	if cell, ok := errors.AsType[*matrix.CellError](err); ok {
		cell.Place = m.placeInQuery(cell.Column)
	}
	return p, err
}

// place returns the profile of a new row. It keeps the indices, and destroys the values.
func (m *Model) place(indices []int32, values []float64) (*Profile, error) {
	p := &Profile{model: m, row: -1, vector: make([]float64, m.K()), rated: indices}
	for t, v := range values {
		if v*0 != 0 {
			return nil, &matrix.CellError{Column: int(indices[t]), Value: v}
		}
		if m.predictor != nil && m.predictor.foreign(v) {
			problem := fmt.Sprintf("is far outside the ratings of the fit, which are from %g to %g", m.predictor.Low, m.predictor.High)
			return nil, &matrix.CellError{Column: int(indices[t]), Value: v, Problem: problem}
		}
	}
	var norm float64
	switch {
	case m.predictor != nil:
		p.bias = m.placeOne(p.vector, indices, values)
		norm, p.remarks = m.predictor.Factor, m.predictor.checkRange(values)
	case m.facts.Implicit != nil:
		if err := m.placeCounts(p.vector, indices, values); err != nil {
			return nil, err
		}
		norm = 1
	default:
		if err := m.linear.Preprocess(indices, values); err != nil {
			return nil, err
		}
		project(p.vector, m.Components(), indices, values)
		norm = blas.Norm(values)
	}
	length := blas.Norm(p.vector)
	if !(length+math.Abs(p.bias)+norm <= math.MaxFloat64) {
		return nil, tooLarge()
	}
	p.length = m.significant(length, norm)
	return p, nil
}

// QueryRow is [Model.Query] for a whole row, with a value for each column in order.
// NaN is unrated, and so is 0 unless it could have been a rating in the fit.
func (m *Model) QueryRow(row []float64) (*Profile, error) {
	if cols := m.Components().Cols; len(row) != cols {
		return nil, matrix.ShapeErrorf("the query has %s, but the model has %s; give one for each, in order, with 0 for what is unrated",
			run.Counted(len(row), "value"), run.Counted(cols, "column"))
	}
	ratings := map[int]float64{}
	for j, v := range row {
		if !math.IsNaN(v) && (v != 0 || m.zeroIsRating()) {
			ratings[j] = v
		}
	}
	return m.Query(ratings)
}

// zeroIsRating reports whether a 0 in a whole row is a rating.
func (m *Model) zeroIsRating() bool {
	if m.predictor != nil {
		return m.predictor.ZeroIsRating
	}
	return m.facts.Zeros == ZerosRated
}

// project adds to dst the coordinates of a sparse row along the rows of v.
func project(dst []float64, v *matrix.Dense[float64], indices []int32, values []float64) {
	for c := range dst {
		concept := v.Row(c)
		for t, j := range indices {
			dst[c] += values[t] * concept[j]
		}
	}
}

func (m *Model) placeInQuery(j int) string {
	if m.linear.Input.Names == nil {
		return fmt.Sprintf("the query, at index %d", j)
	}
	return fmt.Sprintf("the query, at %q", m.linear.Input.Names[j])
}

// foreign reports whether a rating must be on another scale. One that is a
// little outside may just be a grade that nobody gave.
func (s scale) foreign(v float64) bool { return math.Abs(v-s.clip(v)) > (s.High-s.Low)/2 }

func (s scale) checkRange(values []float64) []matrix.Remark {
	for _, v := range values {
		if v != s.clip(v) {
			return []matrix.Remark{matrix.Decision.Remark("rating-out-of-range", "the rating %g is taken as it is, though those of the fit are from %g to %g", v, s.Low, s.High)}
		}
	}
	return nil
}

// Vector returns the k coordinates.
func (p *Profile) Vector() []float64 { return slices.Clone(p.vector) }

// Bias returns how much higher than others the row rates: 0 unless the model
// predicts ratings.
func (p *Profile) Bias() float64 { return p.bias }

// Remarks returns what the caller should know about the recommendations.
func (p *Profile) Remarks() []matrix.Remark {
	if !p.hasScores() {
		return []matrix.Remark{matrix.Warning.Remark("outside-concepts", "%s", p.model.outside("row", len(p.rated) > 0, "all its scores are 0"))}
	}
	return slices.Clone(p.remarks)
}

// score writes the scores of some columns, starting at from, without clipping.
func (p *Profile) score(dst []float64, from int) {
	v := p.model.Components()
	if predictor := p.model.predictor; predictor != nil {
		for j := range dst {
			dst[j] = predictor.baseline[from+j] + p.bias
		}
	} else if clear(dst); p.length == 0 {
		return
	}
	blas.Gemv(blas.T, 1, v.Slice(0, v.Rows, from, from+len(dst)), p.vector, 1, dst)
}

// size returns how large the terms of a score can be.
func (p *Profile) size() float64 {
	if predictor := p.model.predictor; predictor != nil {
		return p.length + (predictor.High - predictor.Low)
	}
	return p.length
}

// Score returns the score that [Profile.Recommend] gives column j.
func (p *Profile) Score(j int) (float64, error) {
	if err := checkIndex("column", j, p.model.Components().Cols); err != nil {
		return 0, err
	}
	return p.model.clip(p.exactScore(j)), nil
}

// hasScores reports whether some columns suit the row better than others.
func (p *Profile) hasScores() bool { return p.length != 0 || p.model.predictor != nil }

// exactScore is the score of column j by which every list goes, without clipping.
func (p *Profile) exactScore(j int) float64 {
	if !p.hasScores() {
		return 0
	}
	column := slices.Grow(make([]float64, 0, 128), len(p.vector))[:len(p.vector)]
	p.model.copyColumn(column, j)
	return p.scoreOf(j, column)
}

// scoreOf is exactScore, given the column's entries of V.
func (p *Profile) scoreOf(j int, column []float64) float64 {
	score := blas.Dot(p.vector, column)
	if predictor := p.model.predictor; predictor != nil {
		score += predictor.baseline[j] + p.bias
	}
	return score
}

// slack bounds how far a score in float64 may lie below an exact one of its level.
func (p *Profile) slack() float64 {
	terms := p.size()
	if predictor := p.model.predictor; predictor != nil {
		terms += math.Abs(predictor.Mean)
	}
	return p.size()/levels + float64(len(p.vector)+4)*0x1p-51*terms
}

// copyColumn writes the entries that V has for column j.
func (m *Model) copyColumn(dst []float64, j int) {
	v := m.Components()
	for c := range dst {
		dst[c] = v.Data[c*v.Stride+j]
	}
}

// Scores returns the [Profile.Score] of every column: the row, mapped back from concept space.
func (p *Profile) Scores() []float64 {
	scores := make([]float64, p.model.Components().Cols)
	p.score(scores, 0)
	for j, score := range scores {
		scores[j] = p.model.clip(score)
	}
	return scores
}

func (m *Model) clip(score float64) float64 {
	if m.predictor == nil {
		return score
	}
	return m.predictor.clip(score)
}

// Recommend lists the best columns that the row has not rated. A score is an
// entry of q V Vᵀ, for the preprocessed row q. Under PredictRatings it is the
// predicted rating, which is brought into the range of the fit after the ranking.
// Under Implicit it is a preference, from about 0 to 1. But for predicted ratings,
// a row that lies outside every concept is an error, as no column is
// better for it than another.
func (p *Profile) Recommend(opts RankOptions) (_ []Item, err error) {
	if !p.hasScores() {
		return nil, &matrix.ShapeError{Problem: p.model.outside("row", len(p.rated) > 0, "nothing can be recommended for it")}
	}
	items, ok := p.screen(opts)
	if !ok {
		items, err = p.rankColumns(opts, refiner{p.exactScore, p.slack()}, p.score)
	}
	if err != nil {
		return nil, err
	}
	return p.model.recommended(items), nil
}

// recommended completes a ranked list of columns.
func (m *Model) recommended(items []Item) []Item {
	for i := range items {
		items[i].Score = m.clip(items[i].Score)
	}
	return named(m.columns, items)
}

func (p *Profile) rankColumns(opts RankOptions, exact refiner, score func(dst []float64, from int)) ([]Item, error) {
	return rank(p.model.Components().Cols, p.size(), opts, exact, func(dst []float64, from int) {
		score(dst, from)
		if !opts.IncludeRated {
			exclude(dst, from, p.rated)
		}
	})
}

// Similar lists the other rows by their cosine with this one in concept space.
// A row that lies outside every concept has cosine 0 with all.
func (p *Profile) Similar(opts RankOptions) ([]Item, error) {
	if err := p.model.checkCosines(); err != nil {
		return nil, err
	}
	if p.length == 0 {
		return nil, &matrix.ShapeError{Problem: p.model.outside("row", len(p.rated) > 0, "nothing is like it")}
	}
	all, direction := p.model.coordinates, unit(p.vector, p.length)
	items, err := rank(all.Rows, 1, opts, refiner{}, func(dst []float64, from int) {
		blas.Gemv(blas.N, 1, all.Slice(from, from+len(dst), 0, all.Cols), direction, 0, dst)
		toCosines(dst, p.model.rowLengths[from:], p.row-from)
	})
	if err != nil {
		return nil, err
	}
	return named(p.model.rows, items), nil
}

// ColumnVector returns where column j lies in concept space: its row of V diag(s).
func (m *Model) ColumnVector(j int) ([]float64, error) {
	if err := checkIndex("column", j, m.Components().Cols); err != nil {
		return nil, err
	}
	return m.columnVector(make([]float64, m.K()), j), nil
}

// SimilarColumns lists the other columns by their cosine with column j. The
// columns lie at V diag(s), as the rows do at U diag(s).
func (m *Model) SimilarColumns(j int, opts RankOptions) ([]Item, error) {
	v := m.Components()
	if err := cmp.Or(checkIndex("column", j, v.Cols), m.checkCosines()); err != nil {
		return nil, err
	}
	if m.columnLengths[j] == 0 {
		return nil, &matrix.ShapeError{Problem: m.outside("column", slices.Contains(m.indices, int32(j)), "nothing is like it")}
	}
	weights := unit(m.columnVector(make([]float64, v.Rows), j), m.columnLengths[j])
	for c, strength := range m.values {
		weights[c] *= strength
	}
	items, err := rank(v.Cols, 1, opts, refiner{}, func(dst []float64, from int) {
		blas.Gemv(blas.T, 1, v.Slice(0, v.Rows, from, from+len(dst)), weights, 0, dst)
		toCosines(dst, m.columnLengths[from:], j-from)
	})
	if err != nil {
		return nil, err
	}
	return named(m.columns, items), nil
}

// outside says why a row or column has no place in concept space, and what follows.
func (m *Model) outside(noun string, rated bool, effect string) string {
	cure := "a model with more concepts may reach it"
	switch {
	case !rated:
		return "the " + noun + " has no rated entry, so " + effect
	case m.regression != nil:
		cure = "a model with a lower Options.Regularization may reach it"
	}
	return "the " + noun + " lies outside every concept, so " + effect + "; " + cure
}

// unit returns vector over its length.
func unit(vector []float64, length float64) []float64 {
	direction := make([]float64, len(vector))
	for c, v := range vector {
		direction[c] = v / length
	}
	return direction
}

// toCosines divides products with a unit vector by the lengths, and excludes self.
func toCosines(products, lengths []float64, self int) {
	for i, product := range products {
		switch {
		case i == self:
			products[i] = excluded
		case lengths[i] == 0:
			products[i] = 0
		default:
			products[i] = min(max(product/lengths[i], -1), 1)
		}
	}
}
