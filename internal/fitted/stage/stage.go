// Package stage holds what may follow a linear model's scores: a rotation, a
// shift and a quantizer. The model under it keeps its principal axes.
package stage

import (
	"context"
	"slices"
	"sync"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/linear"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/matrix"
)

// Spec turns the scores z of a linear map into z Rotation + Shift. They are then
// brought to length 1 if the map says so, and quantized.
type Spec struct {
	Rotation *matrix.Dense[float64] // k × k, orthogonal
	Shift    []float64
	Quantizer
}

// Stage is a linear map with a Spec after it. Neither may change.
type Stage struct {
	Spec
	plain  *linear.Map
	turned func() *linear.Map // with the rotation folded in, so that it costs nothing
	back   func() *blas.Packed[float64]
}

// New returns the stage that follows a map.
func New(plain *linear.Map, spec Spec) *Stage {
	return &Stage{
		Spec: spec, plain: plain,
		turned: sync.OnceValue(func() *linear.Map { return linear.New(Turn(plain.Spec, spec.Rotation)) }),
		back:   sync.OnceValue(func() *blas.Packed[float64] { return blas.Prepack(blas.T, spec.Rotation) }),
	}
}

// Turn returns the spec whose scores are those of s times a rotation, and are not
// brought to length 1. Its components are no longer orthonormal if s has gains.
func Turn(s linear.Spec, rotation *matrix.Dense[float64]) linear.Spec {
	if s.Gain != nil {
		// The largest gain stays a gain, by which the map judges if float32 will do.
		largest := slices.Max(s.Gain)
		rotation = rotation.Clone()
		for i := 0; i < rotation.Rows && largest > 0; i++ {
			blas.Scale(s.Gain[i]/largest, rotation.Row(i))
		}
		s.Gain = slices.Repeat([]float64{largest}, rotation.Cols)
	}
	s.Components, s.UnitOutput = blas.Product(0, blas.T, blas.N, rotation, s.Components), false
	return s
}

// Contract returns that of the map, with the codes.
func (s *Stage) Contract() matrix.Contract {
	c := s.plain.Contract()
	if c.Codes = s.Codes; c.Codes != "" && c.Loses == "" {
		c.Loses = "the model quantizes its scores, so each row comes back as the typical one with its codes"
	}
	return c
}

// Finish completes, in place, one row of rotated scores. NaN stays NaN.
func Finish[T matrix.Float](s Spec, unit bool, row []T) {
	for c, shift := range s.Shift {
		row[c] += T(shift)
	}
	if unit && s.Shift != nil {
		steps.Unit(row)
	}
	quantize(s.Quantizer, row)
}

func finishAll[T matrix.Float](s *Stage, scores *matrix.Dense[T], err error) (*matrix.Dense[T], error) {
	for i := 0; err == nil && i < scores.Rows; i++ {
		Finish(s.Spec, s.plain.UnitOutput, scores.Row(i))
	}
	return scores, err
}

// Transform returns the scores of the rows of x.
func (s *Stage) Transform(ctx context.Context, threads int, x matrix.Matrix, fill linear.Fill) (*matrix.Dense[float64], error) {
	scores, err := s.turned().Transform(ctx, threads, x, fill)
	return finishAll(s, scores, err)
}

// Transform32 is Transform with float32 products and scores.
func (s *Stage) Transform32(ctx context.Context, threads int, x *matrix.Dense[float32], fill linear.Fill) (*matrix.Dense[float32], error) {
	scores, err := s.turned().Transform32(ctx, threads, x, fill)
	return finishAll(s, scores, err)
}

// Genotypes is [linear.Map.Genotypes].
func (s *Stage) Genotypes(ctx context.Context, threads int, d *dataset.Set) (*matrix.Dense[float64], []int, error) {
	scores, gaps, err := s.turned().Genotypes(ctx, threads, d)
	scores, err = finishAll(s, scores, err)
	return scores, gaps, err
}

// Row writes the scores of one row into dst. It allocates nothing.
func (s *Stage) Row(dst, row []float64) error {
	err := s.turned().Row(dst, row)
	if err == nil {
		Finish(s.Spec, s.plain.UnitOutput, dst)
	}
	return err
}

// Row32 is Row for float32.
func (s *Stage) Row32(dst, row []float32) error {
	err := s.turned().Row32(dst, row)
	if err == nil {
		Finish(s.Spec, s.plain.UnitOutput, dst)
	}
	return err
}

// Inverse decodes whole rows of scores. Bits may be packed eight to a byte.
func (s *Stage) Inverse(ctx context.Context, threads int, scores matrix.Matrix) (*matrix.Dense[float64], error) {
	return fitted.Decode(s.Contract, scores, func(scores matrix.Matrix) (*matrix.Dense[float64], error) {
		y, err := s.restore(scores, len(s.Shift))
		if err != nil {
			return nil, err
		}
		for i := range y.Rows {
			blas.Axpy(-1, s.Shift, y.Row(i))
		}
		z := matrix.NewDense[float64](y.Rows, y.Cols, nil)
		blas.GemmPacked(threads, 1, y, s.back(), 0, z)
		return s.plain.Inverse(ctx, threads, z)
	})
}
