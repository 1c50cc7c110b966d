// Package reshape makes readers of other readers: with some of their columns,
// transposed, or one after another.
package reshape

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/formats/raw"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/matrix"
)

// view gives the rows of a reader another schema.
type view struct {
	source.Reader
	schema  matrix.Schema
	columns []int     // the reader's column for each variable; nil for all, in order
	labels  []int     // the reader's label column for each of the first labels, or -1
	ids     []int     // the reader's columns that become the remaining labels
	weight  int       // the reader's column that holds weights, or -1
	missing []float64 // values that become NaN

	picker *dataset.Picker
	buffer []byte
	spare  sync.Pool // buffers for the reader's index
}

// Select applies the options that choose columns and name missing values to a
// reader whose format has only numbers in its variables.
func Select(name string, r source.Reader, opts options.Read) (source.Reader, error) {
	from := r.Schema()
	v := &view{Reader: r, schema: from, labels: columns.Count(len(from.LabelNames)), weight: -1}
	v.markMissing(opts.NA)
	opts.Expect = labelsAmong(from, opts.Expect)
	switch {
	case opts.Selects() || len(opts.Expect.LabelNames) > 0:
		if err := v.choose(from, opts); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	case v.missing == nil:
		return r, nil
	}
	return v.ready(), nil
}

// labelsAmong returns all that matters here of a model's contract: the labels that a schema has as variables.
func labelsAmong(from matrix.Schema, model matrix.Contract) matrix.Contract {
	if len(model.LabelNames) == 0 {
		return matrix.Contract{}
	}
	index := columns.NewIndex(from.Names)
	return matrix.Contract{LabelNames: slices.DeleteFunc(slices.Clone(model.LabelNames), func(label string) bool {
		// A column of obs may have the name of a gene.
		return index.Find(label) == nil || slices.Contains(from.LabelNames, label) ||
			from.Counts && (index.Exact(label) == nil || slices.Contains(model.Names, label))
	})}
}

// choose gives each column its role.
func (v *view) choose(from matrix.Schema, opts options.Read) error {
	// Label columns can be named too. They count as lying after the variables.
	var names []string
	cols := from.Cols + len(from.LabelNames)
	if from.Names != nil || len(from.LabelNames) > 0 {
		names = make([]string, from.Cols, cols)
		copy(names, from.Names)
		names = append(names, from.LabelNames...)
	}
	roles, err := columns.Roles(opts, names, cols)
	if err != nil {
		return err
	}
	var labelled []int
	v.labels = nil
	for c, role := range roles[from.Cols:] {
		if role == columns.Weight {
			return fmt.Errorf("Options.Weights: column %q holds labels, not numbers", from.LabelNames[c])
		}
		if role != columns.Excluded {
			v.labels, labelled = append(v.labels, c), append(labelled, from.Cols+c)
		}
	}
	for j, role := range roles[:from.Cols] {
		switch role {
		case columns.Auto, columns.Variable:
			v.columns = append(v.columns, j)
		case columns.Label:
			v.ids, labelled = append(v.ids, j), append(labelled, j)
		case columns.Weight:
			v.weight = j
		}
	}
	s := &v.schema
	if s.Cols = len(v.columns); s.Cols == 0 {
		return errors.New("the chosen columns leave none to analyse")
	}
	s.Names, s.LabelNames = columns.Pick(from.Names, v.columns), make([]string, len(labelled))
	copy(s.LabelNames, columns.Pick(names, labelled))
	s.ID, s.Elastic = max(0, slices.Index(labelled, columns.ID(opts, names, cols))), false
	if s.Places == nil {
		s.Places = &matrix.Places{Names: names, Variables: v.columns, Labels: labelled}
	}
	if s.Cols < from.Cols {
		s.Pixels = matrix.PixelLayout{Bits: from.Pixels.Bits}
	}
	return nil
}

