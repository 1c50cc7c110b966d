package raw

import (
	"errors"
	"io"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/matrix"
)

// Output says how a binary format stores the rows of a schema.
type Output struct {
	Type
	Cols   int  // numbers in a row
	packed bool // eight bits to a byte, the first in the highest place, as numpy.packbits has them

	buffer, bytes []byte
	octets        []float64
}

// OutputOf returns floats or, for a quantizer's codes, bytes. Bits are packed if
// a row is stored whole, and not as a column for each variable.
func OutputOf(schema matrix.Schema, whole bool) *Output {
	switch codes := schema.Layout.Codes; {
	case codes == "" || schema.Sparse:
		return &Output{Type: FloatType(schema.Element), Cols: schema.Cols}
	case codes == matrix.CodesBit && whole:
		return &Output{Type: TypeOf(matrix.Uint8), Cols: (schema.Cols + 7) / 8, packed: true}
	}
	return &Output{Type: TypeOf(matrix.Int8), Cols: schema.Cols}
}

// Numbers returns what is to be stored of m, row after row. They last until the next call.
func (o *Output) Numbers(m matrix.Matrix) []float64 {
	values := Packed[float64](m, &o.buffer)
	if !o.packed {
		return values
	}
	_, cols := m.Dims()
	o.octets = o.octets[:0]
	for row := range slices.Chunk(values, cols) {
		for bits := range slices.Chunk(row, 8) {
			octet := 0.0
			for place, bit := range bits {
				octet += bit * float64(int(128)>>place)
			}
			o.octets = append(o.octets, octet)
		}
	}
	return o.octets
}

var errNoCode = errors.New("a row has no scores, and an array of bytes cannot mark that; write Parquet, JSON Lines or CSV, or remove the row; Options.Missing fills gaps only in a row that has some values")

// Write writes the rows of m one after another.
func (o *Output) Write(w io.Writer, m matrix.Matrix) error {
	if o.Kind == Float {
		return writeFloats(w, m, o.Type, &o.buffer)
	}
	rows, cols := m.Dims()
	for from, step := 0, source.BlockRows(8*cols); from < rows; from += step {
		codes := o.Numbers(matrix.Block{Values: m}.Slice(from, min(from+step, rows)).Values)
		bytes := scratch.Carve(&o.bytes, len(codes))[0]
		for i, code := range codes {
			if math.IsNaN(code) {
				return errNoCode
			}
			bytes[i] = byte(int(code))
		}
		if _, err := w.Write(bytes[:len(codes)]); err != nil {
			return err
		}
	}
	return nil
}
