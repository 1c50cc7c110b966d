package categorical

import (
	"iter"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/matrix"
)

// coder turns rows, as the contract has them, into the sparse rows z.
type coder struct {
	method   Method
	missing  matrix.Missing // the policy of the fit
	contract matrix.Contract

	amounts []bool             // whether each column of z is an amount
	books   []*fitted.Codebook // for each column; nil for an amount
	starts  []int              // each column's first place in z, and then the end; -1 for counts that are left out
}

// adopt sets the contract, and all that follows from it.
func (c *coder) adopt(contract matrix.Contract) {
	c.contract, c.amounts, c.books, c.starts = contract, nil, nil, []int{0}
	if c.method == CA {
		if c.starts = nil; contract.Kept != nil {
			c.starts = columns.Invert(contract.Kept, contract.Cols)
		}
		return
	}
	for j, categories := range contract.Categories {
		c.amounts = append(c.amounts, slices.Repeat([]bool{categories == nil}, max(1, len(categories)))...)
		c.books, c.starts = append(c.books, fitted.NewCodebook(categories)), append(c.starts, c.starts[j]+max(1, len(categories)))
	}
}

// isAmount reports whether column j of z is one.
func (c *coder) isAmount(j int) bool { return c.amounts != nil && c.amounts[j] }

// coded is some rows z, and the weight that each has by itself: 0 if it has no place.
type coded struct {
	z       *matrix.CSR[float64]
	weights []float64
}

// code returns the rows z of x. A gap that the fit's own policy does not cover
// goes by the one that is given.
func (c *coder) code(x matrix.Matrix, mean []float64, policy matrix.Missing) (coded, error) {
	if c.method != CA && dataset.SchemaOf(x).Sparse { // its zeros are values like any other
		x = dataset.Widen(1, x)
	}
	n, cols := x.Dims()
	stored := dataset.Stored(x)
	z := &matrix.CSR[float64]{Rows: n, Cols: len(mean), Offsets: make([]int, 1, n+1), Indices: make([]int32, 0, stored), Values: make([]float64, 0, stored)}
	weights, entries := make([]float64, n), newEntries(x, cols)
	for i := range n {
		from, complete, gaps := len(z.Values), true, 0
		for j, v := range entries.of(i) {
			place, value, gap := c.cell(j, v, mean)
			if gap {
				gaps++
			}
			switch {
			case math.IsInf(v, 0), gap && policy.Fails():
				return coded{}, &matrix.CellError{Row: i, Column: j, Value: v}
			case c.method == CA && value < 0:
				return coded{}, negative(i, j, v)
			case gap && policy != matrix.MissingMean:
				complete = false
			case place >= 0:
				z.Indices, z.Values = append(z.Indices, int32(place)), append(z.Values, value)
			}
		}
		if weights[i] = 1; c.method == CA {
			if weights[i] = profile(z.Values[from:]); math.IsInf(weights[i], 0) {
				return coded{}, fitted.TooLarge(x, i)
			}
		}
		if !complete || gaps == cols {
			z.Indices, z.Values, weights[i] = z.Indices[:from], z.Values[:from], 0
		}
		z.Offsets = append(z.Offsets, len(z.Values))
	}
	return coded{z, weights}, nil
}

// cell returns the entry of z that a value of column j makes; its place is -1 if
// there is none. For a gap, that is the entry which stands for the mean.
func (c *coder) cell(j int, v float64, mean []float64) (place int, value float64, gap bool) {
	switch gap = math.IsNaN(v); {
	case c.method == CA:
		if place = j; c.starts != nil {
			place = c.starts[j]
		}
		if place < 0 || v == 0 || gap {
			return -1, 0, gap && place >= 0 && c.missing != matrix.MissingZero
		}
		return place, v, false
	case c.books[j] == nil && gap:
		return c.starts[j], mean[c.starts[j]], c.missing != MissingCategory
	case c.books[j] == nil:
		return c.starts[j], v, false
	}
	// The categories of a column balance about the origin, so no entry is their mean.
	category := c.books[j].Category(v)
	if category < 0 {
		return -1, 0, gap
	}
	return c.starts[j] + category, 1, false
}

// profile divides counts by their total, and returns that.
func profile(counts []float64) (total float64) {
	for _, v := range counts {
		total += v
	}
	for t := range counts {
		counts[t] /= total
	}
	return total
}

func negative(row, column int, v float64) error {
	return &matrix.CellError{Row: row, Column: column, Value: v, Problem: "is negative, and so no count; correct it, name it with Options.NA if it means no value, or use a PCA"}
}

// entries reads the rows of a matrix. It skips the zeros of sparse ones.
type entries struct {
	x   matrix.Matrix
	row []float64
}

func newEntries(x matrix.Matrix, cols int) entries { return entries{x, make([]float64, cols)} }

// of yields the columns and values of row i.
func (e entries) of(i int) iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		indices, values := dataset.StoredRow(e.row, e.x, i)
		for j, v := range values {
			if indices != nil {
				j = int(indices[j])
			}
			if !yield(j, v) {
				return
			}
		}
	}
}
