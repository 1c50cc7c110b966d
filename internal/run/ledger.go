// Package run holds what belongs to one call as a whole: its account of memory,
// its remarks, and the files that it must put in place or remove.
package run

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"

	"github.com/eckart-go/eckart/matrix"
)

// account is the memory that a call has drawn. It travels in the context, so a
// call made within another draws on the outer one's account as well.
type account struct {
	outer    *account
	limit    int64 // 0 for the default
	assumed  bool  // the limit is the default all the same
	drawn    atomic.Int64
	later    atomic.Int64 // see Foresee
	cleanups []func() error
}

type accountKey struct{}

// accountOf returns the innermost account, or else one that nobody keeps.
func accountOf(ctx context.Context) *account {
	if a, ok := ctx.Value(accountKey{}).(*account); ok {
		return a
	}
	return &account{outer: process.Load()}
}

// Begin opens an account of at most limit bytes. With a limit of 0 it has what
// the outer account has left or, if there is none, three quarters of the memory
// of the machine or its control group. The caller must [End] it.
func Begin(ctx context.Context, limit int64) context.Context {
	outer, ok := ctx.Value(accountKey{}).(*account)
	if !ok {
		outer = process.Load()
	}
	return context.WithValue(ctx, accountKey{}, &account{outer: outer, limit: max(limit, 0)})
}

// End runs what was deferred, and gives back all that was drawn since [Begin].
func End(ctx context.Context) {
	a := accountOf(ctx)
	for _, cleanup := range slices.Backward(a.cleanups) {
		_ = cleanup() // temporary files, whose content nobody needs any more
	}
	a.cleanups = nil
	if drawn := a.drawn.Load(); drawn > 0 { // last, because a cleanup may end an inner account
		a.draw(-drawn)
		released()
	}
}

// Defer has [End] call cleanup.
func Defer(ctx context.Context, cleanup func() error) {
	a := accountOf(ctx)
	a.cleanups = append(a.cleanups, cleanup)
}

// Take draws bytes until [End], or refuses the task with a [*matrix.MemoryError].
// Sizes are floats, so that a product of sizes cannot overflow. What is drawn
// must not depend on the number of threads, because later plans depend on it.
func Take(ctx context.Context, task string, bytes float64) error {
	err := Afford(ctx, task, bytes)
	if err == nil {
		accountOf(ctx).draw(int64(bytes))
	}
	return err
}

// Afford is the test of [Take], for memory that is drawn once it is filled.
func Afford(ctx context.Context, task string, bytes float64) error {
	a := accountOf(ctx)
	return a.check(task, bytes, bytes+a.foreseen())
}

// Refused reports whether err is for lack of memory.
func Refused(err error) bool {
	return errors.As(err, new(*matrix.MemoryError))
}

// Check is [Take] for memory that is given back before any more is drawn.
func Check(ctx context.Context, task string, bytes float64) error {
	a := accountOf(ctx)
	return a.check(task, bytes, max(bytes, a.foreseen()))
}

// check refuses bytes that do not fit, and then asks for enough.
func (a *account) check(task string, bytes, enough float64) error {
	limit, drawn := a.tightest()
	if !(math.Ceil(bytes)+float64(drawn) <= float64(limit)) {
		need := math.Ceil(enough) + float64(drawn)
		return &matrix.MemoryError{Task: task, Need: int64(min(need, math.MaxInt64/2)), Limit: limit}
	}
	makeRoom(bytes)
	return nil
}

// Foresee says that a later phase will need so many bytes, beside all that has
// been taken by then. It refuses nothing, so it may err on the high side; but
// until the next Foresee or [End], a refusal names a figure that covers that phase
// too. Outside any account it speaks for the process.
func Foresee(ctx context.Context, bytes float64) {
	a, ok := ctx.Value(accountKey{}).(*account)
	if !ok {
		a = process.Load()
	}
	if a != nil {
		a.later.Store(int64(min(bytes, math.MaxInt64/2)))
	}
}

// Foreseen returns the most that this account or one around it foresees.
func Foreseen(ctx context.Context) float64 { return accountOf(ctx).foreseen() }

func (a *account) foreseen() (bytes float64) {
	for ; a != nil; a = a.outer {
		bytes = max(bytes, float64(a.later.Load()))
	}
	return bytes
}

// Leave draws a result that outlives the call from the caller's account, if
// there is one. It is the last thing that a call draws.
func Leave(ctx context.Context, bytes float64) { accountOf(ctx).outer.draw(int64(bytes)) }

// Free returns the bytes that can still be drawn, for work that sizes itself.
func Free(ctx context.Context) int64 {
	limit, drawn := accountOf(ctx).tightest()
	return max(limit-drawn, 1)
}

// Limited reports whether a limit was given, in place of the default.
func Limited(ctx context.Context) bool {
	for a := accountOf(ctx); a != nil; a = a.outer {
		if a.limit > 0 && !a.assumed {
			return true
		}
	}
	return false
}

// Buffers returns the bytes that one stage of a pass (the reader, the work or
// the writer) may keep in flight without drawing them: a twentieth of the limit.
func Buffers(ctx context.Context) int64 {
	least := int64(math.MaxInt64)
	for a := accountOf(ctx); a != nil; a = a.outer {
		if a.limit > 0 {
			least = min(least, a.limit)
		}
	}
	if least == math.MaxInt64 {
		least = defaultLimit()
	}
	return least / 20
}

// Workers returns how many of the requested threads a stage may use, if each
// needs buffers of so many bytes: as many as fit in [Buffers], and at least one.
// If one thread's buffers grow with the data, [Take] those first.
func Workers(ctx context.Context, threads int, each float64) int {
	return int(max(1, min(float64(Threads(threads)), float64(Buffers(ctx))/max(each, 1))))
}

// Bring counts a matrix that the library's caller made. A limit that the caller
// gave is for the call's own memory, but the machine has to hold both.
func Bring(ctx context.Context, bytes float64) {
	if a := accountOf(ctx); a.outer == nil && a.limit == 0 {
		a.draw(int64(min(bytes, float64(Free(ctx))*7/8)))
	}
}

func (a *account) draw(bytes int64) {
	for ; a != nil; a = a.outer {
		a.drawn.Add(bytes)
	}
}

// tightest describes the account with the least room, of a and those around it.
// A tie goes to the outer one, whose limit is the one that the user can raise.
func (a *account) tightest() (limit, drawn int64) {
	for ; a != nil; a = a.outer {
		own := a.limit
		if own == 0 && a.outer == nil && limit == 0 {
			own = defaultLimit()
		}
		if used := a.drawn.Load(); own > 0 && (limit == 0 || own-used <= limit-drawn) {
			limit, drawn = own, used
		}
	}
	return limit, drawn
}
