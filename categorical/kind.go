package categorical

import (
	"context"
	"fmt"
	"math"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/matrix"
)

// checkKind stops a CA of a file that seems to be no table of counts. It has this
// many rows, or 0 if that is not known. A matrix in memory is what its caller says it is.
func (f *fit) checkKind(ctx context.Context, rows int) error {
	const evidence, fewestQuestions = 64, 4
	s := f.data.Schema()
	if f.Matrix != "" || len(s.Sources) == 0 || s.Sparse || columns.OneUnit(s) && rows == 0 {
		return nil
	}
	head, err := f.data.Head(ctx, evidence)
	if err != nil || head.Len() == 0 {
		return err
	}
	stop := func(saw, holds, use string) error {
		return ask(columns.Subject(s)+saw, "it holds "+holds, use, "it holds counts, or amounts in one unit", "Options.Matrix counts")
	}
	if columns.HoldsDistances(head.Values, rows) {
		return stop(columns.LikeDistances, "distances", "classical scaling (eckart mds)")
	}
	if a := s.Answers; a != nil && !a.Chosen && len(a.Words) >= max(fewestQuestions, s.Cols+1) && columns.FeatureRows(s) == "" {
		return stop("most columns hold words, and would take no part: "+columns.List(a.Words), "answers", "'eckart famd'")
	}
	if whole, fractional := unlikeColumns(head.Values, s.Names); whole >= 0 && fractional >= 0 {
		return stop(fmt.Sprintf("column %s has whole numbers and column %s fractions, as measurements in different units do, and the sum of such a row means nothing",
			columns.Name(s.Names, whole), columns.Name(s.Names, fractional)), "measurements", "'eckart pca' with Options.Scale")
	}
	return nil
}

// unlikeColumns finds a column of positive whole numbers, other than totals, and one
// that is mostly fractions. Either is -1 if the rows show none.
func unlikeColumns(x matrix.Matrix, names []string) (whole, fractional int) {
	const fewest = 10
	whole, fractional = -1, -1
	n, cols := x.Dims()
	for j := cols - 1; j >= 0; j-- {
		known, positive, fractions := 0, 0, 0
		for i := range n {
			switch v := x.At(i, j); {
			case math.IsNaN(v):
				continue
			case v != math.Trunc(v):
				fractions++
			case v > 0:
				positive++
			}
			known++
		}
		// Empty cells may be zeros, so a column that has many is no evidence.
		if known < fewest || 10*known < 9*n {
			continue
		}
		if positive == known && !columns.IsSummaryWord(columns.Called(names, j)) {
			whole = j
		} else if 2*fractions > known {
			fractional = j
		}
	}
	return whole, fractional
}
