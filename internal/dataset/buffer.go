package dataset

import (
	"slices"

	"github.com/eckart-go/eckart/matrix"
)

// Buffer is a growing copy of blocks that fit one schema.
type Buffer struct {
	rows    int
	values  store
	weights []float64 // nil until a block has weights
	labels  [][]string

	problems []string // likewise
}

// store holds a buffer's values in their own element type.
type store interface {
	add(m matrix.Matrix)
	reserve(rows, stored int)
	reset()
	matrix() matrix.Matrix
}

// NewBuffer returns an empty buffer.
func NewBuffer(schema matrix.Schema) *Buffer {
	return &Buffer{values: formOf(schema).newStore(schema.Cols), labels: make([][]string, len(schema.LabelNames))}
}

// Add appends a valid block that fits the schema.
func (b *Buffer) Add(block matrix.Block) {
	b.values.add(block.Values)
	if block.Weights != nil {
		b.padWeights()
		b.weights = append(b.weights, block.Weights...)
	}
	if block.Problems != nil {
		b.padProblems()
		b.problems = append(b.problems, block.Problems...)
	}
	b.rows += block.Len()
	for c, column := range block.Labels {
		b.labels[c] = append(b.labels[c], column...)
	}
}

// reserve makes room for so many more rows, which store so many entries.
func (b *Buffer) reserve(rows, stored int) {
	b.values.reserve(rows, stored)
	for c := range b.labels {
		b.labels[c] = slices.Grow(b.labels[c], rows)
	}
}

func (b *Buffer) padWeights() {
	for len(b.weights) < b.rows {
		b.weights = append(b.weights, 1)
	}
}

func (b *Buffer) padProblems() {
	b.problems = append(b.problems, make([]string, b.rows-len(b.problems))...)
}

func (b *Buffer) reset() {
	b.rows, b.weights, b.problems = 0, b.weights[:0], b.problems[:0]
	b.values.reset()
	for c := range b.labels {
		b.labels[c] = b.labels[c][:0]
	}
}

// Block returns the rows so far, in the buffer's storage.
func (b *Buffer) Block() matrix.Block {
	block := matrix.Block{Values: b.values.matrix(), Labels: b.labels}
	if len(b.weights) > 0 {
		b.padWeights()
		block.Weights = b.weights
	}
	if len(b.problems) > 0 {
		b.padProblems()
		block.Problems = b.problems
	}
	return block
}

type denseStore[T matrix.Number] matrix.Dense[T]

func (s *denseStore[T]) add(m matrix.Matrix) {
	d := m.(*matrix.Dense[T])
	s.reserve(d.Rows, 0)
	for i := range d.Rows {
		s.Data = append(s.Data, d.Row(i)...)
	}
	s.Rows += d.Rows
}

func (s *denseStore[T]) reserve(rows, _ int)   { s.Data = slices.Grow(s.Data, rows*s.Cols) }
func (s *denseStore[T]) reset()                { s.Rows, s.Data = 0, s.Data[:0] }
func (s *denseStore[T]) matrix() matrix.Matrix { return (*matrix.Dense[T])(s) }

type sparseStore[T matrix.Float] matrix.CSR[T]

func (s *sparseStore[T]) add(m matrix.Matrix) {
	c := m.(*matrix.CSR[T])
	for i := range c.Rows {
		indices, values := c.Row(i)
		s.Indices, s.Values = append(s.Indices, indices...), append(s.Values, values...)
		s.Offsets = append(s.Offsets, len(s.Values))
	}
	s.Rows += c.Rows
}

func (s *sparseStore[T]) reserve(rows, stored int) {
	s.Offsets, s.Indices, s.Values = slices.Grow(s.Offsets, rows), slices.Grow(s.Indices, stored), slices.Grow(s.Values, stored)
}

func (s *sparseStore[T]) reset() {
	s.Rows, s.Offsets, s.Indices, s.Values = 0, s.Offsets[:1], s.Indices[:0], s.Values[:0]
}

func (s *sparseStore[T]) matrix() matrix.Matrix { return (*matrix.CSR[T])(s) }
