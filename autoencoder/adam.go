package autoencoder

import (
	"context"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/par"
)

// adamTrainer trains a network with hidden layers.
type adamTrainer struct {
	*fit
	pass           *pass[float32]
	gradient       *network[float32]
	means, squares []float32 // Adam's moments
	steps          int
	least          float64 // of the held-out losses after an epoch
}

func newAdamTrainer(f *fit) *adamTrainer {
	net := newNetwork[float32](f.widths, f.opts.Activation)
	t := &adamTrainer{
		fit: f, pass: newPass(net, f.opts.Batch, f.opts.Threads), gradient: newNetwork[float32](f.widths, net.activation),
		means: make([]float32, len(net.values)), squares: make([]float32, len(net.values)), least: math.Inf(1),
	}
	for l := range len(net.layers) - 1 {
		bound := math.Sqrt(3 / float64(f.widths[l])) // keeps the variance from level to level
		for i := range net.layers[l].Data {
			net.layers[l].Data[i] = float32(bound * (2*f.random.Float64() - 1))
		}
		for j, bias := 0, net.layers[l].Row(f.widths[l]); j < len(bias) && !net.hidden(l+1); j++ {
			bias[j] = 0
		}
	}
	t.startAsPCA()
	return t
}

// startAsPCA makes the network compute PCA's reconstruction, so that training
// has only the curvature to learn, however unequal the variances are. A pair of
// units carries each score a, as f(a) - f(-a): that is a itself for ReLU and
// SiLU, and a multiple of it near 0 for the others. The other units keep their
// random inputs, and reach the output once it learns to use them.
func (t *adamTrainer) startAsPCA() {
	net, components, variances := t.pass.net, t.pca.Components(), t.pca.ExplainedVariance()
	small, gain := 1.0, 1.0
	switch net.activation {
	case Tanh:
		small, gain = 0.2, 0.5
	case Sigmoid:
		small, gain = 0.4, 2
	}
	for c := range min(t.opts.K, slices.Min(t.opts.Hidden)/2) {
		// Scores get a variance of 1, unless that amplifies them too much.
		size := math.Sqrt(max(variances[c], variances[0]/100)) / t.unit
		for l, layer := range net.layers {
			// The layer is the product of what reads the score and what writes it.
			read, write := make([]float64, net.widths[l]+1), make([]float64, net.widths[l+1])
			switch {
			case l == 0:
				for j, v := range components.Row(c) {
					read[j] = v / size
				}
			case net.hidden(l):
				read[2*c], read[2*c+1] = gain/small, -gain/small
			default:
				read[c] = 1
			}
			switch {
			case l == len(net.layers)-1:
				for j, v := range components.Row(c) {
					write[j] = v * size
				}
			case net.hidden(l + 1):
				write[2*c], write[2*c+1] = small, -small
			default:
				write[c] = 1
			}
			for j, w := range write {
				for i := 0; i < len(read) && w != 0; i++ {
					// The output is zero so far, and is shared by all the scores.
					if l < len(net.layers)-1 || read[i] != 0 {
						layer.Row(i)[j] = float32(read[i] * w)
					}
				}
			}
		}
	}
}

func (t *adamTrainer) step(_ context.Context, epoch, done int) (float64, error) {
	_, squares := t.pass.reconstruct()
	t.pass.backward(t.gradient)
	t.steps++
	middle := (float64(done) - float64(t.pass.rows)/2) / float64(t.data.training())
	rate := t.opts.LearningRate * schedule(t.steps, (float64(epoch)+middle)/float64(t.opts.Epochs))
	const piece = 1 << 14
	weights := t.pass.net.values
	par.Do(t.opts.Threads, par.Pieces(len(weights), piece), func(_, i int) {
		from := i * piece
		kernels.Adam(weights[from:min(from+piece, len(weights))], t.gradient.values[from:], t.means[from:], t.squares[from:], t.steps, rate)
	})
	return squares, nil
}

// schedule returns the share of the learning rate for a step. It rises while
// Adam's moments are still guesses, and falls to 0 at the end of the last epoch
// so that the noise of the batches dies away.
func schedule(step int, progress float64) float64 {
	const warmUp = 50
	return min(1, float64(step)/warmUp) * (1 - progress)
}

// judge keeps the best weights, the first ones included. Patience counts from
// the best epoch alone, since the first steps often lose to the start.
func (t *adamTrainer) judge(_ int, _, heldOut, kept float64) (keep, improved bool) {
	improved = heldOut < t.least
	t.least = min(t.least, heldOut)
	return heldOut < kept, improved
}
