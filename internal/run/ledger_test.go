package run

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/eckart-go/eckart/matrix"
)

func take(ctx context.Context, t *testing.T, bytes float64) {
	t.Helper()
	if err := Take(ctx, "a test", bytes); err != nil {
		t.Fatal(err)
	}
}

func wantFree(ctx context.Context, t *testing.T, want int64) {
	t.Helper()
	if got := Free(ctx); got != want {
		t.Errorf("%d bytes are free, want %d", got, want)
	}
}

func TestAnInnerAccountDrawsOnTheOuterUntilItEnds(t *testing.T) {
	outer := Begin(t.Context(), 1000)
	take(outer, t, 300)
	for limit, free := range map[int64]int64{0: 700, 200: 200, 5000: 700} {
		inner := Begin(outer, limit)
		wantFree(inner, t, free)
		take(inner, t, 150)
		if Take(inner, "too much", float64(free-149)) == nil || Check(inner, "the rest", float64(free-150)) != nil {
			t.Errorf("with a limit of %d, the room is not %d", limit, free-150)
		}
		wantFree(outer, t, 550)
		End(inner)
		wantFree(outer, t, 700)
	}
}

func TestEndGivesBackOnceAndCleansUpInReverse(t *testing.T) {
	outer := Begin(t.Context(), 1000)
	call := Begin(outer, 0)
	part := Begin(call, 500)
	take(part, t, 400)
	var order []int
	Defer(call, func() error { order = append(order, 1); return nil })
	Defer(call, func() error { order = append(order, 2); End(part); return errors.New("ignored") })
	for range 2 {
		End(call)
		wantFree(outer, t, 1000)
	}
	if !slices.Equal(order, []int{2, 1}) {
		t.Errorf("the cleanups ran as %v", order)
	}
}

func TestTheNeedOfARefusalIsJustEnough(t *testing.T) {
	job := func(limit int64) error {
		ctx := Begin(t.Context(), limit)
		take(ctx, t, 60)
		return Take(Begin(ctx, 0), "the rest", 70.5)
	}
	refusal, ok := errors.AsType[*matrix.MemoryError](job(100))
	if !ok || refusal.Limit != 100 || refusal.Task != "the rest" || job(refusal.Need) != nil || job(refusal.Need-1) == nil {
		t.Errorf("got %+v", refusal)
	}
}

func TestTheCallersMatrixCountsOnlyAgainstTheMachine(t *testing.T) {
	given := Begin(t.Context(), 1000)
	Bring(given, 900)
	wantFree(given, t, 1000)

	machine := Begin(t.Context(), 0)
	Bring(machine, 900)
	Bring(Begin(machine, 0), 900) // the outer call has counted it
	wantFree(machine, t, defaultLimit()-900)
	if Bring(machine, 1e30); Free(machine) < defaultLimit()/10 {
		t.Errorf("a huge matrix left only %d bytes to work in", Free(machine))
	}
}

func TestARefusalCoversWhatIsForeseen(t *testing.T) {
	outer := Begin(t.Context(), 100)
	take(outer, t, 10)
	Foresee(outer, 500)
	ctx := Begin(outer, 0)
	for want, err := range map[int64]error{
		10 + 500:       Check(ctx, "gone by then", 200),
		10 + 600:       Check(ctx, "larger", 600),
		10 + 200 + 500: Take(ctx, "still there", 200),
	} {
		if refusal, ok := errors.AsType[*matrix.MemoryError](err); !ok || refusal.Need != want {
			t.Errorf("got %+v, want a need of %d", refusal, want)
		}
	}
	take(ctx, t, 90) // what is foreseen refuses nothing
}

func TestAResultStaysWithTheCaller(t *testing.T) {
	outer := Begin(t.Context(), 1000)
	call := Begin(outer, 0)
	take(call, t, 600)
	Leave(call, 100)
	End(call)
	wantFree(outer, t, 900)
}

func TestWorkersShareATwentiethOfTheLimit(t *testing.T) {
	ctx := Begin(Begin(t.Context(), 2000), 0)
	for each, want := range map[float64]int{1: 8, 30: 3, 500: 1} {
		if got := Workers(ctx, 8, each); got != want {
			t.Errorf("%d workers of %g bytes each, want %d", got, each, want)
		}
	}
}
