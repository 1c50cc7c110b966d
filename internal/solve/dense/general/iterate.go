package general

import (
	"context"
	"math"
)

const (
	// After so many sweeps without a new value, an entry need only be small
	// beside the whole matrix; and after so many more, the iteration has failed.
	patience, mostSweeps = 30, 300
	// Early deflation is repeated without a sweep if it finds this share of its window.
	goodYield = 0.25
)

// iteration is the QR algorithm with many shifts.
type iteration struct {
	Plan
	form
	ctx   context.Context
	later chan func() // products that the iteration does not wait for; nil does them at once
}

// triangularize takes a Hessenberg form to Schur form.
func (p Plan) triangularize(ctx context.Context, f form) error {
	if f.h.Rows <= p.Small {
		return f.doubleShifts()
	}
	q := &iteration{Plan: p, form: f, ctx: ctx}
	defer q.startHelper()()
	// With √n bulges, the n^1.5 operations within a window stay few beside its products.
	count := int(math.Sqrt(float64(f.h.Rows)))
	for hi, stalled := f.h.Rows, 0; hi > 1 && ctx.Err() == nil; {
		lo := f.unreduced(hi, stalled)
		if hi-lo == 1 {
			hi, stalled = lo, 0
			continue
		}
		window := min(5*count/2, hi-lo-1)
		if hi-lo <= p.Small {
			window = hi - lo
		}
		found, bulges, err := q.deflate(lo, hi, window)
		if err != nil {
			return err
		}
		if hi, stalled = hi-found, stalled+1; found > 0 {
			stalled = 0
		} else if stalled > mostSweeps {
			return ErrStalled
		}
		if float64(found) > goodYield*float64(window) || hi-lo <= p.Small {
			continue
		}
		bulges = bulges[:min(len(bulges), count)]
		for i := 0; stalled%5 == 4 && i < len(bulges); i++ {
			bulges[i].shifts = f.exceptional(max(hi-2*i, lo+3))
		}
		q.sweep(bulges, lo, hi)
	}
	return ctx.Err()
}

// doubleShifts is triangularize by Francis's algorithm, with one bulge at a time.
func (f form) doubleShifts() error {
	for hi, stalled := f.h.Rows, 0; hi > 1; {
		lo := f.unreduced(hi, stalled)
		if hi-lo <= 2 {
			if hi-lo == 2 {
				f.splitBlock(lo)
			}
			hi, stalled = lo, 0
			continue
		}
		b := bulge{shifts: f.valuesAt(hi - 2)}
		b.shifts.first = b.shifts.second // of two real values, the nearer one twice
		if stalled++; stalled > mostSweeps {
			return ErrStalled
		} else if stalled%10 == 0 {
			b.shifts = f.exceptional(hi)
		}
		for k := lo; k < hi-1; k++ {
			order := b.advance(f, k, lo, hi)
			f.reflect(b.last, k, order, k, k+order)
		}
	}
	return nil
}

// exceptional returns shifts of the size of the entries before row hi, but of no
// meaning. They break a symmetry that holds the usual ones still, as in a cycle.
func (f form) exceptional(hi int) twoValues {
	size := math.Abs(f.at(hi-1, hi-2)) + math.Abs(f.at(hi-2, hi-3))
	centre := f.at(hi-1, hi-1) + 0.7*size
	return twoValues{centre, centre, 0.6 * size}
}

// unreduced returns the start of the block that ends at hi and has no negligible
// entry below its diagonal. It sets the one before that block to zero.
func (f form) unreduced(hi, stalled int) (lo int) {
	for lo = hi - 1; lo > 0; lo-- {
		below, a, d := math.Abs(f.at(lo, lo-1)), f.at(lo-1, lo-1), f.at(lo, lo)
		// The second test keeps the small values of a graded matrix: the entry moves
		// d by about below · above / (a - d) (Ahues and Tisseur, 1997).
		if below <= negligible || stalled >= patience && below <= eps ||
			below <= eps*(math.Abs(a)+math.Abs(d)) && below*math.Abs(f.at(lo-1, lo)) <= eps*math.Abs(d)*max(math.Abs(a-d), eps*math.Abs(d)) {
			f.set(lo, lo-1, 0)
			break
		}
	}
	return lo
}
