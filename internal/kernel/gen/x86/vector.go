package main

import (
	"fmt"

	b "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// reduce stores the sum of the lanes of register i as the numbered result.
func (u unit) reduce(i, result int) {
	const rest = 14
	if u.isa == avx512 {
		b.VEXTRACTF64X4(op.U8(1), u.vec(i), ymm(rest))
		u.add(ymm(rest), ymm(i), ymm(i))
	}
	b.VEXTRACTF128(op.U8(1), ymm(i), xmm(rest))
	u.add(xmm(rest), xmm(i), xmm(i))
	b.VUNPCKHPD(xmm(i), xmm(i), xmm(rest))
	u.add(xmm(rest), xmm(i), xmm(i))
	if u.size == 4 {
		b.VMOVSHDUP(xmm(i), xmm(rest))
		u.add(xmm(rest), xmm(i), xmm(i))
	}
	u.moveScalar(xmm(i), address(b.ReturnIndex(result)))
}

func dot(u unit) {
	u.begin(u.symbol("dot"), "func(x, y []$) $")
	x, y := base("x"), base("y")
	for v := range 4 {
		u.zero(v)
	}
	u.sweep(length("x"), 4, func(count int, masked bool) {
		for v := range count {
			u.load(at(x, v*u.bytes), 4, masked)
			u.load(at(y, v*u.bytes), 5, masked)
			u.fma(u.vec(4), u.vec(5), u.vec(v))
		}
	}, x, y)
	u.add(u.vec(1), u.vec(0), u.vec(0))
	u.add(u.vec(3), u.vec(2), u.vec(2))
	u.add(u.vec(2), u.vec(0), u.vec(0))
	u.reduce(0, 0)
	end()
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

func dot4(u unit) {
	u.begin(u.symbol("dotFour"), "func(a []$, stride int, x []$) (s0, s1, s2, s3 $)")
	rows, x := fourRows(u), base("x")
	for v := range 8 {
		u.zero(v)
	}
	u.sweep(length("x"), 2, func(count int, masked bool) {
		for v := range count {
			u.load(at(x, v*u.bytes), 8, masked)
			for i, row := range rows {
				u.load(at(row, v*u.bytes), 9, masked)
				u.fma(u.vec(8), u.vec(9), u.vec(4*v+i))
			}
		}
	}, append(rows, x)...)
	for i := range rows {
		u.add(u.vec(4+i), u.vec(i), u.vec(i))
		u.reduce(i, i)
	}
	end()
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
	end()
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
	end()
}
