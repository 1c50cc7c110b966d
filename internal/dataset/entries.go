package dataset

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Entries turns the entries of a sparse matrix, in any order, into rows, in memory
// that does not grow with their number. While they come row by row they are
// stored as rows at once. Otherwise they are dealt into a [deck], and sorted at the end.
type Entries[T matrix.Float] struct {
	ctx  context.Context
	name string
	room int // entries that are held at once

	held     triplets[T]
	out      *Sparse
	written  int      // rows, while they come in order
	deck     *deck[T] // once they do not
	last     [2]int32 // the largest row and column so far
	mirrored bool

	mutex sync.Mutex // of the Repeats
}

// triplets are entries in the order in which they came. A mirror image has the
// complement of its column's index.
type triplets[T matrix.Float] struct {
	i, j   []int32
	values []T
}

func (t *triplets[T]) add(i, j []int32, values []T) {
	t.i, t.j, t.values = append(t.i, i...), append(t.j, j...), append(t.values, values...)
}

func (t *triplets[T]) resize(n int) {
	t.i, t.j, t.values = slices.Grow(t.i[:0], n)[:n], slices.Grow(t.j[:0], n)[:n], slices.Grow(t.values[:0], n)[:n]
}

// sortBytes is what an entry takes while it is sorted: as it came, in its new place and as it is stored.
const sortBytes = 48

// NewEntries returns an empty collection for the named input. Its files end with
// the account of ctx.
func NewEntries[T matrix.Float](ctx context.Context, name string) *Entries[T] {
	const least, most = 1 << 12, 1 << 19
	e := &Entries[T]{ctx: ctx, name: name, out: newSparse[T](), last: [2]int32{-1, -1}}
	e.room = int(max(least, min(most, min(run.Buffers(ctx), run.Free(ctx)/4)/sortBytes)))
	run.Defer(ctx, func() error {
		if e.deck != nil {
			e.deck.store.Close()
		}
		return e.out.store.Close()
	})
	return e
}

// Add copies entries, whose indices count from 0.
func (e *Entries[T]) Add(i, j []int32, values []T) error {
	if err := e.bound(i, j, len(values)); err != nil {
		return err
	}
	return e.add(i, j, values)
}

// AddMirrored is Add for a square matrix in which each entry off the diagonal
// also stands, times sign, for the one across it.
func (e *Entries[T]) AddMirrored(i, j []int32, values []T, sign T) error {
	err := cmp.Or(e.bound(i, j, len(values)), e.bound(j, i, len(values)))
	if e.mirrored = true; err == nil && e.deck == nil {
		err = e.giveUpOrder()
	}
	for t := 0; t < len(values) && err == nil; t++ {
		if e.held.add(i[t:t+1], j[t:t+1], values[t:t+1]); i[t] != j[t] {
			e.held.add(j[t:t+1], []int32{^i[t]}, []T{sign * values[t]})
		}
		if len(e.held.i) >= e.room {
			err = e.deck.deal(&e.held)
		}
	}
	return err
}

func (e *Entries[T]) bound(i, j []int32, n int) error {
	if len(i) != n || len(j) != n {
		return matrix.ShapeErrorf("%d row indices and %d column indices do not go with %d values", len(i), len(j), n)
	}
	row, column := e.last[0], e.last[1]
	for t := range i {
		if i[t]|j[t] < 0 {
			return matrix.ShapeErrorf("the index (%d, %d) is outside the matrix", i[t], j[t])
		}
		row, column = max(row, i[t]), max(column, j[t])
	}
	e.last = [2]int32{row, column}
	return nil
}

func (e *Entries[T]) add(i, j []int32, values []T) (err error) {
	for len(i) > 0 && err == nil {
		n := min(len(i), max(e.room-len(e.held.i), 1))
		e.held.add(i[:n], j[:n], values[:n])
		if i, j, values = i[n:], j[n:], values[n:]; len(e.held.i) >= e.room {
			err = e.flush(false)
		}
	}
	return err
}

