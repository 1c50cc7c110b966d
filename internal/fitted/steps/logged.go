package steps

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/matrix"
)

// guard stops steps that are for counts at values that are plainly logarithms. The
// zero value stops nothing.
type guard struct {
	On      bool
	Genes   bool   // the columns are known to be genes
	Wide    bool   // they are named, so many that they are of one kind, and about to be logged
	Shares  bool   // every row must have a count
	Subject string // the file
	Logged  string // the options that suit logarithms, if there are any
}

func guardOf(p matrix.Preprocess, schema matrix.Schema) guard {
	const mostMeasures = 1000
	logs, whole := p.Log1p || p.CLR || p.VST, p.Hellinger || p.CLR || p.VST
	g := guard{
		On:      p.Values == "" && (logs || whole || p.Normalize == matrix.NormTotal || p.MaxMito > 0 || p.TopVariable > 0 && p.VariableBy == matrix.ByDispersion),
		Subject: columns.Subject(schema), Genes: schema.Counts, Wide: logs && schema.Names != nil && schema.Cols > mostMeasures,
	}
	switch name := firstSet(option{"Hellinger", p.Hellinger}, option{"CLR", p.CLR}, option{"VST", p.VST}, option{"MaxMito", p.MaxMito > 0}); name {
	case "":
		g.Logged = "Options.Values logged"
	default:
		g.Logged = "Options.Values logged in place of Options." + name
	}
	return g
}

// Expect returns the check of the first new rows of a model. It stops at plain
// logarithms if the model takes counts, and the reverse, unless values says what they are.
func Expect(c matrix.Contract, values matrix.Values, schema matrix.Schema) (func(first matrix.Matrix) error, error) {
	p := Named(c.Steps)
	g := guardOf(p, schema)
	switch logged := c.Values == matrix.ValuesLogged; {
	case logged && values == matrix.ValuesCounts:
		return nil, matrix.OptionErrorf("Values", "the model was fitted to logged values, and does not know how they were made; "+
			"normalize and log these in the same way, or fit it to the counts")
	case g.On && values == matrix.ValuesLogged:
		return nil, matrix.OptionErrorf("Values", "the model takes counts, to which it applies its own steps; give it those, perhaps with Options.Layer")
	case logged && values == "":
		return g.checkLogged, nil
	}
	g.On, g.Logged = g.On && values == "" && c.Values == "", ""
	return func(first matrix.Matrix) error { return g.check(first, 0) }, CheckValues(values)
}

// checkLogged stops at rows of whole numbers.
func (g guard) checkLogged(m matrix.Matrix) error {
	rows, _ := positives(m)
	if all := slices.Concat(rows...); len(all) == 0 || len(slices.DeleteFunc(all, isWhole)) > 0 {
		return nil
	}
	return &matrix.AmbiguityError{
		Saw: g.Subject + "the model was fitted to logged values, and these are whole numbers, as counts are; " +
			"normalize and log them as the fit's were, or fit it to the counts",
		Readings: []matrix.Reading{{If: "they are logged", Use: "Options.Values logged"}},
	}
}

// Guarded is a [dataset.Change] that looks at the first rows before it applies its steps.
type Guarded struct {
	List  List
	Guard guard
}

// Change implements [dataset.Change].
func (g Guarded) Change(b matrix.Block, first int) (matrix.Block, error) {
	if err := g.Guard.check(b.Values, first); err != nil {
		return b, err
	}
	return g.List.Change(b, first)
}

// checkEmpty stops at a row of zeros, which has no composition.
func checkEmpty(m matrix.Matrix, first int) error {
	var values []float64
	for i := range dataset.SchemaOf(m).Rows {
		if _, values = dataset.StoredRow(values, m, i); !slices.ContainsFunc(values, func(v float64) bool { return v != 0 }) {
			return &matrix.CellError{Row: first + i, Problem: "begins a row with no count at all, which has no composition; Options.MinGenes 1 leaves such rows out"}
		}
	}
	return nil
}

