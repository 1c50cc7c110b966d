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

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// contents is everything that a pass delivers.
type contents struct {
	rows    [][]float64
	labels  [][]string // by row
	weights []float64
}

func (c *contents) add(b matrix.Block) {
	_, cols := b.Values.Dims()
	for i := range b.Len() {
		row := make([]float64, cols)
		b.Values.CopyRow(row, i)
		c.rows = append(c.rows, row)
		var labels []string
		for _, column := range b.Labels {
			labels = append(labels, column[i])
		}
		c.labels = append(c.labels, labels)
	}
	c.weights = append(c.weights, b.Weights...)
}

func pass(t testing.TB, r *Reader) (c contents, err error) {
	t.Helper()
	for {
		b, err := r.Next(t.Context())
		if errors.Is(err, io.EOF) {
			return c, nil
		}
		if err != nil {
			return c, err
		}
		if err := b.Values.Validate(); err != nil {
			t.Fatal(err)
		}
		schema, own := r.Schema(), matrix.Table{Block: b}.Stream().Schema()
		if schema.Element == matrix.Float16 {
			schema.Element = matrix.Float32
		}
		if own.Cols != schema.Cols || own.Sparse != schema.Sparse || own.Element != schema.Element || len(b.Labels) != len(schema.LabelNames) {
			t.Fatalf("a block of %+v with %d label columns came in a stream of %+v", own, len(b.Labels), schema)
		}
		c.add(b)
	}
}

func open(t testing.TB, opts Options, names ...string) *Reader {
	t.Helper()
	r, err := Open(t.Context(), opts, names...)
	must(t, err)
	t.Cleanup(func() { must(t, r.Close()) })
	return r
}

// read returns the first pass, after checking every other way to the rows against it.
func read(t testing.TB, opts Options, names ...string) (contents, *Reader) {
	t.Helper()
	r := open(t, opts, names...)
	first, err := pass(t, r)
	must(t, err)
	remarks := r.Remarks()
	for range 2 {
		must(t, r.Abilities().Rewind())
		again, err := pass(t, r)
		must(t, err)
		same(t, "a later pass", again, first)
	}
	if !slices.Equal(r.Remarks(), remarks) {
		t.Errorf("the remarks %q became %q", remarks, r.Remarks())
	}
	if done, total := r.Progress(); done != total || int(total) != len(first.rows) {
		t.Errorf("progress ended at %d of %d", done, total)
	}
	ctx := run.Begin(t.Context(), 0)
	defer run.End(ctx)
	set, err := dataset.Open(ctx, r)
	must(t, err)
	index, err := set.Index(ctx) // the reader's own, or else that of a spool
	must(t, err)
	var indexed, loaded contents
	var scratch []byte
	for from, step := 0, 1; from < index.Len(); from, step = from+step, 2*step {
		b, err := index.ReadRows(from, min(from+step, index.Len()), &scratch)
		must(t, err)
		must(t, b.Validate())
		indexed.add(b)
	}
	indexed.labels = first.labels
	same(t, "the index", indexed, first)
	b, err := r.Load(t.Context(), 1<<30)
	must(t, err)
	loaded.add(b)
	same(t, "loading", loaded, first)
	return first, r
}

// each calls use with the remaining blocks of a stream.
func each(ctx context.Context, s matrix.Stream, use func(matrix.Block) error) error {
	for {
		b, err := s.Next(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = use(b)
		}
		if err != nil {
			return err
		}
	}
}

func warnings(r *Reader) []matrix.Remark {
	return slices.DeleteFunc(r.Remarks(), func(r matrix.Remark) bool { return r.Level != matrix.Warning })
}

func same(t testing.TB, what string, got, want contents) {
	t.Helper()
	sameRows(t, what, got.rows, want.rows)
	if !slices.EqualFunc(got.labels, want.labels, slices.Equal) || !slices.Equal(got.weights, want.weights) {
		t.Fatalf("%s: got labels %.9q and weights %v, want %.9q and %v", what, got.labels, got.weights, want.labels, want.weights)
	}
}

func sameRows(t testing.TB, what string, got, want [][]float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: got %d rows, want %d", what, len(got), len(want))
	}
	for i := range got {
		if !slices.EqualFunc(got[i], want[i], func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }) {
			t.Fatalf("%s: row %d is %v, want %v", what, i, got[i], want[i])
		}
	}
}

// refused wants the error of opening or of the first pass to contain want.
func refused(t testing.TB, want string, opts Options, names ...string) {
	t.Helper()
	r, err := Open(t.Context(), opts, names...)
	if err == nil {
		defer r.Close()
		_, err = pass(t, r)
	}
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%v: got the error %v, want %q", names, err, want)
	}
	switch err.(type) { //nolint:errorlint // the promise is about the error itself
	case *FileError, *matrix.OptionError, *ModelError:
	default:
		t.Errorf("%v: the error %v is a %T", names, err, err)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t testing.TB, name, content string) string {
	t.Helper()
	if !filepath.IsAbs(name) {
		name = filepath.Join(t.TempDir(), name)
	}
	must(t, os.MkdirAll(filepath.Dir(name), 0o777))
	must(t, os.WriteFile(name, []byte(content), 0o666))
	return name
}

func get(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

// save writes a table in two blocks, without announcing its rows.
func save(t testing.TB, name string, table matrix.Table) string {
	t.Helper()
	if !filepath.IsAbs(name) {
		name = filepath.Join(t.TempDir(), name)
	}
	schema := table.Stream().Schema()
	schema.Rows = 0
	w, err := Create(name, schema, WriteOptions{})
	must(t, err)
	defer w.Close()
	must(t, w.Write(table.Slice(0, 1)))
	must(t, w.Write(table.Slice(1, table.Len())))
	must(t, w.Commit())
	return name
}

func tableOf(m matrix.Matrix) matrix.Table { return matrix.Table{Block: matrix.Block{Values: m}} }

func rowsOf(m matrix.Matrix) [][]float64 {
	var c contents
	c.add(matrix.Block{Values: m})
	return c.rows
}

func piped(content string) Options { return Options{Stdin: strings.NewReader(content)} }
