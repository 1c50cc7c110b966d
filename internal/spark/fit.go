package spark

import (
	"context"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/matrix"
)

// Rows returns the frame as a data set, for pca.FitStream or, without U,
// svd.DecomposeStream. Each of its passes is one Spark job.
func (f *Frame) Rows() matrix.Stream { return dataset.Elsewhere(f, f) }

// Next implements [matrix.Stream].
func (f *Frame) Next(context.Context) (matrix.Block, error) {
	return matrix.Block{}, &matrix.ShapeError{Problem: "this needs the rows on one machine, and they are on Spark"}
}

// Abilities implements [matrix.Dataset].
func (f *Frame) Abilities() matrix.Abilities { return matrix.Abilities{} }

// Locate implements [matrix.Dataset]. The workers place the cells of their own errors.
func (f *Frame) Locate(row, column int) string {
	return matrix.Table{Names: f.Schema().Names}.Locate(row, column)
}

// RowEntries implements [dataset.Remote].
func (f *Frame) RowEntries() int { return f.layout.Stored }

// Reduce implements [dataset.Remote].
func (f *Frame) Reduce(ctx context.Context, changes []dataset.Change, pass dataset.Pass, again bool) (dataset.Part, error) {
	var m merger
	if err := f.run(ctx, request{Do: "reduce", Partitions: f.Partitions, Cache: again}, task{Changes: changes, Pass: pass}, m.add); err != nil {
		return nil, err
	}
	if m.total == nil {
		return nil, errNoRows
	}
	return m.total, nil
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
