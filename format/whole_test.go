package format

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/formats/raw"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func TestReadOutlivesTheFile(t *testing.T) {
	dense := testkit.Normal[float64](1, 1500, 100) // more than a store keeps in memory
	for name, m := range map[string]matrix.Matrix{"a.npy": dense, "a.npz": dense, "b.npz": raw.Stored[float64](dense), "b.npz.gz": raw.Stored[float64](dense), "a.csv": dense} {
		path := filepath.Join(t.TempDir(), name)
		must(t, Write(path, tableOf(m), WriteOptions{}))
		for _, from := range []string{path, "-"} {
			ctx := run.Begin(t.Context(), 1<<30)
			table, err := Read(ctx, piped(get(t, path)), from)
			must(t, err)
			if drawn := 1<<30 - run.Free(ctx); drawn != int64(dataset.Bytes(m)) {
				t.Errorf("%s: %d bytes stay drawn", name, drawn)
			}
			must(t, os.Rename(path, path+".gone"))
			sameRows(t, name, rowsOf(table), rowsOf(m))
			must(t, os.Rename(path+".gone", path))
			if _, ok := table.From.(*Reader); !ok || !strings.HasSuffix(table.Locate(0, 1), "1, column 2") {
				t.Errorf("%s: the table is from %T, at %s", name, table.From, table.Locate(0, 1))
			}
		}
	}
}

func TestWriteKeepsNamesAndLabels(t *testing.T) {
	table, path := labelled(testkit.Normal[float32](1, 4, 3)), filepath.Join(t.TempDir(), "a.parquet")
	must(t, Write(path, table, WriteOptions{}))
	got, err := Read(t.Context(), Options{}, path)
	must(t, err)
	want := table.Schema()
	want.Sources, want.Places = []string{path}, &matrix.Places{Names: []string{"who", "z", "a", "m"}, Variables: []int{1, 2, 3}, Labels: []int{0}}
	want.Answers = &matrix.Answers{Words: []string{"who"}}
	if !reflect.DeepEqual(got.Schema(), want) || !reflect.DeepEqual(got.Block, table.Block) {
		t.Errorf("got %+v", got)
	}
}

func TestHeldRowsAreDrawnUntilClose(t *testing.T) {
	path := put(t, "a.mtx", "%%MatrixMarket matrix array real general\n100 10\n"+strings.Repeat("0.5\n", 1000))
	ctx := run.Begin(t.Context(), 1<<20)
	r, err := Open(ctx, Options{}, path, path)
	must(t, err)
	if drawn := 1<<20 - run.Free(ctx); drawn != 2*1000*8 {
		t.Errorf("%d bytes are drawn", drawn)
	}
	if must(t, r.Close()); run.Free(ctx) != 1<<20 {
		t.Errorf("%d bytes are free after Close", run.Free(ctx))
	}
	read(t, Options{Memory: 20_000}, path)
	refused(t, "of memory", Options{Memory: 20_000}, path, path)
}

