// Package xlsx reads and writes Excel workbooks. A sheet is written out as CSV
// in memory and read by the package table, so that both follow the same rules.
package xlsx

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Open reads the stored values of one sheet.
func Open(ctx context.Context, in source.Input, opts options.Read) (source.Reader, error) {
	archive, err := openArchive(ctx, in)
	if err != nil {
		return nil, err
	}
	b, err := openBook(ctx, archive)
	if err != nil {
		return nil, in.Errorf("the workbook cannot be read: %w", err)
	}
	sheets, err := b.candidates(opts.Sheet)
	if err != nil {
		return nil, in.Errorf("%w", err)
	}
	var names []string
	var best []page // the sheets that are most like a table
	for _, s := range sheets {
		p, err := b.page(ctx, in.Name, s)
		switch names = append(names, s.Name); {
		case err != nil:
			return nil, err
		case p.rank == 0 || best != nil && p.rank < best[0].rank:
		case best == nil || p.rank > best[0].rank:
			best = []page{p}
		case p.rank == severalNumbers:
			best = append(best, p)
		}
	}
	switch {
	case best == nil:
		return nil, in.Errorf("there is no data in %s", columns.List(names))
	case len(best) > 1:
		return nil, askWhich(ctx, in.Name, best, opts)
	}
	reader, err := best[0].open(ctx, opts)
	switch {
	case len(sheets) == 1:
		return reader, err
	case err != nil:
		return nil, fmt.Errorf("%w (the sheets are %s)", err, columns.List(names))
	}
	reader.Add(matrix.Decision.Remark("sheet-chosen", "%s: of the sheets %s, only %q has a table of numbers; Options.Sheet chooses another", in.Name, columns.List(names), best[0].sheet))
	return reader, nil
}

// page is a sheet as CSV.
type page struct {
	source.Input
	sheet        string
	rank         int
	uncalculated string
}

// The ranks of a sheet that is not empty, by its rows that have a number.
const (
	noNumbers = iota + 1
	oneRow
	severalNumbers
)

var numberRow = regexp.MustCompile(`(?m)(^|,)-?[\d.]+([eE][-+]?\d+)?(,.*|$)`)

func (b *book) page(ctx context.Context, file string, s sheet) (page, error) {
	name := fmt.Sprintf("%s, sheet %q", file, s.Name)
	g, err := b.readSheet(ctx, s)
	if err != nil {
		return page{}, fmt.Errorf("%s cannot be read: %w", name, err)
	}
	text, err := g.csv(ctx)
	p := page{Input: source.Bytes(name, text), sheet: s.Name, uncalculated: g.uncalculated}
	if len(text) > 0 || g.uncalculated != "" {
		p.rank = noNumbers + len(numberRow.FindAllIndex(text, 2))
	}
	if g.uncalculated != "" { // its numbers may be yet to come
		p.rank = severalNumbers
	}
	return p, cmp.Or(err, run.Take(ctx, "the text of the sheet", float64(len(text))))
}

func (p page) open(ctx context.Context, opts options.Read) (source.Reader, error) {
	if p.uncalculated != "" {
		return nil, p.Errorf("the formula in %s was never calculated, so the file has no value for it; open the workbook in Excel or LibreOffice, recalculate it and save it", p.uncalculated)
	}
	return table.OpenSheet(ctx, p.Input, opts)
}

// askWhich returns the stop for several tables. It tries each, so that what it offers works.
func askWhich(ctx context.Context, file string, pages []page, opts options.Read) error {
	stop := new(matrix.AmbiguityError)
	var names []string
	var refusal error
	for _, p := range pages {
		if names = append(names, p.sheet); len(stop.Readings) >= source.MaxReadings {
			continue
		}
		this := matrix.Reading{If: fmt.Sprintf("%q is the data", p.sheet), Use: "Options.Sheet " + source.Word(p.sheet)}
		r, err := p.open(ctx, opts)
		if err == nil {
			_, err = r.Next(ctx)
			r.Close()
		}
		further, asks := errors.AsType[*matrix.AmbiguityError](err)
		switch {
		case err == nil:
			stop.Readings = append(stop.Readings, this)
		case asks:
			for _, next := range further.Readings {
				stop.Readings = append(stop.Readings, matrix.Reading{If: this.If + " and " + next.If, Use: this.Use + " " + next.Use})
			}
		default:
			refusal = cmp.Or(refusal, err)
		}
	}
	stop.Saw = fmt.Sprintf("%s has numbers in the sheets %s", file, columns.List(names))
	if stop.Readings == nil {
		return fmt.Errorf("%w (Options.Sheet chooses among %s)", refusal, columns.List(names))
	}
	return stop
}

// openArchive refuses what is no workbook, or is too large, before anything is unpacked.
func openArchive(ctx context.Context, in source.Input) (*zip.Reader, error) {
	if magic, _ := in.Reader.Peek(4); string(magic) == "\xd0\xcf\x11\xe0" {
		return nil, in.Errorf("this is an old .xls workbook, or one with a password; save it as .xlsx without one, or as CSV")
	}
	archive, err := zip.NewReader(in.At, in.Size)
	if err != nil {
		return nil, in.Errorf("this is not an .xlsx workbook, or it is cut short; if it is text, use Options.Format csv")
	}
	var unpacked float64
	for _, part := range archive.File {
		unpacked += float64(part.UncompressedSize64)
	}
	if unpacked > source.MaxUnpacked {
		return nil, in.Errorf("the workbook unpacks to more than the limit of %d GiB; save the sheet as CSV", source.MaxUnpacked>>30)
	}
	return archive, run.Check(ctx, "reading "+in.Name, float64(in.Size))
}

// candidates returns the sheet that Options.Sheet names or, without it, the visible ones.
func (b *book) candidates(wanted string) ([]sheet, error) {
	if len(b.sheets) == 0 {
		return nil, errors.New("the archive has no sheets, so it is not an .xlsx workbook")
	}
	var names []string
	var visible []sheet
	for _, s := range b.sheets {
		if names = append(names, s.Name); s.State == "" || s.State == "visible" {
			visible = append(visible, s)
		}
	}
	if wanted == "" {
		return visible, nil
	}
	if found := columns.NewIndex(names).Find(wanted); found != nil {
		return columns.Pick(b.sheets, found[:1]), nil
	}
	if position, err := strconv.Atoi(wanted); err == nil && position >= 1 && position <= len(names) {
		return b.sheets[position-1 : position], nil
	}
	return nil, fmt.Errorf("Options.Sheet: there is no sheet %q; %s", wanted, columns.Suggest(wanted, names))
}
