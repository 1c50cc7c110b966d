package rules

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/matrix"
)

const (
	folds = 10
	// FewestToValidate is how many rows cross-validation needs.
	FewestToValidate = 5
	// firstReach is how many components are tried at first. That grows until it is
	// twice the best number.
	firstReach = 24
)

// MostToValidate returns the most components that [CrossValidate] can try.
func MostToValidate(s *solve.Spectrum) int {
	varying := floats.Count(func(norm float64) bool { return norm > 0 }, s.Norms)
	most := min(s.Rank, varying-1, s.Rows-par.Pieces(s.Rows, folds)-2)
	switch {
	case s.Rows < FewestToValidate:
		return 0
	case most == s.Rank && most == varying-1 && most > 1:
		// One exact relation, as among shares or beside a total, gives every cell
		// away to the whole rank, whatever the noise.
		return most - 1
	}
	return most
}

// CrossValidate returns, for 0 components and on, the squared error of predicting
// held-out cells, as a share of the first. The rows were solved as s.
//
// Each tenth of the rows is left out of a fit, with its means and scales. Each cell of
// those rows is then predicted from the other cells of its row, whose scores are found by
// least squares. So no cell has a part in its own prediction. This is the "eigenvector"
// method that Bro, Kjeldahl, Smilde and Kiers (2008) compare with others.
func CrossValidate(ctx context.Context, d *dataset.Set, p solve.Problem, s *solve.Spectrum) ([]float64, error) {
	most := MostToValidate(s)
	reach := min(most, firstReach)
	p.Share, p.All, p.Covariance, p.Tail, p.Missing = 0, false, false, false, solve.MissingDrop
	p.K, p.Tol = reach, max(p.Tol, 1e-4)
	// The rows are parsed once for the twenty passes.
	held, err := d.TryHold(ctx, solve.Memory(p, d.Schema())+dataset.SchemaBytes(d.Schema()))
	if err == nil && !held {
		_, err = d.Index(ctx)
	}
	if err != nil {
		return nil, err
	}
	v := validation{rows: d, whole: s, report: p.Progress}
	for p.Progress = nil; ; reach = min(most, 4*reach) {
		p.K = reach
		curve, err := v.curve(ctx, p)
		if err != nil || reach == most || 2*floats.MinIdx(curve) <= reach {
			return curve, err
		}
	}
}

type validation struct {
	rows   *dataset.Set
	whole  *solve.Spectrum
	report matrix.Progress
}

// foldOf deals each ten consecutive rows to the ten folds, from a random one on. The folds are
// then equal, and follow neither the order of the rows nor a period in it.
func foldOf(seed uint64, row int) int {
	var random rand.PCG
	random.Seed(seed, uint64(row/folds))
	return (row + int(random.Uint64()%folds)) % folds
}

func (v validation) curve(ctx context.Context, p solve.Problem) ([]float64, error) {
	curve := make([]float64, p.K+1)
	for fold := range folds {
		v.report.Report("cross-validating", fold, folds)
		if err := v.addFold(ctx, curve, p, func(row int) bool { return foldOf(p.Seed, row) == fold }); err != nil {
			return nil, err
		}
	}
	for k := p.K; k >= 0; k-- {
		curve[k] /= curve[0]
	}
	return curve, nil
}

