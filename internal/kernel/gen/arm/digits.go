package main

import (
	"fmt"

	"github.com/eckart-go/eckart/internal/kernel/gen"
	"github.com/eckart-go/eckart/internal/kernel/gen/neon"
)

// scanner writes the kernels of kernel.Digits. They hold 32 bytes of text in V0
// and V1, and use V2 to V7 in passing.
type scanner struct {
	*neon.File
	free int // the next register for a constant

	zero, nine, places, tens int
	weights                  [3]int // that join digits by fours, eights and sixteens
}

const scanDst, scanRoom, scanAt, scanLimit, scanSep, scanPoint, scanText = "R0", "R1", "R2", "R3", "R4", "R5", "R6"

// beginScan starts a kernel whose first two arguments say where results go and how many may.
func beginScan(f *neon.File, name, signature string) *scanner {
	s := &scanner{File: f, free: 8}
	s.Func(name, signature)
	for i, name := range []string{"dst", "room", "text", "size", "sep", "point", "text"} {
		s.Op("MOVD %s, %s", s.Arg(name), r(i))
	}
	s.Op("ADD %s, %s", scanAt, scanLimit)
	s.Op("SUB $%d, %s", gen.Window, scanLimit)
	s.zero, s.nine, s.places, s.tens = s.repeat("$48"), s.repeat("$9"), s.twice(0x8040201008040201), s.twice(0x010a010a010a010a)
	s.weights = [3]int{s.twice(0x0164016401640164), s.twice(0x0001271000012710), s.twice(1<<32 | 100_000_000)}
	return s
}

// constant returns a new register with the given halves.
func (s *scanner) constant(low, high uint64) int {
	s.free++
	s.Op("VMOVQ $%#x, $%#x, V%d", low, high, s.free-1)
	return s.free - 1
}

func (s *scanner) twice(half uint64) int { return s.constant(half, half) }

// repeat returns a new register that has an operand in every byte.
func (s *scanner) repeat(operand string) int {
	s.free++
	s.Op("MOVD %s, R7", operand)
	s.fill(s.free-1, "R7")
	return s.free - 1
}

func (s *scanner) fill(v int, register string) { s.Op("VDUP %s, %s", register, neon.Uint8.Vector(v)) }

func (s *scanner) bytewise(name string, d, n, m int) { s.Lanewise(name, neon.Uint8, d, n, m) }

// branch goes to a label if a register stands in that relation to an operand.
func (s *scanner) branch(register, condition string, operand string, label string) {
	s.Op("CMP %s, %s", operand, register)
	s.Op("B%s %s", condition, label)
}

func literal(n int) string { return fmt.Sprint("$", n) }

// masks sets a register to a bit for each byte of V2 and V3, which are 0 or
// ones, and above those to the same for V4 and V5.
func (s *scanner) masks(register string) {
	for v := 2; v < 6; v++ {
		s.bytewise("VAND", v, v, s.places)
	}
	s.bytewise("VADDP", 2, 2, 3)
	s.bytewise("VADDP", 4, 4, 5)
	s.bytewise("VADDP", 2, 2, 4)
	s.bytewise("VADDP", 2, 2, 2)
	s.Op("FMOVD F2, %s", register)
}

// lowest finds the place of the lowest of 32 bits that is set, or else 32.
func (s *scanner) lowest(place, mask string) {
	s.Op("RBITW %s, %s", mask, place)
	s.Op("CLZW %s, %[1]s", place)
}

// join sets the two halves of V0 to the integers whose 16 digits are in V0 and V1.
func (s *scanner) join() {
	s.MulInteger(neon.Uint8, 0, 0, s.tens)
	s.MulInteger(neon.Uint8, 1, 1, s.tens)
	s.bytewise("VADDP", 0, 0, 1)
	for i, weights := range s.weights {
		t := neon.Uint8 << i
		s.MulLong(t, 1, 0, weights, 1)
		s.MulLong(t, 0, 0, weights, 0)
		s.Lanewise("VADDP", 2*t, 0, 0, 1)
	}
}

// repeatUntilDone ends the loop that starts at "loop". The byte at stop follows
// what has been read, which keep stores unless that byte ends no field.
func (s *scanner) repeatUntilDone(stop string, keep func()) {
	const after = "R7"
	s.Op("MOVBU (%s)(%s), %s", scanAt, stop, after)
	s.branch(after, "EQ", scanSep, "keep")
	s.branch(after, "EQ", literal('\n'), "keep")
	s.branch(after, "NE", literal('\r'), "done")
	s.Place("keep")
	s.Op("ADD %s, %s", stop, scanAt)
	s.Op("ADD $1, %s", scanAt)
	keep()
	s.Op("SUB $1, %s", scanRoom)
	s.branch(after, "NE", scanSep, "done")
	s.Op("CBNZ %s, loop", scanRoom)
	s.Place("done")
	s.Op("MOVD %s, R7", s.Arg("room"))
	s.Op("SUB %s, R7", scanRoom)
}

