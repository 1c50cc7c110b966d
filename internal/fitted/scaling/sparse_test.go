package scaling_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/kpca"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/mds"
)

const used = 12 // columns

// counts returns the same rows twice: dense, and with so many columns of zeros after each that they stay sparse.
func counts(rows, apart int) (*matrix.Dense[float64], *matrix.CSR[float64]) {
	random := rand.New(rand.NewPCG(1, 2))
	narrow, wide := matrix.NewDense[float64](rows, used, nil), &matrix.CSR[float64]{Rows: rows, Cols: used * apart, Offsets: []int{0}}
	for i := range rows {
		for j := range used {
			if j == i%used || random.IntN(j+2) == 0 {
				narrow.Row(i)[j] = float64(1 + random.IntN(9))
				wide.Indices, wide.Values = append(wide.Indices, int32(j*apart)), append(wide.Values, narrow.At(i, j))
			}
		}
		wide.Offsets = append(wide.Offsets, len(wide.Values))
	}
	return narrow, wide
}

type axes interface {
	Eigenvalues() []float64
	Scores() *matrix.Dense[float64]
	Correlations() *matrix.Dense[float64]
	Transform(context.Context, matrix.Matrix, matrix.TransformOptions) (*matrix.Dense[float64], error)
	Save(io.Writer) error
}

func compare[O kpca.Options | mds.Options, M axes](t *testing.T, fit func(context.Context, matrix.Matrix, O) (M, error), load func(io.Reader) (M, error), rows int, all ...O) {
	const apart = 10
	narrow, wide := counts(rows, apart)
	for _, opts := range all {
		t.Run(fmt.Sprintf("%v", opts), func(t *testing.T) {
			want, got := testkit.Must(fit(t.Context(), narrow, opts)), testkit.Must(fit(t.Context(), wide, opts))
			testkit.Near(t, "eigenvalues", got.Eigenvalues(), want.Eigenvalues(), 1e-7*want.Eigenvalues()[0])
			testkit.Near(t, "scores", got.Scores().Data, want.Scores().Data, 1e-5)
			testkit.Near(t, "correlations", got.Correlations().Transpose().Row(3*apart), want.Correlations().Transpose().Row(3), 1e-5)
			placed := testkit.Must(testkit.Must(load(bytes.NewReader(testkit.Saved(got)))).Transform(t.Context(), wide, matrix.TransformOptions{}))
			testkit.Near(t, "placed rows", placed.Data, want.Scores().Data, 1e-5)
		})
	}
}

func TestSparseRowsGiveTheAxesOfDenseOnes(t *testing.T) {
	const tol = 1e-9
	compare(t, kpca.Fit, kpca.Load, 310, kpca.Options{K: 2, Tol: tol}, kpca.Options{K: 2, Tol: tol, Kernel: kpca.Linear, Scale: true}, kpca.Options{K: 2, Landmarks: 20})
	compare(t, kpca.Fit, kpca.Load, 40, kpca.Options{K: 2, Kernel: kpca.Poly}, kpca.Options{K: 2, Kernel: kpca.Poly, Scale: true}, kpca.Options{K: 2, Kernel: kpca.Cosine})
	compare(t, mds.Fit, mds.Load, 40, mds.Options{K: 2, Distance: mds.BrayCurtis}, mds.Options{K: 2, Distance: mds.Jaccard},
		mds.Options{K: 2, Distance: mds.Euclidean, Preprocess: matrix.Preprocess{Hellinger: true}})
}

func TestWideSparseRowsAreNotFilledIn(t *testing.T) {
	_, wide := counts(200, 2000)
	opts := mds.Options{K: 2, Distance: mds.BrayCurtis, Threads: 1}
	limit := testkit.Suffices(t, "wide rows", func(ctx context.Context, memory int64) error {
		opts.Memory = memory
		_, err := mds.Fit(ctx, wide, opts)
		return err
	})
	if filled := int64(8 * wide.Rows * wide.Cols); limit > filled/2 {
		t.Errorf("it needs %d bytes, and dense rows have %d", limit, filled)
	}
	opts.Memory, wide.Values[wide.Offsets[7]] = 0, -1
	_, err := mds.Fit(t.Context(), wide, opts)
	if cell, ok := errors.AsType[*matrix.CellError](err); !ok || cell.Row != 7 || cell.Column != int(wide.Indices[wide.Offsets[7]]) {
		t.Errorf("a negative count gives %v", err)
	}
}

func TestSparseRowsWithoutGapsNeedNoRoomForZeros(t *testing.T) {
	_, wide := counts(2000, 1000) // 192 MB if it were dense
	opts := mds.Options{K: 1, Distance: mds.BrayCurtis, Landmarks: 20, Missing: matrix.MissingZero, Memory: 100 << 20}
	if _, err := mds.Fit(t.Context(), wide, opts); err != nil {
		t.Error(err)
	}
}
