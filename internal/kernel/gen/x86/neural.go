package main

import (
	b "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
)

func (s virtual) neural() {
	s.adam()
	s.rectify()
	s.gate()
	s.standardizeBytes()
}

func (s virtual) adam() {
	s.text("adam", "func(w, slope, m, v []float32, rate, epsilon, newMean, newSquare, floor float32)")
	i := counter()
	w, g, m, v := s.element(base("w"), i), s.element(base("slope"), i), s.element(base("m"), i), s.element(base("v"), i)
	scalar := func(name string) op.Op { return s.broadcast(argument(name)) }
	rate, epsilon, newMean, newSquare, floor := scalar("rate"), scalar("epsilon"), scalar("newMean"), scalar("newSquare"), scalar("floor")
	s.loop(i, length("w"), func() {
		gradient, mean, square, change := s.vector(), s.load(m), s.load(v), s.vector()
		b.VADDPS(g, floor, gradient)
		b.VSUBPS(mean, gradient, change)
		b.VFMADD231PS(change, newMean, mean)
		b.VFMSUB213PS(square, gradient, gradient)
		b.VFMADD231PS(gradient, newSquare, square)
		b.VMOVUPS(mean, m)
		b.VMOVUPS(square, v)
		b.VSQRTPS(square, square)
		b.VADDPS(epsilon, square, square)
		b.VDIVPS(square, mean, mean)
		b.VFNMADD213PS(w, rate, mean)
		b.VMOVUPS(mean, w)
	})
}

func (s virtual) rectify() {
	s.text("rectify", "func(x []float32)")
	i := counter()
	x, zero := s.element(base("x"), i), s.zero()
	s.loop(i, length("x"), func() {
		// The operand in memory wins if either is NaN, so a NaN is passed on.
		value := s.vector()
		b.VMAXPS(x, zero, value)
		b.VMOVUPS(value, x)
	})
}

func (s virtual) gate() {
	s.text("gate", "func(delta, x []float32)")
	i := counter()
	delta, x, zero := s.element(base("delta"), i), s.element(base("x"), i), s.zero()
	s.loop(i, length("delta"), func() {
		const less = 0x11
		open := s.vector()
		b.VCMPPS(op.U8(less), x, zero, open)
		b.VANDPS(delta, open, open)
		b.VMOVUPS(open, delta)
	})
}

func (s virtual) standardizeBytes() {
	s.text("standardizeBytes", "func(dst []float32, src []uint8, mean, factor []float32)")
	i := counter()
	dst, src, mean, factor := s.element(base("dst"), i), indexed(base("src"), i, 1), s.element(base("mean"), i), s.element(base("factor"), i)
	s.loop(i, length("src"), func() {
		value := s.vector()
		b.VPMOVZXBD(src, value)
		b.VCVTDQ2PS(value, value)
		b.VSUBPS(mean, value, value)
		b.VMULPS(factor, value, value)
		b.VMOVUPS(value, dst)
	})
}
