package main

import (
	"fmt"

	b "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/eckart-go/eckart/internal/kernel/gen"
)

const (
	height, block = gen.StripHeight, gen.StripBlock
	weights, dots = gen.Weights, gen.Dots
)

func (s virtual) factor() {
	for updates := range 3 {
		s.sweepStrip(updates, false)
	}
	s.sweepStrip(0, true)
	s.sweepStrip(2, true)
	s.gatherStrip()
	s.quartet()
	s.sums()
	s.quotients()
	s.product()
}

// rowStrip is the kernel.RowStrip that a pass is given.
type rowStrip struct {
	gotypes.Component
	rows [height]reg.Register // column 0 of each
}

func (s virtual) beginPass(name string) rowStrip {
	s.text(name, "func(s *RowStrip)")
	p := rowStrip{Component: b.Dereference(b.Param("s"))}
	stride := p.integer("Stride")
	p.rows[0] = p.base("A")
	for r := 1; r < height; r++ {
		p.rows[r] = b.GP64()
		b.LEAQ(s.element(p.rows[r-1], stride), p.rows[r])
	}
	return p
}

func (p rowStrip) integer(name string) reg.Register { return b.Load(p.Field(name), b.GP64()) }

func (p rowStrip) base(name string) reg.Register { return b.Load(p.Field(name).Base(), b.GP64()) }

func (p rowStrip) coefficient(kind, row int) op.Mem {
	return address(p.Field("C").Index(kind).Index(row))
}

// sweepAhead is how many bytes ahead a sweep prefetches its rows. The hardware's own
// prefetch starts anew on each page.
const sweepAhead = 512

// sweepStrip subtracts rank-one updates from a strip and multiplies it by v.
// The symmetric form also adds the weighted rows to y, past the diagonal block.
func (s virtual) sweepStrip(updates int, symmetric bool) {
	name := "sweep"
	if symmetric {
		name = "symmetric"
	}
	p := s.beginPass(fmt.Sprint(name, updates))
	rows, v := p.rows, p.base("V")
	var y reg.Register
	var sum, weight [height]reg.VecVirtual
	for r := range height {
		sum[r] = s.zero()
		if symmetric {
			weight[r] = s.broadcast(p.coefficient(weights, r))
		}
	}
	if symmetric {
		y = p.base("Y")
	}
	right := make([]reg.Register, updates)
	left := make([][height]op.Op, updates)
	for u := range updates {
		right[u] = b.Load(p.Field("Right").Index(u).Base(), b.GP64())
		for r := range height {
			left[u][r] = s.broadcast(p.coefficient(u, r))
			if symmetric && s.isa == avx2 { // sixteen registers are too few
				slot := b.AllocLocal(32)
				b.VMOVUPD(left[u][r], slot)
				left[u][r] = slot
			}
		}
	}
	i := p.integer("From")
	step := func(scatter bool) {
		x := s.load(s.element(v, i))
		var total reg.VecVirtual
		if scatter {
			total = s.load(s.element(y, i))
		}
		var factors []reg.VecVirtual
		for u := range updates {
			factors = append(factors, s.load(s.element(right[u], i)))
		}
		var entries [height]reg.VecVirtual
		for r := range height {
			if s.isa == avx512 { // registers allow every load to come before any store
				entries[r] = s.load(s.element(rows[r], i))
			}
		}
		for r, entry := range entries {
			if entry == nil {
				entry = s.load(s.element(rows[r], i))
			}
			for u := range updates {
				b.VFNMADD231PD(left[u][r], factors[u], entry)
			}
			if updates > 0 {
				b.VMOVUPD(entry, s.element(rows[r], i))
			}
			b.VFMADD231PD(x, entry, sum[r])
			if scatter {
				b.VFMADD231PD(weight[r], entry, total)
			}
		}
		if scatter {
			b.VMOVUPD(total, s.element(y, i))
		}
	}
	if symmetric {
		for range block / s.lanes() {
			step(false)
			b.ADDQ(op.U8(s.lanes()), i)
		}
	}
	s.loop(i, p.integer("To"), func() { // a cache line at a time
		for _, row := range rows {
			b.PREFETCHT0(s.element(row, i).Offset(sweepAhead))
		}
		for range block/s.lanes() - 1 {
			step(symmetric)
			b.ADDQ(op.U8(s.lanes()), i)
		}
		step(symmetric)
	})
	for r := range height {
		b.VMOVSD(s.fold(sum[r], s.vector(), b.VADDPD), p.coefficient(dots, r))
	}
}

// gatherStrip adds the weighted rows of a strip to y.
func (s virtual) gatherStrip() {
	p := s.beginPass("gather")
	rows, y := p.rows, p.base("Y")
	var weight [height]reg.VecVirtual
	for r := range height {
		weight[r] = s.broadcast(p.coefficient(weights, r))
	}
	i := p.integer("From")
	s.loop(i, p.integer("To"), func() {
		total := s.load(s.element(y, i))
		for r := range height {
			b.VFMADD231PD(s.element(rows[r], i), weight[r], total)
		}
		b.VMOVUPD(total, s.element(y, i))
	})
}

// quartet writes kernel.Factor.Quartet for three vectors' width. V z stays in
// registers between the two passes.
func (s virtual) quartet() {
	const vectors = 3
	s.text("quartet", "func(n int, factors, z []float64)")
	n := b.Load(b.Param("n"), b.GP64())
	row, sums := base("factors"), s.zeros(gen.QuartetSize*vectors)
	for _, subtracts := range []bool{false, true} {
		var rows [gen.QuartetSize]reg.Register
		for j := range rows {
			rows[j] = copyOf(row)
			b.LEAQ(s.element(row, n), row)
		}
		z, i := base("z"), counter()
		repeat(copyOf(n), func() {
			var entries [vectors]reg.VecVirtual
			for v := range entries {
				entries[v] = s.load(at(z, v*s.bytes))
			}
			for j := range rows {
				factor := s.broadcast(s.element(rows[j], i))
				for v, entry := range entries {
					if sum := sums[j*vectors+v]; subtracts {
						b.VFNMADD231PD(sum, factor, entry)
					} else {
						b.VFMADD231PD(entry, factor, sum)
					}
				}
			}
			for v := 0; v < vectors && subtracts; v++ {
				b.VMOVUPD(entries[v], at(z, v*s.bytes))
			}
			advance(z, vectors*s.bytes)
			b.INCQ(i)
		})
	}
}
