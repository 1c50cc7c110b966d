package steps

import (
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/matrix"
)

// clip holds each variable within so many standard deviations of its mean, both
// as they were before clipping.
type clip struct {
	omits      // what was cut off is lost
	deviations float64
	low, high  []float64
}

func (clip) Name() string                          { return "clip" }
func (s clip) Set(p *matrix.Preprocess)            { p.Clip = s.deviations }
func (clip) from(p matrix.Preprocess) (Step, bool) { return clip{deviations: p.Clip}, p.Clip > 0 }

func (s clip) store() []container.Array {
	return []container.Array{number(s.Name(), s.deviations), container.NewArray("clip_low", s.low), container.NewArray("clip_high", s.high)}
}

func (s clip) load(f *container.File, c matrix.Contract) Step {
	cols, _ := c.Variables()
	return clip{deviations: loadNumber[float64](f, s.Name()), low: container.Get[float64](f, "clip_low", cols), high: container.Get[float64](f, "clip_high", cols)}
}

// over returns the step for some columns, and their standard deviations, with 1
// for a constant.
func (s clip) over(columns []int, m *moments, ddof float64) (_ clip, deviations []float64) {
	for _, j := range columns {
		mean, variance := m.changed(j, ddof)
		deviation := math.Sqrt(variance)
		s.low = append(s.low, max(mean-s.deviations*deviation, -math.MaxFloat64))
		s.high = append(s.high, min(mean+s.deviations*deviation, math.MaxFloat64))
		if deviation == 0 {
			deviation = 1
		}
		deviations = append(deviations, deviation)
	}
	return s, deviations
}

// join keeps sparse rows sparse. Zero lies outside a column's bounds only if at most
// one value in deviations² is zero (Chebyshev), so storing those adds few entries.
func (s clip) join(p *Program) {
	var full []int32
	for j, low := range s.low {
		if low > 0 || s.high[j] < 0 {
			full = append(full, int32(j))
		}
	}
	p.gains = full != nil
	p.after = append(p.after, func(r *row) {
		if full != nil && len(r.values) < len(s.low) {
			r.storeZeros(full)
		}
		for t, v := range r.values {
			if j := dataset.ColumnOf(r.indices, t); v > s.high[j] {
				r.values[t] = s.high[j]
			} else if v < s.low[j] {
				r.values[t] = s.low[j]
			}
		}
	})
}

// storeZeros gives a sparse row an entry in each of some rising columns.
func (r *row) storeZeros(columns []int32) {
	r.ownIndices = append(r.ownIndices[:0], r.indices...)
	for _, j := range columns {
		if t, has := slices.BinarySearch(r.ownIndices, j); !has {
			r.ownIndices, r.values = slices.Insert(r.ownIndices, t, j), slices.Insert(r.values, t, 0)
		}
	}
	r.indices = r.ownIndices
}

// standardize divides the variables by their deviations for the solver. No model
// has this step, because a model's scale does the same.
type standardize struct {
	clip
	inverse []float64
}

func (s standardize) join(p *Program) { p.after = append(p.after, byColumn(s.inverse)) }
