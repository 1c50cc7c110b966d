package concept

import (
	"context"
	"fmt"
	"math"
	"regexp"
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

	personName = run.Pattern(`(?i)^(user|person|customer|client|member|visitor|buyer|reviewer)[ _.-]?(id|no|number|code|key|name|email)?$`)
	itemName   = run.Pattern(`(?i)^(item|product|sku|asin|isbn|article|stock|movie|film|song|track|book)[ _.-]?(id|no|number|code|key|name|title)?$`)
	idName     = run.Pattern(`(?i)(id|sku)$`)
	amountName = run.Pattern(`(?i)^([\w ]*[ _-])?(rating|stars|plays|quantity|qty)$`)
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

// widestList is the most columns of a table that may be taken for a list by its cells alone.
const widestList = 6

// listColumns is how a table could be read as a list.
type listColumns struct {
	row, column string
	values      []string // each column that could hold them
	events      bool     // the lines could be counted
}

// checkLayout stops at a table that seems to list one rating or event in each row.
func checkLayout(ctx context.Context, t matrix.Table) error {
	const longest = 200_000
	schema := t.Schema()
	t.Labels = t.Labels[:max(0, len(t.Labels)-schema.Joined)]
	width := schema.Cols + len(t.Labels)
	if schema.Sparse || schema.Rows < 2 || width < 2 || t.Names == nil && len(schema.Sources) == 0 {
		return nil
	}
	if width > widestList && !slices.ContainsFunc(t.LabelNames, personName().MatchString) && !slices.ContainsFunc(t.Names, personName().MatchString) {
		return nil
	}
	const rowBytes = 16*widestList + 100 // the codes and numbers, and a map
	n := min(schema.Rows, longest)
	if err := run.Check(ctx, "looking at the layout", rowBytes*float64(n)); err != nil {
		return err
	}
	var list *listColumns
	if width <= widestList {
		list = listByCells(t, n)
	}
	saw := fmt.Sprintf("the table has only %d columns, and two of them look like the IDs of a list of ratings", width)
	if named := listByNames(t, n); named != nil && (list == nil || list.row != named.row || list.column != named.column) {
		list, saw = named, fmt.Sprintf("the columns %q and %q look like the IDs of a list of ratings or events", named.row, named.column)
	}
	if list == nil {
		return nil
	}
	return &matrix.AmbiguityError{Saw: saw, Readings: append(list.readings(), matrix.Reading{If: "each column of numbers is an item", Use: "Options.Wide"})}
}

func (l *listColumns) readings() (all []matrix.Reading) {
	add := func(meaning string, names ...string) {
		if l.row == "" || l.column == "" {
			names = columns.Numbered("", len(names))
		}
		triplets := strings.Join(names, ",")
		if !shellSafe().MatchString(triplets) {
			triplets = "'" + strings.ReplaceAll(triplets, "'", `'\''`) + "'"
		}
		all = append(all, matrix.Reading{If: meaning, Use: "Options.Triplets " + triplets})
	}
	for _, value := range l.values {
		meaning := "each line gives a row, a column and a value"
		if len(l.values) > 1 {
			meaning += fmt.Sprintf(" in %q", value)
		}
		add(meaning, l.row, l.column, value)
	}
	if l.events {
		add("each line is an event of a row and a column", l.row, l.column)
	}
	return all
}

// listByNames finds a list among any number of other columns, as a shop exports its orders:
// one column is named for people and one for items, and both repeat.
func listByNames(t matrix.Table, n int) *listColumns {
	const mostValues = 3
	row, column := namedKey(t, n, personName()), namedKey(t, n, itemName())
	// A table with a row for each person may have a few of them twice.
	if !column.repeats() || !row.repeats() || 10*row.distinct > 9*n {
		return nil
	}
	list := &listColumns{row: row.name, column: column.name, events: true}
	for _, name := range t.Names {
		if len(list.values) < mostValues && amountName().MatchString(name) {
			list.values = append(list.values, name)
		}
	}
	return list
}

// namedKey returns, of the columns with such a name that could hold IDs, the one with the most.
func namedKey(t matrix.Table, n int, name *regexp.Regexp) (best field) {
	const grades = 11 // a column "film" of so few numbers may well hold ratings
	for c, cells := range t.Labels {
		if c < len(t.LabelNames) && name.MatchString(t.LabelNames[c]) {
			if f := newField(t.LabelNames, c, cells[:n]); f.distinct > best.distinct {
				best = f
			}
		}
	}
	for j := range t.Names {
		if !name.MatchString(t.Names[j]) {
			continue
		}
		cells, whole := make([]float64, n), true
		for i := range cells {
			if cells[i] = t.At(i, j); math.IsNaN(cells[i]) {
				cells[i] = 0 // such as a guest's order
			}
			whole = whole && cells[i] == math.Trunc(cells[i])
		}
		if f := newField(t.Names, j, cells); whole && f.distinct > best.distinct && (f.distinct > grades || idName().MatchString(f.name)) {
			best = f
		}
	}
	return best
}

// listByCells finds a list in a narrow table, whatever its columns are named.
func listByCells(t matrix.Table, n int) *listColumns {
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
	list := &listColumns{row: row.name, column: column.name, events: events}
	if !events {
		list.values = []string{fields[value].name}
	}
	return list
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
