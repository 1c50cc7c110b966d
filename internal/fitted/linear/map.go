// Package linear applies a fitted linear model to rows: the part of a PCA or
// an SVD model that encodes and decodes.
package linear

import (
	"context"
	"math"
	"sync"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// Spec defines the scores of a row x: after the steps, they are
// ((x - Mean)/Scale) Componentsᵀ, each times its gain.
type Spec struct {
	Input       matrix.Contract
	Prefix      string // of the scores' names
	Steps       steps.List
	Mean, Scale []float64
	Components  *matrix.Dense[float64] // k × variables
	Gain        []float64              // nil for ones
	UnitOutput  bool                   // the scores are then brought to length 1
}

// Map is a Spec that is ready for use by many goroutines. Neither may change.
type Map struct {
	Spec
	program *steps.Program
	double  func() *weights[float64]
	single  func() *weights[float32]
	sparse  func() *sparseWeights
	decoder func() *blas.Packed[float64]
	scratch sync.Pool
}

// weights holds the components with the scale and the gain folded in.
type weights[T matrix.Float] struct {
	rows   *matrix.Dense[T]
	packed func() *blas.Packed[T]
	usable bool // false if they are beyond the range of T

	mean, meanRest []T // the mean as it rounds to T, and what that leaves
}

// New returns the map of a spec. It prepares each form of the weights when
// that is first needed.
func New(spec Spec) *Map {
	m := &Map{Spec: spec, program: spec.Steps.Compile()}
	m.double = sync.OnceValue(func() *weights[float64] { return fold[float64](spec) })
	m.single = sync.OnceValue(func() *weights[float32] { return fold[float32](spec) })
	m.sparse = sync.OnceValue(m.foldSparse)
	m.decoder = sync.OnceValue(func() *blas.Packed[float64] { return blas.Prepack(blas.N, spec.Components) })
	return m
}

func fold[T matrix.Float](spec Spec) *weights[T] {
	w := &weights[T]{rows: matrix.NewDense[T](spec.Components.Rows, spec.Components.Cols, nil), usable: true}
	for i := range w.rows.Rows {
		row, gain := w.rows.Row(i), spec.gain(i)
		for j, v := range spec.Components.Row(i) {
			factor := gain / spec.Scale[j]
			row[j] = T(v * factor)
			w.usable = w.usable && (factor == 0 || factor > 1e-30 && factor < 1e30)
		}
	}
	w.mean, w.meanRest = make([]T, len(spec.Mean)), make([]T, len(spec.Mean))
	for j, mean := range spec.Mean {
		w.mean[j], w.meanRest[j] = T(mean), T(mean-float64(T(mean)))
	}
	w.packed = sync.OnceValue(func() *blas.Packed[T] { return blas.Prepack(blas.T, w.rows) })
	return w
}

func (s Spec) gain(i int) float64 {
	if s.Gain == nil {
		return 1
	}
	return s.Gain[i]
}

// Contract returns a copy of the spec's contract.
func (s Spec) Contract() matrix.Contract {
	c := fitted.WithScores(s.Input, s.Prefix, s.Components.Rows)
	switch {
	case s.UnitOutput:
		c.Loses = "the model brings its scores to length 1, so each row comes back in the right direction from the mean, but not at its distance"
	default:
		c.Loses = s.Steps.Loses()
	}
	return c
}

// Truncate returns the spec of the first k components.
func (s Spec) Truncate(k int) (Spec, error) {
	if k < 1 || k > s.Components.Rows {
		return s, matrix.OptionErrorf("K", "%d is out of range; the model has components 1 to %d", k, s.Components.Rows)
	}
	s.Components = s.Components.Slice(0, k, 0, s.Components.Cols)
	if s.Gain != nil {
		s.Gain = s.Gain[:k]
	}
	return s, nil
}

// space is scratch memory, kept between calls so that they allocate nothing.
type space struct {
	row, scores, double []float64
	single              []float32
	steps               *steps.Work // nil if there are none
	changed             steps.Output
}

func (m *Map) borrow() *space {
	if s, ok := m.scratch.Get().(*space); ok {
		return s
	}
	k, cols := m.Components.Dims()
	s := &space{row: make([]float64, m.inputs()), scores: make([]float64, k), single: make([]float32, cols)}
	if len(m.Steps) > 0 {
		s.steps = m.program.NewWork()
	}
	return s
}

// Preprocess takes one sparse row through the steps, in place. They must be [steps.Portable].
func (m *Map) Preprocess(indices []int32, values []float64) error {
	if len(m.Steps) == 0 {
		return nil
	}
	s := m.borrow()
	defer m.scratch.Put(s)
	return s.steps.Change(indices, values)
}

// inputs returns the number of values in a row, before the steps.
func (s Spec) inputs() int {
	return max(s.Input.Cols, s.Components.Cols)
}

func grow[T matrix.Float](buffer *[]T, rows, cols int) *matrix.Dense[T] {
	if len(*buffer) < rows*cols {
		*buffer = make([]T, rows*cols)
	}
	return matrix.NewDense(rows, cols, (*buffer)[:rows*cols])
}

func finite[T matrix.Float](values []T) bool {
	for _, v := range values {
		if v*0 != 0 {
			return false
		}
	}
	return true
}

// Inverse decodes scores, which may be those of the first components only. A
// row of missing scores stays missing.
func (m *Map) Inverse(ctx context.Context, threads int, scores matrix.Matrix) (*matrix.Dense[float64], error) {
	return fitted.Decode(m.Contract, scores, func(scores matrix.Matrix) (*matrix.Dense[float64], error) {
		return m.inverse(ctx, threads, scores)
	})
}

func (m *Map) inverse(ctx context.Context, threads int, scores matrix.Matrix) (*matrix.Dense[float64], error) {
	k, cols := m.Components.Dims()
	n, given := scores.Dims()
	if given > k || given == 0 {
		return nil, matrix.ShapeErrorf("the scores have %d numeric columns, but the model has %d components", given, k)
	}
	out, step := matrix.NewDense[float64](n, cols, nil), segmentRows(cols)
	err := par.Try(ctx, threads, par.Pieces(n, step), func(_, task int) error {
		from, to := task*step, min((task+1)*step, n)
		z, x := matrix.NewDense[float64](to-from, k, nil), out.Slice(from, to, 0, cols)
		for i := range z.Rows {
			if err := m.unscore(z.Row(i)[:given], scores, from+i); err != nil {
				return err
			}
		}
		blas.GemmPacked(1, 1, z, m.decoder(), 0, x)
		for i := range x.Rows {
			row := x.Row(i)
			for j, v := range row {
				row[j] = v*m.Scale[j] + m.Mean[j]
			}
			m.Steps.Undo(row)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return out, nil
}

// unscore copies row i of the scores into dst without the gains.
func (m *Map) unscore(dst []float64, scores matrix.Matrix, i int) error {
	scores.CopyRow(dst, i)
	missing := 0
	for c, v := range dst {
		if math.IsNaN(v) {
			missing++
		} else if gain := m.gain(c); gain != 0 {
			dst[c] = v / gain
		} else {
			dst[c] = 0
		}
	}
	if column, value := dataset.NonFinite(scores, i); column >= 0 && missing < len(dst) {
		return &matrix.CellError{Row: i, Column: column, Value: value}
	}
	return nil
}

// segmentRows returns how many rows go into one product: few enough to stay in
// cache, and enough to pay for reading the weights.
func segmentRows(cols int) int { return max(24, dataset.SegmentRows(cols)) }
