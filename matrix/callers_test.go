package matrix_test

import (
	"errors"
	"testing"

	"github.com/eckart-go/eckart/autoencoder"
	"github.com/eckart-go/eckart/concept"
	"github.com/eckart-go/eckart/cur"
	"github.com/eckart-go/eckart/eigen"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
	"github.com/eckart-go/eckart/svd"
)

func failure[T any](_ T, err error) error { return err }

func TestEveryFunctionRefusesAMalformedMatrix(t *testing.T) {
	ctx, nine, none := t.Context(), []float64{1, 2, 4, 3, 9, 5, 7, 8, 6}, matrix.TransformOptions{}
	good := matrix.NewDense(3, 2, nine[:6])
	components, decomposed := testkit.Must(pca.Fit(ctx, good, pca.Options{K: 2})), testkit.Must(svd.Decompose(ctx, good, svd.Options{}))
	singular, concepts := testkit.Must(decomposed.Model()), testkit.Must(concept.Fit(ctx, good, concept.Options{K: 2}))
	network := testkit.Must(autoencoder.Fit(ctx, good, autoencoder.Options{K: 2, Epochs: 1}))

	surplus := matrix.NewDense(3, 2, nine)
	for want, x := range map[string]matrix.Matrix{
		surplus.Validate().Error():        surplus,
		"there are 1 names for 2 columns": matrix.Table{Block: matrix.Block{Values: good}, Names: []string{"a"}},
	} {
		_, _, split := concept.Split(x, 0.3, 1)
		for name, err := range map[string]error{
			"pca.Fit":               failure(pca.Fit(ctx, x, pca.Options{})),
			"pca.Summarize":         failure(pca.Summarize(ctx, matrix.TableOf(x).Stream(), pca.Options{})),
			"pca.Impute":            failure(pca.Impute(ctx, matrix.TableOf(x).Stream(), pca.Options{})),
			"pca Recall":            failure(components.Recall(ctx, matrix.TableOf(x).Stream(), pca.RecallOptions{})),
			"pca Transform":         failure(components.Transform(ctx, x, none)),
			"pca Inverse":           failure(components.Inverse(ctx, x, none)),
			"pca Score":             failure(testkit.Must(components.Monitor(pca.MonitorOptions{})).Score(ctx, x)),
			"svd.Decompose":         failure(svd.Decompose(ctx, x, svd.Options{})),
			"svd Solve":             failure(decomposed.Solve(ctx, x)),
			"svd Transform":         failure(singular.Transform(ctx, x, none)),
			"svd Inverse":           failure(singular.Inverse(ctx, x, none)),
			"eigen.Decompose":       failure(eigen.Decompose(ctx, x, eigen.Options{})),
			"cur.Decompose":         failure(cur.Decompose(ctx, x, cur.Options{K: 1})),
			"concept.Fit":           failure(concept.Fit(ctx, x, concept.Options{})),
			"concept.Split":         split,
			"concept Evaluate":      failure(concepts.Evaluate(ctx, good, x, concept.EvaluateOptions{})),
			"concept Evaluate on":   failure(concepts.Evaluate(ctx, x, good, concept.EvaluateOptions{})),
			"concept Transform":     failure(concepts.Transform(ctx, x, none)),
			"concept Inverse":       failure(concepts.Inverse(ctx, x, none)),
			"autoencoder.Fit":       failure(autoencoder.Fit(ctx, x, autoencoder.Options{})),
			"autoencoder Transform": failure(network.Transform(ctx, x, none)),
			"autoencoder Inverse":   failure(network.Inverse(ctx, x, none)),
		} {
			if shape, ok := errors.AsType[*matrix.ShapeError](err); !ok || shape.Error() != want {
				t.Errorf("%s gave %v, want %s", name, err, want)
			}
		}
	}
	narrow := matrix.NewDense(3, 2, make([]float32, 9))
	for _, err := range []error{failure(components.Transform32(ctx, narrow, none)), failure(singular.Transform32(ctx, narrow, none))} {
		if err == nil || err.Error() != narrow.Validate().Error() {
			t.Errorf("Transform32 gave %v", err)
		}
	}
}
