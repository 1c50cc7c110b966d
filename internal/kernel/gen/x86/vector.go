package main

import (
	"fmt"

	b "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// fold combines the lanes of v by way of high, and returns a register whose
// first lane holds the result.
func (u unit) fold(v, high vector, combine func(...op.Op)) reg.Register {
	if u.isa == avx512 {
		b.VEXTRACTF64X4(op.U8(1), v, high.AsY())
		combine(high.AsY(), v.AsY(), v.AsY())
		b.VEXTRACTF64X2(op.U8(1), v.AsY(), high.AsX())
	} else {
		b.VEXTRACTF128(op.U8(1), v, high.AsX())
	}
	combine(high.AsX(), v.AsX(), v.AsX())
	b.VUNPCKHPD(v.AsX(), v.AsX(), high.AsX())
	combine(high.AsX(), v.AsX(), v.AsX())
	if u.size == 4 {
		b.VMOVSHDUP(v.AsX(), high.AsX())
		combine(high.AsX(), v.AsX(), v.AsX())
	}
	return v.AsX()
}

// fourRows returns pointers to the first four rows of a.
func fourRows(u unit) []reg.Register {
	rows, rowStep := []reg.Register{base("a")}, u.inBytes(integer("stride"))
	for i := range 3 {
		rows = append(rows, b.GP64())
		b.LEAQ(at(rows[i], 0).Idx(rowStep, 1), rows[i+1])
	}
	return rows
}

// dotRows returns the product of x with each row, in so many running sums each.
func dotRows(u unit, rows []reg.Register, each int) {
	const entries, term, spare = 8, 9, 14
	x, sum := base("x"), func(v, i int) vector { return u.vec(v*len(rows) + i) }
	for v := range each * len(rows) {
		u.zero(v)
	}
	u.sweep(length("x"), each, func(count int, masked bool) {
		for v := range count {
			u.load(at(x, v*u.bytes), entries, masked)
			for i, row := range rows {
				u.load(at(row, v*u.bytes), term, masked)
				u.fma(u.vec(entries), u.vec(term), sum(v, i))
			}
		}
	}, append(rows, x)...)
	for i := range rows {
		for gap := 1; gap < each; gap *= 2 {
			for v := 0; v < each; v += 2 * gap {
				u.add(sum(v+gap, i), sum(v, i), sum(v, i))
			}
		}
		u.moveScalar(u.fold(sum(0, i), u.vec(spare), u.add), address(b.ReturnIndex(i)))
	}
}

func dot(u unit) {
	u.begin(u.symbol("dot"), "func(x, y []$) $")
	dotRows(u, []reg.Register{base("y")}, 4)
}

func dot4(u unit) {
	u.begin(u.symbol("dotFour"), "func(a []$, stride int, x []$) (s0, s1, s2, s3 $)")
	dotRows(u, fourRows(u), 2)
}

// addMultiples adds to y each source times the register of the same number.
func addMultiples(u unit, sources []reg.Register, n reg.Register, unroll int) {
	const sum, term = 4, 5
	y := base("y")
	u.sweep(n, unroll, func(count int, masked bool) {
		for v := range count {
			u.load(at(y, v*u.bytes), sum, masked)
			for i, source := range sources {
				u.load(at(source, v*u.bytes), term, masked)
				u.fma(u.vec(term), u.vec(i), u.vec(sum))
			}
			u.store(sum, at(y, v*u.bytes), masked)
		}
	}, append(sources, y)...)
}

func axpy(u unit) {
	u.begin(u.symbol("axpy"), "func(alpha $, x, y []$)")
	u.broadcast(argument("alpha"), u.vec(0))
	addMultiples(u, []reg.Register{base("x")}, length("x"), 4)
}

func axpy4(u unit) {
	u.begin(u.symbol("axpyFour"), "func(s0, s1, s2, s3 $, a []$, stride int, y []$)")
	for i := range 4 {
		u.broadcast(argument(fmt.Sprint("s", i)), u.vec(i))
	}
	addMultiples(u, fourRows(u), length("y"), 2)
}

func scale(u unit) {
	u.begin(u.symbol("scale"), "func(alpha $, x []$)")
	u.broadcast(argument("alpha"), u.vec(0))
	x := base("x")
	u.sweep(length("x"), 4, func(count int, masked bool) {
		for v := range count {
			u.load(at(x, v*u.bytes), 1, masked)
			u.mul(u.vec(0), u.vec(1), u.vec(1))
			u.store(1, at(x, v*u.bytes), masked)
		}
	}, x)
}
