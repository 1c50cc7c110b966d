package krylov

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// block is a matrix whose rows are vectors.
type block = matrix.Dense[float64]

func rowsOf[F matrix.Float](b *matrix.Dense[F], from, count int) *matrix.Dense[F] {
	return b.Slice(from, from+count, 0, b.Cols)
}

// eachFreshRow is par.Do for rows that are written for the first time. It gives each
// thread a run of them, because neighbours share a huge page, and wait for it in turn.
func eachFreshRow(threads, count int, visit func(g int)) {
	runs := min(threads, count)
	par.Do(threads, runs, func(_, run int) {
		for g := count * run / runs; g < count*(run+1)/runs; g++ {
			visit(g)
		}
	})
}

// clearRows clears the rows of b from one on.
func clearRows[F matrix.Float](b *matrix.Dense[F], from int) {
	for i := from; i < b.Rows; i++ {
		clear(b.Row(i))
	}
}

func padded(count int) int { return kernel.RoundUp(count, sweep.Width) }

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func errNotFinite() error {
	return &matrix.ShapeError{Problem: "a product with the operator is not finite; look for a NaN or an infinity in its data"}
}

// multiplier applies 2^exponent A, where the exponent keeps squares in range.
type multiplier struct {
	a                   matrix.Operator
	rows, cols, threads int
	exponent            int
	calibrated          bool
	products            int
	in, between, out    []float64 // for an operator that wants its vectors as columns
}

// apply multiplies the first count rows of x. The others, which pad the block,
// are zero in x and become zero in dst.
func (m *multiplier) apply(ctx context.Context, p sweep.Product, dst, x *block, count int) error {
	squares := p == sweep.Gram || p == sweep.Outer
	err := m.scaled(ctx, p, dst, x, count)
	if err == nil && !m.calibrated {
		m.calibrated = true
		err = m.calibrate(squares, dst, func() error { return m.scaled(ctx, p, dst, x, count) })
	}
	if squares && m.exponent != 0 {
		scaleRows(dst, m.exponent)
	}
	return err
}

// calibrate sets the exponent from dst, the first product, and has that redone.
func (m *multiplier) calibrate(squares bool, dst *block, redo func() error) error {
	const safe, probe = 200, 1000 // powers of two
	size := longest(dst)
	if size > 0 && math.Abs(math.Log2(size)) <= safe {
		return nil
	}
	if !finite(size) || size < 0x1p-900 {
		m.exponent = -probe
		if finite(size) {
			m.exponent = probe
		}
		if err := redo(); err != nil {
			return err
		}
		size = longest(dst)
	}
	if size == 0 || !finite(size) { // the operator is zero, or beyond help
		m.exponent = 0
		return redo()
	}
	exponent := m.exponent - math.Ilogb(size)
	if squares {
		exponent /= 2
	}
	m.exponent = min(max(exponent, -probe), probe)
	return redo()
}

func longest(b *block) (size float64) {
	for i := range b.Rows {
		size = max(size, blas.Norm(b.Row(i)))
	}
	return size
}

func scaleRows(b *block, exponent int) {
	for i := range b.Rows {
		blas.Scale(math.Ldexp(1, exponent), b.Row(i))
	}
}

// scaled is the product with 2^exponent x.
func (m *multiplier) scaled(ctx context.Context, p sweep.Product, dst, x *block, count int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	m.products++
	if m.exponent != 0 {
		x = x.Clone()
		scaleRows(x, m.exponent)
	}
	if native, ok := m.a.(Operator); ok {
		return native.Apply(ctx, p, dst, x)
	}
	in, out := columns(&m.in, x.Cols, count), columns(&m.out, dst.Cols, count)
	sweep.Transpose(m.threads, in, rowsOf(x, 0, count))
	if err := m.inColumns(ctx, p, out, in); err != nil {
		return err
	}
	sweep.Transpose(m.threads, rowsOf(dst, 0, count), out)
	clearRows(dst, count)
	return nil
}

func (m *multiplier) inColumns(ctx context.Context, p sweep.Product, dst, x *block) error {
	first, second, length := m.a.Mul, m.a.MulT, m.rows
	switch fused, ok := m.a.(matrix.GramOperator); {
	case p == sweep.Forward:
		return m.a.Mul(ctx, dst, x)
	case p == sweep.Backward:
		return m.a.MulT(ctx, dst, x)
	case p == sweep.Outer:
		first, second, length = second, first, m.cols
	case ok:
		return fused.MulGram(ctx, dst, x)
	}
	between := columns(&m.between, length, x.Cols)
	if err := first(ctx, between, x); err != nil {
		return err
	}
	return second(ctx, dst, between)
}

func columns(buffer *[]float64, length, count int) *block {
	if len(*buffer) < length*count {
		*buffer = make([]float64, length*count)
	}
	return matrix.NewDense(length, count, (*buffer)[:length*count])
}

// workspace returns the bytes that products of a width take.
func (m *multiplier) workspace(p sweep.Product, width int) float64 {
	if native, ok := m.a.(Operator); ok {
		return native.Workspace(width)
	}
	out, in := p.Sides(m.rows, m.cols)
	length := float64(out) + float64(in)
	if _, fused := m.a.(matrix.GramOperator); p == sweep.Outer {
		length += float64(m.cols)
	} else if p == sweep.Gram && !fused {
		length += float64(m.rows)
	}
	return 8 * float64(width) * length
}
