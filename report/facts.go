package report

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/report/page"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// solverFact names the engine, and the worst error that it estimates for some values.
func solverFact(solver matrix.Solver, errors []float64, values string) page.Fact {
	return page.Fact{Name: "Solver", Value: string(solver), Detail: fmt.Sprintf("%s ± %.1e", values, slices.Max(errors))}
}

// addSpectrum adds the facts and the figures of the components that were kept, which are all those of s.
func (d *drawing) addSpectrum(s page.Spectrum, solver page.Fact) {
	s.K = len(s.Shares)
	d.Facts = append(d.Facts, page.Fact{Name: "Kept", Value: run.Counted(s.K, s.Noun), Detail: "with " + percent(s.Shares) + " of the " + s.Quantity}, solver)
	d.Add("How many "+s.Noun+"s?", s.Cards())
}

// percent writes the sum of some shares.
func percent(shares []float64) string { return fmt.Sprintf("%.1f%%", 100*floats.Sum(shares)) }

func byName(names []string) func(int) string {
	return func(j int) string { return columns.Called(names, j) }
}
