package ldl

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/matrix"
)

const (
	// panelWidth is how many pivots are taken between updates of a front.
	panelWidth = 32
	// A front of up to smallFront rows is updated as a square, which is faster.
	smallFront = 48
	// tiny stands in for a pivot of zero. It is far below rounding.
	tiny = 0x1p-104
)

// panel is some rows of Lᵀ, one for each pivot. On the diagonal and just left of it
// they hold D⁻¹. All are negated, because the kernels add.
type panel struct {
	rows   []int32 // the places in a vector of its columns, the pivots first
	values []float64
}

// front is a dense symmetric matrix, of which the upper triangle is kept.
type front struct {
	outcome
	threads   int
	threshold float64
	keep      bool

	rows, places []int32
	values       []float64
	size         int
	summed       int // the first rows, which are complete and so may be pivots
	done         int // those that have been

	// The rows of Lᵀ and of D Lᵀ for the pivots since start, whose update is pending.
	l, dl []float64
	start int

	valueSpace []float64
	rowSpace   []int32
	stored     int
}

// frontValues returns how many values a front of so many rows works in.
func frontValues(size int) int { return size * (size + 2*(panelWidth+1)) }

// settle carves the room for so many rows from space.
func (f *front) settle(space *[]float64, size int) {
	f.values, f.l, f.dl = carve(space, size*size), carve(space, (panelWidth+1)*size), carve(space, (panelWidth+1)*size)
}

func (f *front) row(i int) []float64 { return f.values[i*f.size:][:f.size] }

// pending returns the row of l or dl for pivot i.
func (f *front) pending(of []float64, i int) []float64 { return of[(i-f.start)*f.size:][:f.size] }

// reset makes the front a zero matrix for its rows.
func (f *front) reset() {
	f.size, f.done, f.start = len(f.rows), 0, 0
	if f.size*f.size > len(f.values) { // with delayed rows
		f.settle(new([]float64), f.size)
	}
	if f.size <= smallFront {
		clear(f.values[:f.size*f.size])
		return
	}
	for i := range f.size {
		clear(f.row(i)[i:])
	}
}

func (f *front) appendRest(to []float64) []float64 {
	for i := f.done; i < f.size; i++ {
		to = append(to, f.row(i)[i:]...)
	}
	return to
}

// eliminate tries the summed rows in turn, until none of them is a stable pivot.
func (f *front) eliminate(ctx context.Context) error {
	for next, refused := 0, 0; refused < f.summed-f.done; next++ {
		if next < f.done || next >= f.summed {
			next = f.done
		}
		if f.swap(f.done, next); f.pivot() {
			refused = 0
		} else {
			f.swap(f.done, next)
			refused++
		}
		if f.done-f.start >= panelWidth {
			if f.flush(); ctx.Err() != nil {
				return ctx.Err()
			}
		}
	}
	f.flush()
	return nil
}

// swap exchanges rows and columns i ≤ j.
func (f *front) swap(i, j int) {
	if i == j {
		return
	}
	f.rows[i], f.rows[j] = f.rows[j], f.rows[i]
	exchange := func(row []float64) { row[i], row[j] = row[j], row[i] }
	for t := f.start; t < f.done; t++ {
		exchange(f.pending(f.l, t))
		exchange(f.pending(f.dl, t))
	}
	for t := f.done; t < i; t++ {
		exchange(f.row(t))
	}
	upper, lower := f.row(i), f.row(j)
	upper[i], lower[j] = lower[j], upper[i]
	for t := i + 1; t < j; t++ {
		upper[t], f.row(t)[j] = f.row(t)[j], upper[t]
	}
	for t := j + 1; t < f.size; t++ {
		upper[t], lower[t] = lower[t], upper[t]
	}
}

// current brings row i up to date in dl, and returns it from the diagonal on.
func (f *front) current(i int) []float64 {
	row := f.pending(f.dl, i)[i:]
	copy(row, f.row(i)[i:])
	if count := f.done - f.start; count > 0 {
		var column [panelWidth]float64
		for t := range count {
			column[t] = f.l[t*f.size+i]
		}
		earlier := matrix.Dense[float64]{Rows: count, Cols: len(row), Stride: f.size, Data: f.dl[i:]}
		blas.Gemv(blas.T, -1, &earlier, column[:count], 1, row)
	}
	return row
}

