package table

import (
	"fmt"
	"math"
	"slices"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/matrix"
)

// NumeralRows is how many cells of a column [NumeralsOf] should be given.
const NumeralRows = columns.NamingRows

// Numerals reads the numbers that a typed format stores as text, as a table's are read.
type Numerals struct {
	notation
	style style
}

// NumeralsOf returns the reader of a column that starts with some cells, or nil
// unless they are all numbers, with one currency or percent sign or none.
func NumeralsOf(opts options.Read, cells []string) (*Numerals, error) {
	s, surveys := &sample{opts: opts}, make([]survey, 1)
	if err := s.readOptions(); err != nil {
		return nil, err
	}
	v := &surveys[0]
	for _, cell := range cells {
		if v.add(&s.notation, []byte(cell), 0); v.words != nil && v.words.affix == (affix{}) {
			return nil, nil
		}
	}
	if s.undress(surveys); v.words != nil || v.numbers == 0 {
		return nil, nil
	}
	n := &Numerals{s.notation, s.styleOf(v, habits{})}
	n.style.affix = v.affix
	return n, nil
}

// Signed reports whether the numbers have a currency or percent sign. It is false for nil.
func (n *Numerals) Signed() bool { return n != nil && n.style.affix != nil }

// Describe gives a column of text the kind of its numerals, if it has any. Money
// and percentages are variables. Bare digits may be codes, and stay labels unless asked for.
func (n *Numerals) Describe(c *columns.Column) {
	if n.Signed() {
		c.Kind = columns.Number
	} else if n != nil {
		c.Kind, c.Numerals = columns.Countable, true
	}
}

// Value reads a cell. The caller adds the place to an error.
func (n *Numerals) Value(text []byte) (float64, error) {
	value, verdict := n.value(text, n.style)
	switch {
	case verdict == twoWays:
		return 0, fmt.Errorf("%s can be read two ways; name the decimal mark with Options.Decimal", quote(text))
	case verdict != fine:
		return 0, fmt.Errorf("%s is not a number like those above it", quote(text))
	case slices.Contains(n.naValues, value):
		return math.NaN(), nil
	}
	return value, nil
}

// NumeralRemarks tell what became of the columns of numbers that are stored as text.
func NumeralRemarks(file string, roles columns.Plan, of func(column int) *Numerals) (remarks []matrix.Remark) {
	p := &plan{names: roles.Names}
	if signed := slices.DeleteFunc(slices.Clone(roles.Variables), func(j int) bool { return !of(j).Signed() }); len(signed) > 0 {
		remarks = append(remarks, signsDropped(file, p.list(signed)))
	}
	if roles.Numerals != nil {
		remarks = append(remarks, matrix.Decision.Remark("numbers-as-labels", "%s: the numbers in %s are stored as text, and are read as labels; Options.Columns %s analyses them too",
			file, p.list(roles.Numerals), columns.Spell(p.names, slices.Sorted(slices.Values(slices.Concat(roles.Numerals, roles.Variables))))))
	}
	return remarks
}

func signsDropped(file, list string) matrix.Remark {
	return matrix.Decision.Remark("signs-dropped", "%s: read the numbers in %s as they are written, without their currency or percent sign", file, list)
}
