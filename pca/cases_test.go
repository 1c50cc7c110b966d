package pca_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

// These are small inputs with known answers, most of them faults that users of
// other tools have met.

func TestKnownVariances(t *testing.T) {
	shifted := dense(2, slices.Repeat(mapped[float64](diamond(), func(v float64) float64 { return v + 1.7e9 }).Data, 5)...)
	axes := dense(3, 3, 0, 0, -3, 0, 0, 0, 2, 0, 0, -2, 0, 0, 0, 1, 0, 0, -1)
	for _, c := range []struct {
		name              string
		x                 matrix.Matrix
		opts              pca.Options
		variances, shares []float64
	}{
		{"textbook", dense(2, 1, 2, 2, 1, 3, 4, 4, 3), pca.Options{}, []float64{8. / 3, 2. / 3}, []float64{.8, .2}},
		{"textbook, not centred", dense(2, 1, 2, 2, 1, 3, 4, 4, 3), pca.Options{NoCenter: true}, []float64{58. / 3, 2. / 3}, nil},
		{"divisor n", diamond(), pca.Options{Population: true}, []float64{4, 1}, nil},
		{"large mean", shifted, pca.Options{}, []float64{80. / 19, 20. / 19}, nil},
		{"large mean, sparse", sparse(t, shifted), pca.Options{}, []float64{80. / 19, 20. / 19}, nil},
		{"float32 squares overflow", mapped[float32](diamond(), func(v float64) float64 { return v * 1e20 }), pca.Options{}, nil, []float64{.8, .2}},
		{"float32 squares underflow", mapped[float32](diamond(), func(v float64) float64 { return v * 1e-25 }), pca.Options{K: 2}, nil, []float64{.8, .2}},
		{"float64 squares overflow", mapped[float64](diamond(), func(v float64) float64 { return v * 1e300 }), pca.Options{Scale: true}, []float64{1.6, .4}, nil},
		{"float64 squares underflow", mapped[float64](diamond(), func(v float64) float64 { return v * 1e-300 }), pca.Options{Scale: true}, []float64{1.6, .4}, nil},
		{"constant column", dense(2, 1, .1, 2, .1, 3, .1), pca.Options{K: 2, Scale: true}, []float64{1, 0}, nil},
		{"constant but for the last bit", dense(2, 1, .3, 2, math.Nextafter(.3, 1), 3, .3), pca.Options{K: 2, Scale: true}, []float64{1, 0}, nil},
		{"all constant", dense(2, 1, 5, 1, 5, 1, 5), pca.Options{}, []float64{0}, []float64{0}},
		{"shares of the whole", axes, pca.Options{K: 2}, nil, []float64{9. / 14, 4. / 14}},
		{"a share that is met exactly", axes, pca.Options{Variance: 13. / 14}, nil, []float64{9. / 14, 4. / 14}},
		{"sparse input is centred", sparse(t, dense(2, 10, 1, 10, -1, 10, 1, 10, -1)), pca.Options{K: 1}, []float64{4. / 3}, nil},
		{"bytes", mapped[uint8](diamond(), func(v float64) float64 { return v + 250 }), pca.Options{}, []float64{16. / 3, 4. / 3}, nil},
		{"signed bytes", mapped[int8](diamond(), func(v float64) float64 { return v - 126 }), pca.Options{}, []float64{16. / 3, 4. / 3}, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			eachSolver(t, func(t *testing.T, solver matrix.Solver) {
				c.opts.Solver = solver
				m := fit(t, c.x, c.opts)
				if c.variances != nil {
					testkit.Near(t, "variances", m.ExplainedVariance(), c.variances, 1e-9)
				}
				if c.shares != nil {
					testkit.Near(t, "shares", m.ExplainedVarianceRatio(), c.shares, 1e-7)
				}
			})
		})
	}
}

func TestFloat32SumsDoNotStall(t *testing.T) {
	if testing.Short() {
		t.Skip("20 million rows")
	}
	ones := matrix.NewDense(20_000_000, 1, slices.Repeat([]float32{1}, 20_000_000))
	testkit.Near(t, "mean", fit(t, ones, pca.Options{}).Mean(), []float64{1}, 0)
}

