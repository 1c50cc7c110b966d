package columns

import (
	"slices"
	"strings"
	"testing"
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

func TestUnicodeFormCountsOnlyWhereItMust(t *testing.T) {
	const one, two = "\u00e9", "e\u0301"
	for _, c := range []struct {
		have []string
		want []int
	}{{[]string{"e", one}, []int{1}}, {[]string{one, "e", two}, []int{2}}, {[]string{"\u00c9"}, []int{-1}}} {
		if got, err := Pair([]string{two}, c.have, true); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%+q: got %v and %v", c.have, got, err)
		}
	}
}
