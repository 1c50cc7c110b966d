package reshape

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/formats/raw"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/matrix"
)

// Part is one of the inputs that make up a data set.
type Part struct {
	source.Reader
	Name string
	// Rest releases what a rewind can cheaply open again, so that a thousand
	// parts do not hold a thousand buffers.
	Rest func()
}

// chain reads its parts one after another.
type chain struct {
	parts   []Part // with the chain's schema, once it is known
	firsts  []int  // the first row of each part, as far as it is known
	schema  matrix.Schema
	can     matrix.Abilities
	current int
	started bool // whether the current part has been brought to its first row
	rows    int

	shuffled string   // a part whose names are in another order, if there is one
	unnamed  []string // the parts without names, if others have them
}

// Chain returns the rows of one or more parts, with columns matched by name.
// The caller closes the parts.
func Chain(parts []Part) (_ matrix.Dataset, err error) {
	c := &chain{parts: slices.Clone(parts), schema: unite(parts)}
	c.can.Rewind = func() error { c.current, c.started, c.rows = 0, false, 0; return nil }
	index, slow := chainIndex{firsts: []int{0}, schema: c.schema}, false
	for _, part := range parts {
		if names := part.Schema().Names; names != nil && !slices.Equal(names, c.schema.Names) && !slices.IsSorted(pair(c.schema.Names, names)) {
			c.shuffled = part.Name
		}
	}
	for i := range parts {
		if c.parts[i].Reader, err = c.conform(parts[i], parts); err != nil {
			return nil, err
		}
		can := c.parts[i].Abilities()
		if can.Rewind == nil {
			c.can.Rewind = nil
		}
		if can.Index != nil && len(index.parts) == i {
			index.parts, index.firsts = append(index.parts, can.Index), append(index.firsts, index.Len()+can.Index.Len())
			index.labels, index.counts, slow = append(index.labels, can.Labels), append(index.counts, can.Stored), slow || can.Slow
		}
	}
	if c.firsts = slices.Clone(index.firsts[:len(index.parts)]); len(index.parts) == len(parts) {
		index.schema.LabelNames = nil
		c.can.Index, c.can.Stored, c.can.Slow = index, index.stored, slow
		if !slices.ContainsFunc(index.labels, func(read labelReader) bool { return read == nil }) {
			c.can.Labels = index.readLabels
		}
	}
	return c, nil
}

// unite finds the schema that holds every part's rows.
func unite(parts []Part) matrix.Schema {
	s := parts[0].Schema()
	s.LabelNames, s.Rows, s.Stored = slices.Clone(s.LabelNames), 0, 0
	counted, measured, elastic := true, true, s.Elastic
	for _, part := range parts {
		own := part.Schema()
		if own.Elastic && elastic {
			s.Cols = max(s.Cols, own.Cols)
		}
		if s.Names == nil && own.Cols == s.Cols {
			s.Names = own.Names
		}
		s.LabelNames = append(s.LabelNames, columns.Unpaired(own.LabelNames, pair(own.LabelNames, s.LabelNames))...)
		s.Element = widen(s.Element, own.Element)
		s.Sparse, s.Elastic = s.Sparse || own.Sparse, s.Elastic && own.Elastic
		s.IndexBase, s.Pixels = cmp.Or(s.IndexBase, own.IndexBase), cmp.Or(s.Pixels, own.Pixels)
		s.Rows += own.Rows
		if !own.Sparse {
			own.Stored = own.Rows * own.Cols
		}
		s.Stored += own.Stored
		counted, measured = counted && own.Rows > 0, measured && own.Stored > 0
	}
	if !measured || !s.Sparse {
		s.Stored = 0
	}
	s.Layout.Labels = uniteTypes(s.LabelNames, parts)
	if !counted {
		s.Rows = 0
	}
	if s.Sparse && raw.TypeOf(s.Element).Size == 1 {
		s.Element = matrix.Float64
	}
	return s
}

// uniteTypes keeps the type of each label on which the parts agree.
func uniteTypes(names []string, parts []Part) map[string]matrix.LabelType {
	types := map[string]matrix.LabelType{}
	whole := func(t matrix.LabelType) bool { return t == matrix.LabelInt32 || t == matrix.LabelInteger }
	for _, part := range parts {
		schema := part.Schema()
		for c, at := range pair(names, schema.LabelNames) {
			if at < 0 {
				continue
			}
			own := schema.Layout.Labels[schema.LabelNames[at]]
			switch known, seen := types[names[c]]; {
			case !seen || known == own:
			case whole(known) && whole(own):
				own = matrix.LabelInteger
			default:
				own = matrix.LabelText
			}
			types[names[c]] = own
		}
	}
	if maps.DeleteFunc(types, func(_ string, t matrix.LabelType) bool { return t == matrix.LabelText }); len(types) == 0 {
		return nil
	}
	return types
}

func widen(a, b matrix.Element) matrix.Element {
	switch {
	case a == b:
		return a
	case a != matrix.Float64 && b != matrix.Float64 && max(raw.TypeOf(a).Size, raw.TypeOf(b).Size) == 4:
		return matrix.Float32
	}
	return matrix.Float64
}

// pair takes names that repeat in their order, as files of one kind have them.
func pair(wanted, have []string) []int {
	places, _ := columns.Pair(wanted, have, false)
	return places
}

// Conform returns the reader of a part with the schema that [Chain] gave to it and others.
func Conform(part Part, schema matrix.Schema) (source.Reader, error) {
	return (&chain{schema: schema}).conform(part, []Part{part})
}

