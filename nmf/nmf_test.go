package nmf_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/blas"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/nmf"
)

type dense = matrix.Dense[float64]

var losses = []nmf.Loss{nmf.Frobenius, nmf.KL}

func scoresOf(t *testing.T, m *nmf.Model, x matrix.Matrix) *dense {
	return testkit.Must(m.Transform(t.Context(), x, nmf.TransformOptions{}))
}

// planted returns W H for parts that each have some rows and columns to themselves, and
// so are the only ones. Noise multiplies each entry by up to so much more, or less.
func planted(rows, cols, k int, noise float64) (a, h *dense) {
	random := rand.New(rand.NewPCG(1, 2))
	factor := func(n int) *dense {
		f := matrix.NewDense[float64](n, k, nil)
		for i := range n {
			if f.Row(i)[i%k] = 1 + random.Float64(); i >= 2*k && i%3 == 0 {
				f.Row(i)[random.IntN(k)] += random.Float64()
			}
		}
		return f
	}
	w, ht := factor(rows), factor(cols)
	a = blas.Product(1, blas.N, blas.T, w, ht)
	for e := range a.Data {
		a.Data[e] *= 1 + noise*(2*random.Float64()-1)
	}
	return a, ht.Transpose()
}

func sparse(a *dense) *matrix.CSR[float64] {
	c := &matrix.CSR[float64]{Rows: a.Rows, Cols: a.Cols, Offsets: []int{0}}
	for i := range a.Rows {
		for j, v := range a.Row(i) {
			if v != 0 {
				c.Indices, c.Values = append(c.Indices, int32(j)), append(c.Values, v)
			}
		}
		c.Offsets = append(c.Offsets, len(c.Values))
	}
	return c
}

// verify works out from the definitions what a model says of its fit to a, and the
// residuals of the Karush-Kuhn-Tucker conditions in W and in H.
func verify(t *testing.T, m *nmf.Model, x matrix.Matrix) {
	t.Helper()
	a, w, h, kl := dataset.Widen(1, x), scoresOf(t, m, x), m.Components(), m.Options().Loss == nmf.KL
	if slices.Min(w.Data) < 0 || slices.Min(h.Data) < 0 {
		t.Fatal("a factor has a negative entry")
	}
	// The first and second derivatives of the loss in each entry y of W H.
	first, second := blas.Product(1, blas.N, blas.N, w, h), a.Clone()
	var squares, divergence, total float64
	for e, y := range first.Data {
		v := a.Data[e]
		squares, divergence, total = squares+(v-y)*(v-y), divergence+y-v, total+v
		switch {
		case !kl:
			first.Data[e], second.Data[e] = y-v, 1
		case v > 0:
			first.Data[e], second.Data[e], divergence = 1-v/y, v/y/y, divergence+v*math.Log(v/y)
		default:
			first.Data[e] = 1
		}
	}
	size := max(squares, 1e-4*m.Norm()*m.Norm())
	if kl {
		size = max(2*divergence, 1e-4*total)
		testkit.Near(t, "divergence", []float64{m.Divergence()}, []float64{divergence}, 1e-11*total)
	}
	residual := func(own, other *dense, op blas.Op) (square float64) { // both have k columns
		squared := other.Clone()
		for e, v := range squared.Data {
			squared.Data[e] = v * v
		}
		slopes, curvatures := blas.Product(1, op, blas.N, first, other), blas.Product(1, op, blas.N, second, squared)
		for e, v := range own.Data {
			if g, c := slopes.Data[e], curvatures.Data[e]; c > 0 {
				square += c * math.Pow(min(v, g/c), 2)
			}
		}
		return math.Sqrt(square / size)
	}
	// The scores are exact, which moves them by about the tolerance, and the parts' gradient with them.
	tol := m.Options().Tol
	if inW, inH := residual(w, h.Transpose(), blas.N), residual(h.Transpose(), w, blas.T); !m.Converged() || !(inW < 1e-10) || !(inH <= 2*tol) {
		t.Errorf("after %d iterations the residuals are %g in W and %g in H, and the model says %g", m.Iterations(), inW, inH, m.Residual())
	}
	testkit.Near(t, "squared error", []float64{math.Pow(m.FrobeniusError(), 2)}, []float64{squares}, 10*tol*tol*size)
	if shares := m.Shares(); !slices.IsSortedFunc(shares, func(a, b float64) int { return cmp.Compare(b, a) }) {
		t.Errorf("the shares %v do not descend", shares)
	}
	left := squares / m.Norm() / m.Norm()
	if kl {
		left = 0
	}
	testkit.Near(t, "shares", []float64{blas.Dot(m.Shares(), slices.Repeat([]float64{1}, m.K()))}, []float64{1 - left}, tol)
}

