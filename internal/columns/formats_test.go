package columns_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/matrix"
)

// inEveryFormat stores a table of numbers in each format that has names.
func inEveryFormat(t *testing.T, names []string, values []float64) (paths []string) {
	t.Helper()
	stem, rows := filepath.Join(t.TempDir(), "t."), len(values)/len(names)
	table := matrix.Table{Block: matrix.Block{Values: matrix.NewDense(rows, len(names), values)}, Names: names}
	for _, extension := range []string{"csv", "xlsx", "parquet", "arrow"} {
		if err := format.Write(stem+extension, table, format.WriteOptions{}); err != nil {
			t.Fatal(err)
		}
		paths = append(paths, stem+extension)
	}
	var lines []byte
	for row := range slices.Chunk(values, len(names)) {
		var fields []string
		for j, value := range row {
			fields = append(fields, fmt.Sprintf("%q:%v", names[j], value))
		}
		lines = fmt.Appendf(lines, "{%s}\n", strings.Join(fields, ","))
	}
	if err := os.WriteFile(stem+"jsonl", lines, 0o600); err != nil {
		t.Fatal(err)
	}
	return append(paths, stem+"jsonl")
}

func TestOneResultInEveryFormat(t *testing.T) {
	for _, name := range []string{"id", "row_id", "FID", "#OTU ID", "zip", "Respondent", "Sample Number", "year", "date", "Unnamed: 0", "width", "humid", "years_of_service"} {
		want := fmt.Sprintf("[%s] [[907 13 400]] [a b] [1 2.5] true", name)
		if name == "width" || name == "humid" || name == "years_of_service" {
			want = fmt.Sprintf("[] [] [%s a b] [907 1 2.5] false", name)
		}
		for _, path := range inEveryFormat(t, []string{name, "a", "b"}, []float64{907, 1, 2.5, 13, 2, 1, 400, 3, 4}) {
			table, err := format.Read(t.Context(), format.Options{}, path)
			if err != nil {
				t.Fatal(err)
			}
			first := make([]float64, len(table.Names))
			table.CopyRow(first, 0)
			told := slices.ContainsFunc(table.Remarks(), func(r matrix.Remark) bool { return r.Code == "identifier-as-label" })
			if got := fmt.Sprint(table.LabelNames, table.Labels, table.Names, first, told); got != want {
				t.Errorf("%s: got %s, want %s", filepath.Base(path), got, want)
			}
		}
	}
}

func TestCounterStopsInEveryFormat(t *testing.T) {
	var values []float64
	for i := range 25 {
		values = append(values, float64(i), float64(i*7%11), float64(i*i%13))
	}
	for _, path := range inEveryFormat(t, []string{"dose", "a", "b"}, values) {
		_, err := format.Read(t.Context(), format.Options{}, path)
		if _, ok := errors.AsType[*matrix.AmbiguityError](err); !ok {
			t.Errorf("%s: got %v, want a stop", filepath.Base(path), err)
		}
		if _, err := format.Read(t.Context(), format.Options{Columns: []string{"1-3"}}, path); err != nil {
			t.Error(err)
		}
	}
}

