package pca

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/linear"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// RowResult is something that each row has for each component. It is NaN for a row that was
// dropped for its gaps or by a filter, and 0 for a component past the numerical rank.
type RowResult string

// The results. Whitening and UnitOutput change only the first.
const (
	// RowScores are the scores.
	RowScores RowResult = "score"
	// RowContributions are the row's percentage of the component's variance, its weight
	// included. They add up to 100 over the rows. A supplementary row has NaN.
	RowContributions RowResult = "contribution"
	// RowCos2 is the share of the row's squared distance from the centre that lies along the component.
	RowCos2 RowResult = "cos2"
)

// RowTable is some results for every row of an analysis, with its labels. They are
// computed when asked for, in one pass and in memory that does not grow with the rows.
type RowTable struct {
	of      *Analysis
	results []RowResult
}

// RowTable returns the table with K columns for each result. For one result they are named
// PC1 and on; for several, all but the scores have its name too, as in "PC1 cos2".
func (a *Analysis) RowTable(result RowResult, more ...RowResult) RowTable {
	return RowTable{a, append([]RowResult{result}, more...)}
}

// Schema describes the table.
func (t RowTable) Schema() matrix.Schema {
	from := t.of.all.Schema()
	s := matrix.Schema{Rows: from.Rows, LabelNames: from.LabelNames, ID: from.ID, Layout: matrix.Layout{Labels: from.Layout.Labels}}
	for _, result := range t.results {
		for _, name := range columns.Numbered(scorePrefix, t.of.Model.K()) {
			if len(t.results) > 1 && result != RowScores {
				name += " " + string(result)
			}
			s.Names, s.Cols = append(s.Names, name), s.Cols+1
		}
	}
	return s
}

// Each calls use with the rows, a block at a time and in order.
func (t RowTable) Each(ctx context.Context, use func(matrix.Block) error) error {
	for _, result := range t.results {
		if err := convention.CheckChoice("RowResult", cmp.Or(result, "none"), RowScores, RowContributions, RowCos2); err != nil {
			return err
		}
	}
	a, k := t.of, t.of.Model.K()
	return a.eachPlaced(ctx, a.all, slices.Contains(t.results, RowCos2), func(p placed) error {
		out := matrix.NewDense[float64](p.Len(), k*len(t.results), nil)
		for i := range out.Rows {
			for at, result := range t.results {
				a.result(out.Row(i)[at*k:][:k], result, p, i)
			}
		}
		return use(matrix.Block{Values: out, Labels: p.Labels})
	})
}

func (a *Analysis) result(dst []float64, result RowResult, p placed, i int) {
	m := a.Model
	copy(dst, p.scores.Row(i))
	if result == RowScores {
		m.finishScores(dst)
		return
	}
	share := 100.0
	if p.Weights != nil {
		share *= p.Weights[i]
	}
	if a.table != nil && a.table.Marked(p.first+i) {
		share = math.NaN()
	}
	for c, z := range dst {
		switch {
		case result == RowContributions && z != 0:
			dst[c] = share * (z / m.values[c]) * (z / m.values[c])
		case result == RowContributions:
			dst[c] = share * 0
		case z != 0 && !(p.squares[i] <= 0):
			dst[c] = min(1, z*z/p.squares[i])
		default:
			dst[c] = 0
		}
	}
}

// finishScores turns coordinates along the components into the scores of the plain model.
func (m *Model) finishScores(z []float64) {
	if m.linear.Gain != nil {
		floats.Mul(z, m.linear.Gain)
	}
	if m.linear.UnitOutput && !math.IsNaN(z[0]) {
		steps.Unit(z)
	}
}

// placed is rows with their coordinates along the components, and perhaps their squared lengths.
type placed struct {
	matrix.Block
	first   int
	scores  *matrix.Dense[float64]
	squares []float64
}

