package concept

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// penalties weigh the squares of the factors and of the biases.
type penalties struct {
	Factor float64 `json:"regularization"`
	Bias   float64 `json:"bias_regularization"`

	confidence float64 // 0 unless the values are evidence of implicit feedback, which has no biases
}

// design places rows by ridge regression on one side of a model of ratings. If
// that side has vectors W and strengths s, its factors are W √s, and a row gets
// the factors p and the bias b that minimize
//
//	Σ (rating(j) - offset(j) - b - p·(W √s)(j))² + λ ‖p‖² + λb b²
//
// over what it rated. Its coordinates are p √s. The features are scaled so that
// both penalties become 1.
//
// For implicit feedback the sum is over all j, as [implicitFacts] has it. Since W is
// orthonormal, the confidence of 1 that every j has adds just s to the penalty λ. What
// is left is a weighted regression on the row's events.
type design struct {
	features *matrix.Dense[float64] // a row for each j: the factors, then the constant
	gains    []float64              // from the weight of a feature to a coordinate or the bias
	offsets  []float64

	confidence float64
}

func newDesign(vectors *matrix.Dense[float64], strengths, offsets []float64, p penalties) *design {
	k := len(strengths)
	d := &design{features: matrix.NewDense[float64](len(offsets), k+1, nil), offsets: offsets, confidence: p.confidence}
	d.gains = make([]float64, k+1)
	if p.confidence == 0 {
		d.gains[k] = 1 / math.Sqrt(p.Bias)
	}
	for c, s := range strengths {
		if d.gains[c] = math.Sqrt(s / p.Factor); p.confidence != 0 {
			d.gains[c] = math.Sqrt(s / (s + p.Factor))
		}
	}
	for j := range offsets {
		row := d.features.Row(j)
		for c, gain := range d.gains[:k] {
			row[c] = gain * vectors.Data[c*vectors.Stride+j]
		}
		row[k] = d.gains[k]
	}
	return d
}

// term returns what a value asks of the regression: its features, times the scale, should give the target.
func (d *design) term(j int32, value float64) (scale, target float64) {
	if d.confidence == 0 {
		return 1, value - d.offsets[j]
	}
	scale = math.Sqrt(d.confidence * value)
	return scale, scale + 1/scale
}

// gathered is how many ratings' features go into one product.
const gathered = 128

// workspace is the scratch memory of one regression at a time.
type workspace struct {
	system, block         *matrix.Dense[float64]
	weights, dual, scales []float64
}

// newWorkspace returns room for rows of so many ratings at most.
func (d *design) newWorkspace(ratings int) *workspace {
	n := len(d.gains)
	side := min(n, ratings)
	return &workspace{matrix.NewDense[float64](side, side, nil), matrix.NewDense[float64](min(gathered, ratings), n, nil), make([]float64, n), make([]float64, n), make([]float64, n)}
}

// place writes a row's coordinates, and returns its bias and the sum of its
// squared residuals.
func (d *design) place(coordinates []float64, indices []int32, values []float64, w *workspace) (bias, loss float64) {
	clear(w.weights)
	if len(values) < len(d.gains) {
		d.solveByRatings(indices, values, w)
	} else {
		d.solveByFeatures(indices, values, w)
	}
	k := len(coordinates)
	floats.MulTo(coordinates, w.weights[:k], d.gains[:k])
	if d.confidence != 0 {
		loss = blas.Dot(coordinates, coordinates) // as if the row had no events
	}
	for t, j := range indices {
		fitted := blas.Dot(w.weights, d.features.Row(int(j)))
		if d.confidence != 0 {
			loss += (1+d.confidence*values[t])*(1-fitted)*(1-fitted) - fitted*fitted
		} else {
			residual := values[t] - d.offsets[j] - fitted
			loss += residual * residual
		}
	}
	return w.weights[k] * d.gains[k], loss
}

