package pca

import (
	"cmp"
	"context"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/encoder"
	"github.com/eckart-go/eckart/internal/fitted/linear"
	"github.com/eckart-go/eckart/internal/fitted/stage"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/matrix"
)

// QuantizeOptions configure [Model.Quantize].
type QuantizeOptions struct {
	Codes   matrix.Codes
	Metric  Metric // by which neighbours are to be kept; the default is MetricCosine
	Seed    uint64
	Threads int // 0 for every processor
}

// Need returns about how many bytes [Model.Quantize] needs for a model of k
// components and so many columns.
func (o QuantizeOptions) Need(k, cols int) float64 {
	search := RecallOptions{}
	return search.Need(k, cols) + 2*8*float64(search.size(cols)+2*k)*float64(k) + stage.Memory(k, cols)
}

// Quantization says how a model's scores become codes.
type Quantization struct {
	Codes matrix.Codes `json:"codes"`
	// Rotated says that the scores are first rotated at random, which gives each
	// about the same variance.
	Rotated bool `json:"rotated"`
	// Sample is how many rows calibrated the codes. It is 0 if there were none, and
	// normal ones with the model's variances stood in.
	Sample int `json:"sample"`
}

// Quantization returns nil unless the model quantizes its scores.
func (m *Model) Quantization() *Quantization {
	if m.stage == nil || m.stage.Quantization == nil {
		return nil
	}
	return new(*m.stage.Quantization)
}

// CheckCodes reports codes other than those that a model has, if it has any. A
// model that is aligned to this one gets the same.
func (m *Model) CheckCodes(codes matrix.Codes) error {
	if q := m.Quantization(); q != nil && codes != "" && codes != q.Codes {
		return matrix.OptionErrorf("Quantize", "the index holds %s codes, which cannot be compared with %s; leave it out, or fit without Options.Align and encode every row again", q.Codes, codes)
	}
	return convention.CheckChoice("Quantize", codes, matrix.CodesInt8, matrix.CodesBit)
}

// worthRotating is the least gain in the share of kept neighbours that is not
// chance: about twice its standard error.
const worthRotating = 0.01

// Quantize returns the model whose scores are codes. It calibrates them on a sample
// of a stream's rows, and rotates the scores first if more neighbours survive in
// the sample that way. An aligned model is not rotated, as it has to stay aligned,
// and one that has these codes already is returned as it is.
//
// The stream may be nil, as after [FitSummary]. Normal rows with the model's
// variances then stand in, and bits are always rotated.
func (m *Model) Quantize(ctx context.Context, stream matrix.Stream, opts QuantizeOptions) (*Model, error) {
	switch err := cmp.Or(m.CheckCodes(opts.Codes), opts.Metric.check()); {
	case err != nil:
		return nil, err
	case opts.Codes == "" || m.Quantization() != nil:
		return m, nil
	case m.noMeans:
		return nil, errNoMeans
	}
	k, cols := m.Components().Dims()
	if err := run.Check(ctx, "calibrating the codes", opts.Need(k, cols)); err != nil {
		return nil, err
	}
	if err := run.Take(ctx, "calibrating the codes", stage.Memory(k, cols)); err != nil {
		return nil, err
	}
	ctx = run.Begin(ctx, 0)
	defer run.End(ctx)
	// The streams differ from that of Recall, which so judges the choice on other queries.
	random := rand.New(rand.NewPCG(opts.Seed, 4))
	t, err := m.newTrial(ctx, stream, random, opts)
	if err != nil {
		return nil, err
	}
	defer t.close()
	specs, meta := []stage.Spec{{Rotation: dense.Identity(k, k), Shift: make([]float64, k)}}, stageMeta{}
	if m.stage != nil {
		specs[0], meta = m.stage.Spec, m.stage.stageMeta
	} else if k > 1 && t.scores.Rows > 2*trialNeighbors {
		rotation, _ := dense.QR(opts.Threads, normals(k, k, random))
		specs = append(specs, stage.Spec{Rotation: rotation, Shift: specs[0].Shift})
	}
	for i, spec := range specs {
		specs[i].Quantizer = stage.Calibrate(opts.Codes, m.finished(spec, t.scores, opts.Threads), !m.facts.Center && stream != nil)
	}
	best, err := m.bestOf(ctx, t, specs, opts)
	if err != nil {
		return nil, err
	}
	meta.Quantization = &Quantization{Codes: opts.Codes, Rotated: best > 0, Sample: t.scores.Rows}
	quantized := m.withStage(specs[best], meta)
	if stream == nil {
		meta.Quantization.Sample = 0
		quantized.facts.Add(matrix.Decision.Remark("codes-from-variances", "a summary holds no rows, so the codes are calibrated for normal ones with the same variances, and whether a rotation helps is not measured"))
	}
	if m.stage != nil {
		quantized.facts.Add(matrix.Warning.Remark("index-not-quantized", "the old model's scores are not quantized, so these codes have its axes, but cannot be compared with its scores as they are"))
	}
	return quantized, nil
}

