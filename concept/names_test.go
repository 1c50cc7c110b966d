package concept_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/concept"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func table(rows, cols string, values ...float64) matrix.Table {
	ids, names := strings.Fields(rows), strings.Fields(cols)
	block := matrix.Block{Values: matrix.NewDense(len(ids), len(names), values), Labels: [][]string{ids}}
	return matrix.Table{Block: block, Names: names, LabelNames: []string{"id"}}
}

func viewers() matrix.Table {
	return table("ann bob cy", "m1 m2 m3",
		5, 4, 0,
		4, 0, 1,
		0, 1, 5)
}

func TestRowsAndQueriesByName(t *testing.T) {
	m := fit(viewers(), concept.Options{K: 2, ColumnTitles: map[string]string{"m3": "Alien"}})
	if !reflect.DeepEqual(testkit.Must(m.RowNamed(" Bob")), testkit.Must(m.Row(1))) {
		t.Error("bob is not row 1")
	}
	if !reflect.DeepEqual(testkit.Must(m.QueryNamed(map[string]float64{"alien": 4, "m1": 2})), testkit.Must(m.Query(map[int]float64{2: 4, 0: 2}))) {
		t.Error("the query by names is not that by indices")
	}
	for want, err := range map[string]error{
		`did you mean "ann"`:      failure(m.RowNamed("anne")),
		`there is no column "m9"`: failure(m.QueryNamed(map[string]float64{"m9": 1})),
		`gives "Alien" twice`:     failure(m.QueryNamed(map[string]float64{"m3": 1, "Alien": 2})),
	} {
		if !is[*matrix.ShapeError](err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestNamesMatchInAnyUnicodeForm(t *testing.T) {
	data := viewers()
	data.Labels[0][1], data.Names[2] = "zoe\u0308", "am\u00e9lie"
	m := fit(data, concept.Options{K: 2})
	if !reflect.DeepEqual(testkit.Must(m.RowNamed("zo\u00eb")), testkit.Must(m.Row(1))) {
		t.Error("the composed name is not row 1")
	}
	if !reflect.DeepEqual(testkit.Must(m.QueryWords([]string{"Ame\u0301lie"})), testkit.Must(m.Query(map[int]float64{2: 1}))) {
		t.Error("the decomposed word is not column 2")
	}
}

func TestLabelsDoNotHinderPreprocessing(t *testing.T) {
	opts := concept.Options{K: 2, Preprocess: matrix.Preprocess{TFIDF: true}}
	testkit.Near(t, "components", fit(viewers(), opts).Components().Data, fit(viewers().Values, opts).Components().Data, 0)
}

func TestEvaluateMatchesATableByName(t *testing.T) {
	train, opts := viewers(), concept.EvaluateOptions{Top: 1}
	m := fit(train, concept.Options{K: 1, PredictRatings: true, Regularization: 1})
	got := testkit.Must(m.Evaluate(t.Context(), train, table("cy new ann", "m3 m1",
		0, 2,
		3, 0,
		1, 0), opts))
	want := testkit.Must(m.Evaluate(t.Context(), train.Values, matrix.NewDense(4, 3, []float64{
		0, 0, 1,
		0, 0, 0,
		2, 0, 0,
		0, 0, 3,
	}), opts))
	if len(got.Remarks) != 1 || got.Remarks[0].Code != "cold-starts" {
		t.Errorf("the remarks are %v", got.Remarks)
	}
	if got.Remarks = nil; got.Entries != 3 || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if err := failure(m.Evaluate(t.Context(), train, table("dee", "m1", 1), opts)); !is[*matrix.ShapeError](err) {
		t.Errorf("rows that are all new gave %v", err)
	}
}
