package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// inputFlags adds the flags that say how data files are read.
func inputFlags(command *cobra.Command, o *format.Options) {
	before := map[string]bool{}
	flags := command.Flags()
	flags.VisitAll(func(f *pflag.Flag) { before[f.Name] = true })

	columnFlags(command, o)
	fileFlag(command, reads, &o.Metadata, "metadata", "a sample sheet, whose columns become labels of the rows that it names")
	flags.StringVar(&o.MetadataKey, "metadata-key", "", "the sheet's `COLUMN` that names the rows (default the one that matches)")
	flags.BoolVar(&o.Transpose, "transpose", false, "read the observations from the columns")
	flags.StringArrayVar(&o.NA, "na", nil, "another `TEXT` that means missing, such as -200; may be repeated")
	flags.StringArrayVar(&o.Real, "real", nil, "a `NUMBER` that looks like a code for no value but is real, or all; may be repeated")
	flags.StringVar(&o.Format, "format", "", "the format's `NAME`, if the extension does not tell")
	flags.StringVar(&o.Encoding, "encoding", "", "the text encoding's `NAME`, such as windows-1252 (default utf-8)")
	flags.StringVar(&o.Delimiter, "delimiter", "", "the `TEXT` between fields; tab and space stand for themselves")
	flags.StringVar(&o.Decimal, "decimal", "", "the decimal `MARK`: . or ,")
	flags.StringVar(&o.Thousands, "thousands", "", "the `MARK` between groups of digits")
	wordFlag(command, &o.Header, "header", "whether the first row holds names", "auto", "yes", "no")
	flags.Var(intValue(&o.Skip, 0), "skip", "rows to skip above the header")
	flags.Var(intValue(&o.SkipAfterHeader, 0), "skip-after-header", "rows to skip below the header, such as units")
	flags.Var(intValue(&o.SkipFooter, 0), "skip-footer", "rows to skip at the end, such as totals")
	flags.BoolVar(&o.KeepTotals, "keep-totals", false, "read a row or column that seems to sum up others as data")
	flags.StringVar(&o.Sheet, "sheet", "", "the workbook's sheet, by `NAME` or position from 1")
	flags.StringVar(&o.Array, "array", "", "the `NAME` of the array in an .npz, or its path in an HDF5 file")
	flags.StringVar(&o.Layer, "layer", "", "the `NAME` of the layer of an .h5ad, or raw (default X)")
	flags.StringVar(&o.Genome, "genome", "", "the `NAME` of the only genome to read from 10x data")
	flags.StringArrayVar(&o.FeatureType, "feature-type", nil, "a `TYPE` of 10x feature to read, or all; may be repeated (default \"Gene Expression\")")
	flags.StringVar(&o.Field, "field", "", "the `NAME` of the field or column that holds the vectors")
	flags.BoolVar(&o.AllWords, "all-words", false, "in a folder of text files, also count the common words, such as \"the\"")
	flags.Var(countValue(&o.Width), "width", "the number of columns of a raw float32 or LIBSVM file")
	flags.StringSliceVar(&o.Triplets, "triplets", nil, "read a sparse matrix from the columns `ROW,COLUMN,VALUE`; without VALUE, count the lines of each pair")
	wordFlag(command, &o.Repeats, "repeats", "what a repeated cell gives (default last for triplets; sum for events, implicit feedback and Matrix Market)", "last", "sum", "mean", "error")

	flags.VisitAll(func(f *pflag.Flag) {
		if !before[f.Name] {
			_ = flags.SetAnnotation(f.Name, inputGroup, nil) // the flag exists
		}
	})
	if run := command.RunE; run != nil {
		command.RunE = func(command *cobra.Command, args []string) error {
			err := run(command, args)
			if codes, ok := errors.AsType[*format.CodeError](err); ok {
				adviseOnGaps(command, codes)
			}
			return err
		}
	}
}

