package matrix_test

import (
	"strings"
	"testing"

	"github.com/eckart-go/eckart/matrix"
)

func TestARefusalPrintsANeedThatIsEnough(t *testing.T) {
	for want, refusal := range map[string]matrix.MemoryError{
		"needs 101 MB of memory, but the limit is 100 MB":    {Need: 100_000_001, Limit: 100e6},
		"needs 105 MB of memory, but the limit is 104 MB":    {Need: 100<<20 + 1, Limit: 100 << 20},
		"needs 1 GB of memory, but the limit is 999 MB":      {Need: 999_900_000, Limit: 999_800_000},
		"needs 2.5 kB of memory, but the limit is 999 bytes": {Need: 2500, Limit: 999},
		"needs 4.62 EB of memory, but the limit is 1.07 GB":  {Need: 1 << 62, Limit: 1 << 30},
	} {
		if got := refusal.Error(); !strings.HasSuffix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAMissedToleranceIsNeverAboveWhatWasReached(t *testing.T) {
	for reached, want := range map[float64]string{
		5.4e-10:  "could not make sure of the tolerance 1.0e-06",
		1.004e-6: "could not make sure of the tolerance 1.0e-06",
		3e-5:     "reached a relative error of 3.0e-05, not the tolerance 1.0e-06",
	} {
		if got := (&matrix.AccuracyError{Tolerance: 1e-6, Reached: reached}).Error(); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
