package table

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/testkit"
)

func public(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(testkit.Data(t, name))
	if err == nil && strings.HasSuffix(name, ".gz") {
		var unpacked io.Reader
		if unpacked, err = gzip.NewReader(bytes.NewReader(data)); err == nil {
			data, err = io.ReadAll(unpacked)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// The sums are those of Python's csv module, float and math.fsum.
func TestPublicTables(t *testing.T) {
	for _, c := range []struct {
		name                        string
		rows, cols, labels, missing int
		sum                         float64
	}{
		{"tables/air_quality/AirQualityUCI.csv", 9357, 13, 2, 0, 48496275.2427},
		{"tables/breast_cancer/brca.csv", 569, 30, 2, 0, 1056474.4596356},
		{"tables/decathlon/data_PCA_Decathlon.csv", 41, 12, 2, 0, 348616.91},
		{"tables/digits/optdigits.tes", 1797, 65, 0, 0, 569788.0},
		{"tables/iris/iris.csv", 150, 4, 2, 0, 2078.7},
		{"tables/iris/iris_uci.csv.gz", 150, 5, 0, 0, 2228.2},
		{"tables/longley/longley.csv", 16, 6, 2, 0, 20033.931},
		{"tables/nci60/NCI60.csv", 64, 6830, 2, 0, 8807.23775168406},
		{"tables/ozone/ozoneNA.csv", 112, 11, 1, 292, 23104.8588},
		{"tables/penguins/penguins.csv", 344, 4, 4, 8, 1526600.0},
		{"tables/penguins/penguins_raw.csv", 344, 6, 11, 35, 1520979.85346},
		{"tables/tennessee_eastman/d00.dat", 52, 500, 0, 0, 9339769.46613295},
		{"tables/tennessee_eastman/d00_te.dat", 960, 52, 0, 0, 17934549.1323663},
		{"tables/tennessee_eastman/d04_te.dat", 960, 52, 0, 0, 17934873.66318875},
		{"tables/usarrests/USArrests.csv", 50, 4, 1, 0, 13266.0},
		{"tables/volcano/volcano.csv", 87, 61, 1, 0, 690907.0},
		{"tables/wine/wine.csv", 178, 14, 0, 0, 160142.3},
		{"formats/embeddings/test_glove.txt", 76, 50, 1, 0, 63.163757439},
	} {
		r := mustRead(t, public(t, c.name), options.Read{})
		var sum, size float64
		missing := 0
		for _, value := range slices.Concat(r.rows...) {
			if math.IsNaN(value) {
				missing++
			} else {
				sum, size = sum+value, size+math.Abs(value)
			}
		}
		schema := r.Schema()
		if len(r.rows) != c.rows || schema.Cols != c.cols || len(schema.LabelNames) != c.labels || missing != c.missing ||
			math.Abs(sum-c.sum) > testkit.Eps*size*math.Sqrt(float64(c.rows*c.cols)) {
			t.Errorf("%s: got %d × %d with %d labels, %d missing and the sum %v", c.name, len(r.rows), schema.Cols, len(schema.LabelNames), missing, sum)
		}
	}
}

func TestAirQualityMissingMark(t *testing.T) {
	r := mustRead(t, public(t, "tables/air_quality/AirQualityUCI.csv"), options.Read{NA: []string{"-200"}})
	complete := slices.DeleteFunc(r.rows, func(row []float64) bool { return slices.ContainsFunc(row, math.IsNaN) })
	if len(complete) != 827 {
		t.Errorf("%d complete rows, want 827", len(complete))
	}
}

func TestProseIsRefused(t *testing.T) {
	for _, name := range []string{
		"penguins/LICENSE.md", "tennessee_eastman/LICENSE", "tennessee_eastman/readme.txt", "wine/LICENSE-BSD3.txt", "xlsx/LICENSE-readxl.md",
	} {
		if r, err := read(public(t, "tables/"+name), options.Read{}); err == nil {
			t.Errorf("%s was read as %s", name, r)
		}
	}
}

func TestCSVSpectrum(t *testing.T) {
	for name, want := range map[string]string{
		"comma_in_quotes":     "[first][last][address][city]zip: [John][Doe][120 any st.][Anytown, WW]8123;",
		"empty":               "a b c: 1 NaN NaN; 2 3 4;",
		"escaped_quotes":      `line 2, column "b"`,
		"json":                `[val]key: [{"type": "Point", "coordinates": [102.0, 0.5]}]1;`,
		"newlines":            `line 3, column "a"`,
		"quotes_and_newlines": `line 2, column "b"`,
		"simple":              "a b c: 1 2 3;",
		"utf8":                `line 3, column "c": "ʤ"`,
	} {
		text := public(t, "formats/csv-spectrum/csvs/"+name+".csv")
		if r, err := read(text, options.Read{}); strings.HasPrefix(want, "line") {
			wantError(t, name, err, want)
		} else if err != nil || r.String() != want {
			t.Errorf("%s: got %v, %v", name, r, err)
		}

		var expected []map[string]string
		if err := json.Unmarshal([]byte(public(t, "formats/csv-spectrum/json/"+name+".json")), &expected); err != nil {
			t.Fatal(err)
		}
		records, _ := splitAll(separatedBy(","), text)
		if len(records) != len(expected)+1 {
			t.Fatalf("%s: got the records %q", name, records)
		}
		for i, row := range expected {
			for j, column := range records[0] {
				if records[i+1][j] != row[column] {
					t.Errorf("%s: got %q, want %q", name, records[i+1][j], row[column])
				}
			}
		}
	}
}

func TestMovieLens(t *testing.T) {
	r, err := Open(t.Context(), source.Bytes("f", []byte(public(t, "ratings/ml-latest-small/ratings.csv"))), triplets("userId,movieId,rating"))
	if err != nil {
		t.Fatal(err)
	}
	all, err := r.Next(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if ratings := dataset.Stored(all.Values); ratings != 100836 || r.Schema().Rows != 610 || r.Schema().Cols != 9724 {
		t.Errorf("got %d ratings in %d × %d", ratings, r.Schema().Rows, r.Schema().Cols)
	}
	titles, err := ReadTitles(t.Context(), source.Bytes("f", []byte(public(t, "ratings/ml-latest-small/movies.csv"))), options.Read{})
	if err != nil || titles["11"] != "American President, The (1995)" {
		t.Errorf("got %q, %v", titles["11"], err)
	}
}
