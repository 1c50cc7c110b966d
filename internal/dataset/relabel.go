package dataset

import (
	"context"
	"maps"
	"slices"

	"github.com/eckart-go/eckart/matrix"
)

// Relabelling gives rows further labels, for which it may take some of their columns.
type Relabelling struct {
	Kept  []int    // the columns that stay variables; nil for all
	Names []string // of the new labels
	Types map[string]matrix.LabelType
	// Labels returns the new labels of a block whose first row is row first of the data.
	Labels func(b matrix.Block, first int) [][]string
}

// Relabel returns the rows of a source with more labels. The two share their position.
func Relabel(source matrix.Dataset, how Relabelling) matrix.Dataset {
	r := &relabelled{pieces: pieces{Dataset: source}, how: how}
	if how.Kept != nil {
		r.picked = pickSchema(source.Schema(), how.Kept)
		r.picker = NewPicker(r.picked, how.Kept, source.Schema().Cols, nil)
	}
	return r
}

type relabelled struct {
	pieces
	how    Relabelling
	picked matrix.Schema
	picker *Picker // nil if all the columns stay
}

func (r *relabelled) Schema() matrix.Schema {
	s := r.Dataset.Schema()
	if r.picker != nil {
		s.Cols, s.Names, s.Elastic, s.Pixels, s.Places = r.picked.Cols, r.picked.Names, r.picked.Elastic, r.picked.Pixels, nil
	}
	s.LabelNames, s.Joined = slices.Concat(s.LabelNames, r.how.Names), s.Joined+len(r.how.Names)
	if len(r.how.Types) > 0 {
		types := maps.Clone(r.how.Types)
		maps.Copy(types, s.Layout.Labels)
		s.Layout.Labels = types
	}
	return s
}

func (r *relabelled) Next(ctx context.Context) (matrix.Block, error) {
	b, first, err := r.piece(ctx)
	if err != nil {
		return b, err
	}
	if b.Labels = slices.Concat(b.Labels, r.how.Labels(b, first)); r.picker != nil {
		b.Values = r.picker.Pick(b.Values, new([]byte))
	}
	return b, nil
}

func (r *relabelled) Locate(row, column int) string {
	return r.Dataset.Locate(row, sourceOf(r.how.Kept, column))
}

func (r *relabelled) Abilities() matrix.Abilities {
	inner := r.Dataset.Abilities()
	can := matrix.Abilities{Rewind: RewindWith(inner, r.restart)}
	if inner.Whole != nil && r.picker == nil {
		can.Whole = Relabel(inner.Whole, r.how)
	}
	return can
}
