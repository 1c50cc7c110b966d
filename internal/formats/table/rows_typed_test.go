package table_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/formats/jsonl"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/matrix"
)

func TestTypedRowsAcrossBlocks(t *testing.T) {
	const rows = 60000
	var text []byte
	for i := range rows {
		text = fmt.Appendf(text, `{"name":"r%d","x":%d,"y":2}`+"\n", i, i)
	}
	text = fmt.Appendf(text, `{"name":"all","x":%d,"y":%d}`, rows*(rows-1)/2, 2*rows)
	read := func(opts options.Read) (matrix.Table, error) {
		r, err := table.Typed(jsonl.Open)(t.Context(), source.Bytes("f", text), opts)
		if err != nil {
			t.Fatal(err)
		}
		defer r.Close()
		return dataset.Collect(t.Context(), r)
	}
	_, err := read(options.Read{})
	if stop, ok := errors.AsType[*matrix.AmbiguityError](err); !ok || !strings.Contains(stop.Saw, "line 60001: the last row equals the sum") {
		t.Errorf("the totals gave %v", err)
	}
	for _, skip := range [][2]int{{0, 1}, {25000, 25001}} {
		all, err := read(options.Read{SkipAfterHeader: skip[0], SkipFooter: skip[1]})
		if err != nil || all.Len() != rows+1-skip[0]-skip[1] {
			t.Fatalf("skipping %v: %d rows, %v", skip, all.Len(), err)
		}
		for i := range all.Len() {
			if want := skip[0] + i; all.Values.At(i, 0) != float64(want) || all.Labels[0][i] != fmt.Sprint("r", want) {
				t.Fatalf("skipping %v: row %d is %s, %v", skip, i, all.Labels[0][i], all.Values.At(i, 0))
			}
		}
	}
}
