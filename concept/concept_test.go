package concept_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/eckart-go/eckart/concept"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

var everything = concept.RankOptions{Top: math.MaxInt, IncludeRated: true}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func failure[T any](_ T, err error) error { return err }

func fit(a matrix.Matrix, opts concept.Options) *concept.Model {
	return testkit.Must(concept.Fit(context.Background(), a, opts))
}

// byIndex spreads a list over n scores, with NaN for what is not listed.
func byIndex(items []concept.Item, n int) []float64 {
	scores := slices.Repeat([]float64{math.NaN()}, n)
	for _, item := range items {
		scores[item.Index] = item.Score
	}
	return scores
}

// sample returns a share of the entries of a, and the rest.
func sample(seed uint64, a *matrix.Dense[float64], share float64) (some, rest *matrix.CSR[float64]) {
	random := rand.New(rand.NewPCG(seed, 0))
	var i, j [2][]int32
	var values [2][]float64
	for at, v := range a.Data {
		part := 1
		if random.Float64() < share {
			part = 0
		}
		i[part], j[part], values[part] = append(i[part], int32(at/a.Cols)), append(j[part], int32(at%a.Cols)), append(values[part], v)
	}
	return testkit.Must(matrix.FromTriplets(a.Rows, a.Cols, i[0], j[0], values[0])), testkit.Must(matrix.FromTriplets(a.Rows, a.Cols, i[1], j[1], values[1]))
}

func queryOf(a *matrix.CSR[float64], i int) map[int]float64 {
	query := map[int]float64{}
	indices, values := a.Row(i)
	for t, j := range indices {
		query[int(j)] = values[t]
	}
	return query
}

func TestTheBooksQueries(t *testing.T) {
	dense := films().Values.(*matrix.Dense[float64])
	blanks := dense.Clone()
	var i, j []int32
	var values []float64
	for at, v := range dense.Data {
		if v == 0 {
			blanks.Data[at] = math.NaN()
		} else {
			i, j, values = append(i, int32(at/5)), append(j, int32(at%5)), append(values, v)
		}
	}
	for _, a := range []matrix.Matrix{dense, blanks, testkit.Must(matrix.FromTriplets(7, 5, i, j, values))} {
		for _, solver := range []matrix.Solver{matrix.SolverAuto, matrix.SolverCovariance, matrix.SolverQR, matrix.SolverKrylov, matrix.SolverDense} {
			name, m := fmt.Sprintf("%T %s", a, solver), fit(a, concept.Options{Solver: solver})
			testkit.Near(t, name, m.SingularValues(), []float64{math.Sqrt(153), math.Sqrt(90)}, 1e-12)
			quincy := testkit.Must(m.Query(map[int]float64{0: 4}))
			testkit.Near(t, name, quincy.Vector(), []float64{4 / math.Sqrt(3), 0}, 1e-12)
			testkit.Near(t, name, byIndex(testkit.Must(quincy.Recommend(everything)), 5), []float64{4.0 / 3, 4.0 / 3, 4.0 / 3, 0, 0}, 1e-12)
			testkit.Near(t, name, byIndex(testkit.Must(quincy.Similar(everything)), 7), []float64{1, 1, 1, 1, 0, 0, 0}, 1e-12)
			leslie := testkit.Must(m.Query(map[int]float64{1: 3, 4: 4}))
			testkit.Near(t, name, leslie.Vector(), []float64{math.Sqrt(3), math.Sqrt(8)}, 1e-12)
			testkit.Near(t, name, byIndex(testkit.Must(leslie.Recommend(everything)), 5), []float64{1, 1, 1, 2, 2}, 1e-12)
			if items := testkit.Must(testkit.Must(m.Row(0)).Recommend(concept.RankOptions{})); len(items) != 2 || items[0].Index != 3 || items[1].Index != 4 || items[0].Score != items[1].Score || m.Rated() != 18 {
				t.Errorf("%s: Joe is offered %v", name, items)
			}
		}
	}
	dense.Row(4)[1], dense.Row(6)[1] = 2, 1
	testkit.Near(t, "90% of the energy", fit(dense, concept.Options{}).SingularValues(), []float64{12.481015, 9.508614}, 1e-6)
}

