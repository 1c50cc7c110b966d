package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/eckart-go/eckart/concept"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/matrix"
)

// readTest reads --test, if it is given, with its rows and columns where the
// data has them and the new ones after those.
func (r *conceptsRun) readTest(ctx context.Context, data *wholeData) (matrix.Matrix, error) {
	if r.test == "" {
		return nil, nil
	}
	test, err := r.readWhole(ctx, r.input, r.test)
	if err != nil {
		return nil, err
	}
	data.warnings = append(data.warnings, test.warnings...)
	sparse, blanks := test.reader.Schema().Sparse, false
	for i := range test.Len() {
		column, value := dataset.NonFinite(test.Values, i)
		if blanks = blanks || column >= 0; math.IsInf(value, 0) {
			return nil, dataset.Locate(test.reader, &matrix.CellError{Row: i, Column: column, Value: value})
		}
	}
	toRow, sharedRows, rowErr := data.rows.align(test.rows.names, test.rows.size, sparse)
	toColumn, sharedColumns, columnErr := data.columns.align(test.columns.names, test.columns.size, sparse)
	if err := cmp.Or(rowErr, columnErr); err != nil {
		return nil, about(r.test, err)
	}
	if sharedRows == 0 || sharedColumns == 0 {
		return nil, about(r.test, errors.New("a test needs other ratings by the input's own rows, of its own columns, but the names differ; --holdout makes such a test"))
	}
	newRows, newColumns := test.rows.size-sharedRows, test.columns.size-sharedColumns
	if newRows+newColumns > 0 {
		r.note(fmt.Sprintf("%s: %s and %s are not in the input; they are tested as cold starts", displayName(r.test), counted(newRows, "row"), counted(newColumns, "column")))
	}
	return moveEntries(test.Values, appendNew(toRow, data.rows.size), appendNew(toColumn, data.columns.size),
		data.rows.size+newRows, data.columns.size+newColumns, sparse || blanks)
}

// appendNew gives each index of -1 a place of its own, from next on.
func appendNew(to []int, next int) []int {
	for at, i := range to {
		if i < 0 {
			to[at] = next
			next++
		}
	}
	return to
}

// moveEntries returns an m × n matrix with each entry of x in its new row and
// column. A nil toRow leaves the rows as they are. Missing values are left out,
// as are the columns that go to -1.
func moveEntries(x matrix.Matrix, toRow, toColumn []int, m, n int, keepZeros bool) (matrix.Matrix, error) {
	var is, js, indices []int32
	var values, row []float64
	count, _ := x.Dims()
	for i := range count {
		indices, row = dataset.StoredRow(row, x, i)
		if toRow != nil {
			i = toRow[i]
		}
		for j, v := range row {
			if indices != nil {
				j = int(indices[j])
			}
			if toColumn[j] >= 0 && !math.IsNaN(v) && (v != 0 || keepZeros) {
				is, js, values = append(is, int32(i)), append(js, int32(toColumn[j])), append(values, v)
			}
		}
	}
	return matrix.FromTriplets(m, n, is, js, values)
}

// evaluate adds the outcome of --test or --holdout. The model that is saved has
// seen all of the input, so a holdout needs a fit of its own.
func (r *conceptsRun) evaluate(ctx context.Context, result *conceptsResult, data *wholeData, test matrix.Matrix) (err error) {
	model, train := result.model, data.Values
	if r.holdout > 0 {
		if train, test, err = concept.Split(data.Values, r.holdout, r.seed); err != nil {
			return err
		}
		opts := r.opts
		opts.K, opts.Energy = model.K(), 0
		if model, err = concept.Fit(ctx, train, opts); err != nil {
			return err
		}
	}
	if test == nil {
		return nil
	}
	r.progress.report("testing", 0, 0)
	e, err := model.Evaluate(ctx, train, test, concept.EvaluateOptions{Top: r.top, Threads: r.threads, Memory: r.memory})
	if err != nil {
		return about(r.test, err)
	}
	result.Warnings = append(result.Warnings, r.warnAll(e.Warnings)...)
	result.Test = &evaluationResult{e.Top, e.Rows, e.Entries, newQuality(e.Model), newQuality(e.Popularity), newQuality(e.Biases)}
	return nil
}

type evaluationResult struct {
	Top     int `json:"top"`
	Rows    int `json:"rows"`
	Entries int `json:"entries"`
	quality
	Popularity quality `json:"popularity"`
	Biases     quality `json:"biases"`
}

type quality struct {
	Precision float64  `json:"precision"`
	Recall    float64  `json:"recall"`
	RMSE      *float64 `json:"rmse"` // null unless ratings are predicted
}

func newQuality(q concept.Quality) quality {
	return quality{q.Precision, q.Recall, finiteOrNull(q.RMSE)}
}

func (e *evaluationResult) print(p *page) {
	p.linef("Test on %s of %s", counted(e.Entries, "unseen rating"), counted(e.Rows, "row"))
	table := [][]string{{"", fmt.Sprint("precision at ", e.Top), fmt.Sprint("recall at ", e.Top)}}
	labels := []string{"concepts", "popularity", "biases"}
	if e.RMSE != nil {
		table[0], labels[1] = append(table[0], "RMSE"), "popularity, mean"
	}
	for i, q := range []quality{e.quality, e.Popularity, e.Biases} {
		row := []string{labels[i], fmt.Sprintf("%.4f", q.Precision), fmt.Sprintf("%.4f", q.Recall)}
		if q.RMSE != nil {
			row = append(row, fmt.Sprintf("%#.4g", *q.RMSE))
		}
		table = append(table, row)
	}
	p.table("lr", table)
	p.blank()
}
