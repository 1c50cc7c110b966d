package market

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/matrix"
)

var kept = map[string]string{"last": "its last value", "sum": "the sum of its values", "mean": "the mean of its values"}

// settle applies the rule for repeated cells to m, which holds their sums. The
// entries after the listed ones are their mirror images.
func (h header) settle(name string, m *matrix.CSR[float64], all *entries, listed int, asked string) (remark matrix.Remark, err error) {
	rule := cmp.Or(asked, "sum") // as SciPy and MATLAB read the format
	switch {
	case rule == "error":
		return remark, fmt.Errorf("%s: a cell has more than one value; Options.Repeats last, sum or mean says which to keep", name)
	case kept[rule] == "":
		return remark, source.BadOption("Repeats", "it is last, sum, mean or error, and not %q", rule)
	}
	place := func(i, j int32) int {
		indices, _ := m.Row(int(i))
		at, _ := slices.BinarySearch(indices, j)
		return m.Offsets[i] + at
	}
	counts, given := make([]int32, m.Stored()), make([]bool, m.Stored())
	repeats, bothTriangles := 0, false
	for t, v := range all.values[:listed] {
		i, j := all.i[t], all.j[t]
		at := place(i, j)
		repeats += int(min(counts[at], 1))
		if counts[at], given[at] = counts[at]+1, true; rule == "last" {
			m.Values[at] = v
		}
		if h.mirror != 0 && i != j {
			at = place(j, i)
			if counts[at], bothTriangles = counts[at]+1, bothTriangles || given[at]; rule == "last" {
				m.Values[at] = h.mirror * v
			}
		}
	}
	if bothTriangles && asked == "" {
		return remark, &matrix.AmbiguityError{
			Saw: name + ": its banner says that it lists one triangle, but some cells are given on both sides of the diagonal",
			Readings: []matrix.Reading{
				{If: "it lists the whole matrix", Use: "Options.Repeats mean"},
				{If: "the entries of a cell add up", Use: "Options.Repeats sum"},
			},
		}
	}
	for at := 0; rule == "mean" && at < len(counts); at++ {
		m.Values[at] /= float64(counts[at])
	}
	remark = matrix.Decision.Remark("repeated-cells", "%s: some entries repeat a cell (%d in all); each cell keeps %s, which Options.Repeats changes", name, repeats, kept[rule])
	if asked != "" {
		remark.Level = matrix.Note
	}
	return remark, nil
}
