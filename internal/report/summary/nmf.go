package summary

import (
	"fmt"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/nmf"
)

type nmfResult struct {
	Rows      int      `json:"rows"`
	Columns   int      `json:"columns"`
	K         int      `json:"k"`
	Variables []string `json:"variables"`
	Loss      nmf.Loss `json:"loss"`

	Shares  []float64    `json:"shares"`
	Leading [][]partTerm `json:"leading_columns"`

	Norm       float64  `json:"frobenius_norm"`
	Error      float64  `json:"frobenius_error"`
	Best       float64  `json:"best_frobenius_error"`
	Divergence *float64 `json:"kl_divergence,omitempty"`

	Uncertainty     float64 `json:"frobenius_error_uncertainty"`
	BestUncertainty float64 `json:"best_frobenius_error_uncertainty"`

	Iterations int     `json:"iterations"`
	Residual   float64 `json:"residual"`
	Tol        float64 `json:"tol"`
	Converged  bool    `json:"converged"`
}

type partTerm struct {
	Column      int     `json:"column"` // from 1
	Name        string  `json:"name"`
	Coefficient float64 `json:"coefficient"`
}

// NMF is the result of a non-negative factorization.
func NMF(m *nmf.Model) Result {
	const leading, rounding = 10, 1e-12
	rows, cols := m.Dims()
	names, o := m.Names(), m.Options()
	r := nmfResult{
		Rows: rows, Columns: cols, K: m.K(), Variables: listed(names), Loss: o.Loss, Shares: m.Shares(),
		Norm: m.Norm(), Error: m.FrobeniusError(), Best: m.BestFrobeniusError(),
		Iterations: m.Iterations(), Residual: m.Residual(), Tol: o.Tol, Converged: m.Converged(),
	}
	r.Uncertainty, r.BestUncertainty = m.Uncertainties()
	if o.Loss == nmf.KL {
		r.Divergence = new(m.Divergence())
	}
	for c := range r.K {
		part, terms := m.Components().Row(c), []partTerm{}
		for _, j := range columns.Largest(part, leading) {
			if part[j] > rounding {
				terms = append(terms, partTerm{j + 1, columns.Called(names, j), part[j]})
			}
		}
		r.Leading = append(r.Leading, terms)
	}
	return r
}

// Objective names what a factorization minimized.
func Objective(loss nmf.Loss) string {
	if loss == nmf.KL {
		return "Kullback-Leibler loss"
	}
	return "squared loss"
}

func (r nmfResult) print(p *page) {
	p.linef("NMF of %s and %s, with %s", run.Counted(r.Rows, "row"), run.Counted(r.Columns, "column"), Objective(r.Loss))
	p.blank()
	table := [][]string{{"", "share", "leading columns"}}
	for c, terms := range r.Leading {
		table = append(table, []string{fmt.Sprint(nmf.Prefix, c+1), percent(r.Shares[c]), listTerms(terms)})
	}
	p.table("lrl", table)
	p.blank()
	if r.Divergence != nil {
		p.linef("Kullback-Leibler divergence: %s", Number(*r.Divergence))
	}
	p.linef("Frobenius error: %s (%s of the matrix); the best of rank %d has %s (%s)",
		uncertain(r.Error, r.Uncertainty, r.Norm), percent(r.Error/r.Norm), r.K, uncertain(r.Best, r.BestUncertainty, r.Norm), percent(r.Best/r.Norm))
	verdict := "Converged in"
	if !r.Converged {
		verdict = "Not converged after"
	}
	p.linef("%s %s: residual %.1e, tolerance %.1e", verdict, run.Counted(r.Iterations, "iteration"), r.Residual, r.Tol)
}

// listTerms gives as many of a part's leading columns as fit on a line, and none that is negligible.
func listTerms(terms []partTerm) string {
	const width = 80
	var shown []string
	length := 0
	for _, t := range terms {
		text := fmt.Sprintf("%s %.2g", Shorten(t.Name), t.Coefficient)
		if length += len([]rune(text)) + len(", "); t.Coefficient < terms[0].Coefficient/100 || length > width && len(shown) >= 3 {
			break
		}
		shown = append(shown, text)
	}
	return strings.Join(shown, ", ")
}
