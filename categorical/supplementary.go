package categorical

import (
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/analysis/supplement"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/matrix"
)

// Supplementary returns how the supplementary columns go with the dimensions, over the rows of the
// fit. In a CA a row counts as often as its total. They are not saved, so a model that was loaded has none.
func (m *Model) Supplementary() ([]matrix.SupplementaryNumber, []matrix.SupplementaryFactor) {
	return slices.Clone(m.numbers), slices.Clone(m.factors)
}

// setAside makes labels of the supplementary columns. Rows that come only once are held.
func (f *fit) setAside(ctx context.Context) (err error) {
	if len(f.Supplementary)+len(f.SupplementaryCategories) == 0 {
		return nil
	}
	if schema := f.data.Schema(); schema.Names == nil && schema.Cols > 0 {
		return matrix.OptionErrorf("Supplementary", "the columns have no names, so the model could not tell its own from the others; give the table a header")
	}
	if !f.data.Again() {
		if _, err := f.data.Hold(ctx); err != nil {
			return err
		}
	}
	o := supplement.Options{Supplementary: f.Supplementary, SupplementaryCategories: f.SupplementaryCategories, Decimal: f.Decimal}
	if f.aside, err = supplement.New(ctx, f.data, o, f.method != CA); err == nil {
		f.data, err = dataset.OpenWords(ctx, f.aside.Active(), f.method != CA)
	}
	return err
}

// relate describes the supplementary columns by the scores of the rows of the fit.
func (f *fit) relate(ctx context.Context, m *Model) error {
	relation, err := f.aside.Relate(ctx, m.K())
	if err != nil {
		return err
	}
	binding, err := fitted.Bind(f.contract, f.data.Schema())
	if err != nil {
		return err
	}
	first := 0
	err = f.data.Blocks(ctx, func(b matrix.Block) error {
		x, err := binding.Rows(b)
		if err != nil {
			return err
		}
		weights := make([]float64, b.Len())
		scores, err := m.measure(ctx, x, matrix.TransformOptions{Missing: matrix.MissingDrop, Threads: f.Threads}, func(_ []float64, rows coded, i int) {
			if first+i != f.margin {
				weights[i] = rows.weights[i] * dataset.Weight(b, i)
			}
		})
		if first, b.Weights = first+b.Len(), weights; err == nil {
			relation.Add(b, scores)
		}
		return err
	})
	m.numbers, m.factors = relation.Results(&f.aside.Log)
	for _, factor := range m.factors {
		for i := range factor.Categories {
			factor.Categories[i].Coordinates = m.place(factor.Categories[i].Centroid)
		}
	}
	m.facts.Reading = append(m.facts.Reading, f.aside.Remarks()...) // they quote the data, so they are not saved
	return err
}

// place returns where a category lies among [Model.Coordinates], given the mean of its rows' scores.
func (m *Model) place(centroid []float64) []float64 {
	place := slices.Clone(centroid)
	for c, value := range m.values {
		if m.method == MCA && value > 0 {
			place[c] /= math.Sqrt(value)
		}
	}
	return place
}
