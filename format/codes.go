package format

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// findCodes returns the numbers that may stand for no value in a sample of rows,
// and the first column that shows one. It passes over those that are settled.
//
// Such a code is a round number at one end of a column, set off from the other
// values by a gap that chance does not explain. It is never 0.
func findCodes(x *matrix.Dense[float64], settled func(float64) bool) (codes []float64, first int) {
	skip := func(v float64) bool { return v*0 != 0 || slices.Contains(codes, v) || settled(v) }
	var sorted []float64
	ends := func(j int) []end {
		sorted = sorted[:0]
		for i := range x.Rows {
			if v := x.Row(i)[j]; !skip(v) {
				sorted = append(sorted, v)
			}
		}
		slices.Sort(sorted)
		return []end{{sorted, 1}, {sorted, -1}}
	}
	for { // one code may hide another
		var found []float64
		apartIn, reached := map[float64][]int{}, map[float64]int{}
		for _, j := range suspects(x, skip) {
			for _, e := range ends(j) {
				group, verdict := e.judge(x.Cols)
				for _, v := range group {
					if verdict == adjoining {
						reached[v]++
					} else if apartIn[v] = append(apartIn[v], j); len(apartIn[v]) == 1 {
						found = append(found, v)
					}
				}
			}
		}
		// Columns that share a scale, as pixels and counts do, vouch for each other.
		found = slices.DeleteFunc(found, func(v float64) bool { return reached[v]+passed(x, v) > 4*len(apartIn[v]) })
		if len(found) == 0 {
			return codes, first
		}
		if codes == nil {
			first = apartIn[found[0]][0]
		}
		codes = append(codes, found...)
	}
}

// suspects lists the columns that end in a round number. Most data has none, and
// costs only this pass.
func suspects(x *matrix.Dense[float64], skip func(float64) bool) (list []int) {
	low, high := slices.Repeat([]float64{math.Inf(1)}, x.Cols), slices.Repeat([]float64{math.Inf(-1)}, x.Cols)
	for i := range x.Rows {
		for j, v := range x.Row(i) {
			if v < low[j] && !skip(v) {
				low[j] = v
			}
			if v > high[j] && !skip(v) {
				high[j] = v
			}
		}
	}
	for j := range low {
		if lookOf(low[j]) != plain || lookOf(high[j]) != plain {
			list = append(list, j)
		}
	}
	return list
}

// passed counts the columns that hold a number, and ordinary ones beyond it.
func passed(x *matrix.Dense[float64], code float64) (columns int) {
	has := make([]bool, x.Cols)
	beyond := make([]bool, x.Cols)
	for i := range x.Rows {
		for j, v := range x.Row(i) {
			has[j] = has[j] || v == code
			beyond[j] = beyond[j] || v/code > 1 && lookOf(v) == plain
		}
	}
	for j := range has {
		if has[j] && beyond[j] {
			columns++
		}
	}
	return columns
}

// look says how much a number resembles a code.
type look int

const (
	plain     look = iota
	round          // such as -200 or 1000, or the limit of a type
	customary      // such as -1, 99, 998 or -999.9
)

var (
	customaryDigits = run.Pattern(`^(-[178]|-?(9|9+[7-9]|9+\.9+|77+|88+))$`)
	roundDigits     = run.Pattern(`^(-[1-9]0*|[1-9]00+|-?3276[78]|-?214748364[78])$`)
)

func lookOf(v float64) look {
	size, bits := math.Abs(v), 64
	switch whole := size == math.Trunc(size); {
	case size < 1 || v*0 != 0 || !whole && (size < 9 || size-math.Trunc(size) < 0.89):
		return plain
	case size >= 1e20: // the fill values of netCDF and its kin
		return round
	case !whole && float64(float32(v)) == v:
		bits = 32
	}
	text := strconv.FormatFloat(v, 'f', -1, bits)
	switch {
	case customaryDigits().MatchString(text):
		return customary
	case roundDigits().MatchString(text):
		return round
	}
	return plain
}

// end is a sorted column seen from its top, or with a sign of -1 from its bottom.
type end struct {
	sorted []float64
	sign   float64
}

// at returns the value that has i others beyond it.
func (e end) at(i int) float64 {
	if e.sign > 0 {
		i = len(e.sorted) - 1 - i
	}
	return e.sorted[i]
}

