package moments

import (
	"math"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// realTotal merges the segments that were multiplied in floating point.
type realTotal struct {
	*plan
	m *Moments
	// Each merge owes the scatter two terms of rank one. They wait here, as
	// leftᵀ right, until they are worth a pass over it.
	left, right *matrix.Dense[float64]
	owed        int

	columns  []columnCheck
	segments int
}

// columnCheck is what is known of a diagonal entry apart from the products.
type columnCheck struct {
	spread float64 // its value, from sums in float64
	drift  float64 // what was lost in adding segments to it
	varies bool
}

const owedTerms = 32

func (t *realTotal) start() {
	t.m, t.columns = New(t.cols), make([]columnCheck, t.cols)
	t.left, t.right = matrix.NewDense[float64](owedTerms, t.cols, nil), matrix.NewDense[float64](owedTerms, t.cols, nil)
}

func (t *realTotal) add(s *segment) {
	if t.m == nil {
		t.start()
	}
	gap := t.right.Row(t.owed)
	weight := t.m.mergeMean(s.count, s.mean, s.low, gap)
	for j := range t.columns {
		c := &t.columns[j]
		c.spread += s.spread(j) + weight*gap[j]*gap[j]
		c.varies = c.varies || s.tally.Varies[j] != 0 || gap[j] != 0
		if !t.shared && t.segments > 0 && s.precision == Double {
			_, lost := twoSum(t.m.Scatter.At(j, j), s.double.own.At(j, j))
			c.drift += lost
		}
	}
	s.addTo(t.m.Scatter, t.segments == 0)
	t.owe(weight, gap)
	t.owe(-s.count, s.residual)
	t.segments++
	if s.precision == Double {
		return
	}
	if t.m.Noise == nil {
		t.m.Noise = make([]Noise, t.cols)
	}
	for j, step := range s.unscale {
		n := segmentNoise(s.precision, s.rows, s.spread(j)+s.count*s.residual[j]*s.residual[j], step)
		t.m.Noise[j].add(n)
		t.m.Scatter.Row(j)[j] -= n.Bias
	}
}

// owe adds weight v vᵀ to the scatter, sooner or later.
func (t *realTotal) owe(weight float64, v []float64) {
	copy(t.right.Row(t.owed), v)
	copy(t.left.Row(t.owed), v)
	blas.Scale(weight, t.left.Row(t.owed))
	if t.owed++; t.owed == t.left.Rows {
		t.settle()
	}
}

func (t *realTotal) settle() {
	blas.GemmUpper(t.Threads, blas.T, blas.N, 1, t.left.Slice(0, t.owed, 0, t.cols), t.right.Slice(0, t.owed, 0, t.cols), 1, t.m.Scatter)
	t.owed = 0
}

func (t *realTotal) finish() *Moments {
	if t.m != nil {
		t.settle()
		blas.Mirror(t.Threads, t.m.Scatter)
		t.m.Rounding = t.rounding()
	}
	return t.m
}

// rounding estimates the relative error that float64 leaves in the scatter, and
// verifies the noise. A chain of k additions of like terms errs by about ε√k/8 if
// its roundings are independent, and by up to εk/4 if the terms repeat, as they
// do in counts and codes. Float64 can afford to assume the worst.
func (t *realTotal) rounding() float64 {
	const (
		margin   = 3        // for the many more entries off the diagonal
		smallest = 0x1p-960 // below this, underflow may have taken digits
	)
	rounding := eps64 * (float64(kernel.Active.Float64.Depth)/4 + math.Sqrt(float64(t.segments)))
	squares := make([]float64, t.cols)
	for j, c := range t.columns {
		got := t.m.Scatter.At(j, j)
		switch squares[j] = c.spread; {
		case math.IsNaN(got-got) || c.varies && got < smallest:
			return math.Inf(1)
		case c.varies:
			rounding = max(rounding, margin*math.Abs(c.drift)/got)
		}
		if t.m.Noise != nil {
			t.m.Noise[j].Excess = got - c.spread
		}
	}
	// The tally cancels up to a segment's worth of roundings, if its first row lies far out.
	verify(t.m.Noise, squares, rounding+eps64*float64(t.segmentRows))
	return rounding
}

// integerTotal adds up the exact sums and products of segments of bytes, and
// centres them at the end, or sooner if they could outgrow float64's integers.
type integerTotal struct {
	*plan
	done     *Moments // the rows already centred
	products *triangle
	sums     []float64
	count    float64
	offset   uint8
}

func (t *integerTotal) add(s *segment) {
	if t.count+s.count > float64(t.integerRows) || s.offset != t.offset {
		t.finish()
	}
	if t.count == 0 {
		t.products, t.sums, t.offset = matrix.NewDense[float64](t.cols, t.cols, nil), make([]float64, t.cols), s.offset
	}
	s.addTo(t.products, t.count == 0)
	blas.Axpy(1, s.sums, t.sums)
	t.count += s.count
}

func (t *integerTotal) finish() *Moments {
	if t.count == 0 {
		return t.done
	}
	n := t.count
	m := &Moments{Count: n, Mean: make([]float64, t.cols), MeanLow: make([]float64, t.cols), Scatter: t.products, Rounding: 2 * eps64}
	par.Do(t.Threads, t.cols, func(_, i int) {
		row, bias := t.products.Row(i), kernel.Active.Bytes.Bias*t.sums[i]
		for j := i; j < t.cols; j++ {
			row[j] = determinant(n, row[j]+bias, t.sums[i], t.sums[j]) / n
		}
		sum := t.sums[i] - float64(t.offset)*n
		m.Mean[i] = sum / n
		m.MeanLow[i] = math.FMA(-m.Mean[i], n, sum) / n
	})
	blas.Mirror(t.Threads, m.Scatter)
	t.done, t.count = join(t.done, m), 0
	return t.done
}

// determinant returns ab - cd to a relative error of ε, however much cancels
// (Kahan's method; Jeannerod, Louvet and Muller, 2013).
func determinant(a, b, c, d float64) float64 {
	product := float64(c * d)
	return math.FMA(a, b, -product) - math.FMA(c, d, -product)
}