func TestWhiteningDoesNotAmplifyRounding(t *testing.T) {
	x := testkit.Normal[float64](1, 50, 3)
	for i := range x.Rows {
		row := x.Row(i)
		row[2] = .1*row[0] + .3*row[1]
	}
	for _, data := range []matrix.Matrix{x, mapped[float32](x, same)} {
		eachSolver(t, func(t *testing.T, solver matrix.Solver) {
			if m := fit(t, data, pca.Options{Whiten: true, Solver: solver}); m.K() != 2 {
				t.Fatalf("kept %d components of a plane", m.K())
			}
			m := fit(t, data, pca.Options{K: 3, Whiten: true, Solver: solver})
			scores := transform(t, m, dense(3, 1, 1, .401)).Data
			if scores[2] != 0 || math.Hypot(scores[0], scores[1]) > 3 {
				t.Fatalf("a row just off the plane has the scores %v", scores)
			}
			wantWarning(t, m, "numerical rank is 2")
		})
	}
}

func wantWarning(t *testing.T, m *pca.Model, text string) {
	t.Helper()
	if !slices.ContainsFunc(m.Remarks(), func(w matrix.Remark) bool { return strings.Contains(w.String(), text) }) {
		t.Fatalf("no warning of %q in %v", text, m.Remarks())
	}
}

func TestWarnings(t *testing.T) {
	eachSolver(t, func(t *testing.T, solver matrix.Solver) {
		named := tableOf(dense(2, 1, .1, 2, .1, 3, .1))
		named.Names = []string{"a", "b"}
		wantWarning(t, must(pca.FitStream(t.Context(), named.Stream(), pca.Options{Scale: true, Solver: solver}))(t), `column "b" is constant`)
		wantWarning(t, fit(t, dense(2, 1, 0, -1, 0, 0, 1, 0, -1), pca.Options{K: 1, Solver: solver}), "not unique")
		wantWarning(t, fit(t, dense(2, 1, 0, -1, 0, 0, 1e-8, 0, -1e-8), pca.Options{Whiten: true, Solver: solver}), "whitening amplifies")
		if w := fit(t, diamond(), pca.Options{K: 1, Solver: solver}).Remarks(); len(w) > 0 {
			t.Fatalf("warned of nothing: %v", w)
		}
	})
}

func TestBatchesDoNotMatter(t *testing.T) {
	x := dense(2, append(diamond().Data, 0, 0)...)
	eachSolver(t, func(t *testing.T, solver matrix.Solver) {
		for batch := 1; batch <= 5; batch++ {
			m := must(pca.FitStream(t.Context(), &pipe{table: tableOf(x), batch: batch}, pca.Options{Solver: solver}))(t)
			testkit.Near(t, "variances", m.ExplainedVariance(), []float64{4, 1}, 1e-12)
		}
	})
}

func TestSignsDoNotFlip(t *testing.T) {
	const h = math.Sqrt2 / 2
	eachSolver(t, func(t *testing.T, solver matrix.Solver) {
		for seed := range uint64(12) {
			x := matrix.NewDense[float64](4, 2, nil)
			for i, from := range rand.New(rand.NewPCG(seed, 0)).Perm(4) {
				copy(x.Row(i), diamond().Row(from))
			}
			testkit.Near(t, "components", fit(t, x, pca.Options{Solver: solver, Seed: seed}).Components().Clone().Data, []float64{h, h, h, -h}, 1e-9)
		}
		line := dense(3, 0, 3, -4, 0, -3, 4)
		testkit.Near(t, "largest", fit(t, line, pca.Options{Solver: solver}).Components().Row(0), []float64{0, -.6, .8}, 1e-9)
		testkit.Near(t, "first", fit(t, line, pca.Options{Solver: solver, Sign: matrix.SignFirst}).Components().Row(0), []float64{0, .6, -.8}, 1e-9)
	})
}

func TestNoCapOnColumns(t *testing.T) {
	x := matrix.NewDense[float64](4, 70_000, nil)
	x.Row(0)[0], x.Row(1)[0], x.Row(2)[69_999], x.Row(3)[69_999] = 2, -2, 1, -1
	for _, data := range []matrix.Matrix{x, sparse(t, x)} {
		// The budget is far too small for a columns × columns matrix.
		m := must(pca.FitStream(t.Context(), &pipe{table: tableOf(data), batch: 3}, pca.Options{Memory: 200e6}))(t)
		testkit.Near(t, "variances", m.ExplainedVariance(), []float64{8. / 3, 2. / 3}, 1e-9)
	}
}

