package mds

import (
	"math"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/fitted/scaling"
	"github.com/eckart-go/eckart/matrix"
)

// stop says what was seen, and offers the distances that are computed from rows.
func (t *table) stop(saw string) error {
	return &matrix.AmbiguityError{Saw: columns.Subject(t.schema) + saw, Readings: []matrix.Reading{
		{If: "its rows are the amounts of species or the like", Use: "Options.Distance bray-curtis"},
		{If: "only presence and absence matter", Use: "Options.Distance jaccard"},
		{If: "its rows are measurements", Use: "Options.Distance euclidean"},
	}}
}

// guess chooses the distance from the first rows, or stops where an expert would ask.
func (t *table) guess(o Options) (Distance, []matrix.Remark, error) {
	if o.Matrix == "" && t.relates() {
		return Given, []matrix.Remark{matrix.Decision.Remark("distance-chosen", "the table relates its objects to each other, so it is taken as their distances").See("Distance")}, nil
	}
	if t.schema.Cols == 1 {
		return "", nil, &matrix.AmbiguityError{
			Saw:      "the table has one column of numbers, like a list of pairs with their distances; those must be given as a square matrix",
			Readings: []matrix.Reading{{If: "it is a measurement", Use: "Options.Distance euclidean"}},
		}
	}
	// These steps are there to make Euclidean distances fit for counts.
	p := o.Preprocess
	if !o.Scale && !p.Hellinger && p.Normalize != matrix.NormL2 && t.holdsAmounts() {
		return "", nil, t.stop("the table is not a matrix of distances, and its rows look like counts or shares, for which the usual distances give different maps")
	}
	return Euclidean, []matrix.Remark{matrix.Decision.Remark("distance-chosen", "the table is not a matrix of distances, so the Euclidean distances between its rows are used; the axes are then those of PCA").See("Distance")}, nil
}

// relates reports whether the table is square, or nearly, and its rows have the
// names of its columns; or is square with an empty diagonal, or symmetric.
func (t *table) relates() bool {
	n, cols := t.rows.Len(), t.schema.Cols
	if _, named := t.rowNames(t.head.Labels); named >= max(2, t.head.Len()/2) && n >= cols-1 && n <= cols+len(t.schema.LabelNames) {
		return true
	}
	if n != cols && n != cols+1 {
		return false
	}
	// A triangle without its diagonal has an empty column, which a reader leaves out.
	x, hollow, symmetric := t.head.Values, true, n == cols && n > 2
	for i := range min(t.head.Len(), cols) {
		hollow = hollow && (math.IsNaN(x.At(i, i)) || n == cols && math.Abs(x.At(i, i)) <= scaling.Agreement*math.Abs(x.At(i, (i+1)%cols)))
		for j := range i {
			symmetric = symmetric && !(math.Abs(x.At(i, j)-x.At(j, i)) > scaling.Agreement*math.Abs(x.At(i, j)))
		}
	}
	return hollow || symmetric
}

// holdsAmounts reports whether no value is negative, and they are all whole, often
// zero, or shares of one total.
func (t *table) holdsAmounts() bool {
	const often, rounding = 0.2, 0.01
	row, zeros := make([]float64, t.schema.Cols), 0
	whole, least, most := true, math.Inf(1), 0.0
	for i := range t.head.Len() {
		t.head.Values.CopyRow(row, i)
		sum := 0.0
		for _, v := range row {
			switch {
			case v < 0:
				return false
			case v == 0:
				zeros++
			case v > 0:
				whole, sum = whole && v == math.Trunc(v), sum+v
			}
		}
		least, most = min(least, sum), max(most, sum)
	}
	return whole || float64(zeros) >= often*float64(t.head.Len()*len(row)) || most-least <= rounding*most
}
