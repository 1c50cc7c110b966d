package market

import (
	"fmt"
	"io"
	"strconv"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/formats/raw"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/matrix"
)

type writer struct {
	destination         io.Writer
	body                *scratch.Store // the header has to count the entries first
	rows, cols, entries int
	line                []byte
}

// Create writes a general coordinate matrix of reals.
func Create(w io.Writer, schema matrix.Schema, opts source.WriteOptions) (source.Writer, error) {
	return &writer{destination: w, body: opts.Scratch(), cols: schema.Cols}, nil
}

func (w *writer) Write(b matrix.Block) error {
	for i := range b.Len() {
		w.rows++
		indices, values := raw.Stored[float64](b.Slice(i, i+1).Values).Row(0)
		text := w.line[:0]
		for t, j := range indices {
			text = append(strconv.AppendInt(text, int64(w.rows), 10), ' ')
			text = append(strconv.AppendInt(text, int64(j)+1, 10), ' ')
			text = append(strconv.AppendFloat(text, values[t], 'g', -1, 64), '\n')
		}
		w.line, w.entries = text, w.entries+len(indices)
		if _, err := w.body.Write(text); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) Close() error {
	_, err := fmt.Fprintf(w.destination, "%%%%MatrixMarket matrix coordinate real general\n%d %d %d\n", w.rows, w.cols, w.entries)
	if err == nil {
		_, err = w.body.WriteTo(w.destination)
	}
	return err
}
