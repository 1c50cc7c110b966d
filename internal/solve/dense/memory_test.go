package dense

import (
	"context"
	"runtime"
	"testing"

	"github.com/eckart-go/eckart/internal/testkit"
)

// gauge is a context that measures the live heap at some of the moments when it
// is asked whether to go on.
type gauge struct {
	context.Context
	allocated uint64
	peak      int64
}

func (g *gauge) Err() error {
	if allocated := testkit.Allocated(); allocated > g.allocated+1<<20 {
		g.peak = max(g.peak, testkit.Live())
		g.allocated = allocated
	}
	return nil
}

func TestMemoryEstimatesCoverTheLiveHeap(t *testing.T) {
	if testing.Short() {
		t.Skip("the matrices must be large to stand out from the rest of the heap")
	}
	for _, c := range []struct {
		m, n, k int
		opts    *SVDOptions // nil for Eigen
		staged  bool
	}{
		{800, 800, 800, nil, false},
		{801, 801, 50, nil, false},
		{640, 640, 640, &SVDOptions{Left: true, Right: true}, false},
		{9000, 101, 101, &SVDOptions{Left: true, Right: true}, false},
		{101, 9000, 10, &SVDOptions{Left: true}, false},
		{1000, 50, 50, &SVDOptions{Left: true, Full: true}, false},
		{801, 801, 10, nil, true},
		{640, 640, 10, &SVDOptions{Left: true, Right: true}, true},
	} {
		p := newPlan(1)
		if c.staged {
			p = inStages(p)
		}
		g, before := &gauge{Context: t.Context()}, testkit.Live()
		a := testkit.Normal[float64](1, c.m, c.n)
		var estimate float64
		var err error
		if c.opts == nil {
			estimate = EigenMemory(c.n, c.k)
			_, _, err = p.eigen(g, a, func([]float64) (int, int) { return 0, c.k })
		} else {
			estimate, c.opts.Keep = SVDMemory(c.m, c.n, c.k, *c.opts), func([]float64) int { return c.k }
			_, _, _, err = p.svd(g, a, *c.opts)
		}
		runtime.KeepAlive(a)
		if used := float64(g.peak - before); err != nil || used > estimate || estimate > 2*used {
			t.Errorf("%d × %d, k = %d: %.0f bytes were used and %.0f estimated (%v)", c.m, c.n, c.k, used, estimate, err)
		}
	}
}
