package spark

import (
	"cmp"
	"context"
	"slices"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Frame is rows on a cluster whose variables have been chosen: files, or a DataFrame.
type Frame struct {
	// Partitions is the number of tasks in a pass, or 0 for about one a core.
	Partitions int

	driver *Driver
	files  *files // nil for a DataFrame
	layout layout
	output string
	log    run.Log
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

// Open chooses the columns of a source as [format.Open] would with these options.
func (d *Driver) Open(ctx context.Context, s Source, opts options.Read) (f *Frame, err error) {
	if err := d.start(ctx, s); err != nil {
		return nil, err
	}
	f = &Frame{driver: d, output: s.Output}
	if !s.ByOurReaders() {
		err = f.openDataFrame(ctx, s, opts)
	} else if f.files, err = d.openFiles(ctx, s, opts); err == nil {
		f.layout = layoutOf(f.files.Schema())
	}
	if err != nil || opts.Expect.Cols == 0 {
		return f, err
	}
	binding, err := fitted.Bind(opts.Expect, f.Schema())
	if err == nil {
		f.log.Add(binding.Remarks()...)
	}
	return f, err
}

func layoutOf(schema matrix.Schema) layout {
	const usual = 100 // entries in a sparse row, if the files do not tell
	l := layout{Schema: schema, Stored: schema.Cols}
	if schema.Sparse && schema.Stored > 0 && schema.Rows > 0 {
		l.Stored = max(1, schema.Stored/schema.Rows)
	} else if schema.Sparse {
		l.Stored = min(usual, schema.Cols)
	}
	l.Schema.Rows = 0 // the first pass counts them
	return l
}

func (f *Frame) openDataFrame(ctx context.Context, s Source, opts options.Read) error {
	_, headerGiven := s.Options["header"]
	extension, err := f.driver.extension(ctx, s)
	if err != nil {
		return err
	}
	first := sample{name: cmp.Or(cmp.Or(s.Paths...), "the DataFrame")}
	described, err := s.settleEscape(extension, func(s Source) (answer, error) {
		return f.driver.ask(ctx, request{Do: "open", Source: &s}, nil, func(part []byte) error { first.arrow = part; return nil })
	})
	if first.columns, first.whole = described.Columns, described.Whole; err == nil && first.arrow == nil {
		err = first.typeText(described.Sample, described.Marks)
	}
	if err != nil {
		return err
	}
	schema, remarks, err := first.roles(ctx, opts)
	if err != nil {
		return err
	}
	if s.forSpark(extension).Format == "csv" && !headerGiven && allNumbers(schema.Names) {
		return &matrix.ShapeError{Problem: "the first line holds numbers; say whether they are names with Options.Option header=true or header=false"}
	}
	f.log.Add(remarks...)
	var chosen selection
	if chosen, f.layout, err = first.choose(schema, opts.Weights); err != nil {
		return err
	}
	selected, err := f.driver.ask(ctx, request{Do: "select", Selection: &chosen}, nil, nil)
	if err == nil && f.layout.Field != "" {
		err = f.layout.measure(selected.Vectors, opts.Expect.Cols)
	}
	return err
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

// Remarks say how the rows were read. They are complete after a pass.
func (f *Frame) Remarks() []matrix.Remark {
	if f.files == nil {
		return f.log.Remarks()
	}
	return append(f.files.Remarks(), f.log.Remarks()...)
}
