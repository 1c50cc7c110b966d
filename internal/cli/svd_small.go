package cli

import (
	"context"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/report/summary"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/svd"
)

// decompose returns the SVD. That of a matrix which turns out to be small has all its
// vectors, for the summary.
func (r *svdRun) decompose(ctx context.Context, reader *format.Reader, opts svd.Options) (*svd.Result, error) {
	result, err := svd.DecomposeStream(ctx, reader, opts)
	if err != nil {
		return nil, err
	}
	switch rows, cols := result.Dims(); {
	case summary.Small(rows, cols) && (opts.NoU || opts.NoV):
		opts.NoU, opts.NoV = false, false
		return svd.DecomposeStream(ctx, reader, opts)
	case !summary.Small(rows, cols) && r.gram:
		return nil, usagef("--gram prints matrices of up to %d rows and columns, and this one is %d × %d; the eigenvalues of MᵀM are the squared singular values, and --v and --u write the eigenvectors",
			summary.SmallSide, rows, cols)
	}
	return result, nil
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
