package solve

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/matrix"
)

// Missing says what becomes of a row with a missing value.
type Missing int

// The policies.
const (
	MissingError   Missing = iota
	MissingDrop            // leave the row out
	MissingDropFew         // the same, but refuse if that is over half the rows
)

// dropper removes the incomplete rows that one pass meets, and counts them.
type dropper struct {
	policy Missing

	mutex       sync.Mutex
	count       int
	row, column int // the first missing cell
	gaps        map[int]Gaps
}

// Gaps counts the rows that lack one column's value.
type Gaps struct {
	Rows  int
	Alone int // those that lack no other
}

// incomplete marks the rows of b to leave out, or fails on one that cannot be.
func (d *dropper) incomplete(b matrix.Block, first int) ([]bool, error) {
	marks := make([]bool, b.Len())
	var indices []int32
	var values []float64
	var lacking []int
	for i := range marks {
		column, value := dataset.NonFinite(b.Values, i)
		if column < 0 {
			continue
		}
		if d.policy == MissingError || !math.IsNaN(value) {
			return nil, &matrix.CellError{Row: first + i, Column: column, Value: value}
		}
		marks[i] = true
		indices, values = dataset.StoredRow(values, b.Values, i)
		lacking = lacking[:0]
		for j, v := range values {
			if indices != nil {
				j = int(indices[j])
			}
			if math.IsNaN(v) {
				lacking = append(lacking, j)
			}
		}
		d.mutex.Lock()
		d.tally(lacking)
		if d.count++; d.count == 1 || first+i < d.row {
			d.row, d.column = first+i, column
		}
		d.mutex.Unlock()
	}
	return marks, nil
}

// tally counts a row that lacks these columns.
func (d *dropper) tally(lacking []int) {
	if d.gaps == nil {
		d.gaps = map[int]Gaps{}
	}
	for _, j := range lacking {
		g := d.gaps[j]
		if g.Rows++; len(lacking) == 1 {
			g.Alone++
		}
		d.gaps[j] = g
	}
}

// clean returns the complete rows of b. It is safe for concurrent use.
func (d *dropper) clean(b matrix.Block, first int) (matrix.Block, error) {
	b, _, err := d.leaveOut(0, b, first)
	return b, err
}

// leaveOut is clean as the change of a [dataset.Derivation].
func (d *dropper) leaveOut(_ int, b matrix.Block, first int) (_ matrix.Block, dropped []int, err error) {
	marks, err := d.incomplete(b, first)
	for i, marked := range marks {
		if marked {
			dropped = append(dropped, i)
		}
	}
	if dropped != nil {
		b = dataset.Select(b, func(i int) bool { return !marks[i] })
	}
	return b, dropped, err
}

// mask is clean for a dense block that must keep its length: an incomplete row
// becomes zeros of weight 0.
func (d *dropper) mask(b matrix.Block, first int) (matrix.Block, error) {
	marks, err := d.incomplete(b, first)
	if err != nil {
		return b, err
	}
	values, weights := dataset.Widen(1, b.Values), make([]float64, b.Len())
	for i, marked := range marks {
		if marked {
			clear(values.Row(i))
		} else {
			weights[i] = dataset.Weight(b, i)
		}
	}
	return matrix.Block{Values: values, Weights: weights}, nil
}

// Dropped records the incomplete rows that a pass left out.
type Dropped struct {
	Count int
	First string          // the place of the first missing cell; a summary does not save it
	Gaps  map[string]Gaps // by the column's name as a message gives it; nor these
}

func (d *dropper) result(rows *dataset.Set) Dropped {
	if d.count == 0 {
		return Dropped{}
	}
	names, gaps := rows.Schema().Names, map[string]Gaps{}
	for _, j := range slices.Sorted(maps.Keys(d.gaps)) {
		if name := columns.Name(names, j); d.gaps[j].Rows > gaps[name].Rows { // names may repeat
			gaps[name] = d.gaps[j]
		}
	}
	return Dropped{d.count, rows.Locate(d.row, d.column), gaps}
}

// add takes in the record of later rows.
func (d *Dropped) add(later Dropped) {
	d.Count, d.First = d.Count+later.Count, cmp.Or(d.First, later.First)
	if d.Gaps == nil && later.Gaps != nil {
		d.Gaps = map[string]Gaps{}
	}
	for name, g := range later.Gaps {
		d.Gaps[name] = Gaps{d.Gaps[name].Rows + g.Rows, d.Gaps[name].Alone + g.Alone}
	}
}

// worst returns the column with the most gaps, if any is known.
func (d Dropped) worst() (name string, most Gaps) {
	for _, column := range slices.Sorted(maps.Keys(d.Gaps)) {
		if g := d.Gaps[column]; g.Rows > most.Rows {
			name, most = column, g
		}
	}
	return name, most
}

// check refuses a fit that has lost too many rows to mean anything.
func (d Dropped) check(policy Missing, kept int) error {
	enough := func(kept, dropped int) bool { return kept >= 2 && (policy != MissingDropFew || dropped <= kept) }
	if d.Count == 0 || enough(kept, d.Count) {
		return nil
	}
	problem, cure := fmt.Sprintf("only %d of %d rows are complete", kept, kept+d.Count), "choose fit or mean to fill the gaps"
	name, gaps := d.worst()
	if name != "" {
		problem += fmt.Sprintf(", and column %s has the most gaps, %d", name, gaps.Rows)
	}
	if kept >= 2 {
		cure += ", or drop to use those rows alone"
	}
	if enough(kept+gaps.Alone, d.Count-gaps.Alone) {
		cure = "leave it out with Options.Exclude, or " + cure
	}
	return &matrix.OptionError{Option: "Missing", Problem: problem + "; " + cure}
}

// Remarks describes the rows that were left out, beside those that were kept.
func (d Dropped) Remarks(kept int) []matrix.Remark {
	if d.Count == 0 {
		return nil
	}
	r := matrix.Warning.Remark("rows-dropped", "left out %d of %d rows for a missing value", d.Count, d.Count+kept).See("Missing")
	if d.First != "" {
		r.Detail = "the first is at " + d.First
	}
	return []matrix.Remark{r}
}

func (d Dropped) note(s *Spectrum) {
	s.Dropped, s.Remarks = d.Count, append(s.Remarks, d.Remarks(s.Rows)...)
}
