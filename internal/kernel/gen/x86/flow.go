package main

import (
	"fmt"

	b "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var labels int

func newLabel() op.LabelRef {
	labels++
	return op.LabelRef(fmt.Sprint("l", labels))
}

func place(l op.LabelRef) { b.Label(string(l)) }

// consume runs body, and takes step from n, as long as n is at least step.
func consume(n op.Op, step int, body func()) {
	top, done := newLabel(), newLabel()
	b.CMPQ(n, op.I32(step))
	b.JLT(done)
	place(top)
	body()
	b.SUBQ(op.I32(step), n)
	b.CMPQ(n, op.I32(step))
	b.JGE(top)
	place(done)
}

// countDown is consume for the tightest loops. It saves a comparison, and body
// finds step already taken from n.
func countDown(n reg.Register, step int, body func()) {
	top, done := newLabel(), newLabel()
	b.SUBQ(op.I32(step), n)
	b.JLT(done)
	place(top)
	body()
	b.SUBQ(op.I32(step), n)
	b.JGE(top)
	place(done)
	advance(n, step)
}

// repeat runs body n ≥ 1 times, and leaves n at 0.
func repeat(n reg.Register, body func()) {
	top := newLabel()
	place(top)
	body()
	b.DECQ(n)
	b.JNE(top)
}

func ifNonzero(n op.Op, body func()) {
	skip := newLabel()
	b.CMPQ(n, op.I8(0))
	b.JEQ(skip)
	body()
	place(skip)
}
