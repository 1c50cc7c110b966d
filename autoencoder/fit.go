// Package autoencoder trains an encoder and a decoder by mini-batch gradient
// descent, and measures them against PCA on rows that neither has seen.
//
// Without hidden layers the best that an autoencoder can do is PCA's subspace
// (Baldi and Hornik, 1989), and the fit reports how near it came. With hidden
// layers it can follow data that curves, and trains in float32 with Adam.
package autoencoder

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/fitted"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

// InterruptedError is the error of a fit whose context ended during training.
type InterruptedError struct {
	Model *Model // the best so far
	Err   error  // the context's
}

func (e *InterruptedError) Error() string { return "the training was interrupted: " + e.Err.Error() }

func (e *InterruptedError) Unwrap() error { return e.Err }

// Fit trains an autoencoder on the rows of x. Training that diverges fails with
// a [*matrix.OptionError] on LearningRate.
func Fit(ctx context.Context, x matrix.Matrix, opts Options) (*Model, error) {
	return FitStream(ctx, matrix.TableOf(x).Stream(), opts)
}

// FitStream is [Fit] for a stream of rows without weights. Rows that do not fit
// in half of Memory are read anew in every epoch, in shuffled blocks: from the
// stream if it has a [matrix.Index], and otherwise from a temporary file.
func FitStream(ctx context.Context, stream matrix.Stream, opts Options) (*Model, error) {
	opts.K, opts.Hidden = cmp.Or(opts.K, 2), slices.Clone(opts.Hidden)
	ctx = run.Begin(ctx, opts.Memory)
	defer run.End(ctx)
	rows, err := dataset.Open(ctx, stream)
	if err = cmp.Or(opts.check(), err); err != nil {
		return nil, err
	}
	data, err := openTrainingSet(ctx, rows, opts)
	if err != nil {
		return nil, err
	}
	f := &fit{data: data, reading: rows.Remarks(), opts: opts, random: rand.New(rand.NewPCG(opts.Seed, math.MaxUint64))}
	if err := f.prepare(ctx); err != nil {
		return nil, err
	}
	if opts.linear() {
		t := newLinearTrainer(f)
		return train(ctx, f, t, t.pass)
	}
	t := newAdamTrainer(f)
	return train(ctx, f, t, t.pass)
}

// fit is one training. Its losses are mean squares of standardized entries, so
// answering every row with the mean has a loss of about 1.
type fit struct {
	data    *trainingSet
	opts    Options
	random  *rand.Rand
	widths  []int
	reading []matrix.Remark

	standard *standardizer
	unit     float64 // the square of this turns a loss into the units of the history
	pca      *pca.Model
	pcaScore score

	stage   string
	history []Epoch
}

// prepare splits the rows, and fits the PCA that gives their mean and scale.
func (f *fit) prepare(ctx context.Context) (err error) {
	d, cols := f.data, f.data.schema.Cols
	fewest := 2 // one to choose the epoch, and one to measure the error
	if f.opts.linear() {
		fewest = 1
	}
	if d.rows < 2+fewest {
		return matrix.ShapeErrorf("this autoencoder needs %d rows at least, to hold %d out, but the data has %d", 2+fewest, fewest, d.rows)
	}
	f.opts.Validation = cmp.Or(f.opts.Validation, 0.1)
	d.seed, d.held = f.opts.Seed, min(max(fewest, int(math.Round(f.opts.Validation*float64(d.rows)))), d.rows/2)
	if most := min(d.training(), cols); f.opts.K > most {
		return matrix.OptionErrorf("K", "%d is out of range; %d training rows of %d columns allow 1 to %d", f.opts.K, d.training(), cols, most)
	}
	f.opts, f.widths = f.opts.settle(d.training()), mirror(cols, f.opts.Hidden, f.opts.K)
	f.pca, err = pca.FitStream(ctx, newTrainingStream(d), pca.Options{
		K: f.opts.K, Scale: f.opts.Scale, Seed: f.opts.Seed, Threads: f.opts.Threads, Progress: f.opts.Progress, NoHeldOut: true,
	})
	if err != nil {
		return err
	}
	scale := f.pca.Scale()
	if f.unit = math.Sqrt(f.pca.TotalVariance() / float64(cols)); f.unit == 0 {
		return &matrix.ShapeError{Problem: "the training rows are all the same, so there is nothing to encode"}
	}
	for j := range scale {
		scale[j] *= f.unit
	}
	f.standard = newStandardizer(f.pca.Mean(), scale)
	f.pcaScore, err = evaluate(ctx, f, newPass(projection(f.pca.Components()), f.opts.Batch, f.opts.Threads))
	if err == nil && !(max(f.pcaScore.loss, f.pcaScore.guide) < 1e30 && f.pcaScore.mse <= math.MaxFloat64) {
		return &matrix.ShapeError{Problem: "the errors on the held-out rows are too large to compute; look for a wild value, or divide the data by a constant"}
	}
	return err
}

func (f *fit) inUnits(loss float64) float64 { return loss * f.unit * f.unit }

func (f *fit) model(net *network[float64], s score, bestEpoch int) *Model {
	o := f.opts
	return newModel(net, f.standard, f.history, facts{
		Rows: f.data.rows, HeldOut: f.data.held, Tested: s.tested, K: o.K, Contract: fitted.ContractOf(f.data.schema, nil),
		Hidden: append([]int{}, o.Hidden...), Activation: o.Activation, Tied: o.Tied, Scale: o.Scale,
		Epochs: o.Epochs, Batch: o.Batch, LearningRate: o.LearningRate, Validation: o.Validation, Patience: o.Patience, Seed: o.Seed,
		EpochsRun: len(f.history), BestEpoch: bestEpoch,
		MSE: s.mse, MSEError: s.mseError, PCAMSE: f.pcaScore.mse, Loss: f.inUnits(s.loss), PCALoss: f.inUnits(f.pcaScore.loss),
		Baseline: f.inUnits(f.pcaScore.guide),
		Remarks:  fitted.Remarks{Own: f.remarks(s), Reading: f.reading},
	})
}

func (f *fit) remarks(s score) []matrix.Remark {
	// What PCA says of constant columns, the rank and ties holds here too. Its recipe for cells does not.
	remarks := slices.DeleteFunc(append([]matrix.Remark{}, f.pca.Remarks()...), func(r matrix.Remark) bool { return r.Code == "cells-as-stored" })
	// Errors under the rounding of float32 say nothing.
	const rounding = 0x1p29 * convention.Eps
	reference := max(f.pcaScore.loss, 100*rounding*rounding)
	switch {
	case f.opts.linear() && s.loss > 1.01*reference:
		limit := "Epochs"
		if len(f.history) < f.opts.Epochs {
			limit = "Patience"
		}
		remarks = append(remarks, matrix.Warning.Remark("undertrained", "the held-out error is %s above PCA's, which more training would reach", run.Percent(s.loss/reference-1)).See(limit))
	case !f.opts.linear() && (s.loss > 0.99*reference || f.pcaScore.loss < reference):
		remarks = append(remarks, matrix.Warning.Remark("no-better-than-pca", "the network is not even 1%% better than PCA on the held-out rows; PCA is the simpler choice for this data"))
	}
	return remarks
}
