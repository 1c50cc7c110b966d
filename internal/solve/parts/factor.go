package parts

import (
	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// factor is Wᵀ or H, with its problem while the other is fixed: for each column x,
// to minimize xᵀG x - 2 bᵀx over x ≥ 0. The columns are independent, so strips of
// them are solved side by side in the first-level cache.
type factor[F matrix.Float] struct {
	k, asked  int // the latter is of threads
	sweeps    int
	exact     bool
	x, target *matrix.Dense[F] // gain times the target is b
	gram      *block           // x xᵀ, which is the other factor's G

	gain      float64
	posed     *block           // G
	curvature []float64        // the diagonal of G, or 0 where the other factor is empty
	coupling  *matrix.Dense[F] // -G over its diagonal, with zeros on that
}

const mostSweeps = 40

func newFactor[F matrix.Float](p Problem, x, target *matrix.Dense[F], stored int) *factor[F] {
	return &factor[F]{
		k: p.K, asked: p.Threads, x: x, target: target,
		// A sweep costs k operations for each of x, and the product one for each entry of the
		// matrix. Parts that are much alike need many sweeps, which a small factor can afford.
		sweeps: max(min(1+stored/(2*p.K*x.Cols), 10), min(1<<19/(p.K*p.K*x.Cols), mostSweeps), 3),
		gram:   matrix.NewDense[float64](p.K, p.K, nil), curvature: make([]float64, p.K), coupling: matrix.NewDense[F](p.K, p.K, nil),
	}
}

// deepen adds sweeps. A fit is slow when its parts are much alike, and the momentum then fails
// unless each factor nearly solves its problem.
// Once the most have not been enough, the problem is solved exactly.
func (f *factor[F]) deepen() {
	f.exact, f.sweeps = f.sweeps == mostSweeps, min(2*f.sweeps, mostSweeps)
}

// solve gives each column of a strip its exact minimum.
func (f *factor[F]) solve(s strip[F]) {
	solver, x, b := NewNonnegative(f.k), make([]float64, f.k), make([]float64, f.k)
	for j := range s.x.Cols {
		for c, curvature := range f.curvature {
			if b[c] = 0; curvature > 0 {
				b[c] = curvature * float64(s.b.Row(c)[j])
			}
		}
		solver.Solve(x, f.posed, b)
		for c, curvature := range f.curvature {
			if curvature > 0 {
				s.x.Row(c)[j] = F(x[c])
			}
		}
	}
}

// runs returns into how many runs the columns are cut, each a task with sums of its own.
func (f *factor[F]) runs() int { return min(max(f.x.Cols/max(4*f.k, 512), 1), 64) }

func (f *factor[F]) threads() int { return min(par.Threads(f.asked), f.runs()) }

// bounds returns the columns of a run, which starts on a cache line.
func (f *factor[F]) bounds(run int) (from, to int) {
	lines := (f.x.Cols + 15) / 16
	return 16 * (lines * run / f.runs()), min(16*(lines*(run+1)/f.runs()), f.x.Cols)
}

// square sets the Gram matrix.
func (f *factor[F]) square() {
	sums := make([]*matrix.Dense[F], f.runs())
	par.Do(f.asked, len(sums), func(_, run int) {
		from, to := f.bounds(run)
		sums[run] = matrix.NewDense[F](f.k, f.k, nil)
		blas.Syrk(1, blas.N, 1, f.x.Slice(0, f.k, from, to), 0, sums[run])
	})
	for c := range f.k {
		for l := c; l < f.k; l++ {
			var total float64
			for _, part := range sums {
				total += float64(part.Row(c)[l])
			}
			f.gram.Row(c)[l], f.gram.Row(l)[c] = total, total
		}
	}
}

// pose takes G, and the factor that makes b of the target.
func (f *factor[F]) pose(g *block, gain float64) {
	const empty = 0x1p-100 // its inverse is in the range of float32
	f.gain, f.posed = gain, g
	for c := range f.k {
		if f.curvature[c] = g.At(c, c); f.curvature[c] < empty {
			f.curvature[c] = 0
			continue
		}
		for l, v := range g.Row(c) {
			f.coupling.Row(c)[l] = F(-v / f.curvature[c])
		}
		f.coupling.Row(c)[c] = 0
	}
}

// strip is a copy of some columns of a factor, from one on.
type strip[F matrix.Float] struct {
	from  int
	x, b  *matrix.Dense[F] // b is over the diagonal of G
	spare []F              // as long as a row
}

// eachStrip returns the sum of what the visits return.
func (f *factor[F]) eachStrip(visit func(s strip[F]) float64) float64 {
	width := min(max(4096/f.k&^15, 64), 512, f.x.Cols)
	sums, rooms := make([]float64, f.runs()), make([][]F, f.threads())
	par.Do(len(rooms), len(sums), func(worker, run int) {
		rooms[worker] = kernel.Grow(rooms[worker], (2*f.k+1)*width)
		room := matrix.NewDense(2*f.k+1, width, rooms[worker])
		for from, end := f.bounds(run); from < end; from += width {
			n := min(width, end-from)
			s := strip[F]{from, room.Slice(0, f.k, 0, n), room.Slice(f.k, 2*f.k, 0, n), room.Row(2 * f.k)[:n]}
			for c, curvature := range f.curvature {
				copy(s.x.Row(c), f.x.Row(c)[from:])
				if curvature > 0 {
					copy(s.b.Row(c), f.target.Row(c)[from:])
					blas.Scale(F(f.gain/curvature), s.b.Row(c))
				}
			}
			sums[run] += visit(s)
		}
	})
	return sum(sums)
}

// best sets dst to the row c that is best while the others stay as they are. If
// the other factor's is empty any will do, and this one may yet bring it back.
func (f *factor[F]) best(dst []F, s strip[F], c int) {
	if f.curvature[c] == 0 {
		copy(dst, s.x.Row(c))
		return
	}
	copy(dst, s.b.Row(c))
	blas.Gemv(blas.T, 1, s.x, f.coupling.Row(c), 1, dst)
	kernel.Rectify(dst)
}

// descend improves the factor. It returns the sum of what watch, unless it is nil,
// makes of each strip. That may overwrite before.
func (f *factor[F]) descend(watch func(from int, before, after *matrix.Dense[F]) float64) float64 {
	return f.eachStrip(func(s strip[F]) (seen float64) {
		if f.exact {
			f.solve(s)
		}
		for n := 0; n < f.sweeps && !f.exact; n++ {
			for c := range f.k {
				f.best(s.spare, s, c)
				copy(s.x.Row(c), s.spare)
			}
		}
		place := f.x.Slice(0, f.k, s.from, s.from+s.x.Cols)
		if watch != nil {
			seen = watch(s.from, place, s.x)
		}
		for c := range f.k {
			copy(place.Row(c), s.x.Row(c))
		}
		return seen
	})
}

// residual returns the sum of the squares by which each entry's own best step would change W H.
func (f *factor[F]) residual() float64 {
	return f.eachStrip(func(s strip[F]) (square float64) {
		step := s.spare
		for c, curvature := range f.curvature {
			f.best(step, s, c)
			blas.Axpy(-1, s.x.Row(c), step)
			square += curvature * float64(blas.Dot(step, step))
		}
		return square
	})
}

// explained returns Σ bᵀx, the inner product of W H with the matrix.
func (f *factor[F]) explained() float64 {
	return f.eachStrip(func(s strip[F]) (total float64) {
		for c, curvature := range f.curvature {
			if curvature > 0 {
				total += curvature * float64(blas.Dot(s.x.Row(c), s.b.Row(c)))
			}
		}
		return total
	})
}
