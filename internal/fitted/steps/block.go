package steps

import (
	"context"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// Sample is rows of counts from a file whose genes are not the model's.
type Sample struct {
	matrix.Matrix // with the model's columns, and zeros in those that the file lacks
	// What each row has in the file's other genes, or nil.
	Genes []int
	Total []float64
	// Absent lists the variables that the file lacks.
	Absent []int
}

// SampleOf returns m if it is a sample, and otherwise one with nothing beside m.
func SampleOf(m matrix.Matrix) Sample {
	if s, ok := m.(Sample); ok {
		return s
	}
	return Sample{Matrix: m}
}

// Slice returns rows from to to, the end excluded.
func (s Sample) Slice(from, to int) Sample {
	if s.Matrix = (matrix.Block{Values: s.Matrix}).Slice(from, to).Values; s.Total != nil {
		s.Genes, s.Total = s.Genes[from:to], s.Total[from:to]
	}
	return s
}

// Output is room for changed rows.
type Output struct {
	offsets []int
	indices []int32
	values  []float64
}

// Block returns the changed rows of s, in out, and lists those that a filter leaves
// out. If gapless, these are not among the changed rows; otherwise they are zeros
// there. Row 0 of s is row first of the data.
func (w *Work) Block(out *Output, s Sample, first int, gapless bool) (_ matrix.Matrix, dropped []int, _ error) {
	schema := dataset.SchemaOf(s.Matrix)
	cols, sparse := w.width(schema.Cols), schema.Sparse && !w.dense
	likely := schema.Rows * cols
	if sparse {
		likely = int(float64(dataset.Stored(s.Matrix)) * float64(cols) / float64(schema.Cols))
		out.indices = slices.Grow(out.indices[:0], likely)
	}
	out.offsets, out.values = append(slices.Grow(out.offsets[:0], schema.Rows+1), 0), slices.Grow(out.values[:0], likely)
	for i := range schema.Rows {
		fault, kept := w.load(s.Matrix, i), false
		if s.Total != nil {
			w.detected, w.genes, w.total = w.detected+s.Genes[i], w.genes+s.Genes[i], w.total+s.Total[i]
		}
		if fault == nil {
			kept, fault = w.finish()
		}
		switch {
		case fault != nil:
			fault.Row = first + i
			return nil, nil, fault
		case kept:
			out.indices, out.values = append(out.indices, w.indices...), append(out.values, w.values...)
		case gapless:
			dropped = append(dropped, i)
			continue
		case sparse:
			dropped = append(dropped, i)
		default:
			dropped, out.values = append(dropped, i), append(out.values, make([]float64, cols)...)
		}
		out.offsets = append(out.offsets, len(out.values))
	}
	rows := len(out.offsets) - 1
	if !sparse {
		return &matrix.Dense[float64]{Rows: rows, Cols: cols, Stride: cols, Data: out.values}, dropped, nil
	}
	return &matrix.CSR[float64]{Rows: rows, Cols: cols, Offsets: out.offsets, Indices: out.indices, Values: out.values}, dropped, nil
}

// MovesZeros reports whether a count of zero becomes another number.
func (p *Program) MovesZeros() bool { return p.dense }

// Change implements [dataset.Change] for steps that leave every entry in its place.
func (l List) Change(b matrix.Block, first int) (_ matrix.Block, err error) {
	b.Values, err = l.Apply(1, b.Values, first)
	return b, err
}

// Apply returns a changed float64 copy of m, sparse if m is, or m itself if there
// are no steps. A row that a filter leaves out is zero. Row 0 of m is row first of the data.
func (l List) Apply(threads int, m matrix.Matrix, first int) (matrix.Matrix, error) {
	if len(l) == 0 {
		return m, nil
	}
	p := l.Compile()
	if p.reshapes(dataset.SchemaOf(m).Sparse) {
		changed, _, err := p.NewWork().Block(&Output{}, Sample{Matrix: m}, first, false)
		return changed, err
	}
	return p.apply(threads, m, first)
}

func (p *Program) apply(threads int, m matrix.Matrix, first int) (matrix.Matrix, error) {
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
	return out, par.Try(context.Background(), threads, par.Pieces(n, step), func(_, task int) error {
		w := p.NewWork()
		for i := task * step; i < min((task+1)*step, n); i++ {
			w.room = space(i)
			fault := w.load(m, i)
			if fault == nil {
				_, fault = w.finish()
			}
			if fault != nil {
				fault.Row = first + i
				return fault
			}
		}
		return nil
	})
}
