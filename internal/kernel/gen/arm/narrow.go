package main

import (
	"fmt"

	"github.com/eckart-go/eckart/internal/kernel/gen/neon"
)

// mix writes a kernel.mixFunc, which takes eight columns at a time.
func mix(u unit) {
	const (
		shift, scale, turn, x, out, packed = 0, 4, 8, 10, 14, 15
		scales, inPanel, eight             = "R10", "R11", 8
	)
	u.begin(u.symbol("mix"), "func(k, n int, src []$, stride int, dst []float32, panel int, shift, scale, turns []float64)")
	wide, narrow := unit{u.File, neon.Float64}, unit{u.File, neon.Float32}
	u.beginWalk()
	u.get(u.Base("dst"), dst)
	u.get(u.Base("shift"), shifts)
	u.get(u.Base("scale"), scales)
	narrow.getBytes("panel", panelStep)
	u.get("$0", inPanel)
	u.Consume(columns, eight, func() {
		for v := range 4 {
			wide.load(at(shifts, v), shift+v, false)
			wide.load(at(scales, v), scale+v, false)
		}
		u.get(u.Base("turns"), perRow)
		u.Op("ADD %s, %s, %s", inPanel, dst, to)
		u.walk(func() {
			const lower = "R12"
			u.Op("FLDPQ.P 32(%s), (F%d, F%d)", perRow, turn, turn+1)
			u.Op("ADD %s, %s, %s", rowStep, from, lower)
			for v := range 4 {
				for i, row := range []string{from, lower} {
					u.loadDouble(row, v, x+i)
					u.Sub(wide.t, x+i, x+i, shift+v)
					u.Mul(wide.t, x+i, x+i, scale+v)
				}
				for i := range 2 {
					u.MulLane(wide.t, out, x, turn+i, 0)
					u.MulAddLane(wide.t, out, x+1, turn+i, 1)
					if u.Narrow(packed+i, out, v%2); v%2 == 1 {
						narrow.store(packed+i, at(to, i*panelVectors+v/2), false)
					}
				}
			}
			u.get(lower, from)
			u.Op("ADD $%d, %s", 2*16*panelVectors, to)
		})
		u.Op("ADD $%d, %s", eight*u.size(), src)
		u.Op("ADD $%d, %s", eight*8, shifts)
		u.Op("ADD $%d, %s", eight*8, scales)
		u.nextWords(inPanel, eight)
	})
}

// loadDouble reads the numbered two elements after a pointer, as float64.
func (u unit) loadDouble(pointer string, pair, v int) {
	unit{u.File, neon.Float64}.load(fmt.Sprintf("%d(%s)", 2*u.size()*pair, pointer), v, u.t == neon.Float32)
	if u.t == neon.Float32 {
		u.Widen(v, v, 0)
	}
}

func axpyEach(u unit) {
	const alpha, term, factor, sum, factors, eight = 0, 1, 2, 3, "R7", 8
	u.begin(u.symbol("axpyEach"), "func(alpha float64, x []$, factors, y []float64)")
	wide := unit{u.File, neon.Float64}
	wide.load(u.Arg("alpha"), alpha, true)
	u.get(u.Base("x"), vectorX)
	u.get(u.Base("factors"), factors)
	u.get(u.Base("y"), vectorY)
	u.get(u.Len("x"), vectorLen)
	u.Consume(vectorLen, eight, func() {
		for v := range 4 {
			u.loadDouble(vectorX, v, term)
			wide.load(at(factors, v), factor, false)
			wide.load(at(vectorY, v), sum, false)
			u.Mul(wide.t, term, term, factor)
			u.MulAddLane(wide.t, sum, term, alpha, 0)
			wide.store(sum, at(vectorY, v), false)
		}
		u.Op("ADD $%d, %s", eight*u.size(), vectorX)
		u.Op("ADD $%d, %s", eight*8, factors)
		u.Op("ADD $%d, %s", eight*8, vectorY)
	})
}
