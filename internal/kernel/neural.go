package kernel

import (
	"math"

	"github.com/eckart-go/eckart/matrix"
)

// Neural holds the loops that train a network, beside its matrix products. A
// kernel takes the whole vectors, and its twin the rest.
type Neural struct {
	adam             func(w, g, m, v []float32, rate, guard, newMean, newSquare, floor float32)
	rectify          func(x []float32)
	gate             func(delta, x []float32)
	standardizeBytes func(dst []float32, src []uint8, mean, factor []float32)
}

// whole returns how many of n elements a kernel of Neural takes.
func whole(n int) int { return n &^ 7 }

// The constants of Adam (Kingma and Ba, 2015, algorithm 1).
const (
	beta1, beta2, epsilon = 0.9, 0.999, 1e-8
	// floor is added to every gradient. It is far below epsilon, so it moves no
	// weight, but it keeps the moments of an idle weight from decaying into
	// subnormal numbers, which many CPUs work on a hundred times more slowly.
	floor = 1e-15
)

// Adam takes step t, counted from 1, on the weights w with the gradient g, and
// updates the moments m and v.
func (k *Neural) Adam(w, g, m, v []float32, t int, learningRate float64) {
	// Both corrections for the moments' start at zero fold into two scalars.
	root := math.Sqrt(1 - math.Pow(beta2, float64(t)))
	rate, guard := float32(learningRate*root/(1-math.Pow(beta1, float64(t)))), float32(epsilon*root)
	n := whole(len(w))
	k.adam(borrow(w[:n]), borrow(g[:n]), borrow(m[:n]), borrow(v[:n]), rate, guard, 1-beta1, 1-beta2, floor)
	adam(w[n:], g[n:], m[n:], v[n:], rate, guard, 1-beta1, 1-beta2, floor)
}

func adam(w, g, m, v []float32, rate, guard, newMean, newSquare, floor float32) {
	g, m, v = g[:len(w)], m[:len(w)], v[:len(w)]
	for i := range w {
		gradient := g[i] + floor
		m[i] += newMean * (gradient - m[i])
		v[i] += newSquare * (gradient*gradient - v[i])
		w[i] -= rate * (m[i] / (float32(math.Sqrt(float64(v[i]))) + guard))
	}
}

// Rectify replaces each negative value by 0.
func (k *Neural) Rectify(x []float32) {
	n := whole(len(x))
	k.rectify(borrow(x[:n]))
	rectify(x[n:])
}

// Rectify is [Neural.Rectify] of the active table, for either precision.
func Rectify[F matrix.Float](x []F) {
	if narrow, ok := any(x).([]float32); ok {
		Active.Neural.Rectify(narrow)
		return
	}
	for i, v := range x {
		x[i] = max(v, 0)
	}
}

func rectify(x []float32) {
	for i := range x {
		x[i] = max(x[i], 0)
	}
}

// Gate sets delta to 0 wherever x, which Rectify made, is not positive.
func (k *Neural) Gate(delta, x []float32) {
	n := whole(len(delta))
	k.gate(borrow(delta[:n]), borrow(x[:n]))
	gate(delta[n:], x[n:])
}

func gate(delta, x []float32) {
	x = x[:len(delta)]
	for i := range delta {
		// On the bits, because a branch here is taken at random.
		open := uint32(-int32(math.Float32bits(x[i])&math.MaxInt32) >> 31)
		delta[i] = math.Float32frombits(math.Float32bits(delta[i]) & open)
	}
}

// StandardizeBytes sets dst to (src - mean) · factor.
func (k *Neural) StandardizeBytes(dst []float32, src []uint8, mean, factor []float32) {
	n := whole(len(src))
	k.standardizeBytes(borrow(dst[:n]), borrow(src[:n]), borrow(mean[:n]), borrow(factor[:n]))
	standardizeBytes(dst[n:], src[n:], mean[n:], factor[n:])
}

func standardizeBytes(dst []float32, src []uint8, mean, factor []float32) {
	dst, mean, factor = dst[:len(src)], mean[:len(src)], factor[:len(src)]
	for i := range src {
		dst[i] = (float32(src[i]) - mean[i]) * factor[i]
	}
}
