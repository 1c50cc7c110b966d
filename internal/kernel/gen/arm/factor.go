package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/gotypes"

	"github.com/eckart-go/eckart/internal/kernel/gen"
)

// pass writes a pass over a kernel.RowStrip, four columns at a time. R0 to R3
// point at its rows.
type pass struct {
	writer
	name    string
	updates int
	dots    bool // whether it multiplies the rows by V
	gathers bool // whether it adds them to Y; if it does both, not in the first block
}

const passV, passY, passRight, passLeft, passStrip, passFrom = 4, 5, 6, "R8", "R9", "R10"

// The first of each group of vector registers. Each row has a pair for its sums
// and one for its entries, and each row of C has a pair.
const passSums, passEntries, passC, passX, passTotal, passFactors = 0, 8, 16, 22, 24, 26

func factor(w writer) {
	for updates := range 3 {
		pass{w, fmt.Sprint("sweep", updates), updates, true, false}.generate()
	}
	pass{w, "symmetric0", 0, true, true}.generate()
	pass{w, "symmetric2", 2, true, true}.generate()
	pass{w, "gather", 0, false, true}.generate()
	quartet(w)
}

// quartet writes kernel.Factor.Quartet for twelve columns. V z stays in
// registers between the two passes. R0 to R3 point at the rows of V, then of U.
func quartet(w writer) {
	const vectors, entries, factors = 6, 24, 30
	const n, row, z, left = "R4", "R5", "R6", "R7"
	w.Func("quartetNEON", "func(n int, factors, z []float64)")
	w.get("n", n)
	w.Op("MOVD %s, %s", w.Base("factors"), row)
	for v := range gen.QuartetSize * vectors {
		w.Zero(v)
	}
	for _, subtracts := range []bool{false, true} {
		for j := range gen.QuartetSize {
			w.Op("MOVD %s, %s", row, r(j))
			w.Op("ADD %s<<3, %s", n, row)
		}
		w.Op("MOVD %s, %s", w.Base("z"), z)
		w.Op("MOVD %s, %s", n, left)
		w.Consume(left, 1, func() {
			for v := 0; v < vectors; v += pair {
				w.Op("FLDPQ %d(%s), (F%d, F%d)", 16*v, z, entries+v, entries+v+1)
			}
			for j := range gen.QuartetSize {
				w.Op("FMOVD.P 8(%s), F%d", r(j), factors+j%2)
				for v := range vectors {
					if subtracts {
						w.MulSubLane(double, entries+v, j*vectors+v, factors+j%2, 0)
					} else {
						w.MulAddLane(double, j*vectors+v, entries+v, factors+j%2, 0)
					}
				}
			}
			for v := 0; v < vectors && subtracts; v += pair {
				w.Op("FSTPQ (F%d, F%d), %d(%s)", entries+v, entries+v+1, 16*v, z)
			}
			w.Op("ADD $%d, %s", 16*vectors, z)
		})
	}
}

func (p pass) generate() {
	p.Func(p.name+"NEON", "func(s *RowStrip)")
	p.get("s", passStrip)
	field := func(name string) gotypes.Component { return p.Pointee("s").Field(name) }
	in := func(c gotypes.Component) string { return fmt.Sprintf("%d(%s)", p.Offset(c), passStrip) }
	point := func(slice gotypes.Component, register int) {
		p.Op("MOVD %s, %s", in(slice.Base()), r(register))
		p.Op("ADD %s<<3, %s", passFrom, r(register))
	}
	coefficients := func(kind int) string { return in(field("C").Index(kind).Index(0)) }
	p.Op("MOVD %s, %s", in(field("From")), passFrom)
	p.Op("MOVD %s, %s", in(field("Stride")), passLeft)
	point(field("A"), 0)
	for row := 1; row < gen.StripHeight; row++ {
		p.Op("ADD %s<<3, %s, %s", passLeft, r(row-1), r(row))
	}
	p.Op("MOVD %s, %s", in(field("To")), passLeft)
	p.Op("SUB %s, %s", passFrom, passLeft)
	fetch := func(kind int) { p.Op("FLDPQ %s, (F%d, F%d)", coefficients(kind), passC+pair*kind, passC+pair*kind+1) }
	for u := range p.updates {
		point(field("Right").Index(u), passRight+u)
		fetch(u)
	}
	if p.gathers {
		point(field("Y"), passY)
		fetch(gen.Weights)
	}
	if p.dots {
		point(field("V"), passV)
		for v := range pair * gen.StripHeight {
			p.Zero(passSums + v)
		}
	}
	if p.dots && p.gathers {
		for range gen.StripBlock / step {
			p.step(false)
		}
		p.Op("ADD $%d, %s", 8*gen.StripBlock, r(passY))
		p.Op("SUB $%d, %s", gen.StripBlock, passLeft)
	}
	p.Consume(passLeft, step, func() { p.step(p.gathers) })
	if p.dots {
		for count := gen.StripHeight; count > 1; count /= 2 {
			for v := range count {
				p.AddPairs(double, passSums+v, passSums+2*v, passSums+2*v+1)
			}
		}
		p.Op("FSTPQ (F%d, F%d), %s", passSums, passSums+1, coefficients(gen.Dots))
	}
}

// step does the next four columns.
func (p pass) step(gather bool) {
	next := func(pointer, v int) { p.Op("FLDPQ.P 32(%s), (F%d, F%d)", r(pointer), v, v+1) }
	put := func(v, pointer int) { p.Op("FSTPQ.P (F%d, F%d), 32(%s)", v, v+1, r(pointer)) }
	if p.dots {
		next(passV, passX)
	}
	if gather {
		p.load(r(passY), 0, passTotal)
	}
	for u := range p.updates {
		next(passRight+u, passFactors+pair*u)
	}
	for row := range gen.StripHeight {
		if p.updates == 0 {
			next(row, passEntries+pair*row)
		} else {
			p.load(r(row), 0, passEntries+pair*row)
		}
	}
	for row := range gen.StripHeight {
		for half := range pair {
			entry := passEntries + pair*row + half
			for u := range p.updates {
				p.MulSubLane(double, entry, passFactors+pair*u+half, passC+pair*u+row/2, row%2)
			}
			if p.dots {
				p.MulAdd(double, passSums+pair*row+half, entry, passX+half)
			}
			if gather {
				p.MulAddLane(double, passTotal+half, entry, passC+pair*gen.Weights+row/2, row%2)
			}
		}
		if p.updates > 0 {
			put(passEntries+pair*row, row)
		}
	}
	if gather {
		put(passTotal, passY)
	}
}
