package table

import (
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/chunk"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// hasNumber reports whether any cell of a record is a number.
func (p *plan) hasNumber(r record) bool {
	for _, cell := range p.cells(r) {
		if k, _ := p.classify(cell.text); k == numeral {
			return true
		}
	}
	return false
}

// onlyNotes reports whether text is a few lines, of which none is a row of data.
func (p *plan) onlyNotes(text []byte) bool {
	return chunk.CountLineEnds(text) < few && p.countData(text) == 0
}

// countData returns how many records of text would be read as observations.
func (p *plan) countData(text []byte) (rows int) {
	var b batch
	values := make([]float64, p.schema.Cols)
	for c := (cursor{dialect: p.dialect, text: text}); c.at < len(text); {
		r := c.record()
		b.labels.Truncate(0)
		if p.row(&cursor{dialect: p.dialect, text: r.text}, &b, values) == nil && !r.remark() && p.tally(r.text) == "" {
			valued := slices.ContainsFunc(values, func(v float64) bool { return !math.IsNaN(v) })
			rows += one(valued && !isSummary(b.labels.Columns(len(p.schema.LabelNames)), 0))
		}
	}
	return rows
}

// isSummary reports whether a label of a row says that it is no observation.
func isSummary(labels [][]string, row int) bool {
	return slices.ContainsFunc(labels, func(column []string) bool {
		return columns.IsSummaryWord(column[row]) || slices.Contains(tallies, column[row])
	})
}

// skippedData is the remark on so many rows of a footer that look like any other.
func skippedData(name string, rows int) matrix.Remark {
	return matrix.Decision.Remark("data-in-footer", "%s: Options.SkipFooter left out %s with the full shape of data", name, run.Counted(rows, "row"))
}

// findFooter notes the rows without a number that end a table which the sample holds whole.
func (s *sample) findFooter(p *plan, body []record) {
	const mostRows = 20
	for i := len(body) - 1; s.head.Whole && i > 0 && len(body)-i <= mostRows; i-- {
		for j, cell := range s.cells(body[i]) {
			if k, _ := s.classify(cell.text); k == numeral && j < s.width && p.columns[j].use == variable || s.affixOf(cell.text) != (affix{}) {
				return
			}
		}
		p.footerLine, p.footerRows = body[i].line, len(body)-i
	}
}
