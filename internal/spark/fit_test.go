package spark

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"net"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
	"github.com/eckart-go/eckart/svd"
)

// falling returns rows whose singular values fall by a ratio, around an offset.
func falling(n, cols int, ratio, offset float64) *matrix.Dense[float64] {
	values := make([]float64, min(n, cols))
	for i := range values {
		values[i] = 100 * math.Pow(ratio, float64(i))
	}
	x := testkit.WithSpectrum(1, n, cols, values)
	for i := range x.Data {
		x.Data[i] += offset
	}
	return x
}

// counts returns sparse counts whose last column is full and nearly constant.
func counts(t *testing.T, n, cols int) *matrix.CSR[float64] {
	random := rand.New(rand.NewPCG(1, 2))
	var is, js []int32
	var values []float64
	for i := range n {
		for range 12 {
			j := int(float64(cols/4)*math.Pow(random.Float64(), 6)) + i%3*(cols/4)
			is, js, values = append(is, int32(i)), append(js, int32(j)), append(values, float64(1+i%3))
		}
		is, js, values = append(is, int32(i)), append(js, int32(cols-1)), append(values, 1e9+random.Float64())
	}
	x, err := matrix.FromTriplets(n, cols, is, js, values)
	must(t, err)
	return x
}

func narrow(x *matrix.Dense[float64]) *matrix.Dense[float32] {
	y := matrix.NewDense[float32](x.Rows, x.Cols, nil)
	for i, v := range x.Data {
		y.Data[i] = float32(v)
	}
	return y
}

// sameValues holds two fits, each within tol of the truth, to each other.
func sameValues(t *testing.T, got, want []float64, tol float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d values, want %d", len(got), len(want))
	}
	for i := range got {
		if !(math.Abs(got[i]-want[i]) <= tol*want[i]+64*0x1p-52*want[0]) {
			t.Fatalf("value %d is %.17g, want %.17g", i+1, got[i], want[i])
		}
	}
}

// onReading counts the remarks that say how a DataFrame was read.
const onReading = 1

func TestPCAMatchesTheLocalFit(t *testing.T) {
	plain, gappy := falling(500, 40, 0.8, 3), falling(500, 40, 0.8, 3)
	for _, i := range []int{100, 7, 499} { // row 100 is a whole partition
		gappy.Row(i)[5] = math.NaN()
	}
	weights := make([]float64, 500)
	for i := 101; i < len(weights); i++ { // the first two partitions weigh nothing
		weights[i] = float64(i % 4)
	}
	const covariance, qr, krylov = matrix.SolverCovariance, matrix.SolverQR, matrix.SolverKrylov
	text := matrix.Preprocess{TFIDF: true, Log1p: true, Normalize: matrix.NormL2}
	for name, c := range map[string]struct {
		x       matrix.Matrix
		weights []float64
		opts    pca.Options
		solver  matrix.Solver
		passes  int // if it is known
	}{
		"tall":                 {x: plain, opts: pca.Options{K: 5}, solver: covariance, passes: 1},
		"by share":             {x: plain, opts: pca.Options{Variance: 0.9, Scale: true, Population: true}, solver: covariance, passes: 1},
		"to the rank":          {x: falling(30, 40, 0.9, 3), solver: qr},
		"ill-conditioned":      {x: falling(500, 12, 0.15, 0), opts: pca.Options{K: 12}, solver: qr, passes: 2},
		"float32":              {x: narrow(plain), opts: pca.Options{K: 3}, solver: covariance, passes: 1},
		"float32 made exact":   {x: narrow(plain), opts: pca.Options{K: 30, Tol: 1e-6}, solver: covariance, passes: 2},
		"uncentred":            {x: falling(100, 6, 0.5, 0), opts: pca.Options{K: 2, Solver: qr, NoCenter: true}, solver: qr, passes: 1},
		"large mean":           {x: falling(500, 40, 0.8, 1e13), opts: pca.Options{K: 5}, solver: covariance, passes: 1},
		"large mean, krylov":   {x: falling(500, 40, 0.8, 1e13), opts: pca.Options{K: 5, Solver: krylov}, solver: krylov},
		"weighted":             {x: plain, weights: weights, opts: pca.Options{K: 5}, solver: covariance},
		"weighted, qr":         {x: plain, weights: weights, opts: pca.Options{K: 5, Solver: qr}, solver: qr},
		"weighted, krylov":     {x: plain, weights: weights, opts: pca.Options{K: 5, Scale: true, Solver: krylov}, solver: krylov},
		"incomplete":           {x: gappy, opts: pca.Options{K: 5, Missing: pca.MissingDrop}, solver: covariance},
		"incomplete, krylov":   {x: narrow(gappy), opts: pca.Options{K: 5, Missing: pca.MissingDrop, Solver: krylov, Tol: 1e-6}, solver: krylov},
		"wide":                 {x: falling(40, 4100, 0.7, 1), opts: pca.Options{K: 4}, solver: krylov},
		"sparse and narrow":    {x: counts(t, 400, 60), opts: pca.Options{K: 3}, solver: covariance, passes: 1},
		"sparse":               {x: counts(t, 400, 3000), opts: pca.Options{K: 3}, solver: krylov},
		"sparse, preprocessed": {x: counts(t, 400, 3000), opts: pca.Options{K: 3, Preprocess: text, NoCenter: true}, solver: krylov},
		"dense, preprocessed":  {x: narrow(plain), weights: weights, opts: pca.Options{K: 3, Preprocess: matrix.Preprocess{TFIDF: true}}, solver: covariance, passes: 2},
	} {
		t.Run(name, func(t *testing.T) {
			block := matrix.Block{Values: c.x, Weights: c.weights}
			cluster := shard(t, block)
			got, err := pca.FitStream(t.Context(), cluster.open(t).Rows(), c.opts)
			must(t, err)
			if got.Solver() != c.solver || c.passes > 0 && cluster.passes != c.passes {
				t.Errorf("%s took %d passes, want %s and %d", got.Solver(), cluster.passes, c.solver, c.passes)
			}
			c.opts.Solver = matrix.SolverDense
			want, err := pca.FitStream(t.Context(), matrix.Table{Block: block}.Stream(), c.opts)
			must(t, err)
			tol := want.Options().Tol
			sameValues(t, got.SingularValues(), want.SingularValues(), tol)
			sameValues(t, []float64{got.TotalVariance()}, []float64{want.TotalVariance()}, tol)
			testkit.Near(t, "means", got.Mean(), want.Mean(), 16*0x1p-52*blas.Norm(want.Mean())+tol*1e-3)
			testkit.Near(t, "first component", got.Components().Row(0), want.Components().Row(0), 100*tol)
			gotRows, _ := got.Dims()
			if rows, _ := want.Dims(); gotRows != rows || len(got.Remarks()) != onReading+len(want.Remarks()) || got.Options().Tol != tol {
				t.Errorf("got %d rows, %v, %g; want %d, %v, %g", gotRows, got.Remarks(), got.Options().Tol, rows, want.Remarks(), tol)
			}
		})
	}
}

