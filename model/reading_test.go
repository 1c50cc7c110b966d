package model_test

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
	"github.com/eckart-go/eckart/model"
	"github.com/eckart-go/eckart/pca"
)

func reloaded(m model.Model) model.Model {
	return testkit.Must(model.Load(bytes.NewReader(testkit.Saved(m))))
}

func kindsBut(names ...string) []kind {
	return slices.DeleteFunc(slices.Clone(kinds), func(k kind) bool { return slices.Contains(names, k.name) })
}

func TestFileWithSwappedColumns(t *testing.T) {
	// The mean is (3, 4) and the component is (0.6, 0.8).
	m := testkit.Must(pca.FitStream(t.Context(), open(t, format.Options{}, textFile(t, "fit.csv", "x,y\n0,0\n3,4\n6,8\n")), pca.Options{K: 1}))
	name := textFile(t, "new.csv", "y,x\n14,3\n4,13\n")
	testkit.Near(t, "stream", flat(testkit.Must(encode(t, m, open(t, format.Options{}, name), defaults)).Table), []float64{8, 6}, rounding)
	testkit.Near(t, "table", flat(testkit.Must(m.Transform(t.Context(), testkit.Must(format.Read(t.Context(), format.Options{}, name)), defaults))), []float64{8, 6}, rounding)
}

func TestLIBSVMKeepsOneBase(t *testing.T) {
	const fromZero, fromOne = "a 0:1 1:2 3:1\nb 0:4 2:1\na 1:7 2:3 3:2\nb 0:2 3:9\na 0:5 2:8\n", "a 1:1 2:2 4:1\nb 1:4 3:1\na 2:7 3:3 4:2\nb 1:2 4:9\na 1:5 3:8\n"
	zero, one := textFile(t, "zero.libsvm", fromZero), textFile(t, "one.libsvm", fromOne)
	narrow, full := textFile(t, "narrow.libsvm", "a 1:5 2:6\n"), textFile(t, "full.libsvm", "a 1:5 3:6\n")
	for _, k := range kindsBut("mca", "famd") { // which take tables alone
		t.Run(k.name, func(t *testing.T) {
			fit := func(name string) model.Model {
				return reloaded(testkit.Must(k.fit(t.Context(), open(t, format.Options{}, name), 0)))
			}
			m0, m1 := fit(zero), fit(one)
			for _, c := range []struct {
				m    model.Model
				file string
				at   []int32
			}{{m0, narrow, []int32{1, 2}}, {m0, full, []int32{1, 3}}, {m1, narrow, []int32{0, 1}}, {m1, full, []int32{0, 2}}} {
				want := testkit.Must(c.m.Transform(t.Context(), testkit.Must(matrix.FromTriplets(1, 4, []int32{0, 0}, c.at, []float64{5, 6})), defaults))
				for _, opts := range []format.Options{{}, {Expect: c.m.Contract()}} {
					near(t, "stream", testkit.Must(encode(t, c.m, open(t, opts, c.file), defaults)).Table, want, rounding)
					near(t, "table", testkit.Must(c.m.Transform(t.Context(), testkit.Must(format.Read(t.Context(), opts, c.file)), defaults)), want, rounding)
				}
			}
			fails[*matrix.ShapeError](t, errOf(encode(t, m0, open(t, format.Options{}, one), defaults)))
			fails[*matrix.ShapeError](t, errOf(encode(t, m0, open(t, format.Options{Expect: m0.Contract()}, one), defaults)))
			fails[*matrix.ShapeError](t, errOf(encode(t, m1, open(t, format.Options{}, zero), defaults)), "count from 0")
			fails[*matrix.ShapeError](t, errOf(encode(t, m1, open(t, format.Options{Expect: m1.Contract()}, zero), defaults)), "count from 0")
		})
	}
	first := testkit.Must(format.Read(t.Context(), format.Options{}, narrow, zero))
	testkit.Near(t, "before a file from 0", flat(first.Slice(0, 1).Values), []float64{0, 5, 6, 0}, 0)
	last := testkit.Must(format.Read(t.Context(), format.Options{}, zero, narrow))
	testkit.Near(t, "after a file from 0", flat(last.Slice(5, 6).Values), []float64{0, 5, 6, 0}, 0)
}

