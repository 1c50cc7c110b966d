package autoencoder

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// score is how a network does on the held-out rows. With hidden layers, half of
// them choose the best epoch, and would flatter it; so the other half is tested.
// A linear network keeps its last epoch, and all of them serve both ends.
type score struct {
	guide float64 // the loss that training may look at

	tested        int
	loss          float64
	mse, mseError float64 // in the input's units, and its standard error
}

func evaluate[F matrix.Float](ctx context.Context, f *fit, p *pass[F]) (score, error) {
	// Errors are summed in units of the largest scale, lest squares overflow.
	largest, cols := slices.Max(f.standard.scale), f.widths[0]
	var s score
	var sum, squares float64
	losses, errors := make([]float64, f.opts.Batch), make([]float64, f.opts.Batch)
	err := f.data.eachBatch(ctx, true, f.opts.Batch, nil, func(batch []place) error {
		p.load(len(batch), f.data.source(batch), f.standard)
		residuals, _ := p.reconstruct()
		p.eachRow(cols, func(_, i int) {
			loss, total, shrink := 0.0, 0.0, 1/largest
			for j, r := range residuals.Row(i) {
				e := float64(r) * (f.standard.scale[j] * shrink)
				loss, total = loss+float64(r)*float64(r), total+e*e
			}
			losses[i], errors[i] = loss/float64(cols), total/float64(cols)
		})
		for i, e := range errors[:len(batch)] {
			if !f.opts.linear() && f.data.chooses(f.data.rowAt(batch[i])) {
				s.guide += losses[i]
			} else {
				s.tested, s.loss, sum, squares = s.tested+1, s.loss+losses[i], sum+e, squares+e*e
			}
		}
		return nil
	})
	n := float64(s.tested)
	spread := sum / n // of a single row nothing better is known
	if n > 1 {
		spread = math.Sqrt(max(0, squares-sum*sum/n) / (n - 1))
	}
	s.loss, s.mse, s.mseError = s.loss/n, sum/n*largest*largest, spread/math.Sqrt(n)*largest*largest
	if s.guide /= float64(f.data.held - s.tested); f.opts.linear() {
		s.guide = s.loss
	}
	return s, err
}

// trainer is a way to improve the network in a pass.
type trainer interface {
	// step learns from the batch in the pass, after which done of the epoch's
	// rows are used up. It returns the sum of the squared residuals.
	step(ctx context.Context, epoch, done int) (float64, error)
	// judge says whether to keep the weights after an epoch, and whether they
	// are an improvement worth training on for.
	judge(epoch int, training, heldOut, kept float64) (keep, improved bool)
}

func train[F matrix.Float](ctx context.Context, f *fit, t trainer, p *pass[F]) (*Model, error) {
	best, bestEpoch := convert[F](p.net), 0
	bestScore, err := evaluate(ctx, f, p)
	if err != nil {
		return nil, err
	}
	heldOut, idle := bestScore, 0
	for epoch := 0; epoch < f.opts.Epochs && idle < f.opts.Patience; epoch++ {
		f.stage = fmt.Sprintf("epoch %d of at most %d, held-out loss %.5g, PCA's %.5g", epoch+1, f.opts.Epochs, f.inUnits(heldOut.guide), f.inUnits(f.pcaScore.guide))
		var training float64
		if training, err = runEpoch(ctx, f, t, p, epoch); err == nil {
			heldOut, err = evaluate(ctx, f, p)
		}
		if err == nil && !(heldOut.mse <= math.MaxFloat64 && heldOut.guide < hopeless*max(1, f.pcaScore.guide)) {
			err = f.diverged(epoch)
		}
		if err != nil {
			break
		}
		f.history = append(f.history, Epoch{f.inUnits(training), f.inUnits(heldOut.guide)})
		keep, improved := t.judge(epoch, training, heldOut.guide, bestScore.guide)
		if keep {
			copy(best.values, p.net.values)
			bestScore, bestEpoch = heldOut, epoch+1
		}
		if idle++; improved {
			idle = 0
		}
	}
	model := f.model(convert[float64](best), bestScore, bestEpoch)
	if err == nil && f.opts.linear() {
		err = f.recoverComponents(ctx, model)
	}
	if err != nil && ctx.Err() != nil {
		model.facts.Interrupted = true
		return nil, &InterruptedError{model, ctx.Err()}
	}
	if err != nil {
		return nil, err
	}
	run.Leave(ctx, 8*parameters(f.widths)+8*float64(f.widths[0])*float64(f.opts.K+8))
	return model, nil
}

// Training has diverged if the mean loss of an epoch is lost times that of
// answering with the mean, or the held-out loss, which single rows can sway,
// hopeless times.
const lost, hopeless = 10, 1e6

// runEpoch returns the mean loss of the training rows, each before its step.
func runEpoch[F matrix.Float](ctx context.Context, f *fit, t trainer, p *pass[F], epoch int) (loss float64, err error) {
	done, total := 0, f.data.training()
	err = f.data.eachBatch(ctx, false, f.opts.Batch, f.random, func(batch []place) error {
		f.opts.Progress.Report(f.stage, done, total)
		done += len(batch)
		p.load(len(batch), f.data.source(batch), f.standard)
		squares, err := t.step(ctx, epoch, done)
		if loss += squares / float64(total) / float64(f.widths[0]); !(loss < lost) {
			return f.diverged(epoch)
		}
		return err
	})
	return loss, err
}

func (f *fit) diverged(epoch int) error {
	lower := min(f.opts.LearningRate/10, f.opts.defaultRate())
	return matrix.OptionErrorf("LearningRate", "training diverged in epoch %d with a learning rate of %g; try %.3g", epoch+1, f.opts.LearningRate, lower)
}
