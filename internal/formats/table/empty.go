package table

import (
	"bytes"
	"context"
	"strconv"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/source"
)

// standIn makes up a row to plan by, where the table has none that fits its header.
// The columns that may be variables are taken from the right.
func (s *sample) standIn(roles []columns.Role, line int) record {
	cells, wanted := make([][]byte, s.width), s.opts.Expect.Cols
	for j := s.need - 1; j >= 0; j-- {
		if cells[j] = []byte("text"); roles[j] == columns.Variable || roles[j] == columns.Auto && wanted > 0 {
			cells[j], wanted = strconv.AppendInt(nil, int64(j%2), 10), wanted-1
		}
	}
	r := (&cursor{dialect: s.dialect, text: bytes.Join(cells, []byte(s.sep))}).record()
	r.line = line
	return r
}

// openEmpty reads a table that ends with its header. A model makes no rows of it,
// where a fit has to stop. It returns nil for any other table.
func (s *sample) openEmpty(ctx context.Context) (source.Reader, error) {
	at := len(s.records) - 1 - s.opts.SkipAfterHeader
	if s.opts.Expect.Cols == 0 || !s.head.Whole || s.words || s.opts.Header == options.HeaderNo || s.opts.SkipFooter > 0 || at < 0 {
		return nil, nil
	}
	last := s.records[at]
	from := cap(s.head.Text) - cap(last.text)
	o := &opening{sample: &sample{notation: s.notation, opts: s.opts, head: s.head}}
	if s.sheet || s.declared != nil || s.opts.Delimiter != "" {
		o.dialect = s.dialect
	}
	line := o.shapeOf(spot{from, from + len(last.text), last.line})
	if line.names != s.opts.Expect.Cols && (s.opts.Expect.Names != nil || at > 0 || line.words < max(line.filled, s.opts.Expect.Cols)) ||
		line.numbers > 0 && at > 0 {
		return nil, nil
	}
	s.dialect, s.width, s.need = line.dialect, line.width, line.reach
	s.noteSkipped(at)
	l := layout{header: &line.record}
	names, roles, err := s.rolesOf(l)
	if err != nil {
		return nil, err
	}
	l.body = []record{s.standIn(roles, last.line+1)}
	p, err := s.makePlan(ctx, l, names, roles)
	if err != nil {
		return nil, err
	}
	l.body[0].text = s.head.Text[len(s.head.Text):]
	return asReader(s.start(ctx, p, l))
}
