package table

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/chunk"
	"github.com/eckart-go/eckart/matrix"
)

// splitAll returns the records of text, but for empty lines.
func splitAll(d dialect, text string) (records [][]string, err error) {
	for c := (cursor{dialect: d, text: []byte(text)}); c.at < len(text); {
		r := c.record()
		if c.err != nil {
			return nil, c.err
		}
		if lineEnd(r.text[0]) {
			continue
		}
		var cells []string
		for _, cell := range d.cells(r) {
			cells = append(cells, string(cell.text))
		}
		records = append(records, cells)
	}
	return records, nil
}

var seeds = []string{
	"id,e\n1,\"[1, 2.5,3]\"\n2,\n3,\"[4,5,6]\"\n", "1\t[1,2]\n2\t[3,4]\n",
	"a,b\n1,2\n", "\"a\"\"\n\",\"\"\r\n,\n", "a\"b,\"c\"d,\"e\n", "x;y\r1,5; \"2\" \r", "# c\n 1 \"a\nb\"\t2\n", "1::2::3\n",
	`"a \"b\", c",1` + "\n" + `"5\"","C:\",2` + "\n" + `"\"` + "\n" + `\"",3`,
	"sep=;\n,0,1\n0,1.234,\"1,234\"\nTotal,1,2\n", "2 2\na 1 2\n\" 3 4\n", "t\n\nx,y\n1,2,3\n4,5 kg,NA\n",
}

// FuzzSplit compares the cells with encoding/csv's wherever that accepts the text.
func FuzzSplit(f *testing.F) {
	for _, text := range seeds {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		oracle := csv.NewReader(strings.NewReader(text))
		oracle.FieldsPerRecord = -1
		want, err := oracle.ReadAll()
		if err != nil || strings.Count(text, "\r") != strings.Count(text, "\r\n") {
			return // a lone CR ends a line here, and not there
		}
		s := sample{dialect: separatedBy(","), head: chunk.Head{Text: []byte(text), Whole: true}}
		s.settleEscape()
		got, err := splitAll(s.dialect, text)
		same := func(a, b string) bool {
			return strings.Trim(strings.ReplaceAll(a, "\r\n", "\n"), " \t") == strings.Trim(b, " \t")
		}
		if err != nil || !slices.EqualFunc(got, want, func(a, b []string) bool { return slices.EqualFunc(a, b, same) }) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	})
}

// FuzzCut checks that a cut anywhere in the input falls between two records.
func FuzzCut(f *testing.F) {
	for _, text := range seeds {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = text[:min(len(text), 200)]
		for _, d := range []dialect{separatedBy(","), separatedBy(",").with(backslash), separatedBy("\t"), separatedBy(" "), separatedBy("::")} {
			starts := []int{0}
			for c := (cursor{dialect: d, text: []byte(text)}); c.at < len(text); {
				c.record()
				starts = append(starts, c.at)
			}
			for n := range len(text) {
				if at := d.cut([]byte(text[:n]), false); !slices.Contains(starts, at) {
					t.Fatalf("with %v, %q is cut at %d, but records start at %v", d, text[:n], at, starts)
				}
			}
		}
	})
}

// FuzzOpen checks that any text is read whole or refused by name.
func FuzzOpen(f *testing.F) {
	choices := []options.Read{
		{}, {Header: "yes"}, {Header: "no"}, {Skip: 1, SkipAfterHeader: 1}, {SkipFooter: 1}, triplets("1,2,3"), triplets("a,b,3"),
		{Weights: "2", Decimal: ","}, {Expect: matrix.Contract{Names: []string{"x"}}}, {Delimiter: " "}, {Columns: []string{"2-"}},
	}
	for i := range choices {
		f.Add(seeds[i%len(seeds)], uint8(i))
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		opts := choices[int(choice)%len(choices)]
		opts.Threads = 1
		r, err := read(text, opts)
		switch {
		case err != nil && !strings.HasPrefix(err.Error(), "f"), err != nil && strings.ContainsAny(err.Error(), "\x1b\n"):
			t.Errorf("the error is %q", err)
		case err == nil && (len(r.rows) == 0 || opts.Weights != "" && len(r.weights) != len(r.rows)):
			t.Errorf("got %d rows and %d weights", len(r.rows), len(r.weights))
		}
	})
}
