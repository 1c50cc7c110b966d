package spark

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Source is what Spark reads. Without paths it is the DataFrame of the job that
// started this program.
type Source struct {
	Paths   []string          `json:"paths"`
	Format  string            `json:"format"`  // Spark's name for it, or "table"; empty to go by the extension
	Options map[string]string `json:"options"` // of Spark's reader
	Output  string            `json:"output"`  // the folder for the scores, which must not exist
}

// complete fills in the format, and the options that keep Spark's readers from
// passing over a fault in silence.
func (s Source) complete() Source {
	extension := ""
	if len(s.Paths) > 0 {
		name := strings.ToLower(s.Paths[0])
		for _, compressed := range []string{".gz", ".bz2", ".zst"} {
			name = strings.TrimSuffix(name, compressed)
		}
		extension = path.Ext(strings.TrimRight(name, "/"))
		byExtension := map[string]string{".csv": "csv", ".tsv": "csv", ".json": "json", ".jsonl": "json", ".ndjson": "json", ".orc": "orc", ".libsvm": "libsvm", ".svm": "libsvm"}
		s.Format = cmp.Or(strings.ToLower(s.Format), byExtension[extension], "parquet")
	}
	options := map[string]string{}
	switch s.Format {
	case "csv":
		options = map[string]string{"header": "true", "mode": "FAILFAST", "enforceschema": "false", "escape": `"`}
		if extension == ".tsv" {
			options["sep"] = "\t"
		}
	case "json":
		options["mode"] = "FAILFAST"
	}
	for _, key := range slices.Sorted(maps.Keys(s.Options)) {
		options[strings.ToLower(key)] = s.Options[key] // Spark ignores their case
	}
	s.Options = options
	return s
}

// Frame is a DataFrame whose variables have been chosen.
type Frame struct {
	// Partitions is the number of tasks in a pass, or 0 for about one a core.
	Partitions int
	run.Log    // how the columns were taken

	driver *Driver
	layout layout
}

// layout is what a worker must know to read the rows.
type layout struct {
	Schema  matrix.Schema
	Field   string // the column of vectors, if the variables are in one
	Weights string
	Stored  int // about how many entries a row has
}

// vector is the shape of one of the first vectors.
type vector struct {
	Stored int  `json:"stored"`
	Size   *int `json:"size"` // nil if it is dense
}

// Open reads the schema of a source, and chooses its columns by the options'
// ID, Columns, Exclude, Weights and Field, or by a model's contract in Expect.
func (d *Driver) Open(ctx context.Context, s Source, opts options.Read) (*Frame, error) {
	_, headerGiven := s.Options["header"]
	s = s.complete()
	described, err := d.ask(ctx, request{Do: "open", Source: &s}, nil, nil)
	if err != nil {
		return nil, err
	}
	c := newChooser(described)
	if err := c.choose(opts); err != nil {
		return nil, &matrix.ShapeError{Problem: err.Error()}
	}
	if s.Format == "csv" && !headerGiven && c.namesAreNumbers() {
		return nil, &matrix.ShapeError{Problem: "the first line holds numbers; say whether they are names with Options.Option header=true or header=false"}
	}
	f := &Frame{driver: d, layout: c.layout()}
	f.Add(c.remarks()...)
	first, err := d.ask(ctx, request{Do: "select", Selection: &c.selection}, nil, nil)
	if err != nil {
		return nil, err
	}
	if f.layout.Field != "" {
		err = f.layout.measure(first.Vectors, opts.Expect.Cols)
	}
	if err != nil || opts.Expect.Cols == 0 {
		return f, err
	}
	binding, err := fitted.Bind(opts.Expect, f.Schema())
	if err == nil {
		f.Add(binding.Remarks()...)
	}
	return f, err
}

// measure learns the length of the vectors from the first ones, or if there are
// none from a model. Spark stores each in the smaller form, so most of them decide
// whether the data is sparse.
func (l *layout) measure(first []vector, wanted int) error {
	l.Schema.Cols = wanted
	stored, sparse := 0, 0
	for _, v := range slices.Backward(first) {
		stored, l.Schema.Cols = stored+v.Stored, v.Stored
		if v.Size != nil {
			sparse, l.Schema.Cols = sparse+1, *v.Size
		}
	}
	l.Schema.Sparse, l.Stored = 2*sparse > len(first), l.Schema.Cols
	if l.Schema.Sparse {
		l.Stored = max(1, stored/len(first))
	}
	switch {
	case l.Schema.Cols > 0:
		return nil
	case len(first) == 0:
		return errNoRows
	}
	return matrix.ShapeErrorf("the first vector in column %q is empty", l.Field)
}

var errNoRows = &matrix.ShapeError{Problem: "the data has no rows"}

// Schema describes the variables.
func (f *Frame) Schema() matrix.Schema { return f.layout.Schema }

// batchRows returns the rows in an Arrow batch: few enough to stay in the
// caches on their way through three processes.
func (l layout) batchRows() int { return min(max(1<<19/l.Stored, 1), 10000) }

var errNoNumbers = errors.New("no column holds numbers; Options.Columns names those to read as numbers, and Options.Option sep=TEXT sets the separator of CSV")
