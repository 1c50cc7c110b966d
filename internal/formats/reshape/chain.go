package reshape

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"
	"strings"

	"github.com/eckart-go/eckart/internal/formats/raw"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/matrix"
)

// Part is one of the inputs that make up a data set.
type Part struct {
	Name string
	// Open returns the reader at its first row. It is called again after Rest.
	Open func(context.Context) (source.Reader, error)
	// Rest releases the reader if it can be opened again cheaply, so that a
	// thousand parts do not hold a thousand buffers.
	Rest func()
	// Elastic reports whether the part may have more columns, all zero, than it shows.
	Elastic func() bool
}

type link struct {
	Part
	schema matrix.Schema
	reader source.Reader // with the chain's schema; perhaps closed
	first  int           // its first row in the chain, once known
}

// chain reads its parts one after another.
type chain struct {
	source.Remarks
	links   []link
	schema  matrix.Schema
	indexes []matrix.Index // of every link, or nil
	current int
	started bool // whether the current link is open
	known   int  // how many links know their first row
	rows    int
}

// Chain returns the rows of all the parts, with columns matched by name. The
// caller closes the parts' readers.
func Chain(ctx context.Context, parts []Part) (source.Reader, error) {
	c := new(chain)
	for _, part := range parts {
		r, err := part.Open(ctx)
		if err != nil {
			return nil, err
		}
		if r.Schema().Cols == 0 { // it has no row that would tell its width
			part.Rest()
			continue
		}
		i := len(c.links)
		c.links = append(c.links, link{Part: part, schema: r.Schema(), reader: r})
		if index := source.IndexOf(r); index != nil {
			c.links[i].schema.Rows = index.Len()
		} else if i > 0 {
			part.Rest()
		}
	}
	if c.links == nil {
		return c, nil
	}
	c.unite()
	for i := range c.links {
		l := &c.links[i]
		var err error
		if l.reader, err = c.conform(l, l.reader); err != nil {
			return nil, err
		}
		if index := source.IndexOf(l.reader); index != nil && len(c.indexes) == i {
			c.indexes = append(c.indexes, index)
			l.first, c.known = c.rows, i+1
			c.rows += index.Len()
		}
	}
	if c.rows = 0; len(c.indexes) < len(c.links) {
		c.indexes = nil
	}
	return c, nil
}

