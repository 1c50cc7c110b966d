package page

import (
	"math"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/internal/report/figure"
)

// Table is a card of text and numbers, whose first column names the rows. The page
// can sort it by any column.
type Table struct {
	Title  string
	Header []string
	Rows   [][]Cell
	Shaded bool // the numbers are comparable, and are shaded by their size
	Ranked bool // the rows are in descending order of the second column
	Wide   bool // it takes the page's whole width, as one of many columns always does
	Short  bool // it stands beside low charts, and shows half as many rows at first
}

// rowsAtFirst is how many rows of a table show until the reader asks for all.
const rowsAtFirst = 16

// Cell is an entry of a [Table].
type Cell struct {
	Text string
	Over bool // it is marked, as over a limit
}

// Text returns a cell of users' text.
func Text(text string) Cell { return Cell{Text: figure.Shorten(text, longestLabel)} }

// Whole returns a cell of a count or a row's number.
func Whole(n int) Cell { return Cell{Text: strconv.Itoa(n)} }

// Number returns a cell of so many significant digits, which is empty for NaN.
func Number(v float64, digits int) Cell {
	if math.IsNaN(v) {
		return Cell{}
	}
	return Cell{Text: figure.Round(v, digits)}
}

// Distance returns a cell that is marked if its value is over a limit.
func Distance(v, limit float64) Cell { return Cell{Text: figure.Round(v, 4), Over: v > limit} }

// Fixed returns a cell of so many decimals, unless that would be long.
func Fixed(v float64, decimals int) Cell {
	if !(math.Abs(v) < 1e7) || decimals > 7 {
		return Number(v, 3)
	}
	text := strconv.FormatFloat(v, 'f', decimals, 64)
	if strings.Trim(text, "-0.") == "" {
		text = strings.TrimPrefix(text, "-")
	}
	return Cell{Text: text}
}

// Cards returns the table, or nothing if it has no rows.
func (t Table) Cards(caption string) []Card {
	if len(t.Rows) == 0 {
		return nil
	}
	return []Card{{Views: []View{{Table: &t}}, Caption: caption, Wide: t.Wide || len(t.Header) > MaxAxes+1}}
}

// First returns the rows that a page without its script shows.
func (t *Table) First() [][]Cell { return t.Rows[:min(len(t.Rows), 60)] }
