package columns

import (
	"fmt"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/matrix"
)

// CounterRows is how many rows [CheckFirstRows] looks at. A counter needs half as many.
const CounterRows = 20

// checkCounter stops at a first variable that numbers the rows under a name that
// does not say so: it may as well be a time or a dose. The function at gives a
// variable's value in one of the first rows.
func checkCounter(o options.Read, file string, names []string, variables []int, rows int, at func(row, variable int) float64) error {
	if names == nil || len(variables) < 3 || rows < CounterRows/2 || len(o.Columns) > 0 || o.Expect.Cols > 0 {
		return nil
	}
	counts := func(variable int) bool {
		return countsUp(rows, func(i int) float64 { return at(i, variable) })
	}
	if !counts(0) || counts(1) {
		return nil
	}
	return &matrix.AmbiguityError{
		Saw: fmt.Sprintf("%s: column %s counts up by one, like a row number", file, Name(names, variables[0])),
		Readings: []matrix.Reading{
			{If: "it numbers the rows", Use: "Options.ID " + Spell(names, variables[:1])},
			{If: "it is a measurement", Use: "Options.Columns " + Spell(names, variables)},
		},
	}
}
