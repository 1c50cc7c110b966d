package format

import (
	"context"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/formats/raw"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func TestEveryWayToTheSameRows(t *testing.T) {
	m := testkit.Normal[float64](1, 2100, 131) // more than a block, and than a spool keeps in memory
	for _, name := range []string{"a.npy", "a.NPY.ZST"} {
		path := save(t, name, tableOf(m))
		for _, opts := range []Options{{}, {Transpose: true}, {Transpose: true, Memory: 1 << 20}} {
			if opts.Memory > 0 && name == "a.NPY.ZST" {
				opts.Memory += zstdWindow(get(t, path))
			}
			want := rowsOf(m)
			if opts.Transpose {
				want = rowsOf(m.Transpose())
			}
			got, _ := read(t, opts, path)
			sameRows(t, name, got.rows, want)
			opts.Stdin = strings.NewReader(get(t, path))
			got, _ = read(t, opts, "-")
			sameRows(t, name+" piped", got.rows, want)
		}
	}
}

func TestPipeRewindsEarly(t *testing.T) {
	m := testkit.Normal[float32](2, 3000, 200)
	content := get(t, save(t, "a.npy", tableOf(m)))
	for _, onePass := range []bool{false, true} {
		r := open(t, Options{Stdin: strings.NewReader(content), OnePass: onePass}, "-")
		_, err := r.Next(t.Context())
		must(t, err)
		if err := r.Rewind(); errors.Is(err, errors.ErrUnsupported) != onePass {
			t.Fatalf("OnePass %v: Rewind returned %v", onePass, err)
		}
		if !onePass {
			got, err := pass(t, r)
			must(t, err)
			sameRows(t, "rewound", got.rows, rowsOf(m))
		}
	}
}

func TestSilentPipeIsCancelled(t *testing.T) {
	silent, end := io.Pipe()
	defer end.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if _, err := Open(ctx, Options{Stdin: silent}, "-"); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
}

func TestColumnsOfAnArray(t *testing.T) {
	path := save(t, "a.npy", tableOf(matrix.NewDense(2, 5, []float32{7, 1, 2, -200, 3, 8.1, 4, 5, 6, 9})))
	got, r := read(t, Options{ID: []string{"1"}, Exclude: []string{"3"}, Weights: "5", NA: []string{"-200"}}, path)
	same(t, "chosen", got, contents{[][]float64{{1, math.NaN()}, {4, 6}}, [][]string{{"7"}, {"8.1"}}, []float64{3, 9}})
	if place := r.Locate(0, 1); place != path+", row 1, column 4" {
		t.Error(place)
	}
	refused(t, "give a position from 1 to 5", Options{Columns: []string{"x"}}, path)
	refused(t, "Options.Skip does not apply", Options{Skip: 1}, path)
}

func TestTransposedTableSwapsNamesAndLabels(t *testing.T) {
	got, r := read(t, Options{Transpose: true}, put(t, "a.csv", "gene,s1,s2,s3\nA,1.5,2,3\nB,4,5,6\n"))
	same(t, "turned", got, contents{rows: [][]float64{{1.5, 4}, {2, 5}, {3, 6}}, labels: [][]string{{"s1"}, {"s2"}, {"s3"}}})
	if !slices.Equal(r.Schema().Names, []string{"A", "B"}) || !strings.Contains(r.Locate(2, 1), `line 3, column "s3"`) {
		t.Error(r.Schema(), r.Locate(2, 1))
	}
}

func TestSeveralFiles(t *testing.T) {
	a, b := put(t, "a.csv", "id,x,y\np,1.5,2\nq,3,4\n"), put(t, "b.csv", "Y,x,id\n6,5.5,r\n")
	single := save(t, "c.npy", tableOf(matrix.NewDense(1, 2, []float32{7, 8})))
	got, r := read(t, Options{}, a, b)
	same(t, "chained", got, contents{rows: [][]float64{{1.5, 2}, {3, 4}, {5.5, 6}}, labels: [][]string{{"p"}, {"q"}, {"r"}}})
	if place := r.Locate(2, 1); place != b+`, line 2, column "Y"` || len(warnings(r)) != 0 {
		t.Error(place, warnings(r))
	}
	got, _ = read(t, Options{}, a, single)
	same(t, "by position", got, contents{rows: [][]float64{{1.5, 2}, {3, 4}, {7, 8}}, labels: [][]string{{"p"}, {"q"}, {""}}})
	refused(t, "in another order", Options{}, a, b, single)
	got, _ = read(t, Options{}, put(t, "g.csv", "id,x,y\ns,0.5,\n"), a)
	sameRows(t, "an empty column", got.rows, [][]float64{{0.5, math.NaN()}, {1.5, 2}, {3, 4}})
	double := save(t, "d.npy", tableOf(matrix.NewDense(2, 2, []float64{0.1, 2, 3, 4})))
	if open(t, Options{}, double, single).Abilities().Index == nil {
		t.Error("arrays together have no index")
	}
	got, _ = read(t, Options{}, double, single, double)
	sameRows(t, "widened", got.rows, [][]float64{{0.1, 2}, {3, 4}, {7, 8}, {0.1, 2}, {3, 4}})
	got, _ = read(t, piped("x,y\n0.5,9\n"), a, "-")
	sameRows(t, "with a pipe", got.rows, [][]float64{{1.5, 2}, {3, 4}, {0.5, 9}})
	refused(t, `lacks "y" and adds "z"`, Options{}, a, put(t, "e.csv", "x,z\n1.5,2\n"))
	refused(t, "has 3 columns of numbers", Options{}, single, save(t, "f.npy", tableOf(matrix.NewDense[float64](1, 3, nil))))
	refused(t, "only once", piped("1"), "-", "-")
}

