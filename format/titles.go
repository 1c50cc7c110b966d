package format

import (
	"context"

	"github.com/eckart-go/eckart/internal/formats/table"
)

// ReadTitles reads a text table that gives a title to each ID, such as
// MovieLens's movies.csv, and returns the titles by ID.
func ReadTitles(ctx context.Context, opts Options, name string) (map[string]string, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	f := &file{name: name, path: name}
	if name == "-" && opts.Stdin != nil {
		f.name, f.stdin = "standard input", opts.Stdin
	}
	defer f.Close()
	in, err := f.input(ctx, name)
	if err != nil {
		return nil, err
	}
	return table.ReadTitles(ctx, in, opts.forReaders())
}
