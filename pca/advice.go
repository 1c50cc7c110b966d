package pca

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// advise adds the warnings about options that do not suit the data.
func (m *Model) advise(schema matrix.Schema) {
	const whitenRatio = 1e6 // of one direction's gain to another's
	if last := min(m.facts.Rank, m.K()); m.facts.Whiten && last > 0 && m.values[0] > whitenRatio*m.values[last-1] {
		m.facts.Add(matrix.Warning.Remark("whitening-noise", "whitening amplifies component %d %.3g times more than the first, and its noise with it", last, m.values[0]/m.values[last-1]).See("K"))
	}
	if m.levelsOnly() {
		m.facts.Add(matrix.Warning.Remark("rows-differ-in-level", "the columns are nearly copies of one another, so the first component is only the level of each row; "+
			"if each row of the file is a variable, read it with Options.Transpose"))
		return
	}
	const mostMeasures = 1000 // more columns than this are of one kind
	oneUnit := schema.Cols > mostMeasures || schema.Variants != nil || schema.Pixels != matrix.PixelLayout{} || schema.Element == matrix.Uint8 || schema.Element == matrix.Int8
	if m.facts.Scale || oneUnit || len(m.linear.Steps) > 0 || m.holdsCounts() {
		return
	}
	leaders, share := m.dominant()
	var names []string
	for _, j := range leaders[:min(len(leaders), 4)] {
		names = append(names, columns.Name(m.linear.Input.Names, j))
	}
	if len(leaders) > len(names) {
		names = append(names, "...")
	}
	text := "columns %s carry %.1f%% of the variance, so the first components are little else"
	if len(leaders) == 1 {
		text = "column %s carries %.1f%% of the variance, so the first component is little else"
	}
	if leaders != nil {
		m.facts.Add(matrix.Warning.Remark("dominant-column", text+"; if the columns have different units, scale them", strings.Join(names, ", "), 100*share).See("Scale"))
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

// dominant returns the few columns, if there are such, that carry nearly all the
// variance because their numbers are of another size than the others'.
func (m *Model) dominant() (leaders []int, share float64) {
	const (
		nearlyAll = .9
		otherSize = 5 * 5 // the largest variance over the median
		many      = 32
		mixed     = 4 * 4 // the upper quartile of the variances over the lower
	)
	variance := m.columnVariance
	order := slices.DeleteFunc(columns.Largest(variance, len(variance)), func(j int) bool {
		return math.Sqrt(variance[j]) <= 4*convention.Eps*math.Abs(m.linear.Mean[j]) // constant, but perhaps for its last bit
	})
	n := len(order)
	for share <= nearlyAll && len(leaders) < n {
		leaders = order[:len(leaders)+1]
		share += variance[order[len(leaders)-1]] / m.facts.TotalVariance
	}
	if n < 2 || len(leaders) > 1 && (3*len(leaders) > 2*n || variance[order[0]] < otherSize*variance[order[max(n/2, len(leaders))]]) {
		return nil, 0
	}
	// Many columns with no names of their own are the coordinates of one thing, such
	// as an embedding or a spectrum, unless even the ordinary ones differ in size.
	if n >= many && numbered(m.linear.Input.Names) && (4*len(leaders) > n || variance[order[n/4]] < mixed*variance[order[3*n/4]]) {
		return nil, 0
	}
	return leaders, share
}

// numbered reports whether the names, if there are any, differ only in a number.
func numbered(names []string) bool {
	stem := func(name string) string {
		return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r >= '0' && r <= '9' }), "")
	}
	return !slices.ContainsFunc(names, func(name string) bool { return stem(name) != stem(names[0]) })
}

// holdsCounts reports whether the columns seem to be counts or pixels. They add up
// to whole numbers, and are very many, or most of them vary as counts do: as a
// Poisson variable, or by about as much as their mean.
func (m *Model) holdsCounts() bool {
	const veryMany = 60
	varying, like := 0, 0
	for j, mean := range m.linear.Mean {
		sum, variance := mean*m.facts.Count, m.columnVariance[j]
		if sum < 0 || math.Abs(sum-math.Round(sum)) > 1e-6+1e-7*sum {
			return false
		}
		if variance > 0 {
			varying++
		}
		if mean > 0 && variance > .7*mean && (variance < 1.5*mean || variance > mean*mean/2) {
			like++
		}
	}
	return !m.noMeans && len(m.columnVariance) >= veryMany || 4*like > 3*varying
}
