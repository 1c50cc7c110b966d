package sweep

import (
	"math"
	"unsafe"

	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/matrix"
)

const (
	lanes    = kernel.SliceLanes
	longLine = 64  // so many entries of one line have slices to themselves
	maxSteps = 256 // in a slice, which bounds its rounding error
)

// cursor is where the next entry of a line goes and, in its top bits, how far
// on the one after. Until the slices are laid out it counts the line's entries.
type cursor uint32

const (
	strideShift = 28
	mostSorted  = 1 << (strideShift - 1) // entries at a time, which leaves room for padding
)

func newCursor(at, stride int) cursor { return cursor(at | stride<<strideShift) }

func (c cursor) at() int { return int(c % (1 << strideShift)) }

func (c cursor) stride() int { return int(c >> strideShift) }

func (c *cursor) next() int {
	was := *c
	*c += was >> strideShift
	return was.at()
}

// blockCursors has a cursor for each number that a line can have.
type blockCursors [blockSpan]cursor

func (c *blockCursors) of(number uint16) *cursor { return &c[number/kernel.LineStep] }

// packer makes tiles by a counting sort: it counts the entries of each line,
// lays out the slices, and puts the entries in place. It belongs to one thread.
type packer struct {
	arena   *arena
	rounds  bool    // all values to float32
	largest float64 // the size of the largest entry so far

	centred, same, rest matrix.CSR[float64] // the rows of a strip
	cursors             []cursor
	ends                []int32 // zeros, and then for each block and row where its entries end within the row
	slices              []kernel.Slice
	starts              []int // of the entries of the slices that lines share
}

// group is the lines of one tile.
type group struct {
	first   uint16 // the number of the first
	cursors []cursor
}

// packRows adds the tiles of c, the rows of a strip. If c has no values, they are common.
func (p *packer) packRows(s *strip, c *matrix.CSR[float64], common float64) error {
	if c.Stored() == 0 {
		return nil
	}
	size, largest := 0, math.Abs(common)
	if c.Values != nil {
		size, largest = describe(c.Values[:c.Stored()])
	}
	if p.rounds {
		size = min(size, 4)
	}
	p.largest = max(p.largest, largest)
	p.cursors, p.ends = resized(p.cursors, len(s.tiles)*c.Rows), resized(p.ends, (len(s.tiles)+1)*c.Rows)
	clear(p.ends)
	for i := range c.Rows {
		findEnds(p.ends[c.Rows+i:], c.Indices[c.Offsets[i]:c.Offsets[i+1]], c.Rows)
	}
	for k := range p.cursors {
		before := p.ends[k]
		p.ends[k+c.Rows] = max(p.ends[k+c.Rows], before)
		p.cursors[k] = cursor(p.ends[k+c.Rows] - before)
	}
	groups := make([]group, len(s.tiles))
	for block := range groups {
		groups[block] = group{lineNumber(s.from), p.cursors[block*c.Rows:][:c.Rows]}
	}
	all, each, err := p.allot(groups, size, common)
	if err != nil {
		return err
	}
	for i := range c.Rows {
		placeLines(all.Lines, c.Indices[c.Offsets[i]:c.Offsets[i+1]], p.cursors[i:], p.ends[i:], c.Rows)
	}
	switch size {
	case 4:
		placeValues(all.Narrow, c)
	case 8:
		placeValues(all.Wide, c)
	}
	for block, tile := range each {
		s.add(block, tile)
	}
	return nil
}

// findEnds sets the ends of the blocks in which a row has entries. It spreads the
// indices out to blockSpan for each block, which spares placeLines a division.
//
//go:noinline
func findEnds(ends, indices []int32, rows int) {
	for e, j := range indices {
		block := uint32(j) / blockLines
		ends[uint(block)*uint(rows)], indices[e] = int32(e+1), j+int32(block*(blockSpan-blockLines))+1
	}
}

