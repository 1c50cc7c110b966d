package metadata

import (
	"fmt"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// dropFirstRow makes the second row the header.
func (s *search) dropFirstRow() { s.Rows, s.Lines, s.byName = s.Rows[1:], s.Lines[1:], true }

// dropDirectives leaves out the lines below the header in which QIIME 2 declares the columns' types and gaps.
func (s *search) dropDirectives() {
	isDirective := func(cell string) bool { return strings.HasPrefix(columns.Fold(cell), "#q2:") }
	for len(s.Rows) > 2 && slices.ContainsFunc(s.Rows[1], isDirective) {
		s.Rows, s.Lines = slices.Concat(s.Rows[:1], s.Rows[2:]), slices.Concat(s.Lines[:1], s.Lines[2:])
	}
}

// namedBelow reports whether the second row has the name of a column, and the first has not.
func (s *search) namedBelow(name string) bool {
	_, err := columns.Find("", []string{name}, s.Rows[0], len(s.Rows[0]))
	return err != nil && len(s.Rows) > 2 && columns.NewIndex(s.Rows[1]).Find(name) != nil
}

// twoHeaders reports whether the second row is a header too: it names no row, and it either
// has the label's name or is unlike the rows below.
func (s *search) twoHeaders(k key) bool {
	const fewest = 2 // rows to tell a column's habits by
	if len(s.Rows) < 2+fewest {
		return false
	}
	labels := setOf(s.labels[k.label], k.labelEnd)
	if labels[bare(s.Rows[0][k.column], k.columnEnd)] || labels[bare(s.Rows[1][k.column], k.columnEnd)] {
		return false
	}
	second, body := s.Rows[1], s.Rows[2:]
	odd := s.isLabelName(k, second[k.column]) || second[k.column] == "" || s.Rows[0][k.column] == ""
	for j, cell := range second {
		if j == k.column || table.IsMissing([]byte(cell)) {
			continue
		}
		values, numbers := map[string]bool{}, true
		for _, row := range body {
			values[row[j]], numbers = true, numbers && (isNumber(row[j]) || table.IsMissing([]byte(row[j])))
		}
		if values[cell] || isNumber(cell) {
			return false
		}
		odd = odd || numbers || 2*len(values) <= len(body)
	}
	return odd
}

func isNumber(cell string) bool {
	return strings.ContainsAny(cell, "0123456789") && strings.Trim(cell, "0123456789+-.,eE") == ""
}

func (s *search) isLabelName(k key, cell string) bool {
	return cell != "" && columns.Fold(cell) == columns.Fold(s.schema.LabelNames[k.label])
}

// settleHeaders takes the names from the better of two header rows, and says so. That is the one
// with the label's name, or else with more names, as headings and units have fewer. It stops at a tie.
func (s *search) settleHeaders(k key) (matrix.Remark, error) {
	upper, lower, lines := s.Rows[0][k.column], s.Rows[1][k.column], slices.Clone(s.Lines[:2])
	lead := len(setOf(s.Rows[0], "")) - len(setOf(s.Rows[1], ""))
	switch {
	case s.byName || k.alike:
	case s.isLabelName(k, lower) || lead < 0:
		s.dropFirstRow()
		upper, lower, lines[0], lines[1] = lower, upper, lines[1], lines[0]
	case lead == 0 && upper != "" && lower != "" && upper != lower:
		stop := &matrix.AmbiguityError{Saw: fmt.Sprintf("%s seems to have two header rows, %s and %s", s.Name, columns.List(s.Rows[0]), columns.List(s.Rows[1]))}
		for i, name := range []string{upper, lower} {
			stop.Readings = append(stop.Readings, matrix.Reading{If: fmt.Sprintf("line %d has the names", lines[i]), Use: "Options.MetadataKey " + run.Word(name)})
		}
		return matrix.Remark{}, stop
	}
	cure := ""
	if lower != "" && lower != upper {
		cure = "; Options.MetadataKey " + run.Word(lower) + " takes the other"
	}
	s.byName = true
	return matrix.Decision.Remark("metadata-two-headers", "%s seems to have two header rows; the names are those of line %d (%s), not of line %d%s",
		s.Name, lines[0], columns.List(s.Rows[0]), lines[1], cure), nil
}
