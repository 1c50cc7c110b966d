package columns

import (
	"strings"
	"testing"
)

func TestMomentsPassesOverNumbersThatNameNoRow(t *testing.T) {
	for numbers, want := range map[string]int{"1 2 3 4 1": 2, "9.1 3.5 NA 8.2 7": 2, "1 2 3 4 5": 1} {
		first := [][]string{strings.Fields("a a a a b"), strings.Fields(numbers), strings.Fields("N1 N2 N3 N1 N2")}
		if got := Moments([]string{"study", "number", "bird"}, first, -1); got != want {
			t.Errorf("beside %s, label %d names the rows, want %d", numbers, got, want)
		}
	}
}
