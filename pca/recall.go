package pca

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/analysis/neighbors"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/dataset/scratch"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/encoder"
	"github.com/eckart-go/eckart/internal/fitted/stage"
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

func (m Metric) check() error {
	return convention.CheckChoice("Metric", m, MetricCosine, MetricEuclidean)
}

func (m Metric) cosine() bool { return m != MetricEuclidean }

// RecallOptions configure [Model.Recall].
type RecallOptions struct {
	Neighbors int    // how many neighbours of each row; the default is 10
	Metric    Metric // the default is MetricCosine
	// Sample is how many rows are drawn to search among. The default is 10,000,
	// or fewer if that would be over 50 million values.
	Sample  int
	Seed    uint64
	Threads int // 0 for every processor
	// Index, if not nil, is the model whose scores an index holds; see [Recall.Index].
	Index  *Model
	Values matrix.Values // as in [TransformOptions]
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
	// Unquantized is the share that a quantized model would keep without its codes.
	Unquantized *float64 `json:"unquantized,omitempty"`
	// Index is for the sample as the model RecallOptions.Index scores it. Of the
	// neighbours that this model's own queries find there, it is the share that
	// those of the measured model find too.
	Index *float64 `json:"old_index,omitempty"`
}

// maxQueries gives shares with a standard error of about half a percent.
const maxQueries = 1000

// Recall draws a sample of a stream's complete rows, and compares their
// neighbours in the data, after preprocessing and scaling but not centring, with
// those in the scores: for the model's K and, unless it is aligned or quantized,
// for the powers of two below it. Bits are compared by their Hamming distance.
// A neighbour counts as kept if it is as near as the true ones, so ties cost nothing.
// The rows need not be those of the fit. A large sample is kept in a temporary file.
func (m *Model) Recall(ctx context.Context, stream matrix.Stream, opts RecallOptions) (*Recall, error) {
	return RecallOf(ctx, m, stream, opts)
}

// Encoder is a model of any kind that gives rows their scores.
type Encoder interface {
	Contract() matrix.Contract
	Transform(ctx context.Context, x matrix.Matrix, opts TransformOptions) (*matrix.Dense[float64], error)
}

