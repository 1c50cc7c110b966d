package main

import (
	"math"

	"github.com/eckart-go/eckart/internal/kernel/gen/neon"
)

const single = neon.Float32

func singleSignature(t string) string {
	return "func(a *float32, aStride, rows, cols int, v *float32, vStride int, t *" + t + ", first, second *float32)"
}

// The registers of the two runs that a float32 product prefetches.
const firstRun, secondRun = "R24", "R25"

// beginSingle is begin for a product of kernel.Single.
func (w writer) beginSingle(stem, t string, args ...string) {
	w.begin(stem, singleSignature(t), args...)
	w.get("first", firstRun)
	w.get("second", secondRun)
}

// fetch covers, in each run, half of so many registers of the matrix.
func (w writer) fetch(registers int) {
	for _, run := range []string{firstRun, secondRun} {
		w.Op("PRFM (%s), PLDL2KEEP", run)
		w.Op("ADD $%d, %s", 8*registers, run)
	}
}

// dotSingle keeps the sums of three rows against all the vectors, four lanes each.
func (w writer) dotSingle() {
	const a, aStride, rows, vStride, t, cols = "R0", "R1", "R2", "R3", "R4", "R6"
	const vectors, rowPointers = 8, 19 // the first of each run of pointers
	const entries, spare = 24, 28
	w.beginSingle("dot", "float64", "a", "aStride", "rows", "vStride", "t")
	for _, height := range []int{3, 1} {
		w.Consume(rows, height, func() {
			w.zeros(height * width)
			w.get("cols", cols)
			w.get("v", r(vectors))
			for g := 1; g < width; g++ {
				w.Op("ADD %s, %s, %s", vStride, r(vectors+g-1), r(vectors+g))
			}
			for i := range height {
				w.Op("MOVD %s, %s", a, r(rowPointers+i))
				w.Op("ADD %s, %s", aStride, a)
			}
			w.Consume(cols, single.Lanes(), func() {
				for i := range height {
					w.Op("FMOVQ.P 16(%s), F%d", r(rowPointers+i), entries+i)
				}
				for g := range width {
					w.Op("FMOVQ.P 16(%s), F%d", r(vectors+g), spare+g%4)
					for i := range height {
						w.MulAdd(single, i*width+g, entries+i, spare+g%4)
					}
				}
				w.fetch(height)
			})
			for first := 0; first < height*width; first += 4 {
				w.AddPairs(single, first, first, first+1)
				w.AddPairs(single, first+2, first+2, first+3)
				w.AddPairs(single, first, first, first+2)
				w.Widen(first+1, first, 1)
				w.Widen(first, first, 0)
				w.addTo(first, t, 0, spare)
				w.Op("ADD $32, %s", t)
			}
		})
	}
}

// axpySingle walks down the rows with the sums of three registers of columns
// for all the vectors.
func (w writer) axpySingle() {
	const a, aStride, cols, v, vStride, row, rows, t, out = "R0", "R1", "R2", "R3", "R4", "R8", "R9", "R10", "R11"
	const span, entries, factors = 3, 24, 28
	w.beginSingle("axpy", "float32", "a", "aStride", "cols", "v", "vStride")
	loadSpan := func(pointer string) {
		w.load(pointer, 0, entries)
		w.Op("FMOVQ %s, F%d", at(pointer, 2), entries+2)
	}
	w.Consume(cols, span*single.Lanes(), func() {
		w.zeros(span * width)
		w.Op("MOVD %s, %s", a, row)
		w.get("rows", rows)
		w.get("t", t)
		w.Consume(rows, 1, func() {
			loadSpan(row)
			w.Op("FLDPQ.P 32(%s), (F%d, F%d)", t, factors, factors+1)
			for n := range span * width {
				w.MulAddLane(single, n, entries+n%span, factors+n/span/4, n/span%4)
			}
			w.fetch(span)
			w.Op("ADD %s, %s", aStride, row)
		})
		w.Op("MOVD %s, %s", v, out)
		for g := range width {
			loadSpan(out)
			for j := range span {
				w.Add(single, entries+j, entries+j, g*span+j)
			}
			w.store(entries, out, 0)
			w.Op("FMOVQ F%d, %s", entries+2, at(out, 2))
			w.Op("ADD %s, %s", vStride, out)
		}
		w.Op("ADD $%d, %s", 16*span, a)
		w.Op("ADD $%d, %s", 16*span, v)
	})
}

// narrow goes along each row.
func (w writer) narrow() {
	const a, aStride, rows, weights, dst, dstStride = "R0", "R1", "R2", "R3", "R4", "R5"
	const row, out, cols, centre, offset, unit = "R8", "R9", "R10", "R11", "R12", "R13"
	const d, centres, offsets, units, weight, flush = 0, 2, 4, 6, 8, 9
	w.begin("narrow", "func(a *byte, aStride, rows, cols int, centre, offset, unit, weights *float64, dst *float32, dstStride int)",
		"a", "aStride", "rows", "weights", "dst", "dstStride")
	w.Op("MOVD $%#x, %s", math.Float64bits(0x1p-11), row)
	w.Op("VDUP %s, V%d.D2", row, flush)
	w.Consume(rows, 1, func() {
		w.Op("FMOVD.P 8(%s), F%d", weights, weight)
		w.Op("MOVD %s, %s", a, row)
		w.Op("MOVD %s, %s", dst, out)
		w.get("cols", cols)
		w.get("centre", centre)
		w.get("offset", offset)
		w.get("unit", unit)
		w.Consume(cols, step, func() {
			for i, pointer := range []string{centre, offset, unit} {
				w.Op("FLDPQ.P 32(%s), (F%d, F%d)", pointer, centres+2*i, centres+2*i+1)
			}
			w.centred(row, d, centres)
			for half := range 2 {
				w.Sub(double, d+half, d+half, offsets+half)
				w.Mul(double, d+half, d+half, units+half)
				w.MulLane(double, d+half, d+half, weight, 0)
				w.Add(double, d+half, d+half, flush)
				w.Sub(double, d+half, d+half, flush)
				w.Narrow(d, d+half, half)
			}
			w.Op("FMOVQ.P F%d, 16(%s)", d, out)
			w.Op("ADD $%d, %s", step*w.size, row)
		})
		w.Op("ADD %s, %s", aStride, a)
		w.Op("ADD %s, %s", dstStride, dst)
	})
}
