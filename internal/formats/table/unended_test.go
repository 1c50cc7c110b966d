package table

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/matrix"
)

func TestALastNumberThatWasCut(t *testing.T) {
	const (
		padded = "a,b\n1.5,12.25\n2.5,13.50\n3.5,11.75\n1.5,14.01\n2.5,12.99\n"
		plain  = "a,b\n1.5,12.25\n2.5,13.51\n3.5,11.75\n1.5,14.01\n2.5,12.99\n"
	)
	for _, c := range []struct {
		text string
		cut  bool
	}{
		{padded + "3.5,1", true},
		{padded + "3.5,12.", true},
		{padded + "3.5,12.2", true},
		{plain + "3.5,1", true},
		{strings.ReplaceAll(strings.ReplaceAll(plain+"3.5,1", ",", ";"), ".", ","), true},
		{strings.ReplaceAll(plain+"3.5,1", ",", "  "), true},
		{plain + "3.5,12.2", false}, // a zero may have been left out
		{padded + "3.5,12.25", false},
		{padded + "3.5,1\n", false},
		{padded + "3.5,NA", false},
		{"a\tb\n" + strings.Repeat("1.5\t1,118,870\n", 5) + "1.5\t950", false},       // thousands are no decimals
		{padded + "9,9", false},                                                      // it was typed
		{"a,b\n1.5,12.25\n2.5,13.50\n3.5,11.75\n1.5,14.01\n0,12.99\n12.99,0", false}, // a diagonal
		{"a,b\n" + strings.Repeat("1.5,1.23456e+10\n", 5) + "1.5,1.2345e+10", false},
		{"a,b\n" + strings.Repeat("1.5,1.23456e+00\n", 5) + "1.5,1.23456e+0", true},
		{"a,b\n" + strings.Repeat("1.5,0.123456789012345\n", 5) + "1.5,0.123456", true},
		{"a,b\n1.5,12.25\n2.5,13.50\n3.5,1", false},
	} {
		if _, err := read(c.text, options.Read{}); c.cut != strings.Contains(fmt.Sprint(err), "line 7: "+cutNumber) || !c.cut && err != nil {
			t.Errorf("the file %q: got %v", c.text, err)
		}
		for _, pipe := range []io.Reader{strings.NewReader(c.text), iotest.OneByteReader(strings.NewReader(c.text))} {
			in := source.Input{Name: "f", Reader: bufio.NewReader(pipe), Live: true}
			r, err := readInput(in, options.Read{Expect: matrix.Contract{Cols: 2, Names: []string{"a", "b"}}})
			if err != nil {
				t.Fatal(err)
			}
			told := strings.Contains(fmt.Sprint(r.Remarks()), "no line end")
			if last := r.rows[len(r.rows)-1]; math.IsNaN(last[0]) != c.cut || told != (!c.cut && !strings.HasSuffix(c.text, "\n")) {
				t.Errorf("the stream %q: got %v and %v", c.text, last, r.Remarks())
			}
		}
	}
}

func TestARoundLastNumberIsReadWithARemark(t *testing.T) {
	for above, lasts := range map[string][]string{"12.25": {"12", "0"}, "12.50": {"0"}, "0.3333333333": {"0.5", "1", "0.0625", "1e-05"}} {
		for _, last := range lasts {
			r, err := read("a,b\n"+strings.Repeat("1.5,"+above+"\n", 5)+"2.5,"+last, options.Read{})
			if err != nil {
				t.Errorf("%s below %s: %v", last, above, err)
			} else if len(r.rows) != 6 || !strings.Contains(fmt.Sprint(r.Remarks()), "taken for a round number") {
				t.Errorf("%s below %s: got %v and %v", last, above, r.rows, r.Remarks())
			}
		}
	}
}

func TestALongColumnShowsWhetherItHasRoundNumbers(t *testing.T) {
	rows := strings.Repeat("1.5,2.25\n", mostEndings-1)
	for _, c := range []struct {
		first, last string
		cut         bool
	}{{"1.5,2.25\n", "2", true}, {"1.5,2.25\n", "2.", true}, {"", "2", false}, {"1.5,2.5\n", "2", false}, {"1.5,2.25\n", "0", false}, {"1.5,2.25\n", "1", false}} {
		r, err := read("a,b\n"+c.first+rows+"3.5,"+c.last, options.Read{})
		if c.cut != strings.Contains(fmt.Sprint(err), cutNumber) || !c.cut && (err != nil || !strings.Contains(fmt.Sprint(r.Remarks()), "taken for a round number")) {
			t.Errorf("%s below %q: got %v", c.last, c.first, err)
		}
	}
}
