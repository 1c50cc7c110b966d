package model_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/pca"
)

const plantRows = "1.5,2,3\n2,4.5,5\n3,5,9.5\n4,9,11\n5.5,9,16\n6,13,17\n7,13.5,22\n8,17,23\n"

// plant returns a model of three sensors. The header may name a label before them, or be empty.
func plant(t testing.TB, header string, id ...string) *pca.Model {
	t.Helper()
	rows := plantRows
	if strings.Count(header, ",") == 3 {
		stamp := map[bool]string{false: "t,", true: "7,"}[id != nil]
		rows = stamp + strings.ReplaceAll(strings.TrimSpace(rows), "\n", "\n"+stamp)
	}
	opts := format.Options{Stdin: strings.NewReader(header + rows), ID: id, Header: map[bool]format.Header{true: format.HeaderYes}[header != ""]}
	reader, err := format.Open(t.Context(), opts, "-")
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	m, err := pca.FitStream(t.Context(), reader, pca.Options{K: 1})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// judge passes each verdict on the rows of opts.Stdin to give, as a line of text. The first is the header.
func judge(ctx context.Context, m *pca.Model, opts format.Options, monitoring pca.MonitorOptions, give func(string)) error {
	opts.Expect, monitoring.Limit = m.Contract(), pca.LimitTheory
	reader, err := format.Open(ctx, opts, "-")
	if err != nil {
		return err
	}
	defer reader.Close()
	verdicts, err := model.Outliers(ctx, m, reader, monitoring)
	if err != nil {
		return err
	}
	give(strings.Join(verdicts.Schema().LabelNames, "|"))
	return verdicts.Each(ctx, func(b matrix.Block) error {
		for i := range b.Len() {
			line, values := "", make([]float64, verdicts.Schema().Cols)
			for _, labels := range b.Labels {
				line += labels[i] + "|"
			}
			b.Values.CopyRow(values, i)
			give(fmt.Sprint(line, values))
		}
		return nil
	})
}

func judgeAll(t *testing.T, m *pca.Model, opts format.Options, from io.Reader) (lines []string, err error) {
	opts.Stdin = from
	err = judge(t.Context(), m, opts, pca.MonitorOptions{}, func(line string) { lines = append(lines, line) })
	return lines, err
}

// Each row is sent only after the one before was answered, so a reader that waits for more hangs the test.
func TestLiveRowsAreAnsweredAsFromAFile(t *testing.T) {
	named, bare, numbered := plant(t, "time,a,b,c\n"), plant(t, ""), plant(t, "900,902,904\n")
	for name, c := range map[string]struct {
		m     *pca.Model
		above string
		rows  []string
		opts  format.Options
	}{
		"commas":        {m: named, above: "time,a,b,c\n", rows: []string{"x,1,2,3\n", "y,9,2.5,3\n"}},
		"other order":   {m: named, above: "C,spare,b,unit,A,time\r\n", rows: []string{"1,7,2,u,3,007\r\n", "9,8,2.5,v,3,008\r\n"}},
		"tabs":          {m: named, above: "time\ta\tb\tc\n", rows: []string{"x, y\t1\t2\t3\n", "y\t9\t2.5\t3\n"}},
		"spaces":        {m: named, above: " time  a b  c\n", rows: []string{" x  1 2  3\n", " y 9  2.5e0 3\n"}},
		"semicolons":    {m: named, above: "\uFEFFtime;a;b;c;\n", rows: []string{"x;1;2;3;\n", "y;9,25;2,5;3;\n"}},
		"titles":        {m: named, above: "Plant 4\n# by the minute\n\ntime,a,b,c\n", rows: []string{"x,1,2,3\n", "\n# a note\ny,9,2.5,3\n"}},
		"units":         {m: named, above: "skip me\ntime,a,b,c\ns,kg,m,K\n", rows: []string{"x,1,2,3\n"}, opts: format.Options{Skip: 1, SkipAfterHeader: 1}},
		"from R":        {m: named, above: "\"a\",\"b\",\"c\"\n", rows: []string{"\"1\",1,2,3\n", "\"2\",9,2.5,3\n"}},
		"from NumPy":    {m: named, above: "# a b c\n", rows: []string{"1.0 2.0 3.0\n", "9.0 2.5 3.0\n"}},
		"quotes":        {m: named, above: "time,a,b,c\n", rows: []string{"\"x,\"\"1\",1,2,3\n", "\"two\n\nlines\",9,2.5,3\n", "5\" pipe,1,2,4\n"}},
		"no names":      {m: bare, rows: []string{"  1.0e+00  2.0e+00  3.5e+00\n", "  9.0e+00  2.5e+00  3.0e+00\n"}},
		"other names":   {m: bare, above: "id,u,v,w\n", rows: []string{"x,1,2,3\n", "y,9,2.5,3\n"}},
		"decimal comma": {m: bare, rows: []string{"1,5;2,5;3,5\n", "9;2,5;3\n"}},
		"wavelengths":   {m: numbered, above: "900,902,904\n", rows: []string{"1,2,3.5\n", "9,2.5,3\n"}},
		"lists":         {m: bare, above: "id,vector\n", rows: []string{"x,\"[1,2,3]\"\n", "y,\"[9,2.5,3]\"\n"}},
		"JSON":          {m: named, rows: []string{`{"time":"x","c":3,"a":1,"b":2}` + "\n", `{"time":"y","a":9,"b":2.5,"c":3}` + "\n"}},
		"JSON lists":    {m: bare, rows: []string{"[1,2,3]\n", "[9,2.5,3]\n"}},
		"JSON vectors":  {m: bare, rows: []string{`{"id":1,"v":[1,2,3]}` + "\n", `{"id":2,"v":[9,2.5,3]}` + "\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			want, err := judgeAll(t, c.m, c.opts, strings.NewReader(c.above+strings.Join(c.rows, "")))
			if err != nil || len(want) != 1+len(c.rows) {
				t.Fatal(want, err)
			}
			r, w, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			defer r.Close()
			var got []string
			send := func(text string) { _, _ = w.WriteString(text) } // a loss shows in what is answered
			send(c.above + c.rows[0])
			c.opts.Live, c.opts.Stdin = true, r
			err = judge(t.Context(), c.m, c.opts, pca.MonitorOptions{}, func(line string) {
				switch got = append(got, line); {
				case len(got) > len(c.rows):
					w.Close()
				case len(got) > 1:
					send(c.rows[len(got)-1])
				}
			})
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("got %q, %v; want %q", got, err, want)
			}
		})
	}
}

