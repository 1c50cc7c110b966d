package autoencoder

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
)

// curve returns n points along a twisted cubic, in order, far from the origin.
func curve(n, cols int) *matrix.Dense[float64] {
	powers := matrix.NewDense[float64](n, 3, nil)
	for i := range n {
		s := 2*float64(i)/float64(n) - 1
		copy(powers.Row(i), []float64{1000 * s, 700 * s * s, 300 * s * s * s})
	}
	x := blas.Product(1, blas.N, blas.T, powers, testkit.Orthonormal(1, cols, 3))
	for i := range x.Data {
		x.Data[i] += 1.7e9
	}
	return x
}

// unequal returns a table whose columns range over six powers of ten.
func unequal(n, cols int) *matrix.Dense[float64] {
	x := blas.Product(1, blas.N, blas.N, testkit.Normal[float64](1, n, cols), testkit.Normal[float64](2, cols, cols))
	for i := range x.Data {
		x.Data[i] = (x.Data[i] + 20) * math.Pow(10, 3-6*float64(i%cols)/float64(cols))
	}
	return x
}

func meanSquare(a, b matrix.Matrix) float64 {
	d := dataset.Widen(1, a)
	blas.Axpy(-1, dataset.Widen(1, b).Data, d.Data)
	return blas.Dot(d.Data, d.Data) / float64(len(d.Data))
}

func roundTrip(ctx context.Context, m *Model, x matrix.Matrix) *matrix.Dense[float64] {
	return testkit.Must(m.Inverse(ctx, testkit.Must(m.Transform(ctx, x, TransformOptions{})), TransformOptions{}))
}

// parts returns the training rows and the tested rows of a model.
func parts(m *Model, x matrix.Matrix) (training, held matrix.Matrix) {
	s, all := split{m.facts.Rows, m.HeldOut(), m.facts.Seed}, matrix.Block{Values: x}
	tested := func(i int) bool { return s.isHeld(i) && (m.Options().linear() || !s.chooses(i)) }
	return dataset.Select(all, func(i int) bool { return !s.isHeld(i) }).Values, dataset.Select(all, tested).Values
}

func undertrained(m *Model) bool {
	return slices.ContainsFunc(m.Remarks(), func(w matrix.Remark) bool { return w.Option == "Epochs" })
}

func TestLinearReachesPCA(t *testing.T) {
	for name, x := range map[string]*matrix.Dense[float64]{
		"unequal columns": unequal(180, 13), "noise": testkit.Normal[float64](1, 600, 12),
		"wide": testkit.Normal[float64](2, 40, 90), "many batches": unequal(3000, 10),
	} {
		for _, opts := range []Options{{K: 1}, {K: 8}, {K: 8, Tied: true}, {K: 3, Scale: true}, {K: 3, LearningRate: 0.5, Batch: 2}} {
			m := testkit.Must(Fit(t.Context(), x, opts))
			if mse, _ := m.MSE(); math.Abs(mse/m.PCAMSE()-1) > 0.01 || undertrained(m) {
				t.Errorf("%s, %+v: error %g against PCA's %g, warnings %v", name, opts, mse, m.PCAMSE(), m.Remarks())
			}
			if opts.Tied && !slices.Equal(m.net.weights(0).Transpose().Data, m.net.weights(1).Data) {
				t.Errorf("%s: the weights are not tied", name)
			}
		}
	}
}

func TestRecoveredComponents(t *testing.T) {
	x := testkit.WithSpectrum(1, 500, 9, []float64{90, 50, 30, 10, 5, 2})
	m := testkit.Must(Fit(t.Context(), x, Options{K: 3}))
	training, _ := parts(m, x)
	want := testkit.Must(pca.Fit(t.Context(), training, pca.Options{K: 3}))
	testkit.Near(t, "components", m.Components().Data, want.Components().Clone().Data, 1e-3)
	testkit.Near(t, "variances", m.ExplainedVariance(), want.ExplainedVariance(), 1e-6*want.ExplainedVariance()[0])

	// One small step leaves the decoder far off, which the angles must show.
	early := testkit.Must(Fit(t.Context(), x, Options{K: 3, Epochs: 1, LearningRate: 0.01}))
	for _, m := range []*Model{m, early} {
		var angles []float64
		for _, cosine := range testkit.SingularValues(t, blas.Product(1, blas.N, blas.T, m.Components(), want.Components())) {
			angles = append(angles, math.Acos(min(cosine, 1))*180/math.Pi)
		}
		testkit.Near(t, "angles", m.PrincipalAngles(), angles, 1e-3)
	}
	if m.PrincipalAngles()[2] > 0.1 || early.PrincipalAngles()[2] < 10 || !undertrained(early) {
		t.Errorf("angles %v; after one epoch %v, with warnings %v", m.PrincipalAngles(), early.PrincipalAngles(), early.Remarks())
	}
}

