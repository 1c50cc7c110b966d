package concept_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/eckart-go/eckart/concept"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// camps returns ratings by k camps, each of which mostly rates its own columns.
func camps(seed uint64, rows, cols, k int) *matrix.Dense[float64] {
	a, random := matrix.NewDense[float64](rows, cols, nil), rand.New(rand.NewPCG(seed, 0))
	for i := range rows {
		for j := range cols {
			if chance := random.Float64(); chance < 0.02 || i%k == j%k && chance < 0.4 {
				a.Row(i)[j] = float64(1 + random.IntN(5))
			}
		}
	}
	return a
}

func TestTheDefaultFindsThePlantedRank(t *testing.T) {
	for seed, c := range [][3]int{{80, 50, 2}, {300, 150, 4}, {150, 400, 7}, {900, 400, 12}} {
		a := camps(uint64(seed), c[0], c[1], c[2])
		m := fit(a, concept.Options{Seed: uint64(seed), Threads: 1})
		if r := m.Remarks(); m.K() != c[2] || len(r) != 1 || r[0].Code != "concepts-chosen" || r[0].Level != matrix.Decision {
			t.Errorf("%v: got %d concepts and %v", c, m.K(), r)
		}
		if !bytes.Equal(testkit.Saved(m), testkit.Saved(fit(a, concept.Options{Seed: uint64(seed), Threads: 3}))) {
			t.Errorf("%v: the model depends on the threads", c)
		}
	}
}

func TestEnergyChoosesWhereRankingCannot(t *testing.T) {
	documents := concept.Options{Preprocess: matrix.Preprocess{TFIDF: true}}
	for name, c := range map[string]struct {
		a    matrix.Matrix
		opts concept.Options
	}{
		"small":      {a: camps(1, 20, 20, 2)},
		"full":       {a: testkit.Normal[float64](1, 60, 40)},
		"full, wide": {a: testkit.Normal[float64](1, 120, 130)},
		"capped":     {a: testkit.Normal[float64](1, 300, 250)},
		"documents":  {camps(1, 80, 50, 2), documents},
	} {
		m := fit(c.a, c.opts)
		c.opts.Energy = 0.9
		want := fit(c.a, c.opts).SingularValues()
		testkit.Near(t, name, m.SingularValues(), want[:min(len(want), 100)], 1e-6*want[0])
		if again := testkit.Must(concept.Load(bytes.NewReader(testkit.Saved(m)))); again.K() != m.K() {
			t.Errorf("%s: %d concepts are saved", name, again.K())
		}
	}
}

func TestOneChosenConceptComparesNothing(t *testing.T) {
	m := fit(camps(1, 100, 60, 1), concept.Options{})
	if m.K() != 1 || failure(m.SimilarColumns(0, everything)) == nil || failure(testkit.Must(m.Row(0)).Similar(everything)) == nil {
		t.Errorf("rows and columns are compared by %d concepts", m.K())
	}
}

// Tables of a few films, with no names for the people, look most like lists.
func TestNarrowTablesAreNotLists(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, rows := range []int{3, 8, 15, 30, 100, 1000} {
		for _, grades := range []int{2, 5, 10, 100} {
			for trial := range 30 {
				a := matrix.NewDense[float64](rows, 3+trial%3, nil)
				for at := range a.Data {
					a.Data[at] = float64(1 + random.IntN(grades))
				}
				table := matrix.Table{Block: matrix.Block{Values: a}, Names: slices.Clip([]string{"Up", "Alien", "Heat", "Jaws", "Big"}[:a.Cols])}
				if err := failure(concept.Fit(t.Context(), table, concept.Options{K: 1})); err != nil {
					t.Errorf("%d rows of %d grades: %v", rows, grades, err)
				}
			}
		}
	}
}
