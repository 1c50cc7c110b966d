package model

import (
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

// Verdicts is [Rows] that say how unusual each row is. Their values are t2, q and
// outlier (0 or 1), and two more labels name the variables that add most to each
// distance. If Run is in the options, a last value, alarm, is 1 from the row that
// makes so many outliers in a row.
//
// A [BadRow] passes neither for normal nor for an alarm. It has no distances, outlier is 1,
// alarm is 2, and the two labels are [BadRowVerdict] and its problem. It neither ends a run
// nor adds to it.
type Verdicts struct {
	*Rows
	tally           Tally
	names           []string
	t2Leads, qLeads []float64 // for each variable, the rows over the limit to which it adds most
	variables       int
	streak          int // the outliers in a row so far

	// The label that names the rows is chosen at the end, from its first cells.
	firstLabels [][]string
	furthest    []labelledOutlier
	firstAlarm  labelledOutlier

	explain  func(pca.Distance) bool // the rows whose contributions are wanted, or nil
	watchers []func(Judged) error
}

// BadRowVerdict stands in the label t2_variable of a bad row.
const BadRowVerdict = "bad row"

// Tally sums up the verdicts of a pass.
type Tally struct {
	Rows        int       `json:"rows"`
	Confidence  float64   `json:"-"`
	T2Limit     float64   `json:"t2_limit"`
	QLimit      float64   `json:"-"`     // NaN if the model keeps the whole rank
	Limit       pca.Limit `json:"limit"` // where that of Q came from
	Outliers    int       `json:"outliers"`
	BadRows     int       `json:"bad_rows"` // which are not counted as outliers
	LeftOut     int       `json:"left_out"` // the other rows with no distances: dropped for a gap, or by a filter
	Run         int       `json:"run"`      // the outliers in a row that make an alarm
	Alarms      int       `json:"alarms"`   // the runs of so many or more
	FirstAlarm  *Outlier  `json:"-"`        // the row that raised it, or nil
	T2Exceeded  int       `json:"t2_exceeded"`
	QExceeded   int       `json:"q_exceeded"`
	T2Variables []Culprit `json:"t2_variables"` // the three that lead most often
	QVariables  []Culprit `json:"q_variables"`
	Furthest    []Outlier `json:"-"` // the five rows that are furthest over a limit
}

// Culprit is a variable, and the number of rows over a limit to which it adds most.
type Culprit struct {
	Name string `json:"name"`
	Rows int    `json:"rows"`
}

// Outlier is a row over a limit.
type Outlier struct {
	Row    int    // from 0
	Label  string // empty if it has none
	T2, Q  float64
	Excess float64 // the larger of the distances over their limits
	Cause  string  // the variable that adds most to that one
}

type labelledOutlier struct {
	Outlier
	labels []string
}

// Outliers measures a stream's rows by a PCA's [pca.Monitor], and matches their
// columns as [Transform] does.
func Outliers(ctx context.Context, m *pca.Model, stream matrix.Stream, opts pca.MonitorOptions) (*Verdicts, error) {
	if m == nil {
		return nil, &matrix.ModelError{Problem: "only a PCA model finds outliers, and this one is nil"}
	}
	threads, c := opts.Threads, m.Contract()
	opts.Threads, opts.Missing = 1, fitted.Policy(c, opts.Missing)
	monitor, err := m.Monitor(opts)
	if err != nil {
		return nil, err
	}
	names := []string{"t2", "q", "outlier"}
	if opts.Run > 0 {
		names = append(names, "alarm")
	}
	r, err := newRows(ctx, stream, c, fitted.Bind, len(names), names, threads)
	if err == nil {
		r.inspect, err = steps.Expect(c, opts.Values, r.data.Schema())
	}
	if err == nil {
		err = r.checkSites(ctx, m)
	}
	if err != nil {
		return nil, err
	}
	v := &Verdicts{Rows: r, names: m.Names()}
	v.variables, _ = c.Variables()
	r.schema.LabelNames = slices.Concat(r.schema.LabelNames, []string{"t2_variable", "q_variable"})
	r.weights += convention.WorkMemory(m.K(), v.variables) // the monitor's own packed copies
	r.own, r.missing, r.widens = monitor.Remarks(), opts.Missing, true
	r.needsHalf = c.Variants == nil && !c.Counts // samples with few calls are usual, and have their own warning
	r.start = func() {
		v.tally, v.t2Leads, v.qLeads = Tally{Confidence: monitor.Confidence(), Limit: monitor.Limit(), Run: max(1, opts.Run)}, make([]float64, c.Cols), make([]float64, c.Cols)
		v.tally.T2Limit, v.tally.QLimit = monitor.Limits()
		v.streak, v.furthest, v.firstLabels = 0, nil, make([][]string, len(r.binding.LabelNames))
	}
	r.work = func(ctx context.Context, x matrix.Matrix) (_ finish, err error) {
		var rows Judged
		if v.explain == nil {
			rows.Distances, err = monitor.Score(ctx, x)
		} else {
			rows.Distances, rows.Contributions, err = monitor.Explain(ctx, x, v.explain)
		}
		if err != nil {
			return nil, err
		}
		if !opts.Missing.Fails() {
			r.countIncomplete(x)
		}
		r.countFiltered(x, func(i int) float64 { return rows.Distances[i].T2 })
		return v.finish(rows), nil
	}
	r.unanswered = func(problems []string) finish {
		none := pca.Distance{T2: math.NaN(), Q: math.NaN(), T2Variable: -1, QVariable: -1}
		return v.finish(Judged{Distances: slices.Repeat([]pca.Distance{none}, len(problems)), Contributions: make([]pca.Contributions, len(problems)), Problems: withoutCures(problems)})
	}
	r.start()
	return v, nil
}

// finish shows some rows to the watchers, and gives their verdicts.
func (v *Verdicts) finish(rows Judged) finish {
	return func(labels [][]string) (matrix.Block, error) {
		rows.First, rows.Labels = v.tally.Rows, labels
		for _, see := range v.watchers {
			if err := see(rows); err != nil {
				return matrix.Block{}, err
			}
		}
		return v.add(rows), nil
	}
}

// add tallies the next rows, and returns their verdicts.
func (v *Verdicts) add(rows Judged) matrix.Block {
	const listed = 5
	n, labels := len(rows.Distances), rows.Labels
	t, values := &v.tally, v.emptyRows(n)
	t2Names, qNames := make([]string, n), make([]string, n)
	for c, column := range labels {
		v.firstLabels[c] = append(v.firstLabels[c], column[:min(n, columns.NamingRows-len(v.firstLabels[c]))]...)
	}
	for i, d := range rows.Distances {
		if t.Rows++; rows.Problems != nil {
			t.BadRows++
			t2Names[i], qNames[i] = BadRowVerdict, rows.Problems[i]
			copy(values.Row(i)[2:], []float64{1, 2})
			continue
		}
		if math.IsNaN(d.T2) {
			t.LeftOut++
			continue
		}
		copy(values.Row(i), []float64{d.T2, d.Q, 0, 0})
		t2Names[i] = columns.Called(v.names, d.T2Variable)
		row := labelledOutlier{Outlier: Outlier{Row: t.Rows - 1, T2: d.T2, Q: d.Q, Excess: d.T2 / t.T2Limit, Cause: t2Names[i]}}
		if d.T2 > t.T2Limit {
			t.T2Exceeded++
			v.t2Leads[d.T2Variable]++
		}
		if !math.IsNaN(t.QLimit) {
			qNames[i] = columns.Called(v.names, d.QVariable)
		}
		if d.Q > t.QLimit {
			t.QExceeded++
			v.qLeads[d.QVariable]++
		}
		if d.Q/t.QLimit > row.Excess {
			row.Excess, row.Cause = d.Q/t.QLimit, qNames[i]
		}
		if !d.Outlier {
			v.streak = 0
			continue
		}
		values.Row(i)[2] = 1
		t.Outliers++
		at := len(v.furthest)
		for at > 0 && row.Excess > v.furthest[at-1].Excess {
			at--
		}
		for _, column := range labels {
			row.labels = append(row.labels, column[i])
		}
		if v.streak++; v.streak >= t.Run {
			copy(values.Row(i)[3:], []float64{1})
		}
		if v.streak == t.Run {
			if t.Alarms++; t.Alarms == 1 {
				v.firstAlarm = row
			}
		}
		v.furthest = slices.Insert(v.furthest, at, row)[:min(listed, len(v.furthest)+1)]
	}
	return matrix.Block{Values: values, Labels: slices.Concat(labels, [][]string{t2Names, qNames})}
}

// Judged returns the number of rows that have distances.
func (t Tally) Judged() int { return t.Rows - t.BadRows - t.LeftOut }

// Blind reports whether an alarm may have gone unseen: there was a bad row, or fewer
// rows were judged than an alarm takes.
func (t Tally) Blind() bool { return t.BadRows > 0 || t.Judged() < t.Run }

// Tally returns the sum of the last pass.
func (v *Verdicts) Tally() Tally {
	leaders := func(leads []float64) []Culprit {
		list := []Culprit{}
		for _, j := range columns.Largest(leads, 3) {
			if leads[j] > 0 {
				list = append(list, Culprit{columns.Called(v.names, j), int(leads[j])})
			}
		}
		return list
	}
	t, id := v.tally, -1
	if v.schema.ID > 0 { // the first label is the default, and may only name a group
		id = v.schema.ID
	}
	id = max(0, columns.Moments(v.binding.LabelNames, v.firstLabels, id))
	named := func(row labelledOutlier) Outlier {
		if row.labels != nil {
			row.Label = row.labels[id]
		}
		return row.Outlier
	}
	for _, row := range v.furthest {
		t.Furthest = append(t.Furthest, named(row))
	}
	if t.Alarms > 0 {
		t.FirstAlarm = new(named(v.firstAlarm))
	}
	t.T2Variables, t.QVariables = leaders(v.t2Leads), leaders(v.qLeads)
	return t
}
