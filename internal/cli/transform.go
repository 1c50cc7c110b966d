package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

func init() {
	register(transformCommand)
	register(inverseCommand)
}

func transformCommand(a *app) *cobra.Command {
	var input format.Options
	var opts codecOptions
	output := "-"
	command := &cobra.Command{
		Use:   "transform MODEL FILE...",
		Short: "Encode new rows with a saved model",
		Long: "Encode new rows with a saved model. Columns are matched by name where both sides have names;\n" +
			"extra ones are ignored, and labels are passed on.",
		Example: "  eckart pca examples/wine.csv --scale --model wine.npz\n  eckart transform wine.npz examples/wine.csv -k 2 -o scores.csv",
		Args:    arguments(true, "MODEL", "FILE"),
		RunE: a.run(func(ctx context.Context, args []string) error {
			c, err := a.startCoding(args, output, opts)
			if err != nil {
				return err
			}
			input.Wanted, input.WantedCols, input.WantedLabels, input.OnePass = c.names, c.cols, c.labels, true
			reader, err := a.open(ctx, input, args[1:]...)
			if err != nil {
				return err
			}
			n, err := a.encode(ctx, reader, c, output)
			if err != nil {
				return err
			}
			warnings := a.remarks(reader)
			if c.warnings != nil {
				warnings = append(warnings, a.warnAll(c.warnings())...)
			}
			return a.finish(codingResult{n, c.cols, len(c.scores), warnings, "Encoded", output})
		}),
	}
	outputFlag(command, &output, "where the scores go (default: standard output, as CSV)")
	kFlag(command, &opts.k, "use the model's first N components")
	wordFlag(command, &opts.missing, "missing", "how a PCA scores an incomplete row (default fit: from the values it has)", "fit", "mean", "drop", "error")
	inputFlags(command, &input)
	return command
}

func inverseCommand(a *app) *cobra.Command {
	var input format.Options
	output := "-"
	command := &cobra.Command{
		Use:     "inverse MODEL SCORES",
		Short:   "Decode scores into the original units",
		Long:    "Decode scores into the original units. They may be those of the first components only.",
		Example: "  eckart pca examples/wine.csv --scale -k 5 --model wine.npz --scores scores.csv\n  eckart inverse wine.npz scores.csv -o restored.csv",
		Args:    arguments(false, "MODEL", "SCORES"),
		RunE: a.run(func(ctx context.Context, args []string) error {
			c, err := a.startCoding(args, output, codecOptions{})
			if err != nil {
				return err
			}
			input.OnePass = true
			reader, err := a.open(ctx, input, args[1])
			if err != nil {
				return err
			}
			order, k, err := a.scoreColumns(c.scores, reader.Schema())
			if err != nil {
				return err
			}
			decode := func(ctx context.Context, scores matrix.Matrix) (matrix.Matrix, error) { return c.decode(ctx, scores) }
			n, err := a.convert(ctx, reader, order, decode, output, matrix.Schema{Cols: c.cols, Names: c.names})
			if err != nil {
				return err
			}
			if c.lossy != "" {
				a.note(c.lossy)
			}
			return a.finish(codingResult{n, c.cols, k, a.remarks(reader), "Decoded", output})
		}),
	}
	outputFlag(command, &output, "where the rows go (default: standard output, as CSV)")
	inputFlags(command, &input)
	return command
}

// startCoding checks the output and loads the model, which is the first argument.
func (a *app) startCoding(args []string, output string, opts codecOptions) (codec, error) {
	if err := a.planWithModel(args, output); err != nil {
		return codec{}, err
	}
	return a.loadCodec(args[0], opts)
}

// planWithModel is [app.plan] for a command that reads a model and data files.
func (a *app) planWithModel(args []string, output string) error {
	a.reads(args...)
	err := a.plan(dataTarget("-o", output))
	a.inputs = nil // from here on, what is wrong with the data is not the model's fault
	return err
}

