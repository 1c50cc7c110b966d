package main

import (
	b "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const tileSignature = "func(a *byte, aStride, rows, cols, ahead, pace int, centre, v *float64, vStride int, t *float64, tStride int)"

// depth is the number of registers of the matrix that meet lanes vectors in
// one step: depth × lanes sums fill three quarters of the register file.
const depth = 3

// unrolled returns how many steps a loop takes at a time, and then the loop for
// the rest. A step of AVX2 is so short that its counting and prefetching would
// keep the multipliers waiting.
func (s virtual) unrolled(steps int) []int {
	if s.isa == avx2 {
		return []int{steps, 1}
	}
	return []int{1}
}

// dot keeps the sums of depth rows against lanes vectors, spread over the lanes
// of a register each, and folds them when the rows end.
func (s virtual) dot(e stored) {
	s.text("dot"+e.name, tileSignature)
	first, aStride, rows, vStride, t := integer("a"), integer("aStride"), integer("rows"), integer("vStride"), integer("t")
	threeStrides := b.GP64()
	b.LEAQ(indexed(vStride, vStride, 2), threeStrides)
	for _, height := range []int{depth, 1} {
		countDown(rows, height, func() {
			sums := s.zeros(height * s.lanes())
			row, next, centre, cols := copyOf(first), integer("ahead"), integer("centre"), integer("cols")
			b.ADDQ(first, next)
			fours := []reg.Register{integer("v")}
			if s.lanes() > 4 {
				fours = append(fours, b.GP64())
				b.LEAQ(indexed(fours[0], vStride, 4), fours[1])
			}
			nth := func(base, stride reg.Register, n int) op.Mem {
				return []op.Mem{at(base, 0), indexed(base, stride, 1), indexed(base, stride, 2), indexed(base, threeStrides, 1)}[n]
			}
			pace := integer("pace")
			for _, steps := range s.unrolled(4) {
				countDown(cols, steps*s.lanes(), func() {
					for step := range steps {
						entries, c := make([]reg.VecVirtual, height), op.Op(nil)
						if e != plain {
							c = s.load(at(centre, step*s.bytes))
						}
						for i := range entries {
							entries[i] = s.centred(e, nth(row, aStride, i).Offset(step*s.lanes()*e.size), c)
							if i%steps == step {
								b.PREFETCHT1(nth(next, aStride, i))
							}
						}
						for g := range s.lanes() {
							v := s.load(nth(fours[g/4], vStride, g%4).Offset(step * s.bytes))
							for i, entry := range entries {
								b.VFMADD231PD(v, entry, sums[i*s.lanes()+g])
							}
						}
					}
					if e != plain {
						advance(centre, steps*s.bytes)
					}
					advance(row, steps*s.lanes()*e.size)
					b.LEAQ(indexed(next, pace, steps), next)
					for _, r := range fours {
						advance(r, steps*s.bytes)
					}
				})
			}
			tStride := integer("tStride")
			for i := range height {
				addTo(s.foldEach(sums[i*s.lanes():][:s.lanes()]), at(t, 0))
				b.ADDQ(tStride, t)
				b.ADDQ(aStride, first)
			}
		})
	}
}

// foldEach returns a register whose lane g is the sum of the lanes of sums[g].
func (s virtual) foldEach(sums []reg.VecVirtual) reg.VecVirtual {
	for round := 0; len(sums) > 1; round++ {
		var folded []reg.VecVirtual
		for ; len(sums) > 0; sums = sums[2:] {
			x, y, low := sums[0], sums[1], s.vector()
			switch {
			case round == 0:
				b.VUNPCKLPD(y, x, low)
				b.VUNPCKHPD(y, x, x)
			case s.isa == avx512:
				b.VSHUFF64X2(op.U8(0x88), y, x, low)
				b.VSHUFF64X2(op.U8(0xdd), y, x, x)
			default:
				b.VPERM2F128(op.U8(0x20), y, x, low)
				b.VPERM2F128(op.U8(0x31), y, x, x)
			}
			b.VADDPD(low, x, x)
			folded = append(folded, x)
		}
		sums = folded
	}
	return sums[0]
}

// axpy walks down the rows with the sums of depth registers of columns for
// lanes vectors. The sums start at zero, so rounding grows with the number of
// tiles and not of rows.
func (s virtual) axpy(e stored) {
	s.text("axpy"+e.name, tileSignature)
	first, aStride, cols, centre, v, tStride := integer("a"), integer("aStride"), integer("cols"), integer("centre"), integer("v"), integer("tStride")
	ahead := integer("ahead")
	for _, span := range []int{depth, 1} {
		countDown(cols, span*s.lanes(), func() {
			sums := s.zeros(span * s.lanes())
			row, t, rows := copyOf(first), integer("t"), integer("rows")
			later := b.GP64()
			if s.isa == avx2 {
				// Its steps are long enough to fetch the whole of the next tile.
				b.LEAQ(indexed(row, ahead, 1), later)
			}
			for _, steps := range s.unrolled(2) {
				countDown(rows, steps, func() {
					for step := range steps {
						nth := func(base, stride reg.Register) op.Mem { return []op.Mem{at(base, 0), indexed(base, stride, 1)}[step] }
						entries := make([]reg.VecVirtual, span)
						for j := range entries {
							entries[j] = s.centred(e, nth(row, aStride).Offset(j*s.lanes()*e.size), at(centre, j*s.bytes))
						}
						if s.isa == avx2 {
							b.PREFETCHT1(nth(later, aStride))
						} else {
							prefetch(at(row, nearby), span*s.lanes()*e.size)
						}
						for g := range s.lanes() {
							factor := s.broadcast(nth(t, tStride).Offset(8 * g))
							for j, entry := range entries {
								b.VFMADD231PD(factor, entry, sums[g*span+j])
							}
						}
					}
					b.LEAQ(indexed(row, aStride, steps), row)
					b.LEAQ(indexed(t, tStride, steps), t)
					if s.isa == avx2 {
						b.LEAQ(indexed(later, aStride, steps), later)
					}
				})
			}
			out, vStride := copyOf(v), integer("vStride")
			for g := range s.lanes() {
				for j := range span {
					addTo(sums[g*span+j], at(out, j*s.bytes))
					b.PREFETCHT0(at(out, (j+2*span)*s.bytes))
				}
				b.ADDQ(vStride, out)
			}
			advance(first, span*s.lanes()*e.size)
			advance(ahead, -span*s.lanes()*e.size)
			for range span {
				b.ADDQ(argument("pace"), ahead)
			}
			advance(centre, span*s.bytes)
			advance(v, span*s.bytes)
		})
	}
}

// nearby is how many bytes along a row lies what a walk down the rows will soon need.
const nearby = 384

func prefetch(from op.Mem, bytes int) {
	for offset := 0; offset < bytes; offset += 64 {
		b.PREFETCHT0(from.Offset(offset))
	}
}

func (s virtual) moments(e stored) {
	s.text("moments"+e.name, "func(a *byte, aStride, rows, cols int, centre, unit, weights, sums *float64, sumsStride int)")
	first, aStride, cols, centre, unit, out := integer("a"), integer("aStride"), integer("cols"), integer("centre"), integer("unit"), integer("sums")
	unsigned := s.splat(copyOf(op.U64(1<<63 - 1)))
	for _, span := range []int{depth, 1} {
		countDown(cols, span*s.lanes(), func() {
			sums := s.zeros(3 * span)
			row, weights, rows := copyOf(first), integer("weights"), integer("rows")
			countDown(rows, 1, func() {
				weight := s.broadcast(at(weights, 0))
				for j := range span {
					d, weighted := s.centred(e, at(row, j*s.lanes()*e.size), at(centre, j*s.bytes)), s.vector()
					b.VMULPD(at(unit, j*s.bytes), d, d)
					b.VMULPD(weight, d, weighted)
					b.VADDPD(weighted, sums[j], sums[j])
					b.VFMADD231PD(weighted, d, sums[span+j])
					b.VANDPD(unsigned, weighted, weighted)
					b.VADDPD(weighted, sums[2*span+j], sums[2*span+j])
				}
				prefetch(at(row, nearby), span*s.lanes()*e.size)
				b.ADDQ(aStride, row)
				advance(weights, 8)
			})
			stride := integer("sumsStride")
			for g, to := range []op.Mem{at(out, 0), indexed(out, stride, 1), indexed(out, stride, 2)} {
				for j := range span {
					addTo(sums[g*span+j], to.Offset(j*s.bytes))
				}
			}
			advance(first, span*s.lanes()*e.size)
			for _, r := range []reg.Register{centre, unit, out} {
				advance(r, span*s.bytes)
			}
		})
	}
}
