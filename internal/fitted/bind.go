package fitted

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Binding turns the rows of one schema into those that a contract asks for. It
// is safe for concurrent use.
type Binding struct {
	run.Log
	Cols       int      // of the rows that it gives
	LabelNames []string // likewise

	from   []int     // where each variable is, or nil if none moves
	moves  []int     // for dense rows that lack some variables: where each column goes
	factor float64   // by which values are multiplied, or 0
	codes  []float64 // that mean no value, and that the reader did not know of
	genes  *genes    // nil unless the rows are counts of other genes than the model's
	ids    []int     // the numeric columns that become labels

	alleles *Alleles // nil but for genotypes
	answers *answers // nil but for categories
}

// Bind checks rows of a schema against a contract.
func Bind(c matrix.Contract, schema matrix.Schema) (*Binding, error) {
	b := &Binding{Cols: c.Cols, LabelNames: schema.LabelNames}
	if c.Categories != nil {
		return b, b.matchAnswers(c, schema)
	}
	if c.Variants != nil && len(schema.Variants) == schema.Cols {
		return b, b.matchVariants(c, schema)
	}
	if c.Counts && schema.Picked && steps.WholeRows(steps.Named(c.Steps)) {
		return nil, matrix.ShapeErrorf("the model measures a cell by all its genes, and only those that were picked are at hand; read it without Options.Columns and Options.Exclude")
	}
	if err := b.matchPixels(c.Pixels, schema.Pixels); err != nil {
		return nil, err
	}
	var err error
	if schema.Names, err = NumberLike(c, schema.Names, schema.Genes); err != nil {
		return nil, err
	}
	from, err := b.matchColumns(c, schema)
	if err != nil {
		return nil, err
	}
	if b.from = from; !schema.Sparse && b.genes == nil && slices.Contains(from, -1) {
		b.moves = columns.Invert(from, schema.Cols)
	}
	if c.Names != nil && schema.Names == nil {
		b.Add(byPosition(c))
	}
	if columns.OtherField(c.Field, schema.Layout.List) {
		b.Add(matrix.Warning.Remark("field-differs", "the model was fitted to the lists in %q, and is given those in %q; its results hold only for vectors of the same kind",
			c.Field, schema.Layout.List))
	}
	b.findCodes(c, schema)
	unused := b.carryLabels(c, schema, from)
	if c.Partial && unused > 0 {
		b.Add(matrix.Decision.Remark("columns-unknown", "left out %s that the model does not have", run.Counted(unused, "column")))
	}
	return b, nil
}

func byPosition(c matrix.Contract) matrix.Remark {
	return matrix.Decision.Remark("matched-by-position", "the columns have no names, so they are taken to be the model's, in order: %s", columns.List(c.Names))
}

// findCodes notes the numbers that meant no value in the fit, and that the reader has let through.
func (b *Binding) findCodes(c matrix.Contract, schema matrix.Schema) {
	for _, text := range c.NA {
		if code, err := strconv.ParseFloat(text, 64); err == nil && !schema.Sparse && !slices.Contains(schema.NA, text) {
			if schema.Element == matrix.Float32 {
				code = float64(float32(code))
			}
			b.codes = append(b.codes, code)
		}
	}
}

// BindScores checks rows of a schema against the scores of a contract. They may
// be the first ones only, and are found by name if the schema has any of the names.
func BindScores(c matrix.Contract, schema matrix.Schema) (*Binding, error) {
	index, k := columns.NewIndex(schema.Names), 0
	for i, name := range c.Scores {
		if index.Find(name) != nil {
			k = i + 1
		}
	}
	b := &Binding{Cols: k, LabelNames: schema.LabelNames}
	if k == 0 {
		if at := slices.IndexFunc(schema.Names, columns.IsFirstScore); at >= 0 {
			return nil, matrix.ShapeErrorf("the column %s is a score of another kind of model; give this one's, which start with %s", schema.Names[at], c.Scores[0])
		}
		if b.Cols = schema.Cols; schema.Names != nil {
			b.Add(matrix.Decision.Remark("matched-by-position", "no column is named %s, so the columns are taken as the scores, in order", c.Scores[0]))
		}
		return b, nil
	}
	last := c.Scores[len(c.Scores)-1]
	prefix := strings.TrimRight(last, "0123456789")
	if count, _ := strconv.Atoi(last[len(prefix):]); index.Find(fmt.Sprint(prefix, count+1)) != nil {
		return nil, matrix.ShapeErrorf("there is a column %s%d, but the model has %s; are these its scores?", prefix, count+1, run.Counted(count, "component"))
	}
	from, err := columns.Match(c.Scores[:k], k, schema.Names, schema.Cols)
	if err != nil {
		return nil, err
	}
	b.from = from
	if unused := b.carryLabels(c, schema, from); unused > 0 {
		b.Add(matrix.Decision.Remark("columns-unknown", "left out %s beside the scores; Options.ID keeps a numeric column as a label", run.Counted(unused, "numeric column")))
	}
	return b, nil
}

func (b *Binding) matchPixels(want, have matrix.PixelLayout) error {
	describe := func(l matrix.PixelLayout) string {
		return fmt.Sprintf("%d x %d pixels and %s", l.Width, l.Height, run.Counted(l.Channels, "channel"))
	}
	if want.Width > 0 && have.Width > 0 && describe(want) != describe(have) {
		return matrix.ShapeErrorf("the pictures have %s, but the model's had %s; save them alike", describe(have), describe(want))
	}
	if want.Bits > 0 && have.Bits > 0 && want.Bits != have.Bits {
		b.factor = want.Peak() / have.Peak()
		b.Add(matrix.Decision.Remark("pixels-converted", "the pictures have %d bits, and are brought to the model's %d", have.Bits, want.Bits))
	}
	return nil
}

