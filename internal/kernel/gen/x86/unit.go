package main

import (
	"fmt"
	"math/bits"
	"strings"

	b "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// panelVectors is the width of a packed panel and of a tile, in vectors.
const panelVectors = 3

// isa is an instruction set.
type isa struct {
	name  string
	bytes int // in a vector
	rows  int // in a tile
	spec  reg.Spec
}

var (
	avx2   = isa{"AVX2", 32, 4, reg.S256}
	avx512 = isa{"AVX512", 64, 8, reg.S512}
)

// precision is a floating-point type and the instructions that work on it.
type precision struct {
	size                                    int
	move, broadcast, add, sub, mul, fma, or func(...op.Op)
	moveScalar                              func(...op.Op)
	moveZeroing, moveMasked                 func(x, y, z op.Op)
}

var (
	double = precision{8, b.VMOVUPD, b.VBROADCASTSD, b.VADDPD, b.VSUBPD, b.VMULPD, b.VFMADD231PD, b.VORPD, b.VMOVSD, b.VMOVUPD_Z, b.VMASKMOVPD}
	single = precision{4, b.VMOVUPS, b.VBROADCASTSS, b.VADDPS, b.VSUBPS, b.VMULPS, b.VFMADD231PS, b.VORPS, b.VMOVSS, b.VMOVUPS_Z, b.VMASKMOVPS}
)

// unit is an instruction set working in one precision. Vector registers are
// numbered by hand, since a tile leaves none to spare.
type unit struct {
	isa
	precision
}

func (u unit) lanes() int { return u.bytes / u.size }

func (u unit) goType() string { return fmt.Sprintf("float%d", 8*u.size) }

func (u unit) symbol(stem string) string { return fmt.Sprintf("%s%d%s", stem, 8*u.size, u.name) }

// begin starts a function, in whose signature $ stands for the unit's type.
func (u unit) begin(name, signature string) {
	text(name, 0, strings.ReplaceAll(signature, "$", u.goType()))
}

// vector is a register, numbered by hand or by avo.
type vector interface {
	reg.Register
	reg.Vec
}

func (u unit) vec(i int) vector { return physical(i, u.spec) }

func xmm(i int) vector { return physical(i, reg.S128) }

func ymm(i int) vector { return physical(i, reg.S256) }

func physical(i int, size reg.Spec) vector {
	return reg.LookupPhysical(reg.KindVector, reg.Index(i), size).(vector)
}

func (u unit) zero(i int) { b.VXORPS(u.vec(i), u.vec(i), u.vec(i)) }

// half returns the lower or upper half of register i, using spare if need be.
func (u unit) half(i, upper, spare int) reg.Register {
	narrow, extract := xmm, b.VEXTRACTF128
	if u.isa == avx512 {
		narrow, extract = ymm, func(x, y, z op.Op) { b.VEXTRACTF64X4(x, y, z) }
	}
	if upper == 0 {
		return narrow(i)
	}
	extract(op.U8(1), u.vec(i), narrow(spare))
	return narrow(spare)
}

// maskRegister holds the mask under AVX2; AVX-512 uses K1.
const maskRegister = 15

// setMask selects the first n lanes, or all of them if n is larger.
func (u unit) setMask(n reg.Register) {
	count, ones := copyOf(n), copyOf(op.I32(u.lanes()))
	b.CMPQ(count, ones)
	b.CMOVQGT(ones, count)
	b.MOVQ(op.I32(-1), ones)
	if u.isa == avx512 {
		b.BZHIQ(count, ones, ones)
		b.KMOVW(ones.As32(), reg.K1)
		return
	}
	b.SHLQ(op.U8(3), count)
	b.BZHIQ(count, ones, ones)
	b.VMOVQ(ones, xmm(maskRegister))
	if u.size == 8 {
		b.VPMOVSXBQ(xmm(maskRegister), ymm(maskRegister))
	} else {
		b.VPMOVSXBD(xmm(maskRegister), ymm(maskRegister))
	}
}

// load reads a vector, or if masked only the selected lanes and zeros.
func (u unit) load(from op.Mem, to int, masked bool) {
	switch {
	case !masked:
		u.move(from, u.vec(to))
	case u.isa == avx512:
		u.moveZeroing(from, reg.K1, u.vec(to))
	default:
		u.moveMasked(from, u.vec(maskRegister), u.vec(to))
	}
}

func (u unit) store(from int, to op.Mem, masked bool) {
	switch {
	case !masked:
		u.move(u.vec(from), to)
	case u.isa == avx512:
		u.move(u.vec(from), reg.K1, to)
	default:
		u.moveMasked(u.vec(from), u.vec(maskRegister), to)
	}
}

// sweep covers n elements: body runs on count vectors at a time while they
// last, then on one at a time, then on a masked one.
func (u unit) sweep(n reg.Register, count int, body func(count int, masked bool), pointers ...reg.Register) {
	run := func(count int) {
		consume(n, count*u.lanes(), func() {
			body(count, false)
			for _, p := range pointers {
				b.ADDQ(op.I32(count*u.bytes), p)
			}
		})
	}
	if count > 1 {
		run(count)
	}
	run(1)
	ifNonzero(n, func() {
		u.setMask(n)
		body(1, true)
	})
}

// inBytes turns a count of elements into one of bytes, in place.
func (p precision) inBytes(r reg.Register) reg.Register {
	b.SHLQ(op.U8(bits.TrailingZeros(uint(p.size))), r)
	return r
}
