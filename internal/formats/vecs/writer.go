package vecs

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/matrix"
)

type writer struct {
	out   io.Writer
	row   []float64
	bytes []byte
}

// CreateFloats writes .fvecs: each row's length, and its values rounded to float32.
// The format has no place for names or labels.
func CreateFloats(w io.Writer, schema matrix.Schema, _ source.WriteOptions) (source.Writer, error) {
	return &writer{out: w, row: make([]float64, schema.Cols)}, nil
}

func (w *writer) Write(b matrix.Block) error {
	for i := range b.Len() {
		b.Values.CopyRow(w.row, i)
		w.bytes = binary.LittleEndian.AppendUint32(w.bytes[:0], uint32(len(w.row)))
		for _, v := range w.row {
			if math.IsInf(float64(float32(v)), 0) && !math.IsInf(v, 0) {
				return fmt.Errorf("%g is beyond the range of float32, which is all that the format holds; write .npy", v)
			}
			w.bytes = binary.LittleEndian.AppendUint32(w.bytes, math.Float32bits(float32(v)))
		}
		if _, err := w.out.Write(w.bytes); err != nil {
			return err
		}
	}
	return nil
}

func (*writer) Close() error { return nil }
