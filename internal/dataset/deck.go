package dataset

import (
	"cmp"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

const piles = 256

// deck is one level of a radix sort on disk. Each batch of entries is stored in
// piles by the leading bits of their rows, so that a range of rows can be picked
// up from all the batches, in the order in which its entries came.
type deck[T matrix.Float] struct {
	first int // row
	shift int // a pile has 1<<shift rows; it grows with the rows that are seen
	store scratch.Store
	hands []*hand

	dealt triplets[T]
	data  []byte
}

// hand is one batch.
type hand struct {
	shift        int
	starts       [piles + 1]int32
	i, j, values span
}

// between returns where the hand has the entries of a range of rows, whose ends
// are multiples of its piles and count from the deck's first.
func (h *hand) between(from, to int) (start, count int) {
	low, high := h.starts[min(from>>h.shift, piles)], h.starts[min(to>>h.shift, piles)]
	return int(low), int(high - low)
}

// deal stores the entries, and empties t.
func (d *deck[T]) deal(t *triplets[T]) error {
	if len(t.i) == 0 {
		return nil
	}
	for last := int(slices.Max(t.i)) - d.first; last>>d.shift >= piles; {
		d.shift++
	}
	h, first, shift := &hand{shift: d.shift}, int32(d.first), d.shift&31
	for _, i := range t.i {
		h.starts[int(uint8((i-first)>>shift))+1]++
	}
	for pile := range piles {
		h.starts[pile+1] += h.starts[pile]
	}
	d.dealt.resize(len(t.i))
	next, out := h.starts, d.dealt
	for n, i := range t.i {
		at := &next[uint8((i-first)>>shift)]
		out.i[*at], out.j[*at], out.values[*at] = i, t.j[n], t.values[n]
		*at++
	}
	d.data, h.i = appendIndices(d.data[:0], out.i)
	d.data, h.j = appendIndices(d.data, out.j)
	d.data, h.values = appendValues(d.data, out.values)
	d.hands = append(d.hands, h)
	t.resize(0)
	return appendStore(&d.store, d.data, &h.i, &h.j, &h.values)
}

// stretch is a range of a deck's rows, and the number of their entries.
type stretch struct{ from, to, count int }

// pickUp appends to t what a hand has of a stretch.
func (d *deck[T]) pickUp(t *triplets[T], h *hand, s stretch, buffer *[]byte) error {
	start, count := h.between(s.from, s.to)
	if count == 0 {
		return nil
	}
	n := len(t.i)
	t.i, t.j, t.values = slices.Grow(t.i, count)[:n+count], slices.Grow(t.j, count)[:n+count], slices.Grow(t.values, count)[:n+count]
	return cmp.Or(readSpan(&d.store, h.i, start, t.i[n:], buffer), readSpan(&d.store, h.j, start, t.j[n:], buffer), readSpan(&d.store, h.values, start, t.values[n:], buffer))
}

// stretches joins the piles into runs of at most room entries and rows. A pile
// that is larger by itself is in large.
func (d *deck[T]) stretches(room int) (small, large []stretch) {
	for pile := range piles {
		s := stretch{from: pile << d.shift, to: (pile + 1) << d.shift}
		for _, h := range d.hands {
			_, count := h.between(s.from, s.to)
			s.count += count
		}
		switch n := len(small) - 1; {
		case s.count == 0:
		case s.count+s.to-s.from > room:
			large = append(large, s)
		case n >= 0 && small[n].to == s.from && small[n].count+s.count+s.to-small[n].from <= room:
			small[n].to, small[n].count = s.to, small[n].count+s.count
		default:
			small = append(small, s)
		}
	}
	return small, large
}

// sortDeck stores the rows of a deck, and closes it.
func (e *Entries[T]) sortDeck(threads int, d *deck[T], repeats *Repeats) error {
	defer d.store.Close()
	d.dealt, d.data = triplets[T]{}, nil
	err := d.store.Finish()
	small, large := d.stretches(e.room / 2)
	if err == nil {
		sorters := make([]sorter[T], run.Workers(e.ctx, threads, sortBytes*float64(e.room/2)))
		err = par.Try(e.ctx, len(sorters), len(small), func(worker, n int) error { return sorters[worker].sort(e, d, small[n], repeats) })
	}
	for n := 0; n < len(large) && err == nil; n++ {
		if s := large[n]; d.shift > 0 {
			err = e.redeal(threads, d, s, repeats)
		} else if err = run.Check(e.ctx, "sorting a row of "+e.name, sortBytes*float64(s.count)); err == nil {
			err = new(sorter[T]).sort(e, d, s, repeats)
		}
	}
	return cmp.Or(err, e.ctx.Err())
}

// redeal sorts a stretch that is too large to hold, by further bits of its rows.
func (e *Entries[T]) redeal(threads int, d *deck[T], s stretch, repeats *Repeats) error {
	finer := &deck[T]{first: d.first + s.from}
	defer finer.store.Close()
	var t triplets[T]
	var buffer []byte
	for n, h := range d.hands {
		err := cmp.Or(e.ctx.Err(), d.pickUp(&t, h, s, &buffer))
		if err == nil && (len(t.i) >= e.room/2 || n == len(d.hands)-1) {
			err = finer.deal(&t)
		}
		if err != nil {
			return err
		}
	}
	return e.sortDeck(threads, finer, repeats)
}

// sorter is the space in which one thread turns stretches into rows.
type sorter[T matrix.Float] struct {
	triplets[T]
	rows   matrix.CSR[T]
	buffer []byte
}

func (w *sorter[T]) sort(e *Entries[T], d *deck[T], s stretch, repeats *Repeats) error {
	w.resize(s.count)
	w.resize(0)
	for _, h := range d.hands {
		if err := d.pickUp(&w.triplets, h, s, &w.buffer); err != nil {
			return err
		}
	}
	c, first := &w.rows, d.first+s.from
	c.Rows = min(s.to-s.from, int(e.last[0])+1-first)
	c.Indices, c.Values = slices.Grow(c.Indices[:0], s.count)[:s.count], slices.Grow(c.Values[:0], s.count)[:s.count]
	c.Offsets = slices.Grow(c.Offsets[:0], c.Rows+2)[:c.Rows+2]
	clear(c.Offsets)
	for _, i := range w.i {
		c.Offsets[int(i)-first+2]++
	}
	for i := range c.Rows {
		c.Offsets[i+2] += c.Offsets[i+1]
	}
	for n, i := range w.i {
		at := &c.Offsets[int(i)-first+1]
		c.Indices[*at], c.Values[*at] = w.j[n], w.values[n]
		*at++
	}
	own := Repeats{Rule: repeats.Rule}
	settleRows(c, first, e.mirrored, &own)
	e.mutex.Lock()
	repeats.add(own)
	e.mutex.Unlock()
	return putRows(e.out, first, c)
}
