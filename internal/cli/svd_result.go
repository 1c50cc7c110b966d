package cli

import (
	"fmt"
	"io"
	"math"

	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/svd"
)

const svdPrefix = "SV"

func init() { modelKinds["svd"] = modelKind{info: svdInfo, codec: openSVDCodec} }

func openSVDCodec(r io.Reader, opts codecOptions) (codec, error) {
	model, err := svd.Load(r)
	if err == nil && opts.k > 0 {
		model, err = model.Truncate(opts.k)
	}
	if err == nil {
		err = opts.onlyComplete()
	}
	if err != nil {
		return codec{}, err
	}
	return newCodec(model, svd.TransformOptions{Threads: 1}, svdPrefix, model.Options().Preprocess), nil
}

// onlyComplete refuses --missing for a model that cannot honour it.
func (o codecOptions) onlyComplete() error {
	if o.missing == "" || o.missing == "error" {
		return nil
	}
	return &matrix.OptionError{Option: "Missing", Problem: "only a PCA model can encode incomplete rows"}
}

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

func newSpectrumResult(s spectrum, warnings []string) spectrumResult {
	n, cols := s.Dims()
	values := s.SingularValues()
	shares := make([]float64, len(values))
	for i, v := range values {
		if s.Norm() > 0 {
			shares[i] = min(1, (v/s.Norm())*(v/s.Norm()))
		}
	}
	return spectrumResult{fitJSON{n, cols, len(values), s.Solver(), s.ErrorEstimates(), append([]string{}, warnings...)}, values, shares}
}

func (r spectrumResult) print(p *page) {
	p.linef("SVD of %s and %s", counted(r.Rows, "row"), counted(r.Columns, "column"))
	p.blank()
	cumulative := runningSum(r.EnergyRatio)
	p.table("lr", append([][]string{{"", "singular value", "energy", "cumulative"}}, abridge(r.K, func(i int) []string {
		return []string{fmt.Sprint(i + 1), number(r.SingularValues[i]), percent(r.EnergyRatio[i]), percent(cumulative[i])}
	})...))
	p.blank()
}

type svdResult struct {
	spectrumResult
	FrobeniusError float64  `json:"frobenius_error"`
	SpectralError  float64  `json:"spectral_error"`
	Rank           *int     `json:"rank"`      // null if it was not needed
	Condition      *float64 `json:"condition"` // null if it is infinite or was not needed

	condition, norm float64
}

func newSVDResult(result *svd.Result, warnings []string) svdResult {
	return svdResult{
		newSpectrumResult(result, warnings), result.FrobeniusError(), result.SpectralError(),
		exactRank(result.Rank()), finiteOrNull(result.Condition()), result.Condition(), result.Norm(),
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
		p.linef("Condition number: %s", number(r.condition))
	}
	if r.K < min(r.Rows, r.Columns) && r.norm > 0 {
		p.linef("Error at rank %d: %s in the Frobenius norm (%s of the matrix), %s in the 2-norm",
			r.K, number(r.FrobeniusError), percent(r.FrobeniusError/r.norm), number(r.SpectralError))
	}
	p.linef("%s", accuracyLine(r.Solver, r.ErrorEstimates, "singular values"))
}

type svdInfoResult struct {
	container.Header
	spectrumResult
	Names []string `json:"names"`
	Steps []string `json:"steps"`

	model *svd.Model
}

func svdInfo(r io.Reader, header container.Header) (result, error) {
	model, err := svd.Load(r)
	if err != nil {
		return nil, err
	}
	return svdInfoResult{header, newSpectrumResult(model, nil), model.Names(), stepNames(model.Options().Preprocess), model}, nil
}

func (r svdInfoResult) print(p *page) {
	printHeader(p, r.Header)
	r.spectrumResult.print(p)
	p.linef("Strongest entries of V")
	p.table("l", strongest(r.model.Components(), r.Names, svdPrefix))
	p.blank()
	if len(r.Steps) > 0 {
		p.linef("Preprocessing: %v", r.Steps)
	}
	p.linef("%s", accuracyLine(r.Solver, r.ErrorEstimates, "singular values"))
}