// pairs reads two fields a step. A field's sign, length and point choose its
// shape, whose shuffle leaves just its digits.
func pairs(f *neon.File) {
	const shapes, ends, points, first, second, start, length, sign = "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15"
	const divisors = 6
	s := beginScan(f, "pairsNEON", "func(dst *float64, room int, text *byte, size int, sep, point uint64, shapes *byte) (count, next int)")
	s.Op("MOVD %s, %s", s.Arg("shapes"), shapes)
	seps, marks, controls := s.repeat(scanSep), s.repeat(scanPoint), s.repeat(literal('\r'+1))

	s.Place("loop")
	s.branch(scanAt, "HI", scanLimit, "done")
	s.Op("FLDPQ (%s), (F0, F1)", scanAt)
	for v := range pair {
		s.bytewise("VCMEQ", 2+v, v, seps)
		s.Above(neon.Uint8, 4+v, controls, v)
		s.Or(2+v, 2+v, 4+v)
		s.bytewise("VCMEQ", 4+v, v, marks)
	}
	s.masks(ends)
	s.Op("LSR $32, %s, %s", ends, points)
	s.lowest(first, ends)
	s.Op("SUB $1, %s, R7", ends)
	s.Op("AND R7, %s", ends)
	s.lowest(second, ends)
	s.Op("ADD $1, %s, %s", first, start)
	s.Op("SUB %s, %s, %s", start, second, length)
	s.Op("ORR %s, %s, R7", first, length)
	s.branch("R7", "HI", literal(gen.Longest), "done")
	s.Op("MOVBU (%s)(%s), R7", scanAt, first)
	s.branch("R7", "NE", scanSep, "done")

	digits := func(v int, at, length string) {
		s.lowest("R7", points)
		s.Op("CMP %s, R7", length)
		s.Op("CSEL LO, R7, %s, R7", length) // a field without a point has it at its end
		s.Op("MOVBU (%s), %s", at, sign)
		s.Op("CMP $%d, %s", '-', sign)
		s.Op("CSET EQ, %s", sign)
		s.Op("ADD R7<<1, %s, R7", sign)
		s.Op("ADD R7<<4, %s, R7", length)
		s.Op("ADD R7<<%d, %s, R7", gen.ShapeShift, shapes)
		s.Op("FLDPQ (R7), (F2, F%d)", divisors+v) // the order, and then the divisor
		s.bytewise("VSUB", v, v, s.zero)
		s.Op("VTBL V2.B16, [V%d.B16], V%[1]d.B16", v)
	}
	digits(0, scanAt, first)
	s.Op("LSR %s, %s", start, points)
	s.Op("ADD %s, %s", scanAt, start)
	s.Op("FMOVQ (%s), F1", start)
	digits(1, start, length)
	s.bytewise("VUMAX", 2, 0, 1)
	s.Largest(2, 2)
	s.Op("FMOVS F2, R7")
	s.branch("R7", "HI", "$9", "done")

	s.join()
	s.FromUnsigned(double, 0)
	s.Lanewise("VZIP1", neon.Uint64, divisors, divisors, divisors+1)
	s.Div(double, 0, 0, divisors)
	s.repeatUntilDone(second, func() { s.Op("FMOVQ.P F0, 16(%s)", scanDst) })
	s.Op("LSL $1, R7")
	s.Op("MOVD R7, %s", s.Result(0))
	s.Op("SUB %s, %s", scanText, scanAt)
	s.Op("MOVD %s, %s", scanAt, s.Result(1))
}

