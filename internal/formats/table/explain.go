package table

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/eckart-go/eckart/internal/formats/chunk"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// explain reads again a record that did not parse. It returns nil for a comment.
func (p *plan) explain(c *cursor, f *fault) *fault {
	r := c.record()
	if p.words { // a word with spaces is one cell
		vector := cursor{dialect: p.dialect, text: r.text}
		inner := max(0, len(bytes.Fields(vector.word()))-1)
		r.width, r.reach = r.width-inner, r.reach-inner
	}
	misfit := r.width < p.need || r.reach > len(p.columns)
	switch {
	case c.err != nil:
		return &fault{column: -1, problem: r.quoteError().Error(), quote: true}
	case r.remark() && !p.words && !p.sheet && (misfit && !missingWords[string(p.cellOf(r, 0))] && !p.startsWithLabel(r) || isComment(r.text)):
		return nil
	case f != ragged && !misfit:
		return f
	}
	if err := source.CheckText(r.text); err != nil {
		return &fault{column: -1, problem: err.Error()}
	}
	problem := fmt.Sprintf("the row %s has %s, but the table has %s", quote(bytes.TrimSpace(r.text)), run.Counted(r.width, "cell"), run.Counted(len(p.columns), "column"))
	short, unended := r.width < len(p.columns), !p.sheet && !lineEnd(r.text[len(r.text)-1])
	switch {
	case r.escapesQuotes() && !unended && !p.sheet:
		problem += "; " + doubleQuotes
	case short && unended:
		problem += cutShort
	case short:
		problem += "; add the missing cells"
	case p.sheet:
		problem += "; move what stands beside the table"
	default:
		problem += "; put quotes around text or numbers that hold the separator, or set Options.Delimiter"
	}
	return &fault{column: -1, problem: problem, short: short, cut: short && unended && p.hasNumber(r)}
}

const cutShort = "; the file ends there with no line end, so it looks cut short: fetch or write it again"

const doubleQuotes = `here it is unclear whether \" is a quote within a cell, so double such quotes; Spark's writer does so with its option escape set to "`

// escapesQuotes reports whether a record has a quote after a backslash, as Spark writes one by default.
func (r record) escapesQuotes() bool { return bytes.Contains(r.text, []byte(`\"`)) }

// quoteError describes a record with a quote that is not closed.
func (r record) quoteError() error {
	if r.escapesQuotes() {
		return errors.New("a quote opens a cell and is not closed at a cell's end; " + doubleQuotes)
	}
	if chunk.CountLineEnds(r.text) == 0 {
		return errors.New("a quote opens a cell and is not closed" + cutShort)
	}
	return errQuote
}

// startsWithLabel reports whether a record that starts with # may be a row
// whose label does, such as a colour.
func (p *plan) startsWithLabel(r record) bool {
	return p.columns[0].use != variable && r.width > 1 && !p.spaced()
}

func (p *plan) badNumber(j int, text []byte, v verdict) *fault {
	f := &fault{column: j}
	_, isDressed := dressing(bytes.TrimSpace(text))
	switch err := source.CheckText(text); {
	case err != nil:
		f.problem = err.Error()
	case v == twoWays:
		mark := "."
		if bytes.IndexByte(text, ',') >= 0 {
			mark = ","
		}
		f.problem = quote(text) + " can be read two ways"
		f.readings = []matrix.Reading{choice("the mark starts the decimals", "Options.Decimal %s", mark), choice("it groups digits", "Options.Thousands %s", mark)}
	case v == otherAffix:
		f.problem = quote(text) + " lacks the currency or percent sign of the cells above"
		f.readings = p.asideReadings(j)
	case v == otherMark:
		used := "point"
		if !p.columns[j].style.point {
			used = "comma"
		}
		f.problem = fmt.Sprintf("%s does not fit the decimal %s that the column is read with; correct the cell, or set Options.Decimal", quote(text), used)
	case p.triplets:
		f.text = string(text)
		f.problem = quote(text) + " is not a number; correct it, name it with Options.NA if it means no value, or check the order of Options.Triplets"
	case isDressed:
		return p.dressedFault(j, text)
	default:
		f.text = string(text)
		f.problem, f.readings = quote(text)+" is not a number", p.wordReadings(j, string(bytes.TrimSpace(text)))
	}
	return f
}

func (p *plan) dressedFault(j int, text []byte) *fault {
	return &fault{column: j, problem: quote(text) + " is not a plain number, and can be analysed only without its unit, bound or brackets", readings: p.asideReadings(j)}
}