func TestFolderOfParts(t *testing.T) {
	dir := t.TempDir()
	refused(t, "without data files", Options{}, dir)
	for name, content := range map[string]string{
		"part-10.csv": "x,y\n3,4\n", "part-2.csv": "x,y\n1,2\n", "part-3.csv": "", "_SUCCESS": "", ".part-2.csv": "junk", "_tmp/a.csv": "junk",
	} {
		put(t, filepath.Join(dir, name), content)
	}
	got, _ := read(t, Options{}, dir)
	sameRows(t, "parts", got.rows, [][]float64{{1, 2}, {3, 4}})
	put(t, filepath.Join(dir, "a.npy"), "x")
	refused(t, "several formats (csv, npy)", Options{}, dir)
	put(t, filepath.Join(dir, "_delta_log", "0.json"), "{}")
	refused(t, "Delta", Options{Format: "csv"}, dir)
}

func TestPartsOfTasksWithoutRows(t *testing.T) {
	folder := func(name, content, others string) string {
		dir := t.TempDir()
		put(t, filepath.Join(dir, name), content)
		put(t, filepath.Join(dir, "part-1.csv"), others+strings.Repeat("1.5,2\n3,4\n", 9))
		return dir
	}
	nothing := packed(t, ".gz", "")
	for _, c := range [][2]string{{"part-0.csv", "x,y\n"}, {"part-0.csv.gz", nothing}, {"part-0.csv.gz", packed(t, ".gz", "x,y\n")}} {
		got, r := read(t, Options{}, folder(c[0], c[1], "x,y\n"))
		if said := warnings(r); len(got.rows) != 18 || len(said) != 1 || said[0].Code != "empty-parts" {
			t.Errorf("%q: got %d rows and %v", c, len(got.rows), said)
		}
	}
	if got, _ := read(t, Options{}, folder("part-0.csv", "1.5,2\n", "")); len(got.rows) != 19 {
		t.Errorf("a row that two parts begin with passed for a header: got %d rows", len(got.rows))
	}
	refused(t, "no rows of data", Options{}, folder("march.csv", "x,y\n", "x,y\n"))
	refused(t, "no rows of data", Options{}, folder("part-0.csv", "x,z\n", "x,y\n"))
	refused(t, "part-0.csv.gz", Options{}, folder("part-0.csv.gz", nothing[:12], "x,y\n"))
}

func TestDamagedInput(t *testing.T) {
	table := tableOf(testkit.Normal[float64](3, 50, 4))
	for _, name := range []string{"a.npy", "a.npz", "a.parquet", "a.arrow", "a.arrows", "a.npy.gz", "a.csv.gz", "a.csv.zst"} {
		content := get(t, save(t, name, table))
		for _, length := range []int{9, len(content) / 2, len(content) - 1} {
			refused(t, "cut short", Options{}, put(t, name, content[:length]))
			refused(t, "cut short", piped(content[:length]), "-")
		}
	}
	one := matrix.NewDense(1, 1, []float64{1.5})
	for _, m := range []matrix.Matrix{one, raw.Stored[float64](one)} {
		damaged := strings.Replace(get(t, save(t, "a.npz", tableOf(m))), "\xf8\x3f", "\xf9\x3f", 1)
		refused(t, "checksum", Options{}, put(t, "a.npz", damaged))
		refused(t, "checksum", piped(damaged), "-")
	}
	refused(t, "it is empty", Options{}, put(t, "a.npy", ""))
	refused(t, "cannot read absent.csv", Options{}, "absent.csv")
	refused(t, "name its folder", Options{}, put(t, "a.png", "\x89PNG\r\n\x1a\n"))
	refused(t, "MATLAB", Options{}, put(t, "a.mat", "MATLAB 7.3 MAT-file"))
	refused(t, "not a .npy file", Options{}, put(t, "a.npy", "a,b\n1,2\n3,4\n"))
	refused(t, "choose from csv", Options{Format: "doc"}, put(t, "a", "1"))
}

func TestFileThatChanges(t *testing.T) {
	path := put(t, "a.csv", "x,y\n1.5,2\n3,4\n")
	r := open(t, Options{}, path)
	_, err := pass(t, r)
	must(t, err)
	must(t, os.WriteFile(path, []byte("x,y\n1.5,2\n"), 0o666))
	must(t, r.Rewind())
	if _, err := pass(t, r); err == nil || !strings.Contains(err.Error(), "changed while it was read") {
		t.Fatal(err)
	}
}

func TestACodeAmongWeightsIsMissing(t *testing.T) {
	for name, text := range map[string]string{"a.csv": "x,w\n1,2\n3,99\n", "a.jsonl": `{"x":1,"w":2}` + "\n" + `{"x":3,"w":99}`} {
		got, err := pass(t, open(t, Options{Weights: "w", NA: []string{"99"}}, put(t, name, text)))
		if must(t, err); !math.IsNaN(got.weights[1]) {
			t.Errorf("%s: the weights are %v", name, got.weights)
		}
	}
}

func TestTheCureForTotalsWorksInARFF(t *testing.T) {
	path := put(t, "a.arff", "@relation r\n@attribute n string\n@attribute x real\n@data\na,1\nb,2\nc,4\nTotal,7\n%\n")
	refused(t, "Options.SkipFooter 1", Options{}, path)
	got, _ := read(t, Options{SkipFooter: 1}, path)
	sameRows(t, "without the total", got.rows, [][]float64{{1}, {2}, {4}})
}
