package columns

import (
	"regexp"
	"slices"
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

// NamingRows is how many first rows [Moments] needs.
const NamingRows = 200

var (
	timeName = regexp.MustCompile(`(?i)(^|[^a-z])(time|date|datetime|timestamp|ts|t)($|[^a-z])`)
	timeText = regexp.MustCompile(`^(\d{4}[-/]\d\d|\d\d?:\d\d|\d\d?[./]\d\d?[./]\d\d)`)
)

// Moments returns the label that names rows which are taken in their order, given
// the names of the labels and their first cells. It is a time if one tells most of the
// rows apart, or else id unless that is -1, or else the most distinctive label that does, or -1.
func Moments(names []string, first [][]string, id int) int {
	times := make([][]string, len(first))
	for c, cells := range first {
		if timeName.MatchString(names[c]) || slices.ContainsFunc(cells, timeText.MatchString) {
			times[c] = cells
		}
	}
	if c, different := Distinctive(times); c >= 0 && 2*different > len(first[c]) {
		return c
	}
	if c, different := Distinctive(first); id < 0 && c >= 0 && 2*different > len(first[c]) {
		return c
	}
	return id
}
