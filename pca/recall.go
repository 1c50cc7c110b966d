package pca

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/analysis/neighbors"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// Metric names a distance between rows.
type Metric string

// The metrics.
const (
	MetricCosine    Metric = "cosine"
	MetricEuclidean Metric = "euclidean"
)

// RecallOptions configure [Model.Recall].
type RecallOptions struct {
	Neighbors int    // how many neighbours of each row; the default is 10
	Metric    Metric // the default is MetricCosine
	// Sample is how many rows are drawn to search among. The default is 10,000,
	// or fewer if that would be over 50 million values.
	Sample  int
	Seed    uint64
	Threads int // 0 for every processor
}

// Recall says how well a model keeps rows' nearest neighbours.
type Recall struct {
	Neighbors int    `json:"neighbors"`
	Metric    Metric `json:"metric"`
	Sample    int    `json:"sample"`  // the rows that were searched
	Queries   int    `json:"queries"` // those of them whose neighbours were found
	// Share[i] of the neighbours survive in the first K[i] scores.
	K     []int     `json:"k"`
	Share []float64 `json:"share"`
}

// maxQueries gives shares with a standard error of about half a percent.
const maxQueries = 1000

// Recall draws a sample of a stream's complete rows, and compares their
// neighbours in the data, after preprocessing and scaling but not centring, with
// those in the scores: for the model's K and for the powers of two below it.
// A neighbour counts as kept if it is as near as the true ones, so ties cost nothing.
func (m *Model) Recall(ctx context.Context, stream matrix.Stream, opts RecallOptions) (*Recall, error) {
	_, cols := m.Dims()
	r := &Recall{Neighbors: cmp.Or(opts.Neighbors, 10), Metric: cmp.Or(opts.Metric, MetricCosine)}
	size := cmp.Or(opts.Sample, max(200, min(10_000, 50_000_000/cols)))
	if err := convention.CheckChoice("Metric", r.Metric, MetricCosine, MetricEuclidean); err != nil {
		return nil, err
	}
	sample, err := m.sampleRows(ctx, stream, size, opts.Seed)
	if err != nil {
		return nil, err
	}
	if r.Sample, r.Queries = sample.Rows, min(sample.Rows, maxQueries); r.Neighbors < 1 || r.Neighbors >= r.Sample-1 {
		return nil, matrix.OptionErrorf("Neighbors", "%d is out of range; a sample of %d rows allows 1 to %d", r.Neighbors, r.Sample, r.Sample-2)
	}
	scores, err := m.Transform(ctx, sample, TransformOptions{Threads: opts.Threads})
	if err != nil {
		return nil, err
	}
	for i := range sample.Rows {
		if err := m.linear.Steps.Row(nil, sample.Row(i), i); err != nil {
			return nil, err
		}
		floats.Div(sample.Row(i), m.linear.Scale)
	}
	for k := 2; k < m.K(); k *= 2 {
		r.K = append(r.K, k)
	}
	r.K = append(r.K, m.K())
	var reduced []*matrix.Dense[float64]
	for _, k := range r.K {
		reduced = append(reduced, unitRows(scores.Slice(0, scores.Rows, 0, k).Clone(), r.Metric == MetricCosine || m.linear.UnitOutput))
	}
	if r.Share, err = neighbors.Kept(ctx, opts.Threads, unitRows(sample, r.Metric == MetricCosine), reduced, r.Queries, r.Neighbors); err != nil {
		return nil, err
	}
	return r, nil
}

// unitRows brings the rows to length 1 if asked, after which Euclidean distance
// ranks them as the cosine does.
func unitRows(x *matrix.Dense[float64], asked bool) *matrix.Dense[float64] {
	for i := 0; asked && i < x.Rows; i++ {
		steps.Unit(x.Row(i))
	}
	return x
}

// sampleRows draws up to size complete rows, each with the same chance and in
// random order, by reservoir sampling.
func (m *Model) sampleRows(ctx context.Context, stream matrix.Stream, size int, seed uint64) (*matrix.Dense[float64], error) {
	data, err := dataset.Open(ctx, stream)
	if err != nil {
		return nil, err
	}
	binding, err := fitted.Bind(m.linear.Input, data.Schema())
	if err != nil {
		return nil, err
	}
	cols, random, seen := binding.Cols, rand.New(rand.NewPCG(seed, 3)), 0
	var kept [][]float64
	err = data.Each(ctx, dataset.Segments{Threads: 1}, func(_ int, b matrix.Block, _ int) (err error) {
		if b.Values, err = binding.Values(b.Values); err != nil {
			return err
		}
		for i := range b.Len() {
			if column, _ := dataset.NonFinite(b.Values, i); column >= 0 {
				continue
			}
			seen++
			at := random.IntN(seen)
			if len(kept) < size {
				at, kept = len(kept), append(kept, make([]float64, cols))
			}
			if at < size {
				b.Values.CopyRow(kept[at], i)
			}
		}
		return nil
	}, nil)
	random.Shuffle(len(kept), func(a, b int) { kept[a], kept[b] = kept[b], kept[a] })
	return matrix.NewDense(len(kept), cols, slices.Concat(kept...)), err
}
