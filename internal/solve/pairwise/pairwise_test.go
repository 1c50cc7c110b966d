package pairwise

import (
	"math"
	"slices"
	"testing"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// amounts returns rows with no negative value and many zeros.
func amounts(n int) *block {
	x := testkit.Normal[float64](3, n, 7)
	for at, v := range x.Data {
		x.Data[at] = max(v, 0) * float64(1+at%7) / 4
	}
	for i := range n {
		x.Row(i)[i%7] += .1
	}
	return x
}

// byDefinition returns an entry of K for rows that are not prepared.
func byDefinition(f Function, x, y []float64) float64 {
	var dot, squares, apart, total, one, either float64
	for j := range x {
		dot, squares, apart, total = dot+x[j]*y[j], squares+(x[j]-y[j])*(x[j]-y[j]), apart+math.Abs(x[j]-y[j]), total+x[j]+y[j]
		if x[j] > 0 || y[j] > 0 {
			either++
		}
		if (x[j] > 0) != (y[j] > 0) {
			one++
		}
	}
	switch f.Name {
	case RBF:
		return math.Exp(-f.Gamma * squares)
	case Poly:
		return math.Pow(f.Gamma*dot+f.Coef0, float64(f.Degree))
	case Sigmoid:
		return math.Tanh(f.Gamma*dot + f.Coef0)
	case Cosine:
		return dot / blas.Norm(x) / blas.Norm(y)
	case BrayCurtis:
		return -apart * apart / total / total / 2
	case Jaccard:
		return -one * one / either / either / 2
	}
	return -squares / 2
}

// reference returns H K H and its eigenvalues.
func reference(t *testing.T, f Function, x *block) (*block, []float64) {
	k := matrix.NewDense[float64](x.Rows, x.Rows, nil)
	for i := range k.Rows {
		for j := range i + 1 {
			k.Row(i)[j] = byDefinition(f, x.Row(i), x.Row(j))
			k.Row(j)[i] = k.At(i, j)
		}
	}
	for range 2 {
		for i := range k.Rows {
			centre(k.Row(i))
		}
		k = k.Transpose()
	}
	values, _, err := dense.Eigen(t.Context(), 1, k.Clone(), func([]float64) (int, int) { return 0, 0 })
	if err != nil {
		t.Fatal(err)
	}
	return k, values
}

func pointsOf(f Function, x *block) *Points {
	x = x.Clone()
	for i := range x.Rows {
		f.Prepare(x.Row(i))
	}
	return NewPoints(f, x)
}

func solved(t *testing.T, a Matrix, p Problem, memory int64) *Result {
	ctx := run.Begin(t.Context(), memory)
	defer run.End(ctx)
	p.Tol = 1e-6
	r, err := Solve(ctx, a, p)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func residual(k *block, r *Result, i int) float64 {
	image := slices.Clone(r.Scores.Row(i))
	blas.Gemv(blas.N, 1, k, r.Scores.Row(i), -r.Values[i], image)
	return blas.Norm(image) / math.Sqrt(r.Values[i])
}

func TestEveryFunctionMeetsItsDefinition(t *testing.T) {
	for _, f := range []Function{
		{Name: RBF, Gamma: .3, Shift: .2}, {Name: Poly, Gamma: .2, Degree: 3, Coef0: 1, Shift: 2}, {Name: Sigmoid, Gamma: .3, Coef0: -1},
		{Name: Cosine}, {Name: Euclidean}, {Name: BrayCurtis, Shift: -.2}, {Name: Jaccard},
	} {
		for n, solver := range map[int]matrix.Solver{50: matrix.SolverDense, 331: matrix.SolverKrylov} {
			x := amounts(n)
			k, values := reference(t, f, x)
			points := pointsOf(f, x)
			r := solved(t, points, Problem{K: 4, Threads: 1}, 0)
			trace, placed := 0.0, matrix.NewDense[float64](n, 4, nil)
			for _, v := range values {
				trace += v
			}
			if r.Solver != solver || math.Abs(r.Trace-trace) > 1e-11*trace {
				t.Errorf("%s, %d rows: %s gave the trace %v, want %v", f.Name, n, r.Solver, r.Trace, trace)
			}
			NewPlacer(points, r.Weights).Place(placed, points)
			for i, want := range values[:4] {
				if e := math.Abs(r.Values[i] - want); e > r.Errors[i] || r.Errors[i] > 1e-6*want || residual(k, r, i) > 1e-6*values[0] {
					t.Errorf("%s, %d rows: value %d is %v ± %.1e with residual %.1e, want %v", f.Name, n, i, r.Values[i], r.Errors[i], residual(k, r, i), want)
				}
				if e := placed.At(n-1, i) - r.Offset[i] - r.Scores.At(i, n-1); math.Abs(e) > 1e-6*values[0]/math.Sqrt(want) {
					t.Errorf("%s, %d rows: a row is placed %g from its score on axis %d", f.Name, n, e, i)
				}
			}
		}
	}
}

func TestBlocksThatDoNotFitAreMadeAgain(t *testing.T) {
	const n, tight = 650, 3e6 // bytes; the triangle alone takes more than two thirds of that
	f, x := Function{Name: BrayCurtis}, amounts(n)
	_, values := reference(t, f, x)
	ctx := run.Begin(t.Context(), tight)
	defer run.End(ctx)
	p := Problem{K: 3, Indefinite: true, Threads: 1}
	if held := newTriangle(ctx, pointsOf(f, x), p); len(held.held) == held.strips() {
		t.Fatal("the limit is too high to test anything")
	}
	r := solved(t, pointsOf(f, x), p, tight)
	testkit.Near(t, "values", r.Values, values[:3], 1e-6*values[2])
	if least := values[n-1]; r.Negative.Counted || math.Abs(r.Negative.Least-least) > r.Negative.Error || r.Negative.Error > 1e-3*values[0] {
		t.Errorf("got %+v, want the least %v", r.Negative, least)
	}
	p.Threads, p.Indefinite = 3, false
	if again := solved(t, pointsOf(f, x), p, tight); !slices.Equal(again.Weights.Data, r.Weights.Data) {
		t.Error("the axes depend on the threads")
	}
}

func TestLandmarksMeasureTheirError(t *testing.T) {
	const n = 700
	for _, f := range []Function{{Name: RBF, Gamma: .1}, {Name: BrayCurtis}} {
		x := amounts(n)
		k, values := reference(t, f, x)
		r, trace := solved(t, pointsOf(f, x), Problem{K: 3, Landmarks: 120}, 0), 0.0
		for i := range n {
			trace += k.At(i, i)
		}
		if !r.Approximate || math.Abs(r.Trace-trace) > .01*trace {
			t.Errorf("%s: the trace is %v, want %v", f.Name, r.Trace, trace)
		}
		for i, got := range r.Errors {
			if want := residual(k, r, i); got < want/2 || got > 2*want || math.Abs(r.Values[i]-values[i]) > got || got > .25*values[i] {
				t.Errorf("%s: value %d is %v ± %v, want %v with a residual of %v", f.Name, i, r.Values[i], got, values[i], want)
			}
		}
	}
}