func largest(x []float64) (at int, size float64) {
	for i, v := range x {
		if v = math.Abs(v); v > size {
			at, size = i, v
		}
	}
	return at, size
}

// pivot eliminates the next row, alone or with a partner, if that is stable. A small
// pivot will do if its update is small, so a definite matrix delays none.
func (f *front) pivot() bool {
	k := f.done
	row := f.current(k)
	_, rest := largest(row[1:])
	d := row[0]
	if math.Abs(d) < tiny {
		d = tiny
	}
	if !(math.Abs(d) >= f.threshold*rest*min(rest, 1)) {
		return f.pivotPair(row)
	}
	l := f.pending(f.l, k)[k:]
	copy(l, row)
	blas.Scale(1/d, l)
	l[0] = 1 / d
	if k > f.start {
		f.pending(f.l, k)[k-1] = 0
	}
	if d < 0 {
		f.Below++
	}
	f.Growth = max(f.Growth, math.Abs(d), rest*rest/math.Abs(d))
	f.done++
	return true
}

// pivotPair takes the next row with the summed row to which it is joined most strongly.
func (f *front) pivotPair(first []float64) bool {
	k := f.done
	at, size := largest(first[1 : f.summed-k])
	if size == 0 {
		return false
	}
	f.swap(k+1, k+1+at)
	first[1], first[1+at] = first[1+at], first[1]
	second := f.current(k + 1)
	a, b, c := first[0], first[1], second[0]
	_, restFirst := largest(first[2:])
	_, restSecond := largest(second[1:])
	det := a*c - b*b
	x, y, z := c/det, -b/det, a/det // the inverse
	// Bounds on the two columns of L.
	boundFirst, boundSecond := math.Abs(x)*restFirst+math.Abs(y)*restSecond, math.Abs(y)*restFirst+math.Abs(z)*restSecond
	if !(math.Abs(det) > b*b/2 && f.threshold*max(boundFirst, boundSecond) <= 1) {
		f.swap(k+1, k+1+at)
		return false
	}
	upper, lower := f.pending(f.l, k), f.pending(f.l, k+1)
	for j := k + 2; j < f.size; j++ {
		u, v := first[j-k], second[j-k-1]
		upper[j], lower[j] = x*u+y*v, y*u+z*v
	}
	upper[k], upper[k+1], lower[k], lower[k+1] = x, 0, y, z
	if k > f.start {
		upper[k-1] = 0
	}
	if det < 0 {
		f.Below++
	} else if a < 0 {
		f.Below += 2
	}
	f.Growth = max(f.Growth, math.Abs(b), math.Abs(c), boundFirst*restFirst+boundSecond*restSecond)
	f.done += 2
	return true
}

// flush applies the pending pivots to the rest of the front, and stores their panel.
func (f *front) flush() {
	count, rest := f.done-f.start, f.size-f.done
	if count == 0 {
		return
	}
	if rest > 0 {
		l := matrix.Dense[float64]{Rows: count, Cols: rest, Stride: f.size, Data: f.l[f.done:]}
		dl := matrix.Dense[float64]{Rows: count, Cols: rest, Stride: f.size, Data: f.dl[f.done:]}
		c := matrix.Dense[float64]{Rows: rest, Cols: rest, Stride: f.size, Data: f.values[f.done*(f.size+1):]}
		if f.size <= smallFront {
			blas.Gemm(1, blas.T, blas.N, -1, &l, &dl, 1, &c)
		} else {
			blas.GemmUpper(f.threads, blas.T, blas.N, -1, &l, &dl, 1, &c)
		}
	}
	if length := f.size - f.start; f.keep {
		p := panel{rows: carve(&f.rowSpace, length), values: carve(&f.valueSpace, count*length)}
		copy(p.rows, f.rows[f.start:])
		for t := range count {
			copy(p.values[t*length:], f.pending(f.l, f.start+t)[f.start:])
		}
		blas.Scale(-1, p.values)
		f.panels, f.stored = append(f.panels, p), f.stored+len(p.values)
	}
	f.start = f.done
}
