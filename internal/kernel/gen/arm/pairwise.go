package main

import (
	"fmt"

	"github.com/eckart-go/eckart/internal/kernel/gen"
	"github.com/eckart-go/eckart/internal/kernel/gen/neon"
)

func exp(u unit) {
	const rest, power, spare, offset, less, zero, table = 0, 1, 2, 5, 6, 7, 8
	u.beginLoop("exp", "func(x, y []float64, offset, less float64, table *float64)", "x", "y")
	for i, name := range []string{"offset", "less"} {
		u.load(u.Arg(name), offset+i, true)
		u.spread(offset + i)
	}
	u.Zero(zero)
	u.get(u.Arg("table"), "R2")
	for row := range gen.ExpSeries + gen.ExpTerms {
		u.load(fmt.Sprintf("%d(R2)", row*gen.ExpRowBytes), table+row, false)
	}
	u.each(2, func(v int) {
		u.load(at("R1", v), rest, false)
		u.load(at("R0", v), spare, false)
		u.Add(u.t, rest, rest, offset)
		u.Add(u.t, rest, rest, spare)
		u.Max(u.t, rest, rest, table+gen.ExpLeast)
		u.Min(u.t, rest, rest, zero)
		u.Or(power, table+gen.ExpRound, table+gen.ExpRound)
		u.MulAdd(u.t, power, rest, table+gen.ExpLog2E)
		u.Sub(u.t, spare, power, table+gen.ExpRound)
		u.MulAdd(u.t, rest, spare, table+gen.ExpHigh)
		u.MulAdd(u.t, rest, spare, table+gen.ExpLow)
		u.Op("VSHL $52, %[1]s, %[1]s", neon.Uint64.Vector(power))
		sum := table + gen.ExpSeries
		for term := 1; term < gen.ExpTerms; term++ {
			next, coefficient := spare+term%2, table+gen.ExpSeries+term
			u.Or(next, coefficient, coefficient)
			u.MulAdd(u.t, next, sum, rest)
			sum = next
		}
		u.Mul(u.t, sum, sum, rest)
		u.Sub(u.t, rest, power, less)
		u.MulAdd(u.t, rest, power, sum)
		u.store(rest, at("R0", v), false)
	})
}

func addMin(u unit) {
	const sum, x, most = 0, 1, 2
	u.beginLoop("addMin", "func(sum, x []float64, most float64)", "sum", "x")
	u.load(u.Arg("most"), most, true)
	u.spread(most)
	u.each(2, func(v int) {
		u.load(at("R0", v), sum, false)
		u.load(at("R1", v), x, false)
		u.Min(u.t, x, x, most)
		u.Add(u.t, sum, sum, x)
		u.store(sum, at("R0", v), false)
	})
}
