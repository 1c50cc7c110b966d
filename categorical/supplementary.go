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
	var answers supplement.Answers
	if f.method != CA {
		answers = f.chooser(0)
	}
	if f.aside, err = supplement.New(ctx, f.data, o, answers); err == nil {
		f.data, err = dataset.OpenWords(ctx, f.aside.Active(), f.method != CA)
	}
	return err
}

// Categorical reports whether a supplementary column was said to hold categories, or
// is a label with a few answers, such as 1, 2 and "3 or more", or a file's own codes.
func (c *chooser) Categorical(column string, different int) bool {
	return slices.Contains(c.certain, column) || different <= mostCodes && slices.Contains(wordsOf(c.schema), column)
}

// Spell returns the category of each cell of a supplementary column, as it would be if the column were analysed.
func (c *chooser) Spell(column string, cells map[string]*int) map[string]string {
	answers, _ := c.answersOf(&tally{name: column, cells: cells})
	kept, commonest, spelled := c.merge(answers), map[string]string{}, map[string]string{}
	if len(kept) < len(answers) {
		c.decide(spellings, column)
	}
	for answer := range kept {
		commonest[fitted.Loose(answer)] = answer
	}
	for text := range cells {
		if answer := fitted.Tidy(text); kept[answer] > 0 {
			spelled[text] = answer
		} else if answers[answer] > 0 {
			spelled[text] = commonest[fitted.Loose(answer)]
		}
	}
	return spelled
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
			m.place(&factor.Categories[i])
		}
	}
	m.facts.Reading = append(m.facts.Reading, f.aside.Remarks()...) // they quote the data, so they are not saved
	return err
}

// place finds where a category lies among [Model.Coordinates], from the mean of its rows' scores.
//
// In a CA it is also the mean of its counts' standard coordinates, those of their columns.
// The v-test draws counts at random, so it goes by their variance, which is 1, and not by the rows'.
func (m *Model) place(category *matrix.Category) {
	category.Coordinates = slices.Clone(category.Centroid)
	for c, value := range m.values {
		switch {
		case m.method == CA:
			category.VTests[c] *= math.Sqrt(value)
		case m.method == MCA && value > 0:
			category.Coordinates[c] /= math.Sqrt(value)
		}
	}
}
