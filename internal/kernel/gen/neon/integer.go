package neon

import (
	"fmt"
	"math/bits"
)

// Integer is the size in bytes of an unsigned lane.
type Integer int

// The unsigned lanes that have a name. Twice a size is the next size.
const (
	Uint8  Integer = 1
	Uint16 Integer = 2
	Uint32 Integer = 4
	Uint64 Integer = 8
)

// Vector returns Go's name for a whole register, such as V3.B16.
func (t Integer) Vector(v int) string { return fmt.Sprintf("V%d.%c%d", v, "BHSD"[t.log()], 16/t) }

func (t Integer) log() uint32 { return uint32(bits.TrailingZeros(uint(t))) }

// Lanewise writes an instruction that Go's assembler has, such as VADDP, with
// its operands in Arm's order.
func (f *File) Lanewise(name string, t Integer, d, n, m int) {
	f.Op("%s %s, %s, %s", name, t.Vector(m), t.Vector(n), t.Vector(d))
}

// Above sets each lane of d to ones if that of n is greater than that of m, and otherwise to 0.
func (f *File) Above(t Integer, d, n, m int) {
	f.word(0x6e203400|t.log()<<22, d, n, m, "CMHI %s, %s, %s", t.Vector(d), t.Vector(n), t.Vector(m))
}

// MulInteger sets d = n m, for lanes of up to 32 bits.
func (f *File) MulInteger(t Integer, d, n, m int) {
	f.word(0x4e209c00|t.log()<<22, d, n, m, "MUL %s, %s, %s", t.Vector(d), t.Vector(n), t.Vector(m))
}

// MulLong sets d, in lanes twice as wide, to the products of the lower (0) or
// upper (1) halves of n and m.
func (f *File) MulLong(t Integer, d, n, m, half int) {
	f.word(0x2e20c000|uint32(half)<<30|t.log()<<22, d, n, m, "UMULL%s %s, V%d, V%d", []string{"", "2"}[half], (2 * t).Vector(d), n, m)
}

// Largest sets d to the largest byte of n.
func (f *File) Largest(d, n int) { f.word(0x6e30a800, d, n, 0, "UMAXV B%d, %s", d, Uint8.Vector(n)) }

// FromUnsigned converts each lane of d from an integer of its size, in place.
func (f *File) FromUnsigned(t Type, d int) { f.unary("UCVTF", 0x6e21d800, t, d, d) }
