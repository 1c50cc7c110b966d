package cli

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/run/atomicfile"
)

// fileUse is what a command does with the file that a flag names.
type fileUse int

const (
	reads          fileUse = iota
	writesRows             // in the format of its extension
	writesModel            // or another .npz
	writesONNX             // a model for other programs
	writesPage             // in HTML
	writesWorkbook         // for Excel
	writesPicture          // as PNG or JPEG
	writesFigures          // in a folder, under names of our own
	writesScript           // in Python
	writesLog              // for which "-" is standard error
	writesShards           // a folder that Spark's executors make, perhaps on another machine
)

// checkName refuses a name that promises another format than will be written.
func (use fileUse) checkName(name string) error {
	switch use {
	case writesRows:
		return format.CanCreate(name)
	case writesPicture:
		return format.CanWritePicture(name)
	case writesModel:
		return atomicfile.CheckExtension(name, ".npz")
	case writesONNX:
		return atomicfile.CheckExtension(name, ".onnx")
	case writesPage:
		return atomicfile.CheckExtension(name, ".html", ".htm")
	case writesWorkbook:
		return atomicfile.CheckExtension(name, ".xlsx")
	case writesScript:
		return atomicfile.CheckExtension(name, ".py")
	case writesLog:
		return atomicfile.CheckExtension(name, ".txt")
	case writesShards:
		return atomicfile.CheckExtension(name, ".parquet", ".parq", ".pq")
	default:
		return nil
	}
}

// target is a file that a flag may have named.
type target struct {
	flag, name string // the name is empty if it did not
	use        fileUse
}

// fileValue is a flag that names files. Every command checks them all before any work.
type fileValue struct {
	checkedValue
	targets func(*app) ([]target, error)
}

// fileFlag adds a flag that names a file. The one called output is also -o.
func fileFlag(command *cobra.Command, use fileUse, name *string, long, usage string) {
	short, flag := "", "--"+long
	if long == "output" {
		short, flag = "o", "-o"
	}
	set := func(text string) error {
		if *name = text; text == "" {
			return errors.New("the name is empty")
		}
		return nil
	}
	targets := func(a *app) ([]target, error) {
		// A link such as scores.parquet keeps its name, which tells the format.
		if use != reads && use != writesLog && use != writesShards && filepath.Ext(*name) == "" && a.isStdout(atomicfile.Find(*name)) {
			*name = "-"
		}
		return []target{{flag, *name, use}}, nil
	}
	command.Flags().VarP(&fileValue{checkedValue{kind: "FILE", set: set}, targets}, long, short, usage)
	if use != reads {
		command.Flags().Lookup(long).Annotations = map[string][]string{outputGroup: {}}
	}
}

// isStdout reports whether a place is standard output by another name, such as /dev/stdout.
func (a *app) isStdout(p atomicfile.Place) bool {
	return p.Descriptor() == "1" || p.Descriptor() != "" && p.Collides(a.outputs.screen)
}

// planFiles plans the outputs that a command line names, and protects its inputs.
func (a *app) planFiles(command *cobra.Command, args []string) (err error) {
	if file, ok := a.stdout.(*os.File); ok {
		a.outputs.screen.File, _ = file.Stat()
	}
	var all []target
	command.Flags().SortFlags = false
	command.Flags().VisitAll(func(f *pflag.Flag) {
		if value, ok := f.Value.(*fileValue); ok && err == nil {
			var targets []target
			targets, err = value.targets(a)
			all = append(all, targets...)
		}
	})
	for _, name := range args {
		all = append(all, target{name: name, use: reads})
	}
	for _, t := range all {
		if t.use != reads && err == nil {
			err = a.plan(t)
		}
	}
	for _, t := range all {
		if t.use == reads && err == nil {
			err = a.protectNamed(t.name)
		}
	}
	return err
}

// planned is an output that passed its checks.
type planned struct {
	target
	atomicfile.Place
}

// plan refuses, before any work, an output that cannot be written, that would not
// be what its name says, or that would overwrite another.
func (a *app) plan(t target) error {
	if t.name == "" || t.name == "-" && t.use == writesLog {
		return nil
	}
	if err := t.use.checkName(t.name); err != nil {
		return usagef("%s: %w", t.flag, err)
	}
	place := atomicfile.Find(t.name)
	switch {
	case t.name == "-" || a.isStdout(place):
		return a.planStdout(t)
	case place.Collides(a.outputs.screen):
		return usagef("%s names %s, where standard output goes too; give each its own file, or use %[1]s -", t.flag, t.name)
	}
	for _, other := range a.outputs.planned {
		if place.Collides(other.Place) {
			return usagef("%s and %s both name %s; give each its own file", other.flag, t.flag, place.Path)
		}
	}
	if a.outputs.planned = append(a.outputs.planned, planned{t, place}); t.use == writesRows || t.use == writesShards {
		return nil // tried with its name, or not ours to try
	}
	return atomicfile.Check(t.name)
}

func (a *app) planStdout(t target) error {
	rival := a.outputs.stdout
	if a.json {
		rival = "--json"
	}
	switch a.outputs.stdout = t.flag; {
	case rival != "":
		return usagef("%s and %s both want standard output; give %[1]s a file", t.flag, rival)
	case (t.use == writesModel || t.use == writesONNX || t.use == writesPicture || t.use == writesWorkbook) && isTerminal(a.stdout):
		return usagef("%s would write binary data to the terminal; give it a file", t.flag)
	}
	return nil
}
