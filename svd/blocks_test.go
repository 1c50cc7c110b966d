package svd_test

import (
	"slices"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/svd"
)

func TestBlocksAreThoseOfTheWholeOutputs(t *testing.T) {
	a := testkit.Normal[float64](1, 30, 7)
	r, err := svd.Decompose(t.Context(), a, svd.Options{K: 3, Preprocess: matrix.Preprocess{Normalize: matrix.NormL2}})
	values := func(m *matrix.Dense[float64], failure error) []float64 {
		t.Helper()
		if failure != nil {
			t.Fatal(failure)
		}
		return m.Data
	}
	values(a, err)
	testkit.Near(t, "the approximation", values(r.Project(t.Context(), a.Slice(4, 9, 0, 7))), values(r.Approximation(t.Context()))[4*7:9*7], 1e-13)
	testkit.Near(t, "the pseudoinverse", values(r.PseudoinverseRows(t.Context(), 2, 5)), values(r.Pseudoinverse(t.Context()))[2*30:5*30], 1e-13)
	testkit.Near(t, "U", values(r.URows(4, 9)), r.U().Slice(4, 9, 0, 3).Clone().Data, 0)
	if _, err := r.PseudoinverseRows(t.Context(), 5, 8); err == nil {
		t.Error("rows past the end were given")
	}
	if _, err := r.Project(t.Context(), a.Slice(0, 2, 0, 6)); err == nil {
		t.Error("rows of another width were projected")
	}
}

func TestAnErrorBelowItsUncertaintyGetsARemark(t *testing.T) {
	doubted := 0
	for _, next := range []float64{1e-2, 1e-7, 1e-9} {
		a := testkit.WithSpectrum(1, 300, 700, []float64{1, .5, next, next / 2, next / 3, next / 4})
		rows := struct{ matrix.Stream }{matrix.TableOf(a).Stream()} // swept from disk, with few probes
		r, err := svd.DecomposeStream(t.Context(), rows, svd.Options{K: 2, Solver: matrix.SolverKrylov, Memory: 2e6})
		if err != nil {
			t.Fatal(err)
		}
		frobenius, spectral := r.Uncertainties()
		said := slices.ContainsFunc(r.Remarks(), func(remark matrix.Remark) bool { return remark.Code == "error-uncertain" })
		if said != (frobenius > r.FrobeniusError() || spectral > r.SpectralError()) {
			t.Errorf("the errors are %g ± %g and %g ± %g, and the remarks %v", r.FrobeniusError(), frobenius, r.SpectralError(), spectral, r.Remarks())
		}
		if said {
			doubted++
		}
	}
	if doubted == 0 {
		t.Error("no case had an uncertain error")
	}
}
