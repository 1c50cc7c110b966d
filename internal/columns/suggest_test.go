package columns

import (
	"strings"
	"testing"
)

func TestALongNameKeepsItsEnd(t *testing.T) {
	got := List([]string{"a", "part-" + strings.Repeat("é", 60) + ".csv.zip"})
	if want := `"a", "part-` + strings.Repeat("é", 25) + "..." + strings.Repeat("é", 19) + `.csv.zip"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