// check looks at rows if they are the first, and at any for one that is empty.
func (g guard) check(m matrix.Matrix, first int) error {
	if g.Shares {
		if err := checkEmpty(m, first); err != nil {
			return err
		}
	}
	if !g.On || first > 0 {
		return nil
	}
	rows, negative := positives(m)
	stop := &matrix.AmbiguityError{}
	if g.Genes {
		stop.Readings = []matrix.Reading{{If: "another layer holds the counts", Use: "Options.Layer NAME"}}
	}
	switch saw := evidence(rows, g.Genes || g.Wide); {
	case negative && g.Genes:
		stop.Saw = g.Subject + "some values are negative, so the genes are scaled already, and the steps are for counts; these values need no preprocessing"
		return stop
	case negative || saw == "":
		return nil
	case g.Logged == "":
		stop.Saw = g.Subject + "the model takes counts, and these values seem to be logged already: " + saw
	default:
		stop.Saw = g.Subject + "the values seem to be logged already: " + saw
		stop.Readings = append(stop.Readings, matrix.Reading{If: "they are logged", Use: g.Logged})
	}
	stop.Readings = append(stop.Readings, matrix.Reading{If: "they are not logged", Use: "Options.Values counts"})
	return stop
}

// positives returns the sorted positive values of each of the first rows that have some.
func positives(m matrix.Matrix) (rows [][]float64, negative bool) {
	const most, enough = 16, 1 << 16
	n, _ := m.Dims()
	for i, seen := 0, 0; i < n && len(rows) < most && seen < enough; i++ {
		_, values := dataset.StoredRow(nil, m, i)
		if slices.ContainsFunc(values, func(v float64) bool { return v < 0 }) {
			return nil, true
		}
		if values = slices.DeleteFunc(values, func(v float64) bool { return !(v > 0) }); len(values) > 0 {
			slices.Sort(values)
			rows, seen = append(rows, values), seen+len(values)
		}
	}
	return rows, false
}

// evidence says why some rows must be logarithms, or returns "". Only for levels of
// expression is their range evidence enough.
func evidence(rows [][]float64, expression bool) string {
	const largest = 32 // a logarithm above this would be of over 4 billion
	var all []float64
	for _, row := range rows {
		all = append(all, row...)
	}
	fractions := len(slices.DeleteFunc(slices.Clone(all), isWhole))
	same := func(x float64) float64 { return x }
	if 2*fractions <= len(all) || slices.Max(all) > largest || multiples(rows, same) || spread(rows, same) < 1e-3 && len(rows) > 1 {
		return "" // counts, or counts that were only scaled
	}
	for _, base := range []float64{math.E, 2, 10} {
		undo := func(x float64) float64 { return math.Expm1(x * math.Log(base)) }
		if multiples(rows, undo) {
			return "undoing the logarithm gives whole multiples of each row's least value"
		}
		if len(rows) > 2 && spread(rows, undo) < min(1e-3, spread(rows, same)/30) {
			return "undoing the logarithm gives every row the same total"
		}
	}
	// Expression spans orders of magnitude, so its largest levels are far above the usual ones.
	const fewest, narrow = 100, 12
	slices.Sort(all)
	if most := all[len(all)-1]; expression && len(all) >= fewest && most > 2 && most < narrow*all[len(all)/2] {
		return "they are not whole numbers, and all are small"
	}
	return ""
}

func isWhole(x float64) bool { return x == math.Trunc(x) }

// multiples reports whether the small values of each row are, after a change, whole
// multiples of its least. By chance one in ten would be as near.
func multiples(rows [][]float64, change func(float64) float64) bool {
	const highest, near, fewest = 12.5, .05, 8
	tried, hits := 0, 0
	for _, row := range rows {
		unit, last := change(row[0]), 1.0
		for _, x := range row {
			ratio := change(x) / unit
			if ratio > highest {
				break
			}
			if ratio > last+2*near && !isWhole(x) {
				if tried, last = tried+1, ratio; math.Abs(ratio-math.Round(ratio)) < near {
					hits++
				}
			}
		}
	}
	return hits >= fewest && 10*hits >= 9*tried
}

// spread returns the range of the rows' totals after a change, relative to the largest.
func spread(rows [][]float64, change func(float64) float64) float64 {
	totals := make([]float64, len(rows))
	for i, row := range rows {
		for _, x := range row {
			totals[i] += change(x)
		}
	}
	return 1 - floats.Min(totals)/floats.Max(totals)
}
