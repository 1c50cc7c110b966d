package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/eckart-go/eckart/concept"
	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/matrix"
)

// listsRun is a run of recommend for many rows.
type listsRun struct {
	*conceptQuery
	all          bool
	file, output string
	input        format.Options
}

func (r *listsRun) wanted() bool { return r.all || r.file != "" }

func (r *listsRun) addFlags(command *cobra.Command) {
	command.Flags().BoolVar(&r.all, "all", false, "write the list of every row of the fit")
	fileFlag(command, reads, &r.file, "new", "write the list of every row of this file, which is laid out like the fit's")
	fileFlag(command, writesRows, &r.output, "output", "where those lists go (default: standard output, as CSV)")
	command.MarkFlagsMutuallyExclusive("row", "query", "all", "new")
	inputFlags(command, &r.input)
	command.PreRunE = func(command *cobra.Command, _ []string) (err error) {
		command.Flags().Visit(func(f *pflag.Flag) {
			if _, reading := f.Annotations[inputGroup]; reading && r.file == "" {
				err = usagef("--%s goes with --new", f.Name)
			}
		})
		switch {
		case r.output != "" && !r.wanted():
			return usagef("-o goes with --all or --new")
		case slices.Contains([]string{"npy", "npz", "mtx", "fvecs"}, format.DataFormat(r.output)):
			return usagef("-o: %s would hold only numbers, without the rows and the items; write a table, such as .csv or .parquet", r.output)
		case r.output == "" && r.wanted():
			r.output = "-"
		}
		return err
	}
}

func (r *listsRun) run(ctx context.Context, name string) error {
	done := foreseeUse(name)
	if err := r.load(name); err != nil {
		return err
	}
	lists, err := r.lists(ctx)
	if err != nil {
		return err
	}
	done()
	writer, err := r.create(r.output, lists.Schema())
	if err != nil {
		return err
	}
	known, _ := r.model.Dims()
	err = lists.EachBlock(ctx, func(b matrix.Block) error {
		if rows, _ := lists.Counts(); r.all {
			r.progress.report("recommending", rows, known)
		}
		return writer.Write(b)
	})
	if err != nil {
		return err
	}
	r.say(lists.Remarks()...)
	return r.finish(summary.Lists(lists, r.output))
}

func (r *listsRun) lists(ctx context.Context) (*concept.Lists, error) {
	if r.all {
		return r.model.RecommendAll(r.opts)
	}
	r.input.Expect, r.input.OnePass, r.inputs = r.model.Contract(), true, []string{r.file}
	reader, err := r.open(ctx, r.input, r.file)
	if err != nil {
		return nil, err
	}
	return r.model.RecommendNew(ctx, reader, r.opts)
}
