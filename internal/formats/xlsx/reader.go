// Package xlsx reads and writes Excel workbooks. A sheet is written out as CSV
// in a temporary store and read by the package table, so that both follow the same rules.
package xlsx

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Open reads the stored values of one sheet.
func Open(ctx context.Context, in source.Input, opts options.Read) (source.Reader, error) {
	names, best, err := findTables(ctx, in, opts.Sheet, columns.TakesWords(opts))
	for _, p := range best {
		run.Defer(ctx, p.text.Close)
	}
	switch {
	case err != nil:
		return nil, err
	case best == nil:
		return nil, in.Errorf("there is no data in %s", columns.List(names))
	case len(best) > 1:
		return nil, askWhich(ctx, in.Name, best, opts)
	}
	reader, err := best[0].open(ctx, opts)
	switch {
	case len(names) == 1:
		return reader, err
	case err != nil:
		return nil, fmt.Errorf("%w (the sheets are %s)", err, columns.List(names))
	}
	reader.Add(matrix.Decision.Remark("sheet-chosen", "%s: of the sheets %s, only %q has a table of numbers; Options.Sheet chooses another", in.Name, columns.List(names), best[0].sheet))
	return reader, nil
}

// findTables returns the names of the sheets that it tried, and those that are most
// like a table. The caller closes their texts, also after an error.
func findTables(ctx context.Context, in source.Input, wanted string, words bool) (names []string, best []page, err error) {
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	archive, err := openArchive(in)
	if err != nil {
		return nil, nil, err
	}
	b, err := openBook(ctx, archive)
	if err != nil {
		return nil, nil, in.Errorf("the workbook cannot be read: %w", err)
	}
	sheets, err := b.candidates(wanted)
	if err != nil {
		return nil, nil, in.Errorf("%w", err)
	}
	for _, s := range sheets {
		least := noNumbers
		if best != nil {
			least = min(best[0].rank+1, severalNumbers)
		}
		p, err := b.page(ctx, in.Name, s, least, len(best) < source.MaxReadings, words)
		if names = append(names, s.name); err != nil {
			return nil, append(best, p), fmt.Errorf("%s cannot be read: %w", p.name, err)
		}
		if best != nil && p.rank > best[0].rank {
			best[0].text.Close()
			best = nil
		}
		if p.rank >= least {
			best = append(best, p)
		}
	}
	return names, best, nil
}

// page is a sheet as CSV.
type page struct {
	text         *scratch.Store
	name, sheet  string
	rank         int
	uncalculated string
}

// The ranks of a sheet that is not empty, by its rows that have a number.
const (
	noNumbers = iota + 1
	oneRow
	severalNumbers
)

// page ranks a sheet, and writes its text if it is offered and has the least rank.
// With words, a table need not have numbers.
func (b *book) page(ctx context.Context, file string, s sheet, least int, offered, words bool) (page, error) {
	g := &grid{book: b}
	defer g.cells.Close()
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	err := g.read(ctx, s)
	p := page{text: new(scratch.Store), name: fmt.Sprintf("%s, sheet %q", file, s.name), sheet: s.name, uncalculated: g.uncalculated}
	if g.uncalculated != "" || words && g.last.row > 2 { // its numbers may be yet to come
		p.rank = severalNumbers
	} else if g.last.row > 0 {
		p.rank = noNumbers + g.numberRows
	}
	if err == nil && offered && p.rank >= least {
		err = g.writeCSV(ctx, p.text)
	}
	return p, err
}

func (p page) input() (source.Input, error) {
	in := source.Input{Name: p.name, Reader: p.text.Reader(), At: p.text, Size: p.text.Size()}
	if p.uncalculated != "" {
		return in, in.Errorf("the formula in %s was never calculated, so the file has no value for it; open the workbook in Excel or LibreOffice, recalculate it and save it", p.uncalculated)
	}
	return in, nil
}

func (p page) open(ctx context.Context, opts options.Read) (source.Reader, error) {
	in, err := p.input()
	if err != nil {
		return nil, err
	}
	return table.OpenSheet(ctx, in, opts)
}

// askWhich returns the stop for several tables. It tries each, so that what it offers works.
func askWhich(ctx context.Context, file string, pages []page, opts options.Read) error {
	stop := new(matrix.AmbiguityError)
	var names []string
	var refusal error
	for i, p := range pages {
		if names = append(names, p.sheet); max(i, len(stop.Readings)) >= source.MaxReadings {
			continue
		}
		this := source.Offer("Sheet", p.sheet)[0]
		trial := run.Begin(ctx, 0)
		r, err := p.open(trial, opts)
		if err == nil {
			_, err = r.Next(trial)
			r.Close()
		}
		run.End(trial)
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
func openArchive(in source.Input) (*zip.Reader, error) {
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
	return archive, nil
}

// candidates returns the sheet that Options.Sheet names or, without it, the visible ones.
func (b *book) candidates(wanted string) ([]sheet, error) {
	if len(b.sheets) == 0 {
		return nil, errors.New("the archive has no sheets, so it is not an .xlsx workbook")
	}
	var names []string
	var visible []sheet
	for _, s := range b.sheets {
		if names = append(names, s.name); s.state == "" || s.state == "visible" {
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
