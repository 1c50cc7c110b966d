package format

import (
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/matrix"
)

// shaped writes a block under a layout, and returns the file's path.
func shaped(t *testing.T, name string, b matrix.Block, labels []string, layout matrix.Layout) (string, error) {
	t.Helper()
	schema := matrix.Table{Block: b, LabelNames: labels}.Schema()
	schema.Layout, name = layout, filepath.Join(t.TempDir(), name)
	w, err := Create(name, schema, WriteOptions{})
	if err != nil {
		return "", err
	}
	defer w.Close()
	if err := w.Write(b); err != nil {
		return "", err
	}
	return name, w.Commit()
}

func TestListsAndTypedLabelsComeBack(t *testing.T) {
	nan, names := math.NaN(), []string{"id", "big", "price", "ok", "sku"}
	b := matrix.Block{
		Values: matrix.NewDense(4, 3, []float64{1.5, -2, 1e-7, nan, nan, nan, 4, nan, 6, 0, 1, 0.25}),
		Labels: [][]string{{"9007199254740993", "-2", "", "4"}, {"18446744073709551615", "0", "1", "2"}, {"1.5", "2", "", "1e-09"}, {"true", "false", "", "true"}, {"007", `a "b", é`, "", "12"}},
	}
	var want contents
	want.add(b)
	types := map[string]matrix.LabelType{"id": matrix.LabelInteger, "big": matrix.LabelUnsigned, "price": matrix.LabelReal, "ok": matrix.LabelBoolean}
	for _, name := range []string{"a.parquet", "a.arrow", "a.arrows", "a.jsonl", "a.csv", "a.tsv.gz"} {
		for _, fixed := range []bool{false, true} {
			path, err := shaped(t, name, b, names, matrix.Layout{Form: matrix.FormCell, List: "e", Fixed: fixed, Labels: types})
			must(t, err)
			got, r := read(t, Options{Field: "e"}, path)
			same(t, name, got, want)
			typed := strings.Contains(name, "ar")
			if l := r.Schema().Layout; l.List != "e" || l.Form == matrix.FormColumns || l.Fixed != (fixed && typed) || !maps.Equal(l.Labels, types) {
				t.Errorf("%s has the layout %+v", name, l)
			}
		}
	}
}

