package general

import "github.com/eckart-go/eckart/internal/kernel"

// bulge is a pair of shifts on its way down the diagonal.
type bulge struct {
	shifts twoValues
	last   kernel.Reflector
}

// advance makes room for a bulge at row k of the unreduced block lo to hi, and
// returns the order of its new reflector, which the caller applies: to the columns
// from k on, and to the rows before k + order.
//
// The row after those gets the reflector only at the next step. By then a bulge
// ahead has left the columns in question, so bulges can be two rows apart instead
// of three (Karlsson, Kressner and Lang, 2014).
func (b *bulge) advance(f form, k, lo, hi int) (order int) {
	h, stride := f.h.Data, f.h.Stride
	if k == lo { // the first column of (H - s₁)(H - s₂)
		s, corner, below := b.shifts, f.at(k, k), f.at(k+1, k)
		b.last, _ = newReflector((corner-s.first)*(corner-s.second)+s.im*s.im+f.at(k, k+1)*below,
			below*((corner-s.first)+(f.at(k+1, k+1)-s.second)), below*f.at(k+2, k+1))
		return 3
	}
	top, third := k*stride+k-1, 0.0
	if order = min(3, hi-k); order == 3 {
		row := h[top+2*stride:][:3]
		sum := b.last.Tau * b.last.V2 * row[2]
		third, row[0], row[1], row[2] = -sum, 0, -sum*b.last.V1, row[2]-sum*b.last.V2
	}
	b.last, h[top] = newReflector(h[top], h[top+stride], third)
	h[top+stride] = 0
	return order
}

// sweep chases a chain of bulges through the block lo to hi (Braman, Byers and
// Mathias, 2002, part I). The chain moves by its own length within a window on the
// diagonal, and the rest of the matrix gets those reflectors as one product.
func (q *iteration) sweep(bulges []bulge, lo, hi int) {
	length := 2 * (len(bulges) - 1)
	stride := max(length, 12)
	// At each step the first bulge is at row head, and the others follow.
	for start := lo; start < hi-1+length && q.ctx.Err() == nil; {
		from := max(start-length, lo)
		end := min(from+length+stride, hi-1+length)
		to := min(end+2, hi)
		u := withOnes(newSquare(to - from))
		for head := start; head < end; head++ {
			for i := range bulges {
				b, k := &bulges[i], head-2*i
				if k < lo || k > hi-2 {
					continue
				}
				order := b.advance(q.form, k, lo, hi)
				reflectRows(q.h, b.last, k, order, k, to)
				reflectColumns(q.h, b.last, k, order, from, k+order)
				// These rows of u reach from where this bulge started to the first bulge.
				reflectRows(u, b.last, k-from, order, max(start-2*i-from, 0)&^3, min((head+6-from)&^3, u.Cols))
			}
		}
		q.spread(u, from, hi)
		start = end
	}
}
