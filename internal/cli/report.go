package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/report"
	"github.com/eckart-go/eckart/internal/report/figure"
)

// reportFlags are the flags that draw a fit.
type reportFlags struct {
	page, folder, format string
	color                colorColumn
}

func (f *reportFlags) add(command *cobra.Command) {
	fileFlag(command, &f.page, "report", "write a web page of figures and tables that opens offline")
	command.Flags().Var(&checkedValue{kind: "DIR", set: func(text string) error {
		if f.folder = text; text == "" || text == "-" {
			return errors.New("give the name of a folder")
		}
		return nil
	}}, "plots", "write each figure as a file in this folder")
	wordFlag(command, &f.format, "plot-format", "the format of those files (default svg)", "svg", "png")
	command.Flags().StringVar(&f.color.name, "color", "", "colour the plotted rows by this `COLUMN`, a label or a variable")
}

func (f *reportFlags) wanted() bool { return f.page != "" || f.folder != "" }

func (f *reportFlags) file(figure string) string {
	return filepath.Join(f.folder, figure+"."+cmp.Or(f.format, "svg"))
}

// planWithReport is [app.plan] for a command that has the report's flags.
func (a *app) planWithReport(f *reportFlags, targets ...target) error {
	switch {
	case f.color.name != "" && !f.wanted():
		return usagef("--color colours the figures; add --report or --plots")
	case f.format != "" && f.folder == "":
		return usagef("--plot-format goes with --plots")
	}
	targets = append(targets, fileTarget("--report", f.page))
	if f.folder == "" {
		return a.plan(targets...)
	}
	switch info, err := os.Stat(filepath.Clean(f.folder)); {
	case err != nil: // a folder can be made where a file can
		targets = append(targets, fileTarget("--plots", filepath.Clean(f.folder)))
	case !info.IsDir():
		return usagef("--plots needs a folder, and %s is a file", f.folder)
	default:
		for _, name := range report.FigureNames() {
			targets = append(targets, fileTarget("--plots", f.file(name)))
		}
	}
	return a.plan(targets...)
}

// newReport starts a report with what was read. The reader is nil if the fit
// was to summaries.
func (a *app) newReport(method string, treatment []string, fit fitJSON, reader *format.Reader) *report.Report {
	// The page is made to be passed on, so it names the files without their folders.
	var files, swaps []string
	for _, name := range a.inputs {
		files, swaps = append(files, filepath.Base(name)), append(swaps, name, filepath.Base(name))
	}
	shorter := strings.NewReplacer(swaps...)
	r := &report.Report{
		Title: printable(method + " of " + strings.Join(displayNames(files), ", ")), Footer: "Made by eckart " + version(),
		Subtitle: strings.Join(treatment, " · "),
		Facts:    []report.Fact{{Name: "Rows", Value: grouped(fit.Rows)}, {Name: "Variables", Value: grouped(fit.Columns)}},
	}
	if reader != nil {
		schema := reader.Schema()
		if r.Notes = remarksToShow(reader.Notes(), shorter); schema.Rows > fit.Rows {
			r.Facts[0].Detail = "used, of " + grouped(schema.Rows) + " read"
		}
		if n := len(schema.LabelNames); n > 0 {
			r.Facts[1].Detail = "beside " + counted(n, "label column")
		}
	}
	r.Warnings = remarksToShow(fit.Warnings, shorter)
	return r
}

// grouped writes a count with commas.
func grouped(n int) string {
	digits, _, _ := strings.Cut(counted(n, ""), " ")
	return digits
}

// remarksToShow bounds a list of remarks, of which each file may add some.
func remarksToShow(remarks []string, shorter *strings.Replacer) (shown []string) {
	const most, longest = 20, 1000
	for _, remark := range remarks[:min(most, len(remarks))] {
		shown = append(shown, figure.Shorten(shorter.Replace(remark), longest))
	}
	if len(remarks) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(remarks)-most))
	}
	return shown
}

func solverFact(fit fitJSON) report.Fact {
	worst := slices.Max(append([]float64{0}, fit.ErrorEstimates...))
	return report.Fact{Name: "Solver", Value: string(fit.Solver), Detail: fmt.Sprintf("singular values ± %.1e", worst)}
}

// writeReport writes the page and the figures that were asked for.
func (a *app) writeReport(f *reportFlags, r *report.Report) error {
	if err := a.writeFile(f.page, r.WriteHTML); err != nil || f.folder == "" {
		return err
	}
	if err := os.Mkdir(f.folder, 0o777); err == nil {
		defer a.keep(newFolder(f.folder)) // to be closed after the files in it
	} else if !errors.Is(err, fs.ErrExist) {
		return err
	}
	for _, card := range r.Figures() {
		drawing := card.Views[0].Figure.Draw()
		write := drawing.WriteSVG
		if f.format == "png" {
			write = drawing.WritePNG
		}
		if err := a.writeFile(f.file(card.Name), write); err != nil {
			return err
		}
	}
	return nil
}

// newFolder is a folder that was made for outputs. Closing removes it if none
// was committed, as only an empty folder can be removed.
type newFolder string

func (f newFolder) Close() error { return os.Remove(string(f)) }
