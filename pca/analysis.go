package pca

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/analysis/supplement"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// AnalysisOptions name what is supplementary: left out of the fit, and then described by it.
//
// Columns are variables or labels, given as in format.Options: by name, by position in the
// file, as a range or as a pattern. If a file is read with format.Options.Columns, give
// [AnalysisOptions.Columns] as format.Options.Keep.
type AnalysisOptions struct {
	// Supplementary columns are taken as numbers or as categories, by what they hold.
	Supplementary []string
	// SupplementaryCategories are taken as categories, though they may hold numbers.
	SupplementaryCategories []string
	// SupplementaryRows are those that meet any of these conditions, of the form COLUMN=VALUE.
	SupplementaryRows []string
	// Decimal is the mark in labels that hold numbers. By default a point and a comma both are.
	Decimal string
}

// Columns returns all the columns that the options name, which must be read though
// they are no variables.
func (o AnalysisOptions) Columns() []string {
	specs := slices.Concat(o.Supplementary, o.SupplementaryCategories)
	for _, condition := range o.SupplementaryRows {
		name, _, _ := strings.Cut(condition, "=")
		specs = append(specs, name)
	}
	return specs
}

// Analysis is a fit with the table that it was made from. Its methods read the rows again, so
// it is not safe for concurrent use, and a file must stay open.
type Analysis struct {
	Model *Model
	// Numbers and Factors are the supplementary columns, as the rows of the fit have them.
	Numbers []matrix.SupplementaryNumber
	Factors []matrix.SupplementaryFactor
	// SupplementaryRows is how many rows were left out of the fit.
	SupplementaryRows int
	// Role names the last label of [Analysis.Rows], which is [RoleActive] or [RoleSupplementary].
	// There is none, and Role is empty, if no row is supplementary.
	Role string

	active, all matrix.Dataset
	table       *supplement.Table // nil if nothing is supplementary
	threads     int
}

// The values of the label that [Analysis.Role] names.
const (
	RoleActive        = supplement.Active
	RoleSupplementary = supplement.Supplementary
)

// Analyze is [FitStream] for a table that may have supplementary rows and columns, and whose
// rows are to be explained afterwards. The model is the one that the rest of the table gives alone.
// Anything supplementary costs a pass before the fit, and supplementary columns one after it.
// Rows that come only once are then held.
func Analyze(ctx context.Context, stream matrix.Stream, opts Options, extra AnalysisOptions) (_ *Analysis, err error) {
	if _, err := opts.problem(); err != nil {
		return nil, err
	}
	if err := extra.check(opts); err != nil {
		return nil, err
	}
	ctx = run.Begin(ctx, opts.Memory)
	defer run.End(ctx)
	free := run.Free(ctx)
	a := &Analysis{threads: opts.Threads}
	if err := a.divide(ctx, stream, extra); err != nil {
		return nil, err
	}
	if opts.Missing.Fills() && a.active.Schema().Variants == nil {
		if a.active, err = Impute(ctx, a.active, opts); err != nil {
			return nil, err
		}
	}
	if a.Model, err = FitStream(ctx, a.active, opts); err != nil {
		return nil, err
	}
	if a.all = a.active; a.table != nil {
		if err := cmp.Or(a.rejoin(ctx, opts.Missing), a.relate(ctx, opts.Progress)); err != nil {
			return nil, err
		}
		a.Model.facts.Reading = append(a.Model.facts.Reading, a.table.Remarks()...) // they quote the data, so they are not saved
	}
	run.Leave(ctx, float64(free-run.Free(ctx)))
	return a, nil
}

func (o AnalysisOptions) columns() bool {
	return len(o.Supplementary)+len(o.SupplementaryCategories) > 0
}

