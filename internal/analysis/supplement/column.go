package supplement

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

const (
	mostLevels = 2000 // categories in a column
	levelBytes = 200  // what one takes, beside its sums
	// fewCodes is up to how many different whole numbers may be codes for categories.
	fewCodes = 10
	// Empty names the category of the rows that have none.
	Empty = "(missing)"
)

// column is a supplementary column, and what the active rows have shown of it.
type column struct {
	label      int
	name       string
	categories bool // the options say so or, once it is settled, its cells do
	decimal    string
	na         []string
	answers    Answers // or nil

	levels []string       // the categories, once it is settled
	places map[string]int // of each cell among those

	cells                   map[string]*int // how often each occurs, for at most one more than mostLevels
	numbers, words, missing int
	dressed                 int // the words that are formatted numbers
	firstDressed            example
	largest                 float64
	fractions               bool
	word, grouped, comma    example // the first text, and the first numbers such as 1,234 and 1,5
	point                   bool    // some number has a decimal point
	infinite                example
}

// example is a cell, if its text is not empty.
type example struct {
	text string
	row  int
}

func (e *example) note(text string, row int) {
	if e.text == "" {
		*e = example{strings.Clone(text), row}
	}
}

var (
	mayBeGrouped = run.Pattern(`^[-+]?[1-9]\d{0,2},\d{3}$`)
	// formatted matches a number with a currency, a percent sign, separators or an accountant's minus.
	formatted = run.Pattern(`^[-+−(]?\p{Sc}?\p{Zs}?-?\d+([.,'’\p{Zs}]\d{3})*([.,]\d+)?\p{Zs}?[%\p{Sc})-]?$`)
)

// number reads a trimmed cell, which is NaN if it is missing.
func (c *column) number(text string) (v float64, ok bool) {
	if text == "" || columns.MissingWords()[text] || slices.Contains(c.na, text) {
		return math.NaN(), true
	}
	if !strings.ContainsAny(text[:1], "+-.,0123456789Ii") || strings.ContainsAny(text, "xX_") { // a failure to parse is slow
		return 0, false
	}
	if c.decimal != "." {
		text = strings.Replace(text, ",", ".", 1)
	}
	v, err := strconv.ParseFloat(text, 64)
	return v, err == nil
}

// cell returns a text as it is counted.
func cell(text string) string { return columns.Composed(strings.TrimSpace(text)) }

func (c *column) see(text string, row int) {
	if c.cells == nil {
		c.cells = map[string]*int{}
	}
	if count := c.cells[cell(text)]; count != nil {
		*count++
	} else if len(c.cells) <= mostLevels {
		c.cells[strings.Clone(cell(text))] = new(1)
	}
	text = strings.TrimSpace(text)
	switch v, ok := c.number(text); {
	case !ok:
		c.words++
		if c.word.note(text, row); strings.ContainsAny(text, "0123456789") && formatted().MatchString(text) {
			c.dressed++
			c.firstDressed.note(text, row)
		}
	case math.IsNaN(v):
		c.missing++
	case math.IsInf(v, 0):
		c.infinite.note(text, row)
	default:
		c.numbers++
		c.largest, c.fractions, c.point = max(c.largest, math.Abs(v)), c.fractions || v != math.Trunc(v), c.point || strings.Contains(text, ".")
		if strings.Contains(text, ",") {
			map[bool]*example{true: &c.grouped, false: &c.comma}[mayBeGrouped().MatchString(text)].note(text, row)
		}
	}
}

// settle decides whether the column holds numbers or categories.
func (c *column) settle(log *run.Log, source matrix.Dataset) error {
	has := func(e example) string { return fmt.Sprintf("the supplementary column %q has %.60q", c.name, e.text) }
	refuse := func(e example, problem string) error {
		return fmt.Errorf("%s: %w", source.Locate(e.row, -1), matrix.ShapeErrorf("%s, %s", has(e), problem))
	}
	asCategories := matrix.Reading{If: "it holds categories", Use: "Options.SupplementaryCategories " + strconv.Quote(c.name)}
	switch {
	case c.categories || c.answers != nil && c.answers.Categorical(c.name, len(c.cells)):
		return c.settleLevels()
	case 2*c.dressed > c.words:
		return refuse(c.firstDressed, "but in a label or a sample sheet only plain numbers are read; write it so or, if it is a category, use "+asCategories.Use)
	case c.words >= c.numbers && c.words > 0:
		return c.settleLevels()
	case c.words > 0:
		return &matrix.AmbiguityError{Saw: source.Locate(c.word.row, -1) + ": " + has(c.word) + " among its numbers", Readings: []matrix.Reading{
			{If: "that stands for no value", Use: "Options.NA " + strconv.Quote(c.word.text)}, asCategories}}
	case c.infinite.text != "":
		return refuse(c.infinite, "which is not finite; correct it, or leave it empty")
	case c.numbers == 0:
		return matrix.OptionErrorf("Supplementary", "column %q has no values in the rows of the fit", c.name)
	case c.grouped.text != "" && c.decimal == "" && (c.comma.text == "" || c.point):
		return refuse(c.grouped, "whose comma may mark decimals or thousands; give Options.Decimal , or write the numbers without separators")
	}
	if c.missing > 0 {
		log.Add(matrix.Decision.Remark("supplementary-gaps", "the supplementary column %q has %s, so its correlations are over the other rows", c.name, run.Counted(c.missing, "gap")))
	}
	if n := len(c.cells); !c.fractions && n > 2 && n <= fewCodes && c.numbers >= 3*n {
		log.Add(matrix.Decision.Remark("supplementary-codes", "the supplementary column %q has only %d different values, and is taken as numbers; if they are codes for categories, use %s", c.name, n, asCategories.Use))
	}
	c.cells = nil
	return nil
}

// settleLevels numbers the categories in the order of their names, or of their values.
func (c *column) settleLevels() error {
	if c.categories = true; len(c.cells) > mostLevels {
		return matrix.OptionErrorf("Supplementary", "column %q has over %s different values, which are too many for categories", c.name, run.Grouped(mostLevels))
	}
	var spelled map[string]string
	if c.answers != nil {
		spelled = c.answers.Spell(c.name, c.cells)
	}
	of := map[string][]string{} // the cells of each category
	for text := range c.cells {
		name := text
		if spelled != nil {
			name = spelled[text]
		}
		name = cmp.Or(name, Empty)
		of[name] = append(of[name], text)
	}
	c.levels, c.places, c.cells = slices.Sorted(maps.Keys(of)), map[string]int{}, nil
	if c.words == 0 {
		slices.SortStableFunc(c.levels, func(a, b string) int {
			x, _ := c.number(a)
			y, _ := c.number(b)
			return cmp.Compare(x, y)
		})
	}
	for i, name := range c.levels {
		for _, text := range of[name] {
			c.places[text] = i
		}
	}
	return nil
}
