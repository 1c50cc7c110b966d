package main

import (
	b "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// virtual is a unit that leaves the choice of vector registers to avo.
type virtual struct{ unit }

func (s virtual) text(stem, signature string) { text(stem+s.name, b.NOSPLIT, signature) }

func (s virtual) vector() reg.VecVirtual {
	if s.isa == avx512 {
		return b.ZMM()
	}
	return b.YMM()
}

func (s virtual) zero() reg.VecVirtual {
	v := s.vector()
	b.VXORPS(v, v, v)
	return v
}

func (s virtual) zeros(n int) []reg.VecVirtual {
	v := make([]reg.VecVirtual, n)
	for i := range v {
		v[i] = s.zero()
	}
	return v
}

func (s virtual) load(from op.Op) reg.VecVirtual {
	v := s.vector()
	s.move(from, v)
	return v
}

func (s virtual) broadcast(from op.Op) reg.VecVirtual {
	v := s.vector()
	s.unit.broadcast(from, v)
	return v
}

// splat fills a register with the float64 whose bits are in word.
func (s virtual) splat(word reg.Register) reg.VecVirtual {
	low := b.XMM()
	b.VMOVQ(word, low)
	return s.broadcast(low)
}

// result folds v into the function's i-th result.
func (s virtual) result(i int, v reg.VecVirtual, combine func(...op.Op)) {
	b.VMOVSD(s.fold(v, s.vector(), combine), address(b.ReturnIndex(i)))
}

func counter() reg.Register {
	i := b.GP64()
	b.XORQ(i, i)
	return i
}

func (s virtual) element(base, i reg.Register) op.Mem { return indexed(base, i, s.size) }

// loop runs body for each vector from element i up to n.
func (s virtual) loop(i, n reg.Register, body func()) {
	top, test := newLabel(), newLabel()
	b.JMP(test)
	place(top)
	body()
	b.ADDQ(op.U8(s.lanes()), i)
	place(test)
	b.CMPQ(i, n)
	b.JLT(top)
}
