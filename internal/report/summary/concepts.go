package summary

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/eckart-go/eckart/concept"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/run"
)

// Axes returns the rows and the columns of a model of concepts.
func Axes(m *concept.Model) (rows, cols *columns.Axis) {
	n, width := m.Dims()
	return columns.NewAxis("row", n, m.RowNames(), m.RowTitles()), columns.NewAxis("column", width, m.Names(), m.ColumnTitles())
}

type conceptsResult struct {
	spectrumResult
	Rated          int               `json:"rated"`
	Regularization float64           `json:"regularization,omitempty"`
	Confidence     float64           `json:"confidence,omitempty"`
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
	Name   string  `json:"name"`
	Title  string  `json:"title,omitempty"`
	Index  int     `json:"index"`
	Weight float64 `json:"weight"`
}

// Concepts is the result of finding concepts. The test may be nil.
func Concepts(m *concept.Model, test *concept.Evaluation) Result {
	r := conceptsResult{
		spectrumResult: newSpectrumResult(m, m.Names()), Rated: m.Rated(), Regularization: m.Options().Regularization,
		Confidence: m.Options().Confidence, Concepts: make([]conceptSummary, m.K()), model: m,
	}
	if e := test; e != nil {
		r.Test = &evaluationResult{e.K, e.Top, e.Rows, e.Entries, newQuality(e.Model), newQuality(e.Popularity), newQuality(e.Biases)}
	}
	rows, cols := Axes(m)
	left, right := m.Coordinates(), m.Components()
	byRow := leading(rows, r.SingularValues, func(i, c int) float64 { return left.At(i, c) })
	byColumn := leading(cols, slices.Repeat([]float64{1}, m.K()), func(j, c int) float64 { return right.At(c, j) })
	for c := range r.Concepts {
		r.Concepts[c] = conceptSummary{byRow[c], byColumn[c]}
	}
	return r
}

// leading returns the largest entries of some vectors, each over its length.
func leading(x *columns.Axis, lengths []float64, entry func(i, vector int) float64) [][]weighted {
	const most, negligible, band = 5, 1e-4, 512
	size := func(w weighted) float32 { return float32(math.Abs(w.Weight)) } // so that rounding does not order equals
	lists := make([][]weighted, len(lengths))
	for from := 0; from < x.Size; from += band { // which stays in the cache, whichever way the vectors lie
		for c, length := range lengths {
			for i := from; i < min(from+band, x.Size) && length > 0; i++ {
				w, at := weighted{Index: i, Weight: entry(i, c) / length}, len(lists[c])
				for at > 0 && size(lists[c][at-1]) < size(w) {
					at--
				}
				if at < most {
					w.Name, w.Title = x.Entry(i)
					lists[c] = slices.Insert(lists[c][:min(len(lists[c]), most-1)], at, w)
				}
			}
		}
	}
	for c, list := range lists {
		lists[c] = slices.DeleteFunc(append([]weighted{}, list...), func(w weighted) bool { return size(w) <= negligible*size(list[0]) })
	}
	return lists
}

func (r conceptsResult) print(p *page) {
	const allUpTo, otherwise = 20, 10
	p.linef("%s of %s and %s, from %s", run.Counted(r.K, "concept"), run.Counted(r.Rows, "row"), run.Counted(r.Columns, "column"), run.Counted(r.Rated, "value"))
	p.blank()
	shown, cumulative := r.K, runningSum(r.EnergyRatio)
	if r.K > allUpTo {
		shown = otherwise
	}
	for c, summary := range r.Concepts[:shown] {
		if r.Regularization > 0 {
			p.linef("Concept %d: strength %s", c+1, Number(r.SingularValues[c]))
		} else {
			p.linef("Concept %d: strength %s, %s of the energy", c+1, Number(r.SingularValues[c]), percent(r.EnergyRatio[c]))
		}
		table := [][]string{{"", "", "columns", "", "rows"}}
		for i := range max(len(summary.Rows), len(summary.Columns)) {
			table = append(table, slices.Concat([]string{""}, weightedCells(summary.Columns, i), weightedCells(summary.Rows, i)))
		}
		p.table("lrlrl", table)
		p.blank()
	}
	if shown < r.K {
		p.linef("The other %d have strengths from %s to %s; --json lists them.", r.K-shown, Number(r.SingularValues[shown]), Number(r.SingularValues[r.K-1]))
		p.blank()
	}
	if r.Test != nil {
		r.Test.print(p)
	}
	switch {
	case r.Confidence > 0:
		p.linef("Fitted to implicit feedback, with confidence %.4g and regularization %.4g", r.Confidence, r.Regularization)
	case r.Regularization > 0:
		p.linef("Ratings are predicted from biases and concepts, with regularization %.4g", r.Regularization)
	default:
		p.linef("Energy kept: %s", percent(cumulative[r.K-1]))
	}
	p.linef("%s", accuracyLine(r.Solver, r.ErrorEstimates, "strengths"))
}

func weightedCells(list []weighted, i int) []string {
	if i >= len(list) {
		return []string{"", ""}
	}
	return []string{fmt.Sprintf("%+.3f", list[i].Weight), Shorten(cmp.Or(list[i].Title, list[i].Name))}
}

type evaluationResult struct {
	K       int `json:"k"`
	Top     int `json:"top"`
	Rows    int `json:"rows"`
	Entries int `json:"entries"`
	quality
	Popularity quality `json:"popularity"`
	Biases     quality `json:"biases"`
}

type quality struct {
	Precision float64  `json:"precision"`
	Recall    float64  `json:"recall"`
	RMSE      *float64 `json:"rmse"` // null unless ratings are predicted
}

func newQuality(q concept.Quality) quality {
	return quality{q.Precision, q.Recall, finiteOrNull(q.RMSE)}
}

func (e *evaluationResult) print(p *page) {
	p.linef("Test of %s on %s of %s", run.Counted(e.K, "concept"), run.Counted(e.Entries, "unseen rating"), run.Counted(e.Rows, "row"))
	table := [][]string{{"", fmt.Sprint("precision at ", e.Top), fmt.Sprint("recall at ", e.Top)}}
	labels := []string{"concepts", "popularity", "biases"}
	if e.RMSE != nil {
		table[0], labels[1] = append(table[0], "RMSE"), "popularity, mean"
	}
	for i, q := range []quality{e.quality, e.Popularity, e.Biases} {
		row := []string{labels[i], fmt.Sprintf("%.4f", q.Precision), fmt.Sprintf("%.4f", q.Recall)}
		if q.RMSE != nil {
			row = append(row, fmt.Sprintf("%#.4g", *q.RMSE))
		}
		table = append(table, row)
	}
	p.table("lr", table)
	p.blank()
}
