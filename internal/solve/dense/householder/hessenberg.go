package householder

import (
	"context"
	"runtime"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/solve/dense/team"
	"github.com/eckart-go/eckart/matrix"
)

// hessenberg is the blocked reduction of Quintana-Ortí and van de Geijn (2006).
// It works on the transpose, where each column of A is contiguous. Within a
// panel the true matrix is Qᵀ(A - Σ yⱼ vⱼᵀ), and of each yⱼ only the entries from
// the panel on are found at once; those before it wait for a matrix product.
type hessenberg struct {
	Plan
	Reflectors
	at, y            *dense
	from, k, members int // the panel's first column, and the present one
	team             *team.Team
}

// Hessenberg finds A = Q H Qᵀ, with H zero below its first subdiagonal. It
// replaces the padded at = Aᵀ, whose largest entry is within 2^±100 or zero, by Hᵀ.
func (p Plan) Hessenberg(ctx context.Context, at *matrix.Dense[float64]) (Reflectors, error) {
	n := at.Rows
	r := hessenberg{Plan: p, Reflectors: Reflectors{v: Padded(n, n), tau: make([]float64, n), shift: 1}, at: at, y: Padded(min(p.Panel, n), n)}
	for ; r.from < n; r.from += p.Panel {
		to := min(r.from+p.Panel, n)
		if err := r.reducePanel(ctx, to); err != nil {
			return Reflectors{}, err
		}
		if n > p.Panel && slices.ContainsFunc(r.tau[r.from:to], func(tau float64) bool { return tau != 0 }) {
			r.updateRest(to)
		}
	}
	return Reflectors{v: r.v, tau: r.tau[:max(n-2, 0)], shift: 1}, nil
}

func (r *hessenberg) reducePanel(ctx context.Context, to int) error {
	n, from := r.at.Rows, r.from
	if r.members = r.partsFor(n - from); r.members > 1 {
		r.members, r.team = min(r.members, par.Threads(r.Threads), runtime.GOMAXPROCS(0)), new(team.Team)
		defer r.team.Rest()
	}
	for r.k = from; r.k < to && ctx.Err() == nil; r.k++ {
		k := r.k
		column, v, y := line(r.at, k), line(r.v, k), line(r.y, k-from)[from:]
		for j := from; j < k; j++ {
			blas.Axpy(-r.v.Row(j)[k], line(r.y, j-from)[from:], column[from:])
		}
		for j := from; j < k; j++ {
			u := line(r.v, j)[from:]
			blas.Axpy(-r.tau[j]*blas.Dot(u, column[from:]), u, column[from:])
		}
		if clear(y); k >= n-2 {
			continue
		}
		copy(v[k+1:], column[k+1:])
		clear(column[k+1:])
		if column[k+1], r.tau[k], _ = reflector(v[k+1:n], negligible); r.tau[k] == 0 {
			continue
		}
		if r.members > 1 {
			r.team.Run(r.members, r.gather)
		} else {
			r.gather(0)
		}
		for j := from; j < k; j++ {
			blas.Axpy(-blas.Dot(line(r.v, j)[from:], v[from:]), line(r.y, j-from)[from:], y)
		}
		blas.Scale(r.tau[k], y)
	}
	return ctx.Err()
}

// gather finds a member's entries of A v. No sum is shared, so none depends on
// the number of members. Passes go down and up in turn, which finds more in the cache.
func (r *hessenberg) gather(member int) {
	edge := func(i int) int { return r.from + roundDown((r.at.Stride-r.from)*i/r.members) }
	s := kernel.RowStrip{Stride: r.at.Stride, From: edge(member), To: edge(member + 1), Y: line(r.y, r.k-r.from)}
	v, first, last := line(r.v, r.k), (r.k+1)/height, (r.at.Rows-1)/height
	for i := first; i <= last && s.From < s.To; i++ {
		row := i * height
		if r.k%2 == 1 {
			row = (first + last - i) * height
		}
		s.A, s.C[kernel.Weights] = r.at.Data[row*s.Stride:], [height]float64(v[row:])
		kernels.Gather(&s)
	}
}

// updateRest applies the panel's reflectors to all that lies outside it.
func (r *hessenberg) updateRest(to int) {
	n, from, size := r.at.Rows, r.from, to-r.from
	b, work := r.bundle(r.Threads, from, to), make([]float64, 2*n*size)
	above, dots, y := r.at.Slice(from, n, 0, from), matrix.NewDense(size, from, work[:size*from]), r.y.Slice(0, size, 0, from)
	blas.Gemm(r.Threads, blas.N, blas.N, 1, b.v, above, 0, dots)
	blas.Gemm(r.Threads, blas.N, blas.N, 1, b.s, dots, 0, y)
	blas.Gemm(r.Threads, blas.T, blas.N, -1, r.v.Slice(from, to, from, to), y, 1, r.at.Slice(from, to, 0, from))
	if to < n {
		rest := r.at.Slice(to, n, 0, n)
		blas.Gemm(r.Threads, blas.T, blas.N, -1, r.v.Slice(from, to, to, n), r.y.Slice(0, size, 0, n), 1, rest)
		b.apply(r.Threads, rest, false, work)
	}
}
