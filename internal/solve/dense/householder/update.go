package householder

import (
	"context"

	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// maxStack is enough pieces to keep any machine's threads busy.
const maxStack = 64

// UpdateR replaces the upper triangular r by the R factor of r stacked on a.
func (p Plan) UpdateR(ctx context.Context, r *matrix.Dense[float64], a Tall) error {
	m, n := a.Dims()
	count, lanes := min(p.pieces(a), maxStack), 1
	if m > p.Slab && p.Threads != 1 {
		lanes = max(1, run.Workers(ctx, p.Threads, 8*float64(n)*float64(p.Panel+p.Slab))/count)
	}
	if count < 2 {
		return p.absorb(ctx, lanes, r, a)
	}
	stack := matrix.NewDense[float64]((count-1)*n, n, nil)
	err := par.Try(ctx, p.Threads, count, func(_, i int) error {
		own := r
		if i > 0 {
			own = stack.Slice(i*n-n, i*n, 0, n)
		}
		return p.shared(count).absorb(ctx, lanes, own, a.rows(cut(m, count, i), cut(m, count, i+1)))
	})
	if err != nil {
		return err
	}
	return p.UpdateR(ctx, r, Tall{Stored: stack})
}

// absorb is UpdateR for one slab of rows after another, up to lanes at a time.
func (p Plan) absorb(ctx context.Context, lanes int, r *dense, a Tall) error {
	m, _ := a.Dims()
	turns := make([]Turn, par.Pieces(m, p.Slab))
	lanes = max(1, min(lanes, len(turns)))
	queue, spaces := p.NewQueue(r, lanes), make([][]float64, lanes)
	for i := range turns {
		turns[i] = queue.Next()
	}
	return par.Try(ctx, lanes, len(turns), func(lane, i int) error {
		return turns[i].Absorb(ctx, a.rows(i*m/len(turns), (i+1)*m/len(turns)), &spaces[lane])
	})
}

// Queue lets several slabs of rows update one triangle at once, with the same
// bytes as if each waited for the one before. A slab goes through the tiles of
// the triangle in order and is then done with each, so it need only stay a tile
// behind the slab ahead of it. That leaves no serial stage, and each slab stays
// in the cache of one thread.
type Queue struct {
	plan Plan
	r    *dense
	last chan struct{}
}

// NewQueue returns a queue for the upper triangular r, whose threads are shared
// by so many slabs at a time.
func (p Plan) NewQueue(r *matrix.Dense[float64], lanes int) *Queue {
	return &Queue{plan: p.shared(lanes), r: r}
}

// Turn is a place in a queue. Later turns cannot finish unless it is used.
type Turn struct {
	queue        *Queue
	ahead, after chan struct{} // each gets a token for every tile that is finished
}

// tilesAcross is the most tiles that a row of panels has beside the diagonal.
const tilesAcross = 8

// Next returns the next place.
func (q *Queue) Next() Turn {
	t := Turn{q, q.last, make(chan struct{}, (q.r.Rows/q.plan.Panel+1)*(tilesAcross+1))}
	q.last = t.after
	return t
}

// tile does work on the next tile of the triangle, once the slab ahead has left it.
func (t Turn) tile(ctx context.Context, work func() error) error {
	if t.ahead != nil {
		select {
		case <-t.ahead:
		case <-ctx.Done():
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	err := work()
	t.after <- struct{}{}
	return err
}

// Absorb replaces the triangle by the R factor of itself stacked on a, which
// should have no more than Plan.Slab rows. It works in space, which it may grow,
// and fails only if cancelled.
//
// A panel's reflectors touch only their own rows of the triangle, so just those
// are laid in front of the slab.
func (t Turn) Absorb(ctx context.Context, a Tall, space *[]float64) error {
	p, r := t.queue.plan, t.queue.r
	m, n := a.Dims()
	front, width := min(p.Panel, roundUp(n)), max(p.Panel, roundUp(n/tilesAcross+1))
	w, tau := repad(space, n, front+m), make([]float64, front)
	p.place(w.Slice(0, n, front, w.Cols), a.Stored, !a.Transposed)
	for j := 0; j < n; j += front {
		size := min(front, n-j)
		q := Reflectors{v: &dense{Rows: n - j, Cols: w.Cols, Stride: w.Stride, Data: w.Data[j*w.Stride:]}, tau: tau}
		top := r.Slice(j, j+size, j, n)
		err := t.tile(ctx, func() error {
			for i := range size {
				clear(line(q.v, i)[size:front])
			}
			p.place(q.v, top.Slice(0, size, 0, size), true)
			q.panel(0, size, top)
			return nil
		})
		if err != nil {
			return err
		}
		update := q.updater(ctx, p, 0, size)
		for first := size; first < top.Cols; first += width {
			end := min(first+width, top.Cols)
			tile, laid := top.Slice(0, size, first, end), q.v.Slice(first, end, 0, size)
			err := t.tile(ctx, func() error {
				p.place(laid, tile, true)
				err := update(first, end)
				p.place(tile, laid, true)
				return err
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}
