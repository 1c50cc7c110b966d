package cur_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/cur"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func namedTable() matrix.Table {
	return matrix.Table{
		Block: matrix.Block{Values: testkit.Normal[float64](1, 4, 4), Labels: [][]string{{"3", "2", "1", "7"}}},
		Names: []string{"Alien", "Big", "Good, Bad", "Up"}, LabelNames: []string{"id"},
	}
}

func TestPicksByName(t *testing.T) {
	for _, c := range []struct {
		rows, cols []string
		want       string
		remarked   bool
	}{
		{[]string{"7,3"}, []string{"up, Alien"}, `[3 0] [3 0] ["7" "3"] ["Up" "Alien"]`, true},
		{[]string{"0", "+1"}, []string{"Good, Bad", "1"}, `[0 1] [2 1] ["3" "2"] ["Good, Bad" "Big"]`, false},
		{[]string{"0"}, []string{"1"}, `[0] [1] ["3"] ["Big"]`, false},
	} {
		r := decompose(namedTable(), cur.Options{PickRowNames: c.rows, PickColumnNames: c.cols})
		rows, cols := r.Names()
		got := fmt.Sprintf("%v %v %q %q", r.RowIndices(), r.ColumnIndices(), rows, cols)
		if got != c.want || c.remarked != slices.ContainsFunc(r.Remarks(), func(r matrix.Remark) bool { return r.Code == "picks-read" }) {
			t.Errorf("%+v gave %s and %v", c, got, r.Remarks())
		}
	}
	_, err := cur.Decompose(t.Context(), namedTable(), cur.Options{PickRowNames: []string{"0,3"}})
	if err == nil || !strings.Contains(err.Error(), "3 is a name, but 0 is not") {
		t.Errorf("a name beside an index gave %v", err)
	}
	_, err = cur.Decompose(t.Context(), namedTable(), cur.Options{PickColumnNames: []string{"Alein"}})
	if option, ok := errors.AsType[*matrix.OptionError](err); !ok || option.Option != "PickColumns" || !strings.Contains(option.Problem, `did you mean "Alien"`) {
		t.Errorf("an unknown name gave %v", err)
	}
}

func TestWeightsAreRefused(t *testing.T) {
	table := namedTable()
	table.Weights = []float64{1, 2, 3, 4}
	_, err := cur.Decompose(t.Context(), table, cur.Options{K: 1})
	if _, ok := errors.AsType[*matrix.ShapeError](err); !ok {
		t.Errorf("got %v", err)
	}
}
