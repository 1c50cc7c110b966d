package sweep

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Prepare arranges a sparse matrix for about so many exact products of Width
// vectors, if that pays and takes at most spare bytes, which it draws from the
// ledger. Otherwise products go on reading the matrix where it lies.
func (o *Operator) Prepare(ctx context.Context, products int, spare float64) error {
	return o.prepare(ctx, products, false, spare)
}

func (o *Operator) prepare(ctx context.Context, products int, rough bool, spare float64) error {
	const smallest = 1 << 19 // entries
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.sparse == nil || o.source.index != nil || o.sparse.layout != nil || o.Stored() < smallest {
		return nil
	}
	s := o.sample()
	rough = rough && o.suitsFloat32(s.largest)
	// Values of float64 would make a rough product wait on memory. It is better
	// to round them, and to leave the few exact products to the matrix itself,
	// unless that is wide and so slow.
	if rough && s.bytes > 6 && o.rows >= o.cols {
		s.rounded, s.bytes = true, 6
	}
	if !o.pays(s, products, rough) {
		return nil
	}
	return o.arrange(ctx, s, min(spare, float64(run.Free(ctx))))
}

// pays reports whether a layout saves more time than it takes to build. The
// figures are nanoseconds on two cores with AVX2; only their ratios matter.
func (o *Operator) pays(s sample, products int, rough bool) bool {
	entries, rows, cols := float64(o.Stored()), float64(o.rows), float64(o.cols)
	// A line of a tile takes time to sort even if it is empty, and to add to if not.
	tileLines := rows * cols / blockLines
	build := (4+1.2*s.bytes)*entries + 6*tileLines
	single := (0.7+0.06*s.bytes)*entries + 9*(rows+cols) + 3*s.scattered*min(entries, tileLines)
	// Where the matrix lies, the lines of many columns miss the cache.
	asItLies := (1.7+s.scattered*min(cols/50000, 5))*entries + 25*cols
	each := 1.5 * single
	if s.rounded {
		each = asItLies
	}
	if rough {
		each = single + each/4 // for the check
	}
	return float64(products)*(asItLies-each) > build
}

// sample describes entries from all over a matrix, one for each stride.
type sample struct {
	stride    int
	columns   []int32 // in rising order
	common    float64 // the value of most entries, or NaN
	scattered float64 // the share whose column is far from that of the one before
	largest   float64 // in size
	bytes     float64 // that an entry takes in a tile
	rounded   bool    // if its value is rounded to float32
}

func (o *Operator) sample() sample {
	if c, ok := o.source.block.Values.(*matrix.CSR[float32]); ok {
		return sampleOf(c)
	}
	return sampleOf(o.source.block.Values.(*matrix.CSR[float64]))
}

func sampleOf[T matrix.Float](c *matrix.CSR[T]) sample {
	const size = 1 << 12
	s := sample{stride: c.Stored()/size + 1, common: math.NaN(), bytes: 2}
	var values []float64
	random := rand.New(rand.NewPCG(1, 2)) // so that no length of the rows lines up with the stride
	for from, end := c.Offsets[0], c.Offsets[c.Rows]; from < end; from += s.stride {
		e := from + random.IntN(min(s.stride, end-from))
		s.columns, values = append(s.columns, c.Indices[e]), append(values, float64(c.Values[e]))
	}
	for i, j := range s.columns[1:] {
		if math.Abs(float64(j-s.columns[i])) > blockLines/4 {
			s.scattered += 1 / float64(len(s.columns))
		}
	}
	slices.Sort(s.columns)
	slices.Sort(values)
	// Counts are mostly ones. Entries with one value need not store it, which
	// pays for cutting each row in two if they are two thirds of all. The kernels
	// multiply by it last, so it must not be extreme.
	median := values[len(values)/2]
	others := slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return v == median })
	if 3*len(others) <= len(values) && math.Abs(math.Logb(median)) < 30 {
		s.common = median
	} else {
		others = values
	}
	each, _ := describe(others)
	_, s.largest = describe(values)
	s.bytes += float64(each*len(others)) / float64(len(values))
	return s
}
