package solve

import (
	"fmt"
	"math"
	"strings"

	"github.com/eckart-go/eckart/internal/columns"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/internal/solve/convention"
	"github.com/eckart-go/eckart/matrix"
)

// Spectrum is the answer to a [Problem].
type Spectrum struct {
	Columns
	Solver  matrix.Solver
	Tol     float64
	Dropped int // incomplete rows that were left out

	Values, Errors []float64              // the k kept singular values, and their absolute errors
	Right, Left    *matrix.Dense[float64] // k vectors as rows; Left only on request
	Next           float64                // value k+1, or 0 if there is none
	NextError      float64                // its absolute error, which may exceed the tolerance
	// Rest holds all the values after the first k if the engine found them.
	// The covariance engine's may be short of the tolerance.
	Rest []float64

	// Rank counts the values above Threshold: all of them if RankKnown, and
	// otherwise those that are kept.
	Rank      int
	RankKnown bool
	Threshold float64

	// Tail has the first three power sums of the discarded values' shares.
	Tail          [3]float64
	TailError     float64 // the absolute error of Distance, which may exceed the tolerance
	TailEstimated bool
	Gram          *matrix.Dense[float64] // AᵀA, on request
	Remarks       []matrix.Remark
}

// job is a problem together with what is known of its data.
type job struct {
	Problem
	schema matrix.Schema
	mostK  int // if not 0, the Krylov engine gives up a share that needs more values
}

func newJob(p Problem, schema matrix.Schema) job {
	p.Tol = convention.Tolerance(p.Tol, schema.Element)
	return job{Problem: p, schema: schema}
}

// threshold returns the level up to which a singular value is noise, given the leading ones.
func (j job) threshold(c Columns, values []float64, merges int) float64 {
	if j.RankTol > 0 {
		return j.RankTol * values[0]
	}
	rounding, distinct := c.rounding(values[0], merges), c.Rows
	// Repeated rows or columns repeat their rounding errors, which then fill few directions.
	if filled := countAbove(values, rounding); filled < len(values) {
		distinct = max(filled, 1)
	}
	return max(rounding, j.schema.Element.Epsilon()*c.noise(distinct))
}

func countAbove(values []float64, threshold float64) int {
	n := 0
	for n < len(values) && values[n] > threshold {
		n++
	}
	return n
}

// cut returns how many of the leading values to keep. Only K or a share below
// 1 can reach past the numerical rank, though a PCA always keeps one component.
func (j job) cut(c Columns, values []float64, threshold float64) int {
	switch {
	case j.Full:
		return len(values)
	case j.K > 0:
		return j.K
	}
	k := countAbove(values, threshold)
	if fixed := j.fixedK(j.schema.Sparse, c.Rows, j.schema.Cols); fixed > 0 {
		k = min(k, fixed)
	}
	if j.Share > 0 && j.Share < 1 {
		kept := 0.0
		for i, v := range values {
			// The slack lets a share that is met exactly count as met.
			if kept += (v / c.Norm) * (v / c.Norm); kept >= j.Share*(1-float64(16+len(values))*eps) {
				k = i + 1
				break
			}
		}
	}
	if j.Statistical {
		return max(k, 1)
	}
	return k
}

// whole builds the spectrum of an engine that found every value.
func (j job) whole(solver matrix.Solver, c Columns, values []float64, merges int) *Spectrum {
	s := &Spectrum{Columns: c, Solver: solver, Threshold: j.threshold(c, values, merges), RankKnown: true}
	k := j.cut(c, values, s.Threshold)
	s.Values, s.Rest, s.Errors = values[:k:k], values[k:], make([]float64, k)
	s.Rank = countAbove(values, s.Threshold)
	for i := range s.Errors {
		s.Errors[i] = c.rounding(values[0], merges)
	}
	if k < len(values) {
		s.Next, s.NextError = values[k], c.rounding(values[0], merges)
		s.TailError = s.NextError * math.Sqrt(float64(len(s.Rest)))
	}
	s.Tail = PowerSums(s.Rest, c.Norm)
	return s
}

// PowerSums returns Σ share, Σ share² and Σ share³, where a singular value's
// share is its square over that of the norm.
func PowerSums(values []float64, norm float64) (sums [3]float64) {
	for _, v := range values {
		if v > 0 {
			share := (v / norm) * (v / norm)
			sums[0], sums[1], sums[2] = sums[0]+share, sums[1]+share*share, sums[2]+share*share*share
		}
	}
	return sums
}

// finish settles the signs and adds the remarks that no engine is special in.
func (j job) finish(s *Spectrum) *Spectrum {
	s.Tol = j.Tol
	if s.Right != nil {
		convention.FixSigns(j.Threads, s.Right, s.Left, j.Sign, j.Tol)
	}
	if j.Statistical && len(s.Constant) > 0 {
		s.Remarks = append(s.Remarks, constantRemark(s.Constant, j.schema.Names))
	}
	k := len(s.Values)
	if cols := j.schema.Cols; j.K == 0 && k < min(s.Rows, cols) && k > 0 && k == j.fixedK(j.schema.Sparse, s.Rows, cols) {
		s.Remarks = append(s.Remarks, matrix.Decision.Remark("k-capped",
			"kept %d components, the default for sparse or very large data; Options.K and Options.%s choose others", k, j.ShareOption))
	}
	s.Remarks = append(s.Remarks, convention.Doubt(s.Values[:min(k, s.Rank)], s.Errors)...)
	if !j.Statistical && s.Next > s.Threshold && (s.NextError > s.Next || s.TailError > s.Distance()) {
		s.Remarks = append(s.Remarks, matrix.Warning.Remark("error-uncertain",
			"the error at rank %d is smaller than its own uncertainty, so only their sum can be relied on; the dense solver gives it in full", k).See("Solver"))
	}
	if j.K == 0 && j.RankTol == 0 && (j.Share == 0 || j.Share == 1) && s.RankKnown && s.Rank == k && s.Tail[0] > j.Tol {
		s.Remarks = append(s.Remarks, matrix.Decision.Remark("rank-cut",
			"the components after the first %d hold %s of the total, but were left out, as the rounding of such large numbers could make them; "+
				"a small Options.RankTol keeps them", k, run.Percent(s.Tail[0])))
	}
	switch {
	case j.Full:
	case s.Rank < k:
		warning := matrix.Warning.Remark("k-above-rank", "the numerical rank is %d, so the components after that, up to %d, describe only rounding", s.Rank, k).See("K")
		if j.Statistical {
			warning.Text += ", and whitening gives zeros for them"
		}
		if j.K == 0 || s.Values[s.Rank] > s.rounding(s.Values[0], 0) { // the input's type or RankTol drew the line
			warning.Option = "RankTol"
		}
		s.Remarks = append(s.Remarks, warning)
	case k > 0 && s.Next > s.Threshold:
		s.Remarks = append(s.Remarks, convention.Tie(k, s.Values[k-1], s.Next, j.Tol, 2*s.Errors[k-1])...)
	}
	return s
}

func constantRemark(constant []int, names []string) matrix.Remark {
	const shown = 10
	var list []string
	for _, column := range constant[:min(len(constant), shown)] {
		list = append(list, columns.Name(names, column))
	}
	text := "columns " + strings.Join(list, ", ")
	switch {
	case len(constant) == 1:
		text = "column " + list[0] + " is"
	case len(constant) > shown:
		text += fmt.Sprintf(" and %d more are", len(constant)-shown)
	default:
		text += " are"
	}
	return matrix.Warning.Remark("constant-columns", "%s constant", text)
}
