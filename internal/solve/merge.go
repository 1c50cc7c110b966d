package solve

import (
	"fmt"
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/solve/moments"
	"github.com/eckart-go/eckart/matrix"
)

// Merge returns the summary of the rows of all the parts, which it does not
// change. It holds a QR factor if every part does.
func Merge(threads int, parts ...*Summary) (*Summary, error) {
	_, cols, _ := parts[0].Size()
	total := &Summary{Element: parts[0].Element}
	if slices.ContainsFunc(parts, func(s *Summary) bool { return s.Factor == nil }) {
		total.Moments = moments.New(cols)
	} else {
		total.Factor = NewFactor(cols)
	}
	for _, part := range parts {
		order, err := total.orderOf(part)
		if err != nil {
			return nil, matrix.ShapeErrorf("the columns differ: %v", err)
		}
		if total.Names == nil {
			total.Names = part.Names
		}
		// The coarsest type decides what counts as noise.
		if part.Element.Epsilon() > total.Element.Epsilon() {
			total.Element = part.Element
		}
		total.Dropped.add(part.Dropped)
		if total.Factor != nil {
			total.Factor.absorb(threads, part.Factor.reordered(order))
		} else {
			total.Moments.Merge(part.reorderedMoments(threads, order))
		}
	}
	return total, nil
}

// orderOf returns where each column of s is in other.
func (s *Summary) orderOf(other *Summary) ([]int, error) {
	_, cols, _ := s.Size()
	_, otherCols, _ := other.Size()
	order, err := columns.Match(s.Names, cols, other.Names, otherCols)
	if err == nil && otherCols != cols {
		err = fmt.Errorf("it has %d columns, not %d", otherCols, cols)
	}
	if order == nil {
		order = columns.Count(cols)
	}
	return order, err
}

// reordered returns a copy with its columns in another order: no triangle, but
// still a factor.
func (f *Factor) reordered(order []int) *Factor {
	r := *f
	r.Origin, r.Offset = columns.Pick(f.Origin, order), columns.Pick(f.Offset, order)
	rows, cols := f.F.Dims()
	r.F = matrix.NewDense(rows, cols, make([]float64, rows*cols, (rows+1)*cols)) // a merge adds a row
	for i := range r.F.Rows {
		copy(r.F.Row(i), columns.Pick(f.F.Row(i), order))
	}
	return &r
}

func (s *Summary) reorderedMoments(threads int, order []int) *moments.Moments {
	if s.Factor != nil {
		f := s.Factor.reordered(order)
		return &moments.Moments{Count: f.Count, Rows: f.Rows, Mean: f.Origin, MeanLow: f.Offset, Scatter: gramOf(threads, f.F), Rounding: 4 * eps}
	}
	m := s.Moments.Clone()
	m.Mean, m.MeanLow = columns.Pick(m.Mean, order), columns.Pick(m.MeanLow, order)
	if m.Noise != nil {
		m.Noise = columns.Pick(m.Noise, order)
	}
	for i, at := range order {
		copy(m.Scatter.Row(i), columns.Pick(s.Moments.Scatter.Row(at), order))
	}
	return m
}

// Merge implements [dataset.Part].
func (s *Summary) Merge(threads int, other dataset.Part) (dataset.Part, error) {
	return Merge(threads, s, other.(*Summary))
}
