// Package report draws a fit: as one web page of figures and tables that opens
// offline, as picture files, and as sheets of pictures.
package report

import (
	"cmp"
	"context"
	"io"

	"github.com/eckart-go/eckart/autoencoder"
	"github.com/eckart-go/eckart/categorical"
	"github.com/eckart-go/eckart/concept"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/report/page"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/run/atomicfile"
	"github.com/eckart-go/eckart/kpca"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/mds"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/nmf"
	"github.com/eckart-go/eckart/pca"
	"github.com/eckart-go/eckart/svd"
)

// Options configure a report. The zero value will do.
type Options struct {
	// Color and Marker each name a label or a variable, which gives the plotted rows
	// their colours or their shapes.
	Color, Marker string
	// These are as in format.Options. Decimal and NA say how numbers are written in labels.
	// If ID is not empty, the data's column of identifiers names the rows; otherwise the
	// label that tells the most rows apart does.
	Decimal string
	NA, ID  []string

	// For a PCA, Rotated is shown in place of its own variables, and ReasonForK
	// says how the number of components was chosen.
	Rotated    *pca.Variables
	ReasonForK string
	// Analysis, if not nil, is that of the PCA. Its rows are drawn in place of any others,
	// with whatever is supplementary. LeadingRows are listed with their contributions and cos².
	Analysis    *pca.Analysis
	LeadingRows []pca.LeadingRow

	// Files are named in the title, by default those that the model was fitted to. The page
	// is made to be passed on, so it leaves out their folders everywhere.
	Files []string
	// Command has the words of a command line to show, likewise without folders.
	Command []string
	// AllRows and AllVariables tell a reader how to get those that the page has no room for,
	// when a search fails. Each ends a sentence, as "they are all in scores.csv" would.
	AllRows, AllVariables string
	// Remarks are listed on the page, by default those of the model.
	Remarks []matrix.Remark

	Seed    uint64 // for the choice of the rows to plot, if they are many
	Threads int    // 0 for every processor; the result does not depend on it
}

// Report is a fit as figures and tables.
type Report struct{ page *page.Report }

// drawing is a report under way.
type drawing struct {
	*page.Report
	Options
	data      *dataset.Set // nil if there are no rows to plot
	rows      int          // of the fit, and supplementary
	describer *describer
	contract  matrix.Contract
	history   *history // nil unless T² and Q are followed
}

func newDrawing(c matrix.Contract, opts Options) *drawing {
	r := &page.Report{Command: commandLine(opts.Command), Footer: "Made by eckart " + run.Version()}
	r.Elsewhere = page.Elsewhere{Rows: cmp.Or(opts.AllRows, "the model can score them all"), Variables: cmp.Or(opts.AllVariables, "the model has them all")}
	return &drawing{Report: r, Options: opts, contract: c}
}

// fit is a model that knows the size of its data.
type fit interface {
	model.Model
	Dims() (rows, cols int)
}

// New draws a model, and the rows that it was fitted to, which it reads in one
// more pass. Without data, the figures of rows are left out.
func New(ctx context.Context, m model.Model, data matrix.Stream, opts Options) (_ *Report, err error) {
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	data = opts.withAnalysis(data)
	d, err := start(ctx, m.Contract(), data, opts)
	if err != nil {
		return nil, err
	}
	if d.Remarks == nil {
		d.Remarks = m.Remarks()
	}
	switch m := m.(type) {
	case *pca.Model:
		err = d.pca(ctx, m)
	case *kpca.Model:
		err = d.kpca(ctx, m)
	case *mds.Model:
		err = d.mds(ctx, m)
	case *svd.Model:
		err = d.svd(ctx, m)
	case *concept.Model:
		err = d.concepts(ctx, m)
	case *nmf.Model:
		err = d.nmf(ctx, m)
	case *categorical.Model:
		err = d.categorical(ctx, m)
	case *autoencoder.Model:
		err = d.autoencoder(ctx, m)
	default:
		err = matrix.ShapeErrorf("there is no report for a %T", m)
	}
	if err != nil {
		return nil, err
	}
	return d.finish(), nil
}

// start opens the data, which may be nil, and draws the memory for a page about
// rows of a contract.
func start(ctx context.Context, c matrix.Contract, data matrix.Stream, opts Options) (_ *drawing, err error) {
	d := newDrawing(c, opts)
	var schema matrix.Schema
	if data != nil {
		if d.data, err = dataset.OpenWords(ctx, fitted.Whole(c, data), c.Categories != nil); err != nil {
			return nil, err
		}
		schema = d.data.Schema()
	}
	shape := matrix.Schema{Cols: c.Cols, Sparse: schema.Sparse, LabelNames: schema.LabelNames}
	own := pageMemory + entryMemory(shape) + tableMemory(c.Cols, page.MaxAxes, 1)
	run.Foresee(ctx, opts.Need(shape, len(c.Scores))-own)
	if err := run.Take(ctx, task, own); err != nil {
		return nil, err
	}
	if d.Files == nil {
		d.Files = c.Sources
	}
	d.describer, err = opts.describer(schema)
	return d, err
}

func (d *drawing) finish() *Report { return &Report{d.Report} }

// WriteHTML writes the page, which needs no other file and makes no request.
func (r *Report) WriteHTML(w io.Writer) error { return r.page.WriteHTML(w) }

// WriteFile writes the page to an .html file that appears whole or not at all.
func (r *Report) WriteFile(name string) error {
	if err := atomicfile.CheckExtension(name, ".html", ".htm"); err != nil {
		return err
	}
	return atomicfile.Write(name, r.WriteHTML)
}

// Figure is one figure of a report.
type Figure struct {
	Name               string // one of [FigureNames]
	WriteSVG, WritePNG func(io.Writer) error
	// Lacks has the characters of its text that the font of a PNG cannot draw.
	Lacks []rune
}

// Figures returns the figures of the page, each on its first axes.
func (r *Report) Figures() (figures []Figure) {
	for _, card := range r.page.Figures() {
		drawn := card.Views[0].Figure.Draw()
		figures = append(figures, Figure{card.Name, drawn.WriteSVG, drawn.WritePNG, drawn.Lacks()})
	}
	return figures
}

// FigureNames lists every name that a figure may have.
func FigureNames() []string { return page.FigureNames() }