// adviseOnGaps completes the reading that numbers are codes for no value, by what
// the command can do with the gaps that they leave.
func adviseOnGaps(command *cobra.Command, e *format.CodeError) {
	asCodes := &e.Readings[0]
	switch name := command.Name(); name {
	case "pca":
		if e.Incomplete > 0.5 && !command.Flags().Changed("missing") {
			asCodes.Use += " Options.Missing fit"
		}
	case "svd", "cur", "nmf", "autoencoder":
		e.Saw += fmt.Sprintf("; if %s, fill in those cells or remove their rows, because %s cannot take the gaps that %s leaves", asCodes.If, name, asCodes.Use)
		e.Readings = e.Readings[1:]
	}
}

// weightsFlag adds --weights.
func weightsFlag(command *cobra.Command, o *format.Options) {
	command.Flags().StringVar(&o.Weights, "weights", "", "the `COLUMN` that says how often each row occurs")
}

// reading completes the options for reading some files.
func (a *app) reading(opts format.Options, names ...string) format.Options {
	opts.Stdin, opts.Threads = a.stdin, a.threads
	for _, name := range names {
		if !slices.Contains(a.inputs, name) {
			a.inputs = append(a.inputs, name)
		}
	}
	return opts
}

// open starts reading data files as one data set, and shows its progress. The
// reader is closed when the command ends.
func (a *app) open(ctx context.Context, opts format.Options, names ...string) (*format.Reader, error) {
	reader, err := format.Open(ctx, a.reading(opts, names...), names...)
	if unread, ok := errors.AsType[*format.FileError](err); ok { // it may be an output that the shell has just emptied
		return nil, cmp.Or(a.protectNamed(unread.Name), err)
	} else if err != nil {
		return nil, err
	}
	a.keep(reader)
	a.reader, a.outputs.checks = reader, append(a.outputs.checks, reader.Unchanged)
	a.pass("reading")
	// A folder of parts must have one format, unless the options choose.
	pure := opts.Format == "" && slices.ContainsFunc(reader.Remarks(), func(r matrix.Remark) bool { return r.Code == "folder-parts" })
	return reader, a.protectData(names, pure, reader.Files())
}

// pass shows the progress of another pass over the data.
func (a *app) pass(stage string) { a.progress.follow(stage, a.reader.Progress) }

// readWhole reads a data set into memory.
func (a *app) readWhole(ctx context.Context, opts format.Options, name string) (matrix.Table, error) {
	opts.OnePass = true
	reader, err := a.open(ctx, opts, name)
	if err != nil {
		return matrix.Table{}, err
	}
	table, err := reader.Table()
	a.say(reader.Remarks()...)
	return table, err
}

// withWork completes a refusal to read the data with the memory of the work on it.
func (a *app) withWork(err error, work func(schema matrix.Schema, stored int) float64) error {
	var schema matrix.Schema
	if a.reader != nil {
		schema = a.reader.Schema()
	}
	return run.Then(err, schema, work)
}

// anyWork is the allowance for work whose memory the shape does not tell.
func anyWork(matrix.Schema, int) float64 { return run.UnknownWork }

// readNamed is readWhole for a command that names the rows.
func (a *app) readNamed(ctx context.Context, opts format.Options, name string) (matrix.Table, error) {
	table, err := a.readWhole(ctx, opts, name)
	if own := len(table.Labels) - table.Schema().Joined; own > 1 {
		a.note("%s: of its %d label columns, %q names the rows; --id NAME chooses another, and --exclude leaves one out",
			summary.Files(name), own, table.LabelNames[table.Schema().ID])
	}
	return table, err
}

// eachBlock makes another pass over the data.
func (a *app) eachBlock(ctx context.Context, stage string, data matrix.Dataset, use func(matrix.Block) error) error {
	a.pass(stage)
	err := data.Abilities().Rewind()
	for err == nil {
		var b matrix.Block
		if b, err = data.Next(ctx); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = use(b)
		}
	}
	return err
}