func TestBadRowsOfALiveStream(t *testing.T) {
	named, bare, numbered, stamped := plant(t, "time,a,b,c\n"), plant(t, ""), plant(t, "900,902,904\n"), plant(t, "time,a,b,c\n", "time")
	const header, good, json = "time,a,b,c\n", "x,1,2,3\n", `{"time":"x","a":1,"b":2,"c":3}` + "\n"
	for name, c := range map[string]struct {
		m       *pca.Model
		text    string
		answers []string // "ok", or the problem
		stop    string
	}{
		"word":          {named, header + "y,1,oops,3\n" + good, []string{`column "b": "oops" is not a number`, "ok"}, ""},
		"gaps":          {named, header + "y,,2,3\n" + good + "y,1,NA,3\n,,,\n" + good, []string{`column "a": the value is missing`, "ok", `"b": the value is missing`, "has no values", "ok"}, ""},
		"too large":     {named, header + good + "y,inf,2,3\ny,1,1e300,3\n" + good, []string{"ok", "is infinite", "too large", "ok"}, ""},
		"short":         {named, header + "y,1\n" + good, []string{"has 2 cells, not 4", "ok"}, ""},
		"long":          {named, header + "y,1,2,3,4\n" + "y,1,2x,1,2,3\n" + good, []string{"has 5 cells", "has 6 cells", "ok"}, ""},
		"long, quoted":  {named, header + "\"y\",1,2,3,4\n" + good, []string{"has 5 cells", "ok"}, ""},
		"cut in quotes": {named, header + good + "\"y\n\"x\",1,2,3\ny,\"1\n" + good + "\"y", []string{"ok", "quote is not closed", "ok", "quote is not closed", "ok", "quote is not closed"}, ""},
		"cut at last":   {named, header + good + "y,1,2", []string{"ok", "has 3 cells"}, ""},
		"bytes":         {named, header + good + "\x00\x00\x00\x00\x00\x00\xff\n" + "\xffy,1,2,3\n" + good, []string{"ok", "has 1 cell", "not UTF-8", "ok"}, ""},
		"rotation":      {named, header + good + header + "\uFEFFTime,A,B,C\r\n" + good, []string{"ok", "is a header", "is a header", "ok"}, ""},
		"cut, rotation": {named, header + good + "y,1,2." + header + good + "09:00," + header + good, []string{"ok", "is cut off", "ok", "is cut off", "ok"}, ""},
		"cut, reorder":  {named, header + good + "y,1,2.time,b,a,c\n" + good, []string{"ok"}, "another order"},
		"new column":    {named, header + good + "site," + header + "s," + good, []string{"ok"}, "other columns"},
		"zeros":         {named, header + good + "\x00\x00\x00\x00" + good + good, []string{"ok", "zero bytes in place of text|", "ok"}, ""},
		"numbers again": {numbered, "900,902,904\n1,2,3\n900,902,904\r\n1,2,3\n", []string{"ok", "is a header", "ok"}, ""},
		"new order":     {named, header + good + "time,b,a,c\n" + good, []string{"ok"}, "line 3: the header"},
		"two ways":      {named, "time;a;b;c\nx;1;2;3\ny;1.234;2;3\nx;1;2;3\n", []string{"ok", `"1.234" can be read two ways|`, "ok"}, ""},
		"all bad":       {named, header + "y,1\n", []string{"has 2 cells"}, "every row is bad"},
		"lacks a name":  {named, "time,a,b,d\n" + good, nil, `lacks the numeric columns "c"`},
		"other names":   {named, "time,u,v,w\n" + good, nil, "lacks the numeric columns"},
		"other numbers": {numbered, "901,903,905\n1,2,3\n", nil, "Options.Header yes"},

		"tail":            {named, good + "y,1,oops,3\n" + header + good + "9,1,2,3\n", []string{"ok", `"oops" is not`, "is a header", "ok", "the first row had a label"}, ""},
		"tail, rotation":  {named, good + "y,1" + header + good, []string{"ok", "is cut off", "ok"}, ""},
		"tail, half":      {named, "2,3\n" + good, []string{"has 2 cells", "ok"}, ""},
		"tail, word":      {named, "y,1,oops,3\n" + good, []string{`"oops" is not`, "ok"}, ""},
		"tail, gap":       {named, "y,1,,3\n" + good, []string{"is missing", "ok"}, ""},
		"tail, no labels": {bare, "1,oops,3\n1,2,3\n", []string{`"oops" is not`, "ok"}, ""},
		"tail, new order": {named, good + "time,c,b,a\n" + good, []string{"ok"}, "another order"},
		"tail, which":     {stamped, "7,1,2,3\n", nil, "no header says which"},
		"tail, which 2":   {stamped, "7,1,oops,3\n7,1,2,3\n", nil, "no header says which"},
		"tail, inside":    {named, "1,x,2,3\n1,x,2,3\n", []string{"ok", "ok"}, ""},
		"tail, too few":   {named, "x,1.5,2\nx,1.5,2\n", nil, "2 numeric columns, but 3"},

		"JSON":       {named, `{"time":"y","a":1,"b":` + "\n" + json + `{"time":"y","a":"oops"}` + "\nrestarted\n" + json, []string{"ends too soon", "ok", `"oops" is not a number|`, "not valid", "ok"}, ""},
		"JSON gap":   {named, `{"time":"y","a":1,"c":null}` + "\n" + json, []string{`"b": the value is missing`, "ok"}, ""},
		"JSON lists": {bare, "[1,2]\n[1,2,3]\n[1,2,3,4]\n", []string{"has 2 values", "ok", "has 4 values"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := judgeAll(t, c.m, format.Options{Live: true}, strings.NewReader(c.text))
			if (err != nil) != (c.stop != "") || !strings.Contains(fmt.Sprint(err), c.stop) || max(1, len(got)) != 1+len(c.answers) {
				t.Fatalf("got %q, %v", got, err)
			}
			alone, _ := judgeAll(t, c.m, format.Options{}, strings.NewReader("1,2,3\n"))
			for i, want := range c.answers {
				if line := got[i+1]; want == "ok" && !strings.HasSuffix(line, alone[1]) ||
					want != "ok" && (!strings.Contains(line, "bad row|") || !strings.Contains(line, want) || !strings.HasSuffix(line, "[NaN NaN 1]")) {
					t.Errorf("row %d is %q, want %q", i+1, line, want)
				}
			}
			if slow, _ := judgeAll(t, c.m, format.Options{Live: true}, iotest.OneByteReader(strings.NewReader(c.text))); !slices.Equal(slow, got) {
				t.Errorf("a byte at a time gives %q, not %q", slow, got)
			}
		})
	}
}

