package summary

import (
	"slices"
	"testing"

	"github.com/eckart-go/eckart/internal/columns"
)

func TestTablesAlignAndStayText(t *testing.T) {
	var p page
	p.table("lr", [][]string{{"日本", "1"}, {"a\x1b[2J\u202e", "22"}})
	if want := "日本             1\na\\x1b[2J\\u202e  22\n"; p.String() != want {
		t.Errorf("got\n%s\nwant\n%s", p.String(), want)
	}
}

func TestLargestEntries(t *testing.T) {
	if got := columns.Largest([]float64{1, -5, 3, 5, 0}, 3); !slices.Equal(got, []int{1, 3, 2}) {
		t.Error(got)
	}
}
