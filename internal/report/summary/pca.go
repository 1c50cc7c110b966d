package summary

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

type pcaResult struct {
	fitJSON
	Labels                 []string    `json:"labels"` // the columns that were set aside
	SingularValues         []float64   `json:"singular_values"`
	ExplainedVariance      []float64   `json:"explained_variance"`
	ExplainedVarianceRatio []float64   `json:"explained_variance_ratio"`
	TotalVariance          float64     `json:"total_variance"`
	Rank                   *int        `json:"rank"` // null if it was not needed
	Choose                 pca.Rule    `json:"choose,omitempty"`
	Recall                 *pca.Recall `json:"recall,omitempty"`
	CrossValidation        []float64   `json:"cross_validation,omitempty"`
	stageJSON
	analysisJSON

	model   *pca.Model
	rotated *pca.Variables
}

// PCA is the result of a PCA.
func PCA(model *pca.Model) Result { return pcaOf(model) }

func pcaOf(model *pca.Model) pcaResult {
	n, cols := model.Dims()
	r := pcaResult{
		fitJSON:        fitJSON{n, cols, model.K(), model.Solver(), model.ErrorEstimates(), listed(model.Names())},
		SingularValues: model.SingularValues(), ExplainedVariance: model.ExplainedVariance(),
		ExplainedVarianceRatio: model.ExplainedVarianceRatio(), TotalVariance: model.TotalVariance(),
		Rank: exactRank(model.Rank()), Choose: model.Rule(), stageJSON: stageOf(model), model: model,
		Labels: append([]string{}, model.Contract().LabelNames...), CrossValidation: model.CrossValidation(),
	}
	if n == 0 { // they depend on the number of rows
		r.SingularValues = nil
	}
	return r
}

func exactRank(rank int, exact bool) *int {
	if !exact {
		return nil
	}
	return &rank
}

// Treatment lists what a fit does to the rows and to the scores.
func Treatment(model *pca.Model) []string {
	opts := model.Options()
	treatment := append(model.Contract().Steps, map[bool]string{false: "centred", true: "not centred"}[opts.NoCenter])
	if opts.Matrix == pca.MatrixCovariance {
		treatment = []string{"from a covariance matrix"}
	}
	if opts.Scale {
		treatment = append(treatment, "scaled")
	}
	if model.Contract().Variants != nil && !opts.Scale && !opts.Genotypes.NoScale {
		treatment = append(treatment, "scaled by allele frequency")
	}
	if opts.Whiten {
		treatment = append(treatment, "whitened")
	}
	if model.Alignment() != nil {
		treatment = append(treatment, "aligned")
	}
	if q := model.Quantization(); q != nil {
		treatment = append(treatment, "quantized to "+string(q.Codes))
	}
	return treatment
}

func (r pcaResult) print(p *page) {
	of := run.Counted(r.Rows, "row") + " and "
	if r.Rows == 0 {
		of = ""
	}
	p.linef("PCA of %s%s (%s)", of, run.Counted(r.Columns, "variable"), strings.Join(Treatment(r.model), ", "))
	if names := r.model.Names(); names != nil {
		p.linef("Variables: %s", brief(names))
	}
	if labels := slices.DeleteFunc(slices.Clone(r.Labels), func(name string) bool { return name == "" }); len(r.Labels) > 0 {
		if unnamed := len(r.Labels) - len(labels); unnamed == 1 {
			labels = slices.Insert(labels, slices.Index(r.Labels, ""), "a column with no name")
		} else if unnamed > 1 {
			labels = append(labels, run.Counted(unnamed, "column")+" with no names")
		}
		p.linef("Set aside as labels: %s", brief(labels))
		if r.model.Names() == nil && slices.Contains(r.Labels, "") {
			p.linef("The variables are numbered from 1, without counting the labels.")
		}
	}
	if r.SupplementaryRows > 0 {
		p.linef("Left out of the fit: %s", run.Counted(r.SupplementaryRows, "supplementary row"))
	}
	p.blank()
	p.shares([]string{"", "variance", "std. dev.", "share"}, r.ExplainedVarianceRatio, func(i int) []string {
		variance := r.ExplainedVariance[i]
		return []string{fmt.Sprint("PC", i+1), Number(variance), Number(math.Sqrt(variance))}
	})
	if r.Choose != "" {
		p.linef("The rule %s keeps %s.", r.Choose, run.Counted(r.K, "component"))
	}
	if p.blank(); r.CrossValidation != nil {
		printValidation(p, r.CrossValidation)
		p.blank()
	}
	p.linef("Largest coefficients of the components, as vectors of length 1")
	p.table("l", strongest(r.model.Components(), r.model.Names(), "PC"))
	p.blank()
	if r.rotated != nil {
		p.linef("Strongest correlations with the components after varimax")
		p.table("l", strongest(r.rotated.Correlations.Transpose(), r.model.Names(), RotatedPrefix))
		p.blank()
	}
	r.printAnalysis(p, ScoreDeviations(r.model))
	r.printStage(p)
	if r.Recall != nil {
		printRecall(p, r.Recall)
		p.blank()
	}
	p.linef("%s", accuracyLine(r.Solver, r.ErrorEstimates, map[bool]string{false: "singular values", true: "standard deviations"}[r.Rows == 0]))
}

// brief lists names on about one line: the first ones, and the last.
func brief(names []string) string {
	const room = 80
	var list []string
	used := 0
	for i := 0; i < len(names); i++ {
		if used += len(names[i]) + len(", "); used > room && i > 0 && i < len(names)-2 {
			list, i = append(list, fmt.Sprintf("... %s more ...", run.Grouped(len(names)-1-i))), len(names)-1
		}
		list = append(list, cmp.Or(Shorten(names[i]), "(no name)"))
	}
	return strings.Join(list, ", ")
}

// strongest lists the largest entries of the first components, by name.
func strongest(components *matrix.Dense[float64], names []string, prefix string) [][]string {
	const entries = 4
	var table [][]string
	for i := range min(components.Rows, shownComponents) {
		row, line := components.Row(i), []string{fmt.Sprint(prefix, i+1)}
		for _, j := range columns.Largest(row, entries) {
			line = append(line, fmt.Sprintf("%+.2f %s", row[j], Shorten(columns.Called(names, j))))
		}
		table = append(table, line)
	}
	return table
}

// RotatedPrefix names rotated components, as R's psych package does.
const RotatedPrefix = "RC"
