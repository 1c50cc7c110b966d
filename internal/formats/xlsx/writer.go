package xlsx

import (
	"archive/zip"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/klauspost/compress/flate"

	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/formats/table"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// maxCells numbers, of at most 53 bytes each, stay within what can be read back.
const maxCells = 40_000_000

var errTooLarge = fmt.Errorf("a sheet is written with at most %s rows, %s columns, %s cells and %d GiB; write CSV or Parquet instead",
	run.Grouped(maxRows), run.Grouped(maxColumns), run.Grouped(maxCells), source.MaxUnpacked>>30)

func fits(rows, cols int) bool {
	return rows <= maxRows && cols <= maxColumns && int64(rows)*int64(cols) <= maxCells
}

// The fixed text of a workbook (ECMA-376, parts 1 and 2).
const (
	declaration = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	schemas     = "http://schemas.openxmlformats.org/"
	mainSpace   = `xmlns="` + schemas + `spreadsheetml/2006/main"`
	linkSpace   = schemas + "officeDocument/2006/relationships"
	plainStyles = `<styleSheet ` + mainSpace + `><fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>` +
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
		`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>` +
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>` +
		`<cellXfs count="2"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>` +
		`<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1"/></cellXfs>` +
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`
)

var firstDate = time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)

// bookWriter writes the sheets of a workbook, one after another.
type bookWriter struct {
	*zip.Writer
	begun int
}

func sheetPart(n int) string { return fmt.Sprintf("worksheets/sheet%d.xml", n) }

// createBook writes every part but the sheets.
func createBook(out io.Writer, names ...string) (*bookWriter, error) {
	typeOf := func(part, kind string) string {
		return `<Override PartName="/xl/` + part + `" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.` + kind + `+xml"/>`
	}
	linkTo := func(id int, kind, part string) string {
		return fmt.Sprintf(`<Relationship Id="rId%d" Type="%s/%s" Target="%s"/>`, id, linkSpace, kind, part)
	}
	linking := func(links string) string {
		return `<Relationships xmlns="` + schemas + `package/2006/relationships">` + links + `</Relationships>`
	}
	types, links, sheets := typeOf("workbook.xml", "sheet.main")+typeOf("styles.xml", "styles"), linkTo(len(names)+1, "styles", "styles.xml"), ""
	for i, name := range names {
		types += typeOf(sheetPart(i+1), "worksheet")
		links += linkTo(i+1, "worksheet", sheetPart(i+1))
		sheets += fmt.Sprintf(`<sheet name="%s" sheetId="%d" r:id="rId%[2]d"/>`, appendEscaped(nil, name), i+1)
	}
	b := &bookWriter{Writer: zip.NewWriter(out)}
	packer, _ := flate.NewWriter(nil, flate.BestSpeed) // only a bad level fails
	b.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		packer.Reset(w)
		return packer, nil
	})
	for _, part := range [][2]string{
		{"[Content_Types].xml", `<Types xmlns="` + schemas + `package/2006/content-types"><Default Extension="xml" ContentType="application/xml"/>` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` + types + `</Types>`},
		{"_rels/.rels", linking(linkTo(1, "officeDocument", "xl/workbook.xml"))},
		{"xl/workbook.xml", `<workbook ` + mainSpace + ` xmlns:r="` + linkSpace + `"><bookViews><workbookView/></bookViews><sheets>` + sheets + `</sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", linking(links)},
		{"xl/styles.xml", plainStyles},
	} {
		if _, err := b.begin(part[0], part[1]); err != nil {
			return nil, err
		}
	}
	return b, nil
}

// begin starts a part. Its date is the earliest that an archive has, so that the bytes repeat.
func (b *bookWriter) begin(name, text string) (io.Writer, error) {
	part, err := b.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: firstDate})
	if err == nil {
		_, err = io.WriteString(part, declaration+text)
	}
	return part, err
}

// nextSheet starts a sheet. The one before must have been closed.
func (b *bookWriter) nextSheet(schema matrix.Schema) (*sheetWriter, error) {
	w, err := b.startSheet("", schema.Cols)
	if header := table.Header(schema); err == nil && header != nil {
		err = w.writeRow(header, nil, 64)
	}
	return w, err
}

// startSheet is nextSheet without a header. The layout is the XML that comes before the rows.
func (b *bookWriter) startSheet(layout string, cols int) (*sheetWriter, error) {
	b.begun++
	part, err := b.begin("xl/"+sheetPart(b.begun), `<worksheet `+mainSpace+`>`+layout+`<sheetData>`)
	return &sheetWriter{out: part, values: make([]float64, cols)}, err
}

