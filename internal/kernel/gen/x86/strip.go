package main

import (
	b "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// strip writes a kernel.Strip. It walks along the columns of c one tile at a
// time, with the tile in registers while the inner dimension runs.
type strip struct {
	unit
	out   unit // the type of c
	name  string
	group int  // integers in each word, or 0 for floating point
	fused bool // whether one instruction multiplies pairs and adds them
	// folded makes it kernel.Narrow.Folded.
	folded bool
}

// stripState is what a strip keeps from one tile to the next.
type stripState struct {
	rowOffsets                               []reg.Register
	columns, stepsLeft, b, c, spill, hasBeta op.Mem
	aStep, bStep, bPanel, cStep              op.Mem
	ahead, aheadStep, aheadSkip              op.Mem
}

func field(name string) op.Mem { return argument("s", name) }

func (s strip) sum(i, v int) int { return i*panelVectors + v }

// spare numbers the registers that the tile leaves free.
func (s strip) spare(i int) int { return s.rows*panelVectors + i }

func (s strip) generate() {
	c := s.out.goType()
	s.begin(s.name, "func(s Shape, alpha "+c+", a, b []$, beta "+c+", c []"+c+")")
	st := s.setUp()
	top, next, edge := newLabel(), newLabel(), newLabel()
	place(top)
	s.prefetchC(st)
	for vectors := panelVectors; vectors >= 1; vectors-- {
		narrower := newLabel()
		if vectors > 1 {
			b.CMPQ(st.columns, op.I32((vectors-1)*s.lanes()))
			b.JLE(narrower)
		}
		s.accumulate(st, vectors)
		s.finishWhole(st, vectors, next)
		s.spillTile(st, vectors)
		if vectors > 1 {
			b.JMP(edge)
			place(narrower)
		}
	}
	place(edge)
	s.finishSpilled(st)
	place(next)
	b.ADDQ(copyOf(st.bPanel), st.b)
	b.ADDQ(op.I32(panelVectors*s.lanes()*s.out.size), st.c)
	b.SUBQ(op.I32(panelVectors*s.lanes()), st.columns)
	b.JGT(top)
}

func (s strip) setUp() *stripState {
	step := func(name string) op.Mem { return local(s.inBytes(copyOf(field(name)))) }
	st := &stripState{
		columns: local(copyOf(field("N"))), b: local(base("b")), c: local(base("c")),
		aStep: step("AStep"), bStep: step("BStep"), bPanel: step("BPanel"),
		aheadStep: step("AheadStep"), aheadSkip: field("AheadBytes"), stepsLeft: b.AllocLocal(8),
		cStep: local(s.out.inBytes(copyOf(field("CRow")))),
	}
	spill := b.GP64()
	b.LEAQ(b.AllocLocal(s.rows*panelVectors*s.bytes+64).Offset(63), spill)
	b.ANDQ(op.I32(-64), spill)
	st.spill = local(spill)

	// Doubling the bits of beta drops its sign.
	beta := b.GP64()
	if s.out.size == 8 {
		b.MOVQ(argument("beta"), beta)
		b.ADDQ(beta, beta)
	} else {
		b.MOVL(argument("beta"), beta.As32())
		b.ADDL(beta.As32(), beta.As32())
	}
	st.hasBeta = local(beta)

	ahead := s.inBytes(copyOf(field("Ahead")))
	b.ADDQ(base("a"), ahead)
	st.ahead = local(ahead)

	// Rows past the last one read the first again, and are not stored.
	rowStep, zero := s.inBytes(copyOf(field("ARow"))), b.GP64()
	b.XORL(zero.As32(), zero.As32())
	for i := 1; i < s.rows; i++ {
		offset := b.GP64()
		b.IMUL3Q(op.U8(i), rowStep, offset)
		b.CMPQ(field("M"), op.I8(i))
		b.CMOVQLE(zero, offset)
		st.rowOffsets = append(st.rowOffsets, offset)
	}
	return st
}

func (s strip) prefetchC(st *stripState) {
	c, width := copyOf(st.c), panelVectors*s.lanes()*s.out.size
	repeat(copyOf(field("M")), func() {
		prefetch(at(c, 0), width)
		b.PREFETCHT0(at(c, width-1))
		b.ADDQ(st.cStep, c)
	})
}

// accumulate sums the products of one tile.
func (s strip) accumulate(st *stripState, vectors int) {
	for i := range s.rows {
		for v := range vectors {
			s.zero(s.sum(i, v))
		}
	}
	if s.folded {
		s.accumulateFolded(st, vectors)
		return
	}
	if s.group == 4 {
		signs := b.GP32()
		b.MOVL(op.U32(0x80808080), signs)
		b.VPBROADCASTD(signs, s.vec(s.spare(5)))
	}
	a, panel, round, done := base("a"), copyOf(st.b), newLabel(), newLabel()
	b.MOVQ(copyOf(field("K")), st.stepsLeft)
	if vectors == panelVectors {
		s.unrolledRounds(st, a, panel, true, done)
		s.unrolledRounds(st, a, panel, false, done)
	}
	aStep, bStep := copyOf(st.aStep), copyOf(st.bStep)
	place(round)
	steps, ahead := copyOf(op.I32(s.rows)), copyOf(st.aheadSkip)
	b.CMPQ(steps, st.stepsLeft)
	b.CMOVQGT(st.stepsLeft, steps)
	b.ADDQ(st.ahead, ahead)
	b.MOVQ(ahead, st.ahead)
	repeat(steps, func() {
		s.step(st, at(a, 0), at(panel, 0), vectors)
		b.PREFETCHT1(at(ahead, 0))
		b.ADDQ(st.aheadStep, ahead)
		b.ADDQ(aStep, a)
		b.ADDQ(bStep, panel)
	})
	b.SUBQ(op.I8(s.rows), st.stepsLeft)
	b.JGT(round)
	place(done)
}

// unrolledRounds does the whole rounds of steps if b is a panel, and if packed is set
// only if a is one too. It jumps to done if no step is left. These are the usual
// operands, and the general loop's bookkeeping would cost up to a fifth of their speed.
func (s strip) unrolledRounds(st *stripState, a, panel reg.Register, packed bool, done op.LabelRef) {
	row, other := panelVectors*s.bytes, newLabel()
	b.CMPQ(st.bStep, op.I32(row))
	b.JNE(other)
	aStep := copyOf(st.aStep)
	if packed {
		b.CMPQ(aStep, op.I32(row))
		b.JNE(other)
	}
	left, ahead := copyOf(st.stepsLeft), copyOf(st.ahead)
	countDown(left, s.rows, func() {
		b.ADDQ(st.aheadSkip, ahead)
		line := copyOf(ahead)
		for p := range s.rows {
			if packed {
				s.step(st, at(a, p*row), at(panel, p*row), panelVectors)
			} else {
				s.step(st, at(a, 0), at(panel, p*row), panelVectors)
				b.ADDQ(aStep, a)
			}
			if b.PREFETCHT1(at(line, 0)); p < s.rows-1 {
				b.ADDQ(st.aheadStep, line)
			}
		}
		if advance(panel, s.rows*row); packed {
			advance(a, s.rows*row)
		}
	})
	b.MOVQ(ahead, st.ahead)
	b.MOVQ(left, st.stepsLeft)
	b.TESTQ(left, left)
	b.JEQ(done)
	place(other)
}

// step adds one outer product to the tile.
func (s strip) step(st *stripState, a, panel op.Mem, vectors int) {
	columns := make([]op.Op, vectors)
	product := s.vec(s.spare(4))
	for v := range columns {
		columns[v] = s.vec(s.spare(v))
		switch from := panel.Offset(v * s.bytes); {
		case s.group == 4:
			// VPDPBUSD takes one operand as signed.
			b.VPXORD(from, s.vec(s.spare(5)), columns[v])
		case s.group == 2 && s.isa == avx2 && v == panelVectors-1:
			columns[v] = from
		default:
			s.move(from, columns[v])
		}
	}
	if s.isa == avx2 {
		product = s.vec(s.spare(panelVectors - 1))
	}
	entry := s.vec(s.spare(3))
	for i := range s.rows {
		from := a
		if i > 0 {
			from = from.Idx(st.rowOffsets[i-1], 1)
		}
		s.broadcast(from, entry)
		for v, column := range columns {
			switch sum := s.vec(s.sum(i, v)); s.group {
			case 4:
				b.VPDPBUSD(column, entry, sum)
			case 2:
				if s.fused {
					b.VPDPWSSD(column, entry, sum)
					break
				}
				b.VPMADDWD(column, entry, product)
				b.VPADDD(product, sum, sum)
			default:
				s.fma(column, entry, sum)
			}
		}
	}
}

// finishWhole stores the tile from its registers and jumps to next, unless it
// is cut short by an edge of c.
func (s strip) finishWhole(st *stripState, vectors int, next op.LabelRef) {
	cut := newLabel()
	b.CMPQ(field("M"), op.I8(s.rows))
	b.JLT(cut)
	b.CMPQ(st.columns, op.I32(vectors*s.lanes()))
	b.JLT(cut)
	out, halves := s.out, s.out.size/s.size
	sum, alpha, beta := s.spare(0), s.vec(s.spare(1)), s.vec(s.spare(2))
	out.broadcast(argument("alpha"), alpha)
	out.broadcast(argument("beta"), beta)
	c, rowStep := copyOf(st.c), copyOf(st.cStep)
	update := func(add bool) {
		for i := range s.rows {
			for v := range vectors * halves {
				from, entry := s.vec(s.sum(i, v/halves)), at(c, v*s.bytes)
				if halves == 2 {
					s.widen(s.half(s.sum(i, v/2), v%2, sum), sum)
					from = s.vec(sum)
				}
				out.mul(alpha, from, s.vec(sum))
				if add {
					out.fma(entry, beta, s.vec(sum))
				}
				out.store(sum, entry, false)
			}
			b.ADDQ(rowStep, c)
		}
		b.JMP(next)
	}
	ifNonzero(st.hasBeta, func() { update(true) })
	update(false)
	place(cut)
}

// widen converts half a vector of integer sums to float64.
func (s strip) widen(from op.Op, to int) { b.VCVTDQ2PD(from, s.vec(to)) }

func (s strip) spillTile(st *stripState, vectors int) {
	spill := copyOf(st.spill)
	for i := range s.rows {
		for v := range vectors {
			s.move(s.vec(s.sum(i, v)), at(spill, s.sum(i, v)*s.bytes))
		}
	}
}

// finishSpilled stores any tile from the stack, with finishWhole's arithmetic.
func (s strip) finishSpilled(st *stripState) {
	const sum, old, alpha, beta = 0, 1, 2, 3
	out := s.out
	out.broadcast(argument("alpha"), out.vec(alpha))
	out.broadcast(argument("beta"), out.vec(beta))
	n := copyOf(op.I32(panelVectors * s.lanes()))
	b.CMPQ(n, st.columns)
	b.CMOVQGT(st.columns, n)
	spillColumn, cColumn := local(copyOf(st.spill)), copyOf(st.c)
	out.sweep(n, 1, func(_ int, masked bool) {
		from, c := copyOf(spillColumn), copyOf(cColumn)
		repeat(copyOf(field("M")), func() {
			if s.size == out.size {
				out.load(at(from, 0), sum, false)
			} else {
				s.widen(at(from, 0), sum)
			}
			out.mul(out.vec(alpha), out.vec(sum), out.vec(sum))
			ifNonzero(st.hasBeta, func() {
				out.load(at(c, 0), old, masked)
				out.fma(out.vec(old), out.vec(beta), out.vec(sum))
			})
			out.store(sum, at(c, 0), masked)
			b.ADDQ(op.I32(panelVectors*s.bytes), from)
			b.ADDQ(st.cStep, c)
		})
		b.ADDQ(op.I32(out.lanes()*s.size), spillColumn)
	}, cColumn)
}
