// Package metadata joins a sample sheet to the rows of a data set, by their labels.
package metadata

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// joined is a data set with the columns of a sheet as further labels.
type joined struct {
	matrix.Dataset
	key
	sheet   table.Cells
	rows    map[string]int // of the sheet, by their names
	carried []int          // the sheet's columns
	names   []string       // of all the labels
	log     *run.Log

	pending *matrix.Block // the first block, if it cannot be read again
	tally   *tally        // of this pass, until one has ended
}

// Join returns the named rows with the columns of a sheet after their own labels.
// The column of the sheet that names them is found, unless column is given.
func Join(ctx context.Context, name string, data matrix.Dataset, sheet table.Cells, column string, log *run.Log) (matrix.Dataset, error) {
	s := &search{Cells: sheet, schema: data.Schema(), columns: columns.Count(len(sheet.Rows[0])), named: column != ""}
	if len(s.schema.LabelNames) == 0 {
		return nil, fmt.Errorf("%s: its rows have no labels to look up in %s; name their column in Options.ID or, if the header names the samples, use Options.Transpose", name, sheet.Name)
	}
	s.dropDirectives()
	if s.named {
		if s.namedBelow(column) {
			s.dropFirstRow()
		}
		var err error
		if s.columns, err = columns.Find("MetadataKey", []string{column}, s.Rows[0], len(s.Rows[0])); err != nil {
			return nil, fmt.Errorf("%s: %w", sheet.Name, err)
		}
		if len(s.columns) != 1 {
			return nil, matrix.OptionErrorf("MetadataKey", "it takes one column, but %q is %d", column, len(s.columns))
		}
		s.byName = columns.Fold(s.Rows[0][s.columns[0]]) == columns.Fold(column)
	}
	j := &joined{Dataset: data, log: log}
	keys, err := j.findKeys(ctx, s)
	if err != nil {
		return nil, err
	}
	if len(s.labels[0]) == 0 {
		return data, nil // whoever reads it finds no rows
	}
	if keys == nil {
		return nil, s.mismatch()
	}
	if s.twoHeaders(keys[0]) {
		remark, err := s.settleHeaders(keys[0])
		if err != nil {
			return nil, err
		}
		log.Add(remark)
	}
	if j.key, j.rows, err = s.choose(keys); err != nil {
		return nil, err
	}
	j.sheet = s.Cells
	j.nameColumns(s)
	j.tally = new(tally)
	// A fit may never ask such a data set for its labels.
	if can := data.Abilities(); can.Index != nil && (can.Labels != nil || can.Rewind != nil) {
		if err := j.eachBlock(ctx, func(labels [][]string) (bool, error) { j.count(labels); return true, nil }); err != nil {
			return nil, err
		}
		j.report()
	}
	return j, nil
}

// findKeys reads labels until some match.
func (j *joined) findKeys(ctx context.Context, s *search) (keys []key, err error) {
	const enough, labelBytes = 1000, 80 // rows to choose by; and what one takes in a list and a set
	s.labels = make([][]string, len(s.schema.LabelNames))
	next, held := enough, 0
	err = j.eachBlock(ctx, func(labels [][]string) (more bool, err error) {
		for c, names := range labels {
			for _, name := range names {
				s.labels[c], held = append(s.labels[c], strings.Clone(name)), held+labelBytes+len(name)
			}
		}
		if err := run.Check(ctx, "matching the rows with "+s.Name, float64(held)); err != nil || len(s.labels[0]) < next {
			return true, err
		}
		keys, next = s.keys(false), 2*len(s.labels[0])
		return keys == nil, nil
	})
	for _, endings := range []bool{false, true} {
		if keys == nil && err == nil {
			keys = s.keys(endings)
		}
	}
	return keys, err
}

// eachBlock visits the labels from the first row on, and leaves the data set there.
// Of rows that come only once, it visits the first block.
func (j *joined) eachBlock(ctx context.Context, visit func(labels [][]string) (more bool, err error)) error {
	can := j.Dataset.Abilities()
	if can.Index != nil && can.Labels != nil {
		const step = 1 << 14
		for from, rows := 0, can.Index.Len(); from < rows; from += step {
			labels, err := can.Labels(from, min(from+step, rows))
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			if more, err := visit(labels); err != nil || !more {
				return err
			}
		}
		return nil
	}
	for more := true; more; {
		b, err := j.Dataset.Next(ctx)
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			more, err = visit(b.Labels)
		}
		if err != nil {
			return err
		}
		if can.Rewind == nil {
			j.pending, more = &b, false
		}
	}
	if can.Rewind == nil {
		return nil
	}
	return can.Rewind()
}

