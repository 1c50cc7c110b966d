package columns

import (
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/matrix"
)

func TestRoles(t *testing.T) {
	names := []string{"id", "Height", "a-b", "2", "x,y"}
	for _, c := range []struct {
		opts options.Read
		want []Role
	}{
		{options.Read{}, []Role{Auto, Auto, Auto, Auto, Auto}},
		{options.Read{ID: []string{"1"}, Exclude: []string{" height"}}, []Role{Label, Excluded, Auto, Auto, Auto}},
		{options.Read{Columns: []string{"a-b", "x,y"}}, []Role{Spare, Spare, Variable, Spare, Variable}},
		{options.Read{Weights: "2"}, []Role{Auto, Auto, Auto, Weight, Auto}},
		{options.Read{Columns: []string{"3-"}, Exclude: []string{"4"}}, []Role{Spare, Spare, Variable, Excluded, Variable}},
		{options.Read{Columns: []string{"height:a-b,5"}}, []Role{Spare, Variable, Variable, Spare, Variable}},
		{options.Read{Expect: matrix.Contract{Names: []string{"HEIGHT"}}}, []Role{Spare, Variable, Spare, Spare, Spare}},
		{options.Read{Expect: matrix.Contract{Names: []string{"other"}}}, []Role{Auto, Auto, Auto, Auto, Auto}},
		{options.Read{Expect: matrix.Contract{LabelNames: []string{"ID", "2"}}}, []Role{Label, Auto, Auto, Label, Auto}},
	} {
		if got, err := Roles(c.opts, names, len(names)); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v, %v; want %v", c.opts, got, err, c.want)
		}
	}
	for want, opts := range map[string]options.Read{
		`did you mean "Height"?`:              {Columns: []string{"heigth"}},
		`the names are "id"`:                  {ID: []string{"zzz"}},
		"run from 1 to 5":                     {Exclude: []string{"3-9"}},
		"runs backwards":                      {Columns: []string{"4-3"}},
		"takes one column":                    {Weights: "3-4"},
		"both Options.ID and Options.Exclude": {ID: []string{"id"}, Exclude: []string{"1"}},
		"leave no column":                     {Exclude: []string{"1-"}},
	} {
		if _, err := Roles(opts, names, len(names)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLabelAndVariableThatDifferInCase(t *testing.T) {
	opts := options.Read{Expect: matrix.Contract{Names: []string{"X"}, LabelNames: []string{"x"}}}
	if got, err := Roles(opts, []string{"x", "X"}, 2); err != nil || !slices.Equal(got, []Role{Label, Variable}) {
		t.Error(got, err)
	}
}

func TestID(t *testing.T) {
	names := []string{"a", "b", "c"}
	for want, specs := range map[int][]string{-1: nil, 0: {"a:c"}, 1: {"2", "a"}, 2: {"C,a"}} {
		if got := ID(options.Read{ID: specs}, names, len(names)); got != want {
			t.Errorf("%q: got %d, want %d", specs, got, want)
		}
	}
}
