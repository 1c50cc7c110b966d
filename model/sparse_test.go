package model_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/pca"
	"github.com/eckart-go/eckart/svd"
)

func TestSparseFilesLargerThanTheMemory(t *testing.T) {
	const rows, cols, memory = 16_000, 64, 3_000_000
	ctx, dir, random := t.Context(), t.TempDir(), rand.New(rand.NewPCG(1, 2))
	sure := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	x := dataset.NewSparse(rows, cols, 0)
	var libsvm strings.Builder
	for i := range rows {
		libsvm.WriteString("\n1")
		for j := random.IntN(3); j < cols; j += 1 + random.IntN(6) {
			count := 1 + random.IntN(2) + max(0, 1-(i%3^j%3))*(20+40*(i%3))
			x.Indices, x.Values = append(x.Indices, int32(j)), append(x.Values, float64(count))
			fmt.Fprintf(&libsvm, " %d:%d", j+1, count)
		}
		x.Offsets = append(x.Offsets, len(x.Values))
	}
	if dataset.Bytes(x) < memory {
		t.Fatal("the rows would fit")
	}
	sure(os.WriteFile(filepath.Join(dir, "x.svm"), []byte(libsvm.String()), 0o600))
	sure(format.Write(filepath.Join(dir, "x.npz"), matrix.TableOf(x), format.WriteOptions{}))
	sure(format.Write(filepath.Join(dir, "x.mtx"), matrix.TableOf(x), format.WriteOptions{}))

	opts := pca.Options{K: 2, Scale: true, Preprocess: matrix.Preprocess{Log1p: true}, NoHeldOut: true}
	want, err := pca.Fit(ctx, x, opts)
	sure(err)
	wantSVD, err := svd.Decompose(ctx, x, svd.Options{K: 2})
	sure(err)
	firstScores := func(m *pca.Model, rows matrix.Stream) (first []float64) {
		scores, err := model.Transform(ctx, m, rows, matrix.TransformOptions{})
		sure(err)
		sure(scores.Each(ctx, func(b matrix.Block) error {
			for i := range b.Len() {
				first = append(first, b.Values.At(i, 0))
			}
			return nil
		}))
		return first
	}
	wantScores := firstScores(want, matrix.TableOf(x).Stream())
	for _, name := range []string{"x.svm", "x.npz", "x.mtx"} {
		r, err := format.Open(ctx, format.Options{Memory: memory}, filepath.Join(dir, name))
		sure(err)
		opts.Memory = memory
		for _, opts.Solver = range []matrix.Solver{matrix.SolverCovariance, matrix.SolverKrylov} {
			got, err := pca.FitStream(ctx, r, opts)
			sure(err)
			testkit.Near(t, name, got.SingularValues(), want.SingularValues(), 1e-6*want.SingularValues()[1])
			testkit.Near(t, name, firstScores(got, r), wantScores, 1e-3)
		}
		opts.Solver = matrix.SolverCovariance
		summary, err := pca.Summarize(ctx, r, opts)
		sure(err)
		got, err := pca.FitSummary(ctx, summary, opts)
		sure(err)
		testkit.Near(t, name, got.SingularValues(), want.SingularValues(), 1e-6*want.SingularValues()[1])
		gotSVD, err := svd.DecomposeStream(ctx, r, svd.Options{K: 2, NoU: true, Memory: memory})
		sure(err)
		testkit.Near(t, name, gotSVD.SingularValues(), wantSVD.SingularValues(), 1e-6*wantSVD.SingularValues()[1])
		sure(r.Close())
	}
}
