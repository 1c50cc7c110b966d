package table

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/matrix"
)

// result is a table read whole.
type result struct {
	source.Reader
	rows    [][]float64
	labels  [][]string // by row
	weights []float64
	blocks  []int
	stored  int // sparse entries
}

func readInput(in source.Input, opts options.Read) (*result, error) {
	reader, err := Open(context.Background(), in, opts)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	r := &result{Reader: reader}
	for {
		block, err := reader.Next(context.Background())
		if errors.Is(err, io.EOF) {
			return r, nil
		}
		if err != nil {
			return nil, err
		}
		r.add(block)
	}
}

func (r *result) add(block matrix.Block) {
	r.blocks = append(r.blocks, block.Len())
	if sparse, ok := block.Values.(*matrix.CSR[float64]); ok {
		r.stored += sparse.Stored()
	}
	r.weights = append(r.weights, block.Weights...)
	for i := range block.Len() {
		row := make([]float64, r.Schema().Cols)
		block.Values.CopyRow(row, i)
		var labels []string
		for _, column := range block.Labels {
			labels = append(labels, column[i])
		}
		r.rows, r.labels = append(r.rows, row), append(r.labels, labels)
	}
}

func read(text string, opts options.Read) (*result, error) {
	return readInput(source.Bytes("f", []byte(text)), opts)
}

