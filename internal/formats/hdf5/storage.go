package hdf5

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/eckart-go/eckart/internal/par"
)

// storage is where the elements of a data set or an attribute are. Every layout is
// seen as a grid of chunks, and one that has no chunks is cut into pieces.
type storage struct {
	f       *file
	shape   []int
	limits  []int // the shape that it may grow to; nowhere for no limit
	element int   // bytes
	chunk   []int
	chunked bool
	index   func() (index, error)
	memory  []byte // the elements, if they were in the header
	fill    []byte // the element that stands for those never written; nil for zeros
	refusal error  // why it cannot be read

	filters   pipeline
	bareEdges bool // chunks that reach over the edge are not filtered
	kept      shelf
}

// describe returns a storage that has a shape but no place yet, and its type.
func (f *file) describe(typ, space message) (*storage, Type, error) {
	c, err := f.content(typ)
	if err != nil {
		return nil, Type{}, err
	}
	t := parseType(&c, 0)
	if c.short {
		return nil, t, malformed("its type")
	}
	if c, err = f.content(space); err != nil {
		return nil, t, err
	}
	s := &storage{f: f, element: t.bytes()}
	version, rank, flags, class := c.int(1), c.int(1), c.int(1), c.int(1)
	if version == 1 {
		c.skip(4)
	}
	for range rank {
		s.shape = append(s.shape, c.length())
	}
	const null = 2
	if version == 2 && class == null {
		s.shape, rank = []int{0}, 0
	}
	s.limits = slices.Clone(s.shape)
	total := s.element
	for i, n := range s.shape[:rank] {
		if flags&1 != 0 {
			s.limits[i] = c.optional(f.lengths)
		}
		c.short = c.short || s.limits[i] != nowhere && s.limits[i] < n
		total = times(total, max(n, 1))
	}
	if c.short || version < 1 || version > 2 || rank > maxRank || total == huge {
		return nil, t, malformed("its shape")
	}
	return s, t, nil
}

func (s *storage) bytes() int { return s.element * times(s.shape...) }

func (s *storage) chunkBytes() int { return times(s.element, times(s.chunk...)) }

func (f *file) dataSet(path string, h header) (*Array, error) {
	typ, _ := h.find(typeMessage)
	space, _ := h.find(spaceMessage)
	s, t, err := f.describe(typ, space)
	if err != nil {
		return nil, err
	}
	layout, _ := h.find(layoutMessage)
	if m, found := h.find(filtersMessage); found {
		err = s.parseFilters(m)
	}
	if err = cmp.Or(err, s.parseLayout(f.over(layout.data)), s.parseFill(h)); err != nil {
		return nil, err
	}
	if h.has(externalMessage) {
		s.refusal = unsupported("external storage, in which the values are in other files,")
	}
	if !s.chunked {
		s.filters = nil
	}
	s.refusal = cmp.Or(s.refusal, s.checkSize())
	return s.array(path, t)
}

// checkSize refuses far more chunks than the file can hold. Those that were never
// written take no room, so a damaged shape would give fill values without end.
func (s *storage) checkSize() error {
	const harmless = 64 << 20
	bytes := s.chunkBytes()
	for i, n := range s.shape {
		bytes = times(bytes, par.Pieces(n, s.chunk[i]))
	}
	if bytes <= harmless+times(bestRatio, s.f.size) {
		return nil
	}
	return fmt.Errorf("its shape of %v is far more than the file holds, so it is damaged or most values were never written; %s", s.shape, again)
}

func (s *storage) parseFill(h header) error {
	m, found := h.find(fillMessage)
	if !found {
		if m, found = h.find(oldFillMessage); !found {
			return nil
		}
	}
	c, err := s.f.content(m)
	if err != nil {
		return err
	}
	defined := true
	if m.kind == fillMessage {
		if c.int(1) < 3 {
			c.skip(2)
			defined = c.int(1) != 0
		} else {
			defined = c.int(1)&0x20 != 0
		}
	}
	if defined {
		if size := c.int(4); size > 0 {
			s.fill = c.bytes(size)
			c.short = c.short || size != s.element
		}
	}
	return c.check("its fill value")
}

