package main

import (
	"math"

	b "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// spacing holds the constants of δ = (d - origin)(alpha d + beta) - offset,
// which is either form of the distance from a kernel.Root.
type spacing struct {
	virtual
	origin, alpha, beta reg.VecVirtual
}

func one() reg.Register { return copyOf(op.U64(math.Float64bits(1))) }

func (s virtual) spacing() spacing {
	origin, alpha, beta := argument("r", "Origin"), counter(), one()
	b.CMPB(argument("r", "Squared"), op.U8(0))
	b.CMOVQNE(beta, alpha)
	b.CMOVQNE(origin, beta)
	return spacing{s, s.broadcast(origin), s.splat(alpha), s.splat(beta)}
}

// factors returns the two factors for the poles at from.
func (s spacing) factors(from op.Mem) (difference, sum reg.VecVirtual) {
	sum, difference = s.load(from), s.vector()
	b.VSUBPD(s.origin, sum, difference)
	b.VFMADD213PD(s.beta, s.alpha, sum)
	return difference, sum
}

// quotient returns z over the distance from the root to the poles at d.
func (s spacing) quotient(z, offset reg.VecVirtual, d op.Mem) reg.VecVirtual {
	q, sum := s.factors(d)
	b.VFMSUB213PD(offset, sum, q)
	b.VDIVPD(q, z, q)
	return q
}

func (s virtual) sums() {
	s.text("sums", "func(d, z []float64, r Root) (value, slope float64)")
	d, z, p, offset := base("d"), base("z"), s.spacing(), s.broadcast(argument("r", "Offset"))
	value, slope, i := s.zero(), s.zero(), counter()
	s.loop(i, length("d"), func() {
		weight := s.load(s.element(z, i))
		q := p.quotient(weight, offset, s.element(d, i))
		b.VFMADD231PD(q, weight, value)
		b.VFMADD231PD(q, q, slope)
	})
	s.result(0, value, b.VADDPD)
	s.result(1, slope, b.VADDPD)
}

func (s virtual) quotients() {
	s.text("quotients", "func(dst, d, z []float64, r Root) (squares float64)")
	dst, d, z, p, offset := base("dst"), base("d"), base("z"), s.spacing(), s.broadcast(argument("r", "Offset"))
	squares, i := s.zero(), counter()
	s.loop(i, length("d"), func() {
		q := p.quotient(s.load(s.element(z, i)), offset, s.element(d, i))
		b.VMOVUPD(q, s.element(dst, i))
		b.VFMADD231PD(q, q, squares)
	})
	s.result(0, squares, b.VADDPD)
}

func (s virtual) product() {
	s.text("product", "func(d, origins, offsets []float64, r Root) (product float64)")
	d, origins, offsets, p := base("d"), base("origins"), base("offsets"), s.spacing()
	product, i := s.splat(one()), counter()
	s.loop(i, length("d"), func() {
		root, sum := p.factors(s.element(origins, i))
		b.VFMADD213PD(s.element(offsets, i), sum, root)
		pole, sum := p.factors(s.element(d, i))
		b.VMULPD(sum, pole, pole)
		b.VDIVPD(pole, root, root)
		b.VMULPD(root, product, product)
	})
	s.result(0, product, b.VMULPD)
}
