package sweep_test

import (
	"slices"
	"testing"

	"github.com/eckart-go/eckart/internal/solve/sweep"
)

func TestReleaseDropsItsOwnPagesOnly(t *testing.T) {
	const n = 1 << 20
	for _, margin := range []int{1, 511, 512, 8195} {
		data := slices.Repeat([]float64{1}, n)
		sweep.Release(data[margin : n-margin])
		if slices.Contains(data[:margin], 0) || slices.Contains(data[n-margin:], 0) {
			t.Errorf("margin %d: values outside the released range were lost", margin)
		}
		if data[n/2] != 0 {
			t.Errorf("margin %d: the pages were kept", margin)
		}
	}
}
