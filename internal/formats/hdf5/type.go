package hdf5

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/eckart-go/eckart/internal/formats/raw"
)

// Class is a family of types.
type Class int

// The classes.
const (
	Unsupported Class = iota // refused by name when it is read
	Integer
	Float
	Bool // h5py's enum of FALSE and TRUE, or PyTables' bit field
	Enum
	String
	Compound
	Reference
)

// Type is how a value is stored.
type Type struct {
	Class   Class
	Size    int      // the bytes of one value
	Number  raw.Type // if it is [Type.Numeric]
	Members []Member // of a compound
	Dims    []int    // of a member that is an array of such values

	name     string            // of what is unsupported
	variable bool              // the strings are in a heap
	spaces   bool              // they are padded with spaces
	labels   map[string]string // an enum's names, by the bytes of their values
}

// Member is a column of a compound.
type Member struct {
	Name string
	Type Type

	offset int
}

// Numeric reports whether [Read] can read the type.
func (t Type) Numeric() bool { return t.Class >= Integer && t.Class <= Enum }

// String names the type for a message.
func (t Type) String() string {
	switch t.Class {
	case Integer, Float:
		return map[raw.Kind]string{raw.Signed: "int", raw.Unsigned: "uint", raw.Float: "float"}[t.Number.Kind] + strconv.Itoa(8*t.Size)
	case Compound:
		if len(t.Members) == 2 && slices.Contains([]string{"r i", "real imag"}, t.Members[0].Name+" "+t.Members[1].Name) {
			return "complex numbers" // as h5py and MATLAB write them
		}
	}
	return [...]string{Unsupported: t.name, Bool: "bool", Enum: "categories", String: "text", Compound: "records", Reference: "references"}[t.Class]
}

// bytes returns the size of a value with its Dims.
func (t Type) bytes() int { return times(t.Size, times(t.Dims...)) }

const (
	maxRank    = 32 // as in the HDF5 library
	maxNesting = 16
)

// parseType reads a type, and marks the cursor as short if it is malformed.
func parseType(c *cursor, depth int) Type {
	first, flags := c.int(1), c.int(3)
	class, version := first&15, first>>4
	t := Type{Size: c.int(4)}
	if t.Size == 0 || version == 0 || depth > maxNesting {
		c.skip(-1)
		return t
	}
	align := 1 // of names
	if version < 3 {
		align = 8
	}
	switch class {
	case 0, 4:
		t.parseInteger(c, flags, class == 4)
	case 1:
		t.parseFloat(c, flags)
	case 2:
		c.skip(2)
		t.name = "times"
	case 3:
		t.Class, t.spaces = String, flags&15 == 2
	case 5:
		c.skip(flags & 255)
		t.name = "opaque values"
	case 6:
		t.parseMembers(c, flags&0xffff, version, align, depth)
	case 7:
		if t.name = "references to regions or to other files"; flags&15 == 0 && t.Size >= c.f.offsets {
			t.Class = Reference
		}
	case 8:
		t.parseEnum(c, flags&0xffff, align, depth)
	case 9:
		parseType(c, depth+1)
		if t.name = "lists of varying length"; flags&15 == 1 {
			t.Class, t.variable = String, true
			c.short = c.short || t.Size != 8+c.f.offsets
		}
	case 10:
		return parseArray(c, t.Size, version, depth)
	case 11:
		parseType(c, depth+1)
		t.name = "complex numbers"
	default:
		c.skip(-1)
	}
	return t
}

func (t *Type) parseInteger(c *cursor, flags int, bitField bool) {
	offset, precision := c.int(2), c.int(2)
	t.Number = raw.Type{Kind: raw.Unsigned, Size: t.Size, Big: flags&1 != 0}
	switch {
	case offset != 0 || precision != 8*t.Size || t.Size > 8 || !powerOfTwo(t.Size):
		t.name = fmt.Sprintf("integers of %d bits", precision)
	case bitField && t.Size == 1:
		t.Class = Bool
	case !bitField && flags&8 != 0:
		t.Class, t.Number.Kind = Integer, raw.Signed
	default:
		t.Class = Integer
	}
}

func (t *Type) parseFloat(c *cursor, flags int) {
	type layout struct{ offset, precision, exponentAt, exponent, mantissaAt, mantissa, bias, signAt int }
	found := layout{c.int(2), c.int(2), c.int(1), c.int(1), c.int(1), c.int(1), c.int(4), flags >> 8 & 255}
	bits, exponent := 8*t.Size, map[int]int{2: 5, 4: 8, 8: 11}[t.Size]
	mantissa := bits - 1 - exponent
	const vax, normalization, implied = 0x40, 0x30, 0x20
	if exponent == 0 || flags&(vax|normalization) != implied ||
		found != (layout{0, bits, mantissa, exponent, 0, mantissa, 1<<(exponent-1) - 1, bits - 1}) {
		t.name = fmt.Sprintf("floats of %d bits with an exponent of %d", found.precision, found.exponent)
		return
	}
	t.Class, t.Number = Float, raw.Type{Kind: raw.Float, Size: t.Size, Big: flags&1 != 0}
}

func (t *Type) parseMembers(c *cursor, n, version, align, depth int) {
	t.Class = Compound
	offsetWidth := 4
	if version >= 3 {
		offsetWidth = widthOf(t.Size)
	}
	for i := 0; i < n && !c.short; i++ {
		m := Member{Name: c.name(align), offset: c.int(offsetWidth)}
		var dims []int
		if version == 1 {
			rank := min(c.int(1), 4)
			c.skip(11)
			dims = []int{c.int(4), c.int(4), c.int(4), c.int(4)}[:rank]
		}
		m.Type = parseType(c, depth+1)
		m.Type.Dims = slices.Concat(dims, m.Type.Dims)
		c.short = c.short || m.Type.bytes() == 0 || m.offset+m.Type.bytes() > t.Size
		t.Members = append(t.Members, m)
	}
}

func (t *Type) parseEnum(c *cursor, n, align, depth int) {
	base := parseType(c, depth+1)
	var names []string
	for i := 0; i < n && !c.short; i++ {
		names = append(names, c.name(align))
	}
	t.labels = map[string]string{}
	for _, name := range names {
		t.labels[string(c.bytes(base.Size))] = name
	}
	switch t.Number = base.Number; {
	case base.Class != Integer || base.Size != t.Size || base.Dims != nil:
		t.name = "an enum of " + base.String()
	case n == 2 && t.labels["\x00"] == "FALSE" && t.labels["\x01"] == "TRUE":
		t.Class = Bool
	default:
		t.Class = Enum
	}
}

func parseArray(c *cursor, size, version, depth int) Type {
	dims := make([]int, c.int(1))
	if version < 3 {
		c.skip(3)
	}
	for i := range dims {
		dims[i] = c.int(4)
	}
	if version < 3 {
		c.skip(4 * len(dims))
	}
	t := parseType(c, depth+1)
	t.Dims = slices.Concat(dims, t.Dims)
	c.short = c.short || t.bytes() != size
	return t
}
