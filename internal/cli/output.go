package cli

import (
	"cmp"
	"context"
	"image"
	"io"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/internal/run/atomicfile"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
)

// output is a file or a folder that is discarded unless it is committed.
type output interface {
	Flush() error
	Commit() error
	io.Closer
}

// pending is an output that is not yet in its place.
type pending struct {
	name string
	output
}

// outputs lets a command's files appear together, after all are complete.
type outputs struct {
	planned []planned        // all but standard output
	screen  atomicfile.Place // where standard output goes
	stdout  string           // the flag whose data goes there, in place of the summary, or ""
	pending []pending
	form    *matrix.Form   // of scores and decoded rows, or nil for that of the input
	checks  []func() error // that the inputs are as they were
}

// stage leaves an output to [app.commit].
func (a *app) stage(name string, o output) {
	a.keep(o)
	a.outputs.pending = append(a.outputs.pending, pending{name, o})
}

// create starts an output of rows, which [app.commit] puts in place.
func (a *app) create(name string, schema matrix.Schema) (*format.Writer, error) {
	terminal := name == "-" && isTerminal(a.stdout)
	if terminal {
		a.progress.stop()
	}
	writer, err := format.Create(name, schema, format.WriteOptions{Stdout: a.stdout, Terminal: terminal, Threads: a.threads})
	if err != nil {
		return nil, err
	}
	a.stage(name, writer)
	return writer, nil
}

// writeTable writes a table, unless name is empty.
func (a *app) writeTable(name string, table matrix.Table) error {
	if name == "" {
		return nil
	}
	writer, err := a.create(name, table.Schema())
	if err != nil {
		return err
	}
	if err := writer.Write(table.Block); err != nil || name == "-" {
		return err
	}
	return writer.Flush() // which frees its buffers for the next output
}

// writeFile writes a file of one fixed format, unless name is empty.
func (a *app) writeFile(name string, write func(io.Writer) error) error {
	switch name {
	case "":
		return nil
	case "-":
		return write(a.stdout)
	}
	file, err := atomicfile.Create(name)
	if err != nil {
		return err
	}
	a.stage(name, file)
	return write(file)
}

// flush completes every output, and checks that the inputs have not changed.
func (a *app) flush() error {
	a.progress.stop()
	for _, output := range a.outputs.pending {
		if err := output.Flush(); err != nil {
			return err
		}
	}
	return inTurn(a.outputs.checks...)
}

// commit puts the flushed outputs in place, all or none. It must be the last
// thing that can fail, so that the exit code tells what is on the disk.
func (a *app) commit() error {
	var files []atomicfile.Staged
	for _, output := range a.outputs.pending {
		// A file that has grown with a live stream must not be taken back with the others.
		if a.live.Load() != nil && format.Grows(output.name) {
			if err := output.Commit(); err != nil {
				return err
			}
		} else if output.name != "-" {
			files = append(files, atomicfile.Staged{Name: output.name, Commit: output.Commit})
		}
	}
	a.placing.Lock()
	defer a.placing.Unlock()
	err := atomicfile.CommitAll(files)
	a.placed = err == nil && files != nil
	return err
}

// byVariable returns a table with one row for each variable, labelled by the
// variables' names if they have any.
func byVariable(values matrix.Matrix, variables, names []string) matrix.Table {
	table := matrix.Table{Block: matrix.Block{Values: values}, Names: names}
	if variables != nil {
		table.Labels, table.LabelNames = [][]string{variables}, []string{"variable"}
	}
	return table
}

// layoutFlag adds the flag that [app.writeRows] follows.
func (a *app) layoutFlag(command *cobra.Command) {
	choiceFlag(command, "layout", "write a column for each value, or one of lists (default: as the rows came)", func(word string) {
		a.outputs.form = new(map[string]matrix.Form{"columns": matrix.FormColumns, "list": matrix.FormCell}[word])
	}, "columns", "list")
}

// writeRows writes what a model makes of the data. With no name, it only makes it.
func (a *app) writeRows(ctx context.Context, name string, rows *model.Rows) error {
	use := func(matrix.Block) error { return nil }
	if a.outputs.form != nil {
		rows.SetForm(*a.outputs.form)
	}
	if name != "" {
		writer, err := a.create(name, rows.Schema())
		if err != nil {
			return err
		}
		use = writer.Write
	}
	return rows.Each(ctx, use)
}

// writeScores writes the scores of the rows of a fit, unless name is empty.
func (a *app) writeScores(ctx context.Context, name string, m model.Model, data matrix.Stream) error {
	if name == "" {
		return nil
	}
	a.pass("scoring")
	rows, err := model.Transform(ctx, m, data, matrix.TransformOptions{Missing: matrix.MissingDrop, Values: cmp.Or(m.Contract().Values, matrix.ValuesCounts), Threads: a.threads})
	if err != nil {
		return err
	}
	return a.writeRows(ctx, name, rows)
}

// writeVectors writes the columns of vectors, which have an entry for each
// variable, as prefix1 and on, unless name is empty.
func (a *app) writeVectors(name string, vectors *matrix.Dense[float64], variables []string, prefix string) error {
	if name == "" {
		return nil
	}
	return a.writeTable(name, byVariable(vectors, variables, summary.Numbered(prefix, vectors.Cols)))
}

// writePicture writes what draw draws, unless name is empty.
func (a *app) writePicture(name string, draw func() (image.Image, error)) error {
	return a.writeFile(name, func(w io.Writer) error {
		img, err := draw()
		if err != nil {
			return err
		}
		return format.WritePicture(w, name, img)
	})
}

// writeComponents is writeVectors for components, which are rows.
func (a *app) writeComponents(name string, components *matrix.Dense[float64], variables []string, prefix string) error {
	if name == "" {
		return nil
	}
	return a.writeVectors(name, components.Transpose(), variables, prefix)
}

// inTurn runs steps until one fails.
func inTurn(steps ...func() error) (err error) {
	for i := 0; i < len(steps) && err == nil; i++ {
		err = steps[i]()
	}
	return err
}