func TestKAboveTheRank(t *testing.T) {
	x := testkit.WithSpectrum(1, 60, 8, []float64{9, 4})
	for _, opts := range []Options{{K: 8}, {K: 5, Tied: true}, {K: 4, Hidden: []int{8}, Epochs: 3}} {
		m := testkit.Must(Fit(t.Context(), x, opts))
		if mse, _ := m.MSE(); mse > 0x1p-40 || len(m.Remarks()) == 0 {
			t.Errorf("%+v: error %g, warnings %v", opts, mse, m.Remarks())
		}
	}
}

func TestHiddenLayersFollowACurve(t *testing.T) {
	x := curve(400, 6)
	for _, opts := range []Options{
		{Hidden: []int{24}}, {Hidden: []int{16, 8}}, {Hidden: []int{16}, Scale: true},
		{Hidden: []int{16}, Activation: SiLU}, {Hidden: []int{16}, Activation: Tanh}, {Hidden: []int{16}, Activation: Sigmoid},
	} {
		opts.K, opts.Epochs = 1, 100
		m := testkit.Must(Fit(t.Context(), x, opts))
		if mse, _ := m.MSE(); mse > m.PCAMSE()/10 {
			t.Errorf("%+v: error %g against PCA's %g", opts, mse, m.PCAMSE())
		}
	}
}

func TestErrorsAreThoseOfTheHeldOutRows(t *testing.T) {
	x := unequal(200, 7)
	for _, opts := range []Options{{K: 2}, {K: 2, Scale: true, Seed: 5}, {K: 2, Hidden: []int{9}, Epochs: 9}, {K: 2, Hidden: []int{3}, Scale: true, Epochs: 9, Validation: 0.25}} {
		m := testkit.Must(Load(bytes.NewReader(testkit.Saved(testkit.Must(Fit(t.Context(), x, opts))))))
		training, held := parts(m, x)
		p := testkit.Must(pca.Fit(t.Context(), training, pca.Options{K: 2, Scale: opts.Scale}))
		byPCA := testkit.Must(p.Inverse(t.Context(), testkit.Must(p.Transform(t.Context(), held, pca.TransformOptions{})), pca.TransformOptions{}))
		mse, standardError := m.MSE()
		testkit.Near(t, fmt.Sprintf("errors of %+v", opts), []float64{mse / meanSquare(roundTrip(t.Context(), m, held), held), m.PCAMSE() / meanSquare(byPCA, held)}, []float64{1, 1}, 1e-4)
		if want := int(200 * max(opts.Validation, 0.1)); m.HeldOut() != want || standardError <= 0 || standardError > mse {
			t.Errorf("%+v: %d rows held out, standard error %g of %g", opts, m.HeldOut(), standardError, mse)
		}
	}
}

func TestTestedRowsHaveNoSayInTraining(t *testing.T) {
	x, opts := curve(200, 5), Options{K: 1, Hidden: []int{16}, Epochs: 30}
	changed, s := x.Clone(), split{200, 20, 0}
	for i := range x.Rows {
		if s.isHeld(i) && !s.chooses(i) {
			changed.Row(i)[0] += 1000
		}
	}
	a, b := testkit.Must(Fit(t.Context(), x, opts)), testkit.Must(Fit(t.Context(), changed, opts))
	if !slices.Equal(a.History(), b.History()) || !slices.Equal(a.net.values, b.net.values) {
		t.Error("the tested rows changed the training")
	}
	if a.Tested() != 10 || b.facts.MSE < 2*a.facts.MSE || b.PCAMSE() < 2*a.PCAMSE() {
		t.Errorf("the errors are not those of the tested rows: %+v and %+v", a.facts, b.facts)
	}
}

