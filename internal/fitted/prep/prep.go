// Package prep applies the preprocessing steps of [matrix.Preprocess].
package prep

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// rowTotal is the sum that matrix.NormTotal gives each row.
const rowTotal = 10000

// Steps is a preprocessing with what it learnt from the data. The zero value
// changes nothing.
type Steps struct {
	matrix.Preprocess
	IDF []float64 // the column factors under TFIDF
}

// None reports whether the steps change nothing.
func (s Steps) None() bool { return s.Preprocess == matrix.Preprocess{} }

// Check reports an unknown normalization.
func Check(p matrix.Preprocess) error {
	return convention.CheckChoice("Normalize", p.Normalize, matrix.NormL2, matrix.NormTotal)
}

// Fit learns the steps from a stream, and returns them with a stream of the
// changed rows. TFIDF takes a pass of its own: a stream that cannot rewind is
// then held in memory, as sparse data always is.
func Fit(ctx context.Context, stream matrix.Stream, p matrix.Preprocess, threads int, memory int64) (Steps, matrix.Stream, error) {
	steps := Steps{Preprocess: p}
	if err := Check(p); err != nil || steps.None() {
		return steps, stream, err
	}
	var all matrix.Block
	var err error
	if stream.Schema().Sparse || p.TFIDF && !dataset.CanRewind(stream) {
		if all, err = dataset.Collect(ctx, stream, memory); err != nil {
			return steps, nil, err
		}
		stream = dataset.InMemory(stream, all)
	}
	if p.TFIDF {
		if steps.IDF, err = inverseFrequencies(ctx, stream); err != nil {
			return steps, nil, err
		}
	}
	changed := steps.Stream(stream)
	if !stream.Schema().Sparse {
		return steps, changed, nil
	}
	if all.Values, err = steps.Apply(threads, all.Values, 0); err != nil {
		return steps, nil, dataset.Locate(stream, err)
	}
	return steps, dataset.InMemory(changed, all), nil
}

// Stream returns a stream of the changed rows, as float64.
func (s Steps) Stream(stream matrix.Stream) matrix.Stream {
	if s.None() {
		return stream
	}
	schema := stream.Schema()
	schema.Element = matrix.Float64
	return dataset.Map(stream, schema, func(b matrix.Block, first int) (_ matrix.Block, err error) {
		b.Values, err = s.Apply(1, b.Values, first)
		return b, err
	})
}

func inverseFrequencies(ctx context.Context, stream matrix.Stream) ([]float64, error) {
	cols := stream.Schema().Cols
	counts, row, n := make([]float64, cols), make([]float64, cols), 0.0
	err := dataset.Segments{Stream: stream}.Each(ctx, 1, dataset.SegmentRows(cols), func(_ int, b matrix.Block, _ int) error {
		for i := range b.Len() {
			weight := 1.0
			if b.Weights != nil {
				weight = b.Weights[i]
			}
			n += weight
			indices, values := dataset.StoredRow(row, b.Values, i)
			for t, v := range values {
				if math.Abs(v) > 0 {
					counts[column(indices, t)] += weight
				}
			}
		}
		return nil
	}, nil)
	if err != nil {
		return nil, err
	}
	for j, d := range counts {
		counts[j] = 1 + math.Log((1+n)/(1+d))
	}
	return counts, dataset.Rewind(stream)
}

func column(indices []int32, t int) int {
	if indices == nil {
		return t
	}
	return int(indices[t])
}

// Apply returns a changed float64 copy of m, sparse if m is, or m itself if
// there are no steps. Row 0 of m is row first of the data.
func (s Steps) Apply(threads int, m matrix.Matrix, first int) (matrix.Matrix, error) {
	if s.None() {
		return m, nil
	}
	n, cols := m.Dims()
	var out matrix.Matrix
	var space func(i int) []float64
	sparse := func(offsets []int, indices []int32) {
		c := &matrix.CSR[float64]{Rows: n, Cols: cols, Offsets: slices.Clone(offsets), Indices: indices[offsets[0]:offsets[n]]}
		for i := range c.Offsets {
			c.Offsets[i] -= offsets[0]
		}
		c.Values = make([]float64, len(c.Indices))
		out, space = c, func(i int) []float64 { return c.Values[c.Offsets[i]:c.Offsets[i+1]] }
	}
	switch m := m.(type) {
	case *matrix.CSR[float64]:
		sparse(m.Offsets, m.Indices)
	case *matrix.CSR[float32]:
		sparse(m.Offsets, m.Indices)
	default:
		d := matrix.NewDense[float64](n, cols, nil)
		out, space = d, d.Row
	}
	step := dataset.SegmentRows(dataset.Stored(m) / max(n, 1))
	return out, par.Try(context.Background(), threads, (n+step-1)/step, func(_, task int) error {
		for i := task * step; i < min((task+1)*step, n); i++ {
			indices, values := dataset.StoredRow(space(i), m, i)
			if err := s.Row(indices, values, first+i); err != nil {
				return err
			}
		}
		return nil
	})
}

