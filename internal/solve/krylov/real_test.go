package krylov

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/dataset"
	"github.com/eckart-go/eckart/internal/solve/sweep"
	"github.com/eckart-go/eckart/internal/testkit"
)

// The public sparse matrices, against what SciPy makes of the same files, as
// testdata/top_values.py prints it.
func TestRealMatrices(t *testing.T) {
	if testing.Short() {
		t.Skip("large")
	}
	folder := testkit.Data(t, "sparse")
	output, err := os.ReadFile(filepath.Join("testdata", "top_values.json"))
	if err != nil {
		t.Fatal(err)
	}
	var answers map[string][]float64
	if err := json.Unmarshal(output, &answers); err != nil || len(answers) < 30 {
		t.Fatalf("SciPy gave %d answers: %v", len(answers), err)
	}
	for name, want := range answers {
		t.Run(name, func(t *testing.T) {
			var opts format.Options
			if filepath.Dir(name) == "libsvm" {
				opts.Format = "libsvm"
			}
			reader, err := format.Open(t.Context(), opts, filepath.Join(folder, name))
			if err != nil {
				t.Fatal(err)
			}
			defer reader.Close()
			all, err := dataset.Collect(t.Context(), reader)
			if err != nil {
				t.Fatal(err)
			}
			a := operatorOf(t, all.Values, sweep.Options{})
			long, short := a.Dims()
			checkSVD(t, a, mustSVD(t, a, Options{K: len(want), Left: true}), want, 1e-6, math.Sqrt(float64(long+short))*4*eps*want[0])
		})
	}
}
