package columns

import (
	"slices"
	"strconv"

	"github.com/eckart-go/eckart/internal/run"
)

// Distinctive returns which of some columns of labels tells the most rows apart,
// the first of equal ones, and how many different labels it has. It returns -1
// if none has any.
func Distinctive(columns [][]string) (best, most int) {
	best = -1
	for c, column := range columns {
		labels := map[string]bool{"": true}
		for _, label := range column {
			labels[label] = true
		}
		if len(labels)-1 > most {
			best, most = c, len(labels)-1
		}
	}
	return best, most
}

// NamingRows is how many first rows show what a column of labels names.
const NamingRows = 200

var (
	timeName = run.Pattern(`(?i)(^|[^a-z])(time|date|datetime|timestamp|ts|t)($|[^a-z])`)
	timeText = run.Pattern(`^(\d{4}[-/]\d\d|\d\d?:\d\d|\d\d?[./]\d\d?[./]\d\d)`)
)

func tellsTime(name string, cells []string) bool {
	return timeName().MatchString(name) || slices.ContainsFunc(cells, timeText().MatchString)
}

// Moments returns the label that names rows which are taken in their order, given
// the names of the labels and their first cells. It is a time if one tells most of the
// rows apart, or else id unless that is -1, or else the most distinctive label that does, or -1.
// After the first label, numbers count only if they rise: others are measurements, or start again in each group.
func Moments(names []string, first [][]string, id int) int {
	times, others := make([][]string, len(first)), make([][]string, len(first))
	for c, cells := range first {
		if c == 0 || !unorderedNumbers(cells) {
			others[c] = cells
		}
		if tellsTime(names[c], cells) {
			times[c] = cells
		}
	}
	if c, different := Distinctive(times); c >= 0 && 2*different > len(first[c]) {
		return c
	}
	if c, different := Distinctive(others); id < 0 && c >= 0 && 2*different > len(first[c]) {
		return c
	}
	return id
}

// unorderedNumbers reports whether most cells are numbers, and those do not rise.
func unorderedNumbers(cells []string) bool {
	var numbers []float64
	for _, cell := range cells {
		if v, err := strconv.ParseFloat(cell, 64); err == nil {
			numbers = append(numbers, v)
		}
	}
	return 2*len(numbers) > len(cells) && !slices.IsSorted(numbers)
}
