package pca

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/matrix"
)

// advise adds the warnings about options that do not suit the data.
func (m *Model) advise(schema matrix.Schema) {
	if words := schema.Answers; words != nil && !words.Chosen {
		const fewest = 3 // one or two labels just describe the rows
		if answers := slices.DeleteFunc(slices.Clone(words.Words), columns.Identifies); len(answers) >= fewest && len(answers) > schema.Cols {
			m.facts.Add(matrix.Warning.Remark("answers-set-aside", "%d columns hold words, and take no part: %s; if they are answers, 'eckart famd' analyses them together with the numbers",
				len(answers), columns.List(answers)))
		}
	}
	const whitenRatio = 1e6 // of one direction's gain to another's
	if last := min(m.facts.Rank, m.K()); m.facts.Whiten && last > 0 && m.values[0] > whitenRatio*m.values[last-1] {
		m.facts.Add(matrix.Warning.Remark("whitening-noise", "whitening amplifies component %d %.3g times more than the first, and its noise with it", last, m.values[0]/m.values[last-1]).See("K"))
	}
	if m.levelsOnly() {
		m.facts.Add(matrix.Warning.Remark("rows-differ-in-level", "the columns are nearly copies of one another, so the first component is only the level of each row; "+
			"if each row of the file is a variable, read it with Options.Transpose"))
		return
	}
	if schema.Counts && len(m.linear.Steps) == 0 && m.linear.Input.Values == "" && m.facts.Center && m.addsUpWhole() {
		m.facts.Add(matrix.Decision.Remark("cells-as-stored", "the values are raw counts, and are analysed as they are, so the most expressed genes and each cell's total lead the components; "+
			"for the usual analysis of cells use Options.Recipe cells, or say that this is meant with Options.Values counts"))
	}
	if !m.facts.Scale && !columns.OneUnit(schema) && len(m.linear.Steps) == 0 && !m.holdsCounts() {
		m.facts.Add(columns.Dominant(m.linear.Input.Names, m.linear.Mean, m.columnVariance)...)
	}
}

// levelsOnly reports whether a wide table looks as one does that has a variable in
// each row: nearly all its variance lies along the direction of equal coefficients.
func (m *Model) levelsOnly() bool {
	const fewest, nearlyAll = 10, .999
	rows, cols := m.Dims()
	if rows < fewest || cols <= rows || m.noMeans || m.facts.Rank < 2 {
		return false
	}
	along := floats.Sum(m.linear.Components.Row(0))
	return m.ExplainedVariance()[0]*along*along/float64(cols) > nearlyAll*m.facts.TotalVariance
}

// holdsCounts reports whether the columns seem to be counts or pixels. They add up
// to whole numbers, and are very many, or most of them vary as counts do: as a
// Poisson variable, or by about as much as their mean.
func (m *Model) holdsCounts() bool {
	const veryMany = 60
	varying, like := 0, 0
	for j, mean := range m.linear.Mean {
		variance := m.columnVariance[j]
		if variance > 0 {
			varying++
		}
		if mean > 0 && variance > .7*mean && (variance < 1.5*mean || variance > mean*mean/2) {
			like++
		}
	}
	return m.addsUpWhole() && (!m.noMeans && len(m.columnVariance) >= veryMany || 4*like > 3*varying)
}

// addsUpWhole reports whether the sum of each column is a whole number, and not negative.
func (m *Model) addsUpWhole() bool {
	return !slices.ContainsFunc(m.linear.Mean, func(mean float64) bool {
		sum := mean * m.facts.Count
		return sum < 0 || math.Abs(sum-math.Round(sum)) > 1e-6+1e-7*sum
	})
}
