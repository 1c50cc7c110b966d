package concept_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/concept"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// planted returns ratings with a mean, biases, three factors and noise.
func planted(seed uint64, rows, cols int, noise float64) *matrix.Dense[float64] {
	a, p, q := testkit.Normal[float64](seed, rows, cols), testkit.Normal[float64](seed+1, rows, 4), testkit.Normal[float64](seed+2, cols, 4)
	for i := range rows {
		for j, v := range a.Row(i) {
			a.Row(i)[j] = 10 + p.At(i, 3) + q.At(j, 3) + floats.Dot(p.Row(i)[:3], q.Row(j)[:3]) + noise*v
		}
	}
	return a
}

func TestPlantedRatingsAreRecovered(t *testing.T) {
	for _, noise := range []float64{0.05, 1} {
		train, test := sample(3, planted(3, 150, 80, noise), 0.4)
		m := fit(train, concept.Options{K: 4, PredictRatings: true})
		e := testkit.Must(m.Evaluate(t.Context(), train, test, concept.EvaluateOptions{}))
		// Fitting p = 5 × 230 numbers to n = 4,800 ratings adds about p/(n-p) of the noise's variance, under half.
		if e.Model.RMSE > math.Sqrt(1.5)*noise || e.Biases.RMSE < 1.5 || e.Popularity.RMSE < e.Biases.RMSE {
			t.Errorf("noise %g: %+v", noise, e)
		}
	}
}

// At the minimum, the residuals R on the rated entries have R V = λ U and Rᵀ U = λ V.
func TestRatingsReachTheMinimum(t *testing.T) {
	const k, penalty = 3, 4
	train, _ := sample(4, planted(4, 200, 40, 0.5), 0.3)
	m := fit(train, concept.Options{K: k, PredictRatings: true, Regularization: penalty, Tol: 1e-14})
	scores := testkit.Must(m.Transform(t.Context(), train, concept.TransformOptions{}))
	cold, v, s := testkit.Must(m.Query(nil)), m.Components(), m.SingularValues()
	for c := range k {
		left, right := make([]float64, train.Rows), make([]float64, train.Cols)
		for i := range train.Rows {
			u := scores.At(i, 1+c) / s[c]
			left[i] = -penalty * u
			for j, rating := range queryOf(train, i) {
				residual := rating - testkit.Must(cold.Score(j)) - scores.At(i, 0)
				for f := range k {
					residual -= scores.At(i, 1+f) * v.At(f, j)
				}
				left[i], right[j] = left[i]+residual*v.At(c, j), right[j]+residual*u
			}
		}
		floats.AddScaled(right, -penalty, v.Row(c))
		testkit.Near(t, "gradients", []float64{floats.Norm(left, 2), floats.Norm(right, 2)}, []float64{0, 0}, 1e-5*penalty)
	}
}

func TestErrorEstimatesOfRatings(t *testing.T) {
	for seed, k := range []int{2, 3, 8} {
		train, _ := sample(5, planted(uint64(seed), 100, 50, 1), 0.3)
		opts := concept.Options{K: k, PredictRatings: true, Regularization: 4}
		m := fit(train, opts)
		opts.Tol = 1e-12
		testkit.Near(t, fmt.Sprint(k), m.SingularValues(), fit(train, opts).SingularValues(), slices.Min(m.ErrorEstimates()))
		if worst := slices.Max(m.ErrorEstimates()); worst > 0.1*m.Norm() {
			t.Errorf("k = %d: the estimate %g says nothing", k, worst)
		}
	}
}

func TestRatingsIgnoreUnitsAndThreads(t *testing.T) {
	train, _ := sample(6, planted(6, 120, 60, 0.5), 0.5)
	m := fit(train, concept.Options{K: 3, PredictRatings: true, Threads: 1})
	if !bytes.Equal(testkit.Saved(m), testkit.Saved(fit(train, concept.Options{K: 3, PredictRatings: true, Threads: 4}))) {
		t.Error("the model depends on the threads")
	}
	want := testkit.Must(testkit.Must(m.Row(0)).Score(1))
	for _, factor := range []float64{1e-200, 1e200} {
		scaled := *train
		scaled.Values = floats.ScaleTo(make([]float64, train.Stored()), factor, train.Values)
		got := testkit.Must(testkit.Must(fit(&scaled, concept.Options{K: 3, PredictRatings: true}).Row(0)).Score(1))
		testkit.Near(t, "a scaled prediction", []float64{got / factor}, []float64{want}, 1e-9)
	}
}

func TestRatingsThatAreAllEqual(t *testing.T) {
	for _, share := range []float64{0.02, 0.5} {
		train, _ := sample(7, matrix.NewDense(40, 30, slices.Repeat([]float64{1}, 1200)), share)
		m := testkit.Must(concept.Load(bytes.NewReader(testkit.Saved(fit(train, concept.Options{PredictRatings: true})))))
		if got := testkit.Must(testkit.Must(m.Row(0)).Score(0)); got != 1 || len(m.Remarks()) == 0 {
			t.Errorf("got %g and %v", got, m.Remarks())
		}
	}
}