// pictures writes a folder of grey pictures, which look the same at either depth.
func pictures(t *testing.T, width, height, bits int) string {
	dir := t.TempDir()
	for n := range 12 {
		bounds := image.Rect(0, 0, width, height)
		shallow, deep := image.NewGray(bounds), image.NewGray16(bounds)
		for i := range shallow.Pix {
			shallow.Pix[i] = uint8(1 + (n+3)*(n+i*i+1)%251)
			deep.SetGray16(i%width, i/width, color.Gray16{Y: 257 * uint16(shallow.Pix[i])})
		}
		var b bytes.Buffer
		testkit.Must(&b, png.Encode(&b, map[int]image.Image{8: shallow, 16: deep}[bits]))
		testkit.Must(dir, os.WriteFile(filepath.Join(dir, strconv.Itoa(10+n)+".png"), b.Bytes(), 0o600))
	}
	return dir
}

func TestPicturesAreConvertedOrRefused(t *testing.T) {
	folders, turned := map[int]string{8: pictures(t, 3, 2, 8), 16: pictures(t, 3, 2, 16)}, pictures(t, 2, 3, 8)
	for _, k := range kindsBut("mca", "famd") { // which take tables alone
		t.Run(k.name, func(t *testing.T) {
			for bits, other := range map[int]int{8: 16, 16: 8} {
				m := reloaded(testkit.Must(k.fit(t.Context(), open(t, format.Options{}, folders[bits]), 0)))
				want := testkit.Must(m.Transform(t.Context(), testkit.Must(format.Read(t.Context(), format.Options{}, folders[bits])).Values, defaults))
				tolerance := 1e-6 * m.Contract().Pixels.Peak() // 16-bit samples may be held as float32
				for _, opts := range []format.Options{{}, {Expect: m.Contract()}} {
					got := testkit.Must(encode(t, m, open(t, opts, folders[other]), defaults))
					near(t, "stream", got.Table, want, tolerance)
					remarked(t, got.remarks, "pixels-converted", "bits")
					near(t, "table", testkit.Must(m.Transform(t.Context(), testkit.Must(format.Read(t.Context(), opts, folders[other])), defaults)), want, tolerance)
					fails[*matrix.ShapeError](t, errOf(encode(t, m, open(t, opts, turned), defaults)), "2 x 3", "3 x 2")
				}
			}
		})
	}
}

func TestSummariesOfUnlikeCodingsAreNotMerged(t *testing.T) {
	summary := func(name string) *pca.Summary {
		s := testkit.Must(pca.Summarize(t.Context(), open(t, format.Options{}, name), pca.Options{}))
		return testkit.Must(model.Read(bytes.NewReader(testkit.Saved(s)))).Content.(*pca.Summary)
	}
	shallow := summary(pictures(t, 3, 2, 8))
	zero, one := summary(textFile(t, "zero.libsvm", "a 0:1\nb 1:2\n")), summary(textFile(t, "one.libsvm", "a 1:1\nb 2:2\n"))
	fails[*matrix.ShapeError](t, errOf(pca.Merge(shallow, summary(pictures(t, 3, 2, 16)))), "part 2")
	fails[*matrix.ShapeError](t, errOf(pca.Merge(shallow, summary(pictures(t, 2, 3, 8)))), "part 2")
	fails[*matrix.ShapeError](t, errOf(pca.Merge(zero, zero, one)), "part 3")
	m := testkit.Must(pca.FitSummary(t.Context(), testkit.Must(pca.Merge(shallow, shallow)), pca.Options{K: 1}))
	if got := m.Contract().Pixels; got != (matrix.PixelLayout{Width: 3, Height: 2, Channels: 1, Bits: 8}) {
		t.Errorf("the merged pictures are %+v", got)
	}
}