// Create writes a workbook of one sheet, row by row. Labels are stored as text,
// so none is run as a formula.
func Create(out io.Writer, schema matrix.Schema, _ source.WriteOptions) (source.Writer, error) {
	if cols := len(schema.LabelNames) + schema.Cols; !fits(0, cols) || !fits(schema.Rows+min(1, len(table.Header(schema))), cols) {
		return nil, errTooLarge
	}
	b, err := createBook(out, "Sheet1")
	if err != nil {
		return nil, err
	}
	w, err := b.nextSheet(schema)
	return onlySheet{w, b}, err
}

type onlySheet struct {
	*sheetWriter
	book *bookWriter
}

func (s onlySheet) Close() error {
	if err := s.sheetWriter.Close(); err != nil {
		return err
	}
	return s.book.Close()
}

type sheetWriter struct {
	out    io.Writer
	rows   int
	size   int64
	text   []byte // of the row at hand
	values []float64

	bold    bool
	numeric []bool // which labels are numbers; nil for none
}

func (w *sheetWriter) Write(block matrix.Block) error {
	if !fits(w.rows+block.Len(), len(block.Labels)+len(w.values)) {
		return errTooLarge
	}
	labels := make([]string, len(block.Labels))
	for i := range block.Len() {
		for c, column := range block.Labels {
			labels[c] = column[i]
		}
		block.Values.CopyRow(w.values, i)
		if err := w.writeRow(labels, w.values, table.Bits(block.Values)); err != nil {
			return err
		}
	}
	return nil
}

func (w *sheetWriter) writeRow(labels []string, values []float64, bits int) error {
	w.rows++
	w.text = append(strconv.AppendInt(append(w.text[:0], `<row r="`...), int64(w.rows), 10), `">`...)
	empty := len(w.text)
	for j, label := range labels {
		if len(label) > maxCellChars && (len(label) > 3*maxCellChars || len(utf16.Encode([]rune(label))) > maxCellChars) {
			return fmt.Errorf("row %d has a label of more than the %s characters that a cell holds; write CSV or Parquet instead", w.rows, run.Grouped(maxCellChars))
		}
		if label != "" {
			w.addLabel(j, label)
		}
	}
	// A row of nothing but gaps would be skipped as blank, so its first is spelt out.
	if len(w.text) == empty && len(values) > 0 && table.AllMissing(values) {
		w.addText(len(labels), "NaN")
	}
	for j, value := range values {
		if math.IsInf(value, 0) {
			w.addText(len(labels)+j, strconv.FormatFloat(value, 'g', -1, bits))
		} else if !math.IsNaN(value) {
			w.addNumber(len(labels)+j, value, bits)
		}
	}
	w.text = append(w.text, `</row>`...)
	if w.size += int64(len(w.text)); w.size > source.MaxUnpacked-1<<16 {
		return errTooLarge
	}
	_, err := w.out.Write(w.text)
	return err
}

// opened returns the row with the start of a cell, up to the end of its name.
func (w *sheetWriter) opened(column int) []byte {
	if w.bold {
		return appendCellName(append(w.text, `<c s="1" r="`...), column+1, w.rows)
	}
	return appendCellName(append(w.text, `<c r="`...), column+1, w.rows)
}

func (w *sheetWriter) addNumber(column int, value float64, bits int) {
	w.text = append(strconv.AppendFloat(append(w.opened(column), `"><v>`...), value, 'g', -1, bits), `</v></c>`...)
}

func (w *sheetWriter) addLabel(column int, label string) {
	if column < len(w.numeric) && w.numeric[column] {
		if value, err := strconv.ParseFloat(label, 64); err == nil && value*0 == 0 {
			w.addNumber(column, value, 64)
			return
		}
	}
	w.addText(column, label)
}

func (w *sheetWriter) addText(column int, text string) {
	w.text = append(appendEscaped(append(w.opened(column), `" t="inlineStr"><is><t xml:space="preserve">`...), text), `</t></is></c>`...)
}

func (w *sheetWriter) Close() error {
	_, err := io.WriteString(w.out, `</sheetData></worksheet>`)
	return err
}

// appendEscaped appends text as XML. What XML cannot hold is written _xHHHH_, and
// so is an underscore that might be taken to start that (ECMA-376, part 1, 22.9.2.19).
func appendEscaped(dst []byte, text string) []byte {
	for at, r := range text {
		switch rest := text[at:]; {
		case strings.ContainsRune("<>&\"\t\n\r", r):
			dst = fmt.Appendf(dst, "&#%d;", r)
		case r < ' ' || r == 0xfffe || r == 0xffff || len(rest) > 6 && rest[:2] == "_x" && strings.Trim(rest[2:6], "0123456789abcdefABCDEF") == "":
			dst = fmt.Appendf(dst, "_x%04X_", r)
		default:
			dst = append(dst, string(r)...)
		}
	}
	return dst
}
