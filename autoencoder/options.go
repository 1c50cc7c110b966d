package autoencoder

import (
	"cmp"
	"math"

	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// Options configure a fit. With K alone, it trains a linear autoencoder.
type Options struct {
	// K is the length of the code. The default is 2.
	K int
	// Hidden gives the widths of the encoder's hidden layers, from the input
	// inwards. The decoder mirrors them.
	Hidden     []int
	Activation Activation // of the hidden layers; the default is ReLU
	Tied       bool       // the decoder is the encoder's transpose; not with Hidden
	// Scale divides each column by its standard deviation, so that all count
	// alike. Without it the error is minimized in the input's units.
	Scale bool

	// Epochs is the most passes over the training rows. The default is 500
	// without hidden layers. With them it is 20, but enough for 5,000 steps and,
	// in whole epochs, no more than 100,000 take.
	Epochs int
	// Batch is the number of rows in a step. The default is 256, or fewer for
	// under 4,096 rows. Without hidden layers it is 8 K at least, and doubles
	// after each epoch.
	Batch int
	// LearningRate is Adam's largest step, by default 0.002. Without hidden
	// layers it is the share of a full preconditioned step, by default 1.
	LearningRate float64
	// Validation is the share of the rows that is held out, at most 0.5. The
	// default is 0.1. With hidden layers, half of them choose the best epoch and
	// the others measure its error.
	Validation float64
	// Patience is how many epochs without a better loss end the training. The
	// default is a third of Epochs and at least 5, or 2 without hidden layers.
	Patience int

	Seed     uint64 // for the held-out rows, the first weights and the shuffling
	Threads  int    // 0 for every processor; the result does not depend on it
	Memory   int64  // in bytes; 0 for three quarters of the machine's
	Progress matrix.Progress
}

// Activation names the function that follows each hidden layer.
type Activation string

// The activations.
const (
	ReLU    Activation = "relu"    // max(a, 0)
	SiLU    Activation = "silu"    // a/(1 + exp(-a))
	Tanh    Activation = "tanh"    // the hyperbolic tangent
	Sigmoid Activation = "sigmoid" // 1/(1 + exp(-a))
)

func (a Activation) check() error {
	return convention.CheckChoice("Activation", a, ReLU, SiLU, Tanh, Sigmoid)
}

func (o Options) linear() bool { return len(o.Hidden) == 0 }

func (o Options) check() error {
	for _, count := range []struct {
		option string
		value  int
	}{{"K", o.K}, {"Epochs", o.Epochs}, {"Batch", o.Batch}, {"Patience", o.Patience}} {
		if count.value < 0 {
			return matrix.OptionErrorf(count.option, "%d is negative", count.value)
		}
	}
	for _, width := range o.Hidden {
		if width < o.K {
			return matrix.OptionErrorf("Hidden", "a layer of %d is narrower than the code of %d, and would be the real bottleneck; widen it", width, o.K)
		}
	}
	switch {
	case !(o.LearningRate >= 0) || math.IsInf(o.LearningRate, 0):
		return matrix.OptionErrorf("LearningRate", "%g is not a positive number", o.LearningRate)
	case !(o.Validation >= 0 && o.Validation <= 0.5):
		return matrix.OptionErrorf("Validation", "%g is out of range; hold out a share above 0 and at most 0.5", o.Validation)
	case o.Tied && !o.linear():
		return matrix.OptionErrorf("Tied", "only an autoencoder without hidden layers ties its weights")
	case o.Activation != "" && o.linear():
		return matrix.OptionErrorf("Activation", "there are no hidden layers for it to act on")
	}
	return o.Activation.check()
}

const defaultBatch = 256

func (o Options) defaultRate() float64 {
	if o.linear() {
		return 1
	}
	return 0.002
}

// settle fills in the defaults that depend on the number of training rows.
func (o Options) settle(rows int) Options {
	o.LearningRate = cmp.Or(o.LearningRate, o.defaultRate())
	if o.linear() {
		o.Batch = min(cmp.Or(o.Batch, defaultBatch), rows)
		o.Epochs, o.Patience = cmp.Or(o.Epochs, 500), cmp.Or(o.Patience, 2)
		return o
	}
	o.Batch = min(cmp.Or(o.Batch, min(defaultBatch, max(16, rows/16))), rows)
	steps := par.Pieces(rows, o.Batch)
	o.Epochs = cmp.Or(o.Epochs, min(max(20, par.Pieces(5000, steps)), par.Pieces(100_000, steps)))
	o.Activation, o.Patience = cmp.Or(o.Activation, ReLU), cmp.Or(o.Patience, max(5, o.Epochs/3))
	return o
}
