package columns

import (
	"cmp"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/matrix"
)

// Stored is the columns of some rows as their file has them, which is how options name
// them. The labels that it does not hold, such as those of a sample sheet, count after its own.
type Stored struct {
	Names  []string // nil if none has one
	Count  int
	Places []int // the column of each variable, and then of each label
}

// StoredOf returns the stored columns of a schema.
func StoredOf(s matrix.Schema) Stored {
	own := make([]string, s.Cols, s.Cols+len(s.LabelNames))
	copy(own, s.Names)
	own = append(own, s.LabelNames...)
	places := cmp.Or(s.Places, new(matrix.Places))
	if s.Transposed {
		places = new(matrix.Places)
	}
	f := Stored{Names: slices.Clone(places.Names)}
	if last := slices.Max(slices.Concat(places.Variables, places.Labels, []int{-1})); last >= len(f.Names) {
		f.Names = append(f.Names, make([]string, last+1-len(f.Names))...)
	}
	index, taken := NewIndex(slices.Clone(f.Names)), make([]bool, len(f.Names))
	for at, name := range own {
		column := len(f.Names)
		switch same := index.Exact(name); {
		case name != "" && len(same) == 1:
			column = same[0]
		case at < s.Cols && len(places.Variables) == s.Cols:
			column = places.Variables[at]
		case at >= s.Cols && at-s.Cols < len(places.Labels):
			column = places.Labels[at-s.Cols]
		}
		if column == len(f.Names) || taken[column] {
			column, f.Names, taken = len(f.Names), append(f.Names, name), append(taken, true)
		}
		f.Places, f.Names[column], taken[column] = append(f.Places, column), name, true
	}
	if f.Count = len(f.Names); !slices.ContainsFunc(f.Names, func(name string) bool { return name != "" }) {
		f.Names = nil
	}
	return f
}

// Find returns what the values of an option stand for: variables or, counting on from those, labels.
func (f Stored) Find(option string, specs []string) ([]int, error) {
	found, err := Find(option, specs, f.Names, f.Count)
	read := Invert(f.Places, f.Count)
	for i, column := range found {
		if found[i] = read[column]; found[i] < 0 {
			return nil, matrix.OptionErrorf(option, "column %s was not read as a variable or a label; it is empty, or Options.Exclude, Options.Columns or Options.Weights took it", Name(f.Names, column))
		}
	}
	return found, err
}

// Called returns the name of what Find returned, or else its position in the file.
func (f Stored) Called(at int) string {
	column := f.Places[at]
	if f.Names == nil || f.Names[column] == "" {
		return Called(nil, column)
	}
	return f.Names[column]
}

// IsPosition reports whether the value of an option is one position, such as 3 or +3.
func IsPosition(spec string) bool { return isPosition(strings.TrimPrefix(spec, "+")) }
