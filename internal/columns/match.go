// Package columns matches the columns of new data to those of a model.
package columns

import (
	"fmt"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/matrix"
)

// Match returns where each wanted column is among those at hand, or nil if they
// are the same columns in the same order. Either list of names may be nil, and
// the columns are then matched by position. A name matches exactly or, failing
// that, without its case and surrounding spaces if only one does so.
func Match(wanted []string, wantedCols int, have []string, haveCols int) ([]int, error) {
	if wanted == nil || have == nil || slices.Equal(wanted, have) {
		if wantedCols != haveCols {
			return nil, &matrix.ShapeError{Problem: fmt.Sprintf("the data has %d numeric columns, but %d are needed", haveCols, wantedCols)}
		}
		return nil, nil
	}
	exact, folded := map[string][]int{}, map[string][]int{}
	for j, name := range have {
		exact[name], folded[fold(name)] = append(exact[name], j), append(folded[fold(name)], j)
	}
	isWanted := make(map[string]bool, len(wanted))
	for _, name := range wanted {
		isWanted[name] = true
	}
	order, used := make([]int, len(wanted)), make([]bool, len(have))
	var missing []string
	for i, name := range wanted {
		found := exact[name]
		if found == nil {
			found = slices.DeleteFunc(slices.Clone(folded[fold(name)]), func(j int) bool { return isWanted[have[j]] })
		}
		switch {
		case len(found) == 0:
			missing = append(missing, name)
		case len(found) > 1 || used[found[0]]:
			return nil, &matrix.ShapeError{Problem: fmt.Sprintf("it is not clear which column is %q; give each column its own, exact name", name)}
		default:
			order[i], used[found[0]] = found[0], true
		}
	}
	if missing != nil {
		const shown = 10
		list := fmt.Sprintf("%q", missing[:min(len(missing), shown)])
		if len(missing) > shown {
			list += fmt.Sprintf(" and %d more", len(missing)-shown)
		}
		return nil, &matrix.ShapeError{Problem: "the data lacks the numeric columns " + list}
	}
	return order, nil
}

func fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }
