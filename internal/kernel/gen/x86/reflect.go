package main

import (
	b "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// reflection is the arguments of a kernel.Reflect routine.
type reflection struct {
	virtual
	tau, v1, v2  reg.VecVirtual
	a, stride, n reg.Register // the stride in bytes
}

func (s virtual) beginReflection(name string) reflection {
	s.text(name, "func(tau, v1, v2 float64, a []float64, stride, n int)")
	return reflection{s, s.broadcast(argument("tau")), s.broadcast(argument("v1")), s.broadcast(argument("v2")),
		base("a"), s.inBytes(integer("stride")), integer("n")}
}

// apply reflects the vectors (x, y, z), one in each lane.
func (r reflection) apply(x, y, z reg.VecVirtual) {
	sum := r.load(x)
	b.VFMADD231PD(r.v1, y, sum)
	b.VFMADD231PD(r.v2, z, sum)
	b.VMULPD(r.tau, sum, sum)
	b.VSUBPD(sum, x, x)
	b.VFNMADD231PD(r.v1, sum, y)
	b.VFNMADD231PD(r.v2, sum, z)
}

// single reflects the one vector whose entries are at those places.
func (r reflection) single(places [3]op.Mem) {
	var v [3]reg.VecVirtual
	for i, from := range places {
		v[i] = r.broadcast(from)
	}
	r.apply(v[0], v[1], v[2])
	for i, to := range places {
		b.VMOVSD(v[i].AsX(), to)
	}
}

func (s virtual) reflectRows() {
	r := s.beginReflection("reflectRows")
	rows := [3]op.Mem{at(r.a, 0), at(r.a, 0).Idx(r.stride, 1), at(r.a, 0).Idx(r.stride, 2)}
	countDown(r.n, s.lanes(), func() {
		v := [3]reg.VecVirtual{s.load(rows[0]), s.load(rows[1]), s.load(rows[2])}
		r.apply(v[0], v[1], v[2])
		for i, to := range rows {
			b.VMOVUPD(v[i], to)
		}
		advance(r.a, s.bytes)
	})
	countDown(r.n, 1, func() {
		r.single(rows)
		advance(r.a, s.size)
	})
}

// reflectColumns takes a row as a combination of the reflector's own rows, which
// needs no shuffles and only two stores.
func (s virtual) reflectColumns() {
	r := s.beginReflection("reflectColumns")
	word := b.GP64()
	b.MOVQ(op.U64(0x3ff<<52), word)
	ones := s.splat(word)
	var rows [3]reg.VecVirtual
	for i := range rows {
		rows[i] = s.zero()
		b.VBLENDPD(op.U8(1<<i), ones, rows[i], rows[i])
	}
	r.apply(rows[0], rows[1], rows[2])
	repeat(r.n, func() {
		sum, high := s.broadcast(at(r.a, 0)), b.XMM()
		b.VMULPD(rows[0], sum, sum)
		b.VFMADD231PD(rows[1], s.broadcast(at(r.a, 8)), sum)
		b.VFMADD231PD(rows[2], s.broadcast(at(r.a, 16)), sum)
		b.VEXTRACTF128(op.U8(1), sum, high)
		b.VMOVUPD(sum.AsX(), at(r.a, 0))
		b.VMOVSD(high, at(r.a, 16))
		b.ADDQ(r.stride, r.a)
	})
}
