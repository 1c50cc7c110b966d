package xlsx

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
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
		{"datasets", options.Read{}, `32 rows ["mpg" "cyl" "disp" "hp" "drat" "wt" "qsec" "vs" "am" "gear" "carb"] [] [21 6 160 110 3.9 2.62 16.46 0 1 4 4]`},
		{"datasets", options.Read{Sheet: "2"}, `71 rows ["weight"] ["horsebean"] [179]`},
		{"datasets", options.Read{Sheet: "QUAKES"}, `1000 rows ["lat" "long" "depth" "mag" "stations"] [] [-20.42 181.62 562 4.8 41] at f, sheet "quakes", row 2`},
		{"datasets", options.Read{Sheet: "quake"}, `did you mean "quakes"?`},
		{"deaths", options.Read{}, `Options.SkipFooter`},
		{"deaths", options.Read{Skip: 4, SkipFooter: 4}, `10 rows ["Age"] ["David Bowie" "musician" "TRUE" "1947-01-08" "2016-01-10"] [69] at f, sheet "arts", row 6`},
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

func must(t *testing.T, errs ...error) {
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
