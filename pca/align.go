package pca

import (
	"context"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/fitted/stage"
	"github.com/eckart-go/eckart/internal/fitted/steps"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/matrix"
)

// Alignment says how far a model's scores are from those of the model that it was
// aligned to. Each figure is a root mean square distance over the rows of the new
// fit, as a share of the spread of their old scores, before UnitOutput and any quantizer.
type Alignment struct {
	// Drift is what remains, because the two models keep other directions.
	Drift float64 `json:"drift"`
	// Unaligned is what it would be without the alignment, and MeanShift the part
	// of that which is due to the mean.
	Unaligned float64 `json:"unaligned"`
	MeanShift float64 `json:"mean_shift"`
	// Bound says that Drift is an upper bound, as the fit did not keep its Covariance.
	Bound bool `json:"bound"`
}

// Alignment returns nil unless the model came from [Model.Align].
func (m *Model) Alignment() *Alignment {
	if m.stage == nil || m.stage.Alignment == nil {
		return nil
	}
	return new(*m.stage.Alignment)
}

// switches returns the options, beside K and the steps, that give scores their meaning.
func (o *Options) switches() []optionSwitch {
	return []optionSwitch{{"NoCenter", &o.NoCenter}, {"Scale", &o.Scale}, {"Whiten", &o.Whiten}, {"UnitOutput", &o.UnitOutput}}
}

type optionSwitch struct {
	name string
	on   *bool
}

// exactColumns is the most columns whose covariance is kept just to measure a drift.
const exactColumns = 4096

// Like completes the options of a fit that is to be aligned to an old model. It
// takes from that model its K, its preprocessing and the switches that it had on,
// and says so in a remark. Options that contradict the model are an error.
func (o Options) Like(old *Model) (Options, []matrix.Remark, error) {
	switch {
	case o.Variance != 0 || o.Choose != "":
		return o, nil, matrix.OptionErrorf("Align", "the old index has %s for each row, so no rule can choose their number; leave out Options.Variance and Options.Choose", run.Counted(old.K(), "score"))
	case o.Matrix.relates() || old.noMeans:
		return o, nil, errNoMeans
	}
	was := old.Options()
	var taken []string
	if o.K == 0 {
		o.K, taken = was.K, append(taken, run.Counted(was.K, "component"))
	}
	if names := old.Contract().Steps; steps.Select(o.Preprocess) == nil && len(names) > 0 {
		was.Preprocess.Values = o.Preprocess.Values
		o.Preprocess, taken = was.Preprocess, append(taken, names...)
	}
	for i, s := range o.switches() {
		if !*s.on && *was.switches()[i].on {
			*s.on, taken = true, append(taken, "Options."+s.name)
		}
	}
	o.Covariance = o.Covariance || old.Components().Cols <= exactColumns
	if err := o.checkLike(old); err != nil || taken == nil {
		return o, nil, err
	}
	return o, []matrix.Remark{matrix.Decision.Remark("options-inherited", "as in the old model: %s", strings.Join(taken, ", "))}, nil
}

// checkLike reports options under which scores mean something else than an old model's.
func (o Options) checkLike(old *Model) error {
	const cure = "or fit without Options.Align and encode every row again"
	was := old.Options()
	if o.K != was.K {
		return matrix.OptionErrorf("Align", "the old index has %s for each row, not %d; give Options.K %d, %s", run.Counted(was.K, "score"), o.K, was.K, cure)
	}
	asked := steps.Select(o.Preprocess).Preprocess()
	if asked.CLR && asked.Pseudocount == 0 { // the fit settles it
		asked.Pseudocount = was.Preprocess.Pseudocount
	}
	if asked != was.Preprocess {
		return matrix.OptionErrorf("Align", "the old model has other preprocessing, namely %q; give the rows the same, %s", old.Contract().Steps, cure)
	}
	for i, s := range o.switches() {
		if *s.on != *was.switches()[i].on {
			return matrix.OptionErrorf("Align", "the old model was fitted %s Options.%s; do likewise, %s", map[bool]string{false: "with", true: "without"}[*s.on], s.name, cure)
		}
	}
	return nil
}

var bothSides = dense.SVDOptions{Left: true, Right: true}

// AlignNeed returns about how many bytes it takes to align a model to this one.
func (m *Model) AlignNeed() float64 {
	k, cols := m.Components().Dims()
	return stage.Memory(k, cols) + 8*float64(k)*float64(3*cols+2*k) + dense.SVDMemory(k, k, k, bothSides)
}

