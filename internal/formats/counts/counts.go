// Package counts makes a data set of a matrix of cells by genes, whichever file
// holds it: it names and chooses the features, and leaves out empty barcodes.
package counts

import (
	"context"
	"slices"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/formats/reshape"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// File is a matrix with a row for each cell.
type File struct {
	Name   string        // for messages
	Kind   string        // such as "a 10x folder"
	Sample string        // its name among several that are read together, or ""
	Schema matrix.Schema // of Rows, without Names
	source.Rows
	Features

	// Droplets says that there is a row for every barcode, and so for many without a cell.
	Droplets bool
	// Offsets, if not nil, returns where rows from to to begin among the entries,
	// and where the last ends. It spares a pass over the entries.
	Offsets func(from, to int) ([]int, error)
}

// Open returns the reader of a file. Its rows have every feature of the chosen
// types, and its schema's Chosen are those that the options pick of them.
func Open(ctx context.Context, f File, opts options.Read) (source.Reader, error) {
	var log run.Log
	f.Schema.Counts, f.Schema.Names = true, f.uniqueNames(&log)
	f.Schema.Genes = f.genes()
	opts.Columns, opts.Exclude = f.byName(opts.Columns), f.byName(opts.Exclude)
	f.labelSample()
	chosen, err := reshape.Variables(f.Name, f.Schema, opts)
	if err != nil {
		return nil, err
	}
	kept, err := f.keep(chosen, opts, &log)
	if err != nil {
		return nil, err
	}
	log.Add(matrix.Note.Remark("read-as", "%s: read as %s of %s and %s", f.Name, f.Kind, run.Counted(f.Index.Len(), "cell"), run.Counted(f.Schema.Cols, "feature")))
	var r source.Reader = source.Indexed(f.Name, f.Schema, f.Rows)
	if f.Droplets {
		if r, err = f.withoutEmpty(ctx, r, kept, opts.Threads); err != nil {
			return nil, err
		}
	}
	r.Add(log.Remarks()...)
	if err := run.Take(ctx, "reading "+f.Name, dataset.TextBytes(f.Schema.Names)+2*dataset.TextBytes(f.IDs)); err != nil {
		return nil, err
	}
	return reshape.SelectAmong(f.Name, r, opts, kept)
}

// labelSample adds the label that tells samples apart, unless the file has its own.
func (f *File) labelSample() {
	const name = "sample"
	if f.Sample == "" || slices.Contains(f.Schema.LabelNames, name) {
		return
	}
	own, sample := f.Labels, []string{f.Sample}
	f.Schema.LabelNames = append(slices.Clip(f.Schema.LabelNames), name)
	f.Labels = func(from, to int) ([][]string, error) {
		labels, err := own(from, to)
		return append(slices.Clip(labels), slices.Repeat(sample, to-from)), err
	}
}
