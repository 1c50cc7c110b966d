package main

import (
	"fmt"

	"github.com/eckart-go/eckart/internal/kernel/gen/neon"
)

// The registers of the kernels that walk down k rows, a few columns at a time.
const (
	src, dst, rowStep, panelStep, columns = "R0", "R1", "R2", "R3", "R4"
	from, to, rowsLeft, perRow, shifts    = "R5", "R6", "R7", "R8", "R9"
)

func (u unit) beginWalk() {
	u.get(u.Base("src"), src)
	u.get(u.Arg("n"), columns)
	u.getBytes("stride", rowStep)
}

// walk runs body on each row, with from pointing at it.
func (u unit) walk(body func()) {
	u.get(src, from)
	u.get(u.Arg("k"), rowsLeft)
	u.Consume(rowsLeft, 1, func() {
		body()
		u.Op("ADD %s, %s", rowStep, from)
	})
}

// nextFactor loads the next of the values that perRow points at.
func (u unit) nextFactor(v int) { u.Op("FMOV%s.P %d(%s), F%d", u.t.Scalar(), u.size(), perRow, v) }

// pack fills whole panels, and leaves any further columns alone.
func pack(u unit, centre bool) {
	const shift, factor = 8, 16
	if centre {
		u.begin(u.symbol("centre"), "func(k, n int, src []$, stride int, dst []$, panel int, shift, scale []$)")
		u.get(u.Base("shift"), shifts)
	} else {
		u.begin(u.symbol("pack"), "func(k, n int, src []$, stride int, dst []$, panel int)")
	}
	u.beginWalk()
	u.get(u.Base("dst"), dst)
	u.getBytes("panel", panelStep)
	u.Consume(columns, panelVectors*u.t.Lanes(), func() {
		u.get(dst, to)
		if centre {
			u.get(u.Base("scale"), perRow)
			for v := range panelVectors {
				u.load(at(shifts, v), shift+v, false)
			}
			u.Op("ADD $%d, %s", 16*panelVectors, shifts)
		}
		u.walk(func() {
			if centre {
				u.nextFactor(factor)
			}
			for v := 0; v < panelVectors; v += pair {
				u.Op("FLDPQ %s, (F%d, F%d)", at(from, v), v, v+1)
				for w := v; centre && w < v+pair; w++ {
					u.Sub(u.t, w, w, shift+w)
					u.MulLane(u.t, w, w, factor, 0)
				}
				u.Op("FSTPQ (F%d, F%d), %s", v, v+1, at(to, v))
			}
			u.Op("ADD $%d, %s", 16*panelVectors, to)
		})
		u.Op("ADD $%d, %s", 16*panelVectors, src)
		u.Op("ADD %s, %s", panelStep, dst)
	})
}

// tally adds k rows to the column sums of a kernel.Tally.
func tally(u unit) {
	const origin, sum, squares, varies, x, weighted, weight = 0, 4, 8, 12, 16, 17, 18
	u.begin(u.symbol("tally"), "func(k, n int, src []$, stride int, weights, origin, sum, squares, varies []float64)")
	wide := unit{u.File, neon.Float64}
	u.beginWalk()
	totals := []string{"R10", "R11", "R12", "R13"}
	for i, name := range []string{"origin", "sum", "squares", "varies"} {
		u.get(u.Base(name), totals[i])
	}
	wide.sweep(columns, 4, func(count int, scalar bool) {
		for v := range count {
			wide.load(at(totals[0], v), origin+v, scalar)
			u.Zero(sum + v)
			u.Zero(squares + v)
			u.Zero(varies + v)
		}
		u.get(u.Base("weights"), perRow)
		u.walk(func() {
			wide.nextFactor(weight)
			for v := range count {
				if u.t == neon.Float64 || scalar {
					u.load(at(from, v), x, scalar)
				} else {
					wide.load(fmt.Sprintf("%d(%s)", 8*v, from), x, true)
				}
				if u.t == neon.Float32 {
					u.Widen(x, x, 0)
				}
				u.Sub(wide.t, x, x, origin+v)
				u.MulLane(wide.t, weighted, x, weight, 0)
				u.Add(wide.t, sum+v, sum+v, weighted)
				u.MulAdd(wide.t, squares+v, weighted, x)
				u.Or(varies+v, varies+v, weighted)
			}
		})
		for v := range count {
			for i, part := range []int{sum, squares, varies} {
				wide.load(at(totals[i+1], v), x, scalar)
				if part == varies {
					u.Or(x, x, part+v)
				} else {
					u.Add(wide.t, x, x, part+v)
				}
				wide.store(x, at(totals[i+1], v), scalar)
			}
		}
		if scalar {
			u.Op("ADD $%d, %s", u.size(), src)
		} else {
			u.Op("ADD $%d, %s", 2*count*u.size(), src)
		}
	}, totals...)
}

// packBytes interleaves each four rows of bytes into one row of words or, for a
// group of 1, converts each row to float32. It takes eight columns at a time.
func packBytes(u unit, name string, group int) {
	const flip, inPanel, eight = 4, "R10", 8
	u.begin(name, "func(k, n int, src []uint8, stride int, dst []float32, panel int, flip uint32)")
	u.get(u.Base("src"), src)
	u.get(u.Base("dst"), dst)
	u.get(u.Arg("n"), columns)
	u.get(u.Arg("stride"), rowStep)
	u.getBytes("panel", panelStep)
	u.Op("MOVWU %s, %s", u.Arg("flip"), inPanel)
	if group == 1 { // the word is a float32
		u.Op("FMOVS %s, F%d", inPanel, flip)
		u.Op("FCVTZUSW F%d, %s", flip, inPanel)
	}
	u.Op("VDUP %s, V%d.B8", inPanel, flip)
	u.get("$0", inPanel)
	u.Consume(columns, eight, func() {
		u.Op("ADD %s, %s, %s", inPanel, dst, to)
		u.walk(func() {
			for g := range group {
				if g > 0 {
					u.Op("ADD %s, %s", rowStep, from)
				}
				u.Op("FMOVD (%s), F%d", from, g)
				u.Op("VEOR V%d.B8, V%d.B8, V%d.B8", flip, g, g)
			}
			if group == 1 {
				u.Op("VUXTL V0.B8, V0.H8")
				u.Op("VUXTL2 V0.H8, V1.S4")
				u.Op("VUXTL V0.H4, V0.S4")
				u.FromUnsigned(u.t, 0)
				u.FromUnsigned(u.t, 1)
				u.Op("FSTPQ (F0, F1), (%s)", to)
			} else {
				u.Op("VST4 [V0.B8, V1.B8, V2.B8, V3.B8], (%s)", to)
			}
			u.Op("ADD $%d, %s", 16*panelVectors, to)
		})
		u.Op("ADD $%d, %s", eight, src)
		u.nextWords(inPanel, eight)
	})
}

// nextWords moves an offset in a panel on by count words, and dst to the next
// panel at the end of one.
func (u unit) nextWords(inPanel string, count int) {
	samePanel := u.NewLabel()
	u.Op("ADD $%d, %s", 4*count, inPanel)
	u.Op("CMP $%d, %s", 16*panelVectors, inPanel)
	u.Op("BLT %s", samePanel)
	u.get("$0", inPanel)
	u.Op("ADD %s, %s", panelStep, dst)
	u.Place(samePanel)
}
