package krylov

import (
	"math"
	"math/rand/v2"
	"slices"
	"unsafe"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

const eps = convention.Eps

// epsOf returns the spacing of the values of F at 1.
func epsOf[F matrix.Float]() float64 {
	if unsafe.Sizeof(F(0)) == 4 {
		return 0x1p-23
	}
	return eps
}

// projector is a [sweep.Projector] or a [sweep.SingleProjector].
type projector[F matrix.Float] interface {
	New(count, length int) *matrix.Dense[F]
	Inner(basis, z *matrix.Dense[F]) *block
	Combine(z *matrix.Dense[F], c *block, basis *matrix.Dense[F])
	Rotate(dst *matrix.Dense[F], c *block, src *matrix.Dense[F])
}

// orthogonalizer is block Gram-Schmidt with Cholesky QR inside the block,
// repeated until a round cancels nothing.
type orthogonalizer[F matrix.Float] struct {
	projector[F]
	source
}

// source gives each random vector a stream of its own.
type source struct {
	threads     int
	seed, drawn uint64
}

// randomize fills the first count rows of z, and clears the others.
func randomize[F matrix.Float](s *source, z *matrix.Dense[F], count int) {
	eachFreshRow(s.threads, count, func(i int) {
		random := rand.New(rand.NewPCG(s.seed^0x9e3779b97f4a7c15, s.drawn+uint64(i)))
		for j, row := 0, z.Row(i); j < len(row); j++ {
			row[j] = F(random.NormFloat64())
		}
	})
	clearRows(z, count)
	s.drawn += uint64(count)
}

// project removes from z its components along basis, and returns them negated.
func (o *orthogonalizer[F]) project(z, basis *matrix.Dense[F]) *block {
	c := o.Inner(basis, z).Clone()
	blas.Scale(-1, c.Data)
	o.Combine(z, c, basis)
	return c
}

// orthonormalize makes the first count rows of z orthonormal, in order, and
// orthogonal to basis. The others are zero and stay so. A row that has nothing
// of its own is replaced by a random one, so there must be room for count more
// directions. If z is nearly orthogonal to basis already, the first round
// leaves the basis alone: it costs little and makes the second the last.
func (o *orthogonalizer[F]) orthonormalize(z *matrix.Dense[F], count int, basis *matrix.Dense[F], nearly bool) error {
	const (
		maxRounds = 24
		harmless  = 4 // the factor by which the last round may magnify rounding
	)
	left := slices.Repeat([]float64{1}, count) // of each row's first length
	for round := range maxRounds {
		removed := make([]float64, count)
		skip := nearly && round == 0
		if !skip && basis.Rows > 0 {
			c := o.project(z, basis)
			for i := range c.Rows {
				for g := range removed {
					removed[g] += c.At(i, g) * c.At(i, g)
				}
			}
		}
		gram := o.Inner(rowsOf(z, 0, count), z)
		if !finite(blas.Norm(gram.Data)) {
			return errNotFinite()
		}
		factor, growth := invertCholesky[F](gram, removed, left)
		o.Rotate(z, factor, rowsOf(z, 0, count))
		if growth <= harmless && !skip {
			return nil
		}
		for g := range left {
			if left[g] <= epsOf[F]()*epsOf[F]() {
				randomize(&o.source, rowsOf(z, g, 1), 1)
				left[g] = 1
			}
		}
	}
	return &matrix.AccuracyError{Solver: matrix.SolverKrylov, Tolerance: eps, Reached: 1, Advice: "its basis could not be made orthogonal; try another seed"}
}

// invertCholesky returns the upper triangular U for which Uᵀz is orthonormal,
// given gram = z zᵀ, and how much U magnifies the rounding of vectors that had
// the squared length removed before. It multiplies left by the share of each
// vector's length that remains.
//
// Of a vector that nearly depends on the earlier ones, gram cannot tell how much
// remains. That is left for the next round, and no later vector is based on it.
func invertCholesky[F matrix.Float](gram *block, removed, left []float64) (factor *block, growth float64) {
	// A share of a squared length that is well above the rounding of gram, and a
	// square that is well above underflow.
	resolved, least := 0x1p-36, 0x1p-900
	if epsOf[F]() > eps {
		resolved, least = 0x1p-16, 0x1p-110
	}
	count := gram.Rows
	rows := matrix.NewDense[float64](gram.Cols, count, nil) // row g makes vector g
	var sound []int
	for g := range count {
		f, square := rows.Row(g), gram.At(g, g)
		f[g] = 1
		rest := square
		for _, h := range sound {
			along := blas.Dot(rows.Row(h), gram.Row(g)[:count])
			blas.Axpy(-along, rows.Row(h), f)
			rest -= along * along
		}
		var magnified float64
		for h := range g + 1 {
			magnified += f[h] * f[h] * (gram.At(h, h) + removed[h])
		}
		if !(square > least) {
			left[g], growth = 0, math.Inf(1)
			continue
		}
		var doubt float64
		for h := range g + 1 {
			doubt += f[h] * f[h] * gram.At(h, h) * resolved
		}
		if rest > doubt {
			sound = append(sound, g)
		}
		rest = max(rest, doubt)
		blas.Scale(1/math.Sqrt(rest), f)
		left[g] *= math.Sqrt(min(rest/(square+removed[g]), 1))
		growth = max(growth, math.Sqrt(magnified/rest))
	}
	return rows.Transpose(), growth
}
