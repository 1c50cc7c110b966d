package columns

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/internal/run"
)

// Axis is the rows of a matrix, or its columns, as a person calls them. Without
// names they are called by their indices, from 0.
type Axis struct {
	Noun            string
	Size            int
	Names, Titles   []string
	byName, byTitle Index
}

// NewAxis returns an axis whose names and titles may each be nil.
func NewAxis(noun string, size int, names, titles []string) *Axis {
	return &Axis{noun, size, names, titles, NewIndex(names), NewIndex(titles)}
}

// Entry returns the name and the title, perhaps empty, of entry i.
func (x *Axis) Entry(i int) (name, title string) {
	if x.Titles != nil {
		title = x.Titles[i]
	}
	if x.Names == nil {
		return strconv.Itoa(i), title
	}
	return x.Names[i], title
}

// Has reports whether an entry has exactly this name.
func (x *Axis) Has(name string) bool { return len(x.byName.Exact(name)) > 0 }

// Named returns what has text as its name or title, or -1.
func (x *Axis) Named(text string) (int, error) {
	for way, find := range []func(string) []int{x.byName.Exact, x.byTitle.Exact, x.byName.Loose, x.byTitle.Loose} {
		switch found := find(text); {
		case len(found) == 0 || Fold(text) == "":
		case len(found) == 1:
			return found[0], nil
		case way == 0:
			return 0, fmt.Errorf("%d %ss are named %q; give each its own name in the data", len(found), x.Noun, text)
		default:
			return 0, fmt.Errorf("%q could be any of the %ss %s; give the exact name", text, x.Noun, List(Pick(x.Names, found)))
		}
	}
	return -1, nil
}

// Find is Named for what a person typed, with an error that offers the nearest.
func (x *Axis) Find(text string) (int, error) {
	if x.Names == nil {
		i, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || i < 0 || i >= x.Size {
			return 0, fmt.Errorf("there is no %s %q; the %ss have no names, so give an index from 0 to %d", x.Noun, text, x.Noun, x.Size-1)
		}
		return i, nil
	}
	i, err := x.Named(text)
	if err != nil || i >= 0 {
		return i, err
	}
	known := slices.DeleteFunc(slices.Concat(x.Titles, x.Names), func(text string) bool { return text == "" })
	return 0, fmt.Errorf("there is no %s %q; %s", x.Noun, text, Suggest(text, known))
}

// Align returns where each of another file's n rows or columns is on this axis,
// or -1 if it is new, and how many are not. IDs must be exact, because they can
// differ by case alone. Without names on both sides, positions decide.
func (x *Axis) Align(names []string, n int, ids bool) (to []int, shared int, err error) {
	if names == nil || x.Names == nil {
		if n != x.Size {
			return nil, 0, fmt.Errorf("it has %s and the model has %d, and without names on both sides they cannot be matched", run.Counted(n, x.Noun), x.Size)
		}
		return Count(n), n, nil
	}
	to, err = Pair(names, x.Names, ids)
	return to, n - len(Unpaired(names, to)), err
}

// Label returns the title of entry i, or else its name.
func (x *Axis) Label(i int) string {
	name, title := x.Entry(i)
	return cmp.Or(title, name)
}