func TestTailTakesTheNamesOfTheModel(t *testing.T) {
	got, err := judgeAll(t, plant(t, "time,a,b,c\n", "time"), format.Options{Live: true, ID: []string{"1"}}, strings.NewReader("017,1,2,3\n"))
	if err != nil || got[0] != "time|t2_variable|q_variable" || !strings.HasPrefix(got[1], "017|") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestRunOfOutliers(t *testing.T) {
	const odd, usual, bad = "9,2,3\n", "4,8,12\n", "4,x,12\n"
	alarms := ""
	opts := format.Options{Live: true, Stdin: strings.NewReader(usual + odd + odd + usual + odd + bad + odd + odd + odd + usual)}
	err := judge(t.Context(), plant(t, ""), opts, pca.MonitorOptions{Run: 3}, func(line string) { alarms += line[len(line)-2 : len(line)-1] })
	if want := "0000020110"; err != nil || alarms[1:] != want {
		t.Errorf("got %s, %v; want %s", alarms[1:], err, want)
	}
}

// Stop and a failure each end a pass whose pipe stays open and silent.
func TestLiveStreamEndsWithoutItsPipe(t *testing.T) {
	m, full := plant(t, ""), errors.New("the disk is full")
	for _, failure := range []error{nil, full} {
		r, w := io.Pipe()
		defer w.Close()
		go func() { _, _ = io.WriteString(w, "1,2,3\n4,5,6") }() // the last number may go on
		reader, err := format.Open(t.Context(), format.Options{Live: true, Stdin: r, Expect: m.Contract()}, "-")
		if err != nil {
			t.Fatal(err)
		}
		defer reader.Close()
		scores, err := model.Transform(t.Context(), m, reader, matrix.TransformOptions{Threads: 2})
		if err != nil {
			t.Fatal(err)
		}
		rows := 0
		err = scores.Each(t.Context(), func(b matrix.Block) error {
			if rows += b.Len(); failure == nil {
				reader.Stop()
			}
			return failure
		})
		if !errors.Is(err, failure) || rows != 1 {
			t.Errorf("got %d rows and %v, want 1 and %v", rows, err, failure)
		}
	}
}

func TestFastPipeKeepsItsOrder(t *testing.T) {
	m := plant(t, "time,a,b,c\n")
	var text strings.Builder
	const rows = 3000
	text.WriteString("time,a,b,c\n")
	for i := range rows {
		fmt.Fprintf(&text, "\"%d\n%s\",%d,%s,3\n", i, strings.Repeat("-", 200), i, map[bool]string{true: "", false: "2"}[i%7 == 3])
	}
	reader, err := format.Open(t.Context(), format.Options{Live: true, Stdin: strings.NewReader(text.String()), Expect: m.Contract()}, "-")
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	scores, err := model.Transform(t.Context(), m, reader, matrix.TransformOptions{})
	if err != nil {
		t.Fatal(err)
	}
	all, err := scores.Table(t.Context())
	if err != nil || all.Len() != rows {
		t.Fatal(all.Len(), err)
	}
	for i := range rows {
		if bad := i%7 == 3; !strings.HasPrefix(all.Labels[0][i], fmt.Sprintln(i)) || math.IsNaN(all.Values.At(i, 0)) != bad || all.Problems[i] != "" != bad {
			t.Fatalf("row %d is %.9q, %g, %q", i, all.Labels[0][i], all.Values.At(i, 0), all.Problems[i])
		}
	}
}

func TestHeaderWithNoRows(t *testing.T) {
	for _, m := range []*pca.Model{plant(t, "time,a,b,c\n"), plant(t, "")} {
		for _, text := range []string{"time,a,b,c\n", "time;a;b;c", "time a b c\n\n"} {
			name := filepath.Join(t.TempDir(), "empty.csv")
			if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
			file, err := os.Open(name)
			if err != nil {
				t.Fatal(err)
			}
			defer file.Close()
			for _, from := range []io.Reader{file, strings.NewReader(text)} {
				if got, err := judgeAll(t, m, format.Options{Live: true}, from); err != nil || !slices.Equal(got, []string{"time|t2_variable|q_variable"}) {
					t.Errorf("%q from a %T: got %q, %v", text, from, got, err)
				}
			}
		}
	}
}

// What a stream gives does not depend on how its bytes arrive.
func FuzzLive(f *testing.F) {
	models := []*pca.Model{plant(f, "time,a,b,c\n"), plant(f, "")}
	testkit.Fuzz(f, 15, [][]byte{
		[]byte("time,a,b,c\nx,1,2,3\n\"y\nz\",1,,3\ntime,a,b,c\n# c\n\"x\",1,2\r\nx,4,5,6\r\n"),
		[]byte("x 1.5 2 3\ny 4 5 6\ny 7 8 9.5\n"),
		[]byte(`{"time":"x","a":1,"b":2,"c":3}` + "\n" + `{"time":"y","a":4,"b":null,"c":6}` + "\n"),
	}, func(t *testing.T, data []byte) {
		for _, m := range models {
			opts := format.Options{Live: true, Format: map[bool]string{true: "jsonl", false: "csv"}[bytes.HasPrefix(data, []byte("{"))], Threads: 1}
			fast, fastErr := judgeAll(t, m, opts, bytes.NewReader(data))
			slow, slowErr := judgeAll(t, m, opts, iotest.OneByteReader(bytes.NewReader(data)))
			if !slices.Equal(fast, slow) || fmt.Sprint(fastErr) != fmt.Sprint(slowErr) || strings.Contains(fmt.Sprint(fastErr), "runtime error") {
				t.Errorf("%q gives %q, %v at once, but %q, %v slowly", data, fast, fastErr, slow, slowErr)
			}
		}
	})
}