// flush stores what is held, but for a last row that may go on.
func (e *Entries[T]) flush(ended bool) error {
	if e.deck == nil {
		if ok, err := e.flushRows(ended); ok || err != nil {
			return err
		}
		if err := e.giveUpOrder(); err != nil {
			return err
		}
	}
	return e.deck.deal(&e.held)
}

// flushRows is flush for entries that go on row by row, and repeat no cell.
func (e *Entries[T]) flushRows(ended bool) (ok bool, err error) {
	t := &e.held
	if len(t.i) == 0 {
		return true, nil
	}
	n := len(t.i)
	if int(t.i[0]) < e.written || !slices.IsSorted(t.i) {
		return false, nil
	}
	if !ended {
		if n, _ = slices.BinarySearch(t.i, t.i[n-1]); n < len(t.i)/2 {
			return false, nil // a row this long needs the checks of the sort
		}
	}
	c := &matrix.CSR[T]{Indices: t.j, Values: t.values}
	var order rowOrder[T]
	for from := 0; from < n; {
		first := int(t.i[from])
		for c.Offsets = c.Offsets[:0]; from < n && int(t.i[from])-first < 8*pageRows; {
			to, _ := slices.BinarySearch(t.i[from:n], t.i[from]+1)
			for len(c.Offsets) <= int(t.i[from])-first {
				c.Offsets = append(c.Offsets, from)
			}
			if to += from; order.sort(t.j[from:to], t.values[from:to]) {
				t.drop(c.Offsets[0])
				return false, nil
			}
			from = to
		}
		c.Rows, c.Offsets = len(c.Offsets), append(c.Offsets, from)
		if err := putRows(e.out, first, c); err != nil {
			return false, err
		}
		e.written = first + c.Rows
	}
	t.drop(n)
	return true, nil
}

// drop removes the first n entries.
func (t *triplets[T]) drop(n int) {
	t.i, t.j, t.values = slices.Delete(t.i, 0, n), slices.Delete(t.j, 0, n), slices.Delete(t.values, 0, n)
}

// giveUpOrder deals out the rows that were stored. What is held comes after them.
func (e *Entries[T]) giveUpOrder() error {
	rows := e.out
	defer rows.store.Close()
	e.out, e.deck = newSparse[T](), new(deck[T])
	if err := rows.finish(e.written, 0); err != nil {
		return err
	}
	var t triplets[T]
	var buffer []byte
	for n, p := range rows.pages {
		c, err := readRows[T](rows, p.first, p.first+p.rows, &buffer)
		if err != nil {
			return err
		}
		for i := range c.Rows {
			for range c.Offsets[i+1] - c.Offsets[i] {
				t.i = append(t.i, int32(p.first+i))
			}
		}
		if t.add(nil, c.Indices, c.Values); len(t.i) >= e.room/2 || n == len(rows.pages)-1 {
			if err := e.deck.deal(&t); err != nil {
				return err
			}
		}
	}
	return nil
}

// Finish returns the rows of the matrix. If repeats is nil, the entries of a cell add up.
func (e *Entries[T]) Finish(threads, rows, cols int, repeats *Repeats) (*Sparse, error) {
	if int(e.last[0]) >= rows || int(e.last[1]) >= cols {
		return nil, matrix.ShapeErrorf("its indices reach (%d, %d), which is outside a %d × %d matrix", e.last[0], e.last[1], rows, cols)
	}
	err := e.flush(true)
	if e.held = (triplets[T]{}); err == nil && e.deck != nil {
		err = e.sortDeck(threads, e.deck, cmp.Or(repeats, new(Repeats)))
		e.deck = nil
	}
	if err = cmp.Or(err, e.out.finish(rows, cols)); err != nil {
		return nil, err
	}
	return e.out, settle(e.ctx, &e.out.store)
}
