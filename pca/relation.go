package pca

import (
	"math"

	"github.com/eckart-go/eckart/matrix"
)

// namedRows is the rows of a table that bear the names of its columns.
type namedRows struct {
	names   []string
	rows    []int
	columns []int
	others  []string // the names of the other rows
}

// matchNames finds the label column that names the most rows after variables.
func matchNames(labels [][]string, schema matrix.Schema) (best namedRows) {
	if schema.Names == nil || len(labels) == 0 {
		return best
	}
	column := map[string]int{}
	for j, name := range schema.Names {
		if _, twice := column[name]; twice && name != "" {
			return best
		}
		column[name] = j
	}
	for _, texts := range labels {
		var found namedRows
		seen := map[string]bool{}
		for i, name := range texts {
			j, ok := column[name]
			if !ok || name == "" {
				found.others = append(found.others, name)
				continue
			}
			if seen[name] {
				found = namedRows{}
				break
			}
			seen[name] = true
			found.names, found.rows, found.columns = append(found.names, name), append(found.rows, i), append(found.columns, j)
		}
		if len(found.rows) > len(best.rows) {
			best = found
		}
	}
	return best
}

// square returns those rows with their own columns, in the order of the rows.
func (n namedRows) square(b matrix.Block) *matrix.Dense[float64] {
	a := matrix.NewDense[float64](len(n.rows), len(n.rows), nil)
	for i, row := range n.rows {
		for j, column := range n.columns {
			a.Row(i)[j] = b.Values.At(row, column)
		}
	}
	return a
}

// mirror fills each gap of a square matrix from across the diagonal, and says how
// many it filled.
func mirror(a *matrix.Dense[float64]) (filled int) {
	for i := range a.Rows {
		for j, v := range a.Row(i) {
			if math.IsNaN(v) && !math.IsNaN(a.At(j, i)) {
				a.Row(i)[j] = a.At(j, i)
				filled++
			}
		}
	}
	return filled
}

// withoutEmpty leaves out of a mirrored matrix the variables that have only gaps
// off the diagonal, as the correlations of a constant do. It returns the others.
func withoutEmpty(a *matrix.Dense[float64]) (_ *matrix.Dense[float64], kept []int) {
	for i := range a.Rows {
		for j, v := range a.Row(i) {
			if j != i && !math.IsNaN(v) {
				kept = append(kept, i)
				break
			}
		}
	}
	if len(kept) == a.Rows || kept == nil {
		return a, nil
	}
	rest := matrix.NewDense[float64](len(kept), len(kept), nil)
	for i, row := range kept {
		for j, column := range kept {
			rest.Row(i)[j] = a.At(row, column)
		}
	}
	return rest, kept
}
