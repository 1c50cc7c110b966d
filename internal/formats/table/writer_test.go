package table

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func write(create source.Creator, table matrix.Table, opts source.WriteOptions) (string, error) {
	var out bytes.Buffer
	w, err := create(&out, table.Stream().Schema(), opts)
	if err != nil {
		return "", err
	}
	err = errors.Join(w.Write(table.Block), w.Close())
	return out.String(), err
}

func labelled(labels ...string) matrix.Table {
	return matrix.Table{
		Block: matrix.Block{Values: matrix.NewDense[uint8](len(labels), 1, nil), Labels: [][]string{labels}},
		Names: []string{"x"}, LabelNames: []string{"n"},
	}
}

func TestWrittenText(t *testing.T) {
	nan := math.NaN()
	for want, table := range map[string]matrix.Table{
		"0.1,1e-07,-0,1e+21\n\"\",,,\n,Inf,-Inf,100000\n": {Block: matrix.Block{Values: matrix.NewDense(3, 4, []float64{
			0.1, 1e-7, math.Copysign(0, -1), 1e21, nan, nan, nan, nan, nan, math.Inf(1), math.Inf(-1), 1e5,
		})}},
		"\"2024\",b\n0.1,3\n": {Block: matrix.Block{Values: matrix.NewDense(1, 2, []float32{0.1, 3})}, Names: []string{"2024", "b"}},
		"0,2.5\n":             {Block: matrix.Block{Values: &matrix.CSR[float64]{Rows: 1, Cols: 2, Offsets: []int{0, 1}, Indices: []int32{1}, Values: []float64{2.5}}}},
		"n,x\n'=1+1,0\n'@a,0\n-5,0\n'-5+1,0\n''=a,0\n-,0\n\"a,\"\"b\",0\n": labelled("=1+1", "@a", "-5", "-5+1", "'=a", "-", `a,"b`),
	} {
		if got, err := write(CreateCSV, table, source.WriteOptions{}); err != nil || got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	got, err := write(CreateTSV, labelled("\x1b[2Jé\n\u009b\u202e"), source.WriteOptions{Terminal: true})
	if want := "n\tx\n" + `\x1b[2Jé\n\u009b\u202e` + "\t0\n"; err != nil || got != want {
		t.Errorf("a terminal got %q, %v", got, err)
	}
}

func sameBits(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return math.Float64bits(x) == math.Float64bits(y) })
}

func TestOutputReadsBack(t *testing.T) {
	// A letter keeps the text from looking like a number.
	text := rapid.StringMatching(`[ ,;|:\t\r\n"'=+#@1.-]{0,3}[aé][ ,;|:\t\r\n"'1.]{0,3}`).Filter(func(s string) bool {
		_, dressed := dressing(bytes.TrimSpace([]byte(s)))
		return !dressed
	})
	value := rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{0, 1, 1.234, 1234, math.NaN()}))
	rapid.Check(t, func(t *rapid.T) {
		rows, cols := rapid.IntRange(1, 3).Draw(t, "rows"), rapid.IntRange(1, 4).Draw(t, "cols")
		values := rapid.SliceOfN(value, rows*cols, rows*cols).Draw(t, "values")
		for j, v := range values[:cols] {
			if math.IsNaN(v) {
				values[j] = 0.5 // a column with no values is left out
			}
		}
		table := matrix.Table{Block: matrix.Block{Values: matrix.NewDense(rows, cols, values)}}
		table.Names = rapid.SliceOfNDistinct(rapid.OneOf(text, rapid.StringMatching(`[1-9][0-9]?`)), cols, cols, rapid.ID).Draw(t, "names")
		for range rapid.IntRange(0, 2).Draw(t, "labels") {
			table.LabelNames = append(table.LabelNames, rapid.OneOf(text, rapid.Just("")).Draw(t, "name"))
			table.Labels = append(table.Labels, rapid.SliceOfN(text, rows, rows).Draw(t, "column"))
		}
		written, err := write(rapid.SampledFrom([]source.Creator{CreateCSV, CreateTSV}).Draw(t, "format"), table, source.WriteOptions{})
		if err != nil {
			t.Fatal(err)
		}
		r, err := read(written, options.Read{})
		if err != nil {
			t.Fatalf("%q: %v", written, err)
		}
		if !sameBits(slices.Concat(r.rows...), values) || !slices.Equal(r.Schema().Names, table.Names) || !slices.Equal(r.Schema().LabelNames, table.LabelNames) {
			t.Fatalf("%q came back as %s", written, r)
		}
		for c, column := range table.Labels {
			for i, want := range column {
				if r.labels[i][c] != want {
					t.Fatalf("%q came back with the labels %q", written, r.labels)
				}
			}
		}
	})
}

func TestLargeOutput(t *testing.T) {
	m := testkit.Normal[float64](1, 9000, 10)
	table := matrix.Table{Block: matrix.Block{Values: m}}
	one, _ := write(CreateCSV, table, source.WriteOptions{Threads: 1})
	seven, _ := write(CreateCSV, table, source.WriteOptions{Threads: 7})
	if one != seven || !sameBits(slices.Concat(mustRead(t, seven, options.Read{}).rows...), m.Data) {
		t.Errorf("%d lines do not read back as they were", strings.Count(seven, "\n"))
	}
	w, _ := CreateCSV(fullDisk{}, table.Stream().Schema(), source.WriteOptions{})
	if err := w.Write(table.Block); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("a full disk gave %v", err)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }
