package pca_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

// graded returns data whose singular values fall evenly from 1 to smallest.
func graded(seed uint64, rows, cols, rank int, smallest float64) *matrix.Dense[float64] {
	values := make([]float64, rank)
	for i := range values {
		values[i] = math.Pow(smallest, float64(i)/float64(max(rank-1, 1)))
	}
	return testkit.WithSpectrum(seed, rows, cols, values)
}

// One test crosses solver, shape, rank, conditioning, type and options.
func TestAccuracyRule(t *testing.T) {
	for seed := range testkit.Seeds(120) {
		random := rand.New(rand.NewPCG(seed, 1))
		rows, cols := 2+random.IntN([]int{6, 80, 900}[seed%3]), 1+random.IntN(48)
		x := graded(seed, rows, cols, 1+random.IntN(min(rows, cols)), []float64{.5, 1e-3, 1e-7, 1e-13}[random.IntN(4)])
		opts := pca.Options{Scale: random.IntN(3) == 0, NoCenter: random.IntN(4) == 0, Population: random.IntN(2) == 0, Seed: seed}
		if random.IntN(4) > 0 {
			opts.K = 1 + random.IntN(min(rows, cols))
		}
		offset := []float64{0, 1, 1e4}[random.IntN(3)]
		x = mapped[float64](x, func(v float64) float64 { return v + offset })
		table := tableOf([]matrix.Matrix{x, x, mapped[float32](x, same), sparse(t, x), mapped[uint8](x, func(v float64) float64 { return 128 + 127*(v-offset) })}[random.IntN(5)])
		if random.IntN(3) == 0 {
			for i := range rows {
				table.Weights = append(table.Weights, float64(random.IntN(4)+max(0, 2-i)))
			}
		}
		t.Run(fmt.Sprintf("seed=%d", seed), func(t *testing.T) {
			a := standardized(table.Values, table.Weights, opts)
			for _, opts.Solver = range solvers {
				checkAgainst(t, must(pca.FitStream(t.Context(), table.Stream(), opts))(t), a)
			}
		})
	}
}

func TestHandOver(t *testing.T) {
	easy, hard := graded(1, 5000, 40, 40, .1), graded(2, 5000, 40, 40, 1e-9)
	for _, c := range []struct {
		name    string
		x       matrix.Matrix
		opts    pca.Options
		rewinds bool
		solver  matrix.Solver
		passes  int
	}{
		{"well-conditioned", easy, pca.Options{}, true, matrix.SolverCovariance, 1},
		{"only the large values", hard, pca.Options{K: 5}, true, matrix.SolverCovariance, 1},
		{"ill-conditioned", hard, pca.Options{}, true, matrix.SolverQR, 2},
		{"asked for in vain", hard, pca.Options{Solver: matrix.SolverCovariance}, true, matrix.SolverQR, 2},
		{"a pipe", easy, pca.Options{}, false, matrix.SolverQR, 1},
		{"float32", mapped[float32](easy, same), pca.Options{K: 40}, true, matrix.SolverCovariance, 1},
		{"float32 redone", mapped[float32](graded(3, 5000, 40, 40, 1e-3), same), pca.Options{K: 40}, true, matrix.SolverCovariance, 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			source := &tape{pipe{table: tableOf(c.x), batch: 700}}
			var stream matrix.Stream = source
			if !c.rewinds {
				stream = &source.pipe
			}
			m := must(pca.FitStream(t.Context(), stream, c.opts))(t)
			if m.Solver() != c.solver || source.passes != c.passes {
				t.Errorf("took %d passes and ended on %s, want %d and %s", source.passes, m.Solver(), c.passes, c.solver)
			}
			checkAgainst(t, m, standardized(c.x, nil, c.opts))
		})
	}
	_, err := pca.FitStream(t.Context(), &pipe{table: tableOf(hard), batch: 700}, pca.Options{Solver: matrix.SolverCovariance})
	wantError[*matrix.AccuracyError](t, err)
}

func TestSameBytesAtAnyThreadCount(t *testing.T) {
	x := graded(5, 9000, 70, 8, .01)
	for _, data := range []matrix.Matrix{x, mapped[float32](x, same)} {
		eachSolver(t, func(t *testing.T, solver matrix.Solver) {
			var first []byte
			for _, threads := range []int{1, 2, 7} {
				m := fit(t, data, pca.Options{K: 4, Scale: true, Solver: solver, Threads: threads})
				scores := must(m.Transform(t.Context(), data, pca.TransformOptions{Threads: threads}))(t)
				file := fmt.Appendf(testkit.Saved(m), "%x", scores.Data)
				if first == nil {
					first = file
				} else if !bytes.Equal(file, first) {
					t.Fatalf("%d threads give other bytes than 1", threads)
				}
			}
		})
	}
}

