package cur_test

import (
	"context"
	"math"
	"testing"

	"github.com/eckart-go/eckart/cur"
	"github.com/eckart-go/eckart/internal/testkit"
	"github.com/eckart-go/eckart/matrix"
)

func TestARefusalsFigureSuffices(t *testing.T) {
	for name, c := range map[string]struct {
		a    matrix.Matrix
		opts cur.Options
	}{
		"tall":         {testkit.Normal[float32](1, 60_000, 12), cur.Options{K: 5}},
		"tall, drawn":  {testkit.Normal[float64](1, 60_000, 12), cur.Options{K: 8, Method: cur.MethodNorm}},
		"wide":         {testkit.Normal[float64](2, 12, 30_000), cur.Options{K: 5}},
		"nearly empty": {scattered[float64](3, 30_000, 30_000, 3), cur.Options{K: 3}},
	} {
		testkit.Suffices(t, name, func(ctx context.Context, memory int64) error {
			c.opts.Memory, c.opts.Threads = memory, 1
			_, err := cur.Decompose(ctx, c.a, c.opts)
			return err
		})
	}
}

// The triangle is updated in several runs, or is cut short; and dense sparse rows go in parts.
func TestTheErrorIsTrueHoweverTheRowsAreCut(t *testing.T) {
	for name, c := range map[string]struct {
		a    matrix.Matrix
		opts cur.Options
	}{
		"several runs":           {testkit.Normal[float64](1, 40_000, 9), cur.Options{K: 4}},
		"more columns than rows": {testkit.Normal[float64](2, 6, 300), cur.Options{RowCount: 3, ColumnCount: 40}},
		"many entries in a run":  {scattered[float32](3, 8000, 40, 250_000), cur.Options{K: 3}},
	} {
		r := decompose(c.a, c.opts)
		if want := trueError(c.a, r); math.Abs(r.FrobeniusError()/want-1) > 1e-11 {
			t.Errorf("%s: got %g, want %g", name, r.FrobeniusError(), want)
		}
	}
}