// conform returns the reader of one of the parts with the chain's schema.
func (c *chain) conform(part Part, all []Part) (source.Reader, error) {
	from, to := part.Schema(), c.schema
	to.Rows, to.Stored = from.Rows, from.Stored
	v := &view{Reader: part.Reader, schema: to, labels: pair(to.LabelNames, from.LabelNames), weight: -1}
	if from.Names != nil && to.Names != nil && !slices.Equal(from.Names, to.Names) {
		v.columns = pair(to.Names, from.Names)
		var problems []string
		if lacking := columns.Unpaired(to.Names, v.columns); lacking != nil {
			problems = append(problems, "lacks "+columns.List(lacking))
		}
		if extra := columns.Unpaired(from.Names, columns.Invert(v.columns, from.Cols)); extra != nil {
			problems = append(problems, "adds "+columns.List(extra))
		}
		if problems != nil {
			first := all[slices.IndexFunc(all, func(p Part) bool { return p.Schema().Names != nil })].Name
			return nil, fmt.Errorf("%s has other columns of numbers than %s: it %s; name the ones to use with Options.Columns", part.Name, first, strings.Join(problems, " and "))
		}
	}
	if from.Cols > to.Cols || from.Cols < to.Cols && !from.Elastic {
		return nil, fmt.Errorf("%s has %d columns of numbers, but %s has %d; files that are read together need the same columns", part.Name, from.Cols, all[0].Name, to.Cols)
	}
	if from.Names == nil && to.Names != nil {
		if c.shuffled != "" {
			return nil, fmt.Errorf("%s has no names for its columns, and %s has them in another order than the other files, so they cannot be matched; give it a header", part.Name, c.shuffled)
		}
		c.unnamed = append(c.unnamed, part.Name)
	}
	if slices.IsSorted(v.columns) && slices.Equal(v.labels, columns.Count(len(from.LabelNames))) &&
		from.Cols == to.Cols && from.Element == to.Element && from.Sparse == to.Sparse {
		return part.Reader, nil
	}
	return v.ready(), nil
}

func (c *chain) Schema() matrix.Schema { return c.schema }

func (c *chain) Abilities() matrix.Abilities { return c.can }

func (c *chain) Remarks() (all []matrix.Remark) {
	if c.unnamed != nil {
		all = append(all, matrix.Decision.Remark("matched-by-position", "the columns of %s have no names, so they are taken to be those of the other files, in order", columns.List(c.unnamed)))
	}
	return all
}

func (c *chain) Next(ctx context.Context) (matrix.Block, error) {
	for ; c.current < len(c.parts); c.current, c.started = c.current+1, false {
		part := c.parts[c.current]
		if !c.started && part.Abilities().Rewind != nil {
			if err := part.Abilities().Rewind(); err != nil {
				return matrix.Block{}, err
			}
		}
		if c.started = true; c.current == len(c.firsts) {
			c.firsts = append(c.firsts, c.rows)
		}
		b, err := part.Next(ctx)
		if !errors.Is(err, io.EOF) {
			c.rows += b.Len()
			return b, err
		}
		part.Rest()
	}
	return matrix.Block{}, io.EOF
}

// partOf returns the last part that starts at or before a row.
func partOf(firsts []int, row int) int { return max(0, sort.SearchInts(firsts, row+1)-1) }

func (c *chain) Locate(row, column int) string {
	i := partOf(c.firsts, row)
	if i > 0 {
		row -= c.firsts[i]
	}
	return c.parts[i].Locate(row, column)
}

type labelReader = func(from, to int) ([][]string, error)

type chainIndex struct {
	parts  []matrix.Index
	labels []labelReader
	counts []func(from, to int) int
	firsts []int // the first row of each part, and then the number of rows
	schema matrix.Schema
}

func (x chainIndex) Len() int { return x.firsts[len(x.parts)] }

// stored leaves out the parts that do not tell.
func (x chainIndex) stored(from, to int) (entries int) {
	for i := partOf(x.firsts, from); from < to; from, i = x.firsts[i+1], i+1 {
		if x.counts[i] != nil {
			entries += x.counts[i](from-x.firsts[i], min(to, x.firsts[i+1])-x.firsts[i])
		}
	}
	return entries
}

func (x chainIndex) readLabels(from, to int) (all [][]string, _ error) {
	for i := partOf(x.firsts, from); from < to; from, i = x.firsts[i+1], i+1 {
		labels, err := x.labels[i](from-x.firsts[i], min(to, x.firsts[i+1])-x.firsts[i])
		if err != nil {
			return nil, err
		}
		if all == nil {
			all = make([][]string, len(labels))
		}
		for c, column := range labels {
			all[c] = append(all[c], column...)
		}
	}
	return all, nil
}

func (x chainIndex) ReadRows(from, to int, buffer *[]byte) (matrix.Block, error) {
	i := partOf(x.firsts, from)
	if to <= x.firsts[i+1] {
		return x.parts[i].ReadRows(from-x.firsts[i], to-x.firsts[i], buffer)
	}
	joined := dataset.NewBuffer(x.schema)
	for ; from < to; from, i = x.firsts[i+1], i+1 {
		b, err := x.ReadRows(from, min(to, x.firsts[i+1]), buffer)
		if err != nil {
			return b, err
		}
		joined.Add(matrix.Block{Values: b.Values, Weights: b.Weights})
	}
	return joined.Block(), nil
}
