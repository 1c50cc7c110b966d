package hdf5

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
)

const (
	// taskBytes is about how much one task of a read covers, and so stays in cache.
	taskBytes = 512 << 10
	// taskChunks is the most chunks in a task.
	taskChunks = 1024
	// gapBytes is the most that is read in vain to save a call.
	gapBytes = 8 << 10
)

// readRange cuts consecutive values into boxes: the rest of a row, whole rows, and
// the start of one, and likewise in more dimensions.
func (a *Array) readRange(ctx context.Context, to sink, first, threads int) error {
	left := len(to.memory) / to.size
	if first < 0 || left > a.Len()-first {
		return errRange
	}
	start, count := make([]int, len(a.Shape)), make([]int, len(a.Shape))
	for done := 0; left > 0; {
		rest, n, whole := first+done, 1, true
		for i, side := range slices.Backward(a.Shape) {
			start[i], count[i], rest = rest%side, 1, rest/side
			if whole {
				count[i] = max(1, min(side-start[i], left/n))
				n, whole = n*count[i], count[i] == side
			}
		}
		if err := a.readBox(ctx, to.part(done, n), start, count, threads); err != nil {
			return err
		}
		done, left = done+n, left-n
	}
	return a.s.refusal
}

// box is a read in progress. The chunks that it meets are numbered in the order of rows.
type box struct {
	*Array
	ctx          context.Context
	to           sink
	find         index
	start, count []int
	steps        []int // the values between neighbours in the sink
}

func (a *Array) readBox(ctx context.Context, to sink, start, count []int, threads int) error {
	if a.s.refusal != nil || len(to.memory) == 0 {
		return a.s.refusal
	}
	find, err := a.s.index()
	if err != nil {
		return err
	}
	b := &box{a, ctx, to, find, start, count, stridesOf(count, 1)}
	chunks := 1
	for i := range a.Shape {
		_, n := b.met(i)
		chunks *= n
	}
	each := max(1, min(taskBytes/a.s.chunkBytes(), taskChunks))
	tasks := par.Pieces(chunks, each)
	if threads != 1 && tasks > 1 {
		threads = run.Workers(ctx, threads, a.Buffers())
	}
	return par.Try(ctx, threads, tasks, func(_, task int) error {
		w := workers.Get().(*worker)
		defer w.release()
		w.box = b
		return w.read(task*each, min(chunks, (task+1)*each))
	})
}

// met returns the chunks that the box meets along a side.
func (b *box) met(side int) (first, n int) {
	first = b.start[side] / b.chunk[side]
	return first, (b.start[side]+b.count[side]-1)/b.chunk[side] - first + 1
}

// piece is what a box and a chunk have in common.
type piece struct {
	extent
	number   int  // of the chunk
	from, to int  // the bytes of the unpacked chunk that it lies in
	at       int  // its first value in the sink
	values   int  // how many it has
	inside   int  // the bytes of the chunk that are within the array's shape
	straight bool // its values are consecutive, both in the chunk and in the sink
	packed   bool
}

// worker is the buffers of one thread.
type worker struct {
	*box
	place, sides [maxRank]int // of the chunk in the grid, and of the piece, last measured
	pieces       []piece
	window       []byte // bytes of the file
	windowAt     int
	stages       [2][]byte
	chunkBuffer  []byte
	gathered     []byte
	inflater     inflater
}

var workers = sync.Pool{New: func() any { return new(worker) }}

func (w *worker) release() {
	w.box = nil
	workers.Put(w)
}

// grow returns n bytes of a buffer, aligned for any number.
func grow(buffer *[]byte, n int) []byte {
	if cap(*buffer) < n {
		*buffer = scratch.Bytes(make([]uint64, par.Pieces(n+min(n/4, taskBytes), 8)))
	}
	*buffer = (*buffer)[:n]
	return *buffer
}

// measure returns the piece of a chunk, and leaves its place and sides in the worker.
func (w *worker) measure(number int) piece {
	p := piece{number: number, from: w.offset, values: 1, inside: w.s.element, straight: true}
	span := w.Type.Size
	for i, side := range slices.Backward(w.chunk) {
		first, n := w.met(i)
		w.place[i], number = first+number%n, number/n
		origin := w.place[i] * side
		low, high := max(origin, w.start[i]), min(origin+side, w.start[i]+w.count[i])
		w.sides[i] = high - low
		p.from += (low - origin) * w.strides[i]
		p.at += (low - w.start[i]) * w.steps[i]
		span += (high - low - 1) * w.strides[i]
		if high-low > 1 && (w.steps[i] != p.values || w.strides[i] != p.values*w.Type.Size) {
			p.straight = false
		}
		p.values *= high - low
		if i < len(w.s.shape) {
			p.inside *= min(side, w.Shape[i]-origin)
		}
	}
	p.to = p.from + span
	return p
}

