package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/matrix"
)

// withTriplets makes the opener of a format with named columns heed the option Triplets.
func withTriplets(open source.Opener) source.Opener {
	return func(ctx context.Context, in source.Input, opts options.Read) (source.Reader, error) {
		if len(opts.Triplets) == 0 {
			return open(ctx, in, opts)
		}
		if err := checkTripletOptions(opts); err != nil {
			return nil, err
		}
		names := strings.Split(strings.Join(opts.Triplets, ","), ",")
		if len(names) != 2 && len(names) != 3 {
			return nil, tripletsByName()
		}
		opts.ID, opts.Columns, opts.Expect = names[:2], names[2:], matrix.Contract{Entries: opts.Expect.Entries}
		opts.KeepTotals = true
		r, err := open(ctx, in, opts)
		if err != nil {
			return nil, err
		}
		defer r.Close()
		labels := columns.NewIndex(r.Schema().LabelNames)
		row, column := labels.Find(names[0]), labels.Find(names[1])
		if len(row) != 1 || len(column) != 1 || row[0] == column[0] || r.Schema().Cols != len(names)-2 {
			return nil, tripletsByName()
		}
		e, err := listEntries(ctx, in.Name, r, row[0], column[0])
		if err != nil {
			return nil, err
		}
		earlier := slices.DeleteFunc(slices.Clone(r.Remarks()), func(r matrix.Remark) bool { return r.Code == "read-as" })
		return e.pivot(ctx, in.Name, r.Schema().LabelNames[row[0]], "triplets", opts, earlier)
	}
}

func tripletsByName() error {
	return matrix.OptionErrorf("Triplets", "in this format it takes the names of %s", tripletColumns)
}

// listEntries reads rows of one variable or, for events, of none, whose IDs are in two label columns.
func listEntries(ctx context.Context, name string, r source.Reader, row, column int) (*entries, error) {
	e := newEntries(ctx, name)
	e.events = r.Schema().Cols == 0
	for {
		b, err := r.Next(ctx)
		switch {
		case errors.Is(err, io.EOF) && e.count == 0:
			return nil, fmt.Errorf("%s: the triplets have no values", name)
		case errors.Is(err, io.EOF):
			return e, nil
		case err != nil:
			return nil, err
		}
		e.checkMemory(ctx, name, b.Len())
		for i := range b.Len() {
			if b.Labels[row][i] == "" || b.Labels[column][i] == "" {
				return nil, fmt.Errorf("%s: an ID is empty; fill it in or remove the row", r.Locate(e.count+e.unvalued, -1))
			}
			value := 1.0
			if !e.events {
				value = b.Values.At(i, 0)
			}
			e.add(b.Labels[row][i], b.Labels[column][i], value)
		}
		if err := e.flush(); err != nil {
			return nil, err
		}
	}
}
