package format

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/images"
	"github.com/eckart-go/eckart/internal/formats/reshape"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// join opens files as one data set, with one coding.
func join(name string, files []*file, log *run.Log) (matrix.Dataset, error) {
	for _, step := range []func([]*file) error{startAll, genotypesAlone, checkOptions, checkFields, keepEmptyColumns} {
		if err := step(files); err != nil {
			return nil, err
		}
	}
	var parts []reshape.Part
	var first *file // of the folders of pictures
	for _, f := range files {
		if own := f.coding.Pixels; own.Bits > 0 {
			if first = cmp.Or(first, f); own != first.coding.Pixels {
				return nil, typed(f.name, fmt.Errorf("%s has images of %s, but %s of %s; save them all alike", f.name, images.Describe(own), first.name, images.Describe(first.coding.Pixels)))
			}
		}
		if schema := f.Schema(); schema.Cols > 0 || schema.Answers != nil && schema.Layout.List == "" { // or it has no row that would tell its width
			parts = append(parts, reshape.Part{Reader: f, Name: f.name, Rest: f.rest})
		}
	}
	switch {
	case parts == nil:
		return nil, fmt.Errorf("%s: it has no rows", name)
	case len(files) == 1:
		return files[0], nil
	}
	if err := shareGenes(parts, log); err != nil {
		return nil, err
	}
	return reshape.Chain(parts)
}

// startAll opens the files with one base for their indices. A file seems to count
// from 1 until another uses the index 0, and is then read again.
func startAll(files []*file) error {
	var zero *file
	var doubtful error // of a file that may have a column more than it seems to
	for i, f := range files {
		if zero != nil {
			f.opts.Expect.IndexBase = matrix.FromZero
		}
		switch err := f.start(); {
		case f.coding.IndexBase == matrix.FromOne:
			doubtful = cmp.Or(doubtful, err)
		case err != nil:
			return err
		case f.coding.IndexBase == matrix.FromZero:
			zero = cmp.Or(zero, f)
		}
		if i > 0 {
			f.rest()
		}
	}
	if zero == nil {
		return doubtful
	}
	for _, f := range files {
		if f.coding.IndexBase != matrix.FromOne {
			continue
		}
		if f.piped() {
			return typed(f.name, fmt.Errorf("%s was read with indices from 1, but %s uses the index 0; give Options.Format libsvm0", f.name, zero.name))
		}
		f.Close()
		f.reader, f.opts.Expect.IndexBase = nil, matrix.FromZero
		if err := f.start(); err != nil {
			return err
		}
	}
	return nil
}

// checkOptions refuses an option that means nothing to any of the files, since
// whoever gave it expects other rows than they would get.
func checkOptions(files []*file) error {
	f := files[0]
	o := f.opts
	for _, option := range []struct {
		name  string
		given bool
	}{
		{"Skip", o.Skip > 0}, {"SkipAfterHeader", o.SkipAfterHeader > 0}, {"SkipFooter", o.SkipFooter > 0},
		{"Triplets", len(o.Triplets) > 0}, {"Sheet", o.Sheet != ""}, {"Array", o.Array != ""},
		{"Field", o.Field != ""}, {"Width", o.Width > 0}, {"AllWords", o.AllWords},
		{"Layer", o.Layer != ""}, {"Genome", o.Genome != ""}, {"FeatureType", len(o.FeatureType) > 0},
	} {
		s := f.Schema()
		switch {
		case !option.given || slices.ContainsFunc(files, func(f *file) bool { return slices.Contains(f.kind.takes, option.name) }):
		case option.name == "Width" && (o.Width == s.Cols || o.Width == s.Cols+len(s.LabelNames)):
			f.Add(matrix.Decision.Remark("option-ignored", "%s is read as %s, which tells its own width, so Options.Width is not needed", f.name, f.kind.name))
		default:
			return typed(f.name, fmt.Errorf("%s: Options.%s does not apply to the %s format; leave it out", f.name, option.name, f.kind.name))
		}
	}
	return nil
}

// checkFields stops at files whose lists have different names, unless an option has named them.
func checkFields(files []*file) error {
	var fields []string
	for _, f := range files {
		if own := f.Schema().Layout.List; own != "" && !slices.ContainsFunc(fields, func(field string) bool { return !columns.OtherField(field, own) }) {
			fields = append(fields, own)
		}
	}
	if o := files[0].opts; len(fields) < 2 || o.Field != "" || len(o.Columns) > 0 {
		return nil
	}
	return columns.AskFields("files", fields)
}

// keepEmptyColumns opens a file again if it left out a column that is a variable
// in another: where the column is empty, its values are missing.
func keepEmptyColumns(files []*file) error {
	if o := files[0].opts; len(files) == 1 || o.Transpose || len(o.Columns)+len(o.Triplets)+len(o.Expect.Names) > 0 {
		return nil
	}
	var all []string
	known := map[string]bool{}
	for _, f := range files {
		for _, name := range f.Schema().Names {
			if !known[name] {
				all, known[name] = append(all, name), true
			}
		}
	}
	for _, f := range files {
		s := f.Schema()
		if s.Names == nil || s.Counts || len(s.Names) >= len(all) || f.piped() || slices.ContainsFunc(s.LabelNames, func(name string) bool { return known[name] }) {
			continue
		}
		f.Close()
		f.reader, f.opts.Expect.Names, f.opts.Expect.LabelNames = nil, all, s.LabelNames
		if err := f.start(); err != nil {
			return err
		}
		f.rest()
	}
	return nil
}
