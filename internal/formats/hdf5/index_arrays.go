package hdf5

import (
	"slices"

	"github.com/eckart-go/eckart/internal/par"
)

// entries is a data block of a fixed or an extensible array. One with more entries
// than a page is followed by its pages, each with a checksum of its own.
type entries struct {
	signature   string
	address     int
	prefix      int // the bytes before the entries
	count, size int
	page        int
}

func (e entries) pages() int {
	if e.count <= e.page {
		return 0
	}
	return par.Pieces(e.count, e.page)
}

// entryAt returns entry i, whose page, if it has one, must have been written.
func (s *storage) entryAt(e entries, i int) (extent, error) {
	if e.address == nowhere {
		return unwritten, nil
	}
	signature, address, prefix, count := e.signature, e.address, e.prefix, e.count
	if e.pages() > 0 {
		if _, err := s.f.block(signature, address, prefix+4); err != nil {
			return unwritten, err
		}
		page := i / e.page
		address += prefix + 4 + times(page, times(e.page, e.size)+4)
		signature, prefix, count, i = "", 0, min(e.page, count-page*e.page), i%e.page
	}
	c, err := s.f.block(signature, address, prefix+times(count, e.size)+4)
	if err != nil {
		return unwritten, err
	}
	c.skip(prefix - len(signature) + i*e.size)
	return s.entry(c, e.size)
}

// isSet reports whether a bitmap, which is long enough, has bit i.
func isSet(bitmap []byte, i int) bool { return bitmap[i/8]&(0x80>>(i%8)) != 0 }

func (s *storage) fixedArrayIndex(address int) (index, error) {
	f := s.f
	c, err := f.block("FAHD", address, 12+f.lengths+f.offsets)
	if err != nil {
		return nil, err
	}
	c.skip(2)
	e := entries{signature: "FADB", size: c.int(1), page: 1 << min(c.int(1), 32), count: c.length(), address: c.address()}
	e.prefix = 6 + f.offsets + par.Pieces(e.pages(), 8)
	return s.numbered(0, func(i int) (extent, error) {
		if i >= e.count {
			return unwritten, errIndex
		}
		if e.pages() > 0 && e.address != nowhere {
			c, err := f.block(e.signature, e.address, e.prefix+4)
			if err != nil || !isSet(c.rest[2+f.offsets:], i/e.page) {
				return unwritten, err
			}
		}
		return s.entryAt(e, i)
	})
}

// extensibleArray has its first entries in its index block, and the rest in tiers
// of data blocks. Tier u has 2^⌊u/2⌋ blocks of least·2^⌈u/2⌉ entries. The index
// block points to the blocks of the first tiers, and to a list for each later one.
type extensibleArray struct {
	*storage
	size, page  int // of an entry, and the entries in a page
	own, least  int
	direct      int // the tiers that have no list
	blocks      int // and their data blocks
	offsetWidth int
	top         []byte // the index block, from its entries on
}

func (s *storage) extensibleArrayIndex(address int) (index, error) {
	f := s.f
	c, err := f.block("EAHD", address, 16+6*f.lengths+f.offsets)
	if err != nil {
		return nil, err
	}
	c.skip(2)
	a := extensibleArray{storage: s, size: c.int(1)}
	bits := c.int(1)
	a.own, a.least = c.int(1), c.int(1)
	pointers := c.int(1)
	a.page = 1 << min(c.int(1), 32)
	c.skip(6 * f.lengths)
	a.direct, a.blocks, a.offsetWidth = 2*log2(pointers), 2*(pointers-1), par.Pieces(bits, 8)
	lists := 1 + bits - log2(a.least) - a.direct
	if !powerOfTwo(a.least) || !powerOfTwo(pointers) || lists < 0 {
		return nil, errIndex
	}
	if address = c.address(); address != nowhere {
		if c, err = f.block("EAIB", address, 10+a.own*a.size+(1+a.blocks+lists)*f.offsets); err != nil {
			return nil, err
		}
		a.top = c.rest[2+f.offsets:]
	}
	return s.numbered(slices.Index(s.limits, nowhere), a.find)
}

func (a *extensibleArray) find(i int) (extent, error) {
	f, c := a.f, a.f.over(a.top)
	if a.top == nil {
		return unwritten, nil
	}
	if i < a.own {
		c.skip(i * a.size)
		return a.entry(c, a.size)
	}
	c.skip(a.own * a.size)
	i -= a.own
	tier := log2(i/a.least + 1)
	i -= a.least * (1<<tier - 1)
	e := entries{signature: "EADB", prefix: 6 + f.offsets + a.offsetWidth, count: a.least << ((tier + 1) / 2), size: a.size, page: a.page}
	blocks, block, i := 1<<(tier/2), i/e.count, i%e.count
	if tier < a.direct {
		for earlier := range tier {
			block += 1 << (earlier / 2)
		}
	} else {
		c.skip((a.blocks + tier - a.direct) * f.offsets)
		list := c.address()
		if list == nowhere {
			return unwritten, nil
		}
		bitmapSize := times(blocks, par.Pieces(e.pages(), 8))
		var err error
		if c, err = f.block("EASB", list, e.prefix+bitmapSize+blocks*f.offsets+4); err != nil {
			return unwritten, err
		}
		c.skip(e.prefix - 4)
		if bitmap := c.bytes(bitmapSize); e.pages() > 0 && !isSet(bitmap, block*e.pages()+i/e.page) {
			return unwritten, nil
		}
	}
	c.skip(block * f.offsets)
	e.address = c.address()
	return a.entryAt(e, i)
}
