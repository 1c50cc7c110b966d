package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Typed gives a format with typed columns, which is read in sequence, the rules of
// a table: it heeds Triplets, SkipAfterHeader and SkipFooter, and stops at totals.
func Typed(open source.Opener) source.Opener {
	return withTriplets(func(ctx context.Context, in source.Input, opts options.Read) (source.Reader, error) {
		whole := opts
		whole.SkipAfterHeader, whole.SkipFooter = 0, 0
		r, err := open(ctx, in, whole)
		if err != nil {
			return nil, err
		}
		if opts.SkipAfterHeader > 0 || opts.SkipFooter > 0 {
			r = &trimmed{Reader: r, name: in.Name, above: opts.SkipAfterHeader, below: opts.SkipFooter}
		}
		if r.Schema().Names != nil && seeksTotals(opts) {
			r = &summed{Reader: r, opts: opts}
		}
		return r, nil
	})
}

// trimmed leaves out the first and the last rows of a reader.
type trimmed struct {
	source.Reader
	name         string
	above, below int
	ahead        []matrix.Block // copies of the rows that may be the last
	read, held   int
}

func (t *trimmed) Schema() matrix.Schema {
	schema := t.Reader.Schema()
	schema.Rows = max(0, max(0, schema.Rows-t.above)-t.below)
	return schema
}

func (t *trimmed) Locate(row, column int) string { return t.Reader.Locate(row+t.above, column) }

func (t *trimmed) Next(ctx context.Context) (matrix.Block, error) {
	for t.held <= t.below {
		b, err := t.Reader.Next(ctx)
		if errors.Is(err, io.EOF) && t.read > 0 {
			if t.read-t.above <= t.below {
				return b, fmt.Errorf("%s: Options.SkipAfterHeader and Options.SkipFooter leave none of its %s", t.name, run.Counted(t.read, "row"))
			}
			t.Add(matrix.Note.Remark("read-as", "%s: skipped %d of its %s", t.name, t.above+t.below, run.Counted(t.read, "row")))
			if rows := t.footerData(); rows > 0 {
				t.Add(skippedData(t.name, rows))
			}
		}
		if err != nil {
			return b, err
		}
		if from := max(0, t.above-t.read); from < b.Len() {
			size := dataset.Bytes(b.Values) / float64(b.Len()) * float64(min(t.below, max(t.held+b.Len(), t.Reader.Schema().Rows)))
			if err := run.Check(ctx, "holding the last rows of "+t.name, size); err != nil {
				return b, err
			}
			copied := dataset.NewBuffer(t.Schema())
			copied.Add(b.Slice(from, b.Len()))
			t.ahead, t.held = append(t.ahead, copied.Block()), t.held+b.Len()-from
		}
		t.read += b.Len()
	}
	b := t.ahead[0]
	rows := min(b.Len(), t.held-t.below)
	if t.held -= rows; rows == b.Len() {
		t.ahead = slices.Delete(t.ahead, 0, 1)
	} else {
		t.ahead[0] = b.Slice(rows, b.Len())
	}
	return b.Slice(0, rows), nil
}

// footerData returns how many of the rows that are held back look like observations.
func (t *trimmed) footerData() (rows int) {
	for _, b := range t.ahead {
		for i := range b.Len() {
			rows += one(!isSummary(b.Labels, i))
		}
	}
	return rows
}

// summed stops at the end of a reader if some of its rows are totals or tallies.
// Its lines are rows, from 0.
type summed struct {
	source.Reader
	opts            options.Read
	batch           batch
	widened         []float64
	totals          totals
	rows            int
	tally           *fault // the first
	tallies         int
	leading, ending int // the tallies before and after all other rows
}

func (s *summed) Next(ctx context.Context) (matrix.Block, error) {
	b, err := s.Reader.Next(ctx)
	switch {
	case errors.Is(err, io.EOF):
		s.batch, s.widened = batch{}, nil // the readers of a thousand files would each keep theirs
		if stop := s.check(); stop != nil {
			return b, stop
		}
	case err == nil && b.Len() > 0:
		s.add(b)
	}
	return b, err
}

func (s *summed) add(b matrix.Block) {
	rows, cols := b.Values.Dims()
	part := &s.batch
	if d, ok := b.Values.(*matrix.Dense[float64]); ok && d.Stride == cols {
		part.values = d.Data
	} else {
		cols = min(cols, summedColumns)
		s.widened = firstColumns(s.widened, b.Values, cols)
		part.values = s.widened
	}
	for len(part.rowLines) < rows {
		part.rowLines = append(part.rowLines, len(part.rowLines))
	}
	part.rowLines, part.labelColumns, part.summaries, part.subtotal = part.rowLines[:rows], b.Labels, part.summaries[:0], nil
	part.lookForTotals(cols, true)
	s.totals.add(part, cols, s.rows)
	for i := 0; i < rows && len(b.Labels) > 0; i++ {
		label := b.Labels[0][i]
		if len(label) < 2 || label[1] != '_' || !slices.Contains(tallies, label) {
			s.ending = 0
			continue
		}
		if s.tally == nil {
			s.tally = &fault{line: s.rows + i, text: label}
		}
		s.leading += one(s.leading == s.rows+i)
		s.tallies, s.ending = s.tallies+1, s.ending+1
	}
	s.rows += rows
	part.values, part.labelColumns = nil, nil
}

// firstColumns returns the first columns of m, in the storage of values.
func firstColumns(values []float64, m matrix.Matrix, cols int) []float64 {
	rows, _ := m.Dims()
	values = slices.Grow(values[:0], rows*cols)[:rows*cols]
	narrow, isNarrow := m.(*matrix.Dense[float32])
	for i := range rows {
		row := values[i*cols:][:cols]
		if isNarrow {
			for j, value := range narrow.Row(i)[:cols] {
				row[j] = float64(value)
			}
			continue
		}
		for j := range row {
			row[j] = m.At(i, j)
		}
	}
	return values
}

func (s *summed) check() error {
	place := func(row int) string { return s.Locate(row, -1) }
	if s.tally == nil {
		return s.totals.check(s.opts, s.rows, 0, place)
	}
	saw := "the row " + quote(s.tally.text) + " counts the reads which belong to no gene, and should be removed with its like"
	readings := []matrix.Reading{keepTotals}
	switch s.tallies {
	case s.ending:
		readings = slices.Insert(readings, 0, choice("they are no observations", "Options.SkipFooter %d", s.opts.SkipFooter+s.ending))
	case s.leading:
		readings = slices.Insert(readings, 0, choice("they are no observations", "Options.SkipAfterHeader %d", s.opts.SkipAfterHeader+s.leading))
	}
	return ask(place(s.tally.line), saw, readings...)
}
