// Package scaling is what kernel PCA and classical scaling share: the fit of axes
// to a function of pairs of rows, and the model that places new rows on them.
package scaling

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/pairwise"
	"github.com/eckart-go/eckart/matrix"
)

type block = matrix.Dense[float64]

// Given names the function of rows that already hold their distances to the objects.
const Given = "given"

// Kind is what sets the models of one method apart.
type Kind struct {
	Name, Prefix string   // in the model file, and of the scores
	Functions    []string // that it may have
}

// Facts are the metadata of a model.
type Facts struct {
	Rows       int `json:"rows"`
	K          int `json:"k"`
	References int `json:"references"`
	Entries    int `json:"reference_entries,omitempty"` // if the reference rows are sparse
	matrix.Contract
	pairwise.Function
	Scale     bool              `json:"scale"`
	Zeros     bool              `json:"missing_zero,omitempty"` // an empty cell is a zero
	Landmarks int               `json:"landmarks"`              // 0 unless the axes are approximate
	Solver    matrix.Solver     `json:"solver"`
	Trace     float64           `json:"trace"`
	Negative  pairwise.Negative `json:"negative"`
	fitted.Remarks
}

// Model places a row at c Weightsᵀ - offset, where c holds the function's values
// for that row and each reference. It is safe for concurrent use.
type Model struct {
	Facts
	Values, Errors []float64
	Weights        *block    // K × References
	Scores         *block    // K × Rows; it is not saved
	Below          []float64 // see [pairwise.Result]; nor is this

	kind      Kind
	steps     steps.List
	offset    []float64
	reference matrix.Matrix // prepared rows, or nil for given distances
	picked    []int32       // the columns of given distances that are the references

	centre, scale []float64 // that the function's rows have lost
	// The least-squares fit of each column on the scores is mean + scores slopes.
	mean, lengths []float64 // the latter of the centred columns
	slopes        *block

	placer func() func(dst, rows *block)
}

// ready completes a model whose fields are set.
func (m *Model) ready() *Model {
	m.placer = sync.OnceValue(func() func(dst, rows *block) {
		if m.reference != nil {
			placer := pairwise.NewPlacer(pairwise.NewPoints(m.Function, m.reference), m.Weights)
			return func(dst, rows *block) { placer.Place(dst, pairwise.NewPoints(m.Function, like(m.reference, rows))) }
		}
		weights := blas.Prepack(blas.T, m.Weights)
		return func(dst, rows *block) {
			entries := matrix.NewDense[float64](rows.Rows, m.References, nil)
			for i := range rows.Rows {
				for at, j := range m.picked {
					entries.Row(i)[at] = entryOf(rows.At(i, int(j)), m.Shift)
				}
			}
			blas.GemmPacked(1, 1, entries, weights, 1, dst)
		}
	})
	return m
}

// bytes returns the memory of a model, with the copy that placing rows makes.
func (m *Model) bytes() float64 {
	k, cols, references := float64(m.K), float64(m.Cols), float64(m.References)
	values := (2*k+24)*references + (2*k+8)*cols
	if m.Entries > 0 {
		return 8*values + sparseBytes(m.References, m.Entries) + pairwise.SparsePanelBytes(m.References, m.Cols, float64(m.Entries))
	}
	if m.Name != Given {
		values += 2 * (references + pairwise.PieceRows) * cols
	}
	return 8 * values
}

// Input returns the contract, with the names of the scores.
func (m *Model) Input() matrix.Contract {
	c := fitted.WithScores(m.Contract, m.kind.Prefix, m.K)
	if c.Loses = m.steps.Loses(); c.Loses == "" && m.Name != pairwise.Linear && m.Name != pairwise.Euclidean {
		c.Loses = "these scores have no exact inverse, so each column is its least-squares line on them"
	}
	return c
}

// Truncate returns the model of the first k axes.
func (m *Model) Truncate(k int) (*Model, error) {
	if k < 1 || k > m.K {
		return nil, matrix.OptionErrorf("K", "%d is out of range; the model has axes 1 to %d", k, m.K)
	}
	cut := *m
	cut.K, cut.Values, cut.Errors, cut.offset = k, m.Values[:k], m.Errors[:k], m.offset[:k]
	cut.Weights, cut.slopes = m.Weights.Slice(0, k, 0, m.References), m.slopes.Slice(0, k, 0, m.Cols)
	if m.Scores != nil {
		cut.Scores = m.Scores.Slice(0, k, 0, m.Rows)
	}
	return cut.ready(), nil
}

// Coordinates returns the scores of the rows of the fit, or nil if it was loaded.
func (m *Model) Coordinates() *block {
	if m.Scores == nil {
		return nil
	}
	return m.Scores.Transpose()
}

// Correlations returns those of each column with each axis, as K × columns.
func (m *Model) Correlations() *block {
	c := m.slopes.Clone()
	for i, value := range m.Values {
		for j, length := range m.lengths {
			if c.Row(i)[j] = 0; length > 0 {
				c.Row(i)[j] = min(max(m.slopes.At(i, j)*math.Sqrt(value)/length, -1), 1)
			}
		}
	}
	return c
}

