package model

import (
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

// Judged is a run of rows with all that was found of them. Each list has an entry for each row.
type Judged struct {
	First         int        // the first row, from 0
	Labels        [][]string // by column, as in a [matrix.Block]
	Distances     []pca.Distance
	Contributions []pca.Contributions // those of the outliers at least
	Problems      []string            // nil unless these are bad rows, whose distances are NaN
}

// Watch has see called with the rows of each later pass, in order and before their
// verdicts are given. What it gets may be used until it returns.
func (v *Verdicts) Watch(see func(Judged) error) {
	if v.watchers = append(v.watchers, see); v.explain == nil {
		v.explain = func(d pca.Distance) bool { return d.Outlier }
	}
	v.extra = 2 * v.variables
}

// ContributionSchema describes the rows of [Verdicts.Contributions]: the labels, then t2_NAME
// for each variable, then q_NAME for each.
func (v *Verdicts) ContributionSchema() matrix.Schema {
	schema := v.schema
	schema.Cols, schema.Names, schema.LabelNames = 2*v.variables, nil, v.binding.LabelNames
	for _, prefix := range []string{"t2_", "q_"} {
		for j := range v.variables {
			schema.Names = append(schema.Names, prefix+columns.Called(v.names, j))
		}
	}
	return schema
}

// Contributions has write called, during each later pass, with what each variable adds
// to each row's T² and Q. A row with no distances has none.
func (v *Verdicts) Contributions(write func(matrix.Block) error) {
	v.explain = func(pca.Distance) bool { return true }
	v.Watch(func(rows Judged) error {
		n, cols := len(rows.Distances), 2*v.variables
		values := matrix.NewDense(n, cols, slices.Repeat([]float64{math.NaN()}, n*cols))
		for i, c := range rows.Contributions {
			copy(values.Row(i), c.T2)
			copy(values.Row(i)[v.variables:], c.Q)
		}
		return write(matrix.Block{Values: values, Labels: rows.Labels})
	})
	v.extra *= 2
}
