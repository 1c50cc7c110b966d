package model

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

// Parts are the pieces of one data set.
type Parts struct {
	Earlier *pca.Summary // of rows that came before, or nil
	Files   []string     // saved summaries and data files, in any mix
	// Read is for the data files. If the parts have their lists under different names,
	// its Field must give those, as in "body,text".
	Read format.Options
	// Open, if not nil, opens the data files in place of [format.Open]. The caller
	// then closes them.
	Open func(opts format.Options, names ...string) (matrix.Dataset, error)
}

// ErrNothingToRead is the cause of the error for [Parts] that have options for
// reading, but only summaries, whose columns were settled when they were made.
var ErrNothingToRead = errors.New("the options for reading do not apply to a summary")

// Summarize returns the summary of all the parts, which [pca.FitSummary] takes. The
// rows of the data files are read once, and are treated as those of the summaries
// were. The remarks are those that the summary does not keep.
func Summarize(ctx context.Context, parts Parts, opts pca.Options) (total *pca.Summary, remarks []matrix.Remark, err error) {
	var saved, files []string
	for _, name := range parts.Files {
		if IsSummary(name) {
			saved = append(saved, name)
		} else {
			files = append(files, name)
		}
	}
	sum := sum{total: parts.Earlier, first: "the earlier rows", named: parts.Read.Field}
	for i, name := range saved {
		if slices.Contains(saved[:i], name) {
			remarks = append(remarks, matrix.Warning.Remark("file-repeated", "the rows of %s count twice, as it is given again", name))
		}
		file, err := ReadFile(name)
		if part, _ := file.Content.(*pca.Summary); err == nil {
			err = sum.addSaved(name, part)
		}
		if err != nil {
			return nil, remarks, err
		}
	}
	if sum.total != nil {
		if opts, err = sum.total.Complete(opts); err != nil {
			return nil, remarks, fmt.Errorf("%s: %w", sum.first, err)
		}
		parts.Read.Expect.Coding = sum.total.Contract().Coding
	}
	if files == nil && sum.others != nil { // the option had its use
		parts.Read.Field = ""
	}
	switch {
	case files == nil && saved != nil && choosesColumns(parts.Read):
		return nil, remarks, fmt.Errorf("%s: %w", saved[0], ErrNothingToRead)
	case files == nil && sum.total != nil:
		return sum.total, remarks, nil
	}
	part, err := parts.summarize(ctx, files, &sum, opts)
	if err == nil {
		err = sum.add(files[0], part)
	}
	if err != nil {
		return nil, remarks, err
	}
	return sum.total, remarks, nil
}

// choosesColumns reports whether any option says what is read, and not just with what means.
func choosesColumns(o format.Options) bool {
	o.Expect, o.Stdin, o.Threads, o.Memory, o.OnePass = matrix.Contract{}, nil, 0, 0, false
	return !reflect.ValueOf(o).IsZero()
}

// summarize reads data files, if they may be added to a sum.
func (p Parts) summarize(ctx context.Context, files []string, sum *sum, opts pca.Options) (*pca.Summary, error) {
	read := func(rows matrix.Dataset) (*pca.Summary, error) {
		if err := sum.admit(files[0], rows.Schema().Layout.List, p.Read.Field != "" || len(p.Read.Columns) > 0); err != nil {
			return nil, err
		}
		return pca.Summarize(ctx, rows, opts)
	}
	if p.Read.OnePass = true; p.Open != nil {
		rows, err := p.Open(p.Read, files...)
		if err != nil {
			return nil, err
		}
		return read(rows)
	}
	reader, err := format.Open(ctx, p.Read, files...)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return read(reader)
}

// sum is the summary of the parts so far.
type sum struct {
	total  *pca.Summary
	first  string   // the name of its first part
	named  string   // the columns of lists that are said to be of one kind, with commas
	others []string // the names of those, but for the total's own, that the parts had
}

// admit stops at a part whose lists have another name than the total's, unless an option has named them.
func (s *sum) admit(name, field string, named bool) error {
	if s.total == nil || !columns.OtherField(s.total.Contract().Field, field) {
		return nil
	}
	if !slices.Contains(s.others, field) {
		s.others = append(s.others, field)
	}
	if named {
		return nil
	}
	return s.refuse(name, columns.AskFields("parts", append([]string{s.total.Contract().Field}, s.others...)))
}

func (s *sum) addSaved(name string, part *pca.Summary) error {
	field := part.Contract().Field
	if err := s.admit(name, field, strings.Contains(strings.ToLower(","+s.named+","), strings.ToLower(","+field+","))); err != nil {
		return err
	}
	return s.add(name, part)
}

// add merges a part that has been admitted.
func (s *sum) add(name string, part *pca.Summary) (err error) {
	if s.total == nil {
		s.total, s.first = part, name
		return nil
	}
	if field := s.total.Contract().Field; field != "" {
		part = part.WithField(field)
	}
	if s.total, err = pca.Merge(s.total, part); err != nil {
		return s.refuse(name, err)
	}
	return nil
}

func (s *sum) refuse(name string, err error) error {
	return fmt.Errorf("%s: it cannot be merged with %s: %w", name, s.first, err)
}
