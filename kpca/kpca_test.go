package kpca_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/kpca"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

func wine(t *testing.T) matrix.Table {
	return testkit.Must(format.Read(t.Context(), format.Options{}, "../examples/wine.csv"))
}

func codes(m *kpca.Model) (codes []string) {
	for _, r := range m.Remarks() {
		if r.Level != matrix.Note {
			codes = append(codes, r.Code)
		}
	}
	return codes
}

// The values are scikit-learn's.
func TestWine(t *testing.T) {
	x := testkit.Must(format.Read(t.Context(), format.Options{Columns: []string{"1-13"}}, testkit.Data(t, "tables/wine/wine.csv")))
	for _, gamma := range []float64{1.0 / 13, 0} {
		m := testkit.Must(kpca.Fit(t.Context(), x, kpca.Options{K: 3, Scale: true, Gamma: gamma}))
		testkit.Near(t, "eigenvalues", m.Eigenvalues(), []float64{23.503335, 15.852323, 6.427576}, 1e-6)
		testkit.Near(t, "scores", testkit.Must(m.Transform(t.Context(), x, matrix.TransformOptions{})).Data, m.Scores().Data, 1e-12)
		if codes(m) != nil {
			t.Errorf("remarks %v", m.Remarks())
		}
	}
}

func TestTheLinearKernelIsPCA(t *testing.T) {
	x, none := wine(t), matrix.TransformOptions{}
	m := testkit.Must(kpca.Fit(t.Context(), x, kpca.Options{K: 20, Kernel: kpca.Linear, Scale: true}))
	variances := testkit.Must(pca.Fit(t.Context(), x, pca.Options{Scale: true})).ExplainedVariance()
	for i := range variances {
		variances[i] *= 177
	}
	testkit.Near(t, "eigenvalues", m.Eigenvalues(), variances, 1e-9)
	testkit.Near(t, "inverse", testkit.Must(m.Inverse(t.Context(), m.Scores(), none)).Data, x.Values.(*matrix.Dense[float64]).Clone().Data, 1e-9)
	if !slices.Equal(codes(m), []string{"fewer-axes"}) {
		t.Errorf("remarks %v", m.Remarks())
	}
}

func TestAKernelThatShowsNothingIsNamed(t *testing.T) {
	for want, opts := range map[string]kpca.Options{
		"dominant-column": {Gamma: 1e-5}, "kernel-too-narrow": {Gamma: 1.0 / 13}, "kernel-too-wide": {Scale: true, Gamma: 1e-12},
	} {
		if m := testkit.Must(kpca.Fit(t.Context(), wine(t), opts)); !slices.Contains(codes(m), want) {
			t.Errorf("no %s among %v", want, m.Remarks())
		}
	}
}

// As γ falls, the centred kernel tends to 2γ times the linear one.
func TestAWideKernelLosesNoDigits(t *testing.T) {
	const gamma = 1e-13
	x := testkit.Normal[float64](1, 320, 4)
	wide, linear := testkit.Must(kpca.Fit(t.Context(), x, kpca.Options{K: 4, Gamma: gamma})), testkit.Must(kpca.Fit(t.Context(), x, kpca.Options{K: 4, Kernel: kpca.Linear}))
	for i, want := range linear.Eigenvalues() {
		if got := wide.Eigenvalues()[i] / (2 * gamma); math.Abs(got-want) > 1e-6*want {
			t.Errorf("value %d is %v, want %v", i, got, want)
		}
	}
}

func TestBadOptionsAreNamed(t *testing.T) {
	for _, c := range []struct {
		option string
		opts   kpca.Options
	}{
		{"K", kpca.Options{K: 179, Scale: true}}, {"Kernel", kpca.Options{Kernel: "other"}}, {"Gamma", kpca.Options{Gamma: math.NaN()}},
		{"Gamma", kpca.Options{Kernel: kpca.Cosine, Gamma: 1}}, {"Degree", kpca.Options{Degree: 2}}, {"Coef0", kpca.Options{Coef0: new(0.0)}},
		{"Landmarks", kpca.Options{K: 5, Landmarks: 5}}, {"Missing", kpca.Options{Missing: matrix.MissingMean}},
	} {
		_, err := kpca.Fit(t.Context(), wine(t), c.opts)
		if bad, ok := errors.AsType[*matrix.OptionError](err); !ok || bad.Option != c.option {
			t.Errorf("%+v gave %v", c.opts, err)
		}
	}
	for name, x := range map[string]matrix.Matrix{
		"one row": matrix.NewDense(1, 2, []float64{1, 2}), "equal rows": matrix.NewDense(2, 1, []float64{.1, .1}), "huge": matrix.NewDense(2, 1, []float64{1e200, 0}),
	} {
		if _, err := kpca.Fit(t.Context(), x, kpca.Options{}); !errors.As(err, new(*matrix.ShapeError)) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestARefusalNamesEnoughMemory(t *testing.T) {
	x := testkit.Normal[float64](1, 700, 5)
	for name, landmarks := range map[string]int{"exact": 0, "landmarks": 50} {
		testkit.Suffices(t, name, func(ctx context.Context, memory int64) error {
			_, err := kpca.Fit(ctx, x, kpca.Options{K: 2, Landmarks: landmarks, Threads: 1, Memory: memory})
			return err
		})
	}
}
