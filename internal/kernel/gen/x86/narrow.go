package main

import (
	b "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// byPairs writes the loops of a kernel that packs k pairs of rows for float32,
// each into height rows. It calls begin for each vector of columns, and then body
// for each pair. The named arrays, of elements of a size, move with the columns.
func (u unit) byPairs(height, size int, names []string, begin func(columns []reg.Register), body func(columns []reg.Register, upper, lower, to op.Mem)) {
	lanes := u.bytes / 4
	src, dst, rowStep := base("src"), base("dst"), u.inBytes(integer("stride"))
	panelStep, n := local(single.inBytes(integer("panel"))), local(integer("n"))
	ahead := lookahead(rowStep)
	b.ADDQ(ahead, ahead) // k counts pairs
	var columns []reg.Register
	for _, name := range names {
		columns = append(columns, base(name))
	}
	top, done := newLabel(), newLabel()
	place(top)
	for v := range panelVectors {
		begin(columns)
		from, to := copyOf(src), copyOf(dst)
		repeat(integer("k"), func() {
			body(columns, at(from, 0), at(from, 0).Idx(rowStep, 1), at(to, v*u.bytes))
			for range 2 {
				for line := 0; line < lanes*u.size; line += 64 {
					b.PREFETCHT0(at(from, line).Idx(ahead, 1))
				}
				b.ADDQ(rowStep, from)
			}
			advance(to, height*panelVectors*u.bytes)
		})
		advance(src, lanes*u.size)
		for _, array := range columns {
			advance(array, lanes*size)
		}
		b.SUBQ(op.I32(lanes), n)
		b.JLE(done)
	}
	b.ADDQ(panelStep, dst)
	b.JMP(top)
	place(done)
}

// mix writes a kernel.mixFunc.
func mix(u unit) {
	const shift, scale, turn, x, y, out = 0, 2, 4, 8, 9, 10
	u.begin(u.symbol("mix"), "func(k, n int, src []$, stride int, dst []float32, panel int, shift, scale, turns []float64)")
	wide, half := unit{u.isa, double}, xmm
	if u.isa == avx512 {
		half = ymm
	}
	var turns reg.Register
	u.byPairs(2, 8, []string{"shift", "scale"}, func(columns []reg.Register) {
		for h := range 2 {
			wide.load(at(columns[0], h*u.bytes), shift+h, false)
			wide.load(at(columns[1], h*u.bytes), scale+h, false)
		}
		turns = base("turns")
	}, func(_ []reg.Register, upper, lower, to op.Mem) {
		for i := range 4 {
			wide.broadcast(at(turns, 8*i), u.vec(turn+i))
		}
		advance(turns, 4*8)
		for h := range 2 {
			for i, row := range []op.Mem{upper, lower} {
				u.loadDouble(row.Offset(h*wide.lanes()*u.size), x+i, false)
				wide.sub(u.vec(shift+h), u.vec(x+i), u.vec(x+i))
				wide.mul(u.vec(scale+h), u.vec(x+i), u.vec(x+i))
			}
			for i := range 2 {
				wide.mul(u.vec(turn+2*i), u.vec(x), u.vec(out))
				wide.fma(u.vec(turn+2*i+1), u.vec(y), u.vec(out))
				if u.isa == avx512 {
					b.VCVTPD2PS(u.vec(out), half(out))
				} else {
					b.VCVTPD2PSY(u.vec(out), half(out))
				}
				b.VMOVUPS(half(out), to.Offset(i*panelVectors*u.bytes+h*u.bytes/2))
			}
		}
	})
}

// quantize rounds each pair of rows to one row of words.
func quantize(u unit) {
	const shift, scale, low, x = 0, 1, 2, 3
	u.begin("quantize"+u.name, "func(k, n int, src []float32, stride int, dst []float32, panel int, shift, scale, dither []float32, offsets []int32)")
	b.VMOVQ(copyOf(op.I32(0xffff)), xmm(low))
	b.VPBROADCASTD(xmm(low), u.vec(low))
	var offsets reg.Register
	u.byPairs(1, 4, []string{"shift", "scale", "dither"}, func(columns []reg.Register) {
		u.load(at(columns[0], 0), shift, false)
		u.load(at(columns[1], 0), scale, false)
		offsets = base("offsets")
	}, func(columns []reg.Register, upper, lower, to op.Mem) {
		for i, row := range []op.Mem{upper, lower} {
			offset := b.GP64()
			b.MOVLQSX(at(offsets, 4*i), offset)
			u.load(row, x+i, false)
			u.sub(u.vec(shift), u.vec(x+i), u.vec(x+i))
			b.VFMADD213PS(indexed(columns[2], offset, 4), u.vec(scale), u.vec(x+i))
			b.VCVTPS2DQ(u.vec(x+i), u.vec(x+i))
		}
		advance(offsets, 2*4)
		b.VANDPS(u.vec(low), u.vec(x), u.vec(x))
		b.VPSLLD(op.U8(16), u.vec(x+1), u.vec(x+1))
		u.or(u.vec(x+1), u.vec(x), u.vec(x))
		u.store(x, to, false)
	})
}

func axpyEach(u unit) {
	const alpha, term, sum = 0, 1, 2
	u.begin(u.symbol("axpyEach"), "func(alpha float64, x []$, factors, y []float64)")
	wide := unit{u.isa, double}
	wide.broadcast(argument("alpha"), u.vec(alpha))
	x, factors, y := base("x"), base("factors"), base("y")
	consume(length("x"), 2*wide.lanes(), func() {
		for v := range 2 {
			u.loadDouble(at(x, v*wide.lanes()*u.size), term, false)
			wide.load(at(y, v*u.bytes), sum, false)
			wide.mul(at(factors, v*u.bytes), u.vec(term), u.vec(term))
			wide.fma(u.vec(term), u.vec(alpha), u.vec(sum))
			wide.store(sum, at(y, v*u.bytes), false)
		}
		advance(x, 2*wide.lanes()*u.size)
		advance(factors, 2*u.bytes)
		advance(y, 2*u.bytes)
	})
}

// accumulateFolded adds (a₀ + b₁)(a₁ + b₀) to the tile for each two words. The
// loads leave no room for a general loop, so all distances are those of panels.
func (s strip) accumulateFolded(st *stripState, vectors int) {
	const unroll = 4
	first, second, x, y := s.vec(s.spare(0)), s.vec(s.spare(1)), s.vec(s.spare(2)), s.vec(s.spare(3))
	a, panel, ahead, left := base("a"), copyOf(st.b), s.inBytes(copyOf(field("Ahead"))), copyOf(field("K"))
	next := panelVectors * s.bytes
	countDown(left, unroll, func() {
		for word := 0; word < unroll*next; word += 2 * next {
			for i := range s.rows {
				s.broadcast(at(a, word+i*s.size), first)
				s.broadcast(at(a, word+next+i*s.size), second)
				for v := range vectors {
					b.VPADDW(at(panel, word+next+v*s.bytes), first, x)
					b.VPADDW(at(panel, word+v*s.bytes), second, y)
					b.VPMADDWD(x, y, x)
					b.VPADDD(x, s.vec(s.sum(i, v)), s.vec(s.sum(i, v)))
				}
			}
		}
		b.PREFETCHT1(at(a, 0).Idx(ahead, 1))
		advance(a, unroll*next)
		advance(panel, unroll*next)
	})
}

func narrow() {
	for _, set := range []isa{avx2, avx512} {
		mix(unit{set, double})
		mix(unit{set, single})
		quantize(unit{set, single})
	}
	axpyEach(unit{avx2, double}) // these wait on memory, so they serve AVX-512 too
	axpyEach(unit{avx2, single})
	strip{unit: unit{avx2, single}, out: unit{avx2, double}, name: "multiplyFoldedAVX2", group: 2, folded: true}.generate()
	strip{unit: unit{avx512, single}, out: unit{avx512, double}, name: "multiplyPairsVNNI", group: 2, fused: true}.generate()
}
