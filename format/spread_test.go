package format

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/eckart-go/eckart/matrix"
)

// reading is all that a reader gives.
type reading struct {
	schema  matrix.Schema
	values  []uint64
	labels  []string
	remarks []matrix.Remark
	shares  int // that had rows
}

func (all *reading) add(t *testing.T, data matrix.Dataset) error {
	row := make([]float64, data.Schema().Cols)
	for first := 0; ; {
		b, err := data.Next(t.Context())
		if errors.Is(err, io.EOF) {
			all.shares += min(first, 1)
			return nil
		} else if err != nil {
			return err
		}
		for i := range b.Len() {
			b.Values.CopyRow(row, i)
			for j, v := range row {
				if all.values = append(all.values, math.Float64bits(v)); v == 12345.5 {
					return errors.New(data.Locate(first+i, j))
				}
			}
			for _, column := range b.Labels {
				all.labels = append(all.labels, strings.Clone(column[i]))
			}
		}
		first += b.Len()
	}
}

func readAlone(t *testing.T, opts Options, names ...string) (all reading, err error) {
	r, err := Open(t.Context(), opts, names...)
	if err != nil {
		return all, err
	}
	defer r.Close()
	all.schema = r.Schema()
	err = all.add(t, r)
	all.remarks = r.Remarks()
	return all, err
}

func readInShares(t *testing.T, n int, opts Options, names ...string) (all reading, err error) {
	s, err := List(t.Context(), opts, names...)
	if err != nil {
		return all, err
	}
	defer s.Close()
	each := func(work func(Share) (Findings, error), take func([]Findings) error) error {
		shares, err := s.Shares(n)
		found := make([]Findings, len(shares))
		for i := 0; i < len(shares) && err == nil; i++ {
			found[i], err = work(shares[i])
		}
		if err != nil {
			return err
		}
		return take(found)
	}
	if err := each(func(share Share) (Findings, error) { return share.Survey(t.Context(), opts.FS, 1) }, s.Join); err != nil {
		return all, err
	}
	pass := func(share Share) (Findings, error) {
		r, err := share.Open(t.Context(), opts.FS, 1)
		if err != nil {
			return nil, err
		}
		defer r.Close()
		if err := all.add(t, r); err != nil {
			return nil, err
		}
		return r.Findings()
	}
	if err = each(pass, s.Learn); errors.Is(err, ErrCutInQuotes) && s.KeepTextWhole() {
		all = reading{}
		err = each(pass, s.Learn)
	}
	all.schema, all.remarks = s.Schema(), s.Remarks()
	return all, err
}