func TestDigits(t *testing.T) {
	digits := testkit.Must(format.Read(t.Context(), format.Options{Columns: []string{"1-64"}}, testkit.Data(t, "tables/digits/optdigits.tes")))
	m := testkit.Must(nmf.Fit(t.Context(), digits, nmf.Options{K: 10}))
	// scikit-learn 1.9 reaches 857.63 from its default start.
	if m.FrobeniusError() > 857.63 || math.Abs(m.BestFrobeniusError()-760.118) > 5e-4 {
		t.Errorf("the error is %v, and the best %v", m.FrobeniusError(), m.BestFrobeniusError())
	}
	verify(t, m, digits.Values)
	if !testing.Short() {
		some := digits.Slice(0, 300).Values
		verify(t, testkit.Must(nmf.Fit(t.Context(), some, nmf.Options{K: 10, Loss: nmf.KL})), some)
	}
}

func TestFindsPlantedParts(t *testing.T) {
	for _, loss := range losses {
		for _, shape := range [][2]int{{90, 25}, {20, 110}} {
			a, want := planted(shape[0], shape[1], 4, 0)
			for _, x := range []matrix.Matrix{a, sparse(a)} {
				m := testkit.Must(nmf.Fit(t.Context(), x, nmf.Options{K: 4, Loss: loss, Tol: 1e-5}))
				verify(t, m, x)
				for c := range want.Rows {
					cosines := make([]float64, 4)
					for l := range cosines {
						part := m.Components().Row(l)
						cosines[l] = blas.Dot(part, want.Row(c)) / blas.Norm(part) / blas.Norm(want.Row(c))
					}
					if slices.Max(cosines) < 1-1e-9 {
						t.Errorf("%s, %v, %T: part %d has the cosines %v", loss, shape, x, c, cosines)
					}
				}
			}
		}
	}
}

// These are large enough to iterate in float32, and to be cut into many tasks.
func TestLargeFitsAtAnyThreadCount(t *testing.T) {
	tall, _ := planted(2500, 61, 9, .5)
	asBytes := matrix.NewDense[uint8](tall.Rows, tall.Cols, nil)
	for e, v := range tall.Data {
		asBytes.Data[e] = uint8(20 * v)
	}
	cases := map[string]matrix.Matrix{"tall": tall, "wide": tall.Transpose(), "bytes": asBytes}
	if !testing.Short() && !testkit.Race {
		counts, _ := planted(4000, 800, 9, .5)
		for e, v := range counts.Data {
			counts.Data[e] = min(math.Ceil(v), 1)
		}
		cases["arranged"] = sparse(counts)
	}
	for name, x := range cases {
		t.Run(name, func(t *testing.T) {
			m := testkit.Must(nmf.Fit(t.Context(), x, nmf.Options{K: 9, Threads: 1}))
			verify(t, m, x)
			if !bytes.Equal(testkit.Saved(m), testkit.Saved(testkit.Must(nmf.Fit(t.Context(), x, nmf.Options{K: 9, Threads: 3})))) {
				t.Error("the fit depends on the threads")
			}
		})
	}
}

func TestDivergenceAtAnyThreadCount(t *testing.T) {
	a, _ := planted(500, 300, 2, .5) // in several segments
	for _, x := range []matrix.Matrix{a, sparse(a)} {
		fit := func(threads int) []byte {
			return testkit.Saved(testkit.Must(nmf.Fit(t.Context(), x, nmf.Options{K: 2, Loss: nmf.KL, Iterations: 13, Tol: 1e-12, Threads: threads})))
		}
		if !bytes.Equal(fit(1), fit(3)) {
			t.Errorf("the fit of a %T depends on the threads", x)
		}
	}
}

func TestARowDoesNotDependOnItsBatch(t *testing.T) {
	a, _ := planted(300, 20, 5, .9)
	for _, loss := range losses {
		m := testkit.Must(nmf.Fit(t.Context(), a, nmf.Options{K: 5, Loss: loss, Preprocess: matrix.Preprocess{TFIDF: true, Normalize: matrix.NormL2}}))
		all := scoresOf(t, m, a)
		for _, i := range []int{0, 7, 256, 299} {
			if alone := scoresOf(t, m, a.Slice(i, i+1, 0, a.Cols)); !slices.Equal(alone.Row(0), all.Row(i)) {
				t.Errorf("%s: row %d gives %v alone, and %v with the others", loss, i, alone.Row(0), all.Row(i))
			}
		}
		testkit.Near(t, "sparse rows", scoresOf(t, m, sparse(a)).Data, all.Data, 1e-12)
	}
}

