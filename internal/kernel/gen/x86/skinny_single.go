package main

import (
	"math"

	b "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// singleWidth is the number of vectors in a product of kernel.Single.
const singleWidth = 8

func singleSignature(t string) string {
	return "func(a *float32, aStride, rows, cols int, v *float32, vStride int, t *" + t + ", first, second *float32)"
}

// group is the number of vectors that meet depth registers of the matrix in one step.
func (s virtual) group() int { return s.bytes / 8 }

// fetcher prefetches two runs of memory, at the pace of a product. It takes turns
// between the halves of each, because the hardware runs ahead of every stream that
// it sees, and so has more lines on their way with four than with two.
type fetcher struct {
	runs [2]reg.Register
	turn reg.Register // 0, or half
	half op.Mem       // of a run, in bytes
}

func newFetcher() fetcher {
	half := integer("rows")
	b.IMULQ(argument("cols"), half)
	return fetcher{[2]reg.Register{integer("first"), integer("second")}, counter(), local(half)}
}

// step covers, in each run, half of what one step has used up of the matrix.
func (f fetcher) step(s virtual, registers int) {
	bytes := registers * s.bytes * s.group() / singleWidth / 2
	for _, r := range f.runs {
		for offset := 0; offset < bytes; offset += 64 {
			b.PREFETCHT1(indexed(r, f.turn, 1).Offset(offset))
		}
		advance(r, bytes/2)
	}
	b.XORQ(f.half, f.turn)
}

// dotSingle is dot in float32. The rows meet all the vectors before they leave
// the first-level cache.
func (s virtual) dotSingle() {
	s.text("dotSingle", singleSignature("float64"))
	aStride, vStride, t, ahead := integer("aStride"), integer("vStride"), integer("t"), newFetcher()
	first, rows := local(integer("a")), integer("rows")
	threeStrides := b.GP64()
	b.LEAQ(indexed(vStride, vStride, 2), threeStrides)
	nth := func(base, stride reg.Register, n int) op.Mem {
		return []op.Mem{at(base, 0), indexed(base, stride, 1), indexed(base, stride, 2), indexed(base, threeStrides, 1)}[n]
	}
	for _, height := range []int{depth, 1} {
		countDown(rows, height, func() {
			for from := 0; from < singleWidth; from += s.group() {
				sums, row, cols := s.zeros(height*s.group()), copyOf(first), integer("cols")
				var fours []reg.Register
				for g := from; g < from+s.group(); g += 4 {
					v := integer("v")
					if g > 0 {
						b.LEAQ(indexed(v, vStride, g), v)
					}
					fours = append(fours, v)
				}
				countDown(cols, s.lanes(), func() {
					entries := make([]reg.VecVirtual, height)
					for i := range entries {
						entries[i] = s.load(nth(row, aStride, i))
					}
					for g := range s.group() {
						v := s.load(nth(fours[g/4], vStride, g%4))
						for i, entry := range entries {
							s.fma(v, entry, sums[i*s.group()+g])
						}
					}
					ahead.step(s, height)
					for _, r := range append(fours, row) {
						advance(r, s.bytes)
					}
				})
				for i := range height {
					for g := 0; g < s.group(); g += 4 {
						addTo(s.foldFour(sums[i*s.group()+g:]), at(t, 8*(i*singleWidth+from+g)))
					}
				}
			}
			advance(t, 8*height*singleWidth)
			for range height {
				b.ADDQ(aStride, first)
			}
		})
	}
}

// foldFour returns four float64 values, the sums of the lanes of four registers.
func (s virtual) foldFour(sums []reg.VecVirtual) reg.VecVirtual {
	interleave := func(low, high func(...op.Op), x, y reg.VecVirtual) reg.VecVirtual {
		spare := s.vector()
		low(y, x, spare)
		high(y, x, x)
		s.add(spare, x, x)
		return x
	}
	x := interleave(b.VUNPCKLPS, b.VUNPCKHPS, sums[0], sums[1])
	y := interleave(b.VUNPCKLPS, b.VUNPCKHPS, sums[2], sums[3])
	x = interleave(b.VUNPCKLPD, b.VUNPCKHPD, x, y)
	upper, wide := s.vector(), b.YMM()
	if s.isa == avx512 {
		b.VEXTRACTF64X4(op.U8(1), x, upper.AsY())
		s.add(upper.AsY(), x.AsY(), x.AsY())
		b.VEXTRACTF32X4(op.U8(1), x.AsY(), upper.AsX())
	} else {
		b.VEXTRACTF128(op.U8(1), x, upper.AsX())
	}
	s.add(upper.AsX(), x.AsX(), x.AsX())
	b.VCVTPS2PD(x.AsX(), wide)
	return wide
}

// axpySingle is axpy in float32.
func (s virtual) axpySingle() {
	s.text("axpySingle", singleSignature("float32"))
	first, aStride, cols, v, vStride, ahead := integer("a"), integer("aStride"), integer("cols"), integer("v"), integer("vStride"), newFetcher()
	countDown(cols, depth*s.lanes(), func() {
		out := copyOf(v)
		for from := 0; from < singleWidth; from += s.group() {
			sums, row, t, rows := s.zeros(depth*s.group()), copyOf(first), integer("t"), integer("rows")
			repeat(rows, func() {
				entries := make([]reg.VecVirtual, depth)
				for j := range entries {
					entries[j] = s.load(at(row, j*s.bytes))
				}
				for g := range s.group() {
					factor := s.broadcast(at(t, 4*(from+g)))
					for j, entry := range entries {
						s.fma(factor, entry, sums[g*depth+j])
					}
				}
				ahead.step(s, depth)
				b.ADDQ(aStride, row)
				advance(t, 4*singleWidth)
			})
			for g := range s.group() {
				for j, sum := range sums[g*depth:][:depth] {
					s.add(at(out, j*s.bytes), sum, sum)
					s.move(sum, at(out, j*s.bytes))
				}
				b.ADDQ(vStride, out)
			}
		}
		advance(first, depth*s.bytes)
		advance(v, depth*s.bytes)
	})
}

// narrow goes along each row, and prefetches the row that is two further on.
func (s virtual) narrow(e stored) {
	s.text("narrow"+e.name, "func(a *byte, aStride, rows, cols int, centre, offset, unit, weights *float64, dst *float32, dstStride int)")
	row, rows, cols, weights, dst := integer("a"), integer("rows"), integer("cols"), integer("weights"), integer("dst")
	centre, offset, unit, later := integer("centre"), integer("offset"), integer("unit"), b.GP64()
	flush := s.splat(copyOf(op.U64(math.Float64bits(0x1p-11))))
	repeat(rows, func() {
		weight, j, aStride := s.broadcast(at(weights, 0)), counter(), integer("aStride")
		b.LEAQ(indexed(row, aStride, 2), later)
		s.loop(j, cols, func() {
			d := s.centred(e, indexed(row, j, e.size), s.element(centre, j))
			b.PREFETCHT1(indexed(later, j, e.size))
			b.VSUBPD(s.element(offset, j), d, d)
			b.VMULPD(s.element(unit, j), d, d)
			b.VFMADD213PD(flush, weight, d)
			b.VSUBPD(flush, d, d)
			half := d.AsX()
			if s.isa == avx512 {
				half = d.AsY()
				b.VCVTPD2PS(d, half)
			} else {
				b.VCVTPD2PSY(d, half)
			}
			b.VMOVUPS(half, indexed(dst, j, 4))
		})
		b.ADDQ(aStride, row)
		b.ADDQ(argument("dstStride"), dst)
		advance(weights, 8)
	})
}
