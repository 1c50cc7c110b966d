package stage

import (
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/matrix"
)

// Quantizer turns score c into a code that stands for Center[c] + code × Step[c],
// where the bits 0 and 1 count as -1 and 1. The zero value changes nothing.
type Quantizer struct {
	Codes        matrix.Codes
	Center, Step []float64
}

// MaxCode is the largest size of an int8 code. The range is symmetric.
const MaxCode = 127

// unclipped is the share of a sample's rows that int8 holds whole. A few wild
// rows must not coarsen the step of all others.
const unclipped = 0.999

// Calibrate returns the quantizer for scores like these. Codes of int8 share one
// step and have no centre, so that their products and distances are those of the
// scores. Bits split each score at 0 or, if recentre is set, at its mean.
func Calibrate(codes matrix.Codes, scores *matrix.Dense[float64], recentre bool) Quantizer {
	q := Quantizer{codes, make([]float64, scores.Cols), make([]float64, scores.Cols)}
	if codes == matrix.CodesInt8 {
		sizes := make([]float64, scores.Rows)
		for i := range sizes {
			sizes[i] = max(slices.Max(scores.Row(i)), -slices.Min(scores.Row(i)))
		}
		slices.Sort(sizes)
		limit := sizes[int(math.Ceil(unclipped*float64(len(sizes))))-1]
		if limit == 0 { // nearly every row is
			limit = max(sizes[len(sizes)-1], math.SmallestNonzeroFloat32)
		}
		q.Step = slices.Repeat([]float64{limit / MaxCode}, scores.Cols)
		return q
	}
	share := 1 / float64(scores.Rows)
	for i := 0; recentre && i < scores.Rows; i++ {
		blas.Axpy(share, scores.Row(i), q.Center)
	}
	for i := range scores.Rows { // the mean distance is the step of least squared error
		for c, v := range scores.Row(i) {
			q.Step[c] += share * math.Abs(v-q.Center[c])
		}
	}
	return q
}

func quantize[T matrix.Float](q Quantizer, row []T) {
	switch q.Codes {
	case matrix.CodesInt8:
		for c, v := range row {
			row[c] = T(max(-MaxCode, min(MaxCode, math.RoundToEven(float64(v)/q.Step[c])))) + 0 // and not -0
		}
	case matrix.CodesBit:
		for c, v := range row {
			if float64(v) > q.Center[c] {
				row[c] = 1
			} else if !math.IsNaN(float64(v)) {
				row[c] = 0
			}
		}
	}
}

// restore returns the k scores that each row of codes stands for.
func (q Quantizer) restore(codes matrix.Matrix, k int) (*matrix.Dense[float64], error) {
	n, given := codes.Dims()
	packed := q.Codes == matrix.CodesBit && given == (k+7)/8
	if given != k && !packed {
		return nil, matrix.ShapeErrorf("the scores have %d numeric columns, but those of an aligned or quantized model can be decoded only all %d together", given, k)
	}
	low, high, problem := -MaxCode-1.0, float64(MaxCode), "is not one of the model's codes, which are int8"
	if q.Codes == matrix.CodesBit {
		if low, high, problem = 0, 1, "is not one of the model's codes, which are bits"; packed {
			high = math.MaxUint8
		}
	}
	out, row := matrix.NewDense[float64](n, k, nil), make([]float64, given)
	for i := range n {
		codes.CopyRow(row, i)
		scores := out.Row(i)
		if !slices.ContainsFunc(row, func(v float64) bool { return !math.IsNaN(v) }) {
			for c := range scores {
				scores[c] = math.NaN()
			}
			continue
		}
		for c, v := range row {
			if v*0 != 0 {
				return nil, &matrix.CellError{Row: i, Column: c, Value: v}
			}
			if q.Codes != "" && (v != math.Trunc(v) || v < low || v > high) {
				return nil, &matrix.CellError{Row: i, Column: c, Value: v, Problem: problem}
			}
		}
		for c := range scores {
			switch {
			case q.Codes == "":
				scores[c] = row[c]
			case q.Codes == matrix.CodesInt8:
				scores[c] = row[c] * q.Step[c]
			case given == k && row[c] > 0 || given < k && uint8(row[c/8])<<(c%8) >= 128: // the first bit is a byte's highest
				scores[c] = q.Center[c] + q.Step[c]
			default:
				scores[c] = q.Center[c] - q.Step[c]
			}
		}
	}
	return out, nil
}
