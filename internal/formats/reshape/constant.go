package reshape

import (
	"context"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/matrix"
)

// Constant is a label that all the rows of a file share.
type Constant struct{ Name, Value string }

// SplitOptions parts the options that name constants from those that are for the file.
func SplitOptions(opts options.Read, constants []Constant) (file, own options.Read) {
	split := func(specs []string) (others, named []string) {
		for _, spec := range specs {
			var rest []string
			for part := range strings.SplitSeq(spec, ",") {
				if slices.ContainsFunc(constants, func(c Constant) bool { return strings.EqualFold(c.Name, part) }) {
					named = append(named, part)
				} else {
					rest = append(rest, part)
				}
			}
			if rest != nil {
				others = append(others, strings.Join(rest, ","))
			}
		}
		return others, named
	}
	file = opts
	file.ID, own.ID = split(opts.ID)
	file.Exclude, own.Exclude = split(opts.Exclude)
	return file, own
}

// Label adds constants to the labels of a reader, under the options that
// [SplitOptions] keeps for them. A column that the file has itself is not repeated.
func Label(name string, r source.Reader, constants []Constant, own options.Read) (source.Reader, error) {
	l := &labelled{Reader: r, schema: r.Schema()}
	for _, c := range constants {
		switch {
		case slices.Contains(l.schema.LabelNames, c.Name):
		case !slices.Contains(l.schema.Names, c.Name):
			l.schema.LabelNames, l.values = append(slices.Clip(l.schema.LabelNames), c.Name), append(l.values, c.Value)
		case !slices.Contains(own.Exclude, c.Name):
			own.ID = append(own.ID, c.Name)
		}
	}
	if l.schema.Cols == 0 {
		return r, nil
	}
	return Select(name, l, own)
}

type labelled struct {
	source.Reader
	schema matrix.Schema
	values []string
}

func (l *labelled) Schema() matrix.Schema { return l.schema }

func (l *labelled) Next(ctx context.Context) (matrix.Block, error) {
	return l.label(l.Reader.Next(ctx))
}

func (l *labelled) Abilities() matrix.Abilities {
	can := l.Reader.Abilities()
	if load := can.Load; load != nil {
		can.Load = func(ctx context.Context, limit int64) (matrix.Block, error) { return l.label(load(ctx, limit)) }
	}
	if inner := can.Labels; inner != nil {
		can.Labels = func(from, to int) ([][]string, error) {
			labels, err := inner(from, to)
			return l.extend(labels, to-from), err
		}
	}
	return can
}

func (l *labelled) label(b matrix.Block, err error) (matrix.Block, error) {
	if err == nil {
		b.Labels = l.extend(b.Labels, b.Len())
	}
	return b, err
}

func (l *labelled) extend(labels [][]string, rows int) [][]string {
	for i := range l.values {
		labels = append(slices.Clip(labels), slices.Repeat(l.values[i:i+1], rows))
	}
	return labels
}
