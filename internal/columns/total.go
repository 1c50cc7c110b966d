package columns

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/matrix"
)

// TotalWords are what a sum is called.
var TotalWords = strings.Fields("total totals subtotal sum summe gesamt insgesamt totale totaal totalt somme suma итого 合計 合计")

// CheckFirstRows stops at a variable that the first rows show may be none: a
// total or a row number. The function at gives a variable's value in one of them.
func CheckFirstRows(o options.Read, file string, names []string, variables []int, rows int, at func(row, variable int) float64) error {
	if err := checkTotal(o, file, names, variables, min(rows, CounterRows), at); err != nil {
		return err
	}
	return checkCounter(o, file, names, variables, rows, at)
}

// checkTotal stops at a variable that is called a total, and is the sum of the
// variables next to it. Counted with them, it would be half of every row.
func checkTotal(o options.Read, file string, names []string, variables []int, rows int, at func(row, variable int) float64) error {
	if len(names) == 0 || o.KeepTotals || len(o.Columns) > 0 || o.Expect.Cols > 0 {
		return nil
	}
	for v, j := range variables {
		if !CallsTotal(names[j]) {
			continue
		}
		if parts := max(summed(v, -1, -1, rows, at), summed(v, 1, len(variables), rows, at)); parts > 0 {
			return &matrix.AmbiguityError{
				Saw: fmt.Sprintf("%s: column %s is the sum of the %d columns beside it", file, Name(names, j), parts),
				Readings: []matrix.Reading{
					{If: "it is no variable", Use: "Options.Exclude " + strings.Join(append(slices.Clone(o.Exclude), Spell(names, []int{j})), ",")},
					{If: "it is one", Use: "Options.KeepTotals"},
				},
			}
		}
	}
	return nil
}

// CallsTotal reports whether a word of a name is one of [TotalWords].
func CallsTotal(name string) bool {
	folded := strings.ToLower(name)
	for _, word := range TotalWords { // a table can have a million names, and few need splitting
		if strings.Contains(folded, word) && (slices.Contains(words(name), word) || slices.Contains(words(name), "row"+word+"s")) {
			return true
		}
	}
	return false
}

// summed returns the longest run of variables, going from a total by a step and
// stopping before end, that adds up to it in every row; or 0. A gap counts as 0.
func summed(total, step, end, rows int, at func(row, variable int) float64) (parts int) {
	const rounding, fewestRows, fewestParts = 1e-3, 3, 3
	sums := make([]float64, rows)
	for v, count := total+step, 1; v != end; v, count = v+step, count+1 {
		agree, differ := 0, false
		for i := range sums {
			if value := at(i, v); !math.IsNaN(value) {
				sums[i] += value
			}
			if want := at(i, total); math.Abs(sums[i]-want) > rounding*math.Abs(want) {
				differ = true
			} else if math.Abs(want) > 0 {
				agree++
			}
		}
		if !differ && agree >= fewestRows && count >= fewestParts {
			parts = count
		}
	}
	return parts
}