// matchColumns returns where each variable is among the schema's, -1 for one that
// may be absent and is, or nil if nothing has to move.
func (b *Binding) matchColumns(c matrix.Contract, schema matrix.Schema) ([]int, error) {
	shift := 0
	switch {
	case c.IndexBase == matrix.FromOne && schema.IndexBase == matrix.FromZero:
		return nil, matrix.ShapeErrorf("its indices count from 0, but those of the model's data counted from 1; if they too counted from 0, fit again with Options.Format libsvm0")
	case c.IndexBase == matrix.FromZero && schema.IndexBase == matrix.FromOne:
		if shift = 1; !schema.Elastic {
			return nil, matrix.ShapeErrorf("its indices were taken to count from 1, but the model's count from 0; read it with the model's contract in Options.Expect")
		}
	}
	switch cols := schema.Cols + shift; {
	case schema.Elastic && (cols < c.Cols || cols == c.Cols && shift > 0):
		return columns.Invert(columns.Count(cols)[shift:], c.Cols), nil
	case (c.Names != nil || schema.Places != nil) && schema.Names == nil && !schema.Sparse && cols > c.Cols:
		turn := ""
		if cols > 2*c.Cols && !schema.Transposed {
			turn = "; if each row of the file is a variable, use Options.Transpose"
		}
		return nil, matrix.ShapeErrorf("the data has %d numeric columns, but %d are needed, and no header says which; add one, or name the others by position with Options.ID%s", cols, c.Cols, turn)
	case c.Counts && c.Names != nil && schema.Names != nil && !slices.Equal(c.Names, schema.Names):
		return b.matchGenes(c, schema)
	case !c.Partial || c.Names == nil || schema.Names == nil || slices.Equal(c.Names, schema.Names):
		return columns.Match(c.Names, c.Cols, schema.Names, cols)
	}
	// The names of sparse columns are IDs, which can differ by case alone.
	from, err := columns.Pair(c.Names, schema.Names, schema.Sparse)
	switch absent := len(columns.Unpaired(c.Names, from)); {
	case absent == c.Cols:
		return nil, matrix.ShapeErrorf("it has none of the model's columns, which are %s", columns.List(c.Names))
	case absent > 0 && !schema.Sparse:
		b.Add(matrix.Decision.Remark("columns-absent", "the file lacks %s of the model, taken as unrated", run.Counted(absent, "column")))
	}
	return from, err
}

// carryLabels finds the contract's labels among the numeric columns that are no
// variables, and returns how many are neither.
func (b *Binding) carryLabels(c matrix.Contract, schema matrix.Schema, from []int) (unused int) {
	if from == nil || schema.Names == nil {
		return 0
	}
	labels := columns.NewIndex(c.LabelNames)
	for j, variable := range columns.Invert(from, schema.Cols) {
		switch name := schema.Names[j]; {
		case variable >= 0:
		case name == "" || labels.Find(name) == nil:
			unused++
		default:
			b.ids, b.LabelNames = append(b.ids, j), append(slices.Clip(b.LabelNames), name)
			b.Add(matrix.Decision.Remark("label-from-numbers",
				"the label %q was read as numbers, which have no leading zeros; the model's contract in Options.Expect keeps its text", name))
		}
	}
	return unused
}

// Values returns the rows of x as the contract has them.
func (b *Binding) Values(x matrix.Matrix) (matrix.Matrix, error) {
	if b.alleles != nil {
		return b.alleles.values(x), nil
	}
	if b.codes != nil {
		wide := dataset.Widen(1, x)
		for i, v := range wide.Data {
			if slices.Contains(b.codes, v) {
				wide.Data[i] = math.NaN()
			}
		}
		x = wide
	}
	if b.genes != nil {
		return b.genes.sample(x, b.from), nil
	}
	if n, _ := x.Dims(); b.moves != nil {
		return dataset.Move(x, nil, b.moves, n, b.Cols, true)
	}
	if b.from != nil {
		x = dataset.Pick(x, b.from)
	}
	if b.factor == 0 {
		return x, nil
	}
	wide := dataset.Widen(1, x)
	blas.Scale(b.factor, wide.Data)
	return wide, nil
}

// Labels returns the labels of a block whose first row is row first of the data.
func (b *Binding) Labels(block matrix.Block, first int) ([][]string, error) {
	labels := slices.Clip(block.Labels)
	for _, j := range b.ids {
		column := make([]string, block.Len())
		for i := range column {
			v := block.Values.At(i, j)
			if math.Abs(v) >= 1<<53 {
				return nil, &matrix.CellError{Row: first + i, Column: j, Value: v,
					Problem: "is a label with more digits than a number keeps; read it with the model's contract in Options.Expect"}
			}
			column[i] = columns.NumberLabel(v, 64)
		}
		labels = append(labels, column)
	}
	return labels, nil
}

// Blame moves the cell that err names, if any, from the Values of a block whose
// first row is row first to its place in the data.
func (b *Binding) Blame(err error, first int) error {
	if cell, ok := errors.AsType[*matrix.CellError](err); ok {
		if cell.Row += first; b.answers != nil && cell.Column >= 0 && b.answers.texts[cell.Column] >= 0 {
			cell.Label = b.answers.names[cell.Column]
		} else if b.from != nil && cell.Column >= 0 {
			cell.Column = b.from[cell.Column]
		}
	}
	return err
}
