package model

import (
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/packed"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

// byVariant has genotypes scored in the order in which their file holds them, if
// the model and the stream allow it.
func (r *Rows) byVariant(m Model) {
	p, ok := m.(*pca.Model)
	can := r.data.Abilities()
	if !ok || !r.imputesCalls() || can.Calls == nil || can.Labels == nil {
		return
	}
	r.whole = func(ctx context.Context, use func(matrix.Block) error) error {
		scores, gaps, err := p.TransformGenotypes(ctx, r.data, r.threads)
		for _, count := range gaps {
			r.noteGaps(count)
		}
		for from, step := 0, dataset.TurnRows(r.schema); from < len(gaps) && err == nil; from += step {
			to := min(from+step, len(gaps))
			b := matrix.Block{Values: scores.Slice(from, to, 0, scores.Cols)}
			if b.Labels, err = can.Labels(from, to); err == nil {
				err = use(b)
			}
		}
		return err
	}
}

// imputesCalls reports whether the rows are genotypes whose missing calls are put at the mean.
func (r *Rows) imputesCalls() bool {
	return r.binding.Alleles() != nil && r.missing == matrix.MissingMean
}

// noteGaps counts a sample that lacks so many of the model's variants.
func (r *Rows) noteGaps(count int) {
	r.incomplete.Add(int64(min(count, 1)))
	if float64(count) > fitted.MostGaps*float64(r.binding.Cols) {
		r.poor.Add(1)
	}
}

func (r *Rows) countCalls(x matrix.Matrix) {
	rows, cols := x.Dims()
	row := make([]float64, cols)
	for i := range rows {
		x.CopyRow(row, i)
		count := 0
		for _, call := range row {
			if math.IsNaN(call) {
				count++
			}
		}
		r.noteGaps(count)
	}
}

func (r *Rows) callRemarks() (all []matrix.Remark) {
	if n := int(r.incomplete.Load()); n > 0 {
		all = append(all, matrix.Decision.Remark("calls-imputed", "scored %s with missing calls at the fit's means", run.Counted(n, "sample")))
	}
	if n := int(r.poor.Load()); n > 0 {
		all = append(all, fitted.PoorSamples(n))
	}
	return all
}

// checkSites stops at a file of a few samples that lists only the sites at which
// they differ from the reference, as a caller writes by default. What it lacks is
// then not missing at random, and no filling in gives the right scores.
func (r *Rows) checkSites(ctx context.Context, m Model) error {
	const fewSamples, beyondChance = 16, 30 // among more samples, nearly every common variant has a carrier
	p, ok := m.(*pca.Model)
	alleles, samples := r.binding.Alleles(), r.data.Schema().Rows
	if !ok || alleles == nil || samples > fewSamples || r.data.Abilities().Calls == nil || !slices.Contains(alleles.From, -1) {
		return nil
	}
	source, err := packed.From(ctx, r.data, r.threads)
	if err == nil {
		err = run.Check(ctx, "the allele frequencies", 16*float64(source.Cols))
	}
	if err != nil {
		return err
	}
	tallies, err := source.Count(ctx, r.threads)
	if err != nil {
		return err
	}
	absent, expected := 0, 0.0 // sites without a carrier
	for j, mean := range p.Mean() {
		if alleles.From[j] < 0 {
			absent++
			continue
		}
		t := tallies[alleles.From[j]]
		if t[matrix.CallNone] > 0 && t[matrix.CallOne]+t[matrix.CallTwo] == 0 {
			return nil
		}
		if alleles.Swapped[j] {
			mean = 2 - mean
		}
		if called := samples - int(t[matrix.CallMissing]); called > 0 {
			expected += math.Pow(1-mean/2, 2*float64(called))
		}
	}
	if min(expected, float64(absent)) < beyondChance {
		return nil
	}
	return matrix.ShapeErrorf("it lacks %s of the model, and has none at which every call is 0/0, where about %s are expected. "+
		"It seems to list only the sites that differ from the reference, which would misplace the samples; %s",
		run.Counted(absent, "variant"), run.Grouped(int(expected)), fitted.CallAllSites)
}
