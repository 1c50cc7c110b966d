package scaling

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/matrix"
)

// completeRows returns the rows without a gap, and which those are.
func (r *Rows) completeRows(ctx context.Context, data *dataset.Set, x matrix.Matrix) (_ *dataset.Set, kept []int, err error) {
	n, cols := x.Dims()
	complete := data
	if r.Zeros && dataset.CheckFinite(x, 0) != nil {
		if err := run.Take(ctx, "the rows with their zeros", 8*float64(n)*float64(cols)); err != nil {
			return nil, nil, err
		}
		x = zeroGaps(x)
		complete = dataset.Of(matrix.Block{Values: x})
	}
	var dropped solve.Dropped
	for i := range n {
		j, value := dataset.NonFinite(x, i)
		switch {
		case j < 0:
			kept = append(kept, i)
		case r.opts.Missing.Fails() || !math.IsNaN(value):
			return nil, nil, dataset.Locate(data, &matrix.CellError{Row: i, Column: j, Value: value})
		default:
			if dropped.Count++; dropped.Count == 1 {
				dropped.First = data.Locate(i, j)
			}
		}
	}
	switch few := r.opts.Missing == matrix.MissingDropFew; {
	case few && dropped.Count > 0 && r.takesCounts() && (2*dropped.Count > n || !hasZero(x)):
		return nil, nil, askZeros(dropped, len(kept))
	case few && 2*dropped.Count > n:
		return nil, nil, matrix.ShapeErrorf("%d of the %d rows have a missing value, the first at %s; leave out the columns with most gaps, or drop the rows with Options.Missing drop", dropped.Count, n, dropped.First)
	case len(kept) < 2:
		return nil, nil, matrix.ShapeErrorf("the data has %s, and it takes two to make a pair", run.Counted(len(kept), "complete row"))
	case dropped.Count == 0:
		return complete, kept, nil
	}
	r.Add(dropped.Remarks(len(kept))...)
	if err := run.Take(ctx, "the complete rows", dataset.Bytes(x)); err != nil {
		return nil, nil, err
	}
	return dataset.Of(dataset.Select(matrix.Block{Values: x}, func(i int) bool { _, found := slices.BinarySearch(kept, i); return found })), kept, nil
}

// askZeros is the stop at gaps in a table of counts, where people leave the zeros out.
func askZeros(dropped solve.Dropped, complete int) error {
	stop := &matrix.AmbiguityError{
		Saw:      fmt.Sprintf("%s: the cell is empty, as are some in %d of the %d rows", dropped.First, dropped.Count, dropped.Count+complete),
		Readings: []matrix.Reading{{If: "that means a count of zero", Use: "Options.Missing zero"}},
	}
	if complete >= 2 {
		stop.Readings = append(stop.Readings, matrix.Reading{If: "the count is unknown, and its row is to be left out", Use: "Options.Missing drop"})
	}
	return stop
}

func hasZero(x matrix.Matrix) bool {
	n, cols := x.Dims()
	row := make([]float64, cols)
	for i := range n {
		if x.CopyRow(row, i); slices.Contains(row, 0) {
			return true
		}
	}
	return false
}

// zeroGaps returns a dense copy of x with zeros in its gaps.
func zeroGaps(x matrix.Matrix) matrix.Matrix {
	n, cols := x.Dims()
	filled := matrix.NewDense[float64](n, cols, nil)
	for i := range n {
		x.CopyRow(filled.Row(i), i)
	}
	for at, v := range filled.Data {
		if math.IsNaN(v) {
			filled.Data[at] = 0
		}
	}
	return filled
}
