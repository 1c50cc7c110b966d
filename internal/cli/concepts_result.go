package cli

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/eckart-go/eckart/concept"
	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/internal/par"
)

func conceptAxes(m *concept.Model) (rows, columns *axis) {
	n, cols := m.Dims()
	return newAxis("row", n, m.RowNames(), m.RowTitles()), newAxis("column", cols, m.Names(), m.ColumnTitles())
}

type conceptsResult struct {
	spectrumResult
	Rated          int               `json:"rated"`
	Regularization float64           `json:"regularization,omitempty"`
	Concepts       []conceptSummary  `json:"concepts"`
	Test           *evaluationResult `json:"test,omitempty"`

	model *concept.Model
}

// conceptSummary has the largest entries of a concept's columns of U and V.
type conceptSummary struct {
	Rows    []weighted `json:"rows"`
	Columns []weighted `json:"columns"`
}

type weighted struct {
	entry
	Weight float64 `json:"weight"`
}

func newConceptsResult(m *concept.Model, warnings []string) conceptsResult {
	r := conceptsResult{
		spectrumResult: newSpectrumResult(m, warnings), Rated: m.Rated(), Regularization: m.Options().Regularization,
		Concepts: make([]conceptSummary, m.K()), model: m,
	}
	rows, columns := conceptAxes(m)
	left := m.Coordinates().Transpose()
	par.Do(0, m.K(), func(_, c int) {
		r.Concepts[c] = conceptSummary{leading(rows, left.Row(c), r.SingularValues[c]), leading(columns, m.Components().Row(c), 1)}
	})
	return r
}

// leading returns the largest entries of a vector, over its length.
func leading(x *axis, vector []float64, length float64) []weighted {
	const most, negligible = 5, 1e-4
	list := []weighted{}
	if length == 0 {
		return list
	}
	rounded := make([]float64, len(vector)) // so that rounding does not order equals
	for i, v := range vector {
		rounded[i] = float64(float32(v / length))
	}
	top := largestEntries(rounded, most)
	for _, i := range top {
		if math.Abs(rounded[i]) > negligible*math.Abs(rounded[top[0]]) {
			list = append(list, weighted{x.entry(i), vector[i] / length})
		}
	}
	return list
}

func (r conceptsResult) print(p *page) {
	const allUpTo, otherwise = 20, 10
	p.linef("%s of %s and %s, from %s", counted(r.K, "concept"), counted(r.Rows, "row"), counted(r.Columns, "column"), counted(r.Rated, "value"))
	p.blank()
	shown, cumulative := r.K, runningSum(r.EnergyRatio)
	if r.K > allUpTo {
		shown = otherwise
	}
	for c, summary := range r.Concepts[:shown] {
		if r.Regularization > 0 {
			p.linef("Concept %d: strength %s", c+1, number(r.SingularValues[c]))
		} else {
			p.linef("Concept %d: strength %s, %s of the energy", c+1, number(r.SingularValues[c]), percent(r.EnergyRatio[c]))
		}
		table := [][]string{{"", "", "columns", "", "rows"}}
		for i := range max(len(summary.Rows), len(summary.Columns)) {
			table = append(table, slices.Concat([]string{""}, weightedCells(summary.Columns, i), weightedCells(summary.Rows, i)))
		}
		p.table("lrlrl", table)
		p.blank()
	}
	if shown < r.K {
		p.linef("The other %d have strengths from %s to %s; --json lists them.", r.K-shown, number(r.SingularValues[shown]), number(r.SingularValues[r.K-1]))
		p.blank()
	}
	if r.Test != nil {
		r.Test.print(p)
	}
	if r.Regularization > 0 {
		p.linef("Ratings are predicted from biases and concepts, with regularization %.4g", r.Regularization)
	} else {
		p.linef("Energy kept: %s", percent(cumulative[r.K-1]))
	}
	p.linef("%s", accuracyLine(r.Solver, r.ErrorEstimates, "strengths"))
}

func weightedCells(list []weighted, i int) []string {
	if i >= len(list) {
		return []string{"", ""}
	}
	return []string{fmt.Sprintf("%+.3f", list[i].Weight), shorten(list[i].String())}
}

type conceptsInfoResult struct {
	container.Header
	conceptsResult
	Steps []string `json:"steps"`
}

func conceptsInfo(r io.Reader, header container.Header) (result, error) {
	model, err := concept.Load(r)
	if err != nil {
		return nil, err
	}
	return conceptsInfoResult{header, newConceptsResult(model, warningTexts(model.Warnings())), stepNames(model.Options().Preprocess)}, nil
}

func (r conceptsInfoResult) print(p *page) {
	printHeader(p, r.Header)
	r.conceptsResult.print(p)
	if len(r.Steps) > 0 {
		p.linef("Preprocessing: %v", r.Steps)
	}
}
