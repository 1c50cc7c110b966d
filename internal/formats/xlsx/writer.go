package xlsx

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/matrix"
)

// maxCells bounds the sheet, which is built in memory: excelize's streaming
// writer would cut numbers to 15 digits.
const maxCells = 4_000_000

var errTooLarge = fmt.Errorf("a sheet is written with at most %d rows, %d columns and %d cells; write CSV or Parquet instead", excelize.TotalRows, excelize.MaxColumns, maxCells)

type writer struct {
	out   io.Writer
	book  *excelize.File
	sheet string
	rows  int
}

func fits(rows, cols int) bool {
	return rows <= excelize.TotalRows && cols <= excelize.MaxColumns && int64(rows)*int64(cols) <= maxCells
}

// Create writes a workbook of one sheet. Labels are stored as text, so none is
// run as a formula.
func Create(out io.Writer, schema matrix.Schema, _ source.WriteOptions) (source.Writer, error) {
	header := table.Header(schema)
	if !fits(schema.Rows+min(1, len(header)), len(schema.LabelNames)+schema.Cols) {
		return nil, errTooLarge
	}
	book := excelize.NewFile()
	w := &writer{out: out, book: book, sheet: book.GetSheetName(0)}
	if header == nil {
		return w, nil
	}
	return w, w.writeRow(header, nil, 64)
}

func (w *writer) Write(block matrix.Block) error {
	if block.Len() == 0 {
		return nil
	}
	rows, cols := block.Values.Dims()
	labels, values := make([]string, len(block.Labels)), make([]float64, cols)
	for i := range rows {
		for c, column := range block.Labels {
			labels[c] = column[i]
		}
		block.Values.CopyRow(values, i)
		if err := w.writeRow(labels, values, table.Bits(block.Values)); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) writeRow(labels []string, values []float64, bits int) error {
	if w.rows++; !fits(w.rows, len(labels)+len(values)) {
		return errTooLarge
	}
	for j, label := range labels {
		if len(label) > excelize.TotalCellChars && len(utf16.Encode([]rune(label))) > excelize.TotalCellChars {
			return fmt.Errorf("row %d has a label of more than the %d characters that a cell holds; write CSV or Parquet instead", w.rows, excelize.TotalCellChars)
		}
		if err := w.book.SetCellStr(w.sheet, w.cell(j), label); err != nil {
			return err
		}
	}
	for j, value := range values {
		var err error
		switch cell, text := w.cell(len(labels)+j), strconv.FormatFloat(value, 'g', -1, bits); {
		case math.IsNaN(value) && len(labels)+j > 0:
		case math.IsNaN(value) || math.IsInf(value, 0):
			// A NaN that starts a row is spelt out, or a row of them would be a blank one.
			err = w.book.SetCellStr(w.sheet, cell, text)
		default:
			err = w.book.SetCellDefault(w.sheet, cell, text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) cell(column int) string {
	name, _ := excelize.CoordinatesToCellName(column+1, w.rows) // fits has checked the range
	return name
}

func (w *writer) Close() error { return errors.Join(w.book.Write(w.out), w.book.Close()) }
