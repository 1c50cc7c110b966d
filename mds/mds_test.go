package mds_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/mds"
)

// The values are vegan's.
func TestDune(t *testing.T) {
	for file, distance := range map[string]mds.Distance{"dune.csv": mds.BrayCurtis, "dune_bray.csv": ""} {
		x := testkit.Must(format.Read(t.Context(), format.Options{}, testkit.Data(t, "biology/ecology/"+file)))
		m := testkit.Must(mds.Fit(t.Context(), x, mds.Options{K: 3, Distance: distance}))
		testkit.Near(t, file, append(m.Eigenvalues(), m.Negative().Least), []float64{1.716266, 1.022398, 0.461464, -0.096786}, 1e-6)
		testkit.Near(t, "scores", testkit.Must(m.Transform(t.Context(), x, matrix.TransformOptions{})).Data, m.Scores().Data, 1e-12)
		if n := m.Negative(); !n.Counted || n.Count != 5 {
			t.Errorf("%s: %+v", file, n)
		}
		all, below := testkit.Must(mds.Fit(t.Context(), x, mds.Options{K: 19, Distance: distance})), m.NegativeEigenvalues()
		testkit.Near(t, "totals", []float64{m.Total(), m.Trace(), below[0]}, []float64{floats.Sum(all.Eigenvalues()), m.Total() + floats.Sum(below), m.Negative().Least}, 1e-10)
	}
}

// between returns the table of edit(i, j, distance) for some points, with names.
func between(points *matrix.Dense[float64], edit func(i, j int, d float64) float64) matrix.Table {
	n := points.Rows
	d, names := matrix.NewDense[float64](n, n, nil), columns.Numbered("o", n)
	for at := range d.Data {
		d.Data[at] = edit(at/n, at%n, floats.Distance(points.Row(at/n), points.Row(at%n), 2))
	}
	return matrix.Table{Block: matrix.Block{Values: d, Labels: [][]string{slices.Clone(names)}}, Names: names, LabelNames: []string{""}}
}

// where puts a value in some cells.
func where(value float64, in func(i, j int) bool) func(i, j int, d float64) float64 {
	return func(i, j int, d float64) float64 {
		if in(i, j) {
			return value
		}
		return d
	}
}

func plain(_, _ int, d float64) float64 { return d }

func rotated(t matrix.Table) matrix.Table {
	d := t.Values.(*matrix.Dense[float64])
	t.Values = matrix.NewDense(d.Rows, d.Cols, slices.Concat(d.Data[d.Cols:], d.Data[:d.Cols]))
	t.Labels = [][]string{slices.Concat(t.Labels[0][1:], t.Labels[0][:1])}
	return t
}

func TestEveryLayoutOfDistancesGivesThePoints(t *testing.T) {
	points, gap := testkit.Normal[float64](1, 9, 3), math.NaN()
	want := testkit.Must(mds.Fit(t.Context(), points, mds.Options{}))
	short := between(points, where(gap, func(i, j int) bool { return j >= i }))
	short.Values, short.Names = short.Values.(*matrix.Dense[float64]).Slice(0, 9, 0, 8), short.Names[:8]
	for name, table := range map[string]matrix.Table{
		"whole":                      between(points, plain),
		"no names":                   matrix.TableOf(between(points, plain).Values),
		"lower":                      between(points, where(gap, func(i, j int) bool { return j > i })),
		"upper, with zeros":          between(points, where(0, func(i, j int) bool { return j < i })),
		"no diagonal":                between(points, where(gap, func(i, j int) bool { return j == i })),
		"without its empty column":   short,
		"rows in another order":      rotated(between(points, plain)),
		"asymmetric in a last digit": between(points, func(i, _ int, d float64) float64 { return d * (1 + 1e-13*float64(i)) }),
	} {
		m, err := mds.Fit(t.Context(), table, mds.Options{K: 3})
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		testkit.Near(t, name, append(m.Eigenvalues(), m.Total()), append(want.Eigenvalues(), want.Total()), 1e-10)
		if whole, ok := m.Completed(); ok {
			table = whole
		}
		scores := testkit.Must(m.Transform(t.Context(), table, matrix.TransformOptions{})).Data
		if name == "rows in another order" {
			scores = slices.Concat(scores[24:], scores[:24])
		}
		testkit.Near(t, name, scores, want.Scores().Data, 1e-10)
	}
}

