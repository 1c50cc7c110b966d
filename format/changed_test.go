package format

import (
	"context"
	"errors"
	"image"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
	"github.com/eckart-go/eckart/svd"
)

func overwrite(t *testing.T, path string, offset int64, content string) {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	must(t, err)
	_, err = f.WriteAt([]byte(content), offset)
	must(t, errors.Join(err, f.Close()))
}

func sizeOf(t *testing.T, path string) int64 { return int64(len(get(t, path))) }

var changes = map[string]func(t *testing.T, path string){
	"truncated": func(t *testing.T, path string) { must(t, os.Truncate(path, sizeOf(t, path)/2)) },
	"appended":  func(t *testing.T, path string) { overwrite(t, path, sizeOf(t, path), "1") },
	"rewritten": func(t *testing.T, path string) { overwrite(t, path, sizeOf(t, path)-2, "7") },
	"replaced":  func(t *testing.T, path string) { must(t, os.Rename(put(t, path+".new", get(t, path)), path)) },
	"removed":   func(t *testing.T, path string) { must(t, os.Remove(path)) },
	"backdated": func(t *testing.T, path string) {
		if runtime.GOOS != "linux" {
			t.Skip("only the time of the last write is compared")
		}
		info, err := os.Stat(path)
		must(t, err)
		overwrite(t, path, info.Size()-2, "7")
		must(t, os.Chtimes(path, info.ModTime(), info.ModTime()))
	},
}

func wantChanged(t *testing.T, err error) {
	t.Helper()
	if _, typed := errors.AsType[*FileError](err); !typed || !errors.Is(err, ErrChanged) || strings.Contains(err.Error(), "\n") {
		t.Fatalf("got the error %v", err)
	}
}

func TestChangedInputs(t *testing.T) {
	table := tableOf(testkit.Normal[float64](1, 4, 3))
	inputs := map[string]func(t *testing.T) string{
		"pictures": func(t *testing.T) string { return pictureFolder(t, image.NewGray(image.Rect(0, 0, 3, 2))) },
		"10x":      func(t *testing.T) string { return filepath.Join(named(t)[5], "matrix.mtx") },
		"parts": func(t *testing.T) string {
			dir := filepath.Dir(save(t, "a.npy", table))
			save(t, filepath.Join(dir, "b.npy"), table)
			return dir
		},
	}
	for _, name := range []string{"a.csv", "a.csv.gz", "a.npy", "a.npz", "a.parquet", "a.mtx"} {
		content := get(t, save(t, name, table))
		inputs[name] = func(t *testing.T) string { return put(t, name, content) }
	}
	for name, create := range inputs {
		for how, change := range changes {
			t.Run(name+" "+how, func(t *testing.T) {
				t.Parallel()
				path := create(t)
				during, between := open(t, Options{}, path), open(t, Options{}, path)
				_, err := during.Next(t.Context())
				must(t, err)
				_, err = pass(t, between)
				must(t, errors.Join(err, between.Unchanged()))
				for last := range during.Files() {
					path = last
				}
				change(t, path)
				_, err = pass(t, during)
				wantChanged(t, err)
				if index := between.Abilities().Index; index != nil {
					_, err = index.ReadRows(0, index.Len(), new([]byte))
					wantChanged(t, err)
				}
				_, err = between.Load(t.Context(), 0)
				wantChanged(t, err)
				must(t, between.Close())
				wantChanged(t, between.Unchanged())
			})
		}
	}
}

func TestChangedStandardInput(t *testing.T) {
	path := put(t, "a.csv", "1.5,2\n3,4\n")
	stdin, err := os.Open(path)
	must(t, err)
	defer stdin.Close()
	r := open(t, Options{Stdin: stdin}, "-")
	changes["rewritten"](t, path)
	_, err = r.Next(t.Context())
	wantChanged(t, err)
}

func TestAddedParts(t *testing.T) {
	for _, added := range []string{"b.csv", "b.csv.gz", "b", "k=1/b.csv", "k=2/b.csv"} {
		dir := filepath.Dir(filepath.Dir(put(t, "k=1/a.csv", "1.5,2\n")))
		r := open(t, Options{}, dir)
		for _, harmless := range []string{".b.csv", "_SUCCESS", "plot.png", "model.npz"} {
			put(t, filepath.Join(dir, harmless), "1")
		}
		must(t, errors.Join(os.Chmod(filepath.Join(dir, "k=1/a.csv"), 0o600), r.Unchanged()))
		put(t, filepath.Join(dir, added), "3,4\n")
		_, err := pass(t, r)
		wantChanged(t, err)
	}
	dir := pictureFolder(t, image.NewGray(image.Rect(0, 0, 3, 2)))
	r := open(t, Options{}, dir)
	put(t, filepath.Join(dir, "b.png"), "")
	_, err := pass(t, r)
	wantChanged(t, err)
}

// meddled changes a file as soon as a fit has its rows.
type meddled struct {
	*Reader
	change func()
}

func (m meddled) Abilities() matrix.Abilities {
	can := m.Reader.Abilities()
	load := can.Load
	can.Load = func(ctx context.Context, limit int64) (matrix.Block, error) {
		defer m.change()
		return load(ctx, limit)
	}
	return can
}

func TestMappedFileChanges(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files are not mapped")
	}
	content := get(t, save(t, "a.npy", tableOf(testkit.Normal[float64](1, 300, 1000))))
	for _, how := range []string{"truncated", "rewritten"} {
		for _, solver := range []matrix.Solver{matrix.SolverKrylov, matrix.SolverDense} {
			for _, threads := range []int{1, 4} {
				changing := func() meddled {
					path := put(t, "a.npy", content)
					return meddled{open(t, Options{}, path), func() { changes[how](t, path) }}
				}
				m, err := pca.FitStream(t.Context(), changing(), pca.Options{K: 2, Solver: solver, Threads: threads})
				wantChanged(t, err)
				result, err := svd.DecomposeStream(t.Context(), changing(), svd.Options{K: 2, Solver: solver, Threads: threads})
				if wantChanged(t, err); m != nil || result != nil {
					t.Error("a result came with the error")
				}
			}
		}
	}
}

func TestLoadedRowsOutliveTheFile(t *testing.T) {
	x := testkit.Normal[float64](1, 100, 100)
	sparse := &matrix.CSR[float64]{Rows: 1, Cols: 2, Offsets: []int{0, 1}, Indices: []int32{1}, Values: []float64{3}}
	for name, want := range map[string]matrix.Matrix{"a.npy": x, "a.npz": x, "sparse.npz": sparse} {
		path := save(t, name, tableOf(want))
		b, err := open(t, Options{}, path).Load(t.Context(), 0)
		must(t, errors.Join(err, os.Truncate(path, 0)))
		sameRows(t, name, rowsOf(b.Values), rowsOf(want))
	}
}

func TestFilesThatAreRead(t *testing.T) {
	cells := named(t)[5]
	put(t, filepath.Join(cells, "notes.txt"), "none")
	var got []string
	for path := range open(t, Options{}, filepath.Join(cells, "matrix.mtx")).Files() {
		got = append(got, filepath.Base(path))
	}
	if !slices.Equal(got, []string{"matrix.mtx", "genes.tsv", "barcodes.tsv"}) {
		t.Error(got)
	}
}
