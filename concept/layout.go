package concept

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

var (
	valueName = run.Pattern(`(?i)^(.*[ _-])?(ratings?|stars|score|count|plays|value|weight)$`)
	timeName  = run.Pattern(`(?i)^(.*[ _-])?(time|timestamp|date|datetime|ts|at)$`)
	rowName   = run.Pattern(`(?i)^(user|person|customer|doc)`)
	lineName  = run.Pattern(`(?i)^(|id|index|unnamed.*|(rating|review).?id)$`)
	date      = run.Pattern(`^\d{1,4}[-/]\d\d?[-/]\d{1,4}\b`)
	shellSafe = run.Pattern(`^[\w.,-]+$`)
)

// field is a column of a narrow table, a label or a variable.
type field struct {
	name     string
	codes    []int // equal for equal cells
	distinct int
	pairs    float64   // of rows with equal cells
	numbers  []float64 // nil for a label
	label    bool
	key      bool // it could hold IDs
	clock    bool // it seems to hold times
}

func newField[T comparable](names []string, j int, cells []T) field {
	f := field{codes: make([]int, len(cells))}
	if names != nil {
		f.name = names[j]
	}
	index := map[T]int{}
	var counts []float64
	for i, cell := range cells {
		code, seen := index[cell]
		if !seen {
			code, index[cell], counts = len(counts), len(counts), append(counts, 0)
		}
		f.codes[i], f.pairs = code, f.pairs+counts[code]
		counts[code]++
	}
	f.distinct, f.clock = len(counts), timeName().MatchString(f.name)
	return f
}

// fieldsOf describes the first n rows of each column.
func fieldsOf(t matrix.Table, n int) (fields []field) {
	const earliest = 1e8 // in seconds since 1970
	for c, cells := range t.Labels {
		f := newField(t.LabelNames, c, cells[:n])
		f.clock = f.clock || date().MatchString(cells[0])
		f.label, f.key = true, !f.clock
		fields = append(fields, f)
	}
	_, cols := t.Dims()
	for j := range cols {
		cells := make([]float64, n)
		for i := range cells {
			cells[i] = t.At(i, j)
		}
		f, whole := newField(t.Names, j, cells), !slices.ContainsFunc(cells, func(v float64) bool { return v != math.Abs(math.Trunc(v)) })
		f.clock = f.clock || whole && j > 0 && j == cols-1 && slices.Min(cells) >= earliest && slices.Max(cells) < 3*slices.Min(cells)
		f.key, f.numbers = whole && !f.clock, cells
		fields = append(fields, f)
	}
	return fields
}

func (f field) repeats() bool { return f.pairs > 0 }

// widestList is the most columns of a table that may be taken for a list.
const widestList = 6

// checkLayout stops at a table that seems to list one rating in each row.
func checkLayout(ctx context.Context, t matrix.Table) error {
	const longest = 200_000
	schema := t.Schema()
	t.Labels = t.Labels[:max(0, len(t.Labels)-schema.Joined)]
	if width := schema.Cols + len(t.Labels); schema.Sparse || schema.Rows < 2 || width < 2 || width > widestList || t.Names == nil && len(schema.Sources) == 0 {
		return nil
	}
	const rowBytes = 16*widestList + 100 // the codes and numbers, and a map
	n := min(schema.Rows, longest)
	if err := run.Check(ctx, "looking at the layout", rowBytes*float64(n)); err != nil {
		return err
	}
	fields := fieldsOf(t, n)
	value := slices.IndexFunc(fields, func(f field) bool { return !f.label && valueName().MatchString(f.name) })
	clocked := slices.ContainsFunc(fields, func(f field) bool { return f.clock })
	keys := make([]int, 0, len(fields))
	for at, f := range fields {
		if f.key && at != value {
			keys = append(keys, at)
		}
	}
	// A list may have a column that numbers its lines.
	if len(keys) > 2 && !fields[keys[0]].repeats() && lineName().MatchString(fields[keys[0]].name) && fields[keys[0]].label {
		keys = keys[1:]
	}
	if len(keys) < 2 {
		return nil
	}
	row, column, named := fields[keys[0]], fields[keys[1]], value >= 0
	for at := len(fields) - 1; !named && at > keys[1]; at-- {
		if !fields[at].label && !fields[at].clock {
			value = at
		}
	}
	if rowName().MatchString(column.name) && row.label != column.label {
		row, column = column, row // labels come first, wherever the file has them
	}
	// With nothing but a time beside the two, each line may be an event.
	events := value < 0 && (len(fields) == 2 || len(fields) == 3 && clocked)
	if value < 0 && !events || !listed(row, column, named || clocked && (events || len(fields) == 4)) {
		return nil
	}
	names, meaning := []string{row.name, column.name}, "each line is an event of a row and a column"
	if !events {
		names, meaning = append(names, fields[value].name), "each line gives a row, a column and a value"
	}
	if row.name == "" || column.name == "" {
		names = columns.Numbered("", len(names))
	}
	triplets := strings.Join(names, ",")
	if !shellSafe().MatchString(triplets) {
		triplets = "'" + strings.ReplaceAll(triplets, "'", `'\''`) + "'"
	}
	return &matrix.AmbiguityError{
		Saw: fmt.Sprintf("the table has only %d columns, and two of them look like the IDs of a list of ratings", len(fields)),
		Readings: []matrix.Reading{
			{If: meaning, Use: "Options.Triplets " + triplets},
			{If: "each column of numbers is an item", Use: "Options.Wide"},
		},
	}
}

// listed reports whether two fields behave as the keys of a list: each repeats,
// but together they hardly do. hinted says that other columns suggest a list.
func listed(a, b field, hinted bool) bool {
	const telling, rare = 12, 0.1
	n := len(a.codes)
	both := make([]int, n)
	for i := range both {
		both[i] = a.codes[i]*b.distinct + b.codes[i]
	}
	joint := newField(nil, 0, both)
	switch {
	case a.label && b.label:
		return hinted || a.repeats() && b.repeats() && 2*joint.distinct > n
	case hinted:
		return a.repeats() && 2*joint.distinct > n
	}
	// So many pairs of rows would agree in both if the two were independent ratings.
	byChance := a.pairs * b.pairs / (float64(n) * float64(n-1) / 2)
	return byChance >= telling && joint.pairs <= rare*byChance || n > telling && 4*a.distinct <= n && inOrder(a.numbers, b.numbers)
}

// inOrder reports whether the pairs rise strictly, as those of a sorted list do.
func inOrder(a, b []float64) bool {
	if a == nil || b == nil {
		return false
	}
	for i := 1; i < len(a); i++ {
		if a[i] < a[i-1] || a[i] == a[i-1] && b[i] <= b[i-1] {
			return false
		}
	}
	return true
}