func TestEvaluateByHand(t *testing.T) {
	n := math.NaN()
	train := matrix.NewDense(4, 4, []float64{
		1, n, n, n,
		1, 1, n, n,
		1, n, 1, n,
		n, n, 1, 1,
	})
	// Row 0 has a repeat and a new column; row 4 is new.
	test := matrix.NewDense(5, 5, []float64{
		9, n, 3, n, 2,
		n, n, n, 1, n,
		n, n, n, n, n,
		n, n, n, n, n,
		1, n, n, n, n,
	})
	e := testkit.Must(fit(train, concept.Options{K: 1, PredictRatings: true}).Evaluate(t.Context(), train, test, concept.EvaluateOptions{Top: 1}))
	// Popularity offers column 2 to rows 0 and 1, and column 0 to row 4.
	testkit.Near(t, "counts", []float64{float64(e.Rows), float64(e.Entries), float64(len(e.Remarks))}, []float64{3, 4, 1}, 0)
	testkit.Near(t, "popularity", []float64{e.Popularity.Precision, e.Popularity.Recall, e.Popularity.RMSE}, []float64{2.0 / 3, 0.5, math.Sqrt(5.0 / 4)}, 1e-15)
	m := fit(train, concept.Options{K: 1})
	e = testkit.Must(m.Evaluate(t.Context(), train, test, concept.EvaluateOptions{Top: 1}))
	if e.Model.Precision != 1.0/3 || !math.IsNaN(e.Model.RMSE) {
		t.Errorf("got %+v", e.Model)
	}
	for _, pair := range [][2]matrix.Matrix{{train, train}, {test, test}, {train, test.Slice(0, 2, 0, 5)}} {
		if !is[*matrix.ShapeError](failure(m.Evaluate(t.Context(), pair[0], pair[1], concept.EvaluateOptions{}))) {
			t.Error("a meaningless evaluation is not refused")
		}
	}
}

func TestSplit(t *testing.T) {
	a, _ := sample(8, planted(8, 3000, 12, 1), 0.4)
	train, test, err := concept.Split(a, 0.25, 1)
	if err != nil || train.Validate() != nil || test.Validate() != nil || train.Stored()+test.Stored() != a.Stored() {
		t.Fatal("the parts do not add up", err)
	}
	held := make([]float64, a.Cols)
	for i := range a.Rows {
		for j, v := range queryOf(a, i) {
			if train.At(i, j)+test.At(i, j) != v || len(queryOf(train, i)) == 0 {
				t.Fatalf("row %d is not split", i)
			}
			held[j] += test.At(i, j) / v / (3000 * 0.4)
		}
	}
	testkit.Near(t, "each column's share", held, slices.Repeat([]float64{0.25}, a.Cols), 4*math.Sqrt(0.25/1200))
	if _, _, err := concept.Split(a, 1, 0); !is[*matrix.OptionError](err) {
		t.Errorf("a share of 1 gives %v", err)
	}
}

// Every fifth rating is held out.
func TestMovieLens(t *testing.T) {
	if testing.Short() {
		t.Skip("a large case")
	}
	file := testkit.Must(os.Open(testkit.Data(t, "ratings/ml-latest-small/ratings.csv")))
	defer file.Close()
	var indices [2][2][]int32
	var values [2][]float64
	ids := [2]map[string]int32{{}, {}}
	for at, record := range testkit.Must(csv.NewReader(file).ReadAll())[1:] {
		part := at % 5 / 4
		for side, known := range ids {
			if _, ok := known[record[side]]; !ok {
				known[record[side]] = int32(len(known))
			}
			indices[part][side] = append(indices[part][side], known[record[side]])
		}
		values[part] = append(values[part], testkit.Must(strconv.ParseFloat(record[2], 64)))
	}
	part := func(p int) matrix.Matrix {
		return testkit.Must(matrix.FromTriplets(len(ids[0]), len(ids[1]), indices[p][0], indices[p][1], values[p]))
	}
	train, test := part(0), part(1)
	e := testkit.Must(fit(train, concept.Options{K: 20}).Evaluate(t.Context(), train, test, concept.EvaluateOptions{}))
	testkit.Near(t, "precision", []float64{e.Model.Precision, e.Popularity.Precision}, []float64{0.285, 0.156}, 1e-3)
	if e = testkit.Must(fit(train, concept.Options{}).Evaluate(t.Context(), train, test, concept.EvaluateOptions{})); e.Model.Precision < 0.26 {
		t.Errorf("the default keeps %d concepts, with a precision of %g", e.K, e.Model.Precision)
	}
	m := fit(train, concept.Options{K: 20, PredictRatings: true})
	e = testkit.Must(m.Evaluate(t.Context(), train, test, concept.EvaluateOptions{}))
	testkit.Near(t, "the baselines' RMSE", []float64{e.Popularity.RMSE, e.Biases.RMSE}, []float64{1.038, 0.861}, 1e-3)
	if e.Model.RMSE > 0.85 {
		t.Errorf("the RMSE is %g", e.Model.RMSE)
	}
}
