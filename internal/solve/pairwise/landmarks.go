package pairwise

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/matrix"
)

// batchRows is how many objects meet the landmarks at once.
const batchRows = 8 * PieceRows

// landmarkBytes returns what m landmarks take beside their panels.
func landmarkBytes(m int) float64 {
	return dense.EigenMemory(m, m) + 8*float64(m)*float64(3*m+2*batchRows) + 8*batchRows*PanelCols
}

// approximate is the Nyström method (Williams and Seeger, 2001). The axes of the
// landmarks alone give every object its coordinates, and the result is the
// principal components of those.
func approximate(ctx context.Context, a Matrix, p Problem) (*Result, error) {
	n, m := a.Len(), p.Landmarks
	need := landmarkBytes(m) + a.PanelBytes(m) + a.PanelBytes(PanelCols)
	if err := run.Check(ctx, "the landmarks", need); err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(p.Seed, uint64(n)))
	base, err := landmarkAxes(ctx, a, choose(random, n, m), p)
	if err != nil {
		return nil, err
	}
	basis, rank := base.Weights, len(base.Values)
	columns, err := panelsOf(a, base.Reference)
	if err != nil {
		return nil, err
	}
	// The coordinates are about the landmarks' mean, which is near that of all.
	scatter, mean := matrix.NewDense[float64](rank, rank, nil), make([]float64, rank)
	entryMeans, placed := make([]float64, m), matrix.NewDense[float64](batchRows, rank, nil)
	err = columns.each(ctx, p, n, m, func(entries *block, _ int) {
		z := placed.Slice(0, entries.Rows, 0, rank)
		blas.Gemm(p.Threads, blas.N, blas.T, 1, entries, basis, 0, z)
		for i := range z.Rows {
			floats.Sub(z.Row(i), base.Offset[:rank])
			blas.Axpy(1/float64(n), z.Row(i), mean)
			blas.Axpy(1/float64(n), entries.Row(i), entryMeans)
		}
		blas.Syrk(p.Threads, blas.T, 1, z, 1, scatter)
	})
	if err != nil {
		return nil, err
	}
	blas.Syrk(p.Threads, blas.T, -float64(n), matrix.NewDense(1, rank, mean), 1, scatter)
	if !(blas.Norm(scatter.Data) <= math.MaxFloat64) {
		return nil, errOverflow
	}
	k := min(p.K, rank)
	values, turn, err := dense.Eigen(ctx, p.Threads, scatter, func([]float64) (from, to int) { return 0, k })
	if err != nil {
		return nil, err
	}
	r := &Result{
		Values: values[:k], Scores: matrix.NewDense[float64](k, n, nil), Reference: base.Reference, Offset: make([]float64, k),
		Weights: blas.Product(p.Threads, blas.N, blas.N, turn, basis), Negative: base.Negative, Solver: SolverLandmarks, Approximate: true,
	}
	blas.Gemv(blas.N, 1, r.Weights, entryMeans, 0, r.Offset)
	err = columns.each(ctx, p, n, m, func(entries *block, from int) {
		blas.Gemm(p.Threads, blas.N, blas.T, 1, r.Weights, entries, 0, r.Scores.Slice(0, k, from, from+entries.Rows))
	})
	if err != nil {
		return nil, err
	}
	for i, offset := range r.Offset {
		floats.AddConst(-offset, r.Scores.Row(i))
	}
	// As an inner product, the mean of K is |μ|² = 2 μ·ν - |ν|² + |μ - ν|², for the
	// means μ of all and ν of the landmarks. Only the last, small term is approximate.
	trace, _ := a.Trace()
	r.Trace = max(trace-float64(n)*(2*floats.Sum(entryMeans)/float64(m)-base.grand+blas.Dot(mean, mean)), floats.Sum(r.Values))
	return r, r.measure(ctx, a, choose(random, n, min(n, max(m, 2*PanelCols))), p)
}

// landmarkAxes returns the axes of the landmarks that can be trusted. One that is
// no larger than a negative eigenvalue would only amplify the distortion.
func landmarkAxes(ctx context.Context, a Matrix, landmarks []int, p Problem) (*Result, error) {
	wanted := p.K
	p.K = len(landmarks)
	r, err := decompose(ctx, a, landmarks, p)
	if errors.Is(err, errAlike) && len(landmarks) < a.Len() {
		return nil, matrix.OptionErrorf("Landmarks", "the %d rows that were drawn are all alike, so they give no axes; take more, or leave the option out", len(landmarks))
	}
	if err != nil {
		return nil, err
	}
	const apart = 1e3 // times the rounding
	rank := max(positive(r.Values, apart*r.Errors[0]), 1)
	rank = max(positive(r.Values[:rank], -r.Negative.Least), min(wanted, rank))
	r.Values, r.Weights = r.Values[:rank], r.Weights.Slice(0, rank, 0, len(landmarks))
	return r, nil
}

// choose returns count of the numbers below n, at random and in rising order.
func choose(random *rand.Rand, n, count int) []int {
	chosen := make([]int, 0, count)
	for i := 0; len(chosen) < count; i++ {
		if random.IntN(n-i) < count-len(chosen) {
			chosen = append(chosen, i)
		}
	}
	return chosen
}

// each calls use with the n rows of so many columns, a batch at a time.
func (all panels) each(ctx context.Context, p Problem, n, cols int, use func(entries *block, from int)) error {
	room := matrix.NewDense[float64](batchRows, cols, nil)
	for from := 0; from < n; from += batchRows {
		p.Progress.Report("comparing the rows with a sample", from, n)
		entries := room.Slice(0, min(batchRows, n-from), 0, cols)
		if err := all.fillRows(ctx, p.Threads, entries, span(from, from+entries.Rows)); err != nil {
			return err
		}
		use(entries, from)
	}
	return nil
}

// measure sets each error to the residual |H K v - λ v| of the true K, from a
// sample of its rows. A true eigenvalue lies within that distance of λ.
func (r *Result) measure(ctx context.Context, a Matrix, sample []int, p Problem) error {
	k, n := r.Scores.Dims()
	images, done := matrix.NewDense[float64](k, len(sample), nil), 0
	for some := range slices.Chunk(sample, PanelCols) {
		columns, err := panelsOf(a, some)
		if err == nil {
			err = columns.each(ctx, p, n, len(some), func(entries *block, from int) {
				blas.Gemm(p.Threads, blas.N, blas.N, 1, r.Scores.Slice(0, k, from, from+entries.Rows), entries, 1, images.Slice(0, k, done, done+len(some)))
			})
		}
		if done += len(some); err != nil {
			return err
		}
	}
	for i, value := range r.Values {
		residual := images.Row(i)
		for at, object := range sample {
			residual[at] -= value * r.Scores.At(i, object)
		}
		centre(residual)
		r.Errors = append(r.Errors, blas.Norm(residual)*math.Sqrt(float64(n)/float64(len(sample))/value))
	}
	return nil
}
