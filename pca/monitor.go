package pca

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/linear"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// MonitorOptions configure [Model.Monitor].
type MonitorOptions struct {
	// Confidence is the share of normal rows that stay within each limit; the
	// default is 0.99.
	Confidence float64
	// Training says that the rows to be scored are those of the fit, which lie
	// closer to it than new ones do.
	Training bool
	// Limit says where the limit of Q comes from. By default it is held-out for
	// new rows, and from theory for those of the fit, or, with a remark, if the
	// model has no held-out residuals.
	Limit Limit
	// Calibrate, if not nil, sets both limits from normal rows; see [Model.Calibrate].
	Calibrate *Calibration
	// Run is how many outliers in a row make an alarm, in model.Outliers; 0 for one.
	Run     int
	Missing Missing
	Values  matrix.Values // as in [TransformOptions]
	Threads int           // 0 for every processor
}

// Monitor tells unusual rows from normal ones. Its limits are set when it is
// made, so a row's verdict does not depend on the rows beside it. It never
// changes, and is safe for concurrent use.
type Monitor struct {
	linear     *linear.Map
	fill       linear.Fill
	threads    int
	basis      *matrix.Dense[float64] // the components within the numerical rank
	deviation  []float64
	packed     func() (toScores, toColumns *blas.Packed[float64]) // the basis, for products
	t2, q      float64
	confidence float64
	limit      Limit
	remarks    []matrix.Remark
}

// Distance says how unusual a row is. A row that was dropped for a missing
// value, or by a filter, has NaN distances and variables of -1.
type Distance struct {
	T2 float64 // Hotelling's T²: the squared scores over their variances
	Q  float64 // the squared distance from the components' subspace, in scaled units
	// Outlier is true if either is above its limit.
	Outlier bool
	// The model's variables, from 0, that add most to T² and to Q.
	T2Variable, QVariable int
}

// Contributions is what each of the model's variables adds to a row's distances.
// None is negative, and they add up to the distance.
type Contributions struct{ T2, Q []float64 }

// Monitor returns a monitor of the model's rows or of new ones. It fails if the
// fit could find no sound limit for new rows and the options name no other.
func (m *Model) Monitor(opts MonitorOptions) (*Monitor, error) {
	fill, err := m.fill(opts.Missing)
	if err = cmp.Or(err, opts.checkLimit(m)); err != nil {
		return nil, err
	}
	confidence, k := cmp.Or(opts.Confidence, .99), min(m.K(), m.facts.Rank)
	switch {
	case !(confidence >= .5 && confidence < 1):
		return nil, matrix.OptionErrorf("Confidence", "%g is out of range; give a number from 0.5 to below 1, such as 0.99", confidence)
	case opts.Run < 0:
		return nil, matrix.OptionErrorf("Run", "%d is out of range; give a number of rows, such as 3", opts.Run)
	case k == 0:
		return nil, &matrix.ShapeError{Problem: "the rows of the fit did not vary, so there is nothing to measure a distance by"}
	case m.facts.Count <= float64(k):
		return nil, matrix.ShapeErrorf("limits for %d components need more than the %g rows of the fit; keep fewer", k, m.facts.Count)
	}
	monitor := &Monitor{
		linear: m.linear, fill: fill, threads: opts.Threads, basis: m.Components().Slice(0, k, 0, m.Components().Cols),
		t2: m.facts.t2Limit(float64(k), confidence, opts.Training), q: m.qLimit(confidence), limit: LimitTheory, confidence: confidence,
	}
	monitor.packed = sync.OnceValues(func() (_, _ *blas.Packed[float64]) {
		return blas.Prepack(blas.T, monitor.basis), blas.Prepack(blas.N, monitor.basis)
	})
	for _, variance := range m.ExplainedVariance()[:k] {
		monitor.deviation = append(monitor.deviation, math.Sqrt(variance))
	}
	if err := m.setLimits(monitor, opts, confidence); err != nil {
		return nil, err
	}
	if math.IsNaN(monitor.q) {
		text := "k equals the rank of the fit, so no variance is left to judge Q by and only T² counts; fit fewer components to use Q"
		if !m.facts.RankKnown {
			text = "k equals the rank of the fit as far as its solver could tell, so only T² counts; to use Q, fit fewer components, or with Options.Solver qr"
		}
		monitor.remarks = append(slices.Clip(monitor.remarks), matrix.Warning.Remark("no-q-limit", "%s", text))
	}
	return monitor, nil
}

// t2Limit follows Tracy, Young and Mason (1992): for normal data the T² of a
// row of the fit is a multiple of a beta variable, and that of a new row of an
// F variable, which is a multiple of b/(1 - b) for a beta variable b.
func (f facts) t2Limit(k, confidence float64, training bool) float64 {
	n, freedom, meanError := f.Count, f.Count, 0.0
	if f.Center {
		freedom, meanError = n-1, 1/n
	}
	switch {
	case n > 1e7*k: // both have reached their common limit
		return distuv.ChiSquared{K: k}.Quantile(confidence)
	case !training:
		b := distuv.Beta{Alpha: k / 2, Beta: (freedom - k + 1) / 2}.Quantile(confidence)
		return (n - f.DDOF) * (1 + meanError) * b / (1 - b)
	case freedom <= k: // every row of the fit has this T², up to rounding
		return (n - f.DDOF) * (1 - meanError) * (1 + f.Tol)
	}
	return (n - f.DDOF) * (1 - meanError) * distuv.Beta{Alpha: k / 2, Beta: (freedom - k) / 2}.Quantile(confidence)
}

