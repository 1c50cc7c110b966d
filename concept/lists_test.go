package concept_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/concept"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// tastes has counts from 1 to 5. Each row keeps mostly to the columns of one of four
// groups, and the first columns are far more popular than the last, of which many are empty.
func tastes(rows, cols, each int) *matrix.CSR[float64] {
	random := rand.New(rand.NewPCG(1, 2))
	all := matrix.NewDense[float64](rows, cols, nil)
	for i := range rows {
		for range each {
			j := int(math.Pow(random.Float64(), 3) * float64(cols))
			if random.IntN(10) > 0 {
				j = j/4*4 + i%4
			}
			all.Row(i)[j] = float64(1 + random.IntN(5))
		}
	}
	return testkit.Must(concept.Rated(all, concept.ZerosUnrated))
}

func collect(t *testing.T, lists *concept.Lists) (all []concept.List) {
	testkit.Must(0, lists.Each(t.Context(), func(some []concept.List) error {
		for _, list := range some {
			all = append(all, concept.List{Row: list.Row, Items: slices.Clone(list.Items)})
		}
		return nil
	}))
	return all
}

func TestListsAreThoseOfOneRowAtATime(t *testing.T) {
	a := tastes(110, 900, 20)
	huge := tastes(30, 600, 20)
	for at := range huge.Values {
		huge.Values[at] *= 1e100
	}
	for name, c := range map[string]struct {
		a    *matrix.CSR[float64]
		opts concept.Options
	}{
		"singular": {a, concept.Options{K: 6, Preprocess: matrix.Preprocess{TFIDF: true, Normalize: matrix.NormL2}}},
		"ratings":  {a, concept.Options{K: 3, PredictRatings: true, Regularization: 2, Tol: 0.1}},
		"implicit": {a, concept.Options{K: 4, Implicit: true, Regularization: 2, Confidence: 3, Tol: 0.1}},
		"ties":     {banded(40, 600, 1, 30), concept.Options{K: 3}},
		"huge":     {huge, concept.Options{K: 2}},
	} {
		m := fit(c.a, c.opts)
		for _, opts := range []concept.RankOptions{{Threads: 1}, {Top: 1, Threads: 3, IncludeRated: true}, {Top: 100, Threads: 2}} {
			known, placed := collect(t, testkit.Must(m.RecommendAll(opts))), collect(t, testkit.Must(m.RecommendNew(t.Context(), matrix.TableOf(c.a).Stream(), opts)))
			for i := 0; i < c.a.Rows; i += 1 + opts.Top/20 {
				if want := testkit.Must(testkit.Must(m.Row(i)).Recommend(opts)); known[i].Row != strconv.Itoa(i) || !slices.Equal(known[i].Items, want) {
					t.Fatalf("%s, %+v: got %v, want %v", name, opts, known[i], want)
				}
				if want := testkit.Must(testkit.Must(m.Query(queryOf(c.a, i))).Recommend(opts)); !slices.Equal(placed[i].Items, want) {
					t.Fatalf("%s, %+v, as a new row: got %v, want %v", name, opts, placed[i], want)
				}
			}
		}
	}
}

func TestRowsWithoutAListAreNamed(t *testing.T) {
	m := fit(viewers(), concept.Options{K: 2})
	lists := testkit.Must(m.RecommendNew(t.Context(), table("none all one", "m3 m2 m1", 0, 0, 0, 1, 2, 3, 0, 0, 4).Stream(), concept.RankOptions{Top: math.MaxInt}))
	all, remarks := collect(t, lists), lists.Remarks()
	if rows, items := lists.Counts(); rows != 3 || items != 2 || all[2].Row != "one" || all[2].Items[0].Name != "m2" {
		t.Errorf("got %v", all)
	}
	if len(remarks) != 2 || !strings.Contains(remarks[0].Text, `"none"`) || !strings.Contains(remarks[1].Text, `"all"`) {
		t.Errorf("got %v", remarks)
	}
}

func TestListsKeepToTheirMemory(t *testing.T) {
	m := fit(banded(300, 5000, 1, 4), concept.Options{K: 3})
	testkit.Suffices(t, "lists", func(ctx context.Context, memory int64) error {
		return testkit.Must(m.RecommendAll(concept.RankOptions{Threads: 1, Memory: memory})).EachBlock(ctx, func(matrix.Block) error { return nil })
	})
}
