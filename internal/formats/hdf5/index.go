package hdf5

import (
	"cmp"
	"slices"
	"sort"

	"github.com/eckart-go/eckart/internal/par"
)

// extent is the stored bytes of a chunk.
type extent struct {
	address, size int
	skipped       uint32 // a bit for each filter that was not applied
}

var unwritten = extent{address: nowhere}

// index finds a chunk by its place in the grid.
type index func(at []int) (extent, error)

var errIndex = malformed("the index of its chunks")

// parseIndex reads the end of a layout of version 4 or 5.
func (s *storage) parseIndex(c *cursor, flags int) error {
	var open func(address int) (index, error)
	switch kind := c.int(1); kind {
	case 1:
		only := extent{size: s.chunkBytes()}
		if flags&2 != 0 {
			only.size, only.skipped = c.length(), uint32(c.int(4))
		}
		open = func(address int) (index, error) {
			only.address = address
			return func(at []int) (extent, error) {
				if slices.ContainsFunc(at, func(i int) bool { return i > 0 }) {
					return unwritten, errIndex
				}
				return only, nil
			}, nil
		}
	case 2: // no index: the chunks are in order
		open = func(address int) (index, error) {
			return s.numbered(0, func(i int) (extent, error) {
				return extent{address: address + times(i, s.chunkBytes()), size: s.chunkBytes()}, nil
			})
		}
	case 3:
		c.skip(1)
		open = s.fixedArrayIndex
	case 4:
		c.skip(5)
		open = s.extensibleArrayIndex
	case 5:
		c.skip(6)
		open = s.treeIndex
	default:
		return errLayout
	}
	s.indexBy(c.address(), open)
	return nil
}

// numbered returns an index that counts the chunks in the order of rows, in the
// grid that the data set may grow to, with the side slowest moved to the front.
func (s *storage) numbered(slowest int, find func(i int) (extent, error)) (index, error) {
	steps := make([]int, len(s.shape))
	step := 1
	for i, limit := range slices.Backward(s.limits) {
		if i == slowest {
			continue
		}
		if limit == nowhere {
			return nil, errIndex
		}
		steps[i], step = step, times(step, par.Pieces(limit, s.chunk[i]))
	}
	if slowest < 0 || slowest >= len(steps) {
		return nil, errIndex
	}
	steps[slowest] = step
	return func(at []int) (extent, error) {
		number := 0
		for i, step := range steps {
			number = min(number+times(at[i], step), huge)
		}
		return find(number)
	}, nil
}

// entry reads a chunk's extent from an entry of size bytes.
func (s *storage) entry(c cursor, size int) (extent, error) {
	e := extent{address: c.address(), size: s.chunkBytes()}
	if len(s.filters) > 0 {
		e.size, e.skipped = c.int(size-s.f.offsets-4), uint32(c.int(4))
	} else if size != s.f.offsets {
		return e, errIndex
	}
	return e, c.check("the index of its chunks")
}

// compare orders the place of a chunk, as an index has it in units, against at.
func compare(c cursor, at, units []int) int {
	for i, wanted := range at {
		if units != nil {
			wanted *= units[i]
		}
		if order := cmp.Compare(c.int(8), wanted); order != 0 {
			return order
		}
	}
	return 0
}

func (s *storage) treeIndex(address int) (index, error) {
	kind := chunkRecords
	if len(s.filters) > 0 {
		kind = filteredChunkRecords
	}
	t, err := s.f.tree(address, kind)
	if err != nil {
		return nil, err
	}
	entrySize := t.recordSize - 8*len(s.shape)
	return func(at []int) (extent, error) {
		record, found, err := t.find(func(record cursor) int {
			record.skip(entrySize)
			return compare(record, at, nil)
		})
		if !found {
			return unwritten, err
		}
		return s.entry(record, entrySize)
	}, nil
}

// oldTreeIndex searches a version 1 B-tree, whose keys are a chunk's size, its
// skipped filters and its first element.
func (s *storage) oldTreeIndex(root int) (index, error) {
	return func(at []int) (extent, error) {
		var path [8]oldNode
		nodes := path[:0]
		for address, level := root, anyLevel; ; {
			n, err := s.f.oldNode(address, chunkNode, level, 16+8*len(at))
			if err != nil {
				return unwritten, err
			}
			nodes = append(nodes, n)
			order := func(i int) int { return compare(n.place(i), at, s.chunk) }
			i := sort.Search(n.children, func(i int) bool { return order(i) > 0 }) - 1
			switch {
			case i < 0 || n.level == 0 && order(i) != 0:
				return unwritten, s.vouch(nodes)
			case n.level == 0:
				key := n.key(i)
				e := extent{n.child(i), key.int(4), uint32(key.int(4))}
				return e, s.f.holds(e.address, e.size)
			}
			address, level = n.child(i), n.level-1
		}
	}, nil
}

func (n oldNode) place(i int) cursor {
	key := n.key(i)
	key.skip(8)
	return key
}

// vouch checks the nodes in which a chunk was not found. They have no checksum, and
// a damaged key must not pass for a chunk that was never written.
func (s *storage) vouch(nodes []oldNode) error {
	var buffer [maxRank]int
	before := buffer[:len(s.shape)]
	for depth, n := range nodes {
		if n.children == 0 && depth > 0 {
			return errIndex
		}
		for i := range n.children {
			place := n.place(i)
			if i > 0 && compare(place, before, nil) <= 0 {
				return errIndex
			}
			for side, unit := range s.chunk {
				before[side] = place.int(8)
				if before[side]%unit != 0 || n.level == 0 && before[side] >= s.shape[side] {
					return errIndex
				}
			}
		}
	}
	return nil
}
