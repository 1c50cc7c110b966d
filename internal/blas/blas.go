// Package blas multiplies dense row-major matrices and vectors. Every result
// is the same bytes at any thread count; 0 threads means all. Shapes that do
// not agree are a fault of the caller, and panic. An output must not overlap an
// input.
package blas

import (
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// Op says whether an operand is transposed.
type Op bool

// The two operations.
const (
	N Op = false // as it is
	T Op = true  // transposed
)

const mismatch = "blas: the shapes do not agree"

// Gemm sets c = alpha op(a) op(b) + beta c. If beta is 0, c is not read.
func Gemm[F matrix.Float](threads int, ta, tb Op, alpha F, a, b *matrix.Dense[F], beta F, c *matrix.Dense[F]) {
	p := newProduct(alpha, operate(ta, a), operate(tb, b), beta, c)
	p.run(threads)
}

// GemmUpper is Gemm for the upper triangle of a square c. It neither reads nor
// writes the rest.
func GemmUpper[F matrix.Float](threads int, ta, tb Op, alpha F, a, b *matrix.Dense[F], beta F, c *matrix.Dense[F]) {
	if c.Rows != c.Cols {
		panic(mismatch)
	}
	p := newProduct(alpha, operate(ta, a), operate(tb, b), beta, c)
	p.upper = true
	p.run(threads)
}

// Syrk sets the upper triangle of c to that of alpha op(a) op(a)ᵀ + beta c.
func Syrk[F matrix.Float](threads int, ta Op, alpha F, a *matrix.Dense[F], beta F, c *matrix.Dense[F]) {
	GemmUpper(threads, ta, !ta, alpha, a, a, beta, c)
}

// Mirror copies the upper triangle of a square c into the lower.
func Mirror[F matrix.Float](threads int, c *matrix.Dense[F]) {
	const band = 16 // rows that are written while their columns stay in the cache
	par.Do(threads, par.Pieces(c.Rows, band), func(_, task int) {
		from, to := task*band, min((task+1)*band, c.Rows)
		for j := range to {
			for i := max(from, j+1); i < to; i++ {
				c.Data[i*c.Stride+j] = c.Data[j*c.Stride+i]
			}
		}
	})
}

// Packed is a right-hand operand prepared for many products. It is safe for
// concurrent use.
type Packed[F matrix.Float] struct{ operand[F] }

// Prepack copies op(b) for use by GemmPacked.
func Prepack[F matrix.Float](tb Op, b *matrix.Dense[F]) *Packed[F] {
	p := new(Packed[F])
	p.Set(tb, b)
	return p
}

// Set is Prepack into p, whose storage it reuses.
func (p *Packed[F]) Set(tb Op, b *matrix.Dense[F]) {
	from := operate(tb, b)
	p.rows, p.cols, p.packed = from.rows, from.cols, true
	if p.rows > 0 && p.cols > 0 {
		p.data = from.pack(kernel.For[F](kernel.Active), p.data, span{0, p.rows}, span{0, p.cols})
	}
}

// GemmPacked sets c = alpha a b + beta c. Each row of c is the same bytes
// whichever other rows come with it.
func GemmPacked[F matrix.Float](threads int, alpha F, a *matrix.Dense[F], b *Packed[F], beta F, c *matrix.Dense[F]) {
	p := newProduct(alpha, operate(N, a), b.operand, beta, c)
	p.run(threads)
}

// span is a range of indices, the end excluded.
type span struct{ from, to int }

func (s span) len() int { return s.to - s.from }

// part returns piece i of count nearly equal ones, cut at multiples of unit.
func (s span) part(i, count, unit int) span {
	units := par.Pieces(s.len(), unit)
	return span{s.from + units*i/count*unit, min(s.from+units*(i+1)/count*unit, s.to)}
}

// operand is a matrix after its Op.
type operand[F matrix.Float] struct {
	data               []F
	rows, cols, stride int
	transposed         bool // entry (i, j) is data[j*stride+i]
	packed             bool // data holds panels instead
}

func operate[F matrix.Float](op Op, d *matrix.Dense[F]) operand[F] {
	if d.Rows > 0 && d.Cols > 0 {
		_ = d.Data[(d.Rows-1)*d.Stride+d.Cols-1]
	}
	o := operand[F]{data: d.Data, rows: d.Rows, cols: d.Cols, stride: d.Stride}
	if op == T {
		return o.transpose()
	}
	return o
}

func (o operand[F]) transpose() operand[F] {
	o.rows, o.cols, o.transposed = o.cols, o.rows, !o.transposed
	return o
}

// pack packs a block of o, into buffer if that is large enough.
func (o operand[F]) pack(t *kernel.Products[F], buffer []F, rows, cols span) []F {
	buffer = kernel.Grow(buffer, t.PackedLen(rows.len(), cols.len()))
	if o.transposed {
		t.PackTransposed(buffer, rows.len(), cols.len(), o.data[cols.from*o.stride+rows.from:], o.stride)
	} else {
		t.Pack(buffer, rows.len(), cols.len(), o.data[rows.from*o.stride+cols.from:], o.stride)
	}
	return buffer
}

// Product returns op(a) op(b).
func Product[F matrix.Float](threads int, ta, tb Op, a, b *matrix.Dense[F]) *matrix.Dense[F] {
	c := matrix.NewDense[F](operate(ta, a).rows, operate(tb, b).cols, nil)
	Gemm(threads, ta, tb, 1, a, b, 0, c)
	return c
}
