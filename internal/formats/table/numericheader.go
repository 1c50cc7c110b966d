package table

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/matrix"
)

// cornerWords head a column of labels, and are unlikely to be labels themselves.
var cornerWords = strings.Fields(`id category name names rownames row.names index label sample samples sample_id sampleid
	subject gene genes gene_id probe country region state city user userid user_id item product date time wavelength`)

// firstRow is the evidence on whether a row of numbers holds names, such as
// years or wavelengths, or data.
type firstRow struct {
	columns []int     // the columns of numbers in which it has one
	values  []float64 // and those numbers
	quoted  bool      // they are all in quotes, and those below are not
	counts  bool      // they are written as whole numbers
	mirror  bool      // they run down the first column too, as in a symmetric matrix
	whole   bool      // they are written as whole numbers, and those below are not
	far     bool      // most lie far outside the range of their column
	years   bool      // they could be years, and those below could not
	sorted  bool      // they rise or fall, and rows below seldom do
	steps   bool      // they go by a constant step
	habit   bool      // and so do all the rows below
	apart   bool      // most are ten times the size of anything below, however few the rows
}

// findNumericHeader returns the index of a header that holds numbers, or -1.
func (f *finder) findNumericHeader(solid int, told bool) (int, error) {
	if solid > 0 && f.isShort(f.records[solid-1]) && f.hasRowNames(f.records[solid:]) {
		// A row that has lost a cell would still have its label, and not be all in quotes.
		above := f.records[solid-1]
		unlabelled := !f.numeric[0] && f.profiles[solid-1].numbers == f.count
		if unlabelled || bytes.Count(above.text, []byte{'"'}) == 2*above.width && above.width > 1 || told && above.width > 1 {
			return solid - 1, nil
		}
	}
	at := slices.IndexFunc(f.records, func(r record) bool { return f.fits(r) && r.filled > min(1, f.need-2) && f.mayBeHeader(r) })
	if told {
		return max(at, 0), nil
	}
	if solid > 0 && f.fits(f.records[solid-1]) && !f.records[solid-1].remark() {
		if p := f.profiles[solid-1]; p.words > 0 && p.numbers > 0 && p.unnamed == 0 {
			solid-- // names that are partly words have fewer numbers than data
		}
	}
	r, p := f.records[solid], f.profiles[solid]
	// Rows with fewer numbers come first in sparse data, and above a header only as titles.
	if solid+1 == len(f.records) || p.unnamed > 0 || solid > 0 && f.fits(f.records[solid-1]) && 2*f.records[solid-1].filled > f.need && f.profiles[solid-1].words == 0 {
		return -1, nil
	}
	e := f.weigh(r, f.records[solid+1:])
	n := len(e.values)
	if !e.quoted && (e.mirror && p.words == 0 || len(slices.Compact(slices.Sorted(slices.Values(e.values)))) < n) {
		return -1, nil
	}
	corner := f.cellOf(r, f.corner)
	odd := e.whole || e.far
	even := n > 2 && evenlySpaced(e.values)
	fromZero := n > 1 && e.values[0] == 0 && e.values[1] == 1 && (n == 2 || even)
	switch {
	case e.quoted, e.years,
		corner == nil && f.isIndex(f.records[solid+1:]) && (!f.numeric[f.corner] || odd || fromZero || even),
		slices.Contains(cornerWords, columns.Fold(string(corner))) && (e.counts || odd || e.sorted && n > 2),
		p.words > 0 && e.sorted && (odd || even && n > 3 || n >= 10),
		odd && (even || fromZero), e.sorted && n >= 10 && (odd || fromZero):
		f.Add(matrix.Decision.Remark("numeric-header", "%s: the numbers on %s are read as names; Options.Header no reads them as data", f.in.Name, f.lineName(r.line)))
		return solid, nil
	case e.sorted && (odd && n > 2 || even && n > 4 || n >= 10):
		return -1, f.askHeader(r, "has numbers in order")
	}
	return -1, nil
}

// doubt stops if the first row of a table without a header could well be one.
// Without labels it takes more, as a plain matrix may start with 1,2,3 or an outlier.
func (f *finder) doubt(body []record) error {
	if len(body) < 2 {
		return nil
	}
	r := body[0]
	e := f.weigh(r, body[1:])
	n, labelled := len(e.values), f.corner < f.width && !f.numeric[f.corner]
	if n == 0 || e.mirror && !labelled {
		return nil
	}
	distinct := len(slices.Compact(slices.Sorted(slices.Values(e.values))))
	corner := f.cellOf(r, f.corner)
	// A heading is seldom as long as the first label and the last, as a is beside b and z.
	heading := labelled && (len(corner) != len(f.cellOf(body[1], f.corner)) && len(corner) != len(f.cellOf(body[len(body)-1], f.corner)))
	countsFrom := func(start float64) bool { return e.steps && e.counts && e.values[0] == start && e.values[1] == start+1 }
	switch {
	case e.steps && !e.habit && (n > 2 && (labelled || countsFrom(0)) || heading && (countsFrom(0) || countsFrom(1))):
		return f.askHeader(r, "has evenly spaced numbers")
	case labelled && (e.whole || e.far || e.apart) && (distinct > 1 || n == 1 && e.far),
		e.whole && distinct == n && (e.far && n > 1 || n > 4):
		return f.askHeader(r, "is unlike the rows below")
	case labelled && e.counts && slices.Contains(cornerWords, columns.Fold(string(corner))):
		return f.askHeader(r, "begins like a header")
	}
	return nil
}

