package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted/container"
	"github.com/eckart-go/eckart/internal/fitted/prep"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

const pcaPrefix = "PC"

func init() { modelKinds["pca"] = modelKind{info: pcaInfo, codec: openPCACodec} }

func openPCACodec(r io.Reader, opts codecOptions) (codec, error) {
	model, err := pca.Load(r)
	if err == nil && opts.k > 0 {
		model, err = model.Truncate(opts.k)
	}
	if err != nil {
		return codec{}, err
	}
	return pcaCodec(model, cmp.Or(pca.Missing(opts.missing), pca.MissingFit)), nil
}

func pcaCodec(model *pca.Model, missing pca.Missing) codec {
	c := newCodec(model, pca.TransformOptions{Threads: 1}, pcaPrefix, model.Options().Preprocess)
	c.labels = model.LabelNames()
	// Only a block that fails for a gap is searched for the rows to count.
	strict, lenient := c.encode, newCodec(model, pca.TransformOptions{Missing: missing, Threads: 1}, pcaPrefix, matrix.Preprocess{}).encode
	var incomplete atomic.Int64
	c.encode = func(ctx context.Context, x matrix.Matrix) (matrix.Matrix, error) {
		scores, err := strict(ctx, x)
		if _, gap := errors.AsType[*matrix.CellError](err); !gap {
			return scores, err
		}
		n, _ := x.Dims()
		for i := range n {
			if column, _ := dataset.NonFinite(x, i); column >= 0 {
				incomplete.Add(1)
			}
		}
		return lenient(ctx, x)
	}
	c.warnings = func() []matrix.Warning {
		if incomplete.Load() == 0 {
			return nil
		}
		how := map[pca.Missing]string{pca.MissingFit: "scored from the values at hand", pca.MissingMean: "filled with the means", pca.MissingDrop: "left empty"}[missing]
		return []matrix.Warning{{Text: counted(int(incomplete.Load()), "incomplete row") + ": " + how, Option: "Missing"}}
	}
	if model.Options().UnitOutput {
		c.lossy = "the model brings its scores to length 1, so each row comes back in the right direction from the mean, but not at its distance"
	}
	return c
}

type pcaResult struct {
	fitJSON
	SingularValues         []float64     `json:"singular_values"`
	ExplainedVariance      []float64     `json:"explained_variance"`
	ExplainedVarianceRatio []float64     `json:"explained_variance_ratio"`
	TotalVariance          float64       `json:"total_variance"`
	Rank                   *int          `json:"rank"` // null if it was not needed
	Choose                 pca.Rule      `json:"choose,omitempty"`
	Recall                 *recallResult `json:"recall,omitempty"`

	model   *pca.Model
	rotated *pca.Variables
}

func newPCAResult(model *pca.Model, warnings []string) pcaResult {
	n, cols := model.Dims()
	return pcaResult{
		fitJSON:        fitJSON{n, cols, model.K(), model.Solver(), model.ErrorEstimates(), append([]string{}, warnings...)},
		SingularValues: model.SingularValues(), ExplainedVariance: model.ExplainedVariance(),
		ExplainedVarianceRatio: model.ExplainedVarianceRatio(), TotalVariance: model.TotalVariance(),
		Rank: exactRank(model.Rank()), Choose: model.Rule(), model: model,
	}
}

func exactRank(rank int, exact bool) *int {
	if !exact {
		return nil
	}
	return &rank
}

// pcaTreatment lists what a fit does to the rows and to the scores.
func pcaTreatment(opts pca.Options) []string {
	treatment := append(stepNames(opts.Preprocess), map[bool]string{false: "centred", true: "not centred"}[opts.NoCenter])
	if opts.Scale {
		treatment = append(treatment, "scaled")
	}
	if opts.Whiten {
		treatment = append(treatment, "whitened")
	}
	return treatment
}

