package summary

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/eckart-go/eckart/cur"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

type curResult struct {
	fitJSON
	Method             cur.Method `json:"method"`
	RowIndices         []int      `json:"row_indices"`
	ColumnIndices      []int      `json:"column_indices"`
	RowNames           []string   `json:"row_names"`
	ColumnNames        []string   `json:"column_names"`
	FrobeniusError     float64    `json:"frobenius_error"`
	BestFrobeniusError float64    `json:"best_frobenius_error"`
	FrobeniusNorm      float64    `json:"frobenius_norm"`
	SingularValues     []float64  `json:"singular_values"`

	Uncertainty     float64 `json:"frobenius_error_uncertainty"`
	BestUncertainty float64 `json:"best_frobenius_error_uncertainty"`

	how    string // they were chosen
	result *cur.Result
	data   matrix.Table
}

// CUR is the result of a CUR decomposition of the data.
func CUR(r *cur.Result, data matrix.Table) Result {
	rowNames, columnNames := r.Names()
	m, n := r.Dims()
	own, best := r.Uncertainties()
	return curResult{
		fitJSON{m, n, r.K(), r.Solver(), r.ErrorEstimates(), listed(data.Names)}, r.Method(), r.RowIndices(), r.ColumnIndices(),
		rowNames, columnNames,
		r.FrobeniusError(), r.BestFrobeniusError(), r.Norm(), r.SingularValues(), own, best, howChosen(r), r, data,
	}
}

func howChosen(r *cur.Result) string {
	method := "method: " + string(r.Method())
	switch rows, cols := r.Picked(); {
	case r.Method() == cur.MethodPicked:
		return "picked by hand"
	case rows && cols:
		return "picked by hand; " + method
	case rows:
		return "rows picked by hand; " + method
	case cols:
		return "columns picked by hand; " + method
	}
	return method
}

func (r curResult) print(p *page) {
	p.linef("CUR of %s and %s, with %s and %s (%s)", run.Counted(r.Rows, "row"), run.Counted(r.Columns, "column"),
		run.Counted(len(r.RowIndices), "row"), run.Counted(len(r.ColumnIndices), "column"), r.how)
	p.blank()
	cells := func(indices []int, names []string, at int) []string {
		switch {
		case at >= len(indices):
			return []string{"", ""}
		case names == nil:
			return []string{strconv.Itoa(indices[at]), ""}
		}
		return []string{strconv.Itoa(indices[at]), Shorten(names[at])}
	}
	const most = 50
	count := max(len(r.RowIndices), len(r.ColumnIndices))
	table := [][]string{{"row", "", "column", ""}}
	for at := range min(count, most) {
		table = append(table, slices.Concat(cells(r.RowIndices, r.RowNames, at), cells(r.ColumnIndices, r.ColumnNames, at)))
	}
	p.table("rlrl", table)
	if count > most {
		p.linef("... and more; --json lists them all.")
	}
	if Small(r.Rows, r.Columns) {
		r.printFactors(p)
	}
	p.blank()
	line := func(label string, e, uncertainty float64) []string {
		return []string{label, uncertain(e, uncertainty, r.FrobeniusNorm), percent(e / r.FrobeniusNorm)}
	}
	p.table("lr", [][]string{{"", "Frobenius error", "of the matrix"},
		line("C U R", r.FrobeniusError, r.Uncertainty), line(fmt.Sprint("best of rank ", r.K), r.BestFrobeniusError, r.BestUncertainty)})
	p.blank()
	if r.BestFrobeniusError > 1e-9*r.FrobeniusNorm && r.BestUncertainty < 1e-3*r.BestFrobeniusError { // or the ratio says nothing
		p.linef("The error is %.3f times the best.", r.FrobeniusError/r.BestFrobeniusError)
	}
	p.linef("%s", accuracyLine(r.Solver, r.ErrorEstimates, "singular values"))
}

func (r curResult) printFactors(p *page) {
	if r.Method == cur.MethodTextbook || r.Method == cur.MethodNorm {
		rows, cols := matrix.NewDense[float64](1, r.Rows, nil), matrix.NewDense[float64](1, r.Columns, nil)
		for at := range r.Rows * r.Columns {
			i, j := at/r.Columns, at%r.Columns
			share := r.data.At(i, j) / r.FrobeniusNorm
			rows.Row(0)[i] += share * share
			cols.Row(0)[j] += share * share
		}
		p.vectors("The chance of drawing each column", cols, nil, r.data.Names)
		p.vectors("The chance of drawing each row", rows, nil, r.data.RowNames())
	}
	p.entries("C", r.result.C(), r.data.RowNames(), r.ColumnNames)
	p.entries("U", r.result.U(), r.ColumnNames, r.RowNames)
	p.entries("R", r.result.R(), r.RowNames, r.data.Names)
}
