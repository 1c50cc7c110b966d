package pca

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/analysis/neighbors"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/run"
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

func (o RecallOptions) size(cols int) int {
	return cmp.Or(o.Sample, max(200, min(10_000, 50_000_000/cols)))
}

// Need returns about how many bytes [Model.Recall] needs for a model of k
// components and so many columns.
func (o RecallOptions) Need(k, cols int) float64 {
	size, coordinates := o.size(cols), cols+4*k // the scores, and their cuts at powers of two
	search := neighbors.Memory(min(size, maxQueries), min(cmp.Or(o.Neighbors, 10), size), coordinates, bits.Len(uint(k))+1)
	return search + 8*float64(size) + 2*8*float64(min(size, recallRows(cols)))*float64(coordinates) + convention.WorkMemory(k, cols)
}

// recallRows returns how many rows of a sample are searched at a time.
func recallRows(cols int) int { return max(24, min(1024, (1<<18)/cols)) }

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
// A large sample is kept in a temporary file.
func (m *Model) Recall(ctx context.Context, stream matrix.Stream, opts RecallOptions) (*Recall, error) {
	_, cols := m.Dims()
	r := &Recall{Neighbors: cmp.Or(opts.Neighbors, 10), Metric: cmp.Or(opts.Metric, MetricCosine)}
	if err := convention.CheckChoice("Metric", r.Metric, MetricCosine, MetricEuclidean); err != nil {
		return nil, err
	}
	for k := 2; k < m.K(); k *= 2 {
		r.K = append(r.K, k)
	}
	r.K = append(r.K, m.K())
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	data, err := dataset.Open(ctx, stream)
	if err != nil {
		return nil, err
	}
	opts.Sample = min(opts.size(cols), cmp.Or(data.Schema().Rows, math.MaxInt))
	if err := run.Check(ctx, "measuring the recall", opts.Need(m.K(), cols)); err != nil {
		return nil, err
	}
	drawn := &sample{cols: cols}
	defer drawn.rows.Close()
	if err := drawn.draw(ctx, m, data, opts.Sample, opts.Seed); err != nil {
		return nil, err
	}
	if r.Sample, r.Queries = len(drawn.places), min(len(drawn.places), maxQueries); r.Neighbors < 1 || r.Neighbors >= r.Sample-1 {
		return nil, matrix.OptionErrorf("Neighbors", "%d is out of range; a sample of %d rows allows 1 to %d", r.Neighbors, r.Sample, r.Sample-2)
	}
	queries, err := m.spaces(ctx, drawn, 0, r.Queries, r, opts.Threads)
	if err != nil {
		return nil, err
	}
	search, step := neighbors.New(queries, r.Neighbors), recallRows(cols)
	for from := 0; from < r.Sample; from += step {
		points, err := m.spaces(ctx, drawn, from, min(from+step, r.Sample), r, opts.Threads)
		if err == nil {
			err = search.Add(ctx, opts.Threads, points)
		}
		if err != nil {
			return nil, err
		}
	}
	r.Share = search.Kept()
	return r, nil
}

// spaces returns some rows of a sample as the data has them, and as each number
// of scores does.
func (m *Model) spaces(ctx context.Context, s *sample, from, to int, r *Recall, threads int) ([]*matrix.Dense[float64], error) {
	x, err := s.read(from, to)
	if err != nil {
		return nil, err
	}
	scores, err := m.Transform(ctx, x, TransformOptions{Threads: run.Workers(ctx, threads, 24*8*float64(x.Cols))})
	if err != nil {
		return nil, err
	}
	for i := range x.Rows {
		if err := m.linear.Steps.Row(nil, x.Row(i), i); err != nil {
			return nil, err
		}
		floats.Div(x.Row(i), m.linear.Scale)
	}
	spaces := []*matrix.Dense[float64]{unitRows(x, r.Metric == MetricCosine)}
	for _, k := range r.K {
		spaces = append(spaces, unitRows(scores.Slice(0, scores.Rows, 0, k).Clone(), r.Metric == MetricCosine || m.linear.UnitOutput))
	}
	return spaces, nil
}

// unitRows brings the rows to length 1 if asked, after which Euclidean distance
// ranks them as the cosine does.
func unitRows(x *matrix.Dense[float64], asked bool) *matrix.Dense[float64] {
	for i := 0; asked && i < x.Rows; i++ {
		steps.Unit(x.Row(i))
	}
	return x
}

// sample is rows in random order.
type sample struct {
	cols   int
	rows   scratch.Store // every row that was ever in the sample
	places []int64       // where those that stayed are
}

// draw takes up to size complete rows, each with the same chance, by reservoir sampling.
func (s *sample) draw(ctx context.Context, m *Model, data *dataset.Set, size int, seed uint64) error {
	binding, err := fitted.Bind(m.linear.Input, data.Schema())
	if err != nil {
		return err
	}
	random, seen, row := rand.New(rand.NewPCG(seed, 3)), 0, make([]float64, s.cols)
	s.places = make([]int64, 0, max(size, 0))
	err = data.Each(ctx, dataset.Segments{Threads: 1}, func(_ int, b matrix.Block, _ int) (err error) {
		if b.Values, err = binding.Values(b.Values); err != nil {
			return err
		}
		for i := 0; i < b.Len() && err == nil; i++ {
			if column, _ := dataset.NonFinite(b.Values, i); column >= 0 {
				continue
			}
			seen++
			at := random.IntN(seen)
			if len(s.places) < size {
				at, s.places = len(s.places), append(s.places, 0)
			}
			if at < size {
				b.Values.CopyRow(row, i)
				s.places[at] = s.rows.Size()
				_, err = s.rows.Write(scratch.Bytes(row))
			}
		}
		return err
	}, nil)
	random.Shuffle(len(s.places), func(a, b int) { s.places[a], s.places[b] = s.places[b], s.places[a] })
	return cmp.Or(err, s.rows.Finish())
}

func (s *sample) read(from, to int) (*matrix.Dense[float64], error) {
	x := matrix.NewDense[float64](to-from, s.cols, nil)
	for i, place := range s.places[from:to] {
		if n, err := s.rows.ReadAt(scratch.Bytes(x.Row(i)), place); n < 8*s.cols {
			return nil, fmt.Errorf("cannot read the temporary copy of the sample: %w", err)
		}
	}
	return x, nil
}
