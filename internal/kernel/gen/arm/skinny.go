package main

import (
	"fmt"

	"github.com/eckart-go/eckart/internal/kernel/gen/neon"
)

const (
	double = neon.Float64
	step   = 4 // columns at a time, in a pair of registers
	width  = 8 // vectors at a time
)

// writer writes the skinny routines for one stored type.
type writer struct {
	*neon.File
	name string
	size int
}

func skinny(f *neon.File) {
	narrow := writer{f, "Single", 4}
	narrow.dotSingle()
	narrow.axpySingle()
	for i, w := range []writer{{f, "Float64", 8}, {f, "Float32", 4}, {f, "Uint8", 1}, {f, "Int8", 1}} {
		w.dot()
		w.axpy()
		w.moments()
		if i < 2 {
			w.gather()
			w.scatter()
			w.narrow()
		}
	}
}

// begin starts a routine, and loads the named arguments into R0, R1 and so on.
func (w writer) begin(stem, signature string, args ...string) {
	w.Func(stem+w.name+"NEON", signature)
	for i, name := range args {
		w.get(name, r(i))
	}
}

func r(n int) string { return fmt.Sprint("R", n) }

func (w writer) get(name, register string) { w.Op("MOVD %s, %s", w.Arg(name), register) }

// load reads the numbered pair of registers after a pointer into v and v+1.
func (w writer) load(pointer string, pair, v int) {
	w.Op("FLDPQ %d(%s), (F%d, F%d)", 32*pair, pointer, v, v+1)
}

func (w writer) store(v int, pointer string, pair int) {
	w.Op("FSTPQ (F%d, F%d), %d(%s)", v, v+1, 32*pair, pointer)
}

// addTo adds registers v and v+1 to memory, by way of spare and spare+1.
func (w writer) addTo(v int, pointer string, pair, spare int) {
	w.load(pointer, pair, spare)
	w.Add(double, spare, spare, v)
	w.Add(double, spare+1, spare+1, v+1)
	w.store(spare, pointer, pair)
}

// zeros clears V0 and on.
func (w writer) zeros(count int) {
	for v := range count {
		w.Zero(v)
	}
}
