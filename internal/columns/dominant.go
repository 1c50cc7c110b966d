package columns

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/eckart-go/eckart/internal/run"
	"github.com/eckart-go/eckart/matrix"
)

// OneUnit reports whether the columns are evidently all of one kind.
func OneUnit(schema matrix.Schema) bool {
	const mostMeasures = 1000
	return schema.Cols > mostMeasures || schema.Variants != nil || schema.Pixels != matrix.PixelLayout{} || schema.Element == matrix.Uint8 || schema.Element == matrix.Int8
}

// Dominant returns the advice to scale, if a few columns lead only by their units.
func Dominant(all []string, mean, variance []float64) []matrix.Remark {
	saw, count := Leaders(all, mean, variance)
	if count == 0 {
		return nil
	}
	result := "components are"
	if count == 1 {
		result = "component is"
	}
	cure := "if the columns have different units, scale them"
	if family, others := besideFamily(all); family != nil && slices.Contains(others, floats.MaxIdx(variance)) && differInNumber(family) {
		cure = fmt.Sprintf("to analyse just the columns from %q to %q, use Options.ID %s; or, %s",
			family[0], family[len(family)-1], run.Word(strings.Join(Pick(all, others), ",")), cure)
	}
	return []matrix.Remark{matrix.Warning.Remark("dominant-column", "%s, so the first %s little else; %s", saw, result, cure).See("Scale")}
}

// Leaders describes and counts the columns, if there are any, that lead only by their units.
func Leaders(all []string, mean, variance []float64) (saw string, count int) {
	leaders, share := dominant(all, mean, variance)
	if leaders == nil || isScale(all) {
		return "", 0
	}
	var names []string
	for _, j := range leaders[:min(len(leaders), 4)] {
		names = append(names, Name(all, j))
	}
	if len(leaders) > len(names) {
		names = append(names, "...")
	}
	text := "columns %s carry %.1f%% of the variance"
	if len(leaders) == 1 {
		text = "column %s carries %.1f%% of the variance"
	}
	return fmt.Sprintf(text, strings.Join(names, ", "), 100*share), len(leaders)
}

// dominant returns the few columns, if there are such, that carry nearly all the
// variance because their numbers are of another size than the others'.
func dominant(names []string, mean, variance []float64) (leaders []int, share float64) {
	const (
		nearlyAll = .9
		otherSize = 5 * 5 // the largest variance over the median
		many      = 32
		mixed     = 4 * 4 // the upper quartile of the variances over the lower
	)
	total := floats.Sum(variance)
	order := slices.DeleteFunc(Largest(variance, len(variance)), func(j int) bool {
		return math.Sqrt(variance[j]) <= 4*matrix.Float64.Epsilon()*math.Abs(mean[j]) // constant, but perhaps for its last bit
	})
	n := len(order)
	for share <= nearlyAll && len(leaders) < n {
		leaders = order[:len(leaders)+1]
		share += variance[order[len(leaders)-1]] / total
	}
	if n < 2 || len(leaders) > 1 && (3*len(leaders) > 2*n || variance[order[0]] < otherSize*variance[order[max(n/2, len(leaders))]]) {
		return nil, 0
	}
	// Many columns with no names of their own are the coordinates of one thing, such
	// as an embedding or a spectrum, unless even the ordinary ones differ in size.
	if n >= many && differInNumber(names) && (4*len(leaders) > n || variance[order[n/4]] < mixed*variance[order[3*n/4]]) {
		return nil, 0
	}
	return leaders, share
}

// differInNumber reports whether the names, if there are any, differ only in a number.
func differInNumber(names []string) bool {
	stem := func(name string) string {
		return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r >= '0' && r <= '9' }), "")
	}
	return !slices.ContainsFunc(names, func(name string) bool { return stem(name) != stem(names[0]) })
}
