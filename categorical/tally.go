package categorical

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// A column is taken for categories, unless it is said to hold them, only if it has
// at most so many different numbers or words.
const mostCodes, mostWords = 12, 1000

// tally counts the different cells of a column that may be analysed.
type tally struct {
	name          string
	label, number int  // where it is among the labels or the numbers; the other is -1
	certain       bool // it was said to hold categories

	cells map[string]*int
	codes map[float64]*int // until the pass has ended
	gaps  int              // among numbers
	many  bool             // there were more different cells than were counted
	bytes float64          // of the cells, as far as they have not been drawn
}

// namesOf returns those of the columns of numbers, and then of the labels.
func namesOf(schema matrix.Schema) []string {
	if schema.Names == nil {
		schema.Names = columns.Numbered("V", schema.Cols)
	}
	return slices.Concat(schema.Names, schema.LabelNames)
}

// wordsOf returns the labels that may hold answers.
func wordsOf(schema matrix.Schema) []string {
	if schema.Answers != nil {
		return schema.Answers.Words
	}
	return schema.LabelNames[:len(schema.LabelNames)-min(schema.Joined, len(schema.LabelNames))]
}

// certainOf returns the names of the columns that were said to hold categories.
func certainOf(schema matrix.Schema, specs []string) ([]string, error) {
	if schema.Answers != nil && schema.Answers.Certain != nil { // the reader knew the file's own positions
		return schema.Answers.Certain, nil
	}
	if len(specs) == 0 {
		return nil, nil
	}
	all := namesOf(schema)
	named, err := columns.Find("Categories", specs, all, len(all))
	return columns.Pick(all, named), err
}

// tallies returns an empty tally for each column of numbers, and for each label that may hold answers.
func (f *fit) tallies(schema matrix.Schema) (list []*tally) {
	words := wordsOf(schema)
	for j, name := range namesOf(schema) {
		t := &tally{name: name, label: j - schema.Cols, number: -1, cells: map[string]*int{}, codes: map[float64]*int{}}
		if t.certain = slices.Contains(f.certain, name); j < schema.Cols {
			t.label, t.number = -1, j
		} else if name == "" || f.aside.Has(t.label) || !t.certain && !slices.Contains(words, name) {
			continue
		}
		list = append(list, t)
	}
	return list
}

// survey makes the first pass, and returns the tallies and the number of rows.
func (f *fit) survey(ctx context.Context) (all []*tally, rows int, err error) {
	const task, tallyBytes = "counting the categories", 1000
	schema := f.data.Schema()
	if err := run.Take(ctx, task, tallyBytes*float64(schema.Cols+len(schema.LabelNames))); err != nil {
		return nil, 0, err
	}
	all = f.tallies(schema)
	err = f.data.Blocks(ctx, func(b matrix.Block) error {
		if len(b.Labels) != len(schema.LabelNames) {
			return matrix.ShapeErrorf("there are %d label columns, but %d label names", len(b.Labels), len(schema.LabelNames))
		}
		rows, f.weighted = rows+b.Len(), f.weighted || b.Weights != nil
		par.Do(f.Threads, len(all), func(_, j int) { all[j].add(b) })
		bytes := 0.0
		for _, t := range all {
			bytes, t.bytes = bytes+t.bytes, 0
		}
		return cmp.Or(ctx.Err(), run.Take(ctx, task, bytes))
	})
	bits := 64
	if schema.Element == matrix.Float32 {
		bits = 32
	}
	for _, t := range all {
		for v, count := range t.codes {
			t.cells[columns.NumberLabel(v+0, bits)] = count
		}
		if t.gaps > 0 {
			t.cells[""] = &t.gaps
		}
	}
	return all, rows, err
}

// cellBytes is what a category takes beside its text, in the tally and in the codebooks.
const cellBytes = 400

func (t *tally) add(b matrix.Block) {
	for i := 0; i < b.Len() && !t.many; i++ {
		if t.label >= 0 {
			text := b.Labels[t.label][i]
			if count := t.cells[text]; count != nil {
				*count++
			} else if t.many = len(t.cells) == mostWords && !t.certain; !t.many {
				t.cells[strings.Clone(text)], t.bytes = new(1), t.bytes+cellBytes+2*float64(len(text))
			}
			continue
		}
		if v := b.Values.At(i, t.number); math.IsNaN(v) {
			t.gaps++
		} else if count := t.codes[v]; count != nil {
			*count++
		} else if t.many = len(t.codes) == mostCodes && !t.certain; !t.many {
			t.codes[v], t.bytes = new(1), t.bytes+cellBytes
		}
	}
}

// coded reports whether a column of numbers has only a few, and those are whole.
func (t *tally) coded() bool {
	for v := range t.codes {
		if v != math.Trunc(v) || math.IsInf(v, 0) {
			return false
		}
	}
	return !t.many
}
