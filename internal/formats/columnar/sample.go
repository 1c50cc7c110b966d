package columnar

import (
	"cmp"
	"context"
	"slices"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/internal/run"
)

// sample reads the start of the columns whose types and names do not settle their roles.
func (r *reader) sample(ctx context.Context, all []column, opts options.Read) error {
	if len(opts.Columns) == 0 && opts.Expect.Names == nil && slices.ContainsFunc(all, func(c column) bool { return c.kind() == columns.Vector }) {
		return nil
	}
	worded := false
	for j := range all {
		c := &all[j]
		if r.left == 0 || c.kind() != columns.Text && (c.kind() != columns.Number || !columns.NeedsValues(c.Name)) {
			continue
		}
		held, most, err := r.measured([]int{c.field})
		if err != nil {
			continue // damage is reported later, if the field is used
		}
		if refusal := run.Check(ctx, "reading "+r.in.Name, held+most); refusal != nil {
			held, most, _ = r.measured(fieldsOf(all))
			return cmp.Or(run.Check(ctx, "reading "+r.in.Name, held+most), refusal)
		}
		switch {
		case c.kind() == columns.Text:
			cells := make([]string, min(r.left, table.NumeralRows))
			if !r.peek(c.field, func(from Cursor) error { return from.Texts(cells) }) {
				continue
			}
			if !worded {
				c.cells, worded = cells, true
			}
			c.spelled = columns.SpelledLength(cmp.Or(cells...))
			if c.numerals, err = table.NumeralsOf(opts, cells); err != nil {
				return err
			}
		default:
			first := make([]float64, min(r.left, columns.CounterRows))
			if r.peek(c.field, func(from Cursor) error { return from.Numbers(first) }) {
				c.first = first
			}
		}
	}
	return nil
}

// peek reports whether the start of a field could be read.
func (r *reader) peek(field int, read func(Cursor) error) bool {
	try := func() (err error) {
		defer Guard(&err)
		cursor, err := r.file.Cursor(field)
		if err != nil {
			return err
		}
		return read(cursor)
	}
	return try() == nil
}