// solveByFeatures solves (XᵀX + I) weights = Xᵀy.
func (d *design) solveByFeatures(indices []int32, values []float64, w *workspace) {
	clear(w.system.Data)
	for from := 0; from < len(values); from += gathered {
		x := w.block.Slice(0, min(gathered, len(values)-from), 0, w.block.Cols)
		for t, j := range indices[from : from+x.Rows] {
			scale, target := d.term(j, values[from+t])
			if copy(x.Row(t), d.features.Row(int(j))); scale != 1 {
				blas.Scale(scale, x.Row(t))
			}
			blas.Axpy(target, x.Row(t), w.weights)
		}
		blas.Syrk(1, blas.T, 1, x, 1, w.system)
	}
	solveShifted(w.system, w.weights)
}

// solveByRatings finds the same weights as Xᵀ(XXᵀ + I)⁻¹y, which is the smaller
// system for the many rows that have fewer ratings than there are features.
func (d *design) solveByRatings(indices []int32, values []float64, w *workspace) {
	dual := w.dual[:len(values)]
	for t, j := range indices {
		w.scales[t], dual[t] = d.term(j, values[t])
	}
	for t, j := range indices {
		own, row := d.features.Row(int(j)), w.system.Row(t)
		for u := t; u < len(indices); u++ {
			row[u] = w.scales[t] * w.scales[u] * blas.Dot(own, d.features.Row(int(indices[u])))
		}
	}
	solveShifted(w.system, dual)
	for t, j := range indices {
		blas.Axpy(w.scales[t]*dual[t], d.features.Row(int(j)), w.weights)
	}
}

// solveShifted replaces y by (G + I)⁻¹y, where the positive semi-definite G is
// the leading upper triangle of g, which it destroys. It eliminates without
// pivoting, as LDLᵀ does; no pivot is below 1 but by rounding.
func solveShifted(g *matrix.Dense[float64], y []float64) {
	n := len(y)
	for i := range n {
		row := g.Row(i)[:n]
		row[i] = max(row[i], 0) + 1
		inverse := 1 / row[i]
		for j := i + 1; j < n; j++ {
			factor, tail := row[j]*inverse, row[j:]
			below := g.Data[j*g.Stride+j:][:len(tail)]
			if len(tail) >= 16 {
				blas.Axpy(-factor, tail, below)
			} else {
				for c, v := range tail {
					below[c] -= factor * v
				}
			}
			y[j] -= factor * y[i]
		}
	}
	for i := n - 1; i >= 0; i-- {
		row, rest := g.Row(i)[:n], y[i]
		for j := i + 1; j < n; j++ {
			rest -= row[j] * y[j]
		}
		y[i] = rest / row[i]
	}
}

// placement is where some rows lie.
type placement struct {
	coordinates *matrix.Dense[float64]
	biases      []float64
	loss        float64
}

// placeAll places every row of a.
func (d *design) placeAll(ctx context.Context, threads int, a *entries) (placement, error) {
	const taskSize = 2048 // in ratings and rows
	cuts := []int{0}
	for i := 1; i <= a.Rows; i++ {
		if last := cuts[len(cuts)-1]; i == a.Rows || a.Offsets[i]-a.Offsets[last]+i-last >= taskSize {
			cuts = append(cuts, i)
		}
	}
	p := placement{coordinates: matrix.NewDense[float64](a.Rows, len(d.gains)-1, nil), biases: make([]float64, a.Rows)}
	losses, spaces := make([]float64, len(cuts)-1), make([]*workspace, run.Workers(ctx, threads, 8*float64(len(d.gains)*(len(d.gains)+gathered))))
	err := par.Try(ctx, len(spaces), len(losses), func(worker, task int) error {
		if spaces[worker] == nil {
			spaces[worker] = d.newWorkspace(a.Cols)
		}
		sum := 0.0
		for i := cuts[task]; i < cuts[task+1]; i++ {
			indices, values := a.Row(i)
			bias, loss := d.place(p.coordinates.Row(i), indices, values, spaces[worker])
			p.biases[i], sum = bias, sum+loss
		}
		losses[task] = sum
		return nil
	})
	p.loss = floats.Sum(losses)
	return p, err
}
