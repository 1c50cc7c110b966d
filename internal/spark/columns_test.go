package spark

import (
	"fmt"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/formats/source"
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
		opts  source.Options
		want  string // variables, weights, labels and type; or part of the error
	}{
		{mixed, source.Options{}, "{[1 2] [] [0 3] double}"},
		{mixed, source.Options{Weights: "b", Exclude: []string{"when"}}, "{[1] [2] [0] float}"},
		{mixed, source.Options{Columns: []string{"name,a"}}, "{[0 1] [] [3] string}"},
		{mixed, source.Options{ID: []string{"2"}}, "{[2] [] [0 1 3] double}"},
		{mixed, source.Options{Columns: []string{"when"}}, `"when" does not hold single numbers`},
		{mixed, source.Options{Field: "a"}, "not one column of numeric arrays"},
		{mixed, source.Options{ID: []string{"nam"}}, `did you mean "name"`},
		{describe("name:text"), source.Options{}, "no column holds numbers"},
		{vectors, source.Options{}, "choose one with --field"},
		{vectors, source.Options{Field: "u"}, "{[1] [] [0] float}"},
		{vectors, source.Options{Columns: []string{"v"}}, "{[2] [] [0] double}"},
		{vectors, source.Options{Columns: []string{"id"}}, "{[0] [] [] double}"},
		{vectors, source.Options{ID: []string{"u"}}, "{[2] [] [0 1] double}"},
		{vectors, source.Options{Columns: []string{"id,v"}}, "either one column of vectors or"},
		{vectors, source.Options{Field: "v", Weights: "u"}, `"u" does not hold single numbers`},
		{csv, source.Options{}, "{[2 3] [] [0 1] string}"},
		{describe("_c0:text _c1:text", []string{"1", "2"}), source.Options{}, "{[0 1] [] [] string}"},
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
	c, opts := newChooser(describe("extra:number B:number a:number")), source.Options{Wanted: []string{"a", "b"}, WantedCols: 2}
	must(t, c.choose(opts))
	l := c.layout()
	must(t, c.order(opts, &l))
	if got := fmt.Sprint(c.Variables, l.Schema.Names); got != "[2 1] [a B]" {
		t.Errorf("got %s", got)
	}
	wantError(t, c.order(source.Options{Wanted: []string{"a", "c"}, WantedCols: 2}, &l), `lacks the numeric columns ["c"]`)
	wantError(t, l.measure([]vector{{Stored: 3}}, 2), "has 3 numeric columns, but 2 are needed")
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