func TestSummaryHoldsNoPath(t *testing.T) {
	name := csvFile(t, withCell(sample(9, 3), 4, 1, math.NaN()))
	s := testkit.Must(pca.Summarize(t.Context(), open(t, format.Options{}, name), pca.Options{Missing: matrix.MissingDrop}))
	remarked(t, s.Remarks(), "rows-dropped", "1 of 9")
	holdsNoPath(t, s, name)
	holdsNoPath(t, testkit.Must(pca.FitSummary(t.Context(), s, pca.Options{})), name)
}

func TestOneReaderServesManyFits(t *testing.T) {
	data := sample(60, 5)
	r := open(t, format.Options{ID: data.LabelNames}, csvFile(t, data))
	for _, k := range kindsBut("mca") { // which takes no amounts
		got, want := testkit.Must(k.fit(t.Context(), r, 0)), testkit.Must(k.fit(t.Context(), data.Stream(), 0))
		near(t, k.name, testkit.Must(encode(t, got, r, defaults)).Table, testkit.Must(want.Transform(t.Context(), data, defaults)), rounding)
		near(t, "Load", testkit.Must(r.Load(t.Context(), 0)).Values, data, 0)
	}
}

func sameFit(t *testing.T, got, want *pca.Model, values []float64) {
	t.Helper()
	if got.K() != len(values) {
		t.Fatalf("got the values %g", got.SingularValues())
	}
	for i, v := range got.SingularValues() {
		testkit.Near(t, "against the truth and against memory", []float64{v / values[i], v / want.SingularValues()[i]}, []float64{1, 1}, 1e-6)
	}
	near(t, "components", got.Components(), want.Components(), 1e-6)
}

func TestIllConditionedPipe(t *testing.T) {
	values := []float64{1, 1e-3, 1e-6, 1e-8}
	x, opts := testkit.WithSpectrum(1, 3000, 4, values), pca.Options{K: 4, NoCenter: true}
	text := testkit.Must(os.ReadFile(csvFile(t, named(x))))
	for _, onePass := range []bool{false, true} {
		pipe := open(t, format.Options{Stdin: bytes.NewBuffer(text), OnePass: onePass}, "-")
		sameFit(t, testkit.Must(pca.FitStream(t.Context(), pipe, opts)), testkit.Must(pca.Fit(t.Context(), x, opts)), values)
	}
}

// Data of up to 2,000 columns is first taken to be tall, so it goes another way.
func TestWideCSVOverTheBudget(t *testing.T) {
	for _, cols := range []int{1500, 2500} {
		t.Run(strconv.Itoa(cols), func(t *testing.T) {
			const rows = 400
			x := matrix.NewDense[float64](rows, cols, nil)
			for i := range rows {
				for j := i % 2; j < cols; j += 2 {
					x.Row(i)[j] = float64(3 - i%2)
				}
			}
			opts := pca.Options{K: 2, NoCenter: true, Threads: 1}
			want := testkit.Must(pca.Fit(t.Context(), x, opts))
			opts.Memory = int64(8 * rows * cols * 9 / 10)
			got, err := pca.FitStream(t.Context(), open(t, format.Options{Threads: 1}, csvFile(t, named(x))), opts)
			if err != nil {
				t.Fatal(err)
			}
			size := math.Sqrt(float64(rows * cols / 4))
			sameFit(t, got, want, []float64{3 * size, 2 * size})
		})
	}
}

func TestTheSameLabelNamesTheRows(t *testing.T) {
	fit := textFile(t, "fit.csv", "kind,sku,x,y,z,w\na,1,0,0,1,2\nb,2,3,5,2,0\na,3,6,8,0,1\nb,4,1,1,7,3\na,5,2,9,4,8\n")
	for _, k := range kindsBut("mca") { // which takes no amounts
		m := reloaded(testkit.Must(k.fit(t.Context(), open(t, format.Options{ID: []string{"sku"}}, fit), 0)))
		for _, text := range []string{"kind,SKU,y,x,z,w\na,007,1,2,3,4\n", "sku,kind,x,y,z,w\n007,a,1,2,3,4\n"} {
			rows := testkit.Must(model.Transform(t.Context(), m, open(t, format.Options{Expect: m.Contract()}, textFile(t, "new.csv", text)), defaults))
			if got := testkit.Must(rows.Table(t.Context())).Labels[rows.Schema().ID][0]; got != "007" {
				t.Errorf("%s names the row of %q %q", k.name, text, got)
			}
		}
	}
}

