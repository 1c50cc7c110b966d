package categorical_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/categorical"
	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
)

var defaults matrix.TransformOptions

func reloaded(m *categorical.Model) *categorical.Model {
	return testkit.Must(categorical.Load(bytes.NewReader(testkit.Saved(m))))
}

// words returns a table of labels alone, from columns that start with their names.
func words(all ...[]string) (table matrix.Table) {
	for _, column := range all {
		table.LabelNames, table.Labels = append(table.LabelNames, column[0]), append(table.Labels, column[1:])
	}
	table.Values = matrix.NewDense[float64](len(all[0])-1, 0, nil)
	return table
}

// cycle returns a column of 60 cells that repeats some, which are given with commas.
func cycle(name, cells string) []string {
	return append([]string{name}, slices.Repeat(strings.Split(cells, ","), 60)[:60]...)
}

func series(name, format string) []string {
	column := []string{name}
	for i := range 60 {
		column = append(column, fmt.Sprintf(format, i%28+1, i))
	}
	return column
}

func codes(m *categorical.Model) (list []string) {
	for _, r := range m.Remarks() {
		list = append(list, r.Code)
	}
	return list
}

func TestWhatAColumnHolds(t *testing.T) {
	type options = categorical.Options
	for _, c := range []struct {
		column       []string
		opts         options
		want, remark string // the categories or, after "?", words of the question
	}{
		{cycle("q", "10,9,2.0, 2"), options{}, "2|9|10", ""},
		{cycle("q", "TRUE,False,true"), options{}, "false|true", ""},
		{cycle("q", "Yes,yes , YES,Yes,not  sure"), options{}, "not sure|Yes", "categories-merged"},
		{cycle("q", "caf\u00e9,cafe\u0301,the\u0301"), options{Case: categorical.CaseKeep}, "caf\u00e9|th\u00e9", ""},
		{cycle("q", "Agree,Agree.,Agree,No.,No..."), options{}, "Agree|No.|No...", "categories-merged"},
		{cycle("q", "Agree,Agree.,No"), options{Case: categorical.CaseKeep}, "Agree|Agree.|No", ""},
		{cycle("q", "AA,Aa,aa"), options{}, "?Options.Case keep", ""},
		{cycle("q", "AA,Aa,aa"), options{Case: categorical.CaseKeep}, "AA|Aa|aa", ""},
		{cycle("q", "None,some,many"), options{}, "many|None|some", ""},
		{cycle("q", "a,b,a,b,a,N/A"), options{}, "a|b", "rows-dropped"},
		{cycle("q", "a,b,NA"), options{}, "?20 of 60 rows", ""},
		{cycle("q", "a,b,NA"), options{Real: []string{"NA"}}, "a|b|NA", ""},
		{cycle("q", "a,b,NA,"), options{Missing: categorical.MissingCategory}, "a|b|", ""},
		{cycle("q", "a,b,,a,b"), options{Missing: matrix.MissingError}, `?row 3, column "q"`, ""},
		{cycle("q", "EU,AS,NA"), options{}, "AS|EU|NA", "na-as-category"},
		{cycle("q", "AG,GG,AA,AG,GG,NA"), options{}, "AA|AG|GG", "rows-dropped"},
		{cycle("q", "ticked,,"), options{}, "ticked|", "empty-as-category"},
		{cycle("q", "same"), options{}, "", "columns-constant"},
		{cycle("q", ""), options{}, "", "columns-constant"},
		{cycle("day", "Mon,Tue"), options{}, "Mon|Tue", ""},
		{cycle("household_id", "h1,h2"), options{}, "", "answers-as-labels"},
		{cycle("household_id", "h1,h2"), options{Categories: []string{"household_id"}}, "h1|h2", ""},
		{cycle("q", "2024-01-02,2024-01-03 10:00"), options{}, "", "answers-as-labels"},
		{series("q", "person %[2]d"), options{}, "", "answers-as-labels"},
		{append(series("q", "remark %[2]d")[:21], cycle("", "no")[21:]...), options{}, "", "answers-as-labels"},
		{append(series("q", "%[1]d")[:60], "unknown"), options{}, "?Options.NA unknown", ""},
		{cycle("q", "1,2,3,Don't know"), options{}, "1|2|3|Don't know", ""},
		{append(cycle("q", "a,b")[:60], "c"), options{Rare: 0.05}, "a|b", "categories-rare"},
	} {
		t.Run(strings.Join(c.column[:3], ","), func(t *testing.T) {
			table := words(c.column, cycle("r", "x,y,z,z,y,x,x"), cycle("s", "u,v,v,u,u,u,v,u,v,v,v"))
			m, err := categorical.Fit(t.Context(), categorical.MCA, table, c.opts)
			if question, asks := strings.CutPrefix(c.want, "?"); asks || err != nil {
				if err == nil || !asks || !strings.Contains(err.Error(), question) {
					t.Fatalf("got %v, want %s", err, c.want)
				}
				return
			}
			got, contract := "", m.Contract()
			if contract.Names[0] == c.column[0] {
				got = strings.Join(contract.Categories[0], "|")
			}
			if remarks := strings.Join(codes(m), ","); got != c.want || remarks != c.remark {
				t.Errorf("got %q with %q, want %q with %q", got, remarks, c.want, c.remark)
			}
			// The rows of the fit meet their own categories again.
			scores := testkit.Must(reloaded(m).Transform(t.Context(), table, matrix.TransformOptions{Missing: matrix.MissingDrop}))
			rows, _ := m.Dims()
			squares := 0.0
			for i := range scores.Rows {
				if v := scores.At(i, 0); !math.IsNaN(v) {
					squares += v * v
				}
			}
			testkit.Near(t, "variance of the scores", []float64{squares / float64(rows)}, m.Eigenvalues()[:1], 1e-12)
		})
	}
}

