package impute

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve"
	"github.com/eckart-go/eckart/matrix"
)

// MaxSteps bounds the iteration.
const MaxSteps = 1000

// The iteration has settled when a step moves the filled values by less than
// this share of their distance from the means. Trials of a rank stop earlier.
const settledChange, trialChange = 1e-5, 1e-3

// Outcome says how a table was completed.
type Outcome struct {
	Rank    int
	Settled bool
}

// Fit completes x in place by regularized iterative PCA (Josse and Husson,
// 2012): starting from the means, it fits p.K components, puts their shrunken
// reconstruction into the gaps, and repeats. If p.K is 0 it takes the rank that
// best predicts a tenth of the known cells. A row with no values stays as it is.
func Fit(ctx context.Context, x *matrix.Dense[float64], weights, mean []float64, p solve.Problem) (Outcome, error) {
	t := table{x: x, weights: weights, problem: p}
	t.problem.Share, t.problem.All, t.problem.Covariance, t.problem.Tail, t.problem.Progress = 0, false, false, false, nil
	t.problem.Missing = solve.MissingDrop
	gaps := FillMeans(x, mean)
	known := 0
	for i := range x.Rows {
		if !math.IsNaN(x.Row(i)[0]) {
			known++
		}
	}
	// Some variance must be left over, to tell the noise by.
	most := min(known-2, x.Cols-1)
	if most < 1 {
		return Outcome{Settled: true}, nil
	}
	rank := min(p.K, most)
	if rank == 0 {
		p.Progress.Report("choosing a rank for the gaps", 0, 0)
		var err error
		if rank, err = t.bestRank(ctx, gaps, mean, most); err != nil {
			return Outcome{}, err
		}
	}
	p.Progress.Report("filling the gaps", 0, 0)
	settled, _, err := t.iterate(ctx, gaps, rank, settledChange)
	return Outcome{rank, settled}, err
}

type table struct {
	x       *matrix.Dense[float64]
	weights []float64
	problem solve.Problem
}

// iterate refines the values at the gaps, which are in row order, and returns
// the columns' scales.
func (t table) iterate(ctx context.Context, gaps []Cell, rank int, change float64) (settled bool, scale []float64, err error) {
	t.problem.K = rank
	var starts []int // of each row's gaps
	for at, gap := range gaps {
		if at == 0 || gap.row != gaps[at-1].row {
			starts = append(starts, at)
		}
	}
	starts = append(starts, len(gaps))
	moves, sizes := make([]float64, len(gaps)), make([]float64, len(gaps))
	for step := 0; step < MaxSteps && !settled; step++ {
		once := run.Begin(ctx, 0)
		s, err := solve.Solve(once, dataset.Of(matrix.Block{Values: t.x, Weights: t.weights}), t.problem)
		run.End(once)
		if err != nil {
			return false, nil, err
		}
		shrink, byColumn, size := shrinkage(s, t.problem.Center), s.Right.Transpose(), dataset.SegmentRows(t.x.Cols)
		par.Do(t.problem.Threads, (len(starts)-1+size-1)/size, func(_, task int) {
			y, z := make([]float64, t.x.Cols), make([]float64, rank)
			for r := task * size; r < min((task+1)*size, len(starts)-1); r++ {
				row := t.x.Row(gaps[starts[r]].row)
				for j, v := range row {
					y[j] = (v - s.Mean[j]) / s.Scale[j]
				}
				blas.Gemv(blas.N, 1, s.Right, y, 0, z)
				for i := range z {
					z[i] *= shrink[i]
				}
				for at := starts[r]; at < starts[r+1]; at++ {
					j := gaps[at].column
					sizes[at] = blas.Dot(z, byColumn.Row(j))
					moves[at], row[j] = sizes[at]-y[j], s.Mean[j]+s.Scale[j]*sizes[at]
				}
			}
		})
		// The second term ends the iteration where the best guess is the mean.
		settled, scale = blas.Norm(moves) <= change*(blas.Norm(sizes)+change*s.Norm), s.Scale
	}
	return settled, scale, nil
}

// shrinkage returns for each component the share of its variance that is signal,
// with the noise taken from the discarded values and their degrees of freedom
// (Verbanck, Josse and Husson, 2015).
func shrinkage(s *solve.Spectrum, centred bool) []float64 {
	n, p, k := float64(s.Rows), float64(len(s.Mean)), float64(len(s.Values))
	free := n
	if centred {
		free--
	}
	noise := min(n*p/min(free, p)*s.Tail[0]/((free-k)*(p-k)), (s.Next/s.Norm)*(s.Next/s.Norm))
	shares := make([]float64, len(s.Values))
	for i, value := range s.Values[:min(s.Rank, len(s.Values))] {
		shares[i] = max(0, 1-noise/((value/s.Norm)*(value/s.Norm)))
	}
	return shares
}

// bestRank hides a tenth of the known cells, and tries rising ranks until two in
// a row predict them no better.
func (t table) bestRank(ctx context.Context, gaps []Cell, mean []float64, most int) (int, error) {
	random := rand.New(rand.NewPCG(t.problem.Seed, 2))
	trial := t
	trial.x = t.x.Clone()
	for _, gap := range gaps {
		trial.x.Row(gap.row)[gap.column] = math.NaN()
	}
	var hidden []Cell
	for i := range trial.x.Rows {
		row := trial.x.Row(i)
		spared := slices.IndexFunc(row, func(v float64) bool { return !math.IsNaN(v) })
		for range 2 { // one known cell stays, and it should not always be the first
			if j := random.IntN(len(row)); !math.IsNaN(row[j]) {
				spared = j
			}
		}
		for j, v := range row {
			if random.IntN(10) == 0 && j != spared && !math.IsNaN(v) {
				hidden, row[j] = append(hidden, Cell{i, j}), math.NaN()
			}
		}
	}
	all := FillMeans(trial.x, mean)
	best, bestError, misses := 1, math.Inf(1), 0
	wrong := make([]float64, len(hidden))
	for rank := 1; rank <= most && misses < 2; rank += max(1, rank/3) {
		_, scale, err := trial.iterate(ctx, all, rank, trialChange)
		if err != nil {
			return 0, err
		}
		for h, c := range hidden {
			wrong[h] = (trial.x.At(c.row, c.column) - t.x.At(c.row, c.column)) / scale[c.column]
		}
		if misses++; blas.Norm(wrong) < 0.99*bestError {
			best, bestError, misses = rank, blas.Norm(wrong), 0
		}
	}
	return best, nil
}