func writeFiles(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func sameReading(t *testing.T, got, want reading, gotErr, wantErr error) {
	t.Helper()
	if fmt.Sprint(gotErr) != fmt.Sprint(wantErr) {
		t.Fatalf("got the error %v, want %v", gotErr, wantErr)
	}
	if wantErr == nil && (!reflect.DeepEqual(got.schema, want.schema) || !slices.Equal(got.values, want.values) || !slices.Equal(got.labels, want.labels)) {
		t.Fatalf("got %d values of %+v, want %d of %+v", len(got.values), got.schema, len(want.values), want.schema)
	}
}

func TestSharesOfFilesAreReadAsOneReaderReadsThem(t *testing.T) {
	many := map[string]string{}
	for i := range 40 {
		many[fmt.Sprintf("d/year=%d/part-%d.csv", 2000+i%3, i)] = fmt.Sprintf("id,a,b\n%d,%d.5,2\n%d,3,%d.25\n", 2*i, i, 2*i+1, i)
	}
	coded := "a,b\n"
	for i := range 30 {
		coded += fmt.Sprintf("%.3f,%.3f\n", math.Sin(float64(i)), math.Cos(float64(i)))
	}
	for name, c := range map[string]struct {
		files map[string]string
		fails bool
	}{
		"many in partitions": {files: many},
		"another order":      {files: map[string]string{"d/1.csv": "a,b,who\n1,2,x\n3,5,y\n", "d/2.csv": "b,a\n7,8\n", "d/3.csv": "9,1\n4,2\n", "d/_SUCCESS": ""}, fails: true},
		"labels differ":      {files: map[string]string{"d/1.csv": "a,b,who\n1,2,x\n3,5,y\n", "d/2.csv": "b;a\n7,5;8\n", "d/part-3": "", "d/notes.html": "hi"}},
		"no header":          {files: map[string]string{"d/1.csv": "a,b\n1,2\n", "d/2.csv": "9,1\n4,2\n"}},
		"an empty column":    {files: map[string]string{"d/1.csv": "a,b,c\n1,2,\n3,4,\n", "d/2.csv": "a,b,c\n1,2,3\n"}},
		"roles differ":       {files: map[string]string{"d/1.csv": "a,b,c\n1,2,3\n", "d/2.csv": "a,b,c\n1,2,x\n3,4,y\n"}, fails: true},
		"a bad cell":         {files: map[string]string{"d/1.csv": coded, "d/2.csv": coded + "1,2,3\n" + coded[4:]}, fails: true},
		"a place":            {files: map[string]string{"d/1.csv": "a,b\n1,2\n", "d/2.csv": "b,a\n1,2\n\n3,12345.5\n"}, fails: true},
		"a code":             {files: map[string]string{"d/1.csv": coded, "d/2.csv": "a,b\n-999,0.5\n0.25,-999\n-999,0.75\n"}, fails: true},
		"indices from 0":     {files: map[string]string{"d/1.svm": "1 1:2 3:4\n", "d/2.svm": "0 0:5 7:1\n", "d/3.svm": "1 2:2\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			writeFiles(t, c.files)
			want, wantErr := readAlone(t, Options{}, "d")
			if c.fails != (wantErr != nil) {
				t.Fatalf("one reader gave %v", wantErr)
			}
			for n, opts := range map[int]Options{1: {}, 3: {}, 50: {FS: os.DirFS(".")}} {
				got, err := readInShares(t, n, opts, "d")
				if sameReading(t, got, want, err, wantErr); err == nil && !slices.Equal(got.remarks, want.remarks) {
					t.Errorf("%d shares remarked %v, want %v", n, got.remarks, want.remarks)
				}
			}
		})
	}
}

// longText returns lines enough to be cut, of which one may be odd.
func longText(header, form string, at int, odd string) string {
	text := []byte(header)
	for i := range 3000 {
		if i == at {
			text = append(text, odd...)
		}
		text = fmt.Appendf(text, form, strings.Repeat("x", 400), math.Sin(float64(i)), math.Cos(float64(i)))
	}
	return string(text)
}

type longRow struct {
	Day  float64 `parquet:"day"`
	B    float64 `parquet:"b"`
	Text string  `parquet:"text"`
}

type longList struct {
	X    []float64 `parquet:"x,list"`
	Text string    `parquet:"text"`
}

func longParquet[T any](t *testing.T, row func(i int, text string) T) string {
	var file strings.Builder
	w := parquet.NewGenericWriter[T](&file, parquet.MaxRowsPerRowGroup(400))
	for i := range 3000 {
		if _, err := w.Write([]T{row(i, strings.Repeat("x", 400))}); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestSlicesOfAFileHaveEachRowOnce(t *testing.T) {
	const row, object = "%s,%.4f,%.4f\n", `{"s":"%s","a":%.4f,"b":%.4f}` + "\n"
	marked := func(i, at int) float64 {
		return map[bool]float64{true: 12345.5, false: math.Sin(float64(i))}[i == at]
	}
	// Only the first run shows that its days are amounts.
	days := func(at int) func(int, string) longRow {
		return func(i int, text string) longRow {
			return longRow{max(float64(i%7), 0.5*float64(1-i)), marked(i, at), text}
		}
	}
	array := "\x93NUMPY\x01\x00\x46\x00" + fmt.Sprintf("%-69s\n", "{'descr': '<f4', 'fortran_order': False, 'shape': (3001, 100), }")
	for name, c := range map[string]struct {
		text   string
		shares int // or 0 if it fails
	}{
		"plain.csv":   {longText("s,a,b\n", row, 0, ""), 4},
		"crlf.csv":    {longText("s;a;b\r\n", "\"%s\";%.4f;%.4f\r\n", 0, ""), 4},
		"cr.csv":      {longText("s,a,b\r", "%s,%.4f,%.4f\r", 2900, "y,1,12345.5\r"), 0},
		"word.csv":    {longText("s,a,b\n", row, 2000, "y,1,oops\n"), 0},
		"total.csv":   {longText("s,a,b\n", row, 0, "") + "Total,1,2\n", 0},
		"quotes.csv":  {longText("s,a,b\n", row, 1400, `"`+strings.Repeat("z,1,2\n", 30000)+`",0,0`+"\n"), 1},
		"open.csv":    {longText("s,a,b\n", row, 1400, `"`), 0},
		"plain.jsonl": {longText("", object, 0, ""), 4},
		"bad.jsonl":   {longText("", object, 2500, "{\n"), 0},
		"a.parquet":   {longParquet(t, days(-1)), 4},
		"b.parquet":   {longParquet(t, days(2345)), 0},
		"c.parquet": {longParquet(t, func(i int, text string) longList {
			return longList{[]float64{marked(i, -1), 0.5}[:2*min(i/450, 1)], text} // the first run has no list
		}), 4},
		"counter.parquet": {longParquet(t, func(i int, _ string) struct{ N, A, B float64 } {
			return struct{ N, A, B float64 }{float64(i), marked(i, -1), 1}
		}), 0},
		"a.npy": {array + strings.Repeat("abcdefgabcd", 110000)[:3001*400], 4},
	} {
		t.Run(name, func(t *testing.T) {
			writeFiles(t, map[string]string{name: c.text})
			opts := Options{Real: []string{"all"}}
			want, wantErr := readAlone(t, opts, name)
			got, err := readInShares(t, 4, opts, name)
			if sameReading(t, got, want, err, wantErr); err == nil && got.shares != c.shares || err != nil && c.shares > 0 {
				t.Errorf("%d shares had rows, and the error is %v", got.shares, err)
			}
		})
	}
}
