package linear

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/packed"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/matrix"
)

// Genotypes returns the scores of all the samples of a data set, by one pass over
// its variants, and how many of the model's variants each sample has no call for.
// Such a call is at the mean, and a sample with no others has NaN scores.
func (m *Map) Genotypes(ctx context.Context, threads int, d *dataset.Set) (*matrix.Dense[float64], []int, error) {
	binding, err := fitted.Bind(m.Input, d.Schema())
	if err != nil {
		return nil, nil, err
	}
	alleles := binding.Alleles()
	if alleles == nil {
		return nil, nil, &matrix.ShapeError{Problem: "both the model and the rows must be of genotypes"}
	}
	source, err := packed.From(ctx, d, threads)
	if err != nil {
		return nil, nil, err
	}
	k, cols := m.Components.Dims()
	shared := packed.Columns{From: make([]int, 0, cols), Mean: make([]float64, 0, cols), Factor: make([]float64, 0, cols)}
	variables := make([]int, 0, cols)
	for j, from := range alleles.From {
		mean, factor := m.Mean[j], 1/m.Scale[j]
		if alleles.Swapped[j] {
			mean, factor = 2-mean, -factor
		}
		if from >= 0 {
			shared.From, shared.Mean, shared.Factor = append(shared.From, from), append(shared.Mean, mean), append(shared.Factor, factor)
			variables = append(variables, j)
		}
	}
	a := packed.New(source, shared, threads)
	if err := run.Take(ctx, "applying the model", a.Workspace(k)+8*float64(k)*float64(2*source.Rows+cols)); err != nil {
		return nil, nil, err
	}
	x := m.Components
	if len(variables) < cols {
		x = dataset.Pick(x, variables).(*matrix.Dense[float64])
	}
	turned := matrix.NewDense[float64](k, source.Rows, nil)
	if err := a.Apply(ctx, sweep.Forward, turned, x); err != nil {
		return nil, nil, err
	}
	scores, gaps := turned.Transpose(), make([]int, source.Rows)
	for i, own := range a.Gaps() {
		gaps[i] = int(own) + cols - len(variables)
		row := scores.Row(i)
		for c := range row {
			if row[c] *= m.gain(c); gaps[i] == cols {
				row[c] = math.NaN()
			}
		}
		if m.UnitOutput && gaps[i] < cols {
			steps.Unit(row)
		}
	}
	return scores, gaps, nil
}