// heavyDrift is the drift from which a search of the old index suffers badly.
const heavyDrift = 0.25

// Align returns the model whose scores are m's, rotated and shifted to lie as near
// as they can to those of an old model, over the rows of m's fit. They can then join
// the old ones in an index. Distances between m's scores stay as they are, but for
// UnitOutput, which follows the shift. If the old model quantizes, the new one does so
// in the same way.
//
// The models need the same columns, in any order if they are named, and the same
// options; see [Options.Like]. Align needs no rows, so it also follows [FitSummary].
func (m *Model) Align(ctx context.Context, old *Model) (*Model, error) {
	if m.noMeans || old.noMeans {
		return nil, errNoMeans
	}
	if err := m.Options().checkLike(old); err != nil {
		return nil, err
	}
	if err := run.Check(ctx, "aligning", old.AlignNeed()); err != nil {
		return nil, err
	}
	if err := run.Take(ctx, "aligning", stage.Memory(m.Components().Dims())); err != nil {
		return nil, err
	}
	weights, shift, err := m.oldScores(old)
	if err != nil {
		return nil, err
	}
	// With x a standardized row, the old scores are x weightsᵀ + shift and the new ones
	// x Vᵀ diag(gain). As the rows of V are eigenvectors of x's covariance, the two have
	// the cross-covariance diag(gain λ) V weightsᵀ, whose orthogonal polar factor is the
	// rotation of least squares (Schönemann, 1966).
	overlap := blas.Product(0, blas.N, blas.T, m.Components(), weights)
	cross, deviations, gains := overlap.Clone(), m.deviations(), m.gains()
	for i, deviation := range deviations {
		if deviation > 0 {
			blas.Scale(gains[i]*deviation*(deviation/deviations[0]), cross.Row(i))
		} else {
			clear(cross.Row(i))
		}
	}
	_, left, right, err := dense.SVD(ctx, cross, bothSides)
	if err != nil {
		return nil, err
	}
	spec := stage.Spec{Rotation: blas.Product(0, blas.T, blas.N, left, right), Shift: shift}
	meta := stageMeta{Alignment: m.drift(weights, overlap, spec)}
	if q := old.Quantization(); q != nil {
		spec.Quantizer, meta.Quantization = old.stage.Quantizer, q
	}
	aligned := m.withStage(spec, meta)
	if spec.Codes != "" {
		aligned.facts.Add(matrix.Decision.Remark("quantizer-inherited", "the scores get the old model's %s codes, with its calibration", spec.Codes))
	}
	if m.linear.Input.Names == nil != (old.linear.Input.Names == nil) {
		aligned.facts.Add(matrix.Decision.Remark("matched-by-position", "only one of the two fits has names for its columns, so they are taken to be the same, in order"))
	}
	if drift := meta.Alignment.Drift; drift > heavyDrift {
		aligned.facts.Add(matrix.Warning.Remark("drift-large",
			"even aligned, the scores are %.0f%% of their spread away from the old ones, so a search among both will miss neighbours; encode every row again with one model", 100*drift))
	}
	return aligned, nil
}

func (m *Model) gains() []float64 {
	if m.linear.Gain == nil {
		return slices.Repeat([]float64{1}, m.K())
	}
	return m.linear.Gain
}

// deviations returns the standard deviation along each component.
func (m *Model) deviations() []float64 {
	deviations := m.SingularValues()
	blas.Scale(1/math.Sqrt(m.facts.Count-m.facts.DDOF), deviations)
	return deviations
}

// oldScores returns an old model as a map of m's standardized rows: its scores
// are x weightsᵀ + shift.
func (m *Model) oldScores(old *Model) (weights *matrix.Dense[float64], shift []float64, err error) {
	places, err := m.matchOld(old)
	if err != nil {
		return nil, nil, err
	}
	e := old.encoder()
	layer := e.Layers[0]
	weights, shift = matrix.NewDense[float64](m.K(), len(places), nil), make([]float64, m.K())
	copy(shift, layer.Bias)
	for i := range shift {
		gain := 1.0
		if layer.Gain != nil {
			gain = layer.Gain[i]
		}
		for j, at := range places {
			weight := gain * layer.Weights.At(i, at)
			weights.Row(i)[j] = weight * (m.linear.Scale[j] / e.Scale[at])
			shift[i] += weight * ((m.linear.Mean[j] - e.Mean[at]) / e.Scale[at])
		}
	}
	if size := blas.Norm(weights.Data) + blas.Norm(shift); size*0 != 0 {
		return nil, nil, matrix.OptionErrorf("Align", "the old model's scores for these rows are beyond the range of float64; are they in the same units?")
	}
	return weights, shift, nil
}

