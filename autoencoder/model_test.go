package autoencoder

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func TestTransformChecksItsRows(t *testing.T) {
	x := curve(300, 4)
	m := testkit.Must(Fit(t.Context(), x, Options{K: 1, Hidden: []int{8}, Activation: Tanh, Epochs: 2}))
	all := testkit.Must(m.Transform(t.Context(), x, TransformOptions{}))
	if alone := testkit.Must(m.Transform(t.Context(), x.Slice(270, 271, 0, 4), TransformOptions{})); alone.Data[0] != all.Data[270] {
		t.Errorf("a row has the code %v alone and %v among others", alone.Data[0], all.Data[270])
	}
	x.Row(280)[1] = math.NaN()
	if codes := testkit.Must(m.Transform(t.Context(), x, TransformOptions{Missing: matrix.MissingDrop})); !math.IsNaN(codes.Data[280]) || codes.Data[281] != all.Data[281] {
		t.Errorf("a gap gives the codes %v", codes.Data[280:282])
	}
	for value, opts := range map[float64]TransformOptions{math.NaN(): {}, math.Inf(1): {Missing: matrix.MissingDrop}} {
		x.Row(280)[1] = value
		_, err := m.Transform(t.Context(), x, opts)
		if cell, ok := errors.AsType[*matrix.CellError](err); !ok || cell.Row != 280 || cell.Column != 1 {
			t.Errorf("%v gives %v", value, err)
		}
	}
	if _, err := m.Inverse(t.Context(), x, TransformOptions{}); err == nil || !strings.Contains(err.Error(), "needs exactly 1") {
		t.Errorf("codes of the wrong length give %v", err)
	}
}

func TestFormatVersion1(t *testing.T) {
	file := testkit.Must(os.ReadFile("testdata/version1.npz"))
	m := testkit.Must(Load(bytes.NewReader(file)))
	if x := curve(300, 4); meanSquare(roundTrip(t.Context(), m, x), x) > m.PCAMSE()/10 {
		t.Error("the saved model no longer follows its curve")
	}
	// A damaged byte is refused, unless it is one that nothing reads.
	for at := 0; at < len(file); at += 7 {
		damaged := slices.Clone(file)
		damaged[at] ^= 0x10
		got, err := Load(bytes.NewReader(damaged))
		if _, refused := errors.AsType[*matrix.ModelError](err); !refused && (err != nil || !bytes.Equal(testkit.Saved(got), testkit.Saved(m))) {
			t.Fatalf("damage at byte %d gives %v", at, err)
		}
	}
}

func TestNumPyEncodesAsTheManualSays(t *testing.T) {
	python := testkit.Python(t, "numpy")
	x := curve(100, 4)
	m := testkit.Must(Fit(t.Context(), x, Options{K: 2, Hidden: []int{8, 6}, Epochs: 5}))
	path := filepath.Join(t.TempDir(), "model.npz")
	if err := os.WriteFile(path, testkit.Saved(m), 0o600); err != nil {
		t.Fatal(err)
	}
	const script = `
import sys, numpy as np
m = np.load(sys.argv[1])
a = (np.full(4, 1.7e9) - m["mean"]) / m["scale"]
for l in range(2):
    a = np.maximum(a @ m[f"weights_{l}"] + m[f"bias_{l}"], 0)
print(*(a @ m["weights_2"] + m["bias_2"]))`
	var got []float64
	for field := range strings.FieldsSeq(string(testkit.Must(exec.CommandContext(t.Context(), python, "-c", script, path).Output()))) {
		got = append(got, testkit.Must(strconv.ParseFloat(field, 64)))
	}
	testkit.Near(t, "codes", got, testkit.Must(m.Transform(t.Context(), x.Slice(50, 51, 0, 4), TransformOptions{})).Data, 1e-12)
}

func fashion(t *testing.T, part string) *matrix.Dense[uint8] {
	file := testkit.Must(os.ReadFile(testkit.FashionMNIST(t, part+"-images-idx3-ubyte.gz")))
	pixels := testkit.Must(io.ReadAll(testkit.Must(gzip.NewReader(bytes.NewReader(file)))))[16:]
	return matrix.NewDense(len(pixels)/784, 784, pixels)
}

func TestFashionMNIST(t *testing.T) {
	if os.Getenv("ECKART_TEST_ALL") == "" || testing.Short() {
		t.Skip("the whole training runs only with ECKART_TEST_ALL set, and without -short")
	}
	training, unseen := fashion(t, "train"), fashion(t, "t10k")
	for _, c := range []struct {
		opts Options
		most float64
	}{{Options{K: 8, Hidden: []int{256}, Epochs: 10}, 0.0165}, {Options{K: 8}, 1.01 * 0.0266}} {
		m := testkit.Must(Fit(t.Context(), training, c.opts))
		got := meanSquare(roundTrip(t.Context(), m, unseen), unseen) / (255 * 255)
		if t.Logf("%+v: %.5f", c.opts, got); got > c.most {
			t.Errorf("the error on the test images is %.5f, want at most %.5f", got, c.most)
		}
	}
}

func BenchmarkEpoch(b *testing.B) {
	x := matrix.NewDense[uint8](20_000, 784, nil)
	for i, v := range testkit.Normal[float32](1, x.Rows, x.Cols).Data {
		x.Data[i] = uint8(128 + 20*v)
	}
	b.ResetTimer()
	testkit.Must(Fit(b.Context(), x, Options{K: 8, Hidden: []int{256}, Epochs: b.N, Patience: b.N}))
}
