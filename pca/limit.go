package pca

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/eckart-go/eckart/internal/analysis/heldout"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// Limit says where the limit of Q comes from.
type Limit string

// The sources of a limit.
const (
	// LimitHeldOut is from the residuals of rows that were left out of the fit.
	// It is the default for new rows.
	LimitHeldOut Limit = "held-out"
	// LimitTheory is Jackson and Mudholkar's, from the discarded variances. It
	// suits the rows of the fit, and is too low for others unless the fit had
	// far more rows than columns.
	LimitTheory Limit = "theory"
	// LimitCalibrated is what [Monitor.Limit] reports after a [Calibration].
	LimitCalibrated Limit = "calibrated"
)

func (o MonitorOptions) checkLimit(m *Model) error {
	switch {
	case o.Calibrate != nil && (o.Limit != "" || o.Training):
		return &matrix.OptionError{Option: "Calibrate", Problem: "it sets both limits, so it goes with neither Options.Limit nor Options.Training"}
	case o.Calibrate != nil && o.Calibrate.model != m:
		return &matrix.OptionError{Option: "Calibrate", Problem: "it was made for another model"}
	case o.Training && o.Limit == LimitHeldOut:
		return &matrix.OptionError{Option: "Limit", Problem: "held-out is for new rows, and Options.Training says that these are the rows of the fit"}
	}
	return convention.CheckChoice("Limit", o.Limit, LimitHeldOut, LimitTheory)
}

// setLimits replaces the monitor's limits, which are those of theory, as the options say.
func (m *Model) setLimits(monitor *Monitor, opts MonitorOptions, confidence float64) error {
	// Q is only rounding if the rank is that of the columns. If it is that of too
	// few rows, new ones still lie off the components.
	rows, cols := m.Dims()
	k := monitor.basis.Rows
	measurable := !math.IsNaN(monitor.q) || k < cols && k >= rows-1 && rows > 2
	switch {
	case opts.Calibrate != nil:
		monitor.limit, monitor.t2 = LimitCalibrated, quantile(opts.Calibrate.t2, confidence)
		if monitor.remarks = opts.Calibrate.remarks; measurable {
			monitor.q = quantile(opts.Calibrate.q, confidence)
		}
		return nil
	case opts.Training || opts.Limit == LimitTheory || !measurable:
		return nil
	case m.heldOut == nil && opts.Limit == "":
		if !math.IsNaN(monitor.q) {
			monitor.remarks = []matrix.Remark{matrix.Warning.Remark("limit-from-theory",
				"the model has no held-out residuals, so the Q limit is from theory, which new rows exceed too often unless the fit had far more rows than columns; fit it again, or give normal rows to Options.Calibrate")}
		}
		return nil
	}
	var r heldout.Residuals
	if m.heldOut != nil {
		r = m.heldOut.Residuals()
	}
	switch {
	case len(r.Deviation) >= k:
		monitor.q = m.facts.TotalVariance * heldout.Quantile(r.Mean[k-1], r.Deviation[k-1], confidence)
	case len(r.Mean) >= k:
		monitor.q *= max(1, r.Mean[k-1]/m.facts.Tail[0])
	case math.IsNaN(monitor.q):
		return nil
	default:
		return &matrix.ShapeError{Problem: "the fit could not tell how far new rows lie from its components; " +
			"give normal rows that it did not see to Options.Calibrate, or accept more false alarms with Options.Limit theory"}
	}
	monitor.limit = LimitHeldOut
	return nil
}

// Prepare works out what [LimitHeldOut] needs, which for small data takes ten more
// fits. The first Save or Monitor would do that too, but cannot be cancelled.
func (m *Model) Prepare(ctx context.Context) error {
	if m.heldOut == nil {
		return nil
	}
	return m.heldOut.Prepare(ctx)
}

// Calibration is the distances of a period of normal rows from one model, for
// [MonitorOptions].
type Calibration struct {
	model   *Model
	t2, q   []float64 // ascending
	remarks []matrix.Remark
}

// Calibrate measures normal rows that the fit did not see. Their columns are
// matched by name. Of the options it uses Missing, Values and Threads.
func (m *Model) Calibrate(ctx context.Context, normal matrix.Stream, opts MonitorOptions) (*Calibration, error) {
	const fewest = 20
	monitor, err := m.Monitor(MonitorOptions{Limit: LimitTheory, Missing: opts.Missing, Threads: 1})
	if err != nil {
		return nil, err
	}
	data, err := dataset.Open(ctx, fitted.Whole(m.linear.Input, normal))
	if err != nil {
		return nil, err
	}
	binding, err := fitted.Bind(m.linear.Input, data.Schema())
	if err != nil {
		return nil, err
	}
	inspect, err := steps.Expect(m.linear.Input, opts.Values, data.Schema())
	if err != nil {
		return nil, err
	}
	c, done := &Calibration{model: m}, make([][]Distance, par.Threads(opts.Threads))
	seen, room := 0, float64(run.Free(ctx))
	need := func() float64 { return 2 * 8 * dataset.Growth * float64(seen) }
	err = data.Each(ctx, dataset.Segments{Threads: opts.Threads}, func(worker int, b matrix.Block, first int) error {
		x, err := binding.Values(b.Values)
		if err == nil && first == 0 {
			err = inspect(steps.SampleOf(x).Matrix)
		}
		if err == nil {
			done[worker], err = monitor.score(ctx, x, nil)
		}
		return binding.Blame(err, first)
	}, func(worker int) error {
		for _, d := range done[worker] {
			if seen++; !math.IsNaN(d.T2) && need() <= room { // beyond that they are only counted, for the refusal
				c.t2, c.q = append(c.t2, d.T2), append(c.q, d.Q)
			}
		}
		return nil
	})
	if err == nil {
		err = run.Afford(ctx, "the distances of the normal rows", need())
	}
	// The T² of the fit's own rows add up to this, whatever they are.
	own := float64(monitor.basis.Rows) * (m.facts.Count - m.facts.DDOF)
	switch n := len(c.t2); {
	case err != nil:
		return nil, err
	case n < fewest:
		return nil, matrix.ShapeErrorf("limits cannot be set from %s; give at least %d, and better some hundreds", run.Counted(n, "complete row"), fewest)
	case n == m.facts.Rows && math.Abs(stat.Mean(c.t2, nil)*float64(n)/own-1) < 1e-6:
		return nil, &matrix.ShapeError{Problem: "these are the rows of the fit, which lie closer to it than new ones; calibrate with others"}
	}
	slices.Sort(c.t2)
	slices.Sort(c.q)
	c.remarks = slices.Concat(data.Remarks(), binding.Remarks())
	return c, nil
}

// quantile returns the value that a new one stays within with this confidence: one
// of the sorted values if enough lie above it, and otherwise that of a scaled χ².
func quantile(sorted []float64, confidence float64) float64 {
	const enough = 10
	if at := int(math.Ceil(confidence * float64(len(sorted)+1))); at+enough <= len(sorted) {
		return sorted[at-1]
	}
	mean, deviation := stat.MeanStdDev(sorted, nil)
	return heldout.Quantile(mean, deviation, confidence)
}
