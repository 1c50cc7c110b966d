package format

import (
	"image"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/matrix"
)

func expecting(base matrix.IndexBase) matrix.Contract {
	return matrix.Contract{Coding: matrix.Coding{IndexBase: base}}
}

func TestLIBSVMFilesShareOneBase(t *testing.T) {
	zero, other := put(t, "a.svm", "1 0:5 2:6\n"), put(t, "b.svm", "1 1:7 2:8\n")
	for _, c := range []struct {
		opts        Options
		zero, other [][]float64
	}{
		{Options{}, [][]float64{{5, 0, 6}}, [][]float64{{0, 7, 8}}},
		{Options{Columns: []string{"2-3"}}, [][]float64{{0, 6}}, [][]float64{{7, 8}}},
		{Options{Columns: []string{"1-2"}}, [][]float64{{5, 0}}, [][]float64{{0, 7}}},
		{Options{Transpose: true}, [][]float64{{5}, {0}, {6}}, [][]float64{{0}, {7}, {8}}},
	} {
		got, _ := read(t, c.opts, zero, other)
		sameRows(t, "zero first", got.rows, slices.Concat(c.zero, c.other))
		got, r := read(t, c.opts, other, zero)
		sameRows(t, "zero last", got.rows, slices.Concat(c.other, c.zero))
		if s := r.Schema(); s.IndexBase != matrix.FromZero || s.Elastic != (c.opts.Columns == nil && !c.opts.Transpose) {
			t.Errorf("%+v: got %+v", c.opts, s)
		}
		c.opts.Expect = expecting(matrix.FromZero)
		got, _ = read(t, c.opts, other)
		sameRows(t, "for a model", got.rows, c.other)
	}
	got, _ := read(t, piped(get(t, other)), zero, "-")
	sameRows(t, "a pipe last", got.rows, [][]float64{{5, 0, 6}, {0, 7, 8}})
	refused(t, "give Options.Format libsvm0", piped(get(t, other)), "-", zero)
	refused(t, "leave none to analyse", Options{Columns: []string{"3"}}, other, other)
	for _, c := range []struct {
		opts Options
		name string
		want matrix.IndexBase
	}{
		{Options{}, other, matrix.FromOne},
		{Options{Format: "libsvm0"}, other, matrix.FromZero},
		{Options{Expect: expecting(matrix.FromOne)}, zero, matrix.FromZero},
		{Options{Format: "libsvm0", Expect: expecting(matrix.FromOne)}, other, ""},
	} {
		if got := open(t, c.opts, c.name).Schema().IndexBase; got != c.want {
			t.Errorf("%+v: got the base %q, want %q", c.opts, got, c.want)
		}
	}
}

func pictureFolder(t *testing.T, img image.Image) string {
	var file strings.Builder
	must(t, WritePicture(&file, "a.png", img))
	return filepath.Dir(put(t, "a.png", file.String()))
}

func TestCodingOfPictures(t *testing.T) {
	box := image.Rect(0, 0, 3, 2)
	a, b := pictureFolder(t, image.NewGray(box)), pictureFolder(t, image.NewGray(box))
	whole := matrix.PixelLayout{Width: 3, Height: 2, Channels: 1, Bits: 8}
	for _, c := range []struct {
		opts Options
		want matrix.PixelLayout
	}{
		{Options{}, whole}, {Options{ID: []string{"file"}}, whole}, {Options{NA: []string{"9"}}, whole},
		{Options{Exclude: []string{"1"}}, matrix.PixelLayout{Bits: 8}}, {Options{Transpose: true}, matrix.PixelLayout{}},
	} {
		if _, r := read(t, c.opts, a); r.Schema().Pixels != c.want {
			t.Errorf("%+v: got %+v", c.opts, r.Schema().Pixels)
		}
	}
	if got, r := read(t, Options{}, a, b); r.Schema().Pixels != whole || got.labels[1][0] != filepath.ToSlash(filepath.Join(b, "a.png")) {
		t.Error(r.Schema(), got.labels)
	}
	refused(t, "save them all alike", Options{}, a, pictureFolder(t, image.NewGray16(box)))
	refused(t, "save them all alike", Options{Columns: []string{"1"}}, a, pictureFolder(t, image.NewGray(image.Rect(0, 0, 2, 3))))
}

