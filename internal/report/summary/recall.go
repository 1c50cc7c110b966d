package summary

import (
	"fmt"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/pca"
)

type recallResult struct {
	Recall *pca.Recall `json:"recall"`
}

func (r recallResult) print(p *page) { printRecall(p, r.Recall) }

// WithRecall adds a saved model's recall to a result.
func WithRecall(r Result, recall *pca.Recall) Result { return joined{r, recallResult{recall}} }

func printRecall(p *page, r *pca.Recall) {
	p.linef("Of the %d nearest neighbours by %s distance (%d queries in a sample of %s), there survive:",
		r.Neighbors, r.Metric, r.Queries, run.Counted(r.Sample, "row"))
	ks, kept := []string{"k"}, []string{"kept"}
	for i, k := range r.K {
		ks, kept = append(ks, fmt.Sprint(k)), append(kept, fmt.Sprintf("%.2f", r.Share[i]*float64(r.Neighbors)))
	}
	p.table("lr", [][]string{ks, kept})
	if r.Unquantized != nil {
		p.linef("Without quantizing, %.2f would.", *r.Unquantized*float64(r.Neighbors))
	}
	if r.Index != nil {
		p.linef("In the old model's index, new queries find %.2f of the %d that its own do.", *r.Index*float64(r.Neighbors), r.Neighbors)
	}
}
