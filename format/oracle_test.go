package format

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/formats/raw"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

// oracleCase is what testdata/oracle.py says of a file.
type oracleCase struct {
	Path, Want, Refusal string
	Shape               [2]int
	Labels              [][]string
	Options             Options
}

func oracle(t *testing.T, atLeast int, arguments ...string) {
	t.Helper()
	if testing.Short() {
		t.Skip("starts Python")
	}
	command := exec.CommandContext(t.Context(), testkit.Python(t, "numpy, scipy, pyarrow, pandas, PIL"), append([]string{"testdata/oracle.py"}, arguments...)...)
	command.Stderr = t.Output()
	output, err := command.Output()
	must(t, err)
	var cases []oracleCase
	must(t, json.Unmarshal(output, &cases))
	if len(cases) < atLeast {
		t.Fatalf("got %d cases, want at least %d", len(cases), atLeast)
	}
	for _, c := range cases {
		t.Run(filepath.Base(c.Path), c.check)
	}
}

func (c oracleCase) check(t *testing.T) {
	if c.Refusal != "" {
		refused(t, c.Refusal, c.Options, c.Path)
		return
	}
	want := []byte(get(t, c.Want))
	r, rows := open(t, c.Options, c.Path), 0
	var got [][]float64
	must(t, each(t.Context(), r, func(b matrix.Block) error {
		must(t, b.Values.Validate())
		stored := raw.Stored[float64](b.Values)
		for i := range b.Len() {
			indices, values := stored.Row(i)
			for n, v := range values {
				if v != 0 {
					got = append(got, []float64{float64(rows + i), float64(indices[n]), v})
				}
			}
		}
		rows += b.Len()
		return nil
	}))
	if shape := [2]int{rows, r.Schema().Cols}; shape != c.Shape {
		t.Fatalf("got the shape %v, want %v", shape, c.Shape)
	}
	numbers := make([]float64, len(want)/8)
	for i := range numbers {
		numbers[i] = math.Float64frombits(binary.LittleEndian.Uint64(want[8*i:]))
	}
	sameRows(t, "triplets", got, slices.Collect(slices.Chunk(numbers, 3)))
	if rows*c.Shape[1] > 1e6 {
		return
	}
	all, _ := read(t, c.Options, c.Path)
	if c.Labels != nil {
		same(t, "labels", contents{labels: all.labels}, contents{labels: c.Labels})
	}
	if extension := filepath.Ext(c.Path); extension != "" && !strings.HasSuffix(extension, "vecs") {
		c.Options.Stdin = strings.NewReader(get(t, c.Path))
		fromPipe, _ := read(t, c.Options, "-")
		same(t, "piped", fromPipe, all)
	}
}

func TestFilesThatPythonWrites(t *testing.T) { oracle(t, 120, "made", t.TempDir()) }

func TestPublicFiles(t *testing.T) {
	testkit.Data(t, "sparse")
	oracle(t, 85, "public", t.TempDir(), filepath.Dir(testkit.Data(t, "formats")))
}

var binaryOutputs = []string{".npy", ".npy.gz", ".npz", ".mtx", ".mtx.gz", ".parquet", ".arrow", ".arrows"}

func labelled(m matrix.Matrix) matrix.Table {
	rows, _ := m.Dims()
	labels := slices.Repeat([]string{"=é\n", ""}, rows)[:rows]
	return matrix.Table{Block: matrix.Block{Values: m, Labels: [][]string{labels}}, Names: []string{"z", "a", "m"}, LabelNames: []string{"who"}}
}

// Python must read what we do, and we what was written.
func TestPythonOpensWhatWeWrite(t *testing.T) {
	dir := t.TempDir()
	double := matrix.NewDense(3, 3, []float64{0.1, 0, -1e300, 0, 0, 0, math.NaN(), 5e-324, 7})
	for name, m := range map[string]matrix.Matrix{
		"double": double, "single": testkit.Normal[float32](1, 9, 5).Slice(0, 9, 1, 4), "sparse": raw.Stored[float64](double),
	} {
		for _, extension := range binaryOutputs {
			got, _ := read(t, Options{}, save(t, filepath.Join(dir, name+extension), labelled(m)))
			sameRows(t, name+extension, got.rows, rowsOf(m))
			if len(got.labels[0]) > 0 && got.labels[2][0] != "=é\n" {
				t.Errorf("%s: got the labels %q", extension, got.labels)
			}
		}
	}
	oracle(t, 3*len(binaryOutputs), "written", dir)
}
