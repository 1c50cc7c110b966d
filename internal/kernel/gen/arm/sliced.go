package main

import (
	"fmt"

	"github.com/eckart-go/eckart/internal/kernel/gen/neon"
)

// sliced writes the products with a sparse tile.
func sliced(u unit) {
	u.sliced("Wide", neon.Float64)
	u.sliced("Narrow", neon.Float32)
	u.sliced("Common", 0)
	u.turnLines()
}

// sliced takes the type of the entries' values, or 0 if they have a common one.
func (u unit) sliced(name string, stored neon.Type) {
	const (
		slices, count, lines, values, x, y, ahead, aheadStep = "R0", "R1", "R2", "R3", "R4", "R5", "R6", "R7"
		steps, address                                       = "R8", "R9"

		lanes          = 4
		loaded, factor = 16, 20 // the sums are below these
	)
	u.begin(u.symbol("sliced"+name), "func(slices *byte, count int, lines *uint16, values, x, y, ahead *byte, aheadStep int)")
	for i, name := range []string{"slices", "count", "lines", "values", "x", "y", "ahead", "aheadStep"} {
		u.get(u.Arg(name), r(i))
	}
	vectors := width / u.t.Lanes() // in a line
	pairs := func(visit func(registers, memory string)) {
		for v := 0; v < vectors; v += 2 {
			visit(fmt.Sprintf("(F%d, F%d)", loaded+v, loaded+v+1), at(address, v))
		}
	}
	loadLine := func(panel, numbers string, offset int) {
		u.Op("MOVHU %d(%s), %s", offset, numbers, address)
		u.Op("ADD %s<<%d, %s, %s", address, 3+u.size()/8, panel, address)
		pairs(func(registers, memory string) { u.Op("FLDPQ %s, %s", memory, registers) })
	}
	if stored == 0 {
		u.load(at(values, 0), factor, true)
	}
	u.Consume(count, 1, func() {
		for v := range lanes * vectors {
			u.Zero(v)
		}
		u.Op("MOVHU (%s), %s", slices, steps)
		u.Consume(steps, 1, func() {
			u.Op("PRFM (%s), PLDL2KEEP", ahead)
			u.Op("ADD %s, %s", aheadStep, ahead)
			u.laneValues(stored, values, factor)
			for lane := range lanes {
				loadLine(x, lines, 2*lane)
				for v := range vectors {
					if sum := lane*vectors + v; stored == 0 {
						u.Add(u.t, sum, sum, loaded+v)
					} else {
						u.MulAddLane(u.t, sum, loaded+v, factor+lane/u.t.Lanes(), lane%u.t.Lanes())
					}
				}
			}
			u.Op("ADD $%d, %s", 2*lanes, lines)
		})
		for lane := range lanes {
			loadLine(y, slices, 2+2*lane)
			for v := range vectors {
				if sum := lane*vectors + v; stored == 0 {
					u.MulAddLane(u.t, loaded+v, sum, factor, 0)
				} else {
					u.Add(u.t, loaded+v, loaded+v, sum)
				}
			}
			pairs(func(registers, memory string) { u.Op("FSTPQ %s, %s", registers, memory) })
		}
		u.Op("ADD $%d, %s", 2+2*lanes, slices)
	})
}

// laneValues loads the next four values into v, and v+1 if they need it, in the
// unit's type.
func (u unit) laneValues(stored neon.Type, values string, v int) {
	switch stored {
	case neon.Float64:
		u.Op("FLDPQ.P 32(%s), (F%d, F%d)", values, v, v+1)
		if u.t != stored {
			u.Narrow(v, v, 0)
			u.Narrow(v, v+1, 1)
		}
	case neon.Float32:
		u.Op("FMOVQ.P 16(%s), F%d", values, v)
		if u.t != stored {
			u.Widen(v+1, v, 1)
			u.Widen(v, v, 0)
		}
	}
}

func (u unit) turnLines() {
	const (
		lines, count, factor, offset, shifts, totals = "R0", "R1", "R2", "R3", "R4", "R5"

		shift, total, line, f, o = 0, 4, 8, 12, 13
	)
	u.begin(u.symbol("turnLines"), "func(lines *byte, count int, factor, offset *float64, shifts, totals *byte)")
	for i, name := range []string{"lines", "count", "factor", "offset", "shifts", "totals"} {
		u.get(u.Arg(name), r(i))
	}
	vectors := width / u.t.Lanes()
	for v := range vectors {
		u.load(at(shifts, v), shift+v, false)
		u.Zero(total + v)
	}
	next := func(from string, v int) {
		u.Op("FMOVD.P 8(%s), F%d", from, v)
		if u.t == neon.Float32 {
			u.Op("FCVTDS F%d, F%d", v, v)
		}
	}
	u.Consume(count, 1, func() {
		next(factor, f)
		next(offset, o)
		for v := range vectors {
			u.load(at(lines, v), line+v, false)
			u.MulAddLane(u.t, line+v, shift+v, o, 0)
			u.MulLane(u.t, line+v, line+v, f, 0)
			u.MulAddLane(u.t, total+v, line+v, o, 0)
			u.store(line+v, at(lines, v), false)
		}
		u.Op("ADD $%d, %s", width*u.size(), lines)
	})
	for v := range vectors {
		u.store(total+v, at(totals, v), false)
	}
}