// Row changes one row in place: the values in the columns indices, or in all
// columns if indices is nil. Missing values stay missing and count as zero in
// the row's size.
func (s Steps) Row(indices []int32, values []float64, row int) error {
	counts := s.Log1p || s.Normalize == matrix.NormTotal
	total := 0.0
	for t, v := range values {
		if math.IsInf(v, 0) || counts && v < 0 {
			return &matrix.CellError{Row: row, Column: column(indices, t), Value: v, Problem: "is negative, but the logarithm and the row total are for counts"}
		}
		if v > 0 {
			total += v
		}
	}
	if s.Normalize == matrix.NormTotal && total > 0 {
		for t, v := range values {
			values[t] = v / total * rowTotal
		}
	}
	if s.Log1p {
		for t, v := range values {
			values[t] = math.Log1p(v)
		}
	}
	if s.TFIDF {
		for t := range values {
			values[t] *= s.IDF[column(indices, t)]
		}
	}
	if s.Normalize == matrix.NormL2 {
		Unit(values)
	}
	return nil
}

// Unit scales v to length 1, unless it is zero. Missing values count as zero.
func Unit(v []float64) {
	length := blas.Norm(v)
	if math.IsNaN(length) {
		length = blas.Norm(slices.DeleteFunc(slices.Clone(v), math.IsNaN))
	}
	if length > 0 {
		for t := range v {
			v[t] /= length
		}
	}
}

// Undo reverses the steps on a dense row, as far as that is possible. The size
// that a normalization removed is lost, and with it every step before NormL2.
func (s Steps) Undo(row []float64) {
	if s.Normalize == matrix.NormL2 {
		return
	}
	for j, factor := range s.IDF {
		row[j] /= factor
	}
	if s.Log1p {
		for j, v := range row {
			row[j] = math.Expm1(v)
		}
	}
}

// The names of the steps in a model file.
const (
	stepTotal = "normalize_total"
	stepLog1p = "log1p"
	stepTFIDF = "tfidf"
	stepL2    = "normalize_l2"
)

// Names lists the steps in the order in which they apply.
func (s Steps) Names() []string {
	names := []string{}
	add := func(used bool, name string) {
		if used {
			names = append(names, name)
		}
	}
	add(s.Normalize == matrix.NormTotal, stepTotal)
	add(s.Log1p, stepLog1p)
	add(s.TFIDF, stepTFIDF)
	add(s.Normalize == matrix.NormL2, stepL2)
	return names
}

// Arrays returns what a model file must hold beside the Names.
func (s Steps) Arrays() []container.Array {
	if !s.TFIDF {
		return nil
	}
	return []container.Array{container.NewArray("idf", s.IDF)}
}

// Load restores steps from their names and a model file. It refuses a step, or
// an order of steps, that this release does not know.
func Load(f *container.File, names []string, cols int) (Steps, error) {
	var s Steps
	for _, name := range names {
		switch name {
		case stepTotal:
			s.Normalize = matrix.NormTotal
		case stepLog1p:
			s.Log1p = true
		case stepTFIDF:
			s.TFIDF, s.IDF = true, container.Get[float64](f, "idf", cols)
		case stepL2:
			s.Normalize = matrix.NormL2
		}
	}
	if !slices.Equal(s.Names(), names) {
		return s, &matrix.ModelError{Problem: fmt.Sprintf("this release does not know the preprocessing steps %q; upgrade Eckart", names)}
	}
	return s, f.Err()
}
