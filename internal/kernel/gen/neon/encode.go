package neon

import "fmt"

// The encodings are those of the Arm Architecture Reference Manual, section C7.
// Operands are register numbers in Arm's order, the destination first, and all
// 128 bits of each register take part.

// Type is the size in bytes of a floating-point lane.
type Type int

// The lane types.
const (
	Float32 Type = 4
	Float64 Type = 8
)

// Lanes returns the number of lanes in a register.
func (t Type) Lanes() int { return 16 / int(t) }

// Scalar returns the suffix of Go's scalar instructions, as in FMOVD.
func (t Type) Scalar() string { return map[Type]string{Float32: "S", Float64: "D"}[t] }

// Vector returns Go's name for a whole register, such as V3.D2.
func (t Type) Vector(v int) string { return fmt.Sprintf("V%d.%s%d", v, t.Scalar(), t.Lanes()) }

// sz is the bit that selects double precision.
func (t Type) sz() uint32 { return uint32(t/8) << 22 }

func (f *File) word(bits uint32, d, n, m int, format string, args ...any) {
	f.Op("WORD $0x%08x // %s", bits|uint32(m<<16|n<<5|d), fmt.Sprintf(format, args...))
}

func (f *File) lanewise(name string, bits uint32, t Type, d, n, m int) {
	f.word(bits|t.sz(), d, n, m, "%s %s, %s, %s", name, t.Vector(d), t.Vector(n), t.Vector(m))
}

func (f *File) unary(name string, bits uint32, t Type, d, n int) {
	f.word(bits|t.sz(), d, n, 0, "%s %s, %s", name, t.Vector(d), t.Vector(n))
}

func (f *File) byLane(name string, bits uint32, t Type, d, n, m, lane int) {
	index := uint32(lane * int(t) / 4) // the bits H and L
	f.word(bits|index>>1<<11|index&1<<21, d, n, m, "%s %s, %s, V%d.%s[%d]", name, t.Vector(d), t.Vector(n), m, t.Scalar(), lane)
}

// Zero clears register d.
func (f *File) Zero(d int) { f.word(0x6f00e400, d, 0, 0, "MOVI V%d.D2, 0", d) }

// Or sets d to the bits of n or m.
func (f *File) Or(d, n, m int) { f.Op("VORR V%d.B16, V%d.B16, V%d.B16", m, n, d) }

// Add sets d = n + m.
func (f *File) Add(t Type, d, n, m int) { f.lanewise("FADD", 0x4e20d400, t, d, n, m) }

// Sub sets d = n - m.
func (f *File) Sub(t Type, d, n, m int) { f.lanewise("FSUB", 0x4ea0d400, t, d, n, m) }

// Mul sets d = n m.
func (f *File) Mul(t Type, d, n, m int) { f.lanewise("FMUL", 0x6e20dc00, t, d, n, m) }

// Div sets d = n / m.
func (f *File) Div(t Type, d, n, m int) { f.lanewise("FDIV", 0x6e20fc00, t, d, n, m) }

// Max sets d to the greater of n and m, or to NaN if either is.
func (f *File) Max(t Type, d, n, m int) { f.lanewise("FMAX", 0x4e20f400, t, d, n, m) }

// Min sets d to the lesser of n and m, or to NaN if either is.
func (f *File) Min(t Type, d, n, m int) { f.lanewise("FMIN", 0x4ea0f400, t, d, n, m) }

// Negate sets d = -n.
func (f *File) Negate(t Type, d, n int) { f.unary("FNEG", 0x6ea0f800, t, d, n) }

// Sqrt sets d = √n.
func (f *File) Sqrt(t Type, d, n int) { f.unary("FSQRT", 0x6ea1f800, t, d, n) }

// Positive sets each lane of d to ones if that of n is above 0, and otherwise to 0.
func (f *File) Positive(t Type, d, n int) {
	f.word(0x4ea0c800|t.sz(), d, n, 0, "FCMGT %s, %s, 0", t.Vector(d), t.Vector(n))
}

// MulAdd adds n m to d, with one rounding.
func (f *File) MulAdd(t Type, d, n, m int) { f.lanewise("FMLA", 0x4e20cc00, t, d, n, m) }

// AddPairs sets d to the sums of neighbouring lanes of n, and then of m.
func (f *File) AddPairs(t Type, d, n, m int) { f.lanewise("FADDP", 0x6e20d400, t, d, n, m) }

// MulLane sets d to n times one lane of m.
func (f *File) MulLane(t Type, d, n, m, lane int) {
	f.byLane("FMUL", 0x4f809000|t.sz(), t, d, n, m, lane)
}

// MulAddLane adds n times one lane of m to d, with one rounding.
func (f *File) MulAddLane(t Type, d, n, m, lane int) {
	f.byLane("FMLA", 0x4f801000|t.sz(), t, d, n, m, lane)
}

// MulSubLane is MulAddLane, but subtracts.
func (f *File) MulSubLane(t Type, d, n, m, lane int) {
	f.byLane("FMLS", 0x4f805000|t.sz(), t, d, n, m, lane)
}

// DotBytesLane adds to each 32-bit lane of d the dot product of its four
// unsigned bytes in n with those of one lane of m. It needs FEAT_DotProd.
func (f *File) DotBytesLane(d, n, m, lane int) {
	f.requires = "ASIMDDP"
	f.byLane("UDOT", 0x6f80e000, Float32, d, n, m, lane)
}

// Widen converts the lower (0) or upper (1) half of n from float32 to float64.
func (f *File) Widen(d, n, half int) {
	f.word(0x0e617800|uint32(half)<<30, d, n, 0, "FCVTL%s V%d.D2, V%d", []string{"", "2"}[half], d, n)
}

// Narrow rounds n from float64 to float32, into the lower (0) or upper (1) half of d.
func (f *File) Narrow(d, n, half int) {
	f.word(0x0e616800|uint32(half)<<30, d, n, 0, "FCVTN%s V%d, V%d.D2", []string{"", "2"}[half], d, n)
}

// WidenUnsigned converts the lower or upper half of n from uint32 to float64.
func (f *File) WidenUnsigned(d, n, half int) {
	f.Op("VUXTL%s V%d.S%d, V%d.D2", []string{"", "2"}[half], n, 2+2*half, d)
	f.FromUnsigned(Float64, d)
}

// Abs sets d to the absolute values of n.
func (f *File) Abs(t Type, d, n int) { f.unary("FABS", 0x4ea0f800, t, d, n) }

// BytesToFloat32 converts the four lowest bytes of d, in place.
func (f *File) BytesToFloat32(d int, signed bool) {
	bits, name := uint32(0x2f00a400), "UXTL"
	if signed {
		bits, name = 0x0f00a400, "SXTL"
	}
	f.word(bits|8<<16, d, d, 0, "%s V%d.H8, V%d.B8", name, d, d)
	f.word(bits|16<<16, d, d, 0, "%s V%d.S4, V%d.H4", name, d, d)
	f.word(0x4e21d800, d, d, 0, "SCVTF V%d.S4, V%d.S4", d, d)
}