// placeLines puts a row's entries in place, and replaces their indices by the
// places. It computes those, because a moving cursor would make each entry wait
// for the last.
//
//go:noinline
func placeLines(lines []uint16, indices []int32, cursors []cursor, starts []int32, rows int) {
	starts = starts[:len(cursors)]
	for e, j := range indices {
		k := uint(uint32(j)/blockSpan) * uint(rows)
		at := cursors[k].at() + (e-int(starts[k]))*cursors[k].stride()
		lines[at], indices[e] = uint16(j)*kernel.LineStep, int32(at)
	}
}

func placeValues[T matrix.Float](dst []T, c *matrix.CSR[float64]) {
	for e, at := range c.Indices[:c.Stored()] {
		dst[at] = T(c.Values[e])
	}
}

// describe returns the bytes that hold each of some values exactly, and the
// size of the largest.
func describe(values []float64) (size int, largest float64) {
	size = 4
	for _, v := range values {
		if float64(float32(v)) != v {
			size = 8
		}
		if math.Abs(v) > largest {
			largest = math.Abs(v)
		}
	}
	return size, largest
}

// packTransposed returns a tile for each strip of a block, which together are
// the transpose of the given ones.
func (p *packer) packTransposed(strips []strip, tiles []*kernel.SparseTile) ([]kernel.SparseTile, error) {
	p.cursors = resized(p.cursors, len(blockCursors{}))
	cursors, groups := (*blockCursors)(p.cursors), make([]group, len(strips))
	for i, s := range strips {
		groups[i] = group{lineNumber(s.from), cursors[lineNumber(s.from)/kernel.LineStep:][:s.to-s.from]}
		clear(groups[i].cursors)
	}
	size := 0
	for _, t := range tiles {
		countLines(cursors, t.Lines)
		size = max(size, 4*min(len(t.Narrow), 1), 8*min(len(t.Wide), 1))
	}
	all, each, err := p.allot(groups, size, tiles[0].Common)
	if err != nil {
		return nil, err
	}
	cursors[0] = newCursor(len(all.Lines)-1, 0) // the padding all goes to a spare entry
	for _, t := range tiles {
		switch {
		case size == 0:
			turnLines(cursors, all.Lines, t)
		case size == 4:
			turnValues(cursors, all.Lines, all.Narrow, t, t.Narrow)
		case t.Narrow != nil:
			turnValues(cursors, all.Lines, all.Wide, t, t.Narrow)
		default:
			turnValues(cursors, all.Lines, all.Wide, t, t.Wide)
		}
	}
	return each, nil
}

//go:noinline
func countLines(cursors *blockCursors, lines []uint16) {
	for e := 0; e <= len(lines)-lanes; e += lanes {
		step := lines[e : e+lanes : e+lanes]
		a, b, c, d := step[0], step[1], step[2], step[3]
		*cursors.of(a)++
		*cursors.of(b)++
		*cursors.of(c)++
		*cursors.of(d)++
	}
}

// turnLines puts a tile's transpose in place by adding to the zeros in dst. That
// reads them, and a CPU waits for many reads at once, but for one write after another.
func turnLines(cursors *blockCursors, dst []uint16, t *kernel.SparseTile) {
	lines := t.Lines
	for i := range t.Slices {
		s := &t.Slices[i]
		for steps := s.Steps; steps > 0; steps, lines = steps-1, lines[lanes:] {
			step := (*[lanes]uint16)(lines)
			j0, j1, j2, j3 := step[0], step[1], step[2], step[3]
			a, b, c, d := cursors.of(j0).next(), cursors.of(j1).next(), cursors.of(j2).next(), cursors.of(j3).next()
			dst[a] += s.Lines[0]
			dst[b] += s.Lines[1]
			dst[c] += s.Lines[2]
			dst[d] += s.Lines[3]
		}
	}
}

func turnValues[D, S matrix.Float](cursors *blockCursors, dstLines []uint16, dst []D, t *kernel.SparseTile, values []S) {
	lines := t.Lines
	for i := range t.Slices {
		s := &t.Slices[i]
		n := lanes * int(s.Steps)
		turnSlice(cursors, dstLines, dst, &s.Lines, lines[:n], values)
		lines, values = lines[n:], values[n:]
	}
}

