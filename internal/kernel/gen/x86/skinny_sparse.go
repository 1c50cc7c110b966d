package main

import (
	b "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const sparseSignature = "func(offsets *int, rows int, indices *int32, values *byte, ahead int, x *float64, xStride int, t *float64, tStride int, extra *[8]float64)"

// width is the number of vectors in a sparse product: a cache line of them.
const width = 8

// streamAhead is how many entries ahead the matrix itself is prefetched. The
// hardware would follow it too late, being busy with the rows of x.
const streamAhead = 512

// walk holds the registers of a pass over the rows of a CSR matrix.
type walk struct {
	virtual
	entry                                                stored
	offsets, rows, indices, later, values, x, xStride, t reg.Register
}

func (s virtual) newWalk(name string, e stored) walk {
	s.text(name+e.name, sparseSignature)
	w := walk{s, e, integer("offsets"), integer("rows"), integer("indices"), integer("ahead"), integer("values"), integer("x"), integer("xStride"), integer("t")}
	b.ADDQ(w.indices, w.later)
	return w
}

// line loads width values.
func (s virtual) line(from reg.Register) []reg.VecVirtual {
	v := make([]reg.VecVirtual, width/s.lanes())
	for h := range v {
		v[h] = s.load(at(from, h*s.bytes))
	}
	return v
}

func (s virtual) storeLine(v []reg.VecVirtual, to reg.Register) {
	for h := range v {
		s.move(v[h], at(to, h*s.bytes))
	}
}

// entries visits the entries of the current row two at a time, with the value
// in every lane and the matching row of x.
func (w walk) entries(visit func(turn int, value reg.VecVirtual, x op.Mem)) {
	next, count := copyOf(at(w.offsets, 0)), copyOf(at(w.offsets, 8))
	b.SUBQ(next, count)
	rowOfX := func(indices reg.Register, turn int) op.Mem {
		j := b.GP64()
		b.MOVLQSX(indexed(indices, next, 4).Offset(4*turn), j)
		b.IMULQ(w.xStride, j)
		return indexed(w.x, j, 1)
	}
	for _, step := range []int{2, 1} {
		countDown(count, step, func() {
			for turn := range step {
				b.PREFETCHT0(rowOfX(w.later, turn))
				visit(turn, w.value(indexed(w.values, next, w.entry.size).Offset(turn*w.entry.size)), rowOfX(w.indices, turn))
			}
			if step == 2 {
				b.PREFETCHT0(indexed(w.values, next, w.entry.size).Offset(streamAhead * w.entry.size))
				b.PREFETCHT0(indexed(w.indices, next, 4).Offset(streamAhead * 4))
			}
			advance(next, step)
		})
	}
}

func (w walk) value(from op.Mem) reg.VecVirtual {
	if w.entry.size == 8 {
		return w.broadcast(from)
	}
	low := b.XMM()
	b.VMOVSS(from, low)
	b.VCVTSS2SD(low, low, low)
	return w.broadcast(low)
}

func (w walk) nextRow() {
	advance(w.offsets, 8)
	b.ADDQ(integer("tStride"), w.t)
}

func (s virtual) gather(e stored) {
	w := s.newWalk("gather", e)
	countDown(w.rows, 1, func() {
		sums := [2][]reg.VecVirtual{w.line(integer("extra")), w.zeros(width / w.lanes())}
		w.entries(func(turn int, value reg.VecVirtual, x op.Mem) {
			for h, sum := range sums[turn] {
				b.VFMADD231PD(x.Offset(h*w.bytes), value, sum)
			}
		})
		for h, sum := range sums[0] {
			b.VADDPD(sums[1][h], sum, sum)
		}
		w.storeLine(sums[0], w.t)
		w.nextRow()
	})
}

func (s virtual) scatter(e stored) {
	w := s.newWalk("scatter", e)
	total := w.line(integer("extra"))
	countDown(w.rows, 1, func() {
		factors := w.line(w.t)
		for h, factor := range factors {
			b.VADDPD(factor, total[h], total[h])
		}
		w.entries(func(_ int, value reg.VecVirtual, x op.Mem) {
			for h, factor := range factors {
				sum := w.load(x.Offset(h * w.bytes))
				b.VFMADD231PD(factor, value, sum)
				b.VMOVUPD(sum, x.Offset(h*w.bytes))
			}
		})
		w.nextRow()
	})
	w.storeLine(total, integer("extra"))
}