func TestNewRowsMaySpellAnswersAndNamesOtherwise(t *testing.T) {
	other := cycle("r", "x,y,z,z,y,x,x")
	fitted := words(cycle("m\u00e9tier", "caf\u00e9,th\u00e9,Eau."), other)
	m := reloaded(testkit.Must(categorical.Fit(t.Context(), categorical.MCA, fitted, categorical.Options{})))
	got := testkit.Must(m.Transform(t.Context(), words(cycle("me\u0301tier", "cafe\u0301,THE\u0301.,eau"), other), defaults))
	testkit.Near(t, "scores", got.Data, testkit.Must(m.Transform(t.Context(), fitted, defaults)).Data, 0)
}

func TestAConstantColumnTakesItsGapsWithIt(t *testing.T) {
	r, s := cycle("r", "x,y,z,z,y,x,x"), cycle("s", "u,v,v,u,u")
	q := cycle("q", "a")
	q[1], q[2], r[2] = "", "b", "" // its only other answer is in a row that is left out
	m := testkit.Must(categorical.Fit(t.Context(), categorical.MCA, words(q, r, s), categorical.Options{}))
	if rows, _ := m.Dims(); rows != 59 || !slices.Equal(m.Contract().Names, []string{"r", "s"}) {
		t.Errorf("%d rows of %q", rows, m.Contract().Names)
	}
}

func TestRareCategoriesThatLeadAreNamed(t *testing.T) {
	q, r := cycle("q", "a,b"), cycle("r", "x,y,z")
	q[7], r[7] = "odd", "odd"
	m := testkit.Must(categorical.Fit(t.Context(), categorical.MCA, words(q, r), categorical.Options{}))
	if remarks := m.Remarks(); len(remarks) != 1 || !strings.Contains(remarks[0].Text, `"q=odd"`) || remarks[0].Level != matrix.Warning {
		t.Errorf("got %v", remarks)
	}
}

