package report

import (
	"cmp"
	"maps"
	"slices"
)

// cause is what a variable adds to a distance.
type cause struct {
	variable int
	part     float64
}

// blame sums the causes of one distance over some rows.
type blame struct {
	parts map[int]float64
	total float64
}

func (b *blame) add(variable int, part float64) {
	if b.parts == nil {
		b.parts = map[int]float64{}
	}
	b.parts[variable] += part
}

func (b *blame) join(other blame, factor float64) {
	b.total += factor * other.total
	for variable, part := range other.parts {
		b.add(variable, factor*part)
	}
}

// leading returns the variables that add most, with their shares of the total.
func (b *blame) leading(n int) (causes []cause) {
	order := slices.SortedFunc(maps.Keys(b.parts), func(i, j int) int { return cmp.Or(cmp.Compare(b.parts[j], b.parts[i]), i-j) })
	for _, variable := range order[:min(n, len(order))] {
		causes = append(causes, cause{variable, b.parts[variable] / b.total})
	}
	return causes
}
