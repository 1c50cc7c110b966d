package householder

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/eckart-go/eckart/internal/testkit"
)

func TestATurnWaitsForTheOneAheadUntilCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		r := Padded(3, 3)
		queue, done := NewPlan(1).NewQueue(r, 1), make(chan error, 1)
		queue.Next()
		go func() {
			done <- queue.Next().Absorb(ctx, Tall{Stored: testkit.Normal[float64](1, 5, 3)}, new([]float64))
		}()
		synctest.Wait()
		cancel()
		if err := <-done; !errors.Is(err, context.Canceled) || r.At(0, 0) != 0 {
			t.Errorf("the error is %v, and the triangle starts with %v", err, r.At(0, 0))
		}
	})
}
