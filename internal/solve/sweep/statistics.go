package sweep

import (
	"context"
	"fmt"
	"math"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/matrix"
)

// Statistics describes the columns of an operator. Its slices must not be changed.
type Statistics struct {
	count              float64
	mean, scale, norms []float64
	constant           []int
	norm               float64
}

// Count returns the number of rows, or the sum of their weights.
func (s *Statistics) Count() float64 { return s.count }

// Mean returns what is subtracted from each column: zeros without Center.
func (s *Statistics) Mean() []float64 { return s.mean }

// Scale returns what each column is divided by: ones without Scale.
func (s *Statistics) Scale() []float64 { return s.scale }

// Constant returns the columns that vary by no more than rounding.
func (s *Statistics) Constant() []int { return s.constant }

// Norms returns the length of each column of A. Unlike its square, a length
// neither overflows nor underflows.
func (s *Statistics) Norms() []float64 { return s.norms }

// Norm returns the Frobenius norm of A.
func (s *Statistics) Norm() float64 { return s.norm }

// measure finds the statistics and sets up centring and scaling.
func (o *Operator) measure(ctx context.Context) (*Operator, error) {
	if o.rows == 0 || o.cols <= 0 {
		return nil, &matrix.ShapeError{Problem: fmt.Sprintf("a %d × %d matrix has no data", o.rows, o.cols)}
	}
	find := o.denseMoments
	if o.sparse != nil {
		find = o.sparseMoments
	}
	m, err := find(ctx)
	if err != nil {
		return nil, err
	}
	o.count = m.count
	o.mean, o.scale, o.norms = make([]float64, o.cols), make([]float64, o.cols), make([]float64, o.cols)
	root := math.Sqrt(m.count)
	for j := range o.cols {
		mean, spread := m.mean(j), m.spread(j)
		o.scale[j] = 1
		switch {
		case spread <= 0x1p-51*math.Abs(mean)*root:
			o.constant = append(o.constant, j)
		case o.opts.Scale && m.count <= o.opts.DDOF:
			return nil, &matrix.ShapeError{Problem: fmt.Sprintf("scaling needs more than %g rows, but the weights add up to %g", o.opts.DDOF, m.count)}
		case o.opts.Scale:
			o.scale[j] = spread / math.Sqrt(m.count-o.opts.DDOF)
		}
		o.norms[j] = math.Hypot(spread/o.scale[j], mean/o.scale[j]*root)
		if o.opts.Center {
			o.mean[j], o.norms[j] = mean, spread/o.scale[j]
		}
		if !finite(o.norms[j]) || !finite(1/o.scale[j]) {
			return nil, &matrix.ShapeError{Problem: fmt.Sprintf("the values of column %d are at the limit of float64; change their unit", j+1)}
		}
	}
	o.norm = blas.Norm(o.norms)
	if o.opts.Scale {
		o.factor = make([]float64, o.cols)
		for j, scale := range o.scale {
			o.factor[j] = 1 / scale
		}
	}
	if o.opts.Center {
		o.offset = make([]float64, o.cols)
		for j := range o.offset {
			o.offset[j] = m.drift(j)
		}
		o.centre = m.centre
	}
	o.sums = nil
	return o, nil
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
