package divide

import (
	"context"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// solveAndCheck solves with the smallest leaves, and checks A V = U Λ and
// orthogonality, with the vectors formed all at once and one at a time.
func solveAndCheck(t rapid.TB, d, e []float64, singular bool) Tree {
	n := len(d)
	a, identity := mat.NewDense(n, n, nil), mat.NewDiagDense(n, slices.Repeat([]float64{1}, n))
	for i := range n {
		a.Set(i, i, d[i])
		if i > 0 {
			a.Set(i-1, i, e[i-1])
		}
		if i > 0 && !singular {
			a.Set(i, i-1, e[i-1])
		}
	}
	tree, err := Plan{Threads: 1, Leaf: 2, Band: 4}.solve(context.Background(), slices.Clone(d), slices.Clone(e), singular)
	if err != nil {
		t.Fatal(err)
	}
	for _, count := range []int{n, 1} {
		var vectors [2]*mat.Dense
		for side := range vectors {
			x := matrix.NewDense[float64](n, n, nil)
			for from := 0; from < n; from += count {
				which := Right
				if singular {
					which = Side(side)
				}
				if err := tree.Vectors(context.Background(), x.Slice(from, from+count, 0, n), which, from); err != nil {
					t.Fatal(err)
				}
			}
			vectors[side] = matrix.ToGonum(x)
			var gram mat.Dense
			gram.Mul(vectors[side], vectors[side].T())
			if gram.Sub(&gram, identity); !(gram.Norm(2) <= 8*float64(n)*eps) {
				t.Fatalf("the loss of orthogonality is %g", gram.Norm(2))
			}
		}
		var product mat.Dense
		product.Product(vectors[Left].T(), mat.NewDiagDense(n, tree.Values), vectors[Right])
		if product.Sub(&product, a); !(product.Norm(2) <= 8*float64(n)*eps*largest(tree.Values)) {
			t.Fatalf("the residual is %g, with values %v", product.Norm(2), tree.Values)
		}
	}
	return tree
}

func TestDeflationBranches(t *testing.T) {
	for name, c := range map[string]struct {
		d, e     []float64
		singular bool
		// What the top merge must have done.
		active, rotations, rightOnly int
	}{
		"none":                 {[]float64{1, 2, 4, 8}, []float64{1, 1, 1}, false, 4, 0, 0},
		"a negative tear":      {[]float64{1, 2, 4, 8}, []float64{1, -1, 1}, false, 4, 0, 0},
		"a negligible tear":    {[]float64{1, 2, 4, 8}, []float64{1, 1e-17, 1}, false, 0, 0, 0},
		"a small weight":       {[]float64{1, 3, 4, 8}, []float64{1e-17, 1, 1}, false, 3, 0, 0},
		"equal poles":          {[]float64{1, 2, 2, 1}, []float64{1, 1, 1}, false, 2, 2, 0},
		"close poles, one dim": {[]float64{1, 5, 2 + 1e-9, 8}, []float64{1e-9, 1, 0}, false, 2, 1, 0},

		"SVD: none":              {[]float64{1, 2, 3, 4, 8}, []float64{1, 1, 1, 1}, true, 5, 0, 0},
		"SVD: a small weight":    {[]float64{1, 2, 3, 4, 8}, []float64{1, 1, 1, 1e-17}, true, 4, 0, 0},
		"SVD: equal poles":       {[]float64{3, 2, 5}, []float64{4, 1}, true, 2, 1, 0},
		"SVD: a pole at zero":    {[]float64{3, 2, 1e-17}, []float64{4, 1}, true, 2, 1, 1},
		"SVD: no weight at zero": {[]float64{3, 0, 7}, []float64{4, 1}, true, 2, 0, 0},
		"SVD: only zero is left": {[]float64{3, 2, 7}, []float64{0, 0}, true, 1, 0, 0},
		"SVD: a zero row":        {[]float64{3, 0, 7}, []float64{4, 0}, true, 0, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			m := solveAndCheck(t, c.d, c.e, c.singular).root.merge
			rightOnly := len(slices.DeleteFunc(slices.Clone(m.rotations), func(r rotation) bool { return !r.rightOnly }))
			if len(m.active) != c.active || len(m.rotations) != c.rotations || rightOnly != c.rightOnly {
				t.Errorf("%d positions are left after the rotations %+v; want %+v", len(m.active), m.rotations, c)
			}
		})
	}
}

func TestTwoNullVectorsBecomeOne(t *testing.T) {
	half := solveAndCheck(t, []float64{1, 2, 3, 4, 5, 6, 7}, []float64{1, 1, 1, 1, 1, 1}, true).root.halves[0]
	if r := half.rotations; half.columns != 4 || len(r) != 1 || r[0].cleared != 3 || !r[0].rightOnly {
		t.Errorf("a half with %d columns had the rotations %+v", half.columns, r)
	}
}

// entry draws numbers that tie, vanish and differ in size by any amount.
func entry() *rapid.Generator[float64] {
	return rapid.Custom(func(t *rapid.T) float64 {
		exponent := rapid.SampledFrom([]int{0, 0, 0, 1, 8, 26, 45, 50, 53, 60, 100, 112, 200, 1050}).Draw(t, "exponent")
		return float64(rapid.IntRange(-2, 2).Draw(t, "whole")) + math.Ldexp(rapid.Float64Range(-1, 1).Draw(t, "part"), -exponent)
	})
}

func TestAwkwardEntries(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, singular := rapid.IntRange(2, 30).Draw(t, "n"), rapid.Bool().Draw(t, "singular")
		d, e := rapid.SliceOfN(entry(), n, n).Draw(t, "d"), rapid.SliceOfN(entry(), n-1, n-1).Draw(t, "e")
		if max(largest(d), largest(e)) < 0x1p-100 {
			d[0] = 1
		}
		want := solveAndCheck(t, d, e, singular).Values
		leaf, err := Plan{Leaf: n}.solve(context.Background(), d, e, singular)
		if err != nil || !(floats.Distance(leaf.Values, want, math.Inf(1)) <= 8*float64(n)*eps*largest(want)) {
			t.Fatalf("QR iteration gives %v, %v, but divide and conquer gives %v", leaf.Values, err, want)
		}
	})
}

func TestBisectionByCountCrossesAnyBracket(t *testing.T) {
	for _, root := range []float64{1e-120, 0.3, -1e-50} {
		low, high := min(0, math.Copysign(4, root)), max(0, math.Copysign(4, root))
		for range maxSteps - modelSteps {
			if middle := bisect(low, high, true); middle < root {
				low = middle
			} else {
				high = middle
			}
		}
		testkit.Near(t, "the bracket", []float64{low, high}, []float64{root, root}, eps*math.Abs(root))
	}
}
