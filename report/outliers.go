package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/report/figure"
	"github.com/eckart-go/eckart/internal/report/page"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/pca"
)

// Monitoring is a report on outliers that is under way.
type Monitoring struct {
	drawing  *drawing
	model    *pca.Model
	verdicts *model.Verdicts
	sample   *page.Sample
}

// Watch starts a report on the verdicts of a model. It gathers the rows during their
// next pass, which the caller makes, so it also suits a live stream. Its memory does not
// grow with the rows. Options.Color and Options.Marker can only name labels.
func Watch(ctx context.Context, m *pca.Model, verdicts *model.Verdicts, opts Options) (*Monitoring, error) {
	if err := run.Take(ctx, task, pageMemory); err != nil {
		return nil, err
	}
	d := newDrawing(m.Contract(), opts)
	schema, tally := verdicts.ContributionSchema(), verdicts.Tally()
	var err error
	if d.describer, err = opts.describer(matrix.Schema{LabelNames: schema.LabelNames, ID: schema.ID}); err != nil {
		return nil, err
	}
	limits, id := page.Limits{T2: tally.T2Limit, Q: tally.QLimit, Confidence: tally.Confidence}, -1
	if c := slices.IndexFunc(d.describer.columns, func(c page.Column) bool { return c.Names }); c >= 0 {
		id = d.describer.from[c]
	}
	d.history = newHistory(limits, tally.Run, m.Names(), schema.LabelNames, id)
	w := &Monitoring{d, m, verdicts, d.newSample(ctx, page.Axes{}, limits, cmp.Or(schema.Rows, page.MostListed))}
	verdicts.Watch(w.see)
	return w, nil
}

func (w *Monitoring) see(judged model.Judged) error {
	h, labels, rows := w.drawing.history, make([]string, len(judged.Labels)), make([]page.Row, 1)
	one := matrix.Block{Labels: make([][]string, len(labels))}
	for i, distance := range judged.Distances {
		for c, column := range judged.Labels {
			labels[c], one.Labels[c] = column[i], column[i:i+1]
		}
		rows[0] = page.Row{T2: distance.T2, Q: distance.Q, Entries: rows[0].Entries[:0]}
		w.drawing.describer.describe(one, rows)
		w.sample.Add(&rows[0])
		m := h.momentOf(distance, judged.Contributions[i])
		if m.number, m.labels = judged.First+i+1, labels; judged.Problems != nil {
			m.problem = judged.Problems[i]
		}
		h.add(m)
	}
	return nil
}

// Report ends the report, after the pass. It lists the remarks, or by default those of the verdicts.
func (w *Monitoring) Report(remarks ...matrix.Remark) *Report {
	d, tally := w.drawing, w.verdicts.Tally()
	if d.Remarks = remarks; remarks == nil {
		d.Remarks = w.verdicts.Remarks()
	}
	fitted, _ := w.model.Dims()
	d.open("Outliers", append([]string{fmt.Sprintf("by a PCA of %s, with %s", run.Counted(fitted, "row"), run.Counted(w.model.K(), "component"))}, summary.Treatment(w.model)...))
	level := figure.Round(100*tally.Confidence, 6) + "%"
	d.Facts = []page.Fact{
		{Name: "Rows", Value: run.Grouped(tally.Rows)},
		{Name: "Outliers", Value: run.Grouped(tally.Outliers)},
		{Name: "Alarms", Value: run.Grouped(tally.Alarms), Detail: "runs of " + run.Counted(tally.Run, "outlier") + " or more"},
		{Name: "T² limit", Value: figure.Round(tally.T2Limit, 4), Detail: fmt.Sprintf("at %s; %s over", level, run.Counted(tally.T2Exceeded, "row"))},
	}
	if tally.BadRows > 0 {
		d.Facts[0].Detail = run.Grouped(tally.BadRows) + " of them bad"
	}
	if !math.IsNaN(tally.QLimit) {
		d.Facts = append(d.Facts, page.Fact{Name: "Q limit", Value: figure.Round(tally.QLimit, 4), Detail: fmt.Sprintf("%s, at %s; %s over", tally.Limit, level, run.Counted(tally.QExceeded, "row"))})
	}
	d.addHistory()
	d.Add("Which rows are furthest?", w.sample.Rows().Distances())
	return d.finish()
}
