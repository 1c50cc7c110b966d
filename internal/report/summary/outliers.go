package summary

import (
	"fmt"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/pca"
)

type outliersResult struct {
	model.Tally
	Columns    int      `json:"columns"`
	K          int      `json:"k"`
	Confidence float64  `json:"confidence"`
	QLimit     *float64 `json:"q_limit"` // null if k is the rank

	training bool
}

// Outliers is the result of measuring rows by a PCA.
func Outliers(m *pca.Model, opts pca.MonitorOptions, tally model.Tally) Result {
	_, cols := m.Dims()
	return &outliersResult{tally, cols, m.K(), opts.Confidence, finiteOrNull(tally.QLimit), opts.Training}
}

func rowName(row model.Outlier) string {
	if row.Label == "" {
		return fmt.Sprint(row.Row + 1)
	}
	return fmt.Sprintf("%d (%s)", row.Row+1, Shorten(row.Label))
}

func (r *outliersResult) print(p *page) {
	p.linef("%s among %s, by the %g%% limits for %s", run.Counted(r.Outliers, "outlier"), run.Counted(r.Rows, "row"),
		math.Round(1e8*r.Confidence)/1e6, map[bool]string{false: "new rows", true: "the rows of the fit"}[r.training])
	if r.BadRows > 0 {
		p.linef("%s could not be judged", run.Counted(r.BadRows, "bad row"))
	}
	if r.LeftOut > 0 {
		p.linef("%s left out, with no verdict", run.Counted(r.LeftOut, "row"))
	}
	if r.Judged() < r.Run {
		p.linef("Too few rows were judged to raise an alarm")
	} else if r.Run > 1 {
		first := ""
		if r.FirstAlarm != nil {
			first = ", first raised at row " + rowName(*r.FirstAlarm)
		}
		p.linef("%s of %d or more outliers in a row%s", run.Counted(r.Alarms, "alarm"), r.Run, first)
	}
	p.blank()
	line := func(name, limit string, over int, culprits []model.Culprit) []string {
		cells := []string{name, limit, fmt.Sprint(over)}
		for _, c := range culprits {
			cells = append(cells, fmt.Sprintf("%s (%d)", Shorten(c.Name), c.Rows))
		}
		return cells
	}
	table := [][]string{{"", "limit", "rows over", "led by"}, line("T²", Number(r.T2Limit), r.T2Exceeded, r.T2Variables)}
	if r.QLimit != nil {
		table = append(table, line("Q", Number(*r.QLimit), r.QExceeded, r.QVariables))
	}
	p.table("lrrl", table)
	if r.QLimit != nil || r.Limit == pca.LimitCalibrated {
		p.linef("%s", map[pca.Limit]string{
			pca.LimitHeldOut: "The Q limit is from held-out residuals.", pca.LimitTheory: "The Q limit is from the discarded variances.",
			pca.LimitCalibrated: "The limits are from the calibration rows.",
		}[r.Limit])
	}
	if r.Outliers == 0 {
		return
	}
	p.blank()
	table = [][]string{{"furthest rows", "T²", "Q", "led by"}}
	for _, row := range r.Furthest {
		table = append(table, []string{rowName(row), Number(row.T2), Number(row.Q), Shorten(row.Cause)})
	}
	if r.QLimit == nil { // what is left of Q is rounding
		for i, cells := range table {
			table[i] = slices.Delete(cells, 2, 3)
		}
		p.table("lrl", table)
		return
	}
	p.table("lrrl", table)
}
