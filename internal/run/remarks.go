package run

import (
	"slices"
	"strconv"

	"github.com/eckart-go/eckart/matrix"
)

// Log collects remarks, each once. Embed it.
type Log struct{ remarks []matrix.Remark }

// Add appends the remarks that are new.
func (l *Log) Add(remarks ...matrix.Remark) {
	for _, r := range remarks {
		if !slices.Contains(l.remarks, r) {
			l.remarks = append(l.remarks, r)
		}
	}
}

// Remarks returns the remarks so far.
func (l *Log) Remarks() []matrix.Remark { return slices.Clone(l.remarks) }

// Counted writes a number of things, such as "1 row" or "60,000 rows".
func Counted(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return Grouped(n) + " " + thing
}

// Percent writes a share to two significant digits, such as "0.35%" or "190%".
func Percent(share float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(100*share, 'g', 2, 64), 64) // it has just been written
	return strconv.FormatFloat(rounded, 'g', -1, 64) + "%"
}

// Grouped writes a count with commas.
func Grouped(n int) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}
