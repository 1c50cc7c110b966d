package mds

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/scaling"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// table is rows that may be a matrix of distances. Object i is the one in row i.
type table struct {
	data   *dataset.Set
	schema matrix.Schema
	rows   matrix.Index
	head   matrix.Block

	labels  [][]string
	names   []string // of the rows, if they are those of the columns
	astray  bool     // some rows have the names of columns, but not all
	column  []int    // of each object, or -1
	remarks fitted.Remarks
}

// notDistances is a fault that shows a table not to be a matrix of distances.
type notDistances struct{ error }

func notDistancesf(format string, args ...any) error {
	return notDistances{matrix.ShapeErrorf(format, args...)}
}

const convert = "if these are similarities s of at most 1, convert them first, as to √(1 - s)"

func openTable(ctx context.Context, data *dataset.Set) (t *table, err error) {
	const evidence = 64 // rows
	t = &table{data: data}
	if _, err = data.TryHold(ctx, float64(run.Free(ctx))*2/3); err == nil {
		t.rows, err = data.Index(ctx)
	}
	if err == nil {
		t.head, err = data.Head(ctx, evidence)
	}
	if err != nil {
		return nil, err
	}
	if t.schema = data.Schema(); t.rows.Len() < 2 {
		return nil, matrix.ShapeErrorf("the data has %s, and it takes two to make a pair", run.Counted(t.rows.Len(), "row"))
	}
	return t, nil
}

// rowNames returns the label column that has the most names of columns, and how many.
func (t *table) rowNames(labels [][]string) (best []string, named int) {
	index := columns.NewIndex(t.schema.Names)
	for _, texts := range labels {
		found := map[int]bool{}
		for _, name := range texts {
			if at := index.Find(name); len(at) == 1 {
				found[at[0]] = true
			}
		}
		if len(found) > named {
			best, named = texts, len(found)
		}
	}
	return best, named
}

// match finds the column of each row's object: by name if every column has a row.
func (t *table) match(ctx context.Context) error {
	n, cols := t.rows.Len(), t.schema.Cols
	if n != cols && n != cols+1 {
		return t.notSquare()
	}
	t.labels = make([][]string, len(t.schema.LabelNames))
	err := t.data.Blocks(ctx, func(b matrix.Block) error {
		if slices.ContainsFunc(b.Weights, func(w float64) bool { return w != 1 }) {
			return scaling.ErrWeights
		}
		for c, texts := range b.Labels {
			for _, text := range texts {
				t.labels[c] = append(t.labels[c], strings.Clone(text))
			}
		}
		return nil
	})
	if t.column = columns.Count(n); err != nil {
		return err
	}
	names, named := t.rowNames(t.labels)
	if named < cols {
		t.astray = named > 0
		if n != cols {
			return t.notSquare()
		}
		return nil
	}
	index, moved := columns.NewIndex(t.schema.Names), false
	for i, name := range names {
		t.column[i] = append(index.Find(name), -1)[0]
		moved = moved || n == cols && t.column[i] != i
	}
	if t.names = names; n != cols && !slices.Contains(t.column, -1) {
		return t.notSquare()
	}
	if moved {
		t.remarks.Add(matrix.Decision.Remark("distances-by-name", "the rows are in another order than the columns, and were matched to them by name"))
	}
	return nil
}

func (t *table) notSquare() error {
	labels := ""
	if names := slices.DeleteFunc(slices.Clone(t.schema.LabelNames), func(name string) bool { return name == "" }); len(names) > 0 {
		labels = ", beside the labels " + columns.List(names) + "; Options.Columns and Options.ID say which are which"
	}
	return notDistancesf("distances need a row and a column for each object, and there are %s and %s of numbers%s",
		run.Counted(t.rows.Len(), "row"), run.Counted(t.schema.Cols, "column"), labels)
}

// each calls use with each object's distances to all, in their order.
func (t *table) each(ctx context.Context, use func(i int, to []float64) error) error {
	row, to, i := make([]float64, t.schema.Cols), make([]float64, len(t.column)), 0
	return t.data.Blocks(ctx, func(b matrix.Block) error {
		for r := range b.Len() {
			b.Values.CopyRow(row, r)
			for other, j := range t.column {
				if to[other] = math.NaN(); j >= 0 {
					to[other] = row[j]
				}
			}
			if err := use(i, to); err != nil {
				return err
			}
			i++
		}
		return ctx.Err()
	})
}

// place describes a cell without the name of the table's file.
func (t *table) place(i, other int) string {
	return strings.TrimPrefix(t.data.Locate(i, t.column[other]), strings.TrimSuffix(columns.Subject(t.schema), ": ")+", ")
}

// side is what lies on one side of the diagonal.
type side struct {
	filled bool    // with anything but zeros and gaps
	gap    *[2]int // the first
}

// survey is what one pass finds.
type survey struct {
	below, above side
	blank        bool // the diagonal has a gap
	largest      float64
	skew         []float64 // (D - Dᵀ) w for a random w, which is large in the rows that differ from their columns
}

