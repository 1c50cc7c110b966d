package main

import "fmt"

const vectorX, vectorY, vectorLen = "R4", "R5", "R6"

// fourRows points R0 to R3 at the first four rows of a.
func fourRows(u unit) []string {
	rows := []string{"R0", "R1", "R2", "R3"}
	u.get(u.Base("a"), rows[0])
	u.getBytes("stride", "R7")
	for i := range 3 {
		u.Op("ADD R7, %s, %s", rows[i], rows[i+1])
	}
	return rows
}

// dots returns the product of x with each row, in eight running sums.
func dots(u unit, rows []string) {
	const x, term = 8, 9
	each := 8 / len(rows)
	u.get(u.Base("x"), vectorX)
	u.get(u.Len("x"), vectorLen)
	for v := range 8 {
		u.Zero(v)
	}
	u.sweep(vectorLen, each, func(count int, scalar bool) {
		for v := range count {
			u.load(at(vectorX, v), x, scalar)
			for i, row := range rows {
				u.load(at(row, v), term, scalar)
				u.MulAdd(u.t, i*each+v, x, term)
			}
		}
	}, append(rows, vectorX)...)
	for i := range rows {
		sum := i * each
		for half := each / 2; half > 0; half /= 2 {
			for v := sum; v < sum+half; v++ {
				u.Add(u.t, v, v, v+half)
			}
		}
		for lanes := u.t.Lanes(); lanes > 1; lanes /= 2 {
			u.AddPairs(u.t, sum, sum, sum)
		}
		u.store(sum, u.Result(i), true)
	}
}

func dot(u unit) {
	u.begin(u.symbol("dot"), "func(x, y []$) $")
	u.get(u.Base("y"), vectorY)
	dots(u, []string{vectorY})
}

func dot4(u unit) {
	u.begin(u.symbol("dotFour"), "func(a []$, stride int, x []$) (s0, s1, s2, s3 $)")
	dots(u, fourRows(u))
}

// addMultiples adds to y each source times the register of the same number.
func addMultiples(u unit, sources []string) {
	const sum, term = 4, 5
	u.get(u.Base("y"), vectorY)
	u.sweep(vectorLen, 4, func(count int, scalar bool) {
		for v := range count {
			u.load(at(vectorY, v), sum, scalar)
			for i, source := range sources {
				u.load(at(source, v), term, scalar)
				u.MulAddLane(u.t, sum, term, i, 0)
			}
			u.store(sum, at(vectorY, v), scalar)
		}
	}, append(sources, vectorY)...)
}

func axpy(u unit) {
	u.begin(u.symbol("axpy"), "func(alpha $, x, y []$)")
	u.load(u.Arg("alpha"), 0, true)
	u.get(u.Base("x"), vectorX)
	u.get(u.Len("x"), vectorLen)
	addMultiples(u, []string{vectorX})
}

func axpy4(u unit) {
	u.begin(u.symbol("axpyFour"), "func(s0, s1, s2, s3 $, a []$, stride int, y []$)")
	for i := range 4 {
		u.load(u.Arg(fmt.Sprint("s", i)), i, true)
	}
	u.get(u.Len("y"), vectorLen)
	addMultiples(u, fourRows(u))
}

func scale(u unit) {
	u.begin(u.symbol("scale"), "func(alpha $, x []$)")
	u.load(u.Arg("alpha"), 0, true)
	u.get(u.Base("x"), vectorX)
	u.get(u.Len("x"), vectorLen)
	u.sweep(vectorLen, 4, func(count int, scalar bool) {
		for v := range count {
			u.load(at(vectorX, v), 1, scalar)
			u.MulLane(u.t, 1, 1, 0, 0)
			u.store(1, at(vectorX, v), scalar)
		}
	}, vectorX)
}

// beginLoop starts a kernel for whole vectors. It points R0 and on at the
// slices, and takes the length of the first.
func (u unit) beginLoop(stem, signature string, slices ...string) {
	u.begin(stem+"NEON", signature)
	u.get(u.Len(slices[0]), vectorLen)
	for i, name := range slices {
		u.get(u.Base(name), r(i))
	}
}

// each runs body on a pair of vectors at a time, and moves so many pointers on.
func (u unit) each(pointers int, body func(v int)) {
	u.Consume(vectorLen, pair*u.t.Lanes(), func() {
		for v := range pair {
			body(v)
		}
		for i := range pointers {
			u.Op("ADD $%d, %s", 16*pair, r(i))
		}
	})
}

// spread copies the first lane of a register to the others.
func (u unit) spread(v int) { u.Op("VDUP V%d.%s[0], %s", v, u.t.Scalar(), u.t.Vector(v)) }