// unite finds the schema that holds every part's rows.
func (c *chain) unite() {
	s := c.links[0].schema
	s.LabelNames, s.Rows = nil, 0
	counted := true
	for _, l := range c.links {
		if l.Elastic() && c.links[0].Elastic() {
			s.Cols = max(s.Cols, l.schema.Cols)
		}
		if s.Names == nil && l.schema.Cols == s.Cols {
			s.Names = l.schema.Names
		}
		for n, label := range l.schema.LabelNames {
			if !slices.Contains(match(s.LabelNames, l.schema.LabelNames), n) {
				s.LabelNames = append(s.LabelNames, label)
			}
		}
		s.Element = widen(s.Element, l.schema.Element)
		s.Sparse = s.Sparse || l.schema.Sparse
		s.Rows += l.schema.Rows
		counted = counted && l.schema.Rows > 0
	}
	if !counted {
		s.Rows = 0
	}
	if s.Sparse && raw.TypeOf(s.Element).Size == 1 {
		s.Element = matrix.Float64
	}
	c.schema = s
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

// match returns where each wanted name is among the given ones, or -1. Equal
// names are paired in order, and then those that differ in case or spaces only.
func match(wanted, given []string) []int {
	places := slices.Repeat([]int{-1}, len(wanted))
	taken := make([]bool, len(given))
	for _, key := range []func(string) string{func(name string) string { return name }, source.Fold} {
		free := map[string][]int{}
		for j, name := range given {
			if !taken[j] {
				free[key(name)] = append(free[key(name)], j)
			}
		}
		for i, name := range wanted {
			if list := free[key(name)]; places[i] < 0 && len(list) > 0 {
				places[i], taken[list[0]], free[key(name)] = list[0], true, list[1:]
			}
		}
	}
	return places
}

// conform returns a link's reader with the chain's schema.
func (c *chain) conform(l *link, r source.Reader) (source.Reader, error) {
	from, to := r.Schema(), c.schema
	to.Rows = from.Rows
	v := &view{Reader: r, schema: to, labels: match(to.LabelNames, from.LabelNames), weight: -1}
	if from.Names != nil && to.Names != nil && !slices.Equal(from.Names, to.Names) {
		v.columns = match(to.Names, from.Names)
		if err := c.compare(l.Name, from.Names, v.columns); err != nil {
			return nil, err
		}
		v.invert()
	}
	if from.Cols > to.Cols || from.Cols < to.Cols && !l.Elastic() {
		return nil, fmt.Errorf("%s has %d columns of numbers, but %s has %d; files that are read together need the same columns", l.Name, from.Cols, c.links[0].Name, to.Cols)
	}
	if from.Names == nil && to.Names != nil {
		c.Warnf("%s: its columns have no names, so they are taken to be those of the other files, in order", l.Name)
	}
	if slices.IsSorted(v.columns) && slices.Equal(v.labels, count(len(from.LabelNames))) &&
		from.Cols == to.Cols && from.Element == to.Element && from.Sparse == to.Sparse {
		return r, nil
	}
	return v, nil
}

// compare refuses a part whose names are not the chain's.
func (c *chain) compare(part string, names []string, places []int) error {
	var lacking, extra []string
	used := make([]bool, len(names))
	for i, j := range places {
		if j < 0 {
			lacking = append(lacking, c.schema.Names[i])
		} else {
			used[j] = true
		}
	}
	for j, name := range names {
		if !used[j] {
			extra = append(extra, name)
		}
	}
	var problems []string
	if lacking != nil {
		problems = append(problems, "lacks "+source.List(lacking))
	}
	if extra != nil {
		problems = append(problems, "adds "+source.List(extra))
	}
	if problems == nil {
		return nil
	}
	first := c.links[slices.IndexFunc(c.links, func(l link) bool { return l.schema.Names != nil })].Name
	return fmt.Errorf("%s has other columns of numbers than %s: it %s; name the ones to use with --columns, which also keeps one that is empty in a file", part, first, strings.Join(problems, " and "))
}

func (c *chain) Schema() matrix.Schema { return c.schema }

func (c *chain) Next(ctx context.Context) (matrix.Block, error) {
	for ; c.current < len(c.links); c.current++ {
		l := &c.links[c.current]
		if !c.started {
			r, err := l.Open(ctx)
			if err == nil {
				r, err = c.conform(l, r)
			}
			if err != nil {
				return matrix.Block{}, err
			}
			l.reader, l.first = r, c.rows
			c.started, c.known = true, max(c.known, c.current+1)
		}
		b, err := l.reader.Next(ctx)
		if !errors.Is(err, io.EOF) {
			c.rows += b.Len()
			return b, err
		}
		l.Rest()
		c.started = false
	}
	return matrix.Block{}, io.EOF
}

func (c *chain) Rewind() error {
	c.current, c.started, c.rows = 0, false, 0
	return nil
}

// linkOf returns the last of the links known so far that starts at or before a row.
func (c *chain) linkOf(row int) int {
	return max(0, sort.Search(c.known, func(i int) bool { return c.links[i].first > row })-1)
}

func (c *chain) Locate(row, column int) string {
	l := c.links[c.linkOf(row)]
	return l.reader.Locate(row-l.first, column)
}

func (c *chain) Index() matrix.Index {
	if c.indexes == nil {
		return nil
	}
	return chainIndex{slices.Clone(c.links), c.indexes, c.schema}
}

func (c *chain) Close() error { return nil }

type chainIndex struct {
	links   []link
	indexes []matrix.Index
	schema  matrix.Schema
}

func (x chainIndex) Len() int {
	last := len(x.links) - 1
	return x.links[last].first + x.indexes[last].Len()
}

func (x chainIndex) ReadRows(from, to int, buffer *[]byte) (matrix.Block, error) {
	i := sort.Search(len(x.links), func(i int) bool { return x.links[i].first > from }) - 1
	if first := x.links[i].first; to <= first+x.indexes[i].Len() {
		return x.indexes[i].ReadRows(from-first, to-first, buffer)
	}
	var joined matrix.Block
	for ; from < to; i++ {
		first := x.links[i].first
		end := min(to, first+x.indexes[i].Len())
		b, err := x.indexes[i].ReadRows(from-first, end-first, buffer)
		if err != nil {
			return b, err
		}
		joined.Values = appendRows(joined.Values, b.Values)
		joined.Weights = append(joined.Weights, b.Weights...)
		from = end
	}
	return joined, nil
}

// appendRows adds a copy of m's rows to all, which is nil or of m's type.
func appendRows(all, m matrix.Matrix) matrix.Matrix {
	switch m := m.(type) {
	case *matrix.Dense[float64]:
		return appendDense(all, m)
	case *matrix.Dense[float32]:
		return appendDense(all, m)
	case *matrix.Dense[uint8]:
		return appendDense(all, m)
	case *matrix.Dense[int8]:
		return appendDense(all, m)
	case *matrix.CSR[float32]:
		return appendSparse(all, m)
	}
	return appendSparse(all, m.(*matrix.CSR[float64]))
}

func appendDense[T matrix.Number](all matrix.Matrix, m *matrix.Dense[T]) matrix.Matrix {
	d, ok := all.(*matrix.Dense[T])
	if !ok {
		return m.Clone()
	}
	d.Data = append(d.Data, raw.Packed[T](m, new([]byte))...)
	d.Rows += m.Rows
	return d
}

func appendSparse[T matrix.Float](all matrix.Matrix, m *matrix.CSR[T]) matrix.Matrix {
	c, ok := all.(*matrix.CSR[T])
	if !ok {
		c = &matrix.CSR[T]{Cols: m.Cols, Offsets: []int{0}}
	}
	for i := range m.Rows {
		indices, values := m.Row(i)
		c.Indices, c.Values = append(c.Indices, indices...), append(c.Values, values...)
		c.Offsets = append(c.Offsets, len(c.Values))
	}
	c.Rows += m.Rows
	return c
}
