package pca

import (
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/matrix"
)

// mayBeSquare reports whether a fit must make sure that it was given rows. A bare
// matrix in memory is what its caller says it is.
func (o Options) mayBeSquare(data *dataset.Set) bool {
	s := data.Schema()
	told := s.Names != nil || len(s.Sources) > 0
	return o.Matrix == "" && told && !s.Sparse && s.Pixels == matrix.PixelLayout{} && data.Remote() == nil && s.Cols > 1 && (s.Rows == 0 || s.Rows == s.Cols)
}

// checkRows stops at a square table that relates its columns to each other. Its
// top left corner is evidence enough.
func checkRows(ctx context.Context, data *dataset.Set) error {
	const side = 64
	schema := data.Schema()
	n := min(side, schema.Cols)
	if err := data.Start(); err != nil {
		return err
	}
	corner, labels := matrix.NewDense[float64](n, n, nil), make([][]string, len(schema.LabelNames))
	for i := 0; i < n; {
		b, err := data.Next(ctx)
		if err != nil {
			return err
		}
		b = b.Slice(0, min(b.Len(), n-i))
		for row := range b.Len() {
			for j := range n {
				corner.Row(i)[j] = b.Values.At(row, j)
			}
			i++
		}
		for c := range min(len(labels), len(b.Labels)) {
			labels[c] = append(labels[c], b.Labels[c]...)
		}
	}
	twins := schema.Names != nil && slices.ContainsFunc(labels, func(names []string) bool { return slices.Equal(names, schema.Names[:n]) })
	subject := "the table"
	if len(schema.Sources) == 1 && schema.Sources[0] != "-" {
		subject = schema.Sources[0] + ": " + subject
	}
	rows := matrix.Reading{If: "its rows are observations", Use: "Options.Matrix rows"}
	switch kind := relation(corner, twins); kind {
	case "":
		return nil
	case "distances":
		return &matrix.AmbiguityError{
			Saw:      subject + " is symmetric with zeros on its diagonal, like a matrix of distances, which call for classical scaling (mds), and this release does not have that",
			Readings: []matrix.Reading{rows},
		}
	default:
		return &matrix.AmbiguityError{
			Saw:      subject + " is square and symmetric, like a matrix of " + kind,
			Readings: []matrix.Reading{{If: "it holds " + kind, Use: "Options.Matrix covariance"}, rows},
		}
	}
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
