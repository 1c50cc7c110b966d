package spark

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

func textSample(t *testing.T, names string, rows ...[]string) sample {
	var s sample
	for name := range strings.FieldsSeq(names) {
		s.columns = append(s.columns, column{name, true})
	}
	must(t, s.typeText(rows, `{"columns": [{"field_name": "key", "pandas_type": "categorical"}]}`))
	return s
}

func TestChoosingColumns(t *testing.T) {
	mixed := sampleOf(t, "name:text a:float b:number when:date")
	vectors := sampleOf(t, "id:number u:floats v:vector")
	sales := sampleOf(t, "customer_id:number a:number churned:flag year:number b:number")
	csv := textSample(t, "_c0 name a b", []string{"0", "x", "1", ""}, []string{"1", "y", "2", "NA"}, []string{"2", "3", "l", ""})
	for _, c := range []struct {
		frame sample
		opts  options.Read
		want  string // variables, weights, labels and type; or part of the error
	}{
		{mixed, options.Read{}, "{[1 2] [] [0 3] double}"},
		{mixed, options.Read{Weights: "b", Exclude: []string{"when"}}, "{[1] [2] [0] float}"},
		{sales, options.Read{}, "{[1 4] [] [0 2 3] double}"},
		{sales, options.Read{Columns: []string{"a,churned"}}, "{[1 2] [] [] double}"},
		{sampleOf(t, "a:number a:text b:number"), options.Read{}, `the DataFrame has no one column named "a"`},
		{mixed, options.Read{ID: []string{"2"}}, "{[2] [] [0 1 3] double}"},
		{mixed, options.Read{Columns: []string{"when"}}, `"when" does not hold single numbers`},
		{mixed, options.Read{Field: "a"}, "not one column of lists of numbers"},
		{mixed, options.Read{ID: []string{"nam"}}, `did you mean "name"`},
		{sampleOf(t, "name:text"), options.Read{}, "no column holds numbers"},
		{vectors, options.Read{}, "choose one with Options.Field"},
		{vectors, options.Read{Field: "u"}, "{[1] [] [0] float}"},
		{vectors, options.Read{Columns: []string{"v"}}, "{[2] [] [0] double}"},
		{vectors, options.Read{Columns: []string{"id"}}, "{[0] [] [] double}"},
		{vectors, options.Read{ID: []string{"u"}}, "{[2] [] [0] double}"},
		{vectors, options.Read{Columns: []string{"id,v"}}, "either the list \"v\" or columns"},
		{vectors, options.Read{Field: "v", Weights: "u"}, `"u" does not hold single numbers`},
		{textSample(t, "a key", []string{"1", "2"}), options.Read{}, "{[0] [] [1] string}"},
		{textSample(t, "a key", []string{"1", "2"}), options.Read{Columns: []string{"a,key"}}, "{[0 1] [] [] string}"},
		{csv, options.Read{}, "{[2 3] [] [0 1] string}"},
		{textSample(t, "_c0 _c1", []string{"1", "2"}), options.Read{}, "{[0 1] [] [] string}"},
	} {
		var chosen selection
		schema, _, err := c.frame.roles(t.Context(), c.opts)
		if err == nil {
			chosen, _, err = c.frame.choose(schema, c.opts.Weights)
		}
		got := fmt.Sprint(chosen)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%v with %+v gave %s, want %s", c.frame.columns, c.opts, got, c.want)
		}
	}
}

func TestColumnsFollowTheModel(t *testing.T) {
	x := falling(30, 3, 0.5, 1)
	model, err := pca.Fit(t.Context(), matrix.Table{Block: matrix.Block{Values: x.Slice(0, 30, 1, 3)}, Names: []string{"a", "b"}}, pca.Options{K: 2})
	must(t, err)
	want, err := model.Transform(t.Context(), x.Slice(0, 30, 1, 3), pca.TransformOptions{})
	must(t, err)
	var saved bytes.Buffer
	must(t, model.Save(&saved))
	for i := range x.Rows {
		slices.Reverse(x.Row(i)[1:])
	}
	cluster := shard(t, matrix.Block{Values: x.Slice(0, 30, 1, 3)}) // what Spark selects
	cluster.columns = "extra:number B:number a:number"
	frame, err := cluster.openFor(t, matrix.Contract{Cols: 2, Names: []string{"a", "b"}})
	must(t, err)
	must(t, frame.Score(t.Context(), Encoding{Model: saved.Bytes()}, nil))
	testkit.Near(t, "scores", cluster.scoreRows(2), want.Data, 1e-13)

	_, err = cluster.openFor(t, matrix.Contract{Cols: 2, Names: []string{"a", "c"}})
	wantError(t, err, `lacks the numeric columns "c"`)
	_, err = shard(t, matrix.Block{Values: x}).openFor(t, matrix.Contract{Cols: 2})
	wantError(t, err, "has 3 numeric columns, but 2 are needed")
}

func TestFormatFollowsTheExtension(t *testing.T) {
	for name, want := range map[string]string{"s3a://b/d/": "parquet ", "d/*.CSV.gz": "csv ", "a.tsv": "csv \t", "a.jsonl": "json "} {
		if s := (Source{Paths: []string{name}}).forSpark(extensionOf(name)); s.Format+" "+s.Options["sep"] != want {
			t.Errorf("%s gave %+v", name, s)
		}
	}
	if s := (Source{Paths: []string{"a.csv"}, Options: map[string]string{"enforceSchema": "true"}}).forSpark(".csv"); s.Options["enforceschema"] != "true" {
		t.Errorf("the user's option lost: %v", s.Options)
	}
}

func TestSparkIsToldHowQuotesAreEscaped(t *testing.T) {
	malformed := errors.New(`Malformed CSV record: 1,"say \"hi\", ok"`)
	for _, c := range []struct {
		name, option, cell string
		err                error
		want               string // the escapes that are tried
	}{
		{"a.csv", "header", `5" disk in C:\`, nil, `"`},
		{"a.csv", "header", `{"a": "\""}`, nil, `"`},
		{"a.csv", "header", "", errors.New("Malformed CSV record: 1,2,3"), `"`},
		{"a.csv", "header", `"say \"hi\""`, nil, `"\`},
		{"a.csv", "header", "", malformed, `"\`},
		{"a.csv", "Escape", "", malformed, "x"},
		{"a.json", "encoding", "", malformed, ""},
	} {
		tried := ""
		source := Source{Paths: []string{c.name}, Options: map[string]string{c.option: "x"}}
		_, err := source.settleEscape(extensionOf(c.name), func(s Source) (answer, error) {
			if tried += s.Options["escape"]; s.Options["escape"] == `\` {
				return answer{}, nil
			}
			return answer{Sample: [][]string{{"1", c.cell}}}, c.err
		})
		if retried := len(tried) > 1; tried != c.want || (err != nil) != (c.err != nil && !retried) {
			t.Errorf("%+v tried %s, and gave %v", c, tried, err)
		}
	}
}

func TestAModelsCodesAreMissingInADataFrame(t *testing.T) {
	frame, err := fromJSON(t, arrow.PrimitiveTypes.Float64, `[{"values": [1, 2]}, {"values": [3, -999]}]`).openFor(t, matrix.Contract{Cols: 2, NA: []string{"-999"}})
	must(t, err)
	_, err = pca.FitStream(t.Context(), frame.Rows(), pca.Options{K: 1})
	wantError(t, err, `entry 2 of "x": the value is missing`)
}
