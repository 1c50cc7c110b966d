package autoencoder

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/internal/solve/dense"
	"github.com/eckart-go/eckart/matrix"
)

// linearTrainer trains an encoder E and a decoder D without hidden layers. For
// rows X, codes Z = XE and residuals R = ZD - X, the gradients of ‖R‖²/2 are
//
//	ZᵀR for D,   XᵀRDᵀ = XᵀX (E - D⁺) DDᵀ for E.
//
// Plain steps along them need about as many epochs as the largest variance is
// times the smallest that matters, a million in many a raw table. So each is
// divided by its own curvature, which leaves (ZᵀZ)⁻¹ZᵀR and E - D⁺. With tied
// weights, E = Dᵀ, the rows of D are kept orthonormal, and there ZᵀR is the
// whole gradient.
//
// The batch doubles after every epoch, in place of a falling rate. A small one
// makes quick progress, but its curvature is noisy and biases the step.
type linearTrainer struct {
	*fit
	pass            *pass[float64]
	gradient, codes *matrix.Dense[float64] // ZᵀR and ZᵀZ over the rows since the last step
	pending         int                    // the number of those rows
	least           float64                // of the training losses
}

func newLinearTrainer(f *fit) *linearTrainer {
	k, cols := f.opts.K, f.widths[0]
	// Rows of this length start with a loss of about 1.
	decoder := matrix.NewDense[float64](k, cols, nil)
	for i := range decoder.Data {
		decoder.Data[i] = f.random.NormFloat64() / math.Sqrt(float64(4*cols))
	}
	return &linearTrainer{
		fit: f, pass: newPass(projection(decoder), f.opts.Batch, f.opts.Threads),
		gradient: matrix.NewDense[float64](k, cols, nil), codes: matrix.NewDense[float64](k, k, nil), least: math.Inf(1),
	}
}

// projection returns the tied linear network with this decoder.
func projection(decoder *matrix.Dense[float64]) *network[float64] {
	net := newNetwork[float64](mirror(decoder.Cols, nil, decoder.Rows), "")
	copy(net.layers[0].Data, decoder.Transpose().Data)
	copy(net.layers[1].Data, decoder.Clone().Data)
	return net
}

// batch returns the number of rows in a step of an epoch. The curvature is k × k,
// and takes several times k rows to estimate.
func (t *linearTrainer) batch(epoch int) float64 {
	return math.Ldexp(float64(max(t.opts.Batch, 8*t.opts.K)), epoch)
}

func (t *linearTrainer) step(ctx context.Context, epoch, done int) (float64, error) {
	squares := t.accumulate()
	if !(squares <= math.MaxFloat64) {
		return squares, nil
	}
	// Batches are cut evenly, so they may be a little short of their size.
	size, left := t.batch(epoch), t.data.training()-done
	if left > 0 && (float64(t.pending+t.pass.rows/2) < size || float64(left) < size/2) {
		return squares, nil
	}
	return squares, t.update(ctx, epoch)
}

// accumulate adds the batch in the pass to the gradient and its curvature.
func (t *linearTrainer) accumulate() (squares float64) {
	residuals, squares := t.pass.reconstruct()
	codes, keep := t.pass.at(1), float64(min(t.pending, 1))
	blas.Gemm(t.opts.Threads, blas.T, blas.N, 1, codes, residuals, keep, t.gradient)
	blas.Syrk(t.opts.Threads, blas.T, 1, codes, keep, t.codes)
	t.pending += codes.Rows
	return squares
}

func (t *linearTrainer) update(ctx context.Context, epoch int) error {
	threads, rate, encoder, decoder := t.opts.Threads, t.opts.LearningRate, t.pass.net.weights(0), t.pass.net.weights(1)
	t.pending = 0
	direction, err := timesPower(ctx, threads, t.codes, -1, t.gradient)
	if err != nil {
		return err
	}
	blas.Axpy(-rate, direction.Data, decoder.Data)
	if !(blas.Dot(decoder.Data, decoder.Data) < 1e100) {
		return t.diverged(epoch)
	}
	if t.opts.Tied {
		basis, err := timesPower(ctx, threads, gram(threads, decoder), -0.5, decoder)
		if err == nil {
			copy(decoder.Data, basis.Data)
			copy(encoder.Data, basis.Transpose().Data)
		}
		return err
	}
	inverse, err := timesPower(ctx, threads, gram(threads, decoder), -1, decoder)
	if err == nil {
		blas.Scale(1-rate, encoder.Data)
		blas.Axpy(rate, inverse.Transpose().Data, encoder.Data)
	}
	return err
}

