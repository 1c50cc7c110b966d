package pca_test

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

// watched is a tape that notes the most live memory that it meets.
type watched struct {
	tape
	peak int64
}

func (w *watched) Next(ctx context.Context) (matrix.Block, error) {
	b, err := w.tape.Next(ctx)
	if w.at == w.table.Len() {
		w.peak = max(w.peak, testkit.Held())
	}
	return b, err
}

func withGaps(x *matrix.Dense[float64], every int) *matrix.Dense[float64] {
	for at := 3; at < len(x.Data); at += every {
		x.Data[at] = math.NaN()
	}
	return x
}

func TestTheNeedOfARefusalIsEnough(t *testing.T) {
	tall, wide := testkit.WithSpectrum(1, 900, 120, []float64{9, 5, 2, 1}), testkit.WithSpectrum(2, 12, 16000, []float64{9, 5, 2, 1})
	for name, job := range map[string]struct {
		x    matrix.Matrix
		opts pca.Options
	}{
		"covariance":   {tall, pca.Options{K: 2}},
		"qr":           {tall, pca.Options{K: 2, Solver: matrix.SolverQR}},
		"dense":        {tall, pca.Options{K: 2, Solver: matrix.SolverDense}},
		"krylov":       {tall, pca.Options{K: 2, Solver: matrix.SolverKrylov, Covariance: true}},
		"wide":         {wide, pca.Options{K: 2}},
		"sparse":       {sparse(t, wide), pca.Options{K: 2}},
		"preprocessed": {sparse(t, wide), pca.Options{K: 2, Preprocess: matrix.Preprocess{Normalize: matrix.NormL2}}},
	} {
		try := func(limit int64) error {
			job.opts.Memory = limit
			rows := &tape{pipe{table: tableOf(job.x), batch: 10}}
			_, err := pca.FitStream(t.Context(), rows, job.opts)
			return err
		}
		need := errorOf[*matrix.MemoryError](t, try(100e3)).Need
		if err := try(need); err != nil {
			t.Errorf("%s, with %d bytes: %v", name, need, err)
		}
		if try(need/4) == nil {
			t.Errorf("%s: a quarter of the %d bytes will do", name, need)
		}
	}
}

func TestGapsAreFilledWithoutHoldingTheRows(t *testing.T) {
	const limit = 2 << 20 // a third of the data
	x := withGaps(testkit.WithSpectrum(1, 40_000, 20, []float64{9, 5}), 997)
	for _, policy := range []pca.Missing{pca.MissingMean, pca.MissingFit} {
		rows, before := &watched{tape: tape{pipe{table: tableOf(x), batch: 1000}}}, testkit.Held()
		opts := pca.Options{K: 2, Missing: policy, Threads: 8, Memory: limit}
		m := must(pca.FitStream(t.Context(), rows, opts))(t)
		if used := rows.peak - before; used > 1.2*2e6 {
			t.Errorf("%s: %d bytes were live", policy, used)
		}
		opts.Memory = 0
		testkit.Near(t, string(policy), m.SingularValues(), fit(t, x, opts).SingularValues(), 1e-9)
	}
}

func TestFoldsCanBeCancelledAndTakenUpAgain(t *testing.T) {
	x := testkit.Normal[float64](1, 60, 8)
	m, want := fit(t, x, pca.Options{K: 2}), testkit.Saved(fit(t, x, pca.Options{K: 2}))
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if err := m.Prepare(ended); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if err := errors.Join(m.Prepare(t.Context()), m.Save(io.Discard)); err != nil || !slices.Equal(testkit.Saved(m), want) {
		t.Errorf("the model differs after a cancelled start; the error is %v", err)
	}
}

func TestARefusalForGapsNamesTheColumnWithMost(t *testing.T) {
	table := tableOf(testkit.Normal[float64](1, 10, 3))
	table.Names = []string{"first", "most", "none"}
	x := table.Values.(*matrix.Dense[float64])
	x.Row(0)[0] = math.NaN()
	for i := 3; i < x.Rows; i++ {
		x.Row(i)[1] = math.NaN()
	}
	eachSolver(t, func(t *testing.T, solver matrix.Solver) {
		_, err := pca.Fit(t.Context(), table, pca.Options{K: 1, Missing: pca.MissingDropFew, Solver: solver})
		if want := `column "most" has the most gaps, 7; leave it out`; err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	})
}

func TestAConstantColumnDoesNotDominate(t *testing.T) {
	x := testkit.Normal[float64](1, 12, 4)
	for i := range x.Rows {
		x.Row(i)[2] = 1e17 + 2*float64(i)
	}
	var codes []string
	for _, remark := range fit(t, x, pca.Options{}).Remarks() {
		codes = append(codes, remark.Code)
	}
	if !slices.Contains(codes, "constant-columns") || slices.Contains(codes, "dominant-column") {
		t.Errorf("the remarks are %v", codes)
	}
}
