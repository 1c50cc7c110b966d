package main

import (
	"fmt"

	b "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	sliceLanes = 4
	sliceBytes = 2 + 2*sliceLanes
)

// sliced writes the products with a sparse tile. They wait on the lines of x,
// so AVX2 serves AVX-512 too.
func sliced() {
	for _, p := range []precision{double, single} {
		for _, e := range []stored{{"Wide", 8}, {"Narrow", 4}, {"Common", 0}} {
			virtual{unit{avx2, p}}.sliced(e)
		}
		virtual{unit{avx2, p}}.turnLines()
	}
}

func (s virtual) sliced(e stored) {
	s.text(fmt.Sprint("sliced", e.name, 8*s.size), "func(slices *byte, count int, lines *uint16, values, x, y, ahead *byte, aheadStep int)")
	if s.size == 4 {
		defer flushSubnormals()()
	}
	slices, count, lines, values, x, y := integer("slices"), integer("count"), integer("lines"), integer("values"), integer("x"), integer("y")
	ahead, aheadStep := integer("ahead"), integer("aheadStep")
	var common reg.VecVirtual
	if e.size == 0 {
		common = s.broadcast(at(values, 0))
	}
	countDown(count, 1, func() {
		var sums [sliceLanes][]reg.VecVirtual
		for lane := range sums {
			sums[lane] = s.zeros(width / s.lanes())
		}
		// The lines of y come in no order that the hardware could foresee.
		s.eachLine(at(slices, 2), y, func(_ int, line op.Mem) { b.PREFETCHT0(line) })
		steps := b.GP64()
		b.MOVWQZX(at(slices, 0), steps)
		repeat(steps, func() {
			b.PREFETCHT0(at(lines, 2*streamAhead))
			b.PREFETCHT2(at(ahead, 0))
			b.ADDQ(aheadStep, ahead)
			value := s.laneValues(e, values)
			s.eachLine(at(lines, 0), x, func(lane int, line op.Mem) {
				factor := value(lane)
				for h, sum := range sums[lane] {
					if factor == nil {
						s.add(line.Offset(h*s.bytes), sum, sum)
					} else {
						s.fma(line.Offset(h*s.bytes), factor, sum)
					}
				}
			})
			advance(lines, 2*sliceLanes)
			if e.size > 0 {
				b.PREFETCHT0(at(values, e.size*streamAhead))
				advance(values, e.size*sliceLanes)
			}
		})
		s.eachLine(at(slices, 2), y, func(lane int, line op.Mem) {
			for h, sum := range sums[lane] {
				to := line.Offset(h * s.bytes)
				total := s.load(to)
				if common == nil {
					s.add(sum, total, total)
				} else {
					s.fma(sum, common, total)
				}
				s.move(total, to)
			}
		})
		b.PREFETCHT0(at(slices, streamAhead))
		advance(slices, sliceBytes)
	})
}

// eachLine visits the line of a panel that each lane names. Loads are what the
// loop is short of, so each takes two numbers.
func (s virtual) eachLine(numbers op.Mem, panel reg.Register, visit func(lane int, line op.Mem)) {
	for lane := 0; lane < sliceLanes; lane += 2 {
		low, high := b.GP64(), b.GP64()
		b.MOVL(numbers.Offset(2*lane), high.As32())
		b.MOVWLZX(high.As16(), low.As32())
		b.SHRL(op.U8(16), high.As32())
		for i, number := range []reg.GPVirtual{low, high} {
			if s.size == 8 {
				b.ADDL(number.As32(), number.As32())
			}
			visit(lane+i, indexed(panel, number, 8))
		}
	}
}

// laneValues returns a way to fill a register with each value of a step, which
// gives nil if the values are common.
func (s virtual) laneValues(e stored, values reg.Register) func(lane int) reg.VecVirtual {
	switch e.size {
	case 0:
		return func(int) reg.VecVirtual { return nil }
	case s.size:
		return func(lane int) reg.VecVirtual { return s.broadcast(at(values, lane*e.size)) }
	}
	all, spread := s.vector(), b.VPERMPD
	if s.size == 8 {
		b.VCVTPS2PD(at(values, 0), all)
	} else {
		b.VCVTPD2PSY(at(values, 0), all.AsX())
		b.VINSERTF128(op.U8(1), all.AsX(), all, all)
		spread = b.VPERMILPS
	}
	return func(lane int) reg.VecVirtual {
		v := s.vector()
		spread(op.U8(0x55*lane), all, v)
		return v
	}
}

func (s virtual) turnLines() {
	s.text(fmt.Sprint("turnLines", 8*s.size), "func(lines *byte, count int, factor, offset *float64, shifts, totals *byte)")
	if s.size == 4 {
		defer flushSubnormals()()
	}
	lines, count, factor, offset := integer("lines"), integer("count"), integer("factor"), integer("offset")
	shifts, totals := s.line(integer("shifts")), s.zeros(width/s.lanes())
	next := func(from reg.Register) reg.VecVirtual {
		defer advance(from, 8)
		if s.size == 8 {
			return s.broadcast(at(from, 0))
		}
		low := b.XMM()
		b.VMOVSD(at(from, 0), low)
		b.VCVTPD2PSX(low, low)
		return s.broadcast(low)
	}
	countDown(count, 1, func() {
		f, u, line := next(factor), next(offset), s.line(lines)
		for h, v := range line {
			s.fma(u, shifts[h], v)
			s.mul(f, v, v)
			s.fma(u, v, totals[h])
		}
		s.storeLine(line, lines)
		advance(lines, width*s.size)
	})
	s.storeLine(totals, integer("totals"))
}

// flushSubnormals makes subnormal numbers count as zero until restore. Some
// CPUs take a hundred times as long over them.
func flushSubnormals() (restore func()) {
	const flushResults, flushOperands = 1 << 15, 1 << 6
	modes, mode := b.AllocLocal(8), b.GP32()
	b.VSTMXCSR(modes)
	b.MOVL(modes, mode)
	b.ORL(op.U32(flushResults|flushOperands), mode)
	b.MOVL(mode, modes.Offset(4))
	b.VLDMXCSR(modes.Offset(4))
	return func() { b.VLDMXCSR(modes) }
}