func TestWeightsAreFrequencies(t *testing.T) {
	x := testkit.Normal[float64](6, 30, 4)
	table, repeated := tableOf(x), []float64(nil)
	for i := range x.Rows {
		table.Weights = append(table.Weights, float64(i%4))
		repeated = append(repeated, slices.Repeat(x.Row(i), i%4)...)
	}
	eachSolver(t, func(t *testing.T, solver matrix.Solver) {
		opts := pca.Options{Scale: true, Solver: solver}
		got, want := must(pca.FitStream(t.Context(), table.Stream(), opts))(t), fit(t, dense(4, repeated...), opts)
		testkit.Near(t, "variances", got.ExplainedVariance(), want.ExplainedVariance(), 1e-12)
		testkit.Near(t, "mean", got.Mean(), want.Mean(), 1e-14)
		testkit.Near(t, "scale", got.Scale(), want.Scale(), 1e-14)
	})
}

func TestCovarianceMatrix(t *testing.T) {
	for _, x := range []*matrix.Dense[float64]{testkit.Normal[float64](7, 40, 6), testkit.Normal[float64](8, 5, 9)} {
		var covariance, correlation mat.SymDense
		stat.CovarianceMatrix(&covariance, matrix.ToGonum(x), nil)
		stat.CorrelationMatrix(&correlation, matrix.ToGonum(x), nil)
		eachSolver(t, func(t *testing.T, solver matrix.Solver) {
			for scale, want := range map[bool]mat.Matrix{false: &covariance, true: &correlation} {
				got := fit(t, x, pca.Options{K: 2, Scale: scale, Covariance: true, Solver: solver}).Covariance()
				testkit.Near(t, "covariance", got.Data, mat.DenseCopyOf(want).RawMatrix().Data, 1e-13)
			}
		})
	}
}

func TestDefaultK(t *testing.T) {
	x := graded(9, 120, 70, 60, .01)
	if k := fit(t, x, pca.Options{NoCenter: true}).K(); k != 60 {
		t.Errorf("dense data of rank 60 keeps %d", k)
	}
	if k := fit(t, sparse(t, x), pca.Options{}).K(); k != 50 {
		t.Errorf("sparse data keeps %d, want 50", k)
	}
	eachSolver(t, func(t *testing.T, solver matrix.Solver) {
		if k := fit(t, x, pca.Options{NoCenter: true, RankTol: .1, Solver: solver}).K(); k != 30 {
			t.Errorf("%d values are above a tenth of the largest, want 30", k)
		}
		if k := fit(t, x, pca.Options{NoCenter: true, Variance: 1, Solver: solver}).K(); k != 60 {
			t.Errorf("all the variance takes %d components, want 60", k)
		}
		shares := fit(t, x, pca.Options{Variance: .99, Solver: solver}).ExplainedVarianceRatio()
		sum := 0.0
		for _, share := range shares {
			sum += share
		}
		if sum < .99 || sum-shares[len(shares)-1] >= .99 {
			t.Errorf("%d components, which keep %g, are not the fewest that reach 0.99", len(shares), sum)
		}
	})
}

func TestTheRankChangesNoShare(t *testing.T) {
	x := graded(9, 120, 70, 60, .01)
	eachSolver(t, func(t *testing.T, solver matrix.Solver) {
		opts := pca.Options{Variance: .99, Solver: solver}
		want := fit(t, x, opts).K()
		if opts.RankTol = .3; fit(t, x, opts).K() != want {
			t.Errorf("99%% no longer takes %d components", want)
		}
	})
}

func TestAConstantColumnAddsNoNoise(t *testing.T) {
	x := testkit.Normal[float32](11, 300, 6)
	for i := range x.Rows {
		x.Row(i)[1] = 2e7
	}
	eachSolver(t, func(t *testing.T, solver matrix.Solver) {
		if k := fit(t, x, pca.Options{Scale: true, Solver: solver}).K(); k != 5 {
			t.Errorf("the rank is %d, want 5", k)
		}
	})
}

// One scaled column has the singular value √(n - 1), whatever it holds.
func TestLongSumsOfFewValues(t *testing.T) {
	x := mapped[float64](testkit.Normal[float64](12, 200_000, 1), func(v float64) float64 { return 21.5 + math.Copysign(18.5, v) })
	eachSolver(t, func(t *testing.T, solver matrix.Solver) {
		m := fit(t, x, pca.Options{Scale: true, Solver: solver})
		testkit.Near(t, "value", m.SingularValues(), []float64{math.Sqrt(199_999)}, m.ErrorEstimates()[0])
	})
}

func TestInputIsNotChanged(t *testing.T) {
	x := testkit.Normal[float64](10, 16, 8)
	before := x.Clone()
	eachSolver(t, func(t *testing.T, solver matrix.Solver) {
		transform(t, fit(t, x, pca.Options{Scale: true, Solver: solver, Preprocess: matrix.Preprocess{Normalize: matrix.NormL2}}), x)
		fit(t, x, pca.Options{Solver: solver})
		testkit.Near(t, "input", x.Data, before.Data, 0)
	})
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	eachSolver(t, func(t *testing.T, solver matrix.Solver) {
		if _, err := pca.Fit(ctx, testkit.Normal[float64](1, 300, 60), pca.Options{Solver: solver}); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}
	})
}
