package main

import (
	"math"

	b "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/eckart-go/eckart/internal/kernel/gen"
)

const window = gen.Window

// splat fills a register with a 64-bit pattern.
func splat(pattern uint64) reg.VecVirtual {
	word, v := copyOf(op.U64(pattern)), b.YMM()
	b.VMOVQ(word, v.AsX())
	b.VPBROADCASTQ(v.AsX(), v)
	return v
}

func splatByte(c byte) reg.VecVirtual { return splat(uint64(c) * 0x0101010101010101) }

func splatParam(name string) (reg.GPVirtual, reg.VecVirtual) {
	word, v := copyOf(argument(name)), b.YMM()
	b.VMOVQ(word, v.AsX())
	b.VPBROADCASTB(v.AsX(), v)
	return word, v
}

// matches returns a mask of the bytes of text that equal those of pattern.
func matches(text, pattern reg.VecVirtual) reg.GPVirtual {
	equal, mask := b.YMM(), b.GP64()
	b.VPCMPEQB(text, pattern, equal)
	b.VPMOVMSKB(equal, mask.As32())
	return mask
}

// shapeOf returns the offset in the table of the shape of a field. The masks
// start at the field, and are overwritten.
func shapeOf(length, points, minuses reg.GPVirtual) reg.GPVirtual {
	b.BTSQ(length, points) // a field without a point has it at its end
	b.TZCNTQ(points, points)
	b.ANDL(op.U8(1), minuses.As32())
	b.LEAQ(op.Mem{Base: minuses, Index: points, Scale: 2}, points)
	b.SHLQ(op.U8(4), points)
	b.ADDQ(length, points)
	b.SHLQ(op.U8(gen.ShapeShift), points)
	return points
}

// pairs reads two fields a step, one in each half of a register. Their ends
// are found a step ahead, so that no step waits for a load that the one before
// it addresses.
func pairs() {
	text("pairsAVX2", b.NOSPLIT, "func(dst *float64, pairs int, text *byte, size int, sep, point uint64, shapes *byte) (count, next int)")
	dst, left := integer("dst"), integer("pairs")
	at, limit := integer("text"), integer("size")
	b.LEAQ(op.Mem{Base: at, Index: limit, Scale: 1, Disp: -window}, limit)
	shapes := integer("shapes")
	sep, seps := splatParam("sep")
	_, point := splatParam("point")
	minus, zero, nine, controls := splatByte('-'), splatByte('0'), splatByte(9), splatByte('\r'+1)
	tens, hundreds, myriads := splat(0x010a010a010a010a), splat(0x0001006400010064), splat(0x0001271000012710)
	shift := splat(math.Float64bits(1e8))
	done := op.LabelRef("done")

	endsAt := func(offset int) reg.GPVirtual {
		text, isSep, mask := b.YMM(), b.YMM(), b.GP64()
		b.VMOVDQU(op.Mem{Base: at, Disp: offset}, text)
		b.VPCMPEQB(text, seps, isSep)
		b.VPCMPGTB(text, controls, text)
		b.VPOR(isSep, text, text)
		b.VPMOVMSKB(text, mask.As32())
		return mask
	}
	b.CMPQ(at, limit)
	b.JA(done)
	ends := endsAt(0)

	b.Label("loop")
	text, first, second, length := b.YMM(), b.GP64(), b.GP64(), b.GP64()
	b.VMOVDQU(op.Mem{Base: at}, text)
	ahead := endsAt(window / 2)
	b.SHLQ(op.U8(window/2), ahead)
	b.ORQ(ends, ahead)
	b.TZCNTQ(ends, first)
	b.BLSRQ(ends, ends)
	b.TZCNTQ(ends, second)
	b.LEAQ(op.Mem{Base: second, Disp: -1}, length)
	b.SUBQ(first, length)
	b.MOVQ(first, ends)
	b.ORQ(length, ends)
	b.CMPQ(ends, op.U8(gen.Longest))
	b.JA(done)
	b.CMPB(op.Mem{Base: at, Index: first, Scale: 1}, sep.As8())
	b.JNE(done)

	points, minuses := matches(text, point), matches(text, minus)
	start, laterPoints, laterMinuses := ends, b.GP64(), b.GP64()
	b.LEAQ(op.Mem{Base: first, Disp: 1}, start)
	b.SHRXQ(start, points, laterPoints)
	b.SHRXQ(start, minuses, laterMinuses)
	b.VINSERTI128(op.U8(1), op.Mem{Base: at, Index: start, Scale: 1}, text, text)
	low := op.Mem{Base: shapes, Index: shapeOf(first, points, minuses), Scale: 1}
	high := op.Mem{Base: shapes, Index: shapeOf(length, laterPoints, laterMinuses), Scale: 1}
	order, excess := b.YMM(), b.YMM()
	b.VMOVDQU(low, order.AsX())
	b.VINSERTI128(op.U8(1), high, order, order)
	b.VPSUBB(zero, text, text)
	b.VPSHUFB(order, text, text)
	b.VPSUBUSB(nine, text, excess)
	b.VPTEST(excess, excess)
	b.JNZ(done)

	// Join the digits by twos, fours and eights, and the eights as floats, exactly.
	upper, divisors := b.XMM(), b.XMM()
	b.VPMADDUBSW(tens, text, text)
	b.VPMADDWD(hundreds, text, text)
	b.VEXTRACTI128(op.U8(1), text, upper)
	b.VPACKUSDW(upper, text.AsX(), text.AsX())
	b.VPMADDWD(myriads.AsX(), text.AsX(), text.AsX())
	b.VPSHUFD(op.U8(0b1101), text.AsX(), upper)
	b.VPSHUFD(op.U8(0b1000), text.AsX(), text.AsX())
	b.VCVTDQ2PD(upper, upper)
	b.VCVTDQ2PD(text.AsX(), text.AsX())
	b.VFMADD213PD(upper, shift.AsX(), text.AsX())
	b.VMOVSD(low.Offset(gen.DivisorAt), divisors)
	b.VMOVHPD(high.Offset(gen.DivisorAt), divisors, divisors)
	b.VDIVPD(divisors, text.AsX(), text.AsX())

	after := b.GP32()
	b.MOVBLZX(op.Mem{Base: at, Index: second, Scale: 1}, after)
	b.CMPB(after.As8(), sep.As8())
	b.JNE(op.LabelRef("last"))
	keep := func() {
		b.VMOVUPD(text.AsX(), op.Mem{Base: dst})
		b.ADDQ(op.U8(16), dst)
		b.LEAQ(op.Mem{Base: at, Index: second, Scale: 1, Disp: 1}, at)
		b.DECQ(left)
	}
	keep()
	b.JZ(done)
	b.SHRQ(op.U8(1), ahead)
	b.SHRXQ(second, ahead, ends)
	b.CMPQ(at, limit)
	b.JBE(op.LabelRef("loop"))
	b.JMP(done)

	b.Label("last")
	leaveUnlessLineEnd(after)
	keep()

	b.Label("done")
	count := integer("pairs")
	b.SUBQ(left, count)
	b.ADDQ(count, count)
	b.Store(count, b.Return("count"))
	b.SUBQ(integer("text"), at)
	b.Store(at, b.Return("next"))
}
