package householder

import (
	"context"

	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// triangularize finds wᵀ = Q r, keeps Q in the place of the padded w, and
// writes the upper triangle of r. Unless it is alone, other pieces keep the
// threads busy, which is cheaper than a crew.
func (p Plan) triangularize(ctx context.Context, w, r *dense, alone bool) (Reflectors, error) {
	q := Reflectors{v: w, tau: make([]float64, r.Rows)}
	j := 0
	if c := p.newCrew(q); alone && c.parts > 1 {
		for ; j < r.Rows && w.Cols-j > max(p.Short, p.Panel) && ctx.Err() == nil; j += p.Panel {
			if c.panel(j, min(j+p.Panel, r.Rows), r); c.to < w.Rows {
				c.update()
			}
		}
		c.team.Rest()
	}
	for ; j < r.Rows && ctx.Err() == nil; j += p.Panel {
		to := min(j+p.Panel, r.Rows)
		q.panel(j, to, r)
		if next := (to + height - 1) / height * height; next < w.Rows {
			if err := q.updater(ctx, p, j, to)(next, w.Rows); err != nil {
				return q, err
			}
		}
	}
	p.place(r.Slice(0, r.Rows, r.Rows, r.Cols), w.Slice(r.Rows, w.Rows, 0, r.Rows), true)
	return q, ctx.Err()
}

// Tall is a matrix that is stored as it is, or as its transpose.
type Tall struct {
	Stored     *matrix.Dense[float64]
	Transposed bool
}

// Dims returns the number of rows and of columns.
func (t Tall) Dims() (rows, cols int) {
	if t.Transposed {
		return t.Stored.Cols, t.Stored.Rows
	}
	return t.Stored.Dims()
}

func (t Tall) rows(from, to int) Tall {
	if t.Transposed {
		return Tall{t.Stored.Slice(0, t.Stored.Rows, from, to), true}
	}
	return Tall{t.Stored.Slice(from, to, 0, t.Stored.Cols), false}
}

// pieces returns into how many pieces the rows of a are cut, to be factored
// apart. Each is tall enough that combining their triangles adds little work.
func (p Plan) pieces(a Tall) int {
	m, n := a.Dims()
	return powerOfTwo(m / max(16*n, p.Slab))
}

// cut returns the row at which a piece starts.
func cut(rows, pieces, i int) int {
	if i == pieces {
		return rows
	}
	return roundDown(i * rows / pieces)
}

// shared returns the plan of one of several tasks that run side by side.
func (p Plan) shared(tasks int) Plan {
	p.Threads = par.Pieces(par.Threads(p.Threads), tasks)
	return p
}

// Basis is the Q of a QR factorization, as a tree of reflectors (Demmel,
// Grigori, Hoemmen and Langou, 2012).
type Basis struct {
	rows   int
	pieces []Reflectors
	stack  *Basis // of the pieces' triangles, if there are several
}

// QR finds a = Q r and returns r padded. It may destroy a. If square, Q can be
// applied to vectors as long as a column of a, and otherwise of r.
func (p Plan) QR(ctx context.Context, a Tall, square bool) (q *Basis, r *matrix.Dense[float64], err error) {
	m, n := a.Dims()
	count := 1
	if !square {
		count = p.pieces(a)
	}
	size := min(m, n)
	q, r = &Basis{rows: m, pieces: make([]Reflectors, count)}, Padded(count*size, n)
	err = par.Try(ctx, p.Threads, count, func(_, i int) (err error) {
		piece, own := a.rows(cut(m, count, i), cut(m, count, i+1)), p.shared(count)
		q.pieces[i], err = own.triangularize(ctx, own.Pad(piece.Stored, !piece.Transposed), r.Slice(i*size, i*size+size, 0, n), count == 1)
		return err
	})
	if err == nil && count > 1 {
		q.stack, r, err = p.QR(ctx, Tall{Stored: r}, false)
	}
	return q, r, err
}

// Apply returns, padded, the products of Q with the rows of z. Rows of the
// identity are appended to z until there are that many.
func (q *Basis) Apply(ctx context.Context, p Plan, z *matrix.Dense[float64], rows int) (*matrix.Dense[float64], error) {
	if q.stack != nil {
		var err error
		if z, err = q.stack.Apply(ctx, p, z, z.Rows); err != nil {
			return nil, err
		}
	}
	out, count := Padded(rows, q.rows), len(q.pieces)
	for i := z.Rows; i < rows; i++ {
		out.Row(i)[i] = 1
	}
	size := z.Cols / count
	return out, par.Try(ctx, p.Threads, count, func(_, i int) error {
		own, from := p.shared(count), cut(q.rows, count, i)
		piece := &dense{Rows: rows, Cols: q.pieces[i].v.Cols, Stride: out.Stride, Data: out.Data[from:]}
		own.place(piece, z.Slice(0, z.Rows, i*size, i*size+size), false)
		return q.pieces[i].Apply(ctx, own, piece)
	})
}