// matchOld returns where each of m's columns is among an old model's.
func (m *Model) matchOld(old *Model) ([]int, error) {
	const cure = "choose the same with Options.Columns, or fit without Options.Align and encode every row again"
	now, was := m.linear.Input, old.linear.Input
	places := columns.Count(m.Components().Cols)
	var err error
	if now.Names, err = fitted.NumberLike(was, now.Names, now.Genes); err != nil {
		return nil, err
	}
	if now.Names != nil && was.Names != nil && !slices.Equal(now.Names, was.Names) {
		var unclear error
		if places, unclear = columns.Pair(now.Names, was.Names, false); unclear != nil {
			return nil, unclear
		}
		if added := columns.Unpaired(now.Names, places); added != nil {
			return nil, matrix.OptionErrorf("Align", "the old model lacks the columns %s; %s", columns.List(added), cure)
		}
		if lost := columns.Unpaired(was.Names, columns.Invert(places, was.Cols)); lost != nil {
			return nil, matrix.OptionErrorf("Align", "the old model also has the columns %s; %s", columns.List(lost), cure)
		}
	}
	switch {
	case now.Cols != was.Cols:
		return nil, matrix.OptionErrorf("Align", "the old model has %d columns, and these rows have %d; %s", was.Cols, now.Cols, cure)
	case (now.Variants != nil || was.Variants != nil) && !slices.Equal(now.Variants, columns.Pick(was.Variants, places)):
		return nil, matrix.OptionErrorf("Align", "the old model's variants have other sites or alleles; transform the new samples with it, which matches them")
	case now.IndexBase != was.IndexBase && now.IndexBase != "" && was.IndexBase != "", now.Pixels != was.Pixels && now.Pixels.Bits > 0 && was.Pixels.Bits > 0:
		return nil, matrix.OptionErrorf("Align", "the old model's rows had another base for their indices, or another size or depth of picture; read these alike")
	case !reflect.DeepEqual(m.linear.Steps, old.linear.Steps) || len(m.linear.Steps.Arrays()) > 0 && !slices.IsSorted(places):
		return nil, matrix.OptionErrorf("Align", "the preprocessing %q learnt something else from these rows than from the old ones, and no rotation makes up for that; "+
			"keep the old model, or encode every row again", now.Steps)
	case now.Kept != nil: // the same columns, in the same order
		return columns.Count(len(now.Kept)), nil
	}
	return places, nil
}

// drift measures a spec that aligns m to the old scores x weightsᵀ + spec.Shift.
// Overlap is V weightsᵀ. It destroys weights.
func (m *Model) drift(weights, overlap *matrix.Dense[float64], spec stage.Spec) *Alignment {
	// What the old scores take from outside the new components, no rotation can give.
	blas.Gemm(0, blas.T, blas.N, -1, overlap, m.Components(), 1, weights)
	deviations, gains, a := m.deviations(), m.gains(), &Alignment{Bound: m.covariance == nil}
	var outside float64
	if a.Bound {
		next := min(deviations[m.K()-1], math.Sqrt(m.facts.Tail[0]*m.facts.TotalVariance))
		if len(m.rest) > 0 {
			next = math.Sqrt(m.facts.variance(m.rest[0]))
		}
		outside = next * blas.Norm(weights.Data)
	} else {
		outside = math.Sqrt(max(0, blas.Dot(blas.Product(0, blas.N, blas.N, weights, m.covariance).Data, weights.Data)))
	}
	spread, aligned, unaligned := outside, outside, outside
	for i, deviation := range deviations {
		row := overlap.Row(i)
		spread = math.Hypot(spread, deviation*blas.Norm(row))
		row[i] -= gains[i]
		unaligned = math.Hypot(unaligned, deviation*blas.Norm(row))
		row[i] += gains[i]
		blas.Axpy(-gains[i], spec.Rotation.Row(i), row)
		aligned = math.Hypot(aligned, deviation*blas.Norm(row))
	}
	share := func(distance float64) float64 {
		if distance == 0 {
			return 0
		}
		return min(distance/spread, math.MaxFloat64) // JSON has no infinity
	}
	shift := blas.Norm(spec.Shift)
	a.Drift, a.Unaligned, a.MeanShift = share(aligned), share(math.Hypot(unaligned, shift)), share(shift)
	return a
}
