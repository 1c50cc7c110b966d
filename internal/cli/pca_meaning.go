package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

// meaningFlags are the flags of pca that say what the components mean and lose.
type meaningFlags struct {
	loadings, correlations, contributions, cos2 string
	variables                                   pca.VariableOptions
	recall                                      pca.RecallOptions
}

func (m *meaningFlags) add(command *cobra.Command) {
	fileFlag(command, writesRows, &m.loadings, "loadings", "write the loadings: the components times their standard deviations")
	fileFlag(command, writesRows, &m.correlations, "correlations", "write the correlation of each variable with each score")
	fileFlag(command, writesRows, &m.contributions, "contributions", "write each variable's percentage of each component")
	fileFlag(command, writesRows, &m.cos2, "cos2", "write the share of each variable that each component explains")
	wordFlag(command, &m.variables.Rotate, "rotate", "rotate those four tables and the plotted loadings, never the model", "varimax")
	recallFlags(command, &m.recall)
}

// memory returns about how many bytes these outputs need after a fit of k components to such rows.
func (m *meaningFlags) memory(k int, schema matrix.Schema, workbook bool) (need float64) {
	table := 8 * float64(k+1) * float64(schema.Cols)
	if workbook && m.variables.Rotate != "" {
		need += 4 * table
	}
	if m.tables() || workbook {
		need += 7*table + 32*8*float64(schema.Cols) // and what applying the model takes beside rotated ones
	}
	if m.recall.Neighbors > 0 {
		need += 2*table + m.recall.Need(k, schema.Cols)
	}
	return need
}

// tables reports whether any of the tables of the variables is wanted.
func (m *meaningFlags) tables() bool {
	return m.variables.Rotate != "" || m.loadings+m.correlations+m.contributions+m.cos2 != ""
}

// writeVariables writes the tables that relate variables to components. It
// returns them if they are rotated, for the summary.
func (a *app) writeVariables(ctx context.Context, model *pca.Model, m meaningFlags) (*pca.Variables, error) {
	rotated := m.variables.Rotate != ""
	if !m.tables() {
		return nil, nil
	}
	if !rotated { // the tables are not kept
		ctx = run.Begin(ctx, 0)
		defer run.End(ctx)
	}
	v, err := model.Variables(ctx, m.variables)
	if err != nil {
		return nil, err
	}
	prefix := map[bool]string{false: "PC", true: summary.RotatedPrefix}[rotated]
	write := func(name string, values *matrix.Dense[float64]) error {
		return a.writeVectors(name, values, model.Names(), prefix)
	}
	err = cmp.Or(write(m.loadings, v.Loadings), write(m.correlations, v.Correlations), write(m.contributions, v.Contributions), write(m.cos2, v.Cos2))
	if err != nil || !rotated {
		return nil, err
	}
	return v, nil
}