func TestAWeightRepeatsARow(t *testing.T) {
	a, _ := planted(40, 12, 3, .5)
	twice, weights := matrix.NewDense(50, 12, slices.Concat(a.Data, a.Data[:120])), slices.Repeat([]float64{1}, 40)
	copy(weights, slices.Repeat([]float64{2}, 10))
	for _, loss := range losses {
		opts := nmf.Options{K: 3, Loss: loss, Tol: 1e-7}
		want, got := testkit.Must(nmf.Fit(t.Context(), twice, opts)), testkit.Must(nmf.Fit(t.Context(), matrix.Table{Block: matrix.Block{Values: a, Weights: weights}}, opts))
		testkit.Near(t, "parts", got.Components().Data, want.Components().Data, 1e-5)
		testkit.Near(t, "losses", []float64{got.FrobeniusError(), got.Divergence()}, []float64{want.FrobeniusError(), want.Divergence()}, 1e-5)
	}
}

func TestUnitsDoNotMatter(t *testing.T) {
	a, _ := planted(40, 12, 3, .5)
	for _, loss := range losses {
		want := testkit.Must(nmf.Fit(t.Context(), a, nmf.Options{K: 3, Loss: loss, Tol: 1e-7}))
		for _, unit := range []float64{1e-100, 1e100} {
			scaled := a.Clone()
			blas.Scale(unit, scaled.Data)
			m := testkit.Must(nmf.Fit(t.Context(), scaled, nmf.Options{K: 3, Loss: loss, Tol: 1e-7}))
			testkit.Near(t, "parts", m.Components().Data, want.Components().Data, 1e-5)
			testkit.Near(t, "error", []float64{m.FrobeniusError() / unit}, []float64{want.FrobeniusError()}, 1e-5)
		}
	}
}

