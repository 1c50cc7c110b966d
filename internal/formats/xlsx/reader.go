// Package xlsx reads and writes Excel workbooks. A sheet is written out as CSV
// in memory and read by the package table, so that both follow the same rules.
package xlsx

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// Open reads the stored values of one sheet.
func Open(ctx context.Context, in source.Input, opts options.Read) (source.Reader, error) {
	if err := checkArchive(ctx, in); err != nil {
		return nil, err
	}
	book, err := excelize.OpenReader(io.NewSectionReader(in.At, 0, in.Size), excelize.Options{UnzipSizeLimit: source.MaxUnpacked})
	if err != nil {
		return nil, in.Errorf("the workbook is damaged: %w", err)
	}
	defer book.Close()
	sheets, err := candidates(book, opts.Sheet)
	if err != nil {
		return nil, in.Errorf("%w", err)
	}
	// The first sheet with a number in it is read or, if none has one, the first with anything.
	var chosen source.Input
	for _, sheet := range sheets {
		name := fmt.Sprintf("%s, sheet %q", in.Name, sheet)
		text, err := sheetText(ctx, book, sheet)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		found := numberCell.Match(text)
		if found || chosen.Size == 0 {
			chosen = source.Bytes(name, text)
		}
		if found {
			break
		}
	}
	if chosen.Size == 0 {
		return nil, in.Errorf("there is no data in %s", columns.List(sheets))
	}
	if err := run.Take(ctx, "the text of the sheet", float64(chosen.Size)); err != nil {
		return nil, err
	}
	reader, err := table.OpenSheet(ctx, chosen, opts)
	switch {
	case len(sheets) == 1:
		return reader, err
	case err != nil:
		return nil, fmt.Errorf("%w (the sheets are %s)", err, columns.List(sheets))
	}
	reader.Add(matrix.Decision.Remark("sheet-chosen", "%s: the sheets are %s; Options.Sheet chooses another", in.Name, columns.List(sheets)))
	return reader, nil
}

var numberCell = regexp.MustCompile(`(?m)(^|,)-?[\d.]+([eE][-+]?\d+)?(,|$)`)

// checkArchive refuses what is no workbook, or is too large, before anything is unpacked.
func checkArchive(ctx context.Context, in source.Input) error {
	if magic, _ := in.Reader.Peek(4); string(magic) == "\xd0\xcf\x11\xe0" {
		return in.Errorf("this is an old .xls workbook, or one with a password; save it as .xlsx without one, or as CSV")
	}
	archive, err := zip.NewReader(in.At, in.Size)
	if err != nil {
		return in.Errorf("this is not an .xlsx workbook, or it is cut short; if it is text, use Options.Format csv")
	}
	var unpacked float64
	for _, part := range archive.File {
		unpacked += float64(part.UncompressedSize64)
	}
	if unpacked > source.MaxUnpacked {
		return in.Errorf("the workbook unpacks to more than the limit of %d GiB; save the sheet as CSV", source.MaxUnpacked>>30)
	}
	return run.Check(ctx, "reading "+in.Name, float64(in.Size))
}

// candidates returns the sheet that Options.Sheet names or, without it, the visible ones.
func candidates(book *excelize.File, wanted string) ([]string, error) {
	sheets := book.GetSheetList()
	if len(sheets) == 0 {
		return nil, errors.New("the archive has no sheets, so it is not an .xlsx workbook")
	}
	if wanted == "" {
		return slices.DeleteFunc(sheets, func(sheet string) bool {
			visible, _ := book.GetSheetVisible(sheet)
			return !visible
		}), nil
	}
	if found := columns.NewIndex(sheets).Find(wanted); found != nil {
		return columns.Pick(sheets, found[:1]), nil
	}
	if position, err := strconv.Atoi(wanted); err == nil && position >= 1 && position <= len(sheets) {
		return sheets[position-1 : position], nil
	}
	return nil, fmt.Errorf("Options.Sheet: there is no sheet %q; %s", wanted, columns.Suggest(wanted, sheets))
}

// sheetText returns a sheet as CSV, with a record for each row from the first
// and the same number of cells in each. It is empty if the sheet is.
func sheetText(ctx context.Context, book *excelize.File, sheet string) ([]byte, error) {
	rows, err := book.Rows(sheet)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	dates, err := newDates(book, sheet)
	if err != nil {
		return nil, err
	}
	defer dates.shown.Close()

	type extent struct{ end, cells int }
	var extents []extent
	var text bytes.Buffer
	out := csv.NewWriter(&text)
	width, bounded := 0, run.Begin(ctx, min(run.Free(ctx), source.MaxUnpacked))
	defer run.End(bounded)
	for rows.Next() {
		cells, err := rows.Columns(excelize.Options{RawCellValue: true})
		if err == nil {
			err = dates.rewrite(cells)
		}
		if err = errors.Join(err, ctx.Err(), out.Write(cells)); err != nil {
			return nil, fmt.Errorf("row %d: %w", len(extents)+1, err)
		}
		out.Flush()
		extents, width = append(extents, extent{text.Len(), len(cells)}), max(width, len(cells))
		if err := run.Check(bounded, "the text of the sheet", 2*float64(text.Len())+float64(len(extents)*width)); err != nil {
			return nil, err
		}
	}
	if err := rows.Error(); err != nil || width == 0 {
		return nil, err
	}
	padded := make([]byte, 0, text.Len())
	commas, from := strings.Repeat(",", width), 0
	for _, e := range extents {
		if padded = append(padded, text.Bytes()[from:e.end-1]...); e.cells > 0 {
			padded = append(padded, commas[e.cells:]...)
		}
		padded, from = append(padded, '\n'), e.end
	}
	return padded, nil
}
