package model_test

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
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
)

// rounding is what two orders of the same sums may differ by.
const rounding = 1e-11

var defaults matrix.TransformOptions

// must is for the steps that lead up to a check.
// sample returns positive values, as every kind takes them, in columns v1 and on.
// The label sku is a number with leading zeros.
func sample(rows, cols int) matrix.Table {
	x, labels := testkit.Normal[float64](1, rows, cols), [][]string{make([]string, rows), make([]string, rows)}
	for i := range rows {
		row := x.Row(i)
		for j := cols - 1; j >= 0; j-- {
			row[j] = 3 + 2*math.Tanh((row[j]+row[j%2])/2)
		}
		labels[0][i], labels[1][i] = fmt.Sprintf("%05d", 7*i+7), []string{"north", "south"}[i%2]
	}
	return matrix.Table{Block: matrix.Block{Values: x, Labels: labels}, Names: columns.Numbered("v", cols), LabelNames: []string{"sku", "shop"}}
}

// pick returns a dense copy of some columns. The place -1 gives one of ones, named extra.
func pick(t matrix.Table, places ...int) matrix.Table {
	x, names := matrix.NewDense[float64](t.Len(), len(places), nil), slices.Repeat([]string{"extra"}, len(places))
	for c, j := range places {
		for i := range x.Rows {
			if x.Row(i)[c] = 1; j >= 0 {
				x.Row(i)[c], names[c] = t.At(i, j), t.Names[j]
			}
		}
	}
	t.Values, t.Names = x, names
	return t
}

// withCell returns a dense copy with one value changed.
func withCell(t matrix.Table, i, j int, v float64) matrix.Table {
	t = pick(t, columns.Count(len(t.Names))...)
	t.Values.(*matrix.Dense[float64]).Row(i)[j] = v
	return t
}

func sparse(t matrix.Table) matrix.Table {
	rows, cols := t.Dims()
	x := &matrix.CSR[float64]{Rows: rows, Cols: cols, Offsets: []int{0}, Values: flat(t)}
	for i := range x.Values {
		if x.Indices = append(x.Indices, int32(i%cols)); (i+1)%cols == 0 {
			x.Offsets = append(x.Offsets, i+1)
		}
	}
	t.Values = x
	return t
}

func named(x matrix.Matrix, names ...string) matrix.Table {
	return matrix.Table{Block: matrix.Block{Values: x}, Names: names}
}

func flat(x matrix.Matrix) []float64 {
	rows, cols := x.Dims()
	all := make([]float64, rows*cols)
	for i := range rows {
		x.CopyRow(all[i*cols:(i+1)*cols], i)
	}
	return all
}

func near(t *testing.T, what string, got, want matrix.Matrix, tolerance float64) {
	t.Helper()
	testkit.Near(t, what, flat(got), flat(want), tolerance)
}

func textFile(t *testing.T, name, text string) string {
	name = filepath.Join(t.TempDir(), name)
	return testkit.Must(name, os.WriteFile(name, []byte(text), 0o600))
}

func csvFile(t *testing.T, table matrix.Table) string {
	name := filepath.Join(t.TempDir(), "rows.csv")
	return testkit.Must(name, format.Write(name, table, format.WriteOptions{}))
}

func open(t *testing.T, opts format.Options, names ...string) *format.Reader {
	r := testkit.Must(format.Open(t.Context(), opts, names...))
	t.Cleanup(func() { r.Close() })
	return r
}

// result is all that a pass gives.
type result struct {
	matrix.Table
	remarks []matrix.Remark
}

func collect(t *testing.T) func(*model.Rows, error) (result, error) {
	return func(rows *model.Rows, err error) (result, error) {
		if err != nil {
			return result{}, err
		}
		table, err := rows.Table(t.Context())
		return result{table, rows.Remarks()}, err
	}
}

func encode(t *testing.T, m model.Model, s matrix.Stream, opts matrix.TransformOptions) (result, error) {
	return collect(t)(model.Transform(t.Context(), m, s, opts))
}

func decode(t *testing.T, m model.Model, s matrix.Stream, opts matrix.TransformOptions) (result, error) {
	return collect(t)(model.Inverse(t.Context(), m, s, opts))
}

func errOf[T any](_ T, err error) error { return err }

// fails checks the type of an error and the words in it.
func fails[E error](t *testing.T, err error, words ...string) {
	t.Helper()
	if want, ok := errors.AsType[E](err); !ok {
		t.Errorf("got %T (%v), want a %T", err, err, want)
		return
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q does not say %q", err, word)
		}
	}
}

// remark returns the text of the remark with a code, or nothing.
func remark(remarks []matrix.Remark, code string) string {
	if at := slices.IndexFunc(remarks, func(r matrix.Remark) bool { return r.Code == code }); at >= 0 {
		return remarks[at].Text
	}
	return ""
}

func remarked(t *testing.T, remarks []matrix.Remark, code, words string) {
	t.Helper()
	if !strings.Contains(remark(remarks, code), words) {
		t.Errorf("no remark %s says %q: %v", code, words, remarks)
	}
}

// sameLabels compares by name, since the labels may come in any order.
func sameLabels(t *testing.T, got, want matrix.Table) {
	t.Helper()
	for c, name := range want.LabelNames {
		if at := slices.Index(got.LabelNames, name); at < 0 || !slices.Equal(got.Labels[at], want.Labels[c]) {
			t.Errorf("the label %q was not carried: got %q", name, got.LabelNames)
		}
	}
}
