package linear

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// Fill replaces the NaNs in a row that has been preprocessed and had the mean
// taken off, though not been scaled. Any that it leaves make the scores NaN.
// It may be called concurrently. A nil Fill makes a missing value an error.
type Fill func(centred []float64)

// NoFill returns the fill of a model that cannot fill gaps.
func NoFill(policy matrix.Missing) (Fill, error) {
	if err := fitted.CheckUnfilled(policy); err != nil || policy.Fails() {
		return nil, err
	}
	return func([]float64) {}, nil
}

// Row writes the scores of one row into dst. It allocates nothing.
func (m *Map) Row(dst, row []float64) error {
	if err := m.checkRow(len(dst), len(row)); err != nil {
		return err
	}
	s := m.borrow()
	defer m.scratch.Put(s)
	copy(s.row, row)
	return m.scoreRow(dst, s)
}

// scoreRow scores the row in s, which has not been through the steps.
func (m *Map) scoreRow(dst []float64, s *space) (err error) {
	row := s.row
	if s.steps != nil {
		if row, err = s.steps.Row(row); row == nil {
			blank(dst)
			return err
		}
	}
	return m.score(dst, row, 0, nil)
}

func blank(values []float64) {
	for i := range values {
		values[i] = math.NaN()
	}
}

// prepare returns rows from to to of x after the steps, in s, and lists those of them
// that a filter leaves out.
func (m *Map) prepare(x matrix.Matrix, from, to int, s *space) (matrix.Matrix, []int, error) {
	part := steps.SampleOf(x).Slice(from, to)
	if s.steps == nil {
		return part.Matrix, nil, nil
	}
	changed, dropped, err := s.steps.Block(&s.changed, part, from, false)
	if dense, ok := changed.(*matrix.Dense[float64]); ok && m.Steps.Preprocess().VST {
		for i := range dense.Rows {
			for _, j := range part.Absent {
				dense.Row(i)[j] = m.Mean[j]
			}
		}
	}
	return changed, dropped, err
}

// Prepared returns rows from to to of x after the steps, sparse if they were.
func (m *Map) Prepared(x matrix.Matrix, from, to int) (matrix.Matrix, error) {
	var own space // not borrowed, because the result lies in it
	if len(m.Steps) > 0 {
		own.steps = m.program.NewWork()
	}
	changed, _, err := m.prepare(x, from, to, &own)
	return changed, err
}

// Row32 is Row for float32.
func (m *Map) Row32(dst, row []float32) error {
	if err := m.checkRow(len(dst), len(row)); err != nil {
		return err
	}
	s := m.borrow()
	defer m.scratch.Put(s)
	if m.singleWillDo() {
		centred := s.single[:len(row)]
		m.single().subtractMean(centred, row)
		blas.Gemv(blas.N, 1, m.single().rows, centred, 0, dst)
		if finite(dst) {
			if m.UnitOutput {
				steps.Unit(dst)
			}
			return nil
		}
	}
	for j, v := range row {
		s.row[j] = float64(v)
	}
	if err := m.scoreRow(s.scores, s); err != nil {
		return err
	}
	return narrow(dst, s.scores)
}

func (m *Map) checkRow(scores, values int) error {
	if k, cols := m.Components.Rows, m.inputs(); scores != k || values != cols {
		return matrix.ShapeErrorf("the model turns %d values into %d scores, not %d into %d", cols, k, values, scores)
	}
	return nil
}

func (m *Map) singleWillDo() bool { return len(m.Steps) == 0 && m.single().usable }

// subtractMean takes the mean off before anything is multiplied, and in two
// parts, so that a large mean costs no digits.
func (w *weights[T]) subtractMean(dst, row []T) {
	copy(dst, row)
	blas.Axpy(-1, w.mean, dst)
	blas.Axpy(-1, w.meanRest, dst)
}

// score is the careful path, which every unusual row takes after the steps. It
// destroys row.
func (m *Map) score(dst, row []float64, index int, fill Fill) error {
	if err := m.centre(row, index, fill); err != nil {
		return err
	}
	blas.Gemv(blas.N, 1, m.double().rows, row, 0, dst)
	if !finite(dst) && finite(row) {
		return errOverflow
	}
	if m.UnitOutput && finite(dst) {
		steps.Unit(dst)
	}
	return nil
}

// centre takes the mean off a row and fills its gaps, in place.
func (m *Map) centre(row []float64, index int, fill Fill) error {
	blas.Axpy(-1, m.Mean, row)
	if finite(row) {
		return nil
	}
	column, value := dataset.NonFinite(matrix.NewDense(1, len(row), row), 0)
	if fill == nil || !math.IsNaN(value) {
		return &matrix.CellError{Row: index, Column: m.Input.Column(column), Value: value}
	}
	fill(row)
	return nil
}

// Standardized calls work, concurrently, with dense segments of the rows of x as
// the components see them: preprocessed, centred and scaled. Work may change
// its segment, whose first row is row first of x. A row that a filter leaves out is NaN.
func (m *Map) Standardized(ctx context.Context, threads int, x matrix.Matrix, fill Fill, work func(y *matrix.Dense[float64], first int)) error {
	return m.eachSegment(ctx, threads, x, segmentRows(m.Components.Cols), func(from, to int, s *space) error {
		y := grow(&s.double, to-from, m.Components.Cols)
		changed, dropped, err := m.prepare(x, from, to, s)
		if err != nil {
			return err
		}
		for i := range y.Rows {
			row := y.Row(i)
			if _, left := slices.BinarySearch(dropped, i); left {
				blank(row)
				continue
			}
			changed.CopyRow(row, i)
			if err := m.centre(row, from+i, fill); err != nil {
				return err
			}
			for j, scale := range m.Scale {
				if row[j] /= scale; row[j]*row[j] > math.MaxFloat64 {
					return blame(errOverflow, x, from+i)
				}
			}
		}
		work(y, from)
		return nil
	})
}

