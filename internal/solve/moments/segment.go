package moments

import (
	"math"
	"slices"
	"unsafe"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/matrix"
)

// segment is one worker's state, and what it has made of its last segment.
type segment struct {
	*plan
	narrower
	bytes     bool      // the products are those of integers, and exact
	precision Precision // otherwise
	rows      int
	count     float64

	// In floating point, the products are about a shift that is the mean but
	// for its rounding: mean + low = shift + residual.
	tally               *kernel.Tally
	mean, low, residual []float64
	// In integers, they are about 0 once offset is added to every value.
	sums   []float64
	offset uint8
	// If folded, product (i, j) is too large by surplus i plus surplus j.
	folded  bool
	surplus []float64
	zeros   []float32

	ones, converted []float64
	double          workspace[float64]
	single          workspace[float32]
}

// workspace holds the buffers for packing in one precision, and the sums in it.
type workspace[F matrix.Float] struct {
	products[F]
	shift, scale []F
	packed       [][]F
}

// buffer returns room for the numbered layer.
func (w *workspace[F]) buffer(layer, n int) []F {
	for layer >= len(w.packed) {
		w.packed = append(w.packed, nil)
	}
	w.packed[layer] = kernel.Grow(w.packed[layer], n)
	return w.packed[layer]
}

func newSegment(p *plan) *segment {
	column := func() []float64 { return make([]float64, p.cols) }
	return &segment{plan: p, tally: kernel.NewTally(p.cols), mean: column(), low: column(), residual: column(), sums: column()}
}

// unitWeights returns n ones.
func (s *segment) unitWeights(n int) []float64 {
	if len(s.ones) < n {
		s.ones = slices.Repeat([]float64{1}, n)
	}
	return s.ones[:n]
}

// take summarizes a block whose first row has the given number.
func (s *segment) take(b matrix.Block, first int) error {
	s.double.reset()
	s.single.reset()
	s.bytes, s.folded, s.precision = false, false, Double
	if s.rows, s.count = b.Len(), 0; s.rows == 0 || s.takeBytes(b) {
		return nil
	}
	weights := s.measure(b)
	if slices.ContainsFunc(s.tally.Sum, func(v float64) bool { return math.IsNaN(v - v) }) {
		var err error
		if s.NonFinite != nil {
			if b, err = s.NonFinite(b, first); err != nil {
				return err
			}
		}
		if s.rows, s.count = b.Len(), 0; s.rows == 0 {
			return nil
		}
		if err := dataset.CheckFinite(b.Values, first); err != nil {
			return err
		}
		weights = s.measure(b)
	}
	if s.count > 0 && !s.narrow(b, first, weights) {
		s.multiplyCentred(b, weights)
	}
	return nil
}

// widen returns some rows of b in float64, valid until the next call.
func (s *segment) widen(b matrix.Block, from, to int) *matrix.Dense[float64] {
	if d, ok := b.Values.(*matrix.Dense[float64]); ok {
		return d.Slice(from, to, 0, d.Cols)
	}
	s.converted = kernel.Grow(s.converted, (to-from)*s.cols)
	d := matrix.NewDense(to-from, s.cols, s.converted)
	for i := range d.Rows {
		b.Values.CopyRow(d.Row(i), from+i)
	}
	return d
}

// measure finds the block's count and mean, and returns its weights. The sums
// are taken about the heaviest row, so a large mean costs no digits and a
// constant column gives its value exactly.
func (s *segment) measure(b matrix.Block) []float64 {
	weights, heaviest := b.Weights, 0
	for i, w := range weights {
		if s.count += w; w > weights[heaviest] {
			heaviest = i
		}
	}
	if weights == nil {
		weights, s.count = s.unitWeights(s.rows), float64(s.rows)
	}
	s.tally.Clear()
	b.Values.CopyRow(s.tally.Origin, heaviest)
	if d, ok := b.Values.(*matrix.Dense[float32]); ok {
		kernel.Active.Float32.Tally(s.tally, d.Data, d.Stride, weights)
	} else {
		t := &kernel.Active.Float64
		for from := 0; from < s.rows; from += t.Depth {
			d := s.widen(b, from, min(from+t.Depth, s.rows))
			t.Tally(s.tally, d.Data, d.Stride, weights[from:from+d.Rows])
		}
	}
	for j, origin := range s.tally.Origin {
		s.mean[j], s.low[j] = twoSum(origin, s.tally.Sum[j]/s.count)
	}
	return weights
}

// spread returns column j's sum of squares about the mean, from the tally.
func (s *segment) spread(j int) float64 {
	return s.tally.Squares[j] - s.tally.Sum[j]*(s.tally.Sum[j]/s.count)
}

// multiplyCentred forms the products of the rows √w (x - mean) in float64.
func (s *segment) multiplyCentred(b matrix.Block, weights []float64) {
	t, w := &kernel.Active.Float64, &s.double
	w.scale = kernel.Grow(w.scale, t.Depth)
	copy(s.residual, s.low)
	for from := 0; from < s.rows; from += t.Depth {
		d := s.widen(b, from, min(from+t.Depth, s.rows))
		for i, weight := range weights[from : from+d.Rows] {
			if w.scale[i] = 1; weight != 1 {
				w.scale[i] = math.Sqrt(weight)
			}
		}
		packed := w.buffer(len(w.pending), t.PackedLen(d.Rows, s.cols))
		kernel.PackCentred(t, packed, d.Rows, s.cols, d.Data, d.Stride, s.mean, w.scale)
		w.include(s.plan, panels[float64, float64]{t.Tile, t.Multiply, packed, d.Rows, s.cols, false})
	}
}

// takeBytes forms the exact sums and products of a block, if it is of bytes
// without weights.
func (s *segment) takeBytes(b matrix.Block) bool {
	if b.Weights != nil {
		return false
	}
	var data []uint8
	var stride int
	switch d := b.Values.(type) {
	case *matrix.Dense[uint8]:
		data, stride, s.offset = d.Data, d.Stride, 0
	case *matrix.Dense[int8]:
		// Flipping the sign bit adds 128.
		data, stride, s.offset = unsafe.Slice((*uint8)(unsafe.Pointer(&d.Data[0])), len(d.Data)), d.Stride, 128
	default:
		return false
	}
	s.bytes, s.count = true, float64(s.rows)
	clear(s.sums)
	t := &kernel.Active.Bytes
	ones, padded := []float32{t.Repeat(1)}, 0
	for from := 0; from < s.rows; from += t.Depth * t.Group {
		count := min(t.Depth*t.Group, s.rows-from)
		k := t.Words(count)
		packed := s.single.buffer(len(s.double.pending), t.PackedLen(k, s.cols))
		t.Pack(packed, count, s.cols, data[from*stride:], stride, s.offset)
		t.Multiply(kernel.Shape{M: 1, N: s.cols, K: k, BStep: t.Cols, BPanel: t.PanelStep(k)}, 1, ones, packed, 1, s.sums)
		padded += k * t.Group
		s.includeWords(t.Tile, t.Multiply, packed, k)
	}
	for j := range s.sums {
		s.sums[j] += t.Bias * float64(padded)
	}
	return true
}
