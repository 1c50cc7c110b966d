package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/run/atomicfile"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/report"
)

// reportFlags are the flags that draw a fit.
type reportFlags struct {
	page, folder, format string
	opts                 report.Options
	command              *cobra.Command
}

func (f *reportFlags) add(command *cobra.Command) {
	f.command = command
	fileFlag(command, writesPage, &f.page, "report", "write a web page of figures and tables that opens offline")
	command.Flags().Var(&fileValue{checkedValue{kind: "DIR", set: func(text string) error {
		if f.folder = text; text == "" || text == "-" {
			return errors.New("give the name of a folder")
		}
		return nil
	}}, f.targets}, "plots", "write each figure as a file in this folder")
	wordFlag(command, &f.format, "plot-format", "the format of those files (default svg)", "svg", "png")
	command.Flags().StringVar(&f.opts.Color, "color", "", "colour the plotted rows by this `COLUMN`, a label or a variable")
	command.Flags().StringVar(&f.opts.Marker, "marker", "", "give the plotted rows a shape for each group in this `COLUMN`")
}

func (f *reportFlags) wanted() bool { return f.page != "" || f.folder != "" }

func (f *reportFlags) file(dir, figure string) string {
	return filepath.Join(dir, figure+"."+cmp.Or(f.format, "svg"))
}

// targets checks the flags, and returns the files that --plots may write.
func (f *reportFlags) targets(*app) (targets []target, err error) {
	switch info, _ := os.Stat(filepath.Clean(f.folder)); {
	case f.opts.Color != "" && !f.wanted():
		return nil, usagef("--color colours the figures; add --report or --plots")
	case f.opts.Marker != "" && !f.wanted():
		return nil, usagef("--marker gives shapes to the points in the figures; add --report or --plots")
	case f.format != "" && f.folder == "":
		return nil, usagef("--plot-format goes with --plots")
	case f.folder == "":
		return nil, nil
	case info == nil && atomicfile.Find(filepath.Clean(f.folder)).Path != filepath.Clean(f.folder):
		return nil, usagef("--plots needs a folder, and %s is a link to nothing", f.folder)
	case info == nil: // a folder can be made where a file can
		return []target{{"--plots", filepath.Clean(f.folder), writesFigures}}, nil
	case !info.IsDir():
		return nil, usagef("--plots needs a folder, and %s is a file", f.folder)
	}
	for _, name := range report.FigureNames() {
		targets = append(targets, target{"--plots", f.file(f.folder, name), writesFigures})
	}
	return targets, nil
}

func (a *app) reportOptions(f *reportFlags, input format.Options) report.Options {
	o := f.opts
	o.Decimal, o.NA, o.ID, o.Files, o.Remarks, o.Seed, o.Threads = input.Decimal, input.NA, input.ID, a.inputs, a.remarks, a.seed, a.threads
	o.Command = append([]string{"eckart"}, withoutThreads(os.Args[1:])...)
	o.AllRows, o.AllVariables = f.writer("scores", "u", "output"), f.writer("loadings", "v", "vectors", "correlations")
	return o
}

// writer advises the first of some flags that the command has. That of concepts keeps its results in the model.
func (f *reportFlags) writer(flags ...string) string {
	for _, flag := range flags {
		if f.command.Flags().Lookup(flag) != nil {
			return "add --" + flag + " FILE to the command to write them all"
		}
	}
	return "eckart similar finds any of them in the model that --model saves"
}

// withoutThreads leaves out the one flag that must not change a byte of any output.
func withoutThreads(words []string) (kept []string) {
	for i, word := range words {
		if flag, _, _ := strings.Cut(word, "="); flag != "--threads" && (i == 0 || words[i-1] != "--threads") {
			kept = append(kept, word)
		}
	}
	return kept
}

// writeDrawn writes a report's page and figures, as far as they were asked for.
func (a *app) writeDrawn(f *reportFlags, r *report.Report) error {
	if err := a.writeFile(f.page, r.WriteHTML); err != nil || f.folder == "" {
		return err
	}
	dir := f.folder
	if _, err := os.Stat(dir); err != nil {
		folder, err := atomicfile.CreateFolder(dir)
		if err != nil {
			return err
		}
		dir = folder.Path()
		defer a.stage(f.folder, folder) // after the files in it
	}
	var lacking []rune
	for _, figure := range r.Figures() {
		write := figure.WriteSVG
		if f.format == "png" {
			write, lacking = figure.WritePNG, append(lacking, figure.Lacks...)
		}
		if err := a.writeFile(f.file(dir, figure.Name), write); err != nil {
			return err
		}
	}
	if slices.Sort(lacking); lacking != nil {
		lacking = slices.Compact(lacking)
		a.say(matrix.Warning.Remark("glyphs-missing", "the font of the PNG figures lacks %s of the labels, such as %q; --plot-format svg keeps them",
			run.Counted(len(lacking), "character"), string(lacking[:min(len(lacking), 5)])))
	}
	return nil
}
