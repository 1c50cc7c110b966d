package krylov

import (
	"context"
	"math"

	"github.com/eckart-go/eckart/matrix"
)

// verdict is what a judge makes of the Ritz pairs.
type verdict struct {
	wanted    int       // how many pairs are sought
	expected  int       // the fewest values in all that can reach a share
	count     int       // how many to take now
	errors    []float64 // of those, and of the next if there is one
	converged int       // how many of them are within the tolerance
	worst     float64   // the largest ratio of an error or a residual to its limit
	narrow    bool      // the block may be hiding copies of a repeated value
	noisy     bool      // the products are too inexact for the tolerance
	hopeless  bool      // the residuals fall too slowly
}

// tally counts one pair, whose errors are so many times their limits.
func (v *verdict) tally(ratio float64) {
	if ratio <= 1 {
		v.converged++
	}
	v.worst = max(v.worst, ratio)
}

// ratio is x/limit, and 0 where both are.
func ratio(x, limit float64) float64 {
	if x == 0 {
		return 0
	}
	return x / limit
}

// converge iterates from the start until the judge is content.
func (l *lanczos) converge(ctx context.Context, judge func(*ritz) verdict, guesses int) (*ritz, verdict, error) {
	if err := l.start(guesses); err != nil {
		return nil, verdict{}, err
	}
	for wait := 1; ; {
		if err := l.step(ctx); err != nil {
			return nil, verdict{}, err
		}
		if wait--; wait > 0 && l.next > 0 && !l.full() {
			continue
		}
		r, err := l.ritz(ctx)
		if err != nil {
			return nil, verdict{}, err
		}
		v := judge(r)
		if l.opts.Progress != nil {
			l.opts.Progress(l.products, l.locked+v.converged, l.locked+v.wanted)
		}
		wait = l.patience(v)
		switch {
		case l.opts.MostK > 0 && v.expected > l.opts.MostK:
			err = &TooManyError{K: v.expected}
		case v.noisy:
			err = l.failure(v, "the operator's products are inexact, or do not agree with its transpose; check them"+l.looser(v))
		case v.narrow:
			wait, err = 1, l.widen(v.wanted)
		case v.worst <= 1:
			l.tail.drop(r, v.count)
			return r, v, nil
		case l.next == 0 || v.hopeless || l.restarts == l.maxRestarts():
			err = l.failure(v, "the values lie too close together; "+l.cures(v))
		case l.full():
			err = l.makeRoom(r, v.wanted)
		}
		if err != nil {
			return nil, verdict{}, err
		}
	}
}

func (l *lanczos) failure(v verdict, advice string) error {
	return &matrix.AccuracyError{Solver: matrix.SolverKrylov, Tolerance: l.opts.Tol, Reached: min(v.worst*l.opts.Tol, 1), Advice: advice}
}

// cures says what would let values that lie close together converge.
func (l *lanczos) cures(v verdict) string {
	if l.capacity < min(l.capacityFor(l.length, l.k, l.width), l.length) {
		return "raise Options.Memory, which cut the basis short" + l.looser(v)
	}
	return "ask for more of them" + l.looser(v)
}

// looser offers a looser tolerance, if the values have a digit right.
func (l *lanczos) looser(v verdict) string {
	if v.worst*l.opts.Tol < 0.1 {
		return ", or loosen Options.Tol"
	}
	return ""
}

func (l *lanczos) maxRestarts() int {
	if l.opts.FewPasses {
		return 50
	}
	return 1000
}

// patience returns the number of steps until the Ritz pairs are worth another look.
func (l *lanczos) patience(v verdict) int {
	const fastest = 1.5 // digits gained in a step, short of a sudden end
	if l.size <= v.wanted {
		// Only the top of a steep spectrum can be ready so soon.
		return max(min(l.size, v.wanted+1-l.size+l.width-1)/l.width, 1)
	}
	if l.opts.FewPasses {
		return 1
	}
	price := ritzSeconds(l.size) / l.stepSeconds()
	return int(max(1, min(math.Log10(v.worst)/fastest, 1+20*price), 2*math.Sqrt(price)))
}

// widen starts again with a block that can hold more copies of a value.
func (l *lanczos) widen(wanted int) error {
	width := min(4*l.width, padded(wanted+3))
	p, err := l.choose(l.product, l.locked+wanted, width, l.width+padded(1))
	if err != nil {
		return err
	}
	l.size, l.next = 0, 0
	l.adopt(p)
	return l.start(0)
}

// makeRoom enlarges the basis if more pairs are wanted than it was planned for,
// and otherwise restarts.
func (l *lanczos) makeRoom(r *ritz, wanted int) error {
	if total := l.locked + wanted; total > l.k {
		p, err := l.choose(l.product, total, l.width, l.width)
		if err != nil {
			return err
		}
		if l.k = total; p.capacity >= l.capacity+l.width || p.capacity == l.length {
			l.adopt(p)
			return nil
		}
	}
	l.restart(r, min(l.capacity-l.locked-l.stepsPerRestart(wanted)*l.width, l.size-1))
	return nil
}

// stepsPerRestart leaves some spare vectors. They keep the nearest unwanted values
// from slowing the wanted ones, but each takes the place of a new direction.
func (l *lanczos) stepsPerRestart(wanted int) int {
	return max((l.capacity-l.locked-wanted)*2/3/l.width, 1)
}
