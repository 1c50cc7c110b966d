package columns

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/matrix"
)

// totalWords are what a sum is called.
var totalWords = strings.Fields("total totals subtotal sum summe gesamt insgesamt totale totaal totalt somme suma итого 合計 合计")

// CheckFirstRows stops at a variable that the first rows show may be none: a total, a row
// number, or a property beside a spectrum. The function at gives a variable's value in one of them.
func CheckFirstRows(o options.Read, file string, names []string, variables []int, rows int, at func(row, variable int) float64) error {
	const mostCells = 1 << 17
	rows = min(rows, CounterRows)
	if len(names) > 0 && !o.KeepTotals && len(o.Columns) == 0 && o.Expect.Cols == 0 {
		top := firstRows{min(rows, max(fewestAgreeing, mostCells/max(1, len(variables)))), len(variables), at}
		if v, how := top.findTotal(Pick(names, variables)); how != "" {
			return &matrix.AmbiguityError{
				Saw: fmt.Sprintf("%s: column %s is %s", file, Name(names, variables[v]), how),
				Readings: []matrix.Reading{
					{If: "it is no variable", Use: "Options.Exclude " + strings.Join(append(slices.Clone(o.Exclude), Spell(names, variables[v:v+1])), ",")},
					{If: "it is one", Use: "Options.KeepTotals"},
				},
			}
		}
	}
	if err := checkCounter(o, file, names, variables, rows, at); err != nil {
		return err
	}
	return checkCurve(o, file, names, variables, rows, at)
}

// firstRows is the top of a table's variables. In a sum, a gap counts as 0.
type firstRows struct {
	rows, cols int
	at         func(row, variable int) float64
}

const (
	// Rounding allows for totals that were taken before their parts were rounded.
	Rounding = 1e-3
	// fewestAgreeing rows, with fewestParts each, do not add up by chance.
	fewestAgreeing, fewestParts = 3, 3
)

// findTotal returns a variable that sums up others, and says how; or "". Counted with
// them, it would be half of every row. The less its name tells, the more its values must.
func (t firstRows) findTotal(names []string) (variable int, how string) {
	for v, name := range names {
		if !CallsTotal(name) {
			continue
		}
		total := t.suspect(v, IsSummaryWord(name))
		if parts := t.longestRun(total); parts >= fewestParts {
			return v, fmt.Sprintf("the sum of the %d columns beside it", parts)
		} else if IsSummaryWord(name) && (parts == 2 && t.cols == 3 || t.cols > fewestParts && t.covers(total)) {
			return v, "called a total, and is at least the sum of all the others"
		}
	}
	// Under names such as a, b, c or x1, x2, x3, the numbers are a plain matrix.
	if t.cols > fewestParts && t.rows >= 2*fewestAgreeing && slices.ContainsFunc(names, func(name string) bool { return len(name) > 1 }) && !differInNumber(names) {
		if v := t.halfOfEachRow(); v >= 0 {
			return v, fmt.Sprintf("the sum of the other %d columns", t.cols-1)
		}
	}
	return 0, ""
}

// suspect is a variable whose name calls it a total.
type suspect struct {
	variable int
	fewest   int     // rows that must agree
	step     float64 // what it may have been rounded to, or 0
}

// suspect describes a variable with such a name. If that is just Total, it needs less evidence:
// whole numbers may have been rounded, and the file may be one of many parts with a row or two.
func (t firstRows) suspect(variable int, plain bool) suspect {
	s := suspect{variable: variable, fewest: fewestAgreeing}
	if plain {
		s.fewest = max(1, min(s.fewest, t.rows))
	}
	for scale := 1.0; scale <= 1e6; scale *= 10 {
		fits := true
		for i := range t.rows {
			value := scale * t.at(i, variable)
			fits = fits && !(math.Abs(value-math.Round(value)) > 1e-6)
		}
		if fits {
			if plain || scale > 1 {
				s.step = 1 / scale
			}
			break
		}
	}
	return s
}

// slack returns how far a total may be from the sum of so many parts. A spreadsheet saves each
// number as it is shown, which may be off by half a step. Over a tenth of the total is no rounding.
func (s suspect) slack(total float64, parts int) float64 {
	total = math.Abs(total)
	return max(Rounding*total, min(s.step*float64(parts+1)/2, total/10))
}

// amounts returns the sum of a row, the place of its largest value and the next largest, unless a value is negative.
func (t firstRows) amounts(row int) (sum float64, largest int, second float64, ok bool) {
	most := 0.0
	for v := range t.cols {
		value := t.at(row, v)
		switch {
		case value < 0:
			return 0, 0, 0, false
		case math.IsNaN(value):
			continue
		case value > most:
			largest, most, second = v, value, most
		default:
			second = max(second, value)
		}
		sum += value
	}
	return sum, largest, second, true
}

// covers reports whether a variable is at least the sum of the others, as a total
// is once some rare species have been left out.
func (t firstRows) covers(total suspect) bool {
	agree := 0
	for i := range t.rows {
		sum, _, second, ok := t.amounts(i)
		if value := t.at(i, total.variable); !ok || value+total.slack(value, t.cols-1) < (1-Rounding)*(sum-value) {
			return false
		} else if second > 0 {
			agree++
		}
	}
	return agree >= fewestAgreeing
}

// halfOfEachRow returns the variable that is the sum of all the others, or -1. A row in which one
// other is nearly all of that is no evidence: so it is with two prices or times beside small numbers.
func (t firstRows) halfOfEachRow() int {
	total, agree := -1, 0
	for i := range t.rows {
		sum, largest, second, ok := t.amounts(i)
		value := t.at(i, largest)
		switch {
		case !ok || math.Abs(2*value-sum) > Rounding*value:
			return -1
		case !(second < 0.9*value):
		case total >= 0 && largest != total:
			return -1
		default:
			total, agree = largest, agree+1
		}
	}
	if agree < 2*fewestAgreeing {
		return -1
	}
	return total
}

// longestRun returns the most variables in a row that add up to a total. They
// lie to one side of it, perhaps beyond a few others, or around it.
func (t firstRows) longestRun(total suspect) (parts int) {
	const mostBetween = 8
	for between := range mostBetween + 1 {
		parts = max(parts, t.summed(total, total.variable-1-between, -1), t.summed(total, total.variable+1+between, 1))
	}
	return max(parts, t.summed(total, 0, 1))
}

// summed returns the longest run of variables, going from one by a step, that adds up to a total in every row; or 0.
func (t firstRows) summed(total suspect, from, step int) (parts int) {
	sums := make([]float64, t.rows)
	for v, count := from, 0; v >= 0 && v < t.cols; v += step {
		if v == total.variable {
			continue
		}
		agree, differ, passed := 0, false, false
		for i := range sums {
			if value := t.at(i, v); !math.IsNaN(value) {
				sums[i] += value
			}
			if want := t.at(i, total.variable); math.Abs(sums[i]-want) > total.slack(want, count+1) {
				differ, passed = true, passed || math.Abs(sums[i]) > math.Abs(want)
			} else if math.Abs(want) > 0 {
				agree++
			}
		}
		if count++; !differ && agree >= total.fewest {
			parts = count
		} else if passed && count > vocabulary { // among a few, negative parts may yet follow
			break
		}
	}
	return parts
}

// CallsTotal reports whether a word of a name is one for a sum.
func CallsTotal(name string) bool {
	folded := strings.ToLower(name)
	for _, word := range totalWords { // a table can have a million names, and few need splitting
		if strings.Contains(folded, word) && (slices.Contains(words(name), word) || slices.Contains(words(name), "row"+word+"s")) {
			return true
		}
	}
	return false
}
