package parts

import (
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// Counts finds the scores w ≥ 0 of least Kullback-Leibler divergence between a row a
// and w H. It takes Newton steps, each a problem for [Nonnegative] (Kim, Carbonetto,
// Stephens and Anitescu, "A fast algorithm for maximum likelihood estimation of mixture
// proportions using sequential quadratic programming", 2020). It is room for one thread.
type Counts struct {
	columns *block    // Hᵀ
	totals  []float64 // of the parts

	stored, roots, means []float64 // the latter two for each entry that counts
	met, scaled          []float64 // the rows of Hᵀ for those
	hessian              *block
	b, ratio, step       []float64
	newton               *Nonnegative
}

// NewCounts returns room for the parts that are the columns of a matrix, and have these sums.
func NewCounts(columns *block, totals []float64) *Counts {
	k := len(totals)
	return &Counts{
		columns: columns, totals: totals, hessian: matrix.NewDense[float64](k, k, nil),
		b: make([]float64, k), ratio: make([]float64, k), step: make([]float64, k), newton: NewNonnegative(k),
	}
}

// Solve sets w to the scores of row i of x. It passes over a value in a column
// that no part has, since no scores can explain it.
func (s *Counts) Solve(w []float64, x matrix.Matrix, i int) {
	const warmUp, most = 4, 200 // steps
	k, total := len(w), s.gather(x, i)
	clear(w)
	if total == 0 {
		return
	}
	for c, t := range s.totals {
		if t > 0 {
			w[c] = 1 / t
		}
	}
	h := matrix.NewDense(len(s.roots), k, s.met)
	for n := range most {
		scaled := s.slopes(h, w)
		if n < warmUp { // multiplicative updates, which bring w to the right size
			for c, t := range s.totals {
				if t > 0 {
					w[c] *= s.ratio[c] / t
				}
			}
		} else if s.improve(h, scaled, w) {
			break
		}
	}
	blas.Scale(total, w)
}

// refine takes one Newton step from scores that leave no value with a mean of 0.
func (s *Counts) refine(w []float64, x matrix.Matrix, i int) {
	total := s.gather(x, i)
	if total > 0 {
		var h block
		blas.Scale(1/total, w)
		s.improve(view(&h, len(s.roots), len(w), s.met), s.slopes(&h, w), w)
	}
	blas.Scale(total, w)
}

// gather notes the entries that count, as the roots of their shares, and returns their total.
func (s *Counts) gather(x matrix.Matrix, i int) (total float64) {
	var indices []int32
	indices, s.stored = dataset.StoredRow(s.stored, x, i)
	s.roots, s.met = s.roots[:0], s.met[:0]
	for j, v := range s.stored {
		if indices != nil {
			j = int(indices[j])
		}
		if v > 0 && slices.ContainsFunc(s.columns.Row(j), func(h float64) bool { return h > 0 }) {
			s.roots, s.met, total = append(s.roots, v), append(s.met, s.columns.Row(j)...), total+v
		}
	}
	for e, v := range s.roots {
		s.roots[e] = math.Sqrt(v / total)
	}
	s.means = append(s.means[:0], s.roots...)
	return total
}

// slopes sets the means h w and the ratio hᵀ(a/means). It returns diag(√a/means) h,
// whose Gram matrix is the Hessian.
func (s *Counts) slopes(h *block, w []float64) *block {
	blas.Gemv(blas.N, 1, h, w, 0, s.means)
	s.scaled = append(s.scaled[:0], h.Data...)
	scaled := matrix.NewDense(h.Rows, h.Cols, s.scaled)
	for e, root := range s.roots {
		if s.means[e] > 0 {
			blas.Scale(root/s.means[e], scaled.Row(e))
		}
	}
	blas.Gemv(blas.T, 1, scaled, s.roots, 0, s.ratio)
	return scaled
}

// A row with fewer entries than parts has a singular Hessian, so its step is damped a little.
const damping = 0x1p-30

// improve takes a Newton step, and reports whether that leaves only rounding.
func (s *Counts) improve(h, scaled *block, w []float64) (done bool) {
	blas.Gemm(1, blas.T, blas.N, 1, scaled, scaled, 0, s.hessian)
	for c, t := range s.totals {
		ridge := damping * s.hessian.At(c, c)
		s.hessian.Row(c)[c] += ridge
		s.b[c] = 2*s.ratio[c] - t + ridge*w[c] // the Hessian times w is the ratio
	}
	s.newton.Solve(s.step, s.hessian, s.b)
	blas.Axpy(-1, w, s.step)
	// The share by which the step changes each mean decides how far it can be trusted.
	var fall, change float64
	for e, mean := range s.means {
		share := blas.Dot(h.Row(e), s.step) / mean
		fall, change = max(fall, -share), max(change, math.Abs(share))
	}
	// With no mean falling by more than half, -log curves at most four times as much
	// as at w, and on average under twice, so the divergence falls.
	blas.Axpy(1/max(1, 2*fall), s.step, w)
	kernel.Rectify(w)
	return !(change*change > convention.Eps)
}
