package table

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/matrix"
)

func TestWidthsInMessagesDiffer(t *testing.T) {
	wider := "x,y\n1.5,2\n3,1\n4,7\n" + strings.Repeat("9.5,3,1\n2,8,4\n", 3)
	for text, want := range map[string]string{
		wider:                        `line 5: the row "9.5,3,1" has 3 cells, but the header and the rows above it have 2; correct the rows or, if the table starts here, use Options.Skip 4`,
		"3 2\na 1 2\nb 3 4\nc d 5\n": `has 2 cells, but the table has 3 columns`,
		"a,b,c,d\n1,2,3,4\n1.5,2\n3,1\n4,7\n5,1\n6,2\n": `line 3: the row "1.5,2" has 2 cells, but the header and the rows above it have 4`,
	} {
		if _, err := read(text, options.Read{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v; want %s", text, err, want)
		}
	}
	if r := mustRead(t, wider, options.Read{Skip: 4}); len(r.rows) != 6 {
		t.Errorf("the cure gave %d rows", len(r.rows))
	}
	if _, err := read("9 2\na 1 2\nb 3 4\nc 5 1\n", options.Read{SkipFooter: 1}); err == nil || !strings.Contains(err.Error(), "promises 9 words, but there are 3") {
		t.Errorf("a footer hid that the file is cut short: %v", err)
	}
}

func TestWideRowsAreWrittenInParts(t *testing.T) {
	const cols = 2*cellsPerTask + 1
	values := slices.Concat(slices.Repeat([]float64{1.5}, cols), slices.Repeat([]float64{math.NaN()}, cols))
	var out bytes.Buffer
	w, err := CreateCSV(&out, matrix.Schema{Cols: cols}, source.WriteOptions{Threads: 3})
	if err == nil {
		err = w.Write(matrix.Block{Values: matrix.NewDense(2, cols, values)})
	}
	if want := strings.Repeat("1.5,", cols-1) + "1.5\n\"\"" + strings.Repeat(",", cols-1) + "\n"; err != nil || out.String() != want {
		t.Errorf("got %d bytes, want %d; %v", out.Len(), len(want), err)
	}
}