func TestStopsEarlyAndKeepsTheBest(t *testing.T) {
	m := testkit.Must(Fit(t.Context(), testkit.Normal[float64](1, 60, 20), Options{K: 3, Hidden: []int{64}, Epochs: 500, Patience: 4}))
	loss, ofPCA := m.Baseline(), m.Baseline()
	if m.BestEpoch() > 0 {
		loss = m.History()[m.BestEpoch()-1].HeldOut
	}
	if len(m.History()) > 100 || loss > ofPCA*(1+1e-5) || slices.ContainsFunc(m.History(), func(e Epoch) bool { return e.HeldOut < loss }) {
		t.Errorf("kept a loss of %g, where PCA has %g, from %v", loss, ofPCA, m.History())
	}
}

func TestSeedFixesTheResultAtAnyThreadCount(t *testing.T) {
	x := testkit.Normal[float32](1, 4000, 150)
	for _, opts := range []Options{{K: 4, Hidden: []int{130}, Batch: 256, Epochs: 1}, {K: 4, Epochs: 3}, {K: 4, Hidden: []int{9}, Epochs: 1, Memory: 4_000_000}} {
		opts.Threads = 1
		fit := func() *Model {
			return testkit.Must(FitStream(t.Context(), &onDisk{Dataset: matrix.TableOf(x).Stream()}, opts))
		}
		want := testkit.Saved(fit())
		for _, opts.Threads = range []int{2, 5} {
			if !bytes.Equal(testkit.Saved(fit()), want) {
				t.Errorf("%+v differs from one thread", opts)
			}
		}
		opts.Seed = 1
		if slices.Equal(fit().net.values, testkit.Must(Load(bytes.NewReader(want))).net.values) {
			t.Errorf("%+v ignores the seed", opts)
		}
	}
}

func TestElementTypesAgree(t *testing.T) {
	pixels, sparse := matrix.NewDense[uint8](120, 19, nil), &matrix.CSR[float64]{Rows: 120, Cols: 19, Offsets: []int{0}}
	for i, v := range testkit.Normal[float64](1, 120, 19).Data {
		if pixels.Data[i] = uint8(min(255, max(0, v*float64(90-4*(i%19))))); pixels.Data[i] > 0 {
			sparse.Indices, sparse.Values = append(sparse.Indices, int32(i%19)), append(sparse.Values, float64(pixels.Data[i]))
		}
		if i%19 == 18 {
			sparse.Offsets = append(sparse.Offsets, len(sparse.Values))
		}
	}
	opts := Options{K: 2, Hidden: []int{8}, Activation: SiLU, Epochs: 3}
	want := testkit.Must(Fit(t.Context(), dataset.Widen(1, pixels), opts)).History()[2].HeldOut
	for _, x := range []matrix.Matrix{pixels, sparse} {
		testkit.Near(t, fmt.Sprintf("the loss on a %T", x), []float64{testkit.Must(Fit(t.Context(), x, opts)).History()[2].HeldOut}, []float64{want}, 1e-3*want)
	}
}

// onDisk is a stream that cannot be loaded, and notes the most rows read at once.
type onDisk struct {
	matrix.Dataset
	mutex sync.Mutex
	most  int
}

func (d *onDisk) Abilities() matrix.Abilities {
	return matrix.Abilities{Rewind: d.Dataset.Abilities().Rewind, Index: d}
}

func (d *onDisk) Len() int { return d.Schema().Rows }

func (d *onDisk) ReadRows(from, to int, scratch *[]byte) (matrix.Block, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.most = max(d.most, to-from)
	return d.Dataset.Abilities().Index.ReadRows(from, to, scratch)
}