func TestJSONLinesAndVectorFilesAsWritten(t *testing.T) {
	x := matrix.NewDense(2, 2, []float32{0.1, 2, float32(math.NaN()), -4})
	for want, table := range map[string]matrix.Table{
		"[0.1,2]\n[null,-4]\n":                                                       tableOf(x),
		"{\"a\":0.1,\"b\":2}\n{\"a\":null,\"b\":-4}\n":                               {Block: matrix.Block{Values: x}, Names: []string{"a", "b"}},
		"{\"id\":\"1\",\"vector\":[0.1,2]}\n{\"id\":\"\\n\",\"vector\":[null,-4]}\n": {Block: matrix.Block{Values: x, Labels: [][]string{{"1", "\n"}}}, LabelNames: []string{"id"}},
	} {
		if got := get(t, save(t, "a.jsonl", table)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := get(t, save(t, "a.fvecs", tableOf(matrix.NewDense(2, 1, []float64{1, -2})))); got != "\x01\x00\x00\x00\x00\x00\x80\x3f\x01\x00\x00\x00\x00\x00\x00\xc0" {
		t.Errorf("got %q", got)
	}
	for name, want := range map[string]string{"a.fvecs": "beyond the range of float32", "a.json": "can be written"} {
		if _, err := shaped(t, name, matrix.Block{Values: matrix.NewDense(1, 1, []float64{1e60})}, nil, matrix.Layout{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestCodesAreStoredAsBytes(t *testing.T) {
	bits, small := []float64{1, 0, 0, 0, 0, 0, 1, 1, 0, 1}, []float64{-127, 0, 127}
	for _, c := range []struct {
		name       string
		codes      matrix.Codes
		form       matrix.Form
		row, back  []float64
		holdsNulls bool
	}{
		{"a.npy", matrix.CodesInt8, "", small, small, false},
		{"a.npy", matrix.CodesBit, "", bits, []float64{131, 64}, false},
		{"a.npz", matrix.CodesBit, "", bits, []float64{131, 64}, false},
		{"a.parquet", matrix.CodesInt8, matrix.FormList, small, small, true},
		{"a.parquet", matrix.CodesBit, matrix.FormList, bits, []float64{131, 64}, true},
		{"a.parquet", matrix.CodesBit, "", bits, bits, true},
		{"a.arrow", matrix.CodesBit, matrix.FormList, bits, []float64{131, 64}, true},
		{"a.arrow", matrix.CodesInt8, "", small, small, true},
		{"a.jsonl", matrix.CodesBit, matrix.FormList, bits, bits, true},
	} {
		gap := func(row []float64) []float64 { return slices.Repeat([]float64{math.NaN()}, len(row)) }
		layout, x, want := matrix.Layout{Form: c.form, Codes: c.codes}, matrix.NewDense(2, len(c.row), slices.Concat(c.row, gap(c.row))), [][]float64{c.back, gap(c.back)}
		path, err := shaped(t, c.name, matrix.Block{Values: x}, nil, layout)
		if !c.holdsNulls {
			if err == nil || !strings.Contains(err.Error(), "a row has no scores") {
				t.Errorf("%s took a missing row: %v", c.name, err)
			}
			path, err = shaped(t, c.name, matrix.Block{Values: x}.Slice(0, 1), nil, layout)
			want = want[:1]
		}
		must(t, err)
		got, r := read(t, Options{}, path)
		sameRows(t, c.name, got.rows, want)
		if e := r.Schema().Element; !c.holdsNulls && e != matrix.Int8 && e != matrix.Uint8 {
			t.Errorf("%s holds the element %d", c.name, e)
		}
	}
}

func TestALabelThatLeavesItsType(t *testing.T) {
	b := matrix.Block{Values: matrix.NewDense(2, 1, []float64{1, 2}), Labels: [][]string{{"1", "007"}}}
	layout := matrix.Layout{Form: matrix.FormList, List: "e", Labels: map[string]matrix.LabelType{"id": matrix.LabelInteger}}
	for _, name := range []string{"a.parquet", "a.arrow"} {
		if _, err := shaped(t, name, b, []string{"id"}, layout); err == nil || !strings.Contains(err.Error(), `a later one has "007"`) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	path, err := shaped(t, "a.jsonl", b, []string{"id"}, layout)
	if must(t, err); get(t, path) != "{\"id\":1,\"e\":[1]}\n{\"id\":\"007\",\"e\":[2]}\n" {
		t.Errorf("got %q", get(t, path))
	}
	_, r := read(t, Options{}, put(t, "a.jsonl", `{"id":1,"n":1,"e":[1.5]}`), put(t, "b.jsonl", `{"n":2,"id":"x","e":[2.5]}`))
	if types := r.Schema().Layout.Labels; types["id"] != matrix.LabelText || types["n"] != matrix.LabelInteger {
		t.Errorf("two files have the types %v", types)
	}
}

func TestListsInCells(t *testing.T) {
	lists := [][]float64{{1, -2.5, 3e-5}, {4, 5, 6}}
	for _, c := range []struct {
		text string
		opts Options
		want [][]float64
	}{
		{"id,e\n1,\"[1,-2.5,3e-05]\"\n2,\"[4,5,6]\"\n", Options{}, lists},
		{"1\t[1,-2.5,3e-05]\n2\t[4,5,6]\n", Options{}, lists},
		{"e,t\r\n\"[1, -2.5, 3e-05]\",a b\r\n\"[4, 5, 6]\",c d\r\n", Options{}, lists},
		{"Export\n\nt;year;e;\na;2020;[1,-2.5,3e-05];\nb;2021;[4,5,6];\n", Options{}, lists},
		{"e\n\"[1,-2.5,3e-05]\"\n\"[4,5,6]\"", Options{}, lists},
		{"a\t\\N\nb\t[4,5,6]\n", Options{}, [][]float64{slices.Repeat([]float64{math.NaN()}, 3), lists[1]}},
		{"a\tb\n[7,8]\t[1,-2.5,3e-05]\n[9,9]\t[4,5,6]\n", Options{Field: "b"}, lists},
		{"x\ty\te\n7\t8\t[1,-2.5,3e-05]\n9\t5\t[4,5,6]\n", Options{Columns: []string{"x,y"}}, [][]float64{{7, 8}, {9, 5}}},
		{"x\ty\tbin\n7\t8\t[0,5]\n9\t5\t[5,10]\n", Options{ID: []string{"bin"}}, [][]float64{{7, 8}, {9, 5}}},
		{"x\ty\tbin\n7\t8\t[0,5]\n9\t5\t[5,10]\n", Options{Field: "bin"}, [][]float64{{0, 5}, {5, 10}}},
	} {
		got, _ := read(t, c.opts, put(t, "a.txt", c.text))
		sameRows(t, c.text, got.rows, c.want)
	}
	for text, want := range map[string]string{
		"id\te\n1\t[1,2,3]\n2\t[4,5]\n":              `line 3, column "e": the list has 2 values, but the first has 3`,
		"id\te\n1\t[1,2,3]\n2\t[4,x,6]\n":            `line 3, column "e": value 2 of the list, "x", is not a number`,
		"id\te\n1\t[1,2,3]\n2\t[4,5,6]\n3\t[4,5":     `line 4, column "e": "[4,5" is not a list`,
		"a\tb\n[1,2,3]\t[1,2,3]\n[4,5,6]\t[4,5,6]\n": "choose one with Options.Field",
	} {
		refused(t, want, Options{}, put(t, "a.tsv", text))
	}
	refused(t, "the first rows have none", Options{Field: "a"}, put(t, "a.csv", "a,b\n1,2\n"))
}
