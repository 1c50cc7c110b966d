package columns

import (
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/matrix"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		wanted, have, problem string
		order                 []int
	}{
		{wanted: "a,b", have: "a,b"},
		{wanted: "a,b", have: "x, B ,a", order: []int{2, 1}},
		{wanted: "a,A", have: "A,a", order: []int{1, 0}},
		{wanted: "a,A", have: "A,x", problem: `lacks the numeric columns "a"`},
		{wanted: "ab", have: "Ab,aB", problem: "not clear"},
		{wanted: "ab,AB", have: "Ab,x", problem: "not clear"},
		{wanted: "a", have: "a,a", problem: "not clear"},
	} {
		wanted, have := strings.Split(c.wanted, ","), strings.Split(c.have, ",")
		order, err := Match(wanted, len(wanted), have, len(have))
		if !slices.Equal(order, c.order) || (err == nil) != (c.problem == "") || err != nil && !strings.Contains(err.Error(), c.problem) {
			t.Errorf("%+v: got %v, %v", c, order, err)
		}
	}
}

func TestSparseRowsAreReordered(t *testing.T) {
	m := &matrix.CSR[float32]{Rows: 2, Cols: 3, Offsets: []int{0, 3, 4}, Indices: []int32{0, 1, 2, 1}, Values: []float32{1, 2, 3, 4}}
	got := NewOrder([]int{2, 0}, 3).Apply(m)
	if got.Validate() != nil || got.At(0, 0) != 3 || got.At(0, 1) != 1 || got.At(1, 0) != 0 || got.At(1, 1) != 0 {
		t.Fatalf("got %+v", got)
	}
}
