package xlsx

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// describe returns the size, the names and the first row of a sheet, or the error.
func describe(t *testing.T, data []byte, opts options.Read) string {
	t.Helper()
	r, err := Open(t.Context(), source.Bytes("f", data), opts)
	if err != nil {
		return err.Error()
	}
	defer r.Close()
	block, err := r.Next(t.Context())
	if err != nil {
		return err.Error()
	}
	var labels []string
	for _, column := range block.Labels {
		labels = append(labels, column[0])
	}
	return fmt.Sprintf("%d rows %q %q %v at %s", block.Len(), r.Schema().Names, labels, block.Values.(*matrix.Dense[float64]).Row(0), r.Locate(0, -1))
}

func TestPublicWorkbooks(t *testing.T) {
	for _, c := range []struct {
		file string
		opts options.Read
		want string
	}{
		{"iris-excel-xlsx", options.Read{}, `150 rows ["Sepal.Length" "Sepal.Width" "Petal.Length" "Petal.Width"] ["setosa"] [5.1 3.5 1.4 0.2]`},
		{"datasets", options.Read{}, `if "quakes" is the data, use Options.Sheet quakes`},
		{"datasets", options.Read{Sheet: "mtcars"}, `32 rows ["mpg" "cyl" "disp" "hp" "drat" "wt" "qsec" "vs" "am" "gear" "carb"] [] [21 6 160 110 3.9 2.62 16.46 0 1 4 4]`},
		{"datasets", options.Read{Sheet: "2"}, `71 rows ["weight"] ["horsebean"] [179]`},
		{"datasets", options.Read{Sheet: "QUAKES"}, `1000 rows ["lat" "long" "depth" "mag" "stations"] [] [-20.42 181.62 562 4.8 41] at f, sheet "quakes", row 2`},
		{"datasets", options.Read{Sheet: "quake"}, `did you mean "quakes"?`},
		{"deaths", options.Read{}, `Options.SkipFooter`},
		{"deaths", options.Read{Sheet: "arts", Skip: 4, SkipFooter: 4}, `10 rows ["Age"] ["David Bowie" "musician" "TRUE" "1947-01-08" "2016-01-10"] [69] at f, sheet "arts", row 6`},
		{"type-me", options.Read{}, `no column holds numbers`},
		{"type-me", options.Read{Sheet: "numeric_coercion"}, `has words over the columns of numbers`},
	} {
		data, err := os.ReadFile(testkit.Data(t, "tables/xlsx/"+c.file+".xlsx"))
		if err != nil {
			t.Fatal(err)
		}
		if got := describe(t, data, c.opts); !strings.Contains(got, c.want) {
			t.Errorf("%s %q: got %s; want %s", c.file, c.opts.Sheet, got, c.want)
		}
	}
}

func must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestStoredValues(t *testing.T) {
	book := excelize.NewFile()
	_, err := book.NewSheet("data")
	percent, styleErr := book.NewStyle(&excelize.Style{NumFmt: 9})
	day := time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC)
	must(t, err, styleErr,
		book.SetCellValue("Sheet1", "A1", "Read me: exported in 2024"),
		book.SetCellValue("data", "B1", "A title\nof two lines"),
		book.SetSheetRow("data", "B3", &[]any{"day", "share", "typed", "ok", "last"}),
		book.SetSheetRow("data", "B4", &[]any{day, 0.1234, "2,5", true}),
		book.SetSheetRow("data", "B5", &[]any{day, 0.5, 1.234, false, 3}),
		book.SetCellStyle("data", "C4", "C5", percent))
	data, err := book.WriteToBuffer()
	must(t, err)
	want := `2 rows ["share" "typed" "last"] ["2024-02-29" "TRUE"] [0.1234 2.5 NaN] at f, sheet "data", row 4`
	if got := describe(t, data.Bytes(), options.Read{}); got != want {
		t.Errorf("got %s", got)
	}
}

