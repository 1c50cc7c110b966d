package solve

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// groups returns weighted, labelled counts in four groups of rows, whose first column is nearly constant.
func groups(rows, cols int) matrix.Table {
	random := rand.New(rand.NewPCG(1, 2))
	x := &matrix.CSR[float64]{Rows: rows, Cols: cols, Offsets: []int{0}}
	t := matrix.Table{Block: matrix.Block{Values: x, Labels: [][]string{slices.Repeat([]string{"a"}, rows)}}, LabelNames: []string{"name"}}
	for i := range rows {
		x.Indices, x.Values = append(x.Indices, 0), append(x.Values, 1e5+random.Float64())
		for j := 1 + random.IntN(8); j < cols; j += 1 + random.IntN(8) {
			x.Indices, x.Values = append(x.Indices, int32(j)), append(x.Values, float64(1+random.IntN(2)+max(0, 1-(i%4^j%4))*(9+5*(i%4))))
		}
		x.Offsets, t.Weights = append(x.Offsets, len(x.Values)), append(t.Weights, float64(1+i%3))
	}
	return t
}

// elsewhere is rows that are not in memory, and says of them what it is told to.
type elsewhere struct {
	matrix.Dataset
	can    matrix.Abilities
	stored int
}

func (e elsewhere) Abilities() matrix.Abilities { return e.can }

func (e elsewhere) Schema() matrix.Schema {
	schema := e.Dataset.Schema()
	schema.Stored = e.stored
	return schema
}

// solveFrom solves with less memory than holding the rows would take.
func solveFrom(t *testing.T, source string, rows matrix.Table, p Problem) (*Spectrum, error) {
	ctx := run.Begin(t.Context(), 3e6)
	defer run.End(ctx)
	e := elsewhere{Dataset: rows.Stream(), stored: dataset.Stored(rows.Values)}
	switch all := e.Dataset.Abilities(); source {
	case "a pipe":
		e.stored = 0
	case "a slow index of unknown size":
		e.can, e.stored = matrix.Abilities{Rewind: all.Rewind, Index: all.Index, Slow: true}, 0
	default:
		e.can = matrix.Abilities{Rewind: all.Rewind, Index: all.Index}
	}
	d, err := dataset.Open(ctx, e)
	if err != nil {
		t.Fatal(err)
	}
	if source == "changed rows" {
		d = d.Map(dataset.ChangeFunc(func(b matrix.Block, _ int) (matrix.Block, error) { return b, nil }))
	}
	return Solve(ctx, d, p)
}

func TestSparseRowsOnDisk(t *testing.T) {
	rows := groups(20_000, 60)
	if dataset.Bytes(rows.Values) < 3e6 {
		t.Fatal("the rows would fit")
	}
	x := rows.Values.(*matrix.CSR[float64])
	gap := x.Offsets[12_345]
	for _, last := range []float64{1e5, math.NaN()} {
		x.Values[gap] = last
		p := Problem{Center: true, Scale: true, Statistical: true, DDOF: 1, K: 3, Missing: MissingDrop, Solver: matrix.SolverCovariance}
		want, err := Solve(t.Context(), dataset.Of(matrix.Block{Values: dataset.Widen(1, x), Weights: rows.Weights}), p)
		if err != nil {
			t.Fatal(err)
		}
		for _, p.Solver = range []matrix.Solver{matrix.SolverCovariance, matrix.SolverKrylov} {
			var first *Spectrum
			for i, source := range []string{"an index", "a pipe", "a slow index of unknown size", "changed rows"} {
				p.Threads = 1 + 2*i
				got, err := solveFrom(t, source, rows, p)
				if err != nil || got.Solver != p.Solver || got.Rows != want.Rows || got.Dropped != want.Dropped {
					t.Fatalf("%s of %s: %+v and %v", p.Solver, source, got, err)
				}
				testkit.Near(t, "values", got.Values, want.Values, 1e-6*want.Values[2])
				testkit.Near(t, "vectors", got.Right.Row(0), want.Right.Row(0), 1e-4)
				testkit.Near(t, "scales", got.Scale, want.Scale, 1e-11)
				if i == 0 {
					first = got
				} else if !reflect.DeepEqual(got.Values, first.Values) {
					t.Errorf("%s of %s gave other bytes", p.Solver, source)
				}
			}
		}
	}
	for _, solver := range []matrix.Solver{matrix.SolverCovariance, matrix.SolverKrylov} {
		_, err := solveFrom(t, "changed rows", rows, Problem{K: 1, Solver: solver})
		if cell, ok := errors.AsType[*matrix.CellError](err); !ok || cell.Row != 12_345 || cell.Place == "" {
			t.Errorf("%s: a gap gave %v", solver, err)
		}
	}
}

func TestSparseRowsAreHeldOnlyIfSmallOrAllowed(t *testing.T) {
	j := newJob(Problem{K: 50}, matrix.Schema{Rows: 200_000, Cols: 50_000, Sparse: true})
	within := func(limit int64) context.Context { return run.Begin(t.Context(), limit) }
	if !j.holdsSparse(within(1e9), 1e8) || j.holdsSparse(within(2e8), 1e8) || !j.holdsSparse(within(8e9), 2e9) || j.holdsSparse(within(0), 6e8) {
		t.Error("the rule is broken")
	}
}
