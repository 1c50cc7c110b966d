package declared

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/internal/run"
)

var arffStart = run.Pattern(`^\x{FEFF}?(\s*%.*\n)*\s*(?i:@relation)\s`)

// BeginsARFF reports whether text starts as Weka's format does.
func BeginsARFF(head string) bool {
	return strings.Contains(head, "@") && arffStart().MatchString(head)
}

// arff holds the declarations of a file.
type arff struct {
	labels []bool
	zeros  [][]byte // what a sparse row means by leaving each attribute out
	cells  [][]byte
}

// The memory of an attribute: here, and with what the reader of tables takes for a column.
const keptBytes, attributeBytes = 80, 400

// OpenARFF reads Weka's format, dense or sparse. Nominal, string and date
// attributes are labels.
func OpenARFF(ctx context.Context, in source.Input, opts options.Read) (source.Reader, error) {
	l, err := newLines(ctx, in, opts.Encoding)
	if err != nil {
		return nil, err
	}
	a := new(arff)
	var header []byte
	held, refusal := 0.0, error(nil)
	for l.next() {
		s := &tokens{rest: l.Bytes()}
		switch keyword := strings.ToLower(string(s.next())); {
		case keyword == "" || keyword == "@relation":
		case keyword == "@attribute":
			// Declarations that do not fit are still counted, for a figure that is enough.
			held += float64(attributeBytes + 4*len(l.Bytes()))
			if refusal = cmp.Or(run.Check(ctx, "reading "+in.Name, held), refusal); refusal != nil {
				continue
			}
			header = append(appendQuoted(header, s.next()), ',')
			if err := a.declare(s); err != nil {
				return nil, in.LineError(l.number, err)
			}
		case refusal != nil:
			return nil, cmp.Or(run.Check(ctx, "reading "+in.Name, held+64<<20), refusal) // with room for the first rows
		case keyword == "@data" && header != nil:
			if err := run.Take(ctx, "reading "+in.Name, float64(keptBytes*len(a.labels)+2*len(header))); err != nil {
				return nil, err
			}
			l.rewrite = a.row
			return l.open(ctx, opts, header[:len(header)-1], table.Declared{Format: "ARFF", Separator: ",", Labels: a.labels})
		default:
			return nil, in.LineError(l.number, fmt.Errorf("%.40q stands where ARFF has @attribute; if this is a plain table, use Options.Format csv", keyword))
		}
	}
	return nil, in.Errorf("%w", cmp.Or(l.failure(), refusal, errors.New("it has no @data line")))
}

// declare reads the type of an attribute.
func (a *arff) declare(s *tokens) error {
	label, zero := true, []byte{}
	if s.take('{') {
		zero = bytes.Clone(s.next())
	} else {
		switch kind := strings.ToLower(string(s.next())); kind {
		case "numeric", "real", "integer":
			label, zero = false, []byte{'0'}
		case "string", "date":
		default:
			return fmt.Errorf("attributes of the type %.40q are not read; use numeric, nominal, string or date", kind)
		}
	}
	a.labels, a.zeros = append(a.labels, label), append(a.zeros, zero)
	return s.err
}

// row appends a line of data as CSV.
func (a *arff) row(dst, line []byte) ([]byte, error) {
	s := &tokens{rest: line}
	if s.done() {
		return dst, nil
	}
	a.cells = a.cells[:0]
	extra := 0
	if s.take('{') {
		for a.cells = append(a.cells, a.zeros...); !s.take('}'); s.take(',') {
			j, err := strconv.Atoi(string(s.next()))
			if err != nil || j < 0 || j >= len(a.cells) {
				return nil, fmt.Errorf("a sparse row needs pairs of an index from 0 to %d and a value, and then a }", len(a.cells)-1)
			}
			a.cells[j] = s.value()
		}
		s.take(',')
	} else {
		for ; !s.done() && s.rest[0] != '{' && s.rest[0] != '}'; s.take(',') {
			if value := s.value(); len(a.cells) < len(a.labels) {
				a.cells = append(a.cells, value)
			} else {
				extra++
			}
		}
	}
	switch {
	case s.err != nil:
		return nil, s.err
	case !s.done():
		return nil, fmt.Errorf("%.40q follows the values; a row's weight must be an attribute, for Options.Weights", s.rest)
	case len(a.cells)+extra != len(a.labels):
		return nil, fmt.Errorf("the row has %s, but the file declares %s", run.Counted(len(a.cells)+extra, "value"), run.Counted(len(a.labels), "attribute"))
	}
	for j, cell := range a.cells {
		switch {
		case a.labels[j] || bytes.ContainsAny(cell, ",\"\n"):
			dst = appendQuoted(dst, cell)
		case len(cell) == 0:
			dst = append(dst, "NA"...)
		default:
			dst = append(dst, cell...)
		}
		dst = append(dst, ',')
	}
	return dst[:len(dst)-1], nil
}

// tokens splits a line of ARFF.
type tokens struct {
	rest []byte
	err  error
}

// done reports whether only spaces or a comment are left.
func (s *tokens) done() bool {
	s.rest = bytes.TrimLeft(s.rest, " \t")
	return len(s.rest) == 0 || s.rest[0] == '%'
}

func (s *tokens) take(c byte) bool {
	if s.done() || s.rest[0] != c {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

// value is next for a cell, which is empty if it is a bare question mark.
func (s *tokens) value() []byte {
	bare := !s.done() && s.rest[0] == '?'
	if text := s.next(); !bare || len(text) > 1 {
		return text
	}
	return nil
}

// next returns a word, or what is between quotes.
func (s *tokens) next() (text []byte) {
	if s.done() {
		return nil
	}
	quote := s.rest[0]
	if quote != '\'' && quote != '"' {
		end := bytes.IndexAny(s.rest, " \t,{}%")
		if end < 0 {
			end = len(s.rest)
		}
		text, s.rest = s.rest[:end], s.rest[end:]
		return text
	}
	for at := 1; at < len(s.rest); at++ {
		c := s.rest[at]
		if c == quote {
			s.rest = s.rest[at+1:]
			return text
		}
		if c == '\\' && at+1 < len(s.rest) {
			at++
			if c = s.rest[at]; c == 'n' || c == 'r' || c == 't' {
				c = ' ' // a row stays on its line
			}
		}
		text = append(text, c)
	}
	s.rest, s.err = nil, errors.New("a quote is not closed")
	return nil
}