// prepare checks a finite row that the steps have changed, and brings it to the
// function's form. It is row i of the data, and has indices if it is sparse.
func (m *Model) prepare(row []float64, indices []int32, i int) error {
	if negative := slices.IndexFunc(row, func(v float64) bool { return v < -Agreement }); negative >= 0 && m.Name == Given {
		return &matrix.CellError{Row: i, Column: negative, Value: row[negative], Problem: "is negative, which no distance is"}
	}
	if m.Function.Counts() {
		if j := slices.IndexFunc(row, func(v float64) bool { return v < 0 }); j >= 0 {
			return &matrix.CellError{Row: i, Column: dataset.ColumnOf(indices, j), Value: row[j], Problem: "is negative, and the " + m.Name + " distance is for amounts; Options.Distance euclidean takes any numbers"}
		}
		if len(row) == 0 || slices.Max(row) == 0 {
			return &matrix.CellError{Row: i, Problem: "is zero like the rest of its row, and an empty row has no " + m.Name + " distance; remove the row"}
		}
	}
	for e, v := range row {
		j := dataset.ColumnOf(indices, e)
		row[e] = (v - m.centre[j]) / m.scale[j]
	}
	m.Prepare(row)
	return nil
}

// Transform returns the scores of the rows of x.
func (m *Model) Transform(ctx context.Context, x matrix.Matrix, opts matrix.TransformOptions) (*block, error) {
	if err := fitted.CheckUnfilled(opts.Missing); err != nil {
		return nil, err
	}
	return fitted.Encode(m.Contract, x, func(x matrix.Matrix) (*block, error) {
		if m.Zeros && dataset.CheckFinite(x, 0) != nil {
			x = zeroGaps(x)
		}
		return carry(ctx, x, m.K, opts, func(dst, rows *block, first int, whole []bool) error {
			if len(m.steps) > 0 {
				changed, err := m.steps.Apply(1, rows, first)
				if err != nil {
					return err
				}
				rows = dataset.Widen(1, changed)
			}
			for i := range rows.Rows {
				if !whole[i] {
					continue
				}
				if err := m.prepare(rows.Row(i), nil, first+i); err != nil {
					return err
				}
				blas.Axpy(-1, m.offset, dst.Row(i))
			}
			m.placer()(dst, rows)
			return nil
		})
	})
}

// Inverse returns each column's least-squares fit on the scores, which may be the
// first ones only.
func (m *Model) Inverse(ctx context.Context, scores matrix.Matrix, opts matrix.TransformOptions) (*block, error) {
	opts.Missing = matrix.MissingDrop
	return fitted.Decode(m.Input, scores, func(scores matrix.Matrix) (*block, error) {
		_, k := scores.Dims()
		if k < 1 || k > m.K {
			return nil, matrix.ShapeErrorf("the scores have %d numeric columns, but the model has %d components", k, m.K)
		}
		return carry(ctx, scores, m.Cols, opts, func(dst, rows *block, _ int, _ []bool) error {
			for i := range rows.Rows {
				copy(dst.Row(i), m.mean)
				blas.Gemv(blas.T, 1, m.slopes.Slice(0, k, 0, m.Cols), rows.Row(i), 1, dst.Row(i))
				m.steps.Undo(dst.Row(i))
			}
			return nil
		})
	})
}

// carry has work fill a result of so many columns from copies of the rows of x, a
// few at a time. A row with a gap is not whole: work sees zeros, and it ends as NaN.
func carry(ctx context.Context, x matrix.Matrix, cols int, opts matrix.TransformOptions, work func(dst, rows *block, first int, whole []bool) error) (*block, error) {
	n, width := x.Dims()
	step := min(pairwise.PieceRows, dataset.SegmentRows(width))
	out, workers := matrix.NewDense[float64](n, cols, nil), run.Workers(ctx, opts.Threads, 8*float64(step)*float64(2*width+pairwise.PanelCols))
	err := par.Try(ctx, workers, par.Pieces(n, step), func(_, task int) error {
		first, count := task*step, min(step, n-task*step)
		rows, whole := matrix.NewDense[float64](count, width, nil), make([]bool, count)
		for i := range count {
			j, value := dataset.NonFinite(x, first+i)
			if whole[i] = j < 0; whole[i] {
				x.CopyRow(rows.Row(i), first+i)
			} else if opts.Missing.Fails() || !math.IsNaN(value) {
				return &matrix.CellError{Row: first + i, Column: j, Value: value}
			}
		}
		if err := work(out.Slice(first, first+count, 0, cols), rows, first, whole); err != nil {
			return err
		}
		for i := range count {
			if !whole[i] {
				blas.Scale(math.NaN(), out.Row(first+i))
			} else if overflow, _ := dataset.NonFinite(out, first+i); overflow >= 0 {
				return fitted.TooLarge(x, first+i)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return out, nil
}

// Preprocess returns the options of the model's steps.
func (m *Model) Preprocess() matrix.Preprocess { return m.steps.Preprocess() }