// RecallOf is [Model.Recall] for any linear model, or an autoencoder.
func RecallOf(ctx context.Context, m Encoder, stream matrix.Stream, opts RecallOptions) (*Recall, error) {
	e, ok := encoder.Of(m)
	if !ok {
		return nil, matrix.OptionErrorf("Neighbors", "it is for a linear model or an autoencoder")
	}
	if err := opts.Metric.check(); err != nil {
		return nil, err
	}
	c := m.Contract()
	r := &Recall{Neighbors: cmp.Or(opts.Neighbors, 10), Metric: cmp.Or(opts.Metric, MetricCosine)}
	for k := 2; e.Ordered && k < len(c.Scores); k *= 2 {
		r.K = append(r.K, k)
	}
	r.K = append(r.K, len(c.Scores))
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	data, err := dataset.Open(ctx, fitted.Whole(c, stream))
	if err != nil {
		return nil, err
	}
	opts.Sample = min(opts.size(c.Cols), cmp.Or(data.Schema().Rows, math.MaxInt))
	if err := run.Check(ctx, "measuring the recall", opts.Need(len(c.Scores), c.Cols)); err != nil {
		return nil, err
	}
	drawn := &sample{cols: c.Cols, steps: e.Steps}
	defer drawn.rows.Close()
	if drawn.inspect, err = steps.Expect(c, opts.Values, data.Schema()); err != nil {
		return nil, err
	}
	if err := drawn.draw(ctx, c, data, opts.Sample, rand.New(rand.NewPCG(opts.Seed, 3))); err != nil {
		return nil, err
	}
	if r.Sample, r.Queries = len(drawn.places), min(len(drawn.places), maxQueries); r.Neighbors < 1 || r.Neighbors >= r.Sample-1 {
		return nil, matrix.OptionErrorf("Neighbors", "%d is out of range; a sample of %d rows allows 1 to %d", r.Neighbors, r.Sample, r.Sample-2)
	}
	j := judge{drawn, r, c.Names, e.UnitOutput, run.Workers(ctx, opts.Threads, 24*8*float64(c.Cols))}
	models := []Encoder{m}
	if quantized, ok := m.(*Model); ok && c.Codes != "" {
		models = append(models, quantized.withStage(stage.Spec{Rotation: quantized.stage.Rotation, Shift: quantized.stage.Shift}, stageMeta{}))
	}
	r.Share, err = kept(ctx, r.Sample, r.Neighbors, c.Cols, opts.Threads, func(from, to int, _ bool) ([]*matrix.Dense[float64], error) {
		x, spaces, err := j.scores(ctx, from, to, r.K, models...)
		if err == nil {
			x, err = trueSpace(e, x, r.Metric)
		}
		return slices.Insert(spaces, 0, x), err
	})
	if err == nil && len(models) > 1 {
		r.Share, r.Unquantized = r.Share[:1], &r.Share[1]
	}
	if err == nil && opts.Index != nil {
		r.Index, err = j.inIndex(ctx, m, opts)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// kept returns the share of each query's neighbours that every space but the first
// keeps. Spaces gives some of a sample's rows in them all, as queries or as points.
func kept(ctx context.Context, rows, n, cols, threads int, spaces func(from, to int, queries bool) ([]*matrix.Dense[float64], error)) ([]float64, error) {
	queries, err := spaces(0, min(rows, maxQueries), true)
	if err != nil {
		return nil, err
	}
	search, step := neighbors.New(queries, n), recallRows(cols)
	for from := 0; from < rows; from += step {
		points, err := spaces(from, min(from+step, rows), false)
		if err == nil {
			err = search.Add(ctx, threads, points)
		}
		if err != nil {
			return nil, err
		}
	}
	return search.Kept(), nil
}

// judge scores a sample for a search.
type judge struct {
	*sample
	recall  *Recall
	names   []string
	unit    bool // the scores have length 1
	threads int
}

// scores returns some rows, and each model's first scores for them, at each number.
func (j judge) scores(ctx context.Context, from, to int, ks []int, models ...Encoder) (x *matrix.Dense[float64], spaces []*matrix.Dense[float64], err error) {
	if x, err = j.read(from, to); err != nil {
		return nil, nil, err
	}
	for _, m := range models {
		scores, err := m.Transform(ctx, matrix.Table{Block: matrix.Block{Values: x}, Names: j.names}, TransformOptions{Threads: j.threads})
		if err != nil {
			return nil, nil, err
		}
		// Between rows of bits, the squared distance is Hamming's.
		codes := m.Contract().Codes
		unit := j.recall.Metric.cosine() && codes != matrix.CodesBit || j.unit && codes == ""
		for _, k := range ks {
			spaces = append(spaces, unitRows(scores.Slice(0, scores.Rows, 0, k).Clone(), unit))
		}
	}
	return x, spaces, nil
}

// inIndex returns the share of the answers of an old index that m's queries get too.
func (j judge) inIndex(ctx context.Context, m Encoder, opts RecallOptions) (*float64, error) {
	now, was := m.Contract(), opts.Index.Contract()
	if len(now.Scores) != len(was.Scores) || now.Codes != was.Codes {
		return nil, matrix.OptionErrorf("Index", "its model gives another number or kind of scores")
	}
	shares, err := kept(ctx, j.recall.Sample, j.recall.Neighbors, j.cols, opts.Threads, func(from, to int, queries bool) ([]*matrix.Dense[float64], error) {
		models := []Encoder{opts.Index, opts.Index}
		if queries {
			models[1] = m
		}
		_, spaces, err := j.scores(ctx, from, to, []int{len(now.Scores)}, models...)
		return spaces, err
	})
	if err != nil {
		return nil, err
	}
	return &shares[0], nil
}

// trueSpace returns rows as their true neighbours are found. It may change x.
func trueSpace(e encoder.Encoder, x *matrix.Dense[float64], metric Metric) (*matrix.Dense[float64], error) {
	changed, err := e.Steps.Apply(1, x, 0)
	if err != nil {
		return nil, err
	}
	x = changed.(*matrix.Dense[float64]) // as x is
	for i := range x.Rows {
		floats.Div(x.Row(i), e.Scale)
	}
	return unitRows(x, metric.cosine()), nil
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
	steps  steps.List    // whose filters its rows pass
	rows   scratch.Store // every row that was ever in the sample
	places []int64       // where those that stayed are

	inspect func(first matrix.Matrix) error // may stop at the first rows, unless it is nil
}

// draw takes up to size complete rows, each with the same chance, by reservoir sampling.
func (s *sample) draw(ctx context.Context, c matrix.Contract, data *dataset.Set, size int, random *rand.Rand) error {
	if c.Variants != nil { // whose complete rows are few, and no fair sample
		return &matrix.ShapeError{Problem: "codes and recall are for a search index, and do not apply to genotypes; leave them out"}
	}
	binding, err := fitted.Bind(c, data.Schema())
	if err != nil {
		return err
	}
	seen, row, filter := 0, make([]float64, s.cols), s.steps.Compile().NewWork()
	s.places = make([]int64, 0, max(size, 0))
	err = data.Each(ctx, dataset.Segments{Threads: 1}, func(_ int, b matrix.Block, first int) (err error) {
		if b.Values, err = binding.Values(b.Values); err != nil {
			return err
		}
		b.Values = steps.SampleOf(b.Values).Matrix
		if first == 0 && s.inspect != nil {
			err = s.inspect(b.Values)
		}
		for i := 0; i < b.Len() && err == nil; i++ {
			if column, _ := dataset.NonFinite(b.Values, i); column >= 0 || filter.LeavesOut(b.Values, i) {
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
