package fitted

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/matrix"
)

// shown is how many unseen categories of a column a remark names.
const shown = 3

// answers turns rows of words and numbers into codes.
type answers struct {
	names []string
	books []*Codebook
	texts []int // the label that holds each column, or -1 if the numbers do
	na    []string
	bits  int // of the numbers

	mutex  sync.Mutex
	unseen [][]string // for each column, the first few in the order of the alphabet
}

// matchAnswers finds the columns of a contract with categories among the numbers and the labels.
func (b *Binding) matchAnswers(c matrix.Contract, schema matrix.Schema) error {
	a := &answers{names: c.Names, texts: slices.Repeat([]int{-1}, c.Cols), na: slices.Concat(c.NA, schema.NA), bits: 64, unseen: make([][]string, c.Cols)}
	if b.answers = a; schema.Element == matrix.Float32 {
		a.bits = 32
	}
	for _, categories := range c.Categories {
		a.books = append(a.books, NewCodebook(categories))
	}
	b.findCodes(c, schema)
	if numbered := columns.Numbered("V", schema.Cols); schema.Names == nil && slices.Contains(numbered, c.Names[0]) {
		schema.Names = numbered // as the fit named its own
	} else if schema.Names == nil && schema.Cols == c.Cols {
		b.from = columns.Count(c.Cols)
		b.Add(byPosition(c))
		return nil
	} else if schema.Names == nil {
		schema.Names = make([]string, schema.Cols)
	}
	places, err := columns.Pair(c.Names, slices.Concat(schema.Names, schema.LabelNames), false)
	if lacking := columns.Unpaired(c.Names, places); err == nil && lacking != nil {
		err = matrix.ShapeErrorf("the data lacks the columns %s", columns.List(lacking))
	}
	if err != nil {
		return err
	}
	for j, place := range places {
		if place < len(schema.Names) {
			continue
		}
		if a.books[j] == nil {
			return matrix.ShapeErrorf("column %q holds text, but the model takes numbers there", c.Names[j])
		}
		a.texts[j], places[j] = place-len(schema.Names), -1
	}
	b.from = places
	b.carryLabels(c, schema, places)
	return nil
}

// Rows is [Binding.Values] for a block, whose labels may hold categories.
func (b *Binding) Rows(block matrix.Block) (matrix.Matrix, error) {
	a := b.answers
	if a == nil {
		return b.Values(block.Values)
	}
	n, cols := block.Values.Dims()
	x, numbers := matrix.NewDense[float64](n, b.Cols, nil), make([]float64, cols)
	for i := range n {
		block.Values.CopyRow(numbers, i)
		for j, book := range a.books {
			var v float64
			if label := a.texts[j]; label >= 0 {
				v = a.code(j, block.Labels[label][i])
			} else if v = numbers[b.from[j]]; math.IsNaN(v) || slices.Contains(b.codes, v) {
				v = book.gap()
			} else if book != nil && v*0 == 0 {
				v = a.number(j, v)
			}
			x.Row(i)[j] = v
		}
	}
	return x, nil
}

// number returns the code of the category that a number spells.
func (a *answers) number(j int, v float64) float64 {
	var digits [24]byte
	if c, known := a.books[j].exact[string(strconv.AppendInt(digits[:0], int64(v), 10))]; known && v == math.Trunc(v) && math.Abs(v) < 0x1p53 {
		return a.books[j].codes[c]
	}
	return a.code(j, columns.NumberLabel(v+0, a.bits))
}

func (a *answers) code(j int, text string) float64 {
	v := a.books[j].code(text, a.na)
	if v != unknown {
		return v
	}
	text = Tidy(text)
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if at, found := slices.BinarySearch(a.unseen[j], text); !found && at <= shown {
		a.unseen[j] = slices.Insert(a.unseen[j], at, strings.Clone(text))
		a.unseen[j] = a.unseen[j][:min(len(a.unseen[j]), shown+1)]
	}
	return v
}

// Remarks say how the rows were matched, and which categories were not.
func (b *Binding) Remarks() []matrix.Remark {
	all, a := b.Log.Remarks(), b.answers
	if a == nil {
		return all
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for j, unseen := range a.unseen {
		if unseen == nil {
			continue
		}
		list := columns.List(unseen[:min(len(unseen), shown)])
		if len(unseen) > shown {
			list += " and others"
		}
		all = append(all, matrix.Warning.Remark("categories-unseen",
			"column %q has %s, which the model has no category for; a row with such an answer is placed by its other columns", a.names[j], list))
	}
	return all
}
