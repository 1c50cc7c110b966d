package report

import (
	"context"
	"slices"

	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/report/page"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

// watchFit has the plotting of a fit keep a history. Its rows have yet to show that their order matters.
func (d *drawing) watchFit(m *pca.Model, monitor *pca.Monitor) {
	if monitor == nil || d.data == nil {
		return
	}
	var names []string
	var limits page.Limits
	for c, column := range d.describer.columns {
		if d.describer.from[c] < d.describer.labels {
			names = append(names, column.Name)
		}
	}
	limits.T2, limits.Q = monitor.Limits()
	d.history = newHistory(limits, 1, m.Names(), names, slices.IndexFunc(d.describer.columns, func(c page.Column) bool { return c.Names }))
	d.history.ordered = false
}

// follow finds the causes of the outliers among the rows of x, which were placed. It
// returns what adds them to the history, which may be nil.
func (h *history) follow(ctx context.Context, monitor *pca.Monitor, x matrix.Matrix, distances []pca.Distance, rows []page.Row) (func(), error) {
	if h == nil {
		return nil, nil
	}
	outliers := map[int]moment{}
	for i, d := range distances {
		if !d.Outlier {
			continue
		}
		_, parts, err := monitor.Explain(ctx, steps.SampleOf(x).Slice(i, i+1), func(pca.Distance) bool { return true })
		if err != nil {
			return nil, err
		}
		outliers[i] = h.momentOf(d, parts[0])
	}
	return func() {
		labels := make([]string, len(h.labelNames))
		for i, d := range distances {
			m := moment{distances: [2]float64{d.T2, d.Q}}
			if d.Outlier {
				m = outliers[i]
			}
			for c := range labels {
				labels[c] = rows[i].Entries[c].Text
			}
			m.number, m.labels, m.scores = rows[i].Number, labels, [2]float64(rows[i].Scores[:])
			h.add(m)
		}
	}, nil
}