// nameColumns names the new labels, and says how the sheet was read.
func (j *joined) nameColumns(s *search) {
	header, how := s.Rows[0], ""
	if !s.hasHeader(j.key) {
		header, how = columns.Numbered("V", len(header)), ", which has no header"
	}
	j.names = slices.Clone(s.schema.LabelNames)
	taken := map[string]bool{}
	for _, name := range slices.Concat(j.names, s.schema.Names) {
		taken[name] = true
	}
	for c, name := range header {
		if c == j.column || !slices.ContainsFunc(s.Rows, func(row []string) bool { return row[c] != "" }) {
			continue
		}
		if name == "" {
			name = fmt.Sprint("V", c+1)
		}
		for taken[name] || columns.IsScore(name) {
			name += "_metadata"
		}
		j.carried, j.names, taken[name] = append(j.carried, c), append(j.names, name), true
	}
	if end, whose := j.labelEnd+j.columnEnd, "its names"; end != "" {
		if j.labelEnd != "" {
			whose = "the labels of the rows"
		}
		j.log.Add(matrix.Decision.Remark("metadata-ending", "%s: %s all end with %.60q, and were matched without it", s.Name, whose, end))
	}
	adds := "nothing"
	if j.carried != nil {
		adds = columns.List(j.names[len(s.schema.LabelNames):])
	}
	j.log.Add(matrix.Note.Remark("metadata-joined", "%s%s: its column %s matches the rows' label %s, and it adds %s",
		s.Name, how, columns.Name(header, j.column), columns.Name(j.names, j.label), adds))
}

func (j *joined) Schema() matrix.Schema {
	schema := j.Dataset.Schema()
	schema.LabelNames, schema.Joined = j.names, len(j.carried)
	return schema
}

// extend adds the sheet's columns to labels, unless they were left out.
func (j *joined) extend(labels [][]string) [][]string {
	if len(labels) == 0 {
		return labels
	}
	own, names := len(labels), labels[j.label]
	labels = slices.Clip(labels)
	for range j.carried {
		labels = append(labels, make([]string, len(names)))
	}
	for i, name := range names {
		if row, found := j.rows[bare(name, j.labelEnd)]; found {
			for c, column := range j.carried {
				labels[own+c][i] = j.sheet.Rows[row][column]
			}
		}
	}
	return labels
}

func (j *joined) Next(ctx context.Context) (b matrix.Block, err error) {
	if j.pending != nil {
		b, j.pending = *j.pending, nil
	} else {
		b, err = j.Dataset.Next(ctx)
	}
	if errors.Is(err, io.EOF) {
		j.report()
	}
	if err != nil {
		return b, err
	}
	j.count(b.Labels)
	b.Labels = j.extend(b.Labels)
	return b, nil
}

func (j *joined) Abilities() matrix.Abilities {
	can := j.Dataset.Abilities()
	if rewind := can.Rewind; rewind != nil {
		can.Rewind = func() error { j.restart(); return rewind() }
	}
	if can.Index != nil {
		can.Index = index{can.Index, j}
	}
	if read := can.Labels; read != nil {
		can.Labels = func(from, to int) ([][]string, error) {
			labels, err := read(from, to)
			return j.extend(labels), err
		}
	}
	if load := can.Load; load != nil {
		can.InMemory = false
		can.Load = func(ctx context.Context, limit int64) (matrix.Block, error) {
			b, err := load(ctx, limit)
			if err == nil {
				err = run.Check(ctx, "joining "+j.sheet.Name, 16*float64(b.Len())*float64(len(j.carried)))
			}
			if err != nil {
				return matrix.Block{}, err
			}
			j.restart()
			j.count(b.Labels)
			j.report()
			b.Labels = j.extend(b.Labels)
			return b, nil
		}
	}
	return can
}

type index struct {
	matrix.Index
	of *joined
}

func (x index) ReadRows(from, to int, scratch *[]byte) (matrix.Block, error) {
	b, err := x.Index.ReadRows(from, to, scratch)
	b.Labels = x.of.extend(b.Labels)
	return b, err
}
