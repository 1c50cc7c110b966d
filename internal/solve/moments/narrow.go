package moments

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/matrix"
)

// Precision is the arithmetic of a segment's products.
type Precision int

// The precisions, widest first.
const (
	Double Precision = iota // float64
	Single                  // float32, within a segment
	Short                   // 16-bit integers
)

// minNarrow is the fewest columns at which a precision saves enough time to pay
// for the packing.
var minNarrow = [...]int{Single: 32, Short: 96}

// Narrowest returns the fastest precision for rows of a type, on this CPU.
func Narrowest(element matrix.Element, cols int, weighted bool) Precision {
	switch {
	case element != matrix.Float64 && element != matrix.Float32 && element != matrix.Float16, cols < minNarrow[Single]:
		return Double // bytes are exact, and faster than any of these
	case element == matrix.Float64, cols < minNarrow[Short], weighted, kernel.Active.Narrow.Shorts == nil:
		return Single
	}
	return Short
}

// Narrowing says which segments may be multiplied in which precision. The zero
// value keeps them all in float64.
type Narrowing struct {
	// Below holds, for each precision, the mean square of a centred row up to
	// which a segment may take it. Rounding errors grow with the rows' size, so
	// a few huge rows would spoil the products of all the others.
	Below [Short + 1]float64
	Units []float64 // of the columns in that square, or nil for ones
}

// Always returns the narrowing that allows a precision to every segment.
func Always(p Precision) (n Narrowing) {
	for ; p > Double; p-- {
		n.Below[p] = math.Inf(1)
	}
	return n
}

// narrower is a worker's state for narrow products.
//
// The data decides which way a value rounds, so equal values and repeated rows
// would make the errors add up. They are made independent instead, by choices
// that are random but for their seed, the number of the segment's first row:
//
//   - Each column is scaled to a length near the largest 15-bit integer, times a
//     random factor. By Cauchy's inequality no sum of products can overflow.
//   - For float32, each two rows are turned by a random angle, which leaves their
//     scatter as it is but makes all values differ. The shift is a little off the
//     mean, to a random side, so that no row is small enough to vanish in a sum.
//   - For integers, uniform noise of one step is added before the rounding.
type narrower struct {
	source         rand.PCG
	shift, scale   []float64 // to whole vectors
	unscale, turns []float64
	dither         []float32
	offsets        []int32
}

// longest is the length of a scaled column. With the dither, the sum of two entries
// still fits in 16 bits.
const longest = 1<<14 - 3

// narrow forms the products of a block in the narrowest precision that it may
// take, or returns false.
func (s *segment) narrow(b matrix.Block, first int, weights []float64) bool {
	element := matrix.Float64
	single, isSingle := b.Values.(*matrix.Dense[float32])
	double, isDouble := b.Values.(*matrix.Dense[float64])
	if isSingle {
		element = matrix.Float32
	}
	slight := func(w float64) bool { return w > 0 && w < s.count/float64(s.rows)/1024 } // such a row could still vanish
	p := Narrowest(element, s.cols, b.Weights != nil)
	if s.Narrowing.Below[Single] == 0 || !isSingle && !isDouble || slices.ContainsFunc(b.Weights, slight) {
		return false
	}
	for size := s.meanSquare(); p > Double && !(size < s.Narrowing.Below[p] && s.scaleFor(p, first)); {
		p--
	}
	switch s.precision = p; {
	case p == Double:
		return false
	case p == Short:
		s.multiplyShorts(single)
	case isSingle:
		multiplyMixed(s, single, weights)
	default:
		multiplyMixed(s, double, weights)
	}
	return true
}

func (s *segment) meanSquare() (sum float64) {
	for j := range s.cols {
		if units := s.Narrowing.Units; units != nil {
			sum += s.spread(j) / units[j] / units[j]
		} else {
			sum += s.spread(j)
		}
	}
	return sum / float64(s.rows)
}