// The classes of layout.
const (
	compactLayout = iota
	contiguousLayout
	chunkedLayout
	virtualLayout
)

var errLayout = malformed("its layout")

func (s *storage) parseLayout(c cursor) error {
	version := c.int(1)
	if version < 1 || version > 5 {
		s.refusal = unsupported("version %d of the layout of a data set", version)
		return s.lay(nowhere)
	}
	if version < 3 {
		return s.parseOldLayout(c)
	}
	var err error
	switch class := c.int(1); {
	case class == compactLayout:
		err = s.hold(c.bytes(c.int(2)))
	case class == contiguousLayout:
		address, size := c.address(), c.length()
		if err = s.lay(address); address != nowhere && size != s.bytes() {
			err = errLayout
		}
	case class == chunkedLayout && version == 3:
		rank, address := c.int(1), c.address()
		err = s.cut(&c, rank, 4)
		s.indexBy(address, s.oldTreeIndex)
	case class == chunkedLayout:
		flags := c.int(1)
		s.bareEdges = flags&1 != 0
		err = cmp.Or(s.cut(&c, c.int(1), c.int(1)), s.parseIndex(&c, flags))
	case class == virtualLayout:
		s.refusal = unsupported("a virtual data set")
		err = s.lay(nowhere)
	default:
		err = errLayout
	}
	return cmp.Or(c.check("its layout"), err)
}

// parseOldLayout reads the layout of HDF5 1.6.2 and before.
func (s *storage) parseOldLayout(c cursor) (err error) {
	rank, class := c.int(1), c.int(1)
	c.skip(5)
	switch class {
	case compactLayout:
		c.skip(4 * rank)
		err = s.hold(c.bytes(c.int(4)))
	case contiguousLayout:
		err = s.lay(c.address())
	case chunkedLayout:
		s.indexBy(c.address(), s.oldTreeIndex)
		err = s.cut(&c, rank, 4)
	default:
		err = errLayout
	}
	return cmp.Or(c.check("its layout"), err)
}

// cut reads the shape of a chunk, whose last side is the size of an element.
func (s *storage) cut(c *cursor, sides, width int) error {
	if sides != len(s.shape)+1 {
		return errLayout
	}
	for range s.shape {
		s.chunk = append(s.chunk, c.int(width))
	}
	s.chunked = true
	if c.int(width) != s.element || s.chunkBytes() == 0 || s.chunkBytes() == huge {
		return errLayout
	}
	return nil
}

// hold takes the elements from memory.
func (s *storage) hold(elements []byte) error {
	if len(elements) < s.bytes() {
		return damaged("it has fewer values than its shape says")
	}
	s.memory = elements
	s.slice(0)
	return nil
}

// lay has the elements follow each other from an address.
func (s *storage) lay(address int) error {
	s.slice(address)
	if address == nowhere || s.bytes() == 0 {
		return nil
	}
	return s.f.holds(address, s.bytes())
}

// slice cuts consecutive elements into pieces, each of them consecutive too.
func (s *storage) slice(address int) {
	s.chunk = make([]int, len(s.shape))
	room := taskBytes / s.element
	for i, n := range slices.Backward(s.shape) {
		s.chunk[i] = max(1, min(n, room))
		room /= max(1, n)
	}
	s.indexBy(address, func(address int) (index, error) {
		return func(at []int) (extent, error) {
			first := 0
			for i, n := range s.shape {
				first = first*n + at[i]*s.chunk[i]
			}
			return extent{address: address + first*s.element, size: s.chunkBytes()}, nil
		}, nil
	})
}

// indexBy has the index at an address opened when it is first needed.
func (s *storage) indexBy(address int, open func(address int) (index, error)) {
	s.index = sync.OnceValues(func() (index, error) {
		if address == nowhere {
			return func([]int) (extent, error) { return unwritten, nil }, nil
		}
		return open(address)
	})
}

var errRange = errors.New("it has fewer values than are needed")
