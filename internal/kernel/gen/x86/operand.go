package main

import (
	b "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func at(base reg.Register, offset int) op.Mem { return op.Mem{Base: base, Disp: offset} }

func indexed(base, index reg.Register, scale int) op.Mem {
	return op.Mem{Base: base, Index: index, Scale: uint8(scale)}
}

func advance(r reg.Register, bytes int) { b.ADDQ(op.I32(bytes), r) }

func copyOf(x op.Op) reg.GPVirtual {
	r := b.GP64()
	b.MOVQ(x, r)
	return r
}

// local keeps a value on the stack.
func local(r reg.Register) op.Mem {
	slot := b.AllocLocal(8)
	b.MOVQ(r, slot)
	return slot
}

// argument returns the address of a scalar argument, or of a struct's field.
func argument(name string, fields ...string) op.Mem {
	c := b.Param(name)
	for _, field := range fields {
		c = c.Field(field)
	}
	return address(c)
}

func address(c gotypes.Component) op.Mem {
	basic, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

func integer(name string) reg.Register { return copyOf(argument(name)) }

func base(name string) reg.Register { return b.Load(b.Param(name).Base(), b.GP64()) }

func length(name string) reg.Register { return b.Load(b.Param(name).Len(), b.GP64()) }