func TestZeroBesideBlanksIsARating(t *testing.T) {
	m := fit(matrix.NewDense(2, 3, []float64{5, 0, math.NaN(), 4, 1, 3}), concept.Options{K: 1})
	if items := testkit.Must(testkit.Must(m.Row(0)).Recommend(concept.RankOptions{})); len(items) != 1 || items[0].Index != 2 {
		t.Errorf("got %v", items)
	}
}

// With one concept, the lovers of romance keep only rounding, which has no direction.
func TestOutsideEveryConcept(t *testing.T) {
	for _, solver := range []matrix.Solver{matrix.SolverKrylov, matrix.SolverDense} {
		m := fit(films().Values, concept.Options{K: 1, Solver: solver})
		testkit.Near(t, "rows", byIndex(testkit.Must(testkit.Must(m.Row(0)).Similar(everything)), 7)[1:], []float64{1, 1, 1, 0, 0, 0}, 1e-14)
		testkit.Near(t, "columns", byIndex(testkit.Must(m.SimilarColumns(0, everything)), 5)[1:], []float64{1, 1, 0, 0}, 1e-14)
		for _, p := range []*concept.Profile{testkit.Must(m.Row(5)), testkit.Must(m.Query(map[int]float64{4: 1})), testkit.Must(m.Query(nil))} {
			if !is[*matrix.ShapeError](failure(p.Similar(everything))) || !is[*matrix.ShapeError](failure(p.Recommend(everything))) || len(p.Remarks()) != 1 || testkit.Must(p.Score(0)) != 0 {
				t.Errorf("%v is taken for a direction", p.Vector())
			}
		}
		if failure(m.SimilarColumns(3, everything)) == nil {
			t.Error("a column outside the concepts has neighbours")
		}
	}
}

func TestListsAgreeWithAnIndependentSVD(t *testing.T) {
	const k = 4
	a, _ := sample(1, testkit.Normal[float64](1, 12, 4500), 0.6)
	var svd mat.SVD
	var u, v, approximation mat.Dense
	svd.Factorize(testkit.Gonum(a), mat.SVDThin)
	svd.UTo(&u)
	svd.VTo(&v)
	approximation.Product(u.Slice(0, a.Rows, 0, k), mat.NewDiagDense(k, svd.Values(nil)[:k]), v.Slice(0, a.Cols, 0, k).T())
	check := func(name string, got []concept.Item, n int, score func(i int) (float64, bool)) {
		var want []concept.Item
		for i := range n {
			if s, listed := score(i); listed {
				want = append(want, concept.Item{Index: i, Score: s})
			}
		}
		slices.SortFunc(want, func(a, b concept.Item) int { return cmp.Compare(b.Score, a.Score) })
		if !slices.EqualFunc(got, want[:min(25, len(want))], func(a, b concept.Item) bool { return a.Index == b.Index && math.Abs(a.Score-b.Score) < 1e-9 }) {
			t.Errorf("%s: got %v, want %v", name, got, want[:min(25, len(want))])
		}
	}
	cosine := func(x, y mat.Vector) float64 { return mat.Dot(x, y) / mat.Norm(x, 2) / mat.Norm(y, 2) }
	m, rated := fit(a, concept.Options{K: k, Tol: 1e-12}), queryOf(a, 3)
	for _, threads := range []int{1, 3} {
		opts := concept.RankOptions{Top: 25, Threads: threads}
		for _, p := range []*concept.Profile{testkit.Must(m.Row(3)), testkit.Must(m.Query(rated))} {
			check("recommend", testkit.Must(p.Recommend(opts)), a.Cols, func(j int) (float64, bool) { return approximation.At(3, j), rated[j] == 0 })
		}
		check("rows", testkit.Must(testkit.Must(m.Row(3)).Similar(opts)), a.Rows, func(i int) (float64, bool) {
			return cosine(approximation.RowView(3), approximation.RowView(i)), i != 3
		})
		check("columns", testkit.Must(m.SimilarColumns(4400, opts)), a.Cols, func(j int) (float64, bool) {
			return cosine(approximation.ColView(4400), approximation.ColView(j)), j != 4400 && mat.Norm(approximation.ColView(j), 2) > 1e-9
		})
	}
}

