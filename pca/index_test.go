package pca_test

import (
	"bytes"
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/pca"
	"github.com/eckart-go/eckart/svd"
)

// embeddings has 8 strong directions of nearly one size, which a refit turns and
// swaps, and 12 weak ones. The mean moves from row to row.
func embeddings(rows int) *matrix.Dense[float64] {
	x := testkit.Normal[float64](7, rows, 20)
	for i := range rows {
		floats.Scale(0.2, x.Row(i)[8:])
		x.Row(i)[0] += float64(i) / float64(rows)
	}
	return x
}

func firstRows(x *matrix.Dense[float64], n int) *matrix.Dense[float64] {
	return x.Slice(0, n, 0, x.Cols)
}

// centred returns a copy less its column means, and those.
func centred(x *matrix.Dense[float64]) (*mat.Dense, []float64) {
	c, mean := x.Clone(), make([]float64, x.Cols)
	for i := range x.Rows {
		floats.AddScaled(mean, 1/float64(x.Rows), x.Row(i))
	}
	for i := range x.Rows {
		floats.Sub(c.Row(i), mean)
	}
	return testkit.Gonum(c), mean
}

// procrustes moves the rows of z onto those of target, from the rows themselves.
func procrustes(t *testing.T, z, target *matrix.Dense[float64]) *matrix.Dense[float64] {
	a, _ := centred(z)
	b, mean := centred(target)
	var cross, u, v, moved mat.Dense
	var parts mat.SVD
	if cross.Mul(a.T(), b); !parts.Factorize(&cross, mat.SVDThin) {
		t.Fatal("gonum's SVD failed")
	}
	parts.UTo(&u)
	parts.VTo(&v)
	moved.Product(a, &u, v.T())
	out := matrix.FromGonum(&moved)
	for i := range out.Rows {
		floats.Add(out.Row(i), mean)
	}
	return out
}

func TestAlignIsTheRotationOfLeastSquares(t *testing.T) {
	x := embeddings(300)
	for name, opts := range map[string]pca.Options{
		"plain": {K: 8}, "scaled": {K: 5, Scale: true}, "whitened": {K: 8, Whiten: true}, "normalized": {K: 1, Preprocess: matrix.Preprocess{Normalize: matrix.NormL2}},
	} {
		t.Run(name, func(t *testing.T) {
			old := fit(t, firstRows(x, 150), opts)
			for _, rows := range []int{220, 300} { // the second follows a model that is itself aligned
				now := firstRows(x, rows)
				like, _, err := pca.Options{}.Like(old)
				plain := fit(t, now, must(like, err)(t))
				m := must(plain.Align(t.Context(), old))(t)
				before, was, got := transform(t, plain, now), transform(t, old, now), transform(t, m, now)
				testkit.Near(t, "scores", got.Data, procrustes(t, before, was).Data, 1e-9)

				spread, _ := centred(was)
				share := func(z *matrix.Dense[float64]) float64 {
					return floats.Distance(z.Data, was.Data, 2) / mat.Norm(spread, 2)
				}
				a := m.Alignment()
				// The shift is in it n times and the rest n - 1 times.
				testkit.Near(t, "drift", []float64{a.Drift}, []float64{share(got)}, 1e-9)
				testkit.Near(t, "unaligned", []float64{a.Unaligned}, []float64{share(before)}, a.Unaligned/float64(rows))

				like.Covariance = false
				if bound := must(fit(t, now, like).Align(t.Context(), old))(t).Alignment(); a.Bound || !bound.Bound || bound.Drift < a.Drift*(1-1e-9) {
					t.Errorf("the drift is %+v, and its bound %+v", a, bound)
				}
				back := must(m.Inverse(t.Context(), got, pca.TransformOptions{}))(t)
				testkit.Near(t, "inverse", back.Data, must(plain.Inverse(t.Context(), before, pca.TransformOptions{}))(t).Data, 1e-12)
				old = must(pca.Load(bytes.NewReader(testkit.Saved(m))))(t)
			}
		})
	}
}

