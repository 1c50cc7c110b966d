package columns

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestPair(t *testing.T) {
	for _, c := range []struct {
		wanted, have   string
		exact, unclear bool
		places         []int
	}{
		{wanted: "b,a,c", have: "a,b", places: []int{1, 0, -1}},
		{wanted: "a,A", have: "A, a", places: []int{1, 0}},
		{wanted: "a,A", have: "A, a", exact: true, places: []int{-1, 0}},
		{wanted: "a,a", have: "a,a", unclear: true, places: []int{0, 1}},
		{wanted: "a,a", have: "a", unclear: true, places: []int{0, -1}},
		{wanted: "ab", have: "Ab,aB", unclear: true, places: []int{0}},
	} {
		places, err := Pair(strings.Split(c.wanted, ","), strings.Split(c.have, ","), c.exact)
		if !slices.Equal(places, c.places) || c.unclear != (err != nil) {
			t.Errorf("%+v: got %v, %v", c, places, err)
		}
	}
}

func TestAxisFind(t *testing.T) {
	named := NewAxis("film", 5, []string{"a", "xy", "XY", "d", "d"}, []string{"Alien", "a", "", "", ""})
	bare := NewAxis("row", 3, nil, nil)
	for _, c := range []struct {
		axis       *Axis
		text, want string
	}{
		{named, "a", "0 <nil>"}, // a name goes before a title
		{named, "XY", "2 <nil>"},
		{named, " alien ", "0 <nil>"},
		{named, "Xy", `could be any of the films "xy", "XY"`},
		{named, "d", `2 films are named "d"`},
		{named, "Alein", `there is no film "Alein"; did you mean "Alien"?`},
		{named, "", `there is no film ""`},
		{bare, " 2", "2 <nil>"},
		{bare, "3", "an index from 0 to 2"},
	} {
		if got := fmt.Sprintln(c.axis.Find(c.text)); !strings.Contains(got, c.want) {
			t.Errorf("%q gave %s, want %s", c.text, got, c.want)
		}
	}
	if got := named.Label(0) + named.Label(2) + bare.Label(1); got != "AlienXY1" {
		t.Errorf("the labels are %s", got)
	}
}

func TestAxisAlign(t *testing.T) {
	x, other := NewAxis("row", 2, []string{"a", "b"}, nil), []string{"B", "c", "a"}
	for want, got := range map[string]string{
		"[1 -1 0] 2 <nil>":  fmt.Sprintln(x.Align(other, 3, false)),
		"[-1 -1 0] 1 <nil>": fmt.Sprintln(x.Align(other, 3, true)),
		"[0 1] 2 <nil>":     fmt.Sprintln(x.Align(nil, 2, false)),
		"it has 3 rows":     fmt.Sprintln(x.Align(nil, 3, false)),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