func (f *finder) askHeader(r record, why string) error {
	return ask(f.in.Name+", "+f.lineName(r.line), f.excerpt(r)+" "+why,
		choice("it holds the names of the columns", "Options.Header yes"), choice("it is a row of data", "Options.Header no"))
}

func (f *finder) mayBeHeader(r record) bool {
	bare, commented := f.uncomment(r)
	return !commented || bare.filled == f.need
}

// isIndex reports whether the first column has a different value in every row.
func (f *finder) isIndex(rows []record) bool {
	seen := map[string]bool{"": true}
	for _, r := range rows {
		text := string(f.cellOf(r, f.corner))
		if seen[text] {
			return false
		}
		seen[text] = true
	}
	return true
}

// weigh compares a row with the rows below it.
func (f *finder) weigh(r record, rows []record) firstRow {
	// Fewer rows than this have no range or habit to speak of.
	const enoughRows, mostRows = 5, 200
	e := firstRow{quoted: true, whole: true}
	for j, cell := range f.cells(r) {
		if k, value := f.classify(cell.text); j < f.width && f.numeric[j] && k == numeral {
			e.columns, e.values = append(e.columns, j), append(e.values, value)
			e.quoted = e.quoted && cell.quoted && !bytes.Contains(cell.text, []byte(f.sep))
			e.whole = e.whole && !bytes.ContainsAny(cell.text, ".,eE")
		}
	}
	n := len(e.values)
	if n == 0 {
		return firstRow{}
	}
	e.counts, e.mirror = e.whole, n > 2 && (len(rows) == n-1 || !f.head.Whole)
	low, high := slices.Repeat([]float64{math.Inf(1)}, n), slices.Repeat([]float64{math.Inf(-1)}, n)
	var cells, quoted, whole, years, sorted, stepped int
	var values []float64
	rows = rows[:min(len(rows), mostRows)]
	for i, row := range rows {
		values = values[:0]
		t := 0
		for j, cell := range f.cells(row) {
			if t == n || e.columns[t] != j {
				continue
			}
			if k, value := f.classify(cell.text); k == numeral {
				values = append(values, value)
				low[t], high[t] = min(low[t], value), max(high[t], value)
				quoted += one(cell.quoted)
				whole += one(!bytes.ContainsAny(cell.text, ".,eE"))
				years += one(value >= firstYear/2 && value <= lastYear*2)
			}
			t++
		}
		e.mirror = e.mirror && (i+1 >= n || len(values) > 0 && values[0] == e.values[i+1])
		cells += len(values)
		sorted += one(len(values) == n && monotone(values))
		stepped += one(len(values) == n && constantStep(values))
	}
	far, apart := 0, 0
	for t, value := range e.values {
		far += one(max(low[t]-value, value-high[t]) > 3*(high[t]-low[t]))
		apart += one(math.Abs(value) > 10*max(math.Abs(low[t]), math.Abs(high[t])))
	}
	e.steps, e.habit, e.apart = constantStep(e.values), stepped == len(rows), 2*apart > n
	span := math.Abs(e.values[n-1] - e.values[0])
	e.years = e.whole && n > 1 && monotone(e.values) && span <= 10*float64(n) &&
		slices.Min(e.values) >= firstYear && slices.Max(e.values) <= lastYear && (2*years < cells || span == float64(n-1) && n > 2 && sorted < len(rows))
	e.quoted = e.quoted && quoted == 0
	e.whole = e.whole && len(rows) >= enoughRows && 4*whole < cells
	e.far = len(rows) >= enoughRows && 2*far > n
	e.sorted = monotone(e.values) && (2*sorted < len(rows) || e.far || e.whole)
	return e
}

const firstYear, lastYear = 1800, 2200

func one(b bool) int {
	if b {
		return 1
	}
	return 0
}

func monotone(values []float64) bool {
	for i := 1; i < len(values); i++ {
		if (values[i]-values[i-1])*(values[1]-values[0]) <= 0 {
			return false
		}
	}
	return true
}

func constantStep(values []float64) bool {
	for i := 2; i < len(values); i++ {
		if step := values[1] - values[0]; !(math.Abs(values[i]-values[i-1]-step) <= 1e-9*math.Abs(step)) {
			return false
		}
	}
	return len(values) > 1 && values[0] != values[1]
}

// evenlySpaced allows for names that were rounded.
func evenlySpaced(values []float64) bool {
	step := (values[len(values)-1] - values[0]) / float64(len(values)-1)
	for i := 1; i < len(values); i++ {
		if !(math.Abs(values[i]-values[i-1]-step) < 0.05*math.Abs(step)) {
			return false
		}
	}
	return true
}
