package householder

import (
	"context"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// A QR factorization works on the transpose, where each column is contiguous.

// panel turns the rows from up to to of q.v into reflectors and applies them to
// the rows below. What a row held up to its diagonal goes to a column of r.
func (q Reflectors) panel(ctx context.Context, p Plan, from, to int, r *dense) error {
	w := q.v
	for i := from; i < to; i += height {
		if i > from {
			q.chainStrip(w.Data[i*w.Stride:], w.Stride, from, i, false)
		}
		for j := i; j < min(i+height, to); j++ {
			v := line(w, j)
			for c, x := range v[:j] {
				r.Data[c*r.Stride+j] = x
			}
			clear(v[:j])
			r.Row(j)[j], q.tau[j], _ = reflector(v[j:w.Cols], 0)
			v = v[roundDown(j):]
			for below := j + 1; below < min(i+height, w.Rows); below++ {
				row := line(w, below)[roundDown(j):]
				blas.Axpy(-q.tau[j]*blas.Dot(row, v), v, row)
			}
		}
	}
	next := (to + height - 1) / height * height
	if next >= w.Rows {
		return ctx.Err()
	}
	rest := &dense{Rows: w.Rows - next, Cols: w.Cols, Stride: w.Stride, Data: w.Data[next*w.Stride:]}
	if w.Cols-from <= p.Short || rest.Rows < p.Panel {
		return q.chain(ctx, p, rest, from, to, false)
	}
	q.bundle(p.Threads, from, to).apply(p.Threads, rest, false, make([]float64, 2*rest.Rows*(to-from)))
	return ctx.Err()
}

// triangularize finds wᵀ = Q r, keeps Q in the place of the padded w, and
// writes the upper triangle of r.
func (p Plan) triangularize(ctx context.Context, w, r *dense) (Reflectors, error) {
	q := Reflectors{v: w, tau: make([]float64, r.Rows)}
	for j := 0; j < r.Rows; j += p.Panel {
		if err := q.panel(ctx, p, j, min(j+p.Panel, r.Rows), r); err != nil {
			return q, err
		}
	}
	p.place(r.Slice(0, r.Rows, r.Rows, r.Cols), w.Slice(r.Rows, w.Rows, 0, r.Rows), true)
	return q, nil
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
	p.Threads = (par.Threads(p.Threads) + tasks - 1) / tasks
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
		q.pieces[i], err = own.triangularize(ctx, own.Pad(piece.Stored, !piece.Transposed), r.Slice(i*size, i*size+size, 0, n))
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

// UpdateR replaces the upper triangular r by the R factor of r stacked on a.
func (p Plan) UpdateR(ctx context.Context, r *matrix.Dense[float64], a Tall) error {
	m, n := a.Dims()
	count := min(p.pieces(a), maxStack)
	if count < 2 {
		return p.absorb(ctx, r, a)
	}
	stack := matrix.NewDense[float64]((count-1)*n, n, nil)
	err := par.Try(ctx, p.Threads, count, func(_, i int) error {
		own := r
		if i > 0 {
			own = stack.Slice(i*n-n, i*n, 0, n)
		}
		return p.shared(count).absorb(ctx, own, a.rows(cut(m, count, i), cut(m, count, i+1)))
	})
	if err != nil {
		return err
	}
	return p.UpdateR(ctx, r, Tall{Stored: stack})
}

// maxStack is enough pieces to keep any machine's threads busy.
const maxStack = 64

// absorb is UpdateR for one slab of rows after another. A panel's reflectors
// touch only their own rows of r, so just those are laid in front of the slab.
func (p Plan) absorb(ctx context.Context, r *dense, a Tall) error {
	m, n := a.Dims()
	front, slabs := min(p.Panel, roundUp(n)), (m+p.Slab-1)/p.Slab
	if slabs == 0 {
		return nil
	}
	slab, tau := (m+slabs-1)/slabs, make([]float64, front)
	w := Padded(n, front+slab)
	for from := 0; from < m; from += slab {
		piece := a.rows(from, min(from+slab, m))
		p.place(w.Slice(0, n, front, w.Cols), piece.Stored, !piece.Transposed)
		for j := range n {
			clear(line(w, j)[front+min(slab, m-from):])
		}
		for j := 0; j < n; j += front {
			size := min(front, n-j)
			q := Reflectors{v: &dense{Rows: n - j, Cols: w.Cols, Stride: w.Stride, Data: w.Data[j*w.Stride:]}, tau: tau}
			for i := range q.v.Rows {
				clear(line(q.v, i)[size:front])
			}
			top := r.Slice(j, j+size, j, n)
			p.place(q.v, top, true)
			if err := q.panel(ctx, p, 0, size, top); err != nil {
				return err
			}
			p.place(top.Slice(0, size, size, top.Cols), q.v.Slice(size, q.v.Rows, 0, size), true)
		}
	}
	return nil
}