func TestAnUnseenCategoryIsTheAverage(t *testing.T) {
	m := testkit.Must(categorical.Fit(t.Context(), categorical.MCA, words(cycle("q", "a,b,c,a"), cycle("r", "x,y,y,x,x,y,y")), categorical.Options{}))
	fresh := words([]string{"r", "x", "x", "x", "X ", "x"}, []string{"q", "a", "b", "c", "new", ""})
	rows := testkit.Must(model.Transform(t.Context(), m, fresh.Stream(), matrix.TransformOptions{Missing: matrix.MissingMean}))
	scores := testkit.Must(rows.Table(t.Context()))
	for c := range m.K() {
		mean := scores.At(0, c)/2 + scores.At(1, c)/4 + scores.At(2, c)/4
		testkit.Near(t, "unseen and missing", []float64{scores.At(3, c), scores.At(4, c)}, []float64{mean, mean}, 1e-14)
	}
	if r := rows.Remarks(); len(r) != 2 || r[0].Code != "categories-unseen" || !strings.Contains(r[0].Text, `column "q" has "new"`) || r[1].Code != "rows-incomplete" {
		t.Errorf("got %v", r)
	}
}

func TestAllDimensionsDecodeExactly(t *testing.T) {
	table := words(cycle("q", "a,b,c,a"), cycle("r", "x,y,y,x,x,y,y"))
	table.Names, table.Values = []string{"height"}, testkit.Normal[float64](1, 60, 1)
	m := testkit.Must(categorical.Fit(t.Context(), categorical.FAMD, table, categorical.Options{}))
	back := testkit.Must(m.Inverse(t.Context(), testkit.Must(m.Transform(t.Context(), table, defaults)), defaults))
	testkit.Near(t, "row 2", back.Row(1), []float64{table.At(1, 0), 0, 1, 0, 0, 1}, 1e-13)
}

// An amount far from zero must not lose its digits to the sparse products.
func TestAnOffsetChangesNothing(t *testing.T) {
	table, x := words(cycle("q", "a,b,c,a")), matrix.NewDense[float64](60, 2, nil)
	for i := range x.Data {
		x.Data[i] = float64(i * i % 37)
	}
	table.Values, table.Names = x, []string{"u", "v"}
	want := testkit.Must(categorical.Fit(t.Context(), categorical.FAMD, table, categorical.Options{}))
	floats.AddConst(1e9, x.Data)
	got := testkit.Must(categorical.Fit(t.Context(), categorical.FAMD, table, categorical.Options{}))
	testkit.Near(t, "eigenvalues", got.Eigenvalues(), want.Eigenvalues(), 1e-7)
}

func TestMarginsAndEmptyLines(t *testing.T) {
	const plain = "g,a,b,c\nx,9,1,2\ny,2,8,0\nz,1,3,7\n"
	fit := func(text string, opts categorical.Options) (*categorical.Model, error) {
		table := testkit.Must(format.Read(t.Context(), format.Options{Stdin: strings.NewReader(text), KeepTotals: true, Format: "csv"}, "-"))
		return categorical.Fit(t.Context(), categorical.CA, table, opts)
	}
	want := testkit.Must(fit(plain, categorical.Options{}))
	for _, c := range []struct {
		text    string
		missing matrix.Missing
		want    string // remarks or, after "?", words of the error
	}{
		{"g,a,b,c,All\nx,9,1,2,12\ny,2,8,0,10\nz,1,3,7,11\nAll,12,12,9,33\n", "", "totals-left-out,totals-left-out"},
		{"g,n,a,b,c\nEveryone,33,12,12,9\nx,12,9,1,2\ny,10,2,8,0\nz,11,1,3,7\n", "", "totals-left-out,totals-left-out"},
		{"g,a,none,b,c\nx,9,0,1,2\nnobody,0,0,0,0\ny,2,0,8,0\nz,1,0,3,7\n", "", "columns-empty,rows-empty"},
		{strings.Replace(plain, ",0", ",", 1), "", `?line 3, column "c"`},
		{strings.Replace(plain, ",0", ",", 1), matrix.MissingZero, ""},
		{plain + "w,1,,4\n", matrix.MissingDrop, "rows-dropped"},
		{plain + "w,1,-2,4\n", "", `?line 5, column "b": the value -2 is negative`},
		{plain + "North total,3,11,7\n", "", "?line 5"},
		{"g,a,b,men total,c\nx,9,1,10,2\ny,2,8,10,0\nz,1,3,4,7\n", "", "?Options.Exclude 'men total'"},
		{plain + "Subtotal,3,11,7\n", "", "?line 5"},
		{"g,a,b,Total\nx,9,1,2\ny,2,8,0\nz,1,3,7\n", "", "?Options.Exclude Total"},
		{"stars,a,b,c\n1,9,1,2\n2,2,8,0\n3,1,3,7\n", "", "?Options.ID stars"},
		{"g,a,b\nx,1,2\ny,2,4\nz,5,10\n", "", "?same proportions"},
		{"g,a,b\nx,1,0\ny,2,0\n", "", "?needs two of each"},
	} {
		m, err := fit(c.text, categorical.Options{Missing: c.missing})
		if question, asks := strings.CutPrefix(c.want, "?"); asks || err != nil {
			if err == nil || !asks || !strings.Contains(err.Error(), question) {
				t.Errorf("%q: got %v, want %s", c.text, err, c.want)
			}
			continue
		}
		testkit.Near(t, c.text, m.Coordinates().Data, want.Coordinates().Data, 1e-13)
		if got := strings.Join(codes(reloaded(m)), ","); got != c.want || !slices.Equal(m.Contract().Names, want.Contract().Names) {
			t.Errorf("%q: got %q of %q", c.text, got, m.Contract().Names)
		}
	}
	// Without names the empty column keeps its place.
	x := matrix.NewDense(4, 4, []float64{9, 0, 1, 2, 2, 0, 8, 0, 1, 0, 3, 7, 0, 0, 0, 0})
	m := reloaded(testkit.Must(categorical.Fit(t.Context(), categorical.CA, x, categorical.Options{})))
	testkit.Near(t, "unnamed", m.Eigenvalues(), want.Eigenvalues(), 1e-14)
	if scores := testkit.Must(m.Transform(t.Context(), x, defaults)); math.IsNaN(scores.At(2, 0)) || !math.IsNaN(scores.At(3, 0)) {
		t.Errorf("the scores are %v", scores.Data)
	}
}

