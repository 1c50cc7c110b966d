// Command arm writes the NEON kernels of package kernel, whose types say what
// each one computes.
package main

//go:generate go run .

import (
	"fmt"
	"strings"

	"github.com/eckart-go/eckart/internal/kernel/gen/neon"
)

// A tile is 4 rows of 6 vectors. It narrows by two vectors at a time.
const tileRows, panelVectors, pair = 4, 6, 2

func main() {
	f := new(neon.File)
	double, single := unit{f, neon.Float64}, unit{f, neon.Float32}
	for _, u := range []unit{double, single} {
		tile{unit: u, out: u, name: u.symbol("tile")}.generate()
		pack(u, false)
		if u == double {
			pack(u, true)
		}
		tally(u)
		mix(u)
		axpyEach(u)
		dot(u)
		dot4(u)
		axpy(u)
		axpy4(u)
		scale(u)
		transpose(u)
		sliced(u)
		packed(u)
	}
	tile{unit: single, out: double, name: single.symbol("widenTile")}.generate()
	tile{unit: single, out: double, name: "quadTileNEON", bytes: true}.generate()
	packBytes(single, "packBytesNEON", 1)
	packBytes(single, "packQuadsNEON", 4)
	skinny(f)
	factor(writer{File: f})
	secular(double)
	reflections(double)
	neural(single)
	exp(double)
	addMin(double)
	pairs(f)
	decimals(f)
	f.Save("../../kernels")
}

// unit writes code in one precision.
type unit struct {
	*neon.File
	t neon.Type
}

func (u unit) size() int { return int(u.t) }

func (u unit) goType() string { return fmt.Sprint("float", 8*u.size()) }

func (u unit) symbol(stem string) string { return fmt.Sprint(stem, 8*u.size(), "NEON") }

// begin starts a function, in whose signature $ stands for the unit's type.
func (u unit) begin(name, signature string) {
	u.Func(name, strings.ReplaceAll(signature, "$", u.goType()))
}

// get loads an integer or a pointer.
func (u unit) get(operand, r string) { u.Op("MOVD %s, %s", operand, r) }

// getBytes loads a count of elements as one of bytes.
func (u unit) getBytes(name, r string) {
	u.get(u.Arg(name), r)
	u.Op("LSL $%d, %s", 2+u.size()/8, r)
}

// load reads a vector, or if scalar one element into lane 0 and zeros.
func (u unit) load(from string, v int, scalar bool) { u.Op("%s %s, F%d", u.move(scalar), from, v) }

func (u unit) store(v int, to string, scalar bool) { u.Op("%s F%d, %s", u.move(scalar), v, to) }

func (u unit) move(scalar bool) string {
	if scalar {
		return "FMOV" + u.t.Scalar()
	}
	return "FMOVQ"
}

// at addresses the numbered vector after a pointer.
func at(r string, vector int) string { return fmt.Sprintf("%d(%s)", 16*vector, r) }

// sweep covers n elements: body runs on count vectors at a time while they
// last, then on one at a time, then on single elements.
func (u unit) sweep(n string, count int, body func(count int, scalar bool), pointers ...string) {
	run := func(count, elements int) {
		u.Consume(n, elements, func() {
			body(count, elements == 1)
			for _, p := range pointers {
				u.Op("ADD $%d, %s", elements*u.size(), p)
			}
		})
	}
	run(count, count*u.t.Lanes())
	run(1, u.t.Lanes())
	run(1, 1)
}