// A short list of a large model is screened in float32, and a long one is not.
// The copies of the columns differ by less than float32 can tell.
func TestScreeningChangesNothing(t *testing.T) {
	for _, distinct := range []int{9000, 3000, 90} {
		a := testkit.Normal[float64](9, 30, 9000)
		for i := range a.Rows {
			for j := distinct; j < a.Cols; j++ {
				a.Row(i)[j] = a.At(i, j%distinct) * (1 + 1e-10*float64(j/distinct))
			}
		}
		models := []*concept.Model{fit(a, concept.Options{K: 30})}
		if some, _ := sample(9, a, 0.1); distinct == a.Cols {
			models = append(models, fit(some, concept.Options{K: 30, PredictRatings: true, Regularization: 10, Tol: 0.1}))
		}
		for _, m := range models {
			p := testkit.Must(m.Query(map[int]float64{3: 2, 70: -1, 8000: 1}))
			short, long := testkit.Must(p.Recommend(concept.RankOptions{})), testkit.Must(p.Recommend(concept.RankOptions{Top: a.Cols}))
			if !slices.EqualFunc(short, long[:10], func(a, b concept.Item) bool { return a.Index == b.Index && math.Abs(a.Score-b.Score) < 1e-14 }) {
				t.Errorf("got %v, want %v", short, long[:10])
			}
		}
	}
}

// A known row, the same row as a query and its transform are one point.
func TestNewRowsLandOnTheOldOnes(t *testing.T) {
	counts := testkit.Normal[float64](2, 60, 30)
	for i, v := range counts.Data {
		counts.Data[i] = math.Ceil(3 * math.Abs(v))
	}
	a, _ := sample(2, counts, 0.4)
	zeros, blanks := matrix.FromGonum(testkit.Gonum(a)), matrix.FromGonum(testkit.Gonum(a))
	for i, v := range blanks.Data {
		if v == 0 {
			blanks.Data[i] = math.NaN()
		}
	}
	for _, opts := range []concept.Options{
		{K: 5},
		{K: 5, Preprocess: matrix.Preprocess{TFIDF: true, Log1p: true, Normalize: matrix.NormL2}},
		{K: 5, PredictRatings: true, Regularization: 2},
	} {
		m := testkit.Must(concept.Load(bytes.NewReader(testkit.Saved(fit(a, opts)))))
		for _, x := range []matrix.Matrix{a, zeros, blanks} {
			name := fmt.Sprintf("%+v %T", opts, x)
			testkit.Near(t, name, fit(x, opts).SingularValues(), m.SingularValues(), 1e-6*m.Norm())
			scores := testkit.Must(m.Transform(t.Context(), x, concept.TransformOptions{}))
			restored := testkit.Must(m.Inverse(t.Context(), scores, concept.TransformOptions{}))
			for i := range a.Rows {
				known, query := testkit.Must(m.Row(i)), testkit.Must(m.Query(queryOf(a, i)))
				testkit.Near(t, name, append(query.Vector(), query.Bias()), append(known.Vector(), known.Bias()), 1e-11)
				testkit.Near(t, name, scores.Row(i)[scores.Cols-5:], known.Vector(), 1e-11)
				if !opts.Preprocess.TFIDF {
					testkit.Near(t, name, restored.Row(i), byIndex(testkit.Must(known.Recommend(everything)), a.Cols), 1e-11)
				}
			}
		}
	}
}

func TestTitles(t *testing.T) {
	m := testkit.Must(concept.FitStream(t.Context(), films().Stream(), concept.Options{
		ColumnTitles: map[string]string{"Alien": "Alien (1979)", "Up": "Up (2009)"},
	}))
	m = testkit.Must(concept.Load(bytes.NewReader(testkit.Saved(m))))
	if !slices.Equal(m.ColumnTitles(), []string{"", "Alien (1979)", "", "", ""}) || m.RowTitles() != nil || m.RowNames()[6] != "Jane" {
		t.Errorf("got %q, %q and %v", m.ColumnTitles(), m.RowTitles(), m.Remarks())
	}
	if err := failure(concept.Fit(t.Context(), films(), concept.Options{RowTitles: map[string]string{"Ann": "Ann B."}})); !is[*matrix.OptionError](err) {
		t.Errorf("titles of nobody give %v", err)
	}
}

