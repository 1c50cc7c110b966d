package impute

import (
	"cmp"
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

// Fit completes a table by regularized iterative PCA (Josse and Husson, 2012):
// starting from the means, it fits p.K components, puts their shrunken
// reconstruction into the gaps, and repeats. If p.K is 0 it takes the rank that
// best predicts a tenth of the known cells. A row with no values stays as it is.
//
// Each step makes passes over the rows, and only the values of the gaps are held.
func Fit(ctx context.Context, d *dataset.Set, gaps Gaps, p solve.Problem) (Patch, Outcome, error) {
	t, schema := table{rows: d, problem: p}, d.Schema()
	t.problem.Share, t.problem.All, t.problem.Covariance, t.problem.Tail, t.problem.Progress = 0, false, false, false, nil
	t.problem.Missing = solve.MissingDrop
	// Some variance must be left over, to tell the noise by.
	most := min(gaps.Rows-2, schema.Cols-1)
	rank, hidden := min(p.K, most), 0
	if rank == 0 { // the number is binomial, and far below this
		tenth := float64(schema.Rows) * float64(schema.Cols) / 10
		hidden = int(tenth + 8*math.Sqrt(tenth))
	}
	run.Foresee(ctx, max(run.Foreseen(ctx), 2*solve.Memory(p, schema)))
	if err := run.Afford(ctx, "filling the gaps", patchBytes(schema.Rows, gaps.Cells+hidden)); err != nil {
		return Patch{}, Outcome{}, err
	}
	if rank == 0 && most > 0 {
		p.Progress.Report("choosing a rank for the gaps", 0, 0)
		var err error
		if rank, err = t.bestRank(ctx, gaps.Mean, gaps.Cells+hidden, most); err != nil {
			return Patch{}, Outcome{}, err
		}
	}
	patch, err := newPatch(ctx, d, gaps.Mean, gaps.Cells, func([]float64) {})
	if err != nil || most < 1 {
		return patch, Outcome{Settled: true}, err
	}
	p.Progress.Report("filling the gaps", 0, 0)
	settled, _, err := t.iterate(ctx, patch, rank, settledChange)
	return patch, Outcome{rank, settled}, err
}

type table struct {
	rows    *dataset.Set
	problem solve.Problem
	filled  *matrix.Dense[float64] // the rows with the patch applied, if there is room
}

// patched returns the rows with a patch. Those that are held are copied once if
// memory is ample, and the others are patched in every pass.
func (t *table) patched(ctx context.Context, patch Patch) (func() *dataset.Set, error) {
	size := 8 * float64(patch.Rows) * float64(patch.Cols)
	if t.rows.Held() == nil || 2*size+run.Foreseen(ctx) > float64(run.Free(ctx)) {
		return func() *dataset.Set { return t.rows.Map(patch) }, nil
	}
	all, err := t.rows.Hold(ctx)
	if err = cmp.Or(err, run.Take(ctx, "filling the gaps", size)); err != nil {
		return nil, err
	}
	b, err := patch.Change(all.Block, 0)
	t.filled, _ = b.Values.(*matrix.Dense[float64])
	return func() *dataset.Set { return dataset.Of(b) }, err
}

// iterate refines the values of a patch. It also returns how far those are, in
// scaled units, from the known values that they cover.
func (t table) iterate(ctx context.Context, patch Patch, rank int, change float64) (settled bool, wrong float64, err error) {
	t.problem.K = rank
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	patched, err := t.patched(ctx, patch)
	if err != nil {
		return false, 0, err
	}
	for step := 0; step < MaxSteps && !settled; step++ {
		once := run.Begin(ctx, 0)
		s, err := solve.Solve(once, patched(), t.problem)
		run.End(once)
		if err != nil {
			return false, 0, err
		}
		n, err := t.refill(ctx, patch, s)
		if err != nil {
			return false, 0, err
		}
		// The second term ends the iteration where the best guess is the mean.
		settled, wrong = n.move <= change*(n.size+change*s.Norm), n.wrong
	}
	return settled, wrong, nil
}

// norms are those of the new values of a patch, in scaled units: their distances
// from the old ones, from the means, and from the known values that they cover.
type norms struct{ move, size, wrong float64 }

// refill replaces the values of a patch by their shrunken reconstruction.
func (t table) refill(ctx context.Context, patch Patch, s *solve.Spectrum) (total norms, err error) {
	shrink, byColumn := shrinkage(s, t.problem.Center), s.Right.Transpose()
	parts := make([]norms, par.Threads(t.problem.Threads))
	work := func(worker int, b matrix.Block, first int) error {
		row, y, z := make([]float64, patch.Cols), make([]float64, patch.Cols), make([]float64, len(shrink))
		cells := patch.Offsets[first+b.Len()] - patch.Offsets[first]
		moves, sizes, wrongs := make([]float64, 0, cells), make([]float64, 0, cells), make([]float64, 0, cells)
		for i := range b.Len() {
			indices, values := patch.Row(first + i)
			if len(indices) == 0 {
				continue
			}
			b.Values.CopyRow(row, i)
			copy(y, row)
			patch.apply(y, first+i)
			for j, v := range y {
				y[j] = (v - s.Mean[j]) / s.Scale[j]
			}
			blas.Gemv(blas.N, 1, s.Right, y, 0, z)
			for c := range z {
				z[c] *= shrink[c]
			}
			for at, j := range indices {
				size := blas.Dot(z, byColumn.Row(int(j)))
				moves, sizes, values[at] = append(moves, size-y[j]), append(sizes, size), s.Mean[j]+s.Scale[j]*size
				if known(row[j]) {
					wrongs = append(wrongs, (values[at]-row[j])/s.Scale[j])
				}
			}
			if t.filled != nil {
				patch.apply(t.filled.Row(first+i), first+i)
			}
		}
		parts[worker] = norms{blas.Norm(moves), blas.Norm(sizes), blas.Norm(wrongs)}
		return nil
	}
	err = t.rows.Each(ctx, dataset.Segments{Threads: t.problem.Threads}, work, func(worker int) error {
		part := parts[worker]
		total = norms{math.Hypot(total.move, part.move), math.Hypot(total.size, part.size), math.Hypot(total.wrong, part.wrong)}
		return nil
	})
	return total, err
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
func (t table) bestRank(ctx context.Context, mean []float64, cells, most int) (int, error) {
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	random := rand.New(rand.NewPCG(t.problem.Seed, 2))
	trial, err := newPatch(ctx, t.rows, mean, cells, func(row []float64) {
		spared := slices.IndexFunc(row, known)
		for range 2 { // one known cell stays, and it should not always be the first
			if j := random.IntN(len(row)); known(row[j]) {
				spared = j
			}
		}
		for j := range row {
			if random.IntN(10) == 0 && j != spared {
				row[j] = math.NaN()
			}
		}
	})
	if err != nil {
		return 0, err
	}
	best, bestError, misses := 1, math.Inf(1), 0
	for rank := 1; rank <= most && misses < 2; rank += max(1, rank/3) {
		_, wrong, err := t.iterate(ctx, trial, rank, trialChange)
		if err != nil {
			return 0, err
		}
		if misses++; wrong < 0.99*bestError {
			best, bestError, misses = rank, wrong, 0
		}
	}
	return best, nil
}
