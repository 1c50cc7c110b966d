package main

import "fmt"

// The vector registers of a reflection: its coefficients, the entries, and their sum.
const reflectTau, reflectV1, reflectV2, reflectX, reflectSum = 0, 1, 2, 3, 6

// beginReflection leaves a in R0, its stride in bytes in R3, and n in R4.
func (u unit) beginReflection(name string) {
	u.Func(name+"NEON", "func(tau, v1, v2 float64, a []float64, stride, n int)")
	for v, name := range []string{"tau", "v1", "v2"} {
		u.load(u.Arg(name), reflectTau+v, true)
	}
	u.get(u.Base("a"), "R0")
	u.getBytes("stride", "R3")
	u.get(u.Arg("n"), "R4")
}

// reflect works on the vectors, or the one vector, whose entries are at those places.
func (u unit) reflect(scalar bool, places ...string) {
	for i, from := range places {
		u.load(from, reflectX+i, scalar)
	}
	u.Or(reflectSum, reflectX, reflectX)
	u.MulAddLane(u.t, reflectSum, reflectX+1, reflectV1, 0)
	u.MulAddLane(u.t, reflectSum, reflectX+2, reflectV2, 0)
	u.MulLane(u.t, reflectSum, reflectSum, reflectTau, 0)
	u.Sub(u.t, reflectX, reflectX, reflectSum)
	u.MulSubLane(u.t, reflectX+1, reflectSum, reflectV1, 0)
	u.MulSubLane(u.t, reflectX+2, reflectSum, reflectV2, 0)
	for i, to := range places {
		u.store(reflectX+i, to, scalar)
	}
}

func reflections(u unit) {
	u.beginReflection("reflectRows")
	u.Op("ADD R3, R0, R1")
	u.Op("ADD R3, R1, R2")
	u.sweep("R4", 2, func(count int, scalar bool) {
		for v := range count {
			u.reflect(scalar, at("R0", v), at("R1", v), at("R2", v))
		}
	}, "R0", "R1", "R2")

	u.beginReflection("reflectColumns")
	entry := func(j int) string { return fmt.Sprintf("%d(R0)", j*u.size()) }
	u.Consume("R4", 1, func() {
		u.reflect(true, entry(0), entry(1), entry(2))
		u.Op("ADD R3, R0")
	})
}
