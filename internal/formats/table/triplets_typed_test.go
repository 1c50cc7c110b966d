package table_test

import (
	"slices"
	"testing"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/jsonl"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/formats/table"
)

func TestTripletsOfTypedColumns(t *testing.T) {
	const text = `{"note":"x","item":10,"user":7,"score":1}
{"note":"x","item":10,"user":7,"score":4.5}
{"note":"x","item":11,"user":3,"score":null}
{"note":"x","item":12,"user":3,"score":2}
`
	open := func(columns string) (source.Reader, error) {
		return table.Typed(jsonl.Open)(t.Context(), source.Bytes("f", []byte(text)), options.Read{Triplets: []string{columns}})
	}
	r, err := open("user,item,score")
	if err != nil {
		t.Fatal(err)
	}
	b, err := r.Next(t.Context())
	if err != nil || !slices.Equal(r.Schema().Names, []string{"10", "12"}) || !slices.Equal(b.Labels[0], []string{"7", "3"}) ||
		b.Values.At(0, 0) != 4.5 || b.Values.At(1, 1) != 2 || len(r.Remarks()) != 3 {
		t.Errorf("got %v, %v and %v", b, r.Remarks(), err)
	}
	for _, columns := range []string{"3,2,4", "user", "user,user,score"} {
		if _, err := open(columns); err == nil {
			t.Errorf("%s is not refused", columns)
		}
	}
}
