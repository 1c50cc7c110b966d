package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/report/figure"
	"github.com/eckart-go/eckart/internal/report/page"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// begin starts the page of a fit with what was read.
func (d *drawing) begin(method string, treatment []string, m fit) {
	d.open(method, treatment)
	rows, cols := m.Dims()
	if d.rows = rows; d.Analysis != nil {
		d.rows += d.Analysis.SupplementaryRows
	}
	d.Facts = []page.Fact{{Name: "Rows", Value: run.Grouped(rows)}, {Name: "Variables", Value: run.Grouped(cols)}}
	if d.data != nil {
		schema := d.data.Schema()
		if schema.Rows > rows {
			d.Facts[0].Detail = "used, of " + run.Grouped(schema.Rows) + " read"
		}
		if n := len(schema.LabelNames); n > 0 {
			d.Facts[1].Detail = "beside " + run.Counted(n, "label column")
		}
	}
}

// open gives the page its title, which goes on to name the files, and its remarks.
func (d *drawing) open(title string, treatment []string) {
	var files, swaps []string
	for _, name := range d.Files {
		files = append(files, filepath.Base(name))
	}
	for _, name := range slices.Concat(d.Files, d.contract.Sources, pathsIn(d.Options.Command)) {
		swaps = append(swaps, name, filepath.Base(name))
	}
	if files != nil {
		title += " of " + summary.Files(files...)
	}
	d.Title, d.Subtitle = summary.Printable(title), strings.Join(treatment, " · ")
	for _, remark := range d.Remarks {
		if remark.Level == matrix.Warning {
			d.Warnings = append(d.Warnings, remark.String())
		} else {
			d.Notes = append(d.Notes, remark.String())
		}
	}
	shorter := strings.NewReplacer(swaps...)
	d.Warnings, d.Notes = remarksToShow(d.Warnings, shorter), remarksToShow(d.Notes, shorter)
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
