package columnar

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/format/options"
)

// slicing follows a reader through the runs of a file of which it may read only a slice.
type slicing struct {
	reached  int  // the rows up to the end of the current run
	unwanted bool // that run lies outside the slice
	first    int  // the row at which the slice starts
	begun    bool // it has been reached
	planned  bool // the first rows have given the roles, so unwanted runs are passed over
}

// enterRun notes a run of r.left rows.
func (r *reader) enterRun() {
	s := &r.slicing
	r.filled, s.reached = s.reached, s.reached+r.left
	s.unwanted = !r.in.Slice.HasRun(int64(r.filled), int64(r.left), int64(r.file.Rows()))
	if !s.unwanted && !s.begun {
		s.first, s.begun = r.filled, true
	}
	if s.unwanted && s.planned {
		r.left = 0
	}
}

// moveToSlice lets go of the rows that were read only for the roles.
func (r *reader) moveToSlice() {
	r.pending = slices.DeleteFunc(r.pending, func(b *batch) bool { return b.unwanted })
	if r.slicing.planned = true; r.slicing.unwanted {
		r.left = 0
	}
}

// glance ends the start without a first batch, which would unpack a page of every
// column. It reads only the variables that the checks look at.
func (r *reader) glance(ctx context.Context, opts options.Read) (failure error) {
	whole, rows, seen := r.plan, min(r.left, r.step), map[int]*batch{}
	err := r.finishStart(ctx, opts, rows, func(row, variable int) float64 {
		if seen[variable] == nil && failure == nil {
			seen[variable], r.plan = new(batch), &plan{variables: whole.variables[variable:][:1]}
			failure = r.fill(ctx, seen[variable])
			r.plan, r.left, r.filled = whole, r.left+rows, r.filled-rows
			clear(r.cursors)
		}
		if failure != nil {
			return math.NaN()
		}
		return seen[variable].numbers[row]
	})
	return cmp.Or(failure, err)
}
