package gen

import "strings"

// Structs spells out package kernel's types in a signature, which gives avo their layout.
var Structs = strings.NewReplacer(
	"Shape", "struct{M, N, K, ARow, AStep, BStep, BPanel, CRow, Ahead, AheadStep, AheadBytes int}",
	"RowStrip", "struct{A []float64; Stride, From, To int; V, Y []float64; Right [2][]float64; C [4][4]float64}",
	"Root", "struct{Origin, Offset float64; Squared bool}",
)

// These mirror the constants of kernel.RowStrip.
const (
	StripHeight = 4
	StripBlock  = 8
	Weights     = 2 // the rows of C after those of the two updates
	Dots        = 3
)

// QuartetSize mirrors kernel.QuartetSize.
const QuartetSize = 4

// These mirror the constants of kernel.Digits, and its type shape.
const (
	Longest    = 15
	Window     = 64
	ShapeShift = 5
	DivisorAt  = 16
	// MantissaDigits is the length to which every mantissa is padded with zeros.
	MantissaDigits = 19
)

// These mirror the constants of kernel.Packed.
const (
	BandTables = 8
	LineBytes  = 32
	TableBytes = 266 * LineBytes
)

// These are the rows of kernel.expTable. The coefficients of the series follow,
// the highest first.
const (
	ExpLeast = iota
	ExpLog2E
	ExpRound
	ExpHigh
	ExpLow
	ExpSeries

	ExpTerms    = 13
	ExpRowBytes = 64
)