// sheetOf returns a workbook with the rows, after a change.
func sheetOf(t *testing.T, change func(*excelize.File) error, rows ...[]float64) []byte {
	book := excelize.NewFile()
	must(t, book.SetSheetRow("Sheet1", "A1", &[]string{"a", "b"}))
	for i, row := range rows {
		must(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+2), &row))
	}
	must(t, change(book))
	data, err := book.WriteToBuffer()
	must(t, err)
	return data.Bytes()
}

func TestFormatCodes(t *testing.T) {
	const day, number = `["b"] ["2024-02-29"] [0.5]`, `["a" "b"] [] [45351 0.5]`
	for code, want := range map[string]string{
		"m/d": day, "yyyymmdd": day, "mmm": day, "d mmmm": day, "": day, `[$-409]dddd;@`: day, "mm:ss.00": day,
		"[h]:mm": `["1088424:00:00"]`, `000\-00\-0000`: `["b"] ["000-04-5351"]`,
		`0.0 "days"`: number, `[Red]#,##0_);\(0\)`: number, "0.00E+00": number, `General\ \m`: number, `"yes";"minus";"no"`: number, "# ?/?": number,
	} {
		data := sheetOf(t, func(book *excelize.File) error {
			format := excelize.Style{NumFmt: 31}
			if code != "" {
				format = excelize.Style{CustomNumFmt: &code}
			}
			style, err := book.NewStyle(&format)
			return errors.Join(err, book.SetCellStyle("Sheet1", "A2", "A3", style))
		}, []float64{45351, 0.5}, []float64{45300, 2})
		if got := describe(t, data, options.Read{}); !strings.Contains(got, want) {
			t.Errorf("%q: got %s; want %s", code, got, want)
		}
	}
}

func TestMergedCells(t *testing.T) {
	data := sheetOf(t, func(book *excelize.File) error {
		return errors.Join(book.SetCellStr("Sheet1", "C1", "site"), book.SetCellStr("Sheet1", "C2", "north"),
			book.MergeCell("Sheet1", "C2", "C3"), book.SetCellStr("Sheet1", "C5", "south"))
	}, []float64{1.5, 2}, []float64{3, 1}, []float64{2, 7}, []float64{9, 4})
	r, err := Open(t.Context(), source.Bytes("f", data), options.Read{})
	must(t, err)
	defer r.Close()
	block, err := r.Next(t.Context())
	if got := fmt.Sprintf("%q", block.Labels); err != nil || got != `[["north" "north" "" "south"]]` {
		t.Error(got, err)
	}
}

func TestFormulas(t *testing.T) {
	for _, c := range []struct {
		stored, want string
		onLoad       bool
	}{
		{"", "the formula in B2 was never calculated", false},
		{"0", "the formula in B2 was never calculated", true},
		{"0", "[1.5 0]", false},
		{"3", "[1.5 3]", true},
	} {
		data := sheetOf(t, func(book *excelize.File) error {
			return errors.Join(book.SetCellDefault("Sheet1", "B2", c.stored), book.SetCellFormula("Sheet1", "B2", "A2*2"),
				book.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: &c.onLoad}))
		}, []float64{1.5}, []float64{2, 4})
		if got := describe(t, data, options.Read{}); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

// parts are those of a workbook with shared strings, styles and two sheets.
var parts = [][2]string{
	{"xl/workbook.xml", `<workbook><workbookPr date1904="0"/><sheets><sheet name="a" id="1"/><sheet name="b" id="2"/></sheets></workbook>`},
	{"xl/_rels/workbook.xml.rels", `<Relationships><Relationship Id="1" Target="1.xml"/><Relationship Id="2" Target="3.xml"/>` +
		`<Relationship Type="x/styles" Target="s.xml"/><Relationship Type="x/sharedStrings" Target="/t.xml"/></Relationships>`},
	{"xl/s.xml", `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[h]:mm"/></numFmts><cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="164"/></cellXfs></styleSheet>`},
	{"t.xml", `<sst><si><t>x_x0041_</t></si><si><r><t>d</t></r><r><t>ay</t></r><rPh><t>no</t></rPh></si></sst>`},
	{"xl/1.xml", `<worksheet><sheetData><row><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row><row r="2"><c r="A2"><f>1</f><v>1.5</v></c><c s="1"><v>45351</v></c></row>` +
		`<row><c><v>3</v></c></row><row><c r="A4"><v>7</v></c><c s="2"><v>2</v></c></row></sheetData><mergeCells><mergeCell ref="B2:B3"/></mergeCells></worksheet>`},
	{"xl/3.xml", `<worksheet><sheetData><row><c><v>9</v></c></row></sheetData></worksheet>`},
}

