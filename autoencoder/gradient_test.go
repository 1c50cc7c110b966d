package autoencoder

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func loaded[F matrix.Float](net *network[F], x *matrix.Dense[float64]) *pass[F] {
	p := newPass(net, x.Rows, 1)
	p.rows = x.Rows
	for i := range x.Rows {
		for j, v := range x.Row(i) {
			p.at(0).Row(i)[j] = F(v)
		}
	}
	return p
}

// differences returns the central differences of loss in each of values.
func differences(values []float64, loss func() float64) []float64 {
	const h = 0x1p-18 // about the cube root of epsilon
	slopes := make([]float64, len(values))
	for i, v := range values {
		values[i] = v + h
		above := loss()
		values[i] = v - h
		slopes[i], values[i] = (above-loss())/(2*h), v
	}
	return slopes
}

func halfSquares(p *pass[float64]) float64 {
	_, squares := p.reconstruct()
	return squares / 2
}

func TestBackwardMatchesFiniteDifferences(t *testing.T) {
	x := testkit.Normal[float64](1, 7, 5)
	for _, activation := range []Activation{ReLU, SiLU, Tanh, Sigmoid} {
		for _, hidden := range [][]int{nil, {11}, {9, 4}} {
			net := newNetwork[float64](mirror(x.Cols, hidden, 2), activation)
			copy(net.values, testkit.Normal[float64](2, 1, len(net.values)).Data)
			blas.Scale(0.5, net.values)
			p, gradient := loaded(net, x), newNetwork[float64](net.widths, activation)
			want := differences(net.values, func() float64 { return halfSquares(p) / float64(x.Rows) })
			size := blas.Norm(want)
			p.reconstruct()
			p.backward(gradient)
			testkit.Near(t, string(activation), gradient.values, want, 0x1p-30*size)

			narrow, narrowGradient := loaded(convert[float32](net), x), newNetwork[float32](net.widths, activation)
			narrow.reconstruct()
			narrow.backward(narrowGradient)
			testkit.Near(t, string(activation)+" in float32", convert[float64](narrowGradient).values, want, 16*0x1p-23*size)
		}
	}
}

func linearTrainerOn(x *matrix.Dense[float64], k int, tied bool) *linearTrainer {
	t := newLinearTrainer(&fit{
		opts: Options{K: k, Batch: x.Rows, Tied: tied, LearningRate: 1}, widths: mirror(x.Cols, nil, k), random: rand.New(rand.NewPCG(1, 2)),
	})
	t.pass = loaded(t.pass.net, x)
	return t
}

func TestLinearStepsAreGradientsOverCurvature(t *testing.T) {
	x := testkit.Normal[float64](3, 20, 6)
	free := linearTrainerOn(x, 3, false)
	encoder, decoder := free.pass.net.weights(0), free.pass.net.weights(1)
	loss := func() float64 { return halfSquares(free.pass) }
	ofEncoder, ofDecoder := differences(encoder.Data, loss), differences(decoder.Data, loss)
	free.accumulate()
	testkit.Near(t, "the decoder's gradient", free.gradient.Data, ofDecoder, 0x1p-28*blas.Norm(ofDecoder))

	inverse, err := timesPower(t.Context(), 1, gram(1, decoder), -1, decoder)
	if err != nil {
		t.Fatal(err)
	}
	step := encoder.Clone()
	blas.Axpy(-1, inverse.Transpose().Data, step.Data)
	curved := blas.Product(1, blas.N, blas.N, blas.Product(1, blas.N, blas.N, blas.Product(1, blas.T, blas.N, x, x), step), blas.Product(1, blas.N, blas.T, decoder, decoder))
	testkit.Near(t, "the encoder's gradient", curved.Data, ofEncoder, 0x1p-28*blas.Norm(ofEncoder))

	tied := linearTrainerOn(x, 3, true)
	tied.accumulate()
	if err := tied.update(t.Context(), 0); err != nil {
		t.Fatal(err)
	}
	shared := tied.pass.net.weights(1).Clone()
	want := differences(shared.Data, func() float64 { return halfSquares(loaded(projection(shared), x)) })
	tied.accumulate()
	testkit.Near(t, "the tied gradient", tied.gradient.Data, want, 0x1p-28*blas.Norm(want))
}

func TestSplit(t *testing.T) {
	for _, s := range []split{{3, 1, 0}, {10, 5, 1}, {178, 18, 2}, {1001, 333, 3}} {
		held, training := 0, 0
		for row := range s.rows {
			before, isHeld := s.locate(row)
			if before != held || math.Abs(float64(held)-float64(row*s.held)/float64(s.rows)) > 2 {
				t.Fatalf("%+v: row %d has %d held-out rows before it, and is said to have %d", s, row, held, before)
			}
			if isHeld {
				held++
			} else if training++; s.trainingRow(training-1) != row {
				t.Fatalf("%+v: training row %d is not row %d", s, training-1, row)
			}
		}
		if held != s.held {
			t.Errorf("%+v holds out %d", s, held)
		}
	}
}
