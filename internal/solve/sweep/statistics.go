package sweep

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// Statistics describes the columns of an operator. Its slices must not be changed.
type Statistics struct {
	Count       float64   // the number of rows, or the sum of their weights
	Mean, Scale []float64 // zeros without centring, ones without scaling
	Norms       []float64 // the length of each column of A, which unlike its square stays in range
	Norm        float64   // the Frobenius norm of A
	Constant    []int     // the columns that vary by no more than rounding
}

// measure finds the statistics and sets up centring and scaling.
func (o *Operator) measure(ctx context.Context) (*Operator, error) {
	if o.rows == 0 || o.cols <= 0 {
		return nil, matrix.ShapeErrorf("a %d × %d matrix has no data", o.rows, o.cols)
	}
	find := o.denseMoments
	if o.sparse != nil {
		find = o.sparseMoments
	}
	m, err := find(ctx)
	if err != nil {
		return nil, err
	}
	o.Count = m.count
	o.Mean, o.Scale, o.Norms = make([]float64, o.cols), make([]float64, o.cols), make([]float64, o.cols)
	root := math.Sqrt(m.count)
	for j := range o.cols {
		mean, spread := m.mean(j), m.spread(j)
		o.Scale[j] = 1
		switch {
		case spread <= 0x1p-51*math.Abs(mean)*root:
			o.Constant = append(o.Constant, j)
		case o.opts.Scale && m.count <= o.opts.DDOF:
			return nil, convention.CheckWeights(m.count, o.opts.DDOF)
		case o.opts.Scale:
			o.Scale[j] = spread / math.Sqrt(m.count-o.opts.DDOF)
		}
		if o.opts.Center {
			o.Mean[j], o.Norms[j] = mean, spread/o.Scale[j]
		} else {
			o.Norms[j] = math.Hypot(spread/o.Scale[j], mean/o.Scale[j]*root)
		}
		if !finite(o.Norms[j]) || !finite(1/o.Scale[j]) {
			return nil, matrix.ShapeErrorf("the values of column %d are at the limit of float64; change their unit", j+1)
		}
	}
	o.Norm = blas.Norm(o.Norms)
	if o.opts.Scale {
		o.factor = make([]float64, o.cols)
		for j, scale := range o.Scale {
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

// MeanParts returns the columns' means as unevaluated sums centre + offset, so
// that two large means can be subtracted without loss. It needs Center.
func (o *Operator) MeanParts() (centre, offset []float64) { return o.centre, o.offset }
