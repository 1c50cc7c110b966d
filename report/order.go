package report

import (
	"math"

	"github.com/eckart-go/eckart/internal/columns"
)

// orderEvidence returns a sentence on why the order of the rows seems to be that of time,
// or "". It has the labels' names and cells, and the leading scores, of the first rows.
func orderEvidence(names []string, cells [][]string, scores [][2]float64) string {
	for c, name := range names {
		if columns.Chronological(name, cells[c]) {
			return "The rows are in the order of their times."
		}
	}
	if wanders(scores) {
		return "The rows are in the order of the data, which seems to matter, because each is close to the one before."
	}
	return ""
}

// wanders reports whether rows are mostly nearer to the row before than to the fourth
// before, by four standard errors of a sign test. Plain serial correlation would not do:
// rows that are merely sorted by group or by a variable have that too.
func wanders(scores [][2]float64) bool {
	const lag, errors = 4, 4
	var nearer, count float64
	for i := lag; i < len(scores); i++ {
		distance := func(j int) float64 { return math.Hypot(scores[i][0]-scores[j][0], scores[i][1]-scores[j][1]) }
		if near, far := distance(i-1), distance(i-lag); near < far {
			nearer, count = nearer+1, count+1
		} else if near > far {
			count++
		}
	}
	return nearer > count/2+errors*math.Sqrt(count)/2
}
