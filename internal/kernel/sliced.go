package kernel

import (
	"unsafe"

	"github.com/eckart-go/eckart/matrix"
)

// SliceLanes is the number of sums that a slice works on side by side.
const SliceLanes = 4

// LineStep is the number of a panel's second line, and the first has 0. An address
// can be scaled by 8 at no cost, so a line of float32 is found without a shift.
const LineStep = Width * 4 / 8

// Slice heads Steps × SliceLanes entries of a [SparseTile], at least one step.
// Each lane has one entry in each step, and adds its sum to its line of y.
// Lanes may name the same line.
type Slice struct {
	Steps uint16
	Lines [SliceLanes]uint16
}

// SparseTile is a small sparse matrix in sliced ELLPACK form (Kreutzer and
// others, 2014). Rows of about equal length share a slice, so the sums do not
// wait for each other, and the lengths of the loops can be predicted.
//
// The entries' values are Narrow or Wide or, if both are nil, all Common.
type SparseTile struct {
	Slices []Slice
	Lines  []uint16 // the number of the line of x that each entry meets
	Narrow []float32
	Wide   []float64
	Common float64
}

// slicedFunc multiplies a tile. If the entries have a common value, values
// points to that, in the type of x and y. Each step prefetches at ahead, and
// moves that on by aheadStep bytes.
type slicedFunc func(slices *byte, count int, lines *uint16, values, x, y, ahead *byte, aheadStep int)

type turnFunc func(lines *byte, count int, factor, offset *float64, shifts, totals *byte)

// Sliced works on Width vectors that are interleaved, as lines of Width values.
// Its routines are listed by the kind of the vectors.
type Sliced struct {
	multiply [2][3]slicedFunc // for Wide, Narrow and Common values
	turn     [2]turnFunc
}

func floatKind[F matrix.Float]() kind {
	if unsafe.Sizeof(F(0)) == 4 {
		return kindFloat32
	}
	return kindFloat64
}

// TurnLines sets each line i to (line + offset[i] shifts) factor[i], and
// returns the sum of the new lines, each times its offset.
func TurnLines[F matrix.Float](k *Sliced, lines []F, factor, offset []float64, shifts [Width]F) (totals [Width]F) {
	if len(lines) != Width*len(factor) || len(offset) != len(factor) {
		panic("kernel: shapes do not agree")
	}
	k.turn[floatKind[F]()](firstByte(lines), len(factor), unsafe.SliceData(factor), unsafe.SliceData(offset), hide(firstByte(shifts[:])), hide(firstByte(totals[:])))
	return totals
}

// MultiplyTile adds a x to y. It trusts the numbers of the lines. In float32,
// what is too small to be normal may count as 0. On the way it draws ahead,
// which may be empty, into the cache.
func MultiplyTile[F matrix.Float](k *Sliced, y []F, a *SparseTile, x, ahead []F) {
	common, routines := [1]F{F(a.Common)}, &k.multiply[floatKind[F]()]
	routine, values := routines[2], hide(firstByte(common[:]))
	if a.Wide != nil {
		routine, values = routines[0], firstByte(a.Wide)
	} else if a.Narrow != nil {
		routine, values = routines[1], firstByte(a.Narrow)
	}
	aheadStep := len(ahead) * floatKind[F]().size() * SliceLanes / max(len(a.Lines), 1)
	if len(ahead) == 0 {
		ahead = x
	}
	routine((*byte)(unsafe.Pointer(unsafe.SliceData(a.Slices))), len(a.Slices), unsafe.SliceData(a.Lines), values, firstByte(x), firstByte(y), firstByte(ahead), aheadStep)
}

var portableSliced = Sliced{
	multiply: [2][3]slicedFunc{
		{sliced[float64, float64](false), sliced[float64, float32](false), sliced[float64, float64](true)},
		{sliced[float32, float64](false), sliced[float32, float32](false), sliced[float32, float32](true)},
	},
	turn: [2]turnFunc{turnLines[float64], turnLines[float32]},
}

func turnLines[F matrix.Float](lines *byte, count int, factor, offset *float64, shifts, totals *byte) {
	all, offsets := unsafe.Slice((*[Width]F)(unsafe.Pointer(lines)), count), unsafe.Slice(offset, count)
	in, out := (*[Width]F)(unsafe.Pointer(shifts)), (*[Width]F)(unsafe.Pointer(totals))
	for i, f := range unsafe.Slice(factor, count) {
		for g, v := range &all[i] {
			v = (v + F(offsets[i])*in[g]) * F(f)
			all[i][g], out[g] = v, out[g]+F(offsets[i])*v
		}
	}
}

func sliced[F, T matrix.Float](common bool) slicedFunc {
	stride := int(unsafe.Sizeof(T(0)))
	if common {
		stride = 0
	}
	return func(slices *byte, count int, lines *uint16, values, x, y, _ *byte, _ int) {
		line := func(panel *byte, i uint16) *[Width]F {
			return (*[Width]F)(unsafe.Add(unsafe.Pointer(panel), uintptr(i)*(unsafe.Sizeof([Width]F{})/LineStep)))
		}
		end := 0
		for _, s := range unsafe.Slice((*Slice)(unsafe.Pointer(slices)), count) {
			first := end
			end += SliceLanes * int(s.Steps)
			met := unsafe.Slice(lines, end)
			for lane, out := range s.Lines {
				var s0, s1, s2, s3, s4, s5, s6, s7 F
				for e := first + lane; e < len(met); e += SliceLanes {
					d, f := F(*(*T)(unsafe.Add(unsafe.Pointer(values), e*stride))), line(x, met[e])
					s0, s1, s2, s3 = s0+d*f[0], s1+d*f[1], s2+d*f[2], s3+d*f[3]
					s4, s5, s6, s7 = s4+d*f[4], s5+d*f[5], s6+d*f[6], s7+d*f[7]
				}
				t := line(y, out)
				t[0], t[1], t[2], t[3] = t[0]+s0, t[1]+s1, t[2]+s2, t[3]+s3
				t[4], t[5], t[6], t[7] = t[4]+s4, t[5]+s5, t[6]+s6, t[7]+s7
			}
		}
	}
}
