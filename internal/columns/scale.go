package columns

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/eckart-go/eckart/format/options"
	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

var (
	placeName = run.Pattern(`^(.*?)(\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?)(\D*(?:-1)?)$`)
	// likePlace matches a name that may belong to a scale, though it is spelled otherwise, as "85+" is.
	likePlace = run.Pattern(`^[<>≤≥=\s]*\d|\d{3}`)
	// scaleName matches what instruments call the column of a spectrum's places.
	scaleName = run.Pattern(`(?i)^\W*(wave[ _.]?(length|number)s?|raman[ _.]?shift|nm|cm\^?-1|1/cm|m/z)([ _.]*[(\[].*|[ _.]+(nm|[uµμ]m|cm.{0,3}1)\.?)?$`)
)

// Pattern is the text on both sides of the number in a name.
type Pattern struct{ Prefix, Unit string }

// splitPlace parts a name such as "NIR.900 nm".
func splitPlace(name string) (p Pattern, place float64, ok bool) {
	parts := placeName().FindStringSubmatch(name)
	if parts == nil {
		return p, 0, false
	}
	place, err := strconv.ParseFloat(strings.Replace(parts[2], ",", ".", 1), 64)
	if parts[1] == "-" {
		parts[1], place = "", -place
	}
	return Pattern{parts[1], parts[3]}, place, err == nil
}

// Ordered is the numbers in names that are otherwise alike, and which rise or fall.
type Ordered struct {
	Pattern
	Places []float64
	Steps  []float64 // from each place to the next, all positive
	Whole  bool      // no place has a fraction
}

// InOrder returns the numbers in two or more names, if they are [Ordered].
func InOrder(count int, name func(int) string) (o Ordered, ok bool) {
	o.Whole = true
	for j := range count {
		pattern, place, ok := splitPlace(name(j))
		if !ok || j > 0 && pattern != o.Pattern {
			return Ordered{}, false
		}
		o.Pattern, o.Places, o.Whole = pattern, append(o.Places, place), o.Whole && place == math.Trunc(place)
		if j > 0 {
			step := math.Copysign(1, o.Places[1]-o.Places[0]) * (place - o.Places[j-1])
			if step <= 0 {
				return Ordered{}, false
			}
			o.Steps = append(o.Steps, step)
		}
	}
	return o, count > 1
}

// fewestPlaces is how many columns it takes to make a scale.
const fewestPlaces = 50

// isScale reports whether names are evidently places on one scale, as the wavelengths of
// spectra are. Sorted identifiers differ from those by their uneven steps. Whole numbers that
// go by one may just count questions, years or sensors, so they must be many and start high.
func isScale(names []string) bool {
	const fewestCounted, lowestCounted = 200, 100
	if len(names) < fewestPlaces {
		return false
	}
	o, ok := InOrder(len(names), func(j int) string { return names[j] })
	if !ok {
		return false
	}
	jumps := 0 // a few are bands that were cut out; rounding alone can double a step
	for j, step := range o.Steps[1:] {
		if max(step, o.Steps[j]) > 2.01*min(step, o.Steps[j]) {
			jumps++
		}
	}
	counted := o.Whole && slices.Sorted(slices.Values(o.Steps))[len(o.Steps)/4] == 1
	return 20*jumps <= len(names) && (!counted || len(names) >= fewestCounted && slices.Min(o.Places) >= lowestCounted)
}

// besideFamily parts names into a long run that starts and ends in one pattern,
// and the positions of the few before and after it. It returns nothing if there are no such few.
func besideFamily(names []string) (family []string, others []int) {
	const perOther = 10 // members of the family
	if len(names) <= fewestPlaces {
		return nil, nil
	}
	pattern, _, ok := splitPlace(names[len(names)/2])
	if !ok {
		return nil, nil
	}
	member := func(j int) bool {
		own, _, ok := splitPlace(names[j])
		return ok && own == pattern
	}
	from, to := 0, len(names)
	for ; !member(from); from++ {
		others = append(others, from)
	}
	for ; !member(to - 1); to-- {
		others = append(others, to-1)
	}
	if others == nil || perOther*len(others) > to-from || slices.ContainsFunc(Pick(names, others), likePlace().MatchString) {
		return nil, nil
	}
	slices.Sort(others)
	return names[from:to], others
}

// findsProperties reports whether the options leave it open which columns are on a scale.
// Transposed, the columns are samples, which may be called anything.
func findsProperties(o options.Read) bool {
	return !o.Transpose && !TakesWords(o) && o.Expect.Cols == 0
}

// properties returns the few of some columns of numbers that stand beside a scale, as
// an octane number does beside a spectrum. They describe a row, and are no part of its curve.
func properties(o options.Read, all []Column, numbers []int) []int {
	if !findsProperties(o) {
		return nil
	}
	names := make([]string, len(numbers))
	for i, j := range numbers {
		names[i] = all[j].Name
	}
	family, others := besideFamily(names)
	if !isScale(family) {
		return nil
	}
	return Pick(numbers, others)
}

// checkCurve stops at a few variables beside numbered ones whose names do not make a
// scale, but whose values make a smooth curve in each of the first rows.
func checkCurve(o options.Read, file string, names []string, variables []int, rows int, at func(row, variable int) float64) error {
	const fewestRows = 3
	if rows < fewestRows || len(names) == 0 || len(o.Columns) > 0 || !findsProperties(o) {
		return nil
	}
	own := Pick(names, variables)
	family, others := besideFamily(own)
	kept := findSome(o.Keep, names, len(names))
	beside := slices.DeleteFunc(Pick(variables, others), func(j int) bool { return slices.Contains(kept, j) })
	if len(beside) == 0 {
		return nil
	}
	from := slices.Index(own, family[0])
	for i := range fewestRows {
		if Roughness(len(family), func(j int) float64 { return at(i, from+j) }) >= curveRoughness {
			return nil
		}
	}
	if _, ok := InOrder(len(family), func(j int) string { return family[j] }); !ok {
		return nil
	}
	return &matrix.AmbiguityError{
		Saw: fmt.Sprintf("%s: the columns from %q to %q make a smooth curve, such as a spectrum, with %s beside it", file, family[0], family[len(family)-1], listAside(names, beside)),
		Readings: []matrix.Reading{
			{If: "only the curve is to be analysed", Use: "Options.ID " + run.Word(strings.Join(append(slices.Clone(o.ID), Spell(names, beside)), ","))},
			{If: "all the columns are", Use: "Options.Columns " + Spell(names, variables)},
		},
	}
}

// curveRoughness is well below that of a row of pixels.
const curveRoughness = .2

// Roughness returns the size of the steps between neighbouring values, over that of their
// deviations from the mean. It is √2 for noise, and infinite for a constant or with a gap.
func Roughness(count int, value func(int) float64) float64 {
	var mean, spread, steps float64
	for j := range count {
		mean += value(j) / float64(count)
	}
	for j := 1; j < count; j++ {
		spread, steps = math.Hypot(spread, value(j)-mean), math.Hypot(steps, value(j)-value(j-1))
	}
	if !(steps > 0 && steps/spread >= 0) {
		return math.Inf(1)
	}
	return steps / spread
}
