package format

import (
	"cmp"
	"context"
	"fmt"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Read returns all the rows of the named files and folders, as [Open] finds
// them, and closes the files. The table's From tells how they were read.
func Read(ctx context.Context, opts Options, names ...string) (matrix.Table, error) {
	opts.OnePass = true
	r, err := Open(ctx, opts, names...)
	if err != nil {
		return matrix.Table{}, err
	}
	all, err := r.Table()
	if r.Close(); err != nil {
		return matrix.Table{}, err
	}
	// The rows outlive the reader's account. They have just fitted into any around it.
	_ = run.Take(ctx, "holding "+r.name, dataset.Bytes(all.Values))
	return all, nil
}

// Table is [Reader.Load] with the names and places. The rows count against
// Options.Memory, and may be used, until Close.
func (r *Reader) Table() (matrix.Table, error) { return r.collect(r.ctx) }

// Write saves a table, as [Create] describes. The file appears whole or not at all.
func Write(name string, table matrix.Table, opts WriteOptions) error {
	if err := table.Validate(); err != nil {
		return typed(name, fmt.Errorf("cannot write %s: %w", name, err))
	}
	w, err := Create(name, table.Schema(), opts)
	if err != nil {
		return err
	}
	defer w.Close()
	return cmp.Or(w.Write(table.Block), w.Commit())
}

// ReadTitles reads a text table that gives a title to each ID, such as
// MovieLens's movies.csv, and returns the titles by ID.
func ReadTitles(ctx context.Context, opts Options, name string) (titles map[string]string, err error) {
	if err := check(opts); err != nil {
		return nil, err
	}
	f := &file{origin: origin{name: name}, account: run.Begin(ctx, opts.Memory)}
	if name == "-" && opts.Stdin != nil {
		f.name, f.stdin = "standard input", opts.Stdin
	}
	defer f.Close()
	if err := f.stamp(); err != nil {
		return nil, typed(f.name, err)
	}
	in, err := f.input(f.account, name)
	if err == nil {
		titles, err = table.ReadTitles(f.account, in, opts)
	}
	if err != nil {
		err = f.explain(ctx, err)
	}
	return titles, cmp.Or(f.unchanged(), typed(f.name, err))
}
