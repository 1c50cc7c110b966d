package main

import "github.com/eckart-go/eckart/internal/kernel/gen/neon"

func neural(u unit) {
	adam(u)

	const x, delta, zero = 0, 1, 2
	u.beginLoop("rectify", "func(x []float32)", "x")
	u.Zero(zero)
	u.each(1, func(v int) {
		u.load(at("R0", v), x, false)
		u.Max(u.t, x, x, zero)
		u.store(x, at("R0", v), false)
	})

	u.beginLoop("gate", "func(delta, x []float32)", "delta", "x")
	u.each(2, func(v int) {
		u.load(at("R0", v), delta, false)
		u.load(at("R1", v), x, false)
		u.Positive(u.t, x, x)
		u.Lanewise("VAND", neon.Uint8, delta, delta, x)
		u.store(delta, at("R0", v), false)
	})

	const operand = 1
	u.beginLoop("standardizeBytes", "func(dst []float32, src []uint8, mean, factor []float32)", "dst", "mean", "factor", "src")
	u.each(3, func(v int) {
		u.Op("FMOVS.P 4(R3), F%d", x)
		u.BytesToFloat32(x, false)
		u.load(at("R1", v), operand, false)
		u.Sub(u.t, x, x, operand)
		u.load(at("R2", v), operand, false)
		u.Mul(u.t, x, x, operand)
		u.store(x, at("R0", v), false)
	})
}

func adam(u unit) {
	const weight, gradient, mean, square, change = 0, 1, 2, 3, 4
	const rate, guard, newMean, newSquare, floor = 8, 9, 10, 11, 12
	u.beginLoop("adam", "func(w, slope, m, v []float32, rate, guard, newMean, newSquare, floor float32)", "w", "slope", "m", "v")
	for i, name := range []string{"rate", "guard", "newMean", "newSquare", "floor"} {
		u.load(u.Arg(name), rate+i, true)
		u.spread(rate + i)
	}
	u.each(4, func(v int) {
		for i := weight; i <= square; i++ {
			u.load(at(r(i), v), i, false)
		}
		u.Add(u.t, gradient, gradient, floor)
		u.Sub(u.t, change, gradient, mean)
		u.MulAdd(u.t, mean, change, newMean)
		u.Negate(u.t, change, square)
		u.MulAdd(u.t, change, gradient, gradient)
		u.MulAdd(u.t, square, change, newSquare)
		u.Sqrt(u.t, change, square)
		u.Add(u.t, change, change, guard)
		u.Div(u.t, change, mean, change)
		u.MulSubLane(u.t, weight, change, rate, 0)
		for _, i := range []int{weight, mean, square} {
			u.store(i, at(r(i), v), false)
		}
	})
}