const trialNeighbors = 10

// bestOf returns which spec keeps the most neighbours. The first has the benefit of the doubt.
func (m *Model) bestOf(ctx context.Context, t *trial, specs []stage.Spec, opts QuantizeOptions) (int, error) {
	switch {
	case len(specs) == 1 || t.truth == nil && opts.Codes == matrix.CodesInt8:
		return 0, nil
	case t.truth == nil: // where it helps bits, it does so by far more than it harms them elsewhere
		return 1, nil
	}
	shares, err := kept(ctx, t.scores.Rows, trialNeighbors, m.linear.Input.Cols, opts.Threads, func(from, to int, _ bool) (spaces []*matrix.Dense[float64], err error) {
		truth, err := t.truth(from, to)
		spaces = append(spaces, truth)
		for _, spec := range specs {
			codes := m.finished(spec, t.scores.Slice(from, to, 0, m.K()), opts.Threads)
			spaces = append(spaces, unitRows(codes, opts.Metric.cosine() && opts.Codes != matrix.CodesBit))
		}
		return spaces, err
	})
	if err != nil || shares[1] < shares[0]+worthRotating {
		return 0, err
	}
	return 1, nil
}

// finished returns what a spec makes of the principal scores.
func (m *Model) finished(spec stage.Spec, scores *matrix.Dense[float64], threads int) *matrix.Dense[float64] {
	out := blas.Product(threads, blas.N, blas.N, scores, spec.Rotation)
	for i := range out.Rows {
		stage.Finish(spec, m.linear.UnitOutput, out.Row(i))
	}
	return out
}

// trial is the rows on which codes are tried.
type trial struct {
	scores *matrix.Dense[float64] // the principal ones, not brought to length 1
	truth  func(from, to int) (*matrix.Dense[float64], error)
	close  func()
}

func (m *Model) newTrial(ctx context.Context, stream matrix.Stream, random *rand.Rand, opts QuantizeOptions) (*trial, error) {
	cols := m.linear.Input.Cols
	size := RecallOptions{}.size(cols)
	if stream == nil {
		return m.normalTrial(size, random), nil
	}
	data, err := dataset.Open(ctx, fitted.Whole(m.linear.Input, stream))
	if err != nil {
		return nil, err
	}
	drawn := &sample{cols: cols, steps: m.linear.Steps}
	err = drawn.draw(ctx, m.linear.Input, data, min(size, cmp.Or(data.Schema().Rows, size)), random)
	if err == nil && len(drawn.places) == 0 {
		err = matrix.OptionErrorf("Quantize", "it calibrates on complete rows, and there are none")
	}
	e := encoder.Linear(m.linear.Spec)
	t := &trial{scores: matrix.NewDense[float64](len(drawn.places), m.K(), nil), close: func() { drawn.rows.Close() }}
	t.truth = func(from, to int) (*matrix.Dense[float64], error) {
		x, err := drawn.read(from, to)
		if err != nil {
			return nil, err
		}
		return trueSpace(e, x, opts.Metric)
	}
	spec := m.linear.Spec
	spec.UnitOutput = false
	plain := linear.New(spec)
	for from, step := 0, recallRows(cols); from < t.scores.Rows && err == nil; from += step {
		var x *matrix.Dense[float64]
		if x, err = drawn.read(from, min(from+step, t.scores.Rows)); err == nil {
			x, err = plain.Transform(ctx, run.Workers(ctx, opts.Threads, 24*8*float64(cols)), x, nil)
		}
		if err == nil {
			copy(t.scores.Data[from*m.K():], x.Data)
		}
	}
	if err != nil {
		t.close()
	}
	return t, err
}

// normalTrial makes up scores with the model's variances. It has no true neighbours.
func (m *Model) normalTrial(size int, random *rand.Rand) *trial {
	t := &trial{scores: normals(size, m.K(), random), close: func() {}}
	deviations := m.deviations()
	floats.Mul(deviations, m.gains())
	for i := range size {
		floats.Mul(t.scores.Row(i), deviations)
	}
	return t
}

func normals(rows, cols int, random *rand.Rand) *matrix.Dense[float64] {
	x := matrix.NewDense[float64](rows, cols, nil)
	for i := range x.Data {
		x.Data[i] = random.NormFloat64()
	}
	return x
}