func TestDegenerateData(t *testing.T) {
	for name, rows := range map[string][][]float64{
		"one value":          {{3}},
		"one row":            {{1, 2, 0}},
		"empty lines":        {{0, 0, 0}, {1, 0, 2}, {3, 0, 1}, {0, 0, 0}},
		"rank 1":             {{1, 2, 3}, {2, 4, 6}, {3, 6, 9}},
		"one entry":          {{0, 0, 0}, {0, 5, 0}, {0, 0, 0}},
		"equal values":       {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
		"all of a full rank": {{1, 2, 3}, {4, 1, 1}, {2, 2, 7}, {1, 5, 1}},
	} {
		a := testkit.Must(matrix.FromRows(rows))
		for _, loss := range losses {
			t.Run(fmt.Sprint(name, " ", loss), func(t *testing.T) {
				for _, x := range []matrix.Matrix{a, sparse(a)} {
					m := testkit.Must(nmf.Fit(t.Context(), x, nmf.Options{K: min(a.Rows, a.Cols), Loss: loss}))
					back := testkit.Must(m.Inverse(t.Context(), scoresOf(t, testkit.Must(nmf.Load(bytes.NewReader(testkit.Saved(m)))), x), nmf.TransformOptions{}))
					testkit.Near(t, "rows", back.Data, a.Data, 1e-3*m.Norm())
					if empty := slices.Contains(m.Shares(), 0); !m.Converged() || empty != remarked(m, "parts-empty") {
						t.Errorf("the shares are %v, and the remarks %v", m.Shares(), m.Remarks())
					}
				}
			})
		}
	}
}

func remarked(m *nmf.Model, code string) bool {
	return slices.ContainsFunc(m.Remarks(), func(r matrix.Remark) bool { return r.Code == code })
}

func TestAFitThatIsCutShortSaysSo(t *testing.T) {
	a, _ := planted(60, 20, 6, .9)
	for _, loss := range losses {
		m := testkit.Must(nmf.Fit(t.Context(), a, nmf.Options{K: 4, Loss: loss, Iterations: 2, Tol: 1e-9}))
		if m.Converged() || m.Iterations() != 2 || !remarked(m, "not-converged") {
			t.Errorf("%s: %d iterations leave the residual %g and the remarks %v", loss, m.Iterations(), m.Residual(), m.Remarks())
		}
	}
}

func TestAMissedToleranceIsAnError(t *testing.T) {
	nmf.GiveUpAfter(t, 2)
	a, _ := planted(60, 20, 6, .9)
	for _, loss := range losses {
		if _, err := nmf.Fit(t.Context(), a, nmf.Options{K: 4, Loss: loss, Tol: 1e-9}); !errors.As(err, new(*matrix.AccuracyError)) {
			t.Errorf("%s: got %v", loss, err)
		}
	}
}

// Measurements are far from zero, so their parts are much alike. Steps in single entries would crawl.
func TestMeasurementsConverge(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	w, h := matrix.NewDense[float64](60, 5, nil), matrix.NewDense[float64](5, 12, nil)
	for _, f := range []*dense{w, h} {
		for e := range f.Data {
			f.Data[e] = 1 + random.Float64()
		}
	}
	a := blas.Product(1, blas.N, blas.N, w, h)
	for _, x := range []matrix.Matrix{a, sparse(a)} {
		m := testkit.Must(nmf.Fit(t.Context(), x, nmf.Options{K: 4, Loss: nmf.KL, Tol: 1e-5, Iterations: 500}))
		verify(t, m, x)
	}
}

// With more parts than there are peaks, some are nearly the same. The fit is slow enough to end with exact steps.
func TestSpareParts(t *testing.T) {
	random, a := rand.New(rand.NewPCG(5, 6)), matrix.NewDense[float64](30, 40, nil)
	for i := range a.Rows {
		for _, centre := range []float64{12, 20, 26} {
			for amount, j := random.Float64(), 0; j < a.Cols; j++ {
				a.Row(i)[j] += amount*math.Exp(-math.Pow((float64(j)-centre)/9, 2)) + .003*random.Float64()
			}
		}
	}
	m := testkit.Must(nmf.Fit(t.Context(), a, nmf.Options{K: 5, Iterations: 3000, Threads: 1}))
	verify(t, m, a)
}

func TestBadInput(t *testing.T) {
	a, _ := planted(700, 100, 2, 0)
	m := testkit.Must(nmf.Fit(t.Context(), a, nmf.Options{K: 2}))
	for _, value := range []float64{-.5, math.NaN(), math.Inf(1)} {
		bad := a.Clone()
		bad.Row(690)[4] = value
		for _, x := range []matrix.Matrix{bad, sparse(bad)} {
			_, plain := nmf.Fit(t.Context(), x, nmf.Options{K: 2})
			_, stepped := nmf.Fit(t.Context(), x, nmf.Options{K: 2, Loss: nmf.KL, Preprocess: matrix.Preprocess{TFIDF: true}})
			_, applied := m.Transform(t.Context(), x, nmf.TransformOptions{})
			for _, err := range []error{plain, stepped, applied} {
				if cell, ok := errors.AsType[*matrix.CellError](err); !ok || cell.Row != 690 || cell.Column != 4 {
					t.Errorf("%g in a %T gives %v", value, x, err)
				}
			}
		}
	}
	for word, opts := range map[string]nmf.Options{
		"no default": {}, "100": {K: 101}, "frobenius": {K: 2, Loss: "other"}, "Tol": {K: 2, Tol: 2},
		"Iterations": {K: 2, Iterations: -1}, "CLR": {K: 2, Preprocess: matrix.Preprocess{CLR: true}},
	} {
		if _, err := nmf.Fit(t.Context(), a, opts); !errors.As(err, new(*matrix.OptionError)) || !strings.Contains(err.Error(), word) {
			t.Errorf("%+v gives %v", opts, err)
		}
	}
	for word, rows := range map[string]int{"zero": 3, "no rows": 0} {
		if _, err := nmf.Fit(t.Context(), matrix.NewDense[float64](rows, 3, nil), nmf.Options{K: 1}); err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("%d rows of zeros give %v", rows, err)
		}
	}
}

// once hides all that a stream can do, and how long it is.
type once struct{ matrix.Stream }

func (o once) Schema() matrix.Schema {
	schema := o.Stream.Schema()
	schema.Rows, schema.Stored = 0, 0
	return schema
}

func TestRowsThatDoNotFitAreSpooled(t *testing.T) {
	if testkit.Race {
		t.Skip("too slow under the race detector")
	}
	a, _ := planted(2000, 300, 2, .5)
	for _, loss := range losses {
		for _, x := range []matrix.Matrix{a, sparse(a)} {
			opts := nmf.Options{K: 2, Loss: loss, Tol: map[nmf.Loss]float64{nmf.Frobenius: 1e-5, nmf.KL: .5}[loss], Preprocess: matrix.Preprocess{Log1p: true}}
			want := testkit.Must(nmf.Fit(t.Context(), x, opts))
			var got *nmf.Model
			limit := testkit.Suffices(t, fmt.Sprintf("%s, %T", loss, x), func(ctx context.Context, memory int64) (err error) {
				opts.Memory = memory
				got, err = nmf.FitStream(ctx, once{matrix.TableOf(x).Stream()}, opts)
				return err
			})
			if float64(limit) >= dataset.Bytes(x)+opts.Need(dataset.SchemaOf(x), 0) {
				t.Errorf("%s, %T: it needs %d bytes, which would hold the rows", loss, x, limit)
			}
			testkit.Near(t, "parts", got.Components().Data, want.Components().Data, 1e-5)
		}
	}
}
