package format

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/matrix"
)

func entriesOf(t *testing.T, opts Options, name string) (rows int, all []float64) {
	t.Helper()
	table, err := Read(t.Context(), opts, name)
	if err != nil {
		t.Errorf("%q: %v", name, err)
		return 0, nil
	}
	rows, cols := table.Dims()
	for at := range rows * cols {
		all = append(all, table.At(at/cols, at%cols))
	}
	return rows, all
}

func TestTypedMatrices(t *testing.T) {
	plain, root := []float64{3, -2, 2, 6}, math.Sqrt(2)
	for text, want := range map[string][]float64{
		"3 -2; 2 6": plain, "3,-2;2,6": plain, " 3, -2 ; 2, 6;\n": plain, "[3 -2; 2 6]": plain, "[3,-2;2,6]": plain, "M = [3 -2\r\n 2 6];": plain,
		"[[3,-2],[2,6]]": plain, "\uFEFF[[3, −2],\n [2, 6],\n]\n": plain, "[[ 3. -2.]\n [ 2.\n 6.]]": plain, "{{3, -2}, {2, 6}}": plain,
		"np.array([[3, -2], [2, 6]])": plain, "((3, -2), (2, 6))": plain, `\begin{pmatrix} 3 & -2 \\ 2 & 6 \end{pmatrix}`: plain,
		"1/4 -1 / 2; 1e1/4 .5":      {.25, -.5, 2.5, .5},
		"1/2,1/4\n1/2,3/4\n":        {.5, .25, .5, .75},
		"1/2 0\n1 1/4":              {.5, 0, 1, .25},
		"1/sqrt(2) √2; -2√2 3*√2/2": {1 / root, root, -2 * root, 3 * root / 2},
	} {
		for name, opts := range map[string]Options{text: {}, "-": {Stdin: strings.NewReader(text)}} {
			if rows, got := entriesOf(t, opts, name); rows != 2 || !slices.Equal(got, want) {
				t.Errorf("%q as %q gave %d rows of %v", text, name, rows, got)
			}
		}
	}
}

func TestTypedMatricesWithFaults(t *testing.T) {
	for text, want := range map[string]string{
		"3 2; 2":          "row 1 has 2, and row 2 has 1",
		"3 2 / 2 6":       "may divide or end a row",
		"3 2; 2 x":        `row 2: "x" is not a number`,
		"1 - 2; 3 4":      `row 1: "-" is not a number`,
		"[[1+2i,1],[1]]":  `"1+2i" is not a number`,
		"[[3,2],[2,6]":    "a ] is missing",
		"[[3,2],[2,6)]":   "row 2: a ) closes no bracket",
		"1,,2; 3,4,5":     "row 1: an entry is empty",
		"1,2; ,4":         "row 2: an entry is empty",
		"1/0 2; 3 4":      `"1/0" has no finite value`,
		"[[[1,2],[3,4]]]": "not those of a matrix",
		"[[1,2],3,4]":     "not those of a matrix",
		"2024/01":         "cannot read 2024/01",
		"1;2.csv":         "cannot read 1;2.csv",
		"2024 results":    "cannot read 2024 results",
	} {
		if _, err := Read(t.Context(), Options{}, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestTablesAreNotTakenForTypedMatrices(t *testing.T) {
	path := filepath.Join(t.TempDir(), "row.csv")
	if err := os.WriteFile(path, []byte("3,5;2,5\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if rows, got := entriesOf(t, Options{}, path); rows != 1 || !slices.Equal(got, []float64{3.5, 2.5}) {
		t.Error(rows, got)
	}
	for text, opts := range map[string]Options{
		"3,5;2,5":                  {Expect: matrix.Contract{Cols: 2}},
		"[3.5, 2.5]":               {},
		"[0 10],[10 20]\n3.5,2.5":  {},
		"day,a,b\n1/3,3.5,2.5":     {},
		"1/3,3.5,2.5":              {ID: []string{"1"}},
		"1/3/2024,3.5,2.5":         {},
		"(1) a,(2) b\n3.5,2.5\n\n": {},
	} {
		opts.Stdin = strings.NewReader(text)
		if rows, got := entriesOf(t, opts, "-"); rows != 1 || !slices.Equal(got, []float64{3.5, 2.5}) {
			t.Errorf("%q gave %d rows of %v", text, rows, got)
		}
	}
	_, err := Read(t.Context(), Options{Stdin: strings.NewReader("1/3,5,2\n1/4,7,1\n")}, "-")
	if _, asks := errors.AsType[*matrix.AmbiguityError](err); !asks {
		t.Error(err)
	}
}