// poll is a stream of answers that comes once.
type poll struct {
	rows, questions int
	random          *rand.Rand
}

func newPoll(rows, questions int) *poll { return &poll{rows, questions, rand.New(rand.NewPCG(1, 2))} }

func (p *poll) Schema() matrix.Schema {
	return matrix.Schema{Cols: 1, Names: []string{"age"}, LabelNames: columns.Numbered("q", p.questions)}
}

func (p *poll) Next(context.Context) (matrix.Block, error) {
	n := min(p.rows, 500)
	if p.rows -= n; n == 0 {
		return matrix.Block{}, io.EOF
	}
	x, labels := matrix.NewDense[float64](n, 1, nil), make([][]string, p.questions)
	for i := range n {
		x.Data[i] = p.random.Float64()
		for j := range labels {
			labels[j] = append(labels[j], []string{"never", "rarely", "sometimes", "often", "always"}[int(2.5*(x.Data[i]+p.random.Float64()))])
		}
	}
	return matrix.Block{Values: x, Labels: labels}, nil
}

func TestManyRows(t *testing.T) {
	fit := func(ctx context.Context, opts categorical.Options) (*categorical.Model, error) {
		opts.K = 2
		return categorical.FitStream(ctx, categorical.FAMD, newPoll(12000, 8), opts)
	}
	if !bytes.Equal(testkit.Saved(testkit.Must(fit(t.Context(), categorical.Options{Threads: 1}))), testkit.Saved(testkit.Must(fit(t.Context(), categorical.Options{Threads: 3})))) {
		t.Error("the fit depends on the threads")
	}
	testkit.Suffices(t, "famd", func(ctx context.Context, memory int64) error {
		_, err := fit(ctx, categorical.Options{Threads: 1, Memory: memory})
		return err
	})
}

func TestBadOptions(t *testing.T) {
	table := words(cycle("q", "a,b,c"), cycle("r", "x,y"))
	for option, opts := range map[string]categorical.Options{
		"K": {K: 4}, "Missing": {Missing: matrix.MissingZero}, "Rare": {Rare: 0.7}, "Case": {Case: "upper"}, "Categories": {Categories: []string{"other"}},
	} {
		_, err := categorical.Fit(t.Context(), categorical.MCA, table, opts)
		if bad, ok := errors.AsType[*matrix.OptionError](err); !ok || bad.Option != option {
			t.Errorf("%s: got %v", option, err)
		}
	}
}
