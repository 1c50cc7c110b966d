package model

import (
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

// Verdicts is [Rows] that say how unusual each row is. Their values are t2, q and
// outlier (0 or 1), and two more labels name the variables that add most to each
// distance.
type Verdicts struct {
	*Rows
	tally           Tally
	names           []string
	t2Leads, qLeads []float64 // for each variable, the rows over the limit to which it adds most
}

// Tally sums up the verdicts of a pass.
type Tally struct {
	Rows        int       `json:"rows"`
	T2Limit     float64   `json:"t2_limit"`
	QLimit      float64   `json:"-"`     // NaN if the model keeps the whole rank
	Limit       pca.Limit `json:"limit"` // where that of Q came from
	Outliers    int       `json:"outliers"`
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
	r, err := newRows(ctx, stream, c, fitted.Bind, 3, []string{"t2", "q", "outlier"}, threads)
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
	r.schema.LabelNames = slices.Concat(r.schema.LabelNames, []string{"t2_variable", "q_variable"})
	r.own, r.missing, r.widens = monitor.Remarks(), opts.Missing, true
	r.start = func() {
		v.tally, v.t2Leads, v.qLeads = Tally{Limit: monitor.Limit()}, make([]float64, c.Cols), make([]float64, c.Cols)
		v.tally.T2Limit, v.tally.QLimit = monitor.Limits()
	}
	r.work = func(ctx context.Context, x matrix.Matrix) (finish, error) {
		if !opts.Missing.Fails() {
			r.countIncomplete(x)
		}
		distances, err := monitor.Score(ctx, x)
		if err == nil {
			r.countFiltered(x, func(i int) float64 { return distances[i].T2 })
		}
		return func(labels [][]string) matrix.Block { return v.add(distances, labels) }, err
	}
	r.start()
	return v, nil
}

// add tallies the next rows, and returns their verdicts.
func (v *Verdicts) add(distances []pca.Distance, labels [][]string) matrix.Block {
	const listed = 5
	t, values := &v.tally, matrix.NewDense[float64](len(distances), 3, nil)
	t2Names, qNames := make([]string, len(distances)), make([]string, len(distances))
	for i, d := range distances {
		t.Rows++
		if copy(values.Row(i), []float64{d.T2, d.Q, 0}); math.IsNaN(d.T2) {
			values.Row(i)[2] = math.NaN()
			continue
		}
		t2Names[i] = columns.Called(v.names, d.T2Variable)
		row := Outlier{Row: t.Rows - 1, T2: d.T2, Q: d.Q, Excess: d.T2 / t.T2Limit, Cause: t2Names[i]}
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
			continue
		}
		values.Row(i)[2] = 1
		t.Outliers++
		at := len(t.Furthest)
		for at > 0 && row.Excess > t.Furthest[at-1].Excess {
			at--
		}
		if len(labels) > 0 {
			row.Label = labels[v.schema.ID][i]
		}
		t.Furthest = slices.Insert(t.Furthest, at, row)[:min(listed, len(t.Furthest)+1)]
	}
	return matrix.Block{Values: values, Labels: slices.Concat(labels, [][]string{t2Names, qNames})}
}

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
	t := v.tally
	t.T2Variables, t.QVariables = leaders(v.t2Leads), leaders(v.qLeads)
	return t
}
