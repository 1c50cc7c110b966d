package table

import (
	"strings"
	"testing"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/chunk"
)

func TestQuotesAfterBackslashes(t *testing.T) {
	usual := "x,note,y\n1.5,a,2\n3,b,4\n"
	far := usual + strings.Repeat("1,"+strings.Repeat("c", 1000)+",2\n", 2*chunk.SampleBytes/1000)
	for _, c := range []struct {
		cell, want string
		early      bool // its line alone does not tell
	}{
		// As Spark 4.1 writes them.
		{`"say \"hi\", ok"`, `say "hi", ok`, false},
		{`"12\""`, `12"`, false},
		{`"\"\""`, `""`, false},
		{`"a\",b"`, `a",b`, false},
		{`"x\\\"y"`, `x\"y`, false},
		{`"{\"k\": [\"a\",\"b\"]}"`, `{"k": ["a","b"]}`, false},
		{`"two` + "\n" + `lines \"q\"` + "\n" + `more"`, "two\nlines \"q\"\nmore", false},
		{`"end\"` + "\n" + `next"`, "end\"\nnext", true},
		// As RFC 4180 has them.
		{`"C:\"`, `C:\`, false},
		{`"C:\\a, b\\"`, `C:\\a, b\\`, false},
		{`"a\"",b"`, `a\",b`, false},
		{`"{""k"": ""\""q\""""}"`, `{"k": "\"q\""}`, false},
		{`"a\""` + "\n" + `b"`, "a\\\"\nb", true},
	} {
		for _, above := range []string{usual, far}[:2-one(c.early)] {
			r, err := read(above+"5,"+c.cell+",6\n7,\"d\",9\n", options.Read{})
			if err != nil {
				t.Errorf("%s: %v", c.cell, err)
			} else if got := r.labels[len(r.labels)-2][0]; got != c.want || len(r.rows) != strings.Count(above, "\n")+1 {
				t.Errorf("%s after %d bytes: got %s in %d rows", c.cell, len(above), got, len(r.rows))
			}
		}
	}
	_, err := read(far+`5,"end\"`+"\n"+`next",6`+"\n", options.Read{})
	wantError(t, "a cell that is unclear", err, "double such quotes")
}