// scaleFor sets the shift and the scale of each column, and reports whether the
// precision can represent them.
func (s *segment) scaleFor(p Precision, first int) bool {
	if s.shift == nil {
		padded := kernel.RoundUp(s.cols, kernel.Active.Float32.Lanes)
		s.shift, s.scale, s.unscale = make([]float64, padded), make([]float64, padded), make([]float64, s.cols)
	}
	limit, fit := 0x1p900, func(v float64) float64 { return v }
	if p == Short { // whose packing works in float32
		limit, fit = 0x1p200, func(v float64) float64 { return float64(float32(v)) }
	}
	s.source.Seed(uint64(first), uint64(s.cols))
	for j, mean := range s.mean {
		aside := 0.0
		if p == Single {
			u := 2*s.uniform() - 1
			aside = (u + math.Copysign(1, u)) / 16 * math.Sqrt(s.spread(j)/s.count)
		}
		s.shift[j] = fit(mean + aside)
		s.residual[j] = (mean - s.shift[j]) + s.low[j]
		s.scale[j], s.unscale[j] = 0, 0
		if s.tally.Varies[j] == 0 {
			continue
		}
		square := s.spread(j) + s.count*s.residual[j]*s.residual[j]
		if !(1/limit < square && square < limit) {
			return false
		}
		s.scale[j] = fit(longest * (1 - s.uniform()/8) / math.Sqrt(square))
		s.unscale[j] = 1 / s.scale[j]
	}
	return true
}

// uniform returns a random number in [0, 1).
func (n *narrower) uniform() float64 { return float64(int64(n.source.Uint64()>>11)) * 0x1p-53 }

// multiplyMixed forms the products of the rows √w (x - shift) scale in float32.
func multiplyMixed[F matrix.Float](s *segment, d *matrix.Dense[F], weights []float64) {
	t := &kernel.Active.Float32
	for from := 0; from < s.rows; from += t.Depth {
		rows := min(t.Depth, s.rows-from)
		s.turns = s.turns[:0]
		for i := from; i < from+rows; i += 2 {
			half := 2*s.uniform() - 1 // the tangent of half the angle
			unit := 1 / (1 + half*half)
			cos, sin := (1-half*half)*unit, 2*half*unit
			upper, lower := math.Sqrt(weights[i]), math.Sqrt(weights[min(i+1, s.rows-1)])
			s.turns = append(s.turns, cos*upper, sin*lower, -sin*upper, cos*lower)
		}
		k := kernel.RoundUp(rows, 2)
		packed := s.single.buffer(len(s.single.pending), t.PackedLen(k, s.cols))
		kernel.Mix(kernel.Active, packed, rows, s.cols, d.Data[from*d.Stride:], d.Stride, s.shift, s.scale, s.turns)
		s.single.include(s.plan, panels[float32, float32]{t.Tile, t.Multiply, packed, k, s.cols, false})
	}
}

// multiplyShorts forms the products of the rows (x - shift) scale, rounded to
// integers. Each row takes its dither from a random place in one table.
func (s *segment) multiplyShorts(d *matrix.Dense[float32]) {
	t, w, period := &kernel.Active.Float32, &s.single, max(4096, s.cols)
	if s.dither == nil {
		s.dither = ditherTable(period, len(s.shift))
	}
	w.shift, w.scale = kernel.Grow(w.shift, len(s.shift)), kernel.Grow(w.scale, len(s.shift))
	for j := range s.shift {
		w.shift[j], w.scale[j] = float32(s.shift[j]), float32(s.scale[j])
	}
	for from := 0; from < s.rows; from += 2 * t.Depth {
		rows := min(2*t.Depth, s.rows-from)
		s.offsets = s.offsets[:0]
		for range rows {
			s.offsets = append(s.offsets, int32(s.uniform()*float64(period)))
		}
		k := (rows + 1) / 2
		packed := w.buffer(len(s.double.pending), t.PackedLen(k, s.cols))
		kernel.Active.Quantize(packed, rows, s.cols, d.Data[from*d.Stride:], d.Stride, w.shift, w.scale, s.dither, s.offsets)
		s.includeWords(t.Tile, kernel.Active.Narrow.Shorts, packed, k)
	}
}

// ditherTable returns evenly spaced values in (-½, ½), shuffled, and then the
// first few again.
func ditherTable(period, again int) []float32 {
	table := make([]float32, period+again)
	for i, place := range rand.New(rand.NewPCG(0, 0)).Perm(period) {
		for ; i < len(table); i += period {
			table[i] = float32((float64(place)+0.5)/float64(period) - 0.5)
		}
	}
	return table
}
