package summary

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/matrix"
)

// unsafeRune reports whether a terminal could take r as a command, or turn the
// text around it.
func unsafeRune(r rune) bool {
	return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Printable escapes what is not safe to show of users' text.
func Printable(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if unsafeRune(r) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// page is a summary for a person. Whatever goes onto it is made printable.
type page struct{ text strings.Builder }

func (p *page) String() string { return p.text.String() }

// linef adds a line.
func (p *page) linef(format string, args ...any) {
	p.text.WriteString(Printable(fmt.Sprintf(format, args...)) + "\n")
}

// blank adds an empty line.
func (p *page) blank() { p.text.WriteString("\n") }

// table adds aligned rows. Column c is set to the left if align[c] is 'l', and
// to the right if it is 'r'; the last letter serves for any further columns.
func (p *page) table(align string, rows [][]string) {
	var widths []int
	for _, row := range rows {
		for c, cell := range row {
			if c == len(widths) {
				widths = append(widths, 0)
			}
			widths[c] = max(widths[c], displayWidth(Printable(cell)))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for c, cell := range row {
			cell = Printable(cell)
			pad := strings.Repeat(" ", widths[c]-displayWidth(cell))
			if align[min(c, len(align)-1)] == 'l' {
				line.WriteString(cell + pad + "  ")
			} else {
				line.WriteString(pad + cell + "  ")
			}
		}
		p.text.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
}

// displayWidth returns how many cells of a terminal text takes.
func displayWidth(text string) (cells int) {
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.Is(unicode.Mn, r):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			cells += 2
		default:
			cells++
		}
	}
	return cells
}

// abridge returns the rows of a long list that a summary shows: the first
// ones, an ellipsis and the last.
func abridge(n int, row func(i int) []string) [][]string {
	const head, tail = 10, 2
	var rows [][]string
	for i := 0; i < n; i++ {
		if i == head && n > 2*head {
			rows = append(rows, []string{"..."})
			i = n - tail
		}
		rows = append(rows, row(i))
	}
	return rows
}

// Shorten cuts a long name to what a table has room for.
func Shorten(name string) string { return cutTo(name, 40) }

func cutTo(name string, most int) string {
	if runes := []rune(name); len(runes) > most {
		return string(runes[:most-3]) + "..."
	}
	return name
}

// Number writes a value to seven digits.
func Number(v float64) string {
	if size := math.Abs(v); size >= 1e7 && size < 1e10 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 7, 64)
}

func percent(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

// accuracyLine names the engine and the worst of its error estimates.
func accuracyLine(solver matrix.Solver, errors []float64, values string) string {
	worst := 0.0
	for _, e := range errors {
		worst = max(worst, e)
	}
	return fmt.Sprintf("Solver: %s; the %s are within about %.1e", solver, values, worst)
}

// Files names the first few of some inputs.
func Files(names ...string) string {
	const shown = 3
	list := slices.Clone(names[:min(len(names), shown)])
	if at := slices.Index(list, "-"); at >= 0 {
		list[at] = "standard input"
	}
	if len(names) > shown {
		list = append(list, fmt.Sprintf("and %d more", len(names)-shown))
	}
	return strings.Join(list, ", ")
}

// Numbered returns the names prefix1 to prefixN, as tables of results have them.
func Numbered(prefix string, n int) []string { return columns.Numbered(prefix, n) }

func runningSum(values []float64) []float64 { return floats.CumSum(slices.Clone(values), values) }

// shares adds a table of components: for each, its own cells, then its share and the sum of those so far.
func (p *page) shares(header []string, shares []float64, cells func(i int) []string) {
	cumulative := runningSum(shares)
	p.table("lr", append([][]string{append(header, "cumulative")}, abridge(len(shares), func(i int) []string {
		return append(cells(i), percent(shares[i]), percent(cumulative[i]))
	})...))
}

// SharesOf divides values by a total, which may be 0. Rounding takes none above 1.
func SharesOf(values []float64, total float64) []float64 {
	shares := make([]float64, len(values))
	for i, v := range values {
		if total > 0 {
			shares[i] = min(1, v/total)
		}
	}
	return shares
}
