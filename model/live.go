package model

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// BadRow is a row of a live stream that could not be read, or that the model cannot take.
// To [Outliers], so is a row of any stream that lacks most of its values.
type BadRow struct {
	Row     int // from 0
	Problem string
}

// OnBadRow has tell called at each bad row, in order and before its result is given.
func (r *Rows) OnBadRow(tell func(BadRow)) { r.tell = tell }

// piece is some rows of a segment, which are all good or all bad.
type piece struct {
	from, to int
	finish   finish
	problems []string // nil for good rows
}

// pieces works on a segment. It is cut at its bad rows.
func (r *Rows) pieces(ctx context.Context, x matrix.Matrix, problems []string, done []piece) ([]piece, error) {
	rows, _ := x.Dims()
	problems = r.withScantRows(x, problems)
	if problems == nil && !r.schema.Live {
		finish, err := r.work(ctx, x)
		return append(done, piece{0, rows, finish, nil}), err
	}
	problems = append(slices.Clone(problems), make([]string, rows-len(problems))...)
	// After a bad row the pieces start short and double, so that many bad rows waste little work.
	for from, most := 0, rows; from < rows; {
		bad, to := problems[from] != "", from+1
		for to < rows && problems[to] != "" == bad && (bad || to-from < most) {
			to++
		}
		if bad {
			done, from = append(done, piece{from, to, r.unanswered(problems[from:to]), problems[from:to]}), to
			continue
		}
		finish, err := r.work(ctx, matrix.Block{Values: x}.Slice(from, to).Values)
		if cell, ok := errors.AsType[*matrix.CellError](err); ok && !r.schema.Live {
			cell.Row += from
		} else if ok && cell.Row < to-from {
			problems[from+cell.Row], most = r.describe(*cell), max(1, 2*cell.Row)
			continue
		}
		if err != nil {
			return nil, err
		}
		done, from, most = append(done, piece{from, to, finish, nil}), to, min(rows, 2*most)
	}
	return done, nil
}

// withScantRows adds the problems of the rows that have too few values to fill their gaps from.
// What is filled in is as usual as can be, so a row of little else would pass for a normal one.
func (r *Rows) withScantRows(x matrix.Matrix, problems []string) []string {
	if !r.missing.Fills() || !r.schema.Live && !r.needsHalf {
		return problems
	}
	rows, cols := x.Dims()
	all := make([]string, rows)
	copy(all, problems)
	for i := range rows {
		switch gaps := gapsIn(x, i); {
		case all[i] != "":
		case gaps == cols:
			all[i], problems = "the row has no values", all
		case r.needsHalf && 2*gaps > cols:
			all[i], problems = fmt.Sprintf("the row lacks %d of its %d values", gaps, cols), all
		}
	}
	return problems
}

// gapsIn counts the missing values of a row.
func gapsIn(x matrix.Matrix, row int) (gaps int) {
	if column, _ := dataset.NonFinite(x, row); column < 0 {
		return 0
	}
	_, cols := x.Dims()
	for j := range cols {
		if math.IsNaN(x.At(row, j)) {
			gaps++
		}
	}
	return gaps
}

// describe says what is wrong with a cell, in the model's terms.
func (r *Rows) describe(cell matrix.CellError) string {
	cell.Place = "column " + columns.Name(r.inputs, max(0, cell.Column))
	if math.IsInf(cell.Value, 0) {
		return cell.Place + ": the value is infinite"
	}
	return cell.Error()
}

// withoutCures leaves out the options that problems name, which have no place in a verdict.
func withoutCures(problems []string) (plain []string) {
	for _, problem := range problems {
		if before, _, cured := strings.Cut(problem, " Options."); cured && strings.Contains(before, "; ") {
			problem = before[:strings.LastIndex(before, "; ")]
		}
		plain = append(plain, problem)
	}
	return plain
}

// emptyRows returns so many results with no values.
func (r *Rows) emptyRows(n int) *matrix.Dense[float64] {
	return matrix.NewDense(n, r.schema.Cols, slices.Repeat([]float64{math.NaN()}, n*r.schema.Cols))
}

// countBad notes a bad row.
func (r *Rows) countBad(row int, problem string) {
	if r.bad++; r.bad == 1 {
		r.firstBad = BadRow{row, problem}
	}
	if r.tell != nil {
		r.tell(BadRow{row, problem})
	}
}

func (b BadRow) String() string { return fmt.Sprintf("row %d: %s", b.Row+1, b.Problem) }

// allBad fails after a pass that could answer no row, as when the table was misread.
func (r *Rows) allBad(rows int) error {
	if r.bad == 0 || r.bad < rows {
		return nil
	}
	return matrix.ShapeErrorf("every row is bad; %s", r.firstBad)
}

func (r *Rows) badRemarks() []matrix.Remark {
	if r.bad == 0 {
		return nil
	}
	return []matrix.Remark{matrix.Warning.Remark("bad-rows", "%s, with no result; the first is %s", run.Counted(r.bad, "bad row"), r.firstBad)}
}
