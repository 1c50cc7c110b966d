package columns

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

// numbered returns "sample" and then the names from first to last.
func numbered(first, last int) []string {
	names := []string{"sample"}
	for name := first; name <= last; name++ {
		names = append(names, strconv.Itoa(name))
	}
	return names
}

func TestPositionsAmongNumberedColumns(t *testing.T) {
	spectrum, years, pandas := numbered(900, 1700), numbered(2001, 2020), numbered(0, 9)
	for _, c := range []struct {
		names      []string
		spec, want string // the first and last position, or a part of the error
	}{
		{spectrum, "300", `no column is named 300, and the one at that position is named "1198"; give a name, or write +300`},
		{spectrum, "300-400", "write +300-400"},
		{spectrum, "300-", "write +300-"},
		{spectrum, "2-1000", "no column is named 2,"},
		{spectrum, "1800", `the names run from "sample" to "1700"`},
		{spectrum, "+300", "[300 300]"},
		{spectrum, "900-901", "[2 3]"},
		{spectrum, "1", "[1 1]"},
		{spectrum, "2-802", "[2 802]"},
		{spectrum, "sample:901", "[1 3]"},
		{years, "2-4", "[2 4]"},
		{pandas, "2-4", "[4 6]"},
		{pandas, "+2-4", "[2 4]"},
		{pandas, "2-11", "write +2-11"},
	} {
		found, err := Find("Exclude", []string{c.spec}, c.names, len(c.names))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint([]int{found[0] + 1, found[len(found)-1] + 1})
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.spec, got, c.want)
		}
	}
}

func TestSpellIsReadBack(t *testing.T) {
	for _, names := range [][]string{nil, numbered(0, 9), numbered(5, 14), numbered(40, 49)} {
		for _, want := range [][]int{{0}, {1, 2, 3}, {0, 2, 7, 8, 9, 10}, Count(11)} {
			spec := Spell(names, want)
			if got, err := Find("ID", []string{spec}, names, 11); fmt.Sprint(got) != fmt.Sprint(want) {
				t.Errorf("%s among %v: got %v, %v; want %v", spec, names, got, err, want)
			}
		}
	}
}

func TestIndexAnswersAlikeWithAndWithoutItsMap(t *testing.T) {
	index := NewIndex([]string{"a", " A", "b", "a"})
	for range scans + 2 {
		if got := fmt.Sprint(index.Exact("a"), index.Loose("A "), index.Exact("c") == nil); got != "[0 3] [0 1 3] true" {
			t.Fatal(got)
		}
	}
}

func TestPatternsComeAfterNamesAndRanges(t *testing.T) {
	names := []string{"L*", "a*", "b*", "area", "MT-1", "mt-2", "x.1", "xy1"}
	for spec, want := range map[string]string{
		"a*": "[1]", "L*:b*": "[0 1 2]", "ar*": "[3]", "MT-*": "[4]", "Mt-*": "[4 5]", "x.*,*ea": "[6 3]", "z*": "[]",
	} {
		if found, err := Find("Columns", []string{spec}, names, len(names)); fmt.Sprint(found) != want || (err != nil) != (want == "[]") {
			t.Errorf("%s gave %v and %v, not %s", spec, found, err, want)
		}
	}
}
