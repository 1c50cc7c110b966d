package jsonl

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/matrix"
)

// describe returns the names, the last block, the last place and what was decided, or the error.
func describe(text string, opts options.Read) string {
	r, err := Open(context.Background(), source.Bytes("f", []byte(text)), opts)
	if err != nil {
		return err.Error()
	}
	defer r.Close()
	var last string
	for rows := 0; ; {
		block, err := r.Next(context.Background())
		if errors.Is(err, io.EOF) {
			return fmt.Sprint(r.Schema().LabelNames, r.Schema().Names, " ", last, " ", r.Locate(rows-1, 0), slices.DeleteFunc(r.Remarks(), func(r matrix.Remark) bool { return r.Level == matrix.Note }))
		}
		if err != nil {
			return err.Error()
		}
		rows += block.Len()
		last = fmt.Sprint(block.Labels, block.Values.(*matrix.Dense[float64]).Data, block.Weights)
	}
}

func TestLines(t *testing.T) {
	many := strings.Repeat(`{"v":[1.00000000000000000000,2.00000000000000000000]}`+"\n", 30000)
	for _, c := range []struct {
		text string
		opts options.Read
		want string
	}{
		{text: "[1, 2]\r\n\r\n [3e0,null] ", want: "[] [] [] [1 2 3 NaN] [] f, line 3, value 1 of a bare list[]"},
		{text: "\ufeff" + `{"id":7,"t":"a\"\u00e9","v":[1,NaN],"tags":["1"]}` + "\n" + `{"v":null,"id":8.0}`, want: `[id t] [] [[7 8.0] [a"é ]] [1 NaN NaN NaN] [] f, line 2, value 1 of the list "v"`},
		{text: `{"body":{"data":[{"e":[1,"2"]}]},"w":3}`, opts: options.Read{Field: "e"}, want: `there is no column "e"`},
		{text: `{"a":{"x":1,"y":2}}`, opts: options.Read{Expect: matrix.Contract{Names: []string{"a.x", "a.y"}}}, want: "[] [a.x a.y] [] [1 2]"},
		{text: `{"e":["1.5","2"]}`, want: "[] [1.5 2]"},
		{text: `{"body":{"data":[{"e":[1,2]}]},"w":3,"u":[5]}`, opts: options.Read{Field: "body.data.0.e", Weights: "w"}, want: "[] [1 2] [3]"},
		{text: `{"n":"a","x":1,"y":-200}` + "\n" + `{"y":4,"n":"b"}`, opts: options.Read{NA: []string{"-200"}}, want: `[n] [x y] [[a b]] [1 NaN NaN 4] [] f, line 2, field "x"`},
		{text: `{"x":1,"y":2,"z":3,"v":[4]}`, opts: options.Read{Expect: matrix.Contract{Names: []string{"y"}}}, want: "[] [y] [] [2]"},
		{text: many + `{"v":[1,2],"late":3}`, want: `f, line 30001, value 1 of the list "v"[f: the field "late"`},

		{text: strings.Repeat(`{"x":1.00000000000000000000,"y":2}`+"\n", 9000) + `{"x":1,"z":3}`, want: `line 9001: the field "z" has a number`},
		{text: `[{"x":1},{"x":2}]`, want: "one JSON document"},
		{text: " \n", want: "f: there is no data"},
		{text: `{"a":[1],"b":[2]}`, want: `"a", "b" all hold lists of numbers; choose one with Options.Field`},
		{text: `{"vector":[1]}`, opts: options.Read{Field: "vektor"}, want: `did you mean "vector"?`},
		{text: `{"a":"b"}`, want: "no column holds numbers"},
		{text: many + `{"v":[1,2,3]}`, want: `f, line 30001: field "v": the list has 3 values, but the first has 2`},
		{text: "{\"v\":[1]}\n{\"v\":[\"x\"]}", want: `line 2: field "v": "x" is not a number`},
		{text: "{\"v\":[1]}\n{\"u\":1}", want: `line 2: the line does not have the list "v"`},
		{text: "{\"x\":1}\n{\"x\":\"tall\"}", want: `line 2: field "x": "tall" is not a number; correct it`},
		{text: `{"x":1,"x":2}`, want: "twice"},
		{text: "[1,2]\n[1,", want: "line 2: the JSON ends too soon"},
		{text: `{"x":1,"n":"cut sh`, want: "line 1: the JSON ends too soon"},
		{text: "[1,2]\n[1,2,]", want: "line 2: the JSON is not valid"},
		{text: "[1,2] [3,4]", want: "line 1: the JSON is not valid"},
		{text: "{\"n\":\"\xe9\",\"x\":1}", want: "Options.Encoding"},
		{text: strings.Repeat(`{"a":`, 1e5), want: "ends too soon"},
	} {
		if got := describe(c.text, c.opts); !strings.Contains(got, c.want) {
			t.Errorf("%.60q: got %.200s; want %s", c.text, got, c.want)
		}
	}
}

// FuzzLine compares a line with what encoding/json makes of it.
func FuzzLine(f *testing.F) {
	for _, text := range []string{`[1,-2.5e3, 0]`, `{"a":{"b":[{"c":"\u00e9"}]},"v":[1,2],"t":[["]"]]}`, `{"v":[1`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := describe(text, options.Read{Threads: 1})
		if strings.ContainsAny(text, "\r\n") || !json.Valid([]byte(text)) {
			return
		}
		if first := strings.TrimSpace(text)[0]; (first == '{' || first == '[') && strings.Contains(got, "the JSON ") && !strings.Contains(text, "the JSON ") {
			t.Errorf("valid JSON gave %s", got)
		}
		var want []float64
		if json.Unmarshal([]byte(text), &want) == nil && len(want) > 0 && !strings.Contains(text, "null") && !strings.Contains(got, fmt.Sprint(want)) {
			t.Errorf("got %s, want %v", got, want)
		}
	})
}
