package spark

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

func describe(columns string, sample ...[]string) answer {
	a := answer{Sample: sample}
	for c := range strings.FieldsSeq(columns) {
		name, kind, _ := strings.Cut(c, ":")
		a.Columns = append(a.Columns, column{name, kind})
	}
	return a
}

func TestChoosingColumns(t *testing.T) {
	mixed := describe("name:text a:float b:number when:other")
	vectors := describe("id:number u:floats v:vector")
	csv := describe("_c0:text name:text a:text b:text", []string{"0", "x", "1", ""}, []string{"1", "y", "2", "NA"}, []string{"2", "3", "l", ""})
	for _, c := range []struct {
		frame answer
		opts  options.Read
		want  string // variables, weights, labels and type; or part of the error
	}{
		{mixed, options.Read{}, "{[1 2] [] [0 3] double}"},
		{mixed, options.Read{Weights: "b", Exclude: []string{"when"}}, "{[1] [2] [0] float}"},
		{mixed, options.Read{Columns: []string{"name,a"}}, "{[0 1] [] [3] string}"},
		{mixed, options.Read{ID: []string{"2"}}, "{[2] [] [0 1 3] double}"},
		{mixed, options.Read{Columns: []string{"when"}}, `"when" does not hold single numbers`},
		{mixed, options.Read{Field: "a"}, "not one column of lists of numbers"},
		{mixed, options.Read{ID: []string{"nam"}}, `did you mean "name"`},
		{describe("name:text"), options.Read{}, "no column holds numbers"},
		{vectors, options.Read{}, "choose one with Options.Field"},
		{vectors, options.Read{Field: "u"}, "{[1] [] [0] float}"},
		{vectors, options.Read{Columns: []string{"v"}}, "{[2] [] [0] double}"},
		{vectors, options.Read{Columns: []string{"id"}}, "{[0] [] [] double}"},
		{vectors, options.Read{ID: []string{"u"}}, "{[2] [] [0 1] double}"},
		{vectors, options.Read{Columns: []string{"id,v"}}, "either the list \"v\" or columns"},
		{vectors, options.Read{Field: "v", Weights: "u"}, `"u" does not hold single numbers`},
		{csv, options.Read{}, "{[2 3] [] [0 1] string}"},
		{describe("_c0:text _c1:text", []string{"1", "2"}), options.Read{}, "{[0 1] [] [] string}"},
	} {
		chooser := newChooser(c.frame)
		err := chooser.choose(c.opts)
		got := fmt.Sprint(chooser.selection)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%v with %+v gave %s, want %s", c.frame.Columns, c.opts, got, c.want)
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
	cluster.columns = describe("extra:number B:number a:number").Columns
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
		if s := (Source{Paths: []string{name}}).complete(); s.Format+" "+s.Options["sep"] != want {
			t.Errorf("%s gave %+v", name, s)
		}
	}
	if s := (Source{Paths: []string{"a.csv"}, Options: map[string]string{"enforceSchema": "true"}}).complete(); s.Options["enforceschema"] != "true" {
		t.Errorf("the user's option lost: %v", s.Options)
	}
}