// exhausted reports whether the variance outside the components is only rounding.
func (m *Model) exhausted() bool {
	if m.facts.RankKnown {
		return m.facts.Rank <= m.K()
	}
	doubt, norm := 4*convention.Eps, m.facts.norm()
	for i, value := range m.values {
		doubt += 2 * (value / norm) * (m.errors[i] / norm)
	}
	return m.facts.Tail[0] <= doubt
}

// qLimit is that of Jackson and Mudholkar (1979), from the first three power
// sums θ of the discarded variances. It is NaN if nothing was discarded.
func (m *Model) qLimit(confidence float64) float64 {
	theta := m.facts.Tail
	if m.exhausted() || !(theta[2] > 0) {
		return math.NaN()
	}
	h := 1 - 2*theta[0]*theta[2]/(3*theta[1]*theta[1])
	if h < .01 {
		// Their power of Q is far from normal here, so match the three moments
		// to a shifted χ² (Pearson, 1959).
		freedom := theta[1] * (theta[1] / theta[2]) * (theta[1] / theta[2])
		return m.facts.TotalVariance * (theta[0] + (distuv.ChiSquared{K: freedom}.Quantile(confidence)-freedom)*theta[2]/theta[1])
	}
	spread := theta[1] / theta[0] / theta[0]
	base := distuv.UnitNormal.Quantile(confidence)*h*math.Sqrt(2*spread) + 1 + spread*h*(h-1)
	return m.facts.TotalVariance * theta[0] * math.Pow(base, 1/h)
}

// Limits returns the limits of T² and of Q. That of Q is NaN if the model keeps
// the whole numerical rank: no variance is left to judge Q by, and only T²
// makes a row an outlier.
func (m *Monitor) Limits() (t2, q float64) { return m.t2, m.q }

// Confidence returns the share of normal rows that stay within each limit.
func (m *Monitor) Confidence() float64 { return m.confidence }

// Limit returns where the limit of Q came from.
func (m *Monitor) Limit() Limit { return m.limit }

// Remarks says what the caller should know about the limits.
func (m *Monitor) Remarks() []matrix.Remark { return slices.Clone(m.remarks) }

// Score measures each row of x. The columns of a [matrix.Table] are matched by name.
// A row's distances are the same bytes whichever rows come with it.
func (m *Monitor) Score(ctx context.Context, x matrix.Matrix) ([]Distance, error) {
	return fitted.Encode(m.linear.Input, x, func(x matrix.Matrix) ([]Distance, error) { return m.score(ctx, x, nil) })
}

// Explain is Score, and also gives the contributions of the rows that wanted picks,
// which it may call concurrently. Those of the other rows are empty.
func (m *Monitor) Explain(ctx context.Context, x matrix.Matrix, wanted func(Distance) bool) ([]Distance, []Contributions, error) {
	var all []Contributions
	distances, err := fitted.Encode(m.linear.Input, x, func(x matrix.Matrix) ([]Distance, error) {
		n, _ := x.Dims()
		all = make([]Contributions, n)
		return m.score(ctx, x, func(row int, d Distance, t2, q []float64) {
			if wanted == nil || !wanted(d) {
				return
			}
			squares := slices.Concat(t2, q)
			floats.Mul(squares, squares)
			all[row] = Contributions{squares[:len(t2):len(t2)], squares[len(t2):]}
		})
	})
	if err != nil {
		return nil, nil, err
	}
	return distances, all, nil
}

// score passes to parts, unless that is nil, the vectors whose squared lengths are a row's distances.
func (m *Monitor) score(ctx context.Context, x matrix.Matrix, parts func(row int, d Distance, t2, q []float64)) ([]Distance, error) {
	n, _ := x.Dims()
	distances := make([]Distance, n)
	err := m.linear.Standardized(ctx, m.threads, x, m.fill, func(y *matrix.Dense[float64], first int) {
		toScores, toColumns := m.packed()
		scores, shares := matrix.NewDense[float64](y.Rows, m.basis.Rows, nil), matrix.NewDense[float64](y.Rows, y.Cols, nil)
		blas.GemmPacked(1, 1, y, toScores, 0, scores)
		blas.GemmPacked(1, -1, scores, toColumns, 1, y)
		for i := range scores.Rows {
			for c, deviation := range m.deviation {
				scores.Row(i)[c] /= deviation
			}
		}
		// Turned back to the columns, the standardized scores keep their length,
		// so the squares of these entries add up to T².
		blas.GemmPacked(1, 1, scores, toColumns, 0, shares)
		for i := range y.Rows {
			t2, q := blas.Dot(scores.Row(i), scores.Row(i)), blas.Dot(y.Row(i), y.Row(i))
			distances[first+i] = Distance{t2, q, t2 > m.t2 || q > m.q, dataset.Largest(shares.Row(i)), dataset.Largest(y.Row(i))}
			if parts != nil {
				parts(first+i, distances[first+i], shares.Row(i), y.Row(i))
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return distances, nil
}
