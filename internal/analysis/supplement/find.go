package supplement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/matrix"
)

// finder turns the columns that options name into labels. They are named as the file has
// them, and the labels that it does not hold, such as those of a sample sheet, count after its own.
type finder struct {
	schema matrix.Schema
	count  int         // of all those columns
	names  []string    // nil if none has one
	from   map[int]int // which variable a column is or, counting on from those, which label
	moved  []int       // the variables that become labels
	places []int       // for each variable and label, its column
}

func newFinder(s matrix.Schema) *finder {
	f, own := &finder{schema: s, from: map[int]int{}}, make([]string, s.Cols, s.Cols+len(s.LabelNames))
	copy(own, s.Names)
	own = append(own, s.LabelNames...)
	places := cmp.Or(s.Places, new(matrix.Places))
	if s.Transposed {
		places = new(matrix.Places)
	}
	f.names = slices.Clone(places.Names)
	if last := slices.Max(slices.Concat(places.Variables, places.Labels, []int{-1})); last >= len(f.names) {
		f.names = append(f.names, make([]string, last+1-len(f.names))...)
	}
	index := columns.NewIndex(slices.Clone(f.names))
	for at, name := range own {
		column := len(f.names)
		switch same := index.Exact(name); {
		case name != "" && len(same) == 1:
			column = same[0]
		case at < s.Cols && len(places.Variables) == s.Cols:
			column = places.Variables[at]
		case at >= s.Cols && at-s.Cols < len(places.Labels):
			column = places.Labels[at-s.Cols]
		}
		if _, taken := f.from[column]; taken || column == len(f.names) {
			column, f.names = len(f.names), append(f.names, name)
		}
		f.from[column], f.places, f.names[column] = at, append(f.places, column), name
	}
	if f.count = len(f.names); !slices.ContainsFunc(f.names, func(name string) bool { return name != "" }) {
		f.names = nil
	}
	return f
}

// find returns the labels that the values of an option stand for, once the variables among them are moved.
func (f *finder) find(option string, specs []string) (labels []int, err error) {
	found, err := columns.Find(option, specs, f.names, f.count)
	for _, column := range found {
		at, read := f.from[column]
		switch {
		case !read:
			return nil, matrix.OptionErrorf(option, "column %s was not read as a variable or a label; it is empty, or Options.Exclude, Options.Columns or Options.Weights took it", columns.Name(f.names, column))
		case at >= f.schema.Cols:
			labels = append(labels, at-f.schema.Cols)
			continue
		case f.schema.Counts || f.schema.Variants != nil:
			return nil, matrix.OptionErrorf(option, "column %s is a gene or a variant, and only labels can be set aside from such data; add its values with Options.Metadata", columns.Name(f.names, column))
		case !slices.Contains(f.moved, at):
			f.moved = append(f.moved, at)
		}
		labels = append(labels, len(f.schema.LabelNames)+slices.Index(f.moved, at))
	}
	return labels, err
}

// called returns the name of a label that find returned.
func (f *finder) called(label int) string {
	at := f.schema.Cols + label
	if own := len(f.schema.LabelNames); label >= own {
		at = f.moved[label-own]
	}
	if column := f.places[at]; column >= len(f.names) || f.names[column] == "" {
		return columns.Called(nil, column)
	}
	return f.names[f.places[at]]
}

// setAside returns the rows with the variables that were found as labels, which keep every digit.
func (f *finder) setAside(data matrix.Dataset) (matrix.Dataset, error) {
	switch len(f.moved) {
	case 0:
		return data, nil
	case f.schema.Cols:
		return nil, matrix.OptionErrorf("Supplementary", "it leaves no variable to analyse")
	}
	how, moved, bits := dataset.Relabelling{Types: map[string]matrix.LabelType{}}, f.moved, 64
	if dataset.ElementBytes(f.schema.Element) == 4 {
		bits = 32
	}
	how.Kept = slices.DeleteFunc(columns.Count(f.schema.Cols), func(j int) bool { return slices.Contains(moved, j) })
	for i := range moved {
		name := f.called(len(f.schema.LabelNames) + i)
		how.Names, how.Types[name] = append(how.Names, name), matrix.LabelReal
	}
	how.Labels = func(b matrix.Block, _ int) (labels [][]string) {
		for _, j := range moved {
			cells := make([]string, b.Len())
			for i := range cells {
				cells[i] = columns.NumberLabel(b.Values.At(i, j), bits)
			}
			labels = append(labels, cells)
		}
		return labels
	}
	return dataset.Relabel(data, how), nil
}

// condition picks the rows that have a value in a column.
type condition struct {
	label       int
	name, value string
	numeric     bool // the column was a variable
	met         bool
	others      map[string]bool // some of the values that it has instead
}

// conditions reads values of the form COLUMN=VALUE.
func (f *finder) conditions(specs []string) (all []*condition, err error) {
	const option = "SupplementaryRows"
	for _, spec := range specs {
		name, value, ok := cut(spec, f.names)
		if !ok {
			return nil, matrix.OptionErrorf(option, "%q is not of the form COLUMN=VALUE, such as batch=new", spec)
		}
		found, err := f.find(option, []string{name})
		if err != nil {
			return nil, err
		}
		if len(found) != 1 {
			return nil, matrix.OptionErrorf(option, "it takes one column, but %q is %d", name, len(found))
		}
		c := &condition{label: found[0], name: f.called(found[0]), value: strings.TrimSpace(value), numeric: found[0] >= len(f.schema.LabelNames), others: map[string]bool{}}
		if v, err := strconv.ParseFloat(strings.Replace(c.value, ",", ".", 1), 64); err == nil && c.numeric {
			c.value = columns.NumberLabel(v, 64)
		}
		all = append(all, c)
	}
	return all, nil
}

// cut parts COLUMN=VALUE at the first equals sign that ends a name, or else at the first.
func cut(spec string, names []string) (name, value string, ok bool) {
	for at, c := range spec {
		if c == '=' && at > 0 && slices.Contains(names, spec[:at]) {
			return spec[:at], spec[at+1:], true
		}
	}
	name, value, ok = strings.Cut(spec, "=")
	return name, value, ok && name != ""
}

func matchAny(conditions []*condition, b matrix.Block, i int) (matched bool) {
	for _, c := range conditions {
		switch text := strings.TrimSpace(b.Labels[c.label][i]); {
		case text == c.value:
			c.met, matched = true, true
		case !c.met && len(c.others) < mostLevels && !c.others[text]:
			c.others[strings.Clone(text)] = true
		}
	}
	return matched
}

func (c *condition) check() error {
	if c.met {
		return nil
	}
	values := slices.Sorted(maps.Keys(c.others))
	cure := "its values are " + columns.List(values)
	if near := columns.Nearest(c.value, values); near != nil && !c.numeric {
		cure = fmt.Sprintf("did you mean %.60q?", near[0])
	}
	return matrix.OptionErrorf("SupplementaryRows", "no row has %.60q in column %q; %s", c.value, c.name, cure)
}