func (o AnalysisOptions) check(fit Options) error {
	switch {
	case fit.Matrix.relates():
		return &matrix.OptionError{Option: "Matrix", Problem: "an analysis is of rows, and a covariance matrix does not hold them; use FitStream"}
	case o.columns() && fit.NoCenter:
		return &matrix.OptionError{Option: "Supplementary", Problem: "correlations and centroids are measured from the means, which Options.NoCenter leaves in; use one of the two"}
	case o.columns() && fit.UnitOutput:
		return &matrix.OptionError{Option: "Supplementary", Problem: "correlations and centroids are those of the components, whose scores Options.UnitOutput changes; use one of the two"}
	}
	return nil
}

// divide finds the rows and columns to fit.
func (a *Analysis) divide(ctx context.Context, stream matrix.Stream, extra AnalysisOptions) error {
	plain := !extra.columns() && len(extra.SupplementaryRows) == 0
	if data, ok := stream.(matrix.Dataset); ok && plain {
		a.active = data
		return nil
	}
	data, err := dataset.Open(ctx, stream)
	if err == nil && !data.Again() {
		_, err = data.Hold(ctx)
	}
	if err != nil {
		return err
	}
	if a.table, err = supplement.New(ctx, data, supplement.Options(extra), nil); err != nil {
		return err
	}
	a.active, a.SupplementaryRows, a.Role = a.table.Active(), a.table.Extra, a.table.Role
	return nil
}

// rejoin puts the supplementary rows back among the others. Their gaps are filled as those of new rows are.
func (a *Analysis) rejoin(ctx context.Context, missing Missing) error {
	if a.SupplementaryRows == 0 {
		return nil
	}
	a.all = a.table.All()
	m, gaps := a.Model, run.Counted(a.table.Incomplete, "supplementary row")
	filled, fills := a.active.(*imputed)
	predicts := fills && len(m.linear.Steps) == 0
	switch {
	case a.table.Incomplete == 0 || m.linear.Input.Variants != nil:
	case predicts:
		a.table.Add(matrix.Warning.Remark("gaps-filled", "%s with gaps: filled from the model, unless a row has no values at all", gaps).See("Missing"))
	case missing.Fails():
		return matrix.OptionErrorf("Missing", "there are gaps in %s; choose drop, mean or fit", gaps)
	default:
		a.table.Add(matrix.Warning.Remark("rows-incomplete", "%s with gaps: left empty", gaps).See("Missing"))
	}
	if !fills || filled.change == nil && a.table.Incomplete == 0 {
		return nil
	}
	fill, err := m.fill(missing)
	if err != nil {
		return err
	}
	all, err := dataset.Open(ctx, a.all)
	if err != nil {
		return err
	}
	a.all = all.Map(a.table.Filling(filled.change, func(row []float64) {
		if !predicts {
			return
		}
		centred := floats.SubTo(make([]float64, len(row)), row, m.linear.Mean)
		fill(centred)
		for j, v := range row {
			if math.IsNaN(v) {
				row[j] = centred[j] + m.linear.Mean[j]
			}
		}
	})).Dataset
	return nil
}

// relate describes the supplementary columns by the scores of the active rows.
func (a *Analysis) relate(ctx context.Context, progress matrix.Progress) error {
	relation, err := a.table.Relate(ctx, a.Model.K())
	if relation == nil {
		return err
	}
	progress.Report("relating the supplementary columns", 0, 0)
	err = a.eachPlaced(ctx, a.active, false, func(p placed) error {
		for i := range p.scores.Rows {
			a.Model.finishScores(p.scores.Row(i))
		}
		relation.Add(p.Block, p.scores)
		return nil
	})
	a.Numbers, a.Factors = relation.Results(&a.table.Log)
	return err
}

// Active returns the rows of the fit, with their gaps filled if it did that. Supplementary columns are labels.
func (a *Analysis) Active() matrix.Dataset { return a.active }

// Rows is [Analysis.Active] with the supplementary rows in their places. The two share their position.
func (a *Analysis) Rows() matrix.Dataset { return a.all }
