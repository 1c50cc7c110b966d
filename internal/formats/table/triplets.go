package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

func checkTripletOptions(opts options.Read) error {
	if opts.Selects() {
		return matrix.OptionErrorf("Triplets", "it chooses the columns, so it cannot go with Options.ID, Options.Columns, Options.Exclude or Options.Weights")
	}
	return source.CheckRepeats(opts.Repeats)
}

func (s *sample) openTriplets(ctx context.Context) (source.Reader, error) {
	if err := checkTripletOptions(s.opts); err != nil {
		return nil, err
	}
	if err := s.split(ctx); err != nil {
		return nil, err
	}
	l, chosen, err := s.findTriplets()
	if err != nil {
		return nil, err
	}
	names, err := s.namesOf(l)
	if err != nil {
		return nil, err
	}
	roles := slices.Repeat([]columns.Role{columns.Excluded}, s.width)
	for at, j := range chosen {
		roles[j] = []columns.Role{columns.Label, columns.Label, columns.Variable}[at]
	}
	p, err := s.makePlan(ctx, l, names, roles)
	if err != nil {
		return nil, err
	}
	if len(chosen) == 3 && p.schema.Cols == 0 {
		return nil, s.in.Errorf("column %s has no values; Options.Triplets takes "+tripletColumns, p.name(chosen[2]))
	}
	p.triplets = true
	r, err := s.start(ctx, p, l)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return r.readTriplets(ctx, chosen)
}

// findTriplets finds the header, if any, and the columns of the row IDs, the
// column IDs and any values.
func (s *sample) findTriplets() (l layout, chosen []int, err error) {
	var firstErr error
	for i, r := range s.records[:min(len(s.records), sampleLines)] {
		cells, err := s.namesOf(layout{header: &r})
		if err != nil && s.fits(r) {
			return l, nil, err
		}
		if !s.fits(r) || r.filled < min(2, s.need) {
			if k, _ := s.classify(s.cellOf(r, r.width-1)); k == numeral && r.width > 1 && !r.remark() && firstErr == nil && s.numerals([][]byte{s.cellOf(r, 0)}) {
				return l, nil, s.errorAt(r.line, "the row %s has %s, but the table has %s; if it is a title, use Options.Skip %d", s.excerpt(r), run.Counted(r.width, "cell"), run.Counted(s.width, "column"), r.line)
			}
			continue
		}
		// A position must not be mistaken for a name in a row of data.
		if chosen, err = columns.Find("Triplets", s.opts.Triplets, nil, s.width); err != nil && s.opts.Header != options.HeaderNo {
			names := cells
			if s.numerals([][]byte{s.cellOf(r, s.need-1)}) && firstErr == nil && s.opts.Header != options.HeaderYes {
				names = nil
			}
			chosen, err = columns.Find("Triplets", s.opts.Triplets, names, s.width)
		}
		if err != nil {
			firstErr = cmp.Or(firstErr, err)
			continue
		}
		if n := len(chosen); n < 2 || n > 3 || len(slices.Compact(slices.Sorted(slices.Values(chosen)))) != n {
			return l, nil, s.in.Errorf("Options.Triplets takes " + tripletColumns)
		}
		last := chosen[len(chosen)-1]
		k, _ := s.classify([]byte(cells[last]))
		if k == absent && r.filled < s.need && cells[last] == "" && i+1 < len(s.records) && s.isWord(s.cellOf(s.records[i+1], last)) {
			continue
		}
		heads := s.opts.Header == options.HeaderYes || s.opts.Header == options.HeaderAuto && k == word
		if len(chosen) == 2 {
			if heads, err = s.headsEvents(i, cells, chosen); err != nil {
				return l, nil, err
			}
		}
		if heads {
			l, err = s.below(i)
			return l, chosen, err
		}
		s.noteSkipped(i)
		return layout{body: s.records[i:]}, chosen, nil
	}
	return l, nil, s.in.Errorf("%w", cmp.Or(firstErr, errors.New("Options.Triplets needs rows of two cells or more")))
}

const tripletColumns = "three different columns: the row's ID, the column's ID and the value; or the first two, to count events"

func (n *notation) isWord(text []byte) bool {
	k, _ := n.classify(text)
	return k == word
}

func (r *reader) readTriplets(ctx context.Context, chosen []int) (source.Reader, error) {
	e, rowLabel := newEntries(ctx, r.in.Name), one(chosen[0] > chosen[1])
	e.events = len(chosen) == 2
	for {
		b, err := r.next(ctx)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		e.checkMemory(ctx, r.in.Name, len(b.rowLines))
		for i := range b.rowLines {
			value := 1.0
			if !e.events {
				value = b.values[i]
			}
			row, column := b.labelColumns[rowLabel][i], b.labelColumns[1-rowLabel][i]
			if row == "" || column == "" {
				return nil, fmt.Errorf("%s: the ID is empty; fill it in, remove the row or, at the end, use Options.SkipFooter", r.place(r.plan, r.line-b.lines+b.rowLines[i], chosen[one(row != "")]))
			}
			e.add(row, column, value)
		}
		if err := e.flush(); err != nil {
			return nil, err
		}
	}
	if e.count == 0 {
		return nil, r.in.Errorf("column %s has no values", r.plan.name(chosen[len(chosen)-1]))
	}
	return e.pivot(ctx, r.in.Name, r.plan.schema.LabelNames[rowLabel], r.manner(), r.opts, r.Remarks())
}