func TestUnusableCells(t *testing.T) {
	with := func(v float64) *matrix.Dense[float64] {
		x := testkit.Normal[float64](3, 9000, 3)
		x.Row(8000)[1], x.Row(8500)[0] = v, v
		return x
	}
	eachSolver(t, func(t *testing.T, solver matrix.Solver) {
		for _, opts := range []pca.Options{{}, {Missing: pca.MissingDrop}} {
			opts.Solver = solver
			for _, x := range []matrix.Matrix{with(math.Inf(1)), mapped[float32](with(math.Inf(-1)), same), sparse(t, with(math.Inf(1)))} {
				_, err := pca.Fit(t.Context(), x, opts)
				if cell := errorOf[*matrix.CellError](t, err); cell.Row != 8000 || cell.Column != 1 {
					t.Fatal(err)
				}
			}
		}
		_, err := pca.Fit(t.Context(), with(math.NaN()), pca.Options{Solver: solver})
		if want := "row 8001, column 2: the value is missing"; err == nil || err.Error() != want {
			t.Fatalf("got %v, want %s", err, want)
		}
		m := fit(t, with(math.NaN()), pca.Options{Solver: solver, Missing: pca.MissingDropFew})
		wantWarning(t, m, "left out 2 of 9000 rows for a missing value; the first is at row 8001, column 2")
		complete := dense(3, slices.Delete(slices.Delete(with(0).Data, 3*8500, 3*8501), 3*8000, 3*8001)...)
		checkAgainst(t, m, standardized(complete, nil, pca.Options{}))

		nan := math.NaN()
		mostly := dense(1, 1, nan, nan, 2, nan)
		_, err = pca.Fit(t.Context(), mostly, pca.Options{Solver: solver, Missing: pca.MissingDropFew})
		if errorOf[*matrix.OptionError](t, err).Option != "Missing" {
			t.Fatal(err)
		}
		testkit.Near(t, "variance", fit(t, mostly, pca.Options{Solver: solver, Missing: pca.MissingDrop}).ExplainedVariance(), []float64{.5}, 1e-12)
	})
}

// broken is a pipe that fails after its first batch.
type broken struct{ pipe }

func (b *broken) Next(ctx context.Context) (matrix.Block, error) {
	if b.at > 0 {
		return matrix.Block{}, fmt.Errorf("connection lost: %w", io.EOF)
	}
	return b.pipe.Next(ctx)
}

func TestRefusals(t *testing.T) {
	eachSolver(t, func(t *testing.T, solver matrix.Solver) {
		for _, x := range []matrix.Matrix{nil, (*matrix.Dense[float64])(nil), dense(2), dense(2, 1, 2), matrix.NewDense(3, 3, []float64{1}), matrix.NewDense[float64](3, 0, nil)} {
			_, err := pca.Fit(t.Context(), x, pca.Options{Solver: solver})
			wantError[*matrix.ShapeError](t, err)
		}
		for option, opts := range map[string]pca.Options{
			"K": {K: 3}, "Variance": {Variance: 90}, "Tol": {Tol: math.NaN()}, "RankTol": {RankTol: -1}, "Sign": {Sign: 7},
			"Missing": {Missing: "guess"}, "Normalize": {Preprocess: matrix.Preprocess{Normalize: "l3"}},
		} {
			opts.Solver = solver
			_, err := pca.FitStream(t.Context(), &pipe{table: tableOf(diamond()), batch: 2}, opts)
			if got := errorOf[*matrix.OptionError](t, err); got.Option != option {
				t.Errorf("blamed %s for %s", got.Option, option)
			}
		}
		weighted := tableOf(diamond())
		weighted.Weights = []float64{1, 1, -1, 1}
		_, err := pca.FitStream(t.Context(), weighted.Stream(), pca.Options{Solver: solver})
		if cell := errorOf[*matrix.CellError](t, err); cell.Row != 2 || cell.Column != -1 {
			t.Fatal(err)
		}
		weighted.Weights = []float64{1}
		for _, table := range []matrix.Table{weighted, {}, tableOf((*matrix.CSR[float32])(nil)), tableOf(matrix.NewDense(9000, 3, []float64{1}))} {
			_, err = pca.FitStream(t.Context(), table.Stream(), pca.Options{Solver: solver})
			wantError[*matrix.ShapeError](t, err)
		}
		if _, err = pca.FitStream(t.Context(), &broken{pipe{table: tableOf(diamond()), batch: 3}}, pca.Options{Solver: solver}); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Fatalf("a lost connection gave %v", err)
		}
		weighted.Weights = []float64{.25, .25, .25, .25}
		_, err = pca.FitStream(t.Context(), weighted.Stream(), pca.Options{Solver: solver})
		wantError[*matrix.ShapeError](t, err)
		_, err = pca.Fit(t.Context(), testkit.Normal[float64](1, 400, 300), pca.Options{Solver: solver, Memory: 1e5})
		wantError[*matrix.MemoryError](t, err)
	})
}
