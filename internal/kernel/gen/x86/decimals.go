package main

import (
	b "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/eckart-go/eckart/internal/kernel/gen"
)

// decimals reads one field a step. It loads the digits from the first that is
// not zero, closes the gap at the point and clears what follows the last.
func decimals() {
	text("decimalsAVX2", b.NOSPLIT, "func(dst *uint64, room int, text *byte, size int, sep, point uint64, edge *int64) (count int)")
	dst, left := integer("dst"), integer("room")
	at, limit := integer("text"), integer("size")
	b.LEAQ(op.Mem{Base: at, Index: limit, Scale: 1, Disp: -window}, limit)
	edge := integer("edge")
	zero, aboveNine := splatByte('0'), splatByte(0x80-10)
	tens, hundreds, myriads := splat(0x010a010a010a010a), splat(0x0001006400010064), splat(0x0001271000012710)
	done := op.LabelRef("done")
	byteAt := func(index reg.Register, offset int) op.Mem {
		return op.Mem{Base: at, Index: index, Scale: 1, Disp: offset}
	}

	b.Label("loop")
	b.CMPQ(at, limit)
	b.JA(done)
	b.CMPB(op.Mem{Base: at}, op.U8(' '))
	b.JNE(op.LabelRef("field"))
	b.INCQ(at)
	b.JMP(op.LabelRef("loop"))

	b.Label("field")
	text, flags := b.YMM(), b.YMM()
	others, negative, point, stop, start, scratch := b.GP64(), b.GP64(), b.GP64(), b.GP64(), b.GP64(), b.GP64()
	b.VMOVDQU(op.Mem{Base: at}, text)
	b.VPSUBB(zero, text, flags)
	b.VPADDUSB(aboveNine, flags, flags)
	b.VPMOVMSKB(flags, others.As32())
	b.XORL(negative.As32(), negative.As32())
	b.CMPB(op.Mem{Base: at}, op.U8('-'))
	b.SETEQ(negative.As8())
	zeros := matches(text, zero)
	b.ORL(others.As32(), zeros.As32())
	b.NOTL(zeros.As32())
	b.TZCNTL(zeros.As32(), start.As32())
	b.XORL(negative.As32(), others.As32())
	b.TZCNTL(others.As32(), point.As32())
	b.MOVQ(point, stop)
	bare := copyOf(negative) // where the field ends if it has no digits
	b.MOVBLZX(byteAt(point, 0), scratch.As32())
	b.CMPQ(scratch, argument("point"))
	b.JNE(op.LabelRef("measured"))
	b.BLSRL(others.As32(), others.As32())
	b.TZCNTL(others.As32(), stop.As32())
	b.INCQ(bare)
	b.Label("measured")
	b.CMPQ(stop, op.U8(window/2))
	b.JAE(done)
	b.CMPQ(stop, bare)
	b.JE(done)

	// Counts are kept negated, as offsets back from the edge of a mask.
	b.CMPQ(start, stop)
	b.CMOVQHI(stop, start)
	b.SUBQ(negative, bare) // now 1 if there is a point
	kept := copyOf(start)
	b.SUBQ(stop, kept)
	b.LEAQ(op.Mem{Base: kept, Index: bare, Scale: 1}, scratch)
	before := copyOf(start)
	b.SUBQ(point, before)
	power := copyOf(before)
	b.CMOVQLT(scratch, kept)
	b.CMOVQGT(kept, before)
	b.SETGT(scratch.As8()) // the point lies among the leading zeros
	b.MOVBLZX(scratch.As8(), scratch.As32())
	b.NEGQ(power)
	b.LEAQ(op.Mem{Base: power, Index: scratch, Scale: 1, Disp: -gen.MantissaDigits}, power)
	b.CMPQ(kept, op.I8(-gen.MantissaDigits))
	b.JL(done)

	b.VMOVDQU(byteAt(start, 1), text)
	b.VMOVDQU(op.Mem{Base: edge, Index: before, Scale: 1}, flags)
	b.VPBLENDVB(flags, byteAt(start, 0), text, text)
	b.VPSUBB(zero, text, text)
	b.VPAND(op.Mem{Base: edge, Index: kept, Scale: 1}, text, text)
	b.VPMADDUBSW(tens, text, text)
	b.VPMADDWD(hundreds, text, text)
	b.VEXTRACTI128(op.U8(1), text, flags.AsX())
	b.VPACKUSDW(text.AsX(), text.AsX(), text.AsX())
	b.VPMADDWD(myriads.AsX(), text.AsX(), text.AsX())
	mantissa := b.GP64()
	b.VMOVQ(text.AsX(), scratch)
	b.MOVL(scratch.As32(), mantissa.As32())
	b.SHRQ(op.U8(32), scratch)
	b.IMUL3Q(op.U32(1e8), mantissa, mantissa)
	b.ADDQ(scratch, mantissa)
	b.IMUL3Q(op.U32(1000), mantissa, mantissa)
	b.VMOVD(flags.AsX(), scratch.As32()) // ten times the last three digits
	b.IMUL3L(op.U32(1<<16/10+1), scratch.As32(), scratch.As32())
	b.SHRL(op.U8(16), scratch.As32())
	b.ADDQ(scratch, mantissa)
	b.MOVQ(mantissa, op.Mem{Base: dst})

	next := b.GP64()
	b.MOVBLZX(byteAt(stop, 0), next.As32())
	b.ORL(op.U8(0x20), next.As32())
	b.CMPL(next.As32(), op.U8('e'))
	b.JNE(op.LabelRef("store"))
	exponent, sign := b.GP64(), b.GP64()
	for offset, digit := range []reg.GPVirtual{exponent, scratch} {
		b.MOVBLZX(byteAt(stop, 2+offset), digit.As32())
		b.SUBL(op.U8('0'), digit.As32())
		b.CMPL(digit.As32(), op.U8(9))
		b.JA(done)
	}
	b.IMUL3Q(op.U32(10), exponent, exponent)
	b.ADDQ(scratch, exponent)
	b.MOVBLZX(byteAt(stop, 1), sign.As32())
	b.SUBQ(op.U8('+'), sign) // 0 for a plus and 2 for a minus
	b.TESTQ(op.I32(^2), sign)
	b.JNZ(done)
	b.DECQ(sign)
	b.IMULQ(sign, exponent)
	b.SUBQ(exponent, power)
	b.ADDQ(op.U8(4), stop)

	b.Label("store")
	b.MOVBLZX(byteAt(stop, 0), next.As32())
	b.LEAQ(byteAt(stop, 1), at)
	b.MOVQ(at, scratch)
	b.SUBQ(argument("text"), scratch)
	b.MOVW(power.As16(), op.Mem{Base: dst, Disp: 8})
	b.MOVW(negative.As16(), op.Mem{Base: dst, Disp: 10})
	b.MOVL(scratch.As32(), op.Mem{Base: dst, Disp: 12})
	b.CMPQ(next, argument("sep"))
	b.JNE(op.LabelRef("last"))
	b.ADDQ(op.U8(16), dst)
	b.DECQ(left)
	b.JNZ(op.LabelRef("loop"))
	b.JMP(done)

	b.Label("last")
	leaveUnlessLineEnd(next.As32())
	b.DECQ(left)

	b.Label("done")
	count := integer("room")
	b.SUBQ(left, count)
	b.Store(count, b.Return("count"))
}

func leaveUnlessLineEnd(c reg.Register) {
	b.CMPL(c, op.U8('\n'))
	b.JE(op.LabelRef("lineEnd"))
	b.CMPL(c, op.U8('\r'))
	b.JNE(op.LabelRef("done"))
	b.Label("lineEnd")
}
