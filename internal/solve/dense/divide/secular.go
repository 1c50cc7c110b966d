package divide

import (
	"context"
	"math"
	"sync/atomic"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/kernel"
)

const (
	// modelSteps is how long rational steps are trusted; about four are usual.
	modelSteps = 40
	// maxSteps leaves bisection enough steps to pass every float64.
	maxSteps = modelSteps + 70
)

// findRoots solves the secular equation 1 + Σ zᵢ²/(dᵢ - λ) = 0, and replaces z by
// the weights for which the computed roots are exact. Those differ from z by
// rounding errors, and make the vectors orthogonal however close the roots are.
func (p Plan) findRoots(ctx context.Context, m *merge) error {
	n, z := len(m.poles), m.weights[Right]
	var stalled atomic.Bool
	p.spans(n, n, func(from, to int) {
		for j := from; j < to && ctx.Err() == nil; j++ {
			root, ok := secularRoot(m.poles, z, j, m.singular)
			m.origins[j], m.offsets[j] = root.Origin, root.Offset
			if !ok {
				stalled.Store(true)
			}
		}
	})
	if stalled.Load() {
		return errStalled
	}
	p.spans(n, n, func(from, to int) {
		for i := from; i < to; i++ { // Löwner's formula
			pole := kernel.Root{Origin: m.poles[i], Squared: m.singular}
			square := -m.root(i).Distance(m.poles[i]) *
				kernels.Product(m.poles[:i], m.origins, m.offsets, pole) *
				kernels.Product(m.poles[i+1:], m.origins[i+1:], m.offsets[i+1:], pole)
			z[i] = math.Copysign(math.Sqrt(square), z[i])
			m.weights[Left][i] = m.poles[i] * z[i]
		}
	})
	return ctx.Err()
}

func (m *merge) root(j int) kernel.Root {
	return kernel.Root{Origin: m.origins[j], Offset: m.offsets[j], Squared: m.singular}
}

// value returns the eigenvalue or singular value of root j.
func (m *merge) value(j int) float64 {
	origin, offset := m.origins[j], m.offsets[j]
	if m.singular {
		return origin + offset/(origin+math.Sqrt(origin*origin+offset))
	}
	return origin + offset
}

// vector writes the vector of root j over the active positions, and returns the
// factor that gives it unit length.
func (m *merge) vector(dst []float64, side Side, j int) (scale float64) {
	squares := kernels.Quotients(dst, m.poles, m.weights[side], m.root(j))
	if side == Left {
		dst[0] = -1
		squares++
	}
	return 1 / math.Sqrt(squares)
}

// secularRoot finds the root just above pole j. Each step models the sums over
// the poles below and above by one pole and a constant each, matching value and
// slope (Li's "middle way", 1993), and a bracket catches the steps that go astray.
func secularRoot(d, z []float64, j int, squared bool) (root kernel.Root, ok bool) {
	root = kernel.Root{Origin: d[j], Squared: squared}
	if len(d) == 1 {
		root.Offset = z[0] * z[0]
		return root, true
	}
	// The model's poles are near, which is the origin, and far.
	near, far, outer := j, j+1, j == len(d)-1
	var low, high float64
	if outer {
		far = j - 1
		root.Offset = blas.Dot(z, z)
		high = 2 * root.Offset
	} else {
		root.Offset = root.Distance(d[far]) / 2
		high = root.Offset
	}
	split := max(near, far)
	for step := range maxSteps {
		below, belowSlope := kernels.Sums(d[:split], z, root)
		above, aboveSlope := kernels.Sums(d[split:], z[split:], root)
		f := 1 + below + above
		if step == 0 && !outer && f < 0 { // the root is nearer to the upper pole
			near, far = far, near
			root.Origin, root.Offset = d[near], -root.Offset
			low, high = root.Offset, 0
		}
		if math.Abs(f) <= 2*eps*(1+math.Abs(below)+math.Abs(above)) {
			return root, true
		}
		x := root.Offset
		if f < 0 {
			low = x
		} else {
			high = x
		}

		gap := kernel.Root{Origin: root.Origin, Squared: squared}.Distance(d[far])
		nearWeight, farWeight := z[near]*z[near], z[far]*z[far] // the first guess takes the rest as constant
		if step > 0 {
			if near > far {
				belowSlope, aboveSlope = aboveSlope, belowSlope
			}
			nearWeight, farWeight = x*x*belowSlope, (gap-x)*(gap-x)*aboveSlope
		}
		next := modelRoot(f+nearWeight/x-farWeight/(gap-x), nearWeight, farWeight, gap, outer)
		if step > 0 && math.Abs(next-x) <= eps*math.Abs(x) {
			return root, true
		}
		if !(low < next && next < high) || step >= modelSteps {
			if next = bisect(low, high, step >= modelSteps); next == low || next == high {
				return root, true
			}
		}
		root.Offset = next
	}
	return root, false
}

// modelRoot solves c - near/x + far/(gap - x) = 0 for the x between 0 and gap,
// or, if outer, for the one on the other side of 0.
func modelRoot(c, near, far, gap float64, outer bool) float64 {
	b, t := c*gap+near+far, c*gap-near+far
	radical := math.Sqrt(t*t + 4*near*far)
	if outer {
		radical = -radical
	}
	if (b > 0) != outer { // the form without cancellation
		return 2 * near * gap / (b + radical)
	}
	return (b - radical) / (2 * c)
}

// bisect returns the middle of a bracket that does not straddle 0: by value, or
// by the count of floats on either side.
func bisect(low, high float64, byCount bool) float64 {
	if !byCount {
		return (low + high) / 2
	}
	const least = 0x1p-500 // no root is this near to a pole whose weight is above the floor
	a, b := math.Float64bits(max(math.Abs(low), least)), math.Float64bits(max(math.Abs(high), least))
	return math.Copysign(math.Float64frombits((a+b)/2), low+high)
}