func TestTypedErrors(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	good, absent := put(t, "a.csv", "x,y\n1.5,2\n"), filepath.Join(dir, "absent.csv")
	about := func(name string, err error) error {
		t.Helper()
		if own, ok := err.(*FileError); !ok || own.Name != name || !strings.Contains(own.Error(), name) { //nolint:errorlint // the promise is about the error itself
			t.Errorf("got %#v, want an error about %s", err, name)
		}
		return err
	}
	if _, err := Read(ctx, Options{}, good, absent); !errors.Is(about(absent, err), fs.ErrNotExist) {
		t.Error(err)
	}
	if _, _, err := ReadPicture(ctx, Options{}, absent); !errors.Is(about(absent, err), fs.ErrNotExist) {
		t.Error(err)
	}
	if _, err := Open(ctx, Options{ID: []string{"z"}}, good); !errors.As(about(good, err), new(*matrix.OptionError)) {
		t.Error(err)
	}
	if _, err := Read(ctx, Options{Memory: 8}, good); !errors.As(err, new(*matrix.MemoryError)) || !errors.As(err, new(*FileError)) {
		t.Error(err)
	}
	bad := put(t, "b.csv", "x,y\n1.5,2\n3,4\n5,oops\n")
	_, err := pass(t, open(t, Options{}, good, bad))
	_ = about(bad, err)
	array := save(t, "a.npy", tableOf(matrix.NewDense[float64](2, 2, nil)))
	index := open(t, Options{}, array, array).Abilities().Index
	must(t, os.Truncate(array, 130))
	_, err = index.ReadRows(1, 3, new([]byte))
	_ = about(array, err)
	for name, m := range map[string]matrix.Matrix{"a.doc": matrix.NewDense[float64](1, 1, nil), "no/a.csv": matrix.NewDense[float64](1, 1, nil), "a.csv": matrix.NewDense(1, 1, []float64{1, 2}), "b.csv": nil} {
		name = filepath.Join(dir, name)
		_ = about(name, Write(name, tableOf(m), WriteOptions{}))
	}
	for option, opts := range map[string]Options{
		"Skip": {Skip: -1}, "Header": {Header: "maybe"}, "Weights": {Weights: "x", Transpose: true}, "Format": {Format: "doc"},
		"Encoding": {Encoding: "morse"}, "Decimal": {Decimal: ";"}, "Delimiter": {Delimiter: "7"},
	} {
		_, err := Open(ctx, opts, good)
		if own, ok := err.(*matrix.OptionError); !ok || own.Option != option { //nolint:errorlint // as above
			t.Errorf("%s: got %#v", option, err)
		}
	}
	refused(t, "cannot be negative", Options{SkipFooter: -1}, good)
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	if _, err := open(t, Options{}, good).Next(cancelled); err != context.Canceled { //nolint:errorlint // as above
		t.Errorf("got %#v", err)
	}
}

func TestPictures(t *testing.T) {
	img := &image.Gray{Pix: []uint8{1, 2}, Stride: 2, Rect: image.Rect(0, 0, 2, 1)}
	var file strings.Builder
	must(t, WritePicture(&file, "-", img))
	for _, name := range []string{"-", put(t, "a.png", file.String())} {
		got, size, err := ReadPicture(t.Context(), piped(file.String()), name)
		if err != nil || size != int64(file.Len()) || !reflect.DeepEqual(got, img) {
			t.Errorf("%s: got %v in %d bytes, %v", name, got, size, err)
		}
	}
	for name, want := range map[string]string{t.TempDir(): "it is a folder", put(t, "a.png", "text"): "a.png: it is not a PNG"} {
		if _, _, err := ReadPicture(t.Context(), Options{}, name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for name, want := range map[string]string{"a.PNG": "png", "a.jpg": "jpeg", "a.tif": "tiff", "a.csv": ""} {
		if got := PictureFormat(name); got != want || (CanWritePicture(name) == nil) != (want == "png" || want == "jpeg") {
			t.Errorf("%s: got %q, %v", name, got, CanWritePicture(name))
		}
	}
}

func TestIsMissing(t *testing.T) {
	for text, want := range map[string]bool{"": true, " NA ": true, "#N/A": true, "0": false, "none": false} {
		if IsMissing(text) != want {
			t.Errorf("%q: got %v", text, !want)
		}
	}
}

func TestRefusalsOfSparseTextGiveEnough(t *testing.T) {
	const rows = 30_000
	var counts strings.Builder
	for cell := range rows {
		fmt.Fprintln(&counts, 1, cell+1, 1)
	}
	cells := filepath.Dir(put(t, "matrix.mtx", banner+fmt.Sprintln(1, rows, rows)+counts.String()))
	put(t, filepath.Join(cells, "genes.tsv"), "A\n")
	put(t, filepath.Join(cells, "barcodes.tsv"), strings.Repeat("AAACCTGAGAAGGCCT-1\n", rows))
	for _, name := range []string{cells, put(t, "a.svm", strings.Repeat("1 1:0.123456789 2:0.123456789 3:0.123456789\n", rows))} {
		_, err := Read(t.Context(), Options{Memory: 200_000}, name)
		refusal, ok := errors.AsType[*matrix.MemoryError](err)
		if !ok {
			t.Fatal(name, err)
		}
		_, err = Read(t.Context(), Options{Memory: refusal.Need}, name)
		must(t, err)
	}
}