func TestWhatIsNoDistanceStops(t *testing.T) {
	points := testkit.Normal[float64](1, 9, 3)
	cell := func(i, j int) bool { return i == 6 && j == 2 }
	unnamed := rotated(between(points, plain))
	unnamed.Labels, unnamed.LabelNames = nil, nil
	for words, table := range map[string]matrix.Table{
		"same both ways":  between(points, func(i, j int, d float64) float64 { return where(d*1.001, cell)(i, j, d) }),
		"has no value":    between(points, where(math.NaN(), cell)),
		"is negative":     between(points, where(-1, cell)),
		"infinite":        between(points, where(math.Inf(1), cell)),
		"only rounding":   between(points, where(.01, func(i, j int) bool { return i == j })),
		"similarities":    between(points, func(_, _ int, d float64) float64 { return math.Exp(-d) }),
		"another order":   unnamed,
		"9 rows and 3 co": matrix.TableOf(points),
	} {
		if _, err := mds.Fit(t.Context(), table, mds.Options{Distance: mds.Given}); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}

// Similarities with an empty diagonal look like distances, and their largest
// eigenvalue in size is negative.
func TestTheLargestValuesAreAlgebraic(t *testing.T) {
	const n = 320
	d := matrix.NewDense[float64](n, n, nil)
	for at := range d.Data {
		if i, j := at/n, at%n; i != j {
			d.Data[at] = 1 + float64((i+j+1)%2)
		}
	}
	if _, err := mds.Fit(t.Context(), d.Slice(0, 20, 0, 20), mds.Options{}); !errors.As(err, new(*matrix.AmbiguityError)) {
		t.Errorf("without a flag: %v", err)
	}
	for solver, memory := range map[matrix.Solver]int64{matrix.SolverDense: 0, matrix.SolverKrylov: 2e6} {
		m := testkit.Must(mds.Fit(t.Context(), d, mds.Options{K: 2, Distance: mds.Given, Memory: memory}))
		testkit.Near(t, string(solver), append(m.Eigenvalues(), m.Negative().Least), []float64{2, 2, 2 - .75*n}, 1e-6)
		// There is one negative value, so even the bound is the sum of the positive ones.
		testkit.Near(t, "total", append(m.NegativeEigenvalues(), m.Total()), []float64{2 - .75*n, 2 * (n - 2)}, 1e-5)
		if m.Solver() != solver || !slices.ContainsFunc(m.Remarks(), func(r matrix.Remark) bool { return r.Code == "negative-eigenvalues" }) {
			t.Errorf("%s said %v", m.Solver(), m.Remarks())
		}
	}
}

func TestLandmarksAreExactForPointsInFewDimensions(t *testing.T) {
	points := testkit.Normal[float64](1, 100, 3)
	table, want := between(points, plain), testkit.Must(mds.Fit(t.Context(), points, mds.Options{}))
	m := testkit.Must(mds.Fit(t.Context(), table, mds.Options{Landmarks: 12}))
	testkit.Near(t, "values", append(m.Eigenvalues(), m.Total()), append(want.Eigenvalues(), want.Total()), 1e-9)
	testkit.Near(t, "errors", m.ErrorEstimates(), make([]float64, 3), 1e-9)
	testkit.Near(t, "scores", testkit.Must(m.Transform(t.Context(), table, matrix.TransformOptions{})).Data, want.Scores().Data, 1e-9)
}

func TestLandmarksThatAreAllAlikeAreBlamed(t *testing.T) {
	points := matrix.NewDense[float64](200, 1, nil)
	points.Data[0] = 1
	_, err := mds.Fit(t.Context(), between(points, plain), mds.Options{Landmarks: 3})
	if refusal, ok := errors.AsType[*matrix.OptionError](err); !ok || refusal.Option != "Landmarks" {
		t.Errorf("got %v", err)
	}
}

func TestARefusalNamesEnoughMemory(t *testing.T) {
	table := between(testkit.Normal[float64](1, 500, 3), plain)
	testkit.Suffices(t, "given", func(ctx context.Context, memory int64) error {
		_, err := mds.Fit(ctx, table, mds.Options{K: 2, Threads: 1, Memory: memory})
		return err
	})
}

func TestTheRoundingOfTheInputMakesNoAxes(t *testing.T) {
	exact, single := between(testkit.Normal[float64](1, 40, 3), plain), matrix.NewDense[float32](40, 40, nil)
	for at := range single.Data {
		single.Data[at] = float32(exact.At(at/40, at%40))
	}
	if m := testkit.Must(mds.Fit(t.Context(), single, mds.Options{})); len(m.Eigenvalues()) != 3 || m.Negative().Least != 0 {
		t.Errorf("got %v and %+v", m.Eigenvalues(), m.Negative())
	}
}