// turnSlice is kept out of line, like placeLines, to have the registers to itself.
//
//go:noinline
func turnSlice[D, S matrix.Float](cursors *blockCursors, dstLines []uint16, dst []D, outs *[lanes]uint16, lines []uint16, values []S) {
	dst, values = dst[:len(dstLines)], values[:len(lines)]
	for e, line := range lines {
		at := cursors.of(line).next()
		dstLines[at] += outs[e%lanes]
		dst[at] += D(values[e])
	}
}

// allot turns the counts of some groups into cursors. It returns the empty tile
// that they point into, with values of so many bytes and a spare entry at its end,
// and each group's part of it.
func (p *packer) allot(groups []group, size int, common float64) (all kernel.SparseTile, each []kernel.SparseTile, err error) {
	p.slices = p.slices[:0]
	slices, entries := make([]int, len(groups)+1), make([]int, len(groups)+1)
	for i, g := range groups {
		entries[i+1] = p.layOut(g, entries[i])
		slices[i+1] = len(p.slices)
	}
	n := entries[len(groups)] + 1
	if !p.arena.claim(len(groups)*int(unsafe.Sizeof(all)) + len(p.slices)*int(unsafe.Sizeof(kernel.Slice{})) + n*(2+size)) {
		return all, nil, errNoRoom
	}
	all = kernel.SparseTile{Slices: zerosFrom[kernel.Slice](p.arena, len(p.slices)), Lines: zerosFrom[uint16](p.arena, n), Common: common}
	copy(all.Slices, p.slices)
	switch size {
	case 4:
		all.Narrow = zerosFrom[float32](p.arena, n)
	case 8:
		all.Wide = zerosFrom[float64](p.arena, n)
	}
	for i := range groups {
		from, to := entries[i], entries[i+1]
		t := kernel.SparseTile{Slices: all.Slices[slices[i]:slices[i+1]], Lines: all.Lines[from:to], Common: common}
		switch size {
		case 4:
			t.Narrow = all.Narrow[from:to]
		case 8:
			t.Wide = all.Wide[from:to]
		}
		each = append(each, t)
	}
	return all, each, nil
}

// layOut adds the slices of a group, whose entries go from
// at on, and returns where they end. A long line fills all the lanes of its own
// slices. The others are sorted by their length, and take a lane each.
func (p *packer) layOut(g group, at int) int {
	var ranks [longLine]int
	first, cursors := g.first, g.cursors
	for i, count := range cursors {
		if count < longLine {
			ranks[count]++
			continue
		}
		line := first + uint16(i)*kernel.LineStep
		cursors[i] = newCursor(at, 1)
		for steps := (int(count) + lanes - 1) / lanes; steps > 0; steps -= maxSteps {
			p.slices = append(p.slices, kernel.Slice{Steps: uint16(min(steps, maxSteps)), Lines: [lanes]uint16{line, line, line, line}})
		}
		at += kernel.RoundUp(int(count), lanes)
	}
	// Turn the counts into the rank of each length's first line, longest first.
	held, short := len(p.slices), 0
	p.starts = p.starts[:0]
	for length := longLine - 1; length > 0; length-- {
		ranks[length], short = short, short+ranks[length]
		for lanes*len(p.starts) < short {
			p.slices, p.starts = append(p.slices, kernel.Slice{Steps: uint16(length)}), append(p.starts, at)
			at += lanes * length
		}
	}
	shared, starts := p.slices[held:], p.starts
	for i, count := range cursors {
		if count > 0 && count < longLine {
			rank := uint(ranks[count])
			ranks[count]++
			shared[rank/lanes].Lines[rank%lanes] = first + uint16(i)*kernel.LineStep
			cursors[i] = newCursor(starts[rank/lanes]+int(rank%lanes), lanes)
		}
	}
	// Lanes that are left over add their zeros to a line that is this tile's.
	for ; short%lanes != 0; short++ {
		shared[short/lanes].Lines[short%lanes] = first
	}
	return at
}
