package autoencoder

import (
	"math"

	"github.com/eckart-go/eckart/internal/kernel"
	"github.com/eckart-go/eckart/matrix"
)

var kernels = &kernel.Active.Neural

// single returns x if it is of float32, which the kernels take.
func single[F matrix.Float](x []F) ([]float32, bool) {
	same, ok := any(x).([]float32)
	return same, ok
}

// gate multiplies delta by the slope of the rectifier that gave x.
func gate[F matrix.Float](delta, x []F) {
	if delta, ok := single(delta); ok {
		x, _ := single(x)
		kernels.Gate(delta, x)
		return
	}
	for j, v := range x {
		if v <= 0 {
			delta[j] = 0
		}
	}
}

// bend applies a smooth activation to x, and notes its derivative in slopes.
func bend[F matrix.Float](activation Activation, x, slopes []F) {
	for j, v := range x {
		var value, slope float64
		switch a := float64(v); activation {
		case Tanh:
			value = 2*logistic(2*a) - 1
			slope = 1 - value*value
		case Sigmoid:
			value = logistic(a)
			slope = value * (1 - value)
		default:
			s := logistic(a)
			value = a * s
			slope = s + value*(1-s)
		}
		x[j], slopes[j] = F(value), F(slope)
	}
}

// logistic returns 1/(1 + exp(-a)), or 0 where that is under the rounding of 1
// and would only breed subnormal numbers.
func logistic(a float64) float64 {
	if a < -37 {
		return 0
	}
	return 1 / (1 + math.Exp(-a))
}

// standardizer turns x into (x - mean)/scale.
type standardizer struct {
	mean, scale, factor []float64
	mean32, factor32    []float32 // for bytes, which lose nothing in float32
}

func newStandardizer(mean, scale []float64) *standardizer {
	s := &standardizer{mean: mean, scale: scale}
	for j, v := range scale {
		s.factor = append(s.factor, 1/v)
		s.mean32, s.factor32 = append(s.mean32, float32(mean[j])), append(s.factor32, float32(1/v))
	}
	return s
}

// standardize fills dst from a row of m. It takes the mean off in float64, so
// that a large one costs no digits.
func standardize[F matrix.Float](s *standardizer, dst []F, m matrix.Matrix, row int, scratch *[]float64) {
	switch m := m.(type) {
	case *matrix.Dense[float64]:
		shift(s, dst, m.Row(row))
	case *matrix.Dense[float32]:
		shift(s, dst, m.Row(row))
	case *matrix.Dense[uint8]:
		if narrow, ok := single(dst); ok {
			kernels.StandardizeBytes(narrow, m.Row(row), s.mean32, s.factor32)
		} else {
			shift(s, dst, m.Row(row))
		}
	default:
		if *scratch == nil {
			*scratch = make([]float64, len(dst))
		}
		m.CopyRow(*scratch, row)
		shift(s, dst, *scratch)
	}
}

func shift[F matrix.Float, T matrix.Number](s *standardizer, dst []F, row []T) {
	dst, mean, factor := dst[:len(row)], s.mean[:len(row)], s.factor[:len(row)]
	for j, v := range row {
		dst[j] = F((float64(v) - mean[j]) * factor[j])
	}
}
