package pca

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/matrix"
)

// squareRows returns how many rows the data can have and yet be a table that
// relates its columns to each other, or 0 if a fit need not ask. A bare matrix in
// memory is what its caller says it is.
func (o Options) squareRows(data *dataset.Set) int {
	s := data.Schema()
	told := s.Names != nil || len(s.Sources) > 0
	if o.Matrix != "" || !told || s.Sparse || s.Pixels != (matrix.PixelLayout{}) || data.Remote() != nil || s.Cols < 2 {
		return 0
	}
	most := s.Cols
	if s.Names != nil && len(s.LabelNames) > 0 { // the columns of some rows may be set aside or left out
		most += len(s.LabelNames) + side
	}
	if s.Rows != 0 && (s.Rows < s.Cols || s.Rows > most) {
		return 0
	}
	return most
}

// side is how many rows and columns of a table are evidence enough.
const side = 64

// checkRows stops at a table that relates its columns to each other. It has this
// many rows, or 0 if that is not known.
func (o Options) checkRows(ctx context.Context, data *dataset.Set, rows int) error {
	most := o.squareRows(data)
	if most == 0 || !data.Again() {
		return nil
	}
	schema := data.Schema()
	if rows = cmp.Or(rows, schema.Rows); rows != 0 && (rows < schema.Cols || rows > most) {
		return nil
	}
	top, err := data.Head(ctx, side)
	if err != nil {
		return err
	}
	named, n := matchNames(top.Labels, schema), min(side, schema.Cols)
	twins := len(named.rows) >= max(2, min(schema.Cols, top.Len()/2))
	var corner *matrix.Dense[float64]
	switch {
	case twins:
		corner = named.square(top)
	case top.Len() == n && (rows == 0 || rows == schema.Cols):
		corner = matrix.NewDense[float64](n, n, nil)
		for at := range corner.Data {
			corner.Data[at] = top.Values.At(at/n, at%n)
		}
	default:
		return nil
	}
	gaps := slices.ContainsFunc(corner.Data, math.IsNaN)
	triangle := isTriangle(corner)
	if mirror(corner) > 0 && !triangle && !twins { // what was mirrored is no evidence
		return nil
	}
	corner, _ = withoutEmpty(corner)
	kind := relation(corner, twins)
	if kind == "" {
		return nil
	}
	subject := columns.Subject(schema) + "the table"
	asRows := matrix.Reading{If: "its rows are observations", Use: "Options.Matrix rows"}
	if gaps && !o.Missing.Fills() {
		asRows = matrix.Reading{If: "its rows are observations with gaps", Use: "Options.Matrix rows Options.Missing mean"}
	}
	if kind == "distances" {
		return &matrix.AmbiguityError{
			Saw:      subject + " is symmetric with zeros on its diagonal, like a matrix of distances",
			Readings: []matrix.Reading{{If: "it holds distances", Use: "classical scaling (eckart mds)"}, asRows},
		}
	}
	shape := " is square and symmetric, like"
	if triangle {
		shape = " is like one triangle of"
	}
	return &matrix.AmbiguityError{
		Saw:      subject + shape + " a matrix of " + kind,
		Readings: []matrix.Reading{{If: "it holds " + kind, Use: "Options.Matrix " + strings.TrimSuffix(kind, "s")}, asRows},
	}
}

// explain returns the stop of [Options.checkRows], if there is one, in place of the
// error of a fit: the gaps of a triangle are not missing values.
func (o Options) explain(ctx context.Context, data *dataset.Set, err error) error {
	if !errors.As(err, new(*matrix.CellError)) && !errors.As(err, new(*matrix.OptionError)) && !errors.As(err, new(*matrix.ShapeError)) {
		return err // the fault is not in the numbers, so they are not read again
	}
	if stop := o.checkRows(ctx, data, 0); errors.As(stop, new(*matrix.AmbiguityError)) {
		return stop
	}
	return err
}

// relation returns "correlations", "covariances" or "distances" if a square matrix
// is evidently that. Twins says that its rows have the names of its columns.
// Without that, its symmetry must be beyond chance: several different values
// must each be mirrored, and more if they are whole numbers.
func relation(a *matrix.Dense[float64], twins bool) string {
	ones, zeros, bounded, whole := true, true, true, true
	pairs, positive, distinct := 0, 0, map[float64]bool{}
	for i := range a.Rows {
		ones, zeros = ones && math.Abs(a.At(i, i)-1) <= agreement, zeros && a.At(i, i) == 0
		for j, v := range a.Row(i)[:i] {
			size := math.Sqrt(a.At(i, i)) * math.Sqrt(a.At(j, j))
			if !(math.Abs(v-a.At(j, i)) <= agreement*max(math.Abs(v), size)) {
				return ""
			}
			bounded, whole = bounded && math.Abs(v) <= size*(1+agreement), whole && v == math.Round(v)
			if pairs++; v > 0 {
				positive++
			}
			if v != 0 {
				distinct[v] = true
			}
		}
	}
	needed := 5
	switch {
	case twins:
		needed = 1
	case ones && !whole && a.Rows > 2:
		needed = 2
	case !whole:
		needed = 3
	}
	switch {
	case len(distinct) < needed:
		return ""
	case ones && bounded && !whole:
		return "correlations"
	case bounded && !ones:
		return "covariances"
	case zeros && 10*positive >= 9*pairs:
		return "distances"
	}
	return ""
}

// isTriangle reports whether a square matrix of three rows or more has only gaps
// on one side of its diagonal.
func isTriangle(a *matrix.Dense[float64]) bool {
	below, above := true, true
	for i := range a.Rows {
		for j, v := range a.Row(i)[:i] {
			below, above = below && math.IsNaN(v), above && math.IsNaN(a.At(j, i))
		}
	}
	return a.Rows > 2 && below != above
}
