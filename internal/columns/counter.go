package columns

import (
	"fmt"
	"math"
	"slices"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/matrix"
)

// CounterRows is how many rows [CheckFirstRows] looks at. A counter needs half as many.
const CounterRows = 20

// checkCounter stops at a first variable that numbers the rows under a name that
// does not say so: it may as well be a time or a dose. It also stops at one that holds
// the wavelengths of spectra which are stored one to a column. The function at gives a
// variable's value in one of the first rows.
func checkCounter(o options.Read, file string, names []string, variables []int, rows int, at func(row, variable int) float64) error {
	if names == nil || len(variables) < 3 || rows < CounterRows/2 || len(o.Columns) > 0 || o.Expect.Cols > 0 {
		return nil
	}
	counts := func(variable int) bool {
		return countsUp(rows, func(i int) float64 { return at(i, variable) })
	}
	// moves reports whether a variable keeps to one direction, and within so many steps of a line.
	moves := func(variable int, within float64) bool {
		start := at(0, variable)
		step := (at(rows-1, variable) - start) / float64(rows-1)
		return !slices.ContainsFunc(Count(rows)[1:], func(i int) bool {
			value := at(i, variable)
			return !((value-at(i-1, variable))*step > 0 && math.Abs((value-start)/step-float64(i)) <= within)
		})
	}
	stop := func(saw, verb string, readings ...matrix.Reading) error {
		return &matrix.AmbiguityError{
			Saw: fmt.Sprintf("%s: column %s %s", file, Name(names, variables[0]), saw),
			Readings: append(readings,
				matrix.Reading{If: "it " + verb + " the rows", Use: "Options.ID " + Spell(names, variables[:1])},
				matrix.Reading{If: "it is a measurement", Use: "Options.Columns " + Spell(names, variables)}),
		}
	}
	const rounding = .01
	switch {
	case !o.Transpose && len(names) > 0 && scaleName().MatchString(names[variables[0]]) && moves(0, math.Inf(1)):
		return stop("is in order, like the scale of a spectrum", "names", matrix.Reading{If: "each other column is the spectrum of a sample", Use: "Options.Transpose"})
	case counts(0) && !counts(1):
		return stop("counts up by one, like a row number", "numbers")
	case o.Transpose && moves(0, rounding) && !moves(1, rounding):
		return stop("goes in even steps, as wavelengths or times do, and would become a sample", "names")
	}
	return nil
}