// eachPlaced makes a pass, and calls use in the order of the rows.
func (a *Analysis) eachPlaced(ctx context.Context, rows matrix.Dataset, squares bool, use func(placed) error) error {
	m, spec := a.Model, a.Model.linear.Spec
	need := convention.WorkMemory(m.K(), spec.Input.Cols)
	if err := run.Check(ctx, "applying the model", need); err != nil { // not Take, as this is the phase that was foreseen
		return err
	}
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	data, err := dataset.Open(ctx, fitted.Whole(spec.Input, rows))
	if err = cmp.Or(err, run.Take(ctx, "applying the model", need)); err != nil {
		return err
	}
	binding, err := fitted.Bind(spec.Input, data.Schema())
	fill, fillErr := m.fill(MissingDrop)
	if err = cmp.Or(err, fillErr); err != nil {
		return err
	}
	spec.Gain, spec.UnitOutput = nil, false
	plain, done := linear.New(spec), make([]placed, par.Threads(a.threads))
	work := func(worker int, b matrix.Block, first int) error {
		p := &done[worker]
		*p = placed{Block: b, first: first}
		x, err := binding.Values(b.Values)
		if err == nil {
			p.scores, err = plain.Transform(ctx, 1, x, fill)
		}
		if err == nil && squares {
			p.squares, err = plain.Squares(ctx, 1, x, fill)
		}
		for i := 0; err == nil && i < p.scores.Rows && m.facts.Rank < m.K(); i++ {
			floats.Scale(0, p.scores.Row(i)[m.facts.Rank:]) // what is there is rounding, or NaN
		}
		return binding.Blame(err, first)
	}
	// A row is copied as it is bound and as it is centred, and has up to four results.
	rowBytes := 8 * (2*data.RowEntries() + 4*float64(m.K()))
	size := max(1, min(dataset.TurnRows(data.Schema()), int(float64(run.Buffers(ctx))/rowBytes)))
	segments := dataset.Segments{Threads: a.threads, Rows: size, Labels: true, Work: float64(size)*rowBytes + 2*8*float64(binding.Cols)}
	return data.Each(ctx, segments, work, func(worker int) error { return use(done[worker]) })
}

// LeadingRow is a row that adds much to some component.
type LeadingRow struct {
	Name          string    `json:"name"` // its label, or else "row" and its number
	Row           int       `json:"row"`  // from 1
	Contributions []float64 `json:"contributions"`
	Cos2          []float64 `json:"cos2"`
}

// LeadingRows returns, in their order, the rows that are among the n largest contributors to any of
// the first k components, with their results for those. It makes a pass.
func (a *Analysis) LeadingRows(ctx context.Context, n, k int) ([]LeadingRow, error) {
	k = min(k, a.Model.K())
	if n < 1 || k < 1 {
		return nil, nil
	}
	schema, tops, read := a.all.Schema(), make([][]LeadingRow, k), 0
	err := a.RowTable(RowContributions, RowCos2).Each(ctx, func(b matrix.Block) error {
		results := make([]float64, 2*a.Model.K())
		for i := range b.Len() {
			read++
			b.Values.CopyRow(results, i)
			for c, top := range tops {
				if !(results[c] > 0) || len(top) == n && results[c] <= top[n-1].Contributions[c] {
					continue
				}
				row := LeadingRow{fmt.Sprint("row ", read), read, slices.Clone(results[:k]), slices.Clone(results[a.Model.K():][:k])}
				if schema.ID < len(schema.LabelNames)-schema.Joined {
					row.Name = cmp.Or(strings.Clone(b.Labels[schema.ID][i]), row.Name)
				}
				at := sort.Search(len(top), func(at int) bool { return top[at].Contributions[c] < results[c] })
				tops[c] = slices.Insert(top, at, row)[:min(n, len(top)+1)]
			}
		}
		return nil
	})
	rows := slices.Concat(tops...)
	slices.SortFunc(rows, func(a, b LeadingRow) int { return cmp.Compare(a.Row, b.Row) })
	rows = slices.CompactFunc(rows, func(a, b LeadingRow) bool { return a.Row == b.Row })
	uses := map[string]int{}
	for _, row := range rows {
		uses[row.Name]++
	}
	for i, row := range rows {
		if uses[row.Name] > 1 { // the label is that of a group
			rows[i].Name = fmt.Sprintf("%s (row %d)", row.Name, row.Row)
		}
	}
	return rows, err
}
