//go:build unix

package bench_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
)

func TestOnlyRightAnswersCount(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds two programs")
	}
	python, data := testkit.Python(t, "polars, sklearn"), t.TempDir()
	report := filepath.Join(data, "report.json")
	// The true values of one workload are spoiled, so its answers look wrong.
	spoil := exec.CommandContext(t.Context(), python, "-c",
		"import numpy; numpy.save('normal-4.npy', numpy.eye(4)); numpy.save('gonum-svd-4.truth.npy', [4., 3, 2, 1])")
	spoil.Dir = data
	if output, err := spoil.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	run := exec.CommandContext(t.Context(), "./run", "gonum-eigen-4", "gonum-svd-4", "--rounds", "1", "--json", report)
	run.Env = append(os.Environ(), "BENCH_PYTHON="+python, "BENCH_DATA="+data)
	output, err := run.CombinedOutput()
	if err == nil || !strings.Contains(string(output), "misses the tolerance") {
		t.Fatalf("want a failure for the wrong answer, got %v:\n%s", err, output)
	}
	text, err := os.ReadFile(report)
	if err != nil {
		t.Fatal(err)
	}
	var got struct {
		Results []struct{ Ratio float64 }
	}
	if err := json.Unmarshal(text, &got); err != nil {
		t.Fatal(err)
	}
	if r := got.Results; len(r) != 2 || r[0].Ratio <= 0 || r[1].Ratio != 0 {
		t.Errorf("want a ratio for the first workload alone, got %+v", r)
	}
}
