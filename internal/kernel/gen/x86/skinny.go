package main

import (
	b "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// stored is the type of a matrix's entries.
type stored struct {
	name string
	size int
}

// plain is float64 entries from which nothing is subtracted.
var plain = stored{"Plain", 8}

func (s virtual) skinny() {
	elements := []stored{{"Float64", 8}, {"Float32", 4}, {"Uint8", 1}, {"Int8", 1}}
	for _, e := range elements {
		s.dot(e)
		s.axpy(e)
		s.moments(e)
	}
	if s.isa == avx2 {
		s.dot(plain)
		s.axpy(plain)
	}
	narrow := virtual{unit{s.isa, single}}
	narrow.dotSingle()
	narrow.axpySingle()
	for _, e := range elements[:2] {
		s.gather(e)
		s.scatter(e)
		s.narrow(e)
	}
}

// centred loads a register of entries as float64 and subtracts centre.
func (s virtual) centred(e stored, from op.Mem, centre op.Op) reg.VecVirtual {
	if e == plain {
		return s.load(from)
	}
	v := s.vector()
	half := v.AsX()
	if s.isa == avx512 {
		half = v.AsY()
	}
	switch e.name {
	case "Float64":
		b.VMOVUPD(from, v)
	case "Float32":
		b.VCVTPS2PD(from, v)
	case "Uint8":
		b.VPMOVZXBD(from, half)
		b.VCVTDQ2PD(half, v)
	case "Int8":
		b.VPMOVSXBD(from, half)
		b.VCVTDQ2PD(half, v)
	}
	b.VSUBPD(centre, v, v)
	return v
}

// addTo adds v to memory, and destroys it.
func addTo(v reg.VecVirtual, to op.Mem) {
	b.VADDPD(to, v, v)
	b.VMOVUPD(v, to)
}
