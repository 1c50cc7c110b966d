package model

import (
	"context"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

// byVariant has genotypes scored in the order in which their file holds them, if
// the model and the stream allow it.
func (r *Rows) byVariant(m Model) {
	p, ok := m.(*pca.Model)
	can := r.data.Abilities()
	if !ok || r.binding.Alleles() == nil || r.missing != matrix.MissingMean || can.Calls == nil || can.Labels == nil {
		return
	}
	r.whole = func(ctx context.Context, use func(matrix.Block) error) error {
		scores, gaps, err := p.TransformGenotypes(ctx, r.data, r.threads)
		for _, count := range gaps {
			r.incomplete.Add(int64(min(count, 1)))
		}
		for from, step := 0, dataset.TurnRows(r.schema); from < len(gaps) && err == nil; from += step {
			to := min(from+step, len(gaps))
			b := matrix.Block{Values: scores.Slice(from, to, 0, scores.Cols)}
			if b.Labels, err = can.Labels(from, to); err == nil {
				err = use(b)
			}
		}
		return err
	}
}