// named returns files with the text column "who" and the numeric columns "sku", "x" and "y".
func named(t *testing.T) []string {
	table := matrix.Table{
		Block: matrix.Block{Values: matrix.NewDense(2, 3, []float64{17, 1.5, 2, 4, 3, 5}), Labels: [][]string{{"p", "q"}}},
		Names: []string{"sku", "x", "y"}, LabelNames: []string{"who"},
	}
	paths := []string{put(t, "a.jsonl", `{"who":"p","sku":17,"x":1.5,"y":2}`+"\n"+`{"who":"q","sku":4,"x":3,"y":5}`)}
	for _, name := range []string{"a.csv", "a.xlsx", "a.parquet", "a.arrow"} {
		paths = append(paths, save(t, name, table))
	}
	cells := filepath.Dir(put(t, "matrix.mtx", "%%MatrixMarket matrix array real general\n3 2\n17 1.5 2 4 3 5\n"))
	put(t, filepath.Join(cells, "genes.tsv"), "sku\nx\ny\n")
	put(t, filepath.Join(cells, "barcodes.tsv"), "p\nq\n")
	return append(paths, cells)
}

func TestIDNamesTheRows(t *testing.T) {
	check := func(opts Options, want []string, names ...string) {
		t.Helper()
		table, err := Read(t.Context(), opts, names...)
		must(t, err)
		got := table.RowNames()
		if opts.Transpose {
			got = table.Names
		}
		if !slices.Equal(got, want) {
			t.Errorf("%v with %q: got %q, want %q", names, opts.ID, got, want)
		}
	}
	paths := named(t)
	for _, path := range paths {
		check(Options{}, []string{"p", "q"}, path)
		check(Options{ID: []string{"SKU"}}, []string{"17", "4"}, path)
		check(Options{ID: []string{"y", "sku"}, Transpose: true}, []string{"2", "5"}, path)
	}
	check(Options{ID: []string{"2"}}, []string{"17", "4", "17", "4"}, paths[0], paths[1])
	check(Options{ID: []string{"3", "1"}}, []string{"2", "5"}, save(t, "a.npy", tableOf(matrix.NewDense(2, 3, []float64{17, 1.5, 2, 4, 3, 5}))))
}

func TestExpectedLabels(t *testing.T) {
	for _, names := range [][]string{nil, {"x", "y"}} {
		opts := Options{Expect: matrix.Contract{Names: names, LabelNames: []string{"sku"}}}
		for _, path := range named(t) {
			got, _ := read(t, opts, path)
			same(t, path, got, contents{rows: [][]float64{{1.5, 2}, {3, 5}}, labels: [][]string{{"p", "17"}, {"q", "4"}}})
		}
		for _, text := range []string{"sku,x,y\n1.50,1.5,2\n", `{"sku":1.50,"x":1.5,"y":2}`} {
			opts.Stdin = strings.NewReader(text)
			got, _ := read(t, opts, "-")
			same(t, text, got, contents{rows: [][]float64{{1.5, 2}}, labels: [][]string{{"1.50"}}})
		}
	}
}

func TestRemarkLevels(t *testing.T) {
	const pairs = "a,x,1\na,x,2\nb,x,\n"
	triplets := []string{"1-3"}
	for _, c := range []struct {
		text string
		opts Options
		want string
	}{
		{"x,y\n1.5,2\n", Options{}, "note read-as"},
		{"Survey\n\nx,gap,y\n1.5,,2\n", Options{}, "decision title-skipped, decision columns-left-out, note read-as"},
		{"x,y\ncm,kg\n1.5,2\n", Options{SkipAfterHeader: 1}, "note rows-skipped, note read-as"},
		{"id,y\n7,2.5\n", Options{Width: 2}, "decision option-ignored, decision identifier-as-label, note read-as"},
		{pairs, Options{Triplets: triplets}, "note read-as, decision rows-without-value, decision repeated-cells"},
		{pairs, Options{Triplets: triplets, Repeats: "sum"}, "note read-as, decision rows-without-value, note repeated-cells"},
		{`{"x":1.5,"y":null}`, Options{}, "decision columns-left-out"},
		{`{"x":1.5,"y":null}`, Options{Exclude: []string{"y"}}, "note read-as"},
		{"1 0:5 2:6\n", Options{}, "note read-as"},
	} {
		c.opts.Stdin = strings.NewReader(c.text)
		_, r := read(t, c.opts, "-")
		var got []string
		for _, remark := range r.Remarks() {
			got = append(got, strings.TrimSpace(string(remark.Level)+" "+remark.Code))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}
