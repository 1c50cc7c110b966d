package general

import (
	"cmp"
	"sync"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

const (
	// backlog is how many windows the helper may fall behind.
	backlog = 16
	// piece is the number of rows or columns in one product with a window's basis.
	piece = 192
)

// startHelper gives the products that can wait to another thread, which works
// while this one is busy in a window. It returns a function that waits for them.
func (q *iteration) startHelper() (finish func()) {
	if par.Threads(q.Threads) == 1 {
		return func() {}
	}
	var helper sync.WaitGroup
	var failure error
	q.later = make(chan func(), backlog)
	helper.Go(func() {
		for work := range q.later {
			failure = cmp.Or(failure, par.Catch(work))
		}
	})
	return func() {
		close(q.later)
		if helper.Wait(); failure != nil {
			panic(failure)
		}
	}
}

// spread applies u, the change of basis within the window that starts at row from,
// to all that lies outside the window. The iteration never again reads the basis or
// the columns from hi on, so those can wait.
func (q *iteration) spread(u *dense, from, hi int) {
	n, to := q.h.Rows, from+u.Rows
	rest := func() {
		q.multiply(u, q.h.Slice(from, to, hi, n), false)
		if q.basis != nil {
			q.multiply(u, q.basis.Slice(from, to, 0, n), false)
		}
	}
	if q.later != nil {
		q.later <- rest
	} else {
		rest()
	}
	q.multiply(u, q.h.Slice(from, to, to, hi), false)
	q.multiply(u, q.h.Slice(0, from, from, to), true)
}

var spaces = sync.Pool{New: func() any { return new([]float64) }}

// multiply replaces a by u a, or on the right by a uᵀ, unless the work is cancelled.
func (q *iteration) multiply(u, a *dense, onRight bool) {
	length := a.Cols
	if onRight {
		length = a.Rows
	}
	par.Do(q.Threads, par.Pieces(length, piece), func(_, i int) {
		if q.ctx.Err() != nil {
			return
		}
		from, to := i*piece, min(i*piece+piece, length)
		space := spaces.Get().(*[]float64)
		defer spaces.Put(space)
		*space = kernel.Grow(*space, u.Rows*(to-from))
		if onRight {
			part, product := a.Slice(from, to, 0, a.Cols), matrix.NewDense(to-from, u.Rows, *space)
			blas.Gemm(1, blas.N, blas.T, 1, part, u, 0, product)
			place(part, product)
		} else {
			part, product := a.Slice(0, a.Rows, from, to), matrix.NewDense(u.Rows, to-from, *space)
			blas.Gemm(1, blas.N, blas.N, 1, u, part, 0, product)
			place(part, product)
		}
	})
}
