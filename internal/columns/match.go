// Package columns gives the columns of a file their roles, and holds the one
// matcher of names: for options, for files read together and for models.
package columns

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/text/unicode/norm"

	"github.com/eckart-go/eckart/matrix"
)

// Composed returns a text in Unicode's composed form (NFC). An accented letter may be one
// character or, as in a Mac's file names, two; the text is the same, and looks the same.
func Composed(text string) string { return norm.NFC.String(text) }

// Fold returns a composed name without its case and surrounding spaces.
func Fold(name string) string { return strings.ToLower(Composed(strings.TrimSpace(name))) }

// Index finds names in a list. It is safe for concurrent use.
type Index struct {
	names            []string
	composed, folded func(name string) []int
}

// scans is how many names an index finds by reading the list. Only for more does
// it build a map, which takes about 100 bytes a name.
const scans = 8

// NewIndex returns the index of some names. It does no work until it is asked.
func NewIndex(names []string) Index {
	by := func(key func(string) string) func(string) []int {
		var asked atomic.Int64
		places := sync.OnceValue(func() map[string][]int {
			places := make(map[string][]int, len(names))
			for j, name := range names {
				places[key(name)] = append(places[key(name)], j)
			}
			return places
		})
		return func(wanted string) (found []int) {
			if wanted = key(wanted); asked.Load() >= scans {
				return places()[wanted]
			}
			asked.Add(1)
			for j, name := range names {
				if key(name) == wanted {
					found = append(found, j)
				}
			}
			return found
		}
	}
	return Index{names, by(Composed), by(Fold)}
}

// Exact returns the places of a name, in order. Its Unicode form counts only if the list has several.
func (x Index) Exact(name string) []int {
	found, differs := x.composed(name), func(j int) bool { return x.names[j] != name }
	if len(found) > 1 && slices.ContainsFunc(found, differs) {
		if same := slices.DeleteFunc(slices.Clone(found), differs); len(same) > 0 {
			return same
		}
	}
	return found
}

// Loose returns the places of a name in any case and with any spaces around it.
func (x Index) Loose(name string) []int { return x.folded(name) }

// Find returns the exact places of a name or, if there are none, the loose ones.
func (x Index) Find(name string) []int {
	if found := x.Exact(name); found != nil {
		return found
	}
	return x.Loose(name)
}

// Pair returns where each wanted name is among those at hand, or -1, using no
// place twice. Equal names are paired first and then, unless exact is set, loose
// ones. Where a name could go with several, they are paired in order, and the
// error names the first such name.
func Pair(wanted, have []string, exact bool) (places []int, unclear error) {
	index, taken := NewIndex(have), make([]bool, len(have))
	places = slices.Repeat([]int{-1}, len(wanted))
	settled := make([]bool, len(have)) // taken in an earlier round, and so no rival
	for _, find := range []func(string) []int{index.Exact, index.Loose} {
		for i, name := range wanted {
			if places[i] >= 0 {
				continue
			}
			rivals := 0
			for _, j := range find(name) {
				if !settled[j] {
					rivals++
				}
				if !taken[j] && places[i] < 0 {
					places[i], taken[j] = j, true
				}
			}
			if unclear == nil && (rivals > 1 || rivals == 1 && places[i] < 0) {
				unclear = matrix.ShapeErrorf("it is not clear which one is %q; give each its own, exact name", name)
			}
		}
		if copy(settled, taken); exact {
			break
		}
	}
	return places, unclear
}

// Match returns where each wanted column is among those at hand, or nil if they
// are the same columns in the same order. Either list of names may be nil, and
// the columns are then matched by position.
func Match(wanted []string, wantedCols int, have []string, haveCols int) ([]int, error) {
	if wanted == nil || have == nil || slices.Equal(wanted, have) {
		if wantedCols != haveCols {
			return nil, matrix.ShapeErrorf("the data has %d numeric columns, but %d are needed", haveCols, wantedCols)
		}
		return nil, nil
	}
	places, err := Pair(wanted, have, false)
	if missing := Unpaired(wanted, places); err == nil && missing != nil {
		problem := "the data lacks the numeric columns " + List(missing)
		if spare := Unpaired(have, Invert(places, len(have))); spare != nil {
			problem += "; its others are " + List(spare)
		}
		err = &matrix.ShapeError{Problem: problem}
	}
	if err != nil {
		return nil, err
	}
	return places, nil
}

// Unpaired returns the names whose place is -1.
func Unpaired(names []string, places []int) (unpaired []string) {
	for i, place := range places {
		if place < 0 {
			unpaired = append(unpaired, names[i])
		}
	}
	return unpaired
}

// Invert returns for each of n places the index that has it, or -1.
func Invert(places []int, n int) []int {
	inverse := slices.Repeat([]int{-1}, n)
	for i, place := range places {
		if place >= 0 {
			inverse[place] = i
		}
	}
	return inverse
}

// Count returns the numbers below n, which is every column in its own place.
func Count(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// Pick returns the entries at some places, or nil if either list is.
func Pick[T any](entries []T, places []int) []T {
	if entries == nil || places == nil {
		return nil
	}
	picked := make([]T, len(places))
	for i, at := range places {
		picked[i] = entries[at]
	}
	return picked
}

// Numbered returns the names prefix1 to prefixN.
func Numbered(prefix string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = prefix + strconv.Itoa(i+1)
	}
	return names
}
