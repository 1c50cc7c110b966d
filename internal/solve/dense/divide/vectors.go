package divide

import (
	"context"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// Vectors writes the vectors of the values from that one on into the rows of
// dst, which holds zeros.
func (t Tree) Vectors(ctx context.Context, dst *matrix.Dense[float64], side Side, from int) error {
	if dst.Rows == 0 {
		return nil
	}
	t.plan.spare = new(spare)
	return t.plan.vectors(ctx, t.root, side, dst, from)
}

// spare is storage that the levels of the recursion use in turn, because
// fresh memory costs a page fault for every 512 entries.
type spare []float64

// take returns a matrix of leftovers, which is valid until the next call.
func (s *spare) take(rows, cols int) *dense {
	if len(*s) < rows*cols {
		*s = scratch.Make[float64](rows * cols)
	}
	return matrix.NewDense(rows, cols, (*s)[:rows*cols])
}

// copyOf returns a copy of x in the rows of store from first on.
func copyOf(x, store *dense, first int) *dense {
	for i := range x.Rows {
		copy(store.Row(first+i), x.Row(i))
	}
	return store.Slice(first, first+x.Rows, 0, x.Cols)
}

func (p Plan) vectors(ctx context.Context, n *node, side Side, dst *dense, from int) error {
	if n.merge == nil {
		for i := range dst.Rows {
			copy(dst.Row(i), n.vectors[side].Row(from+i))
		}
		return nil
	}
	p.spans(dst.Cols, dst.Rows, func(first, end int) {
		vector := make([]float64, len(n.active))
		for i := first; i < end; i++ {
			row := dst.Row(i)
			if j := n.source[from+i]; j < 0 {
				row[^j] = 1
			} else {
				scale := n.vector(vector, side, j)
				for a, position := range n.active {
					row[position] = scale * vector[a]
				}
			}
			n.unrotate(row, side)
		}
	})
	return p.descend(ctx, n, side, dst)
}

// unrotate takes coordinates back to the basis of the halves' vectors.
func (m *merge) unrotate(x []float64, side Side) {
	for _, r := range slices.Backward(m.rotations) {
		if side == Right || !r.rightOnly {
			x[r.kept], x[r.cleared] = r.c*x[r.kept]-r.s*x[r.cleared], r.c*x[r.cleared]+r.s*x[r.kept]
		}
	}
}

// descend replaces each row of x, which holds coordinates in the basis of the
// vectors of n's halves, by the vector that they stand for.
func (p Plan) descend(ctx context.Context, n *node, side Side, x *dense) error {
	return p.both(ctx, x.Cols, func(p Plan, i int) error {
		half := n.halves[i]
		size := half.columns
		if side == Left {
			size = len(half.values)
		}
		if size == 0 {
			return nil
		}
		return p.expand(ctx, half, side, x.Slice(0, x.Rows, i*(x.Cols-size), i*(x.Cols-size)+size))
	})
}

// expand is descend for coordinates in the basis of n's own vectors. For k rows
// of size s, going down the tree takes 4ks² operations; forming the basis and
// multiplying takes 4s³/3 + 2ks².
func (p Plan) expand(ctx context.Context, n *node, side Side, x *dense) error {
	basis := &n.vectors[side]
	if n.merge != nil {
		if 3*x.Rows < 2*x.Cols {
			if err := p.unmerge(ctx, n.merge, side, x); err != nil {
				return err
			}
			return p.descend(ctx, n, side, x)
		}
		basis = matrix.NewDense(x.Cols, x.Cols, scratch.Make[float64](x.Cols*x.Cols))
		if err := p.vectors(ctx, n, side, basis, 0); err != nil {
			return err
		}
	}
	if x.Rows <= p.Band {
		blas.Gemm(p.Threads, blas.N, blas.N, 1, copyOf(x, p.spare.take(x.Rows, x.Cols), 0), basis, 0, x)
		return nil
	}
	packed, bands := blas.Prepack(blas.N, basis), par.Pieces(x.Rows, p.Band)
	threads := min(par.Threads(p.Threads), bands)
	copies := p.spare.take(threads*p.Band, x.Cols)
	return par.Try(ctx, threads, bands, func(worker, b int) error {
		band := x.Slice(b*x.Rows/bands, (b+1)*x.Rows/bands, 0, x.Cols)
		blas.GemmPacked(par.Pieces(par.Threads(p.Threads), threads), 1, copyOf(band, copies, worker*p.Band), packed, 0, band)
		return nil
	})
}

// unmerge takes the rows of x from the basis of a block's vectors to that of
// its halves' vectors. It forms a band of the roots' vectors at a time.
func (p Plan) unmerge(ctx context.Context, m *merge, side Side, x *dense) error {
	count := len(m.active)
	store := p.spare.take(2*x.Rows+min(p.Band/2, count), count)
	byRoot, byPole := store.Slice(0, x.Rows, 0, count), store.Slice(x.Rows, 2*x.Rows, 0, count)
	band := store.Slice(2*x.Rows, store.Rows, 0, count)
	clear(byPole.Data)
	p.spans(x.Cols, x.Rows, func(from, to int) {
		old := make([]float64, x.Cols)
		for i := from; i < to; i++ {
			row, roots := x.Row(i), byRoot.Row(i)
			copy(old, row)
			for c, j := range m.source[:len(old)] {
				if j < 0 {
					row[^j] = old[c]
				} else {
					roots[j] = old[c]
				}
			}
		}
	})
	for first := 0; first < count; first += band.Rows {
		if err := ctx.Err(); err != nil {
			return err
		}
		band.Rows = min(band.Rows, count-first)
		p.spans(count, band.Rows, func(from, to int) {
			for j := from; j < to; j++ {
				blas.Scale(m.vector(band.Row(j), side, first+j), band.Row(j))
			}
		})
		blas.Gemm(p.Threads, blas.N, blas.N, 1, byRoot.Slice(0, x.Rows, first, first+band.Rows), band, 1, byPole)
	}
	p.spans(x.Cols, x.Rows, func(from, to int) {
		for i := from; i < to; i++ {
			row := x.Row(i)
			for a, value := range byPole.Row(i) {
				row[m.active[a]] = value
			}
			m.unrotate(row, side)
		}
	})
	return nil
}
