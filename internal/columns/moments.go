package columns

import (
	"slices"
	"strconv"

	"github.com/eckart-go/eckart/internal/run"
)

var (
	stepName  = run.Pattern(`(?i)(^|[^a-z])(year|month|week|day|hour|minute|second|step|cycle|epoch|frame|scan|run|batch|sequence)s?($|[^a-z])`)
	digitRuns = run.Pattern(`\d+`)
)

// Chronological reports whether a label shows that rows are in the order of time, given
// its name and its first cells. It holds times, or is named as a count of steps, and
// nearly always moves the same way when it changes, as it often does. So neither dates
// of birth nor a few years in order will do.
func Chronological(name string, cells []string) bool {
	const fewestChanges, steady = 5, .9 // a clock starts again at midnight
	if !tellsTime(name, cells) && !stepName().MatchString(name) {
		return false
	}
	// A date may start with its year, its day or its month.
	for _, order := range [][3]int{{0, 1, 2}, {2, 1, 0}, {2, 0, 1}} {
		var last []float64
		var rises, falls float64
		for _, cell := range cells {
			parts := numbersIn(cell, order)
			if parts == nil {
				continue
			}
			if way := slices.Compare(parts, last); last != nil && way > 0 {
				rises++
			} else if way < 0 {
				falls++
			}
			last = parts
		}
		if most := max(rises, falls); most >= fewestChanges && most >= steady*(rises+falls) {
			return true
		}
	}
	return false
}

// numbersIn returns the number that a cell is, or else those that it holds, the first three in an order.
func numbersIn(cell string, order [3]int) (parts []float64) {
	if v, err := strconv.ParseFloat(cell, 64); err == nil {
		return []float64{v}
	}
	for _, digits := range digitRuns().FindAllString(cell, -1) {
		v, _ := strconv.ParseFloat(digits, 64) // at worst infinite
		parts = append(parts, v)
	}
	if len(parts) >= len(order) {
		parts[0], parts[1], parts[2] = parts[order[0]], parts[order[1]], parts[order[2]]
	}
	return parts
}
