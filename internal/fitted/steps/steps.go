// Package steps holds the preprocessing of [matrix.Preprocess]: an ordered list
// of steps, each in a file of its own.
package steps

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// Step changes each row by itself, and keeps zeros zero.
type Step interface {
	// Name is the step's name in a model file.
	Name() string
	// Set turns the step on in p.
	Set(p *matrix.Preprocess)
	// Apply changes the values of one row in place: those in the columns
	// indices, or in all columns if indices is nil. Missing values stay missing.
	// The error is a cell of row 0.
	Apply(indices []int32, values []float64) *matrix.CellError
	// Undo reverses the step on a dense row, or reports that it cannot.
	Undo(row []float64) bool
}

// learner is a step that depends on all the rows of a fit. What it learns is in
// exported fields, so that it can be sent to remote rows.
type learner interface {
	// learn returns the step with what it needs to know of the rows. The steps
	// before it give the rows as it will see them, with before.Over(d).
	learn(ctx context.Context, d *dataset.Set, before List, threads int) (Step, error)
	// store returns the arrays that a model file holds for the step.
	store() []container.Array
	// load returns the step with what store saved.
	load(f *container.File, cols int) Step
}

// Known lists every step, in the order in which they apply.
var Known = List{total{}, log1p{}, tfidf{}, l2{}}

// Passes and Parts are as in package solve, for the steps that learn.
var (
	Passes = []dataset.Pass{countPass{}}
	Parts  = []dataset.Part{&counts{}}
)

// List is some steps, in order. An empty one changes nothing.
type List []Step

// Check reports an unknown normalization.
func Check(p matrix.Preprocess) error {
	return convention.CheckChoice("Normalize", p.Normalize, matrix.NormL2, matrix.NormTotal)
}

// Select returns the steps that p asks for, which have learnt nothing yet.
func Select(p matrix.Preprocess) (list List) {
	for _, step := range Known {
		with := p
		if step.Set(&with); with == p {
			list = append(list, step)
		}
	}
	return list
}

// Preprocess is the reverse of [Select].
func (l List) Preprocess() (p matrix.Preprocess) {
	for _, step := range l {
		step.Set(&p)
	}
	return p
}

// Fit learns the steps that p asks for, and returns them with the changed rows.
// Sparse rows on this machine are held in memory, and changed once.
func Fit(ctx context.Context, d *dataset.Set, p matrix.Preprocess, threads int) (_ List, _ *dataset.Set, err error) {
	list := Select(p)
	if len(list) > 0 && d.Schema().Sparse && d.Remote() == nil {
		_, err = d.Hold(ctx)
	}
	for i := 0; i < len(list) && err == nil; i++ {
		if step, ok := list[i].(learner); ok {
			d.Repeat(ctx)
			list[i], err = step.learn(ctx, d, list[:i], threads)
		}
	}
	if err != nil || len(list) == 0 || !d.Schema().Sparse || d.Held() == nil {
		return list, list.Over(d), err
	}
	if err := run.Take(ctx, "preprocessing", Memory(p, d.Schema(), dataset.Stored(d.Held()))); err != nil {
		return nil, nil, err
	}
	changed, err := list.Apply(threads, d.Held(), 0)
	return list, d.With(changed), dataset.Locate(d, err)
}

// Memory returns the bytes that [Fit] draws for rows that store so many entries.
func Memory(p matrix.Preprocess, schema matrix.Schema, stored int) float64 {
	if !schema.Sparse || p == (matrix.Preprocess{}) {
		return 0
	}
	return 8 * float64(stored+schema.Rows)
}

// Over returns the changed rows of a data set.
func (l List) Over(d *dataset.Set) *dataset.Set {
	if len(l) == 0 {
		return d
	}
	return d.Map(l)
}

// Change implements [dataset.Change].
func (l List) Change(b matrix.Block, first int) (_ matrix.Block, err error) {
	b.Values, err = l.Apply(1, b.Values, first)
	return b, err
}

// Apply returns a changed float64 copy of m, sparse if m is, or m itself if
// there are no steps. Row 0 of m is row first of the data.
func (l List) Apply(threads int, m matrix.Matrix, first int) (matrix.Matrix, error) {
	if len(l) == 0 {
		return m, nil
	}
	n, cols := m.Dims()
	var out matrix.Matrix
	var space func(i int) []float64
	sparse := func(offsets []int, indices []int32) {
		c := &matrix.CSR[float64]{Rows: n, Cols: cols, Offsets: slices.Clone(offsets), Indices: indices[offsets[0]:offsets[n]]}
		for i := range c.Offsets {
			c.Offsets[i] -= offsets[0]
		}
		c.Values = make([]float64, len(c.Indices))
		out, space = c, func(i int) []float64 { return c.Values[c.Offsets[i]:c.Offsets[i+1]] }
	}
	switch m := m.(type) {
	case *matrix.CSR[float64]:
		sparse(m.Offsets, m.Indices)
	case *matrix.CSR[float32]:
		sparse(m.Offsets, m.Indices)
	default:
		d := matrix.NewDense[float64](n, cols, nil)
		out, space = d, d.Row
	}
	step := dataset.SegmentRows(dataset.Stored(m) / max(n, 1))
	return out, par.Try(context.Background(), threads, (n+step-1)/step, func(_, task int) error {
		for i := task * step; i < min((task+1)*step, n); i++ {
			indices, values := dataset.StoredRow(space(i), m, i)
			if err := l.Row(indices, values, first+i); err != nil {
				return err
			}
		}
		return nil
	})
}

// Row changes one row in place, as [Step] has it. An infinity is an error.
func (l List) Row(indices []int32, values []float64, row int) error {
	fault := find(indices, values, func(v float64) bool { return math.IsInf(v, 0) }, "")
	for i := 0; i < len(l) && fault == nil; i++ {
		fault = l[i].Apply(indices, values)
	}
	if fault == nil {
		return nil
	}
	fault.Row = row
	return fault
}

// find returns the error for the first bad value of a row, or nil.
func find(indices []int32, values []float64, bad func(float64) bool, problem string) *matrix.CellError {
	if t := slices.IndexFunc(values, bad); t >= 0 {
		return &matrix.CellError{Column: column(indices, t), Value: values[t], Problem: problem}
	}
	return nil
}

func column(indices []int32, t int) int {
	if indices == nil {
		return t
	}
	return int(indices[t])
}

// Undo reverses the steps on a dense row, from the last back to the first one
// that cannot be undone.
func (l List) Undo(row []float64) {
	for _, step := range slices.Backward(l) {
		if !step.Undo(row) {
			return
		}
	}
}

// Names lists the steps.
func (l List) Names() []string {
	names := []string{}
	for _, step := range l {
		names = append(names, step.Name())
	}
	return names
}

// Arrays returns what a model file must hold beside the Names.
func (l List) Arrays() (arrays []container.Array) {
	for _, step := range l {
		if step, ok := step.(learner); ok {
			arrays = append(arrays, step.store()...)
		}
	}
	return arrays
}

// Load restores steps from their names and a model file. It refuses a step, or
// an order of steps, that this release does not know.
func Load(f *container.File, names []string, cols int) (list List, err error) {
	for _, step := range Known {
		if !slices.Contains(names, step.Name()) {
			continue
		}
		if stored, ok := step.(learner); ok {
			step = stored.load(f, cols)
		}
		list = append(list, step)
	}
	if !slices.Equal(Select(list.Preprocess()).Names(), names) {
		return nil, &matrix.ModelError{Problem: fmt.Sprintf("this release does not know the preprocessing steps %q; upgrade Eckart", names)}
	}
	return list, f.Err()
}