// bookWith returns the workbook of those parts, but for one.
func bookWith(t testing.TB, method uint16, changed int, text []byte) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for i, part := range parts {
		if i == changed {
			part[1] = string(text)
		}
		member, err := w.CreateHeader(&zip.FileHeader{Name: part[0], Method: method})
		must(t, err)
		_, err = member.Write([]byte(part[1]))
		must(t, err)
	}
	must(t, w.Close())
	return out.Bytes()
}

func TestFlippedBits(t *testing.T) {
	data, opts := bookWith(t, zip.Deflate, -1, nil), options.Read{Sheet: "a"}
	const want = `3 rows ["xA"] ["2024-02-29"] [1.5] at f, sheet "a", row 2`
	if got := describe(t, data, opts); got != want {
		t.Fatalf("got %s", got)
	}
	for bit := range 8 * len(data) {
		if bit%8 != 1 && !testkit.All() { // that bit turns 3.xml into 1.xml
			continue
		}
		damaged := slices.Clone(data)
		damaged[bit/8] ^= 1 << (bit % 8)
		if got := describe(t, damaged, opts); got != want && !strings.HasPrefix(got, "f") {
			t.Fatalf("bit %d: got %s", bit, got)
		}
	}
}

func TestFaultyXML(t *testing.T) {
	cells := func(text string) string { return "<w><sheetData><row>" + text + "</row></sheetData></w>" }
	for text, want := range map[string]string{
		parts[4][1][:150]:          "unexpected EOF",
		parts[4][1] + "</more>":    "unexpected end element",
		" ":                        "is empty",
		strings.Repeat("<a>", 300): "nested too deeply",
		cells("<c><v>" + strings.Repeat("1", 2*maxToken)):     "more than 4 MiB",
		cells(`<c r="XFE1"><v>1</v></c>`):                     "is not a cell",
		cells(`<c r="A2"><v>1</v></c><c r="A1"><v>1</v></c>`): "A1 is stored after row 2",
	} {
		if got := describe(t, bookWith(t, zip.Store, 4, []byte(text)), options.Read{}); !strings.Contains(got, want) {
			t.Errorf("%.60q: got %s; want %s", text, got, want)
		}
	}
}

// FuzzParts changes the XML behind the checksums. The first byte says of which part.
func FuzzParts(f *testing.F) {
	var seeds [][]byte
	for _, i := range []int{0, 1, 2, 3, 4, 4, 4} {
		seeds = append(seeds, append([]byte{byte(i)}, parts[i][1]...))
	}
	testkit.Fuzz(f, 400, seeds, func(t *testing.T, data []byte) {
		if len(data) == 0 {
			return
		}
		if got := describe(t, bookWith(t, zip.Store, int(data[0])%len(parts), data[1:]), options.Read{}); !strings.HasPrefix(got, "f") && !strings.Contains(got, " rows ") {
			t.Errorf("got %s", got)
		}
	})
}

// FuzzFormats takes a stored number and its format code.
func FuzzFormats(f *testing.F) {
	seeds := [][]byte{[]byte("45351.5 [$-409]d mmm yy;@"), []byte("-1.25 [h]:mm:ss.00"), []byte(`123 000\-00"-"0`), []byte(`1e300 0.0E+00 "days"`)}
	testkit.Fuzz(f, 400, seeds, func(t *testing.T, data []byte) {
		stored, code, _ := strings.Cut(string(data), " ")
		if got := styleOf(code).spell(stored, len(data)%2 == 0); (got == "") != (stored == "") || len(got) > len(data)+310 {
			t.Errorf("got %q", got)
		}
	})
}

