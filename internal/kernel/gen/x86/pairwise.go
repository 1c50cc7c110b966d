package main

import (
	b "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/eckart-go/eckart/internal/kernel/gen"
)

// chains is how many vectors go through a long series side by side.
const chains = 4

func (s virtual) exp() {
	s.text("exp", "func(x, y []float64, offset, less float64, table *float64)")
	i, table := counter(), integer("table")
	x, y := s.element(base("x"), i), s.element(base("y"), i)
	offset, less := s.broadcast(argument("offset")), s.broadcast(argument("less"))
	constant := func(row int) op.Mem { return at(table, row*gen.ExpRowBytes) }
	s.loop(i, length("x"), func() {
		var r, power, p [chains]reg.VecVirtual
		for c := range chains {
			r[c] = s.load(y.Offset(c * s.bytes))
			b.VADDPD(offset, r[c], r[c])
			b.VADDPD(x.Offset(c*s.bytes), r[c], r[c])
			b.VMAXPD(constant(gen.ExpLeast), r[c], r[c])
			b.VMINPD(s.zero(), r[c], r[c])
			power[c] = s.load(constant(gen.ExpRound))
			b.VFMADD231PD(constant(gen.ExpLog2E), r[c], power[c])
			n := s.vector()
			b.VSUBPD(constant(gen.ExpRound), power[c], n)
			b.VFMADD231PD(constant(gen.ExpHigh), n, r[c])
			b.VFMADD231PD(constant(gen.ExpLow), n, r[c])
			b.VPSLLQ(op.U8(52), power[c], power[c])
			p[c] = s.load(constant(gen.ExpSeries))
		}
		for term := 1; term < gen.ExpTerms; term++ {
			coefficient := s.load(constant(gen.ExpSeries + term))
			for c := range chains {
				b.VFMADD213PD(coefficient, r[c], p[c])
			}
		}
		for c := range chains {
			b.VMULPD(r[c], p[c], p[c])
			b.VSUBPD(less, power[c], r[c])
			b.VFMADD231PD(power[c], p[c], r[c])
			b.VMOVUPD(r[c], x.Offset(c*s.bytes))
		}
		advance(i, (chains-1)*s.lanes())
	})
}

func (s virtual) addMin() {
	s.text("addMin", "func(sum, x []float64, most float64)")
	i := counter()
	sum, x, most := s.element(base("sum"), i), s.element(base("x"), i), s.broadcast(argument("most"))
	s.loop(i, length("sum"), func() {
		for c := range chains {
			v := s.vector()
			b.VMINPD(x.Offset(c*s.bytes), most, v)
			b.VADDPD(sum.Offset(c*s.bytes), v, v)
			b.VMOVUPD(v, sum.Offset(c*s.bytes))
		}
		advance(i, (chains-1)*s.lanes())
	})
}
