package general

import (
	"math"

	"github.com/eckart-go/eckart/internal/solve/dense/householder"
)

// deflate is aggressive early deflation (Braman, Byers and Mathias, 2002, part II).
// Taking the last rows of the block lo to hi to Schur form turns the one entry to
// their left into a spike, and each value whose part of that is negligible has
// converged. It returns the number of those, and the others as shifts.
func (q *iteration) deflate(lo, hi, size int) (found int, bulges []bulge, err error) {
	top, link := hi-size, 0.0
	if top > lo {
		link = q.at(top, top-1)
	}
	window, inner := q.h.Slice(top, hi, top, hi), q.Plan
	w := form{newSquare(size), withOnes(newSquare(size))}
	place(w.h, window)
	inner.Threads = 1
	if err := inner.triangularize(q.ctx, w); err != nil {
		return 0, nil, err
	}
	kept := w.sift(link)
	if bulges = w.shifts(kept); kept == size {
		return 0, bulges, nil
	}
	if kept > 0 {
		if link, err = q.foldSpike(w, link, kept); err != nil {
			return 0, nil, err
		}
		q.set(top, top-1, link)
	} else if top > lo {
		q.set(top, top-1, 0)
	}
	place(window, w.h)
	q.spread(w.basis, top, hi)
	return size - kept, bulges, nil
}

// sift moves to the top the values that have not converged, and returns their number.
func (f form) sift(link float64) (kept int) {
	end := f.h.Rows
	for kept < end {
		size := f.blockBefore(end)
		at := end - size
		s, spike := f.valuesAt(at), max(math.Abs(f.basis.Row(at)[0]), math.Abs(f.basis.Row(end - 1)[0]))
		if spike*math.Abs(link) <= max(eps*(math.Abs(s.second)+s.im), negligible) {
			if end = at; size == 2 {
				f.splitBlock(at) // rounding in a swap may have made its values real
			}
			continue
		}
		for at > kept {
			above := f.blockBefore(at)
			if at -= above; !f.swap(at, above, size) {
				return end
			}
		}
		kept += size
	}
	return end
}

// shifts returns the values of the first rows in pairs, less any odd one.
func (f form) shifts(rows int) []bulge {
	bulges, single := make([]bulge, 0, rows/2), -1
	for i := 0; i < rows; i += f.blockAt(i) {
		switch {
		case f.blockAt(i) == 2:
			bulges = append(bulges, bulge{shifts: f.valuesAt(i)})
		case single < 0:
			single = i
		default:
			bulges, single = append(bulges, bulge{shifts: twoValues{f.at(single, single), f.at(i, i), 0}}), -1
		}
	}
	return bulges
}

// foldSpike returns the first rows of a window, with the spike as a column before
// them, to Hessenberg form. It returns what is left of the spike.
func (q *iteration) foldSpike(w form, link float64, kept int) (float64, error) {
	size, at, inner := w.h.Rows, householder.Padded(kept+1, kept+1), *q
	for i := range kept {
		at.Row(0)[i+1] = link * w.basis.Row(i)[0]
		for j, x := range w.h.Row(i)[:kept] {
			at.Row(j + 1)[i+1] = x
		}
	}
	inner.Threads = 1
	f, err := inner.hessenberg(q.ctx, at, true)
	if err != nil {
		return 0, err
	}
	u := f.basis.Slice(1, kept+1, 1, kept+1)
	place(w.h, f.h.Slice(1, kept+1, 1, kept+1))
	inner.multiply(u, w.h.Slice(0, kept, kept, size), false)
	inner.multiply(u, w.basis.Slice(0, kept, 0, size), false)
	return f.at(1, 0), nil
}