func (v *view) markMissing(marks []string) {
	v.missing = raw.Marks(marks, v.schema.Element)
	if v.missing != nil && raw.TypeOf(v.schema.Element).Size != 4 {
		v.schema.Element = matrix.Float64 // bytes have no NaN
	}
}

// ready completes a view whose columns and schema are settled.
func (v *view) ready() *view {
	v.picker = dataset.NewPicker(v.schema, v.columns, v.Reader.Schema().Cols, v.missing)
	return v
}

func (v *view) Schema() matrix.Schema { return v.schema }

func (v *view) Locate(row, column int) string {
	return v.Reader.Locate(row, v.picker.Source(column))
}

func (v *view) Next(ctx context.Context) (matrix.Block, error) {
	b, err := v.Reader.Next(ctx)
	if err != nil {
		v.buffer = nil // the views of a thousand files would each keep one
		return b, err
	}
	return v.apply(b, &v.buffer, true), nil
}

func (v *view) Abilities() matrix.Abilities {
	inner := v.Reader.Abilities()
	can := matrix.Abilities{Rewind: inner.Rewind}
	if inner.Index != nil {
		can.Index, can.Stored, can.Slow = viewIndex{inner.Index, v}, inner.Stored, inner.Slow
	}
	if inner.Labels != nil && v.ids == nil {
		can.Labels = func(from, to int) ([][]string, error) {
			labels, err := inner.Labels(from, to)
			if err != nil {
				return nil, err
			}
			return v.pickColumns(labels, to-from), nil
		}
	}
	if inner.Load != nil && v.schema.Sparse { // dense rows are better picked a block at a time
		can.Load = v.load
	}
	return can
}

func (v *view) load(ctx context.Context, limit int64) (matrix.Block, error) {
	// The reader's own rows stay in memory beside the view's.
	b, err := v.Reader.Abilities().Load(ctx, max(1, limit/2))
	if _, tooLarge := errors.AsType[*matrix.MemoryError](err); tooLarge {
		err = errors.ErrUnsupported
	}
	if err != nil {
		return b, err
	}
	return v.apply(b, new([]byte), true), nil
}

type viewIndex struct {
	matrix.Index
	view *view
}

func (x viewIndex) ReadRows(from, to int, buffer *[]byte) (matrix.Block, error) {
	spare, _ := x.view.spare.Get().(*[]byte)
	if spare == nil {
		spare = new([]byte)
	}
	defer x.view.spare.Put(spare)
	b, err := x.Index.ReadRows(from, to, spare)
	if err != nil {
		return b, err
	}
	return x.view.apply(b, buffer, false), nil
}

// apply returns the view's rows for the reader's. They share no numbers with b.
func (v *view) apply(b matrix.Block, buffer *[]byte, labelled bool) matrix.Block {
	out := matrix.Block{Values: v.picker.Pick(b.Values, buffer), Weights: slices.Clone(b.Weights)}
	if v.weight >= 0 {
		out.Weights = make([]float64, b.Len())
		for i := range out.Weights {
			out.Weights[i] = b.Values.At(i, v.weight)
		}
		dataset.Blank(out.Weights, v.missing)
	}
	if labelled {
		out.Labels = v.pickLabels(b)
	}
	return out
}

// pickColumns returns the labels that come from the reader's own.
func (v *view) pickColumns(from [][]string, rows int) (labels [][]string) {
	for _, c := range v.labels {
		if c < 0 {
			labels = append(labels, make([]string, rows))
		} else {
			labels = append(labels, from[c])
		}
	}
	return labels
}

func (v *view) pickLabels(b matrix.Block) [][]string {
	labels := v.pickColumns(b.Labels, b.Len())
	bits := 8 * raw.FloatType(v.Reader.Schema().Element).Size
	for _, j := range v.ids {
		column := make([]string, b.Len())
		for i := range column {
			column[i] = columns.NumberLabel(b.Values.At(i, j), bits)
		}
		labels = append(labels, column)
	}
	return labels
}
