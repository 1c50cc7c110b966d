package summary

import (
	"fmt"
	"math"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/svd"
)

// spectrumResult is what the result and the model of an SVD have in common.
type spectrumResult struct {
	fitJSON
	SingularValues []float64 `json:"singular_values"`
	EnergyRatio    []float64 `json:"energy_ratio"`
}

// spectrum is a result or a model of an SVD.
type spectrum interface {
	Dims() (rows, cols int)
	SingularValues() []float64
	ErrorEstimates() []float64
	Norm() float64
	Solver() matrix.Solver
}

// Energies returns each singular value's share of the energy.
func Energies(values []float64, norm float64) []float64 {
	shares := make([]float64, len(values))
	for i, v := range values {
		if norm > 0 {
			shares[i] = min(1, (v/norm)*(v/norm))
		}
	}
	return shares
}

func newSpectrumResult(s spectrum, names []string) spectrumResult {
	n, cols := s.Dims()
	values := s.SingularValues()
	return spectrumResult{fitJSON{n, cols, len(values), s.Solver(), s.ErrorEstimates(), listed(names)}, values, Energies(values, s.Norm())}
}

func (r spectrumResult) print(p *page) {
	p.linef("SVD of %s and %s", run.Counted(r.Rows, "row"), run.Counted(r.Columns, "column"))
	p.blank()
	p.shares([]string{"", "singular value", "energy"}, r.EnergyRatio, func(i int) []string {
		return []string{fmt.Sprint(i + 1), Number(orZero(r.SingularValues[i], r.ErrorEstimates[i], r.SingularValues[0]))}
	})
	p.blank()
}

type svdResult struct {
	spectrumResult
	FrobeniusError float64  `json:"frobenius_error"`
	SpectralError  float64  `json:"spectral_error"`
	Rank           *int     `json:"rank"`      // null if it was not needed
	Condition      *float64 `json:"condition"` // null if it is infinite or was not needed

	FrobeniusUncertainty float64 `json:"frobenius_error_uncertainty"`
	SpectralUncertainty  float64 `json:"spectral_error_uncertainty"`

	condition, norm float64
}

// SVD is the result of an SVD of columns with these names.
func SVD(result *svd.Result, names []string) Result {
	frobenius, spectral := result.Uncertainties()
	return svdResult{
		newSpectrumResult(result, names), result.FrobeniusError(), result.SpectralError(),
		exactRank(result.Rank()), finiteOrNull(result.Condition()), frobenius, spectral, result.Condition(), result.Norm(),
	}
}

func (r svdResult) print(p *page) {
	r.spectrumResult.print(p)
	if r.Rank != nil {
		p.linef("Numerical rank: %d", *r.Rank)
	}
	if math.IsInf(r.condition, 1) {
		p.linef("Condition number: infinite")
	} else if r.Condition != nil {
		p.linef("Condition number: %s", Number(r.condition))
	}
	if r.K < min(r.Rows, r.Columns) && r.norm > 0 {
		p.linef("Error at rank %d: %s in the Frobenius norm (%s of the matrix), %s in the 2-norm",
			r.K, uncertain(r.FrobeniusError, r.FrobeniusUncertainty, r.norm), percent(r.FrobeniusError/r.norm),
			uncertain(r.SpectralError, r.SpectralUncertainty, r.norm))
	}
	p.linef("%s", accuracyLine(r.Solver, r.ErrorEstimates, "singular values"))
}

// uncertain prints a distance from a matrix of some norm, and its uncertainty if
// that reaches the printed digits and is more than rounding.
func uncertain(distance, uncertainty, norm float64) string {
	if uncertainty <= max(1e-6*distance, 1e-12*norm) {
		return Number(withoutNoise(distance, rounding*norm))
	}
	return fmt.Sprintf("%s ± %.2g", Number(distance), uncertainty)
}

type svdInfo struct {
	spectrumResult
	model *svd.Model
}

func (r svdInfo) print(p *page) {
	r.spectrumResult.print(p)
	p.linef("Strongest entries of V")
	p.table("l", strongest(r.model.Components(), r.model.Names(), "SV"))
	p.blank()
	p.linef("%s", accuracyLine(r.Solver, r.ErrorEstimates, "singular values"))
}