// after returns the place of the next value inward that differs from that at i.
func (e end) after(i int) int {
	for v := e.at(i); i < len(e.sorted) && e.at(i) == v; {
		i++
	}
	return i
}

// verdict is what one column says of its outermost values.
type verdict int

const (
	undecided verdict = iota
	adjoining         // the other values lead up to them
	apart
)

// judge returns the outermost values and the verdict on them, unless it is
// undecided. Surveys use several codes side by side, such as 97, 98 and 99.
func (e end) judge(columns int) ([]float64, verdict) {
	const mostCodes, fewestOthers = 4, 4
	var group, adjoins []float64
	for cells := 0; cells < len(e.sorted) && len(group) < mostCodes; {
		v := e.at(cells)
		if lookOf(v) == plain || group != nil && (lookOf(v) != customary || lookOf(group[0]) != customary) {
			break
		}
		if group, cells = append(group, v), e.after(cells); len(e.sorted)-cells < fewestOthers {
			break
		}
		switch e.judgeGap(cells, len(group), columns) {
		case apart:
			return group, apart
		case adjoining:
			adjoins = group
		case undecided:
			adjoins = nil
		}
	}
	return adjoins, adjoining
}

// steps returns the distances between the first distinct values from place i inward.
func (e end) steps(i, most int) (steps []float64) {
	for next := e.after(i); next < len(e.sorted) && len(steps) < most; i, next = next, e.after(next) {
		step := math.Abs(e.at(i) - e.at(next))
		if steps != nil && step > slices.Max(steps) && e.at(next)*e.sign < 0 && lookOf(e.at(next)) == customary {
			break // at a code of the other end
		}
		steps = append(steps, step)
	}
	return steps
}

// judgeGap judges the gap between the outermost cells, which hold so many
// distinct values, and the rest of the column.
func (e end) judgeGap(cells, values, columns int) verdict {
	const (
		near = 9    // how many steps show the spacing of the rest
		risk = 0.01 // of a false alarm in a whole table with heavy tails
	)
	unlikely := func(chance float64, times int) bool { return math.Pow(chance, float64(times))*float64(columns) < risk }
	code, edge, steps := e.at(cells-1), e.at(cells), e.steps(cells, near)
	if steps == nil {
		return undecided // any two values can be a variable's two states
	}
	gap, unit, widest, span := math.Abs(code-edge), slices.Min(steps), slices.Max(steps), floats.Sum(steps)
	reach := max(widest, math.Abs(edge-e.at((cells+len(e.sorted))/2)))
	share := reach / (reach + gap)                                                             // the rest's, of the way from its median to the code
	varied, ladder := len(steps) == near, unit == 1 && widest == 1 && edge == math.Trunc(edge) // many values; consecutive whole numbers
	alone := e.sign < 0 && code < 0 && edge >= 0                                               // the only negative values

	var wide bool
	switch {
	case ladder:
		// Among few cells, a few rungs may be empty by chance.
		wide = gap >= 20 || (gap >= 5 || gap >= 2 && len(steps) > 1) && (alone || len(e.sorted)-cells >= 20)
	case alone && varied:
		wide = gap >= 2*span/near
	case varied: // a scale that saturates also repeats its last number, but its tail leads there
		wide = gap >= span && unlikely(span/(span+gap), near) && unlikely(share*share, cells)
	default: // a few levels may be spaced in any way, and prices end alike
		wide = gap >= 8*widest && (alone || unlikely(share*share, cells)) && (code == math.Trunc(code) || math.Abs(math.Remainder(gap, 1)) > 1e-4)
	}
	if !wide && !alone && gap < 8*widest {
		return adjoining
	}

	// In a tail that falls as slowly as 1/x, hit is the chance of a cell on one given number.
	hit, hits := share*unit/gap, cells-values+1
	if outermost := math.Abs(e.at(0)); lookOf(code) == round {
		// Doses and settings are round too, so only a measurement or a sign tells.
		wide = wide && (alone && (varied || ladder && len(steps) > 2) || varied && cells > 2 && gap >= 3*reach)
		hits--
	} else if values > 1 || outermost != 1 && math.Mod(math.Trunc(outermost), 10) != 9 {
		hits-- // among so many numbers, the first cell is no coincidence
	}
	if wide && unlikely(hit, hits) {
		return apart
	}
	return undecided
}
