package cli

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/eckart-go/eckart/format"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func writeMatrix(t *testing.T, path string, m matrix.Matrix) string {
	t.Helper()
	table := matrix.Table{Block: matrix.Block{Values: m}}
	writer, err := format.Create(path, table.Stream().Schema(), format.WriteOptions{})
	if err == nil {
		err = writer.Write(table.Block)
	}
	if err == nil {
		err = writer.Commit()
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// The data is 9.6 MB, and the limit leaves 8 MB beside the program.
func TestWideDataBeyondMemory(t *testing.T) {
	x, dir := testkit.WithSpectrum(1, 150, 8000, []float64{9, 7, 5, 1, .5}), t.TempDir()
	wide := writeMatrix(t, filepath.Join(dir, "wide.npy"), x)
	for name, args := range map[string][]string{
		"binary":     {wide, "-k", "3"},
		"by a share": {wide, "--variance", "0.95"},
		"text":       {writeMatrix(t, filepath.Join(dir, "wide.csv"), x), "-k", "3"},
		"transposed": {writeMatrix(t, filepath.Join(dir, "tall.npy"), x.Transpose()), "--transpose", "-k", "3"},
	} {
		output, err := exec.CommandContext(t.Context(), "eckart", append([]string{"pca", "--no-center", "--memory", "36MB", "--json"}, args...)...).Output()
		var result struct {
			SingularValues []float64 `json:"singular_values"`
		}
		if err != nil || json.Unmarshal(output, &result) != nil {
			t.Fatalf("%s: %v", name, err)
		}
		testkit.Near(t, name, result.SingularValues, []float64{9, 7, 5}, 5e-6)
	}
}
