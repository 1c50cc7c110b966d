package columnar

import (
	"slices"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/table"
)

// sample reads the start of the columns whose types and names do not settle their roles.
func (r *reader) sample(all []column, opts options.Read) error {
	if len(opts.Columns) == 0 && opts.Expect.Names == nil && slices.ContainsFunc(all, func(c column) bool { return c.kind() == columns.Vector }) {
		return nil
	}
	for j := range all {
		switch c := &all[j]; {
		case c.kind() == columns.Text:
			cells := make([]string, min(r.left, table.NumeralRows))
			if !r.peek(c.field, func(from Cursor) error { return from.Texts(cells) }) {
				continue
			}
			var err error
			if c.numerals, err = table.NumeralsOf(opts, cells); err != nil {
				return err
			}
		case c.kind() == columns.Number && columns.NeedsValues(c.Name):
			first := make([]float64, min(r.left, columns.CounterRows))
			if r.peek(c.field, func(from Cursor) error { return from.Numbers(first) }) {
				c.first = first
			}
		}
	}
	return nil
}

// peek reports whether the start of a field could be read. Damage is reported
// later, if the field is used.
func (r *reader) peek(field int, read func(Cursor) error) bool {
	try := func() (err error) {
		defer Guard(&err)
		cursor, err := r.file.Cursor(field)
		if err != nil {
			return err
		}
		return read(cursor)
	}
	return r.left > 0 && try() == nil
}