func TestReleasedModelsStillOpen(t *testing.T) {
	for name, want := range map[string]float64{"v1.npz": 4.0 / 3, "v1-ratings.npz": 3.687999} {
		content := testkit.Must(os.ReadFile("testdata/" + name))
		m := testkit.Must(concept.Load(bytes.NewReader(content)))
		testkit.Near(t, name, []float64{testkit.Must(testkit.Must(m.Query(map[int]float64{0: 4})).Score(1))}, []float64{want}, 1e-6)
		for at := 0; at < len(content); at += 13 {
			damaged := slices.Clone(content)
			damaged[at] ^= 0x11
			if again, err := concept.Load(bytes.NewReader(damaged)); err != nil && !is[*matrix.ModelError](err) || err == nil && !bytes.Equal(testkit.Saved(again), testkit.Saved(m)) {
				t.Fatalf("%s, damaged at %d: %v", name, at, err)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	a := films().Values
	for option, cases := range map[string][]concept.Options{
		"K":              {{K: -1}, {K: 6}, {K: 6, PredictRatings: true}},
		"Energy":         {{K: 1, Energy: 0.5}, {Energy: 2}, {Energy: 0.5, PredictRatings: true}},
		"Zeros":          {{Zeros: "some"}},
		"Solver":         {{Solver: "best"}, {Solver: matrix.SolverDense, PredictRatings: true}},
		"Regularization": {{Regularization: 1}, {Regularization: math.NaN(), PredictRatings: true}, {Regularization: 1e-30, PredictRatings: true}},
		"PredictRatings": {{PredictRatings: true, Preprocess: matrix.Preprocess{TFIDF: true}}},
	} {
		for _, opts := range cases {
			if e, ok := errors.AsType[*matrix.OptionError](failure(concept.Fit(t.Context(), a, opts))); !ok || e.Option != option {
				t.Errorf("%+v gives %v", opts, e)
			}
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, opts := range []concept.Options{{K: 1}, {K: 1, PredictRatings: true}} {
		m, tight := fit(a, opts), opts
		tight.Memory = 300
		row := func(values ...float64) matrix.Matrix { return matrix.NewDense(1, len(values), values) }
		for name, ok := range map[string]bool{
			"nil":             is[*matrix.ShapeError](failure(concept.Fit(t.Context(), nil, opts))),
			"empty":           is[*matrix.ShapeError](failure(concept.Fit(t.Context(), matrix.NewDense[float64](0, 3, nil), opts))),
			"unrated":         is[*matrix.ShapeError](failure(concept.Fit(t.Context(), row(math.NaN()), opts))),
			"infinite":        is[*matrix.CellError](failure(concept.Fit(t.Context(), row(math.NaN(), math.Inf(1)), opts))),
			"memory":          is[*matrix.MemoryError](failure(concept.Fit(t.Context(), a, tight))),
			"cancelled":       errors.Is(failure(concept.Fit(cancelled, a, opts)), context.Canceled),
			"row":             is[*matrix.ShapeError](failure(m.Row(7))),
			"column":          is[*matrix.ShapeError](failure(m.SimilarColumns(-1, everything))),
			"query's column":  is[*matrix.ShapeError](failure(m.Query(map[int]float64{5: 1}))),
			"query's value":   is[*matrix.CellError](failure(m.Query(map[int]float64{0: math.NaN()}))),
			"top":             is[*matrix.OptionError](failure(testkit.Must(m.Row(0)).Recommend(concept.RankOptions{Top: -1}))),
			"narrow":          is[*matrix.ShapeError](failure(m.Transform(t.Context(), row(1), concept.TransformOptions{}))),
			"infinite rating": is[*matrix.CellError](failure(m.Transform(t.Context(), row(1, 1, math.Inf(1), 0, 0), concept.TransformOptions{}))),
			"wide scores":     is[*matrix.ShapeError](failure(m.Inverse(t.Context(), row(1, 2, 3), concept.TransformOptions{}))),
		} {
			if !ok {
				t.Errorf("%s is not refused as it should be under %+v", name, opts)
			}
		}
	}
}

func BenchmarkRecommend(b *testing.B) {
	m := fit(testkit.Normal[float64](1, 50, 50000), concept.Options{K: 50})
	query := map[int]float64{}
	for _, j := range floats.Span(make([]float64, 20), 0, 49999) {
		query[int(j)] = 4
	}
	for b.Loop() {
		testkit.Must(testkit.Must(m.Query(query)).Recommend(concept.RankOptions{}))
	}
}