// inStream moves the cell that err names, if any, from a reordered block whose
// first row is row first to its place in the stream.
func inStream(err error, first int, order columns.Order) error {
	if cell, ok := errors.AsType[*matrix.CellError](err); ok {
		cell.Row, cell.Column = first+cell.Row, order.Source(cell.Column)
	}
	return err
}

// scoreColumns finds the leading scores among a file's columns, by their names
// if it has any of those, and returns how many there are.
func (a *app) scoreColumns(scores []string, schema matrix.Schema) (columns.Order, int, error) {
	has := func(name string) bool {
		return slices.ContainsFunc(schema.Names, func(other string) bool { return strings.EqualFold(name, strings.TrimSpace(other)) })
	}
	k := 0
	for i, name := range scores {
		if has(name) {
			k = i + 1
		}
	}
	if k == 0 {
		if schema.Names != nil {
			a.note(fmt.Sprintf("no column is named %s, so the columns are taken as the scores, in order", scores[0]))
		}
		return columns.Order{}, schema.Cols, nil
	}
	if next := numbered(scores[0][:len(scores[0])-1], len(scores)+1)[len(scores)]; has(next) {
		return columns.Order{}, 0, &matrix.ShapeError{Problem: fmt.Sprintf("there is a column %s, but the model has %s; are these its scores?", next, counted(len(scores), "component"))}
	}
	if schema.Cols > k {
		a.note(fmt.Sprintf("left out %s beside the scores; --id keeps a numeric column as a label", counted(schema.Cols-k, "numeric column")))
	}
	from, err := columns.Match(scores[:k], k, schema.Names, schema.Cols)
	return columns.NewOrder(from, schema.Cols), k, err
}

// encode writes the scores of a stream's rows, with their labels.
func (a *app) encode(ctx context.Context, stream matrix.Stream, c codec, output string) (int, error) {
	schema := stream.Schema()
	var from []int
	var err error
	if c.bind != nil {
		c.encode, err = c.bind(a, schema)
	} else {
		from, err = columns.Match(c.names, c.cols, schema.Names, schema.Cols)
	}
	if err != nil {
		return 0, err
	}
	scores := matrix.Schema{Cols: len(c.scores), Names: c.scores}
	if !schema.Sparse && (schema.Element == matrix.Float32 || schema.Element == matrix.Float16) {
		scores.Element = matrix.Float32
	}
	return a.convert(ctx, stream, columns.NewOrder(from, schema.Cols), c.encode, output, scores)
}

// convert writes each row of a stream as change makes it, in order and with its
// labels, and returns the number of rows. The schema describes the new values.
func (a *app) convert(ctx context.Context, stream matrix.Stream, order columns.Order,
	change func(context.Context, matrix.Matrix) (matrix.Matrix, error), output string, schema matrix.Schema,
) (n int, err error) {
	schema.Rows, schema.LabelNames = stream.Schema().Rows, stream.Schema().LabelNames
	writer, err := a.create(output, schema)
	if err != nil {
		return 0, err
	}
	done := make([]matrix.Block, par.Threads(a.threads))
	work := func(worker int, b matrix.Block, first int) (err error) {
		done[worker].Labels = b.Labels
		done[worker].Values, err = change(ctx, order.Apply(b.Values))
		return inStream(err, first, order)
	}
	commit := func(worker int) error {
		n += done[worker].Len()
		return writer.Write(done[worker])
	}
	size := min(segmentRows(stream.Schema()), segmentRows(schema))
	err = dataset.Segments{Stream: stream, Labels: true}.Each(ctx, a.threads, size, work, commit)
	return n, err
}

type codingResult struct {
	Rows     int      `json:"rows"`
	Columns  int      `json:"columns"`
	K        int      `json:"k"`
	Warnings []string `json:"warnings"`

	verb, output string
}

func (r codingResult) print(p *page) {
	if r.output != "-" {
		p.linef("%s %s (%s, %s) to %s", r.verb, counted(r.Rows, "row"), counted(r.Columns, "variable"), counted(r.K, "component"), r.output)
	}
}