func TestAlignKeepsAnIndex(t *testing.T) {
	x, opts := embeddings(400), pca.Options{K: 8, UnitOutput: true}
	old, plain := fit(t, firstRows(x, 360), opts), fit(t, x, opts)
	found := func(m *pca.Model) float64 {
		return *must(m.Recall(t.Context(), tableOf(x).Stream(), pca.RecallOptions{Index: old}))(t).Index
	}
	if before, after := found(plain), found(must(plain.Align(t.Context(), old))(t)); before > 0.7 || after < 0.97 || found(old) != 1 {
		t.Errorf("the old index gives %v of its answers to a refit, and %v to an aligned one", before, after)
	}
}

func TestAlignMatchesColumnsAndRefusesOtherMeanings(t *testing.T) {
	x := embeddings(60).Slice(0, 60, 0, 3).Clone()
	table := func(x *matrix.Dense[float64], names ...string) matrix.Table {
		return matrix.Table{Block: matrix.Block{Values: x}, Names: names}
	}
	old, reversed := fit(t, table(x, "a", "b", "c"), pca.Options{K: 2}), x.Clone()
	for i := range x.Rows {
		slices.Reverse(reversed.Row(i))
	}
	m := must(fit(t, table(reversed, "c", "b", "a"), pca.Options{K: 2}).Align(t.Context(), old))(t)
	testkit.Near(t, "scores", transform(t, m, reversed).Data, transform(t, old, x).Data, 1e-12)
	_, err := m.Truncate(1)
	wantError[*matrix.OptionError](t, err)

	for want, other := range map[string]*pca.Model{
		"2 scores for each row, not 1": fit(t, x, pca.Options{K: 1}),
		"without Options.Whiten":       fit(t, x, pca.Options{K: 2, Whiten: true}),
		"other preprocessing":          fit(t, x, pca.Options{K: 2, Preprocess: matrix.Preprocess{Normalize: matrix.NormL2}}),
		`lacks the columns "d"`:        fit(t, table(x, "a", "b", "d"), pca.Options{K: 2}),
		"these rows have 20":           fit(t, embeddings(60), pca.Options{K: 2}),
	} {
		if _, err := other.Align(t.Context(), old); !strings.Contains(errorOf[*matrix.OptionError](t, err).Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func quantized(t *testing.T, m *pca.Model, x *matrix.Dense[float64], codes matrix.Codes, threads int) *pca.Model {
	t.Helper()
	return must(m.Quantize(t.Context(), tableOf(x).Stream(), pca.QuantizeOptions{Codes: codes, Threads: threads}))(t)
}

func TestInt8CodesAreWithinHalfAStep(t *testing.T) {
	x := embeddings(300)
	plain := fit(t, x, pca.Options{K: 8})
	m := must(pca.Load(bytes.NewReader(testkit.Saved(quantized(t, plain, x, matrix.CodesInt8, 1)))))(t)
	scores, codes := transform(t, plain, x), transform(t, m, x)
	step := floats.Norm(scores.Data, math.Inf(1)) / 127
	for i, code := range codes.Data {
		if code != math.Round(scores.Data[i]/step) {
			t.Fatalf("the score %v has the code %v at the step %v", scores.Data[i], code, step)
		}
	}
	decode := func(m *pca.Model, z matrix.Matrix) []float64 {
		return must(m.Inverse(t.Context(), z, pca.TransformOptions{}))(t).Data
	}
	testkit.Near(t, "decoded", decode(m, codes), decode(plain, scores), math.Sqrt(8)*step/2)

	far, row := make([]float32, 20), make([]float32, 8)
	far[0] = 1e6
	if err := m.TransformRow32(row, far); err != nil || slices.Max(row) > 127 || slices.Min(row) < -127 || math.Abs(float64(row[0])) != 127 {
		t.Errorf("a far row has the codes %v (%v)", row, err)
	}
	if n := testing.AllocsPerRun(20, func() { _ = m.TransformRow32(row, far) }); n > 0 && !testkit.Race {
		t.Errorf("a row takes %v allocations", n)
	}
	_, err := m.Inverse(t.Context(), scores, pca.TransformOptions{})
	wantError[*matrix.CellError](t, err)
	_, err = m.Quantize(t.Context(), nil, pca.QuantizeOptions{Codes: matrix.CodesBit})
	wantError[*matrix.OptionError](t, err)

	// A refit takes the index's calibration, so the same rows get the same codes.
	again := must(plain.Align(t.Context(), m))(t)
	testkit.Near(t, "inherited codes", transform(t, again, x).Data, codes.Data, 0)
}

// hammingRecall counts, by sorting, the 10 nearest by cosine that are among those nearest in bits.
// Ties in bits make it a range.
func hammingRecall(x, bits *matrix.Dense[float64]) (least, most float64) {
	for q := range x.Rows {
		cosines, distances := make([]float64, x.Rows), make([]float64, x.Rows)
		for i := range x.Rows {
			cosines[i], distances[i] = -floats.Dot(x.Row(q), x.Row(i))/floats.Norm(x.Row(i), 2), floats.Distance(bits.Row(q), bits.Row(i), 1)
		}
		cosines[q], distances[q] = math.Inf(1), math.Inf(1)
		near, edge := slices.Sorted(slices.Values(cosines))[9], slices.Sorted(slices.Values(distances))[9]
		for i, d := range distances {
			if cosines[i] <= near && d < edge {
				least++
			}
			if cosines[i] <= near && d <= edge {
				most++
			}
		}
	}
	return least / float64(10*x.Rows), most / float64(10*x.Rows)
}

func TestBitsAreRotatedWhereThatHelps(t *testing.T) {
	x := testkit.Normal[float64](3, 300, 48)
	for i := range x.Rows {
		floats.Scale(0.05, x.Row(i)[4:]) // so that most principal bits are noise
	}
	plain := fit(t, x, pca.Options{K: 48})
	m := quantized(t, plain, x, matrix.CodesBit, 1)
	if !bytes.Equal(testkit.Saved(m), testkit.Saved(quantized(t, plain, x, matrix.CodesBit, 3))) {
		t.Error("the model depends on the threads")
	}
	r := must(m.Recall(t.Context(), tableOf(x).Stream(), pca.RecallOptions{}))(t)
	least, most := hammingRecall(x, transform(t, m, x))
	_, unrotated := hammingRecall(x, mapped[float64](transform(t, plain, x), func(v float64) float64 { return max(0, math.Copysign(1, v)) }))
	if share := r.Share[0]; !m.Quantization().Rotated || share < least || share > most || least < 2*unrotated || *r.Unquantized <= share {
		t.Errorf("%+v keeps %+v; by sorting, %v to %v, and %v without a rotation", m.Quantization(), r, least, most, unrotated)
	}
	if q := must(plain.Quantize(t.Context(), nil, pca.QuantizeOptions{Codes: matrix.CodesBit}))(t).Quantization(); !q.Rotated || q.Sample != 0 {
		t.Errorf("without rows, got %+v", q)
	}
}

func TestRecallOfOtherKindsOnNewRows(t *testing.T) {
	x := embeddings(300)
	fresh := tableOf(x.Slice(200, 300, 0, 20))
	want := must(fit(t, firstRows(x, 200), pca.Options{K: 8, NoCenter: true}).Recall(t.Context(), fresh.Stream(), pca.RecallOptions{}))(t)
	other := must(must(svd.Decompose(t.Context(), firstRows(x, 200), svd.Options{K: 8}))(t).Model())(t)
	got := must(pca.RecallOf(t.Context(), other, fresh.Stream(), pca.RecallOptions{}))(t)
	if got.Sample != 100 || !slices.Equal(got.K, []int{2, 4, 8}) || !slices.Equal(got.Share, want.Share) || !slices.IsSorted(got.Share) {
		t.Errorf("an SVD keeps %+v, and the same PCA %+v", got, want)
	}
}

func TestTheMemoryOfQuantizingSuffices(t *testing.T) {
	x := embeddings(200)
	m := fit(t, x, pca.Options{K: 8})
	testkit.Suffices(t, "quantize", func(ctx context.Context, memory int64) error {
		ctx = run.Begin(ctx, memory)
		defer run.End(ctx)
		_, err := m.Quantize(ctx, tableOf(x).Stream(), pca.QuantizeOptions{Codes: matrix.CodesInt8})
		return err
	})
}
