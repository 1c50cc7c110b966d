package cli

import (
	"context"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/svd"
)

// checkGram refuses --gram for a matrix that turns out too large to print.
func (r *svdRun) checkGram(result *svd.Result) error {
	if rows, cols := result.Dims(); r.gram && !summary.Small(rows, cols) {
		return usagef("--gram prints matrices of up to %d rows and columns, and this one is %d × %d; the eigenvalues of MᵀM are the squared singular values, and --v and --u write the eigenvectors",
			summary.SmallSide, rows, cols)
	}
	return nil
}

// describe returns the summary, with the factors of a small matrix.
func (r *svdRun) describe(ctx context.Context, result *svd.Result, reader *format.Reader, opts svd.Options) (summary.Result, error) {
	schema := reader.Schema()
	all := summary.SVD(result, schema.Names)
	if !summary.Small(result.Dims()) {
		return all, nil
	}
	labels, err := r.readLabels(ctx, reader)
	if err != nil {
		return nil, err
	}
	var rowNames []string
	if labels != nil {
		rowNames = labels[schema.ID]
	}
	var product *matrix.Dense[float64]
	if product, err = result.Approximation(ctx); err != nil {
		return nil, err
	}
	if all = summary.WithFactors(all, result, product, rowNames, schema.Names); !r.gram {
		return all, nil
	}
	full, err := svd.DecomposeStream(ctx, reader, svd.Options{Full: true, Preprocess: opts.Preprocess, Sign: opts.Sign})
	if err == nil {
		product, err = full.Approximation(ctx)
	}
	if err != nil {
		return nil, err
	}
	return summary.WithGrams(all, full, product, rowNames, schema.Names), nil
}