// read does the chunks of one task.
func (w *worker) read(first, end int) error {
	s := w.s
	w.pieces, w.window = w.pieces[:0], w.window[:0]
	for number := first; number < end; number++ {
		p := w.measure(number)
		var err error
		if p.extent, err = w.find(w.place[:len(s.shape)]); err != nil {
			return err
		}
		p.packed = w.Packed() && p.skipped&(1<<len(s.filters)-1) != 1<<len(s.filters)-1 && (!s.bareEdges || p.inside == s.chunkBytes())
		switch {
		case p.address == nowhere:
		case p.packed && times(p.size, bestRatio) < s.chunkBytes(), !p.packed && p.size != s.chunkBytes():
			return errChunk
		case !p.packed: // only its part of the chunk is read
			p.address, p.size = p.address+p.from, p.to-p.from
		}
		w.pieces = append(w.pieces, p)
	}
	for rest := w.pieces; len(rest) > 0; {
		n, err := w.deliver(rest)
		if err != nil {
			return err
		}
		rest = rest[n:]
	}
	return nil
}

// lands reports whether the stored values of a piece can be put straight into the sink.
func (w *worker) lands(p piece) bool { return p.straight && w.to.size == w.Type.Size }

// settle converts values that have landed.
func (w *worker) settle(dst []byte) error {
	if w.to.convert == nil {
		return nil
	}
	return w.to.convert(dst, dst)
}

// deliver does the first piece, or more if one read serves them, and returns how many.
func (w *worker) deliver(pieces []piece) (int, error) {
	s, p := w.s, pieces[0]
	switch {
	case p.address == nowhere:
		return 1, w.scatter(p, nil)
	case s.memory != nil:
		return 1, w.scatter(p, s.memory[p.address:][:p.size])
	case !p.packed && w.lands(p):
		n := 1
		for ; n < len(pieces); n++ {
			next := pieces[n]
			if next.packed || !w.lands(next) || next.address != p.address+p.size || next.at != p.at+p.values {
				break
			}
			p.size, p.values = p.size+next.size, p.values+next.values
		}
		dst := w.to.part(p.at, p.values).memory
		if err := s.f.readAt(dst, p.address); err != nil {
			return 0, err
		}
		return n, w.settle(dst)
	}
	if err := cmp.Or(s.f.holds(p.address, p.size), s.kept.draw(w.Array)); err != nil {
		return 0, err
	}
	if p.packed {
		return 1, w.deliverPacked(pieces)
	}
	src, err := w.fetch(pieces)
	if err != nil {
		return 0, err
	}
	return 1, w.scatter(p, src)
}

func (w *worker) deliverPacked(pieces []piece) error {
	s, p := w.s, pieces[0]
	unpack := func(dst []byte) error {
		src, err := w.fetch(pieces)
		if err != nil {
			return err
		}
		return w.unpack(dst, src, s.filters, p.skipped)
	}
	used := p.values * w.Type.Size
	switch {
	case used == s.chunkBytes() && w.lands(p):
		dst := w.to.part(p.at, p.values).memory
		if err := unpack(dst); err != nil {
			return err
		}
		return w.settle(dst)
	case used == p.inside:
		chunk := grow(&w.chunkBuffer, s.chunkBytes())
		if err := unpack(chunk); err != nil {
			return err
		}
		return w.scatter(p, chunk[p.from:p.to])
	}
	chunk := s.kept.borrow(w.ctx, s, p)
	defer s.kept.giveBack(chunk, used)
	if err := chunk.fill(s.chunkBytes(), unpack); err != nil {
		return err
	}
	return w.scatter(p, chunk.data[p.from:p.to])
}

// fetch returns the stored bytes of the first piece. With them it reads those of the
// next pieces, as far as they follow in the file.
func (w *worker) fetch(pieces []piece) ([]byte, error) {
	p := pieces[0]
	if p.address < w.windowAt || p.address+p.size > w.windowAt+len(w.window) {
		end := p.address + p.size
		for _, next := range pieces[1:] {
			after := next.address + next.size
			if next.address < end || next.address > end+gapBytes || after > min(p.address+taskBytes, w.s.f.size) {
				break
			}
			end = after
		}
		if p.size > 2*w.s.chunkBytes()+small { // no filter adds so much
			return nil, errChunk
		}
		w.windowAt = p.address
		if err := w.s.f.readAt(grow(&w.window, end-p.address), p.address); err != nil {
			return nil, err
		}
	}
	return w.window[p.address-w.windowAt:][:p.size], nil
}
