package spark

import (
	"context"
	"strings"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run"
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
	total, err := f.run(ctx, request{Do: "reduce", Cache: again}, task{Changes: changes, Pass: pass})
	if err == nil && total.Part == nil {
		err = errNoRows
	}
	return total.Part, err
}

// Score has the executors encode every row, and write its labels and these
// scores to the source's output, which appears whole or not at all. Without one,
// the driver keeps the DataFrame for the job that started this program.
func (f *Frame) Score(ctx context.Context, encoding Encoding, scores []string) error {
	total, err := f.run(ctx, request{Do: "score", Names: scores}, task{Encoding: encoding})
	if err != nil || f.output == "" {
		return err
	}
	if total.Unscored > 0 {
		f.log.Add(matrix.Warning.Remark("rows-incomplete", "%s: left empty", run.Counted(total.Unscored, "incomplete row")))
	}
	_, err = f.driver.ask(ctx, request{Do: "publish"}, nil, nil)
	return err
}

// run makes one pass, and returns the sum of its parts.
func (f *Frame) run(ctx context.Context, r request, t task) (part, error) {
	r.Partitions = f.Partitions
	total, err := f.job(ctx, r, t)
	if f.files == nil {
		return total, err
	}
	// Only the text of a task's error comes back.
	if err != nil && strings.Contains(err.Error(), format.ErrCutInQuotes.Error()) && f.files.KeepTextWhole() {
		total, err = f.job(ctx, r, t)
	}
	if err != nil {
		return total, err
	}
	return total, f.files.Learn(total.Findings)
}

func (f *Frame) job(ctx context.Context, r request, t task) (part, error) {
	if r.Do == "score" && f.output != "" {
		a, err := f.driver.ask(ctx, request{Do: "draft"}, nil, nil)
		if t.Output = a.Draft; err != nil {
			return part{}, err
		}
	}
	if f.files != nil {
		return f.files.job(ctx, r.Do, r.Partitions, t)
	}
	t.Version, t.Layout, r.Batch = f.driver.Version, f.layout, f.layout.batchRows()
	var m merger
	message, err := marshal(&t)
	if err == nil {
		_, err = f.driver.ask(ctx, r, message, m.add)
	}
	return m.total, err
}