func TestTFIDFMatchesTheLocalFit(t *testing.T) {
	x, opts := counts(t, 400, 60), pca.Options{K: 3, Preprocess: matrix.Preprocess{TFIDF: true}}
	var scores [2][]float64
	for i, rows := range []matrix.Stream{shard(t, matrix.Block{Values: x}).open(t).Rows(), matrix.TableOf(x).Stream()} {
		model, err := pca.FitStream(t.Context(), rows, opts)
		must(t, err)
		encoded, err := model.Transform(t.Context(), x, pca.TransformOptions{})
		must(t, err)
		scores[i] = encoded.Data
	}
	testkit.Near(t, "scores", scores[0], scores[1], 1e-9)
}

func TestSVDMatchesGonum(t *testing.T) {
	x := falling(300, 50, 0.7, 0.1)
	truth := testkit.SingularValues(t, x)
	for _, opts := range []svd.Options{{}, {K: 4}, {K: 45, Solver: matrix.SolverKrylov}, {K: 45, Solver: matrix.SolverCovariance}} {
		opts.NoU = true
		got, err := svd.DecomposeStream(t.Context(), shard(t, matrix.Block{Values: x}).open(t).Rows(), opts)
		must(t, err)
		sameValues(t, got.SingularValues(), truth[:max(opts.K, got.K())], 1e-6)
		if tookOver := opts.Solver == matrix.SolverCovariance; tookOver != (len(got.Remarks()) > onReading) {
			t.Errorf("%+v warned %v", opts, got.Remarks())
		}
	}
}

func TestScores(t *testing.T) {
	x := falling(600, 8, 0.5, 2)
	x.Row(450)[3] = math.NaN()
	model, err := pca.Fit(t.Context(), x, pca.Options{K: 3, Whiten: true, Missing: pca.MissingDrop})
	must(t, err)
	want, err := model.Transform(t.Context(), x, pca.TransformOptions{Missing: pca.MissingDrop})
	must(t, err)
	var saved bytes.Buffer
	must(t, model.Save(&saved))
	cluster := shard(t, matrix.Block{Values: x})
	frame := cluster.open(t)
	must(t, frame.Score(t.Context(), Encoding{Model: saved.Bytes(), Missing: "drop"}, nil))
	got := cluster.scoreRows(3)
	if !math.IsNaN(got[3*450]) {
		t.Errorf("the incomplete row scored %v", got[3*450])
	}
	clear(got[3*450:][:3])
	clear(want.Row(450))
	testkit.Near(t, "scores", got, want.Data, 1e-13)
	wantError(t, frame.Score(t.Context(), Encoding{Model: saved.Bytes()}, nil), `row 151 of partition 3, entry 4 of "x": the value is missing`)
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want %s", err, text)
	}
}

