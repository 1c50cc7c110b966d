package spark

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/bridge"
	"github.com/eckart-go/eckart/internal/fitted/prep"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
	"github.com/eckart-go/eckart/svd"
)

// PCA is [pca.Fit] for the rows of the frame.
func (f *Frame) PCA(ctx context.Context, opts pca.Options) (*pca.Model, error) {
	return bridge.For[pca.Options, *pca.Model]()(ctx, opts, f.Schema().Names, f.solver(ctx))
}

// SVD is [svd.Decompose] for the rows of the frame, without U.
func (f *Frame) SVD(ctx context.Context, opts svd.Options) (*svd.Result, error) {
	opts.NoU = true
	return bridge.For[svd.Options, *svd.Result]()(ctx, opts, f.Schema().Names, f.solver(ctx))
}

func (f *Frame) solver(ctx context.Context) bridge.Solve {
	return func(problem solve.Problem, preprocess matrix.Preprocess) (_ *solve.Spectrum, _ prep.Steps, err error) {
		schema, steps := f.Schema(), prep.Steps{Preprocess: preprocess}
		if !steps.None() {
			schema.Element = matrix.Float64
		}
		if steps.TFIDF {
			if steps.IDF, err = f.inverseFrequencies(ctx, problem.Threads); err != nil {
				return nil, steps, err
			}
		}
		spectrum, err := solve.SolveRemote(ctx, f.remote(task{Steps: steps}, problem.Threads), schema, problem)
		return spectrum, steps, err
	}
}

// inverseFrequencies takes a pass of its own: the share of the rows that have
// a value in a column is the mean of that column's marks.
func (f *Frame) inverseFrequencies(ctx context.Context, threads int) ([]float64, error) {
	part, err := f.remote(task{Present: true}, threads)(ctx, solve.Pass{Solver: matrix.SolverKrylov}, true)
	if err != nil {
		return nil, err
	}
	factors, n := part.Spread.Mean(), part.Spread.Count
	for j, share := range factors {
		factors[j] = 1 + math.Log((1+n)/(1+n*share))
	}
	return factors, nil
}

// remote makes each pass one Spark job.
func (f *Frame) remote(t task, threads int) solve.Remote {
	return func(ctx context.Context, pass solve.Pass, again bool) (*solve.Part, error) {
		t.Pass = pass
		m := merger{threads: threads}
		if err := f.run(ctx, request{Do: "reduce", Partitions: f.Partitions, Cache: again}, t, m.add); err != nil {
			return nil, err
		}
		if m.total == nil {
			return nil, errNoRows
		}
		return m.total, nil
	}
}

// Score has the executors encode every row, and write its labels and these
// scores to the source's output. Without one, the driver keeps the DataFrame
// for the job that started this program.
func (f *Frame) Score(ctx context.Context, encoding Encoding, scores []string) error {
	return f.run(ctx, request{Do: "score", Names: scores}, task{Encoding: encoding}, nil)
}

func (f *Frame) run(ctx context.Context, r request, t task, take func(part []byte) error) error {
	t.Version, t.Layout, r.Batch = f.driver.Version, f.layout, f.layout.batchRows()
	message, err := marshal(&t)
	if err == nil {
		_, err = f.driver.ask(ctx, r, message, take)
	}
	return err
}
