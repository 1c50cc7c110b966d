package supplement

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/matrix"
)

// finder turns the columns that options name into labels.
type finder struct {
	columns.Stored
	schema matrix.Schema
	moved  []int // the variables that become labels
}

func newFinder(s matrix.Schema) *finder { return &finder{Stored: columns.StoredOf(s), schema: s} }

// find returns the labels that the values of an option stand for, once the variables among them are moved.
func (f *finder) find(option string, specs []string) (labels []int, err error) {
	found, err := f.Find(option, specs)
	for _, at := range found {
		switch {
		case at >= f.schema.Cols:
			labels = append(labels, at-f.schema.Cols)
			continue
		case f.schema.Counts || f.schema.Variants != nil:
			return nil, matrix.OptionErrorf(option, "column %s is a gene or a variant, and only labels can be set aside from such data; add its values with Options.Metadata", columns.Name(f.Names, f.Places[at]))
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
	return f.Called(at)
}

// setAside returns the rows with the variables that were found as labels, which keep every digit.
func (f *finder) setAside(data matrix.Dataset, words bool) (matrix.Dataset, error) {
	switch {
	case len(f.moved) == 0:
		return data, nil
	case len(f.moved) == f.schema.Cols && !words:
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
		name, value, ok := cut(spec, f.Names)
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
		c := &condition{label: found[0], name: f.called(found[0]), value: columns.Composed(strings.TrimSpace(value)), numeric: found[0] >= len(f.schema.LabelNames), others: map[string]bool{}}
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
		switch text := columns.Composed(strings.TrimSpace(b.Labels[c.label][i])); {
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