// addFold adds the errors of the rows that are out.
func (v validation) addFold(ctx context.Context, curve []float64, p solve.Problem, out func(row int) bool) error {
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	// Gaps and weights of 0 are not dealt evenly, so a fold may be left with fewer rows than most.
	rows, used := 0, 0
	err := v.rows.Each(ctx, dataset.Segments{Threads: 1}, func(_ int, b matrix.Block, first int) error {
		for i := range b.Len() {
			if !out(first + i) {
				if rows++; dataset.FitWeight(b, i) > 0 {
					used++
				}
			}
		}
		return nil
	}, nil)
	if err != nil || used == v.whole.Rows || used < 2 {
		return err
	}
	p.K, p.DDOF = min(p.K, used), 0
	fit, err := v.refit(ctx, p, rows, func(row int) bool { return !out(row) })
	if err != nil {
		return err
	}
	predictor, err := newPredictor(ctx, fit, v.whole)
	if err != nil {
		return err
	}
	parts := make([][]float64, par.Threads(p.Threads))
	work := func(worker int, b matrix.Block, first int) error {
		parts[worker] = make([]float64, len(curve))
		row := make([]float64, len(fit.Mean))
		for i := range b.Len() {
			if !out(first + i) {
				continue
			}
			if weight := dataset.FitWeight(b, i); weight > 0 {
				b.Values.CopyRow(row, i)
				predictor.add(parts[worker], row, weight)
			}
		}
		return nil
	}
	return v.rows.Each(ctx, dataset.Segments{Threads: p.Threads, Rows: v.rows.PassRows()}, work, func(worker int) error {
		floats.Add(curve, parts[worker])
		return nil
	})
}

// refit solves the problem for some of the rows, and keeps nothing but the result.
func (v validation) refit(ctx context.Context, p solve.Problem, rows int, keep func(row int) bool) (*solve.Spectrum, error) {
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	some, err := dataset.Open(ctx, dataset.Filter(v.rows.Dataset, rows, keep))
	if err != nil {
		return nil, err
	}
	fit, err := solve.Solve(ctx, some, p)
	if err == nil {
		run.Leave(ctx, fit.Bytes())
	}
	return fit, err
}

// predictor gives the error of predicting each cell of a row from the others. With r the
// residual of the whole row and h the sum of a column's squared coefficients, that is
// r/(1 - h), as in any leave-one-out regression.
type predictor struct {
	fit   *solve.Spectrum
	units []float64              // bring errors to the scales of the whole fit, and to a total near 1
	gains *matrix.Dense[float64] // row c has units/(1 - h) for c + 1 components; 0 where h is 1
	alone []int                  // for each column, the number of components from which h is 1, or 0
}

func newPredictor(ctx context.Context, fit, whole *solve.Spectrum) (*predictor, error) {
	k, cols := min(fit.Rank, fit.Right.Rows), len(fit.Mean)
	if err := run.Take(ctx, "cross-validation", 8*float64(k+3)*float64(cols)); err != nil {
		return nil, err
	}
	p := &predictor{fit, make([]float64, cols), matrix.NewDense[float64](k, cols, nil), make([]int, cols)}
	for j := range cols {
		p.units[j] = fit.Scale[j] / whole.Scale[j] / whole.Norm
		left := 1.0
		for c := 0; c < k && p.alone[j] == 0; c++ {
			if left -= math.Pow(fit.Right.At(c, j), 2); left > 1e-10 {
				p.gains.Row(c)[j] = p.units[j] / left
			} else {
				p.alone[j] = c + 1
			}
		}
	}
	return p, nil
}

// add adds a row's squared errors for each number of components. It destroys the row.
func (p *predictor) add(curve, row []float64, weight float64) {
	sum := 0.0
	for j, v := range row {
		row[j] = (v - p.fit.Mean[j]) / p.fit.Scale[j]
		square := row[j] * p.units[j] * (row[j] * p.units[j])
		// A column that is a component by itself is predicted by its mean.
		for k := p.alone[j]; k > 0 && k < len(curve); k++ {
			curve[k] += weight * square
		}
		sum += square
	}
	for k := range curve {
		if k > 0 && k <= p.gains.Rows { // past the rank of the fold, the error stays as it is
			component := p.fit.Right.Row(k - 1)
			blas.Axpy(-blas.Dot(component, row), component, row)
			sum = 0
			for j, gain := range p.gains.Row(k - 1) {
				sum += row[j] * gain * (row[j] * gain)
			}
		}
		curve[k] += weight * sum
	}
}