func (t *table) survey(ctx context.Context) (s survey, err error) {
	random, probe := rand.New(rand.NewPCG(1, 2)), make([]float64, len(t.column))
	for i := range probe {
		probe[i] = math.Copysign(1+random.Float64(), random.NormFloat64())
	}
	s.skew = make([]float64, len(probe))
	err = t.each(ctx, func(i int, to []float64) error {
		if j := dataset.Largest(to); j >= 0 && math.IsInf(to[j], 0) {
			return dataset.Locate(t.data, &matrix.CellError{Row: i, Column: t.column[j], Value: to[j]})
		} else if j >= 0 {
			s.largest = max(s.largest, math.Abs(to[j]))
		}
		if s.blank = s.blank || math.IsNaN(to[i]); math.Abs(to[i]) > scaling.Agreement*s.largest {
			return t.notHollow(i, to)
		}
		for other, d := range to {
			at := &s.below
			if other > i {
				at = &s.above
			}
			switch {
			case other == i || d == 0:
			case math.IsNaN(d):
				if at.gap == nil {
					at.gap = &[2]int{i, other}
				}
			case d < -scaling.Agreement*min(s.largest, 1):
				return notDistancesf("%s is %g, and no distance is negative", t.place(i, other), d)
			default:
				at.filled = true
				s.skew[i], s.skew[other] = s.skew[i]+d*probe[other], s.skew[other]-d*probe[i]
			}
		}
		return nil
	})
	return s, err
}

// notHollow reports an object that is not at 0 from itself.
func (t *table) notHollow(i int, to []float64) error {
	cure := "set the diagonal to 0 if that is only rounding"
	switch {
	case t.astray:
		cure = "the rows and the columns name different objects; give each object a row and a column"
	case to[i] >= to[dataset.Largest(to)]:
		cure = convert
	case t.names == nil && slices.Contains(to, 0):
		cure = "if the rows are in another order than the columns, give both the same names"
	}
	return notDistancesf("%s is %g, though an object's distance to itself is 0; %s", t.place(i, i), to[i], cure)
}

// checkSymmetry compares the row that the survey found most suspect with its column.
func (t *table) checkSymmetry(ctx context.Context, s survey) error {
	suspect, slack := dataset.Largest(s.skew), scaling.Agreement*s.largest
	if math.Abs(s.skew[suspect]) <= slack/2 {
		return nil
	}
	var across []float64
	differences := make([]float64, len(t.column))
	err := t.each(ctx, func(i int, to []float64) error {
		if differences[i] = to[suspect]; i == suspect {
			across = slices.Clone(to)
		}
		return nil
	})
	if err != nil {
		return err
	}
	down := slices.Clone(differences)
	for i, d := range across {
		differences[i] -= d
	}
	if i := dataset.Largest(differences); math.Abs(differences[i]) > slack {
		return notDistancesf("%s is %g and %s is %g, though a distance is the same both ways; average the two halves, or leave one empty",
			t.place(suspect, i), across[i], t.place(i, suspect), down[i])
	}
	return nil
}

// complete returns the whole matrix in memory, from the sides that are filled.
func (t *table) complete(ctx context.Context, s survey, opts Options) (*matrix.Table, error) {
	n := len(t.column)
	run.Foresee(ctx, opts.shared().Need(t.schema, true))
	if err := run.Take(ctx, "filling in the blanks of the distances", 8*float64(n)*float64(n)); err != nil {
		return nil, err
	}
	d := matrix.NewDense[float64](n, n, nil)
	err := t.each(ctx, func(i int, to []float64) error {
		for other, distance := range to {
			if other != i && (other < i) == s.below.filled {
				d.Row(i)[other], d.Row(other)[i] = distance, distance
			}
		}
		return nil
	})
	if t.names != nil {
		t.schema.Names = t.names
	}
	t.schema.Cols, t.column = n, columns.Count(n)
	whole := &matrix.Table{Block: matrix.Block{Values: d, Labels: t.labels}, Names: t.schema.Names, LabelNames: t.schema.LabelNames}
	if err == nil {
		t.rows, err = dataset.Of(whole.Block).Index(ctx)
	}
	return whole, err
}

// fit checks that the table holds distances, and finds their axes.
func (t *table) fit(ctx context.Context, opts Options) (*Model, error) {
	if err := t.match(ctx); err != nil {
		return nil, err
	}
	s, err := t.survey(ctx)
	if err != nil {
		return nil, err
	}
	triangle := s.below.filled != s.above.filled
	for _, side := range []side{s.below, s.above} {
		switch gap := side.gap; {
		case gap == nil || triangle && !side.filled:
		case t.column[gap[1]] < 0:
			return nil, t.notSquare()
		default:
			return nil, notDistancesf("%s has no value, and scaling needs every distance; remove one of the two objects, from the rows and from the columns", t.place(gap[0], gap[1]))
		}
	}
	if triangle {
		t.remarks.Add(matrix.Decision.Remark("distances-triangle", "one side of the diagonal is empty or zero, so it is taken to mirror the other"))
	} else if err := t.checkSymmetry(ctx, s); err != nil {
		return nil, err
	}
	var completed *matrix.Table
	if triangle || s.blank {
		if completed, err = t.complete(ctx, s, opts); err != nil {
			return nil, err
		}
	}
	t.remarks.Reading = t.data.Remarks()
	axes, err := scaling.FitDistances(ctx, kind, scaling.Distances{Rows: t.rows, Schema: t.schema, Column: t.column}, t.remarks, opts.shared())
	if err != nil {
		return nil, err
	}
	m := newModel(axes)
	if m.completed = completed; completed != nil {
		run.Leave(ctx, dataset.Bytes(m.completed.Values))
	}
	return m, nil
}