func TestTotalsInEveryFormat(t *testing.T) {
	cells := func(i int) map[string]float64 {
		oak, ash, elm, x := float64(3+i*7%11), float64(2+i*i%13), float64(4+i*5%7), float64(i*3%5)
		return map[string]float64{"o": oak, "a": ash, "e": elm, "x": 6.5 + x, "t": oak + ash + elm, "m": oak + ash + elm + x, "2": oak + ash, "p": 1e6 + oak, "q": 1e6 + ash}
	}
	for _, c := range []struct{ names, holds, want string }{
		{"oak ash elm Total", "oaet", `"Total" is the sum of the 3 columns`},
		{"oak Total ash elm", "otae", `"Total" is the sum of the 3 columns`},
		{"oak ash elm pH total_trees", "oaext", `"total_trees" is the sum of the 3 columns`},
		{"oak ash Total", "oa2", `"Total" is called a total`},
		{"oak ash elm Total", "oaem", `"Total" is called a total`},
		{"reads oak ash elm", "toae", `"reads" is the sum of the other 3`},
		{"oak ash elm total_income", "oaep", ""},
		{"oak ash elm Total", "oaex", ""},
		{"open close elm pH", "pqex", ""},
		{"a b c d", "oaet", ""},
		{"x1 x2 x3 x4", "oaet", ""},
	} {
		var values []float64
		for i := range 12 {
			for _, key := range c.holds {
				values = append(values, cells(i)[string(key)])
			}
		}
		for _, path := range inEveryFormat(t, strings.Fields(c.names), values) {
			_, err := format.Read(t.Context(), format.Options{}, path)
			if _, stops := errors.AsType[*matrix.AmbiguityError](err); stops != (c.want != "") || !strings.Contains(fmt.Sprint(err), c.want) {
				t.Errorf("%s of %s: got %v, want %q", filepath.Base(path), c.names, err, c.want)
			}
			if _, err := format.Read(t.Context(), format.Options{KeepTotals: true}, path); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestTotalsThatAreRoundedOrInFewRows(t *testing.T) {
	for _, c := range []struct {
		name   string
		values []float64
		stops  bool
	}{
		{"total_cover", []float64{1.2, 3.4, 2.1, 6.6, 4.4, 0.7, 1.9, 7.1, 2.5, 2.5, 3.3, 8.3}, true},
		{"total_cover", []float64{1.2, 3.4, 2.1, 6.3, 4.4, 0.7, 1.9, 7.1, 2.5, 2.5, 3.3, 8.3}, false},
		{"Total", []float64{12, 34, 21, 66, 44, 7, 19, 71, 25, 25, 33, 83}, true},
		{"total_price", []float64{120, 1, 0, 120, 340, 0, 1, 340, 210, 1, 1, 211}, false},
		{"Total", []float64{12, 34, 21, 67}, true},
		{"Total", []float64{12, 34, 21, 90}, false},
		{"total_cover", []float64{12, 34, 21, 67}, false},
	} {
		for _, path := range inEveryFormat(t, []string{"oak", "ash", "elm", c.name}, c.values) {
			_, err := format.Read(t.Context(), format.Options{}, path)
			if c.stops != strings.Contains(fmt.Sprint(err), "is the sum of the 3 columns") || !c.stops && err != nil {
				t.Errorf("%s, %s of %v: got %v", filepath.Base(path), c.name, c.values, err)
			}
		}
	}
}

func TestAColumnWithARowOfItsNameIsAVariable(t *testing.T) {
	for rows, want := range map[string]string{
		"a year c":   "[a year c]",
		"c a year":   "[a year c]",
		"N a year c": "[a year c]",
		"x year z":   "[a c]",
	} {
		labels := strings.Fields(rows)
		values := []float64{1, .7, .3, .8, 1, .2, .3, .2, 1, .5, .7, .1}[:3*len(labels)]
		table := matrix.Table{Block: matrix.Block{Values: matrix.NewDense(len(labels), 3, values), Labels: [][]string{labels}}, Names: []string{"a", "year", "c"}, LabelNames: []string{"of"}}
		for _, extension := range []string{"csv", "xlsx", "jsonl", "parquet", "arrow"} {
			path := filepath.Join(t.TempDir(), "t."+extension)
			if err := format.Write(path, table, format.WriteOptions{}); err != nil {
				t.Fatal(err)
			}
			if got, err := format.Read(t.Context(), format.Options{}, path); err != nil || fmt.Sprint(got.Names) != want {
				t.Errorf("%s in %s: got %v, %v", rows, extension, got.Names, err)
			}
		}
	}
}

func TestAPropertyInEveryFormat(t *testing.T) {
	names, values := []string{"id", "octane"}, make([]float64, 3*52)
	for j := range 50 {
		names = append(names, fmt.Sprint(900+2*j, " nm"))
	}
	for i := range values {
		values[i] = float64(i*i%101) / 8
	}
	for _, path := range inEveryFormat(t, names, values) {
		table, err := format.Read(t.Context(), format.Options{}, path)
		if err != nil || !slices.Equal(table.Names, names[2:]) || !slices.Equal(table.LabelNames, names[:2]) {
			t.Fatalf("%s: the labels are %v: %v", filepath.Base(path), table.LabelNames, err)
		}
		if told := fmt.Sprint(table.Remarks()); !strings.Contains(told, `"id" seems to identify`) || !strings.Contains(told, `"octane" is not`) {
			t.Errorf("%s: got %s", filepath.Base(path), told)
		}
	}
}

func TestSpectraInColumnsInEveryFormat(t *testing.T) {
	for _, c := range []struct {
		name      string
		bend      float64
		transpose bool
		want      string
	}{
		{"Wavenumber (cm-1)", .1, false, "like the scale of a spectrum"},
		{"Wavenumber (cm-1)", .1, true, "2 × 12"},
		{"wavelength", -1, false, "12 × 3"},
		{"x", 0, true, "goes in even steps"},
		{"x", 0, false, "12 × 3"},
		{"x", .1, true, "3 × 12"},
	} {
		var values []float64
		for i := range 12 {
			values = append(values, 900+2.5*float64(i)+c.bend*float64(i*i), float64(i*7%11), float64(i*i%13))
		}
		for _, path := range inEveryFormat(t, []string{c.name, "a", "b"}, values) {
			table, err := format.Read(t.Context(), format.Options{Transpose: c.transpose}, path)
			got := fmt.Sprint(err)
			if err == nil {
				rows, cols := table.Dims()
				got = fmt.Sprint(rows, " × ", cols)
			}
			if !strings.Contains(got, c.want) {
				t.Errorf("%s, %+v: got %s", filepath.Base(path), c, got)
			}
		}
	}
}

func TestACurveWithCountedNamesInEveryFormat(t *testing.T) {
	for wave, stops := range map[float64]bool{.1: true, 1: false, 0: false} {
		names, values := append([]string{"Brix"}, columns.Numbered("wl", 50)...), []float64(nil)
		for i := range 3 {
			values = append(values, float64(15+i*i))
			for j := range 50 {
				values = append(values, math.Sin(float64(i)+wave*float64(j)))
			}
		}
		for _, path := range inEveryFormat(t, names, values) {
			if _, err := format.Read(t.Context(), format.Options{}, path); (err != nil) != stops || stops && !strings.Contains(err.Error(), `with "Brix" beside it`) {
				t.Errorf("%s, wave %g: got %v", filepath.Base(path), wave, err)
			}
			for _, o := range []format.Options{{ID: []string{"1"}}, {Columns: []string{"1-51"}}, {Keep: []string{"Brix"}}} {
				if _, err := format.Read(t.Context(), o, path); err != nil {
					t.Error(err)
				}
			}
		}
	}
}
