package cli

import (
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run/atomicfile"
	"github.com/eckart-go/eckart/matrix"
)

// target is an output that a flag may have asked for.
type target struct {
	flag, name string // the name is empty if it did not
	table      bool   // the extension must name a data format
}

// dataTarget is an output of rows, in the format of its extension.
func dataTarget(flag, name string) target { return target{flag, name, true} }

// fileTarget is an output of one fixed format, such as a model.
func fileTarget(flag, name string) target { return target{flag, name, false} }

// pending is an output that is written but not yet in its place.
type pending interface {
	Flush() error
	Commit() error
}

// outputs lets a command's files appear together, after all are complete.
type outputs struct {
	pending []pending
	stdout  bool // standard output carries data, not the summary
}

// plan refuses, before any work, outputs that cannot be written or that would
// overwrite an input or each other.
func (a *app) plan(targets ...target) error {
	var seen []target
	for _, t := range targets {
		if t.name == "" {
			continue
		}
		for _, other := range seen {
			if sameFile(t.name, other.name) {
				return usagef("%s and %s both name %s; give each its own file", other.flag, t.flag, t.name)
			}
		}
		seen = append(seen, t)
		if t.name == "-" {
			if a.outputs.stdout = true; a.json {
				return usagef("%s and --json both want standard output; give %s a file", t.flag, t.flag)
			}
			if !t.table && isTerminal(a.stdout) {
				return usagef("%s would write binary data to the terminal; give it a file", t.flag)
			}
			continue
		}
		for _, input := range a.inputs {
			if input != "-" && sameFile(t.name, input) {
				return usagef("%s would overwrite the input %s; give it another name", t.flag, input)
			}
		}
		if t.table {
			if err := format.CanCreate(t.name); err != nil {
				return usagef("%s: %w", t.flag, err)
			}
		}
		if err := atomicfile.Check(t.name); err != nil {
			return err
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB) && infoA.Mode()&os.ModeDevice == 0
	}
	absA, errA := filepath.Abs(a)
	absB, errB := filepath.Abs(b)
	return errA == nil && errB == nil && absA == absB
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
	a.keep(writer)
	a.outputs.pending = append(a.outputs.pending, writer)
	return writer, nil
}

// writeTable writes a table, unless name is empty.
func (a *app) writeTable(name string, table matrix.Table) error {
	if name == "" {
		return nil
	}
	writer, err := a.create(name, table.Stream().Schema())
	if err != nil {
		return err
	}
	return writer.Write(table.Block)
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
	a.keep(file)
	a.outputs.pending = append(a.outputs.pending, file)
	return write(file)
}

// commit puts every output in place, once all of them are safely written.
func (a *app) commit() error {
	a.progress.stop()
	all := a.outputs.pending
	a.outputs.pending = nil
	for _, output := range all {
		if err := output.Flush(); err != nil {
			return err
		}
	}
	for _, output := range all {
		if err := output.Commit(); err != nil {
			return err
		}
	}
	return nil
}

// numbered returns the names prefix1 to prefixN.
func numbered(prefix string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = prefix + strconv.Itoa(i+1)
	}
	return names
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

// segmentRows returns how many rows of a stream are worth a thread's turn.
func segmentRows(schema matrix.Schema) int {
	if schema.Sparse {
		return 4096
	}
	return max(24, 4*dataset.SegmentRows(schema.Cols))
}
