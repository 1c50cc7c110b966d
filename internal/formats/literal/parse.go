package literal

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/eckart-go/eckart/internal/run"
)

const (
	decimal = `(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`
	factor  = `(?:(` + decimal + `)\*?)?(?:sqrt\((` + decimal + `)\)|√(` + decimal + `))|(` + decimal + `)`
)

var (
	// wrapping is what a language puts around a matrix, as in M = np.array(...);
	wrapping = run.Pattern(`^\s*(?:\w+\s*=\s*)?(?:(?:\w+\.)?(?:array|[mM]atrix|tensor)\b|\\begin\{\w?matrix\})?|(?:\\end\{\w?matrix\})?[\s;]*$`)
	// entry is a signed factor, perhaps over another. A factor is a number, perhaps times a root.
	entry = run.Pattern(`^([-+]?)(?:` + factor + `)(?: */ *(?:` + factor + `))?`)
)

// cell is one entry of a matrix.
type cell struct {
	value    float64
	fraction bool // it is not a plain number
}

// unwrap returns the entries, separators and brackets of a text.
func unwrap(text string) string {
	text = strings.NewReplacer("\uFEFF", "", "−", "-", "\r\n", "\n", "\r", "\n", `\\`, ";", "&", ",").Replace(text)
	return strings.TrimSpace(wrapping().ReplaceAllString(text, ""))
}

// parser collects the rows. One ends at a semicolon, at a closing bracket, and at the
// end of a line unless it has brackets of its own, as when NumPy folds it.
type parser struct {
	rows    [][]cell
	row     []cell
	closers []byte // of the brackets that are open
	depth   int    // of the entries, in brackets
	comma   bool   // the last token was one, inside a row
	// Some entries are parted by a comma alone, and some by space alone.
	tight, spaced bool
	looseSlash    bool // a fraction has spaces around its slash
}

// parse returns the rows of a typed matrix, which are of one length.
func parse(text string) ([][]cell, error) {
	var p parser
	for text = unwrap(text); text != ""; {
		used, err := p.token(text)
		if err != nil {
			return nil, fmt.Errorf("row %d: %w", len(p.rows)+1, err)
		}
		text = strings.TrimLeftFunc(text[used:], func(r rune) bool { return r != '\n' && unicode.IsSpace(r) })
	}
	switch p.endRow(); {
	case len(p.closers) > 0:
		return nil, fmt.Errorf("a %c is missing at the end", p.closers[len(p.closers)-1])
	case p.rows == nil:
		return nil, errors.New("it holds no numbers")
	case len(p.rows) == 1 && p.spaced && p.looseSlash:
		return nil, errors.New("a / between spaces may divide or end a row; put ; between the rows, and type a fraction as 1/3")
	}
	for i, row := range p.rows {
		if len(row) != len(p.rows[0]) {
			return nil, fmt.Errorf("the rows differ in length: row 1 has %d, and row %d has %d; put spaces or commas between the entries, and ; between the rows",
				len(p.rows[0]), i+1, len(row))
		}
	}
	return p.rows, nil
}

// Vector returns the entries of one typed row or column, or nil if the text is no such thing.
func Vector(text string) (vector []float64) {
	rows, err := parse(text)
	if err != nil || len(rows) > 1 && len(rows[0]) > 1 {
		return nil
	}
	for _, c := range slices.Concat(rows...) {
		vector = append(vector, c.value)
	}
	return vector
}

func (p *parser) endRow() {
	if p.row != nil {
		p.rows, p.row = append(p.rows, p.row), nil
	}
	p.comma = false
}

// token takes the first token of text, and returns its length.
func (p *parser) token(text string) (int, error) {
	switch c := text[0]; c {
	case '[', '(', '{':
		if p.row != nil {
			return 0, fmt.Errorf("a %c opens in the middle of it", c)
		}
		p.closers = append(p.closers, "])}"[strings.IndexByte("[({", c)])
	case ']', ')', '}':
		last := len(p.closers) - 1
		if last < 0 || p.closers[last] != c {
			return 0, fmt.Errorf("a %c closes no bracket", c)
		}
		p.closers = p.closers[:last]
		p.endRow()
	case ';':
		p.endRow()
	case '\n':
		if strings.Count(string(p.closers), "]") < 2 {
			p.endRow()
		}
	case ',':
		if p.comma || p.row == nil && (p.rows == nil || len(p.closers) == p.depth) {
			return 0, errors.New("an entry is empty; type 0 if that is meant")
		}
		p.comma = p.row != nil
		p.tight = p.tight || p.comma && len(text) > 1 && unicode.IsDigit(rune(text[1]))
	default:
		return p.entry(text)
	}
	return 1, nil
}

func (p *parser) entry(text string) (int, error) {
	ends := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;])}", r) }
	parts := entry().FindStringSubmatch(text)
	if parts == nil || len(parts[0]) < len(text) && strings.IndexFunc(text[len(parts[0]):], ends) != 0 {
		word := text
		if end := strings.IndexFunc(text, ends); end > 0 {
			word = text[:end]
		}
		return 0, fmt.Errorf("%.40q is not a number; type entries such as -2, 0.5, 1/3 or 1/sqrt(2)", word)
	}
	if p.rows == nil && p.row == nil {
		p.depth = len(p.closers)
	}
	if len(p.closers) != p.depth || len(p.closers)-strings.Count(string(p.closers), ")") > 2 {
		return 0, errors.New("its brackets are not those of a matrix, such as [[3, 2], [2, 6]]")
	}
	value := evaluate(parts[2:6]) / evaluate(parts[6:10])
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, fmt.Errorf("%.40q has no finite value", parts[0])
	}
	if parts[1] == "-" {
		value = -value
	}
	if p.spaced = p.spaced || p.row != nil && !p.comma; p.spaced && p.tight {
		return 0, errors.New("both commas and spaces part the entries; use one of them, and type decimals with a point, as in 1.5")
	}
	p.looseSlash = p.looseSlash || strings.Contains(parts[0], " / ")
	p.row, p.comma = append(p.row, cell{value, parts[1]+parts[5] != parts[0]}), false
	return len(parts[0]), nil
}

// evaluate returns the value of a factor from its groups, or 1 if it is absent.
func evaluate(groups []string) float64 {
	number := func(text string) float64 {
		if text == "" {
			return 1
		}
		value, _ := strconv.ParseFloat(text, 64) // infinite if it is out of range
		return value
	}
	return number(groups[0]+groups[3]) * math.Sqrt(number(groups[1]+groups[2]))
}
