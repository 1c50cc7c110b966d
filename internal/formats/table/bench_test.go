package table

import (
	"errors"
	"io"
	"strconv"
	"testing"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func BenchmarkRead(b *testing.B) {
	m := testkit.Normal[float64](1, 40000, 100)
	for _, c := range []struct {
		name   string
		format byte
		digits int
		scale  float64
	}{{"fixed", 'f', 6, 10}, {"shortest", 'g', -1, 1}, {"savetxt", 'e', 18, 1}, {"whole", 'f', 0, 50}} {
		b.Run(c.name, func(b *testing.B) {
			var text []byte
			for i := range m.Rows {
				for _, value := range m.Row(i) {
					text = append(strconv.AppendFloat(text, value*c.scale, c.format, c.digits, 64), ',')
				}
				text[len(text)-1] = '\n'
			}
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				r, err := Open(b.Context(), source.Bytes("f", text), options.Read{})
				for err == nil {
					_, err = r.Next(b.Context())
				}
				if !errors.Is(err, io.EOF) {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkWrite(b *testing.B) {
	table := matrix.Table{Block: matrix.Block{Values: testkit.Normal[float64](1, 20000, 50)}}
	for b.Loop() {
		w, _ := CreateCSV(io.Discard, table.Stream().Schema(), source.WriteOptions{})
		if err := w.Write(table.Block); err != nil {
			b.Fatal(err)
		}
	}
}