func (r pcaResult) print(p *page) {
	p.linef("PCA of %s and %s (%s)", counted(r.Rows, "row"), counted(r.Columns, "variable"), strings.Join(pcaTreatment(r.model.Options()), ", "))
	p.blank()
	cumulative := runningSum(r.ExplainedVarianceRatio)
	p.table("lr", append([][]string{{"", "variance", "std. dev.", "share", "cumulative"}}, abridge(r.K, func(i int) []string {
		variance := r.ExplainedVariance[i]
		return []string{fmt.Sprint(pcaPrefix, i+1), number(variance), number(math.Sqrt(variance)), percent(r.ExplainedVarianceRatio[i]), percent(cumulative[i])}
	})...))
	if r.Choose != "" {
		p.linef("The rule %s keeps %s.", r.Choose, counted(r.K, "component"))
	}
	p.blank()
	p.linef("Strongest loadings, as entries of the unit vectors")
	p.table("l", strongest(r.model.Components(), r.model.Names(), pcaPrefix))
	p.blank()
	if r.rotated != nil {
		p.linef("Strongest loadings after varimax, as correlations")
		p.table("l", strongest(r.rotated.Correlations.Transpose(), r.model.Names(), rotatedPrefix))
		p.blank()
	}
	if r.Recall != nil {
		r.Recall.print(p)
		p.blank()
	}
	p.linef("%s", accuracyLine(r.Solver, r.ErrorEstimates, "singular values"))
}

func stepNames(p matrix.Preprocess) []string { return prep.Steps{Preprocess: p}.Names() }

func runningSum(values []float64) []float64 {
	sums := slices.Clone(values)
	for i := 1; i < len(sums); i++ {
		sums[i] += sums[i-1]
	}
	return sums
}

// strongest lists the largest entries of the first components, by name.
func strongest(components *matrix.Dense[float64], names []string, prefix string) [][]string {
	const listed, entries = 5, 4
	var table [][]string
	for i := range min(components.Rows, listed) {
		row, line := components.Row(i), []string{fmt.Sprint(prefix, i+1)}
		for _, j := range largestEntries(row, entries) {
			line = append(line, fmt.Sprintf("%+.2f %s", row[j], shorten(variableName(names, j))))
		}
		table = append(table, line)
	}
	return table
}

// variableName returns a column's name, or else its position from 1.
func variableName(names []string, j int) string {
	if names == nil {
		return fmt.Sprint("column ", j+1)
	}
	return names[j]
}

// largestEntries returns the indices of the n entries of largest size, in order.
func largestEntries(values []float64, n int) []int {
	var top []int
	for j, v := range values {
		at, _ := slices.BinarySearchFunc(top, math.Abs(v), func(kept int, size float64) int {
			return cmp.Or(cmp.Compare(size, math.Abs(values[kept])), -1)
		})
		if at < n {
			top = slices.Insert(top, at, j)[:min(n, len(top)+1)]
		}
	}
	return top
}

type pcaInfoResult struct {
	container.Header
	pcaResult
	Names      []string `json:"names"`
	Steps      []string `json:"steps"`
	Center     bool     `json:"center"`
	Scale      bool     `json:"scale"`
	Whiten     bool     `json:"whiten"`
	UnitOutput bool     `json:"unit_output"`
	DDOF       int      `json:"ddof"`
}

func pcaInfo(r io.Reader, header container.Header) (result, error) {
	model, err := pca.Load(r)
	if err != nil {
		return nil, err
	}
	o := model.Options()
	return pcaInfoResult{
		header, newPCAResult(model, warningTexts(model.Warnings())), model.Names(), stepNames(o.Preprocess),
		!o.NoCenter, o.Scale, o.Whiten, o.UnitOutput, map[bool]int{false: 1}[o.Population],
	}, nil
}

func (r pcaInfoResult) print(p *page) {
	printHeader(p, r.Header)
	r.pcaResult.print(p)
	for _, warning := range r.Warnings {
		p.linef("The fit warned: %s", warning)
	}
}

func printHeader(p *page, header container.Header) {
	p.linef("Kind: %s, format version %d", header.Kind, header.Version)
}
