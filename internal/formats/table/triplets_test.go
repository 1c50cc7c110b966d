package table

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/formats/source"
	"github.com/eckart-go/eckart/internal/run"
)

func triplets(columns string) options.Read { return options.Read{Triplets: []string{columns}} }

func TestTripletForms(t *testing.T) {
	for _, c := range [][2]string{
		{"user,item,score", "user,item,score,when\n7,007,4.5,1\n7,b,0,2\n3,b,2,3\n"},
		{"1,2,3", "user,item,score\n7,007,4.5\n7,b,0\n3,c,\n3,b,2\n"},
		{"1-3", "7::007::4.5::1\n7::b::0::2\n3::b::2::3\n"},
		{"1,2,3", "7\t007\t4.5\r\n7\tb\t0\r\n3\tb\t2\r\n"},
		{"1,2,3", "7 007 4.5\n7 b 0\n3 b 2\n"},
		{"User,2,Score", "Ratings;;\n\nscore;item;user\n4,5;007;7\n0;b;7\n2;b;3\n"},
		{"1,2,3", "Exported by,Ann,\nuser,item,score\n7,007,4.5\n7,b,0\n3,b,2\n"},
	} {
		r, err := read(c[1], triplets(c[0]))
		if err != nil {
			t.Errorf("%q: %v", c[1], err)
			continue
		}
		if !strings.HasSuffix(r.String(), "]007 b: [7]4.5 0; [3]0 2;") || r.stored != 3 {
			t.Errorf("%q: got %s with %d stored", c[1], r, r.stored)
		}
	}
}

func TestRepeatedPairs(t *testing.T) {
	const text = "a,x,1\nb,x,9\na,x,5\na,x,3\n"
	opts := triplets("1,2,3")
	for rule, want := range map[string]float64{"": 3, "sum": 9, "mean": 3, "last": 3} {
		opts.Repeats = rule
		r := mustRead(t, text, opts)
		if r.rows[0][0] != want || r.rows[1][0] != 9 || r.stored != 2 ||
			!slices.ContainsFunc(r.texts(false), func(note string) bool { return strings.Contains(note, "2 repeats") }) {
			t.Errorf("%q: got %v with the notes %q", rule, r.rows, r.texts(false))
		}
	}
	opts.Repeats = "mean"
	if r := mustRead(t, "a,x,1\na,x,2\n", opts); r.rows[0][0] != 1.5 {
		t.Errorf("the mean of 1 and 2 is %v", r.rows)
	}
	opts.Repeats = "error"
	_, err := read(text, opts)
	wantError(t, text, err, `f, row "a", column "x": …Options.Repeats`)
}

func TestTripletRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{"user,itme,score", "user,item,score\na,b,1\n", `did you mean "item"`},
		{"user,item,score", "a,b,1\nc,d,2\n", "no names, so give a position"},
		{"1", "a,b,1\n", "three different columns"},
		{"1,2,3", "a,b\n", "no column 3"},
		{"1,2,3", "a,b,1\nc,d,x\n", `line 2, column 3: "x" is not a number`},
		{"1,2,3", "a,b,1\nc,,2\n", "line 2, column 2: the ID is empty"},
		{"1,2,3", "1,2\n3,4,5\n6,7,8\n", "line 1: …2 cells"},
		{"1,2,3", "u,i,r\na,b,\n", "has no values"},
	} {
		_, err := read(c[1], triplets(c[0]))
		wantError(t, c[1], err, c[2])
	}
	_, err := Open(run.Begin(t.Context(), 10), source.Bytes("f", []byte("a,b,1\n")), triplets("1,2,3"))
	wantError(t, "little memory", err, "of memory")
}

func TestTitles(t *testing.T) {
	want := map[string]string{"1": "Up, Up (1999)", "2": "300"}
	for _, text := range []string{
		"1,\"Up, Up (1999)\",A|B\n2,300,C\n3,,D\n",
		"1::Up, Up (1999)::A|B\n2::300::C\n",
		"1|Up, Up (1999)|0|1\n2|300|1|0\n",
		"1\tUp, Up (1999)\n2\t300\n",
	} {
		if got, err := ReadTitles(t.Context(), source.Bytes("f", []byte(text)), options.Read{}); err != nil || !maps.Equal(got, want) {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
	for _, text := range []string{
		"id,year,Title\n7,1999,Up\n", "title,film\nUp,7\n", "name,movieId\nUp,7\n", ",id,text\n0,7,Up\n",
		"id,director_name,book_title\n7,Al,Up\n", "name,text\n7,Up\n", "user_name,full_name\n7,Up\n",
	} {
		if got, err := ReadTitles(t.Context(), source.Bytes("f", []byte(text)), options.Read{}); err != nil || got["7"] != "Up" {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{"1,a\n1,b\n": "line 2: …two titles", "a\nb\n": "two columns"} {
		_, err := ReadTitles(t.Context(), source.Bytes("f", []byte(text)), options.Read{})
		wantError(t, text, err, want)
	}
}

func TestTwoColumnsCountEvents(t *testing.T) {
	for _, c := range [][2]string{
		{"who,what", "who,what\n7,a\n7,b\n3,b\n7,a\n"},
		{"1,2", "who,what\n7,a\n7,b\n3,b\n7,a\n"},
		{"1,2", "7,a\n7,b\n3,b\n7,a\n"},
		{"1-2", "7\ta\t5\n7\tb\t\n3\tb\tx\n7\ta\t1\n"},
		{"who,what", "Plays;;\n\nwhen;what;who\n1;a;7\n2;b;7\n3;b;3\n4;a;7\n"},
	} {
		if r, err := read(c[1], triplets(c[0])); err != nil || !strings.HasSuffix(r.String(), "]a b: [7]2 1; [3]0 1;") {
			t.Errorf("%q: got %s and %v", c[1], r, err)
		}
	}
	// If all the IDs are words, a first row is told by its names or by coming again.
	for text, want := range map[string]string{"user,item\nu,a\nv,b\n": "a b: [u]1 0; [v]0 1;", "u,a\nv,b\nu,b\n": "a b: [u]1 1; [v]0 1;"} {
		if r, err := read(text, triplets("1,2")); err != nil || !strings.HasSuffix(r.String(), want) {
			t.Errorf("%q: got %s and %v", text, r, err)
		}
	}
	if _, err := read("who,what\nu,a\nv,b\n", triplets("1,2")); err == nil || !strings.Contains(err.Error(), "Options.Header yes") {
		t.Errorf("a row that may be a header gives %v", err)
	}
}