// judge keeps the latest weights: the optimum is PCA's, and the held-out rows
// could only favour a lucky miss. Patience starts once a batch is all the rows.
func (t *linearTrainer) judge(epoch int, training, _, _ float64) (keep, improved bool) {
	// The error of new rows is of first order in the angles, and this loss of
	// second order, so data whose epochs cost little is taken further.
	gain := min(1e-6, max(1e-10, 1e-13*float64(t.data.rows)*float64(t.widths[0])))
	improved = t.batch(epoch-1) < float64(t.data.training()) || training < t.least*(1-gain)-convention.Eps*convention.Eps
	t.least = training
	return true, improved
}

// gram returns the upper triangle of a aᵀ.
func gram(threads int, a *matrix.Dense[float64]) *matrix.Dense[float64] {
	g := matrix.NewDense[float64](a.Rows, a.Rows, nil)
	blas.Syrk(threads, blas.N, 1, a, 0, g)
	return g
}

// timesPower returns sᵖ a for a positive semi-definite s, whose upper triangle it
// destroys. Eigenvalues are raised to the level of rounding, since p is negative.
func timesPower(ctx context.Context, threads int, s *matrix.Dense[float64], p float64, a *matrix.Dense[float64]) (*matrix.Dense[float64], error) {
	values, vectors, err := dense.Eigen(ctx, threads, s, nil)
	if err != nil {
		return nil, err
	}
	turned, floor := blas.Product(threads, blas.N, blas.N, vectors, a), max(16*float64(s.Rows)*convention.Eps*values[0], 1e-100)
	for i, value := range values {
		blas.Scale(math.Pow(max(value, floor), p), turned.Row(i))
	}
	return blas.Product(threads, blas.T, blas.N, vectors, turned), nil
}

// subspace is what a linear decoder says of the principal components.
type subspace struct {
	components        *matrix.Dense[float64]
	variances, angles []float64
}

// recoverComponents turns a basis of the decoder's rows so that the training
// rows are uncorrelated along it (Rayleigh-Ritz), and compares it with PCA's.
func (f *fit) recoverComponents(ctx context.Context, m *Model) error {
	threads, k := f.opts.Threads, f.opts.K
	_, _, basis, err := dense.SVD(ctx, m.net.weights(1).Clone(), dense.SVDOptions{Threads: threads, Right: true})
	if err != nil {
		return err
	}
	p, scatter := newPass(projection(basis), f.opts.Batch, threads), matrix.NewDense[float64](k, k, nil)
	err = f.data.eachBatch(ctx, false, f.opts.Batch, nil, func(batch []place) error {
		p.load(len(batch), f.data.source(batch), f.standard)
		p.forward(0, 1)
		blas.Syrk(threads, blas.T, 1/float64(f.data.training()-1), p.at(1), 1, scatter)
		return nil
	})
	if err != nil {
		return err
	}
	variances, turn, err := dense.Eigen(ctx, threads, scatter, nil)
	if err != nil {
		return err
	}
	angles, _, _, err := dense.SVD(ctx, blas.Product(threads, blas.N, blas.T, basis, f.pca.Components()), dense.SVDOptions{Threads: threads})
	if err != nil {
		return err
	}
	for i, cosine := range angles {
		angles[i], variances[i] = math.Acos(min(cosine, 1))*180/math.Pi, f.inUnits(max(variances[i], 0))
	}
	m.subspace = subspace{blas.Product(threads, blas.N, blas.N, turn, basis), variances, angles}
	// Training leaves the components about this uncertain, so nearer entries tie.
	const tie = 1e-3
	convention.FixSigns(1, m.subspace.components, nil, matrix.SignLargest, tie)
	return nil
}