func TestSortedDataLargerThanMemory(t *testing.T) {
	x := curve(20_000, 24) // 3.8 MB
	for _, opts := range []Options{{K: 1, Hidden: []int{16}, Epochs: 6, Batch: 128}, {K: 2}} {
		opts.Threads = 1
		inMemory := testkit.Must(Fit(t.Context(), x, opts))
		disk := &onDisk{Dataset: matrix.TableOf(x).Stream()}
		opts.Memory = 3_000_000
		streamed := testkit.Must(FitStream(t.Context(), disk, opts))
		want, _ := inMemory.MSE()
		if got, _ := streamed.MSE(); got > 2*want || disk.most == 0 || disk.most > x.Rows/2 || math.Abs(streamed.PCAMSE()/inMemory.PCAMSE()-1) > 1e-6 {
			t.Errorf("%+v: error %g against %g in memory, with %d rows read at once", opts, got, want, disk.most)
		}
		spooled := testkit.Must(FitStream(t.Context(), struct{ matrix.Stream }{matrix.TableOf(x).Stream()}, opts))
		if !slices.Equal(spooled.net.values, streamed.net.values) {
			t.Errorf("%+v: rows that come only once give another model", opts)
		}
	}
}

func TestInterruptGivesTheBestSoFar(t *testing.T) {
	x := curve(300, 5)
	for _, hidden := range [][]int{nil, {16}} {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := Fit(ctx, x, Options{K: 1, Hidden: hidden, Progress: func(stage string, _, _ int) {
			if strings.HasPrefix(stage, "epoch 3 ") {
				cancel()
			}
		}})
		cancel()
		stopped, ok := errors.AsType[*InterruptedError](err)
		if !ok || !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}
		m := testkit.Must(Load(bytes.NewReader(testkit.Saved(stopped.Model))))
		_, held := parts(m, x)
		if mse, _ := m.MSE(); !m.Interrupted() || len(m.History()) != 2 || math.Abs(meanSquare(roundTrip(t.Context(), m, held), held)/mse-1) > 1e-4 {
			t.Errorf("hidden %v: %+v", hidden, m.facts)
		}
	}
}

func TestRefusals(t *testing.T) {
	x := curve(100, 4)
	gap, wild := x.Clone(), x.Clone()
	gap.Row(41)[2] = math.NaN()
	for i := range wild.Rows {
		if (split{100, 10, 0}).isHeld(i) {
			wild.Row(i)[0] = 1e200
		}
	}
	for _, c := range []struct {
		x    matrix.Matrix
		opts Options
		want string
	}{
		{x, Options{Hidden: []int{8}, LearningRate: 1000}, "LearningRate: training diverged in epoch 1 with a learning rate of 1000"},
		{x, Options{Hidden: []int{8}, LearningRate: 1e300, Epochs: 1, Batch: 100}, "learning rate of 1e+300"},
		{x, Options{LearningRate: 50}, "learning rate of 50"},
		{x, Options{LearningRate: 1e300, Tied: true}, "learning rate of 1e+300"},
		{x, Options{LearningRate: math.NaN()}, "LearningRate"},
		{x, Options{K: 5}, "allow 1 to 4"},
		{x, Options{Epochs: -1}, "Epochs"},
		{x, Options{K: 3, Hidden: []int{2}}, "narrower than the code"},
		{x, Options{Hidden: []int{8}, Tied: true}, "Tied"},
		{x, Options{Hidden: []int{8}, Activation: "step"}, "Activation"},
		{x, Options{Validation: 0.9}, "Validation"},
		{x, Options{Hidden: []int{math.MaxInt32, math.MaxInt32}}, "training the network needs"},
		{gap, Options{}, "row 42, column 3: the value is missing"},
		{wild, Options{}, "too large to compute"},
		{x.Slice(0, 2, 0, 4), Options{}, "3 rows at least"},
		{matrix.NewDense[float64](0, 3, nil), Options{}, "3 rows at least"},
		{matrix.NewDense[float64](9, 3, nil), Options{}, "all the same"},
		{nil, Options{}, "nil"},
	} {
		if m, err := Fit(t.Context(), c.x, c.opts); m != nil || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, want %q", c.opts, err, c.want)
		}
	}
	weighted := matrix.Table{Block: matrix.Block{Values: x, Weights: slices.Repeat([]float64{2}, 100)}}
	if _, err := FitStream(t.Context(), weighted.Stream(), Options{}); err == nil {
		t.Error("weights were ignored")
	}
}
