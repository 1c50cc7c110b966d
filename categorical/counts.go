package categorical

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/matrix"
)

// rounding allows for totals that were taken before the cells were rounded.
const rounding = 1e-3

// margins is what a pass shows of a table of counts.
type margins struct {
	sums []float64 // of each column
	// half adds up s(1-s) over the rows, for a column's share s of each. That is at
	// most 1/4, and just that in a column of totals.
	half                 []float64
	rows, empty, dropped int
	firstEmpty           int

	largest      []float64 // the row with the largest total
	largestAt    int
	largestTotal float64
	largestName  string
	summaries    []int // the first two rows that are called Total or the like
	counter      bool  // the first column rises by one from row to row
	last         float64
}

// weighCounts finds the columns' shares of a table of counts, without its margins.
func (f *fit) weighCounts(ctx context.Context) error {
	schema := f.data.Schema()
	if err := run.Take(ctx, "adding up the columns", 64*float64(schema.Cols)); err != nil {
		return err
	}
	if err := f.checkKind(ctx, 0); err != nil {
		return err
	}
	t := &margins{sums: make([]float64, schema.Cols), half: make([]float64, schema.Cols), largest: make([]float64, schema.Cols), counter: true}
	first := 0
	err := f.data.Blocks(ctx, func(b matrix.Block) error {
		entries := newEntries(b.Values, schema.Cols)
		for i := range b.Len() {
			name := ""
			if len(b.Labels) > 0 {
				name = b.Labels[schema.ID][i]
			}
			if err := f.addRow(t, entries, i, first+i, dataset.Weight(b, i), name); err != nil {
				return err
			}
		}
		first += b.Len()
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	if t.counter && first >= 3 && schema.Cols >= 3 && schema.Names != nil && len(schema.LabelNames) == 0 && schema.Answers == nil {
		return &matrix.AmbiguityError{Saw: fmt.Sprintf("column %q counts up by one, as the names of the rows might", schema.Names[0]), Readings: []matrix.Reading{
			{If: "it names the rows", Use: "Options.ID " + run.Word(schema.Names[0])}, {If: "it holds counts", Use: "Options.Columns '*'"},
		}}
	}
	if first == schema.Cols {
		if err := f.checkKind(ctx, first); err != nil {
			return err
		}
	}
	if f.rows = t.rows; !f.KeepTotals {
		if err := f.dropMargins(t, schema.Names); err != nil {
			return err
		}
	}
	return f.keepColumns(t, schema)
}

func (f *fit) addRow(t *margins, entries entries, i, row int, weight float64, name string) error {
	total, complete, lead := 0.0, true, entries.x.At(i, 0)
	for j, v := range entries.of(i) {
		switch gap := math.IsNaN(v); {
		case gap && f.Missing == "":
			return &matrix.AmbiguityError{Saw: f.data.Locate(row, j) + ": the cell is empty", Readings: []matrix.Reading{
				{If: "that means a count of zero", Use: "Options.Missing zero"}, {If: "the count is unknown, and its row is to be left out", Use: "Options.Missing drop"},
			}}
		case math.IsInf(v, 0), gap && f.Missing == matrix.MissingError:
			return &matrix.CellError{Row: row, Column: j, Value: v}
		case v < 0:
			return negative(row, j, v)
		case gap:
			complete = f.Missing == matrix.MissingZero
		default:
			total += v
		}
	}
	t.counter, t.last = t.counter && (row == 0 || lead == t.last+1), lead
	switch {
	case !complete:
		t.dropped++
		return nil
	case !(weight > 0): // one that is invalid is reported by the next pass
		return nil
	case total == 0:
		if t.empty++; t.empty == 1 {
			t.firstEmpty = row
		}
		return nil
	}
	largest := weight*total > t.largestTotal
	if t.rows++; largest {
		clear(t.largest)
		t.largestAt, t.largestTotal, t.largestName = row, weight*total, name
	}
	if len(t.summaries) < 2 && (columns.IsSummaryWord(name) || row < 100 && !f.data.Schema().Sparse && columns.CallsTotal(name)) {
		t.summaries = append(t.summaries, row)
	}
	for j, v := range entries.of(i) {
		if v > 0 {
			t.sums[j], t.half[j] = t.sums[j]+weight*v, t.half[j]+v/total*(1-v/total)
		}
		if v > 0 && largest {
			t.largest[j] = weight * v
		}
	}
	return nil
}

// dropMargins leaves out a row and a column that are the sums of the others. One of
// three may be so by chance, unless its name agrees. Any other that is called a total stops the fit.
func (f *fit) dropMargins(t *margins, names []string) error {
	plausible := func(name string, among int) bool {
		return among > 3 || among == 3 && (columns.IsSummaryWord(name) || columns.Fold(name) == "all")
	}
	keep := matrix.Reading{If: "it is data", Use: "Options.KeepTotals"}
	filled := 0
	sums := plausible(t.largestName, t.rows)
	for j, sum := range t.sums {
		if sums = sums && math.Abs(2*t.largest[j]-sum) <= rounding*sum; sum > 0 {
			filled++
		}
	}
	if sums {
		f.margin, f.rows = t.largestAt, t.rows-1
		floats.Sub(t.sums, t.largest)
		r := matrix.Decision.Remark("totals-left-out", "a row holds the totals of the others, and is left out").See("KeepTotals")
		r.Detail = "it is at " + f.data.Locate(f.margin, -1)
		f.Add(r)
	}
	for _, row := range t.summaries {
		if row != f.margin {
			return &matrix.AmbiguityError{Saw: f.data.Locate(row, -1) + ": the row is called a total, but is not the sum of all the others, so it may be a subtotal that should be removed", Readings: []matrix.Reading{keep}}
		}
	}
	for j, half := range t.half {
		switch name := columns.Called(names, j); {
		case plausible(name, filled) && 1-4*half/float64(t.rows) <= rounding*rounding:
			t.sums[j] = math.NaN()
			f.Add(matrix.Decision.Remark("totals-left-out", "column %s holds the totals of the others, and is left out", columns.Name(names, j)).See("KeepTotals"))
		case (columns.IsSummaryWord(name) || columns.CallsTotal(name)) && !f.data.Schema().Sparse && len(names) < 100: // among very many, it is a word like any other
			return &matrix.AmbiguityError{Saw: fmt.Sprintf("column %q is called a total, but is not the sum of all the others", name), Readings: []matrix.Reading{
				{If: "it sums up other columns", Use: "Options.Exclude " + run.Word(name)}, keep,
			}}
		}
	}
	return nil
}

// keepColumns makes the contract of the columns that have counts. New rows need not
// have the others, if there are names to go by.
func (f *fit) keepColumns(t *margins, schema matrix.Schema) error {
	var kept []int
	var empty []string
	for j, sum := range t.sums {
		if sum > 0 {
			kept = append(kept, j)
		} else if sum == 0 {
			empty = append(empty, columns.Called(schema.Names, j))
		}
	}
	f.mean, f.rank = columns.Pick(t.sums, kept), len(kept)-1
	if f.rows < 2 || f.rank < 1 {
		hint := ""
		if schema.Cols == 1 && schema.Names != nil && len(schema.LabelNames) == 2 {
			hint = "; if each line is one cell of the table, use Options.Triplets " + run.Word(strings.Join(slices.Concat(schema.LabelNames, schema.Names), ","))
		}
		return matrix.ShapeErrorf("there are counts in %s and %s, and a correspondence analysis needs two of each%s", run.Counted(f.rows, "row"), run.Counted(len(kept), "column"), hint)
	}
	if total := profile(f.mean); math.IsInf(total, 0) || slices.Contains(f.mean, 0) {
		return matrix.ShapeErrorf("the counts are beyond the range of float64; change their unit")
	}
	for _, share := range f.mean {
		f.scale = append(f.scale, math.Sqrt(share))
	}
	c := fitted.ContractOf(schema, nil)
	if c.Variants = nil; len(kept) < c.Cols && c.Names != nil {
		c.Cols, c.Names = len(kept), columns.Pick(c.Names, kept)
	} else if len(kept) < c.Cols {
		c.Kept = kept
	}
	f.adopt(c)
	if empty != nil {
		f.Add(matrix.Decision.Remark("columns-empty", "left out %s with no counts: %s", run.Counted(len(empty), "column"), columns.List(empty)))
	}
	if t.empty > 0 {
		r := matrix.Decision.Remark("rows-empty", "left out %s with no counts, whose scores are empty", run.Counted(t.empty, "row"))
		r.Detail = "the first is at " + f.data.Locate(t.firstEmpty, -1)
		f.Add(r)
	}
	f.Add(solve.Dropped{Count: t.dropped}.Remarks(f.rows)...)
	return nil
}
