// Package convention holds the rules that every decomposition shares: signs,
// tolerances, ties, and the legal range of common options.
package convention

import (
	"math"
	"slices"

	"github.com/eckart-go/eckart/internal/par"
	"github.com/eckart-go/eckart/matrix"
)

// Eps is the spacing of float64 values near 1.
const Eps = 0x1p-52

// Tolerance returns requested, or if that is 0 the default for the element type.
func Tolerance(requested float64, element matrix.Element) float64 {
	switch {
	case requested != 0:
		return requested
	case element == matrix.Float32 || element == matrix.Float16:
		return 1e-4
	}
	return 1e-6
}

// CheckShare reports an option that is neither 0, its default, nor in (0, 1].
func CheckShare(option string, value float64) error {
	if value >= 0 && value <= 1 {
		return nil
	}
	return matrix.OptionErrorf(option, "%g is not a share; give a number above 0 and at most 1, such as 0.95", value)
}

// CheckTolerance reports a relative tolerance outside [0, 1).
func CheckTolerance(option string, value float64) error {
	if value >= 0 && value < 1 {
		return nil
	}
	return matrix.OptionErrorf(option, "%g is out of range; give a number between 0 and 1, such as 1e-6", value)
}

// CheckK reports a number of components that is negative or above what a
// matrix of this shape has.
func CheckK(k, rows, cols int) error {
	if k >= 0 && k <= min(rows, cols) {
		return nil
	}
	return matrix.OptionErrorf("K", "%d is out of range; with %d rows and %d columns it is from 1 to %d", k, rows, cols, min(rows, cols))
}

// AreShares reports whether weights with this sum are shares of a whole, which count as one
// row at most. Rounding leaves the sum of shares on either side of 1.
func AreShares(sum float64) bool { return sum < 1.5 }

// CheckWeights reports weights whose sum leaves nothing to divide a variance by.
func CheckWeights(sum, ddof float64) error {
	if sum > ddof && (ddof == 0 || !AreShares(sum)) {
		return nil
	}
	return matrix.ShapeErrorf("the weights add up to %.6g, which is too few rows for a variance, because they count how often each row occurs; scale them up so that they average 1", sum)
}

// CheckChoice reports a value that is not among the legal ones. The empty
// value is the default.
func CheckChoice[S ~string](option string, value S, legal ...S) error {
	if value == "" || slices.Contains(legal, value) {
		return nil
	}
	// The copy lets legal stay on the caller's stack.
	return matrix.OptionErrorf(option, "%q is not one of %q", value, append([]S(nil), legal...))
}

// CheckSign reports an unknown sign rule.
func CheckSign(rule matrix.Sign) error {
	if rule == matrix.SignLargest || rule == matrix.SignFirst {
		return nil
	}
	return matrix.OptionErrorf("Sign", "%d is neither SignLargest nor SignFirst", rule)
}

// NeedsFlip reports whether the rule asks for -v in place of v. Entries that
// differ by less than tol times the largest count as equal, and likewise as
// zero, so that rounding does not decide.
func NeedsFlip(v []float64, rule matrix.Sign, tol float64) bool {
	largest := 0.0
	for _, x := range v {
		if x = math.Abs(x); x > largest {
			largest = x
		}
	}
	// A very loose tolerance must not let a plainly smaller entry decide.
	slack := min(max(tol, 64*Eps), 1e-3) * largest
	bar := largest - slack
	if rule == matrix.SignFirst {
		bar = slack
	}
	for _, x := range v {
		if math.Abs(x) > bar {
			return x < 0
		}
	}
	return false
}

// FixSigns applies the rule to each row of vectors, and flips the same rows of
// partners, which may be nil or have another number of rows.
func FixSigns(threads int, vectors, partners *matrix.Dense[float64], rule matrix.Sign, tol float64) {
	length := vectors.Cols
	if partners != nil {
		length += partners.Cols
	}
	if vectors.Rows*length <= taskEntries {
		fixSigns(vectors, partners, rule, tol, 0, vectors.Rows)
		return
	}
	step := max(taskEntries/length, 1)
	par.Do(threads, par.Pieces(vectors.Rows, step), func(_, task int) {
		fixSigns(vectors, partners, rule, tol, task*step, min(task*step+step, vectors.Rows))
	})
}

// taskEntries is the number of entries that repays waking a thread.
const taskEntries = 1 << 16

func fixSigns(vectors, partners *matrix.Dense[float64], rule matrix.Sign, tol float64, from, to int) {
	for i := from; i < to; i++ {
		if !NeedsFlip(vectors.Row(i), rule, tol) {
			continue
		}
		Negate(vectors.Row(i))
		if partners != nil && i < partners.Rows {
			Negate(partners.Row(i))
		}
	}
}

// Negate replaces v by -v, leaving no negative zeros.
func Negate(v []float64) {
	for j, x := range v {
		v[j] = 0 - x
	}
}

// Tie returns the warning for a cut after value k, if the last kept value and
// the next agree within tol, relatively, or within the absolute slack.
func Tie(k int, last, next, tol, slack float64) []matrix.Remark {
	if math.Abs(last-next) > max(tol*math.Abs(last), slack) {
		return nil
	}
	return []matrix.Remark{matrix.Warning.Remark("tie", "values %d and %d are tied, so the subspace of the first %d is not unique", k, k+1, k).See("K")}
}

// Replaced returns the warning for a solver that was asked for by name, and handed over.
func Replaced(named, successor matrix.Solver) matrix.Remark {
	return matrix.Warning.Remark("solver-replaced", "the %s solver could not reach the tolerance, so the %s solver took over", named, successor).See("Solver")
}

// Doubt returns the warning for values, which are not mere rounding, of which one
// is smaller than the estimate of its error.
func Doubt(values, errors []float64) []matrix.Remark {
	for i, value := range values {
		if errors[i] > math.Abs(value) && value != 0 {
			return []matrix.Remark{matrix.Warning.Remark("value-uncertain",
				"value %d is %.2g, less than its estimated error of %.2g, so it may as well be zero", i+1, value, errors[i])}
		}
	}
	return nil
}
