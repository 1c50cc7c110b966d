package dataset

import (
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/matrix"
)

// Picker makes blocks of one schema from some of the columns of others.
type Picker struct {
	schema  matrix.Schema
	from    []int // where each column comes from; nil for its own place
	to      []int // for sparse rows, where each of the source's columns goes, or -1
	missing []float64
}

// NewPicker returns the picker that takes column j of a schema from column from[j]
// of rows that have cols, and makes the missing values NaN. If from is nil the
// columns stay in place. Only sparse rows can gain columns, or have a place of -1:
// these are zero.
func NewPicker(schema matrix.Schema, from []int, cols int, missing []float64) *Picker {
	p := &Picker{schema: schema, from: from, missing: missing}
	if schema.Sparse && from != nil {
		p.to = columns.Invert(from, cols)
	}
	return p
}

// Source returns where a column comes from. A negative one stays as it is.
func (p *Picker) Source(column int) int { return sourceOf(p.from, column) }

// Pick returns a copy of the wanted columns of m, perhaps in *buffer.
func (p *Picker) Pick(m matrix.Matrix, buffer *[]byte) matrix.Matrix {
	return formOf(p.schema).pick(p, m, buffer)
}

func (denseForm[T]) pick(p *Picker, m matrix.Matrix, buffer *[]byte) matrix.Matrix {
	rows, cols := m.Dims()
	room := scratch.Carve(buffer, rows*p.schema.Cols*scratch.SizeOf[T](), 8*cols)
	out, wide := matrix.NewDense(rows, p.schema.Cols, scratch.As[T](room[0])), scratch.As[float64](room[1])
	same, _ := m.(*matrix.Dense[T])
	for i := range rows {
		if same != nil {
			pickRow(out.Row(i), same.Row(i), p.from)
		} else {
			m.CopyRow(wide, i)
			pickRow(out.Row(i), wide, p.from)
		}
	}
	Blank(out.Data, p.missing)
	return out
}

func pickRow[T, S matrix.Number](dst []T, row []S, from []int) {
	for j := 0; j < len(row) && from == nil; j++ {
		dst[j] = T(row[j])
	}
	for place, j := range from {
		dst[place] = T(row[j])
	}
}

func (sparseForm[T]) pick(p *Picker, m matrix.Matrix, _ *[]byte) matrix.Matrix {
	rows, cols := m.Dims()
	likely := int(float64(Stored(m)) * min(1, float64(p.schema.Cols)/float64(cols)))
	out := &matrix.CSR[T]{
		Rows: rows, Cols: p.schema.Cols, Offsets: make([]int, rows+1),
		Indices: make([]int32, 0, likely), Values: make([]T, 0, likely),
	}
	var indices []int32
	var values []float64
	sorted := true
	for i := range rows {
		indices, values = StoredRow(values, m, i)
		for j, v := range values {
			if indices != nil {
				j = int(indices[j])
			}
			if p.to != nil {
				j = p.to[j]
			}
			if j >= 0 && (v != 0 || indices != nil) {
				out.Indices, out.Values = append(out.Indices, int32(j)), append(out.Values, T(v))
			}
		}
		out.Offsets[i+1], sorted = len(out.Values), sorted && slices.IsSorted(out.Indices[out.Offsets[i]:])
	}
	if Blank(out.Values, p.missing); !sorted {
		return out.Transpose().Transpose() // which orders each row
	}
	return out
}

// Blank turns the values that stand for no value into NaN.
func Blank[T matrix.Number](values []T, missing []float64) {
	for _, mark := range missing {
		for i, value := range values {
			if float64(value) == mark {
				values[i] = T(math.NaN())
			}
		}
	}
}

// Pick returns a copy of some columns of m, in m's own type.
func Pick(m matrix.Matrix, from []int) matrix.Matrix {
	schema := SchemaOf(m)
	cols := schema.Cols
	schema.Cols = len(from)
	return NewPicker(schema, from, cols, nil).Pick(m, new([]byte))
}

// pickSchema describes some columns, or all for nil.
func pickSchema(schema matrix.Schema, from []int) matrix.Schema {
	if from != nil {
		schema.Cols, schema.Names, schema.Elastic = len(from), columns.Pick(schema.Names, from), false
		schema.Pixels = matrix.PixelLayout{Bits: schema.Pixels.Bits}
	}
	return schema
}

// sourceOf returns where a column of pickSchema comes from.
func sourceOf(from []int, column int) int {
	if column < 0 || column >= len(from) {
		return column
	}
	return from[column]
}
