package main

import (
	b "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// lookahead returns the distance to the rows that the next call will read.
func lookahead(rowStep reg.Register) reg.Register {
	ahead := integer("k")
	b.IMULQ(rowStep, ahead)
	return ahead
}

// pack copies k rows into panels, and if centre is set also shifts each column
// and scales each row.
func pack(u unit, centre bool) {
	const shift, factor = 4, 8
	if centre {
		u.begin(u.symbol("centre"), "func(k, n int, src []$, stride int, dst []$, panel int, shift, scale []$)")
	} else {
		u.begin(u.symbol("pack"), "func(k, n int, src []$, stride int, dst []$, panel int)")
	}
	src, dst, rowStep := base("src"), base("dst"), u.inBytes(integer("stride"))
	panelStep, ahead := local(u.inBytes(integer("panel"))), lookahead(rowStep)
	pointers := []reg.Register{src}
	if centre {
		pointers = append(pointers, base("shift"))
	}
	u.sweep(integer("n"), panelVectors, func(count int, masked bool) {
		from, to := copyOf(src), copyOf(dst)
		var scale reg.Register
		if centre {
			scale = base("scale")
			for v := range count {
				u.load(at(pointers[1], v*u.bytes), shift+v, masked)
			}
		}
		repeat(integer("k"), func() {
			if centre {
				u.broadcast(at(scale, 0), u.vec(factor))
				b.ADDQ(op.I8(u.size), scale)
			}
			for v := range count {
				u.load(at(from, v*u.bytes), v, masked)
				if v*u.bytes%64 == 0 {
					b.PREFETCHT1(at(from, v*u.bytes).Idx(ahead, 1))
				}
				if centre {
					u.sub(u.vec(shift+v), u.vec(v), u.vec(v))
					u.mul(u.vec(factor), u.vec(v), u.vec(v))
				}
				u.store(v, at(to, v*u.bytes), false)
			}
			b.ADDQ(rowStep, from)
			b.ADDQ(op.I32(panelVectors*u.bytes), to)
		})
		if count == panelVectors {
			b.ADDQ(panelStep, dst)
		} else {
			b.ADDQ(op.I32(u.bytes), dst)
		}
	}, pointers...)
}

// tally adds k rows to the column sums of a kernel.Tally. Summing them apart
// first shortens the chain of roundings.
func tally(u unit) {
	u.begin(u.symbol("tally"), "func(k, n int, src []$, stride int, weights, origin, sum, squares, varies []float64)")
	const x, weighted, weight = 0, 1, 2
	wide, unroll := unit{u.isa, double}, u.bytes/16
	origin, sum, squares, varies := 3, 3+unroll, 3+2*unroll, 3+3*unroll
	src, rowStep := base("src"), u.inBytes(integer("stride"))
	ahead, n := lookahead(rowStep), integer("n")
	totals := []reg.Register{base("origin"), base("sum"), base("squares"), base("varies")}
	wide.sweep(n, unroll, func(count int, masked bool) {
		if masked {
			u.setMask(n)
		}
		for v := range count {
			wide.load(at(totals[0], v*u.bytes), origin+v, false)
			wide.zero(sum + v)
			wide.zero(squares + v)
			wide.zero(varies + v)
		}
		from, weights := copyOf(src), base("weights")
		repeat(integer("k"), func() {
			wide.broadcast(at(weights, 0), u.vec(weight))
			for v := range count {
				entry := at(from, v*wide.lanes()*u.size)
				u.loadDouble(entry, x, masked)
				if entry.Disp%64 == 0 {
					b.PREFETCHT0(entry.Idx(ahead, 1))
				}
				wide.sub(u.vec(origin+v), u.vec(x), u.vec(x))
				wide.mul(u.vec(x), u.vec(weight), u.vec(weighted))
				wide.add(u.vec(weighted), u.vec(sum+v), u.vec(sum+v))
				wide.fma(u.vec(weighted), u.vec(x), u.vec(squares+v))
				wide.or(u.vec(weighted), u.vec(varies+v), u.vec(varies+v))
			}
			b.ADDQ(rowStep, from)
			b.ADDQ(op.I8(8), weights)
		})
		for i, combine := range []func(...op.Op){wide.add, wide.add, wide.or} {
			for v := range count {
				total, part := at(totals[i+1], v*u.bytes), sum+i*unroll+v
				combine(total, u.vec(part), u.vec(part))
				wide.store(part, total, false)
			}
		}
		b.ADDQ(op.I32(count*wide.lanes()*u.size), src)
	}, totals...)
}

// loadDouble reads as many elements as make a vector of float64.
func (u unit) loadDouble(from op.Mem, to int, masked bool) {
	switch {
	case u.size == 8:
		u.load(from, to, masked)
	case !masked:
		b.VCVTPS2PD(from, u.vec(to))
	default:
		u.load(from, to, true)
		b.VCVTPS2PD(u.half(to, 0, to), u.vec(to))
	}
}

// packBytes interleaves each group of rows into one row of words, for k such
// groups and a whole number of vectors.
func packBytes(u unit, name string, group int) {
	const word, part, flip = 0, 1, 2
	u.begin(name, "func(k, n int, src []uint8, stride int, dst []float32, panel int, flip uint32)")
	u.broadcast(argument("flip"), u.vec(flip))
	src, dst, rowStep := base("src"), base("dst"), integer("stride")
	panelStep, ahead := u.inBytes(integer("panel")), lookahead(rowStep)
	b.IMUL3Q(op.U8(group), ahead, ahead)
	n := integer("n")
	for _, count := range []int{panelVectors, 1} {
		consume(n, count*u.lanes(), func() {
			from, to := copyOf(src), copyOf(dst)
			repeat(integer("k"), func() {
				for g := range group {
					b.PREFETCHT0(at(from, 0).Idx(ahead, 1))
					for v := range count {
						sum := u.vec(flip + 1 + v)
						b.VPMOVZXBD(at(from, v*u.lanes()), u.vec(word))
						if g == 0 {
							b.VXORPS(u.vec(word), u.vec(flip), sum)
							continue
						}
						b.VPSLLD(op.U8(g*32/group), u.vec(word), u.vec(part))
						b.VXORPS(u.vec(part), sum, sum)
					}
					b.ADDQ(rowStep, from)
				}
				for v := range count {
					u.store(flip+1+v, at(to, v*u.bytes), false)
				}
				b.ADDQ(op.I32(panelVectors*u.bytes), to)
			})
			b.ADDQ(op.I8(count*u.lanes()), src)
			if count == panelVectors {
				b.ADDQ(panelStep, dst)
			} else {
				b.ADDQ(op.I32(u.bytes), dst)
			}
		})
	}
}

// transpose turns one vector's worth of rows, four columns at a time. Loading
// the halves of each register apart leaves only shuffles within a half.
func transpose(u unit) {
	u.begin(u.symbol("transpose"), "func(k int, src []$, stride int, dst []$, width int)")
	rowStep, width, dst := u.inBytes(integer("stride")), u.inBytes(integer("width")), base("dst")
	half := u.lanes() / 2
	low, high, three := base("src"), b.GP64(), b.GP64()
	b.LEAQ(at(low, 0).Idx(rowStep, uint8(half)), high)
	b.LEAQ(at(rowStep, 0).Idx(rowStep, 2), three)
	row := func(p reg.Register, i int) op.Mem {
		return []op.Mem{at(p, 0), at(p, 0).Idx(rowStep, 1), at(p, 0).Idx(rowStep, 2), at(p, 0).Idx(three, 1)}[i]
	}
	consume(integer("k"), 4, func() {
		for i := range 4 {
			offset := i / half * 16
			u.move(row(low, i%half).Offset(offset), xmm(i))
			b.VINSERTF128(op.U8(1), row(high, i%half).Offset(offset), ymm(i), ymm(i))
		}
		pairs := [2][2]int{{0, 1}, {2, 3}}
		if u.size == 4 {
			b.VUNPCKLPS(ymm(1), ymm(0), ymm(4))
			b.VUNPCKLPS(ymm(3), ymm(2), ymm(5))
			b.VUNPCKHPS(ymm(1), ymm(0), ymm(6))
			b.VUNPCKHPS(ymm(3), ymm(2), ymm(7))
			pairs = [2][2]int{{4, 5}, {6, 7}}
		}
		for _, pair := range pairs {
			for _, interleave := range []func(...op.Op){b.VUNPCKLPD, b.VUNPCKHPD} {
				interleave(ymm(pair[1]), ymm(pair[0]), ymm(8))
				u.store(8, at(dst, 0), false)
				b.ADDQ(width, dst)
			}
		}
		b.ADDQ(op.I8(4*u.size), low)
		b.ADDQ(op.I8(4*u.size), high)
	})
}
