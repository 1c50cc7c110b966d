package metadata

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/matrix"
)

// key pairs a label of the data with a column of the sheet.
type key struct {
	label, column int
	labelEnd      string // what all the labels end with, and the sheet's names do not
	columnEnd     string // and the reverse
	matches       int    // the distinct names that both have
	alike         bool   // the column has the label's name
}

// search looks for the key, among the labels of the first rows.
type search struct {
	table.Cells
	schema  matrix.Schema
	columns []int // of the sheet, that may be the key
	named   bool  // the options chose it
	byName  bool  // and did so by its name, or the first row is otherwise known to be a header
	labels  [][]string
}

// keys returns the pairs that match at all, the likeliest first. With endings set,
// one side may have an ending that the other lacks, if most names then match.
func (s *search) keys(endings bool) (found []key) {
	for label, names := range s.labels {
		distinct := setOf(names, "")
		// Other numbers than the ID, such as a sex of 1 or 2, match numbers by chance.
		numbers := !slices.ContainsFunc(names, func(name string) bool { return strings.Trim(name, "0123456789.-") != "" })
		identifies := label == s.schema.ID || !numbers && (len(distinct) == len(names) || s.named)
		labelEnd := sharedEnd(len(names), func(i int) string { return names[i] })
		for _, column := range s.columns {
			k := key{label: label, column: column, alike: columns.Fold(s.Rows[0][column]) == columns.Fold(s.schema.LabelNames[label])}
			if !identifies && !k.alike {
				continue
			}
			tries, least := []key{k}, 1
			if endings {
				tries, least = []key{k, k}, max(2, min(len(distinct), len(s.Rows)-1)/2+1)
				tries[0].labelEnd = labelEnd
				tries[1].columnEnd = sharedEnd(len(s.Rows)-1, func(i int) string { return s.Rows[i+1][column] })
			}
			for _, k := range tries {
				wanted := distinct
				if k.labelEnd != "" {
					wanted = setOf(names, k.labelEnd)
				}
				if k.matches = s.count(k, wanted); k.matches < least {
					continue
				}
				// A group that both sides have, such as a condition, names no row of the sheet.
				if label != s.schema.ID && !s.named {
					if _, err := s.index(k); err != nil {
						continue
					}
				}
				found = append(found, k)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b key) int {
		return cmp.Or(s.compare(a, b), prefer(a.label == s.schema.ID, b.label == s.schema.ID))
	})
	return found
}

func (s *search) compare(a, b key) int {
	return cmp.Or(prefer(a.alike && a.label == s.schema.ID, b.alike && b.label == s.schema.ID), cmp.Compare(b.matches, a.matches), prefer(a.alike, b.alike))
}

func prefer(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func setOf(names []string, end string) map[string]bool {
	set := map[string]bool{}
	for _, name := range names {
		if name = bare(name, end); name != "" {
			set[name] = true
		}
	}
	return set
}

func bare(name, end string) string {
	return columns.Composed(strings.TrimSuffix(strings.TrimSpace(name), end))
}

func (s *search) count(k key, wanted map[string]bool) int {
	met := map[string]bool{}
	for _, row := range s.Rows {
		if name := bare(row[k.column], k.columnEnd); wanted[name] {
			met[name] = true
		}
	}
	return len(met)
}

// sharedEnd returns what n names all end with, less any digits that it starts with,
// which may be the end of a number.
func sharedEnd(n int, name func(i int) string) (end string) {
	for i := range n {
		if i == 0 {
			end = name(0)
		}
		for !strings.HasSuffix(name(i), end) {
			end = end[1:]
		}
	}
	return strings.ToValidUTF8(strings.TrimLeft(end, "0123456789"), "")
}

// hasHeader reports whether the first row holds names: its key is no row's label,
// and none of its cells comes again below.
func (s *search) hasHeader(k key) bool {
	first := s.Rows[0]
	if k.alike || s.byName {
		return true
	}
	if setOf(s.labels[k.label], k.labelEnd)[bare(first[k.column], k.columnEnd)] {
		return false
	}
	for _, row := range s.Rows[1:] {
		for j, cell := range row {
			if cell != "" && cell == first[j] {
				return false
			}
		}
	}
	return true
}

// index returns the row of the sheet for each name. A row may be there twice.
func (s *search) index(k key) (map[string]int, error) {
	rows := make(map[string]int, len(s.Rows))
	first := 0
	if s.hasHeader(k) {
		first = 1
	}
	for i := first; i < len(s.Rows); i++ {
		name := bare(s.Rows[i][k.column], k.columnEnd)
		if other, met := rows[name]; met && !slices.Equal(s.Rows[i], s.Rows[other]) {
			return nil, fmt.Errorf("%s: lines %d and %d are both for %.60q, and differ; remove one, or name another column in Options.MetadataKey", s.Name, s.Lines[other], s.Lines[i], name)
		}
		if name != "" {
			rows[name] = i
		}
	}
	return rows, nil
}

// choose returns the best of some keys and its index, unless another as good would
// give a row other values.
func (s *search) choose(keys []key) (key, map[string]int, error) {
	best := keys[0]
	rows, err := s.index(best)
	if err != nil {
		return best, nil, err
	}
	for _, rival := range keys[1:] {
		if s.compare(best, rival) != 0 {
			break
		}
		others, err := s.index(rival)
		if err != nil || rival.column == best.column {
			continue
		}
		for i, name := range s.labels[best.label] {
			if rows[bare(name, best.labelEnd)] != others[bare(s.labels[rival.label][i], rival.labelEnd)] {
				return best, nil, &matrix.AmbiguityError{
					Saw:      fmt.Sprintf("%s has two columns that match the labels of the rows equally well, but in another order", s.Name),
					Readings: []matrix.Reading{s.reading(best), s.reading(rival)},
				}
			}
		}
	}
	return best, rows, nil
}

func (s *search) reading(k key) matrix.Reading {
	var names []string
	if s.hasHeader(k) {
		names = s.Rows[0]
	}
	return matrix.Reading{If: "column " + columns.Name(names, k.column) + " names the rows", Use: "Options.MetadataKey " + columns.Option(names, k.column)}
}

// mismatch returns the error for a sheet that has none of the labels.
func (s *search) mismatch() error {
	label := s.labels[s.schema.ID][0]
	var cells []string
	for _, j := range s.columns {
		for _, row := range s.Rows[min(1, len(s.Rows)-1):] {
			cells = append(cells, row[j])
		}
	}
	where, near := "no column has any", ""
	if s.named {
		where = "the column of Options.MetadataKey has none"
	}
	if nearest := columns.Nearest(label, cells); nearest != nil {
		near = fmt.Sprintf(" (nearest %.60q)", nearest[0])
	}
	return fmt.Errorf("%s: %s of the labels of the rows, such as %.60q%s; spell them alike, name the data's column in Options.ID or, if its header names the samples, use Options.Transpose",
		s.Name, where, label, near)
}
