package format

import (
	"cmp"
	"context"
	"fmt"

	"github.com/eckart-go/eckart/internal/formats/metadata"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/internal/formats/xlsx"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// findMetadata notes the file of Options.Metadata, if there is one.
func (r *Reader) findMetadata(opts Options) error {
	switch {
	case opts.Metadata == "" && opts.MetadataKey != "":
		return matrix.OptionErrorf("MetadataKey", "it names a column of the file in Options.Metadata, which is not given")
	case opts.Metadata == "":
		return nil
	case opts.Metadata == "-":
		return matrix.OptionErrorf("Metadata", "it names a file, and cannot be standard input")
	}
	r.sheet = &file{origin: origin{name: opts.Metadata}}
	return typed(opts.Metadata, r.sheet.stamp())
}

// withMetadata returns the stream with the columns of the sheet as labels.
func (r *Reader) withMetadata(opts Options) (matrix.Dataset, error) {
	f := r.sheet
	f.account = run.Begin(r.ctx, 0)
	run.Defer(r.ctx, f.Close)
	cells, err := f.cells(f.account, opts.Encoding)
	if err != nil {
		return nil, cmp.Or(f.unchanged(), typed(f.name, f.explain(r.ctx, err)))
	}
	return metadata.Join(r.ctx, r.name, r.stream, cells, opts.MetadataKey, &r.remarks)
}

// cells reads a text table or a workbook as text.
func (f *file) cells(ctx context.Context, encoding string) (table.Cells, error) {
	in, err := f.input(ctx, f.name)
	if err != nil {
		return table.Cells{}, err
	}
	k, err := recognize(in, f.name, "")
	if err == nil && k.name == "xlsx" && in.At == nil {
		in, err = stage(ctx, in)
	}
	switch {
	case err != nil:
		return table.Cells{}, err
	case k.name == "xlsx":
		return xlsx.ReadCells(ctx, in)
	case k.binary || k.name == "jsonl":
		return table.Cells{}, fmt.Errorf("%s: Options.Metadata takes a text table or a workbook, not the %s format; save it as CSV", f.name, k.name)
	}
	return table.ReadCells(ctx, in, encoding)
}
