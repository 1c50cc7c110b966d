package cli

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/run/atomicfile"
)

// fileUse is what a command does with the file that a flag names.
type fileUse int

const (
	reads         fileUse = iota
	writesRows            // in the format of its extension
	writesFile            // of one fixed format, such as a model
	writesPicture         // likewise, as PNG or JPEG
	writesText            // which has its own meaning for "-"
)

// target is a file that a flag may have named.
type target struct {
	flag, name string // the name is empty if it did not
	use        fileUse
}

// fileValue is a flag that names files. Every command checks them all before any work.
type fileValue struct {
	checkedValue
	targets func() ([]target, error)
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
		} else if use == writesPicture {
			return format.CanWritePicture(text)
		}
		return nil
	}
	targets := func() ([]target, error) { return []target{{flag, *name, use}}, nil }
	command.Flags().VarP(&fileValue{checkedValue{kind: "FILE", set: set}, targets}, long, short, usage)
}

// planFiles is [app.plan] for all that a command line names.
func (a *app) planFiles(command *cobra.Command, args []string) (err error) {
	var all []target
	command.Flags().SortFlags = false
	command.Flags().VisitAll(func(f *pflag.Flag) {
		if value, ok := f.Value.(*fileValue); ok && err == nil {
			var targets []target
			targets, err = value.targets()
			all = append(all, targets...)
		}
	})
	inputs := slices.Clone(args)
	for _, t := range all {
		if t.use == reads && t.name != "" {
			inputs = append(inputs, t.name)
		}
	}
	if err != nil {
		return err
	}
	return a.plan(inputs, slices.DeleteFunc(all, func(t target) bool { return t.use == reads })...)
}

// plan refuses, before any work, outputs that cannot be written or that would
// overwrite an input or each other.
func (a *app) plan(inputs []string, targets ...target) error {
	var seen []target
	for _, t := range targets {
		if t.name == "" || t.name == "-" && t.use == writesText {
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
			if t.use != writesRows && isTerminal(a.stdout) {
				return usagef("%s would write binary data to the terminal; give it a file", t.flag)
			}
			continue
		}
		for _, input := range inputs {
			if input != "-" && sameFile(t.name, input) {
				return usagef("%s would overwrite the input %s; give it another name", t.flag, input)
			}
		}
		if t.use == writesRows {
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