var errOverflow = &matrix.ShapeError{Problem: "the scores are too large for their type"}

// blame places an overflow in row i.
func blame(err error, x matrix.Matrix, i int) error {
	if !errors.Is(err, errOverflow) {
		return err
	}
	return fitted.TooLarge(x, i)
}

// Narrow returns the scores of x as float32, unless one is too large for that.
func Narrow(scores *matrix.Dense[float64], x matrix.Matrix) (*matrix.Dense[float32], error) {
	out := matrix.NewDense[float32](scores.Rows, scores.Cols, nil)
	for i := range out.Rows {
		if err := narrow(out.Row(i), scores.Row(i)); err != nil {
			return nil, blame(err, x, i)
		}
	}
	return out, nil
}

func narrow(dst []float32, scores []float64) error {
	for c, v := range scores {
		if math.Abs(v) > math.MaxFloat32 {
			return errOverflow
		}
		dst[c] = float32(v)
	}
	return nil
}

// step returns the rows in a segment of x, for work that keeps sparse rows sparse if the steps do.
func (m *Map) step(x matrix.Matrix) int {
	if m.program.MovesZeros() {
		return segmentRows(m.Components.Cols)
	}
	rows, _ := x.Dims()
	return segmentRows(dataset.Stored(steps.SampleOf(x).Matrix) / max(rows, 1))
}

// eachSegment calls work on the rows of x, a segment at a time.
func (m *Map) eachSegment(ctx context.Context, threads int, x matrix.Matrix, step int, work func(from, to int, s *space) error) error {
	n, _ := x.Dims()
	return par.Try(ctx, threads, par.Pieces(n, step), func(_, task int) error {
		s := m.borrow()
		defer m.scratch.Put(s)
		return work(task*step, min((task+1)*step, n), s)
	})
}

// Transform returns the scores of the rows of x.
func (m *Map) Transform(ctx context.Context, threads int, x matrix.Matrix, fill Fill) (*matrix.Dense[float64], error) {
	return fitted.Encode(m.Input, x, func(x matrix.Matrix) (*matrix.Dense[float64], error) { return m.transform(ctx, threads, x, fill) })
}

func (m *Map) transform(ctx context.Context, threads int, x matrix.Matrix, fill Fill) (*matrix.Dense[float64], error) {
	rows, _ := x.Dims()
	out, cols := matrix.NewDense[float64](rows, m.Components.Rows, nil), m.Components.Cols
	err := m.eachSegment(ctx, threads, x, m.step(x), func(from, to int, s *space) error {
		z := out.Slice(from, to, 0, out.Cols)
		changed, dropped, err := m.prepare(x, from, to, s)
		if err != nil {
			return err
		}
		if dataset.SchemaOf(changed).Sparse {
			m.sparse().multiply(z, changed)
		} else {
			centred := grow(&s.double, to-from, cols)
			for i := range centred.Rows {
				changed.CopyRow(centred.Row(i), i)
				blas.Axpy(-1, m.Mean, centred.Row(i))
			}
			blas.GemmPacked(1, 1, centred, m.double().packed(), 0, z)
		}
		// A NaN or an infinity in a row spreads to all its scores.
		for i := range z.Rows {
			if _, left := slices.BinarySearch(dropped, i); left {
				blank(z.Row(i))
			} else if !finite(z.Row(i)) {
				changed.CopyRow(s.row[:cols], i)
				err = blame(m.score(z.Row(i), s.row[:cols], from+i, fill), x, from+i)
			} else if m.UnitOutput {
				steps.Unit(z.Row(i))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return out, nil
}

// Transform32 is Transform with float32 products and scores.
func (m *Map) Transform32(ctx context.Context, threads int, x *matrix.Dense[float32], fill Fill) (*matrix.Dense[float32], error) {
	if err := fitted.CheckBare(m.Input, x); err != nil {
		return nil, err
	}
	if !m.singleWillDo() {
		wide, err := m.transform(ctx, threads, x, fill)
		if err != nil {
			return nil, err
		}
		return Narrow(wide, x)
	}
	out, single := matrix.NewDense[float32](x.Rows, m.Components.Rows, nil), m.single()
	err := m.eachSegment(ctx, threads, x, segmentRows(x.Cols), func(from, to int, s *space) error {
		z, centred := out.Slice(from, to, 0, out.Cols), grow(&s.single, to-from, x.Cols)
		for i := range centred.Rows {
			single.subtractMean(centred.Row(i), x.Row(from+i))
		}
		blas.GemmPacked(1, 1, centred, single.packed(), 0, z)
		for i := range z.Rows {
			if finite(z.Row(i)) {
				if m.UnitOutput {
					steps.Unit(z.Row(i))
				}
				continue
			}
			x.CopyRow(s.row, from+i)
			if err := cmp.Or(m.score(s.scores, s.row, from+i, fill), narrow(z.Row(i), s.scores)); err != nil {
				return blame(err, x, from+i)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return out, nil
}
