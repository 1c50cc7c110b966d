package sweep

import (
	"math"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// Every product is made of these steps around the kernels. With X' for the data
// less centre, D for diag(factor) and W for diag(w),
//
//	A x = √W (X' D x - 1 offsetᵀD x)        Aᵀy = D (X'ᵀ√W y - offset 1ᵀ√W y).
//
// The vectors over a run of rows are the columns of a block t.

// enter returns v = D x and the shifts -offsetᵀv.
func (o *Operator) enter(x *matrix.Dense[float64]) (v *matrix.Dense[float64], shifts []float64) {
	v, shifts = x, make([]float64, x.Rows)
	if o.factor != nil {
		v = o.scaled.vectors(x.Rows, x.Cols)
	}
	o.eachVector(x.Rows, func(g int) { shifts[g] = o.enterOne(v.Row(g), x.Row(g), 0) })
	return v, shifts
}

// enterOne is enter for the part of one vector that starts at column from.
func (o *Operator) enterOne(v, x []float64, from int) (shift float64) {
	if o.factor != nil {
		for j, f := range o.factor[from:][:len(v)] {
			v[j] = f * x[j]
		}
	}
	if o.offset == nil {
		return 0
	}
	return -blas.Dot(o.offset[from:][:len(v)], v)
}

// leave turns z = X'ᵀt into Aᵀy, given the totals 1ᵀt.
func (o *Operator) leave(z *matrix.Dense[float64], totals []float64) {
	o.eachVector(z.Rows, func(g int) { o.leaveOne(z.Row(g), totals[g], 0) })
}

func (o *Operator) leaveOne(z []float64, total float64, from int) {
	if o.offset != nil {
		blas.Axpy(-total, o.offset[from:][:len(z)], z)
	}
	if o.factor != nil {
		for j, f := range o.factor[from:][:len(z)] {
			z[j] *= f
		}
	}
}

func (o *Operator) eachVector(count int, task func(g int)) {
	if o.offset != nil || o.factor != nil {
		par.Do(min(o.threads, 1+count*o.cols/minWork), count, func(_, g int) { task(g) })
	}
}

// fill sets every row of t to shifts.
func fill(t *matrix.Dense[float64], shifts []float64) {
	for done := copy(t.Data, shifts); done < len(t.Data); {
		done += copy(t.Data[done:], t.Data[:done])
	}
}

// turn takes t, the rows from first on, from the first half of a product to the
// second: it loads t from x or stores it in dst where there is no such half.
func turn(p Product, t *matrix.Dense[float64], weights []float64, first int, dst, x *matrix.Dense[float64]) {
	if p == Backward {
		transpose(t, x.Slice(0, x.Rows, first, first+t.Rows))
	}
	for i, w := range weights {
		if p != Gram {
			w = math.Sqrt(w)
		}
		for g, row := 0, t.Row(i); g < len(row); g++ {
			row[g] *= w
		}
	}
	if p == Forward {
		transpose(dst.Slice(0, dst.Rows, first, first+t.Rows), t)
	}
}

// addRows adds the rows of t to totals, which only an offset needs.
func (o *Operator) addRows(totals []float64, t *matrix.Dense[float64]) {
	if o.offset == nil {
		return
	}
	for i := range t.Rows {
		for g, v := range t.Row(i) {
			totals[g] += v
		}
	}
}