func mustRead(t *testing.T, text string, opts options.Read) *result {
	t.Helper()
	r, err := read(text, opts)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func piped(text string) source.Input {
	return source.Input{Name: "f", Reader: bufio.NewReader(strings.NewReader(text))}
}

// String writes the names and the first rows, with labels in brackets.
func (r *result) String() string {
	join := func(labels, cells []string) string {
		text := ""
		for _, label := range labels {
			text += "[" + label + "]"
		}
		return text + strings.Join(cells, " ")
	}
	var lines []string
	if schema := r.Schema(); schema.Names != nil {
		lines = append(lines, join(schema.LabelNames, schema.Names)+":")
	}
	for i, row := range r.rows[:min(2, len(r.rows))] {
		lines = append(lines, join(r.labels[i], strings.Fields(strings.Trim(fmt.Sprint(row), "[]")))+";")
	}
	return strings.Join(lines, " ")
}

func (r *result) warnings() string { return strings.Join(r.texts(true), "\n") }

// texts returns the warnings, or else the other remarks.
func (r *result) texts(warnings bool) (texts []string) {
	for _, remark := range r.Remarks() {
		if warnings == (remark.Level == matrix.Warning) {
			texts = append(texts, remark.Text)
		}
	}
	return texts
}

func TestFormsOfOneTable(t *testing.T) {
	for name, text := range map[string]string{
		"clean":               "id,x,y\na,1.5,-2\nb,3,4000\n",
		"semicolons":          "id;x;y\na;1.5;-2\nb;3;4000\n",
		"tabs":                "id\tx\ty\na\t1.5\t-2\nb\t3\t4000\n",
		"pipes":               "id|x|y\na|1.5|-2\nb|3|4000\n",
		"spaces":              "  id   x     y \n  a  1.5    -2 \n  b    3  4000\n",
		"spaces and tabs":     "id\tx y\na\t1.5 -2\nb\t3 4000\n",
		"sep line":            "sep=;\r\nid;x;y\r\na;1,5;-2\r\nb;3;4000\r\n",
		"space after":         "id, x, y\n\"a\", 1.5, -2\nb , 3 , 4000 \n",
		"trailing separator":  "id,x,y,\na,1.5,-2,\nb,3,4000,\n",
		"trailing in rows":    "id,x,y\na,1.5,-2,\nb,3,4000,\n",
		"trailing in header":  "id,x,y,\na,1.5,-2\nb,3,4000\n",
		"trailing in one row": "id,x,y\na,1.5,-2\nb,3,4000,,\n",
		"all quoted":          "\"id\",\"x\",\"y\"\n\"a\",\"1.5\",\"-2\"\n\"\",\"\",\"\"\n\"b\",\"3\",\"4000\"",
		"CR":                  "id,x,y\ra,1.5,-2\rb,3,4000\r",
		"mixed ends":          "id,x,y\r\na,1.5,-2\rb,3,4000\n",
		"doubled CR":          "id,x,y\r\r\na,1.5,-2\r\r\nb,3,4000\r\r\n",
		"byte-order mark":     "\ufeffid,x,y\na,1.5,-2\nb,3,4000",
		"blank rows":          "\nid,x,y\n\na,1.5,-2\n   \n,,\nb,3,4000\n,,\n\n",
		"empty columns":       ",id,,x,note,y\n,a,,1.5,,-2\n,b,,3,NA,4000\n",
		"title":               "Survey, spring\n\nid,x,y\na,1.5,-2\nb,3,4000\n",
		"padded title":        "Survey,,\nExported by,Ann,\nRows,2,\n,,\nid,x,y\na,1.5,-2\nb,3,4000\n",
		"comments":            "# one, two, three\n# \"four\nid,x,y\na,1.5,-2\n# later\nb,3,4000\n",
		"commented header":    "# made today\n# id,x,y\na,1.5,-2\nb,3,4000\n",
		"decimal comma":       "id;x;y\na;1,5;-2\nb;3;4.000,0\n",
		"comma and spaces":    "id x y\na 1,5 -2,0\nb 3,0 4000,0\n",
		"quoted comma":        "id,x,y\na,\"1,5\",-2\nb,3,4000\n",
		"thousands":           "id,x,y\na,1.5,-2\nb,3,\"4,000\"\n",
		"Swiss thousands":     "id;x;y\na;1.5;-2\nb;3;4'000\n",
		"French thousands":    "id;x;y\na;1,5;-2\nb;3;4\u202f000\n",
		"code fence":          "```csv\nid,x,y\na\x00,1.5,-2\nb,3,4000\n```\n",
		"three decimals":      "id;x;y\na;1,5;-2\nb;3;4.000E+03\n",
		"exponents":           "id,x,y\na,15e−1,−2\nb,+3.\u00a0,0.4D+04\n",
	} {
		r, err := read(text, options.Read{})
		if err != nil || r.String() != "[id]x y: [a]1.5 -2; [b]3 4000;" || len(r.rows) != 2 || r.warnings() != "" {
			t.Errorf("%s: got %v, %v", name, r, err)
		}
	}
}

// fractions are rows that no header of whole numbers resembles.
const fractions = "0.5,0.1,0.3\n0.2,0.9,0.4\n0.7,0.3,0.6\n0.4,0.8,0.1\n0.3,0.2,0.9\n0.6,0.7,0.5\n"

func TestReadings(t *testing.T) {
	yes, no := options.Read{Header: options.HeaderYes}, options.Read{Header: options.HeaderNo}
	for _, c := range []struct {
		text           string
		opts           options.Read
		want, decision string
	}{
		{text: "1,2,3\n4,5,6\n7,8,9\n", want: "1 2 3; 4 5 6;"},
		{text: "a,1,2\nb,3,4\n", want: "[a]1 2; [b]3 4;"},
		{text: "1,5;2,5\n3,5;4,5\n", want: "1.5 2.5; 3.5 4.5;"},
		{text: "1,5 2,5\n3,5 4,5\n", want: "1.5 2.5; 3.5 4.5;"},
		{text: "Room 101,5\nRoom 102,6\n", want: "[Room 101]5; [Room 102]6;"},
		{text: "n\tx\ty\nLot 1\t2\t3\nLot 2\t4\t5\n", want: "[n]x y: [Lot 1]2 3; [Lot 2]4 5;"},
		{text: "n,list,x\na,1;2;3;4,5\nb,6;7;8;9,0\n", want: "[n][list]x: [a][1;2;3;4]5; [b][6;7;8;9]0;"},
		{text: "1::20::3.5\n4::50::6\n", want: "1 20 3.5; 4 50 6;"},
		{text: "Body mass\n1.5\n\"\"\n2\n", want: "Body mass: 1.5; NaN;"},
		{text: "3\n1\n2\n", want: "3; 1;"},
		{text: "x\n1,5\n2,5\n", opts: options.Read{Decimal: ","}, want: "x: 1.5; 2.5;"},
		{text: "Title\n1.5,2\n2.5,3\n", want: "1.5 2; 2.5 3;"},
		{text: "x,y\nNA,1\n#DIV/0!,\n2,-inf\n", want: "x y: NaN 1; NaN NaN;"},
		{text: ",2\n1,3\n1,4\n", want: "NaN 2; 1 3;"},
		{text: "x,y\nInf,1e999\n1,2\n", want: "x y: +Inf +Inf; 1 2;"},
		{text: "x;y\n-200,0;?\n1,5;-200\n2;3\n", opts: options.Read{NA: []string{"-200", "?"}}, want: "x y: NaN NaN; 1.5 NaN;"},
		{text: "c,x\n#ff0000,1\n#00ff00,2\n", want: "[c]x: [#ff0000]1; [#00ff00]2;"},
		{text: "n,x\n5'11\" tall,1\n\"Big\" Jim,2\n", want: "[n]x: [5'11\" tall]1; [\"Big\" Jim]2;"},
		{text: "d,t,w,x\n2020-01-02,18.00.00,1st,1\n10/03/2004,10:30,2nd,2\n", want: "[d][t][w]x: [2020-01-02][18.00.00][1st]1; [10/03/2004][10:30][2nd]2;"},
		{text: "user,a,b,c,d\nann,,,,5\nbob,1,2,3,4\n", want: "[user]a b c d: [ann]NaN NaN NaN 5; [bob]1 2 3 4;"},
		{text: "x\n1,23,456\n1,234\n", opts: options.Read{Delimiter: "tab"}, want: "x: 123456; 1234;"},
		{text: "x;y\n1,234;2\n", opts: options.Read{Decimal: ","}, want: "x y: 1.234 2;"},
		{text: "x;y\n1,234;2\n", opts: options.Read{Thousands: ","}, want: "x y: 1234 2;"},
		{text: "x;y\n1.234;2\n", opts: options.Read{Thousands: "."}, want: "x y: 1234 2;"},
		{text: "x;y\n1,234;2,5\n", want: "x y: 1.234 2.5;"},

		// R and pandas.
		{text: "\"x\" \"y\"\n\"1\" 1.5 2\n\"2\" 3 4\n", want: "[]x y: [1]1.5 2; [2]3 4;"},
		{text: "x\ty\na\t1.5\t2\nb\t3\t4\n", want: "[]x y: [a]1.5 2; [b]3 4;"},
		{text: "\"10\" \"5\"\n\"a\" 1.5 2\n\"b\" 3 4\n", want: "[]10 5: [a]1.5 2; [b]3 4;"},
		{text: "x,y\n1,1.5,2\n2,3,4\n", want: "[]x y: [1]1.5 2; [2]3 4;", decision: "one name too few"},
		{text: ",x\n0,1.5\n1,3\n", want: "[]x: [0]1.5; [1]3;"},
		{text: ",Unnamed: 0,x\n0,0,1.5\n1,1,3\n", want: "[][Unnamed: 0]x: [0][0]1.5; [1][1]3;"},
		{text: ",0,1\n0,7,5\n1,3,4\n", want: "[]0 1: [0]7 5; [1]3 4;"},
		{text: "\"\";\"x\"\n\"1\";1,5\n\"2\";3\n", want: "[]x: [1]1.5; [2]3;"},
		{text: "# x y\n1.5 2\n3 4\n", want: "x y: 1.5 2; 3 4;"},

		// Names that are numbers.
		{text: "nation,2019,2020\nx,1.5,2\ny,3,4\n", want: "[nation]2019 2020: [x]1.5 2; [y]3 4;"},
		{text: "a,2001,2005\nb,1999,2003\nc,2010,2008\n", want: "[a]2001 2005; [b]1999 2003;"},
		{text: "gene,1043,877\nx,1.5,2\ny,3,4\n", want: "[gene]1043 877: [x]1.5 2; [y]3 4;"},
		{text: "\"7\",\"3\"\n1,2\n3,4\n", want: "7 3: 1 2; 3 4;"},
		{text: "0,1,2\n" + fractions, want: "0 1 2: 0.5 0.1 0.3; 0.2 0.9 0.4;", decision: "Options.Header no"},
		{text: "400.5,401.0,401.5\n" + fractions, want: "400.5 401.0 401.5: 0.5 0.1 0.3; 0.2 0.9 0.4;", decision: "Options.Header no"},
		{text: "400,410,fat\n" + fractions, want: "400 410 fat: 0.5 0.1 0.3; 0.2 0.9 0.4;"},
		{text: "0,1,2,3,4\n1,0,1,2,3\n2,1,0,1,2\n3,2,1,0,1\n4,3,2,1,0\n", want: "0 1 2 3 4; 1 0 1 2 3;"},
		{text: "time 0.5 0.25\nflies 0.1 0.7\n", want: "[time]0.5 0.25; [flies]0.1 0.7;"},
		{text: "0,0,0\n" + fractions, want: "0 0 0; 0.5 0.1 0.3;"},
		{text: "0,1,2\n" + fractions, opts: no, want: "0 1 2; 0.5 0.1 0.3;"},
		{text: "country,1990,1991,1992\na,1,2,3\nb,4,5,6\n", want: "[country]1990 1991 1992: [a]1 2 3; [b]4 5 6;"},
		{text: "land,1990,1991,1992\na,1,2,3\nb,4,5,6\n", want: "[land]1990 1991 1992: [a]1 2 3; [b]4 5 6;"},
		{text: "u,10,20,30\na,11,21,31\nb,12,22,32\n", want: "[u]10 20 30; [a]11 21 31;"},
		{text: "u,1,2\na,5,3\nb,4,4\n", want: "[u]1 2; [a]5 3;"},
		{text: "u,1,2,3\na,5,3,1\nb,4,4,2\n", opts: no, want: "[u]1 2 3; [a]5 3 1;"},
		{text: "Title\n7,3,5\n1,2,0\n", opts: yes, want: "7 3 5: 1 2 0;"},

		// Options.
		{text: "x,y\nkg,m\n1,2\n", opts: options.Read{SkipAfterHeader: 1}, want: "x y: 1 2;"},
		{text: "\"odd\nx,y\nkg,m\n1,2\n", opts: options.Read{Skip: 2}, want: "kg m: 1 2;"},
		{text: "x,y\n1,2\nTotal,2\n\nSource: us\n\n", opts: options.Read{SkipFooter: 2}, want: "x y: 1 2;"},
		{text: "n,x,y,z\n007,1,2 kg,3\n", opts: options.Read{ID: []string{"n"}, Exclude: []string{"y"}}, want: "[n]x z: [007]1 3;"},
		{text: "n,x,y,z\na,1,2,3\n", opts: options.Read{Columns: []string{"z"}}, want: "[n]z: [a]3;"},
		{text: "q,x,q,m\n1,1,$2,\xff\noops,2,$3,b\n", opts: options.Read{Expect: matrix.Contract{Names: []string{"X"}}}, want: "[m]x: [\ufffd]1; [b]2;"},
		{text: "x,x\n1,2\n", opts: options.Read{Transpose: true}, want: "x x: 1 2;"},
		{text: "n,x\n\xe9,1\n", opts: options.Read{Encoding: "latin1"}, want: "[n]x: [é]1;"},

		// Identifiers.
		{text: "n,x\n1,5\n2,3\n3,8\n4,1\n5,2\n", want: "n x: 1 5; 2 3;"},
		{text: "date,x\n45296,5\n45300,3\n", want: "[date]x: [45296]5; [45300]3;"},
		{text: "zip,x\n08123,5\n10001,3\n", want: "[zip]x: [08123]5; [10001]3;"},

		{text: "s,a\n1A,1\n1B,3\n2A,4\n", want: "[s]a: [1A]1; [1B]3;"},
		{text: "p,a\n1007_s_at,1\n1053_at,3\n", want: "[p]a: [1007_s_at]1; [1053_at]3;"},
		{text: "f,a\n0.png,1\n1.png,3\n", want: "[f]a: [0.png]1; [1.png]3;"},
		{text: "Geneid\tChr\tStart\tEnd\tStrand\tLength\ts\ng\t1;1\t5;9\t7;12\t+;+\t7\t3\nh\t2\t4\t8\t-\t5\t1\n", want: "[Geneid][Chr][Start][End][Strand][Length]s: [g][1;1][5;9][7;12][+;+][7]3; [h][2][4][8][-][5]1;"},
		{text: "Start,End,Length\n1,5,4\n2,9,7\n", want: "Start End Length: 1 5 4; 2 9 7;"},

		// Percentages and money.
		{text: "x,y\n12%,\"$3,059.70\"\n-0.5 %,($2)\nNA,-$1\n", want: "x y: 12 3059.7; -0.5 -2;", decision: "without their currency"},
		{text: "x,y\n1,\"$1,200\"\n2,$950\n3,0\n", want: "x y: 1 1200; 2 950;"},
		{text: "x;y\n1;5,5 €\n2;1.006,25 €\n", want: "x y: 1 5.5; 2 1006.25;"},
		{text: "n,5%,95%\na,1,2\nb,3,5\n", want: "[n]5% 95%: [a]1 2; [b]3 5;"},

		// Rows that are data, and rows that are not.
		{text: "\"site\" \"x\"\n\"1\" \"plot 1, east\" 1.5\n\"2\" \"plot 2, west\" 3\n", want: "[][site]x: [1][plot 1, east]1.5; [2][plot 2, west]3;"},
		{text: "# of rooms,area\n3,50\n4,70\n", want: "# of rooms area: 3 50; 4 70;"},
		{text: "n,x,y\na,1,2\n# b,30,1\nc,3,1\nd,4,4\n", want: "[n]x y: [a]1 2; [c]3 1;", decision: "line 3"},
		{text: "n,x,y\na,1,2\n\"# b\",30,1\nc,3,1\n", want: "[n]x y: [a]1 2; [# b]30 1;"},
		{text: "N_unmapped\t900\t900\ng1\t1\t3\ng2\t2\t1\n", want: "[g1]1 3; [g2]2 1;", decision: "N_unmapped"},
		{text: "q,x,y\ngood,1,2\npoor,3,1\naverage,5,5\ngood,2,2\naverage,4,1\n", want: "[q]x y: [good]1 2; [poor]3 1;"},
		{text: "1,2,3\n5,3,1\n4,4,2\n", want: "1 2 3; 5 3 1;"},
		{text: "1,1,5\n0,0,2\n0,0,3\n0,0,1\n1,1,0\n", want: "1 1 5; 0 0 2;"},
		{text: "n,x\nTotal,5\nShell,3\n", want: "[n]x: [Total]5; [Shell]3;"},
		{text: "c,x\nu,1\nv,5\nw,2\n1,4\n", want: "[c]x: [u]1; [v]5;", decision: "1 number among 3 words"},
		{text: "% two runs\n1 2 3\n4 5 7\n", want: "1 2 3; 4 5 7;", decision: "line 1 does not have a name for each"},
		{text: "Long jump Shot put\n1.5 2\n3 4\n", want: "1.5 2; 3 4;", decision: "line 1 does not have a name for each"},
	} {
		r, err := read(c.text, c.opts)
		if err != nil {
			t.Errorf("%q: %v", c.text, err)
		} else if said := fmt.Sprint(slices.DeleteFunc(r.Remarks(), func(r matrix.Remark) bool { return r.Level != matrix.Decision })); r.String() != c.want || r.warnings() != "" || !strings.Contains(said, c.decision) {
			t.Errorf("%q: got %s with the remarks %v; want %s and %q", c.text, r, r.Remarks(), c.want, c.decision)
		}
	}
}

// wantError checks that the message has the parts, which … separates, in order.
func wantError(t *testing.T, what string, err error, want string) {
	t.Helper()
	rest := fmt.Sprint(err)
	for part := range strings.SplitSeq(want, "…") {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Errorf("%.80q: got the error %v, want %q", what, err, want)
			return
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"":                            "f: there is no data",
		"\n,,\n":                      "f: there is no data",
		"x,y\n":                       "no rows of data below the header",
		"a,b\nc,d\n":                  "no column holds numbers",
		"x;y\n1.234;2\n":              "Options.Thousands .",
		"900,100,400\n" + fractions:   "Options.Header yes",
		"u,1,2,3\na,5,3,1\nb,4,4,2\n": "Options.Header yes",
		"u,1,2,3\na,2,,\nb,3,4,\n":    "Options.Header yes",
		"u,0.1,0.2,0.3\na,50,30,11\nb,41,22,25\n":        "Options.Header yes",
		"u,318,296,593\na,5,3,1\nb,4,4,2\n":              "Options.Header yes",
		"gene,0,0,24,24\na,5,3,1,9\nb,4,4,2,30\n":        "Options.Header yes",
		"0,1,2\n5,3,1\n4,4,2\n":                          "Options.Header yes",
		"1,9\n4,2\n2,7\n8,1\n15,19\n":                    "Options.SkipFooter 1",
		"x,y\n1,5%\n2,0.06\n3,7%\n":                      "not a plain number",
		"x,y\n1,$5\n2,€6\n":                              "not a plain number",
		"x,y\n1,12kg\n2,13kg\n":                          "not a plain number",
		"x,y\n1,1.5M\n2,2.5M\n":                          "not a plain number",
		"5%,6%\n7%,1%\n":                                 "Options.Header no",
		"dose,0,1\na,5,3\nb,4,4\n":                       "Options.Header yes",
		"x,y\n7,1,2\n3,3,4\n5,1,1\n":                     "one name too few…Options.Header yes…Options.Skip 1",
		"n,x,y\nTotal,7,4\na,1,1\nb,2,1\nc,4,2\n":        "line 2: …Options.SkipAfterHeader 1",
		"n,x,y\na,1,1\nb,2,1\nSubtotal,3,2\nc,4,2\n":     "line 4: …sums up other rows",
		"n,x,y\na,1,1\nb,2,4\nTotal,3,5\nMean,1.5,2.5\n": "line 4: …Options.SkipFooter 2",
		"x,y\n1,2\n3\n4,5\n":                             "f, line 3: …has 1 cell, but the table has 2",
		"x,y\n1,2\n3,4,5\n6,7\n":                         "line 3: …has 3 cells",
		"1,2\n3,4,5\n6,7,8\n":                            "line 1: …has 2 cells",
		"a,1,2\nb,3,4,5\nc,6,7,8\n":                      "line 1: …has 3 cells",
		"x,y,z\n1,2\n3,4\n":                              "line 1: …3 names…Options.Skip 1",
		"x,y\n1,5,2,5\n3,5,4,5\n":                        "2 names…decimal comma",
		"x\n1,5\n2,5\n":                                  "two cells or one number…Options.Decimal",
		"x,y\n1,2\n3,oops\n5,6\n":                        `f, line 3, column "y": "oops" is not a number…Options.NA…Options.ID y`,
		"oops,2,3\n4,1,6\n7,8,2\n":                       `line 1, column 1: "oops"…Options.Header yes`,
		"n,x\na,oops\nb,1\nc,2\n":                        `line 2: "a,oops"…Options.NA`,
		"x,y\n?,1\n?,2\n?,3\n4,5\n6,7\n":                 `line 2, column "x": "?"…Options.NA`,
		"u,1,2,total\na,5,3,8\nb,1,2,3\n":                `line 1…"total"…Options.Header yes`,
		"x,y\nkg,m\n1,2\n":                               "line 2: …Options.SkipAfterHeader 1…Options.Skip 1",
		"x,y,z\nkg,,\n1,2,3\n4,5,6\n":                    `line 2, column "x"…Options.SkipAfterHeader 1`,
		"x,y\n1,2\n3,4\nx,y\n5,6\n":                      "line 4…the header is repeated",
		"x,y,x\n1,2,3\n":                                 `columns 1 and 3 are both named "x"…Options.Exclude 3`,
		"x;y\n1,234;1\n987;2\n":                          `line 2, column "x": "1,234" can be read two ways…Options.Decimal ,…Options.Thousands ,`,
		"x,y\n\"1,234\",1\n987,2\n":                      "can be read two ways",
		"x\ty\n1.5\t1\n1,234\t2\n":                       `line 3…can be read two ways`,
		"x;y\n1,360;2,6\n955;2\n":                        `"1,360" can be read two ways`,
		"x;y\n1.234;1\n987;2\n":                          `"1.234" can be read two ways`,
		"x;y\n1.234;1,5\n2.345;2\n":                      `"1.234" can be read two ways`,
		"x;y\n1,5;1\n2,5;2\n3.5;3\n":                     `line 4…"3.5" does not fit the decimal comma`,
		"x,y\n1,12 kg\n2,13 kg\n":                        `line 2, column "y": "12 kg" is not a plain number…Options.ID y`,
		"x,y\n1,(5)\n2,(6.5)\n3,7\n":                     "not a plain number",
		"x,y\n1,5 ± 1\n2,6 ± 2\n":                        "not a plain number",
		"x,y\n1,5 m2\n2,6 m2\n":                          "not a plain number",
		"x,y\n1,<0.1\n2,0.5\n3,0.7\n":                    "not a plain number",
		"x,y\n1,１２\n2,１３\n":                              "not a plain number",
		"n,x\na,1\nb,2\nc,4\nTotal,7\n":                  "line 5: …totals…Options.SkipFooter 1",
		"n,x,y\na,1,1\nb,2,1\nc,4,2\n,7,4\n":             "line 5: …Options.SkipFooter 1",
		"x,y\n1,2\n3,4\nTotal,6\n":                       "line 4…Options.SkipFooter 1",
		"400,410,490\n" + fractions:                      "line 1: …Options.Header yes…Options.Header no",
		"n,x\n\"a,1\nb,2\n":                              "line 2: a quote",
		"n,x\n\"a,1\nb,2\n\"c,3\n":                       "line 2: a quote",
		"n,x\n\"a\nb\",1\ncaf\xe9,2\n":                   `line 4, column "n": …Options.Encoding`,
		"\xb5m,x\n1,2\n":                                 "line 1: …Options.Encoding",
		"x\x00,\x00y\x00\n\x001\x00":                     "Options.Encoding",
		"x,y\n1,2\n3,\x1b[31m\n":                         `"\x1b[31m"`,
	} {
		_, err := read(text, options.Read{})
		wantError(t, text, err, want)
	}
	for want, opts := range map[string]options.Read{
		"Options.Delimiter":           {Delimiter: "7"},
		"Options.Decimal: it is":      {Decimal: ";"},
		"cannot both be":              {Decimal: ",", Thousands: ","},
		"Options.Skip 9 leaves":       {Skip: 9},
		"Options.SkipFooter 3 leaves": {SkipFooter: 3},
		`f: Options.ID: …"z"`:         {ID: []string{"z"}},
		`"x" is not a number`:         {Header: options.HeaderNo},
	} {
		_, err := read("x,y\n1,2\n3,4\n", opts)
		wantError(t, want, err, want)
	}
}

func TestNotesAndPlaces(t *testing.T) {
	r := mustRead(t, "Survey\n\nn;w;x;y\n\"a\nb\";2;1,5;2\n\nc;3;3;4\n", options.Read{Weights: "w"})
	want := []string{
		`f: skipped 1 row above the table, starting with "Survey"`,
		`f: read 2 rows of 2 variables, labelled by "n", weighted by "w" (semicolon-separated, decimal commas, header on line 3, 1 blank row skipped)`,
	}
	if !slices.Equal(r.texts(false), want) || !slices.Equal(r.weights, []float64{2, 3}) {
		t.Errorf("got the notes %v and the weights %v", r.Remarks(), r.weights)
	}
	if got := r.Locate(1, 1) + "; " + r.Locate(0, -1); got != `f, line 7, column "y"; f, line 4` {
		t.Errorf("got %s", got)
	}
}

// long returns rows that fill several chunks.
func long(row string) (text string, rows int) {
	rows = 1_200_000 / len(row)
	return strings.Repeat(row, rows), rows
}

func TestLateSurprises(t *testing.T) {
	body, rows := long("a,1.500000000000,2000000000000000,\n")
	text := "n,x,y,z\n" + body
	for tail, want := range map[string]string{
		"a,oops,2,\n":      `, column "x": "oops" is not`,
		"a,1\n":            ": the row",
		"a,\"1,234\",2,\n": `, column "x": "1,234" can be read two ways`,
		"a,1,2,3\n":        `, column "z": the column is empty at the start`,
		"\"a,1,2,\n":       ": a quote",
	} {
		_, err := readInput(piped(text+tail), options.Read{})
		wantError(t, tail, err, fmt.Sprintf("f, line %d%s", rows+2, want))
	}
	if r := mustRead(t, text+"a,1,2,3\n", options.Read{}); !slices.Equal(r.rows[rows], []float64{1, 2, 3}) {
		t.Errorf("a column that starts late in a file gave %v", r.rows[rows])
	}
	_, err := read(text+"7,1,2,\n", options.Read{})
	wantError(t, "a number among labels", err, `column "n"…has the number "7"…Options.NA…Options.ID n`)
	_, err = read("n,x,y,z\n\""+body, options.Read{})
	wantError(t, "an early quote", err, "f, line 2: a quote")
	if r := mustRead(t, text+"end\nof it", options.Read{SkipFooter: 2}); len(r.rows) != rows {
		t.Errorf("Options.SkipFooter left %d rows of %d", len(r.rows), rows)
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	body, rows := long("\"a\r\n,\"\"b\",1.500000000000000,2\r\n5\" c,3,4000000000000000\r\n")
	one, seven := mustRead(t, body, options.Read{Threads: 1}), mustRead(t, body, options.Read{Threads: 7})
	if len(one.rows) != 2*rows || len(one.blocks) < 3 || !slices.Equal(one.blocks, seven.blocks) {
		t.Fatalf("%d rows in blocks of %v and %v; want %d", len(one.rows), one.blocks, seven.blocks, 2*rows)
	}
	for i, labels := range seven.labels {
		if want := []string{"a\r\n,\"b", "5\" c"}[i%2]; labels[0] != want {
			t.Fatalf("row %d has the label %q", i, labels[0])
		}
	}
	if got, want := seven.Locate(2*rows-1, -1), fmt.Sprint("f, line ", 3*rows); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// endless repeats a text for ever.
type endless string

func (e endless) Read(p []byte) (int, error) {
	n := copy(p, e)
	for n < len(p)/2 {
		n += copy(p[n:], p[:n])
	}
	return n, nil
}

func TestLimits(t *testing.T) {
	if testing.Short() {
		t.Skip("reads hundreds of megabytes")
	}
	_, err := readInput(source.Input{Name: "f", Reader: bufio.NewReader(endless("7"))}, options.Read{})
	wantError(t, "a line without end", err, "f, line 1: …limit of 256 MiB")
	_, err = read(strings.Repeat("1,", 3*MaxColumns), options.Read{})
	wantError(t, "too many columns", err, "f, line 1: …limit of 4194304 columns")
}

func TestWordVectors(t *testing.T) {
	vector := strings.Repeat(" 0.5 -0.25", 12)
	body := "the" + vector + "\n\"" + vector + "\n," + vector + "\n#" + vector + "\nNA" + vector + " \n1999" + vector + "\n. . ." + vector + "\n'=a" + vector + "\n"
	for _, text := range []string{body, "8 24\n" + body} {
		r := mustRead(t, text, options.Read{})
		if want := []string{"the", `"`, ",", "#", "NA", "1999", ". . .", "'=a"}; !slices.Equal(slices.Concat(r.labels...), want) || r.Schema().Cols != 24 || r.rows[6][23] != -0.25 {
			t.Errorf("got %q with %d columns", r.labels, r.Schema().Cols)
		}
	}
	_, err := read("9 24\n"+body, options.Read{})
	wantError(t, "a cut file", err, "promises 9 words, but there are 8")
	_, err = read(body+"cat 1"+vector+"\n", options.Read{})
	wantError(t, "a long vector", err, "line 9: …26 cells")
}