func TestBadDataNamesItsPlace(t *testing.T) {
	const good = `{"values": [1, 2], "file": "s3a://b/a.parquet", "row": 7}, {"values": [5], "indices": [1], "size": 2, "file": "s3a://b/a.parquet", "row": 8}, `
	const where = `, "file": "file:///my%20data/b.parquet", "row": 40}`
	for bad, want := range map[string]string{
		`{"values": [1, null]`:                            `/my data/b.parquet, row 41, entry 2 of "x": the value is missing`,
		`{"values": null`:                                 `row 41, entry 1 of "x": the value is missing`,
		`{"values": [1, "Inf"]`:                           `row 41, entry 2 of "x": the value is infinite`,
		`{"values": [1, 2, 3]`:                            `row 41: the vector in "x" has 3 entries, but the first has 2`,
		`{"values": [], "indices": [], "size": 9`:         `has 9 entries`,
		`{"values": [1], "indices": [2], "size": 2`:       `is damaged`,
		`{"values": [1], "indices": [-1], "size": 2`:      `is damaged`,
		`{"values": [1, 1], "indices": [1, 1], "size": 2`: `is damaged`,
		`{"values": [1, 1], "indices": [1], "size": 2`:    `is damaged`,
		`{"values": ["NaN"], "indices": [1], "size": 2`:   `row 41, entry 2 of "x": the value is missing`,
	} {
		for _, solver := range []matrix.Solver{matrix.SolverCovariance, matrix.SolverQR, matrix.SolverKrylov} {
			for _, sparse := range []bool{false, true} {
				frame := fromJSON(t, arrow.PrimitiveTypes.Float64, "["+good+bad+where+"]").open(t)
				frame.layout.Schema.Sparse = sparse
				_, err := pca.FitStream(t.Context(), frame.Rows(), pca.Options{K: 1, Solver: solver})
				wantError(t, err, want)
			}
		}
	}
}

func TestText(t *testing.T) {
	const rows = `[{"values": [" 1", "2e0"]}, {"values": ["3", "6 "]}, {"values": ["NA", null]}`
	model, err := pca.FitStream(t.Context(), fromJSON(t, arrow.BinaryTypes.LargeString, rows+"]").open(t).Rows(), pca.Options{K: 1, Missing: pca.MissingDrop})
	must(t, err)
	testkit.Near(t, "means", model.Mean(), []float64{2, 4}, 0)
	_, err = pca.FitStream(t.Context(), fromJSON(t, arrow.BinaryTypes.String, rows+`, {"values": ["1", "4O"], "row": 3, "file": "a"}]`).open(t).Rows(), pca.Options{})
	wantError(t, err, `a, row 4, entry 2 of "x": "4O" is not a number`)
}

func TestRefusals(t *testing.T) {
	small := matrix.Block{Values: falling(20, 4, 0.5, 0)}
	fit := func(s *standIn, opts pca.Options) error {
		_, err := pca.FitStream(t.Context(), s.open(t).Rows(), opts)
		return err
	}
	wantError(t, fit(shard(t, small), pca.Options{K: 5}), "K: ")
	wantError(t, fit(shard(t, small), pca.Options{Solver: matrix.SolverDense}), "Solver: ")
	wantError(t, fit(shard(t, small.Slice(0, 1)), pca.Options{Solver: matrix.SolverKrylov}), "one row")
	wantError(t, fit(&standIn{kind: "numbers", vectors: []vector{{Stored: 3}}}, pca.Options{}), "no rows")
	wide := shard(t, matrix.Block{Values: counts(t, 30, 100_000)})
	wantError(t, fit(wide, pca.Options{K: 1, Solver: matrix.SolverQR}), "use krylov")
	wantError(t, fit(wide, pca.Options{K: 1, Memory: 60 << 20}), "Memory: the Krylov basis")
	other := shard(t, small)
	other.version = "v9"
	wantError(t, fit(other, pca.Options{}), "v9, which is not the driver's")

	shrinking := shard(t, matrix.Block{Values: falling(200, 100, 0.9, 0)})
	progress := func(stage string, _, _ int) {
		if stage == "converging" {
			shrinking.partitions = shrinking.partitions[:3]
		}
	}
	wantError(t, fit(shrinking, pca.Options{K: 2, Solver: matrix.SolverKrylov, Progress: progress}), "changed between passes, from 200 rows to 100")
}

func TestCancellingHangsUp(t *testing.T) {
	ours, theirs := net.Pipe()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = receive(theirs)
		_, _ = receive(theirs)
		cancel()
	}()
	if _, err := Attach(ours).Open(ctx, Source{}, options.Read{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if _, err := receive(theirs); err == nil {
		t.Error("the channel is still open")
	}
}