// decimals reads one field a step. One shuffle takes the digits from the first
// that is not zero, closes the gap at the point and clears what follows the last.
func decimals(f *neon.File) {
	const others, negative, point, stop, start, gap, power, count, mantissa = "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15", "R16"
	s := beginScan(f, "decimalsNEON", "func(dst *uint64, room int, text *byte, size int, sep, point uint64) (count int)")
	// The first 16 digits fill one register, and the last three end another.
	orders := [pair]int{s.constant(0x0706050403020100, 0x0f0e0d0c0b0a0908), s.constant(0x4040404040404040, 0x1211104040404040)}

	s.Place("loop")
	s.branch(scanAt, "HI", scanLimit, "done")
	s.Op("MOVBU (%s), %s", scanAt, negative)
	s.branch(negative, "NE", literal(' '), "field")
	s.Op("ADD $1, %s", scanAt)
	s.Op("B loop")

	s.Place("field")
	s.Op("CMP $%d, %s", '-', negative)
	s.Op("CSET EQ, %s", negative)
	s.Op("FLDPQ (%s), (F0, F1)", scanAt)
	for v := range pair {
		s.bytewise("VSUB", v, v, s.zero)
		s.Above(neon.Uint8, 2+v, v, s.nine)
		s.bytewise("VCMTST", 4+v, v, v)
	}
	s.masks(others)
	s.Op("LSR $32, %s, %s", others, start)
	s.Op("BIC %s, %s", others, start)
	s.lowest(start, start)
	s.Op("EOR %s, %s", negative, others)
	s.lowest(point, others)
	s.Op("MOVD %s, %s", point, stop)
	s.Op("MOVD %s, %s", negative, count) // where the field ends if it has no digits
	s.Op("MOVBU (%s)(%s), R7", scanAt, point)
	s.branch("R7", "NE", scanPoint, "measured")
	s.Op("SUB $1, %s, R7", others)
	s.Op("AND R7, %s", others)
	s.lowest(stop, others)
	s.Op("ADD $1, %s", count)
	s.Place("measured")
	s.branch(stop, "HS", literal(gen.Window/2), "done")
	s.branch(stop, "EQ", count, "done")

	s.Op("CMP %s, %s", stop, start)
	s.Op("CSEL LO, %s, %s, %[1]s", start, stop)
	s.Op("SUBS %s, %s, %s", start, point, power)
	s.Op("CSEL GT, %s, %s, %s", point, stop, gap)
	s.Op("CINC LT, %s, %[1]s", power) // the point lies among the leading zeros
	s.Op("SUB $%d, %s", gen.MantissaDigits, power)
	s.Op("CMP %s, %s", stop, gap)
	s.Op("CINC LO, %s, %s", start, count)
	s.Op("SUB %s, %s, %[1]s", count, stop)
	s.branch(count, "GT", literal(gen.MantissaDigits), "done")

	const starts, gaps, stops, beyond = 4, 5, 6, 7
	s.fill(starts, start)
	s.Op("SUB $1, %s", gap)
	s.fill(gaps, gap)
	s.Op("SUB $1, %s, R7", stop)
	s.fill(stops, "R7")
	for v, order := range orders {
		s.bytewise("VADD", 2+v, order, starts)
		s.Above(neon.Uint8, beyond, 2+v, gaps)
		s.bytewise("VSUB", 2+v, 2+v, beyond)
		s.Above(neon.Uint8, beyond, 2+v, stops)
		s.Or(2+v, 2+v, beyond) // an index out of range gives 0
	}
	s.Op("VTBL V2.B16, [V0.B16, V1.B16], V2.B16")
	s.Op("VTBL V3.B16, [V0.B16, V1.B16], V1.B16")
	s.Or(0, 2, 2)
	s.join()
	s.Op("FMOVD F0, %s", mantissa)
	s.Op("VMOV V0.D[1], %s", count)
	s.Op("MOVD $1000, R7")
	s.Op("MADD R7, %s, %s, %[2]s", count, mantissa)

	const exponent, digit, sign = count, gap, start
	s.Op("ADD %s, %s, %s", scanAt, stop, point)
	s.Op("MOVBU (%s), R7", point)
	s.Op("ORR $0x20, R7")
	s.branch("R7", "NE", literal('e'), "store")
	for i, register := range []string{exponent, digit} {
		s.Op("MOVBU %d(%s), %s", 2+i, point, register)
		s.Op("SUB $%d, %s", '0', register)
		s.branch(register, "HI", "$9", "done")
	}
	s.Op("ADD %s<<2, %[1]s", exponent)
	s.Op("ADD %s<<1, %s, %[1]s", exponent, digit)
	s.Op("MOVBU 1(%s), %s", point, sign)
	s.branch(sign, "EQ", literal('+'), "signed")
	s.branch(sign, "NE", literal('-'), "done")
	s.Op("NEG %s, %[1]s", exponent)
	s.Place("signed")
	s.Op("ADD %s, %s", exponent, power)
	s.Op("ADD $4, %s", stop)

	s.Place("store")
	s.repeatUntilDone(stop, func() {
		s.Op("SUB %s, %s, %s", scanText, scanAt, count)
		s.Op("BFI $16, %s, $16, %s", negative, power)
		s.Op("BFI $32, %s, $32, %s", count, power)
		s.Op("STP.P (%s, %s), 16(%s)", mantissa, power, scanDst)
	})
	s.Op("MOVD R7, %s", s.Result(0))
}