func TestTextStaysText(t *testing.T) {
	labels := []string{"=1+1", "007", " a <&> \"b\"\r\n", "\x01_x0041_x0042\x02", "é😀\uffff"}
	var out bytes.Buffer
	b, err := createBook(&out, "R&D", "more")
	must(t, err)
	for range 2 {
		w, err := b.nextSheet(matrix.Schema{Cols: 30, LabelNames: []string{"who"}})
		must(t, err)
		must(t, w.Write(matrix.Block{Values: matrix.NewDense(5, 30, slices.Repeat([]float64{0.10000000000000002}, 150)), Labels: [][]string{labels}}), w.Close())
	}
	must(t, b.Close())
	book, err := excelize.OpenReader(&out)
	must(t, err)
	for _, name := range []string{"R&D", "more"} {
		rows, err := book.GetRows(name, excelize.Options{RawCellValue: true})
		must(t, err)
		for i, want := range labels {
			if row := rows[1+i]; row[0] != want || len(row) != 31 || row[30] != "0.10000000000000002" {
				t.Errorf("got %q, want %q", row, want)
			}
		}
	}
}

func TestWritingTakesFlatMemory(t *testing.T) {
	w, err := Create(io.Discard, matrix.Schema{Cols: 100}, source.WriteOptions{})
	must(t, err)
	block := matrix.Block{Values: testkit.Normal[float64](1, 50, 100)}
	if allocations := testing.AllocsPerRun(5, func() { must(t, w.Write(block)) }); allocations > 5 {
		t.Errorf("a block took %v allocations", allocations)
	}
	if err := w.Write(matrix.Block{Values: &matrix.CSR[float64]{Rows: maxCells / 100, Cols: 100}}); !errors.Is(err, errTooLarge) {
		t.Errorf("too many cells gave %v", err)
	}
}

func TestOutputReadsBack(t *testing.T) {
	table := matrix.Table{
		Block: matrix.Block{Values: matrix.NewDense(2, 3, []float64{1.0 / 3, math.NaN(), 1e-300, 1, 2, math.Inf(1)}), Labels: [][]string{{"=1+1", "b"}}},
		Names: []string{"x", "y", "z"}, LabelNames: []string{""},
	}
	var out bytes.Buffer
	w, err := Create(&out, table.Stream().Schema(), source.WriteOptions{})
	must(t, err)
	must(t, w.Write(table.Block), w.Close())
	if got, want := describe(t, out.Bytes(), options.Read{}), `2 rows ["x" "y" "z"] ["=1+1"] [0.3333333333333333 NaN 1e-300]`; !strings.HasPrefix(got, want) {
		t.Errorf("got %s", got)
	}
	book, err := excelize.OpenReader(&out)
	must(t, err)
	if formula, err := book.GetCellFormula("Sheet1", "A2"); formula != "" || err != nil {
		t.Errorf("the label became the formula %q, %v", formula, err)
	}
	if _, err := Create(&out, matrix.Schema{Cols: 20000}, source.WriteOptions{}); !errors.Is(err, errTooLarge) {
		t.Errorf("too many columns gave %v", err)
	}
}

func TestRefusals(t *testing.T) {
	archive := func(size uint64) []byte {
		var out bytes.Buffer
		w := zip.NewWriter(&out)
		_, err := w.CreateRaw(&zip.FileHeader{Name: "part", UncompressedSize64: size})
		must(t, err, w.Close())
		return out.Bytes()
	}
	for want, data := range map[string][]byte{
		"Options.Format csv": []byte("x,y\n1,2\n"),
		"old .xls":           []byte("\xd0\xcf\x11\xe0...."),
		"cut short":          archive(0)[:40],
		"limit of 2 GiB":     archive(3 << 30),
		"workbook":           archive(0),
	} {
		if got := describe(t, data, options.Read{}); !strings.HasPrefix(got, "f: ") || !strings.Contains(got, want) {
			t.Errorf("got %s; want %s", got, want)
		}
	}
}
