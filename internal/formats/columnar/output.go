package columnar

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/raw"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/matrix"
)

// Output is the columns that a schema's rows are written in: the labels, and then
// either the variables or one column of lists.
type Output struct {
	*raw.Output
	Names       []string
	Labels      []matrix.LabelType
	List, Fixed bool
}

// NewOutput returns the columns of a schema. Typed formats need their names to differ.
func NewOutput(schema matrix.Schema) (Output, error) {
	layout := schema.Layout
	o := Output{List: layout.Form == matrix.FormList || layout.Form == matrix.FormCell, Fixed: layout.Fixed}
	if o.Output = raw.OutputOf(schema, o.List); o.List {
		o.Names = table.ListHeader(schema)
		nameLabels(o.Names[:len(schema.LabelNames)])
	} else if o.Names = table.Header(schema); o.Names == nil {
		o.Names = columns.Numbered("V", schema.Cols)
	}
	for _, name := range schema.LabelNames {
		o.Labels = append(o.Labels, layout.Labels[name])
	}
	sorted := slices.Sorted(slices.Values(o.Names))
	for j := 1; j < len(sorted); j++ {
		if sorted[j] == sorted[j-1] {
			return o, fmt.Errorf("two columns would be named %q; rename one, or write CSV", sorted[j])
		}
	}
	return o, nil
}

// nameLabels names the labels that have none, as in a dump without a header.
func nameLabels(names []string) {
	for j, name := range names {
		if name == "" && len(names) == 1 {
			names[j] = "id"
		} else if name == "" {
			names[j] = fmt.Sprint("label", j+1)
		}
	}
}

// Width returns how many labels and numbers a row has.
func (o Output) Width() int { return len(o.Labels) + o.Cols }

// Null reports whether a row is written as a null list. A list of a fixed length is
// not, because Arrow's readers refuse that in Parquet.
func (o Output) Null(row []float64) bool { return !o.Fixed && table.AllMissing(row) }

// Label returns the bits of a label that is neither text nor empty: of an integer,
// of a float64, or 1 for true.
func (o Output) Label(column int, text string) (bits uint64, err error) {
	kind, own := o.Labels[column], table.TypeOfLabel(text)
	switch {
	case kind == matrix.LabelReal:
		if v, err := strconv.ParseFloat(text, 64); err == nil {
			return math.Float64bits(v), nil
		}
	case kind == matrix.LabelBoolean && text == "true":
		return 1, nil
	case kind == matrix.LabelBoolean && text == "false":
		return 0, nil
	case kind == matrix.LabelUnsigned && (own == kind || own == matrix.LabelInteger && text[0] != '-'):
		return strconv.ParseUint(text, 10, 64)
	case own == matrix.LabelInteger && (kind == own || kind == matrix.LabelInt32):
		if n, _ := strconv.ParseInt(text, 10, 64); kind == own || n == int64(int32(n)) {
			return uint64(n), nil
		}
	}
	return 0, fmt.Errorf("column %q is of type %s in the first rows, but a later one has %.40q; move that row to the top, or write JSON Lines or CSV", o.Names[column], kind, text)
}