// once is a stream that states no abilities, and may end with its rows.
type once struct {
	rows matrix.Block
	end  error
}

func (*once) Schema() matrix.Schema { return matrix.Schema{Cols: 2} }

func (s *once) Next(context.Context) (matrix.Block, error) {
	defer func() { *s = once{end: io.EOF} }()
	return s.rows, s.end
}

func TestRowsAreNeverLostInSilence(t *testing.T) {
	rows := matrix.Block{Values: matrix.NewDense(3, 2, []float64{0, 0, 3, 4, 6, 9})}
	fails[*matrix.ShapeError](t, errOf(pca.FitStream(t.Context(), &once{rows, io.EOF}, pca.Options{})), "together with io.EOF")
	stream := &once{rows: rows}
	m := testkit.Must(pca.FitStream(t.Context(), stream, pca.Options{K: 1}))
	fails[*matrix.ShapeError](t, errOf(encode(t, m, stream, defaults)), "was read before")

	reader := open(t, format.Options{}, textFile(t, "new.csv", "1,2\n"))
	scores := testkit.Must(model.Transform(t.Context(), m, reader, defaults))
	reader.Close()
	fails[*matrix.ShapeError](t, errOf(scores.Table(t.Context())), "closed")
}

func TestScoresOfAnotherKindAreRefused(t *testing.T) {
	data := textFile(t, "fit.csv", "x,y,z,w\n0,0,1,2\n3,5,2,0\n6,8,0,1\n1,1,7,3\n2,9,4,8\n")
	var models []model.Model
	for _, k := range kindsBut("mca") { // which takes no amounts
		models = append(models, testkit.Must(k.fit(t.Context(), open(t, format.Options{}, data), 0)))
	}
	for _, from := range models {
		scores := testkit.Must(encode(t, from, open(t, format.Options{}, data), defaults)).Table
		for _, to := range models {
			if !slices.ContainsFunc(to.Contract().Scores, func(name string) bool { return slices.Contains(scores.Names, name) }) {
				fails[*matrix.ShapeError](t, errOf(to.Inverse(t.Context(), scores, defaults)), "another kind of model")
			}
		}
	}
}

func TestCodesForNoValueStayWithTheModel(t *testing.T) {
	fit := textFile(t, "fit.csv", "a,b\n1,2\n2,1\n3,5\n4,3\n99,2\n5,none given\n2,2\n")
	data := open(t, format.Options{NA: []string{"99", "none given"}}, fit)
	m, fill := reloaded(testkit.Must(pca.FitStream(t.Context(), data, pca.Options{K: 1, Missing: matrix.MissingDrop}))), matrix.TransformOptions{Missing: matrix.MissingMean}
	want := flat(testkit.Must(m.Transform(t.Context(), matrix.NewDense(2, 2, []float64{math.NaN(), 4, 1, math.NaN()}), fill)))
	words := open(t, format.Options{Expect: m.Contract()}, textFile(t, "words.csv", "b,a\n4,99\nnone given,1\n"))
	testkit.Near(t, "read with the contract", flat(testkit.Must(encode(t, m, words, fill)).Table), want, rounding)
	table := matrix.Table{Block: matrix.Block{Values: matrix.NewDense(2, 2, []float64{4, 99, 99, 1})}, Names: []string{"b", "a"}}
	testkit.Near(t, "a table", flat(testkit.Must(m.Transform(t.Context(), table, fill))), want, rounding)
	testkit.Near(t, "the caller's values", flat(table), []float64{4, 99, 99, 1}, 0)
}
